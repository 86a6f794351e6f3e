//! The full semantics of PHP's operators and conversions.
//!
//! The interpreter's slow paths, compiled code, constant folding and builtins all come here. No operand is a reference.

mod arithmetic;
mod bitwise;
mod coercion;
mod comparison;
mod concatenation;
mod conversion;
mod element;
mod float_text;
mod increment;
mod numeric;
#[cfg(test)]
mod tests;

use spoor_syntax::ast::BinaryOp;

pub use arithmetic::int_power;
pub use comparison::{compare_floats, compare_strings, strings_equal};
pub use conversion::{float_fits_int, float_to_int};
pub use element::{Fetch, KeyUse, Probe};
pub use float_text::{Digits, SHORTEST};
pub use numeric::{Number, NumericPrefix, is_numeric, parse_numeric, string_to_float, string_to_int};

use crate::{Result, Value, Vm};

impl Vm {
    /// Every binary operator, comparisons included.
    pub fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
        use BinaryOp::*;
        Ok(match op {
            Add | Subtract | Multiply | Divide | Power => self.arithmetic(op, left, right)?,
            Modulo | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor => self.integer_operation(op, left, right)?,
            Concat => self.concatenate(left, right)?.into(),
            LogicalXor => (self.to_condition(left)? != self.to_condition(right)?).into(),
            Equal => self.equal(left, right)?.into(),
            NotEqual => (!self.equal(left, right)?).into(),
            Identical => self.identical(left, right)?.into(),
            NotIdentical => (!self.identical(left, right)?).into(),
            Less => self.compare(left, right)?.is_lt().into(),
            LessOrEqual => self.compare(left, right)?.is_le().into(),
            // What cannot be compared is greater, so these swap their operands in order to be false for it.
            Greater => self.compare(right, left)?.is_lt().into(),
            GreaterOrEqual => self.compare(right, left)?.is_le().into(),
            Spaceship => (self.compare(left, right)? as i64).into(),
        })
    }

    #[cold]
    fn unsupported_operands<T>(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Result<T> {
        throw!(self, TypeError, "Unsupported operand types: {} {} {}", left.type_name(), op.symbol(), right.type_name())
    }
}
