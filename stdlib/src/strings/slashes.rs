//! Escaping with backslashes.

use spoor_vm::prelude::*;

use super::{ByteSet, Special};

/// The letters that stand for the bytes from 7 on.
const CONTROL_LETTERS: &[u8] = b"abtnvfr";

#[builtin(leaf)]
pub fn addslashes(string: &Str) -> Str {
    b"\0'\"\\".escape(string, |output, byte| output.append(&[b'\\', if byte == 0 { b'0' } else { byte }]))
}

#[builtin(leaf)]
fn stripslashes(string: &Str) -> Str {
    b"\\".rewrite(string, |output, rest| {
        let Some(&byte) = rest.get(1) else { return 1 };
        output.push(if byte == b'0' { 0 } else { byte });
        2
    })
}

#[builtin(leaf)]
fn quotemeta(string: &Str) -> Str {
    b".\\+*?[^$()]".escape(string, |output, byte| output.append(&[b'\\', byte]))
}

#[builtin(leaf)]
fn addcslashes(vm: &mut Vm, string: &Str, characters: &[u8]) -> Result<Str> {
    if string.is_empty() {
        return Ok(string.clone());
    }
    Ok(ByteSet::with_ranges(vm, characters)?.escape(string, |output, byte| match byte {
        b' '..=b'~' => output.append(&[b'\\', byte]),
        7..=13 => output.append(&[b'\\', CONTROL_LETTERS[usize::from(byte - 7)]]),
        _ => output.append(&[b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
    }))
}

/// The low byte of a number of up to `most` digits, and how many it had.
fn leading_number(text: &[u8], radix: u32, most: usize) -> (u8, usize) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, count) = digits.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1));
    (value as u8, count)
}

#[builtin(leaf)]
fn stripcslashes(string: &Str) -> Str {
    b"\\".rewrite(string, |output, rest| {
        let (byte, length) = match rest[1..] {
            [] => (b'\\', 0),
            [b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                let (byte, digits) = leading_number(&rest[2..], 16, 2);
                (byte, digits + 1)
            }
            [b'0'..=b'7', ..] => leading_number(&rest[1..], 8, 3),
            [letter, ..] => (memchr::memchr(letter, CONTROL_LETTERS).map_or(letter, |index| index as u8 + 7), 1),
        };
        output.push(byte);
        length + 1
    })
}
