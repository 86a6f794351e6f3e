//! Arithmetic on ints and floats.

use dynasmrt::DynasmApi;

use super::operands::{Memory, arithmetic_immediate, logical_immediate};
use super::{Emitter, Own, SCRATCH, SCRATCH_FLOATS};
use crate::backend::lir::{Place, Register};
use crate::ir::{FloatOp, IntOp, UnaryOp, Width};

impl Emitter<'_> {
    pub(super) fn in_registers<const COUNT: usize>(&mut self, places: [Place; COUNT]) -> [u8; COUNT] {
        std::array::from_fn(|index| self.in_register(places[index], SCRATCH[index]))
    }

    pub(super) fn int_operation(&mut self, op: IntOp, to: u8, left: Place, right: Place) {
        let left = self.in_register(left, SCRATCH[0]);
        let count = if let Place::Int(count) = right { Some(count as u32 & 63) } else { None };
        match (op, right, logical_immediate(right), count) {
            (IntOp::Add, Place::Int(int), ..) => self.add_constant(to, left, int, SCRATCH[1]),
            (IntOp::And, _, Some(bits), _) => asm!(self; and XSP(to), X(left), bits),
            (IntOp::Or, _, Some(bits), _) => asm!(self; orr XSP(to), X(left), bits),
            (IntOp::Xor, _, Some(bits), _) => asm!(self; eor XSP(to), X(left), bits),
            (IntOp::Xor, Place::Int(-1), ..) => asm!(self; mvn X(to), X(left)),
            (IntOp::ShiftLeft, .., Some(count)) => asm!(self; lsl X(to), X(left), count),
            (IntOp::ShiftRight, .., Some(count)) => asm!(self; asr X(to), X(left), count),
            (IntOp::ShiftRightUnsigned, .., Some(count)) => asm!(self; lsr X(to), X(left), count),
            (IntOp::RotateRight, .., Some(count)) => asm!(self; ror X(to), X(left), count),
            (IntOp::RotateWordRight, .., Some(count)) => asm!(self; ror W(to), W(left), count & 31),
            _ => {
                let right = self.in_register(right, SCRATCH[1]);
                self.on_registers(op, false, to, left, right);
            }
        }
    }

    pub(super) fn on_registers(&mut self, op: IntOp, is_narrow: bool, to: u8, left: u8, right: u8) {
        macro_rules! operate {
            ($mnemonic:ident) => {
                if is_narrow { asm!(self; $mnemonic W(to), W(left), W(right)) } else { asm!(self; $mnemonic X(to), X(left), X(right)) }
            };
        }
        match op {
            IntOp::Add => operate!(add),
            IntOp::Subtract => operate!(sub),
            IntOp::Multiply => operate!(mul),
            IntOp::MultiplyHigh => asm!(self; smulh X(to), X(left), X(right)),
            IntOp::And => operate!(and),
            IntOp::Or => operate!(orr),
            IntOp::Xor => operate!(eor),
            IntOp::ShiftLeft => operate!(lsl),
            IntOp::ShiftRight => operate!(asr),
            IntOp::ShiftRightUnsigned => operate!(lsr),
            IntOp::RotateRight => operate!(ror),
            IntOp::RotateWordRight => asm!(self; ror W(to), W(left), W(right)),
        }
    }

    pub(super) fn own_operation(&mut self, own: Own, to: u8, arguments: &[Place]) {
        let [left, right] = self.in_registers([arguments[0], arguments[1]]);
        match own {
            Own::WithProduct(op) => match (op, self.in_register(arguments[2], SCRATCH[2])) {
                (IntOp::Add, other) => asm!(self; madd X(to), X(left), X(right), X(other)),
                (_, other) => asm!(self; msub X(to), X(left), X(right), X(other)),
            },
            Own::WithShift(op, shift, count) => {
                // All of these operations have the same two fields for it.
                self.on_registers(op, false, to, left, right);
                let kind = u32::from(shift == IntOp::ShiftRightUnsigned) | u32::from(shift == IntOp::ShiftRight) << 1;
                self.amend(kind << 22 | u32::from(count) << 10);
            }
        }
    }

    /// A sum or a difference that sets the flags.
    pub(super) fn with_flags(&mut self, op: IntOp, to: u8, left: u8, right: Place) {
        match (arithmetic_immediate(right), op == IntOp::Add) {
            (Some((size, is_negative)), adds) if is_negative != adds => asm!(self; adds X(to), XSP(left), size),
            (Some((size, _)), _) => asm!(self; subs X(to), XSP(left), size),
            (None, adds) => {
                let right = self.in_register(right, SCRATCH[1]);
                if adds { asm!(self; adds X(to), X(left), X(right)) } else { asm!(self; subs X(to), X(left), X(right)) }
            }
        }
    }

    pub(super) fn divide(&mut self, to: u8, left: Place, right: Place, is_remainder: bool) {
        let ([left, right], quotient) = (self.in_registers([left, right]), if is_remainder { SCRATCH[2] } else { to });
        asm!(self; sdiv X(quotient), X(left), X(right));
        if is_remainder {
            asm!(self; msub X(to), X(quotient), X(right), X(left));
        }
    }

    /// Of a word or an int. Returns the register that has the new value.
    pub(super) fn update(&mut self, op: IntOp, width: Width, memory: Memory, operand: Place) -> u8 {
        let value = SCRATCH[2];
        self.load(width, value, memory);
        self.int_operation(op, value, Place::Register(Register(value)), operand);
        self.store(width, memory, Place::Register(Register(value)));
        value
    }

    pub(super) fn in_float_registers(&mut self, left: Place, right: Place) -> [u8; 2] {
        [self.in_float_register(left, SCRATCH_FLOATS[0]), self.in_float_register(right, SCRATCH_FLOATS[1])]
    }

    pub(super) fn float_operation(&mut self, op: FloatOp, to: u8, left: Place, right: Place) {
        let [left, right] = self.in_float_registers(left, right);
        match op {
            FloatOp::Add => asm!(self; fadd D(to), D(left), D(right)),
            FloatOp::Subtract => asm!(self; fsub D(to), D(left), D(right)),
            FloatOp::Multiply => asm!(self; fmul D(to), D(left), D(right)),
            FloatOp::Divide => asm!(self; fdiv D(to), D(left), D(right)),
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, to: u8, operand: Place) {
        let from = match op {
            UnaryOp::IntToFloat | UnaryOp::BitsToFloat => self.in_register(operand, SCRATCH[0]),
            _ => self.in_float_register(operand, SCRATCH_FLOATS[0]),
        };
        match op {
            UnaryOp::IntToFloat => asm!(self; scvtf D(to), X(from)),
            UnaryOp::FloatToInt => asm!(self; fcvtzs X(to), D(from)),
            UnaryOp::FloatToBits => asm!(self; fmov X(to), D(from)),
            UnaryOp::BitsToFloat => asm!(self; fmov D(to), X(from)),
            UnaryOp::SquareRoot => asm!(self; fsqrt D(to), D(from)),
            UnaryOp::Floor => asm!(self; frintm D(to), D(from)),
            UnaryOp::Ceiling => asm!(self; frintp D(to), D(from)),
            UnaryOp::Absolute => asm!(self; fabs D(to), D(from)),
        }
    }
}
