//! `SplDoublyLinkedList`, `SplQueue` and `SplStack`, on a ring buffer. Cursors are told of each change, so that they
//! stay with their element as they would in a linked list.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use spoor_vm::prelude::*;
use spoor_vm::{Native, QuickIterator};

use super::{legacy, members};

classes!("list.php": "SplDoublyLinkedList", "SplQueue", "SplStack");
classes!("list_cursor.php": "Spoor\\ListCursor");

const DELETES: i64 = 1;
const LAST_FIRST: i64 = 2;
const FIXED_DIRECTION: i64 = 4;

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Outside,
    At(usize),
    /// Its element was removed, and so has no neighbours.
    Detached,
}

#[derive(Default)]
struct Cursor {
    place: Cell<Place>,
    key: Cell<i64>,
}

struct LoopCursor(Rc<Cursor>);

impl QuickIterator for LoopCursor {
    fn step(&self, _: &mut Vm, object: &Object, is_first: bool) -> Result<Option<Value>> {
        Ok(with_cursor(object, |list, cursor| {
            if !is_first {
                list.step(cursor, list.has(LAST_FIRST));
            }
            list.value_at(cursor)
        }))
    }

    fn key(&self, _: &mut Vm, _: &Object) -> Result<Value> {
        Ok(self.0.key.get().into())
    }
}

impl Native for LoopCursor {
    fn quick_iterator(&self) -> Option<&dyn QuickIterator> {
        Some(self)
    }
}

#[derive(Default)]
struct List {
    items: RefCell<VecDeque<Value>>,
    flags: Cell<i64>,
    own_cursor: Cursor,
    loop_cursors: RefCell<Vec<Weak<Cursor>>>,
}

impl Native for List {
    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        self.items.borrow().iter().for_each(visit);
    }

    fn clear(&self) {
        self.items.take();
    }

    fn duplicate(&self, _: &mut Vm) -> Option<Box<dyn Native>> {
        let copy = List { items: self.items.clone(), flags: self.flags.clone(), ..List::default() };
        copy.own_cursor.place.set(copy.place_at(Some(0)));
        Some(Box::new(copy))
    }
}

impl List {
    #[inline]
    fn of(object: &Object) -> &List {
        object.native().unwrap_or_else(|| List::attach(object))
    }

    #[cold]
    fn attach(object: &Object) -> &List {
        let list: &List = object.native_or_default();
        let flags = object.class().lineage().find_map(|class| match &*class.name {
            b"SplQueue" => Some(FIXED_DIRECTION),
            b"SplStack" => Some(FIXED_DIRECTION | LAST_FIRST),
            _ => None,
        });
        list.flags.set(flags.unwrap_or(0));
        list
    }

    fn len(&self) -> usize {
        self.items.borrow().len()
    }

    fn has(&self, flag: i64) -> bool {
        self.flags.get() & flag != 0
    }

    #[inline]
    fn move_cursors(&self, moved: impl Fn(Place) -> Place) {
        self.own_cursor.place.update(&moved);
        let mut cursors = self.loop_cursors.borrow_mut();
        if !cursors.is_empty() {
            cursors.retain(|cursor| cursor.upgrade().map(|cursor| cursor.place.update(&moved)).is_some());
        }
    }

    #[inline]
    fn make_room(&self, vm: &mut Vm) -> Result {
        let length = self.len();
        if length == self.items.borrow().capacity() { vm.reserve(2 * length * size_of::<Value>()) } else { Ok(()) }
    }

    fn insert(&self, vm: &mut Vm, index: usize, value: &Value) -> Result {
        self.make_room(vm)?;
        self.items.borrow_mut().insert(index, value.clone());
        self.move_cursors(|place| match place {
            Place::At(at) if at >= index => Place::At(at + 1),
            _ => place,
        });
        Ok(())
    }

    #[inline]
    fn note_removal(&self, index: usize) {
        self.move_cursors(|place| match place {
            Place::At(at) if at == index => Place::Detached,
            Place::At(at) if at > index => Place::At(at - 1),
            _ => place,
        });
    }

    fn pop(&self) -> Option<Value> {
        let value = self.items.borrow_mut().pop_back()?;
        self.note_removal(self.len());
        Some(value)
    }

    fn shift(&self) -> Option<Value> {
        let value = self.items.borrow_mut().pop_front()?;
        self.note_removal(0);
        Some(value)
    }

    /// Offsets count from the end that iteration starts at.
    fn index_of(&self, vm: &mut Vm, offset: i64) -> Result<usize> {
        match usize::try_from(offset).ok().filter(|&offset| offset < self.len()) {
            Some(offset) => Ok(if self.has(LAST_FIRST) { self.len() - 1 - offset } else { offset }),
            None => argument_error!(vm, OutOfRangeException, 1, "is out of range"),
        }
    }

    fn place_at(&self, index: Option<usize>) -> Place {
        index.filter(|&index| index < self.len()).map_or(Place::Outside, Place::At)
    }

