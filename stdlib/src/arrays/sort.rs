//! The sorting functions. Each sorts a copy, so callbacks see the array as it was.

use std::cmp::Ordering;

use spoor_vm::builtin::Twin;
use spoor_vm::prelude::*;
use spoor_vm::value::array::{Elements, ElementsMut};

use super::order::*;
use super::{hybrid_sort, modify};

#[derive(Clone, Copy, PartialEq)]
enum Keys {
    Kept,
    Renumbered,
}

impl Keys {
    /// The elements at these positions, as the array's successor in its variable.
    fn arrange(self, array: &Array, positions: impl ExactSizeIterator<Item = usize>) -> Array {
        let sorted = match self {
            Keys::Kept => array.select(positions),
            Keys::Renumbered => Array::list(array.len(), positions.map(|position| array.element_at(position))),
        };
        sorted.succeeding(array)
    }
}

fn rearrange(
    vm: &mut Vm,
    variable: &Reference,
    part: Part,
    keys: Keys,
    sort: impl FnOnce(&mut Vm, &mut [Item]) -> Result,
) -> Result<bool> {
    let array = variable.get().into_array().unwrap_or_default();
    let mut items = part.items(&array);
    sort(vm, &mut items)?;
    variable.replace(keys.arrange(&array, items.iter().map(|item| item.1)).into());
    Ok(true)
}

fn sort_by_flags(vm: &mut Vm, array: &Reference, part: Part, keys: Keys, order: Order) -> Result<bool> {
    if keys == Keys::Renumbered && order.is_regular() && modify(array, |array| sort_unboxed(array, order.descending)) {
        return Ok(true);
    }
    rearrange(vm, array, part, keys, |vm, items| order.sort(vm, items))
}

/// Sorts in place a list whose equal elements cannot be told apart, and says whether it is one.
fn sort_unboxed(array: &mut Array, descending: bool) -> bool {
    let is_plain = |float: &f64| !float.is_nan() && float.to_bits() != (-0f64).to_bits();
    if !array.is_plain_list() || matches!(array.elements(), Elements::Floats(floats) if !floats.iter().all(is_plain)) {
        return false;
    }
    match array.elements_mut() {
        ElementsMut::Ints(ints) => ints.sort_unstable(),
        ElementsMut::Floats(floats) => floats.sort_unstable_by(f64::total_cmp),
        ElementsMut::Bools(_) | ElementsMut::Values(_) => return false,
    }
    if descending {
        super::slice::reverse(array);
    }
    true
}

macro_rules! sorts_by_flags {
    ($($name:ident: $part:ident, $keys:ident, $direction:ident;)*) => {$(
        #[builtin(returns = "true")]
        fn $name(vm: &mut Vm, #[php("array")] array: &Reference, #[default(SORT_REGULAR)] flags: i64) -> Result<bool> {
            sort_by_flags(vm, array, Part::$part, Keys::$keys, Order::$direction(flags))
        }
    )*};
}

sorts_by_flags! {
    sort: Values, Renumbered, ascending;
    rsort: Values, Renumbered, descending;
    asort: Values, Kept, ascending;
    arsort: Values, Kept, descending;
    ksort: Keys, Kept, ascending;
    krsort: Keys, Kept, descending;
}

#[builtin(returns = "true")]
fn natsort(vm: &mut Vm, #[php("array")] array: &Reference) -> Result<bool> {
    asort(vm, array, SORT_NATURAL)
}

#[builtin(returns = "true")]
fn natcasesort(vm: &mut Vm, #[php("array")] array: &Reference) -> Result<bool> {
    asort(vm, array, SORT_NATURAL | SORT_FLAG_CASE)
}

fn sort_by_callback(vm: &mut Vm, array: &Reference, part: Part, keys: Keys, callback: &Callable) -> Result<bool> {
    let mut has_complained = false;
    rearrange(vm, array, part, keys, |vm, items| {
        sort_stably(items, |left, right| {
            let result = vm.call_taking(callback, [left.clone(), right.clone()])?;
            let Some(is_greater) = result.as_bool() else { return sign(vm, &result) };
            if !std::mem::replace(&mut has_complained, true) {
                let builtin = vm.builtin_name();
                complain_of_bool(vm, &builtin)?;
            }
            if is_greater {
                return Ok(Ordering::Greater);
            }
            // False does not tell less from equal.
            let result = vm.call(callback, &[right.clone(), left.clone()])?;
            sign(vm, &result).map(Ordering::reverse)
        })
    })
}

