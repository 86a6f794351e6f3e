//! `<=>`, `==` and `===`.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::iter::zip;

use super::{Number, NumericPrefix, parse_numeric};
use crate::{Array, Object, Result, Str, Tag, Value, View, Vm};

/// The arrays being compared that were reached through a reference, which is the only way for one to contain itself.
#[derive(Default)]
struct OpenArrays(HashSet<usize, foldhash::fast::RandomState>);

/// NAN is greater than everything, on either side.
#[inline(always)]
pub fn compare_floats(left: f64, right: f64) -> Ordering {
    left.partial_cmp(&right).unwrap_or(Ordering::Greater)
}

/// As `<=>`: as numbers if both are numeric, and else byte by byte.
#[inline]
pub fn compare_strings(left: &[u8], right: &[u8]) -> Ordering {
    compare_numeric_strings(left, right).unwrap_or_else(|| left.cmp(right))
}

/// As `==`.
#[inline]
pub fn strings_equal(left: &Str, right: &Str) -> bool {
    left == right || compare_numeric_strings(left, right) == Some(Ordering::Equal)
}

/// Nothing also where rounding to floats would make different numbers equal.
#[inline]
fn compare_numeric_strings(left: &[u8], right: &[u8]) -> Option<Ordering> {
    if *right.first()? > b'9' {
        return None;
    }
    let left = NumericPrefix::of(left).filter(|prefix| prefix.is_whole)?;
    let right = NumericPrefix::of(right).filter(|prefix| prefix.is_whole)?;
    match (left.number, right.number) {
        (Number::Int(_), Number::Float(float)) if right.overflowed => Some(compare_floats(0.0, float)),
        (Number::Float(float), Number::Int(_)) if left.overflowed => Some(compare_floats(float, 0.0)),
        (Number::Float(first), Number::Float(second))
            if first == second && (first.is_infinite() || (left.overflowed && right.overflowed)) =>
        {
            None
        }
        (first, second) => Some(first.compare(second)),
    }
}

impl Number {
    #[inline(always)]
    pub fn compare(self, other: Number) -> Ordering {
        match (self, other) {
            (Number::Int(left), Number::Int(right)) => left.cmp(&right),
            _ => compare_floats(self.to_float(), other.to_float()),
        }
    }
}

impl Vm {
    /// As `<=>`: what cannot be compared is greater.
    #[inline]
    pub fn compare(&mut self, left: &Value, right: &Value) -> Result<Ordering> {
        match (left.view(), right.view()) {
            (View::Int(left), View::Int(right)) => Ok(left.cmp(&right)),
            (View::Float(left), View::Float(right)) => Ok(compare_floats(left, right)),
            (View::String(left), View::String(right)) => Ok(compare_strings(left, right)),
            _ => self.compare_others(left, right),
        }
    }

    #[inline]
    pub fn equal(&mut self, left: &Value, right: &Value) -> Result<bool> {
        match (left.view(), right.view()) {
            (View::String(left), View::String(right)) => Ok(strings_equal(left, right)),
            _ => self.compare(left, right).map(Ordering::is_eq),
        }
    }

    #[inline]
    pub fn identical(&mut self, left: &Value, right: &Value) -> Result<bool> {
        Ok(match (left.view(), right.view()) {
            (View::Null, _) => right.is_null(),
            (View::Float(left), View::Float(right)) => left == right,
            (View::String(left), View::String(right)) => left == right,
            (View::Array(left), View::Array(right)) => self.identical_arrays(left, right)?,
            _ => left.tag() == right.tag() && left.payload() == right.payload(),
        })
    }

