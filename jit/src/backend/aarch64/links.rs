//! Instructions that refer to labels. The form of each is its own bits, with a distance of zero.

use super::{Emitter, LINK};
use crate::backend::code::{Gap, Label, Linker};

const JUMP: u32 = 0x1400_0000;
const ADDRESS: u32 = 0x1000_0000;
const NO_OPERATION: u32 = 0xd503_201f;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Jump,
    /// `b.cond`
    OnFlags,
    /// `cbz` and `cbnz`
    OnZero,
    /// `tbz` and `tbnz`
    OnBit,
    /// `adr`
    Address,
    /// `ldr`, of an int or of a float
    Load,
}

impl Family {
    fn of(form: u32) -> Family {
        match form >> 24 {
            0x14 => Family::Jump,
            0x54 => Family::OnFlags,
            0xb4 | 0xb5 => Family::OnZero,
            0x10 => Family::Address,
            0x58 | 0x5c => Family::Load,
            _ => Family::OnBit,
        }
    }

    /// Where its distance starts, and the bits of that, which count instructions.
    fn field(self) -> (u32, u32) {
        match self {
            Family::Jump => (0, 26),
            Family::OnBit => (5, 14),
            _ => (5, 19),
        }
    }
}

fn with_distance(form: u32, distance: i32) -> u32 {
    let (start, bits) = Family::of(form).field();
    assert!(distance.unsigned_abs() < 2 << bits, "the makers of graphs bound their size");
    form | ((distance >> 2) as u32 & ((1 << bits) - 1)) << start
}

impl Linker for Emitter<'_> {
    /// `udf 0`
    const END: &'static [u8] = &[0; 4];

    fn size(form: u32, reach: u32) -> u32 {
        match Family::of(form) {
            family if family == Family::Jump || reach < 2 << family.field().1 => 4,
            Family::Load => 12,
            _ => 8,
        }
    }

    fn link(bytes: &mut Vec<u8>, form: u32, size: u32, distance: i32) {
        let mut emit = |words: &[u32]| bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        // Data comes after the code. `adr` and `add` take a register there, the second in pages of 4 KiB.
        let (register, pages) = (form & 31, (distance >> 12).clamp(0, 4095));
        let near = |register: u32| with_distance(ADDRESS | register, distance - (pages << 12));
        let far = |register: u32| 0x9140_0000 | (pages as u32) << 10 | register << 5 | register;
        match Family::of(form) {
            _ if size == 4 => emit(&[with_distance(form, distance)]),
            Family::Address => emit(&[near(register), far(register)]),
            Family::Load => {
                let (base, load) = (u32::from(LINK), if form >> 24 == 0x58 { 0xf940_0000 } else { 0xfd40_0000 });
                emit(&[near(base), far(base), load | base << 5 | register]);
            }
            // The opposite test skips a jump.
            family => {
                let opposite = form ^ if family == Family::OnFlags { 1 } else { 1 << 24 };
                emit(&[with_distance(opposite, 8), with_distance(JUMP, distance - 4)]);
            }
        }
    }

    fn pad(bytes: &mut Vec<u8>, count: u32) {
        (0..count / 4).for_each(|_| bytes.extend(NO_OPERATION.to_le_bytes()));
    }
}

impl Emitter<'_> {
    fn take_last(&mut self) -> u32 {
        let bytes = &mut self.code.bytes.ops;
        let word = *bytes.last_chunk().expect("there is an instruction");
        bytes.truncate(bytes.len() - 4);
        u32::from_le_bytes(word)
    }

    /// Points the last instruction at a label.
    pub(super) fn refer(&mut self, target: Label) {
        let form = self.take_last();
        self.code.leave(Gap::Link { form, target });
    }

    /// Sets bits of the last instruction, for a field that `dynasm!` only takes by name.
    pub(super) fn amend(&mut self, bits: u32) {
        let word = self.take_last() | bits;
        self.code.bytes.ops.extend(word.to_le_bytes());
    }
}
