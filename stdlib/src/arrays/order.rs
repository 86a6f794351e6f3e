//! The orders that the `SORT_*` flags name, and stable sorting by them.

use std::cmp::Ordering;

use spoor_vm::operations::{compare_floats, parse_numeric};
use spoor_vm::prelude::*;
use spoor_vm::{ClassKind, Tag};

use super::hybrid_sort;
use crate::strings::compare::natural_order;

constants! {
    SORT_ASC = 4, SORT_DESC = 3, SORT_REGULAR = 0, SORT_NUMERIC = 1, SORT_STRING = 2, SORT_LOCALE_STRING = 5,
    SORT_NATURAL = 6, SORT_FLAG_CASE = 8,
}

#[derive(Clone, Copy)]
pub struct Order {
    pub flags: i64,
    pub descending: bool,
}

/// What an element is sorted by, and its position in the array.
pub type Item = (Value, usize);

type Ranks = smallvec::SmallVec<[(u64, usize); 16]>;

impl Order {
    pub fn ascending(flags: i64) -> Order {
        Order { flags, descending: false }
    }

    pub fn descending(flags: i64) -> Order {
        Order { flags, descending: true }
    }

    #[inline]
    pub fn compare(self, vm: &mut Vm, left: &Value, right: &Value) -> Result<Ordering> {
        let folds_case = self.flags & SORT_FLAG_CASE != 0;
        let ordering = match self.flags & !SORT_FLAG_CASE {
            SORT_NUMERIC => compare_floats(vm.to_float(left)?, vm.to_float(right)?),
            SORT_STRING if folds_case => {
                let (left, right) = (vm.to_string(left)?, vm.to_string(right)?);
                left.iter().map(u8::to_ascii_lowercase).cmp(right.iter().map(u8::to_ascii_lowercase))
            }
            SORT_STRING | SORT_LOCALE_STRING => vm.to_string(left)?.as_bytes().cmp(&vm.to_string(right)?),
            SORT_NATURAL => natural_order(&vm.to_string(left)?, &vm.to_string(right)?, folds_case),
            _ => compare_regularly(vm, left, right)?,
        };
        Ok(if self.descending { ordering.reverse() } else { ordering })
    }

    /// Whether it puts numbers in their own order.
    pub fn is_regular(self) -> bool {
        self.flags == SORT_REGULAR
    }

    pub fn sort(self, vm: &mut Vm, items: &mut [Item]) -> Result {
        match self.ranks(items) {
            Some(ranks) => self.sort_ranked(items, ranks),
            // These are the slow sorts, which the time limit should stop.
            None => sort_stably(items, |left, right| vm.poll().and_then(|()| self.compare(vm, left, right)))?,
        }
        Ok(())
    }

    /// If the items are all alike and totally ordered: for each, an integer that orders it, and its index. A string's
    /// rank covers only its first bytes.
    fn ranks(self, items: &[Item]) -> Option<Ranks> {
        const SIGN: u64 = 1 << 63;
        let tag = items.first()?.0.tag();
        let rank = |value: &Value| match (value.view(), self.flags) {
            _ if value.tag() != tag => None,
            (View::Int(int), SORT_REGULAR) => Some(int as u64 ^ SIGN),
            (View::Int(int), SORT_NUMERIC) if int.unsigned_abs() < 1 << f64::MANTISSA_DIGITS => Some(int as u64 ^ SIGN),
            (View::Float(float), SORT_REGULAR | SORT_NUMERIC) if !float.is_nan() => {
                // Adding zero makes the two zeros one.
                let bits = (float + 0.0).to_bits();
                Some(if float < 0.0 { !bits } else { bits | SIGN })
            }
            (View::String(string), SORT_REGULAR) if parse_numeric(string).is_some() => None,
            (View::String(string), SORT_REGULAR | SORT_STRING) => {
                Some(u64::from_be_bytes(std::array::from_fn(|index| string.get(index).copied().unwrap_or(0))))
            }
            _ => None,
        };
        let flip = if self.descending { u64::MAX } else { 0 };
        let mut ranks = Ranks::with_capacity(items.len());
        for (index, (value, _)) in items.iter().enumerate() {
            ranks.push((rank(value)? ^ flip, index));
        }
        Some(ranks)
    }

    fn sort_ranked(self, items: &mut [Item], mut ranks: Ranks) {
        ranks.sort_unstable_by_key(|&(rank, index)| u128::from(rank) << 64 | index as u128);
        if items[0].0.tag() == Tag::String {
            let bytes = |&(_, index): &(u64, usize)| items[index].0.as_string().map(Str::as_bytes);
            for tied in ranks.chunk_by_mut(|left, right| left.0 == right.0).filter(|tied| tied.len() > 1) {
                tied.sort_by(|left, right| {
                    if self.descending { bytes(right).cmp(&bytes(left)) } else { bytes(left).cmp(&bytes(right)) }
                });
            }
        }
        // Each cycle of the permutation is followed once, and its places are marked as settled.
        let ranks = &mut ranks[..];
        for start in 0..ranks.len() {
            let mut place = start;
            loop {
                let source = std::mem::replace(&mut ranks[place].1, place);
                if source == start || source == place {
                    break;
                }
                items.swap(place, source);
                place = source;
            }
        }
    }
}

/// As `<=>`, but cases of enums, which it cannot compare, gather at the end.
#[inline]
fn compare_regularly(vm: &mut Vm, left: &Value, right: &Value) -> Result<Ordering> {
    let case =
        |value: &Value| value.as_object().filter(|object| object.class().kind == ClassKind::Enum).map(Object::id);
    let ordering = vm.compare(left, right)?;
    Ok(if ordering.is_gt() && case(right).is_some() { case(left).cmp(&case(right)) } else { ordering })
}

pub fn sort_stably(items: &mut [Item], mut compare: impl FnMut(&Value, &Value) -> Result<Ordering>) -> Result {
    hybrid_sort::sort(items, |left, right| Ok(compare(&left.0, &right.0)?.then(left.1.cmp(&right.1)).is_gt()))
}

/// What of an element is compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Keys,
    Values,
}

impl Part {
    #[inline]
    pub fn at(self, array: &Array, position: usize) -> Value {
        if self == Part::Keys { array.key_at(position).into() } else { array.value_at(position) }
    }

    pub fn items(self, array: &Array) -> Vec<Item> {
        let mut items = Vec::with_capacity(array.len());
        items.extend(array.positions().map(|position| (self.at(array, position), position)));
        items
    }
}

/// The order that a callback's result stands for.
#[inline]
pub fn sign(vm: &mut Vm, result: &Value) -> Result<Ordering> {
    Ok(result.as_int().map_or_else(|| vm.to_int(result), Ok)?.cmp(&0))
}
