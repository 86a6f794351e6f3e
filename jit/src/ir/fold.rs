//! Rewrites that are applied as a node is built.
//!
//! A rule sees inputs that are already folded, and gives a node that is equal for all values of them. It may build other
//! nodes, but only ones that are smaller or nearer the normal form (constants on the right, additions of constants
//! outermost), which is why folding ends. `Int` operations wrap, so they may be regrouped; `Checked` ones become such only
//! where ranges rule overflow out, and floats are never regrouped.

use super::{Builder, Condition, FloatOp, Graph, IntOp, NodeId, Op, Range, Type, UnaryOp};

/// The bits that a floating operation gives for constant operands.
#[inline]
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
            (Op::Select, &[condition, then, otherwise]) => self.fold_select(condition, then, otherwise),
            _ => None,
        }
    }

    fn fold_select(&mut self, condition: NodeId, then: NodeId, otherwise: NodeId) -> Option<NodeId> {
        let (plain, is_negated) = self.graph.plain_condition(condition);
        let ints = [then, otherwise]
            .map(|value| self.graph.constant(value).filter(|_| self.graph.value_type(value) == Type::Int));
        match (self.range(condition).truth(), ints) {
            (Some(false), _) => Some(otherwise),
            (truth, _) if truth.is_some() || then == otherwise => Some(then),
            // c ? 1 : 0 => c != 0
            (_, [Some(1), Some(0)]) => Some(self.compare_with(Condition::NotEqual, condition, 0)),
            (_, [Some(0), Some(1)]) => Some(self.not(condition)),
            _ if is_negated => Some(self.select(plain, otherwise, then)),
            // a <= b ? x : y => b < a ? y : x, the one form of a minimum or a maximum
            _ => {
                let [left, right] = self.graph.matches(plain, Op::Compare(Condition::LessOrEqual))?;
                (self.graph.value_type(left) == Type::Int).then(|| {
                    let opposite = self.compare(Condition::Less, right, left);
                    self.select(opposite, otherwise, then)
                })
            }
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
            (And, _) if self.graph.with_constant(left, And).is_none() => return self.fold_mask(left, constant),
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

    fn fold_mask(&mut self, value: NodeId, mask: i64) -> Option<NodeId> {
        // (x >> n) & (all of the bits that are left) => x >>> n
        if let Some((inner, count @ 1..64)) = self.graph.with_constant(value, IntOp::ShiftRight)
            && mask as u64 == u64::MAX >> count
        {
            return Some(self.binary_with(IntOp::ShiftRightUnsigned, inner, count));
        }
        // (x << n | x >> 32 - n) & word => (x << n & word) | x >> 32 - n, a rotation
        match (self.graph.op(value), self.graph.operands(value)) {
            (Op::Int(IntOp::Or | IntOp::Xor), &[left, right]) if mask == Range::WORD.high => {
                self.rotation(left, right, 32).or_else(|| self.rotation(right, left, 32))
            }
            _ => None,
        }
    }

    /// The rotation of so many bits whose two parts these are.
    fn rotation(&mut self, upper: NodeId, lower: NodeId, bits: i64) -> Option<NodeId> {
        let (value, count) =
            self.graph.with_constant(upper, IntOp::ShiftLeft).filter(|(_, count)| (1..bits).contains(count))?;
        let (shift, rotate) = if bits == 64 {
            (IntOp::ShiftRightUnsigned, IntOp::RotateRight)
        } else {
            (IntOp::ShiftRight, IntOp::RotateWordRight)
        };
        let fits = bits == 64 || self.range(value).is_within(Range::WORD);
        (fits && self.graph.with_constant(lower, shift) == Some((value, bits - count)))
            .then(|| self.binary_with(rotate, value, bits - count))
    }

    fn fold_variables(&mut self, op: IntOp, left: NodeId, right: NodeId) -> Option<NodeId> {
        match op {
            IntOp::Subtract | IntOp::Xor if left == right => Some(self.int(0)),
            IntOp::And | IntOp::Or if left == right => Some(left),
            // x << n | x >>> 64 - n => a rotation; or of a word, with the upper part masked
            IntOp::Or | IntOp::Xor => [(left, right), (right, left)].into_iter().find_map(|(upper, lower)| match self
                .graph
                .with_constant(upper, IntOp::And)
            {
                Some((upper, mask)) if mask == Range::WORD.high => self.rotation(upper, lower, 32),
                _ => self.rotation(upper, lower, 64),
            }),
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
        // x * 2 => x + x, which is exact and quicker
        let is_two = |node: NodeId| self.graph.constant(node) == Some(2f64.to_bits() as i64);
        if op == FloatOp::Multiply && (is_two(left) || is_two(right)) {
            let other = if is_two(left) { right } else { left };
            return Some(self.float_binary(FloatOp::Add, other, other));
        }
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
        // The lesser or the greater of two floats need not be picked by its bits.
        if let (UnaryOp::BitsToFloat, Some([condition, then, otherwise])) =
            (op, self.graph.matches(operand, Op::Select))
        {
            let float = |bits: NodeId| match self.graph.matches(bits, Op::Unary(UnaryOp::FloatToBits)) {
                Some([float]) => Some(float),
                None => self.graph.inputs(condition).iter().copied().find(|&side| {
                    self.graph.value_type(side) == Type::Float
                        && self.graph.constant(bits).is_some_and(|bits| self.graph.constant(side) == Some(bits))
                }),
            };
            let (then, otherwise) = (float(then)?, float(otherwise)?);
            return self
                .graph
                .picks_lesser(condition, then, otherwise)
                .map(|_| self.select(condition, then, otherwise));
        }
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
            Range::of_binary(Op::Compare(condition), self.range(left), self.range(right)).truth()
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
            _ if !self.range(left).is_within(Range::TRUTH) => None,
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

    /// A sum, difference or product that exits on overflow.
    pub fn checked(&mut self, op: IntOp, left: NodeId, right: NodeId, snapshot: NodeId) -> NodeId {
        if op.commutes() && self.are_out_of_order(left, right) {
            return self.checked(op, right, left, snapshot);
        } else if Range::without_overflow(op, self.range(left), self.range(right)).is_some() {
            return self.binary(op, left, right);
        }
        self.pinned(Op::Checked(op), Type::Int, &[left, right, snapshot])
    }
}
