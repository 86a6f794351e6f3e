//! What holds of a loop's phis in every round.
//!
//! Before the body is copied, a phi that only ever rises or falls is bounded by its first value, and a comparison that is
//! made on both ways into the header is assumed. Afterwards the ranges of both inputs are known, which the code after the
//! loop and the next pass can use. Neither needs a fixed point over the body, so there is no widening.

use smallvec::SmallVec;

use super::Optimizer;
use crate::ir::{BlockId, IntOp, NodeId, Op, Range, Type};

/// How many nodes are followed from a phi's next value.
const MOST_STEPS: u32 = 24;

impl Optimizer<'_> {
    /// Bounds the copy of a phi whose first value has this range.
    pub(super) fn bound_by_trend(&mut self, phi: NodeId, copy: NodeId, first: Range) {
        if let Some(change) = self.change(self.old.operands(phi)[1], phi, &mut { MOST_STEPS }) {
            let low = if change.low >= 0 { first.low } else { i64::MIN };
            self.builder.bound(copy, Range { low, high: if change.high <= 0 { first.high } else { i64::MAX } });
        }
    }

    /// By how much a value of the old graph exceeds a phi, if it is made from that without wrapping.
    fn change(&self, value: NodeId, phi: NodeId, steps: &mut u32) -> Option<Range> {
        *steps = steps.checked_sub(1)?;
        match (self.old.op(value), self.old.operands(value)) {
            _ if value == phi => Some(Range::exactly(0)),
            (op @ Op::Checked(kind @ (IntOp::Add | IntOp::Subtract)), &[left, right, _]) => {
                let (change, amount) = match self.change(left, phi, steps) {
                    None if kind == IntOp::Add => (self.change(right, phi, steps)?, left),
                    change => (change?, right),
                };
                // Only the signs matter, so bounds that have been cut to 64 bits must not be brought back to zero.
                let signs = |range: Range| Range { low: range.low.signum().min(0), high: range.high.signum().max(0) };
                Some(Range::of_binary(op, signs(change), signs(self.old.range(amount))))
            }
            (Op::Phi, values) if self.old.op(self.old.inputs(value)[0]) == Op::Merge => {
                let changes = values.iter().map(|&value| self.change(value, phi, steps));
                changes.reduce(|left, right| Some(left?.union(right?)))?
            }
            _ => None,
        }
    }

    /// The comparison of ints that led to a block of the old graph, and whether it held.
    fn deciding_test(&self, block: BlockId) -> Option<(Op, &[NodeId], bool)> {
        let (old, head) = (self.old, self.cfg[block].head);
        let [branch] = *old.inputs(head) else { return None };
        let (condition, is_negated) = old.plain_condition(*old.operands(branch).first()?);
        let (op, operands) = (old.op(condition), old.operands(condition));
        let is_test = matches!((old.op(branch), op), (Op::If(_), Op::Compare(_)));
        (is_test && old.value_type(operands[0]) == Type::Int)
            .then(|| (op, operands, (old.op(head) == Op::IfTrue) != is_negated))
    }

    /// A loop that tests at its end is entered under the same test.
    pub(super) fn assume_loop_test(&mut self, header: BlockId) -> Option<()> {
        let [entry, latch] = self.cfg[header].predecessors[..] else { return None };
        let ((op, first, truth), (next_op, next, next_truth)) =
            (self.deciding_test(entry)?, self.deciding_test(latch)?);
        let old = self.old;
        let is_same = |left: NodeId, right: NodeId| {
            left == right
                || (old.value_type(left) == Type::Int
                    && old.constant(left).is_some_and(|int| old.constant(right) == Some(int)))
        };
        let in_header = |side: usize| {
            let is_its_phi =
                |&phi: &NodeId| is_same(old.operands(phi)[0], first[side]) && old.operands(phi)[1] == next[side];
            if is_same(first[side], next[side]) {
                Some(first[side])
            } else {
                self.cfg.phis(header).iter().copied().find(is_its_phi)
            }
        };
        let sides = ((op, truth) == (next_op, next_truth)).then(|| Some([in_header(0)?, in_header(1)?]))??;
        let sides = sides.map(|side| self.value(side));
        let condition = self.builder.floating(op, &sides);
        self.assume(condition, truth);
        Some(())
    }

    /// At the back edge, given each phi with the range of its first value.
    pub(super) fn bound_by_inputs(&mut self, phis: &[(NodeId, Range)]) {
        let graph = &self.builder.graph;
        // A phi that takes over from another is as wide as that one turns out to be.
        let source = |phi: NodeId| phis.iter().position(|&(other, _)| other == graph.operands(phi)[1]);
        let own_range = |&(phi, first): &(NodeId, Range)| match source(phi) {
            Some(_) => first,
            None => first.union(self.range(graph.operands(phi)[1])),
        };
        let own: SmallVec<[Range; 8]> = phis.iter().map(own_range).collect();
        let inherited = |index: usize| {
            let chain = std::iter::successors(Some(index), |&index| source(phis[index].0)).take(phis.len());
            chain.fold(own[index], |range, index| range.union(own[index]))
        };
        let ranges: SmallVec<[Range; 8]> = (0..phis.len()).map(inherited).collect();
        phis.iter().zip(ranges).for_each(|(&(phi, _), range)| self.builder.bound(phi, range));
    }
}
