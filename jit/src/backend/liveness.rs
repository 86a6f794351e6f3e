//! Where values are alive, and where they are wanted next.

use std::ops::Range;

use super::lir::{Kind, Program, ValueId};
use crate::ir::{BlockId, Cfg};

#[derive(Clone, Default, PartialEq, Eq)]
pub struct ValueSet(Vec<u64>);

impl ValueSet {
    pub fn new(values: usize) -> ValueSet {
        ValueSet(vec![0; values.div_ceil(64)])
    }

    pub fn contains(&self, value: ValueId) -> bool {
        self.0[value.0 as usize / 64] >> (value.0 % 64) & 1 != 0
    }

    /// Says whether it was new.
    pub fn insert(&mut self, value: ValueId) -> bool {
        let is_new = !self.contains(value);
        self.0[value.0 as usize / 64] |= 1 << (value.0 % 64);
        is_new
    }

    pub fn remove(&mut self, value: ValueId) {
        self.0[value.0 as usize / 64] &= !(1 << (value.0 % 64));
    }

    fn add_all(&mut self, other: &ValueSet) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }

    pub fn iter(&self) -> impl Iterator<Item = ValueId> {
        let in_word = |(word, &bits): (u32, &u64)| {
            super::lir::Register::all_in(bits).map(move |bit| ValueId(word * 64 + u32::from(bit.0)))
        };
        (0..).zip(&self.0).flat_map(in_word)
    }
}

/// Positions number the instructions in the order of the blocks, with one more at the end of each block for its moves.
pub struct Liveness {
    /// Without the block's own phis.
    pub live_in: Vec<ValueSet>,
    pub positions: Vec<Range<u32>>,
    /// From where each value is first written to where it is last alive, holes included.
    pub intervals: Vec<Range<u32>>,
    /// Where hot code would like each value in a register.
    pub wanted: Vec<Vec<u32>>,
    pub hot_calls: Vec<u32>,
}

impl Liveness {
    pub fn new(program: &Program, cfg: &Cfg) -> Liveness {
        let (values, mut end) = (program.is_float.len(), 0);
        let span = |block: &super::lir::Block| {
            let start = end;
            end += block.instructions.len() as u32 + 1;
            start..end
        };
        let mut liveness = Liveness {
            live_in: vec![ValueSet::new(values); cfg.blocks.len()],
            positions: program.blocks.iter().map(span).collect(),
            intervals: vec![Range { start: u32::MAX, end: 0 }; values],
            wanted: vec![Vec::new(); values],
            hot_calls: Vec::new(),
        };
        liveness.find_live_values(program, cfg);
        cfg.ids().for_each(|block| liveness.measure(program, cfg, block));
        liveness
    }

    /// What flows from a block into its successor's phis.
    pub fn phi_inputs<'a>(
        program: &'a Program,
        cfg: &Cfg,
        block: BlockId,
    ) -> impl Iterator<Item = (ValueId, super::lir::Place)> + use<'a> {
        let successor = cfg[block].successors.first().copied();
        let way = successor
            .and_then(|successor| cfg[successor].predecessors.iter().position(|&predecessor| predecessor == block));
        successor
            .zip(way)
            .into_iter()
            .flat_map(|(successor, way)| program[successor].phis.iter().map(move |phi| (phi.result, phi.inputs[way])))
    }

    pub fn live_out(&self, program: &Program, cfg: &Cfg, block: BlockId) -> ValueSet {
        let mut live = ValueSet::new(program.is_float.len());
        cfg[block].successors.iter().for_each(|successor| live.add_all(&self.live_in[successor.0 as usize]));
        Liveness::phi_inputs(program, cfg, block)
            .filter_map(|(_, input)| input.value())
            .for_each(|input| _ = live.insert(input));
        live
    }

    /// One backward pass, and then what is alive at a loop's header is alive all through the loop.
    fn find_live_values(&mut self, program: &Program, cfg: &Cfg) {
        for block in cfg.ids().rev() {
            let mut live = self.live_out(program, cfg, block);
            for instruction in program[block].instructions.iter().rev() {
                instruction.defined_value().into_iter().for_each(|value| live.remove(value));
                instruction.used_values().for_each(|value| _ = live.insert(value));
            }
            program[block].phis.iter().for_each(|phi| live.remove(phi.result));
            self.live_in[block.0 as usize] = live;
        }
        for block in cfg.ids() {
            let around =
                if cfg[block].loop_header == Some(block) { cfg[block].outer_loop } else { cfg[block].loop_header };
            if let Some(Ok([own, header])) =
                around.map(|header| self.live_in.get_disjoint_mut([block.0 as usize, header.0 as usize]))
            {
                own.add_all(header);
            }
        }
    }

    fn measure(&mut self, program: &Program, cfg: &Cfg, block: BlockId) {
        let (span, is_hot) = (self.positions[block.0 as usize].clone(), !cfg[block].is_cold);
        let live_out = self.live_out(program, cfg, block);
        let mut touch = |value: ValueId, position: u32| {
            let interval = &mut self.intervals[value.0 as usize];
            *interval = interval.start.min(position)..interval.end.max(position + 1);
        };
        for (position, instruction) in span.clone().zip(&program[block].instructions) {
            instruction.used_values().chain(instruction.defined_value()).for_each(|value| touch(value, position));
            instruction
                .argument_values()
                .filter(|_| is_hot)
                .for_each(|value| self.wanted[value.0 as usize].push(position));
            self.hot_calls.extend((is_hot && instruction.kind == Kind::Call).then_some(position));
        }
        live_out.iter().for_each(|value| touch(value, span.end - 1));
        for (phi, input) in Liveness::phi_inputs(program, cfg, block) {
            touch(phi, span.end - 1);
            input
                .value()
                .filter(|_| is_hot)
                .into_iter()
                .for_each(|input| self.wanted[input.0 as usize].push(span.end - 1));
        }
    }

    pub fn wanted_within(&self, value: ValueId, span: &Range<u32>) -> &[u32] {
        let wanted = &self.wanted[value.0 as usize];
        &wanted[wanted.partition_point(|&position| position < span.start)
            ..wanted.partition_point(|&position| position < span.end)]
    }

    pub fn has_hot_call_within(&self, span: &Range<u32>) -> bool {
        self.hot_calls
            .get(self.hot_calls.partition_point(|&call| call < span.start))
            .is_some_and(|call| span.contains(call))
    }
}
