//! The instructions that test, jump and call.

use dynasmrt::DynasmApi;

use super::operands::{Memory, Source, immediate};
use super::{Emitter, RAX, RDX, SCRATCH_FLOAT};
use crate::backend::code::{Code, Gap, Label, Linker, Target};
use crate::backend::emit::Encoder;
use crate::backend::lir::{Kind, Place, Register, Test, TestForm};
use crate::ir::{Condition, IntOp, Width};

/// The form of a jump is its condition code, or this.
const ALWAYS: u32 = 16;

/// Those that the makers' manuals recommend, by size.
const NO_OPERATIONS: [&[u8]; 9] = [
    &[],
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

/// A condition code, as the CPU numbers it. Its opposite differs in the last bit.
#[derive(Clone, Copy)]
pub(super) struct Flags(u8);

impl Flags {
    const OVERFLOW: Flags = Flags(0);
    const BELOW: Flags = Flags(2);
    const ABOVE_OR_EQUAL: Flags = Flags(3);
    const EQUAL: Flags = Flags(4);
    const NOT_EQUAL: Flags = Flags(5);
    const BELOW_OR_EQUAL: Flags = Flags(6);
    const ABOVE: Flags = Flags(7);
    const PARITY: Flags = Flags(10);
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

impl Linker for Emitter<'_> {
    const END: &'static [u8] = &[0x0f, 0x0b];

    #[inline]
    fn size(form: u32, reach: u32) -> u32 {
        if reach <= 126 { 2 } else { 5 + u32::from(form != ALWAYS) }
    }

    #[inline]
    fn link(bytes: &mut Vec<u8>, form: u32, size: u32, distance: i32) {
        let [first, second, third, fourth] = (distance - size as i32).to_le_bytes();
        match (form, size) {
            (ALWAYS, 2) => bytes.extend([0xeb, first]),
            (ALWAYS, _) => bytes.extend([0xe9, first, second, third, fourth]),
            (_, 2) => bytes.extend([0x70 | form as u8, first]),
            _ => bytes.extend([0x0f, 0x80 | form as u8, first, second, third, fourth]),
        }
    }

    fn pad(bytes: &mut Vec<u8>, count: u32) {
        (0..count / 8).for_each(|_| bytes.extend(NO_OPERATIONS[8]));
        bytes.extend(NO_OPERATIONS[count as usize % 8]);
    }
}

impl Encoder for Emitter<'_> {
    const WORK: Register = Register(RAX);
    const RETURN_ADDRESS_BYTES: i32 = 8;

    fn code(&mut self) -> &mut Code {
        &mut self.code
    }

    fn save_return_address(&mut self) {
        asm!(self; pop QWORD [r14 + self.job.assembler.stubs.return_address_offset]);
    }

    fn halt(&mut self) {
        asm!(self; int3);
    }

    fn copy(&mut self, to: Place, from: Place) {
        match to {
            Place::Register(register) if register.is_float() => self.load_float(register.number(), from),
            Place::Register(register) => self.load_int(register.0, from),
            Place::Spill(value) => {
                self.store(Width::Int, Memory::Based(super::RSP, self.job.spill_offset(value)), from, RAX)
            }
            _ => unreachable!("only registers and spill slots are written"),
        }
    }

    fn instruction(&mut self, kind: Kind, result: Register, arguments: &[Place]) {
        let to = result.number();
        match kind {
            Kind::Int(op) => self.int_operation(op, to, arguments[0], arguments[1]),
            Kind::Narrow(op) => self.in_place(op, true, to, arguments[0], arguments[1]),
            Kind::AndNot => self.and_not(to, arguments[0], arguments[1]),
            Kind::Divide | Kind::Remainder => self.divide(to, arguments[0], arguments[1], kind == Kind::Remainder),
            Kind::Float(_) | Kind::Own(_) => self.float_operation(kind, to, arguments[0], arguments[1]),
            Kind::Unary(op) => self.unary(op, to, arguments[0]),
            Kind::LoadAddress(address)
            | Kind::Load(_, address)
            | Kind::Store(_, address)
            | Kind::Update(_, _, address) => {
                let memory = self.memory(address, arguments[0], arguments[1]);
                match kind {
                    Kind::Load(width, _) => self.load(width, to, memory),
                    Kind::Store(width, _) => self.store(width, memory, arguments[2], RDX),
                    Kind::Update(op, width, _) => self.update(op, width, memory, arguments[2]),
                    _ => self.load_address(to, memory),
                }
            }
            Kind::Set(test) => {
                let flags = self.test(test, arguments);
                conditional!(self, flags, [2 setb 3 setae 4 sete 5 setne 6 setbe 7 seta 12 setl 13 setge 14 setle 15 setg], (al));
                asm!(self; movzx Rd(to), al);
            }
            Kind::Select(test) if result.is_float() => self.select_float(test, to, arguments),
            Kind::Select(test) => self.select(test, to, arguments),
            Kind::CallCompiled(offset) => {
                let target = self.in_register(arguments[0], RAX);
                asm!(self; add r14, offset; call Rq(target); sub r14, offset);
            }
            // A return, so that the predictor's stack stays in step with the calls.
            Kind::TailCall => {
                let target = self.in_register(arguments[0], RAX);
                asm!(self; push Rq(target); ret);
            }
            _ => unreachable!("{kind:?} has a method of its own"),
        }
    }

    fn checked(&mut self, op: IntOp, to: Register, left: Place, right: Place, overflow: Label) {
        self.in_place(op, false, to.0, left, right);
        self.jump_on(Flags::OVERFLOW, overflow);
    }

    fn jump_if(&mut self, test: Test, arguments: &[Place], target: Label) {
        let (TestForm::Floats, Condition::Equal | Condition::NotEqual) = (test.form, test.condition) else {
            let flags = self.test(test, arguments);
            return self.jump_on(flags, target);
        };
        self.compare_floats(arguments[0], arguments[1]);
        let (wants_equal, past) = ((test.condition == Condition::Equal) != test.is_negated, self.code.new_label());
        self.jump_on(Flags::PARITY, if wants_equal { past } else { target });
        self.jump_on(Flags::NOT_EQUAL.negated_if(wants_equal), target);
        self.code.leave(Gap::Label(past));
    }

    fn jump(&mut self, target: Label) {
        self.code.leave(Gap::Link { form: ALWAYS, target });
    }

    fn jump_through(&mut self, table: Label, length: u32, index: Place, default: Label) {
        let index = self.in_register(index, RDX);
        asm!(self; cmp Rq(index), length as i32);
        self.jump_on(Flags::ABOVE_OR_EQUAL, default);
        self.load_address(RAX, Memory::Relative(Target::Label(table)));
        asm!(self; movsxd rdx, DWORD [rax + Rq(index) * 4]; add rax, rdx; jmp rax);
    }

    fn jump_outside(&mut self, address: usize) {
        let Some(target) = self.near(address as i64) else {
            return asm!(self; mov rdx, QWORD address as i64; jmp rdx);
        };
        asm!(self; jmp DWORD 0);
        self.code.leave(Gap::Distance { back: 4, target });
    }

    fn call(&mut self, function: Place) {
        if let Place::Int(address) = function
            && let Some(target) = self.near(address)
        {
            asm!(self; call 0);
            return self.code.leave(Gap::Distance { back: 4, target });
        }
        let function = self.in_register(function, RAX);
        asm!(self; call Rq(function));
    }
}

