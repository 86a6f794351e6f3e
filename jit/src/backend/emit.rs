//! From an allocation to code: all of that which is the same on every CPU.

use super::allocate::Allocation;
use super::anatomy::{Emitted, Mark};
use super::code::{Code, Gap, Label, Linker};
use super::layout::Layout;
use super::lir::{Instruction, Kind, Place, Program, Register, Test, ValueId};
use super::{Assembler, moves};
use crate::ir::{BlockId, Cfg, IntOp};

/// Of an innermost loop, so that it spans few of the lines that a CPU fetches.
const LOOP_ALIGNMENT: u32 = 32;

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub assembler: &'a Assembler,
    pub cfg: &'a Cfg,
    pub program: &'a Program,
    pub allocation: &'a Allocation,
    /// The number of the allocation's first exit.
    pub first_exit: usize,
}

impl Job<'_> {
    /// With a label for each block, and then for each exit.
    pub(super) fn new_code(&self) -> Code {
        Code::new(self.allocation.code.items.len(), (self.cfg.blocks.len() + self.allocation.exits.len()) as u32)
    }

    /// From the stack pointer.
    pub(super) fn spill_offset(&self, value: ValueId) -> i32 {
        8 * self.allocation.slots[value.0 as usize] as i32
    }
}

/// The instructions of a CPU. Any of them may overwrite the registers that are never allocated, unless it says otherwise.
pub(super) trait Encoder: Linker {
    /// An int register that is never allocated. It may be given as a result, and only a move between spill slots takes it.
    const WORK: Register;
    /// What a call puts on the stack.
    const RETURN_ADDRESS_BYTES: i32;

    fn code(&mut self) -> &mut Code;

    /// Moves the return address of `Op::CallCompiled` into the frame.
    fn save_return_address(&mut self);

    fn halt(&mut self);

    /// Leaves the spare registers alone.
    fn copy(&mut self, to: Place, from: Place);

    /// Any kind that has no method of its own.
    fn instruction(&mut self, kind: Kind, to: Register, arguments: &[Place]);

    /// Writes the result, and then jumps if it has overflowed.
    fn checked(&mut self, op: IntOp, to: Register, left: Place, right: Place, overflow: Label);

    fn jump_if(&mut self, test: Test, arguments: &[Place], target: Label);

    fn jump(&mut self, target: Label);

    /// The table has so many 32-bit distances from itself.
    fn jump_through(&mut self, table: Label, length: u32, index: Place, default: Label);

    /// Keeps [`Encoder::WORK`].
    fn jump_outside(&mut self, address: usize);

    /// Keeps the arguments.
    fn call(&mut self, function: Place);
}

/// An exit that first takes back a sum or a difference.
struct Undo {
    label: Label,
    exit: u32,
    inverse: IntOp,
    operands: [Place; 2],
}

struct Emission<'a, Cpu> {
    job: Job<'a>,
    cpu: Cpu,
    layout: Layout,
    undos: Vec<Undo>,
    /// By exit, whether anything jumps straight to it.
    is_direct: Vec<bool>,
    tables: Vec<(Label, Vec<Label>)>,
    moves: Vec<(Place, Place)>,
}

pub(super) fn emit<Cpu: Encoder>(job: Job<'_>, cpu: Cpu) -> Emitted {
    let (layout, is_direct) = (Layout::new(job.cfg, job.allocation), vec![false; job.allocation.exits.len()]);
    let mut emission =
        Emission { job, cpu, layout, undos: Vec::new(), is_direct, tables: Vec::new(), moves: Vec::new() };
    emission.mark(Mark::CallEntry(Cpu::RETURN_ADDRESS_BYTES));
    emission.cpu.save_return_address();
    let entry = emission.cpu.code().bytes.ops.len();
    emission.mark(Mark::Instruction(BlockId(0), 0));
    if job.assembler.debugging.halts {
        emission.cpu.halt();
    }
    let order = std::mem::take(&mut emission.layout.order);
    order.iter().enumerate().for_each(|(index, &block)| emission.block(block, order.get(index + 1).copied()));
    emission.exits();
    emission.data();
    std::mem::replace(emission.cpu.code(), Code::new(0, 0)).finish::<Cpu>(entry)
}

