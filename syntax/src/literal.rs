//! What the text of a token stands for: the values of numbers and strings, and the types of casts.

use bumpalo::Bump;
use bumpalo::collections::Vec;

/// The radix of an integer literal, and its digits. Those of an octal number end at an 8 or a 9.
fn radix_and_digits(text: &[u8]) -> (u32, impl Iterator<Item = u32>) {
    let (radix, digits) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', b'o' | b'O', digits @ ..] | [b'0', digits @ ..] => (8, digits),
        _ => (10, text),
    };
    (radix, digits.iter().filter(|&&byte| byte != b'_').map_while(move |&byte| char::from(byte).to_digit(radix)))
}

/// The value of an integer literal, unless it is too large.
pub(crate) fn integer(text: &[u8]) -> Option<i64> {
    let (radix, mut digits) = radix_and_digits(text);
    digits.try_fold(0i64, |value, digit| value.checked_mul(radix.into())?.checked_add(digit.into()))
}

/// Whether `text` is an integer with a leading zero and a digit that is not octal.
pub(crate) fn is_invalid_octal(text: &[u8]) -> bool {
    text[0] == b'0'
        && text.iter().all(|&byte| byte.is_ascii_digit() || byte == b'_')
        && text.iter().any(|byte| matches!(byte, b'8' | b'9'))
}

/// The value of a float literal, or of an integer literal that is too large.
pub(crate) fn float(text: &[u8]) -> f64 {
    let (radix, digits) = radix_and_digits(text);
    if radix == 16 || (radix != 10 && !text.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E'))) {
        // PHP rounds after each digit. In octal and binary it adds the digit's character and then takes `'0'` away.
        let bias = if radix == 16 { 0.0 } else { f64::from(b'0') };
        return digits.fold(0.0, |value, digit| value * f64::from(radix) + (f64::from(digit) + bias) - bias);
    }
    let decimal: String = text.iter().filter(|&&byte| byte != b'_').map(|&byte| char::from(byte)).collect();
    decimal.parse().expect("the lexer checked the form of the number")
}

/// The word between the parentheses of a cast.
pub(crate) fn cast_type(text: &[u8]) -> &[u8] {
    text[1..text.len() - 1].trim_ascii()
}

/// The bytes that the text between single quotes stands for.
pub(crate) fn unescape_single_quoted<'a>(arena: &'a Bump, text: &'a [u8]) -> &'a [u8] {
    if !text.contains(&b'\\') {
        return text;
    }
    let mut output = Vec::with_capacity_in(text.len(), arena);
    let mut rest = text;
    while let [b'\\', byte @ (b'\\' | b'\''), after @ ..] | [byte, after @ ..] = rest {
        output.push(*byte);
        rest = after;
    }
    output.into_bump_slice()
}

/// An escape sequence that PHP rejects.
pub(crate) struct BadEscape {
    pub offset: usize,
    pub message: &'static str,
}

/// The bytes that text in double quotes, backticks or a heredoc stands for. `on_overflow` gets the offset of each
/// octal escape that exceeds a byte.
pub(crate) fn unescape<'a>(
    arena: &'a Bump,
    text: &'a [u8],
    quote: Option<u8>,
    mut on_overflow: impl FnMut(usize),
) -> Result<&'a [u8], BadEscape> {
    if !text.contains(&b'\\') {
        return Ok(text);
    }
    let mut output = Vec::with_capacity_in(text.len(), arena);
    let mut offset = 0;
    while let Some(plain) = memchr::memchr(b'\\', &text[offset..]) {
        output.extend_from_slice_copy(&text[offset..offset + plain]);
        offset += plain;
        let (byte, length) = match text[offset + 1..] {
            [b'n', ..] => (b'\n', 2),
            [b'r', ..] => (b'\r', 2),
            [b't', ..] => (b'\t', 2),
            [b'v', ..] => (0x0b, 2),
            [b'f', ..] => (0x0c, 2),
            [b'e', ..] => (0x1b, 2),
            [byte, ..] if byte == b'\\' || byte == b'$' || Some(byte) == quote => (byte, 2),
            [b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => {
                let (value, digits) = leading_number(&text[offset + 2..], 16, 2);
                (value as u8, 2 + digits)
            }
            [b'0'..=b'7', ..] => {
                let (value, digits) = leading_number(&text[offset + 1..], 8, 3);
                if value > 0xff {
                    on_overflow(offset);
                }
                (value as u8, 1 + digits)
            }
            [b'u', b'{', ..] => {
                let (value, digits) = leading_number(&text[offset + 3..], 16, usize::MAX);
                if digits == 0 || text.get(offset + 3 + digits) != Some(&b'}') {
                    return Err(BadEscape { offset, message: "Invalid UTF-8 codepoint escape sequence" });
                }
                if value > u32::from(char::MAX) {
                    let message = "Invalid UTF-8 codepoint escape sequence: Codepoint too large";
                    return Err(BadEscape { offset, message });
                }
                push_code_point(&mut output, value);
                offset += digits + 4;
                continue;
            }
            _ => (b'\\', 1),
        };
        output.push(byte);
        offset += length;
    }
    output.extend_from_slice_copy(&text[offset..]);
    Ok(output.into_bump_slice())
}

/// The value of up to `limit` leading digits, and how many there are.
fn leading_number(text: &[u8], radix: u32, limit: usize) -> (u32, usize) {
    let digits = text.iter().take(limit).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, 0), |(value, count), digit| (value.saturating_mul(radix).saturating_add(digit), count + 1))
}

fn push_code_point(output: &mut Vec<'_, u8>, value: u32) {
    match char::from_u32(value) {
        Some(character) => output.extend_from_slice_copy(character.encode_utf8(&mut [0; 4]).as_bytes()),
        // PHP encodes surrogates too.
        None => output.extend([0xed, 0x80 | (value >> 6 & 0x3f) as u8, 0x80 | (value & 0x3f) as u8]),
    }
}
