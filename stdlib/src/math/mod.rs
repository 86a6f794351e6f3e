//! [Mathematical functions](https://www.php.net/manual/en/ref.math.php).

pub mod base;
mod extremes;
mod float;
pub mod round;

use spoor_syntax::ast::BinaryOp;
use spoor_vm::prelude::*;

#[builtin(leaf, intrinsic = Abs)]
fn abs(num: Number) -> Number {
    match num {
        Number::Int(int) => int.checked_abs().map_or(Number::Float(-(int as f64)), Number::Int),
        Number::Float(float) => Number::Float(float.abs()),
    }
}

#[builtin(leaf, intrinsic = Intdiv)]
fn intdiv(vm: &mut Vm, num1: i64, num2: i64) -> Result<i64> {
    match num1.checked_div(num2) {
        Some(quotient) => Ok(quotient),
        None if num2 == 0 => throw!(vm, DivisionByZeroError, "Division by zero"),
        None => throw!(vm, ArithmeticError, "Division of PHP_INT_MIN by -1 is not an integer"),
    }
}

#[builtin(leaf, intrinsic = Pow, returns = "object|int|float")]
fn pow(vm: &mut Vm, num: &Value, exponent: &Value) -> Result<Value> {
    vm.binary(BinaryOp::Power, num, exponent)
}
