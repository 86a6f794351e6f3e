//! The English words and the numbers in dates. Each function reads the start of a text, and gives a value and a length.

use crate::date::calendar::{MONTHS, WEEKDAYS};

pub type Found<T = i64> = Option<(T, usize)>;

#[derive(Clone, Copy)]
pub enum Unit {
    /// So many of one of `Relative::amounts`.
    Amount(usize, i64),
    Weekday(i64),
    WorkingDay,
}

/// The longest of the words.
fn longest<'a, T>(text: &[u8], words: impl Iterator<Item = (&'a str, T)>) -> Found<T> {
    let starts_text =
        |word: &str| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
    words.filter(|(word, _)| starts_text(word)).map(|(word, value)| (value, word.len())).max_by_key(|found| found.1)
}

fn whole_or_short(names: &'static [&str], first: i64) -> impl Iterator<Item = (&'static str, i64)> {
    names.iter().zip(first..).flat_map(|(name, number)| [(*name, number), (&name[..3], number)])
}

pub fn month(text: &[u8]) -> Found {
    longest(text, whole_or_short(&MONTHS, 1).chain([("sept", 9)]))
}

pub fn roman_month(text: &[u8]) -> Found {
    let numerals = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"];
    longest(text, numerals.into_iter().zip(1..).filter(|(numeral, _)| text.starts_with(numeral.as_bytes())))
}

pub fn weekday(text: &[u8]) -> Found {
    let others = [("tues", 2), ("wednes", 3), ("thur", 4), ("thurs", 4)];
    let (number, length) = longest(text, whole_or_short(&WEEKDAYS, 0).chain(others))?;
    Some((number, length + usize::from(length > 5 && matches!(text.get(length), Some(b's' | b'S')))))
}

pub fn ordinal(text: &[u8]) -> Found {
    let counted = "this first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth";
    longest(text, counted.split(' ').zip(0..).chain([("eight", 8), ("next", 1), ("last", -1), ("previous", -1)]))
}

pub fn unit(text: &[u8]) -> Found<Unit> {
    const UNITS: [(&str, Unit); 19] = [
        ("year", Unit::Amount(0, 1)),
        ("month", Unit::Amount(1, 1)),
        ("fortnight", Unit::Amount(2, 14)),
        ("forthnight", Unit::Amount(2, 14)),
        ("week", Unit::Amount(2, 7)),
        ("day", Unit::Amount(2, 1)),
        ("hour", Unit::Amount(3, 1)),
        ("minute", Unit::Amount(4, 1)),
        ("min", Unit::Amount(4, 1)),
        ("second", Unit::Amount(5, 1)),
        ("sec", Unit::Amount(5, 1)),
        ("millisecond", Unit::Amount(6, 1000)),
        ("msec", Unit::Amount(6, 1000)),
        ("ms", Unit::Amount(6, 1000)),
        ("microsecond", Unit::Amount(6, 1)),
        ("usec", Unit::Amount(6, 1)),
        ("µsec", Unit::Amount(6, 1)),
        ("µs", Unit::Amount(6, 1)),
        ("weekday", Unit::WorkingDay),
    ];
    match longest(text, UNITS.into_iter()) {
        Some((unit, length)) => Some((unit, length + usize::from(matches!(text.get(length), Some(b's' | b'S'))))),
        None => weekday(text).map(|(number, length)| (Unit::Weekday(number), length)),
    }
}

pub fn ordinal_suffix(text: &[u8]) -> Found<()> {
    longest(text, ["st", "nd", "rd", "th"].into_iter().map(|suffix| (suffix, ())))
}

/// The hours that `am` or `pm` adds.
pub fn meridian(text: &[u8]) -> Found {
    let morning = ["am", "a.m", "am.", "a.m."].map(|word| (word, 0));
    longest(text, morning.into_iter().chain(["pm", "p.m", "pm.", "p.m."].map(|word| (word, 12))))
}

pub fn digits(text: &[u8], most: usize) -> Found {
    let length = text.iter().take(most).take_while(|byte| byte.is_ascii_digit()).count();
    let number =
        text[..length].iter().try_fold(0_i64, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()));
    number.filter(|_| length > 0).map(|number| (number, length))
}

/// Digits after any signs and blanks.
pub fn signed(text: &[u8], most: usize) -> Found {
    let signs = text.iter().take_while(|byte| matches!(byte, b'+' | b'-')).count();
    let start = signs + text[signs..].iter().take_while(|byte| signs > 0 && matches!(byte, b' ' | b'\t')).count();
    let (number, length) = digits(&text[start..], most)?;
    let is_negative = text[..signs].iter().filter(|&&sign| sign == b'-').count() % 2 == 1;
    Some((if is_negative { -number } else { number }, start + length))
}

/// The digits after a decimal point, in microseconds.
pub fn fraction(text: &[u8], most: usize) -> Found {
    let (number, significant) = digits(text, most.min(6))?;
    let length = text.iter().take(most).take_while(|byte| byte.is_ascii_digit()).count();
    Some((number * 10_i64.pow(6 - significant as u32), length))
}

/// The length of what looks like an offset, an abbreviation or the name of a zone.
pub fn zone(text: &[u8]) -> Option<usize> {
    let run = |start: usize, test: fn(&u8) -> bool| start + text[start..].iter().take_while(|byte| test(byte)).count();
    let sign = if text.starts_with(b"GMT") { 3 } else { 0 };
    if matches!(text[sign..], [b'+' | b'-', b'0'..=b'9', ..]) {
        return Some(run(sign + 1, |byte| matches!(byte, b'0'..=b':')));
    }
    let start = usize::from(text.starts_with(b"("));
    let letters = run(start, u8::is_ascii_alphabetic);
    let end = match text.get(letters) {
        _ if letters == start => return None,
        Some(b'/' | b'_') => run(letters, |byte| byte.is_ascii_alphanumeric() || b"/_+-".contains(byte)),
        _ => letters.min(start + 6),
    };
    Some(end + usize::from(text.get(end) == Some(&b')')))
}

/// Two digits mean a year from 1970 to 2069.
pub fn full_year(year: i64) -> i64 {
    match year {
        ..70 => year + 2000,
        70..100 => year + 1900,
        _ => year,
    }
}
