//! Writing numbers as PHP does.

use std::io::Write;

use smallvec::SmallVec;

use crate::Str;

/// The precision that asks for the fewest digits that read back as the same float.
pub const SHORTEST: i32 = -1;

/// Any decimal of this many digits survives a trip through a float.
const FAITHFUL_DIGITS: i32 = 15;

/// The decimal digits of a finite float's magnitude, with no zeros at either end. Zero has the one digit.
pub struct Digits {
    pub digits: SmallVec<[u8; 32]>,
    /// How many digits come before the decimal point, which may lie outside them.
    pub point: i32,
}

impl Digits {
    /// Rounded to `precision` significant digits, or the [`SHORTEST`].
    pub fn of(float: f64, precision: i32) -> Digits {
        if precision <= FAITHFUL_DIGITS {
            let shortest = Digits::parse(ryu::Buffer::new().format_finite(float.abs()).as_bytes());
            if precision < 0 || (shortest.digits.len() as i32 <= precision && !float.is_subnormal()) {
                return shortest;
            }
        }
        // No float has more significant digits than this.
        let decimals = precision.clamp(1, 800) as usize - 1;
        let mut text = SmallVec::<[u8; 64]>::new();
        write!(text, "{:.decimals$e}", float.abs()).expect("a vector takes any write");
        Digits::parse(&text)
    }

    fn parse(text: &[u8]) -> Digits {
        let (mantissa, exponent) = text.split_at(text.iter().position(|&byte| byte == b'e').unwrap_or(text.len()));
        let exponent = exponent.get(1..).map_or(0, super::string_to_int) as i32;
        let point = mantissa.iter().position(|&byte| byte == b'.').unwrap_or(mantissa.len());
        let is_significant = |byte: &u8| matches!(byte, b'1'..=b'9');
        let (Some(first), Some(last)) =
            (mantissa.iter().position(is_significant), mantissa.iter().rposition(is_significant))
        else {
            return Digits { digits: SmallVec::from_slice(b"0"), point: 1 };
        };
        let digits = mantissa[first..=last].iter().copied().filter(u8::is_ascii_digit).collect();
        Digits { digits, point: exponent + point as i32 - first as i32 + i32::from(first > point) }
    }
}

impl Str {
    #[inline]
    pub fn from_int(int: i64) -> Str {
        if let 0..10 = int {
            return Str::byte(b'0' + int as u8);
        }
        let mut text = Str::with_capacity(if int.unsigned_abs() < 10_000_000 { 8 } else { 20 });
        text.append_int(int);
        text
    }

    #[inline(always)]
    pub fn append_int(&mut self, int: i64) {
        if int < 0 {
            self.push(b'-');
        }
        self.append_unsigned(int.unsigned_abs());
    }

    pub fn from_float(float: f64, precision: i32) -> Str {
        let mut text = Str::with_capacity(24);
        text.append_float(float, precision);
        text
    }

    /// As `echo` and `var_dump` do, given the setting `precision` or `serialize_precision`.
    pub fn append_float(&mut self, float: f64, precision: i32) {
        if float.is_nan() {
            return self.append(b"NAN");
        }
        if float.is_sign_negative() {
            self.push(b'-');
        }
        if float.is_infinite() {
            return self.append(b"INF");
        }
        if matches!(precision, SHORTEST | 13..=15) && self.append_short_decimal(float.abs()) {
            return;
        }
        let Digits { digits, point } = Digits::of(float, precision);
        let widest = if precision < 0 { 17 } else { precision.max(1) };
        if point < -3 || point > widest {
            self.append(&[digits[0], b'.']);
            self.append(if digits.len() > 1 { &digits[1..] } else { b"0" });
            self.append(if point > 0 { b"E+" } else { b"E" });
            self.append_int(i64::from(point - 1));
        } else if point <= 0 {
            self.append(&b"0.000"[..2 + point.unsigned_abs() as usize]);
            self.append(&digits);
        } else if let Some(zeros) = (point as usize).checked_sub(digits.len()) {
            self.append(&digits);
            self.resize(self.len() + zeros, b'0');
        } else {
            let (whole, fraction) = digits.split_at(point as usize);
            self.append(whole);
            self.push(b'.');
            self.append(fraction);
        }
    }

    /// Most floats that are shown stand for a decimal with at most nine digits before the point and four after, which integers can spell.
    /// Says whether this one does.
    fn append_short_decimal(&mut self, magnitude: f64) -> bool {
        let scaled = (magnitude * 1e4 + 0.5) as u64;
        if magnitude >= 1e9 || scaled as f64 / 1e4 != magnitude {
            return false;
        }
        self.append_unsigned(scaled / 10_000);
        let mut fraction = scaled % 10_000;
        if fraction > 0 {
            self.push(b'.');
        }
        while fraction > 0 {
            self.push(b'0' + (fraction / 1000) as u8);
            fraction = fraction % 1000 * 10;
        }
        true
    }
}