    fn compare_others(&mut self, left: &Value, right: &Value) -> Result<Ordering> {
        Ok(match (left.view(), right.view()) {
            (View::Int(left), View::Float(right)) => compare_floats(left as f64, right),
            (View::Float(left), View::Int(right)) => compare_floats(left, right as f64),
            (View::Array(left), View::Array(right)) => self.compare_arrays(left, right)?,
            (View::Object(left), View::Object(right)) if left == right => Ordering::Equal,
            (View::Object(left), View::Object(right)) => self.compare_objects(left, right)?,
            (View::Reference(_), _) | (_, View::Reference(_)) => {
                self.compare(&left.dereferenced(), &right.dereferenced())?
            }
            (View::Null, View::String(string)) => 0.cmp(&string.len()),
            (View::String(string), View::Null) => string.len().cmp(&0),
            (View::Null | View::Bool(_), _) | (_, View::Null | View::Bool(_)) => left.to_bool().cmp(&right.to_bool()),
            (View::Float(float), View::String(_)) | (View::String(_), View::Float(float)) if float.is_nan() => {
                Ordering::Greater
            }
            (View::Int(int), View::String(string)) => self.compare_with_string(Number::Int(int), string),
            (View::Float(float), View::String(string)) => self.compare_with_string(Number::Float(float), string),
            (View::String(_), View::Int(_) | View::Float(_)) => self.compare_others(right, left)?.reverse(),
            (View::Object(object), _) => match self.object_as(object, right.tag())? {
                Some(left) => self.compare(&left, right)?,
                None => Ordering::Greater,
            },
            (_, View::Object(object)) => match self.object_as(object, left.tag())? {
                Some(right) => self.compare(left, &right)?,
                None => Ordering::Less,
            },
            (View::Array(_), _) => Ordering::Greater,
            (_, View::Array(_)) => Ordering::Less,
            // One of them is a resource.
            _ => compare_floats(self.to_float(left)?, self.to_float(right)?),
        })
    }

    fn compare_with_string(&self, number: Number, string: &Str) -> Ordering {
        match (number, parse_numeric(string)) {
            (_, Some(other)) => number.compare(other),
            (Number::Int(int), None) => itoa::Buffer::new().format(int).as_bytes().cmp(string),
            (Number::Float(float), None) => Str::from_float(float, self.settings.precision).as_bytes().cmp(string),
        }
    }

    /// What an object counts as beside a value with that tag.
    fn object_as(&mut self, object: &Object, tag: Tag) -> Result<Option<Value>> {
        match tag {
            Tag::String => Ok(self.stringify(object)?.map(Value::from)),
            Tag::Int | Tag::Float => {
                notice!(self, "Object of class {} could not be converted to {}", object.class(), tag.name())?;
                Ok(Some(1.into()))
            }
            _ => Ok(None),
        }
    }

    /// By size, and then by the elements under the left one's keys.
    pub fn compare_arrays(&mut self, left: &Array, right: &Array) -> Result<Ordering> {
        if left.address() == right.address() || left.len() != right.len() {
            return Ok(left.len().cmp(&right.len()));
        }
        for position in left.positions() {
            let Some(other) = right.get(left.key_at(position)) else { return Ok(Ordering::Greater) };
            let order = self.descend(&left.peek(position), &other, Vm::compare)?;
            if order.is_ne() {
                return Ok(order);
            }
        }
        Ok(Ordering::Equal)
    }

    fn identical_arrays(&mut self, left: &Array, right: &Array) -> Result<bool> {
        if left.address() == right.address() || left.len() != right.len() {
            return Ok(left.len() == right.len());
        }
        for (position, (key, other)) in zip(left.positions(), right.iter()) {
            if left.key_at(position) != key || !self.descend(&left.peek(position), &other, Vm::identical)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Compares two elements, the left one as it is stored, and refuses to go round in circles.
    #[inline(always)]
    fn descend<T>(
        &mut self,
        left: &Value,
        right: &Value,
        compare: fn(&mut Vm, &Value, &Value) -> Result<T>,
    ) -> Result<T> {
        if right.tag() != Tag::Array {
            return compare(self, &left.dereferenced(), right);
        }
        self.check_native_stack()?;
        let Some(reference) = left.as_reference() else { return compare(self, left, right) };
        let left = reference.get();
        if left.payload() == right.payload() {
            return compare(self, &left, right);
        }
        if !self.state::<OpenArrays>().0.insert(reference.address()) {
            return throw!(self, Error, "Nesting level too deep - recursive dependency?");
        }
        let outcome = compare(self, &left, right);
        self.state::<OpenArrays>().0.remove(&reference.address());
        outcome
    }
}
