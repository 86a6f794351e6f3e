//! The internal pointer of an array, or of an object's properties.

use spoor_vm::Purpose;
use spoor_vm::prelude::*;

#[builtin(leaf, alias = "pos")]
fn current(vm: &mut Vm, #[shown("object|array")] array: &Value) -> Result<Value> {
    match array.as_array() {
        Some(array) => Ok(value_under_cursor(array)),
        None => Ok(value_under_cursor(&properties(vm, array)?)),
    }
}

#[builtin(leaf, returns = "string|int|null")]
fn key(vm: &mut Vm, #[shown("object|array")] array: &Value) -> Result<Value> {
    let array = array.as_array().map_or_else(|| properties(vm, array), |array| Ok(array.clone()))?;
    Ok(array.next_position(array.cursor()).map(|position| array.key_at(position)).into())
}

#[builtin(leaf)]
fn reset(vm: &mut Vm, #[shown("object|array")] array: &Reference) -> Result<Value> {
    seek(vm, array, |_| Some(0))
}

#[builtin(leaf)]
fn end(vm: &mut Vm, #[shown("object|array")] array: &Reference) -> Result<Value> {
    seek(vm, array, |array| array.previous_position(array.end()))
}

#[builtin(leaf)]
fn next(vm: &mut Vm, #[shown("object|array")] array: &Reference) -> Result<Value> {
    seek(vm, array, |array| array.next_position(array.next_position(array.cursor())? + 1))
}

#[builtin(leaf)]
fn prev(vm: &mut Vm, #[shown("object|array")] array: &Reference) -> Result<Value> {
    seek(vm, array, |array| array.previous_position(array.next_position(array.cursor())?))
}

#[inline]
fn value_under_cursor(array: &Array) -> Value {
    array.next_position(array.cursor()).map_or(Value::FALSE, |position| array.value_at(position))
}

/// Moves the cursor to a position, or past the end.
#[inline(always)]
fn seek(vm: &mut Vm, variable: &Reference, target: impl Fn(&Array) -> Option<usize>) -> Result<Value> {
    let go = |array: &mut Array| {
        array.set_cursor(target(array).unwrap_or(array.end()));
        value_under_cursor(array)
    };
    if let Some(value) = variable.modify(|value| value.as_array_mut().map(&go)) {
        return Ok(value);
    }
    let subject = variable.get();
    let mut properties = properties(vm, &subject)?;
    let value = go(&mut properties);
    subject.as_object().inspect(|object| object.extra_or_new().cursor.set(properties.cursor()));
    Ok(value)
}

/// The public properties, with the object's cursor.
#[cold]
fn properties(vm: &mut Vm, subject: &Value) -> Result<Array> {
    let Some(object) = subject.as_object() else { return Err(vm.argument_type_error(1, "array", subject)) };
    let name = vm.builtin_name();
    builtin_deprecated!(vm, "Calling {name}() on an object is deprecated")?;
    let is_public = |key: &KeyRef<'_>| !matches!(key, KeyRef::String(name) if name.starts_with(b"\0"));
    let mut properties: Array =
        vm.properties_for(object, Purpose::Cast)?.iter().filter(|(key, _)| is_public(key)).collect();
    properties.set_cursor(object.extra_or_new().cursor.get());
    Ok(properties)
}
