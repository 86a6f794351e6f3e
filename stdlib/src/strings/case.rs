//! Upper and lower case.

use spoor_vm::prelude::*;

use super::ByteSet;

/// Looks at whole blocks, with no exit inside one, so that the test is vectorized.
#[inline]
fn has_any(string: &[u8], test: impl Fn(&u8) -> bool) -> bool {
    string.chunks(64).any(|block| block.iter().fold(false, |found, byte| found | test(byte)))
}

#[builtin(leaf)]
pub fn strtolower(string: &Str) -> Str {
    let mut lowercase = string.clone();
    if has_any(string, u8::is_ascii_uppercase) {
        lowercase.bytes_mut().make_ascii_lowercase();
    }
    lowercase
}

#[builtin(leaf)]
fn strtoupper(string: &Str) -> Str {
    let mut uppercase = string.clone();
    if has_any(string, u8::is_ascii_lowercase) {
        uppercase.bytes_mut().make_ascii_uppercase();
    }
    uppercase
}

fn with_first(string: &Str, change: fn(&u8) -> u8) -> Str {
    match string.split_first() {
        Some((first, rest)) if change(first) != *first => Str::concatenate(&[&[change(first)], rest]),
        _ => string.clone(),
    }
}

#[builtin(leaf)]
fn ucfirst(string: &Str) -> Str {
    with_first(string, u8::to_ascii_uppercase)
}

#[builtin(leaf)]
fn lcfirst(string: &Str) -> Str {
    with_first(string, u8::to_ascii_lowercase)
}

#[builtin(leaf)]
fn ucwords(vm: &mut Vm, string: &Str, #[default(" \t\r\n\x0c\x0b")] separators: &[u8]) -> Result<Str> {
    let separators = ByteSet::with_ranges(vm, separators)?;
    let mut words = string.clone();
    let mut starts_word = true;
    for byte in words.bytes_mut() {
        if starts_word {
            byte.make_ascii_uppercase();
        }
        starts_word = separators.has(*byte);
    }
    Ok(words)
}