impl Emitter<'_> {
    fn jump_on(&mut self, flags: Flags, target: Label) {
        self.code.leave(Gap::Link { form: flags.0.into(), target });
    }

    /// Sets the flags, and returns the code under which the test holds.
    fn test(&mut self, test: Test, arguments: &[Place]) -> Flags {
        let (left, right) = (arguments[0], arguments[test.arguments() - 1]);
        match test.form {
            TestForm::Floats => return self.test_floats(test.condition, left, right).negated_if(test.is_negated),
            TestForm::Memory(width, address) | TestForm::Update(width, address) => {
                let memory = self.memory(address, left, arguments[1]);
                match test.form {
                    TestForm::Memory(..) => self.compare_memory(width, memory, right),
                    _ => self.update(IntOp::Add, width, memory, right),
                }
            }
            TestForm::Ints | TestForm::Bits => {
                let left = self.in_register(left, RAX);
                match (test.form, immediate(right)) {
                    (TestForm::Bits, Some(mask @ 0..128)) => asm!(self; test Rb(left), mask as i8),
                    (TestForm::Bits, Some(mask)) => asm!(self; test Rq(left), mask),
                    (TestForm::Bits, None) => {
                        let right = self.in_register(right, RDX);
                        asm!(self; test Rq(left), Rq(right));
                    }
                    (_, Some(0)) => asm!(self; test Rq(left), Rq(left)),
                    // `dynasm!` has no short form of this one.
                    (_, Some(small @ -128..128)) => {
                        self.code.bytes.ops.extend([0x48 | left >> 3, 0x83, 0xf8 | left & 7, small as u8])
                    }
                    (_, Some(int)) => asm!(self; cmp Rq(left), int),
                    (_, None) => with_source!(self, self.source(right, RDX), (cmp Rq(left),) Rq QWORD ()),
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
                let right = self.in_register(right, RDX);
                with_memory!(self, memory, (cmp) QWORD (, Rq(right)));
            }
        }
    }

    /// The right one with the left, since a NaN sets all of zero, parity and carry: orders are then tested as "above".
    fn compare_floats(&mut self, left: Place, right: Place) {
        let right = self.in_float_register(right);
        with_source!(self, self.source(left, RAX), (ucomisd Rx(right),) Rx QWORD ());
    }

    fn test_floats(&mut self, condition: Condition, left: Place, right: Place) -> Flags {
        self.compare_floats(left, right);
        match condition {
            Condition::Less | Condition::Below => Flags::ABOVE,
            Condition::LessOrEqual | Condition::BelowOrEqual => Flags::ABOVE_OR_EQUAL,
            Condition::Equal | Condition::NotEqual => {
                asm!(self; setne al; setp dl; or al, dl);
                Flags::EQUAL.negated_if(condition == Condition::NotEqual)
            }
        }
    }

    fn select(&mut self, test: Test, to: u8, arguments: &[Place]) {
        let (flags, choices) = (self.test(test, arguments), &arguments[test.arguments()..]);
        let keeps_first = choices[0] == Place::Register(Register(to));
        let (kept, other) = (choices[usize::from(!keeps_first)], choices[usize::from(keeps_first)]);
        let (flags, other) = (flags.negated_if(keeps_first), self.in_register(other, RDX));
        self.load_int(to, kept);
        conditional!(self, flags, [2 cmovb 3 cmovae 4 cmove 5 cmovne 6 cmovbe 7 cmova 12 cmovl 13 cmovge 14 cmovle 15 cmovg], (Rq(to), Rq(other)));
    }

    /// Floats have no conditional move.
    fn select_float(&mut self, test: Test, to: u8, arguments: &[Place]) {
        let (flags, choices, chosen) =
            (self.test(test, arguments), &arguments[test.arguments()..], self.code.new_label());
        self.load_float(SCRATCH_FLOAT, choices[0]);
        self.jump_on(flags, chosen);
        self.load_float(SCRATCH_FLOAT, choices[1]);
        self.code.leave(Gap::Label(chosen));
        asm!(self; movaps Rx(to), Rx(SCRATCH_FLOAT));
    }
}
