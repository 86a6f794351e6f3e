//! The inspector's part in the half of a compilation that may run on another thread.

use std::borrow::Cow;
use std::io;

use super::profiler::mark_helper_calls;
use super::report::Counters;
use super::stress::Twins;
use crate::backend::{Assembled, Assembler, Debugging};
use crate::ir::{self, Graph};

#[derive(Default)]
pub struct Probe {
    pub(super) debugging: Debugging,
    /// The graph after each, if they are wanted.
    pub(super) phases: Option<Vec<(&'static str, Graph)>>,
    pub(super) twins: Option<Twins>,
    pub(super) counters: Option<Counters>,
    pub(super) marks_helper_calls: bool,
    /// Bytes to keep free after the code.
    pub(super) padding: usize,
}

impl Probe {
    /// One that only keeps what a dump needs.
    pub fn for_dump() -> Probe {
        Probe { debugging: Debugging { keeps_plan: true, ..Debugging::default() }, ..Probe::default() }
    }
    pub fn after_phase(&mut self, phase: &'static str, graph: &Graph) {
        if self.debugging.verifies {
            ir::expect_valid(graph);
        }
        self.phases.iter_mut().for_each(|phases| phases.push((phase, graph.clone())));
    }

    /// Assembles an optimized graph, with whatever the tools add.
    pub fn assemble(&self, assembler: Assembler, graph: &Graph, first_exit: usize) -> io::Result<Assembled> {
        let assembler = Assembler { debugging: self.debugging, ..assembler };
        let mut assembled = assembler.assemble(&self.instrument(graph, first_exit), first_exit)?;
        assembled.code.resize(assembled.code.len() + self.padding, 0);
        Ok(assembled)
    }

    /// The graph to compile in the place of an optimized one.
    fn instrument<'a>(&self, graph: &'a Graph, first_exit: usize) -> Cow<'a, Graph> {
        let mut graph = Cow::Borrowed(graph);
        if let Some(twins) = &self.twins {
            graph = Cow::Owned(twins.add_to(&graph));
        }
        if let Some(counters) = &self.counters {
            graph = Cow::Owned(counters.add_to(&graph));
        }
        if self.marks_helper_calls {
            graph = Cow::Owned(mark_helper_calls(&graph, first_exit));
        }
        graph
    }
}
