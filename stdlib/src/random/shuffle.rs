//! Shuffling, and picking keys.

use spoor_vm::prelude::*;
use spoor_vm::value::array::{ElementsMut, Kind};

use super::engine::{Engine, Rejections};
use super::with_shared;

fn permute<Item>(vm: &mut Vm, engine: &mut (impl Engine + ?Sized), items: &mut [Item]) -> Result {
    for last in (1..items.len()).rev() {
        items.swap(last, engine.index(vm, last + 1)?);
    }
    Ok(())
}

pub fn shuffled_bytes(vm: &mut Vm, engine: &mut (impl Engine + ?Sized), mut bytes: Str) -> Result<Str> {
    permute(vm, engine, bytes.bytes_mut()).and(Ok(bytes))
}

pub fn shuffled_list(vm: &mut Vm, engine: &mut (impl Engine + ?Sized), array: &Array) -> Result<Array> {
    let mut list: Array = array.entries().map(|(_, element)| element).collect();
    match list.elements_mut() {
        ElementsMut::Ints(ints) => permute(vm, engine, ints)?,
        ElementsMut::Floats(floats) => permute(vm, engine, floats)?,
        ElementsMut::Bools(bools) => permute(vm, engine, bools)?,
        ElementsMut::Values(values) => permute(vm, engine, values)?,
    }
    Ok(list)
}

/// Tries positions until one holds an element, unless most are holes. A list's keys are its positions in PHP.
fn pick_position(vm: &mut Vm, engine: &mut (impl Engine + ?Sized), array: &Array) -> Result<usize> {
    let base = if array.kind() == Kind::Hash { 0 } else { array.base().into() };
    if array.len() * 2 < base + array.end() {
        return Ok(array.positions().nth(engine.index(vm, array.len())?).unwrap_or_default());
    }
    let mut rejections = Rejections::default();
    loop {
        match engine.index(vm, base + array.end())?.checked_sub(base) {
            Some(position) if array.is_occupied(position) => return Ok(position),
            _ => rejections.add(vm)?,
        }
    }
}

/// One key, or a list of several in the array's order.
pub fn pick_keys(vm: &mut Vm, engine: &mut (impl Engine + ?Sized), array: &Array, count: i64) -> Result<Value> {
    let count = match count as usize {
        _ if array.is_empty() => return argument_error!(vm, ValueError, 1, "must not be empty"),
        1 => return Ok(array.key_at(pick_position(vm, engine, array)?).into()),
        count if (1..=array.len()).contains(&count) => count,
        _ => {
            return argument_error!(
                vm,
                ValueError,
                2,
                "must be between 1 and the number of elements in argument #1 ($array)"
            );
        }
    };
    // Marking at most half keeps the rejections few.
    let marks_chosen = count <= array.len() / 2;
    let mut marks = vec![false; array.len()];
    for _ in 0..if marks_chosen { count } else { array.len() - count } {
        let mut rejections = Rejections::default();
        while std::mem::replace(&mut marks[engine.index(vm, array.len())?], true) {
            rejections.add(vm)?;
        }
    }
    let chosen = array.keys().zip(marks).filter(|&(_, is_marked)| is_marked == marks_chosen);
    Ok(chosen.map(|(key, _)| Value::from(key)).collect::<Array>().into())
}

#[builtin(returns = "true")]
fn shuffle(vm: &mut Vm, #[php("array")] array: &Reference) -> Result<bool> {
    let original = array.get().into_array().unwrap_or_default();
    array.replace(with_shared(|engine| shuffled_list(vm, engine, &original))?.succeeding(&original).into());
    Ok(true)
}

#[builtin(leaf)]
fn str_shuffle(vm: &mut Vm, string: &Str) -> Result<Str> {
    with_shared(|engine| shuffled_bytes(vm, engine, string.clone()))
}

#[builtin(leaf, returns = "array|string|int")]
fn array_rand(vm: &mut Vm, array: &Array, #[default(1)] num: i64) -> Result<Value> {
    with_shared(|engine| pick_keys(vm, engine, array, num))
}
