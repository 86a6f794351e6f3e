//! The shapes that passes and patterns look for, which chance alone would seldom make. Many are slightly off.

use spoor_jit::ir::IntOp::*;
use spoor_jit::ir::{Access, Alias, Condition, NodeId, Op, Type, UnaryOp, Width};

use super::{ARRAY, Generator, int, layout};

const WORD: i64 = 0xffff_ffff;

impl Generator {
    fn off_by(&mut self) -> i64 {
        self.pick(&[0, 0, 0, 0, 1, -1])
    }

    pub(super) fn int_idiom(&mut self, depth: u32) -> NodeId {
        let (mut value, other, count) = (self.int(depth), self.int(0), self.random.i64(1..32));
        match self.random.u8(..7) {
            0 => {
                let op = self.pick(&[Add, Subtract, Multiply, And, Or, Xor, ShiftLeft]);
                let result = self.binary(op, value, other);
                self.binary_with(And, result, WORD)
            }
            1 => {
                let (mask, rest) = (WORD + self.off_by(), 32 - count + self.off_by());
                value = self.binary_with(And, value, mask);
                let (upper, lower) =
                    (self.binary_with(ShiftLeft, value, count), self.binary_with(ShiftRight, value, rest));
                if self.random.bool() {
                    let upper = self.binary_with(And, upper, WORD);
                    return self.binary(Or, lower, upper);
                }
                let both = self.binary(Xor, upper, lower);
                self.binary_with(And, both, WORD)
            }
            2 => {
                let (rest, mask) = (64 - count + self.off_by(), (1 << count) - 1 + self.off_by());
                let (upper, lower) =
                    (self.binary_with(ShiftLeft, value, count), self.binary_with(ShiftRight, value, rest));
                let lower = self.binary_with(And, lower, mask);
                self.binary(Or, upper, lower)
            }
            3 => {
                let complement = self.binary_with(Xor, other, -1);
                self.binary(And, value, complement)
            }
            4 => {
                let (test, sides) = (
                    self.pick(&[Condition::Less, Condition::LessOrEqual]),
                    self.pick(&[[value, other], [other, value]]),
                );
                let condition = self.compare(test, value, other);
                self.graph.add(Op::Select, Type::Int, &[condition, sides[0], sides[1]])
            }
            5 => {
                let (inner, outer) = (
                    self.pick(&[Multiply, ShiftLeft, ShiftRight, ShiftRightUnsigned]),
                    self.pick(&[Add, Subtract, And, Or, Xor]),
                );
                let part = if self.random.bool() {
                    self.binary_with(inner, other, count)
                } else {
                    self.binary(inner, other, value)
                };
                if self.random.bool() { self.binary(outer, value, part) } else { self.binary(outer, part, value) }
            }
            _ => {
                let (size, divisor) = (self.random.i64(0..64), int(&mut self.random).saturating_abs().max(1));
                let shift = self.pick(&[ShiftRight, ShiftRightUnsigned]);
                let (operands, op) = (
                    [self.binary_with(shift, value, size), self.constant(divisor)],
                    self.pick(&[Op::Divide, Op::Remainder]),
                );
                self.pinned(op, Type::Int, &operands)
            }
        }
    }

    pub(super) fn float_choice(&mut self, depth: u32) -> NodeId {
        let (left, right) = (self.float(depth), self.float(0));
        let condition = if self.random.bool() { self.compare(Condition::Less, left, right) } else { self.condition(0) };
        let sides = self.pick(&[[left, right], [right, left]]);
        if self.random.bool() {
            return self.graph.add(Op::Select, Type::Float, &[condition, sides[0], sides[1]]);
        }
        let [then, otherwise] = sides.map(|side| self.unary(UnaryOp::FloatToBits, side));
        let bits = self.graph.add(Op::Select, Type::Int, &[condition, then, otherwise]);
        self.unary(UnaryOp::BitsToFloat, bits)
    }

    /// Changes memory in place, and perhaps branches on what comes out.
    pub(super) fn update(&mut self) {
        let width = self.pick(&[Width::Word, Width::Int]);
        let ((address, access), mut operand) = (self.place(width), self.int(0));
        let mut op = self.pick(&[Add, Add, Subtract, And, Or, Xor]);
        if width == Width::Word {
            // No carry may leave the word.
            let start = self.random.i64(1..3);
            let start = self.constant(start);
            self.pinned(Op::Store(access), Type::None, &[address, start]);
            let step = self.pick(&[1, -1]);
            (op, operand) = if self.random.bool() {
                (Add, self.constant(step))
            } else {
                (Xor, self.binary_with(And, operand, WORD))
            };
        }
        let old = self.pinned(Op::Load(access), Type::Int, &[address]);
        let new = self.binary(op, old, operand);
        self.pinned(Op::Store(access), Type::None, &[address, new]);
        if self.random.bool() {
            let (zero, test) = (self.constant(0), self.pick(&[Condition::Equal, Condition::NotEqual]));
            let condition = self.compare(test, new, zero);
            let other = self.branch(condition, true);
            self.store();
            self.merge(vec![other, self.path.clone()]);
        }
    }

