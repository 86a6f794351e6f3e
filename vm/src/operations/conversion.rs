//! Casts, and the conversions that operators share with them.

use spoor_syntax::ast::CastType;

use super::{SHORTEST, string_to_float, string_to_int};
use crate::{Array, ClassFlags, Object, Result, Str, Tag, Value, View, Vm};

const TWO_TO_THE_63: f64 = 9_223_372_036_854_775_808.0;

#[inline(always)]
pub fn float_fits_int(float: f64) -> bool {
    (-TWO_TO_THE_63..TWO_TO_THE_63).contains(&float)
}

/// As `(int)`, without the warnings: it wraps around.
#[inline]
pub fn float_to_int(float: f64) -> i64 {
    if float_fits_int(float) { float as i64 } else { (float % (2.0 * TWO_TO_THE_63)) as i128 as i64 }
}

impl Value {
    #[inline]
    pub fn to_bool(&self) -> bool {
        match self.view() {
            View::Null => false,
            View::Bool(bool) => bool,
            View::Int(int) => int != 0,
            View::Float(float) => float != 0.0,
            View::String(string) => !matches!(string.as_bytes(), b"" | b"0"),
            View::Array(array) => !array.is_empty(),
            View::Object(_) | View::Resource(_) | View::Reference(_) => true,
        }
    }

    /// "int", "bool", "null", or the class's name.
    pub fn type_name(&self) -> Str {
        match self.view() {
            View::Null => crate::literal!("null"),
            View::Bool(_) => crate::literal!(Tag::Bool.name()),
            View::Int(_) => crate::literal!(Tag::Int.name()),
            View::Float(_) => crate::literal!(Tag::Float.name()),
            View::String(_) => crate::literal!(Tag::String.name()),
            View::Array(_) => crate::literal!(Tag::Array.name()),
            View::Object(object) => object.class().display_name().into(),
            View::Reference(reference) => reference.get().type_name(),
            _ => self.tag().name().into(),
        }
    }

    /// The same, but "true" and "false": the word in "… given" and "… on true".
    pub fn value_name(&self) -> Str {
        self.dereferenced().as_bool().map_or_else(|| self.type_name(), |bool| bool.to_string().into())
    }
}

impl Vm {
    pub fn cast(&mut self, to: CastType, value: &Value) -> Result<Value> {
        Ok(match to {
            CastType::Int => self.to_int(value)?.into(),
            CastType::Float => self.to_float(value)?.into(),
            CastType::String => self.to_string(value)?.into(),
            CastType::Bool => self.to_condition(value)?.into(),
            CastType::Array => self.to_array(value)?.into(),
            CastType::Object => self.to_object(value)?.into(),
            CastType::Unset | CastType::Void => Value::NULL,
        })
    }

    pub fn to_int(&mut self, value: &Value) -> Result<i64> {
        Ok(match value.view() {
            View::Int(int) => int,
            View::Float(float) => self.truncate(float)?,
            View::String(string) => string_to_int(string),
            View::Resource(resource) => resource.id().into(),
            View::Object(object) => {
                warning!(self, "Object of class {} could not be converted to int", object.class())?;
                1
            }
            View::Reference(reference) => self.to_int(&reference.get())?,
            View::Null | View::Bool(_) | View::Array(_) => value.to_bool().into(),
        })
    }

    pub fn to_float(&mut self, value: &Value) -> Result<f64> {
        Ok(match value.view() {
            View::Float(float) => float,
            View::String(string) => string_to_float(string),
            View::Object(object) => {
                warning!(self, "Object of class {} could not be converted to float", object.class())?;
                1.0
            }
            View::Reference(reference) => self.to_float(&reference.get())?,
            _ => self.to_int(value)? as f64,
        })
    }

    #[inline(always)]
    pub fn to_string(&mut self, value: &Value) -> Result<Str> {
        match value.as_string() {
            Some(string) => Ok(string.clone()),
            None => self.convert_to_string(value),
        }
    }

