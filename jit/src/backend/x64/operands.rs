//! Getting operands to where an instruction can take them, and moving, loading and storing.

use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::{Emitter, FRAME, RAX, RCX, RSP, SCRATCH_FLOAT};
use crate::backend::lir::{Address, Place, Register, ValueId};
use crate::ir::Width;

#[derive(Clone, Copy)]
pub(super) enum Memory {
    Based(u8, i32),
    /// Base, index, shift and offset.
    Indexed(u8, u8, u8, i32),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Register(u8),
    Stack(i32),
    Pooled(DynamicLabel),
}

/// The number of a register within its family.
pub(super) fn number(register: Register) -> u8 {
    register.0 % Register::FIRST_FLOAT
}

pub(super) fn immediate(place: Place) -> Option<i32> {
    if let Place::Int(int) = place { int.try_into().ok() } else { None }
}

impl Emitter<'_> {
    fn spill_offset(&self, value: ValueId) -> i32 {
        8 * self.allocation.slots[value.0 as usize] as i32
    }

    pub(super) fn pooled(&mut self, bits: i64) -> DynamicLabel {
        self.pool.iter().find(|&&(known, _)| known == bits).map(|&(_, label)| label).unwrap_or_else(|| {
            let label = self.code.new_dynamic_label();
            self.pool.push((bits, label));
            label
        })
    }

    /// An operand as a register or memory. Only an address in the frame takes the scratch register.
    pub(super) fn source(&mut self, place: Place, scratch: u8) -> Source {
        match place {
            Place::Register(register) => Source::Register(number(register)),
            Place::Spill(value) | Place::Value(value) => Source::Stack(self.spill_offset(value)),
            Place::Int(bits) | Place::Float(bits) => Source::Pooled(self.pooled(bits)),
            Place::Frame(_) => Source::Register(self.in_register(place, scratch)),
        }
    }

    pub(super) fn in_register(&mut self, place: Place, scratch: u8) -> u8 {
        match place {
            Place::Register(register) => number(register),
            Place::Frame(0) => FRAME,
            _ => {
                self.load_int(scratch, place);
                scratch
            }
        }
    }

    pub(super) fn in_float_register(&mut self, place: Place) -> u8 {
        if let Place::Register(register) = place {
            return number(register);
        }
        self.load_float(SCRATCH_FLOAT, place);
        SCRATCH_FLOAT
    }

    /// Leaves the flags alone.
    pub(super) fn load_int(&mut self, to: u8, from: Place) {
        match from {
            Place::Register(register) if register.0 == to => {}
            Place::Int(int) | Place::Float(int) => match (u32::try_from(int), i32::try_from(int)) {
                (Ok(int), _) => asm!(self; mov Rd(to), int as i32),
                (_, Ok(int)) => asm!(self; mov Rq(to), int),
                _ => asm!(self; mov Rq(to), QWORD int),
            },
            Place::Frame(offset) => asm!(self; lea Rq(to), [r14 + offset]),
            _ => with_source!(self, self.source(from, to), (mov Rq(to),) Rq ()),
        }
    }

    pub(super) fn load_float(&mut self, to: u8, from: Place) {
        match from {
            Place::Register(register) if number(register) == to => {}
            Place::Register(register) => asm!(self; movaps Rx(to), Rx(number(register))),
            Place::Float(0) => asm!(self; xorps Rx(to), Rx(to)),
            _ => with_source!(self, self.source(from, RAX), (movsd Rx(to),) Rx ()),
        }
    }

    pub(super) fn copy(&mut self, to: Place, from: Place) {
        match to {
            Place::Register(register) if register.is_float() => self.load_float(number(register), from),
            Place::Register(register) => self.load_int(register.0, from),
            Place::Spill(value) => self.store(Width::Int, Memory::Based(RSP, self.spill_offset(value)), from, RAX),
            _ => unreachable!("only registers and spill slots are written"),
        }
    }

    /// An address, which may take `rax` but leaves `rcx` free.
    pub(super) fn memory(&mut self, Address { shift, displacement }: Address, base: Place, index: Place) -> Memory {
        let (base, displacement) = match base {
            Place::Frame(offset) => (Place::Frame(0), displacement + offset),
            _ => (base, displacement),
        };
        let base = self.in_register(base, RAX);
        if index == Place::Int(0) {
            return Memory::Based(base, displacement);
        }
        let index = self.in_register(index, if base == RAX { RCX } else { RAX });
        let memory = Memory::Indexed(base, index, shift, displacement);
        if index != RCX {
            return memory;
        }
        self.load_address(RAX, memory);
        Memory::Based(RAX, 0)
    }

    pub(super) fn load_address(&mut self, to: u8, memory: Memory) {
        with_memory!(self, memory, (lea Rq(to),) ());
    }

    pub(super) fn load(&mut self, width: Width, to: u8, memory: Memory) {
        match width {
            Width::Byte => with_memory!(self, memory, (movzx Rd(to),) BYTE ()),
            Width::Half => with_memory!(self, memory, (movzx Rd(to),) WORD ()),
            Width::Word => with_memory!(self, memory, (mov Rd(to),) DWORD ()),
            Width::Int => with_memory!(self, memory, (mov Rq(to),) QWORD ()),
            Width::Float => with_memory!(self, memory, (movsd Rx(to),) QWORD ()),
        }
    }

    pub(super) fn store(&mut self, width: Width, memory: Memory, value: Place, scratch: u8) {
        let value = if let Place::Float(bits) = value { Place::Int(bits) } else { value };
        match (width, value, immediate(value)) {
            (_, Place::Register(register), _) if register.is_float() => {
                with_memory!(self, memory, (movsd) QWORD (, Rx(number(register))))
            }
            (Width::Byte, _, Some(int)) => with_memory!(self, memory, (mov) BYTE (, int as i8)),
            (Width::Word, _, Some(int)) => with_memory!(self, memory, (mov) DWORD (, int)),
            (Width::Int | Width::Float, _, Some(int)) => with_memory!(self, memory, (mov) QWORD (, int)),
            _ => {
                let value = self.in_register(value, scratch);
                match width {
                    Width::Byte => with_memory!(self, memory, (mov) BYTE (, Rb(value))),
                    Width::Half => with_memory!(self, memory, (mov) WORD (, Rw(value))),
                    Width::Word => with_memory!(self, memory, (mov) DWORD (, Rd(value))),
                    Width::Int | Width::Float => with_memory!(self, memory, (mov) QWORD (, Rq(value))),
                }
            }
        }
    }
}
