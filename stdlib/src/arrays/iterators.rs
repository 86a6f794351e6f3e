//! Running through a `Traversable`.

use spoor_vm::class::IteratorMethods;
use spoor_vm::prelude::*;
use spoor_vm::{KeyUse, QuickIterator};

/// Visits each step while `visit` returns true, asking for neither keys nor values. Returns how many it has visited.
fn step_through(
    vm: &mut Vm,
    traversable: &Object,
    mut visit: impl FnMut(&mut Vm, &Object, IteratorMethods) -> Result<bool>,
) -> Result<i64> {
    let iterator = vm.iterator_of(traversable)?;
    let Some(methods) = iterator.class().members().magic.iterator else {
        return throw!(vm, Error, "Object of type {} did not create an Iterator", traversable.class());
    };
    let mut count = 0;
    vm.call_method(methods.rewind, &iterator, &[])?;
    while vm.call_method(methods.valid, &iterator, &[])?.to_bool() {
        count += 1;
        if !visit(vm, &iterator, methods)? {
            break;
        }
        vm.call_method(methods.next, &iterator, &[])?;
    }
    Ok(count)
}

#[builtin]
fn iterator_to_array(
    vm: &mut Vm,
    #[php("Traversable|array")] iterator: &Value,
    #[default(true)] preserve_keys: bool,
) -> Result<Array> {
    let Some(traversable) = iterator.as_object() else {
        return vm
            .to_array(iterator)
            .map(|array| if preserve_keys { array } else { super::slice::array_values(&array) });
    };
    let (iterator, mut array) = (vm.iterator_of(traversable)?, Array::new());
    let quick = iterator.class().members().magic.iterator.as_ref().and_then(|methods| iterator.quick_iterator(methods));
    if let Some(all) = quick.and_then(QuickIterator::run_through) {
        return Ok(if preserve_keys { all.with_values(all.values()) } else { Array::list(all.len(), all.values()) });
    }
    step_through(vm, &iterator, |vm, iterator, methods| {
        if let Some(quick) = iterator.quick_iterator(&methods) {
            let mut is_first = true;
            while let Some(value) = quick.step(vm, iterator, std::mem::take(&mut is_first))? {
                let key = preserve_keys.then(|| quick.key(vm, iterator)).transpose()?;
                add_step(vm, &mut array, key, value)?;
            }
            return Ok(false);
        }
        let value = vm.call_method(methods.current, iterator, &[])?;
        let key = preserve_keys.then(|| vm.call_method(methods.key, iterator, &[])).transpose()?;
        add_step(vm, &mut array, key, value).map(|()| true)
    })?;
    Ok(array)
}

#[inline]
fn add_step(vm: &mut Vm, array: &mut Array, key: Option<Value>, value: Value) -> Result {
    match key.as_ref().map(|key| super::plain_key(key).ok_or(key)) {
        Some(Ok(key)) => drop(array.insert(key, value)),
        Some(Err(key)) => drop(array.insert(&vm.to_key(key, KeyUse::Access)?, value)),
        None => drop(array.push(value)),
    }
    vm.reserve(0)
}

#[builtin]
fn iterator_count(vm: &mut Vm, #[php("Traversable|array")] iterator: &Value) -> Result<i64> {
    match iterator.as_object() {
        Some(traversable) => step_through(vm, traversable, |_, _, _| Ok(true)),
        None => Ok(vm.to_array(iterator)?.len() as i64),
    }
}

#[builtin]
fn iterator_apply(
    vm: &mut Vm,
    #[php("Traversable")] iterator: &Object,
    callback: &Callable,
    args: Option<&Array>,
) -> Result<i64> {
    let arguments: Vec<Value> = args.into_iter().flat_map(super::elements).collect();
    step_through(vm, iterator, |vm, _, _| Ok(vm.call(callback, &arguments)?.to_bool()))
}
