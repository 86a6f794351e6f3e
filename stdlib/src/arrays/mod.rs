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

/// A value as a key, for the functions that turn anything but an int into a string first.
fn stringified_key(vm: &mut Vm, value: &Value) -> Result<Key> {
    value.as_int().map_or_else(|| vm.to_string(value).map(Key::from), |int| Ok(Key::Int(int)))
}

fn append(vm: &mut Vm, array: &mut Array, value: Value) -> Result {
    if array.push(value) { Ok(()) } else { refuse_append(vm) }
}

fn refuse_append<T>(vm: &mut Vm) -> Result<T> {
    throw!(vm, Error, "Cannot add element to the array as the next element is already occupied")
}

/// A list of values whose number is known.
#[inline]
fn list(length: usize, values: impl Iterator<Item = Value>) -> Array {
    let mut list = Array::with_capacity(length);
    values.for_each(|value| _ = list.push(value));
    list
}

/// An int or a string as a key.
#[inline]
fn plain_key(value: &Value) -> Option<KeyRef<'_>> {
    value.as_int().map(KeyRef::Int).or_else(|| value.as_string().map(KeyRef::from))
}
