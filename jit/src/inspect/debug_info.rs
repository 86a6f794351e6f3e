//! For each offset in a region's code, the PHP line; and for each variable, its spots over ranges of offsets.
//!
//! No range is empty, and those of one variable in one spot neither overlap nor touch. A variable may be in several spots
//! at once, and a spot may hold several variables.

use std::collections::BTreeMap;
use std::ops::Range;

use super::compilation::Compilation;
use super::steps::{Spot, Steps, Stretch};
use super::variables::Variables;
use crate::ir::Origin;

pub struct DebugInfo<'a> {
    pub compilation: Compilation<'a>,
    pub steps: Steps,
    pub variables: Variables,
    /// By the index of a variable and a spot, in order.
    pub locations: BTreeMap<(usize, Spot), Vec<Range<u32>>>,
}

/// Adds a span after the others, and joins it to the last if they touch.
pub fn extend_spans(spans: &mut Vec<Range<u32>>, span: Range<u32>) {
    match spans.last_mut() {
        Some(last) if last.end == span.start => last.end = span.end,
        _ => spans.push(span),
    }
}

impl<'a> DebugInfo<'a> {
    pub fn new(compilation: Compilation<'a>) -> DebugInfo<'a> {
        let steps = Steps::new(compilation.plan, compilation.first_exit);
        let (variables, mut locations) = (Variables::find(compilation, &steps), BTreeMap::new());
        for Stretch { span, step, .. } in &steps.stretches {
            for &fact in &variables.before[*step] {
                extend_spans(locations.entry(fact).or_default(), span.clone());
            }
        }
        DebugInfo { compilation, steps, variables, locations }
    }

    /// They cover the code, in order.
    pub fn origins(&self) -> impl Iterator<Item = (Range<u32>, Origin)> {
        let origin = |stretch: &Stretch| self.steps.list[stretch.step].origin;
        let runs = self.steps.stretches.chunk_by(move |left, right| origin(left) == origin(right));
        runs.map(move |run| (run[0].span.start..run[run.len() - 1].span.end, origin(&run[0])))
    }

    /// Disassembles the code, and checks that this describes it.
    pub fn check(&self) -> Result<(), String> {
        let Compilation { assembler, code, trail, .. } = self.compilation;
        let end = self.steps.code_bytes();
        let instructions = assembler.cpu.decode(&code[..end as usize], 0);
        if let Some((offset, _)) = instructions.iter().find(|(_, text)| text.contains("(bad)")) {
            return Err(format!("there is no instruction at {offset:#x}"));
        }
        let is_boundary = |offset: u32| {
            offset == end || instructions.binary_search_by_key(&(offset as usize), |&(start, _)| start).is_ok()
        };
        let is_whole = |span: &Range<u32>| !span.is_empty() && is_boundary(span.start) && is_boundary(span.end);
        let mut covered = 0;
        for (span, origin) in self.origins() {
            if span.start != covered || !is_whole(&span) {
                return Err(format!("line {} has the range {span:x?}", trail.position(origin).op().line));
            }
            covered = span.end;
        }
        for ((variable, spot), spans) in &self.locations {
            if !spans.iter().all(is_whole) || !spans.is_sorted_by(|left, right| left.end < right.start) {
                return Err(format!("${} is in {spot:?} for {spans:x?}", self.variables.list[*variable].name));
            }
        }
        Ok(())
    }
}
