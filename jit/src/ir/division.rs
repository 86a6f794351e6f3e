//! Division by constants, as in Granlund and Montgomery, "Division by invariant integers using multiplication".
//!
//! It is expanded last, when most is known of the dividend: the smaller that is, the shorter the code.

use super::{Builder, IntOp, NodeId, Op, Range, Type};

/// The least shift from `least` on, with its multiplier, that divides every int of up to this size exactly.
fn reciprocal(divisor: i64, size: u64, least: u32) -> (u128, u32) {
    let candidate = |shift: u32| {
        let multiplier = (1 << shift) / divisor as u128 + 1;
        let excess = multiplier * divisor as u128 - (1 << shift);
        (excess * u128::from(size) < 1 << shift).then_some((multiplier, shift))
    };
    (least..128).find_map(candidate).expect("63 more than the divisor's bits will do")
}

impl Builder {
    /// `Op::Divide` or `Op::Remainder`, of operands for which it cannot trap.
    pub fn divide(&mut self, op: Op, left: NodeId, right: NodeId) -> NodeId {
        match (self.graph.constant(left), self.graph.constant(right)) {
            (Some(left), Some(right @ 1..)) => self.int(if op == Op::Divide { left / right } else { left % right }),
            _ => self.pinned(op, Type::Int, &[left, right]),
        }
    }

    /// The same with no division, for a positive divisor and a dividend in this range.
    pub(super) fn divide_by_constant(&mut self, op: Op, dividend: NodeId, range: Range, divisor: i64) -> NodeId {
        if op == Op::Divide {
            return self.quotient(dividend, range, divisor);
        } else if range.is_natural() && divisor.count_ones() == 1 {
            return self.binary_with(IntOp::And, dividend, divisor - 1);
        }
        let quotient = self.quotient(dividend, range, divisor);
        let whole = self.binary_with(IntOp::Multiply, quotient, divisor);
        self.binary(IntOp::Subtract, dividend, whole)
    }

    fn quotient(&mut self, dividend: NodeId, range: Range, divisor: i64) -> NodeId {
        let sign = if range.is_natural() { self.int(0) } else { self.binary_with(IntOp::ShiftRight, dividend, 63) };
        if divisor.count_ones() == 1 {
            let bias = self.binary_with(IntOp::And, sign, divisor - 1);
            let biased = self.binary(IntOp::Add, dividend, bias);
            return self.binary_with(IntOp::ShiftRight, biased, divisor.ilog2().into());
        }
        let size = range.low.unsigned_abs().max(range.high.unsigned_abs()).max(1);
        let (product, shift) = match reciprocal(divisor, size, 0) {
            (multiplier, shift @ ..64) if multiplier * u128::from(size) < 1 << 63 => {
                (self.binary_with(IntOp::Multiply, dividend, multiplier as i64), shift)
            }
            _ => {
                let (multiplier, shift) = reciprocal(divisor, size, 64);
                let high = self.binary_with(IntOp::MultiplyHigh, dividend, multiplier as i64);
                // A multiplier of 64 bits has been taken for a negative one.
                (if multiplier < 1 << 63 { high } else { self.binary(IntOp::Add, high, dividend) }, shift - 64)
            }
        };
        let floor = self.binary_with(IntOp::ShiftRight, product, shift.into());
        self.binary(IntOp::Subtract, floor, sign)
    }
}
