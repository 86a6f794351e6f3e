//! Numbers in bases other than ten.

use spoor_vm::prelude::*;

use crate::ctype::is_space;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

#[inline]
pub fn digits_in_base(buffer: &mut [u8; 64], mut number: u64, base: u64) -> &mut [u8] {
    let mut start = buffer.len();
    loop {
        start -= 1;
        buffer[start] = DIGITS[(number % base) as usize];
        number /= base;
        if number == 0 {
            return &mut buffer[start..];
        }
    }
}

#[inline]
fn write(number: i64, base: u64) -> Str {
    Str::new(digits_in_base(&mut [0; 64], number as u64, base))
}

/// Goes on in floats from where an integer would overflow.
#[inline]
fn read(vm: &mut Vm, text: &[u8], base: u32) -> Result<Number> {
    let start = text.iter().take_while(|byte| is_space(byte)).count();
    let end = text.iter().rposition(|byte| !is_space(byte)).map_or(start, |last| last + 1);
    let digits = match (base, &text[start..end]) {
        (16, [b'0', b'x' | b'X', digits @ ..])
        | (8, [b'0', b'o' | b'O', digits @ ..])
        | (2, [b'0', b'b' | b'B', digits @ ..])
        | (_, digits) => digits,
    };
    let (mut number, mut is_clean) = (Number::Int(0), true);
    for &byte in digits {
        match char::from(byte).to_digit(base) {
            Some(digit) => number = number.times(Number::Int(base.into())).plus(Number::Int(digit.into())),
            None => is_clean = false,
        }
    }
    if !is_clean {
        deprecated!(vm, "Invalid characters passed for attempted conversion, these have been ignored")?;
    }
    Ok(number)
}

#[builtin(leaf)]
fn decbin(num: i64) -> Str {
    write(num, 2)
}

#[builtin(leaf)]
fn decoct(num: i64) -> Str {
    write(num, 8)
}

#[builtin(leaf)]
fn dechex(num: i64) -> Str {
    write(num, 16)
}

#[builtin(leaf)]
fn bindec(vm: &mut Vm, binary_string: &[u8]) -> Result<Number> {
    read(vm, binary_string, 2)
}

#[builtin(leaf)]
fn octdec(vm: &mut Vm, octal_string: &[u8]) -> Result<Number> {
    read(vm, octal_string, 8)
}

#[builtin(leaf)]
fn hexdec(vm: &mut Vm, hex_string: &[u8]) -> Result<Number> {
    read(vm, hex_string, 16)
}

#[builtin(leaf)]
fn base_convert(vm: &mut Vm, num: &[u8], from_base: i64, to_base: i64) -> Result<Str> {
    if let Some(index) = [from_base, to_base].iter().position(|base| !(2..=36).contains(base)) {
        return argument_error!(vm, ValueError, index + 2, "must be between 2 and 36 (inclusive)");
    }
    match read(vm, num, from_base as u32)? {
        Number::Int(int) => Ok(write(int, to_base as u64)),
        Number::Float(f64::INFINITY) => {
            throw!(vm, ValueError, "An infinite value cannot be converted to base {to_base}")
        }
        Number::Float(float) => {
            let base = to_base as f64;
            let quotients =
                std::iter::successors(Some(float), |rest| Some((rest / base).floor()).filter(|rest| *rest >= 1.0));
            let mut digits: Vec<_> = quotients.map(|rest| DIGITS[(rest % base) as usize]).collect();
            digits.reverse();
            Ok(digits.into())
        }
    }
}
