//! Parts of an array, and its elements in other arrangements.

use std::ops::Range;

use spoor_vm::prelude::*;
use spoor_vm::value::array::{Elements, ElementsMut, Kind};

use super::{elements, modify};

#[builtin(leaf)]
pub(super) fn array_values(array: &Array) -> Array {
    match array.elements() {
        _ if array.is_plain_list() => array.clone(),
        Elements::Values(values) => {
            Array::list(array.len(), values.iter().filter(|value| !value.is_undefined()).map(Value::copied_as_element))
        }
        _ => Array::list(array.len(), array.values()),
    }
}

/// Negative numbers count from the end.
fn span(size: usize, offset: i64, length: Option<i64>) -> Range<usize> {
    let size = size as i64;
    let start = if offset < 0 { (size + offset).max(0) } else { offset.min(size) };
    let end = length.map_or(size, |length| if length < 0 { size + length } else { start.saturating_add(length) });
    start as usize..end.clamp(start, size) as usize
}

#[builtin(leaf)]
fn array_slice(array: &Array, offset: i64, length: Option<i64>, #[default(false)] preserve_keys: bool) -> Array {
    part(array, span(array.len(), offset, length), preserve_keys)
}

fn part(array: &Array, span: Range<usize>, preserve_keys: bool) -> Array {
    if array.len() == array.end() && (array.has_only_string_keys() || preserve_keys && span.start > 0) {
        return array.select(span);
    }
    let mut part = list_like(array, span.len());
    if array.is_dense() && (!preserve_keys || span.start == 0) {
        part.extend_from(array, span);
    } else if array.len() == array.end() {
        copy(&mut part, array, span, preserve_keys);
    } else {
        copy(&mut part, array, array.positions().skip(span.start).take(span.len()), preserve_keys);
    }
    part
}

/// An empty list that stores its elements as `array` does.
#[inline]
pub(super) fn list_like(array: &Array, capacity: usize) -> Array {
    Array::list_of(if array.kind().is_boxed() { Kind::Mixed } else { array.kind() }, capacity)
}

/// Adds elements whose string keys, at least, are new to the target.
fn copy(target: &mut Array, source: &Array, positions: impl Iterator<Item = usize>, preserve_keys: bool) {
    for position in positions {
        match source.key_at(position) {
            KeyRef::Int(_) if !preserve_keys => _ = target.push(source.element_at(position)),
            key => target.insert_new(key, source.element_at(position)),
        }
    }
}

#[builtin]
fn array_splice(
    vm: &mut Vm,
    #[php("array")] array: &Reference,
    offset: i64,
    length: Option<i64>,
    #[default([])] replacement: &Value,
) -> Result<Array> {
    let replacement: smallvec::SmallVec<[Value; 4]> = elements(&vm.to_array(replacement)?).collect();
    let span_in = |array: &Array| span(array.len(), offset, length);
    let removed = array.get().as_array().map_or(0..0, span_in);
    vm.move_loops(array, removed, replacement.len())?;
    Ok(modify(array, |array| {
        let span = span_in(array);
        let removed = part(array, span.clone(), false);
        splice(array, span, &replacement);
        removed
    }))
}

/// Puts values in place of some elements, and renumbers the integer keys.
pub(super) fn splice(array: &mut Array, span: Range<usize>, replacement: &[Value]) {
    if array.is_plain_list() && span.len() == replacement.len() {
        span.zip(replacement).for_each(|(position, value)| drop(array.replace_at(position, value.clone())));
        return;
    } else if array.is_plain_list() {
        // The new values go to the end, and the removed ones leave from there.
        replacement.iter().for_each(|value| _ = array.push(value.clone()));
        match array.elements_mut() {
            ElementsMut::Ints(ints) => exchange(&mut ints[span.start..], span.len(), replacement.len()),
            ElementsMut::Floats(floats) => exchange(&mut floats[span.start..], span.len(), replacement.len()),
            ElementsMut::Bools(bools) => exchange(&mut bools[span.start..], span.len(), replacement.len()),
            ElementsMut::Values(values) => exchange(&mut values[span.start..], span.len(), replacement.len()),
        }
        span.for_each(|_| drop(array.pop()));
        return;
    }
    let mut spliced = Array::with_capacity(array.len() - span.len() + replacement.len());
    copy(&mut spliced, array, array.positions().take(span.start), false);
    replacement.iter().for_each(|value| _ = spliced.push(value.clone()));
    copy(&mut spliced, array, array.positions().skip(span.end), false);
    *array = spliced.succeeding(array);
}

/// Makes the first `front` items and the last `back` ones change places.
fn exchange<Item>(items: &mut [Item], front: usize, back: usize) {
    items.rotate_right(back);
    items[back..].rotate_left(front);
}

#[builtin(leaf)]
fn array_reverse(array: &Array, #[default(false)] preserve_keys: bool) -> Array {
    if let (Elements::Values(values), true) = (array.elements(), array.is_dense() && !preserve_keys) {
        return Array::list(values.len(), values.iter().rev().map(Value::copied_as_element));
    }
    let mut reversed = list_like(array, array.len());
    if !array.is_dense() || preserve_keys {
        copy(&mut reversed, array, array.positions().rev(), preserve_keys);
        return reversed;
    }
    reversed.extend_from(array, 0..array.len());
    reverse(&mut reversed);
    reversed
}

pub(super) fn reverse(list: &mut Array) {
    match list.elements_mut() {
        ElementsMut::Ints(ints) => ints.reverse(),
        ElementsMut::Floats(floats) => floats.reverse(),
        ElementsMut::Bools(bools) => bools.reverse(),
        ElementsMut::Values(values) => values.reverse(),
    }
}

#[builtin(leaf)]
fn array_chunk(vm: &mut Vm, array: &Array, length: i64, #[default(false)] preserve_keys: bool) -> Result<Array> {
    if length < 1 {
        return argument_error!(vm, ValueError, 2, "must be greater than 0");
    }
    let source = if preserve_keys { array.clone() } else { array_values(array) };
    let mut positions = source.positions();
    let chunks = (0..source.len()).step_by(length as usize).map(|start| {
        let span = span(source.len(), start as i64, Some(length));
        if !preserve_keys {
            return part(&source, span, false).into();
        }
        let mut chunk = Array::with_capacity(span.len());
        copy(&mut chunk, &source, positions.by_ref().take(span.len()), true);
        Value::from(chunk)
    });
    Ok(chunks.collect())
}
