//! Finding one string in another.

use memchr::{memchr, memchr_iter, memchr2_iter, memmem, memrchr};
use spoor_vm::prelude::*;
use spoor_vm::value::short_bytes::has_prefix;
use wide::u8x16;

use super::ByteSet;
use super::case::strtolower;
use super::slice::span;

/// Looking for a needle's first byte beats preparing a searcher, until it has met this many false starts.
const FALSE_STARTS: usize = 4;
/// Within this many bytes, comparing in place beats any call.
const NEARBY: usize = 48;

#[inline]
pub fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match needle {
        [] => Some(0),
        [byte] => memchr(*byte, haystack),
        _ => find_from(haystack, needle, 0),
    }
}

#[inline(always)]
fn find_from(haystack: &[u8], needle: &[u8], from: usize) -> Option<usize> {
    let far = from + NEARBY;
    find_nearby(haystack, needle, from, 0, has_prefix)
        .unwrap_or_else(|| Some(far + find_long(&haystack[far..], needle)?))
}

/// Tries the starts that follow `from`, sixteen at a time, by the needle's two ends and blind to the bits of `ignored`.
/// Gives nothing if none matches and there are more.
#[inline(always)]
fn find_nearby(
    haystack: &[u8],
    needle: &[u8],
    from: usize,
    ignored: u8,
    matches: impl Fn(&[u8], &[u8]) -> bool,
) -> Option<Option<usize>> {
    let (last, starts) = (needle.len() - 1, (haystack.len() + 1).saturating_sub(needle.len()));
    let Some(last_block) = starts.checked_sub(16) else {
        let may_match = |&start: &usize| haystack[start] | ignored == needle[0] | ignored;
        return Some((from..starts).filter(may_match).find(|&start| matches(&haystack[start..], needle)));
    };
    let like = |start: usize, byte: u8| {
        let lanes = u8x16::from_array(haystack[start..start + 16].try_into().unwrap_or_default());
        (lanes | u8x16::splat(ignored)).simd_eq(u8x16::splat(byte | ignored))
    };
    let (mut next, end) = (from, starts.min(from + NEARBY));
    while next < end {
        let block = next.min(last_block);
        let mut candidates = (like(block, needle[0]) & like(block + last, needle[last])).to_bitmask() >> (next - block);
        while candidates != 0 {
            let start = next + candidates.trailing_zeros() as usize;
            if matches(&haystack[start..], needle) {
                return Some(Some(start));
            }
            candidates &= candidates - 1;
        }
        next += 16;
    }
    (end == starts).then_some(None)
}

#[inline(never)]
fn find_long(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let starts = &haystack[..=haystack.len().checked_sub(needle.len())?];
    let last = needle.len() - 1;
    for (tried, start) in memchr_iter(needle[0], starts).enumerate() {
        if haystack[start + last] == needle[last] && has_prefix(&haystack[start..], needle) {
            return Some(start);
        }
        if tried >= FALSE_STARTS && starts.len() - start > 64 {
            return Some(start + memmem::find(&haystack[start..], needle)?);
        }
    }
    None
}

/// The starts of the matches, none overlapping, of a needle that is not empty.
#[inline]
pub fn find_all<'a>(haystack: &'a [u8], needle: &'a [u8]) -> impl Iterator<Item = usize> {
    Matches { haystack, needle, from: 0 }
}

struct Matches<'a> {
    haystack: &'a [u8],
    needle: &'a [u8],
    from: usize,
}

impl Iterator for Matches<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let start = find_from(self.haystack, self.needle, self.from)?;
        self.from = start + self.needle.len();
        Some(start)
    }
}

pub fn count_matches(haystack: &[u8], needle: &[u8]) -> usize {
    match needle {
        [byte] => memchr_iter(*byte, haystack).count(),
        _ => find_all(haystack, needle).count(),
    }
}

fn find_last(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match needle {
        [byte] => memrchr(*byte, haystack),
        [first, ..] if haystack.len() <= 256 => {
            memchr::memrchr_iter(*first, haystack).find(|&start| has_prefix(&haystack[start..], needle))
        }
        _ => memmem::rfind(haystack, needle),
    }
}

fn find_in_any_case(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    if needle.is_empty() {
        return Some(0);
    }
    find_nearby(haystack, needle, 0, 0x20, |text, needle| text[..needle.len()].eq_ignore_ascii_case(needle))
        .unwrap_or_else(|| Some(NEARBY + find_long_in_any_case(&haystack[NEARBY..], needle)?))
}

fn find_long_in_any_case(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let first = needle[0];
    let starts = &haystack[..=haystack.len().checked_sub(needle.len())?];
    for (tried, start) in memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), starts).enumerate() {
        if haystack[start..][..needle.len()].eq_ignore_ascii_case(needle) {
            return Some(start);
        }
        // By now, copies cost less than the false starts may.
        if tried * needle.len() > haystack.len() / 64 + 32 {
            return Some(start + memmem::find(&haystack[start..].to_ascii_lowercase(), &needle.to_ascii_lowercase())?);
        }
    }
    None
}

