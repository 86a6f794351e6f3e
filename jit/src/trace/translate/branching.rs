//! Small branches within an op, which leave the slots alone.

use smallvec::SmallVec;
use spoor_vm::{Tag, TagSet};

use super::Translator;
use super::values::Tagged;
use crate::ir::{NodeId, Odds};

impl Translator<'_> {
    /// Runs `then` if the condition holds. It must not change the slots.
    pub(super) fn when(&mut self, condition: NodeId, odds: Odds, then: impl FnOnce(&mut Self)) {
        self.both_ways(condition, odds, then, |_| ());
    }

    /// Nodes from one of two ways, neither of which may change the slots.
    pub(super) fn choose<const COUNT: usize>(
        &mut self,
        condition: NodeId,
        odds: Odds,
        then: impl FnOnce(&mut Self) -> [NodeId; COUNT],
        otherwise: impl FnOnce(&mut Self) -> [NodeId; COUNT],
    ) -> [NodeId; COUNT] {
        let ways = self.both_ways(condition, odds, then, otherwise);
        self.phis(&ways)
    }

    fn phis<const COUNT: usize>(&mut self, ways: &[[NodeId; COUNT]]) -> [NodeId; COUNT] {
        std::array::from_fn(|index| {
            self.builder.phi(&ways.iter().map(|nodes| nodes[index]).collect::<SmallVec<[_; 2]>>())
        })
    }

    pub(super) fn choose_value(
        &mut self,
        condition: NodeId,
        odds: Odds,
        then: impl FnOnce(&mut Self) -> Tagged,
        otherwise: impl FnOnce(&mut Self) -> Tagged,
    ) -> Tagged {
        let ways = self.both_ways(condition, odds, then, otherwise);
        if ways.is_empty() { self.bare(Tag::Null) } else { self.value_phi(&ways) }
    }

    /// Nodes from `then` if all the conditions hold, each tested only if those before it do, or else from `otherwise`.
    pub(super) fn choose_if_all<const COUNT: usize>(
        &mut self,
        conditions: &[&dyn Fn(&mut Self) -> NodeId],
        then: impl FnOnce(&mut Self) -> [NodeId; COUNT],
        otherwise: impl FnOnce(&mut Self) -> [NodeId; COUNT],
    ) -> [NodeId; COUNT] {
        let ways = self.all_or_not(conditions, then, otherwise);
        self.phis(&ways)
    }

    pub(super) fn when_all(
        &mut self,
        conditions: &[&dyn Fn(&mut Self) -> NodeId],
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        self.all_or_not(conditions, then, otherwise);
    }

    fn all_or_not<Outcome>(
        &mut self,
        conditions: &[&dyn Fn(&mut Self) -> NodeId],
        then: impl FnOnce(&mut Self) -> Outcome,
        otherwise: impl FnOnce(&mut Self) -> Outcome,
    ) -> SmallVec<[Outcome; 2]> {
        let mut failures = SmallVec::<[NodeId; 4]>::new();
        for condition in conditions {
            let condition = condition(self);
            let [holds, fails] = self.builder.branch(condition, Odds::Likely);
            failures.extend(fails);
            self.builder.control = holds;
        }
        let first = self.way(self.builder.control, then);
        self.builder.merge(&failures);
        let second = self.way(self.builder.control, otherwise);
        self.join_ways([first, second])
    }

    /// Branches and merges, and returns what the ways that got to the merge gave.
    fn both_ways<Outcome>(
        &mut self,
        condition: NodeId,
        odds: Odds,
        then: impl FnOnce(&mut Self) -> Outcome,
        otherwise: impl FnOnce(&mut Self) -> Outcome,
    ) -> SmallVec<[Outcome; 2]> {
        let [if_true, if_false] = self.builder.branch(condition, odds);
        let ways = [self.way(if_true, then), self.way(if_false, otherwise)];
        self.join_ways(ways)
    }

    /// Goes on from a control, if there is one, and returns where that ended, if it did not exit.
    fn way<Outcome>(
        &mut self,
        start: Option<NodeId>,
        go: impl FnOnce(&mut Self) -> Outcome,
    ) -> Option<(NodeId, Outcome)> {
        self.builder.control = start;
        start.map(|_| go(self)).and_then(|outcome| Some((self.builder.control?, outcome)))
    }

    fn join_ways<Outcome>(&mut self, ways: [Option<(NodeId, Outcome)>; 2]) -> SmallVec<[Outcome; 2]> {
        let (controls, outcomes): (SmallVec<[_; 2]>, _) = ways.into_iter().flatten().unzip();
        self.builder.merge(&controls);
        outcomes
    }

    /// Right after a merge: the value that is one of these.
    pub(super) fn value_phi(&mut self, values: &[Tagged]) -> Tagged {
        let tags = values.iter().fold(TagSet::EMPTY, |tags, value| tags | value.tags);
        let (payloads, tag_nodes): (Vec<_>, Vec<_>) =
            values.iter().map(|&value| self.retag(value, tags)).map(|value| (value.payload, value.tag)).unzip();
        Tagged { payload: self.builder.phi(&payloads), tag: self.builder.phi(&tag_nodes), tags }
    }
}
