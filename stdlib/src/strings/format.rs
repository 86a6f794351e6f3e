//! The [`printf`](https://www.php.net/manual/en/function.sprintf.php) family.

use spoor_vm::operations::{Digits, SHORTEST};
use spoor_vm::prelude::*;

use super::decimal::{Text, append_fixed};
use crate::math::base::digits_in_base;

const LIMIT: i64 = i32::MAX as i64;
const MOST_FLOAT_DIGITS: i64 = 53;

/// What stands between a percent sign and its conversion letter.
#[derive(Clone, Copy)]
struct Layout {
    padding: u8,
    left_aligned: bool,
    always_signed: bool,
    width: usize,
    precision: Option<i64>,
    /// A point with no digits after it is a precision of zero for floats only.
    truncates: bool,
}

struct Formatter<'a> {
    rest: &'a [u8],
    values: &'a [Value],
    next_value: usize,
    /// How many values the format needs, if that is more than there are.
    needed: usize,
    output: Str,
}

impl<'a> Formatter<'a> {
    fn skip(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    fn number(&mut self) -> Option<i64> {
        let mut number = None;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            number = Some((number.unwrap_or(0) * 10 + i64::from(digit - b'0')).min(LIMIT));
            self.rest = rest;
        }
        number
    }

    /// Reads any `2$`.
    fn explicit_position(&mut self, vm: &mut Vm) -> Result<Option<usize>> {
        let start = self.rest;
        match self.number().filter(|_| self.skip(b'$')) {
            Some(number @ 1..LIMIT) => Ok(Some(number as usize - 1)),
            Some(_) => {
                throw!(vm, ValueError, "Argument number specifier must be greater than zero and less than {LIMIT}")
            }
            None => {
                self.rest = start;
                Ok(None)
            }
        }
    }

    fn value(&mut self, explicit_position: Option<usize>) -> Option<&'a Value> {
        let position = explicit_position.unwrap_or(self.next_value);
        self.next_value += usize::from(explicit_position.is_none());
        if position >= self.values.len() {
            self.needed = self.needed.max(position + 1);
        }
        self.values.get(position)
    }

    /// The value for a `*`. Like those below, it gives nothing if the value is missing.
    fn starred(&mut self, vm: &mut Vm, what: &str, least: i64) -> Result<Option<i64>> {
        let position = self.explicit_position(vm)?;
        match self.value(position).map(Value::as_int) {
            None => Ok(None),
            Some(None) => throw!(vm, ValueError, "{what} must be an integer"),
            Some(Some(amount)) if (least..=LIMIT).contains(&amount) => Ok(Some(amount)),
            Some(Some(_)) => throw!(vm, ValueError, "{what} must be between {least} and {LIMIT}"),
        }
    }

    fn written(&mut self, vm: &mut Vm, what: &str) -> Result<Option<i64>> {
        match self.number() {
            Some(LIMIT) => throw!(vm, ValueError, "{what} must be between 0 and {LIMIT}"),
            number => Ok(number),
        }
    }

    fn read_layout(&mut self, vm: &mut Vm, layout: &mut Layout) -> Result<Option<()>> {
        loop {
            match *self.rest {
                [padding @ (b' ' | b'0'), ..] => layout.padding = padding,
                [b'-', ..] => layout.left_aligned = true,
                [b'+', ..] => layout.always_signed = true,
                [b'\''] => return throw!(vm, ValueError, "Missing padding character"),
                [b'\'', padding, ..] => (layout.padding, self.rest) = (padding, &self.rest[1..]),
                _ => break,
            }
            self.rest = &self.rest[1..];
        }
        let width =
            if self.skip(b'*') { self.starred(vm, "Width", 0)? } else { self.written(vm, "Width")?.or(Some(0)) };
        let Some(width) = width else { return Ok(None) };
        layout.width = width as usize;
        vm.reserve(layout.width)?;
        if self.skip(b'.') {
            let is_starred = self.skip(b'*');
            let precision =
                if is_starred { self.starred(vm, "Precision", -1)? } else { self.written(vm, "Precision")? };
            if is_starred && precision.is_none() {
                return Ok(None);
            }
            (layout.precision, layout.truncates) = (precision.or(Some(0)), precision.is_some());
        }
        Ok(Some(()))
    }

    /// Handles what follows a percent sign, with a short way for a bare `%s` or `%d`.
    #[inline(always)]
    fn directive(&mut self, vm: &mut Vm) -> Result {
        match (self.rest.first(), self.values.get(self.next_value).map(Value::view)) {
            (Some(b's'), Some(View::String(text))) => self.output.append(text),
            (Some(b's' | b'd'), Some(View::Int(int))) => self.output.append_int(int),
            (Some(b'%'), _) => {
                self.rest = &self.rest[1..];
                self.output.push(b'%');
                return Ok(());
            }
            _ => return self.convert(vm),
        }
        (self.rest, self.next_value) = (&self.rest[1..], self.next_value + 1);
        Ok(())
    }

    #[inline(never)]
    fn convert(&mut self, vm: &mut Vm) -> Result {
        let mut layout = Layout {
            padding: b' ',
            left_aligned: false,
            always_signed: false,
            width: 0,
            precision: None,
            truncates: false,
        };
        let mut position = None;
        if !self.rest.first().is_some_and(u8::is_ascii_alphabetic) {
            position = self.explicit_position(vm)?;
            let Some(()) = self.read_layout(vm, &mut layout)? else { return Ok(()) };
        }
        self.skip(b'l');
        let Some(value) = self.value(position) else { return Ok(()) };
        let letter = self.rest.split_off_first().copied();
        if layout.precision == Some(-1) && !matches!(letter, Some(b'g' | b'G' | b'h' | b'H')) {
            return throw!(vm, ValueError, "Precision -1 is only supported for %g, %G, %h and %H");
        }
        let output = &mut self.output;
        match letter {
            Some(b's') => layout.append_text(output, &vm.to_string(value)?),
            Some(b'd') => layout.append_int(output, vm.to_int(value)?),
            Some(b'u') => layout.for_ints().append_unsigned(output, vm.to_int(value)? as u64),
            Some(letter @ (b'b' | b'o' | b'x' | b'X')) => layout.append_bits(output, vm.to_int(value)?, letter),
            Some(letter @ (b'e'..=b'h' | b'E'..=b'H')) => layout.append_float(vm, output, value, letter)?,
            Some(b'c') => output.push(vm.to_int(value)? as u8),
            Some(b'%') => output.push(b'%'),
            Some(other) => return throw!(vm, ValueError, "Unknown format specifier \"{}\"", Bytes(&[other])),
            None => return throw!(vm, ValueError, "Missing format specifier at end of string"),
        }
        Ok(())
    }
}

