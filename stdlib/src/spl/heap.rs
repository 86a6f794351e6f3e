//! `SplHeap`, its two heirs and `SplPriorityQueue`.
//!
//! Equal elements come out in an order that only the way of sifting decides, and programs print it, so ours is a
//! binary heap that sifts as PHP's does.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;

use spoor_vm::prelude::*;
use spoor_vm::{Function, FunctionFlags, Native};

use super::members;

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

/// Moves an entry up or down while `is_below` says that it is out of place.
#[inline(always)]
fn sift<Entries, Failure>(
    entries: &mut Entries,
    (mut index, length): (usize, usize),
    mut is_below: impl FnMut(&Entries, usize, usize) -> std::result::Result<bool, Failure>,
    swap: impl Fn(&mut Entries, usize, usize),
) -> std::result::Result<(), (usize, Failure)> {
    let is_rising = index > 0;
    loop {
        let mut is_below = |lower, upper| is_below(entries, lower, upper).map_err(|failure| (index, failure));
        let next = if is_rising {
            if index == 0 || !is_below((index - 1) / 2, index)? {
                return Ok(());
            }
            (index - 1) / 2
        } else {
            let left = 2 * index + 1;
            if left >= length {
                return Ok(());
            }
            let child = left + usize::from(left + 1 < length && is_below(left, left + 1)?);
            if !is_below(index, child)? {
                return Ok(());
            }
            child
        };
        swap(entries, index, next);
        index = next;
    }
}

/// How numbers compare, and lists of them such as `[$distance, $node]`.
#[inline(always)]
fn compare_plainly(left: &Value, right: &Value) -> Option<Ordering> {
    match (left.view(), right.view()) {
        (View::Int(left), View::Int(right)) => Some(left.cmp(&right)),
        (View::Float(left), View::Float(right)) => left.partial_cmp(&right),
        (View::Array(left), View::Array(right)) => compare_lists(left, right),
        _ => None,
    }
}

