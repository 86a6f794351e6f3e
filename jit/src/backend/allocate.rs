//! Register allocation: a linear scan that splits a value's life wherever it pays, after Traub, Holloway and Smith's
//! second-chance binpacking.
//!
//! The scan carries what each register holds. A value that is pushed out goes to its spill slot, and gets another chance
//! at its next use; the victim is the one wanted furthest ahead. Each block starts from the state of its hottest
//! predecessor, and the other edges pay for the difference, so a cold path costs the hot one nothing, calls included.
//! Phis are coalesced by preference rather than by merging intervals.

use std::ops::Range;

use super::lir::{Block, Instruction, Kind, Place, Program, Register, ValueId};
use super::liveness::Liveness;
use super::{Registers, moves};
use crate::ir::{BlockId, Cfg};

pub struct Allocation {
    pub blocks: Vec<Block>,
    /// The spill slot of each value that needs one.
    pub slots: Vec<u32>,
    pub slot_count: u32,
    /// Whether a value is alive across a call to compiled code, which would overwrite it wherever it is.
    pub outlives_call: bool,
    pub is_float: Vec<bool>,
}

/// Left free at the top of a loop, for what is made and used up within a round.
const WORKING_REGISTERS: u32 = 3;

/// What the registers hold. A live value that none holds is in its spill slot.
#[derive(Clone)]
struct State {
    holders: [ValueId; Register::COUNT],
    occupied: u64,
    /// The registers whose values are in their spill slots too.
    saved: u64,
}

impl State {
    const EMPTY: State = State { holders: [ValueId(0); Register::COUNT], occupied: 0, saved: 0 };

    fn held(&self) -> impl Iterator<Item = (Register, ValueId)> + use<> {
        let holders = self.holders;
        Register::all_in(self.occupied).map(move |register| (register, holders[usize::from(register.0)]))
    }

    fn register_of(&self, value: ValueId) -> Option<Register> {
        Register::all_in(self.occupied).find(|register| self.holders[usize::from(register.0)] == value)
    }

    fn is_in_memory(&self, value: ValueId) -> bool {
        self.register_of(value).is_none_or(|register| self.saved & register.bit() != 0)
    }

    fn resolve(&self, place: Place) -> Place {
        place.value().map_or(place, |value| self.register_of(value).map_or(Place::Spill(value), Place::Register))
    }

    fn assign(&mut self, register: Register, value: ValueId, is_saved: bool) {
        self.holders[usize::from(register.0)] = value;
        self.occupied |= register.bit();
        self.saved = self.saved & !register.bit() | u64::from(is_saved) << register.0;
    }

    fn vacate(&mut self, register: Register) {
        self.occupied &= !register.bit();
    }
}

pub fn allocate(program: &Program, cfg: &Cfg, registers: &Registers) -> Allocation {
    let liveness = Liveness::new(program, cfg);
    let mut scan = Scan {
        program,
        cfg,
        registers,
        liveness: &liveness,
        phi_of: vec![None; program.is_float.len()],
        last_register: vec![None; program.is_float.len()],
        starts: Vec::new(),
        ends: Vec::new(),
        state: State::EMPTY,
        position: 0,
        innermost_loop: 0..0,
        output: Vec::new(),
        outlives_call: false,
    };
    for phi in program.blocks.iter().flat_map(|block| &block.phis) {
        phi.inputs.iter().filter_map(Place::value).for_each(|input| scan.phi_of[input.0 as usize] = Some(phi.result));
    }
    let mut blocks: Vec<Block> = cfg.ids().map(|block| scan.block(block)).collect();
    for (id, block) in cfg.ids().zip(&mut blocks) {
        if let [successor] = cfg[id].successors[..] {
            block.instructions.extend(scan.edge(id, successor));
        }
    }
    Allocation { outlives_call: scan.outlives_call, ..assign_slots(blocks, program, &liveness) }
}

struct Scan<'a> {
    program: &'a Program,
    cfg: &'a Cfg,
    registers: &'a Registers,
    liveness: &'a Liveness,
    /// A phi that each value flows into.
    phi_of: Vec<Option<ValueId>>,
    last_register: Vec<Option<Register>>,
    starts: Vec<State>,
    ends: Vec<State>,
    state: State,
    position: u32,
    innermost_loop: Range<u32>,
    output: Vec<Instruction>,
    outlives_call: bool,
}

