//! Operators on numbers, and casts.

use spoor_vm::bytecode::{BinaryOp, CastType};
use spoor_vm::interp::Field::{A, B};
use spoor_vm::{Tag, TagSet};

use super::memory::helper;
use super::slots::Owner;
use super::values::Tagged;
use super::{Done, Translator};
use crate::ir::{Aliases, Condition, FloatOp, IntOp, NodeId, Odds, Op, Type, UnaryOp};
use crate::osr::Blueprint;
use crate::trace::helpers;

pub fn is_number(value: Tagged) -> bool {
    value.tags.is_within(TagSet::NUMBER)
}

impl Translator<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp) -> Done {
        if op == BinaryOp::Concat {
            return self.concatenate();
        } else if op == BinaryOp::Spaceship
            && let Some(pairs) = self.sunk_pairs()
        {
            let order = self.first_order(&pairs);
            return self.finish_scalar(Tag::Int, order);
        }
        let (left, right) = (self.input(A)?.value, self.input(B)?.value);
        let result = self.compute(self.index(), op, left, right, self.facts().result)?;
        self.finish(result, Owner::Itself)
    }

    /// The elements of two sunk lists of one length, as in `[$a->x, $a->y] <=> [$b->x, $b->y]`, if each pair is alike.
    /// A list equals itself even if it holds NAN.
    fn sunk_pairs(&self) -> Option<Vec<(Tagged, Tagged)>> {
        let list =
            |operand| self.state.sunk_in(self.slot_of(operand)?).filter(|sunk| sunk.blueprint == Blueprint::List);
        let (left, right) = (list(self.op().a)?, list(self.op().b)?);
        let are_alike = |&(left, right): &(Tagged, Tagged)| {
            (is_number(left) && is_number(right)) || (left.is(Tag::String) && right.is(Tag::String))
        };
        let pairs =
            (left.is_like(right) && left.node != right.node).then(|| std::iter::zip(&left.fields, &right.fields))?;
        pairs.map(|(left, right)| left.value().zip(right.value()).filter(are_alike)).collect()
    }

    /// The order of the first pair that is not equal.
    fn first_order(&mut self, pairs: &[(Tagged, Tagged)]) -> NodeId {
        let Some((&(left, right), others)) = pairs.split_first() else { return self.int(0) };
        let order = self.order(left, right);
        self.choose(order, Odds::Even, |_| [order], |translator| [translator.first_order(others)])[0]
    }

    /// `<=>` of two numbers or two strings.
    fn order(&mut self, left: Tagged, right: Tagged) -> NodeId {
        if left.is(Tag::String) {
            return helper!(self, compare_strings(left.payload, right.payload), Aliases::NONE);
        } else if left.is(Tag::Int) && right.is(Tag::Int) {
            let is_above = self.builder.compare(Condition::Less, right.payload, left.payload);
            let is_below = self.builder.compare(Condition::Less, left.payload, right.payload);
            return self.builder.binary(IntOp::Subtract, is_above, is_below);
        }
        // What is unordered counts as greater.
        let [is_below, is_at_most] =
            [Condition::Less, Condition::LessOrEqual].map(|condition| self.compare_numbers(condition, left, right));
        let (one, sum) = (self.int(1), self.builder.binary(IntOp::Add, is_below, is_at_most));
        self.builder.binary(IntOp::Subtract, one, sum)
    }

    /// The int that an operator would make of null, a bool, a digit or a whole float; or else the value as it is.
    fn as_operand(&mut self, op: BinaryOp, value: Tagged) -> Tagged {
        use BinaryOp::*;
        let is_arithmetic = matches!(op, Add | Subtract | Multiply | Divide | Modulo);
        if matches!(op, Modulo | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor) && value.may_be(Tag::Float) {
            return self.whole_number(value).unwrap_or(value);
        }
        let byte = value.payload_if(Tag::String).and_then(|string| self.known_byte(string));
        match byte {
            _ if !is_arithmetic => value,
            None if value.tags.is_within(TagSet::of(&[Tag::Null, Tag::Bool, Tag::Int])) => {
                self.tagged(Tag::Int, value.payload)
            }
            Some(byte) => {
                let (digit, is_digit) = self.as_digit(byte);
                self.guard(is_digit);
                self.tagged(Tag::Int, digit)
            }
            None => value,
        }
    }

    /// A number as an int. A fraction is the interpreter's, which deprecates losing it.
    pub(super) fn whole_number(&mut self, number: Tagged) -> Option<Tagged> {
        let int = is_number(number).then(|| self.int_of(number))??;
        let is_float = self.has_tag(number, Tag::Float);
        self.when(is_float, Odds::Even, |translator| {
            let float = translator.retag(number, Tag::Float.into()).payload;
            let back = translator.builder.unary(UnaryOp::IntToFloat, int.payload);
            let is_whole = translator.builder.compare(Condition::Equal, back, float);
            translator.guard(is_whole);
        });
        Some(int)
    }

    /// The result of an operator, with a count of its own. `seen` are those that it has had.
    pub(super) fn compute(
        &mut self,
        index: u32,
        op: BinaryOp,
        left: Tagged,
        right: Tagged,
        seen: TagSet,
    ) -> Option<Tagged> {
        use BinaryOp::*;
        let [left, right] = [left, right].map(|value| self.as_operand(op, value));
        let (are_ints, are_numbers) = (left.is(Tag::Int) && right.is(Tag::Int), is_number(left) && is_number(right));
        let overflows = are_ints
            && seen.has(Tag::Float)
            && self.facts_at(index).operands[1..3].iter().all(|tags| !tags.has(Tag::Float));
        match op {
            Equal | NotEqual | Identical | NotIdentical | Less | LessOrEqual | Greater | GreaterOrEqual => {
                let truth = self.relation(op, left, right)?;
                Some(self.tagged(Tag::Bool, truth))
            }
            Add | Subtract | Multiply if are_numbers && !overflows => Some(self.on_numbers(op, left, right, seen)),
            Divide if are_numbers => Some(self.on_numbers(op, left, right, seen)),
            Modulo | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor if are_ints => {
                let result = self.on_ints(op, left.payload, right.payload);
                Some(self.tagged(Tag::Int, result))
            }
            Power
                if are_numbers
                    && right.is(Tag::Int)
                    && self.builder.graph.constant(right.payload) == Some(2)
                    && !overflows =>
            {
                Some(self.on_numbers(Multiply, left, left, seen))
            }
            Power if are_ints && !overflows => {
                let power = self.int_power(left.payload, right.payload);
                Some(self.tagged(Tag::Int, power))
            }
            LogicalXor => {
                let [left, right] = [left, right].map(|value| self.truth(value));
                let differs = self.builder.binary(IntOp::Xor, left, right);
                Some(self.tagged(Tag::Bool, differs))
            }
            Power if are_numbers && (left.is(Tag::Float) || right.is(Tag::Float)) => {
                Some(self.float_power(left, right))
            }
            Spaceship if are_numbers || (left.is(Tag::String) && right.is(Tag::String)) => {
                let order = self.order(left, right);
                Some(self.tagged(Tag::Int, order))
            }
            Spaceship | Modulo | ShiftLeft | ShiftRight => self.operate(index, &[left, right], Tag::Int.into()),
            _ => self.operate(
                index,
                &[left, right],
                if are_numbers && op != Concat { TagSet::NUMBER } else { TagSet::MIXED },
            ),
        }
    }

    /// A result that is a float is the interpreter's.
    pub(super) fn int_power(&mut self, base: NodeId, exponent: NodeId) -> NodeId {
        let power = helper!(self, int_power(base, exponent), Aliases::NONE);
        let is_int = self.builder.compare_with(Condition::NotEqual, power, i64::MIN);
        self.guard(is_int);
        power
    }

    /// Zero to a negative power is the interpreter's.
    pub(super) fn float_power(&mut self, base: Tagged, exponent: Tagged) -> Tagged {
        let (base, exponent, zero) = (self.float_of(base), self.float_of(exponent), self.builder.float(0.0));
        let is_negative = self.builder.compare(Condition::Less, exponent, zero);
        self.when(is_negative, Odds::Even, |translator| {
            let is_zero = translator.builder.compare(Condition::Equal, base, zero);
            translator.guard_not(is_zero);
        });
        let power =
            self.builder.call(helpers::power as *const () as usize, &[base, exponent], Type::Float, Aliases::NONE);
        self.tagged(Tag::Float, power)
    }

    pub(super) fn float_of(&mut self, number: Tagged) -> NodeId {
        if number.is(Tag::Float) {
            return number.payload;
        }
        let is_int = self.has_tag(number, Tag::Int);
        let convert = |op: UnaryOp| move |translator: &mut Self| [translator.builder.unary(op, number.payload)];
        if self.builder.control.is_none() {
            return self.builder.float(0.0);
        }
        // The ints among an array's floats follow no pattern that a branch predictor could learn.
        if matches!(self.builder.graph.op(number.tag), Op::Load(_)) {
            let converted = self.builder.unary(UnaryOp::IntToFloat, number.payload);
            let converted = self.builder.unary(UnaryOp::FloatToBits, converted);
            let bits = self.builder.select(is_int, converted, number.payload);
            return self.builder.unary(UnaryOp::BitsToFloat, bits);
        }
        self.choose(is_int, Odds::Even, convert(UnaryOp::IntToFloat), convert(UnaryOp::BitsToFloat))[0]
    }

    /// Goes one way if two numbers are both ints, and the other with both as floats.
    pub(super) fn by_number_types(
        &mut self,
        left: Tagged,
        right: Tagged,
        on_ints: impl FnOnce(&mut Self, NodeId, NodeId) -> Tagged,
        on_floats: impl FnOnce(&mut Self, NodeId, NodeId) -> Tagged,
    ) -> Tagged {
        let (left_is_int, right_is_int) = (self.has_tag(left, Tag::Int), self.has_tag(right, Tag::Int));
        let are_ints = self.builder.binary(IntOp::And, left_is_int, right_is_int);
        self.choose_value(
            are_ints,
            Odds::Even,
            |translator| on_ints(translator, left.payload, right.payload),
            |translator| {
                let (left, right) = (translator.float_of(left), translator.float_of(right));
                on_floats(translator, left, right)
            },
        )
    }

    fn on_numbers(&mut self, op: BinaryOp, left: Tagged, right: Tagged, seen: TagSet) -> Tagged {
        let (int_op, float_op) = match op {
            BinaryOp::Add => (Some(IntOp::Add), FloatOp::Add),
            BinaryOp::Subtract => (Some(IntOp::Subtract), FloatOp::Subtract),
            BinaryOp::Multiply => (Some(IntOp::Multiply), FloatOp::Multiply),
            _ => (None, FloatOp::Divide),
        };
        let on_ints = |translator: &mut Self, left, right| {
            let Some(op) = int_op else { return translator.divide_ints(left, right, seen) };
            let snapshot = translator.redo();
            let result = translator.builder.checked(op, left, right, snapshot);
            translator.tagged(Tag::Int, result)
        };
        self.by_number_types(left, right, on_ints, |translator, left, right| {
            if float_op == FloatOp::Divide {
                let zero = translator.builder.float(0.0);
                let is_zero = translator.builder.compare(Condition::Equal, right, zero);
                translator.guard_not(is_zero);
            }
            let result = translator.builder.float_binary(float_op, left, right);
            translator.tagged(Tag::Float, result)
        })
    }

    /// `Op::Divide` or `Op::Remainder`. A divisor of zero, or the one case that overflows, is the interpreter's.
    pub(super) fn divide(&mut self, op: Op, dividend: NodeId, divisor: NodeId) -> NodeId {
        self.guard(divisor);
        if self.builder.range(divisor).low < 0 && self.builder.range(dividend).low == i64::MIN {
            let is_lowest = self.builder.compare_with(Condition::Equal, dividend, i64::MIN);
            self.guard_not(is_lowest);
        }
        if self.builder.control.is_none() { dividend } else { self.builder.divide(op, dividend, divisor) }
    }

    fn divide_ints(&mut self, left: NodeId, right: NodeId, seen: TagSet) -> Tagged {
        let remainder = self.divide(Op::Remainder, left, right);
        let as_float = |translator: &mut Self| {
            let [left, right] = [left, right].map(|int| translator.builder.unary(UnaryOp::IntToFloat, int));
            let quotient = translator.builder.float_binary(FloatOp::Divide, left, right);
            translator.tagged(Tag::Float, quotient)
        };
        let as_int = |translator: &mut Self| {
            let quotient = translator.divide(Op::Divide, left, right);
            translator.tagged(Tag::Int, quotient)
        };
        if seen == Tag::Int.into() {
            self.guard_not(remainder);
            return as_int(self);
        }
        self.choose_value(remainder, Odds::Even, as_float, as_int)
    }

    fn on_ints(&mut self, op: BinaryOp, left: NodeId, right: NodeId) -> NodeId {
        let op = match op {
            BinaryOp::Modulo => return self.divide(Op::Remainder, left, right),
            BinaryOp::BitAnd => IntOp::And,
            BinaryOp::BitOr => IntOp::Or,
            BinaryOp::BitXor => IntOp::Xor,
            _ => {
                let is_in_range = self.builder.compare_with(Condition::Below, right, 64);
                self.guard(is_in_range);
                if op == BinaryOp::ShiftLeft { IntOp::ShiftLeft } else { IntOp::ShiftRight }
            }
        };
        self.builder.binary(op, left, right)
    }

    pub(super) fn bit_not(&mut self) -> Done {
        let int = self.input(A)?.value.payload_if(Tag::Int)?;
        let result = self.builder.binary_with(IntOp::Xor, int, -1);
        self.finish_scalar(Tag::Int, result)
    }

    /// `(int)` of a number or a bool. A float that does not fit is the interpreter's.
    pub(super) fn int_of(&mut self, value: Tagged) -> Option<Tagged> {
        if !value.tags.is_within(TagSet::NUMBER | Tag::Bool) {
            return None;
        }
        let is_float = self.has_tag(value, Tag::Float);
        let truncate = |translator: &mut Self| {
            let float = translator.retag(value, Tag::Float.into()).payload;
            let (magnitude, limit) =
                (translator.builder.unary(UnaryOp::Absolute, float), translator.builder.float(i64::MAX as f64));
            let fits = translator.builder.compare(Condition::Less, magnitude, limit);
            translator.guard(fits);
            [translator.builder.unary(UnaryOp::FloatToInt, float)]
        };
        let [int] = self.choose(is_float, Odds::Even, truncate, |_| [value.payload]);
        Some(self.tagged(Tag::Int, int))
    }

    pub(super) fn cast(&mut self, to: CastType) -> Done {
        let input = self.input(A)?;
        let tag = match to {
            CastType::Int => Tag::Int,
            CastType::Float => Tag::Float,
            CastType::Bool => Tag::Bool,
            CastType::String => Tag::String,
            CastType::Array => Tag::Array,
            CastType::Object | CastType::Unset | CastType::Void => return None,
        };
        let value = input.value;
        let payload = match tag {
            _ if value.is(tag) => return self.finish(value, input.lender),
            Tag::Int if value.is(Tag::String) => Some(helper!(self, string_to_int(value.payload), Aliases::NONE)),
            Tag::Int => self.int_of(value).map(|int| int.payload),
            Tag::Float => is_number(value).then(|| self.float_of(value)),
            Tag::Bool => Some(self.truth(value)),
            Tag::String => value.payload_if(Tag::Int).map(|int| helper!(self, int_to_string(int), Aliases::NONE)),
            _ => None,
        };
        let result = match payload {
            Some(payload) => self.tagged(tag, payload),
            None => self.operate(self.index(), &[value], tag.into())?,
        };
        self.finish(result, Owner::Itself)
    }
}