fn compare_lists(left: &Array, right: &Array) -> Option<Ordering> {
    if left.len() != right.len() || !left.is_list() || !right.is_list() {
        return None;
    }
    for (left, right) in left.values().zip(right.values()) {
        let ordering = left.as_array().is_none().then(|| compare_plainly(&left, &right))??;
        if ordering.is_ne() {
            return Some(ordering);
        }
    }
    Some(Ordering::Equal)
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

    fn require_sound(&self, vm: &mut Vm) -> Result {
        if self.is_corrupted.get() {
            return throw!(vm, RuntimeException, "Heap is corrupted, heap properties are no longer ensured.");
        }
        Ok(())
    }

    fn require_idle(&self, vm: &mut Vm) -> Result {
        if self.is_changing.get() {
            return throw!(vm, RuntimeException, "Heap cannot be changed when it is already being modified.");
        }
        Ok(())
    }

    /// Puts the first or the last entry in its place.
    #[inline(always)]
    fn settle(&self, vm: &mut Vm, object: &Object, index: usize) -> Result {
        let below = match self.order {
            Order::GreatestFirst => Ordering::Less,
            Order::LeastFirst => Ordering::Greater,
            Order::Method(_) => return self.settle_slowly(vm, object, index),
        };
        let mut entries = self.entries.borrow_mut();
        let length = entries.len();
        let is_below = |entries: &&mut [Entry], lower: usize, upper: usize| {
            compare_plainly(&entries[lower].priority, &entries[upper].priority).map(|found| found == below).ok_or(())
        };
        let Err((reached, ())) =
            sift(&mut &mut entries[..], (index, length), is_below, |all, from, to| all.swap(from, to))
        else {
            return Ok(());
        };
        // A sinking entry goes back to the top, from where the general comparison starts again.
        let mut start = reached;
        while index == 0 && start > 0 {
            entries.swap(start, (start - 1) / 2);
            start = (start - 1) / 2;
        }
        drop(entries);
        self.settle_slowly(vm, object, start)
    }

    /// With comparisons that may run PHP code.
    #[inline(never)]
    fn settle_slowly(&self, vm: &mut Vm, object: &Object, index: usize) -> Result {
        let is_below = |heap: &&Heap, lower: usize, upper: usize| {
            let priority = |index: usize| heap.entries.borrow()[index].priority.clone();
            let (lower, upper) = (priority(lower), priority(upper));
            match heap.order {
                Order::GreatestFirst => vm.compare(&lower, &upper).map(Ordering::is_lt),
                Order::LeastFirst => vm.compare(&upper, &lower).map(Ordering::is_lt),
                Order::Method(method) => {
                    let verdict = vm.call_method(method, object, &[lower, upper])?;
                    Ok(vm.to_int(&verdict)? < 0)
                }
            }
        };
        let length = self.entries.borrow().len();
        self.is_changing.set(true);
        let outcome =
            sift(&mut &*self, (index, length), is_below, |heap, from, to| heap.entries.borrow_mut().swap(from, to));
        self.is_changing.set(false);
        outcome.map_err(|(_, throw)| {
            self.is_corrupted.set(true);
            throw
        })
    }

    fn insert(&self, vm: &mut Vm, object: &Object, entry: Entry) -> Result {
        self.require_sound(vm)?;
        self.require_idle(vm)?;
        let index = self.entries.borrow().len();
        if index == self.entries.borrow().capacity() {
            vm.reserve(2 * index * size_of::<Entry>())?;
        }
        self.entries.borrow_mut().push(entry);
        self.settle(vm, object, index)
    }

    fn remove_top(&self, vm: &mut Vm, object: &Object) -> Result<Option<Entry>> {
        self.require_idle(vm)?;
        if self.entries.borrow().is_empty() {
            return Ok(None);
        }
        let top = self.entries.borrow_mut().swap_remove(0);
        self.settle(vm, object, 0).map(|()| Some(top))
    }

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

#[builtin(name = "SplHeap::insert")]
fn insert(vm: &mut Vm, this: &Object, value: &Value) -> Result<bool> {
    enqueue(vm, this, &Value::NULL, value)
}

#[builtin(name = "SplPriorityQueue::insert")]
fn enqueue(vm: &mut Vm, this: &Object, value: &Value, priority: &Value) -> Result<bool> {
    Heap::of(this).insert(vm, this, Entry { priority: priority.clone(), data: value.clone() }).map(|()| true)
}

#[builtin(name = "SplHeap::extract", alias = "SplPriorityQueue::extract")]
fn extract(vm: &mut Vm, this: &Object) -> Result<Value> {
    let heap = Heap::of(this);
    heap.require_sound(vm)?;
    match heap.remove_top(vm, this)? {
        Some(entry) => Ok(heap.present(entry, heap.flags.get())),
        None => throw!(vm, RuntimeException, "Can't extract from an empty heap"),
    }
}

#[builtin(name = "SplHeap::top", alias = "SplPriorityQueue::top")]
fn top(vm: &mut Vm, this: &Object) -> Result<Value> {
    let heap = Heap::of(this);
    heap.require_sound(vm)?;
    heap.top().map_or_else(|| throw!(vm, RuntimeException, "Can't peek at an empty heap"), Ok)
}

#[builtin(name = "SplHeap::count", alias = "SplPriorityQueue::count")]
fn count(this: &Object) -> i64 {
    Heap::of(this).entries.borrow().len() as i64
}

#[builtin(name = "SplHeap::isEmpty", alias = "SplPriorityQueue::isEmpty")]
fn is_empty(this: &Object) -> bool {
    count(this) == 0
}

/// Iterating takes the elements out, so it is always at the start.
#[builtin(name = "SplHeap::rewind", alias = "SplPriorityQueue::rewind")]
fn rewind() {}

#[builtin(name = "SplHeap::valid", alias = "SplPriorityQueue::valid")]
fn valid(this: &Object) -> bool {
    count(this) > 0
}

#[builtin(name = "SplHeap::current", alias = "SplPriorityQueue::current")]
fn current(this: &Object) -> Value {
    Heap::of(this).top().into()
}

#[builtin(name = "SplHeap::key", alias = "SplPriorityQueue::key")]
fn key(this: &Object) -> i64 {
    count(this) - 1
}

#[builtin(name = "SplHeap::next", alias = "SplPriorityQueue::next")]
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