impl<Cpu: Encoder> Emission<'_, Cpu> {
    #[inline]
    fn mark(&mut self, mark: Mark) {
        if self.job.assembler.debugging.keeps_plan {
            self.cpu.code().leave(Gap::Mark(mark));
        }
    }

    fn successor(&self, block: BlockId, way: usize) -> BlockId {
        self.layout.destinations[self.job.cfg[block].successors[way].0 as usize]
    }

    fn exit_label(&mut self, exit: u32) -> Label {
        self.is_direct[exit as usize] = true;
        Label(self.job.cfg.blocks.len() as u32 + exit)
    }

    fn block(&mut self, id: BlockId, following: Option<BlockId>) {
        let Job { cfg, allocation, .. } = self.job;
        if self.layout.starts_loop[id.0 as usize] {
            self.cpu.code().leave(Gap::Align(LOOP_ALIGNMENT));
        }
        self.cpu.code().leave(Gap::Label(Label(id.0)));
        let (mut next, mut index) = (cfg.jump(id).map(|_| self.successor(id, 0)), 0);
        for instruction in allocation.instructions(id) {
            self.mark(Mark::Instruction(id, index));
            index += 1;
            let arguments = &allocation.places[instruction.arguments];
            match instruction.kind {
                Kind::Branch(test) => {
                    let [then, otherwise] = [0, 1].map(|way| self.successor(id, way));
                    let turns_round = Some(then) == following
                        || (Some(otherwise) != following && (cfg[otherwise].is_cold || otherwise <= id));
                    let (test, taken) = if turns_round { (test.negated(), otherwise) } else { (test, then) };
                    self.cpu.jump_if(test, arguments, Label(taken.0));
                    next = Some(if turns_round { then } else { otherwise });
                }
                Kind::Switch(table) => self.switch(id, table, arguments[0]),
                _ => self.instruction(instruction, arguments),
            }
        }
        if let Some(target) = next.filter(|&target| Some(target) != following) {
            self.mark(Mark::Instruction(id, index));
            self.cpu.jump(Label(target.0));
        }
    }

    fn switch(&mut self, block: BlockId, table: u32, index: Place) {
        let ways = self.job.program.jump_tables[table as usize].iter();
        let mut targets: Vec<Label> = ways.map(|&way| Label(self.successor(block, way as usize).0)).collect();
        let (default, table) = (targets.pop().expect("a table ends with its default"), self.cpu.code().new_label());
        self.cpu.jump_through(table, targets.len() as u32, index, default);
        self.tables.push((table, targets));
    }

    #[inline]
    fn instruction(&mut self, &Instruction { kind, result, exit, .. }: &Instruction, arguments: &[Place]) {
        let to = result.and_then(|result| result.register()).unwrap_or(Cpu::WORK);
        match (kind, result, exit) {
            (Kind::Move, Some(to), _) => self.cpu.copy(to, arguments[0]),
            (Kind::Checked(op), _, Some(exit)) => self.checked(op, to, [arguments[0], arguments[1]], exit),
            (Kind::ExitIf(test), _, Some(exit)) => {
                let label = self.exit_label(exit);
                self.cpu.jump_if(test, arguments, label);
            }
            (Kind::Exit, _, Some(exit)) => {
                let label = self.exit_label(exit);
                self.cpu.jump(label);
            }
            (Kind::Call, ..) => self.call(result, arguments),
            (Kind::Leave, ..) => {
                self.cpu.copy(Place::Register(Register(0)), arguments[0]);
                self.cpu.jump_outside(self.job.assembler.stubs.leave);
            }
            _ => self.cpu.instruction(kind, to, arguments),
        }
    }

    /// If the exit needs what the result overwrites, a sum or a difference is undone there, and else done aside.
    fn checked(&mut self, op: IntOp, to: Register, [left, right]: [Place; 2], exit: u32) {
        let (allocation, own) = (self.job.allocation, Place::Register(to));
        let (left, right) = if op.commutes() && right == own { (right, left) } else { (left, right) };
        let is_needed = allocation.places[allocation.exits[exit as usize].homes].contains(&own);
        if is_needed && left == own && right != own && op != IntOp::Multiply {
            let (label, inverse) =
                (self.cpu.code().new_label(), if op == IntOp::Add { IntOp::Subtract } else { IntOp::Add });
            self.undos.push(Undo { label, exit, inverse, operands: [left, right] });
            return self.cpu.checked(op, to, left, right, label);
        }
        let (work, label) = (if is_needed { Cpu::WORK } else { to }, self.exit_label(exit));
        self.cpu.checked(op, work, left, right, label);
        self.cpu.copy(own, Place::Register(work));
    }

    fn call(&mut self, result: Option<Place>, arguments: &[Place]) {
        let (program, registers) = (self.job.program, self.job.assembler.cpu.registers());
        let (mut ints, mut floats) = (registers.arguments.iter().copied(), Register::FIRST_FLOAT..);
        for &argument in &arguments[1..] {
            let register = if program.holds_float(argument) { floats.next() } else { ints.next() };
            self.moves.push((Place::Register(Register(register.expect("arguments fit the registers"))), argument));
        }
        // The spare int register may carry an argument.
        let spare = |place| if program.holds_float(place) { registers.spare(true) } else { Place::Register(Cpu::WORK) };
        moves::sequence(&mut self.moves, spare, |to, from| self.cpu.copy(to, from));
        self.cpu.call(arguments[0]);
        if let Some(result) = result {
            self.cpu.copy(
                result,
                Place::Register(Register(if program.holds_float(result) { Register::FIRST_FLOAT } else { 0 })),
            );
        }
    }

    /// Each goes to the shared routine with its number in the work register.
    fn exits(&mut self) {
        for Undo { label, exit, inverse, operands } in std::mem::take(&mut self.undos) {
            self.cpu.code().leave(Gap::Label(label));
            self.mark(Mark::Exit(self.job.first_exit + exit as usize));
            self.cpu.instruction(Kind::Int(inverse), operands[0].register().unwrap_or(Cpu::WORK), &operands);
            self.take_exit(exit);
        }
        for exit in 0..self.is_direct.len() as u32 {
            if self.is_direct[exit as usize] {
                let label = self.exit_label(exit);
                self.cpu.code().leave(Gap::Label(label));
                self.mark(Mark::Exit(self.job.first_exit + exit as usize));
                self.take_exit(exit);
            }
        }
    }

    fn take_exit(&mut self, exit: u32) {
        self.cpu.copy(Place::Register(Cpu::WORK), Place::Int((self.job.first_exit + exit as usize) as i64));
        self.cpu.jump_outside(self.job.assembler.stubs.exit);
    }

    fn data(&mut self) {
        self.mark(Mark::Data);
        let code = self.cpu.code();
        code.bytes.ops.extend(Cpu::END);
        for &(table, ref targets) in &self.tables {
            code.leave(Gap::Align(4));
            code.leave(Gap::Label(table));
            targets.iter().for_each(|&to| code.leave(Gap::Offset { from: table, to }));
        }
    }
}