    fn value_at(&self, cursor: &Cursor) -> Option<Value> {
        match cursor.place.get() {
            Place::Outside => None,
            Place::At(index) => self.items.borrow().get(index).cloned(),
            Place::Detached => Some(Value::NULL),
        }
    }

    fn step(&self, cursor: &Cursor, backwards: bool) {
        let next = match cursor.place.get() {
            Place::Outside => return,
            Place::Detached => None,
            Place::At(index) if backwards => index.checked_sub(1),
            Place::At(index) => Some(index + 1),
        };
        cursor.place.set(self.place_at(next));
        if self.has(DELETES) {
            drop(if backwards { self.pop() } else { self.shift() });
        }
        cursor.key.update(|key| if backwards { key - 1 } else { key + i64::from(!self.has(DELETES)) });
    }
}

/// For the methods that a list shares with the cursor of a loop.
fn with_cursor<Outcome>(this: &Object, action: impl FnOnce(&List, &Cursor) -> Outcome) -> Outcome {
    match this.native::<LoopCursor>().and_then(|cursor| Some((this.slot(0).into_object()?, cursor))) {
        Some((list, cursor)) => action(List::of(&list), &cursor.0),
        None => action(List::of(this), &List::of(this).own_cursor),
    }
}

fn require_element(vm: &mut Vm, element: Option<Value>, action: &str) -> Result<Value> {
    element.map_or_else(|| throw!(vm, RuntimeException, "Can't {action} an empty datastructure"), Ok)
}

#[builtin(leaf, name = "SplDoublyLinkedList::push", alias = "SplQueue::enqueue")]
fn push(vm: &mut Vm, this: &Object, value: &Value) -> Result {
    let list = List::of(this);
    list.make_room(vm).map(|()| list.items.borrow_mut().push_back(value.clone()))
}

#[builtin(leaf, name = "SplDoublyLinkedList::unshift")]
fn unshift(vm: &mut Vm, this: &Object, value: &Value) -> Result {
    List::of(this).insert(vm, 0, value)
}

#[builtin(name = "SplDoublyLinkedList::add")]
fn add(vm: &mut Vm, this: &Object, index: i64, value: &Value) -> Result {
    let list = List::of(this);
    let index = if index == list.len() as i64 { list.len() } else { list.index_of(vm, index)? };
    list.insert(vm, index, value)
}

#[builtin(leaf, name = "SplDoublyLinkedList::pop")]
fn pop(vm: &mut Vm, this: &Object) -> Result<Value> {
    require_element(vm, List::of(this).pop(), "pop from")
}

#[builtin(leaf, name = "SplDoublyLinkedList::shift", alias = "SplQueue::dequeue")]
fn shift(vm: &mut Vm, this: &Object) -> Result<Value> {
    require_element(vm, List::of(this).shift(), "shift from")
}

#[builtin(leaf, name = "SplDoublyLinkedList::top")]
fn top(vm: &mut Vm, this: &Object) -> Result<Value> {
    let element = List::of(this).items.borrow().back().cloned();
    require_element(vm, element, "peek at")
}

#[builtin(leaf, name = "SplDoublyLinkedList::bottom")]
fn bottom(vm: &mut Vm, this: &Object) -> Result<Value> {
    let element = List::of(this).items.borrow().front().cloned();
    require_element(vm, element, "peek at")
}

#[builtin(leaf, name = "SplDoublyLinkedList::count")]
fn count(this: &Object) -> i64 {
    List::of(this).len() as i64
}

/// A program's own `count` decides.
#[builtin(leaf, name = "SplDoublyLinkedList::isEmpty")]
fn is_empty(vm: &mut Vm, this: &Object) -> Result<bool> {
    match this.class().members().magic.count.filter(|method| !method.is(spoor_vm::FunctionFlags::INTERNAL)) {
        Some(method) => vm.call_method(method, this, &[]).and_then(|count| vm.to_int(&count)).map(|count| count == 0),
        None => Ok(count(this) == 0),
    }
}

#[builtin(leaf, name = "SplDoublyLinkedList::toArray")]
fn to_array(this: &Object) -> Array {
    List::of(this).items.borrow().iter().cloned().collect()
}

#[builtin(name = "SplDoublyLinkedList::setIteratorMode")]
fn set_iterator_mode(vm: &mut Vm, this: &Object, mode: i64) -> Result<i64> {
    let list = List::of(this);
    if list.has(FIXED_DIRECTION) && list.has(LAST_FIRST) != (mode & LAST_FIRST != 0) {
        return throw!(vm, RuntimeException, "Iterators' LIFO/FIFO modes for SplStack/SplQueue objects are frozen");
    }
    list.flags.update(|flags| flags & FIXED_DIRECTION | mode & (DELETES | LAST_FIRST));
    Ok(list.flags.get())
}

#[builtin(name = "SplDoublyLinkedList::getIteratorMode")]
fn get_iterator_mode(this: &Object) -> i64 {
    List::of(this).flags.get()
}

#[builtin(leaf, name = "SplDoublyLinkedList::offsetExists")]
fn offset_exists(this: &Object, index: i64) -> bool {
    (0..count(this)).contains(&index)
}

