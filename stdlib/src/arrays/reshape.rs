//! The same data under other keys.

use spoor_vm::prelude::*;
use spoor_vm::value::Elements;
use spoor_vm::{Fetch, KeyUse, Probe};

use super::{append, plain_key};

constants! { CASE_LOWER = 0, CASE_UPPER = 1 }

#[builtin(leaf)]
fn array_flip(vm: &mut Vm, array: &Array) -> Result<Array> {
    if let Elements::Values(values @ [first, ..]) = array.elements()
        && first.as_string().is_some()
        && let Some(flipped) = Array::keyed_by_strings(values, |position| array.key_at(position).into())
    {
        return Ok(flipped);
    }
    let mut flipped = super::for_keys(array.values().next(), array.len());
    for position in array.positions() {
        match plain_key(&array.value_at(position)) {
            Some(new_key) => drop(flipped.insert_inline(new_key, array.key_at(position).into())),
            None => builtin_warning!(vm, "Can only flip string and integer values, entry skipped")?,
        }
    }
    Ok(flipped)
}

#[builtin(leaf)]
fn array_change_key_case(array: &Array, #[default(CASE_LOWER)] case: i64) -> Array {
    let change = |key| match key {
        KeyRef::Int(int) => Key::Int(int),
        KeyRef::String(name) if case == CASE_LOWER => Key::String(name.lowercase()),
        KeyRef::String(name) => Key::String(name.to_ascii_uppercase().into()),
    };
    array.entries().map(|(key, value)| (change(key), value)).collect()
}

#[builtin]
fn array_column(
    vm: &mut Vm,
    array: &Array,
    #[php("string|int|null")] column_key: &Value,
    #[php("string|int|null")]
    #[default(null)]
    index_key: &Value,
) -> Result<Array> {
    let (column_key, index_key) = (plain_key(column_key), plain_key(index_key));
    let first_index = array.values().next().zip(index_key).and_then(|(row, key)| row.as_array()?.get(key));
    let mut column = super::for_keys(first_index, array.len());
    for row in array.values() {
        let Some(value) = column_key.map_or_else(|| Ok(Some(row.clone())), |key| field(vm, &row, key))? else {
            continue;
        };
        match index_key.map_or(Ok(None), |key| field(vm, &row, key))? {
            Some(index) => drop(match plain_key(&index) {
                Some(key) => column.insert(key, value),
                None => column.insert(&vm.to_key(&index, KeyUse::Access)?, value),
            }),
            None => append(vm, &mut column, value)?,
        }
    }
    Ok(column)
}

#[inline(always)]
fn field(vm: &mut Vm, row: &Value, key: KeyRef<'_>) -> Result<Option<Value>> {
    match row.view() {
        View::Array(row) => Ok(row.position(key).map(|position| row.value_at(position))),
        View::Object(object) => property(vm, object, key),
        _ => Ok(None),
    }
}

fn property(vm: &mut Vm, object: &Object, key: KeyRef<'_>) -> Result<Option<Value>> {
    let (name, accessor) = (vm.to_string(&key.into())?, vm.accessor());
    let is_there = vm.has_property(object, &name, accessor, Probe::Exists)?
        || vm.has_property(object, &name, accessor, Probe::Isset)?;
    is_there.then(|| vm.read_property(object, &name, accessor, Fetch::Read)).transpose()
}
