//! Freeing values, without running PHP code or overflowing the native stack.
//!
//! An object that has a destructor to run waits in a queue. To keep PHP's order, so does every object that dies after it,
//! and the rest of the frame, array or object that is being freed: a count let go early would make the waiting object
//! the last owner of what they share. The VM sees the interrupt and drains the queue. Values nested too deeply are put
//! off too, but only until the outermost release ends.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use super::{Tag, Value, array, object, reference, resource, string};
use crate::heap::HEAP;

const DEEPEST_RELEASE: u32 = 256;

struct Releases {
    depth: Cell<u32>,
    /// The count at or below which a release in turn has more to do: zero, or any while something waits.
    threshold: Cell<u32>,
    any_too_deep: Cell<bool>,
    population_grew: Cell<bool>,
    waiting: RefCell<Vec<Value>>,
    too_deep: RefCell<Vec<Value>>,
}

// SAFETY: only the PHP thread makes values.
unsafe impl Sync for Releases {}

static RELEASES: Releases = Releases {
    depth: Cell::new(0),
    threshold: Cell::new(0),
    any_too_deep: Cell::new(false),
    population_grew: Cell::new(false),
    waiting: RefCell::new(Vec::new()),
    too_deep: RefCell::new(Vec::new()),
};

/// # Safety
/// The value is counted, and its count has reached zero.
#[inline(never)]
pub unsafe extern "C" fn destroy(payload: u64, tag: Tag) {
    // SAFETY: as promised. Strings are the commonest, and need no native frame.
    unsafe {
        if tag == Tag::String {
            string::free(NonNull::new_unchecked(payload as *mut _))
        } else {
            destroy_container(payload, tag)
        }
    }
}

/// # Safety
/// As for `destroy`, of anything but a string.
#[inline(never)]
unsafe extern "C" fn destroy_container(payload: u64, tag: Tag) {
    // SAFETY: each header is the one that the tag names, and is ours alone.
    unsafe {
        let header = NonNull::new_unchecked(payload as *mut u32);
        let revived = || {
            header.write(1);
            Value::from_parts(tag, payload)
        };
        let depth = RELEASES.depth.get();
        if depth == DEEPEST_RELEASE {
            RELEASES.any_too_deep.set(true);
            return RELEASES.too_deep.borrow_mut().push(revived());
        }
        RELEASES.depth.set(depth + 1);
        match tag {
            Tag::Array => array::free(header.cast()),
            Tag::Object if any_waiting() || object::needs_the_vm(header.cast()) => wait(revived()),
            Tag::Object => object::free(header.cast()),
            Tag::Reference => reference::free(header.cast()),
            _ => resource::free(header.cast()),
        }
        if depth == 0 && RELEASES.any_too_deep.get() {
            release_deep_values();
        }
        RELEASES.depth.set(depth);
    }
}

#[inline(always)]
fn any_waiting() -> bool {
    RELEASES.threshold.get() != 0
}

/// Drops one of several values that go together.
#[inline(always)]
pub(crate) fn drop_in_turn(value: Value) {
    if value.tag().is_counted() && any_waiting() {
        wait(value)
    }
}

/// The end of `drop_in_turn`, for compiled code.
///
/// # Safety
/// The value is counted, and the caller's count has just been taken off, leaving no more than the threshold.
pub unsafe extern "C" fn destroy_in_turn(payload: u64, tag: Tag) {
    // SAFETY: the count is put back before the value is used.
    unsafe {
        *(payload as *mut u32) += 1;
        drop_in_turn(Value::from_parts(tag, payload));
    }
}

pub fn threshold_address() -> usize {
    RELEASES.threshold.as_ptr() as usize
}

#[cold]
#[inline(never)]
fn wait(value: Value) {
    // Nothing can tell when a string goes.
    if value.tag() == Tag::String {
        return;
    }
    RELEASES.waiting.borrow_mut().push(value);
    RELEASES.threshold.set(u32::MAX);
    HEAP.interrupt();
}

#[cold]
fn release_deep_values() {
    while RELEASES.any_too_deep.replace(false) {
        drop(RELEASES.too_deep.take());
    }
}

/// Pushes the values that have come to wait since the last call, last first, each with a count.
pub(crate) fn take_waiting(stack: &mut impl Extend<Value>) {
    RELEASES.threshold.set(0);
    stack.extend(RELEASES.waiting.borrow_mut().drain(..).rev());
}

/// There are more objects or references than ever before, so it may be time to look for cycles.
pub(super) fn note_growth() {
    RELEASES.population_grew.set(true);
    HEAP.interrupt();
}

pub(crate) fn take_growth() -> bool {
    RELEASES.population_grew.take()
}
