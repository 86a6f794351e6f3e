//! Getting operands into registers, and moving, loading and storing.

use dynasmrt::DynasmApi;
use dynasmrt::aarch64::{encode_floating_point_immediate, encode_logical_immediate_64bit};

use super::{Assembly, Emitter, FRAME, SCRATCH, STACK_POINTER};
use crate::backend::code::Code;
use crate::backend::lir::{Address, Place, Register, ValueId};
use crate::ir::Width;

/// The register that reads as zero, where the same number is not the stack pointer.
const ZERO: u8 = 31;

#[derive(Clone, Copy)]
pub(super) enum Memory {
    /// By a multiple of the width.
    Scaled(u8, u32),
    Unscaled(u8, i32),
    /// Base, index, and whether that is multiplied by the width.
    Indexed(u8, u8, bool),
}

/// The 16-bit parts of an int that differ from those of zero, or of minus one, with their shifts.
fn parts(int: i64, background: u16) -> impl Iterator<Item = (u32, u32)> + Clone {
    let all = [0, 16, 32, 48].into_iter().map(move |shift| (u32::from((int >> shift) as u16), shift));
    all.filter(move |&(part, _)| part != background.into())
}

/// With one instruction for each part that needs it.
pub(super) fn build_constant(code: &mut Code, to: u8, int: i64) {
    let assembly = Assembly { code };
    let is_inverted = parts(int, u16::MAX).count() < parts(int, 0).count();
    let mut parts = parts(int, if is_inverted { u16::MAX } else { 0 });
    match parts.next().unwrap_or((int as u32 & 0xffff, 0)) {
        (part, shift) if is_inverted => asm!(assembly; movn X(to), part ^ 0xffff, LSL shift),
        (part, shift) => asm!(assembly; movz X(to), part, LSL shift),
    }
    parts.for_each(|(part, shift)| asm!(assembly; movk X(to), part, LSL shift));
}

pub(super) fn logical_immediate(place: Place) -> Option<u64> {
    let Place::Int(int) = place else { return None };
    encode_logical_immediate_64bit(int as u64).map(|_| int as u64)
}

/// The size of a small constant, and whether it is negative.
pub(super) fn arithmetic_immediate(place: Place) -> Option<(u32, bool)> {
    if let Place::Int(int @ -4095..=4095) = place { Some((int.unsigned_abs() as u32, int < 0)) } else { None }
}

/// One of a family of loads or stores, by the form of its address.
macro_rules! access {
    ($emitter:expr, $memory:expr, $scaled:ident $unscaled:ident $family:ident($register:expr), $shift:literal) => {
        match $memory {
            Memory::Scaled(base, offset) => asm!($emitter; $scaled $family($register), [XSP(base), offset]),
            Memory::Unscaled(base, offset) => asm!($emitter; $unscaled $family($register), [XSP(base), offset]),
            Memory::Indexed(base, index, false) => asm!($emitter; $scaled $family($register), [XSP(base), X(index)]),
            Memory::Indexed(base, index, true) => asm!($emitter; $scaled $family($register), [XSP(base), X(index), LSL $shift]),
        }
    };
}

