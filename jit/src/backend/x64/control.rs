//! The layout of blocks, and the instructions that test, jump, call and exit.

use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::operands::{Memory, Source, immediate, number};
use super::{ARGUMENT_REGISTERS, Emitter, RAX, RCX};
use crate::backend::anatomy::Mark;
use crate::backend::lir::{Instruction, Kind, Place, Register, Test, TestForm};
use crate::backend::moves;
use crate::ir::{BlockId, Cfg, Condition, IntOp, Width};

pub(super) struct Exit {
    label: DynamicLabel,
    number: usize,
    undo: Option<(IntOp, u8, Place)>,
}

/// A condition code, as the CPU numbers it. Its opposite differs in the last bit.
#[derive(Clone, Copy)]
struct Flags(u8);

impl Flags {
    const BELOW: Flags = Flags(2);
    const ABOVE_OR_EQUAL: Flags = Flags(3);
    const EQUAL: Flags = Flags(4);
    const NOT_EQUAL: Flags = Flags(5);
    const BELOW_OR_EQUAL: Flags = Flags(6);
    const ABOVE: Flags = Flags(7);
    const LESS: Flags = Flags(12);
    const GREATER_OR_EQUAL: Flags = Flags(13);
    const LESS_OR_EQUAL: Flags = Flags(14);
    const GREATER: Flags = Flags(15);

    fn negated_if(self, is_negated: bool) -> Flags {
        Flags(self.0 ^ u8::from(is_negated))
    }

    fn of_ints(Test { condition, is_swapped, .. }: Test) -> Flags {
        let (plain, swapped) = match condition {
            Condition::Equal => (Flags::EQUAL, Flags::EQUAL),
            Condition::NotEqual => (Flags::NOT_EQUAL, Flags::NOT_EQUAL),
            Condition::Less => (Flags::LESS, Flags::GREATER),
            Condition::LessOrEqual => (Flags::LESS_OR_EQUAL, Flags::GREATER_OR_EQUAL),
            Condition::Below => (Flags::BELOW, Flags::ABOVE),
            Condition::BelowOrEqual => (Flags::BELOW_OR_EQUAL, Flags::ABOVE_OR_EQUAL),
        };
        if is_swapped { swapped } else { plain }
    }
}

/// Emits the one of a family of instructions that goes with a condition code.
macro_rules! conditional {
    ($emitter:expr, $flags:expr, [$($code:literal $mnemonic:ident)*], $operands:tt) => {
        match $flags.0 {
            $($code => conditional!(@ $emitter, $mnemonic, $operands),)*
            _ => unreachable!("no test gives that code"),
        }
    };
    (@ $emitter:expr, $mnemonic:ident, ($($operands:tt)*)) => { asm!($emitter; $mnemonic $($operands)*) };
}

