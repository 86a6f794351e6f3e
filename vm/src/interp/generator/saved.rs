//! A generator's frame while it is off the stack.

use std::mem::MaybeUninit;
use std::ptr::NonNull;

use crate::bytecode::{CALLEE_SLOT, Slot};
use crate::heap::HEAP;
use crate::interp::Frame;
use crate::interp::frame::Link;
use crate::{Value, layout};

/// In place of a link, it has what was last yielded.
pub const KEY: Slot = 0;
pub const VALUE: Slot = 1;

/// It is laid out as on the stack, so compiled code can use it where it is. Its keeper knows which slots hold values.
#[repr(C)]
pub struct SavedFrame {
    pub(crate) frame: Frame,
    slots: Slot,
}

impl SavedFrame {
    pub(super) fn new(slots: Slot) -> SavedFrame {
        let frame = Frame::at(HEAP.allocate(bytes(slots)));
        frame.put(KEY, Value::NULL);
        frame.put(VALUE, Value::NULL);
        SavedFrame { frame, slots }
    }

    #[inline(always)]
    pub(super) fn save(&self, frame: Frame, end: Slot) {
        assert!(end <= self.slots);
        (CALLEE_SLOT..end).for_each(|slot| copy_slot(frame, self.frame, slot));
    }

    #[inline(always)]
    pub(super) fn restore(&self, frame: Frame, slots: impl Iterator<Item = Slot>) {
        slots.for_each(|slot| copy_slot(self.frame, frame, slot));
    }

    /// A copy to look at, for as long as the frame keeps its values.
    pub(super) fn with_link(&self, link: Link) -> FrameCopy {
        let copy = FrameCopy(SavedFrame::new(self.slots));
        copy.0.save(self.frame, self.slots);
        copy.frame().set_link(link);
        copy
    }
}

impl Drop for SavedFrame {
    fn drop(&mut self) {
        // SAFETY: the block is ours, and of that size.
        unsafe { HEAP.free(NonNull::new_unchecked(self.frame.pointer(0).cast()), bytes(self.slots)) }
    }
}

/// It owns no values.
pub(super) struct FrameCopy(SavedFrame);

impl FrameCopy {
    pub(super) fn frame(&self) -> Frame {
        self.0.frame
    }
}

fn bytes(slots: Slot) -> usize {
    slots as usize * layout::VALUE_BYTES as usize
}

/// Field by field, as the slot was just written: a wider load would have to wait for those stores to land.
#[inline(always)]
fn copy_slot(from: Frame, to: Frame, slot: Slot) {
    #[repr(C)]
    struct Fields(MaybeUninit<u64>, MaybeUninit<u8>);
    // SAFETY: both frames have the slot, and any bytes will do for these fields.
    let (from, to) = unsafe { (&*from.pointer(slot).cast::<Fields>(), &mut *to.pointer(slot).cast::<Fields>()) };
    (to.0, to.1) = (from.0, from.1);
}
