//! The state that a block starts with, and the moves on the edges that lead to it.

use std::cmp::Reverse;

use super::Scan;
use super::state::State;
use crate::backend::lir::{Place, Register};
use crate::backend::moves;
use crate::ir::BlockId;

impl Scan<'_> {
    /// Makes `live_at` say which values a block starts with.
    fn mark_live(&mut self, block: BlockId) {
        self.liveness.live_in(block).iter().for_each(|value| self.values[value.0 as usize].live_at = Some(block));
    }

    pub(super) fn enter(&mut self, id: BlockId) {
        let (cfg, program) = (self.cfg, self.program);
        let forward = cfg[id].predecessors.iter().enumerate().filter(|&(_, &predecessor)| predecessor < id);
        let Some((way, chosen)) = forward.clone().min_by_key(|&(_, &predecessor)| cfg[predecessor].is_cold) else {
            return;
        };
        if cfg.latch(id).is_some() {
            return self.enter_loop(id, *chosen);
        }
        self.mark_live(id);
        let (before, state) = (&self.ends[chosen.0 as usize], &mut self.state);
        state.clone_from(before);
        for (register, value) in before.held() {
            let is_unsaved = |(_, other): (usize, &BlockId)| {
                other != chosen && !cfg[*other].is_cold && !self.ends[other.0 as usize].is_in_memory(value)
            };
            if self.values[value.0 as usize].live_at != Some(id) {
                state.vacate(register);
            } else if state.saved & register.bit() != 0 && forward.clone().any(is_unsaved) {
                state.saved &= !register.bit();
            }
        }
        // Those that can stay where they are come first, so that no other takes their place.
        for (phi, input) in program.phi_inputs(id, way) {
            let held = input.value().and_then(|input| self.ends[chosen.0 as usize].register_of(input));
            if let Some(register) = held.filter(|register| self.state.occupied & register.bit() == 0) {
                self.assign(register, phi, false);
            }
        }
        for phi in &program.phis[id.0] {
            if let (None, Some(register)) = (self.state.register_of(phi.result), self.free_register(phi.result, None)) {
                self.assign(register, phi.result, false);
            }
        }
    }

    /// Gives the registers to the values that the loop wants most. One that does not change in it gets a register only if
    /// it can keep that all the way round, and is saved beforehand, so that no round has to.
    fn enter_loop(&mut self, header: BlockId, predecessor: BlockId) {
        let (span, before) = (self.loop_span(header), self.ends[predecessor.0 as usize].clone());
        let demand = |value| self.liveness.wanted_within(value, &span).len();
        let class = |value: super::ValueId| usize::from(self.program.is_float[value.0 as usize]);
        let has_calls = self.liveness.has_hot_call_within(&span);
        let usable = if has_calls { self.registers.preserved } else { u64::MAX };
        let classes = [self.registers.ints, self.registers.floats];
        let mut room = classes.map(|class| (class & usable).count_ones());
        let mut spare = [0, 1]
            .map(|class| classes[class].count_ones() as i32 - self.liveness.pressure[header.0 as usize][class] as i32);

        let invariants = self.liveness.live_in(header);
        invariants.iter().for_each(|&value| spare[class(value)] += 1);
        let invariants = invariants.iter().map(|&value| (2 * demand(value), value, Some(value)));
        let invariants = invariants.filter(|&(demand, value, _)| demand > 0 || before.register_of(value).is_some());
        let carried = self.program.phi_inputs(header, 0).map(|(phi, first)| (4 * demand(phi) + 1, phi, first.value()));
        let mut candidates: Vec<_> = invariants.chain(carried).collect();
        candidates.sort_unstable_by_key(|&(demand, value, _)| (Reverse(demand), value));
        candidates.retain(|&(_, value, source)| {
            let (class, is_invariant) = (class(value), source == Some(value));
            let fits = room[class] > 0 && (!is_invariant || spare[class] > 0);
            room[class] -= u32::from(fits);
            spare[class] -= i32::from(is_invariant);
            fits
        });
        self.state = State::EMPTY;
        for keeps_place in [true, false] {
            candidates.retain(|&(_, value, source)| {
                let free = self.class_of(value) & usable & !self.state.occupied;
                let held =
                    source.and_then(|source| before.register_of(source)).filter(|register| free & register.bit() != 0);
                let Some(register) = (if keeps_place { held } else { Register::all_in(free).last() }) else {
                    return true;
                };
                self.state.assign(register, value, source == Some(value));
                self.values[value.0 as usize].preferred = Some(register);
                false
            });
        }
    }

    /// The moves that turn the state at the end of a block into the one that its successor starts with.
    pub(super) fn edge(&mut self, from: BlockId, moves: &mut Vec<(Place, Place)>) {
        let Some((to, way)) = self.cfg.jump(from) else { return };
        self.mark_live(to);
        let (end, start) = (&self.ends[from.0 as usize], &self.starts[to.0 as usize]);
        let is_live = |value: super::ValueId| self.values[value.0 as usize].live_at == Some(to);
        for (phi, input) in self.program.phi_inputs(to, way) {
            moves.push((start.resolve(Place::Value(phi)), end.resolve(input)));
        }
        for (register, value) in start.held().filter(|&(_, value)| is_live(value)) {
            if end.occupied & register.bit() == 0 || end.holder(register) != value {
                moves.push((Place::Register(register), end.resolve(Place::Value(value))));
            }
        }
        for (register, value) in
            Register::all_in(end.occupied & !end.saved).map(|register| (register, end.holder(register)))
        {
            if is_live(value) && start.is_in_memory(value) {
                moves.push((Place::Spill(value), Place::Register(register)));
            }
        }
        let (program, registers) = (self.program, self.registers);
        moves::sequence(moves, |place| registers.spare(program.holds_float(place)), |to, from| self.copy(to, from));
    }
}