#[builtin(leaf, name = "SplDoublyLinkedList::offsetGet")]
fn offset_get(vm: &mut Vm, this: &Object, index: i64) -> Result<Value> {
    let list = List::of(this);
    list.index_of(vm, index).map(|index| list.items.borrow()[index].clone())
}

#[builtin(leaf, name = "SplDoublyLinkedList::offsetSet")]
fn offset_set(vm: &mut Vm, this: &Object, index: Option<i64>, value: &Value) -> Result {
    let (list, Some(index)) = (List::of(this), index) else { return push(vm, this, value) };
    list.index_of(vm, index).map(|index| list.items.borrow_mut()[index] = value.clone())
}

#[builtin(name = "SplDoublyLinkedList::offsetUnset")]
fn offset_unset(vm: &mut Vm, this: &Object, index: i64) -> Result {
    let list = List::of(this);
    let index = list.index_of(vm, index)?;
    list.items.borrow_mut().remove(index);
    list.own_cursor.place.update(|place| if place == Place::At(index) { Place::Outside } else { place });
    list.note_removal(index);
    Ok(())
}

#[builtin(name = "SplDoublyLinkedList::newCursor")]
fn new_cursor(vm: &mut Vm, this: &Object) -> Object {
    let cursor = Rc::default();
    let mut cursors = List::of(this).loop_cursors.borrow_mut();
    cursors.retain(|cursor| cursor.strong_count() > 0);
    cursors.push(Rc::downgrade(&cursor));
    let object = Object::new(vm.builtin_class("Spoor\\ListCursor"), &[this.into()]);
    object.attach(Box::new(LoopCursor(cursor)));
    object
}

#[builtin(leaf, name = "SplDoublyLinkedList::rewind", alias = "Spoor\\ListCursor::rewind")]
fn rewind(this: &Object) {
    with_cursor(this, |list, cursor| {
        let first = if list.has(LAST_FIRST) { list.len() as i64 - 1 } else { 0 };
        cursor.key.set(first);
        cursor.place.set(list.place_at(first.try_into().ok()));
    });
}

#[builtin(leaf, name = "SplDoublyLinkedList::valid", alias = "Spoor\\ListCursor::valid")]
fn valid(this: &Object) -> bool {
    with_cursor(this, |_, cursor| cursor.place.get() != Place::Outside)
}

#[builtin(leaf, name = "SplDoublyLinkedList::current", alias = "Spoor\\ListCursor::current")]
fn current(this: &Object) -> Value {
    with_cursor(this, List::value_at).into()
}

#[builtin(leaf, name = "SplDoublyLinkedList::key", alias = "Spoor\\ListCursor::key")]
fn key(this: &Object) -> i64 {
    with_cursor(this, |_, cursor| cursor.key.get())
}

#[builtin(leaf, name = "SplDoublyLinkedList::next", alias = "Spoor\\ListCursor::next")]
fn next(this: &Object) {
    with_cursor(this, |list, cursor| list.step(cursor, list.has(LAST_FIRST)));
}

#[builtin(leaf, name = "SplDoublyLinkedList::prev")]
fn previous(this: &Object) {
    with_cursor(this, |list, cursor| list.step(cursor, !list.has(LAST_FIRST)));
}

#[builtin(name = "SplDoublyLinkedList::__debugInfo")]
fn debug_info(this: &Object) -> Array {
    let state = [("flags", get_iterator_mode(this).into()), ("dllist", to_array(this).into())];
    members::debug_info(this, "SplDoublyLinkedList", state)
}

#[builtin(name = "SplDoublyLinkedList::__serialize")]
fn to_data(this: &Object) -> Array {
    Array::from_iter([Value::from(get_iterator_mode(this)), to_array(this).into(), this.stored_properties().into()])
}

#[builtin(name = "SplDoublyLinkedList::__unserialize")]
fn from_data(vm: &mut Vm, this: &Object, data: &Array) -> Result {
    let read = || Some((data.get(0)?.as_int()?, data.get(1)?.into_array()?, data.get(2)?.into_array()?));
    let Some((flags, items, properties)) = read() else { return members::refuse_data(vm) };
    List::of(this).flags.set(flags);
    List::of(this).items.borrow_mut().extend(items.values());
    members::restore(vm, this, &properties)
}

#[builtin(name = "SplDoublyLinkedList::serialize")]
fn serialize(vm: &mut Vm, this: &Object) -> Result<Str> {
    let items = to_array(this);
    legacy::write(vm, [("", get_iterator_mode(this).into())].into_iter().chain(items.values().map(|item| (":", item))))
}

#[builtin(name = "SplDoublyLinkedList::unserialize")]
fn unserialize(vm: &mut Vm, this: &Object, data: &Str) -> Result {
    legacy::read(vm, data, |vm, reader| {
        let list = List::of(this);
        while list.pop().is_some() {}
        list.flags.set(reader.value_as(vm, |flags| flags.as_int())?);
        while reader.skip(":") {
            let item = reader.value(vm)?;
            push(vm, this, &item)?;
        }
        reader.end(vm)
    })
}
