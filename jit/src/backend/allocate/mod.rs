//! Register allocation: a linear scan that splits a value's life wherever it pays, after Traub, Holloway and Smith's
//! second-chance binpacking.
//!
//! The scan carries what each register holds. A value that is pushed out goes to its spill slot, and gets another chance
//! at its next use; the victim is the one wanted furthest ahead. Each block starts from the state of its hottest
//! predecessor, and the other edges pay for the difference, so a cold path costs the hot one nothing, calls included.
//! Phis are coalesced by preference rather than by merging intervals.

mod edges;
mod state;

use std::ops::Range;

use state::State;

use super::Registers;
use super::lir::{Entry, Instruction, Kind, Place, Program, Register, Span, ValueId};
use super::liveness::{Liveness, positions};
use crate::ir::{BlockId, Cfg, Groups};

/// In the place of a slot, for a value that is never read from one.
const NO_SLOT: u32 = u32::MAX;
/// Added to the distance of a value that is next wanted outside the loop.
const FAR: u32 = 1 << 24;

pub struct Allocation {
    /// The instructions of each block, and then the moves that end each.
    pub code: Groups<Instruction>,
    pub places: Vec<Place>,
    pub exits: Vec<Exit>,
    /// The spill slot of each value that needs one.
    pub slots: Vec<u32>,
    pub slot_count: u32,
    /// Whether a value is alive across a call to compiled code, which would overwrite it wherever it is.
    pub outlives_call: bool,
    blocks: u32,
}

/// Instructions share one if they have the same snapshot, and its values have not moved.
#[derive(Clone, Copy)]
pub struct Exit {
    pub snapshot: u32,
    /// The place of each of its values.
    pub homes: Span,
}

impl Allocation {
    /// Without the saving of values that are never read back.
    #[inline]
    pub fn instructions(&self, block: BlockId) -> impl Iterator<Item = &Instruction> {
        let is_idle = |result| matches!(result, Some(Place::Spill(value)) if self.slots[value.0 as usize] == NO_SLOT);
        self.code[block.0]
            .iter()
            .chain(&self.code[self.blocks + block.0])
            .filter(move |instruction| !is_idle(instruction.result))
    }

    /// Those of an exit's snapshot, with each value in its place.
    pub fn entries<'a>(&'a self, program: &'a Program, exit: &Exit) -> impl ExactSizeIterator<Item = Entry> + use<'a> {
        let mut homes = self.places[exit.homes].iter();
        program.entries[program.snapshots[exit.snapshot as usize].entries].iter().map(move |&entry| Entry {
            place: entry.place.value().and_then(|_| homes.next().copied()).unwrap_or(entry.place),
            ..entry
        })
    }

    /// Values whose intervals do not overlap share a slot.
    fn assign_slots(&mut self, liveness: &Liveness) {
        let mut spilled = Vec::new();
        for place in &self.places {
            if let Place::Spill(value) = *place
                && std::mem::replace(&mut self.slots[value.0 as usize], 0) == NO_SLOT
            {
                spilled.push((liveness.intervals[value.0 as usize].start, value));
            }
        }
        spilled.sort_unstable();
        let mut busy_until = Vec::new();
        for (start, value) in spilled {
            let slot = busy_until.iter().position(|&end| end <= start).unwrap_or(busy_until.len());
            busy_until.resize(busy_until.len().max(slot + 1), 0);
            (busy_until[slot], self.slots[value.0 as usize]) = (liveness.intervals[value.0 as usize].end, slot as u32);
        }
        self.slot_count = busy_until.len() as u32;
    }
}

pub fn allocate(program: &Program, cfg: &Cfg, registers: &Registers) -> Allocation {
    let (liveness, blocks, size) = (Liveness::new(program, cfg), cfg.blocks.len(), program.instructions.items.len());
    let output = Allocation {
        code: Groups::with_capacity(2 * blocks, size + size / 2),
        places: Vec::with_capacity(program.places.len() + size),
        exits: Vec::with_capacity(program.snapshots.len()),
        slots: vec![NO_SLOT; program.is_float.len()],
        slot_count: 0,
        outlives_call: liveness.outlives_call,
        blocks: blocks as u32,
    };
    let mut scan = Scan {
        program,
        cfg,
        registers,
        liveness: &liveness,
        values: vec![Notes::default(); program.is_float.len()],
        latest_exits: vec![None; program.snapshots.len()],
        starts: Vec::with_capacity(blocks),
        ends: Vec::with_capacity(blocks),
        state: State::EMPTY,
        position: 0,
        innermost_loop: 0..0,
        output,
    };
    scan.find_phis();
    cfg.ids().for_each(|block| scan.block(block));
    let mut moves = Vec::new();
    for block in cfg.ids() {
        scan.edge(block, &mut moves);
        scan.output.code.close();
    }
    scan.output.assign_slots(&liveness);
    scan.output
}

