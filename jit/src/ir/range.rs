//! The ints that a node can be. A graph has a range for each node, which is true wherever the node is used.

use super::{Builder, Condition, Graph, IntOp, NodeId, Op, Type, Width};
use crate::Pass;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const ANY: Range = Range { low: i64::MIN, high: i64::MAX };
    pub const TRUTH: Range = Range { low: 0, high: 1 };
    pub const WORD: Range = Range { low: 0, high: u32::MAX as i64 };

    pub fn exactly(int: i64) -> Range {
        Range { low: int, high: int }
    }

    pub fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_natural(self) -> bool {
        self.low >= 0
    }

    pub fn is_within(self, other: Range) -> bool {
        self.low >= other.low && self.high <= other.high
    }

    /// As a condition.
    pub fn truth(self) -> Option<bool> {
        if self == Range::exactly(0) { Some(false) } else { (self.low > 0 || self.high < 0).then_some(true) }
    }

    pub fn union(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Two that share nothing are of code that cannot run, for which any range will do.
    pub fn narrowed(self, other: Range) -> Range {
        let common = Range { low: self.low.max(other.low), high: self.high.min(other.high) };
        if common.low <= common.high { common } else { self }
    }

    /// The bounds of a sum, difference or product that is not cut to 64 bits.
    fn exact(op: IntOp, left: Range, right: Range) -> (i128, i128) {
        let [left_low, left_high, right_low, right_high] = [left.low, left.high, right.low, right.high].map(i128::from);
        match op {
            IntOp::Add => (left_low + right_low, left_high + right_high),
            IntOp::Subtract => (left_low - right_high, left_high - right_low),
            _ => [left_low * right_low, left_low * right_high, left_high * right_low, left_high * right_high]
                .into_iter()
                .fold((i128::MAX, i128::MIN), |(low, high), corner| (low.min(corner), high.max(corner))),
        }
    }

    /// The range of a sum, difference or product, if that cannot overflow.
    pub fn without_overflow(op: IntOp, left: Range, right: Range) -> Option<Range> {
        let (low, high) = Range::exact(op, left, right);
        Some(Range { low: low.try_into().ok()?, high: high.try_into().ok()? })
    }

    fn of_int(op: IntOp, left: Range, right: Range) -> Option<Range> {
        let count = right.single().filter(|count| (0..64).contains(count));
        match op {
            IntOp::Add | IntOp::Subtract | IntOp::Multiply => Range::without_overflow(op, left, right),
            IntOp::And => {
                let naturals = [left, right].into_iter().filter(|range| range.is_natural());
                naturals.map(|range| range.high).min().map(|high| Range { low: 0, high })
            }
            IntOp::Or | IntOp::Xor => {
                // All bits above these are copies of the sign.
                let largest = left.high.max(right.high).max(!left.low).max(!right.low).max(1);
                let high = i64::MAX >> (largest.leading_zeros() - 1);
                Some(Range { low: if left.is_natural() && right.is_natural() { 0 } else { !high }, high })
            }
            IntOp::ShiftLeft => {
                Range::without_overflow(IntOp::Multiply, left, Range::exactly(1 << count.filter(|&count| count < 63)?))
            }
            IntOp::ShiftRightUnsigned if !left.is_natural() => {
                Some(Range { low: 0, high: (u64::MAX >> count.filter(|&count| count > 0)?) as i64 })
            }
            IntOp::ShiftRight | IntOp::ShiftRightUnsigned => Some(match count {
                Some(count) => Range { low: left.low >> count, high: left.high >> count },
                None => left.union(Range::exactly(0)),
            }),
            IntOp::RotateWordRight => Some(Range::WORD),
            IntOp::MultiplyHigh | IntOp::RotateRight => None,
        }
    }

    fn of_division(op: Op, dividend: Range, divisor: Range) -> Range {
        let around_zero = dividend.union(Range::exactly(0));
        if op == Op::Remainder {
            let most = (divisor.low.unsigned_abs().max(divisor.high.unsigned_abs()).max(1) - 1) as i64;
            around_zero.narrowed(Range { low: -most, high: most })
        } else if divisor.is_natural() {
            Range { low: around_zero.low / divisor.low.max(1), high: around_zero.high / divisor.low.max(1) }
        } else {
            Range::ANY
        }
    }

    /// Of an operation on two ints.
    pub fn of_binary(op: Op, left: Range, right: Range) -> Range {
        match op {
            Op::Compare(condition) => {
                Range::decide(condition, left, right).map_or(Range::TRUTH, |truth| Range::exactly(truth.into()))
            }
            _ if !Pass::Ranges.is_on() => Range::ANY,
            Op::Int(op) => Range::of_int(op, left, right).unwrap_or(Range::ANY),
            Op::Checked(op) => {
                let (low, high) = Range::exact(op, left, right);
                let clamp = |bound: i128| bound.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
                Range { low: clamp(low), high: clamp(high) }
            }
            _ => Range::of_division(op, left, right),
        }
    }

    /// Whether a condition holds between any two ints of these ranges, or between none.
    fn decide(condition: Condition, left: Range, right: Range) -> Option<bool> {
        let is_signed =
            matches!(condition, Condition::Less | Condition::LessOrEqual) || (left.is_natural() && right.is_natural());
        match condition {
            _ if left == right && left.low == left.high => Some(condition.apply(Type::Int, 0, 0)),
            Condition::Equal | Condition::NotEqual => {
                (left.high < right.low || right.high < left.low).then_some(condition == Condition::NotEqual)
            }
            _ if !is_signed => None,
            _ if condition.apply(Type::Int, left.high, right.low) => Some(true),
            _ => (!condition.apply(Type::Int, left.low, right.high)).then_some(false),
        }
    }

    /// What is left of the ranges of two ints if a condition holds between them.
    pub fn given(condition: Condition, left: Range, right: Range) -> [Range; 2] {
        let gap = matches!(condition, Condition::Less | Condition::Below).into();
        let ordered = |least: i64| {
            let left = left.narrowed(Range { low: least, high: right.high.saturating_sub(gap) });
            [left, right.narrowed(Range { low: left.low.saturating_add(gap), high: i64::MAX })]
        };
        match condition {
            Condition::Equal => [left.narrowed(right), right.narrowed(left)],
            Condition::NotEqual => [right.single().map_or(left, |int| left.without(int)), right],
            Condition::Less | Condition::LessOrEqual => ordered(i64::MIN),
            _ if right.is_natural() => ordered(0),
            _ => [left, right],
        }
    }

    pub fn without(self, int: i64) -> Range {
        match self.single() {
            None => Range { low: self.low + i64::from(self.low == int), high: self.high - i64::from(self.high == int) },
            Some(_) => self,
        }
    }
}

