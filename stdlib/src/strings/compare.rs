//! Ordering strings.

use std::cmp::Ordering;

use spoor_vm::prelude::*;

use crate::ctype::is_space;

/// The length of the whole blocks with which both strings start.
#[inline]
fn common_blocks<const SIZE: usize>(left: &[u8], right: &[u8], fold_case: bool) -> usize {
    let blocks = left.as_chunks::<SIZE>().0.iter().zip(right.as_chunks::<SIZE>().0);
    // With no exit inside a block, the folding is vectorized.
    let alike = |left: &[u8; SIZE], right: &[u8; SIZE]| {
        left.iter().zip(right).fold(true, |alike, (left, right)| alike & left.eq_ignore_ascii_case(right))
    };
    blocks.take_while(|(left, right)| if fold_case { alike(left, right) } else { left == right }).count() * SIZE
}

/// The difference of the first bytes that differ, or else the order of the lengths.
#[inline]
fn difference(left: &[u8], right: &[u8], fold_case: bool) -> i64 {
    let same = common_blocks::<512>(left, right, false);
    let same = same + common_blocks::<16>(&left[same..], &right[same..], fold_case);
    let value = |byte: &u8| i64::from(if fold_case { byte.to_ascii_lowercase() } else { *byte });
    let mut differences = left[same..].iter().zip(&right[same..]).map(|(left, right)| value(left) - value(right));
    differences.find(|&difference| difference != 0).unwrap_or(left.len().cmp(&right.len()) as i64)
}

fn prefix(string: &[u8], length: usize) -> &[u8] {
    &string[..length.min(string.len())]
}

#[inline]
fn prefix_difference(vm: &mut Vm, left: &[u8], right: &[u8], length: i64, fold_case: bool) -> Result<i64> {
    match usize::try_from(length) {
        Ok(length) => Ok(difference(prefix(left, length), prefix(right, length), fold_case)),
        Err(_) => argument_error!(vm, ValueError, 3, "must be greater than or equal to 0"),
    }
}

#[builtin(leaf)]
fn strcmp(string1: &[u8], string2: &[u8]) -> i64 {
    difference(string1, string2, false)
}

#[builtin(leaf)]
fn strcasecmp(string1: &[u8], string2: &[u8]) -> i64 {
    difference(string1, string2, true)
}

#[builtin(leaf)]
fn strncmp(vm: &mut Vm, string1: &[u8], string2: &[u8], length: i64) -> Result<i64> {
    prefix_difference(vm, string1, string2, length, false)
}

#[builtin(leaf)]
fn strncasecmp(vm: &mut Vm, string1: &[u8], string2: &[u8], length: i64) -> Result<i64> {
    prefix_difference(vm, string1, string2, length, true)
}

/// As in the C locale, where a null byte ends a string.
#[builtin(leaf)]
fn strcoll(string1: &[u8], string2: &[u8]) -> i64 {
    let pairs = string1.iter().chain(&[0]).zip(string2.iter().chain(&[0]));
    let mut deciding = pairs.filter(|&(left, right)| left != right || *left == 0);
    deciding.next().map_or(0, |(&left, &right)| i64::from(left) - i64::from(right))
}

#[builtin(leaf)]
fn substr_compare(
    vm: &mut Vm,
    haystack: &[u8],
    needle: &[u8],
    offset: i64,
    length: Option<i64>,
    #[default(false)] case_insensitive: bool,
) -> Result<i64> {
    let length = match length {
        Some(0) => return Ok(0),
        Some(..0) => return argument_error!(vm, ValueError, 4, "must be greater than or equal to 0"),
        _ => length.unwrap_or(i64::MAX),
    };
    let start = super::search::start_within(vm, haystack, offset.max(-(haystack.len() as i64)))?;
    prefix_difference(vm, &haystack[start..], needle, length, case_insensitive)
}

#[builtin(leaf)]
fn strnatcmp(string1: &[u8], string2: &[u8]) -> i64 {
    natural_order(string1, string2, false) as i64
}

#[builtin(leaf)]
fn strnatcasecmp(string1: &[u8], string2: &[u8]) -> i64 {
    natural_order(string1, string2, true) as i64
}

fn split_run(text: &[u8], is_member: impl Fn(&u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| is_member(byte)).count())
}

fn without_leading_zeros(mut text: &[u8]) -> &[u8] {
    while let [b'0', b'0'..=b'9', ..] = text {
        text = &text[1..];
    }
    text
}

/// Runs of digits compare as numbers, or as fractions if one starts with a zero; whitespace is skipped.
pub fn natural_order(left: &[u8], right: &[u8], fold_case: bool) -> Ordering {
    let head = |text: &[u8]| text.first().map_or(0, |byte| if fold_case { byte.to_ascii_uppercase() } else { *byte });
    let (mut left, mut right) = (without_leading_zeros(left), without_leading_zeros(right));
    // Up to the last letter that they share, both would be read alike.
    let shared = &left[..left.iter().zip(right).take_while(|(left, right)| left == right).count()];
    let skipped = shared.iter().rposition(u8::is_ascii_alphabetic).map_or(0, |letter| letter + 1);
    (left, right) = (&left[skipped..], &right[skipped..]);
    while !left.is_empty() && !right.is_empty() {
        (left, right) = (split_run(left, is_space).1, split_run(right, is_space).1);
        if head(left).is_ascii_digit() && head(right).is_ascii_digit() {
            let (left_digits, right_digits);
            (left_digits, left) = split_run(left, u8::is_ascii_digit);
            (right_digits, right) = split_run(right, u8::is_ascii_digit);
            let is_fraction = left_digits[0] == b'0' || right_digits[0] == b'0';
            let by_length = if is_fraction { Ordering::Equal } else { left_digits.len().cmp(&right_digits.len()) };
            let order = by_length.then_with(|| left_digits.cmp(right_digits));
            if order.is_ne() {
                return order;
            }
            if left.is_empty() || right.is_empty() {
                break;
            }
        }
        if head(left) != head(right) {
            return head(left).cmp(&head(right));
        }
        (left, right) = (left.get(1..).unwrap_or_default(), right.get(1..).unwrap_or_default());
    }
    right.is_empty().cmp(&left.is_empty())
}
