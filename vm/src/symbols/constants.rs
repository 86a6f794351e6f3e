//! Global constants.

use super::{NameBuffer, unqualified, unrooted};
use crate::builtin::{ConstantValue, find_constant};
use crate::{Attribute, Result, Str, Value, Vm};

pub(crate) const HALT_OFFSET: &str = "__COMPILER_HALT_OFFSET__";

pub struct UserConstant {
    pub name: Str,
    pub value: Value,
    pub attributes: Vec<Attribute>,
    pub file: Str,
}

/// The three whose case does not matter.
pub(crate) fn special_constant(name: &[u8]) -> Option<Value> {
    match name.len() {
        4 if name.eq_ignore_ascii_case(b"null") => Some(Value::NULL),
        4 if name.eq_ignore_ascii_case(b"true") => Some(Value::TRUE),
        5 if name.eq_ignore_ascii_case(b"false") => Some(Value::FALSE),
        _ => None,
    }
}

pub(crate) fn constant_key(name: &[u8]) -> NameBuffer {
    let mut key = NameBuffer::from_slice(name);
    key[..name.len() - unqualified(name).len()].make_ascii_lowercase();
    key
}

impl Vm {
    /// A global constant's value, after any deprecation, and whether a site may remember it.
    pub fn constant(&mut self, name: &[u8]) -> Result<Option<(Value, bool)>> {
        let name = unrooted(name);
        if let Some(constant) = self.user_constant(name) {
            let (name, value) = (constant.name.clone(), constant.value.clone());
            let Some(deprecation) = Attribute::find(&constant.attributes, "Deprecated").cloned() else {
                return Ok(Some((value, true)));
            };
            let details = self.attribute_details(&[deprecation], "Deprecated", None)?;
            raise!(self, USER_DEPRECATED, "Constant {name} is deprecated{details}")?;
            return Ok(Some((value, false)));
        }
        if let Some(constant) = find_constant(name) {
            if let Some(reason) = constant.deprecation {
                deprecated!(self, "Constant {} is deprecated {reason}", constant.name)?;
            }
            return Ok(Some((constant.evaluate(self), constant.deprecation.is_none())));
        }
        if name == HALT_OFFSET.as_bytes() {
            self.unless_speculating()?;
            return Ok(self.symbols.halt_offsets.get(&self.location().0).map(|&offset| (offset.into(), false)));
        }
        Ok(special_constant(name).map(|value| (value, true)))
    }

    pub fn user_constant(&self, name: &[u8]) -> Option<&UserConstant> {
        self.symbols.constants.get(&*constant_key(name))
    }

    pub fn has_constant(&self, name: &[u8]) -> bool {
        let name = unrooted(name);
        self.user_constant(name).is_some() || find_constant(name).is_some() || special_constant(name).is_some()
    }

    /// The value of a builtin constant that can be read without any effect.
    pub(crate) fn foldable_constant(&mut self, name: &[u8]) -> Option<Value> {
        let constant = find_constant(name)?;
        let is_plain = constant.deprecation.is_none() && !matches!(constant.value, ConstantValue::Computed(_));
        is_plain.then(|| constant.evaluate(self))
    }

    /// Warns and returns false if it is already defined.
    pub fn define_constant(&mut self, name: Str, value: Value) -> Result<bool> {
        self.add_constant(name, value, Vec::new())
    }

    pub(super) fn add_constant(&mut self, name: Str, value: Value, attributes: Vec<Attribute>) -> Result<bool> {
        let key = Str::new(&constant_key(&name));
        if name == *HALT_OFFSET || self.has_constant(&name) {
            warning!(self, "Constant {key} already defined, this will be an error in PHP 9")?;
            return Ok(false);
        }
        let file = self.location().0;
        self.symbols.constants.insert(key, UserConstant { name, value, attributes, file });
        Ok(true)
    }
}