    fn accumulate(&mut self, variable: usize, amount: NodeId) {
        let (op, value) = (self.pick(&[Add, Subtract]), self.path.variables[variable]);
        let [left, right] = if op == Add && self.random.bool() { [amount, value] } else { [value, amount] };
        self.path.variables[variable] = if self.random.u8(..4) == 0 {
            self.binary(op, left, right)
        } else {
            let snapshot = self.snapshot();
            self.pinned(Op::Checked(op), Type::Int, &[left, right, snapshot])
        };
    }

    pub(super) fn diamond(&mut self) {
        let floats = [self.first_float, self.path.variables.len() - 1];
        let [left, right] = floats.map(|index| self.path.variables[index]);
        let (is_float, truth) = (self.random.u8(..4) == 0, self.random.bool());
        let condition = if is_float { self.compare(Condition::Less, left, right) } else { self.condition(1) };
        let other = self.branch(condition, truth);
        let (variable, value) = (self.random.usize(..self.first_float), self.int(0));
        match self.random.bool() {
            true if is_float => self.path.variables[floats[0]] = right,
            true => self.path.variables[variable] = value,
            false => self.accumulate(variable, value),
        }
        self.merge(vec![other, self.path.clone()]);
    }

    /// A counted loop with no calls. It is tested before it is entered and at its end, as a translator would have it.
    pub(super) fn tight_loop(&mut self) {
        let (step, rounds) = (self.pick(&[1, 1, 1, -1, -1, 2, -3]), self.pick(&[2, 5, 9, 14, 23]));
        let first = match self.random.u8(..4) {
            0 => self.int(0),
            1 => self.small_int(0),
            _ => self.constant(if step > 0 { 0 } else { 24 }),
        };
        let any = self.int(0);
        let span = if self.random.bool() { self.constant(rounds) } else { self.binary_with(And, any, 15) };
        let (span, snapshot) = (self.binary_with(Multiply, span, step), self.snapshot());
        let limit = self.pinned(Op::Checked(Add), Type::Int, &[first, span, snapshot]);
        let test = self.pick(&[
            Condition::Less,
            Condition::Less,
            Condition::LessOrEqual,
            Condition::NotEqual,
            Condition::Below,
        ]);
        let goes_on = |generator: &mut Generator, counter: NodeId| {
            let [left, right] = if step > 0 { [counter, limit] } else { [limit, counter] };
            let condition = generator.compare(test, left, right);
            generator.branch(condition, true)
        };
        let (amount, length) = (self.int(0), self.small_int(0));
        let length = if self.random.bool() { self.binary_with(Add, length, 12) } else { self.constant(25) };
        let skipped = goes_on(self, first);

        let header = self.pinned(Op::Loop, Type::None, &[]);
        let (counter, carried) = (self.graph.add(Op::Phi, Type::Int, &[header, first]), self.first_float.min(3));
        let mut phis = self.path.variables[..carried].to_vec();
        phis.iter_mut().for_each(|phi| *phi = self.graph.add(Op::Phi, Type::Int, &[header, *phi]));
        self.path.variables[..carried].copy_from_slice(&phis);
        if self.random.bool() {
            let (flag, snapshot) =
                (self.load_from_frame(layout::VOLATILE + 7, Width::Byte, Alias::VOLATILE), self.snapshot());
            self.pinned(Op::GuardNot, Type::None, &[flag, snapshot]);
        }
        let only_counts = self.random.u8(..3) == 0;
        for variable in 0..carried {
            match self.random.u8(..if only_counts { 1 } else { 6 }) {
                0 => self.accumulate(variable, amount),
                1 => self.accumulate(variable, counter),
                2 => self.path.variables[variable] = phis[(variable + 1) % carried],
                3 => self.path.variables[variable] = self.int_idiom(0),
                4 => self.diamond(),
                _ => self.visit_element(variable, counter, length),
            }
        }
        let (stride, snapshot) = (self.constant(step), self.snapshot());
        let next = self.pinned(Op::Checked(Add), Type::Int, &[counter, stride, snapshot]);
        let mut done = goes_on(self, next);
        done.variables[self.first_float - 1] = self.pick(&[counter, next, done.variables[self.first_float - 1]]);
        self.graph.append_input(header, self.path.control);
        self.graph.append_input(counter, next);
        phis.iter().zip(&self.path.variables).for_each(|(&phi, &value)| self.graph.append_input(phi, value));
        self.merge(vec![skipped, done]);
    }

    fn visit_element(&mut self, variable: usize, counter: NodeId, length: NodeId) {
        let offset = self.off_by();
        let index = self.binary_with(Add, counter, offset);
        let (is_within, snapshot) = (self.compare(Condition::Below, index, length), self.snapshot());
        self.pinned(Op::Guard, Type::None, &[is_within, snapshot]);
        let index = self.binary_with(And, index, 127);
        let (address, access) =
            (self.binary(Add, self.frame, index), Access { offset: layout::ARRAY, width: Width::Byte, alias: ARRAY });
        let (element, low) = (
            self.pinned(Op::Load(access), Type::Int, &[address]),
            self.binary_with(And, self.path.variables[variable], 255),
        );
        self.pinned(Op::Store(access), Type::None, &[address, low]);
        self.accumulate(variable, element);
    }
}
