//! Arithmetic. A result's register may be that of any argument, so it is written last.

use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::operands::{Memory, Source, immediate};
use super::{Emitter, RAX, RCX, RDX, SAVED_REGISTERS, SCRATCH_FLOAT};
use crate::backend::lir::{Place, Register};
use crate::ir::{FloatOp, IntOp, UnaryOp};

fn int_place(register: u8) -> Place {
    Place::Register(Register(register))
}

impl Emitter<'_> {
    /// `to op= right`, which sets the overflow flag for a sum, a difference or a product.
    pub(super) fn apply(&mut self, op: IntOp, to: u8, right: Place) {
        macro_rules! apply {
            ($mnemonic:ident) => {
                match immediate(right).map(|int| (int, i8::try_from(int))) {
                    Some((_, Ok(small))) => asm!(self; $mnemonic Rq(to), BYTE small),
                    Some((int, _)) => asm!(self; $mnemonic Rq(to), int),
                    None => with_source!(self, self.source(right, RCX), ($mnemonic Rq(to),) Rq ()),
                }
            };
        }
        match (op, immediate(right)) {
            (IntOp::Add, _) => apply!(add),
            (IntOp::Subtract, _) => apply!(sub),
            (IntOp::And, _) => apply!(and),
            (IntOp::Or, _) => apply!(or),
            (IntOp::Xor, _) => apply!(xor),
            (IntOp::Multiply | IntOp::MultiplyHigh, Some(int)) => asm!(self; imul Rq(to), Rq(to), int),
            (IntOp::Multiply | IntOp::MultiplyHigh, None) => {
                with_source!(self, self.source(right, RCX), (imul Rq(to),) Rq ())
            }
            (IntOp::ShiftLeft, Some(count)) => asm!(self; shl Rq(to), (count & 63) as i8),
            (IntOp::ShiftRight, Some(count)) => asm!(self; sar Rq(to), (count & 63) as i8),
            (IntOp::ShiftLeft | IntOp::ShiftRight, None) => {
                self.load_int(RCX, right);
                if op == IntOp::ShiftLeft { asm!(self; shl Rq(to), cl) } else { asm!(self; sar Rq(to), cl) }
            }
        }
    }

    pub(super) fn int_operation(&mut self, op: IntOp, to: u8, left: Place, right: Place) {
        let (left, right) = if op.commutes() && right == int_place(to) { (right, left) } else { (left, right) };
        match (op, left, right) {
            (IntOp::MultiplyHigh, ..) => {
                self.wide(to, left, right, RDX, |emitter, right| with_source!(emitter, right, (imul) Rq ()))
            }
            (IntOp::And, _, Place::Int(0xffff_ffff)) => {
                let left = self.in_register(left, to);
                asm!(self; mov Rd(to), Rd(left));
            }
            (IntOp::Add, Place::Register(left), _) if left.0 != to && immediate(right).is_some() => {
                self.load_address(to, Memory::Based(left.0, immediate(right).unwrap_or_default()));
            }
            (IntOp::Add, Place::Register(left), Place::Register(right)) if left.0 != to => {
                self.load_address(to, Memory::Indexed(left.0, right.0, 0, 0));
            }
            _ => {
                let work = if right == int_place(to) && left != right { RAX } else { to };
                self.load_int(work, left);
                self.apply(op, work, right);
                self.load_int(to, int_place(work));
            }
        }
    }

    /// A sum or a difference is done in place where it can be, and its exit undoes it.
    pub(super) fn checked(&mut self, op: IntOp, to: u8, left: Place, right: Place) {
        let (left, right) = if op.commutes() && right == int_place(to) { (right, left) } else { (left, right) };
        let inverse = match op {
            _ if left != int_place(to) || left == right => None,
            IntOp::Add => Some(IntOp::Subtract),
            IntOp::Subtract => Some(IntOp::Add),
            _ => None,
        };
        let work = if inverse.is_some() { to } else { RAX };
        self.load_int(work, left);
        self.apply(op, work, right);
        let exit = self.exit(inverse.map(|inverse| (inverse, to, right)));
        asm!(self; jo =>exit);
        self.load_int(to, int_place(work));
    }

    pub(super) fn divide(&mut self, to: u8, left: Place, right: Place, is_remainder: bool) {
        self.wide(to, left, right, if is_remainder { RDX } else { RAX }, |emitter, right| {
            asm!(emitter; cqo);
            with_source!(emitter, right, (idiv) Rq ());
        });
    }

    /// An instruction on `rdx:rax`. Since `rdx` is allocated like any other, it is put aside meanwhile.
    fn wide(&mut self, to: u8, left: Place, right: Place, result: u8, operate: impl FnOnce(&mut Self, Source)) {
        self.load_int(RCX, right);
        self.load_int(RAX, left);
        if to != RDX {
            asm!(self; mov [rsp + SAVED_REGISTERS], rdx);
        }
        operate(self, Source::Register(RCX));
        self.load_int(to, int_place(result));
        if to != RDX {
            asm!(self; mov rdx, [rsp + SAVED_REGISTERS]);
        }
    }

    pub(super) fn float_operation(&mut self, op: FloatOp, to: u8, left: Place, right: Place) {
        let own = Place::Register(Register(Register::FIRST_FLOAT + to));
        let commutes = matches!(op, FloatOp::Add | FloatOp::Multiply);
        let (left, right) = if commutes && right == own { (right, left) } else { (left, right) };
        let work = if right == own && left != own { SCRATCH_FLOAT } else { to };
        self.load_float(work, left);
        let right = self.source(right, RAX);
        match op {
            FloatOp::Add => with_source!(self, right, (addsd Rx(work),) Rx ()),
            FloatOp::Subtract => with_source!(self, right, (subsd Rx(work),) Rx ()),
            FloatOp::Multiply => with_source!(self, right, (mulsd Rx(work),) Rx ()),
            FloatOp::Divide => with_source!(self, right, (divsd Rx(work),) Rx ()),
        }
        self.load_float(to, Place::Register(Register(Register::FIRST_FLOAT + work)));
    }

    pub(super) fn unary(&mut self, op: UnaryOp, to: u8, operand: Place) {
        // The scalar instructions keep the rest of their register, so working in place avoids waiting for its old value.
        if matches!(op, UnaryOp::SquareRoot | UnaryOp::Floor | UnaryOp::Ceiling | UnaryOp::Absolute) {
            self.load_float(to, operand);
        }
        match op {
            UnaryOp::IntToFloat => {
                asm!(self; xorps Rx(to), Rx(to));
                with_source!(self, self.source(operand, RAX), (cvtsi2sd Rx(to),) Rq ());
            }
            UnaryOp::FloatToInt => with_source!(self, self.source(operand, RAX), (cvttsd2si Rq(to),) Rx ()),
            UnaryOp::FloatToBits => {
                let operand = self.in_float_register(operand);
                asm!(self; movq Rq(to), Rx(operand));
            }
            UnaryOp::BitsToFloat => with_source!(self, self.source(operand, RAX), (movq Rx(to),) Rq ()),
            UnaryOp::SquareRoot => asm!(self; sqrtsd Rx(to), Rx(to)),
            UnaryOp::Floor => asm!(self; roundsd Rx(to), Rx(to), 9),
            UnaryOp::Ceiling => asm!(self; roundsd Rx(to), Rx(to), 10),
            UnaryOp::Absolute => {
                self.load_float(SCRATCH_FLOAT, Place::Float(i64::MAX));
                asm!(self; andps Rx(to), Rx(SCRATCH_FLOAT));
            }
        }
    }
}
