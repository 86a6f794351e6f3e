//! Mapping, filtering, reducing and searching with a callback.

use smallvec::SmallVec;
use spoor_vm::builtin::Twin;
use spoor_vm::prelude::*;

use super::{arrays_in, retain};

constants! { ARRAY_FILTER_USE_BOTH = 1, ARRAY_FILTER_USE_KEY = 2 }

const TWIN: Twin = Twin::in_file(include_str!("callbacks.php"));

#[builtin(twin = Twin { callback: 0, array: 1, ..TWIN })]
fn array_map(
    vm: &mut Vm,
    callback: Option<&Callable>,
    array: &Array,
    #[php("array")] arrays: &[Value],
) -> Result<Array> {
    if !arrays.is_empty() {
        return map_together(vm, callback, std::iter::once(array).chain(arrays_in(arrays)));
    }
    let Some(callback) = callback else { return Ok(array.clone()) };
    let mut outcome = Ok(());
    let results = super::elements(array)
        .map_while(|value| vm.call_taking(callback, [value]).map_err(|throw| outcome = Err(throw)).ok())
        .fuse();
    let mapped = array.with_values(results);
    outcome.map(|()| mapped)
}

fn map_together<'a>(
    vm: &mut Vm,
    callback: Option<&Callable>,
    arrays: impl Iterator<Item = &'a Array> + Clone,
) -> Result<Array> {
    let length = arrays.clone().map(Array::len).max().unwrap_or(0);
    let mut columns: SmallVec<[_; 4]> = arrays.map(super::elements).collect();
    let mut mapped = Array::with_capacity(length);
    for _ in 0..length {
        let mut row: SmallVec<[Value; 4]> = columns.iter_mut().map(|column| column.next().into()).collect();
        mapped.push(match callback {
            Some(callback) => vm.call(callback, &row)?,
            None => Array::take_from(&mut row).into(),
        });
    }
    Ok(mapped)
}

#[builtin(twin = Twin { refuses_references: true, ..TWIN })]
fn array_filter(vm: &mut Vm, array: &Array, callback: Option<&Callable>, #[default(0)] mode: i64) -> Result<Array> {
    retain(array, |position| {
        let (key, value) = (array.key_at(position), array.element_at(position));
        let verdict = match (callback, mode) {
            (None, _) => value.into_dereferenced(),
            (Some(callback), 0) => vm.call_taking(callback, [value])?,
            (Some(callback), ARRAY_FILTER_USE_KEY) => vm.call_taking(callback, [key.into()])?,
            (Some(callback), _) => vm.call_taking(callback, [value, key.into()])?,
        };
        vm.to_condition(&verdict)
    })
}

#[builtin(twin = Twin { most_arguments: 3, ..TWIN })]
fn array_reduce(vm: &mut Vm, array: &Array, callback: &Callable, #[default(null)] initial: &Value) -> Result<Value> {
    // The callback gets the only handle of what is carried, so that appending to it does not copy it.
    super::elements(array).try_fold(initial.clone(), |carried, value| vm.call_taking(callback, [carried, value]))
}

/// The first position for whose value and key the callback gives `wanted`.
fn find(vm: &mut Vm, array: &Array, callback: &Callable, wanted: bool) -> Result<Option<usize>> {
    for position in array.positions() {
        let verdict = vm.call(callback, &[array.element_at(position), array.key_at(position).into()])?;
        if vm.to_condition(&verdict)? == wanted {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

#[builtin(twin = TWIN)]
fn array_find(vm: &mut Vm, array: &Array, callback: &Callable) -> Result<Value> {
    Ok(find(vm, array, callback, true)?.map(|position| array.value_at(position)).into())
}

#[builtin]
fn array_find_key(vm: &mut Vm, array: &Array, callback: &Callable) -> Result<Value> {
    Ok(find(vm, array, callback, true)?.map(|position| array.key_at(position)).into())
}

#[builtin(twin = TWIN)]
fn array_any(vm: &mut Vm, array: &Array, callback: &Callable) -> Result<bool> {
    Ok(find(vm, array, callback, true)?.is_some())
}

#[builtin(twin = TWIN)]
fn array_all(vm: &mut Vm, array: &Array, callback: &Callable) -> Result<bool> {
    Ok(find(vm, array, callback, false)?.is_none())
}
