//! The data structures' `Serializable` formats: serialized values with a little punctuation between them.

use spoor_vm::prelude::*;

use super::members;
pub use crate::variables::serialize::serialize_parts as write;
use crate::variables::unserialize::{Session, in_session};

pub struct Reader<'a> {
    text: &'a [u8],
    position: usize,
    session: &'a mut Session,
}

/// An empty text changes nothing.
pub fn read(vm: &mut Vm, text: &[u8], action: impl FnOnce(&mut Vm, &mut Reader<'_>) -> Result) -> Result {
    if text.is_empty() {
        return Ok(());
    }
    let read = |vm: &mut Vm, session: &mut Session| {
        action(vm, &mut Reader { text, position: 0, session }).map(|()| Value::NULL)
    };
    in_session(vm, text, &Array::new(), read).map(drop)
}

impl Reader<'_> {
    fn fail<T>(&self, vm: &mut Vm) -> Result<T> {
        throw!(vm, UnexpectedValueException, "Error at offset {} of {} bytes", self.position, self.text.len())
    }

    pub fn skip(&mut self, punctuation: &str) -> bool {
        let is_there = self.text[self.position..].starts_with(punctuation.as_bytes());
        self.position += if is_there { punctuation.len() } else { 0 };
        is_there
    }

    pub fn expect(&mut self, vm: &mut Vm, punctuation: &str) -> Result {
        if self.skip(punctuation) { Ok(()) } else { self.fail(vm) }
    }

    pub fn end(&self, vm: &mut Vm) -> Result {
        if self.position == self.text.len() { Ok(()) } else { self.fail(vm) }
    }

    pub fn value(&mut self, vm: &mut Vm) -> Result<Value> {
        self.value_as(vm, Some)
    }

    pub fn value_as<T>(&mut self, vm: &mut Vm, convert: impl FnOnce(Value) -> Option<T>) -> Result<T> {
        let value = self.session.read(vm, self.text, &mut self.position)?;
        self.position = self.position.min(self.text.len());
        value.map(Value::into_dereferenced).and_then(convert).map_or_else(|| self.fail(vm), Ok)
    }

    /// The object's own properties, which come last.
    pub fn members(&mut self, vm: &mut Vm, object: &Object) -> Result {
        self.expect(vm, "m:")?;
        let properties = self.value_as(vm, Value::into_array)?;
        members::restore(vm, object, &properties)
    }
}
