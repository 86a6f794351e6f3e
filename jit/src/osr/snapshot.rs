//! What an exit must do to leave the frames as the interpreter would have had them.
//!
//! Slots are counted from the region's own frame. One that is not listed is already right. In the interpreter every slot
//! owns a count of its value; compiled code may only have borrowed it, and the count is then taken here.

use spoor_vm::bytecode::Slot;
use spoor_vm::interp::frame::{Link, TO_INTERPRETER};
use spoor_vm::interp::{Frame, Generator, Ip};
use spoor_vm::value::Raw;
use spoor_vm::{Function, Tag};

use crate::backend::{Location, NativeFrame};

pub struct Snapshot {
    pub reason: Reason,
    /// The innermost frame's function, and where that frame starts.
    pub function: &'static Function,
    pub base: Slot,
    /// The instruction to go on with, and the one to blame for what an interrupt does.
    pub next: Ip,
    pub blamed: Ip,
    /// Those whose links have not been written.
    pub frames: Vec<InlinedFrame>,
    pub slots: Vec<SavedSlot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The instruction met something that it had not when it had been observed this many times over.
    Guard {
        version: u32,
    },
    /// The instruction had never run.
    Unseen,
    Interrupt,
}

#[derive(Clone, Copy)]
pub struct InlinedFrame {
    pub base: Slot,
    pub caller_base: Slot,
    pub caller_ip: Ip,
    /// None for a generator. The slot below its frame has its address, and the locals that are not listed are still saved.
    pub arguments: Option<u32>,
}

/// Its payload is the snapshot's next value, and if the tag is not known, that follows.
pub struct SavedSlot {
    pub slot: Slot,
    pub tag: Option<Tag>,
    pub is_borrowed: bool,
}

impl Snapshot {
    /// # Safety
    /// The code of the region whose frame this is has just taken an exit with this snapshot and these locations.
    pub(super) unsafe fn restore(&self, root: Frame, native: &NativeFrame, locations: &[Location]) {
        let mut values = locations.iter().map(|location| match *location {
            Location::Native(index) => native[usize::from(index)],
            Location::Constant(bits) => bits as u64,
            Location::Frame(offset) => (root.address() as u64).wrapping_add_signed(offset.into()),
        });
        for saved in &self.slots {
            let payload = values.next().unwrap_or_default();
            let tag = saved.tag.or_else(|| Tag::from_byte(values.next()? as u8)).expect("a value has a tag");
            let value = Raw { payload, tag };
            // SAFETY: the value is alive, and its count is the slot's or is taken here.
            root.put(saved.slot, unsafe { if saved.is_borrowed { value.retain() } else { value }.into_value() });
        }
        for &InlinedFrame { base, caller_base, caller_ip, arguments } in &self.frames {
            let (frame, caller) = (root.inner(base), root.inner(caller_base));
            let Some(arguments) = arguments else {
                // SAFETY: see the field; the loop that has resumed the generator keeps it alive.
                let generator = unsafe { &*(root.get(base - 1).payload() as *const Generator) };
                let is_saved =
                    |slot: &Slot| self.slots.binary_search_by_key(&(base + slot), |saved| saved.slot).is_err();
                generator.place(frame, caller, caller_ip, generator.header_and_locals().filter(is_saved));
                continue;
            };
            frame.set_link(Link {
                caller: Some(caller),
                caller_ip,
                return_to: TO_INTERPRETER,
                arguments: arguments.into(),
            });
        }
    }
}
