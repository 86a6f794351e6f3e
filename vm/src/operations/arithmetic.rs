//! `+`, `-`, `*`, `/` and `**`.

use spoor_syntax::ast::BinaryOp;

use super::{Number, NumericPrefix};
use crate::{Array, Result, Value, View, Vm};

impl Number {
    #[inline(always)]
    pub fn plus(self, other: Number) -> Number {
        self.combine(other, i64::checked_add, |left, right| left + right)
    }

    #[inline(always)]
    pub fn minus(self, other: Number) -> Number {
        self.combine(other, i64::checked_sub, |left, right| left - right)
    }

    #[inline(always)]
    pub fn times(self, other: Number) -> Number {
        self.combine(other, i64::checked_mul, |left, right| left * right)
    }

    /// An int if both are and the exact result is one, and a float otherwise.
    #[inline(always)]
    fn combine(self, other: Number, exact: fn(i64, i64) -> Option<i64>, approximate: fn(f64, f64) -> f64) -> Number {
        if let (Number::Int(left), Number::Int(right)) = (self, other)
            && let Some(int) = exact(left, right)
        {
            return Number::Int(int);
        }
        Number::Float(approximate(self.to_float(), other.to_float()))
    }
}

/// By squaring. It goes on in floats from the step that overflows, which decides the last digits of the result.
pub fn int_power(mut base: i64, mut exponent: u64) -> Number {
    let mut product = 1i64;
    while exponent > 0 {
        if exponent % 2 == 1 {
            exponent -= 1;
            match product.checked_mul(base) {
                Some(next) => product = next,
                None => return Number::Float(product as f64 * base as f64 * (base as f64).powf(exponent as f64)),
            }
        } else {
            exponent /= 2;
            match base.checked_mul(base) {
                Some(square) => base = square,
                None => return Number::Float(product as f64 * (base as f64 * base as f64).powf(exponent as f64)),
            }
        }
    }
    Number::Int(product)
}

impl Vm {
    pub(super) fn arithmetic(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
        if let (BinaryOp::Add, View::Array(left), View::Array(right)) = (op, left.view(), right.view()) {
            return Ok(union(left, right).into());
        }
        let Some(first) = self.numeric_operand(left)? else { return self.unsupported_operands(op, left, right) };
        let Some(second) = self.numeric_operand(right)? else { return self.unsupported_operands(op, left, right) };
        let result = match op {
            BinaryOp::Add => first.plus(second),
            BinaryOp::Subtract => first.minus(second),
            BinaryOp::Multiply => first.times(second),
            BinaryOp::Divide => self.divide(first, second)?,
            _ => self.power(first, second)?,
        };
        Ok(result.into())
    }

    /// The value as arithmetic sees it, unless it refuses it.
    #[inline]
    pub fn numeric_operand(&mut self, value: &Value) -> Result<Option<Number>> {
        Ok(match value.view() {
            View::Int(int) => Some(Number::Int(int)),
            View::Float(float) => Some(Number::Float(float)),
            View::Null | View::Bool(_) => Some(Number::Int(value.to_bool().into())),
            View::String(string) => {
                let Some(prefix) = NumericPrefix::of(string) else { return Ok(None) };
                if !prefix.is_whole {
                    warning!(self, "A non-numeric value encountered")?;
                }
                Some(prefix.number)
            }
            _ => None,
        })
    }

    fn divide(&mut self, dividend: Number, divisor: Number) -> Result<Number> {
        if divisor.to_float() == 0.0 {
            return throw!(self, DivisionByZeroError, "Division by zero");
        }
        let exact = |left: i64, right: i64| (left.checked_rem(right)? == 0).then(|| left / right);
        Ok(dividend.combine(divisor, exact, |left, right| left / right))
    }

    fn power(&mut self, base: Number, exponent: Number) -> Result<Number> {
        if let (Number::Int(base), Number::Int(exponent @ 0..)) = (base, exponent) {
            return Ok(int_power(base, exponent as u64));
        }
        let (base, exponent) = (base.to_float(), exponent.to_float());
        if base == 0.0 && exponent < 0.0 {
            deprecated!(self, "Power of base 0 and negative exponent is deprecated")?;
        }
        Ok(Number::Float(base.powf(exponent)))
    }
}

fn union(left: &Array, right: &Array) -> Array {
    let mut union = left.clone();
    for (key, element) in right.entries().filter(|&(key, _)| !left.contains(key)) {
        union.insert_new(key, element);
    }
    union
}
