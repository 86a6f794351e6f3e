//! Ops that now and then need their step. Their guards lead to a call of that, and not out of the region, so that what is
//! usual keeps its fast path.

use super::Translator;
use super::flow::Edge;
use super::slots::{Content, DISPLACED, RESULT};
use crate::inspect::Manner;
use crate::ir::{NodeId, Odds};

impl Translator<'_> {
    /// For the rest of the current op.
    pub(super) fn allow_detours(&mut self) {
        self.detours.get_or_insert_default();
    }

    /// Translates the current op, and then the call of its step that any detours lead to.
    pub(super) fn with_detours(&mut self, translate: impl FnOnce(&mut Self)) {
        let outer = self.detours.take();
        translate(self);
        if let Some(edges) = std::mem::replace(&mut self.detours, outer).filter(|edges| !edges.is_empty()) {
            self.merge(edges);
            self.note_manner(Manner::Detour);
            self.fall_back();
        }
    }

    /// Goes on where the condition holds, if a detour is allowed. The step knows nothing of what an op has in hand.
    pub(super) fn detour_unless(&mut self, condition: NodeId) -> Option<()> {
        let has_empty_hands = [RESULT, DISPLACED].iter().all(|&slot| self.state.slot(slot).content == Content::Empty);
        let edges = self.detours.as_mut().filter(|_| has_empty_hands)?;
        let [holds, fails] = self.builder.branch(condition, Odds::Likely);
        edges.extend(fails.map(|control| Edge { control, state: self.state.clone() }));
        self.builder.control = holds;
        Some(())
    }
}
