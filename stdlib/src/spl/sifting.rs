//! Keeping a binary heap in order. Equal elements come out in an order that only the way of sifting decides, and
//! programs print it, so ours compares what PHP's does. It finds an entry's place first and moves it afterwards, so that
//! a comparison can give up with no effect.

use std::cmp::Ordering;

use spoor_vm::operations::{compare_floats, compare_strings};
use spoor_vm::prelude::*;
use spoor_vm::value::Elements;

/// Where the first or the last entry belongs; or how far it had come when `is_below` gave no answer.
#[inline(always)]
pub fn find_place(
    start: usize,
    length: usize,
    mut is_below: impl FnMut(usize, usize) -> Option<bool>,
) -> std::result::Result<usize, usize> {
    let mut place = start;
    while place > 0 && is_below((place - 1) / 2, start).ok_or(place)? {
        place = (place - 1) / 2;
    }
    while start == 0 && 2 * place + 1 < length {
        let left = 2 * place + 1;
        let child = if left + 1 < length { left + usize::from(is_below(left, left + 1).ok_or(place)?) } else { left };
        if !is_below(start, child).ok_or(place)? {
            break;
        }
        place = child;
    }
    Ok(place)
}

/// Takes an entry to an ancestor's place or a descendant's, and moves those on the way one step back.
#[inline(always)]
pub fn carry<Entry>(entries: &mut [Entry], start: usize, place: usize) {
    let mut lower = start.max(place);
    while lower > start.min(place) {
        let parent = (lower - 1) / 2;
        entries.swap(lower, if place > start { start } else { parent });
        lower = parent;
    }
}

/// As `<`, for numbers, strings and lists of them such as `[$distance, $node]`.
#[inline(always)]
pub fn is_less(left: &Value, right: &Value) -> Option<bool> {
    match (left.view(), right.view()) {
        (View::Int(left), View::Int(right)) => Some(left < right),
        (View::Float(left), View::Float(right)) => Some(left < right),
        _ => compare_others(left, right).map(Ordering::is_lt),
    }
}

fn compare_others(left: &Value, right: &Value) -> Option<Ordering> {
    let Some((left, right)) = left.as_array().zip(right.as_array()) else { return compare_scalars(left, right) };
    (left.is_dense() && right.is_dense() && left.len() == right.len()).then_some(())?;
    if let (Elements::Ints(left), Elements::Ints(right)) = (left.elements(), right.elements()) {
        return Some(left.cmp(right));
    } else if left.address() == right.address() {
        return Some(Ordering::Equal);
    }
    let mut orders = (0..left.len()).map(|position| compare_scalars(&left.peek(position), &right.peek(position)));
    orders.find(|&order| order != Some(Ordering::Equal)).unwrap_or(Some(Ordering::Equal))
}

#[inline(always)]
fn compare_scalars(left: &Value, right: &Value) -> Option<Ordering> {
    Some(match (left.view(), right.view()) {
        (View::Int(left), View::Int(right)) => left.cmp(&right),
        (View::Float(left), View::Float(right)) => compare_floats(left, right),
        (View::Int(left), View::Float(right)) => compare_floats(left as f64, right),
        (View::Float(left), View::Int(right)) => compare_floats(left, right as f64),
        (View::String(left), View::String(right)) => compare_strings(left, right),
        _ => return None,
    })
}
