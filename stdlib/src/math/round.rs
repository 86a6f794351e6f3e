//! Rounding to decimal places.

use spoor_vm::prelude::*;

classes!("rounding_mode.php": "RoundingMode");

constants! { PHP_ROUND_HALF_UP = 1, PHP_ROUND_HALF_DOWN = 2, PHP_ROUND_HALF_EVEN = 3, PHP_ROUND_HALF_ODD = 4 }

#[derive(Clone, Copy)]
pub enum Rounding {
    HalfAwayFromZero,
    HalfTowardsZero,
    HalfEven,
    HalfOdd,
    PositiveInfinity,
    NegativeInfinity,
    TowardsZero,
    AwayFromZero,
}

impl Rounding {
    /// From a `RoundingMode`, or the integer that stands for one.
    pub fn of(mode: &Value) -> Option<Rounding> {
        const MODES: [(Rounding, &str); 8] = [
            (Rounding::HalfAwayFromZero, "HalfAwayFromZero"),
            (Rounding::HalfTowardsZero, "HalfTowardsZero"),
            (Rounding::HalfEven, "HalfEven"),
            (Rounding::HalfOdd, "HalfOdd"),
            (Rounding::PositiveInfinity, "PositiveInfinity"),
            (Rounding::NegativeInfinity, "NegativeInfinity"),
            (Rounding::TowardsZero, "TowardsZero"),
            (Rounding::AwayFromZero, "AwayFromZero"),
        ];
        let mode = match mode.view() {
            View::Int(number @ 1..) => MODES.get(number as usize - 1),
            View::Object(case) => {
                let name = case.slot(0).into_string()?;
                MODES.iter().find(|mode| name == *mode.1)
            }
            _ => None,
        };
        Some(mode?.0)
    }
}

fn power_of_ten(exponent: u32) -> f64 {
    const EXACT: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
        1e20, 1e21, 1e22,
    ];
    EXACT.get(exponent as usize).copied().unwrap_or_else(|| 10_f64.powf(exponent.into()))
}

/// A float counts as a tie when it is the one nearest to the decimal tie: 0.285 rounds up, though it lies just below.
#[inline]
pub fn round_to_places(value: f64, places: i64, mode: Rounding) -> f64 {
    if !value.is_finite() || value == 0.0 {
        return value;
    }
    let places = places.clamp((-i32::MAX).into(), i32::MAX.into());
    let unit = power_of_ten(places.unsigned_abs() as u32);
    let unscale = |scaled: f64| if places > 0 { scaled / unit } else { scaled * unit };
    let magnitude = value.abs();
    let scaled = if places > 0 { magnitude * unit } else { magnitude / unit };
    if scaled >= 1e16 {
        return value;
    }
    let mut whole = scaled as i64 as f64;
    // Far from a tie, the error of scaling cannot matter.
    if matches!(mode, Rounding::HalfAwayFromZero)
        && scaled < 1e9
        && places.abs() < 23
        && (scaled - whole - 0.5).abs() > 1e-4
    {
        return unscale((scaled + 0.5) as i64 as f64).copysign(value);
    }
    if unscale(whole + 1.0) == magnitude {
        whole += 1.0;
    }
    let (tie, is_inexact) = (unscale(whole + 0.5), || magnitude > unscale(whole));
    let rounds_away = match mode {
        Rounding::HalfAwayFromZero => magnitude >= tie,
        Rounding::HalfTowardsZero => magnitude > tie,
        Rounding::HalfEven => magnitude > tie || magnitude == tie && whole as i64 % 2 == 1,
        Rounding::HalfOdd => magnitude > tie || magnitude == tie && whole as i64 % 2 == 0,
        Rounding::PositiveInfinity => is_inexact() && value > 0.0,
        Rounding::NegativeInfinity => is_inexact() && value < 0.0,
        Rounding::TowardsZero => false,
        Rounding::AwayFromZero => is_inexact(),
    };
    let rounded = whole + f64::from(u8::from(rounds_away));
    // Greater powers of ten are not exact floats, but the parser rounds correctly.
    let result =
        if places.abs() < 23 { unscale(rounded) } else { format!("{rounded}e{}", -places).parse().unwrap_or(value) };
    if result.is_finite() { result.copysign(value) } else { value }
}

#[builtin(leaf)]
fn round(
    vm: &mut Vm,
    num: Number,
    #[default(0)] precision: i64,
    #[php("RoundingMode|int")]
    #[default(PHP_ROUND_HALF_UP, "RoundingMode::HalfAwayFromZero")]
    mode: &Value,
) -> Result<f64> {
    match (num, Rounding::of(mode)) {
        (_, None) => argument_error!(vm, ValueError, 3, "must be a valid rounding mode (RoundingMode::*)"),
        (Number::Int(int), _) if precision >= 0 => Ok(int as f64),
        (_, Some(mode)) => Ok(round_to_places(num.to_float(), precision, mode)),
    }
}

#[builtin(leaf, intrinsic = Floor)]
fn floor(num: Number) -> f64 {
    num.to_float().floor()
}

#[builtin(leaf, intrinsic = Ceil)]
fn ceil(num: Number) -> f64 {
    num.to_float().ceil()
}
