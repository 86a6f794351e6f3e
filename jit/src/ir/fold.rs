//! Rewrites that are applied as a node is built.
//!
//! A rule sees inputs that are already folded, and gives a node that is equal for all values of them. It may build other
//! nodes, but only ones that are smaller or nearer the normal form (constants on the right, additions of constants
//! outermost), which is why folding ends. `Int` operations wrap, so they may be regrouped; `Checked` ones become such only
//! where ranges rule overflow out, and floats are never regrouped.

use super::range::Range;
use super::{Builder, Condition, FloatOp, Graph, IntOp, NodeId, Op, Type, UnaryOp};

/// The bits that a floating operation gives for constant operands.
pub(super) fn evaluate(graph: &Graph, op: Op, inputs: &[NodeId], bits: impl Fn(NodeId) -> Option<i64>) -> Option<i64> {
    let operand = |index: usize| bits(*inputs.get(index)?);
    let float = |index: usize| operand(index).map(|bits| f64::from_bits(bits as u64));
    match op {
        Op::Int(op) => Some(op.apply(operand(0)?, operand(1)?)),
        Op::Float(op) => Some(op.apply(float(0)?, float(1)?).to_bits() as i64),
        Op::Unary(op) => Some(op.apply(operand(0)?)),
        Op::Compare(condition) => Some(condition.apply(graph.value_type(inputs[0]), operand(0)?, operand(1)?).into()),
        Op::Select => operand(if operand(0)? != 0 { 1 } else { 2 }),
        _ => None,
    }
}

impl Builder {
    pub(super) fn fold(&mut self, op: Op, value_type: Type, inputs: &[NodeId]) -> Option<NodeId> {
        if let Some(bits) = evaluate(&self.graph, op, inputs, |input| self.graph.constant(input)) {
            return Some(self.constant(value_type, bits));
        }
        let rewritten = self.rewrite(op, inputs);
        // A graph's maker may rely on what comes out constant.
        rewritten.filter(|&node| crate::Pass::Fold.is_on() || self.graph.constant(node).is_some())
    }

    fn rewrite(&mut self, op: Op, inputs: &[NodeId]) -> Option<NodeId> {
        match (op, inputs) {
            (Op::Int(op), &[left, right]) => self.fold_int(op, left, right),
            (Op::Float(op), &[left, right]) => self.fold_float(op, left, right),
            (Op::Unary(op), &[operand]) => self.fold_unary(op, operand),
            (Op::Compare(condition), &[left, right]) if self.graph.value_type(left) == Type::Int => {
                self.fold_compare(condition, left, right)
            }
            (Op::Select, &[_, then, otherwise]) if then == otherwise => Some(then),
            (Op::Select, &[condition, then, otherwise]) => {
                self.truth(condition).map(|truth| if truth { then } else { otherwise })
            }
            _ => None,
        }
    }

    /// Whether two operands that commute should change places.
    fn are_out_of_order(&self, left: NodeId, right: NodeId) -> bool {
        (self.graph.constant(left).is_some(), left) > (self.graph.constant(right).is_some(), right)
    }

