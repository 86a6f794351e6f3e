//! The inspector's part in the half of a compilation that may run on another thread.

use std::borrow::Cow;
use std::io;

use super::profiler::Chart;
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
    /// Filled in for the profiler, if it is there.
    pub(super) chart: Option<Chart>,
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
    pub fn assemble(&mut self, assembler: Assembler, graph: &Graph, first_exit: usize) -> io::Result<Assembled> {
        let keeps_plan = self.debugging.keeps_plan || self.chart.is_some();
        let assembler = Assembler { debugging: Debugging { keeps_plan, ..self.debugging }, ..assembler };
        let mut assembled = assembler.assemble(&self.instrument(graph), first_exit)?;
        assembled.code.resize(assembled.code.len() + self.padding, 0);
        if let (Some(chart), Some(plan)) = (&mut self.chart, &assembled.plan) {
            *chart = Chart::new(graph, plan, first_exit);
        }
        assembled.plan.take_if(|_| !self.debugging.keeps_plan);
        Ok(assembled)
    }

    /// The graph to compile in the place of an optimized one.
    fn instrument<'a>(&self, graph: &'a Graph) -> Cow<'a, Graph> {
        let mut graph = Cow::Borrowed(graph);
        if let Some(twins) = &self.twins {
            graph = Cow::Owned(twins.add_to(&graph));
        }
        if let Some(counters) = &self.counters {
            graph = Cow::Owned(counters.add_to(&graph));
        }
        graph
    }
}
