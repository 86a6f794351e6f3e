//! The instructions that test, jump and call.

use dynasmrt::DynasmApi;

use super::operands::logical_immediate;
use super::{Emitter, FRAME, LINK, SCRATCH};
use crate::backend::code::{Code, Label};
use crate::backend::emit::Encoder;
use crate::backend::lir::{Address, Kind, Place, Register, Test, TestForm};
use crate::ir::{Condition, IntOp, Width};

/// As the result of an instruction that sets the flags.
const DISCARD: u8 = 31;

/// A condition code, as the CPU numbers it. Its opposite differs in the last bit. `eq` is zero, so it stands for any.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Flags(u32);

impl Flags {
    const EQUAL: Flags = Flags(0);
    const NOT_EQUAL: Flags = Flags(1);
    const HIGHER_OR_SAME: Flags = Flags(2);
    const LOWER: Flags = Flags(3);
    const MINUS: Flags = Flags(4);
    const OVERFLOW: Flags = Flags(6);
    const HIGHER: Flags = Flags(8);
    const LOWER_OR_SAME: Flags = Flags(9);
    const GREATER_OR_EQUAL: Flags = Flags(10);
    const LESS: Flags = Flags(11);
    const GREATER: Flags = Flags(12);
    const LESS_OR_EQUAL: Flags = Flags(13);

    fn of(Test { form, condition, is_swapped, is_negated }: Test) -> Flags {
        let (plain, swapped) = match (condition, form) {
            (Condition::Equal, _) => (Flags::EQUAL, Flags::EQUAL),
            (Condition::NotEqual, _) => (Flags::NOT_EQUAL, Flags::NOT_EQUAL),
            // Neither holds of a NaN.
            (Condition::Less, TestForm::Floats) => (Flags::MINUS, Flags::GREATER),
            (Condition::LessOrEqual, TestForm::Floats) => (Flags::LOWER_OR_SAME, Flags::GREATER_OR_EQUAL),
            (Condition::Less, _) => (Flags::LESS, Flags::GREATER),
            (Condition::LessOrEqual, _) => (Flags::LESS_OR_EQUAL, Flags::GREATER_OR_EQUAL),
            (Condition::Below, _) => (Flags::LOWER, Flags::HIGHER),
            (Condition::BelowOrEqual, _) => (Flags::LOWER_OR_SAME, Flags::HIGHER_OR_SAME),
        };
        Flags(if is_swapped { swapped } else { plain }.0 ^ u32::from(is_negated))
    }
}

