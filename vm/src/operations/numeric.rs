//! Numbers, and reading them from strings.

use crate::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    #[inline(always)]
    pub fn to_float(self) -> f64 {
        match self {
            Number::Int(int) => int as f64,
            Number::Float(float) => float,
        }
    }
}

impl From<Number> for Value {
    #[inline(always)]
    fn from(number: Number) -> Value {
        match number {
            Number::Int(int) => int.into(),
            Number::Float(float) => float.into(),
        }
    }
}

/// The number that a string starts with, after any whitespace.
#[derive(Clone, Copy, Debug)]
pub struct NumericPrefix {
    pub number: Number,
    /// Nothing but whitespace follows.
    pub is_whole: bool,
    /// Written as an integer, but too large for one.
    pub overflowed: bool,
}

impl NumericPrefix {
    #[inline]
    pub fn of(bytes: &[u8]) -> Option<NumericPrefix> {
        if *bytes.first()? > b'9' { None } else { NumericPrefix::scan(bytes) }
    }

    /// Where the number starts, where its first run of digits starts and ends, and where it ends.
    #[inline(always)]
    fn bounds(bytes: &[u8]) -> Option<[usize; 4]> {
        let skip_digits = |from: usize| {
            let from = from
                + 8 * bytes[from..].as_chunks().0.iter().take_while(|&&block| eight_digits(block).is_some()).count();
            from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count()
        };
        let skip_sign = |from: usize| from + usize::from(matches!(bytes.get(from), Some(b'+' | b'-')));

        let start = bytes.iter().position(|byte| !is_whitespace(byte))?;
        let first_digit = skip_sign(start);
        let integer_end = skip_digits(first_digit);
        let mut end = integer_end;
        let has_point = bytes.get(end) == Some(&b'.');
        if has_point {
            end = skip_digits(end + 1);
        }
        if end - first_digit == usize::from(has_point) {
            return None;
        }
        if matches!(bytes.get(end), Some(b'e' | b'E')) && bytes.get(skip_sign(end + 1)).is_some_and(u8::is_ascii_digit)
        {
            end = skip_digits(skip_sign(end + 1));
        }
        Some([start, first_digit, integer_end, end])
    }

    #[inline]
    fn scan(bytes: &[u8]) -> Option<NumericPrefix> {
        match plain_digits(bytes) {
            Some(int) => Some(NumericPrefix { number: Number::Int(int), is_whole: true, overflowed: false }),
            None => NumericPrefix::scan_any(bytes),
        }
    }

    fn scan_any(bytes: &[u8]) -> Option<NumericPrefix> {
        let [start, first_digit, integer_end, end] = NumericPrefix::bounds(bytes)?;
        let is_whole = bytes[end..].iter().all(is_whitespace);
        let is_integer = end == integer_end;
        if is_integer && let Some(int) = parse_int(&bytes[first_digit..end], bytes[start] == b'-') {
            return Some(NumericPrefix { number: Number::Int(int), is_whole, overflowed: false });
        }
        let float = str::from_utf8(&bytes[start..end]).ok()?.parse().ok()?;
        Some(NumericPrefix { number: Number::Float(float), is_whole, overflowed: is_integer })
    }
}

/// The values of eight digits, one in each byte.
#[inline(always)]
fn eight_digits(block: [u8; 8]) -> Option<u64> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(block) ^ (u64::from(b'0') * EACH);
    ((digits | digits.wrapping_add(0x76 * EACH)) & (0x80 * EACH) == 0).then_some(digits)
}

/// The value of a text that is all digits, and too short to overflow. Eight digits are read at once.
fn plain_digits(bytes: &[u8]) -> Option<i64> {
    let (blocks, rest) = Some(bytes).filter(|bytes| bytes.len() <= 18)?.as_chunks();
    let mut sum = 0;
    for &block in blocks {
        let digits = eight_digits(block)?;
        let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        sum = sum * 100_000_000 + i64::from(fours as u32) * 10_000 + (fours >> 32) as i64;
    }
    rest.iter().try_fold(sum, |sum, digit| digit.is_ascii_digit().then(|| sum * 10 + i64::from(digit - b'0')))
}

fn is_whitespace(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn parse_int(digits: &[u8], negative: bool) -> Option<i64> {
    let significant = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
    let significant = Some(significant).filter(|digits| digits.len() <= 19)?;
    let magnitude = significant.iter().fold(0u64, |sum, digit| sum * 10 + u64::from(digit - b'0'));
    if negative { 0i64.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
}

pub fn is_numeric(bytes: &[u8]) -> bool {
    NumericPrefix::bounds(bytes).is_some_and(|[.., end]| bytes[end..].iter().all(is_whitespace))
}

/// The value of a string that `is_numeric`.
#[inline]
pub fn parse_numeric(bytes: &[u8]) -> Option<Number> {
    NumericPrefix::of(bytes).filter(|prefix| prefix.is_whole).map(|prefix| prefix.number)
}

/// As `(int)`.
pub fn string_to_int(bytes: &[u8]) -> i64 {
    match NumericPrefix::of(bytes).map(|prefix| prefix.number) {
        Some(Number::Int(int)) => int,
        Some(Number::Float(float)) => saturate(float),
        None => 0,
    }
}

/// As `(float)`.
pub fn string_to_float(bytes: &[u8]) -> f64 {
    match NumericPrefix::of(bytes).map(|prefix| prefix.number) {
        Some(Number::Int(0)) if bytes.iter().find(|byte| !is_whitespace(byte)) == Some(&b'-') => -0.0,
        number => number.map_or(0.0, Number::to_float),
    }
}

/// A float that came from a string stops at the ends of the range, where any other would wrap.
pub(super) fn saturate(float: f64) -> i64 {
    if float.is_finite() { float as i64 } else { 0 }
}
