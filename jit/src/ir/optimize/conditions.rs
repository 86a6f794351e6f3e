//! What the guards and branches above a point say of values there.
//!
//! This decides conditions and rules out overflow, which are pinned. It must not fold a floating node: that is shared with
//! code where the same does not hold.

use super::Optimizer;
use crate::Pass;
use crate::ir::{BlockId, Condition, IntOp, NodeId, Op, Range, Type};

/// How many facts about a node are looked at, and how far down a tree of operations.
const MOST_FACTS: usize = 8;
const DEPTH: u32 = 3;

/// Of a node, in all that a block dominates.
#[derive(Clone, Copy)]
struct Fact {
    block: BlockId,
    range: Range,
    is_nonzero: bool,
    /// The one before it about the same node.
    earlier: Option<u32>,
}

#[derive(Default)]
pub struct Conditions {
    facts: Vec<Fact>,
    /// By node, as far as any has one.
    latest: Vec<Option<u32>>,
}

impl Optimizer<'_> {
    #[inline]
    fn fact(&self, node: NodeId) -> Option<&Fact> {
        let at = |index: Option<u32>| index.map(|index| &self.conditions.facts[index as usize]);
        let latest = at(*self.conditions.latest.get(node.0 as usize)?);
        let mut facts = std::iter::successors(latest, |fact| at(fact.earlier)).take(MOST_FACTS);
        facts.find(|fact| self.cfg.dominates(fact.block, self.block))
    }

    fn add_fact(&mut self, node: NodeId, range: Range, is_nonzero: bool) {
        if !Pass::Dominators.is_on() {
            return;
        }
        let is_nonzero = is_nonzero || self.fact(node).is_some_and(|fact| fact.is_nonzero);
        let Conditions { facts, latest } = &mut self.conditions;
        if latest.len() <= node.0 as usize {
            latest.resize(2 * self.builder.graph.size(), None);
        }
        let earlier = latest[node.0 as usize].replace(facts.len() as u32);
        facts.push(Fact { block: self.block, range, is_nonzero, earlier });
    }

    /// The range of a node here.
    pub(super) fn range(&self, node: NodeId) -> Range {
        self.range_within(node, DEPTH)
    }

    fn range_within(&self, node: NodeId, depth: u32) -> Range {
        let graph = &self.builder.graph;
        let known = self.fact(node).map_or(graph.range(node), |fact| graph.range(node).narrowed(fact.range));
        if depth == 0 || known.single().is_some() || !matches!(graph.op(node), Op::Int(_) | Op::Compare(_) | Op::Select)
        {
            return known;
        }
        known.narrowed(graph.infer_range(node, |operand| self.range_within(operand, depth - 1)))
    }

    /// Learns that a node lies in a range, and with it what the node is a constant away from.
    pub(super) fn narrow(&mut self, node: NodeId, range: Range) {
        let known = self.range_within(node, 0);
        if known.is_within(range) {
            return;
        }
        let range = known.narrowed(range);
        self.add_fact(node, range, false);
        if let Some((inner, offset)) = self.builder.graph.split_offset(node)
            && let Some(shifted) = Range::without_overflow(IntOp::Subtract, range, Range::exactly(offset))
        {
            self.add_fact(inner, self.range_within(inner, 0).narrowed(shifted), false);
        }
    }

    pub(super) fn truth(&self, condition: NodeId) -> Option<bool> {
        let (plain, is_negated) = self.builder.graph.plain_condition(condition);
        let truth = self.range(plain).truth().or_else(|| {
            (self.fact(plain).is_some_and(|fact| fact.is_nonzero) || self.is_in_bounds(plain)).then_some(true)
        });
        truth.map(|truth| truth != is_negated)
    }

    /// Whether it is an unsigned comparison that follows from a signed one.
    fn is_in_bounds(&self, condition: NodeId) -> bool {
        let graph = &self.builder.graph;
        let Some([index, length]) = graph.matches(condition, Op::Compare(Condition::Below)) else { return false };
        let holds = |test: Condition, left: NodeId| {
            let comparison = self.builder.existing(Op::Compare(test), &[left, length]);
            comparison.is_some_and(|comparison| self.range_within(comparison, 0).truth() == Some(true))
        };
        let is_short_of_end = || match graph.split_offset(index) {
            Some((inner, ..0)) if self.range(inner).is_natural() => {
                holds(Condition::Less, inner) || holds(Condition::LessOrEqual, inner)
            }
            _ => false,
        };
        self.range(index).is_natural() && (holds(Condition::Less, index) || is_short_of_end())
    }

    pub(super) fn assume(&mut self, condition: NodeId, truth: bool) {
        let (plain, is_negated) = self.builder.graph.plain_condition(condition);
        let (truth, graph) = (truth != is_negated, &self.builder.graph);
        let range = if truth { self.range_within(plain, 0).without(0) } else { Range::exactly(0) };
        match (graph.op(plain), graph.operands(plain)) {
            (Op::Compare(test), &[left, right]) if graph.value_type(left) == Type::Int => {
                let (test, swaps) = if truth { (test, false) } else { test.opposite() };
                let [left, right] = if swaps { [right, left] } else { [left, right] };
                let ranges = Range::given(test, self.range(left), self.range(right));
                self.narrow(left, ranges[0]);
                self.narrow(right, ranges[1]);
                if swaps && test == Condition::Less {
                    let opposite = self.builder.compare(test, left, right);
                    self.narrow(opposite, Range::exactly(1));
                }
            }
            (Op::Int(IntOp::And), &[left, right]) if truth && matches!(graph.op(left), Op::Compare(_)) => {
                self.assume(left, true);
                self.assume(right, true);
            }
            _ => {}
        }
        self.add_fact(plain, range, truth);
    }
}
