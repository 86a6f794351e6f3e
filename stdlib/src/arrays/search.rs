//! Finding keys and values.

use spoor_vm::KeyUse;
use spoor_vm::operations::parse_numeric;
use spoor_vm::prelude::*;
use spoor_vm::value::Elements;

/// The first position, from `start` on, whose element equals `needle`.
fn find(vm: &mut Vm, haystack: &Array, needle: &Value, strict: bool, start: usize) -> Result<Option<usize>> {
    let offset = match (haystack.elements(), needle.view()) {
        (Elements::Ints(ints), View::Int(needle)) => find_int(&ints[start..], needle),
        (Elements::Floats(floats), View::Float(needle)) => floats[start..].iter().position(|&float| float == needle),
        // A string that is not numeric equals only the same string, among strings.
        (Elements::Values(values), View::String(text)) if strict || parse_numeric(text).is_none() => {
            for (position, value) in values.iter().enumerate().skip(start) {
                let is_match = match value.as_string() {
                    Some(other) => other.len() == text.len() && other.last() == text.last() && other == text,
                    None => !value.is_undefined() && matches(vm, needle, &value.dereferenced(), strict)?,
                };
                if is_match {
                    return Ok(Some(position));
                }
            }
            None
        }
        (Elements::Values(values), _) => {
            for (position, value) in values.iter().enumerate().skip(start) {
                let is_match = match value.view() {
                    View::Reference(reference) => matches(vm, needle, &reference.get(), strict)?,
                    _ => !value.is_undefined() && matches(vm, needle, value, strict)?,
                };
                if is_match {
                    return Ok(Some(position));
                }
            }
            None
        }
        _ => {
            for position in start..haystack.end() {
                if matches(vm, needle, &haystack.value_at(position), strict)? {
                    return Ok(Some(position));
                }
            }
            None
        }
    };
    Ok(offset.map(|offset| start + offset))
}

/// A block is tested with no branches.
fn find_int(ints: &[i64], needle: i64) -> Option<usize> {
    const BLOCK: usize = 8;
    let misses = |block: &&[i64; BLOCK]| block.iter().fold(true, |misses, &int| misses & (int != needle));
    let skipped = BLOCK * ints.as_chunks().0.iter().take_while(misses).count();
    ints[skipped..].iter().position(|&int| int == needle).map(|offset| skipped + offset)
}

#[inline(always)]
fn matches(vm: &mut Vm, needle: &Value, value: &Value, strict: bool) -> Result<bool> {
    if strict { vm.identical(needle, value) } else { vm.equal(needle, value) }
}

#[builtin(leaf, intrinsic = InArray)]
fn in_array(vm: &mut Vm, needle: &Value, haystack: &Array, #[default(false)] strict: bool) -> Result<bool> {
    Ok(find(vm, haystack, needle, strict, 0)?.is_some())
}

#[builtin(leaf, returns = "string|int|false")]
fn array_search(vm: &mut Vm, needle: &Value, haystack: &Array, #[default(false)] strict: bool) -> Result<Value> {
    Ok(find(vm, haystack, needle, strict, 0)?.map_or(Value::FALSE, |position| haystack.key_at(position).into()))
}

#[builtin(leaf)]
fn array_keys(
    vm: &mut Vm,
    array: &Array,
    #[optional] filter_value: Option<&Value>,
    #[default(false)] strict: bool,
) -> Result<Array> {
    let Some(needle) = filter_value else { return Ok(Array::list(array.len(), array.keys().map(Value::from))) };
    let (mut keys, mut start) = (Array::new(), 0);
    while let Some(position) = find(vm, array, needle, strict, start)? {
        keys.push(array.key_at(position));
        start = position + 1;
    }
    Ok(keys)
}

#[builtin(leaf, intrinsic = ArrayKeyExists, alias = "key_exists")]
fn array_key_exists(vm: &mut Vm, #[shown("")] key: &Value, array: &Array) -> Result<bool> {
    Ok(match key.view() {
        View::Int(int) => array.contains(int),
        View::String(string) => array.contains(string),
        View::Null => {
            let advice = "use an empty string instead";
            deprecated!(vm, "Using null as the key parameter for array_key_exists() is deprecated, {advice}")?;
            array.contains(&Str::default())
        }
        _ => array.contains(&vm.to_key(key, KeyUse::Access)?),
    })
}

#[builtin(leaf)]
fn array_is_list(array: &Array) -> bool {
    array.is_list()
}
