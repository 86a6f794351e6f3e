//! What an exit must do to leave the frames as the interpreter would have had them.
//!
//! Slots are counted from the region's own frame. One that is not listed is already right. In the interpreter every slot
//! owns a count of its value; compiled code may only have borrowed it, and the count is then taken here.

use smallvec::SmallVec;
use spoor_vm::bytecode::Slot;
use spoor_vm::interp::frame::{Link, TO_INTERPRETER, TO_OPERATOR};
use spoor_vm::interp::{Frame, Generator, Ip};
use spoor_vm::value::Raw;
use spoor_vm::{Array, Class, Function, Object, Tag, Value};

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
    /// What has not been allocated yet, each after those that are in it. Their values follow those of the slots.
    pub sunk: Vec<SunkValue>,
}

/// What an allocation makes of its fields.
#[derive(Clone, Copy)]
pub enum Blueprint {
    Object(&'static Class),
    List,
    /// With the keys of this array.
    Record(&'static Array),
}

pub struct SunkValue {
    pub blueprint: Blueprint,
    pub fields: Vec<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A guard failed that was compiled from this version of the instruction's facts.
    Guard {
        version: u32,
    },
    /// The instruction had never run.
    Unseen,
    /// A loop has started with another type in a variable than its rounds have seen.
    Start,
    Interrupt,
}

#[derive(Clone, Copy)]
pub struct InlinedFrame {
    pub base: Slot,
    pub caller_base: Slot,
    pub caller_ip: Ip,
    pub kind: FrameKind,
    pub arguments: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FrameKind {
    Call,
    /// A method that an instruction other than a call has called.
    Operator,
    /// The slot below its frame has its address, and the locals that are not listed are still saved.
    Generator,
}

impl FrameKind {
    pub fn return_to(self) -> usize {
        if self == FrameKind::Operator { TO_OPERATOR } else { TO_INTERPRETER }
    }
}

#[derive(Clone)]
pub struct SavedSlot {
    pub slot: Slot,
    pub source: Source,
}

#[derive(Clone, Copy)]
pub enum Source {
    /// Its payload is the snapshot's next value, and if the tag is not known, that follows.
    Value { tag: Option<Tag>, is_borrowed: bool },
    /// An index into the snapshot's sunk values.
    Sunk(u32),
}

impl Blueprint {
    pub fn tag(self) -> Tag {
        if let Blueprint::Object(_) = self { Tag::Object } else { Tag::Array }
    }

    fn build(self, mut fields: SmallVec<[Value; 8]>) -> Value {
        match self {
            Blueprint::Object(class) => Object::new(class, &fields).into(),
            Blueprint::List => Array::take_from(&mut fields).into(),
            Blueprint::Record(template) => template.with_values(fields).into(),
        }
    }
}

impl PartialEq for Blueprint {
    fn eq(&self, other: &Blueprint) -> bool {
        match (*self, *other) {
            (Blueprint::Object(own), Blueprint::Object(other)) => own == other,
            (Blueprint::Record(own), Blueprint::Record(other)) => own.keys().eq(other.keys()),
            (own, other) => matches!((own, other), (Blueprint::List, Blueprint::List)),
        }
    }
}

impl Snapshot {
    /// # Safety
    /// The code of the region whose frame this is has just taken an exit with this snapshot and these locations.
    pub(super) unsafe fn restore(&self, root: Frame, native: &NativeFrame, locations: &[Location]) {
        let mut values = locations.iter().map(|location| location.read(native, root.address()));
        let mut next = |source: Source, sunk: &[Value]| match source {
            Source::Sunk(index) => sunk[index as usize].clone(),
            Source::Value { tag, is_borrowed } => {
                let payload = values.next().unwrap_or_default();
                let tag = tag.or_else(|| Tag::from_byte(values.next()? as u8)).expect("a value has a tag");
                let value = Raw { payload, tag };
                // SAFETY: the value is alive, and its count is its holder's or is taken here.
                unsafe { if is_borrowed { value.retain() } else { value }.into_value() }
            }
        };
        let holding_sunk =
            |wanted: bool| self.slots.iter().filter(move |saved| matches!(saved.source, Source::Sunk(_)) == wanted);
        holding_sunk(false).for_each(|saved| root.put(saved.slot, next(saved.source, &[])));
        let mut sunk = Vec::new();
        for SunkValue { blueprint, fields } in &self.sunk {
            sunk.push(blueprint.build(fields.iter().map(|&field| next(field, &sunk)).collect()));
        }
        holding_sunk(true).for_each(|saved| root.put(saved.slot, next(saved.source, &sunk)));
        for &InlinedFrame { base, caller_base, caller_ip, kind, arguments } in &self.frames {
            let (frame, caller) = (root.inner(base), root.inner(caller_base));
            if kind == FrameKind::Generator {
                // SAFETY: see `FrameKind`; the loop that has resumed the generator keeps it alive.
                let generator = unsafe { &*(root.get(base - 1).payload() as *const Generator) };
                let is_saved =
                    |slot: &Slot| self.slots.binary_search_by_key(&(base + slot), |saved| saved.slot).is_err();
                generator.place(frame, caller, caller_ip, generator.header_and_locals().filter(is_saved));
                continue;
            }
            frame.set_link(Link {
                caller: Some(caller),
                caller_ip,
                return_to: kind.return_to(),
                arguments: arguments.into(),
            });
        }
    }
}