impl Scan<'_> {
    fn class_of(&self, value: ValueId) -> u64 {
        if self.program.is_float[value.0 as usize] { self.registers.floats } else { self.registers.ints }
    }

    fn loop_span(&self, header: BlockId) -> Range<u32> {
        let positions = |block: BlockId| &self.liveness.positions[block.0 as usize];
        positions(header).start..self.cfg.latch(header).map_or(0, |latch| positions(latch).end)
    }

    /// How far ahead a value is wanted, going round the loop before leaving it.
    fn distance(&self, value: ValueId) -> u32 {
        let (position, around) = (self.position, &self.innermost_loop);
        let next = self.liveness.wanted_within(value, &(position + 1..u32::MAX)).first().copied();
        let is_invariant =
            self.liveness.intervals[value.0 as usize].end >= around.end && self.phi_of[value.0 as usize].is_none();
        match next {
            Some(next) if around.contains(&next) || around.is_empty() => next - position,
            _ => match self.liveness.wanted_within(value, around).first().filter(|_| is_invariant) {
                Some(first) => around.end.saturating_sub(position) + first - around.start,
                None => next.map_or(u32::MAX, |next| next - position + (1 << 24)),
            },
        }
    }

    /// A free register for a value: a hinted one if it can be, and one that calls keep if it lives across any.
    fn free_register(&self, value: ValueId, hint: Option<Register>) -> Option<Register> {
        let free = self.class_of(value) & !self.state.occupied;
        let life = self.position + 1..self.liveness.intervals[value.0 as usize].end.saturating_sub(1);
        let crosses_call = self.liveness.has_hot_call_within(&life);
        let fitting = free & if crosses_call { self.registers.preserved } else { !self.registers.preserved };
        let own = self.last_register[value.0 as usize];
        let of_phi = self.phi_of[value.0 as usize].and_then(|phi| self.last_register[phi.0 as usize]);
        let hint = hint.filter(|hint| !crosses_call || fitting == 0 || fitting & hint.bit() != 0);
        let mut hinted = [own, of_phi, hint].into_iter().flatten();
        hinted
            .find(|register| free & register.bit() != 0)
            .or_else(|| Register::all_in(if fitting != 0 { fitting } else { free }).next())
    }

    fn assign(&mut self, register: Register, value: ValueId, is_saved: bool) {
        self.state.assign(register, value, is_saved);
        self.last_register[value.0 as usize].get_or_insert(register);
        if let Some(phi) = self.phi_of[value.0 as usize] {
            self.last_register[phi.0 as usize].get_or_insert(register);
        }
    }

    fn evict(&mut self, register: Register) {
        if self.state.saved & register.bit() == 0 {
            let value = self.state.holders[usize::from(register.0)];
            self.output.push(Instruction::copy(Place::Spill(value), Place::Register(register)));
        }
        self.state.vacate(register);
    }

    /// The register, among some, whose value is wanted last, and how far ahead that is.
    fn victim(&self, among: u64) -> Option<(u32, Register)> {
        let candidates = self.state.held().filter(|(register, _)| among & register.bit() != 0);
        candidates.map(|(register, value)| (self.distance(value), register)).max_by_key(|&(distance, _)| distance)
    }

    fn block(&mut self, id: BlockId) -> Block {
        let (block, span) = (&self.program[id], self.liveness.positions[id.0 as usize].clone());
        self.position = span.start;
        self.innermost_loop = self.cfg[id].loop_header.map_or(0..0, |header| self.loop_span(header));
        self.enter(id);
        self.starts.push(self.state.clone());

        let mut live = self.liveness.live_out(self.program, self.cfg, id);
        let mut deaths = Vec::new();
        for (index, instruction) in block.instructions.iter().enumerate().rev() {
            if let Some(value) = instruction.defined_value() {
                deaths.extend((!live.contains(value)).then_some((index + 1, value)));
                live.remove(value);
            }
            self.outlives_call |= matches!(instruction.kind, Kind::CallCompiled(_)) && live.iter().next().is_some();
            deaths.extend(instruction.used_values().filter(|&value| live.insert(value)).map(|value| (index, value)));
        }
        deaths.sort_by_key(|&(index, _)| index);
        let mut deaths = deaths.as_slice();
        for (index, instruction) in block.instructions.iter().enumerate() {
            let dying = deaths.split_off(..deaths.partition_point(|&(death, _)| death <= index)).unwrap_or_default();
            self.instruction(instruction, dying, self.cfg[id].is_cold);
            self.position += 1;
        }
        self.ends.push(self.state.clone());
        Block { phis: Vec::new(), instructions: std::mem::take(&mut self.output) }
    }

    fn enter(&mut self, id: BlockId) {
        let (predecessors, live) = (&self.cfg[id].predecessors, &self.liveness.live_in[id.0 as usize]);
        let forward = predecessors.iter().enumerate().filter(|&(_, &predecessor)| predecessor < id);
        let Some((way, chosen)) = forward.clone().min_by_key(|&(_, &predecessor)| self.cfg[predecessor].is_cold) else {
            return;
        };
        let before = self.ends[chosen.0 as usize].clone();
        self.state = before.clone();
        for (register, value) in before.held() {
            if !live.contains(value) {
                self.state.vacate(register);
            } else if forward
                .clone()
                .any(|(_, other)| !self.cfg[*other].is_cold && !self.ends[other.0 as usize].is_in_memory(value))
            {
                self.state.saved &= !register.bit();
            }
        }
        if self.cfg.latch(id).is_some() {
            return self.enter_loop(id, &before);
        }
        for phi in &self.program[id].phis {
            let hint = phi.inputs[way].value().and_then(|input| before.register_of(input));
            let inherited = hint.filter(|register| self.state.occupied & register.bit() == 0);
            if let Some(register) = inherited.or_else(|| self.free_register(phi.result, None)) {
                self.assign(register, phi.result, false);
            }
        }
    }

    /// Gives the registers to the values that the loop wants most. What does not change in it is saved beforehand.
    fn enter_loop(&mut self, header: BlockId, before: &State) {
        let (span, phis) = (self.loop_span(header), &self.program[header].phis);
        let demand = |value: ValueId| self.liveness.wanted_within(value, &span).len();
        let invariants =
            self.liveness.live_in[header.0 as usize].iter().map(|value| (2 * demand(value), value, Some(value)));
        let carried = phis.iter().map(|phi| (4 * demand(phi.result) + 1, phi.result, phi.inputs[0].value()));
        let mut candidates: Vec<_> = invariants.filter(|&(demand, ..)| demand > 0).chain(carried).collect();
        candidates.sort_by_key(|&(demand, ..)| std::cmp::Reverse(demand));

        let has_calls = self.liveness.has_hot_call_within(&span);
        let usable = if has_calls { self.registers.preserved } else { u64::MAX };
        let spare = if has_calls { 0 } else { WORKING_REGISTERS };
        let mut room = [self.registers.ints, self.registers.floats]
            .map(|class| (class & usable).count_ones().saturating_sub(spare));
        candidates.retain(|&(_, value, _)| {
            let room = &mut room[usize::from(self.program.is_float[value.0 as usize])];
            room.checked_sub(1).inspect(|&left| *room = left).is_some()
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
                self.last_register[value.0 as usize] = Some(register);
                false
            });
        }
    }

    fn instruction(&mut self, instruction: &Instruction, dying: &[(usize, ValueId)], is_cold: bool) {
        let dies = |value: ValueId| dying.iter().any(|&(_, dead)| dead == value);
        let is_call = matches!(instruction.kind, Kind::Call | Kind::CallCompiled(_));
        if !is_cold && !is_call {
            instruction
                .argument_values()
                .filter(|&value| !dies(value))
                .for_each(|value| self.give_second_chance(value, instruction));
        }
        let arguments = instruction.arguments.iter().map(|&place| self.state.resolve(place)).collect();
        let first_register = instruction.argument_values().next().and_then(|value| self.state.register_of(value));
        let freed = dying
            .iter()
            .filter_map(|&(_, value)| self.state.register_of(value))
            .fold(0, |set, register| set | register.bit());
        if is_call {
            self.save_around_call(freed, is_cold);
        }
        let result = instruction.defined_value();
        if let Some(class) =
            result.map(|result| self.class_of(result)).filter(|class| class & (freed | !self.state.occupied) == 0)
            && let Some((_, register)) = self.victim(class)
        {
            self.evict(register);
        }
        let exit = instruction
            .exit
            .as_ref()
            .map(|(number, places)| (*number, places.iter().map(|&place| self.state.resolve(place)).collect()));
        self.state.occupied &= !freed;
        let result = result.map(|value| {
            let register = self.free_register(value, first_register).expect("a register has been freed");
            self.assign(register, value, false);
            Place::Register(register)
        });
        self.output.push(Instruction { result, arguments, exit, ..*instruction });
    }

    /// Brings a spilled argument back, if it is wanted again sooner than something that has a register.
    fn give_second_chance(&mut self, value: ValueId, user: &Instruction) {
        let distance = if self.state.register_of(value).is_some() { u32::MAX } else { self.distance(value) };
        if distance >= 1 << 24 {
            return;
        }
        let register = self.free_register(value, None).or_else(|| {
            let busy = user
                .argument_values()
                .filter_map(|argument| self.state.register_of(argument))
                .fold(0, |set, register| set | register.bit());
            let (_, register) = self.victim(self.class_of(value) & !busy).filter(|&(other, _)| other > distance)?;
            self.evict(register);
            Some(register)
        });
        if let Some(register) = register {
            self.assign(register, value, true);
            self.output.push(Instruction::copy(Place::Register(register), Place::Spill(value)));
        }
    }

    fn save_around_call(&mut self, dying: u64, is_cold: bool) {
        for (register, value) in
            self.state.held().filter(|(register, _)| (self.registers.preserved | dying) & register.bit() == 0)
        {
            let shelters = self.class_of(value) & self.registers.preserved & !self.state.occupied;
            let is_saved = self.state.saved & register.bit() != 0;
            match Register::all_in(shelters).next().filter(|_| !is_saved && (is_cold || self.distance(value) < 1 << 24))
            {
                Some(shelter) => {
                    self.output.push(Instruction::copy(Place::Register(shelter), Place::Register(register)));
                    self.state.vacate(register);
                    self.state.assign(shelter, value, false);
                }
                None => self.evict(register),
            }
        }
    }

    /// The moves that turn the state at the end of a block into the one that its successor starts with.
    fn edge(&self, from: BlockId, to: BlockId) -> Vec<Instruction> {
        let (end, start, live) =
            (&self.ends[from.0 as usize], &self.starts[to.0 as usize], &self.liveness.live_in[to.0 as usize]);
        let phis = Liveness::phi_inputs(self.program, self.cfg, from)
            .map(|(phi, input)| (start.resolve(Place::Value(phi)), end.resolve(input)));
        let loads = start
            .held()
            .filter(|&(_, value)| live.contains(value))
            .map(|(register, value)| (Place::Register(register), end.resolve(Place::Value(value))));
        let unsaved = end
            .held()
            .filter(|&(_, value)| live.contains(value) && start.is_in_memory(value) && !end.is_in_memory(value));
        let stores = unsaved.map(|(register, value)| (Place::Spill(value), Place::Register(register)));
        let is_float = |place: Place| match place {
            Place::Spill(value) => self.program.is_float[value.0 as usize],
            place => matches!(place, Place::Register(register) if register.is_float()),
        };
        moves::sequence(phis.chain(loads).chain(stores).collect(), |place| self.registers.spare(is_float(place)))
    }
}

/// Values whose intervals do not overlap share a slot.
fn assign_slots(blocks: Vec<Block>, program: &Program, liveness: &Liveness) -> Allocation {
    let results = blocks.iter().flat_map(|block| &block.instructions).filter_map(|instruction| instruction.result);
    let mut spilled: Vec<ValueId> =
        results.filter_map(|place| if let Place::Spill(value) = place { Some(value) } else { None }).collect();
    spilled.sort_unstable_by_key(|&value| (liveness.intervals[value.0 as usize].start, value));
    spilled.dedup();
    let (mut slots, mut busy_until) = (vec![0; liveness.intervals.len()], Vec::new());
    for value in spilled {
        let interval = &liveness.intervals[value.0 as usize];
        let slot = busy_until.iter().position(|&end| end <= interval.start).unwrap_or(busy_until.len());
        busy_until.resize(busy_until.len().max(slot + 1), 0);
        (busy_until[slot], slots[value.0 as usize]) = (interval.end, slot as u32);
    }
    Allocation {
        blocks,
        slots,
        slot_count: busy_until.len() as u32,
        outlives_call: false,
        is_float: program.is_float.clone(),
    }
}