/// Resolves the third argument, which may count from the end.
#[inline]
pub(super) fn start_within(vm: &mut Vm, haystack: &[u8], offset: i64) -> Result<usize> {
    let start = if offset < 0 { offset + haystack.len() as i64 } else { offset } as usize;
    if start > haystack.len() {
        return argument_error!(vm, ValueError, 3, "must be contained in argument #1 ($haystack)");
    }
    Ok(start)
}

#[builtin(leaf)]
fn strpos(vm: &mut Vm, haystack: &[u8], needle: &[u8], #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    let start = start_within(vm, haystack, offset)?;
    Ok(find(&haystack[start..], needle).map(|found| start + found))
}

#[builtin(leaf)]
fn stripos(vm: &mut Vm, haystack: &[u8], needle: &[u8], #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    let start = start_within(vm, haystack, offset)?;
    Ok(find_in_any_case(&haystack[start..], needle).map(|found| start + found))
}

/// A negative offset bounds where the match may start, not where it ends.
#[builtin(leaf)]
fn strrpos(vm: &mut Vm, haystack: &[u8], needle: &[u8], #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    let bound = start_within(vm, haystack, offset)?;
    Ok(match offset {
        ..0 => find_last(&haystack[..haystack.len().min(bound + needle.len())], needle),
        _ => find_last(&haystack[bound..], needle).map(|found| bound + found),
    })
}

#[builtin(leaf)]
fn strripos(vm: &mut Vm, haystack: &Str, needle: &Str, #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    strrpos(vm, &strtolower(haystack), &strtolower(needle), offset)
}

fn part(haystack: &[u8], position: usize, before: bool) -> &[u8] {
    if before { &haystack[..position] } else { &haystack[position..] }
}

#[builtin(leaf, alias = "strchr")]
fn strstr<'a>(haystack: &'a [u8], needle: &[u8], #[default(false)] before_needle: bool) -> OrFalse<&'a [u8]> {
    Some(part(haystack, find(haystack, needle)?, before_needle))
}

#[builtin(leaf)]
fn stristr<'a>(haystack: &'a [u8], needle: &[u8], #[default(false)] before_needle: bool) -> OrFalse<&'a [u8]> {
    Some(part(haystack, find_in_any_case(haystack, needle)?, before_needle))
}

#[builtin(leaf)]
fn strrchr<'a>(haystack: &'a [u8], needle: &[u8], #[default(false)] before_needle: bool) -> OrFalse<&'a [u8]> {
    Some(part(haystack, memrchr(needle.first().copied().unwrap_or(0), haystack)?, before_needle))
}

#[builtin(leaf)]
fn strpbrk(vm: &mut Vm, string: &[u8], characters: &[u8]) -> Result<OrFalse<Str>> {
    if characters.is_empty() {
        return argument_error!(vm, ValueError, 2, "must be a non-empty string");
    }
    Ok(find_any(string, characters).map(|found| Str::new(&string[found..])))
}

#[inline]
fn find_any(string: &[u8], characters: &[u8]) -> Option<usize> {
    match *characters {
        [only] => memchr(only, string),
        [first, second] => memchr::memchr2(first, second, string),
        [first, second, third] => memchr::memchr3(first, second, third, string),
        _ => {
            let set = ByteSet::of(characters);
            string.iter().position(|&byte| set.has(byte))
        }
    }
}

#[builtin(leaf)]
fn str_contains(haystack: &[u8], needle: &[u8]) -> bool {
    find(haystack, needle).is_some()
}

#[builtin(leaf)]
fn str_starts_with(haystack: &[u8], needle: &[u8]) -> bool {
    has_prefix(haystack, needle)
}

#[builtin(leaf)]
fn str_ends_with(haystack: &[u8], needle: &[u8]) -> bool {
    has_prefix(&haystack[haystack.len().saturating_sub(needle.len())..], needle)
}

#[builtin(leaf)]
fn substr_count(
    vm: &mut Vm,
    haystack: &[u8],
    needle: &[u8],
    #[default(0)] offset: i64,
    length: Option<i64>,
) -> Result<usize> {
    if needle.is_empty() {
        return argument_error!(vm, ValueError, 2, "must not be empty");
    }
    let rest = &haystack[start_within(vm, haystack, offset)?..];
    let length =
        length.map_or(rest.len(), |length| if length < 0 { length + rest.len() as i64 } else { length } as usize);
    match rest.get(..length) {
        Some(range) => Ok(count_matches(range, needle)),
        None => argument_error!(vm, ValueError, 4, "must be contained in argument #1 ($haystack)"),
    }
}

#[builtin(leaf)]
fn strspn(string: &[u8], characters: &[u8], #[default(0)] offset: i64, length: Option<i64>) -> usize {
    let set = ByteSet::of(characters);
    string[span(string.len(), offset, length)].iter().take_while(|&&byte| set.has(byte)).count()
}

#[builtin(leaf)]
fn strcspn(string: &[u8], characters: &[u8], #[default(0)] offset: i64, length: Option<i64>) -> usize {
    let range = &string[span(string.len(), offset, length)];
    find_any(range, characters).unwrap_or(range.len())
}