impl Layout {
    /// Zeros on the right would change an integer.
    fn for_ints(self) -> Layout {
        Layout { padding: if self.left_aligned && self.padding == b'0' { b' ' } else { self.padding }, ..self }
    }

    #[inline]
    fn append(self, output: &mut Str, sign: &[u8], text: &[u8]) {
        let missing = self.width.saturating_sub(sign.len() + text.len());
        let pad = |output: &mut Str, is_due: bool| {
            if is_due && missing > 0 {
                output.resize(output.len() + missing, self.padding);
            }
        };
        pad(output, !self.left_aligned && self.padding != b'0');
        sign.iter().for_each(|&sign| output.push(sign));
        pad(output, !self.left_aligned && self.padding == b'0');
        output.append(text);
        pad(output, self.left_aligned);
    }

    fn sign(self, is_negative: bool) -> &'static [u8] {
        match (is_negative, self.always_signed) {
            (true, _) => b"-",
            (false, true) => b"+",
            (false, false) => b"",
        }
    }

    fn append_text(self, output: &mut Str, text: &[u8]) {
        let most = self.precision.filter(|_| self.truncates).map_or(usize::MAX, |most| most as usize);
        self.append(output, b"", &text[..most.min(text.len())]);
    }

    fn append_int(self, output: &mut Str, int: i64) {
        self.for_ints().append(output, self.sign(int < 0), itoa::Buffer::new().format(int.unsigned_abs()).as_bytes());
    }

    fn append_unsigned(self, output: &mut Str, int: u64) {
        self.append(output, b"", itoa::Buffer::new().format(int).as_bytes());
    }

    fn append_bits(self, output: &mut Str, int: i64, letter: u8) {
        let mut buffer = [0; 64];
        let digits = match letter {
            // In PHP any precision cuts off all the digits.
            _ if self.truncates => &mut [],
            b'b' => digits_in_base(&mut buffer, int as u64, 2),
            b'o' => digits_in_base(&mut buffer, int as u64, 8),
            _ => digits_in_base(&mut buffer, int as u64, 16),
        };
        if letter == b'X' {
            digits.make_ascii_uppercase();
        }
        self.append(output, b"", digits);
    }

    fn append_float(self, vm: &mut Vm, output: &mut Str, value: &Value, letter: u8) -> Result {
        let float = vm.to_float(value)?;
        let precision = self.precision.unwrap_or(6);
        if precision > MOST_FLOAT_DIGITS {
            builtin_notice!(
                vm,
                "Requested precision of {precision} digits was truncated to PHP maximum of {MOST_FLOAT_DIGITS} digits"
            )?;
        }
        let precision = precision.min(MOST_FLOAT_DIGITS) as i32;
        let mut text = Text::new();
        let mut is_negative = float < 0.0;
        match letter.to_ascii_lowercase() {
            _ if !float.is_finite() => {
                output.append(if float.is_nan() { b"NaN" } else { &b"-INF"[usize::from(!is_negative)..] });
                return Ok(());
            }
            b'f' => append_fixed(&mut text, float, precision as usize),
            b'e' => append_scientific(&mut text, float, precision as usize),
            _ => {
                is_negative = float.is_sign_negative();
                let precision = if precision < 0 { SHORTEST } else { precision.max(1) };
                text.extend_from_slice(&Str::from_float(float.abs(), precision));
            }
        }
        if letter.is_ascii_lowercase() && letter != b'f' {
            text.make_ascii_lowercase();
        }
        self.append(output, self.sign(is_negative), &text);
        Ok(())
    }
}

