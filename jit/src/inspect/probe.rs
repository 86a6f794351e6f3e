//! The inspector's part in the half of a compilation that may run on another thread.

use std::borrow::Cow;

use super::stress::Twins;
use crate::backend::Debugging;
use crate::ir::{self, Graph};

pub struct Probe {
    pub debugging: Debugging,
    /// The graph after each, if they are wanted.
    pub(super) phases: Option<Vec<(&'static str, Graph)>>,
    pub(super) twins: Option<Twins>,
}

impl Probe {
    pub fn after_phase(&mut self, phase: &'static str, graph: &Graph) {
        if self.debugging.verifies {
            ir::expect_valid(graph);
        }
        self.phases.iter_mut().for_each(|phases| phases.push((phase, graph.clone())));
    }

    /// The graph to compile in the place of an optimized one.
    pub fn instrument<'a>(&self, graph: &'a Graph) -> Cow<'a, Graph> {
        self.twins.as_ref().map_or(Cow::Borrowed(graph), |twins| Cow::Owned(twins.add_to(graph)))
    }
}
