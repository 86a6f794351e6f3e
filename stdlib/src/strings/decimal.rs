//! Numbers with a fixed count of decimals.

use std::io::Write;

use smallvec::SmallVec;
use spoor_vm::prelude::*;

use crate::math::round::{Rounding, round_to_places};

pub type Text = SmallVec<[u8; 64]>;

/// The magnitude times `10^decimals`, rounded exactly and a half to even, if plain integers can do that.
fn scaled(float: f64, decimals: usize) -> Option<u64> {
    let (exponent, fraction) = (float.abs().to_bits() >> 52, float.to_bits() & ((1 << 52) - 1));
    let shift = 1075_u64.checked_sub(exponent).filter(|shift| (1..128).contains(shift))?;
    let exact = u128::from(fraction | 1 << 52) * u128::from(10_u64.checked_pow(decimals as u32)?);
    let half = 1 << (shift - 1);
    ((exact + half - 1 + (exact >> shift & 1)) >> shift).try_into().ok()
}

/// Appends the magnitude of a finite float.
pub fn append_fixed(text: &mut Text, float: f64, decimals: usize) {
    let Some(scaled) = scaled(float, decimals) else {
        return write!(text, "{:.decimals$}", float.abs()).expect("a vector takes any write");
    };
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(scaled).as_bytes();
    text.resize(text.len() + (decimals + 1).saturating_sub(digits.len()), b'0');
    text.extend_from_slice(digits);
    if decimals > 0 {
        text.insert(text.len() - decimals, b'.');
    }
}

/// Rounds half up to a multiple of `10^places`.
fn round_magnitude(magnitude: u64, places: u64) -> u64 {
    10_u64.checked_pow(places.min(99) as u32).map_or(0, |unit| (magnitude + unit / 2) / unit * unit)
}

#[builtin(leaf)]
fn number_format(
    vm: &mut Vm,
    #[shown("float")] num: Number,
    #[default(0)] decimals: i64,
    #[default(".")] decimal_separator: Option<&[u8]>,
    #[default(",")] thousands_separator: Option<&[u8]>,
) -> Result<Str> {
    /// PHP works out no more decimals than this, and pads with zeros.
    const MOST_DECIMALS: usize = 318;
    let places = decimals.clamp(0, i32::MAX.into()) as usize;
    let mut text = Text::new();
    let number = match num {
        // Such a float has no fraction, and integers round more exactly.
        Number::Float(float) if (2_f64.powi(52)..2_f64.powi(63)).contains(&float.abs()) => Number::Int(float as i64),
        other => other,
    };
    let is_negative = match number {
        Number::Int(int) => {
            let magnitude = round_magnitude(int.unsigned_abs(), decimals.min(0).unsigned_abs());
            text.extend_from_slice(itoa::Buffer::new().format(magnitude).as_bytes());
            int < 0 && magnitude > 0
        }
        Number::Float(float) if float.is_nan() => return Ok("nan".into()),
        Number::Float(float) if float.is_infinite() => return Ok("inf".into()),
        Number::Float(float) => {
            let rounded = round_to_places(float, decimals, Rounding::HalfAwayFromZero);
            append_fixed(&mut text, rounded, places.min(MOST_DECIMALS));
            rounded < 0.0
        }
    };
    let mut parts = text.split(|&byte| byte == b'.');
    let (whole, fraction) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    vm.reserve(places)?;
    let mut result = Str::with_capacity(whole.len() * 4 / 3 + places + 2);
    if is_negative {
        result.push(b'-');
    }
    for (index, group) in whole.rchunks(3).rev().enumerate() {
        if index > 0 {
            result.append(thousands_separator.unwrap_or(b","));
        }
        result.append(group);
    }
    if places > 0 {
        result.append(decimal_separator.unwrap_or(b"."));
        result.append(fraction);
        result.resize(result.len() + places - fraction.len(), b'0');
    }
    Ok(result)
}
