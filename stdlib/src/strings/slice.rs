//! Parts of a string by position.

use std::ops::Range;

use spoor_vm::prelude::*;

/// The part that an offset and a length name. Either counts from the end if it is negative; both are clamped.
#[inline]
pub(super) fn span(size: usize, offset: i64, length: Option<i64>) -> Range<usize> {
    let clamp = |size: usize, amount: i64| match usize::try_from(amount) {
        Ok(amount) => amount.min(size),
        Err(_) => size.saturating_sub(amount.unsigned_abs() as usize),
    };
    let start = clamp(size, offset);
    start..length.map_or(size, |length| start + clamp(size - start, length))
}

/// Shares the string if the part is all of it.
#[inline]
pub(super) fn part_of(string: &Str, part: &[u8]) -> Str {
    if part.len() == string.len() { string.clone() } else { Str::new(part) }
}

#[builtin(leaf)]
fn substr(string: &Str, offset: i64, length: Option<i64>) -> Str {
    part_of(string, &string[span(string.len(), offset, length)])
}

fn splice(string: &[u8], replacement: &[u8], offset: i64, length: Option<i64>) -> Str {
    let span = span(string.len(), offset, length);
    Str::concatenate(&[&string[..span.start], replacement, &string[span.end..]])
}

/// An array's values, or anything else over and over.
fn series(value: &Value) -> impl Iterator<Item = Value> {
    let single = value.as_array().is_none().then_some(value);
    value.as_array().into_iter().flat_map(Array::values).chain(single.into_iter().cycle().cloned())
}

#[builtin(leaf, returns = "array|string")]
fn substr_replace(
    vm: &mut Vm,
    #[php("array|string")] string: &Value,
    #[php("array|string")] replace: &Value,
    #[php("array|int")] offset: &Value,
    #[php("array|int")] length: Option<&Value>,
) -> Result<Value> {
    let mut replacements = series(replace);
    let Some(strings) = string.as_array() else {
        let (Some(offset), None) = (offset.as_int(), length.and_then(Value::as_array)) else {
            let number = if offset.as_int().is_none() { 3 } else { 4 };
            return argument_error!(vm, TypeError, number, "cannot be an array when working on a single string");
        };
        let replacement = vm.to_string(&replacements.next().unwrap_or_default())?;
        return Ok(splice(&vm.to_string(string)?, &replacement, offset, length.and_then(Value::as_int)).into());
    };
    let (mut offsets, mut lengths) = (series(offset), length.into_iter().flat_map(series));
    let mut results = Array::with_capacity(strings.len());
    for (key, string) in strings.iter() {
        let string = vm.to_string(&string)?;
        let offset = vm.to_int(&offsets.next().unwrap_or_default())?;
        let length = lengths.next().map(|length| vm.to_int(&length)).transpose()?;
        let replacement = vm.to_string(&replacements.next().unwrap_or_default())?;
        results.insert_new(key, splice(&string, &replacement, offset, length).into());
    }
    Ok(results.into())
}
