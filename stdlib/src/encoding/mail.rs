//! The encodings of old mail and news: quoted-printable, uuencoding and Latin-1.

use spoor_vm::prelude::*;

use super::hex;
use crate::strings::Special;

#[builtin(leaf)]
fn quoted_printable_encode(string: &[u8]) -> Str {
    const LONGEST_LINE: usize = 75;
    let mut text = Str::with_capacity(string.len());
    let (mut rest, mut column) = (string, 0);
    while let Some(&byte) = rest.split_off_first() {
        if byte == b'\r' && rest.starts_with(b"\n") {
            text.append(b"\r\n");
            (rest, column) = (&rest[1..], 0);
            continue;
        }
        let is_plain = matches!(byte, b' '..=b'~') && byte != b'=' && !(byte == b' ' && rest.starts_with(b"\r"));
        let piece = if is_plain { &[byte][..] } else { &hex::escape(b'=', byte) };
        // The first byte of a UTF-8 character leaves room for the others.
        let needed = match byte {
            ..0x80 => Some(piece.len()),
            0x80..0xe0 => Some(6),
            0xe0..0xf0 => Some(9),
            0xf0..0xf5 => Some(12),
            _ => None,
        };
        if needed.is_some_and(|needed| column + needed > LONGEST_LINE) {
            text.append(b"=\r\n");
            column = 0;
        }
        text.append(piece);
        column += piece.len();
    }
    text
}

#[builtin(leaf)]
fn quoted_printable_decode(string: &Str) -> Str {
    let text = memchr::memchr(0, string).map_or_else(|| string.clone(), |end| Str::new(&string[..end]));
    b"=".rewrite(&text, |output, rest| {
        if let Some(byte) = hex::decode_pair(&rest[1..]) {
            output.push(byte);
            return 3;
        }
        let length = 1 + rest[1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        match rest[length..] {
            [] => length,
            [b'\r', b'\n', ..] => length + 2,
            [b'\r' | b'\n', ..] => length + 1,
            _ => {
                output.push(b'=');
                1
            }
        }
    })
}

const UUENCODED_LINE: usize = 45;

#[builtin(leaf)]
fn convert_uuencode(string: &[u8]) -> Str {
    let digit = |bits: u32| if bits & 63 == 0 { b'`' } else { (bits & 63) as u8 + b' ' };
    let mut text = Str::default();
    for line in string.chunks(UUENCODED_LINE) {
        text.push(digit(line.len() as u32));
        for group in line.chunks(3) {
            let bits = group.iter().zip([16, 8, 0]).fold(0, |bits, (&byte, shift)| bits | u32::from(byte) << shift);
            text.append(&[18, 12, 6, 0].map(|shift| digit(bits >> shift)));
        }
        text.push(b'\n');
    }
    text.append(b"`\n");
    text
}

fn uudecode(mut text: &[u8]) -> Option<Str> {
    let value = |digit: &u8| u32::from(digit.wrapping_sub(b' ') & 63);
    let mut bytes = Str::default();
    let mut length = value(text.split_off_first()?) as usize;
    loop {
        let end = bytes.len() + length;
        for group in text.split_off(..length.div_ceil(3) * 4)?.chunks(4) {
            bytes.append(&group.iter().fold(0, |bits, digit| bits << 6 | value(digit)).to_be_bytes()[1..]);
        }
        bytes.resize(end, 0);
        match text.split_off(..2) {
            Some([_, next]) if length >= UUENCODED_LINE => length = value(next) as usize,
            _ => return Some(bytes),
        }
    }
}

#[builtin(leaf)]
fn convert_uudecode(vm: &mut Vm, string: &[u8]) -> Result<OrFalse<Str>> {
    let bytes = uudecode(string);
    if bytes.is_none() {
        builtin_warning!(vm, "Argument #1 ($data) is not a valid uuencoded string")?;
    }
    Ok(bytes)
}

#[builtin(deprecated(since = "8.2", message = "visit the php.net documentation for various alternatives"))]
fn utf8_encode(string: &[u8]) -> String {
    string.iter().map(|&byte| char::from(byte)).collect()
}

#[builtin(deprecated(since = "8.2", message = "visit the php.net documentation for various alternatives"))]
fn utf8_decode(mut string: &[u8]) -> Str {
    let mut latin = Str::with_capacity(string.len());
    while !string.is_empty() {
        let (character, length) = crate::html::next_utf8(string);
        latin.push(character.and_then(|character| character.try_into().ok()).unwrap_or(b'?'));
        string = &string[length..];
    }
    latin
}