#[builtin(hidden)]
fn complain_of_bool(vm: &mut Vm, builtin: &Str) -> Result {
    let advice = "return an integer less than, equal to, or greater than zero";
    deprecated!(vm, "{builtin}(): Returning bool from comparison function is deprecated, {advice}")
}

/// The twins' last step. They count elements where the array counts positions.
#[builtin(hidden, leaf)]
fn arrange(array: &Array, indices: &Array, keeps_keys: bool) -> Array {
    let positions: Vec<usize> = if array.len() == array.end() { Vec::new() } else { array.positions().collect() };
    let indices = (0..indices.len()).map(|place| indices.peek(place).payload() as usize);
    let sorted = indices.map(|index| positions.get(index).copied().unwrap_or(index));
    if keeps_keys { Keys::Kept } else { Keys::Renumbered }.arrange(array, sorted)
}

const TWIN: Twin = Twin { refuses_references: true, fewest_when_cold: 1000, ..Twin::in_file(include_str!("sort.php")) };

#[builtin(returns = "true", twin = TWIN)]
fn usort(vm: &mut Vm, #[php("array")] array: &Reference, callback: &Callable) -> Result<bool> {
    sort_by_callback(vm, array, Part::Values, Keys::Renumbered, callback)
}

#[builtin(returns = "true", twin = TWIN)]
fn uasort(vm: &mut Vm, #[php("array")] array: &Reference, callback: &Callable) -> Result<bool> {
    sort_by_callback(vm, array, Part::Values, Keys::Kept, callback)
}

#[builtin(returns = "true", twin = TWIN)]
fn uksort(vm: &mut Vm, #[php("array")] array: &Reference, callback: &Callable) -> Result<bool> {
    sort_by_callback(vm, array, Part::Keys, Keys::Kept, callback)
}

/// One of `array_multisort`'s arrays, with the flags that follow it.
struct Column<'a> {
    argument: &'a Value,
    array: Array,
    items: Vec<Item>,
    flags: Option<i64>,
    descending: Option<bool>,
}

#[builtin(prefer_reference, returns = "true")]
fn array_multisort(
    vm: &mut Vm,
    #[reference]
    #[shown("")]
    array: &Value,
    #[reference]
    #[shown("")]
    rest: &[Value],
) -> Result<bool> {
    let columns = read_columns(vm, std::iter::once(array).chain(rest))?;
    let length = columns[0].items.len();
    if columns.iter().any(|column| column.items.len() != length) {
        return throw!(vm, ValueError, "Array sizes are inconsistent");
    }
    let mut rows: Vec<usize> = (0..length).collect();
    hybrid_sort::sort(&mut rows, |&left, &right| {
        for Column { items, flags, descending, .. } in &columns {
            let order = Order { flags: flags.unwrap_or(SORT_REGULAR), descending: *descending == Some(true) };
            let ordering = order.compare(vm, &items[left].0, &items[right].0)?;
            if ordering.is_ne() {
                return Ok(ordering.is_gt());
            }
        }
        Ok(left > right)
    })?;
    for Column { argument, array, items, .. } in &columns {
        let Some(variable) = argument.as_reference() else { continue };
        let mut sorted = Array::with_capacity(length);
        rows.iter().for_each(|&row| sorted.merge(array.key_at(items[row].1), array.element_at(items[row].1)));
        variable.replace(sorted.succeeding(array).into());
    }
    Ok(true)
}

fn read_columns<'a>(vm: &mut Vm, arguments: impl Iterator<Item = &'a Value>) -> Result<Vec<Column<'a>>> {
    let mut columns: Vec<Column<'_>> = Vec::new();
    for (argument, number) in arguments.zip(1..) {
        let is_repeated = match (argument.dereferenced().view(), columns.last_mut()) {
            (View::Array(array), _) => {
                let items = Part::Values.items(array);
                columns.push(Column { argument, array: array.clone(), items, flags: None, descending: None });
                false
            }
            (View::Int(flag), column) => match flag & !SORT_FLAG_CASE {
                SORT_ASC | SORT_DESC => {
                    column.is_none_or(|column| column.descending.replace(flag == SORT_DESC).is_some())
                }
                SORT_REGULAR | SORT_NUMERIC | SORT_STRING | SORT_NATURAL | SORT_LOCALE_STRING => {
                    column.is_none_or(|column| column.flags.replace(flag).is_some())
                }
                _ => return argument_error!(vm, ValueError, number, "must be a valid sort flag"),
            },
            _ => return argument_error!(vm, TypeError, number, "must be an array or a sort flag"),
        };
        if is_repeated {
            return argument_error!(
                vm,
                TypeError,
                number,
                "must be an array or a sort flag that has not already been specified"
            );
        }
    }
    Ok(columns)
}
