//! `SplHeap`, its two heirs and `SplPriorityQueue`.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;

use spoor_vm::prelude::*;
use spoor_vm::{Function, FunctionFlags, Native};

use super::members;
use super::sifting::{carry, find_place, is_less};

classes!("heap.php": "SplHeap", "SplMinHeap", "SplMaxHeap", "SplPriorityQueue");

const EXTRACT_DATA: i64 = 1;
const EXTRACT_PRIORITY: i64 = 2;
const EXTRACT_BOTH: i64 = 3;

/// A plain heap's value is its priority.
#[derive(Clone)]
struct Entry {
    priority: Value,
    data: Value,
}

#[derive(Clone, Copy)]
enum Order {
    GreatestFirst,
    LeastFirst,
    Method(&'static Function),
}

#[derive(Clone)]
struct Heap {
    entries: RefCell<Vec<Entry>>,
    order: Order,
    is_queue: bool,
    flags: Cell<i64>,
    is_corrupted: Cell<bool>,
    is_changing: Cell<bool>,
}

impl Native for Heap {
    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        for entry in self.entries.borrow().iter() {
            visit(&entry.priority);
            visit(&entry.data);
        }
    }

    fn clear(&self) {
        self.entries.take();
    }

    fn duplicate(&self, _: &mut Vm) -> Option<Box<dyn Native>> {
        Some(Box::new(Heap { is_changing: Cell::new(false), ..self.clone() }))
    }
}

impl Heap {
    #[inline]
    fn of(object: &Object) -> &Heap {
        object.native().unwrap_or_else(|| Heap::attach(object))
    }

    #[cold]
    fn attach(object: &Object) -> &Heap {
        let descends_from = |name: &str| object.class().lineage().any(|class| class.name == *name);
        let order = match object.class().method(b"compare") {
            Some(method) if !method.is(FunctionFlags::INTERNAL) => Order::Method(method),
            _ if descends_from("SplMinHeap") => Order::LeastFirst,
            _ => Order::GreatestFirst,
        };
        let is_queue = descends_from("SplPriorityQueue");
        object.attach(Box::new(Heap {
            entries: RefCell::default(),
            order,
            is_queue,
            flags: Cell::new(if is_queue { EXTRACT_DATA } else { 0 }),
            is_corrupted: Cell::new(false),
            is_changing: Cell::new(false),
        }));
        object.native().expect("a heap has no other native data")
    }

    #[inline(always)]
    fn require_sound(&self, vm: &mut Vm) -> Result {
        if self.is_corrupted.get() {
            return throw!(vm, RuntimeException, "Heap is corrupted, heap properties are no longer ensured.");
        }
        Ok(())
    }

    #[inline(always)]
    fn require_idle(&self, vm: &mut Vm) -> Result {
        if self.is_changing.get() {
            return throw!(vm, RuntimeException, "Heap cannot be changed when it is already being modified.");
        }
        Ok(())
    }

    /// Puts the first or the last entry in its place. Nothing has moved if it gives up.
    #[inline(always)]
    fn settle(&self, vm: &mut Vm, object: &Object, index: usize) -> Result {
        let mut entries = self.entries.borrow_mut();
        let (length, priority) = (entries.len(), |index: usize| &entries[index].priority);
        let place = match self.order {
            Order::GreatestFirst => find_place(
                index,
                length,
                #[inline(always)]
                |lower, upper| is_less(priority(lower), priority(upper)),
            ),
            Order::LeastFirst => find_place(
                index,
                length,
                #[inline(always)]
                |lower, upper| is_less(priority(upper), priority(lower)),
            ),
            Order::Method(_) => Err(index),
        };
        let Ok(place) = place else {
            drop(entries);
            return self.settle_slowly(vm, object, index);
        };
        carry(&mut entries, index, place);
        Ok(())
    }

