//! Differences, intersections and duplicates, by hashing. Values are equal if they are as strings.

use spoor_vm::prelude::*;
use spoor_vm::value::Elements;
use spoor_vm::value::array::key_table::StringSet;

use super::order::{Order, Part, SORT_REGULAR, SORT_STRING};
use super::{arrays_in, retain, with_key};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Difference,
    Intersection,
}

impl Operation {
    /// Whether an element stays, given a test of whether another array has it.
    #[inline]
    pub fn keeps<Other>(
        self,
        others: impl IntoIterator<Item = Other>,
        mut has_it: impl FnMut(Other) -> Result<bool>,
    ) -> Result<bool> {
        for other in others {
            if has_it(other)? != (self == Operation::Intersection) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn by_values(vm: &mut Vm, operation: Operation, array: &Array, others: &[Value]) -> Result<Array> {
    if array.is_empty() || operation == Operation::Difference && arrays_in(others).all(Array::is_empty) {
        return Ok(array.clone());
    }
    let mut sets = smallvec::SmallVec::<[Array; 2]>::new();
    for other in arrays_in(others) {
        sets.push(super::create::array_fill_keys(vm, other, &Value::TRUE)?);
    }
    retain(array, |position| {
        with_key(vm, &array.value_at(position), |key| operation.keeps(&sets, |set| Ok(set.contains(key))))?
    })
}

/// Another array has an element if it has its key, with a value that `are_equal` accepts.
#[inline]
pub(super) fn by_keys(
    operation: Operation,
    array: &Array,
    others: &[Value],
    mut are_equal: impl FnMut(&Value, &Value) -> Result<bool>,
) -> Result<Array> {
    retain(array, |position| {
        operation.keeps(arrays_in(others), |other| match other.position(array.key_at(position)) {
            Some(found) => are_equal(&array.value_at(position), &other.value_at(found)),
            None => Ok(false),
        })
    })
}

fn by_pairs(vm: &mut Vm, operation: Operation, array: &Array, others: &[Value]) -> Result<Array> {
    by_keys(operation, array, others, |left, right| Ok(vm.to_string(left)? == vm.to_string(right)?))
}

#[builtin(leaf)]
fn array_diff(vm: &mut Vm, array: &Array, #[php("array")] arrays: &[Value]) -> Result<Array> {
    by_values(vm, Operation::Difference, array, arrays)
}

#[builtin(leaf)]
fn array_intersect(vm: &mut Vm, array: &Array, #[php("array")] arrays: &[Value]) -> Result<Array> {
    by_values(vm, Operation::Intersection, array, arrays)
}

#[builtin(leaf)]
fn array_diff_key(array: &Array, #[php("array")] arrays: &[Value]) -> Result<Array> {
    by_keys(Operation::Difference, array, arrays, |_, _| Ok(true))
}

#[builtin(leaf)]
fn array_intersect_key(array: &Array, #[php("array")] arrays: &[Value]) -> Result<Array> {
    by_keys(Operation::Intersection, array, arrays, |_, _| Ok(true))
}

#[builtin(leaf)]
fn array_diff_assoc(vm: &mut Vm, array: &Array, #[php("array")] arrays: &[Value]) -> Result<Array> {
    by_pairs(vm, Operation::Difference, array, arrays)
}

#[builtin(leaf)]
fn array_intersect_assoc(vm: &mut Vm, array: &Array, #[php("array")] arrays: &[Value]) -> Result<Array> {
    by_pairs(vm, Operation::Intersection, array, arrays)
}

#[builtin(leaf)]
fn array_unique(vm: &mut Vm, array: &Array, #[default(SORT_STRING)] flags: i64) -> Result<Array> {
    if array.len() <= 1 {
        return Ok(array.clone());
    }
    if flags == SORT_STRING
        && let Elements::Values(values) = array.elements()
        && values.iter().all(|value| value.as_string().is_some())
    {
        let mut seen = StringSet::with_capacity(values.len().min(1 << 14));
        return retain(array, |position| Ok(values[position].as_string().is_some_and(|string| seen.insert(string))));
    }
    if flags == SORT_STRING || flags == SORT_REGULAR && array.values().all(|value| value.as_int().is_some()) {
        let mut seen = Array::hash_with_capacity(array.len().min(1 << 14));
        return retain(array, |position| {
            let value = array.value_at(position);
            match super::plain_key(&value) {
                Some(key) => Ok(seen.insert_inline(key, true.into()).is_none()),
                None => with_key(vm, &value, |key| seen.insert(key, true).is_none()),
            }
        });
    }
    let (order, mut items) = (Order::ascending(flags), Part::Values.items(array));
    order.sort(vm, &mut items)?;
    let (mut kept, mut first) = (Vec::new(), &items[0]);
    for item in &items[1..] {
        if order.compare(vm, &first.0, &item.0)?.is_ne() {
            kept.push(std::mem::replace(&mut first, item).1);
        } else if item.1 < first.1 {
            first = item;
        }
    }
    kept.push(first.1);
    kept.sort_unstable();
    Ok(array.select(kept.into_iter()))
}
