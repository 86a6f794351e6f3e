//! [Array functions](https://www.php.net/manual/en/ref.array.php).

mod callbacks;
mod create;
mod cursor;
mod ends;
mod hybrid_sort;
mod iterators;
mod merge;
mod order;
mod reshape;
mod search;
mod sets;
mod sets_by_callback;
mod slice;
mod sort;
mod totals;
mod walk;

use spoor_vm::prelude::*;

/// Changes the array in a by-reference argument in place. `change` must run no PHP code.
#[inline]
fn modify<Outcome>(array: &Reference, change: impl FnOnce(&mut Array) -> Outcome) -> Outcome {
    array.modify(|value| match value.as_array_mut() {
        Some(array) => change(array),
        // An error handler has changed the variable since it was checked.
        None => change(&mut Array::new()),
    })
}

/// The arrays of a variadic parameter whose type has been checked.
fn arrays_in(arguments: &[Value]) -> impl Iterator<Item = &Array> + Clone {
    arguments.iter().filter_map(Value::as_array)
}

/// The elements as another array should get them.
fn elements(array: &Array) -> impl DoubleEndedIterator<Item = Value> {
    array.positions().map(|position| array.element_at(position))
}

/// Lends a value as a key, for the functions that turn anything but an int into a string first.
#[inline(always)]
fn with_key<Outcome>(vm: &mut Vm, value: &Value, action: impl FnOnce(KeyRef<'_>) -> Outcome) -> Result<Outcome> {
    let text;
    Ok(action(match plain_key(value) {
        Some(key) => key,
        None => {
            text = vm.to_string(value)?;
            KeyRef::from(&text)
        }
    }))
}

fn append(vm: &mut Vm, array: &mut Array, value: Value) -> Result {
    if array.push(value) { Ok(()) } else { refuse_append(vm) }
}

fn refuse_append<T>(vm: &mut Vm) -> Result<T> {
    throw!(vm, Error, "Cannot add element to the array as the next element is already occupied")
}

/// An empty array with room for keys like `first`.
#[inline]
fn for_keys(first: Option<Value>, capacity: usize) -> Array {
    match first.as_ref().and_then(plain_key) {
        Some(KeyRef::Int(0..=0xffff)) | None => Array::with_capacity(capacity),
        Some(_) => Array::hash_with_capacity(capacity),
    }
}

/// The elements that a test accepts, with their keys.
#[inline(always)]
fn retain(array: &Array, mut keeps: impl FnMut(usize) -> Result<bool>) -> Result<Array> {
    let (mut inline, mut spilled) = ([0u32; 32], Vec::new());
    let kept = inline.get_mut(..array.len()).unwrap_or_else(|| {
        spilled.resize(array.len(), 0);
        &mut spilled
    });
    let mut count = 0;
    for position in array.positions() {
        kept[count] = position as u32;
        count += usize::from(keeps(position)?);
    }
    if count == array.len() && (array.is_plain_list() || array.is_plain_map()) {
        return Ok(array.clone());
    }
    Ok(array.select(kept[..count].iter().map(|&position| position as usize)))
}

/// An int or a string as a key.
#[inline(always)]
fn plain_key(value: &Value) -> Option<KeyRef<'_>> {
    match value.view() {
        View::Int(int) => Some(KeyRef::Int(int)),
        View::String(string) => Some(string.into()),
        _ => None,
    }
}