    /// With comparisons that may run PHP code.
    #[inline(never)]
    fn settle_slowly(&self, vm: &mut Vm, object: &Object, index: usize) -> Result {
        let method = if let Order::Method(method) = self.order { Some(Callable::method(method, object)) } else { None };
        let is_below = |lower: usize, upper: usize| {
            let entries = self.entries.borrow();
            let (lower, upper) = (entries[lower].priority.clone(), entries[upper].priority.clone());
            drop(entries);
            match self.order {
                Order::GreatestFirst => vm.compare(&lower, &upper).map(Ordering::is_lt).ok(),
                Order::LeastFirst => vm.compare(&upper, &lower).map(Ordering::is_lt).ok(),
                Order::Method(_) => {
                    let verdict = vm.call_taking(method.as_ref()?, [lower, upper]).ok()?;
                    Some(verdict.as_int().or_else(|| vm.to_int(&verdict).ok())? < 0)
                }
            }
        };
        let length = self.entries.borrow().len();
        self.is_changing.set(true);
        let outcome = find_place(index, length, is_below);
        self.is_changing.set(false);
        if outcome.is_err() {
            vm.unless_speculating()?;
            self.is_corrupted.set(true);
        }
        let (Ok(place) | Err(place)) = outcome;
        carry(&mut self.entries.borrow_mut(), index, place);
        outcome.map(drop).or_else(|_| vm.keep_throwing())
    }

    fn insert(&self, vm: &mut Vm, object: &Object, entry: Entry) -> Result {
        self.require_sound(vm)?;
        self.require_idle(vm)?;
        let index = self.entries.borrow().len();
        if index == self.entries.borrow().capacity() {
            vm.reserve(2 * index * size_of::<Entry>())?;
        }
        self.entries.borrow_mut().push(entry);
        let outcome = self.settle(vm, object, index);
        if outcome.is_err() && vm.is_speculating() {
            self.entries.borrow_mut().pop();
        }
        outcome
    }

    #[inline]
    fn remove_top(&self, vm: &mut Vm, object: &Object) -> Result<Option<Entry>> {
        self.require_idle(vm)?;
        let Some(last) = self.entries.borrow().len().checked_sub(1) else { return Ok(None) };
        let top = self.entries.borrow_mut().swap_remove(0);
        match self.settle(vm, object, 0) {
            Err(throw) if vm.is_speculating() => {
                let mut entries = self.entries.borrow_mut();
                entries.push(top);
                entries.swap(0, last);
                Err(throw)
            }
            outcome => outcome.map(|()| Some(top)),
        }
    }

    #[inline]
    fn present(&self, Entry { priority, data }: Entry, flags: i64) -> Value {
        match flags {
            _ if !self.is_queue => priority,
            EXTRACT_PRIORITY => priority,
            EXTRACT_BOTH => Array::from_iter([("data", data), ("priority", priority)]).into(),
            _ => data,
        }
    }

    fn top(&self) -> Option<Value> {
        self.entries.borrow().first().map(|entry| self.present(entry.clone(), self.flags.get()))
    }

    fn elements(&self) -> Value {
        Array::from_iter(self.entries.borrow().iter().map(|entry| self.present(entry.clone(), EXTRACT_BOTH))).into()
    }
}

#[builtin(leaf, name = "SplHeap::insert")]
fn insert(vm: &mut Vm, this: &Object, value: &Value) -> Result<bool> {
    enqueue(vm, this, &Value::NULL, value)
}

#[builtin(leaf, name = "SplPriorityQueue::insert")]
fn enqueue(vm: &mut Vm, this: &Object, value: &Value, priority: &Value) -> Result<bool> {
    Heap::of(this).insert(vm, this, Entry { priority: priority.clone(), data: value.clone() }).map(|()| true)
}

#[builtin(leaf, name = "SplHeap::extract", alias = "SplPriorityQueue::extract")]
fn extract(vm: &mut Vm, this: &Object) -> Result<Value> {
    let heap = Heap::of(this);
    heap.require_sound(vm)?;
    match heap.remove_top(vm, this)? {
        Some(entry) => Ok(heap.present(entry, heap.flags.get())),
        None => throw!(vm, RuntimeException, "Can't extract from an empty heap"),
    }
}

#[builtin(leaf, name = "SplHeap::top", alias = "SplPriorityQueue::top")]
fn top(vm: &mut Vm, this: &Object) -> Result<Value> {
    let heap = Heap::of(this);
    heap.require_sound(vm)?;
    heap.top().map_or_else(|| throw!(vm, RuntimeException, "Can't peek at an empty heap"), Ok)
}

#[builtin(leaf, name = "SplHeap::count", alias = "SplPriorityQueue::count")]
fn count(this: &Object) -> i64 {
    Heap::of(this).entries.borrow().len() as i64
}

#[builtin(leaf, name = "SplHeap::isEmpty", alias = "SplPriorityQueue::isEmpty")]
fn is_empty(this: &Object) -> bool {
    count(this) == 0
}