    fn convert_to_string(&mut self, value: &Value) -> Result<Str> {
        Ok(match value.view() {
            View::String(string) => string.clone(),
            View::Int(int) => Str::from_int(int),
            View::Null | View::Bool(false) => Str::default(),
            View::Bool(true) => Str::byte(b'1'),
            View::Float(float) => {
                self.warn_if_nan(value, Tag::String)?;
                Str::from_float(float, self.settings.precision)
            }
            View::Array(_) => {
                warning!(self, "Array to string conversion")?;
                "Array".into()
            }
            View::Object(object) => match self.stringify(object)? {
                Some(string) => string,
                None => {
                    return throw!(self, Error, "Object of class {} could not be converted to string", object.class());
                }
            },
            View::Resource(resource) => format!("Resource id #{}", resource.id()).into(),
            View::Reference(reference) => self.to_string(&reference.get())?,
        })
    }

    /// `to_bool`, with the warning for NAN.
    #[inline]
    pub fn to_condition(&mut self, value: &Value) -> Result<bool> {
        self.warn_if_nan(value, Tag::Bool)?;
        Ok(value.to_bool())
    }

    pub fn to_array(&mut self, value: &Value) -> Result<Array> {
        self.warn_if_nan(value, Tag::Array)?;
        match value.view() {
            View::Null => Ok(Array::new()),
            View::Array(array) => Ok(array.clone()),
            View::Object(object) if !object.class().is(ClassFlags::CLOSURE) => self.object_to_array(object),
            _ => Ok(Array::from_iter([value.clone()])),
        }
    }

    pub fn to_object(&mut self, value: &Value) -> Result<Object> {
        self.warn_if_nan(value, Tag::Object)?;
        match value.view() {
            View::Object(object) => Ok(object.clone()),
            View::Array(array) => self.array_to_object(array),
            View::Null => self.array_to_object(&Array::new()),
            _ => self.array_to_object(&Array::from_iter([("scalar", value.clone())])),
        }
    }

    /// The result of `__toString`, if the class has one.
    pub(super) fn stringify(&mut self, object: &Object) -> Result<Option<Str>> {
        let Some(method) = object.class().members().magic.to_string else { return Ok(None) };
        Ok(self.call_method(method, object, &[])?.into_string())
    }

    /// As `(int)`.
    #[inline]
    pub(super) fn truncate(&mut self, float: f64) -> Result<i64> {
        if !float_fits_int(float) {
            let text = Str::from_float(float, SHORTEST);
            warning!(self, "The float {text} is not representable as an int, cast occurred")?;
        }
        Ok(float_to_int(float))
    }

    /// Where an int is needed and no cast was written.
    #[inline]
    pub(super) fn truncate_implicitly(&mut self, float: f64) -> Result<i64> {
        let int = self.truncate(float)?;
        if int as f64 != float && (float_fits_int(float) || float.is_nan()) {
            let text = Str::from_float(float, SHORTEST);
            deprecated!(self, "Implicit conversion from float {text} to int loses precision")?;
        }
        Ok(int)
    }

    /// The same for the float that a string spells.
    pub(super) fn truncate_float_string(&mut self, float: f64, string: &Str) -> Result<i64> {
        let int = super::numeric::saturate(float);
        if int as f64 != float {
            deprecated!(self, "Implicit conversion from float-string \"{string}\" to int loses precision")?;
        }
        Ok(int)
    }

    #[inline(always)]
    fn warn_if_nan(&mut self, value: &Value, target: Tag) -> Result {
        if value.as_float().is_some_and(f64::is_nan) { self.warn_of_nan(target) } else { Ok(()) }
    }

    #[cold]
    fn warn_of_nan(&mut self, target: Tag) -> Result {
        warning!(self, "unexpected NAN value was coerced to {}", target.name())
    }
}
