//! Several arrays made into one.

use spoor_vm::prelude::*;

use super::slice::list_like;
use super::{append, arrays_in};
use crate::variables::nesting::Open;

#[builtin(leaf)]
fn array_merge(vm: &mut Vm, #[php("array")] arrays: &[Value]) -> Result<Array> {
    let total: usize = arrays_in(arrays).map(Array::len).sum();
    let mut arrays = arrays_in(arrays).filter(|array| !array.is_empty());
    let Some(first) = arrays.clone().next() else { return Ok(Array::new()) };
    vm.reserve(total * size_of::<i64>())?;
    let mut merged = if first.is_plain_map() || first.len() == total && first.is_plain_list() {
        arrays.next();
        first.clone()
    } else {
        list_like(first, total)
    };
    for array in arrays {
        if array.is_dense() && merged.is_dense() {
            merged.extend_from(array, 0..array.len());
        } else {
            array.entries().for_each(|(key, value)| merged.merge(key, value));
        }
    }
    Ok(merged)
}

#[builtin(leaf)]
fn array_replace(array: &Array, #[php("array")] replacements: &[Value]) -> Array {
    let mut replaced = array.clone();
    for (key, value) in arrays_in(replacements).flat_map(Array::entries) {
        replaced.insert(key, value);
    }
    replaced
}

#[builtin(leaf)]
fn array_merge_recursive(vm: &mut Vm, #[php("array")] arrays: &[Value]) -> Result<Array> {
    let mut merged = Array::new();
    arrays_in(arrays).try_for_each(|array| merge_into(vm, &mut merged, array, &mut Open::default()))?;
    Ok(merged)
}

/// `open` has the references that the walk has gone through.
fn merge_into(vm: &mut Vm, target: &mut Array, source: &Array, open: &mut Open) -> Result {
    for (key, value) in source.entries() {
        match (key, target.position(key)) {
            (KeyRef::Int(_), _) => append(vm, target, value)?,
            (_, None) => target.insert_new(key, value),
            (_, Some(position)) => {
                let old = target.replace_at(position, Value::NULL);
                let reference = old.as_reference().map(Reference::address);
                let mut inner = as_array(vm, old.into_dereferenced())?;
                let value = as_array(vm, value.into_dereferenced())?;
                descend(vm, reference, open, |vm, open| merge_into(vm, &mut inner, &value, open))?;
                target.replace_at(position, inner.into());
            }
        }
    }
    Ok(())
}

fn as_array(vm: &mut Vm, value: Value) -> Result<Array> {
    match value.view() {
        View::Array(_) | View::Object(_) => vm.to_array(&value),
        _ => Ok(Array::from_iter([value])),
    }
}

/// Goes into an element, unless it is a reference that the walk is already inside.
fn descend(
    vm: &mut Vm,
    reference: Option<usize>,
    open: &mut Open,
    walk: impl FnOnce(&mut Vm, &mut Open) -> Result,
) -> Result {
    match reference {
        None => vm.check_native_stack().and_then(|()| walk(vm, open)),
        Some(address) if open.enter(vm, address)? => walk(vm, open).map(|()| open.leave(address)),
        Some(_) => throw!(vm, Error, "Recursion detected"),
    }
}

#[builtin(leaf)]
fn array_replace_recursive(vm: &mut Vm, array: &Array, #[php("array")] replacements: &[Value]) -> Result<Array> {
    let mut replaced = array.clone();
    arrays_in(replacements).try_for_each(|source| replace_in(vm, &mut replaced, source, &mut Open::default()))?;
    Ok(replaced)
}

fn replace_in(vm: &mut Vm, target: &mut Array, source: &Array, open: &mut Open) -> Result {
    for (key, mut value) in source.entries() {
        if let Some(replacement) = value.dereferenced().as_array()
            && let Some(mut inner) = target.get(key).and_then(Value::into_array)
        {
            let reference = value.as_reference().map(Reference::address);
            descend(vm, reference, open, |vm, open| replace_in(vm, &mut inner, replacement, open))?;
            value = inner.into();
        }
        target.insert(key, value);
    }
    Ok(())
}
