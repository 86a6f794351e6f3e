//! The operators that work on integers: `%`, the shifts and the bitwise ones.

use std::iter::zip;

use spoor_syntax::ast::BinaryOp;

use super::Number;
use crate::{Result, Str, Value, View, Vm};

impl Vm {
    pub(super) fn integer_operation(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
        if let (View::String(left), View::String(right)) = (left.view(), right.view()) {
            let (shorter, longer) = if left.len() <= right.len() { (left, right) } else { (right, left) };
            match op {
                BinaryOp::BitAnd => return Ok(combine_bytes(shorter, longer, |first, second| first & second)),
                BinaryOp::BitXor => return Ok(combine_bytes(shorter, longer, |first, second| first ^ second)),
                BinaryOp::BitOr => return Ok(combine_bytes(longer, shorter, |first, second| first | second)),
                _ => {}
            }
        }
        let Some(first) = self.integer_operand(left)? else { return self.unsupported_operands(op, left, right) };
        let Some(second) = self.integer_operand(right)? else { return self.unsupported_operands(op, left, right) };
        Ok(Value::from(match op {
            BinaryOp::BitAnd => first & second,
            BinaryOp::BitOr => first | second,
            BinaryOp::BitXor => first ^ second,
            BinaryOp::Modulo if second == 0 => return throw!(self, DivisionByZeroError, "Modulo by zero"),
            BinaryOp::Modulo => first.wrapping_rem(second),
            _ if second < 0 => return throw!(self, ArithmeticError, "Bit shift by negative number"),
            BinaryOp::ShiftLeft => first.unbounded_shl(second.min(64) as u32),
            _ => first >> second.min(63),
        }))
    }

    pub fn bit_not(&mut self, value: &Value) -> Result<Value> {
        match value.view() {
            View::Int(int) => Ok((!int).into()),
            View::Float(float) => Ok((!self.truncate_implicitly(float)?).into()),
            View::String(string) => Ok(combine_bytes(string, string, |byte, _| !byte)),
            _ => throw!(self, TypeError, "Cannot perform bitwise not on {}", value.value_name()),
        }
    }

    #[inline]
    fn integer_operand(&mut self, value: &Value) -> Result<Option<i64>> {
        match (self.numeric_operand(value)?, value.as_string()) {
            (None, _) => Ok(None),
            (Some(Number::Int(int)), _) => Ok(Some(int)),
            (Some(Number::Float(float)), None) => self.truncate_implicitly(float).map(Some),
            (Some(Number::Float(float)), Some(string)) => self.truncate_float_string(float, string).map(Some),
        }
    }
}

/// The result is as long as `base`.
fn combine_bytes(base: &Str, other: &Str, combine: impl Fn(u8, u8) -> u8) -> Value {
    if let ([first], [second, ..]) = (base.as_bytes(), other.as_bytes()) {
        return Str::byte(combine(*first, *second)).into();
    }
    let mut result = base.clone();
    zip(result.bytes_mut(), other.iter()).for_each(|(byte, &other)| *byte = combine(*byte, other));
    result.into()
}
