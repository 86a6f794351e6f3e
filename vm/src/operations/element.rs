//! Reading and testing `container[key]`.

use super::{Number, NumericPrefix, float_to_int, parse_numeric};
use crate::class::ArrayAccessMethods;
use crate::{Array, Key, KeyRef, Object, Result, Str, Value, View, Vm};

/// How a read treats what is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetch {
    Read,
    /// Under `??`, or on the way to the last part of an `isset`.
    Quiet,
    /// By destructuring: a string or scalar yields null.
    List,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    Isset,
    NotEmpty,
    Exists,
}

/// Which wording an illegal key gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyUse {
    Access,
    Isset,
    Unset,
}

impl Probe {
    /// Whether a value that is there passes.
    #[inline]
    pub fn accepts(self, value: &Value) -> bool {
        match self {
            Probe::Isset => !value.is_null(),
            Probe::NotEmpty => value.to_bool(),
            Probe::Exists => true,
        }
    }
}

impl Vm {
    pub fn to_key(&mut self, value: &Value, usage: KeyUse) -> Result<Key> {
        Ok(match value.view() {
            View::Int(int) => Key::Int(int),
            View::String(string) => string.clone().into(),
            View::Bool(bool) => Key::Int(bool.into()),
            View::Float(float) => Key::Int(self.truncate_implicitly(float)?),
            View::Null => {
                if usage != KeyUse::Unset {
                    deprecated!(self, "Using null as an array offset is deprecated, use an empty string instead")?;
                }
                Key::String(Str::default())
            }
            View::Resource(resource) => {
                warning!(self, "Resource ID#{0} used as offset, casting to integer ({0})", resource.id())?;
                Key::Int(resource.id().into())
            }
            View::Reference(reference) => self.to_key(&reference.get(), usage)?,
            View::Array(_) | View::Object(_) => {
                let (verb, place) = match usage {
                    KeyUse::Access => ("access", "on array"),
                    KeyUse::Isset => ("access", "in isset or empty"),
                    KeyUse::Unset => ("unset", "on array"),
                };
                return throw!(self, TypeError, "Cannot {verb} offset of type {} {place}", value.type_name());
            }
        })
    }

    /// `container[key]` on anything: array, string, `ArrayAccess`, scalar. Never a reference.
    pub fn read_element(&mut self, container: &Value, key: &Value, fetch: Fetch) -> Result<Value> {
        match (container.view(), fetch) {
            (View::Array(array), _) => {
                return match key.view() {
                    View::Int(int) => self.read_array(array, int.into(), fetch),
                    View::String(string) => self.read_array(array, string.into(), fetch),
                    _ => {
                        // An error handler may let go of the array.
                        let array = array.clone();
                        let key = self.to_key(key, KeyUse::Access)?;
                        self.read_array(&array, (&key).into(), fetch)
                    }
                };
            }
            (View::String(string), Fetch::Read | Fetch::Quiet) => return self.read_string(string, key, fetch),
            (View::Object(object), _) => return self.read_offset(object, key, fetch),
            (_, Fetch::Quiet) | (View::Null, Fetch::List) => {}
            (_, Fetch::List) => warning!(self, "Cannot use {} as array", container.type_name())?,
            (_, Fetch::Read) => warning!(self, "Trying to access array offset on {}", container.value_name())?,
        }
        Ok(Value::NULL)
    }

    pub fn has_element(&mut self, container: &Value, key: &Value, probe: Probe) -> Result<bool> {
        let element = match (container.view(), key.view()) {
            (View::Array(array), View::Int(int)) => array.get(int),
            (View::Array(array), View::String(string)) => array.get(string),
            (View::Array(array), _) => array.clone().get(&self.to_key(key, KeyUse::Isset)?),
            (View::String(string), _) => {
                let string = string.clone();
                let offset = match key.view() {
                    View::Null | View::Bool(_) | View::Int(_) => self.to_int(key)?,
                    View::Float(float) => self.truncate_implicitly(float)?,
                    View::String(text) => match parse_numeric(text) {
                        Some(Number::Int(int)) => int,
                        _ => return Ok(false),
                    },
                    _ => return Ok(false),
                };
                byte_at(&string, offset)
            }
            (View::Object(object), _) => return self.has_offset(object, key, probe),
            _ => None,
        };
        Ok(element.is_some_and(|element| probe.accepts(&element)))
    }

    /// The methods behind `$object[..]`, or the error for an object that has none.
    pub fn array_access(&mut self, object: &Object) -> Result<ArrayAccessMethods> {
        match object.class().members().magic.array_access {
            Some(methods) => Ok(methods),
            None => throw!(self, Error, "Cannot use object of type {} as array", object.class()),
        }
    }

    /// The checks on a key that is used to write into a string.
    pub fn string_offset(&mut self, key: &Value) -> Result<i64> {
        match self.offset_in_string(key, Fetch::Read)? {
            Some(offset) => Ok(offset),
            None => self.illegal_string_offset(key),
        }
    }