impl Emitter<'_> {
    pub(super) fn spill_slot(&self, value: ValueId) -> Memory {
        Memory::Scaled(STACK_POINTER, self.job.spill_offset(value) as u32)
    }

    pub(super) fn in_register(&mut self, place: Place, scratch: u8) -> u8 {
        match place {
            Place::Register(register) => register.0,
            Place::Frame(0) => FRAME,
            _ => {
                self.load_int(scratch, place);
                scratch
            }
        }
    }

    pub(super) fn in_float_register(&mut self, place: Place, scratch: u8) -> u8 {
        place.register().map(Register::number).unwrap_or_else(|| {
            self.load_float(scratch, place);
            scratch
        })
    }

    /// Takes no other register, and leaves the flags alone.
    pub(super) fn load_int(&mut self, to: u8, from: Place) {
        match from {
            Place::Register(register) if register.0 == to => {}
            Place::Register(register) => asm!(self; mov X(to), X(register.0)),
            Place::Spill(value) | Place::Value(value) => self.load(Width::Int, to, self.spill_slot(value)),
            Place::Frame(offset) => self.add_constant(to, FRAME, offset.into(), to),
            Place::Int(int) | Place::Float(int) => {
                match (parts(int, 0).count().min(parts(int, u16::MAX).count()), logical_immediate(Place::Int(int))) {
                    (2.., Some(bits)) => asm!(self; orr XSP(to), xzr, bits),
                    (needed, _) if needed <= 2 => build_constant(&mut self.code, to, int),
                    _ => {
                        asm!(self; ldr X(to), 0);
                        let label = self.code.pooled(int);
                        self.refer(label);
                    }
                }
            }
        }
    }

    /// So does this.
    pub(super) fn load_float(&mut self, to: u8, from: Place) {
        match from {
            Place::Register(register) if register.number() == to => {}
            Place::Register(register) => asm!(self; fmov D(to), D(register.number())),
            Place::Float(0) => asm!(self; fmov D(to), xzr),
            Place::Float(bits) => match f64::from_bits(bits as u64) {
                float
                    if f64::from(float as f32) == float && encode_floating_point_immediate(float as f32).is_some() =>
                {
                    asm!(self; fmov D(to), float as f32)
                }
                _ => {
                    asm!(self; ldr D(to), 0);
                    let label = self.code.pooled(bits);
                    self.refer(label);
                }
            },
            Place::Spill(value) | Place::Value(value) => self.load(Width::Float, to, self.spill_slot(value)),
            Place::Int(_) | Place::Frame(_) => unreachable!("{from:?} is no float"),
        }
    }

    /// A constant that is too large takes the scratch register, which is not the base.
    pub(super) fn add_constant(&mut self, to: u8, base: u8, constant: i64, scratch: u8) {
        match arithmetic_immediate(Place::Int(constant)) {
            Some((size, false)) => asm!(self; add XSP(to), XSP(base), size),
            Some((size, true)) => asm!(self; sub XSP(to), XSP(base), size),
            None => {
                self.load_int(scratch, Place::Int(constant));
                asm!(self; add X(to), X(base), X(scratch));
            }
        }
    }

    /// An address, which may take the first scratch register but leaves the others free.
    pub(super) fn memory(
        &mut self,
        width: Width,
        Address { shift, displacement }: Address,
        base: Place,
        index: Place,
    ) -> Memory {
        let (mut base, displacement) = match base {
            Place::Frame(offset) => (FRAME, displacement + offset),
            _ => (self.in_register(base, SCRATCH[0]), displacement),
        };
        if index != Place::Int(0) {
            let index = self.in_register(index, SCRATCH[1]);
            if displacement == 0 && index != SCRATCH[1] && (shift == 0 || 1 << shift == width.bytes()) {
                return Memory::Indexed(base, index, shift != 0);
            }
            asm!(self; add X(SCRATCH[0]), X(base), X(index), LSL u32::from(shift));
            base = SCRATCH[0];
        }
        match displacement {
            0.. if displacement % width.bytes() == 0 && displacement / width.bytes() < 4096 => {
                Memory::Scaled(base, displacement as u32)
            }
            -256..256 => Memory::Unscaled(base, displacement),
            _ => {
                self.add_constant(SCRATCH[0], base, displacement.into(), SCRATCH[1]);
                Memory::Scaled(SCRATCH[0], 0)
            }
        }
    }

    pub(super) fn load(&mut self, width: Width, to: u8, memory: Memory) {
        match width {
            Width::Byte => access!(self, memory, ldrb ldurb W(to), 0),
            Width::Half => access!(self, memory, ldrh ldurh W(to), 1),
            Width::Word => access!(self, memory, ldr ldur W(to), 2),
            Width::Int => access!(self, memory, ldr ldur X(to), 3),
            Width::Float => access!(self, memory, ldr ldur D(to), 3),
        }
    }

    /// A value that is not in a register takes the second scratch register.
    pub(super) fn store(&mut self, width: Width, memory: Memory, value: Place) {
        let value = match value {
            Place::Register(register) if register.is_float() => {
                return access!(self, memory, str stur D(register.number()), 3);
            }
            Place::Int(0) | Place::Float(0) => ZERO,
            _ => self.in_register(value, SCRATCH[1]),
        };
        match width {
            Width::Byte => access!(self, memory, strb sturb W(value), 0),
            Width::Half => access!(self, memory, strh sturh W(value), 1),
            Width::Word => access!(self, memory, str stur W(value), 2),
            Width::Int | Width::Float => access!(self, memory, str stur X(value), 3),
        }
    }
}
