//! The first and last elements.

use spoor_vm::prelude::*;

use super::{modify, refuse_append};

#[builtin(leaf)]
fn array_push(vm: &mut Vm, #[php("array")] array: &Reference, values: &[Value]) -> Result<i64> {
    let length = modify(array, |array| values.iter().all(|value| array.push(value.clone())).then(|| array.len()));
    length.map_or_else(|| refuse_append(vm), |length| Ok(length as i64))
}

#[builtin(intrinsic = ArrayPop)]
fn array_pop(#[php("array")] array: &Reference) -> Value {
    modify(array, Array::pop).into()
}

#[builtin(leaf)]
fn array_shift(vm: &mut Vm, #[php("array")] array: &Reference) -> Result<Value> {
    vm.move_loops(array, 0..1, 0)?;
    Ok(modify(array, Array::shift).into())
}

#[builtin(leaf)]
fn array_unshift(vm: &mut Vm, #[php("array")] array: &Reference, values: &[Value]) -> Result<i64> {
    vm.move_loops(array, 0..0, values.len())?;
    Ok(modify(array, |array| {
        super::slice::splice(array, 0..0, values);
        array.len() as i64
    }))
}

#[builtin(leaf)]
fn array_first(array: &Array) -> Value {
    array.values().next().into()
}

#[builtin(leaf)]
fn array_last(array: &Array) -> Value {
    array.values().next_back().into()
}

#[builtin(leaf, returns = "string|int|null")]
fn array_key_first(array: &Array) -> Value {
    array.keys().next().into()
}

#[builtin(leaf, returns = "string|int|null")]
fn array_key_last(array: &Array) -> Value {
    array.keys().next_back().into()
}
