//! Checks an allocation against its program, and shares no reasoning with the allocator.
//!
//! It works out which values each register and spill slot surely holds, on every path and through moves, phis, shared
//! slots and calls. Then:
//!
//! - moves aside, the instructions are the program's, in order;
//! - each argument, and each entry of a snapshot, is read from a place that holds its value;
//! - so nothing is kept across a C call in a register that the call may overwrite, and nothing at all across a call of
//!   compiled code;
//! - a value is written only to a slot that exists, or to a register of its class that may be allocated.

use super::Registers;
use super::allocate::Allocation;
use super::lir::{Instruction, Kind, Place, Program, Register};
use crate::ir::{BlockId, Cfg};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cell {
    Register(Register),
    Slot(u32),
}

/// Each cell with a value or a constant that it holds. One that a phi was given holds the phi and its input.
type Contents = Vec<(Cell, Place)>;

struct Checker<'a> {
    program: &'a Program,
    allocation: &'a Allocation,
    registers: &'a Registers,
    contents: Contents,
}

pub fn check(program: &Program, allocation: &Allocation, cfg: &Cfg, registers: &Registers) -> Result<(), String> {
    let mut checker = Checker { program, allocation, registers, contents: Vec::new() };
    // What is known only shrinks as more paths are found, so a flaw that shows early is a real one.
    let mut starts: Vec<Option<Contents>> = vec![None; cfg.blocks.len()];
    starts[0] = Some(Vec::new());
    let mut work = std::collections::BTreeSet::from([BlockId(0)]);
    while let Some(block) = work.pop_first() {
        checker.contents = starts[block.0 as usize].clone().unwrap_or_default();
        checker.block(block).map_err(|problem| format!("in block {}, {problem}", block.0))?;
        for &successor in &cfg[block].successors {
            let way = cfg[successor].predecessors.iter().position(|&predecessor| predecessor == block);
            let arriving = checker.through_phis(successor, way.unwrap_or_default());
            let start = &mut starts[successor.0 as usize];
            let size_before = start.as_ref().map(Vec::len);
            match start {
                Some(known) => known.retain(|fact| arriving.contains(fact)),
                None => *start = Some(arriving),
            }
            work.extend((start.as_ref().map(Vec::len) != size_before).then_some(successor));
        }
    }
    Ok(())
}

impl Checker<'_> {
    fn cell(&self, place: Place) -> Option<Cell> {
        match place {
            Place::Register(register) => Some(Cell::Register(register)),
            Place::Spill(value) => Some(Cell::Slot(self.allocation.slots[value.0 as usize])),
            _ => None,
        }
    }

    /// What reading a place gives.
    fn read(&self, place: Place) -> Vec<Place> {
        match self.cell(place) {
            Some(cell) => self.contents.iter().filter(|(holder, _)| *holder == cell).map(|&(_, held)| held).collect(),
            None => place.value().is_none().then_some(place).into_iter().collect(),
        }
    }

    fn is_float(&self, held: Place) -> bool {
        held.value().map_or(matches!(held, Place::Float(_)), |value| self.program.is_float[value.0 as usize])
    }

    fn write(&mut self, place: Option<Place>, values: &[Place], may_be_spare: bool) -> Result<(), String> {
        let fits = |cell: &Cell| match *cell {
            Cell::Slot(slot) => slot < self.allocation.slot_count,
            Cell::Register(register) => {
                let is_usable = (self.registers.ints | self.registers.floats) & register.bit() != 0
                    || (may_be_spare && self.registers.spares.contains(&register));
                is_usable && values.iter().all(|&value| self.is_float(value) == register.is_float())
            }
        };
        let cell = place.and_then(|place| self.cell(place)).filter(fits);
        let cell = cell.ok_or_else(|| format!("{place:?} cannot take {values:?}"))?;
        self.contents.retain(|&(holder, _)| holder != cell);
        self.contents.extend(values.iter().map(|&value| (cell, value)));
        Ok(())
    }

    fn block(&mut self, block: BlockId) -> Result<(), String> {
        let mut originals = self.program.instructions[block.0].iter();
        for instruction in self.allocation.instructions(block) {
            if instruction.kind == Kind::Move {
                self.write(instruction.result, &self.read(self.allocation.places[instruction.arguments][0]), true)?;
                continue;
            }
            let original = originals.next().filter(|original| self.have_same_shape(original, instruction));
            self.instruction(original.ok_or_else(|| format!("{instruction:?} is not the program's"))?, instruction)?;
        }
        originals.next().map_or(Ok(()), |missing| Err(format!("{missing:?} is missing")))
    }

    fn have_same_shape(&self, original: &Instruction, allocated: &Instruction) -> bool {
        let exit = allocated.exit.map(|exit| &self.allocation.exits[exit as usize]);
        let homes = exit.map_or(0, |exit| self.allocation.places[exit.homes].len());
        (original.kind, original.result.is_some(), original.exit)
            == (allocated.kind, allocated.result.is_some(), exit.map(|exit| exit.snapshot))
            && self.program.places[original.arguments].len() == self.allocation.places[allocated.arguments].len()
            && self.program.places[self.program.saved_by(original)].len() == homes
    }

    fn instruction(&mut self, original: &Instruction, allocated: &Instruction) -> Result<(), String> {
        let Registers { spares, preserved, .. } = *self.registers;
        // Any instruction but a move may work in the spare registers.
        self.contents.retain(|&(cell, _)| !spares.map(Cell::Register).contains(&cell));
        let (program, allocation) = (self.program, self.allocation);
        let homes = allocated.exit.map_or(&[][..], |exit| &allocation.places[allocation.exits[exit as usize].homes]);
        let wanted = program.places[original.arguments].iter().chain(&program.places[program.saved_by(original)]);
        for (&wanted, &place) in wanted.zip(allocation.places[allocated.arguments].iter().chain(homes)) {
            if !self.read(place).contains(&wanted) {
                return Err(format!("{place:?} does not hold {wanted:?} for {:?}", original.kind));
            }
        }
        self.contents.retain(|&(cell, held)| match (original.kind, cell) {
            (Kind::CallCompiled(_), _) => false,
            (Kind::Call, Cell::Register(register)) if preserved & register.bit() == 0 => false,
            // Copies from an earlier round of a loop are out of date.
            _ => Some(held) != original.result,
        });
        original.result.map_or(Ok(()), |result| self.write(allocated.result, &[result], false))
    }

    /// The contents on entering a block by one of its ways. All its phis take their values at once.
    fn through_phis(&self, block: BlockId, way: usize) -> Contents {
        let (phis, mut contents) = (&self.program.phis[block.0], Vec::new());
        for &(cell, held) in &self.contents {
            let is_replaced = phis.iter().any(|phi| Place::Value(phi.result) == held);
            contents.extend((!is_replaced).then_some((cell, held)));
            contents.extend(
                phis.iter()
                    .filter(|phi| self.program.places[phi.inputs][way] == held)
                    .map(|phi| (cell, Place::Value(phi.result))),
            );
        }
        contents
    }
}