    fn fold_int(&mut self, op: IntOp, left: NodeId, right: NodeId) -> Option<NodeId> {
        use IntOp::*;
        if op.commutes() && self.are_out_of_order(left, right) {
            return Some(self.binary(op, right, left));
        }
        let Some(constant) = self.graph.constant(right) else { return self.fold_variables(op, left, right) };
        let range = self.range(left);
        Some(match (op, constant) {
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight, 0) | (Multiply, 1) | (And, -1) => left,
            (Multiply | And, 0) | (Or, -1) => right,
            // x - c => x + -c
            (Subtract, _) => self.binary_with(Add, left, constant.wrapping_neg()),
            // x * 2^n => x << n
            (Multiply, 2..) if constant.count_ones() == 1 => self.binary_with(ShiftLeft, left, constant.ilog2().into()),
            // x & mask => x, if x has no other bits
            (And, 1..)
                if constant.leading_zeros() + constant.trailing_ones() == 64
                    && range.is_natural()
                    && range.high <= constant =>
            {
                left
            }
            // (x op c) op d => x op (c op d)
            (Add | Multiply | And | Or | Xor, _) => {
                let (inner, first) = self.graph.with_constant(left, op)?;
                self.binary_with(op, inner, op.apply(first, constant))
            }
            // (x + c) << n => (x << n) + (c << n), which an address absorbs
            (ShiftLeft, 1..=4) => {
                let (inner, addend) = self.graph.with_constant(left, Add)?;
                let shifted = self.binary(ShiftLeft, inner, right);
                self.binary_with(Add, shifted, addend << constant)
            }
            _ => return None,
        })
    }

    fn fold_variables(&mut self, op: IntOp, left: NodeId, right: NodeId) -> Option<NodeId> {
        match op {
            IntOp::Subtract | IntOp::Xor if left == right => Some(self.int(0)),
            IntOp::And | IntOp::Or if left == right => Some(left),
            // (x + c) + y => (x + y) + c
            IntOp::Add => {
                let split = |sum: NodeId, other: NodeId| Some((self.graph.with_constant(sum, op)?, other));
                let ((inner, constant), other) = split(left, right).or_else(|| split(right, left))?;
                let sum = self.binary(op, inner, other);
                Some(self.binary_with(op, sum, constant))
            }
            _ => None,
        }
    }

    fn fold_float(&mut self, op: FloatOp, left: NodeId, right: NodeId) -> Option<NodeId> {
        let bits = self.graph.constant(right)? as u64;
        let (constant, is_power_of_two) = (f64::from_bits(bits), bits << 12 == 0);
        match op {
            // x / 2^n => x * 2^-n, which is exact
            FloatOp::Divide if is_power_of_two && constant.is_normal() && constant.recip().is_normal() => {
                let reciprocal = self.float(constant.recip());
                Some(self.float_binary(FloatOp::Multiply, left, reciprocal))
            }
            _ => None,
        }
    }

    fn fold_unary(&mut self, op: UnaryOp, operand: NodeId) -> Option<NodeId> {
        let inverse = match op {
            UnaryOp::FloatToBits => UnaryOp::BitsToFloat,
            UnaryOp::BitsToFloat => UnaryOp::FloatToBits,
            _ => return None,
        };
        self.graph.matches(operand, Op::Unary(inverse)).map(|[original]| original)
    }

    fn fold_compare(&mut self, condition: Condition, left: NodeId, right: NodeId) -> Option<NodeId> {
        let is_symmetric = matches!(condition, Condition::Equal | Condition::NotEqual);
        let decided = if left == right {
            Some(condition.apply(Type::Int, 0, 0))
        } else {
            Range::decide(condition, self.range(left), self.range(right))
        };
        if let Some(truth) = decided {
            return Some(self.int(truth.into()));
        } else if is_symmetric && self.are_out_of_order(left, right) {
            return Some(self.compare(condition, right, left));
        }
        let constant = self.graph.constant(right).filter(|_| is_symmetric)?;
        // (c ? a : b) == a => c, for different constants
        if let Some([choice, then, otherwise]) = self.graph.matches(left, Op::Select) {
            let holds =
                |value: NodeId| Some((self.graph.constant(value)? == constant) == (condition == Condition::Equal));
            let (then, otherwise) = (holds(then)?, holds(otherwise)?);
            let test = if then { Condition::NotEqual } else { Condition::Equal };
            return Some(if then == otherwise { self.int(then.into()) } else { self.compare_with(test, choice, 0) });
        }
        match (self.graph.op(left), (constant == 0) == (condition == Condition::NotEqual)) {
            _ if !self.range(left).is_truth() => None,
            // truth != 0 => truth
            (_, true) => Some(left),
            // (a < b) == 0 => b <= a
            (Op::Compare(inner), false) => {
                let [first, second] = self.graph.matches(left, Op::Compare(inner))?;
                let ((opposite, swaps), is_int) = (inner.opposite(), self.graph.value_type(first) == Type::Int);
                (is_int || !swaps).then(|| {
                    if swaps { self.compare(opposite, second, first) } else { self.compare(opposite, first, second) }
                })
            }
            _ => None,
        }
    }

    /// A condition without the comparisons with zero around it, and whether they negated it.
    pub fn plain_condition(&self, condition: NodeId) -> (NodeId, bool) {
        for (test, negates) in [(Condition::Equal, true), (Condition::NotEqual, false)] {
            if let Some([inner, zero]) = self.graph.matches(condition, Op::Compare(test))
                && (self.graph.constant(zero) == Some(0) && self.graph.value_type(inner) == Type::Int)
            {
                let (plain, is_negated) = self.plain_condition(inner);
                return (plain, is_negated != negates);
            }
        }
        (condition, false)
    }

    /// A sum, difference or product that exits on overflow.
    pub fn checked(&mut self, op: IntOp, left: NodeId, right: NodeId, snapshot: NodeId) -> NodeId {
        if op.commutes() && self.are_out_of_order(left, right) {
            return self.checked(op, right, left, snapshot);
        } else if Range::without_overflow(op, self.range(left), self.range(right)).is_some() {
            return self.binary(op, left, right);
        }
        self.pinned(Op::Checked(op), Type::Int, &[left, right, snapshot])
    }

    /// `Op::Divide` or `Op::Remainder`, of operands for which it cannot trap.
    pub fn divide(&mut self, op: Op, left: NodeId, right: NodeId) -> NodeId {
        let (dividend, divisor) = (self.range(left), self.range(right));
        let result = match self.graph.constant(right) {
            Some(divisor @ 1..) if op == Op::Divide => self.quotient(left, divisor),
            Some(divisor @ 1..) if dividend.is_natural() && divisor.count_ones() == 1 => {
                self.binary_with(IntOp::And, left, divisor - 1)
            }
            Some(divisor @ 1..) => {
                let quotient = self.quotient(left, divisor);
                let whole = self.binary(IntOp::Multiply, quotient, right);
                self.binary(IntOp::Subtract, left, whole)
            }
            _ => self.pinned(op, Type::Int, &[left, right]),
        };
        if divisor.low > 0 && self.graph.constant(result).is_none() {
            let most = if op == Op::Remainder { divisor.high - 1 } else { i64::MAX };
            let (low, high) = (dividend.low.min(0), dividend.high.max(0));
            let bounds = if op == Op::Remainder {
                (low.max(-most), high.min(most))
            } else {
                (low / divisor.low, high / divisor.low)
            };
            self.bound(result, Range { low: bounds.0, high: bounds.1 });
        }
        result
    }

    /// Division by a positive constant, as in Granlund and Montgomery, "Division by invariant integers using
    /// multiplication", figure 5.2.
    fn quotient(&mut self, dividend: NodeId, divisor: i64) -> NodeId {
        let bits = i64::from(64 - (divisor - 1).leading_zeros());
        let sign = if self.range(dividend).is_natural() {
            self.int(0)
        } else {
            self.binary_with(IntOp::ShiftRight, dividend, 63)
        };
        if divisor.count_ones() == 1 {
            let bias = self.binary_with(IntOp::And, sign, divisor - 1);
            let biased = self.binary(IntOp::Add, dividend, bias);
            return self.binary_with(IntOp::ShiftRight, biased, bits);
        }
        let multiplier = ((1u128 << (63 + bits)) / divisor as u128 + 1) as i64;
        let high = self.binary_with(IntOp::MultiplyHigh, dividend, multiplier);
        let sum = self.binary(IntOp::Add, high, dividend);
        let floor = self.binary_with(IntOp::ShiftRight, sum, bits - 1);
        self.binary(IntOp::Subtract, floor, sign)
    }
}