impl Graph {
    /// The range of a node that follows from its operation, and from the ranges of its operands.
    #[inline]
    pub(super) fn infer_range(&self, node: NodeId, range: impl Fn(NodeId) -> Range) -> Range {
        let op = self.op(node);
        match (op, self.operands(node)) {
            _ if self.value_type(node) != Type::Int => Range::ANY,
            (Op::Compare(_), &[left, _]) if self.value_type(left) == Type::Float => Range::TRUTH,
            (Op::Compare(_) | Op::Int(_) | Op::Checked(_) | Op::Divide | Op::Remainder, &[left, right, ..]) => {
                Range::of_binary(op, range(left), range(right))
            }
            _ if !Pass::Ranges.is_on() => Range::ANY,
            (Op::Load(access), _) if access.width != Width::Int => {
                Range { low: 0, high: (1 << (8 * access.width.bytes())) - 1 }
            }
            (Op::Select, &[condition, then, otherwise]) => {
                let (first, second) = (range(then), range(otherwise));
                match self.picks_lesser(condition, then, otherwise) {
                    Some(true) => Range { low: first.low.min(second.low), high: first.high.min(second.high) },
                    Some(false) => Range { low: first.low.max(second.low), high: first.high.max(second.high) },
                    None => first.union(second),
                }
            }
            (Op::Phi, values) if self.op(self.inputs(node)[0]) == Op::Merge => {
                values.iter().map(|&value| range(value)).reduce(Range::union).unwrap_or(Range::ANY)
            }
            _ => Range::ANY,
        }
    }

    /// For a choice of the lesser or the greater of two values, which of those it is.
    pub fn picks_lesser(&self, condition: NodeId, then: NodeId, otherwise: NodeId) -> Option<bool> {
        let compared = self.matches(condition, Op::Compare(Condition::Less))?;
        (compared == [then, otherwise] || compared == [otherwise, then]).then_some(compared[0] == then)
    }
}

impl Builder {
    #[inline]
    pub fn range(&self, node: NodeId) -> Range {
        self.graph.range(node)
    }

    /// Says more of a node that has just been pinned, or of a phi.
    pub fn bound(&mut self, node: NodeId, range: Range) {
        if !self.graph.op(node).floats() && Pass::Ranges.is_on() {
            self.graph.set_range(node, self.range(node).narrowed(range));
        }
    }
}
