//! Upper and lower case.

use spoor_vm::prelude::*;

use super::ByteSet;

/// Works on whole blocks, with no exit inside one, so that it is vectorized. The last overlaps the one before it.
#[inline(always)]
fn convert<const BLOCK: usize>(string: &Str, change: impl Fn(&u8) -> u8) -> Str {
    let changes = |block: &[u8; BLOCK]| block.iter().fold(false, |found, byte| found | (change(byte) != *byte));
    if !string.as_chunks().0.iter().chain(string.last_chunk()).any(changes) {
        return string.clone();
    }
    let mut converted = Str::new(string);
    let bytes = converted.bytes_mut();
    let change_block = |(target, block): (&mut [u8; BLOCK], &[u8; BLOCK])| *target = block.map(|byte| change(&byte));
    bytes.as_chunks_mut().0.iter_mut().zip(string.as_chunks().0).for_each(change_block);
    bytes.last_chunk_mut().into_iter().zip(string.last_chunk()).for_each(change_block);
    converted
}

#[inline(always)]
fn change_case(string: &Str, change: impl Fn(&u8) -> u8) -> Str {
    if string.len() < 16 { convert::<1>(string, change) } else { convert::<16>(string, change) }
}

#[builtin(leaf)]
pub fn strtolower(string: &Str) -> Str {
    change_case(string, u8::to_ascii_lowercase)
}

#[builtin(leaf)]
fn strtoupper(string: &Str) -> Str {
    change_case(string, u8::to_ascii_uppercase)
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
