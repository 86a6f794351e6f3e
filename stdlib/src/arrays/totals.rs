//! Counts, sums and products.

use spoor_vm::prelude::*;
use spoor_vm::value::Elements;

use crate::variables::nesting::Open;

constants! { COUNT_NORMAL = 0, COUNT_RECURSIVE = 1 }

#[builtin(leaf, intrinsic = Count, alias = "sizeof")]
fn count(vm: &mut Vm, #[shown("Countable|array")] value: &Value, #[default(COUNT_NORMAL)] mode: i64) -> Result<i64> {
    match (value.as_array(), mode) {
        (Some(array), COUNT_NORMAL) => Ok(array.len() as i64),
        (Some(array), COUNT_RECURSIVE) => count_deeply(vm, array, &mut Open::default()),
        (None, COUNT_NORMAL | COUNT_RECURSIVE) => {
            let method = value.as_object().and_then(|object| Some((object.class().members().magic.count?, object)));
            let Some((method, object)) = method else {
                return Err(vm.argument_type_error(1, "Countable|array", value));
            };
            let count =
                vm.try_leaf_method(method, object, &[]).map_or_else(|| vm.call_method(method, object, &[]), Ok)?;
            vm.to_int(&count)
        }
        _ => argument_error!(vm, ValueError, 2, "must be either COUNT_NORMAL or COUNT_RECURSIVE"),
    }
}

fn count_deeply(vm: &mut Vm, array: &Array, open: &mut Open) -> Result<i64> {
    if !open.enter(vm, array.address())? {
        return builtin_warning!(vm, "Recursion detected").map(|()| 0);
    }
    let mut count = array.len() as i64;
    for inner in array.values().filter_map(Value::into_array) {
        count += count_deeply(vm, &inner, open)?;
    }
    open.leave(array.address());
    Ok(count)
}

#[builtin(leaf)]
fn array_sum(vm: &mut Vm, array: &Array) -> Result<Number> {
    match array.elements() {
        Elements::Ints(ints) => Ok(match ints.iter().try_fold(0i64, |sum, &int| sum.checked_add(int)) {
            Some(sum) => Number::Int(sum),
            None => ints.iter().fold(Number::Int(0), |sum, &int| sum.plus(Number::Int(int))),
        }),
        Elements::Floats(floats @ [_, ..]) => Ok(Number::Float(floats.iter().fold(0.0, |sum, float| sum + float))),
        _ => array.values().try_fold(Number::Int(0), |sum, value| {
            Ok(operand(vm, &value, "Addition")?.map_or(sum, |number| sum.plus(number)))
        }),
    }
}

#[builtin(leaf)]
fn array_product(vm: &mut Vm, array: &Array) -> Result<Number> {
    array.values().try_fold(Number::Int(1), |product, value| {
        Ok(operand(vm, &value, "Multiplication")?.map_or(product, |number| product.times(number)))
    })
}

/// Nothing for a value that is skipped.
#[inline]
fn operand(vm: &mut Vm, value: &Value, operation: &str) -> Result<Option<Number>> {
    let number = match value.view() {
        View::Int(int) => Some(Number::Int(int)),
        View::Float(float) => Some(Number::Float(float)),
        _ => vm.numeric_operand(value)?,
    };
    if number.is_some() {
        return Ok(number);
    }
    builtin_warning!(vm, "{operation} is not supported on type {}", value.type_name())?;
    Ok(match value.view() {
        View::Resource(resource) => Some(Number::Int(resource.id().into())),
        View::String(_) => Some(Number::Int(0)),
        _ => None,
    })
}

#[builtin(leaf)]
fn array_count_values(vm: &mut Vm, array: &Array) -> Result<Array> {
    let mut counts = super::for_keys(array.values().next(), array.len().min(64));
    for value in array.values() {
        let Some(key) = super::plain_key(&value) else {
            builtin_warning!(vm, "Can only count string and integer values, entry skipped")?;
            continue;
        };
        match counts.position(key) {
            Some(position) => {
                let count = counts.value_at(position).as_int().unwrap_or(0);
                counts.replace_at(position, (count + 1).into());
            }
            None => counts.insert_new(key, 1.into()),
        }
    }
    Ok(counts)
}
