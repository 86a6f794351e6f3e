//! Differences and intersections under a program's own order. The arrays are sorted by it, then walked side by side.

use std::cmp::Ordering;

use spoor_vm::prelude::*;

use super::order::{Item, Order, Part, SORT_STRING, sign};
use super::sets::{Operation, by_keys};
use super::{arrays_in, hybrid_sort};

/// Checks the arguments after the first, which are arrays and then some callbacks.
fn split<'a>(
    vm: &mut Vm,
    array: &Value,
    rest: &'a [Value],
    count: usize,
) -> Result<(Array, &'a [Value], Vec<Callable>)> {
    let Some(others) = rest.len().checked_sub(count) else {
        let (name, least, given) = (vm.builtin_name(), count + 1, rest.len() + 1);
        return throw!(vm, ArgumentCountError, "{name}() expects at least {least} arguments, {given} given");
    };
    let mut callbacks = Vec::new();
    for (value, number) in rest.iter().zip(2..).skip(others) {
        match vm.resolve_callback(value)? {
            Ok(callback) => callbacks.push(callback),
            Err(reason) => return argument_error!(vm, TypeError, number, "must be a valid callback, {reason}"),
        }
    }
    match std::iter::once(array).chain(&rest[..others]).zip(1..).find(|(value, _)| value.as_array().is_none()) {
        Some((value, number)) => Err(vm.argument_type_error(number, "array", value)),
        None => Ok((vm.to_array(array)?, &rest[..others], callbacks)),
    }
}

fn ask(vm: &mut Vm, callback: &Callable, left: &Value, right: &Value) -> Result<Ordering> {
    let result = vm.call_taking(callback, [left.clone(), right.clone()])?;
    sign(vm, &result)
}

/// How the values under equal keys are compared.
#[derive(Clone, Copy, PartialEq)]
enum Values {
    Ignored,
    AsStrings,
    ByCallback,
}

/// An array in sorted order, and how far it has been walked.
struct Sorted<'a> {
    array: &'a Array,
    items: Vec<Item>,
    next: usize,
}

struct Comparison<'a> {
    vm: &'a mut Vm,
    part: Part,
    values: Values,
    /// The one for values comes first.
    callbacks: Vec<Callable>,
    array: &'a Array,
}

