//! Text as a bool, an int or a float.

use spoor_vm::operations::parse_numeric;
use spoor_vm::prelude::*;
use spoor_vm::value::array::canonical_int;

use super::*;

fn trim(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t' | b'\n' | b'\r' | 0x0b, rest @ ..] | [rest @ .., b' ' | b'\t' | b'\n' | b'\r' | 0x0b] = text
    {
        text = rest;
    }
    text
}

pub fn boolean(text: &Str) -> Option<bool> {
    match trim(&text.lowercase()) {
        b"1" | b"on" | b"yes" | b"true" => Some(true),
        b"" | b"0" | b"no" | b"off" | b"false" => Some(false),
        _ => None,
    }
}

/// All 64 bits may be used, so the result may be negative.
fn unsigned(digits: &[u8], radix: u32) -> Option<i64> {
    let digits = str::from_utf8(digits).ok().filter(|digits| !digits.starts_with('+'))?;
    u64::from_str_radix(digits, radix).ok().map(u64::cast_signed)
}

impl Filter {
    pub(super) fn int(&self, vm: &mut Vm, text: &[u8]) -> Result<Option<i64>> {
        let mut limit = |name, default| self.option(name).map_or(Ok(default), |limit| vm.to_int(&limit));
        let range = limit("min_range", i64::MIN)?..=limit("max_range", i64::MAX)?;
        let int = match trim(text) {
            b"0" | b"+0" | b"-0" => Some(0),
            [b'0', b'x' | b'X', digits @ ..] if self.has(FILTER_FLAG_ALLOW_HEX) => unsigned(digits, 16),
            [b'0', b'o' | b'O', digits @ ..] | [b'0', digits @ ..] if self.has(FILTER_FLAG_ALLOW_OCTAL) => {
                unsigned(digits, 8)
            }
            [b'+', b'-', ..] => None,
            [b'+', digits @ ..] | digits => canonical_int(digits),
        };
        Ok(int.filter(|int| range.contains(int)))
    }

    pub(super) fn float(&self, vm: &mut Vm, text: &[u8]) -> Result<Option<f64>> {
        let point = match self.text_option("decimal").as_deref() {
            None => b'.',
            Some(&[point]) => point,
            Some(_) => return builtin_throw!(vm, ValueError, "\"decimal\" option must be one character long"),
        };
        let separators = self.text_option("thousand").unwrap_or_else(|| "',.".into());
        if separators.is_empty() {
            return builtin_throw!(vm, ValueError, "\"thousand\" option must not be empty");
        }
        let mut limit = |name, default| self.option(name).map_or(Ok(default), |limit| vm.to_float(&limit));
        let range = limit("min_range", f64::MIN)?..=limit("max_range", f64::MAX)?;
        let separators = if self.has(FILTER_FLAG_ALLOW_THOUSAND) { &separators[..] } else { b"" };
        Ok(parse_float(trim(text), point, separators).filter(|float| float.is_finite() && range.contains(float)))
    }
}

fn parse_float(text: &[u8], point: u8, separators: &[u8]) -> Option<f64> {
    let (sign, text) = text.split_at(usize::from(matches!(text, [b'+' | b'-', ..])));
    let (whole, tail) = text.split_at(text.iter().take_while(|byte| ![point, b'e', b'E'].contains(byte)).count());
    let mut plain = sign.to_vec();
    for (index, group) in whole.split(|byte| separators.contains(byte)).enumerate() {
        let has_right_size =
            group.len() == whole.len() || group.len() == 3 || index == 0 && matches!(group.len(), 1 | 2);
        (has_right_size && group.iter().all(u8::is_ascii_digit)).then(|| plain.extend(group))?;
    }
    for &byte in tail {
        let is_known = matches!(byte, b'0'..=b'9' | b'e' | b'E' | b'+' | b'-');
        plain.push(if byte == point { b'.' } else { is_known.then_some(byte)? });
    }
    let float = parse_numeric(&plain)?.to_float();
    let has_underflowed = float == 0.0 && plain.iter().any(|byte| matches!(byte, b'1'..=b'9'));
    (!has_underflowed).then_some(float)
}
