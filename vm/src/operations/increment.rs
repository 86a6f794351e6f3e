//! `++` and `--`.

use super::{Number, parse_numeric};
use crate::{Result, Str, Value, View, Vm};

const ONE: Number = Number::Int(1);
const NO_EFFECT: &str = "has no effect, this will change in the next major version of PHP";

impl Vm {
    pub fn increment(&mut self, value: &Value) -> Result<Value> {
        match (value.view(), as_number(value)) {
            (_, Some(number)) => Ok(number.plus(ONE).into()),
            (View::Null, _) => Ok(ONE.into()),
            (View::Bool(_), _) => warning!(self, "Increment on type bool {NO_EFFECT}").map(|()| value.clone()),
            (View::String(string), _) => {
                deprecated!(self, "Increment on non-numeric string is deprecated, use str_increment() instead")?;
                Ok(string.incremented().into())
            }
            _ => throw!(self, TypeError, "Cannot increment {}", value.type_name()),
        }
    }

    pub fn decrement(&mut self, value: &Value) -> Result<Value> {
        match (value.view(), as_number(value)) {
            (_, Some(number)) => return Ok(number.minus(ONE).into()),
            (View::Null | View::Bool(_), _) => warning!(self, "Decrement on type {} {NO_EFFECT}", value.type_name())?,
            (View::String(string), _) if string.is_empty() => {
                deprecated!(self, "Decrement on empty string is deprecated as non-numeric")?;
                return Ok((-1).into());
            }
            (View::String(_), _) => {
                deprecated!(self, "Decrement on non-numeric string has no effect and is deprecated")?
            }
            _ => return throw!(self, TypeError, "Cannot decrement {}", value.type_name()),
        }
        Ok(value.clone().or_null())
    }
}

fn as_number(value: &Value) -> Option<Number> {
    match value.view() {
        View::Int(int) => Some(Number::Int(int)),
        View::Float(float) => Some(Number::Float(float)),
        View::String(string) => parse_numeric(string),
        _ => None,
    }
}

impl Str {
    /// Counts up in letters and digits, so that "Az" becomes "Ba" and "zz" "aaa". Any other byte stops the carry.
    pub fn incremented(&self) -> Str {
        let mut next = self.clone();
        for byte in next.bytes_mut().iter_mut().rev() {
            match byte {
                b'z' | b'Z' => *byte -= 25,
                b'9' => *byte = b'0',
                _ => {
                    *byte += u8::from(byte.is_ascii_alphanumeric());
                    return next;
                }
            }
        }
        let carry = next.first().copied().filter(u8::is_ascii_alphabetic).unwrap_or(b'1');
        Str::concatenate(&[&[carry], &next])
    }
}
