//! The back end's plan in the form that tools want: each instruction with its code, its origin and its values.

use std::ops::Range;

use crate::backend::Plan;
use crate::backend::anatomy::Mark;
use crate::backend::lir::{Instruction, Kind, Place, Register, ValueId};
use crate::ir::Origin;

/// Where a word is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Spot {
    Register(u8),
    Spill(u32),
    /// In the VM's frame, at so many bytes from the region's.
    Frame(i32),
    Constant(i64),
    /// Nowhere: the word is the address of such a place in the frame.
    FrameAddress(i32),
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub spot: Spot,
    /// What it was before allocation. A move has none.
    pub value: Option<ValueId>,
    /// What an exit adds to it.
    pub addend: i32,
}

#[derive(Default)]
pub struct Step {
    /// The jump that may end a block has none.
    pub kind: Option<Kind>,
    pub origin: Origin,
    pub result: Option<Operand>,
    pub arguments: Vec<Operand>,
    pub exit: Option<Exit>,
}

pub struct Exit {
    /// Counted from the compilation's first.
    pub site: usize,
    pub snapshot: u32,
    pub values: Vec<Operand>,
}

pub struct Block {
    pub steps: Range<usize>,
    pub successors: Vec<usize>,
}

/// A stretch of code. None is empty.
pub struct Stretch {
    pub span: Range<u32>,
    pub role: Role,
    /// The one that it is, or that it leads to or from.
    pub step: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// With the bytes that the stack holds beyond the frame.
    CallEntry(i32),
    /// In this block.
    Body(usize),
    Exit(usize),
}

pub struct Steps {
    pub list: Vec<Step>,
    pub blocks: Vec<Block>,
    /// Each value that flows into a phi, with that phi.
    pub flows: Vec<(ValueId, ValueId)>,
    /// In order, from the start of the code to that of its data.
    pub stretches: Vec<Stretch>,
}

impl Steps {
    pub fn new(plan: &Plan, first_exit: usize) -> Steps {
        let mut steps = Steps { list: Vec::new(), blocks: Vec::new(), flows: Vec::new(), stretches: Vec::new() };
        let mut origin = Origin::default();
        for id in plan.cfg.ids() {
            let (first, mut originals) = (steps.list.len(), plan.program.instructions[id.0].iter().peekable());
            for allocated in plan.allocation.instructions(id) {
                // A move is there for the instruction after it, if there is one.
                origin = originals.peek().and_then(|next| next.origin).unwrap_or(origin);
                let original = originals.next_if(|_| allocated.kind != Kind::Move);
                steps.list.push(Step { origin, ..describe(plan, original, allocated) });
            }
            steps.list.push(Step { origin, ..Step::default() });
            let successors = plan.cfg[id].successors.iter().map(|successor| successor.0 as usize).collect();
            steps.blocks.push(Block { steps: first..steps.list.len(), successors });
            for phi in &plan.program.phis[id.0] {
                steps.flows.extend(plan.program.values_in(phi.inputs).map(|input| (input, phi.result)));
            }
        }
        steps.stretches = steps.lay_out(&plan.marks, first_exit);
        steps
    }

    fn lay_out(&self, marks: &[(u32, Mark)], first_exit: usize) -> Vec<Stretch> {
        let exits = self.list.iter().enumerate().filter_map(|(index, step)| Some((step.exit.as_ref()?.site, index)));
        let exiting_steps: foldhash::HashMap<usize, usize> = exits.collect();
        let stretch = |pair: &[(u32, Mark)]| {
            let (role, step) = match pair[0].1 {
                Mark::CallEntry(pushed) => (Role::CallEntry(pushed), 0),
                Mark::Instruction(block, index) => {
                    (Role::Body(block.0 as usize), self.blocks[block.0 as usize].steps.start + index as usize)
                }
                Mark::Exit(number) => (Role::Exit(number - first_exit), exiting_steps[&(number - first_exit)]),
                Mark::Data => return None,
            };
            Some(Stretch { span: pair[0].0..pair[1].0, role, step }).filter(|stretch| !stretch.span.is_empty())
        };
        marks.windows(2).filter_map(stretch).collect()
    }

    pub fn code_bytes(&self) -> u32 {
        self.stretches.last().map_or(0, |stretch| stretch.span.end)
    }
}

fn describe(plan: &Plan, original: Option<&Instruction>, allocated: &Instruction) -> Step {
    let operand = |(before, after): (&Place, &Place)| {
        let spot = match *after {
            Place::Register(Register(number)) => Spot::Register(number),
            Place::Spill(value) | Place::Value(value) => Spot::Spill(plan.allocation.slots[value.0 as usize]),
            Place::Int(bits) | Place::Float(bits) => Spot::Constant(bits),
            Place::Frame(offset) => Spot::FrameAddress(offset),
        };
        Operand { spot, value: before.value(), addend: 0 }
    };
    let Plan { program, allocation, .. } = plan;
    let exit = allocated.exit.map(|site| {
        let exit = &allocation.exits[site as usize];
        let snapshot = program.snapshots[exit.snapshot as usize];
        let entries = program.entries[snapshot.entries].iter().zip(allocation.entries(program, exit));
        let values =
            entries.map(|(before, after)| Operand { addend: after.addend, ..operand((&before.place, &after.place)) });
        Exit { site: site as usize, snapshot: snapshot.number, values: values.collect() }
    });
    let after = &allocation.places[allocated.arguments];
    let before = original.map_or(after, |original| &program.places[original.arguments]);
    Step {
        kind: Some(allocated.kind),
        origin: Origin::default(),
        result: original.unwrap_or(allocated).result.as_ref().zip(allocated.result.as_ref()).map(operand),
        arguments: before.iter().zip(after).map(operand).collect(),
        exit,
    }
}

impl Step {
    /// The place in the VM's frame that it loads or stores a whole word at.
    pub fn frame_access(&self) -> Option<i32> {
        let (Kind::Load(width, address) | Kind::Store(width, address)) = self.kind? else { return None };
        match (self.arguments[0].spot, self.arguments[1].spot, width.bytes()) {
            (Spot::FrameAddress(offset), Spot::Constant(0), 8) => Some(offset + address.displacement),
            _ => None,
        }
    }
}
