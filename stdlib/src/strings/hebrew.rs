//! `hebrev`: from logical Hebrew text in ISO 8859-8 to the order in which it is shown.

use spoor_vm::prelude::*;

fn is_hebrew(byte: &u8) -> bool {
    matches!(byte, 224..=250)
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn is_newline(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

fn is_neutral(byte: &u8) -> bool {
    is_blank(byte) || byte.is_ascii_punctuation()
}

fn mirrored(byte: u8) -> u8 {
    const PAIRS: &[u8] = b"()[]<>{}/\\";
    memchr::memchr(byte, PAIRS).map_or(byte, |index| PAIRS[index ^ 1])
}

/// Reverses the whole text, but for the runs of Latin in it.
fn reverse(mut text: &[u8]) -> Vec<u8> {
    let mut shown = Vec::with_capacity(text.len());
    while !text.is_empty() {
        let latin =
            text.iter().enumerate().take_while(|&(index, byte)| !is_hebrew(byte) && (index == 0 || *byte != b'\n'));
        let (latin, is_kept) = (&text[..latin.count()], |byte: &u8| !is_neutral(byte) || b"/-".contains(byte));
        let rest = &text[latin.iter().rposition(is_kept).map_or(latin.len().min(1), |last| last + 1)..];
        shown.extend(text[..text.len() - rest.len()].iter().rev());
        let hebrew = rest.iter().take_while(|byte| is_hebrew(byte) || is_neutral(byte) || **byte == b'\n').count();
        shown.extend(rest[..hebrew].iter().map(|&byte| mirrored(byte)));
        text = &rest[hebrew..];
    }
    shown.reverse();
    shown
}

/// Where the last line of a text starts, with the newlines or the blank before it.
fn last_line_start(text: &[u8], width: i64) -> usize {
    let last = text.len() - 1;
    let earliest = if width == 0 { 0 } else { last.saturating_sub(width.max(0) as usize) };
    let start = match text[earliest..last].iter().rposition(is_newline) {
        Some(newline) => text[..earliest + newline].iter().rposition(|byte| !is_newline(byte)).map_or(0, |end| end + 1),
        None => earliest,
    };
    let is_full = width > 0 && last - start >= width as usize;
    let word_start = || text[start..last].iter().position(|byte| is_blank(byte) || is_newline(byte));
    start + is_full.then(word_start).flatten().unwrap_or(0)
}

#[builtin(leaf)]
fn hebrev(string: &[u8], #[default(0)] max_chars_per_line: i64) -> Str {
    let (mut text, mut shown) = (reverse(string), Str::with_capacity(string.len()));
    while !text.is_empty() {
        let mut line = text.split_off(last_line_start(&text, max_chars_per_line));
        if is_blank(&line[0]) {
            line[0] = b'\n';
        }
        let newlines = line.iter().take_while(|byte| is_newline(byte)).count();
        line.rotate_left(newlines);
        shown.append(&line);
    }
    shown
}