    /// All the checks of `$string[key] = value`, for a string of that length. Gives the offset from the start, which
    /// may lie past the end, and the byte; or nothing, after a warning.
    pub fn string_offset_write(&mut self, length: usize, key: &Value, value: &Value) -> Result<Option<(usize, u8)>> {
        let offset = self.string_offset(key)?;
        let Some(index) = index_from_start(length, offset) else {
            return warning!(self, "Illegal string offset {offset}").map(|()| None);
        };
        let string = self.to_string(value)?;
        match string.len() {
            0 => return throw!(self, Error, "Cannot assign an empty string to a string offset"),
            1 => {}
            _ => warning!(self, "Only the first byte will be assigned to the string offset")?,
        }
        if index > length {
            self.reserve(index)?;
        }
        Ok(Some((index, string[0])))
    }

    #[inline(always)]
    fn read_array(&mut self, array: &Array, key: KeyRef<'_>, fetch: Fetch) -> Result<Value> {
        match array.get(key) {
            Some(element) => Ok(element),
            None if fetch == Fetch::Quiet => Ok(Value::NULL),
            None => warning!(self, "Undefined array key {key}").map(|()| Value::NULL),
        }
    }

    #[inline]
    fn read_string(&mut self, string: &Str, key: &Value, fetch: Fetch) -> Result<Value> {
        let string = string.clone();
        let offset = self.offset_in_string(key, fetch)?;
        match (offset.and_then(|offset| byte_at(&string, offset)), offset) {
            (Some(byte), _) => Ok(byte),
            _ if fetch == Fetch::Quiet => Ok(Value::NULL),
            (None, Some(offset)) => {
                warning!(self, "Uninitialized string offset {offset}").map(|()| Str::default().into())
            }
            (None, None) => self.illegal_string_offset(key),
        }
    }

    /// Nothing for a string that does not start with an integer.
    #[inline]
    fn offset_in_string(&mut self, key: &Value, fetch: Fetch) -> Result<Option<i64>> {
        match key.view() {
            View::Int(int) => Ok(Some(int)),
            View::String(text) => {
                let Some(NumericPrefix { number: Number::Int(int), is_whole, .. }) = NumericPrefix::of(text) else {
                    return Ok(None);
                };
                if !is_whole {
                    warning!(self, "Illegal string offset \"{text}\"")?;
                }
                Ok(Some(int))
            }
            View::Null | View::Bool(_) | View::Float(_) => {
                let offset = key.as_float().map_or_else(|| key.to_bool().into(), float_to_int);
                if fetch != Fetch::Quiet {
                    warning!(self, "String offset cast occurred")?;
                }
                Ok(Some(offset))
            }
            _ => self.illegal_string_offset(key),
        }
    }

    #[cold]
    fn illegal_string_offset<T>(&mut self, key: &Value) -> Result<T> {
        throw!(self, TypeError, "Cannot access offset of type {} on string", key.type_name())
    }

    fn read_offset(&mut self, object: &Object, key: &Value, fetch: Fetch) -> Result<Value> {
        let methods = self.array_access(object)?;
        let is_quick = fetch != Fetch::Quiet || methods.exists.is(crate::FunctionFlags::INTERNAL);
        if let Some(value) =
            object.quick_elements(methods.get).filter(|_| is_quick).and_then(|quick| quick.get(object, key))
        {
            return Ok(value);
        }
        let (object, key) = (object.clone(), [key.clone().or_null()]);
        if fetch == Fetch::Quiet && !self.call_method(methods.exists, &object, &key)?.to_bool() {
            return Ok(Value::NULL);
        }
        self.call_method(methods.get, &object, &key)
    }

    fn has_offset(&mut self, object: &Object, key: &Value, probe: Probe) -> Result<bool> {
        let methods = self.array_access(object)?;
        let quick = object.quick_elements(methods.exists).filter(|_| probe == Probe::Isset);
        if let Some(is_set) = quick.and_then(|quick| quick.is_set(object, key)) {
            return Ok(is_set);
        }
        let (object, key) = (object.clone(), [key.clone().or_null()]);
        let exists = self.call_method(methods.exists, &object, &key)?.to_bool();
        Ok(exists && (probe != Probe::NotEmpty || self.call_method(methods.get, &object, &key)?.to_bool()))
    }
}

/// A negative offset counts from the end.
#[inline(always)]
fn index_from_start(length: usize, offset: i64) -> Option<usize> {
    usize::try_from(if offset < 0 { offset + length as i64 } else { offset }).ok()
}

#[inline(always)]
fn byte_at(string: &Str, offset: i64) -> Option<Value> {
    string.get(index_from_start(string.len(), offset)?).map(|&byte| Str::byte(byte).into())
}