fn append_scientific(text: &mut Text, float: f64, decimals: usize) {
    let Digits { mut digits, point } = Digits::of(float, decimals as i32 + 1);
    digits.resize(decimals + 1, b'0');
    if decimals > 0 {
        digits.insert(1, b'.');
    }
    text.extend_from_slice(&digits);
    text.extend_from_slice(if point > 0 { b"E+" } else { b"E" });
    text.extend_from_slice(itoa::Buffer::new().format(point - 1).as_bytes());
}

/// The text, or else how many values it needs.
fn try_format(vm: &mut Vm, format: &[u8], values: &[Value]) -> Result<std::result::Result<Str, usize>> {
    // A precision may cut a long string short.
    let guess =
        |string: &Str| if string.len() > 256 && format.contains(&b'.') { 256 } else { string.len().min(1 << 16) };
    let mut capacity = format.len();
    for value in &values[..values.len().min(8)] {
        capacity += value.as_string().map_or(12, guess);
    }
    let output = Str::with_capacity(capacity);
    let mut formatter = Formatter { rest: format, values, next_value: 0, needed: 0, output };
    while let Some(percent) = formatter.rest.iter().position(|&byte| byte == b'%') {
        if percent > 0 {
            formatter.output.append(&formatter.rest[..percent]);
        }
        formatter.rest = &formatter.rest[percent + 1..];
        formatter.directive(vm)?;
    }
    formatter.output.append(formatter.rest);
    Ok(if formatter.needed > 0 { Err(formatter.needed) } else { Ok(formatter.output) })
}

/// Formats the arguments that follow the first `leading` ones of a builtin, of which the format is one.
pub fn format_arguments(vm: &mut Vm, format: &[u8], values: &[Value], leading: usize) -> Result<Str> {
    try_format(vm, format, values)?.or_else(|needed| {
        throw!(vm, ArgumentCountError, "{} arguments are required, {} given", needed + leading, values.len() + leading)
    })
}

#[builtin(leaf)]
fn sprintf(vm: &mut Vm, format: &[u8], values: &[Value]) -> Result<Str> {
    format_arguments(vm, format, values, 1)
}

#[builtin(leaf)]
pub fn vsprintf(vm: &mut Vm, format: &[u8], values: &Array) -> Result<Str> {
    try_format(vm, format, &values.values().collect::<Vec<_>>())?.or_else(|needed| {
        throw!(vm, ValueError, "The arguments array must contain {needed} items, {} given", values.len())
    })
}

#[builtin]
fn printf(vm: &mut Vm, format: &[u8], values: &[Value]) -> Result<usize> {
    let text = sprintf(vm, format, values)?;
    vm.echo(&text).map(|()| text.len())
}

#[builtin]
fn vprintf(vm: &mut Vm, format: &[u8], values: &Array) -> Result<usize> {
    let text = vsprintf(vm, format, values)?;
    vm.echo(&text).map(|()| text.len())
}
