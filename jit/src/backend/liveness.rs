//! Where values are alive, and where they are wanted next.
//!
//! Sets of values are lists, so the work follows how many are alive at once and not how many there are.

use std::ops::Range;

use super::lir::{Kind, Program, Span, ValueId};
use crate::ir::{BlockId, Cfg, Groups};

const ABSENT: u32 = u32::MAX;

/// After Briggs and Torczon, "An efficient representation for sparse sets".
struct ValueSet<'a> {
    values: Vec<ValueId>,
    indices: Vec<u32>,
    is_float: &'a [bool],
    /// Of ints and of floats.
    counts: [u32; 2],
}

impl ValueSet<'_> {
    /// Says whether it was new.
    #[inline]
    fn insert(&mut self, value: ValueId) -> bool {
        let is_new = self.indices[value.0 as usize] == ABSENT;
        if is_new {
            self.indices[value.0 as usize] = self.values.len() as u32;
            self.values.push(value);
            self.counts[usize::from(self.is_float[value.0 as usize])] += 1;
        }
        is_new
    }

    /// Says whether it was there.
    #[inline]
    fn remove(&mut self, value: ValueId) -> bool {
        let index = std::mem::replace(&mut self.indices[value.0 as usize], ABSENT);
        if index != ABSENT {
            self.values.swap_remove(index as usize);
            if let Some(moved) = self.values.get(index as usize) {
                self.indices[moved.0 as usize] = index;
            }
            self.counts[usize::from(self.is_float[value.0 as usize])] -= 1;
        }
        index != ABSENT
    }

    fn clear(&mut self) {
        self.values.drain(..).for_each(|value| self.indices[value.0 as usize] = ABSENT);
        self.counts = [0; 2];
    }
}

/// Positions number the instructions in the order of the blocks, with one more at the end of each block for its moves.
pub struct Liveness {
    /// By block, without its own phis.
    live_in: Vec<Span>,
    /// By position, what is not needed afterwards. That includes a result that nothing uses.
    deaths: Vec<Span>,
    lists: Vec<ValueId>,
    /// By header, the most ints and floats that are alive at once in the hot code of a loop.
    pub pressure: Vec<[u32; 2]>,
    /// From where each value is first written to where it is last alive, holes included.
    pub intervals: Vec<Range<u32>>,
    /// Where hot code would like each value in a register.
    wanted: Groups<u32>,
    hot_calls: Vec<u32>,
    /// Whether a value is alive across a call to compiled code, which would overwrite it wherever it is.
    pub outlives_call: bool,
}

pub fn positions(program: &Program, block: BlockId) -> Range<u32> {
    let span = program.instructions.span(block.0);
    span.start as u32 + block.0..span.end as u32 + block.0 + 1
}

impl Liveness {
    pub fn new(program: &Program, cfg: &Cfg) -> Liveness {
        let (values, blocks, size) = (program.is_float.len(), cfg.blocks.len(), program.instructions.items.len());
        let (wanted, hot_calls) = find_wants(program, cfg);
        let mut liveness = Liveness {
            live_in: vec![Span::default(); blocks],
            deaths: vec![Span::default(); size + blocks],
            lists: Vec::with_capacity(4 * size),
            pressure: vec![[0; 2]; blocks],
            intervals: vec![Range { start: u32::MAX, end: 0 }; values],
            wanted,
            hot_calls,
            outlives_call: false,
        };
        let mut live =
            ValueSet { values: Vec::new(), indices: vec![ABSENT; values], is_float: &program.is_float, counts: [0; 2] };
        // The first pass finds what is alive at each header, and the second keeps that alive all through its loop.
        let in_loops = cfg.ids().rev().filter(|&block| cfg[block].loop_header.is_some());
        cfg.ids().rev().chain(in_loops).for_each(|block| liveness.walk(program, cfg, block, &mut live));
        liveness
    }

    #[inline]
    fn touch(&mut self, value: ValueId, position: u32) {
        let interval = &mut self.intervals[value.0 as usize];
        *interval = interval.start.min(position)..interval.end.max(position + 1);
    }