impl Encoder for Emitter<'_> {
    const WORK: Register = Register(SCRATCH[0]);
    const RETURN_ADDRESS_BYTES: i32 = 0;

    fn code(&mut self) -> &mut Code {
        &mut self.code
    }

    fn save_return_address(&mut self) {
        let address = Address { shift: 0, displacement: self.job.assembler.stubs.return_address_offset };
        let memory = self.memory(Width::Int, address, Place::Frame(0), Place::Int(0));
        self.store(Width::Int, memory, Place::Register(Register(LINK)));
    }

    fn halt(&mut self) {
        asm!(self; brk 0);
    }

    fn copy(&mut self, to: Place, from: Place) {
        match to {
            Place::Register(register) if register.is_float() => self.load_float(register.number(), from),
            Place::Register(register) => self.load_int(register.0, from),
            Place::Spill(value) => self.store(Width::Int, self.spill_slot(value), from),
            _ => unreachable!("only registers and spill slots are written"),
        }
    }

    fn instruction(&mut self, kind: Kind, result: Register, arguments: &[Place]) {
        let to = result.number();
        match kind {
            Kind::Int(op) => self.int_operation(op, to, arguments[0], arguments[1]),
            Kind::Narrow(op) => {
                let [left, right] = self.in_registers([arguments[0], arguments[1]]);
                self.on_registers(op, true, to, left, right);
            }
            Kind::AndNot => {
                let [kept, excluded] = self.in_registers([arguments[0], arguments[1]]);
                asm!(self; bic X(to), X(kept), X(excluded));
            }
            Kind::Own(own) => self.own_operation(own, to, arguments),
            Kind::Divide | Kind::Remainder => self.divide(to, arguments[0], arguments[1], kind == Kind::Remainder),
            Kind::Float(op) => self.float_operation(op, to, arguments[0], arguments[1]),
            Kind::Unary(op) => self.unary(op, to, arguments[0]),
            Kind::Load(width, address) | Kind::Store(width, address) | Kind::Update(_, width, address) => {
                let memory = self.memory(width, address, arguments[0], arguments[1]);
                match kind {
                    Kind::Load(..) => self.load(width, to, memory),
                    Kind::Update(op, ..) => _ = self.update(op, width, memory, arguments[2]),
                    _ => self.store(width, memory, arguments[2]),
                }
            }
            Kind::Set(test) => {
                self.test(test, arguments);
                asm!(self; csinc X(to), xzr, xzr, eq);
                self.amend(Flags::of(test.negated()).0 << 12);
            }
            Kind::Select(test) => {
                self.test(test, arguments);
                let [then, otherwise] = [0, 1].map(|index| arguments[test.arguments() + index]);
                if result.is_float() {
                    let [then, otherwise] = self.in_float_registers(then, otherwise);
                    asm!(self; fcsel D(to), D(then), D(otherwise), eq);
                } else {
                    let [then, otherwise] = self.in_registers([then, otherwise]);
                    asm!(self; csel X(to), X(then), X(otherwise), eq);
                }
                self.amend(Flags::of(test).0 << 12);
            }
            Kind::CallCompiled(offset) => {
                let target = self.in_register(arguments[0], SCRATCH[0]);
                self.add_constant(FRAME, FRAME, offset.into(), SCRATCH[1]);
                asm!(self; blr X(target));
                self.add_constant(FRAME, FRAME, -i64::from(offset), SCRATCH[1]);
            }
            // A return, so that the predictor's stack stays in step with the calls.
            Kind::TailCall => {
                let target = self.in_register(arguments[0], SCRATCH[0]);
                asm!(self; ret X(target));
            }
            _ => unreachable!("{kind:?} has a method of its own"),
        }
    }

    fn checked(&mut self, op: IntOp, Register(to): Register, left: Place, right: Place, overflow: Label) {
        let left = self.in_register(left, SCRATCH[0]);
        if op != IntOp::Multiply {
            self.with_flags(op, to, left, right);
            return self.jump_on(Flags::OVERFLOW, overflow);
        }
        let (right, high) = (self.in_register(right, SCRATCH[1]), SCRATCH[2]);
        asm!(self; smulh X(high), X(left), X(right); mul X(to), X(left), X(right); cmp X(high), X(to), ASR 63);
        self.jump_on(Flags::NOT_EQUAL, overflow);
    }

    fn jump_if(&mut self, test: Test, arguments: &[Place], target: Label) {
        if test.form == TestForm::Floats {
            self.test(test, arguments);
            return self.jump_on(Flags::of(test), target);
        }
        let ((left, right), flags) = (self.tested_ints(test, arguments), Flags::of(test));
        let bit =
            if let Place::Int(mask) = right { (mask.count_ones() == 1).then(|| mask.trailing_zeros()) } else { None };
        match (test.form == TestForm::Bits, right, bit, flags) {
            (true, _, Some(bit), Flags::EQUAL) => asm!(self; tbz X(left), bit, 0),
            (true, _, Some(bit), _) => asm!(self; tbnz X(left), bit, 0),
            (false, Place::Int(0), _, Flags::EQUAL) => asm!(self; cbz X(left), 0),
            (false, Place::Int(0), _, Flags::NOT_EQUAL) => asm!(self; cbnz X(left), 0),
            (false, Place::Int(0), _, Flags::GREATER_OR_EQUAL) => asm!(self; tbz X(left), 63, 0),
            (false, Place::Int(0), _, Flags::LESS) => asm!(self; tbnz X(left), 63, 0),
            _ => {
                self.compare(test.form, left, right);
                return self.jump_on(flags, target);
            }
        }
        self.refer(target);
    }

    fn jump(&mut self, target: Label) {
        asm!(self; b 0);
        self.refer(target);
    }

    fn jump_through(&mut self, table: Label, length: u32, index: Place, default: Label) {
        let index = self.in_register(index, SCRATCH[2]);
        self.with_flags(IntOp::Subtract, DISCARD, index, Place::Int(length.into()));
        self.jump_on(Flags::HIGHER_OR_SAME, default);
        asm!(self; adr x16, 0);
        self.refer(table);
        asm!(self; ldrsw x17, [x16, X(index), LSL 2]; add x16, x16, x17; br x16);
    }

    fn jump_outside(&mut self, address: usize) {
        self.load_int(SCRATCH[1], Place::Int(address as i64));
        asm!(self; br X(SCRATCH[1]));
    }

    fn call(&mut self, function: Place) {
        let function = self.in_register(function, SCRATCH[0]);
        asm!(self; blr X(function));
    }
}

impl Emitter<'_> {
    fn jump_on(&mut self, flags: Flags, target: Label) {
        asm!(self; b.eq 0);
        self.amend(flags.0);
        self.refer(target);
    }

    /// The two sides of a test that is not of floats.
    fn tested_ints(&mut self, test: Test, arguments: &[Place]) -> (u8, Place) {
        let (TestForm::Memory(width, address) | TestForm::Update(width, address)) = test.form else {
            return (self.in_register(arguments[0], SCRATCH[0]), arguments[1]);
        };
        let memory = self.memory(width, address, arguments[0], arguments[1]);
        if let TestForm::Update(..) = test.form {
            return (self.update(IntOp::Add, width, memory, arguments[2]), Place::Int(0));
        }
        self.load(width, SCRATCH[0], memory);
        (SCRATCH[0], arguments[2])
    }

    fn compare(&mut self, form: TestForm, left: u8, right: Place) {
        match (form, logical_immediate(right)) {
            (TestForm::Bits, Some(bits)) => asm!(self; tst X(left), bits),
            (TestForm::Bits, None) => {
                let right = self.in_register(right, SCRATCH[1]);
                asm!(self; tst X(left), X(right));
            }
            _ => self.with_flags(IntOp::Subtract, DISCARD, left, right),
        }
    }

    /// Sets the flags.
    fn test(&mut self, test: Test, arguments: &[Place]) {
        if test.form == TestForm::Floats {
            let [left, right] = self.in_float_registers(arguments[0], arguments[1]);
            return asm!(self; fcmp D(left), D(right));
        }
        let (left, right) = self.tested_ints(test, arguments);
        self.compare(test.form, left, right);
    }
}
