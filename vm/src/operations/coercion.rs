//! What a declared scalar type accepts without `strict_types`.
//!
//! Each function gives nothing for a value that the type refuses. All refuse null.

use super::{Number, float_fits_int, parse_numeric};
use crate::{Result, Str, Tag, TagSet, Value, View, Vm};

impl Vm {
    pub fn coerce_to_int(&mut self, value: &Value) -> Result<Option<i64>> {
        Ok(match value.view() {
            View::Int(int) => Some(int),
            View::Bool(bool) => Some(bool.into()),
            View::Float(float) if float_fits_int(float) => Some(self.truncate_implicitly(float)?),
            View::String(string) => match parse_numeric(string) {
                Some(Number::Int(int)) => Some(int),
                Some(Number::Float(float)) if float_fits_int(float) => Some(self.truncate_float_string(float, string)?),
                _ => None,
            },
            _ => None,
        })
    }

    pub fn coerce_to_float(&mut self, value: &Value) -> Result<Option<f64>> {
        Ok(self.coerce_to_number(value)?.map(Number::to_float))
    }

    /// For `int|float`.
    pub fn coerce_to_number(&mut self, value: &Value) -> Result<Option<Number>> {
        Ok(match value.view() {
            View::Int(int) => Some(Number::Int(int)),
            View::Float(float) => Some(Number::Float(float)),
            View::Bool(bool) => Some(Number::Int(bool.into())),
            View::String(string) => parse_numeric(string),
            _ => None,
        })
    }

    pub fn coerce_to_string(&mut self, value: &Value) -> Result<Option<Str>> {
        match value.view() {
            View::Bool(_) | View::Int(_) | View::Float(_) | View::String(_) => self.to_string(value).map(Some),
            View::Object(object) => self.stringify(object),
            _ => Ok(None),
        }
    }

    pub fn coerce_to_bool(&mut self, value: &Value) -> Result<Option<bool>> {
        match value.view() {
            View::Bool(_) | View::Int(_) | View::Float(_) | View::String(_) => self.to_condition(value).map(Some),
            _ => Ok(None),
        }
    }

    /// Converts a value whose tag is not among `tags` to the first of int, float, string and bool that takes it.
    /// Under `strict`, an int still becomes a float.
    pub fn coerce_scalar(&mut self, value: &Value, tags: TagSet, strict: bool) -> Result<Option<Value>> {
        if strict {
            return Ok(value.as_int().filter(|_| tags.has(Tag::Float)).map(|int| (int as f64).into()));
        }
        if TagSet::NUMBER.is_within(tags) {
            if let Some(number) = self.coerce_to_number(value)? {
                return Ok(Some(number.into()));
            }
        } else if tags.has(Tag::Int)
            && let Some(int) = self.coerce_to_int(value)?
        {
            return Ok(Some(int.into()));
        } else if tags.has(Tag::Float)
            && let Some(float) = self.coerce_to_float(value)?
        {
            return Ok(Some(float.into()));
        }
        if tags.has(Tag::String)
            && let Some(string) = self.coerce_to_string(value)?
        {
            return Ok(Some(string.into()));
        }
        if tags.has(Tag::Bool) { Ok(self.coerce_to_bool(value)?.map(Value::from)) } else { Ok(None) }
    }
}
