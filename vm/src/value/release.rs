//! Freeing values, without running PHP code or overflowing the native stack.
//!
//! An object that has a destructor to run waits in a queue, and so does every object that dies after it, which keeps
//! PHP's order. The VM sees the interrupt and drains the queue. Values nested too deeply are put off too, but only
//! until the outermost release ends.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use super::{Object, Tag, Value, array, object, reference, resource, string};
use crate::heap::HEAP;

const DEEPEST_RELEASE: u32 = 256;

struct Releases {
    depth: Cell<u32>,
    any_waiting: Cell<bool>,
    any_too_deep: Cell<bool>,
    population_grew: Cell<bool>,
    waiting: RefCell<Vec<Object>>,
    too_deep: RefCell<Vec<Value>>,
}

// SAFETY: only the PHP thread makes values.
unsafe impl Sync for Releases {}

static RELEASES: Releases = Releases {
    depth: Cell::new(0),
    any_waiting: Cell::new(false),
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
            Tag::Object if RELEASES.any_waiting.get() || object::needs_the_vm(header.cast()) => wait(revived()),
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

#[cold]
fn wait(object: Value) {
    RELEASES.waiting.borrow_mut().extend(object.into_object());
    RELEASES.any_waiting.set(true);
    HEAP.interrupt();
}

#[cold]
fn release_deep_values() {
    while RELEASES.any_too_deep.replace(false) {
        drop(RELEASES.too_deep.take());
    }
}

/// Pushes the objects that died since the last call, last first, each with one count again.
pub(crate) fn take_waiting(stack: &mut impl Extend<Object>) {
    RELEASES.any_waiting.set(false);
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
