//! The ints that a node can be, known from its operation and its inputs alone, and so true wherever it is used.

use super::{Builder, Condition, IntOp, NodeId, Op, Type, Width};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    const ANY: Range = Range { low: i64::MIN, high: i64::MAX };
    const TRUTH: Range = Range { low: 0, high: 1 };

    pub fn exactly(int: i64) -> Range {
        Range { low: int, high: int }
    }

    pub fn is_natural(self) -> bool {
        self.low >= 0
    }

    pub fn is_truth(self) -> bool {
        self.low >= 0 && self.high <= 1
    }

    fn union(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The bounds of a sum, difference or product that is not cut to 64 bits.
    fn exact(op: IntOp, left: Range, right: Range) -> (i128, i128) {
        let corner = |left: i64, right: i64| match op {
            IntOp::Add => i128::from(left) + i128::from(right),
            IntOp::Subtract => i128::from(left) - i128::from(right),
            _ => i128::from(left) * i128::from(right),
        };
        let corners = [
            corner(left.low, right.low),
            corner(left.low, right.high),
            corner(left.high, right.low),
            corner(left.high, right.high),
        ];
        corners.into_iter().fold((i128::MAX, i128::MIN), |(low, high), corner| (low.min(corner), high.max(corner)))
    }

    /// The range of a sum, difference or product, if that cannot overflow.
    pub fn without_overflow(op: IntOp, left: Range, right: Range) -> Option<Range> {
        let (low, high) = Range::exact(op, left, right);
        Some(Range { low: low.try_into().ok()?, high: high.try_into().ok()? })
    }

    fn of(op: IntOp, left: Range, right: Range) -> Option<Range> {
        let count = (right.low == right.high && (0..63).contains(&right.low)).then_some(right.low);
        match op {
            IntOp::Add | IntOp::Subtract | IntOp::Multiply => Range::without_overflow(op, left, right),
            IntOp::And => [left, right]
                .into_iter()
                .filter(|range| range.is_natural())
                .map(|range| range.high)
                .min()
                .map(|high| Range { low: 0, high }),
            IntOp::Or | IntOp::Xor if left.is_natural() && right.is_natural() => {
                Some(Range { low: 0, high: i64::MAX >> ((left.high | right.high | 1).leading_zeros() - 1) })
            }
            IntOp::ShiftLeft => Range::without_overflow(IntOp::Multiply, left, Range::exactly(1 << count?)),
            IntOp::ShiftRight => Some(count.map_or(left.union(Range::exactly(0)), |count| Range {
                low: left.low >> count,
                high: left.high >> count,
            })),
            IntOp::Or | IntOp::Xor | IntOp::MultiplyHigh => None,
        }
    }

    /// Whether a condition holds between any two ints of these ranges, or between none.
    pub fn decide(condition: Condition, left: Range, right: Range) -> Option<bool> {
        let is_signed =
            matches!(condition, Condition::Less | Condition::LessOrEqual) || (left.is_natural() && right.is_natural());
        match condition {
            Condition::Equal | Condition::NotEqual => {
                (left.high < right.low || right.high < left.low).then_some(condition == Condition::NotEqual)
            }
            _ if !is_signed => None,
            _ if condition.apply(Type::Int, left.high, right.low) => Some(true),
            _ => (!condition.apply(Type::Int, left.low, right.high)).then_some(false),
        }
    }
}

impl Builder {
    pub fn range(&self, node: NodeId) -> Range {
        self.ranges[node.0 as usize]
    }

    /// Narrows the range of a node that was built up from parts that hide it.
    pub(super) fn bound(&mut self, node: NodeId, range: Range) {
        let known = &mut self.ranges[node.0 as usize];
        *known = Range { low: known.low.max(range.low), high: known.high.min(range.high) };
    }

    pub(super) fn truth(&self, condition: NodeId) -> Option<bool> {
        let range = self.range(condition);
        if range == Range::exactly(0) { Some(false) } else { (range.low > 0 || range.high < 0).then_some(true) }
    }

    pub(super) fn infer_range(&self, node: NodeId) -> Range {
        let (graph, operand) = (&self.graph, |index: usize| self.range(self.graph.operands(node)[index]));
        match graph.op(node) {
            _ if graph.value_type(node) != Type::Int => Range::ANY,
            Op::Compare(_) => Range::TRUTH,
            _ if !crate::Pass::Ranges.is_on() => Range::ANY,
            Op::Select => operand(1).union(operand(2)),
            Op::Int(op) => Range::of(op, operand(0), operand(1)).unwrap_or(Range::ANY),
            Op::Checked(op) => {
                let (low, high) = Range::exact(op, operand(0), operand(1));
                let clamp = |bound: i128| bound.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
                Range { low: clamp(low), high: clamp(high) }
            }
            Op::Load(access) if access.width != Width::Int => {
                Range { low: 0, high: (1 << (8 * access.width.bytes())) - 1 }
            }
            Op::Phi if graph.op(graph.inputs(node)[0]) == Op::Merge => {
                graph.operands(node).iter().map(|&value| self.range(value)).reduce(Range::union).unwrap_or(Range::ANY)
            }
            _ => Range::ANY,
        }
    }
}
