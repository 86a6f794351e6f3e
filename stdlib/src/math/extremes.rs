//! `min` and `max`. Which of two equal or unordered values wins depends on the form of the call, as in PHP.

use std::cmp::Ordering;

use spoor_vm::TagSet;
use spoor_vm::operations::compare_floats;
use spoor_vm::prelude::*;
use spoor_vm::value::Elements;

/// Of two numbers, `max` is `a >= b ? a : b` and `min` is `a < b ? a : b`.
#[inline]
fn extreme(vm: &mut Vm, first: &Value, others: &[Value], wanted: Ordering) -> Result<Value> {
    match others {
        [] => extreme_element(vm, first, wanted),
        [second] => {
            let keeps_first = order(vm, first, second)?.is_some_and(|order| order.is_lt() == wanted.is_lt());
            Ok(if keeps_first { first } else { second }.clone())
        }
        _ => {
            let is_number = |value: &Value| TagSet::NUMBER.has(value.tag());
            let (mut best, mut all_numbers) = (first, is_number(first));
            for other in others {
                all_numbers &= is_number(other);
                if (if all_numbers { order(vm, other, best)? } else { Some(vm.compare(other, best)?) }) == Some(wanted)
                {
                    best = other;
                }
            }
            Ok(best.clone())
        }
    }
}

#[inline]
fn order(vm: &mut Vm, left: &Value, right: &Value) -> Result<Option<Ordering>> {
    Ok(match (left.view(), right.view()) {
        (View::Int(left), View::Int(right)) => Some(left.cmp(&right)),
        (View::Float(left), View::Float(right)) => left.partial_cmp(&right),
        (View::Int(left), View::Float(right)) => (left as f64).partial_cmp(&right),
        (View::Float(left), View::Int(right)) => left.partial_cmp(&(right as f64)),
        _ => Some(vm.compare(left, right)?),
    })
}

fn extreme_element(vm: &mut Vm, array: &Value, wanted: Ordering) -> Result<Value> {
    let Some(array) = array.as_array() else { return Err(vm.argument_type_error(1, "array", array)) };
    let mut values = array.values();
    let Some(mut best) = values.next() else {
        return argument_error!(vm, ValueError, 1, "must contain at least one element");
    };
    if let Elements::Ints(ints) = array.elements() {
        let ints = ints.iter().copied();
        return Ok(if wanted.is_lt() { ints.reduce(i64::min) } else { ints.reduce(i64::max) }.into());
    } else if let Elements::Floats(floats) = array.elements() {
        let better = |best: f64, float: f64| if compare_floats(best, float) == wanted.reverse() { float } else { best };
        return Ok(floats.iter().copied().reduce(better).into());
    }
    for value in values {
        if vm.compare(&best, &value)? == wanted.reverse() {
            best = value;
        }
    }
    Ok(best)
}

#[builtin(leaf, intrinsic = Min)]
fn min(vm: &mut Vm, value: &Value, values: &[Value]) -> Result<Value> {
    extreme(vm, value, values, Ordering::Less)
}

#[builtin(leaf, intrinsic = Max)]
fn max(vm: &mut Vm, value: &Value, values: &[Value]) -> Result<Value> {
    extreme(vm, value, values, Ordering::Greater)
}
