//! Arithmetic on floats, and conversions.

use dynasmrt::DynasmApi;

use super::operands::Source;
use super::{Emitter, Own, RAX, SCRATCH_FLOAT};
use crate::backend::lir::{Kind, Place, Register};
use crate::ir::{FloatOp, UnaryOp};

impl Emitter<'_> {
    pub(super) fn float_operation(&mut self, kind: Kind, to: u8, left: Place, right: Place) {
        let own = Place::Register(Register(Register::FIRST_FLOAT + to));
        let commutes = matches!(kind, Kind::Float(FloatOp::Add | FloatOp::Multiply));
        let (left, right) =
            if commutes && (right == own || left.register().is_none()) { (right, left) } else { (left, right) };
        macro_rules! operate {
            ($in_place:ident, $with_vex:ident) => {
                if self.has_vex {
                    let left = self.in_float_register(left);
                    with_source!(self, self.source(right, RAX), ($with_vex Rx(to), Rx(left),) Rx QWORD ());
                } else {
                    let work = if right == own && left != own { SCRATCH_FLOAT } else { to };
                    self.load_float(work, left);
                    with_source!(self, self.source(right, RAX), ($in_place Rx(work),) Rx QWORD ());
                    self.load_float(to, Place::Register(Register(Register::FIRST_FLOAT + work)));
                }
            };
        }
        match kind {
            Kind::Float(FloatOp::Add) => operate!(addsd, vaddsd),
            Kind::Float(FloatOp::Subtract) => operate!(subsd, vsubsd),
            Kind::Float(FloatOp::Multiply) => operate!(mulsd, vmulsd),
            Kind::Float(FloatOp::Divide) => operate!(divsd, vdivsd),
            Kind::Own(Own::Minimum) => operate!(minsd, vminsd),
            _ => operate!(maxsd, vmaxsd),
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, to: u8, operand: Place) {
        // The scalar instructions keep the rest of their register, so working in place avoids waiting for its old value.
        if matches!(op, UnaryOp::SquareRoot | UnaryOp::Floor | UnaryOp::Ceiling | UnaryOp::Absolute) {
            self.load_float(to, operand);
        }
        match op {
            UnaryOp::IntToFloat => {
                asm!(self; xorps Rx(to), Rx(to));
                with_source!(self, self.source(operand, RAX), (cvtsi2sd Rx(to),) Rq QWORD ());
            }
            UnaryOp::FloatToInt => with_source!(self, self.source(operand, RAX), (cvttsd2si Rq(to),) Rx QWORD ()),
            UnaryOp::FloatToBits => {
                let operand = self.in_float_register(operand);
                asm!(self; movq Rq(to), Rx(operand));
            }
            UnaryOp::BitsToFloat => with_source!(self, self.source(operand, RAX), (movq Rx(to),) Rq QWORD ()),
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
