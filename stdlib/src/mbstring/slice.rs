//! Counting characters, and cutting between them.

use std::ops::Range;

use spoor_vm::prelude::*;

use super::encoding::{Encoding, Scheme, UTF_8};
use crate::files::handles::positive;

const WHITESPACE: &str = " \x0C\n\r\t\x0B\0\u{A0}\u{1680}\u{2000}\u{2001}\u{2002}\u{2003}\u{2004}\u{2005}\u{2006}\
                          \u{2007}\u{2008}\u{2009}\u{200A}\u{2028}\u{2029}\u{202F}\u{205F}\u{3000}\u{85}\u{180E}";

fn starts_character(byte: u8) -> bool {
    byte as i8 >= -0x40
}

/// The characters in valid UTF-8.
pub fn count(bytes: &[u8]) -> usize {
    bytecount::num_chars(bytes)
}

/// Where the character with this index starts in valid UTF-8, or else the end.
pub fn offset_of(bytes: &[u8], mut index: usize) -> usize {
    let mut offset = 0;
    // So many bytes cannot hold too many characters.
    while index >= 16 && offset < bytes.len() {
        let end = bytes.len().min(offset.saturating_add(index));
        index -= count(&bytes[offset..end]);
        offset = end;
    }
    (offset..bytes.len()).filter(|&offset| starts_character(bytes[offset])).nth(index).unwrap_or(bytes.len())
}

/// What an offset and a length select; either counts from the end if it is negative.
pub fn select(start: i64, length: Option<i64>, total: usize) -> Range<usize> {
    let from_end = |distance: i64| total.saturating_sub(distance.unsigned_abs() as usize);
    let start = if start < 0 { from_end(start) } else { total.min(start as usize) };
    start..match length {
        None => total,
        Some(length @ ..0) => from_end(length).max(start),
        Some(length) => total.min(start.saturating_add(length as usize)),
    }
}

impl Encoding {
    pub fn length(&self, bytes: &[u8]) -> usize {
        match self.fixed_width() {
            Some(width) => bytes.len() / width,
            None if self.as_text(bytes).is_some() => count(bytes),
            None => self.decode(bytes).len(),
        }
    }

    pub fn substring(&self, vm: &mut Vm, bytes: &[u8], start: i64, length: Option<i64>) -> Str {
        if let Some(width) = self.fixed_width() {
            let range = select(start, length, bytes.len() / width);
            return Str::new(&bytes[range.start * width..range.end * width]);
        }
        if self.scheme == Scheme::Utf8 {
            // What follows the selection is looked at only if positions count from the end.
            let needs_end = start < 0 || length.is_some_and(|length| length < 0);
            let range = select(start, length, if needs_end { count(bytes) } else { bytes.len() });
            let from = offset_of(bytes, range.start);
            let to = from + offset_of(&bytes[from..], range.len());
            if self.as_text(if needs_end { bytes } else { &bytes[..to] }).is_some() {
                return Str::new(&bytes[from..to]);
            }
        }
        let points = self.decode(bytes);
        self.encode(vm, &points[select(start, length, points.len())])
    }
}

#[builtin(leaf)]
fn mb_strlen(vm: &mut Vm, string: &[u8], encoding: Option<&[u8]>) -> Result<usize> {
    Ok(Encoding::argument(vm, 2, encoding)?.length(string))
}

#[builtin(leaf)]
fn mb_substr(vm: &mut Vm, string: &[u8], start: i64, length: Option<i64>, encoding: Option<&[u8]>) -> Result<Str> {
    if let Some(index) = [Some(start), length].iter().position(|&number| number == Some(i64::MIN)) {
        return argument_error!(vm, ValueError, index + 2, "must be between {} and {}", i64::MIN + 1, i64::MAX);
    }
    Ok(Encoding::argument(vm, 4, encoding)?.substring(vm, string, start, length))
}

#[builtin(leaf)]
fn mb_strcut(vm: &mut Vm, string: &[u8], start: i64, length: Option<i64>, encoding: Option<&[u8]>) -> Result<Str> {
    let encoding = Encoding::argument(vm, 4, encoding)?;
    let boundary = |bytes: &[u8], limit: usize| match encoding.fixed_width() {
        Some(width) => limit.min(bytes.len()) / width * width,
        None if limit >= bytes.len() => bytes.len(),
        None if encoding.scheme == Scheme::Utf8 => (0..=limit).rfind(|&at| starts_character(bytes[at])).unwrap_or(0),
        None => (limit.saturating_sub(3)..=limit).rfind(|&at| encoding.is_valid(&bytes[..at])).unwrap_or(limit),
    };
    let range = select(start, length, string.len());
    let rest = &string[boundary(string, range.start)..];
    let limit = length.map_or(usize::MAX, |length| length.try_into().unwrap_or(range.len()));
    Ok(Str::new(&rest[..boundary(rest, limit)]))
}

#[builtin(leaf)]
fn mb_str_split(vm: &mut Vm, string: &[u8], #[default(1)] length: i64, encoding: Option<&[u8]>) -> Result<Array> {
    let length = positive(vm, 2, length)?;
    if length > u32::MAX as usize / 4 {
        return argument_error!(vm, ValueError, 2, "is too large");
    }
    let encoding = Encoding::argument(vm, 3, encoding)?;
    if let Some(width) = encoding.fixed_width() {
        return Ok(string.chunks(length * width).map(Value::from).collect());
    }
    if encoding.scheme != UTF_8.scheme {
        return Ok(encoding
            .decode(string)
            .chunks(length)
            .map(|points| Value::from(encoding.encode(vm, points)))
            .collect());
    }
    // As in PHP, the first byte alone tells a character's size.
    let size = |byte: u8| if (0xC2..=0xF7).contains(&byte) { byte.leading_ones() as usize } else { 1 };
    let (mut pieces, mut rest) = (Array::new(), string);
    while !rest.is_empty() {
        let ends = std::iter::successors(Some(0), |&end| rest.get(end).map(|&byte| end + size(byte)));
        let (piece, after) = rest.split_at(ends.take(length + 1).last().unwrap_or(0).min(rest.len()));
        pieces.push(piece);
        rest = after;
    }
    Ok(pieces)
}

fn trim(vm: &mut Vm, string: &Str, characters: Option<&[u8]>, name: Option<&[u8]>, ends: [bool; 2]) -> Result<Str> {
    let encoding = Encoding::argument(vm, 3, name)?;
    let unwanted = characters.map_or_else(|| UTF_8.decode(WHITESPACE.as_bytes()), |bytes| encoding.decode(bytes));
    let points = encoding.decode(string);
    let start = points.iter().take_while(|point| ends[0] && unwanted.contains(point)).count();
    let end =
        points.len() - points[start..].iter().rev().take_while(|point| ends[1] && unwanted.contains(point)).count();
    Ok(if end - start == points.len() { string.clone() } else { encoding.encode(vm, &points[start..end]) })
}

#[builtin(leaf)]
fn mb_trim(vm: &mut Vm, string: &Str, characters: Option<&[u8]>, encoding: Option<&[u8]>) -> Result<Str> {
    trim(vm, string, characters, encoding, [true, true])
}

#[builtin(leaf)]
fn mb_ltrim(vm: &mut Vm, string: &Str, characters: Option<&[u8]>, encoding: Option<&[u8]>) -> Result<Str> {
    trim(vm, string, characters, encoding, [true, false])
}

#[builtin(leaf)]
fn mb_rtrim(vm: &mut Vm, string: &Str, characters: Option<&[u8]>, encoding: Option<&[u8]>) -> Result<Str> {
    trim(vm, string, characters, encoding, [false, true])
}
