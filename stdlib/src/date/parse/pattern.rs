//! The patterns in which the grammar of dates is written, and finding their longest match.
//!
//! A letter matches itself in either case, and a space any blanks. `(…)` is optional, and does not nest. `[…]` is
//! one of a set, and `[…]*` any number. `$` stands before a blank or the end. `~` stands before an offset or the
//! end. `%` and a letter read a field.

use super::words::{self, Found, Unit};

#[derive(Clone, Copy, Default)]
pub struct Fields {
    pub year: Option<i64>,
    pub month: Option<i64>,
    pub day: Option<i64>,
    pub hour: Option<i64>,
    pub minute: i64,
    pub second: i64,
    pub microsecond: i64,
    pub meridian: Option<i64>,
    /// Where it starts and ends.
    pub zone: Option<(usize, usize)>,
    pub count: i64,
    pub unit: Option<Unit>,
}

struct Search<'a> {
    text: &'a [u8],
    longest: Option<(usize, Fields)>,
}

/// Where the match ends, and what it read.
#[inline]
pub fn longest_match(pattern: &str, text: &[u8], start: usize) -> Option<(usize, Fields)> {
    let may_match = match *pattern.as_bytes() {
        [b'%', b'b' | b'B' | b'w' | b'o', ..] => text[start].is_ascii_alphabetic(),
        [b'%', letter, ..] => text[start].is_ascii_digit() == limits(letter).is_some() || letter == b'n',
        [b'(', b't', ..] => matches!(text[start], b't' | b'T' | b'0'..=b'9'),
        [first, ..] => first == text[start].to_ascii_lowercase(),
        [] => false,
    };
    if !may_match {
        return None;
    }
    let mut search = Search { text, longest: None };
    search.explore(pattern.as_bytes(), start, &Fields::default());
    search.longest
}

fn split_after(pattern: &[u8], closer: u8) -> (&[u8], &[u8]) {
    pattern.split_at(pattern.iter().position(|&byte| byte == closer).map_or(pattern.len(), |position| position + 1))
}

/// The least and most digits of a numeric field, and its least and greatest value. Capitals have leading zeros.
fn limits(letter: u8) -> Option<(usize, usize, i64, i64)> {
    let least = if letter.is_ascii_uppercase() { 2 } else { 1 };
    Some(match letter {
        b'h' | b'H' => (least, 2, 0, 24),
        b'g' => (1, 2, 1, 12),
        b'i' | b'I' => (least, 2, 0, 59),
        b's' | b'S' => (least, 2, 0, 60),
        b'm' | b'M' => (least, 2, 0, 12),
        b'd' | b'D' => (least, 2, 0, 31),
        b'y' => (1, 4, 0, 9999),
        b'C' => (2, 2, 0, 99),
        b'Y' => (4, 4, 0, 9999),
        b'j' => (3, 3, 1, 366),
        b'W' => (2, 2, 1, 53),
        b'N' => (1, 1, 0, 7),
        _ => return None,
    })
}

impl Fields {
    fn with(mut self, letter: u8, number: i64, length: usize) -> Fields {
        match letter {
            b'h' | b'H' | b'g' => self.hour = Some(number),
            b'i' | b'I' => self.minute = number,
            b's' | b'S' => self.second = number,
            b'f' => self.microsecond = number,
            b'a' => self.meridian = Some(number),
            b'm' | b'M' | b'b' | b'B' => self.month = Some(number),
            b'd' | b'D' | b'N' => self.day = Some(number),
            b'j' => (self.month, self.day) = (Some(1), Some(number)),
            b'y' | b'C' | b'Y' | b'X' => self.year = Some(if length < 4 { words::full_year(number) } else { number }),
            b'w' => self.unit = Some(Unit::Weekday(number)),
            _ => self.count = number,
        }
        self
    }
}

fn read_word(letter: u8, text: &[u8]) -> Found {
    match (letter, text.first()?) {
        (b'f', _) => words::fraction(text, usize::MAX),
        (b'n', _) => words::signed(text, 19),
        (b'X', b'+' | b'-') => words::signed(text, 19).filter(|&(_, length)| length > 4),
        (_, b'\0'..=b'@') => None,
        (b'a', _) => words::meridian(text),
        (b'b', _) => words::month(text),
        (b'B', _) => words::month(text).or_else(|| words::roman_month(text)),
        (b'w', _) => words::weekday(text),
        (b'o', _) => words::ordinal(text),
        _ => None,
    }
}

impl Search<'_> {
    fn explore(&mut self, mut pattern: &[u8], mut position: usize, fields: &Fields) {
        while let Some((&symbol, after)) = pattern.split_first() {
            let rest = &self.text[position..];
            pattern = after;
            let length = match symbol {
                b'%' => return self.explore_field(after[0], &after[1..], position, fields),
                b'(' => {
                    self.explore(split_after(after, b')').1, position, fields);
                    continue;
                }
                b')' => continue,
                b'$' if rest.first().is_none_or(u8::is_ascii_whitespace) => continue,
                b'~' if rest.first().is_none_or(|byte| b"+-Z".contains(byte)) => continue,
                b'[' => {
                    let set;
                    (set, pattern) = split_after(after, b']');
                    let members = rest.iter().take_while(|byte| set[..set.len() - 1].contains(byte));
                    if let Some(after_star) = pattern.strip_prefix(b"*") {
                        (pattern, position) = (after_star, position + members.count());
                        continue;
                    }
                    members.take(1).count()
                }
                b' ' => rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count(),
                _ => rest.first().is_some_and(|byte| byte.to_ascii_lowercase() == symbol).into(),
            };
            if length == 0 {
                return;
            }
            position += length;
        }
        if self.longest.is_none_or(|(end, _)| position > end) {
            self.longest = Some((position, *fields));
        }
    }

    fn explore_field(&mut self, letter: u8, pattern: &[u8], position: usize, fields: &Fields) {
        let rest = &self.text[position..];
        if let Some((least, most, lowest, highest)) = limits(letter) {
            let available = rest.iter().take(most).take_while(|byte| byte.is_ascii_digit()).count();
            for (number, length) in (least..=available).rev().filter_map(|length| words::digits(rest, length)) {
                if (lowest..=highest).contains(&number) {
                    let suffix = (letter == b'd').then(|| words::ordinal_suffix(&rest[length..])).flatten();
                    let end = position + length + suffix.map_or(0, |((), length)| length);
                    self.explore(pattern, end, &fields.with(letter, number, length));
                }
            }
            return;
        }
        let found = match letter {
            b'z' => words::zone(rest)
                .map(|length| (length, Fields { zone: Some((position, position + length)), ..*fields })),
            b'u' => words::unit(rest).map(|(unit, length)| (length, Fields { unit: Some(unit), ..*fields })),
            _ => read_word(letter, rest).map(|(number, length)| (length, fields.with(letter, number, length))),
        };
        if let Some((length, fields)) = found {
            self.explore(pattern, position + length, &fields);
        }
    }
}