    fn walk(&mut self, program: &Program, cfg: &Cfg, block: BlockId, live: &mut ValueSet<'_>) {
        let span = positions(program, block);
        let headers = cfg.back_edge(block).into_iter().flat_map(|header| cfg.loops_around(header).skip(1));
        for successor in cfg[block].successors.iter().copied().chain(headers) {
            self.live_in(successor).iter().for_each(|&value| _ = live.insert(value));
        }
        if let Some((successor, way)) = cfg.jump(block) {
            for (phi, input) in program.phi_inputs(successor, way) {
                self.touch(phi, span.end - 1);
                input.value().into_iter().for_each(|input| _ = live.insert(input));
            }
        }
        live.values.iter().for_each(|&value| self.touch(value, span.end - 1));

        let mut most = live.counts;
        for (position, instruction) in (span.start..span.end - 1).zip(&program.instructions[block.0]).rev() {
            let start = self.lists.len();
            if let Some(result) = instruction.defined_value() {
                self.touch(result, position);
                if !live.remove(result) {
                    self.lists.push(result);
                }
            }
            self.outlives_call |= matches!(instruction.kind, Kind::CallCompiled(_)) && !live.values.is_empty();
            for used in [instruction.arguments, program.saved_by(instruction)] {
                for value in program.values_in(used).filter(|&value| live.insert(value)) {
                    self.touch(value, position);
                    self.lists.push(value);
                }
            }
            self.deaths[position as usize] = Span::since(start, &self.lists);
            most = [most[0].max(live.counts[0]), most[1].max(live.counts[1])];
        }
        for header in cfg.loops_around(block).filter(|_| !cfg[block].is_cold) {
            let pressure = &mut self.pressure[header.0 as usize];
            *pressure = [most[0].max(pressure[0]), most[1].max(pressure[1])];
        }
        program.phis[block.0].iter().for_each(|phi| _ = live.remove(phi.result));
        let start = self.lists.len();
        self.lists.extend(&live.values);
        self.live_in[block.0 as usize] = Span::since(start, &self.lists);
        live.clear();
    }

    #[inline]
    pub fn live_in(&self, block: BlockId) -> &[ValueId] {
        &self.lists[self.live_in[block.0 as usize]]
    }

    #[inline]
    pub fn deaths(&self, position: u32) -> &[ValueId] {
        &self.lists[self.deaths[position as usize]]
    }

    pub fn wanted_within(&self, value: ValueId, span: &Range<u32>) -> &[u32] {
        let wanted = &self.wanted[value.0];
        let wanted = &wanted[wanted.partition_point(|&position| position < span.start)..];
        &wanted[..wanted.partition_point(|&position| position < span.end)]
    }

    #[inline]
    pub fn has_hot_call_within(&self, span: &Range<u32>) -> bool {
        !span.is_empty()
            && self
                .hot_calls
                .get(self.hot_calls.partition_point(|&call| call < span.start))
                .is_some_and(|call| span.contains(call))
    }
}

/// The positions where hot code uses each value, and those where it calls.
fn find_wants(program: &Program, cfg: &Cfg) -> (Groups<u32>, Vec<u32>) {
    let (mut wants, mut calls) = (Vec::with_capacity(program.places.len() / 2), Vec::new());
    for block in cfg.ids().filter(|&block| !cfg[block].is_cold) {
        let span = positions(program, block);
        for (position, instruction) in span.clone().zip(&program.instructions[block.0]) {
            program.values_in(instruction.arguments).for_each(|value| wants.push((value.0, position)));
            if instruction.kind == Kind::Call {
                calls.push(position);
            }
        }
        if let Some((successor, way)) = cfg.jump(block) {
            wants.extend(
                program.phi_inputs(successor, way).filter_map(|(_, input)| Some((input.value()?.0, span.end - 1))),
            );
        }
    }
    (Groups::sort(program.is_float.len(), &wants), calls)
}