impl Comparison<'_> {
    fn compare(&mut self, left: &Item, right: &Item) -> Result<Ordering> {
        ask(self.vm, &self.callbacks[self.callbacks.len() - 1], &left.0, &right.0)
    }

    fn sorted<'a>(&mut self, array: &'a Array) -> Result<Sorted<'a>> {
        let mut items = self.part.items(array);
        hybrid_sort::sort(&mut items, |left, right| self.compare(left, right).map(Ordering::is_gt))?;
        Ok(Sorted { array, items, next: 0 })
    }

    fn values_match(&mut self, item: &Item, other: &Array, found: &Item) -> Result<bool> {
        let (left, right) = (self.array.value_at(item.1), other.value_at(found.1));
        match self.values {
            Values::Ignored => Ok(true),
            Values::AsStrings => Order::ascending(SORT_STRING).compare(self.vm, &left, &right).map(Ordering::is_eq),
            Values::ByCallback => ask(self.vm, &self.callbacks[0], &left, &right).map(Ordering::is_eq),
        }
    }

    /// Passes what is less than `item`, and then what matches it, if something does.
    fn advance_to(&mut self, item: &Item, other: &mut Sorted<'_>) -> Result<bool> {
        while let Some(candidate) = other.items.get(other.next) {
            let ordering = self.compare(item, candidate)?;
            if ordering.is_le() {
                let is_match = ordering.is_eq() && self.values_match(item, other.array, candidate)?;
                other.next += usize::from(is_match);
                return Ok(is_match);
            }
            other.next += 1;
        }
        Ok(false)
    }

    /// Keys are sought from the start each time, so a callback that only tells equal from unequal works.
    fn has_key(&mut self, item: &Item, other: &Sorted<'_>) -> Result<bool> {
        for candidate in &other.items {
            if self.compare(item, candidate)?.is_eq() {
                return self.values_match(item, other.array, candidate);
            }
        }
        Ok(false)
    }

    /// The end of the run of equal values that starts at `start`.
    fn run_end(&mut self, items: &[Item], start: usize) -> Result<usize> {
        let mut end = start + 1;
        while self.part == Part::Values && end < items.len() && self.compare(&items[end - 1], &items[end])?.is_eq() {
            end += 1;
        }
        Ok(end)
    }

    /// Whether the item at `start` stays, and the end of the items that share its fate.
    fn subtract(&mut self, items: &[Item], start: usize, others: &mut [Sorted<'_>]) -> Result<(bool, usize)> {
        let stays = Operation::Difference.keeps(others, |other| match self.part {
            Part::Values => self.advance_to(&items[start], other),
            Part::Keys => self.has_key(&items[start], other),
        })?;
        Ok((stays, self.run_end(items, start)?))
    }

    fn intersect(&mut self, items: &[Item], start: usize, others: &mut [Sorted<'_>]) -> Result<(bool, usize)> {
        for other in others {
            if self.advance_to(&items[start], other)? {
                continue;
            }
            let Some(candidate) = other.items.get(other.next) else { return Ok((false, items.len())) };
            let mut end = start + 1;
            while end < items.len() && self.compare(&items[end], candidate)?.is_lt() {
                end += 1;
            }
            return Ok((false, end));
        }
        Ok((true, self.run_end(items, start)?))
    }
}

fn by_order(
    vm: &mut Vm,
    operation: Operation,
    array: &Value,
    rest: &[Value],
    part: Part,
    values: Values,
) -> Result<Array> {
    let (array, others, callbacks) = split(vm, array, rest, 1 + usize::from(values == Values::ByCallback))?;
    let mut comparison = Comparison { vm, part, values, callbacks, array: &array };
    let items = comparison.sorted(&array)?.items;
    let mut others = arrays_in(others).map(|other| comparison.sorted(other)).collect::<Result<Vec<_>>>()?;
    let (mut result, mut start) = (array.clone(), 0);
    while start < items.len() {
        let (stays, end) = match operation {
            Operation::Difference => comparison.subtract(&items, start, &mut others)?,
            Operation::Intersection => comparison.intersect(&items, start, &mut others)?,
        };
        if !stays {
            items[start..end].iter().for_each(|item| drop(result.remove(array.key_at(item.1))));
        }
        start = end;
    }
    Ok(result)
}

fn by_pairs(vm: &mut Vm, operation: Operation, array: &Value, rest: &[Value]) -> Result<Array> {
    let (array, others, callbacks) = split(vm, array, rest, 1)?;
    by_keys(operation, &array, others, |left, right| ask(vm, &callbacks[0], left, right).map(Ordering::is_eq))
}

macro_rules! operations {
    ($($difference:ident, $intersection:ident: $method:ident($($argument:expr),*);)*) => {$(
        #[builtin]
        fn $difference(vm: &mut Vm, #[shown("array")] array: &Value, #[shown("")] rest: &[Value]) -> Result<Array> {
            $method(vm, Operation::Difference, array, rest, $($argument),*)
        }

        #[builtin]
        fn $intersection(vm: &mut Vm, #[shown("array")] array: &Value, #[shown("")] rest: &[Value]) -> Result<Array> {
            $method(vm, Operation::Intersection, array, rest, $($argument),*)
        }
    )*};
}

operations! {
    array_udiff, array_uintersect: by_order(Part::Values, Values::Ignored);
    array_diff_ukey, array_intersect_ukey: by_order(Part::Keys, Values::Ignored);
    array_diff_uassoc, array_intersect_uassoc: by_order(Part::Keys, Values::AsStrings);
    array_udiff_uassoc, array_uintersect_uassoc: by_order(Part::Keys, Values::ByCallback);
    array_udiff_assoc, array_uintersect_assoc: by_pairs();
}
