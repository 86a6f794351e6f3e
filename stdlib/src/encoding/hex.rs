//! Two hexadecimal digits for a byte.

use spoor_vm::prelude::*;

/// Arithmetic rather than a table, so that loops over it are vectorized.
#[inline]
pub fn digit(nibble: u8) -> u8 {
    nibble + if nibble < 10 { b'0' } else { b'a' - 10 }
}

#[inline]
pub fn digit_value(digit: u8) -> Option<u8> {
    char::from(digit).to_digit(16).map(|value| value as u8)
}

/// A marker and two capital digits, as in `%2F` or `=3D`.
#[inline]
pub fn escape(marker: u8, byte: u8) -> [u8; 3] {
    [marker, digit(byte >> 4).to_ascii_uppercase(), digit(byte & 15).to_ascii_uppercase()]
}

/// The byte that the first two of these digits spell.
#[inline]
pub fn decode_pair(text: &[u8]) -> Option<u8> {
    let [high, low, ..] = *text else { return None };
    Some(digit_value(high)? << 4 | digit_value(low)?)
}

pub fn encode(bytes: &[u8]) -> Str {
    let mut text = Str::filled(bytes.len() * 2, 0);
    for (pair, byte) in text.bytes_mut().as_chunks_mut().0.iter_mut().zip(bytes) {
        *pair = [digit(byte >> 4), digit(byte & 15)];
    }
    text
}

pub fn decode(text: &[u8]) -> Option<Str> {
    let mut bytes = Str::filled(text.len() / 2, 0);
    for (byte, pair) in bytes.bytes_mut().iter_mut().zip(text.as_chunks::<2>().0) {
        *byte = decode_pair(pair)?;
    }
    text.len().is_multiple_of(2).then_some(bytes)
}

#[builtin(leaf)]
fn bin2hex(vm: &mut Vm, string: &[u8]) -> Result<Str> {
    vm.reserve(string.len() * 2)?;
    Ok(encode(string))
}

#[builtin(leaf)]
fn hex2bin(vm: &mut Vm, string: &[u8]) -> Result<OrFalse<Str>> {
    let bytes = decode(string);
    if string.len() % 2 == 1 {
        builtin_warning!(vm, "Hexadecimal input string must have an even length")?;
    } else if bytes.is_none() {
        builtin_warning!(vm, "Input string must be hexadecimal string")?;
    }
    Ok(bytes)
}
