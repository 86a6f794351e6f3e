//! Measures the pieces that tokens are made of. A length is that of a prefix of `text`, and zero if there is none.

use crate::TokenKind;

pub(super) fn is_label_start(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || byte >= 0x80
}

pub(crate) fn is_label_part(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0u8;
        while byte < 0x80 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Counts line ends, which are LF, CRLF or a lone CR.
pub(crate) fn count_lines(text: &[u8]) -> u32 {
    let ends_line = |at: usize, byte: u8| byte == b'\n' || (byte == b'\r' && text.get(at + 1) != Some(&b'\n'));
    text.iter().enumerate().filter(|&(at, &byte)| ends_line(at, byte)).count() as u32
}

pub(super) fn starts_with_ignoring_case(text: &[u8], prefix: &[u8]) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

pub(super) fn starts_with_label(text: &[u8]) -> bool {
    text.first().is_some_and(|&byte| is_label_start(byte))
}

fn run(text: &[u8], accepts: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !accepts(byte)).unwrap_or(text.len())
}

pub(super) fn label(text: &[u8]) -> usize {
    if starts_with_label(text) { run(text, is_label_part) } else { 0 }
}

pub(crate) fn is_label(text: &[u8]) -> bool {
    !text.is_empty() && label(text) == text.len()
}

/// Any number of `\label`.
pub(super) fn name_segments(text: &[u8]) -> usize {
    let mut length = 0;
    while text.get(length) == Some(&b'\\') && starts_with_label(&text[length + 1..]) {
        length += 1 + label(&text[length + 1..]);
    }
    length
}

pub(super) fn whitespace(text: &[u8]) -> usize {
    run(text, |byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'))
}

pub(super) fn blanks(text: &[u8]) -> usize {
    run(text, |byte| matches!(byte, b' ' | b'\t'))
}

pub(super) fn newline(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

/// A comment that starts `text`. One that is not closed takes the rest.
pub(super) fn comment(text: &[u8]) -> (TokenKind, usize) {
    if let Some(body) = text.strip_prefix(b"/*") {
        let is_doc = body.starts_with(b"*") && whitespace(&body[1..body.len().min(2)]) > 0;
        let end = memchr::memchr_iter(b'/', body).find(|&at| at > 0 && body[at - 1] == b'*');
        return (if is_doc { TokenKind::DocComment } else { TokenKind::Comment }, end.map_or(text.len(), |at| at + 3));
    }
    let end =
        memchr::memchr3_iter(b'\n', b'\r', b'?', text).find(|&at| text[at] != b'?' || text.get(at + 1) == Some(&b'>'));
    (TokenKind::Comment, end.unwrap_or(text.len()))
}

/// Whitespace and comments, as the few tokens that depend on what follows them look past. Here `?>` ends no comment.
pub(super) fn gap(text: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += whitespace(&text[length..]);
        let rest = &text[length..];
        length += match rest {
            [b'#', b'[', ..] => return length,
            [b'/', b'*', ..] => comment(rest).1,
            [b'#', ..] | [b'/', b'/', ..] => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
            _ => return length,
        };
    }
}

/// Digits, with single underscores between them.
fn digits(text: &[u8], radix: u32) -> usize {
    let is_digit = |byte: u8| char::from(byte).is_digit(radix);
    let mut length = run(text, is_digit);
    while length > 0 && matches!(text[length..], [b'_', next, ..] if is_digit(next)) {
        length += 1 + run(&text[length + 1..], is_digit);
    }
    length
}

/// An integer in any radix.
pub(super) fn integer(text: &[u8]) -> usize {
    let prefixed = match text {
        [b'0', b'x' | b'X', rest @ ..] => digits(rest, 16),
        [b'0', b'o' | b'O', rest @ ..] => digits(rest, 8),
        [b'0', b'b' | b'B', rest @ ..] => digits(rest, 2),
        _ => 0,
    };
    if prefixed > 0 { 2 + prefixed } else { digits(text, 10) }
}

/// A number that starts `text`. An integer that is too large is a float.
pub(super) fn number(text: &[u8]) -> (TokenKind, usize) {
    let whole = integer(text);
    let mut length = digits(text, 10);
    if length == whole {
        if text.get(length) == Some(&b'.') {
            length += 1 + digits(&text[length + 1..], 10);
        }
        if let Some(b'e' | b'E') = text.get(length) {
            let marker = 1 + usize::from(matches!(text.get(length + 1), Some(b'+' | b'-')));
            let exponent = digits(&text[length + marker..], 10);
            length += if exponent > 0 { marker + exponent } else { 0 };
        }
    }
    if length > whole {
        (TokenKind::Float, length)
    } else if whole > 16 && crate::literal::integer(&text[..whole]).is_none() {
        (TokenKind::Float, whole)
    } else {
        (TokenKind::Integer, whole)
    }
}