/// Iterating takes the elements out, so it is always at the start.
#[builtin(name = "SplHeap::rewind", alias = "SplPriorityQueue::rewind")]
fn rewind() {}

#[builtin(leaf, name = "SplHeap::valid", alias = "SplPriorityQueue::valid")]
fn valid(this: &Object) -> bool {
    count(this) > 0
}

#[builtin(leaf, name = "SplHeap::current", alias = "SplPriorityQueue::current")]
fn current(this: &Object) -> Value {
    Heap::of(this).top().into()
}

#[builtin(leaf, name = "SplHeap::key", alias = "SplPriorityQueue::key")]
fn key(this: &Object) -> i64 {
    count(this) - 1
}

#[builtin(leaf, name = "SplHeap::next", alias = "SplPriorityQueue::next")]
fn next(vm: &mut Vm, this: &Object) -> Result {
    Heap::of(this).remove_top(vm, this).map(drop)
}

#[builtin(name = "SplHeap::isCorrupted", alias = "SplPriorityQueue::isCorrupted")]
fn is_corrupted(this: &Object) -> bool {
    Heap::of(this).is_corrupted.get()
}

#[builtin(name = "SplHeap::recoverFromCorruption", alias = "SplPriorityQueue::recoverFromCorruption")]
fn recover_from_corruption(this: &Object) -> bool {
    Heap::of(this).is_corrupted.set(false);
    true
}

#[builtin(name = "SplPriorityQueue::setExtractFlags")]
fn set_extract_flags(vm: &mut Vm, this: &Object, flags: i64) -> Result<i64> {
    if flags & EXTRACT_BOTH == 0 {
        return throw!(vm, RuntimeException, "Must specify at least one extract flag");
    }
    Heap::of(this).flags.set(flags & EXTRACT_BOTH);
    Ok(flags & EXTRACT_BOTH)
}

#[builtin(name = "SplPriorityQueue::getExtractFlags")]
fn get_extract_flags(this: &Object) -> i64 {
    Heap::of(this).flags.get()
}

#[builtin(name = "SplHeap::__debugInfo", alias = "SplPriorityQueue::__debugInfo")]
fn debug_info(this: &Object) -> Array {
    let heap = Heap::of(this);
    let state = [
        ("flags", heap.flags.get().into()),
        ("isCorrupted", heap.is_corrupted.get().into()),
        ("heap", heap.elements()),
    ];
    members::debug_info(this, if heap.is_queue { "SplPriorityQueue" } else { "SplHeap" }, state)
}

#[builtin(name = "SplHeap::__serialize", alias = "SplPriorityQueue::__serialize")]
fn serialize(vm: &mut Vm, this: &Object) -> Result<Array> {
    let heap = Heap::of(this);
    heap.require_sound(vm)?;
    if heap.is_changing.get() {
        return throw!(vm, RuntimeException, "Cannot serialize heap while it is being modified.");
    }
    let state = Array::from_iter([("flags", heap.flags.get().into()), ("heap_elements", heap.elements())]);
    Ok(Array::from_iter([this.stored_properties(), state].map(Value::from)))
}

#[builtin(name = "SplHeap::__unserialize", alias = "SplPriorityQueue::__unserialize")]
fn unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
    let heap = Heap::of(this);
    heap.require_idle(vm)?;
    let entry = |element: Value| {
        if !heap.is_queue {
            return Some(Entry { priority: element, data: Value::NULL });
        }
        let pair = element.as_array().filter(|pair| pair.len() == 2)?;
        Some(Entry { priority: pair.get_named("priority")?, data: pair.get_named("data")? })
    };
    let read = || {
        let (properties, state) = (data.get(0)?.into_array()?, data.get(1)?.into_array()?);
        let flags = state.get_named("flags")?.as_int()?;
        let entries = state.get_named("heap_elements")?.as_array()?.values().map(entry).collect::<Option<Vec<_>>>()?;
        let has_valid_flags = if heap.is_queue { flags & EXTRACT_BOTH != 0 } else { flags == 0 };
        (data.len() == 2 && has_valid_flags).then_some((properties, flags, entries))
    };
    let Some((properties, flags, entries)) = read() else {
        return throw!(vm, Exception, "Invalid serialization data for {} object", this.class());
    };
    members::restore(vm, this, &properties)?;
    heap.flags.set(flags & EXTRACT_BOTH);
    entries.into_iter().try_for_each(|entry| heap.insert(vm, this, entry))
}