impl Emitter<'_> {
    /// Hot blocks in their order, then the cold ones. Empty ones are jumped through.
    pub(super) fn blocks(&mut self, cfg: &Cfg, first_exit: usize) {
        let blocks = &self.allocation.blocks;
        let is_empty =
            |id: BlockId| id.0 > 0 && blocks[id.0 as usize].instructions.is_empty() && cfg.latch(id).is_none();
        let destination = |mut id: BlockId| {
            while is_empty(id) {
                id = cfg[id].successors[0];
            }
            id
        };
        let mut order: Vec<BlockId> = cfg.ids().filter(|&id| !is_empty(id)).collect();
        order.sort_by_key(|&id| cfg[id].is_cold);
        let labels: Vec<DynamicLabel> = blocks.iter().map(|_| self.code.new_dynamic_label()).collect();
        let exit_counts = blocks
            .iter()
            .map(|block| block.instructions.iter().filter(|instruction| instruction.exit.is_some()).count());
        let first_exits: Vec<usize> =
            exit_counts.scan(first_exit, |next, count| Some(std::mem::replace(next, *next + count))).collect();

        for (index, &id) in order.iter().enumerate() {
            if cfg.latch(id).is_some() {
                self.code.align(16, 0x90);
            }
            asm!(self; =>labels[id.0 as usize]);
            self.next_exit = first_exits[id.0 as usize];
            let instructions = &blocks[id.0 as usize].instructions;
            for (index, instruction) in (0..).zip(instructions) {
                self.mark(Mark::Instruction(id, index));
                self.instruction(instruction);
            }
            let following = order.get(index + 1).copied();
            let mut targets = cfg[id].successors.iter().map(|&successor| destination(successor)).collect::<Vec<_>>();
            if let Some(Instruction { kind: Kind::Branch(test), arguments, .. }) = instructions.last() {
                let turns_round =
                    Some(targets[0]) == following || (cfg[targets[1]].is_cold && Some(targets[1]) != following);
                let flags = self.test(if turns_round { test.negated() } else { *test }, arguments);
                self.jump_if(flags, labels[targets.remove(usize::from(turns_round)).0 as usize]);
            }
            if let Some(Instruction { kind: Kind::Switch, arguments, .. }) = instructions.last() {
                let ways = cfg[id].jump_table.iter().map(|&way| labels[targets[way as usize].0 as usize]);
                self.switch(arguments[0], ways.collect());
            } else if let Some(target) = targets.pop().filter(|&target| Some(target) != following) {
                self.mark(Mark::Instruction(id, instructions.len() as u32));
                asm!(self; jmp =>labels[target.0 as usize]);
            }
        }
    }

    fn instruction(&mut self, Instruction { kind, result, arguments, .. }: &Instruction) {
        let to = if let Some(Place::Register(register)) = *result { number(register) } else { RAX };
        match *kind {
            Kind::Move => result.iter().for_each(|&result| self.copy(result, arguments[0])),
            Kind::Int(op) => self.int_operation(op, to, arguments[0], arguments[1]),
            Kind::Checked(op) => self.checked(op, to, arguments[0], arguments[1]),
            Kind::Divide | Kind::Remainder => self.divide(to, arguments[0], arguments[1], *kind == Kind::Remainder),
            Kind::Float(op) => self.float_operation(op, to, arguments[0], arguments[1]),
            Kind::Unary(op) => self.unary(op, to, arguments[0]),
            Kind::LoadAddress(address) | Kind::Load(_, address) | Kind::Store(_, address) => {
                let memory = self.memory(address, arguments[0], arguments[1]);
                match *kind {
                    Kind::Load(width, _) => self.load(width, to, memory),
                    Kind::Store(width, _) => self.store(width, memory, arguments[2], RCX),
                    _ => self.load_address(to, memory),
                }
            }
            Kind::Set(test) => {
                let flags = self.test(test, arguments);
                conditional!(self, flags, [2 setb 3 setae 4 sete 5 setne 6 setbe 7 seta 12 setl 13 setge 14 setle 15 setg], (al));
                asm!(self; movzx Rd(to), al);
            }
            Kind::Select(test) => self.select(test, to, arguments),
            Kind::ExitIf(test) => {
                let (flags, exit) = (self.test(test, arguments), self.exit(None));
                self.jump_if(flags, exit);
            }
            Kind::Exit => {
                let exit = self.exit(None);
                asm!(self; jmp =>exit);
            }
            Kind::Call => self.call(*result, arguments),
            Kind::CallCompiled(offset) => {
                let target = self.in_register(arguments[0], RAX);
                asm!(self; add r14, offset; call Rq(target); sub r14, offset);
            }
            // A return, so that the predictor's stack stays in step with the calls.
            Kind::TailCall => {
                let target = self.in_register(arguments[0], RAX);
                asm!(self; push Rq(target); ret);
            }
            Kind::Leave => {
                self.load_int(RAX, arguments[0]);
                let leave = self.pooled(self.stubs.leave as i64);
                asm!(self; jmp QWORD [=>leave]);
            }
            Kind::Branch(_) | Kind::Switch => {}
        }
    }

    fn switch(&mut self, index: Place, mut targets: Vec<DynamicLabel>) {
        let (index, table) = (self.in_register(index, RCX), self.code.new_dynamic_label());
        let default = targets.pop().expect("a table ends with its default");
        asm!(self; cmp Rq(index), targets.len() as i32; jae =>default; lea rax, [=>table]);
        asm!(self; movsxd rcx, DWORD [rax + Rq(index) * 4]; add rax, rcx; jmp rax);
        self.tables.push((table, targets));
    }

    fn jump_if(&mut self, flags: Flags, target: DynamicLabel) {
        conditional!(self, flags, [2 jb 3 jae 4 je 5 jne 6 jbe 7 ja 12 jl 13 jge 14 jle 15 jg], (=>target));
    }

    /// Sets the flags, and returns the code under which the test holds.
    fn test(&mut self, test: Test, arguments: &[Place]) -> Flags {
        let (left, right) = (arguments[0], arguments[test.arguments() - 1]);
        match test.form {
            TestForm::Floats => return self.compare_floats(test.condition, left, right).negated_if(test.is_negated),
            TestForm::Memory(width, address) => {
                let memory = self.memory(address, left, arguments[1]);
                self.compare_memory(width, memory, right);
            }
            TestForm::Ints | TestForm::Bits => {
                let left = self.in_register(left, RAX);
                match (test.form, immediate(right)) {
                    (TestForm::Bits, Some(mask)) => asm!(self; test Rq(left), mask),
                    (TestForm::Bits, None) => {
                        let right = self.in_register(right, RCX);
                        asm!(self; test Rq(left), Rq(right));
                    }
                    (_, Some(0)) => asm!(self; test Rq(left), Rq(left)),
                    (_, Some(small @ -128..=127)) => asm!(self; cmp Rq(left), BYTE small),
                    (_, Some(int)) => asm!(self; cmp Rq(left), int),
                    (_, None) => with_source!(self, self.source(right, RCX), (cmp Rq(left),) Rq ()),
                }
            }
        }
        Flags::of_ints(test).negated_if(test.is_negated)
    }

    fn compare_memory(&mut self, width: Width, memory: Memory, right: Place) {
        match (width, right, immediate(right)) {
            (Width::Byte, Place::Int(int), _) => with_memory!(self, memory, (cmp) BYTE (, int as i8)),
            (Width::Half, Place::Int(int), _) => with_memory!(self, memory, (cmp) WORD (, int as i16)),
            (Width::Word, Place::Int(int), _) => with_memory!(self, memory, (cmp) DWORD (, int as i32)),
            (_, _, Some(int)) => with_memory!(self, memory, (cmp) QWORD (, int)),
            _ => {
                let right = self.in_register(right, RCX);
                with_memory!(self, memory, (cmp) QWORD (, Rq(right)));
            }
        }
    }

    /// A NaN sets all three of zero, parity and carry, so orders are tested as "above", and equality needs two flags.
    fn compare_floats(&mut self, condition: Condition, left: Place, right: Place) -> Flags {
        let right = self.in_float_register(right);
        with_source!(self, self.source(left, RAX), (ucomisd Rx(right),) Rx ());
        match condition {
            Condition::Less | Condition::Below => Flags::ABOVE,
            Condition::LessOrEqual | Condition::BelowOrEqual => Flags::ABOVE_OR_EQUAL,
            Condition::Equal | Condition::NotEqual => {
                asm!(self; setne al; setp cl; or al, cl);
                Flags::EQUAL.negated_if(condition == Condition::NotEqual)
            }
        }
    }

    fn select(&mut self, test: Test, to: u8, arguments: &[Place]) {
        let (flags, choices) = (self.test(test, arguments), &arguments[test.arguments()..]);
        let keeps_first = choices[0] == Place::Register(Register(to));
        let (flags, kept, other) = if keeps_first {
            (flags.negated_if(true), choices[0], choices[1])
        } else {
            (flags, choices[1], choices[0])
        };
        let other = self.in_register(other, RCX);
        self.load_int(to, kept);
        conditional!(self, flags, [2 cmovb 3 cmovae 4 cmove 5 cmovne 6 cmovbe 7 cmova 12 cmovl 13 cmovge 14 cmovle 15 cmovg], (Rq(to), Rq(other)));
    }

    fn call(&mut self, result: Option<Place>, arguments: &[Place]) {
        let is_float = |place: Place| match place {
            Place::Register(register) => register.is_float(),
            Place::Spill(value) => self.allocation.is_float[value.0 as usize],
            _ => matches!(place, Place::Float(_)),
        };
        let (mut ints, mut floats) = (ARGUMENT_REGISTERS.into_iter(), Register::FIRST_FLOAT..);
        let pass = |&argument: &Place| {
            let register = if is_float(argument) { floats.next() } else { ints.next() };
            (Place::Register(Register(register.expect("helpers take their arguments in registers"))), argument)
        };
        // `rcx` carries an argument here, and no move is between two spill slots, so `rax` is the spare.
        let spare =
            |place: Place| if is_float(place) { super::REGISTERS.spare(true) } else { Place::Register(Register(RAX)) };
        let ordered = moves::sequence(arguments[1..].iter().map(pass).collect(), spare);
        ordered.iter().for_each(|instruction| self.instruction(instruction));
        with_source!(self, self.source(arguments[0], RAX), (call) Rq ());
        if let Some(result @ Place::Register(register)) = result {
            self.copy(result, Place::Register(Register(if register.is_float() { Register::FIRST_FLOAT } else { RAX })));
        }
    }

    /// The label of the current instruction's exit, which may first have an operation to do.
    pub(super) fn exit(&mut self, undo: Option<(IntOp, u8, Place)>) -> DynamicLabel {
        let label = self.code.new_dynamic_label();
        self.exits.push(Exit { label, number: self.next_exit, undo });
        self.next_exit += 1;
        label
    }

    pub(super) fn exit_stubs(&mut self) {
        let exit = self.pooled(self.stubs.exit as i64);
        for Exit { label, number, undo } in std::mem::take(&mut self.exits) {
            self.mark(Mark::Exit(number));
            asm!(self; =>label);
            undo.into_iter().for_each(|(op, register, operand)| self.apply(op, register, operand));
            asm!(self; mov eax, number as i32; jmp QWORD [=>exit]);
        }
    }
}
