//! Getting operands to where an instruction can take them, and moving, loading and storing.

use dynasmrt::DynasmApi;

use super::{Emitter, FRAME, RAX, RDX, SCRATCH_FLOAT};
use crate::backend::code::{Gap, Target};
use crate::backend::lir::{Address, Place};
use crate::ir::{IntOp, Width};

/// Stands for a distance until that is known. No opcode and the byte after it, which says "relative", look like it.
pub(super) const PLACEHOLDER: i32 = 0x7e7e_7e7e;

#[derive(Clone, Copy)]
pub(super) enum Memory {
    Based(u8, i32),
    /// Base, index, shift and offset.
    Indexed(u8, u8, u8, i8),
    Relative(Target),
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Register(u8),
    Stack(i32),
    Pooled(Target),
}

pub(super) fn immediate(place: Place) -> Option<i32> {
    if let Place::Int(int) = place { int.try_into().ok() } else { None }
}

impl Emitter<'_> {
    /// An address, if 32 bits reach it from anywhere in the arena.
    #[inline]
    pub(super) fn near(&self, address: i64) -> Option<Target> {
        let [start, end] =
            self.job.assembler.stubs.arena.map(|bound| i32::try_from(address.wrapping_sub(bound as i64)).ok());
        start.and(end).map(Target::Outside)
    }

    /// Points the placeholder in the instruction that starts at an offset to its target.
    pub(super) fn refer(&mut self, start: usize, target: Target) {
        let instruction = &self.code.bytes.ops[start..];
        let field = instruction.windows(4).position(|bytes| bytes == PLACEHOLDER.to_le_bytes());
        let back = instruction.len() - field.expect("the instruction has a placeholder");
        self.code.leave(Gap::Distance { back: back as u8, target });
    }

    /// An operand as a register or memory. An int that is in neither takes the scratch register.
    #[inline]
    pub(super) fn source(&mut self, place: Place, scratch: u8) -> Source {
        match place {
            Place::Spill(value) | Place::Value(value) => Source::Stack(self.job.spill_offset(value)),
            Place::Float(bits) => Source::Pooled(Target::Label(self.code.pooled(bits))),
            _ => Source::Register(self.in_register(place, scratch)),
        }
    }

    #[inline]
    pub(super) fn in_register(&mut self, place: Place, scratch: u8) -> u8 {
        match place {
            Place::Register(register) => register.number(),
            Place::Frame(0) => FRAME,
            _ => {
                self.load_int(scratch, place);
                scratch
            }
        }
    }

    pub(super) fn in_float_register(&mut self, place: Place) -> u8 {
        if let Place::Register(register) = place {
            return register.number();
        }
        self.load_float(SCRATCH_FLOAT, place);
        SCRATCH_FLOAT
    }

    /// Leaves the flags alone.
    pub(super) fn load_int(&mut self, to: u8, from: Place) {
        match from {
            Place::Register(register) if register.0 == to => {}
            Place::Register(register) => asm!(self; mov Rq(to), Rq(register.0)),
            Place::Int(int) | Place::Float(int) => match (u32::try_from(int), i32::try_from(int), self.near(int)) {
                (Ok(int), ..) if to == RAX => asm!(self; mov eax, int as i32),
                (Ok(int), ..) => asm!(self; mov Rd(to), int as i32),
                (_, Ok(int), _) => asm!(self; mov Rq(to), int),
                (.., Some(target)) => self.load_address(to, Memory::Relative(target)),
                _ => asm!(self; mov Rq(to), QWORD int),
            },
            Place::Frame(offset) => self.load_address(to, Memory::Based(FRAME, offset)),
            _ => with_source!(self, self.source(from, to), (mov Rq(to),) Rq QWORD ()),
        }
    }

    /// So does this.
    pub(super) fn load_float(&mut self, to: u8, from: Place) {
        match from {
            Place::Register(register) if register.number() == to => {}
            Place::Register(register) => asm!(self; movaps Rx(to), Rx(register.number())),
            Place::Float(0) => asm!(self; xorps Rx(to), Rx(to)),
            _ => with_source!(self, self.source(from, RAX), (movsd Rx(to),) Rx QWORD ()),
        }
    }

    /// An address, which may take `rax` but leaves `rdx` free.
    pub(super) fn memory(&mut self, Address { shift, displacement }: Address, base: Place, index: Place) -> Memory {
        if let (Place::Int(address), Place::Int(0)) = (base, index)
            && let Some(target) = self.near(address.wrapping_add(displacement.into()))
        {
            return Memory::Relative(target);
        }
        let (base, displacement) = match base {
            Place::Frame(offset) => (FRAME, displacement + offset),
            _ => (self.in_register(base, RAX), displacement),
        };
        if index == Place::Int(0) {
            return Memory::Based(base, displacement);
        }
        let index = self.in_register(index, if base == RAX { RDX } else { RAX });
        match i8::try_from(displacement) {
            Ok(displacement) if index != RDX => Memory::Indexed(base, index, shift, displacement),
            _ => {
                self.load_address(RAX, Memory::Indexed(base, index, shift, 0));
                Memory::Based(RAX, displacement)
            }
        }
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
                with_memory!(self, memory, (movsd) QWORD (, Rx(register.number())))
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

    /// Of a word or an int. It sets the zero flag.
    pub(super) fn update(&mut self, op: IntOp, width: Width, memory: Memory, operand: Place) {
        macro_rules! update {
            ($mnemonic:ident) => {{
                let operand = self.in_register(operand, RDX);
                match width {
                    Width::Word => with_memory!(self, memory, ($mnemonic) DWORD (, Rd(operand))),
                    _ => with_memory!(self, memory, ($mnemonic) QWORD (, Rq(operand))),
                }
            }};
        }
        match (op, width, immediate(operand)) {
            (IntOp::Add, Width::Word, Some(1)) => with_memory!(self, memory, (inc) DWORD ()),
            (IntOp::Add, Width::Word, Some(-1)) => with_memory!(self, memory, (dec) DWORD ()),
            (IntOp::Add, Width::Int, Some(int)) => with_memory!(self, memory, (add) QWORD (, int)),
            (IntOp::Add, ..) => update!(add),
            (IntOp::Subtract, ..) => update!(sub),
            (IntOp::And, ..) => update!(and),
            (IntOp::Or, ..) => update!(or),
            _ => update!(xor),
        }
    }
}