/// Of a value.
#[derive(Clone, Copy, Default)]
struct Notes {
    /// The phi that it most often flows into, with the depth of the loops where it does.
    phi: Option<(u32, ValueId)>,
    preferred: Option<Register>,
    /// A block that starts with it alive.
    live_at: Option<BlockId>,
}

struct Scan<'a> {
    program: &'a Program,
    cfg: &'a Cfg,
    registers: &'a Registers,
    liveness: &'a Liveness,
    values: Vec<Notes>,
    /// By snapshot.
    latest_exits: Vec<Option<u32>>,
    starts: Vec<State>,
    ends: Vec<State>,
    state: State,
    position: u32,
    innermost_loop: Range<u32>,
    output: Allocation,
}

impl Scan<'_> {
    fn find_phis(&mut self) {
        for (from, (to, way)) in self.cfg.ids().filter_map(|block| Some((block, self.cfg.jump(block)?))) {
            let depth = if self.cfg[from].is_cold { 0 } else { 1 + self.cfg[from].loop_depth };
            for (phi, input) in self.program.phi_inputs(to, way).filter_map(|(phi, input)| Some((phi, input.value()?)))
            {
                let known = &mut self.values[input.0 as usize].phi;
                *known = (*known).max(Some((depth, phi)));
            }
        }
    }

    fn phi_of(&self, value: ValueId) -> Option<ValueId> {
        self.values[value.0 as usize].phi.map(|(_, phi)| phi)
    }

    #[inline]
    fn class_of(&self, value: ValueId) -> u64 {
        if self.program.is_float[value.0 as usize] { self.registers.floats } else { self.registers.ints }
    }

    fn loop_span(&self, header: BlockId) -> Range<u32> {
        positions(self.program, header).start
            ..self.cfg.latch(header).map_or(0, |latch| positions(self.program, latch).end)
    }

    /// How far ahead a value is wanted, going round the loop before leaving it.
    fn distance(&self, value: ValueId) -> u32 {
        let (position, around) = (self.position, &self.innermost_loop);
        let next = self.liveness.wanted_within(value, &(position + 1..u32::MAX)).first().copied();
        let interval = &self.liveness.intervals[value.0 as usize];
        let is_invariant = interval.start + 1 < around.start && interval.end >= around.end;
        match next {
            Some(next) if around.contains(&next) || around.is_empty() => next - position,
            _ => match self.liveness.wanted_within(value, around).first().filter(|_| is_invariant) {
                Some(first) => around.end.saturating_sub(position) + first - around.start,
                None => next.map_or(u32::MAX, |next| next - position + FAR),
            },
        }
    }

    /// A free register for a value: a hinted one if it can be, and one that calls keep if it lives across any.
    fn free_register(&self, value: ValueId, hint: Option<Register>) -> Option<Register> {
        let free = self.class_of(value) & !self.state.occupied;
        let is_free = |register: &Register| free & register.bit() != 0;
        let heirs = std::iter::successors(Some(value), |&value| self.phi_of(value)).take(4);
        heirs.filter_map(|value| self.values[value.0 as usize].preferred).find(is_free).or_else(|| {
            let life = self.position + 1..self.liveness.intervals[value.0 as usize].end.saturating_sub(1);
            let crosses_call = self.liveness.has_hot_call_within(&life);
            let fitting = free & if crosses_call { self.registers.preserved } else { !self.registers.preserved };
            let hint =
                hint.filter(|hint| is_free(hint) && (!crosses_call || fitting == 0 || fitting & hint.bit() != 0));
            hint.or_else(|| Register::all_in(if fitting != 0 { fitting } else { free }).next())
        })
    }

    fn assign(&mut self, register: Register, value: ValueId, is_saved: bool) {
        self.state.assign(register, value, is_saved);
        self.values[value.0 as usize].preferred.get_or_insert(register);
        if let Some(phi) = self.phi_of(value) {
            self.values[phi.0 as usize].preferred.get_or_insert(register);
        }
    }

    fn copy(&mut self, to: Place, from: Place) {
        let Allocation { code, places, .. } = &mut self.output;
        places.push(from);
        let arguments = Span::since(places.len() - 1, places);
        code.items.push(Instruction { kind: Kind::Move, result: Some(to), arguments, exit: None, origin: None });
    }

    fn evict(&mut self, register: Register) {
        if self.state.saved & register.bit() == 0 {
            self.copy(Place::Spill(self.state.holder(register)), Place::Register(register));
        }
        self.state.vacate(register);
    }

    /// The register, among some, whose value is wanted last, and how far ahead that is.
    fn victim(&self, among: u64) -> Option<(u32, Register)> {
        let candidates = self.state.held().filter(|(register, _)| among & register.bit() != 0);
        candidates.map(|(register, value)| (self.distance(value), register)).max_by_key(|&(distance, _)| distance)
    }

    fn registers_of(&self, values: impl Iterator<Item = ValueId>) -> u64 {
        values.filter_map(|value| self.state.register_of(value)).fold(0, |set, register| set | register.bit())
    }

    fn block(&mut self, id: BlockId) {
        self.position = positions(self.program, id).start;
        self.innermost_loop = self.cfg[id].loop_header.map_or(0..0, |header| self.loop_span(header));
        self.enter(id);
        self.starts.push(self.state.clone());
        for instruction in &self.program.instructions[id.0] {
            self.instruction(instruction, self.cfg[id].is_cold);
            self.position += 1;
        }
        self.ends.push(self.state.clone());
        self.output.code.close();
    }

    /// Where some places of the program are now.
    #[inline]
    fn resolve(&mut self, places: Span) -> Span {
        let start = self.output.places.len();
        self.output.places.extend(self.program.places[places].iter().map(|&place| self.state.resolve(place)));
        Span::since(start, &self.output.places)
    }

    fn exit(&mut self, snapshot: u32) -> u32 {
        let homes = self.resolve(self.program.snapshots[snapshot as usize].values);
        let (Allocation { places, exits, .. }, latest) = (&mut self.output, &mut self.latest_exits[snapshot as usize]);
        if let Some(exit) = latest.filter(|&exit| places[exits[exit as usize].homes] == places[homes]) {
            places.truncate(homes.start as usize);
            return exit;
        }
        exits.push(Exit { snapshot, homes });
        *latest.insert(exits.len() as u32 - 1)
    }

    fn instruction(&mut self, instruction: &Instruction, is_cold: bool) {
        let (program, dying) = (self.program, self.liveness.deaths(self.position));
        let is_call = matches!(instruction.kind, Kind::Call | Kind::CallCompiled(_));
        for value in program.values_in(instruction.arguments).filter(|_| !is_cold && !is_call) {
            if self.state.register_of(value).is_none() && !dying.contains(&value) {
                self.give_second_chance(value, instruction);
            }
        }
        let (arguments, freed) = (self.resolve(instruction.arguments), self.registers_of(dying.iter().copied()));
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
        let exit = instruction.exit.map(|snapshot| self.exit(snapshot));
        self.state.occupied &= !freed;
        let result =
            result.map(|value| {
                // Working in place saves a move where instructions have two operands.
                let candidates = self.output.places[arguments]
                    .iter()
                    .skip(if let Kind::Select(test) = instruction.kind { test.arguments() } else { 0 });
                let hint = candidates.filter_map(Place::register).find(|register| freed & register.bit() != 0);
                let register = self.free_register(value, hint).expect("a register has been freed");
                if dying.first() != Some(&value) {
                    self.assign(register, value, false);
                }
                Place::Register(register)
            });
        self.output.code.items.push(Instruction { result, arguments, exit, ..*instruction });
    }

    /// Brings a spilled argument back, if it is wanted again sooner than something that has a register.
    fn give_second_chance(&mut self, value: ValueId, user: &Instruction) {
        let distance = self.distance(value);
        if distance >= FAR {
            return;
        }
        let register = self.free_register(value, None).or_else(|| {
            let busy = self.registers_of(self.program.values_in(user.arguments));
            let (_, register) = self.victim(self.class_of(value) & !busy).filter(|&(other, _)| other > distance)?;
            self.evict(register);
            Some(register)
        });
        if let Some(register) = register {
            self.assign(register, value, true);
            self.copy(Place::Register(register), Place::Spill(value));
        }
    }

    fn save_around_call(&mut self, dying: u64, is_cold: bool) {
        for register in Register::all_in(self.state.occupied & !self.registers.preserved & !dying) {
            let (value, is_saved) = (self.state.holder(register), self.state.saved & register.bit() != 0);
            let shelters = self.class_of(value) & self.registers.preserved & !self.state.occupied;
            match Register::all_in(shelters).next().filter(|_| !is_saved && (is_cold || self.distance(value) < FAR)) {
                Some(shelter) => {
                    self.copy(Place::Register(shelter), Place::Register(register));
                    self.state.vacate(register);
                    self.state.assign(shelter, value, false);
                }
                None => self.evict(register),
            }
        }
    }
}
