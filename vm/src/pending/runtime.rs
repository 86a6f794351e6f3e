//! Operations on values, diagnostics, output.
use crate::*;
use spoor_syntax::ast::{BinaryOp, CastType, IncludeKind};
use std::cmp::Ordering;

/// How a read treats what is missing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fetch {
    Read,
    /// Under `??`, or on the way to the last part of an `isset`.
    Quiet,
    /// By destructuring: a string or scalar yields null.
    List,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Probe {
    Isset,
    NotEmpty,
    Exists,
}

/// Which wording an illegal key gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyUse {
    Access,
    Isset,
    Unset,
}

impl Value {
    /// Inline for scalars. Like all below, it is given no references.
    pub fn to_bool(&self) -> bool {
        unimplemented!()
    }
    /// "int", "bool", "null", or the class's name.
    pub fn type_name(&self) -> Str {
        unimplemented!()
    }
    /// The same, but "true" and "false": the word in "… given" and "… on true".
    pub fn value_name(&self) -> Str {
        unimplemented!()
    }
}

impl Str {
    pub fn append_int(&mut self, int: i64) {
        unimplemented!()
    }
}

/// As `(int)`, without the warnings.
pub fn float_to_int(float: f64) -> i64 {
    unimplemented!()
}

impl Vm {
    pub fn to_int(&mut self, value: &Value) -> Result<i64> {
        unimplemented!()
    }
    pub fn to_float(&mut self, value: &Value) -> Result<f64> {
        unimplemented!()
    }
    pub fn to_string(&mut self, value: &Value) -> Result<Str> {
        unimplemented!()
    }
    /// `to_bool`, with 8.5's warning for NAN.
    pub fn to_condition(&mut self, value: &Value) -> Result<bool> {
        unimplemented!()
    }
    pub fn to_key(&mut self, value: &Value, usage: KeyUse) -> Result<Key> {
        unimplemented!()
    }
    pub fn cast(&mut self, to: CastType, value: &Value) -> Result<Value> {
        unimplemented!()
    }
    /// Every binary operator, comparisons included.
    pub fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
        unimplemented!()
    }
    pub fn bit_not(&mut self, value: &Value) -> Result<Value> {
        unimplemented!()
    }
    pub fn increment(&mut self, value: &Value) -> Result<Value> {
        unimplemented!()
    }
    pub fn decrement(&mut self, value: &Value) -> Result<Value> {
        unimplemented!()
    }
    /// As `<=>`: what cannot be compared is greater.
    pub fn compare(&mut self, left: &Value, right: &Value) -> Result<Ordering> {
        unimplemented!()
    }
    pub fn equal(&mut self, left: &Value, right: &Value) -> Result<bool> {
        unimplemented!()
    }
    pub fn identical(&mut self, left: &Value, right: &Value) -> Result<bool> {
        unimplemented!()
    }

    /// `container[key]` on anything: array, string, `ArrayAccess`, scalar. Never a reference.
    pub fn read_element(&mut self, container: &Value, key: &Value, fetch: Fetch) -> Result<Value> {
        unimplemented!()
    }
    pub fn has_element(&mut self, container: &Value, key: &Value, probe: Probe) -> Result<bool> {
        unimplemented!()
    }
    /// All the checks of `$string[key] = value`, for a string of that length. Gives the offset from the start, which may lie past the end, and the byte; or nothing, after a warning.
    pub fn string_offset_write(&mut self, length: usize, key: &Value, value: &Value) -> Result<Option<(usize, u8)>> {
        unimplemented!()
    }
    /// The checks on a key that is used to write into a string.
    pub fn string_offset(&mut self, key: &Value) -> Result<i64> {
        unimplemented!()
    }

    /// Coerces an argument of the innermost frame, which is that of `function`, or throws the `TypeError`. A reference is coerced in place and returned.
    pub fn check_argument(&mut self, function: &'static Function, position: usize, value: Value) -> Result<Value> {
        unimplemented!()
    }
    /// Likewise for the result; undefined stands for "none returned". Handles `never`.
    pub fn check_return(&mut self, function: &'static Function, value: Value) -> Result<Value> {
        unimplemented!()
    }
    /// Likewise for a value on its way into a property.
    pub fn check_property(&mut self, property: &'static Property, value: Value, strict: bool) -> Result<Value> {
        unimplemented!()
    }
    /// Stores through a reference, honouring its constraints, and returns the value as stored.
    pub fn assign_reference(&mut self, reference: &Reference, value: Value, strict: bool) -> Result<Value> {
        unimplemented!()
    }
    /// Checks and coerces the value of a reference that a typed property is about to hold, and adds the constraint.
    pub fn constrain_reference(&mut self, reference: &Reference, property: &'static Property, strict: bool) -> Result {
        unimplemented!()
    }

    /// Reports a diagnostic at `location()`, through the error handler. Fails at once when speculating.
    pub fn raise(&mut self, level: Level, message: Str) -> Result {
        unimplemented!()
    }
    pub fn fatal(&mut self, level: Level, message: Str) -> Throw {
        unimplemented!()
    }
    /// The deprecation for calling a `DEPRECATED` function, and the warning for dropping a `NO_DISCARD` result.
    pub fn report_deprecated_function(&mut self, function: &'static Function) -> Result {
        unimplemented!()
    }
    pub fn attribute_details(
        &mut self,
        attributes: &[Attribute],
        name: &str,
        scope: Option<&'static Class>,
    ) -> Result<Str> {
        unimplemented!()
    }
    pub fn report_discarded_result(&mut self, function: &'static Function) -> Result {
        unimplemented!()
    }

    /// Prints, through output buffers.
    pub fn echo(&mut self, bytes: &[u8]) -> Result {
        unimplemented!()
    }
    /// `include`, `require` and `eval`: finds, compiles and runs with `run_script`.
    pub fn include(&mut self, kind: IncludeKind, operand: &Value) -> Result<Value> {
        unimplemented!()
    }
    /// Creates `$_SERVER` and its like when the compiler first meets the name, and says whether it is one.
    pub fn prepare_superglobal(&mut self, name: &[u8]) -> bool {
        unimplemented!()
    }
}

impl Type {
    /// Whether every object of `class` is of the type in any call, so that a site may remember it.
    pub fn always_accepts(&self, vm: &mut Vm, class: &'static Class, scope: Option<&'static Class>) -> bool {
        unimplemented!()
    }
    pub fn allows_array(&self) -> bool {
        unimplemented!()
    }
}
impl std::fmt::Display for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        unimplemented!()
    }
}
