//! Functions of floats. Rust's come from the C library, as PHP's do, and so agree to the last bit.

use std::f64::consts;

use spoor_vm::prelude::*;

constants! {
    M_E: f64 = consts::E,
    M_LOG2E: f64 = consts::LOG2_E,
    M_LOG10E: f64 = consts::LOG10_E,
    M_LN2: f64 = consts::LN_2,
    M_LN10: f64 = consts::LN_10,
    M_PI: f64 = consts::PI,
    M_PI_2: f64 = consts::FRAC_PI_2,
    M_PI_4: f64 = consts::FRAC_PI_4,
    M_1_PI: f64 = consts::FRAC_1_PI,
    M_2_PI: f64 = consts::FRAC_2_PI,
    M_SQRTPI: f64 = 1.772453850905516,
    M_2_SQRTPI: f64 = consts::FRAC_2_SQRT_PI,
    M_LNPI: f64 = 1.1447298858494002,
    M_EULER: f64 = consts::EULER_GAMMA,
    M_SQRT2: f64 = consts::SQRT_2,
    M_SQRT1_2: f64 = consts::FRAC_1_SQRT_2,
    M_SQRT3: f64 = 1.7320508075688772,
    INF: f64 = f64::INFINITY,
    NAN: f64 = f64::NAN,
}

/// Rust works these out by formulas of its own, which differ from the C library's in the last bit.
#[allow(unsafe_code)]
mod c_library {
    // SAFETY: these are their declarations in `math.h`, and they take any float.
    unsafe extern "C" {
        pub safe fn asinh(number: f64) -> f64;
        pub safe fn acosh(number: f64) -> f64;
        pub safe fn atanh(number: f64) -> f64;
    }
}

macro_rules! functions_of_one {
    ($($name:ident $(as $intrinsic:ident)? -> $result:ty = $function:expr,)*) => {$(
        #[builtin(leaf $(, intrinsic = $intrinsic)?)]
        fn $name(num: f64) -> $result {
            $function(num)
        }
    )*};
}

functions_of_one! {
    sqrt as Sqrt -> f64 = f64::sqrt,
    sin -> f64 = f64::sin,
    cos -> f64 = f64::cos,
    exp -> f64 = f64::exp,
    tan -> f64 = f64::tan,
    asin -> f64 = f64::asin,
    acos -> f64 = f64::acos,
    atan -> f64 = f64::atan,
    sinh -> f64 = f64::sinh,
    cosh -> f64 = f64::cosh,
    tanh -> f64 = f64::tanh,
    asinh -> f64 = c_library::asinh,
    acosh -> f64 = c_library::acosh,
    atanh -> f64 = c_library::atanh,
    expm1 -> f64 = f64::exp_m1,
    log1p -> f64 = f64::ln_1p,
    log10 -> f64 = f64::log10,
    is_finite -> bool = f64::is_finite,
    is_infinite -> bool = f64::is_infinite,
    is_nan -> bool = f64::is_nan,
}

#[builtin(leaf, intrinsic = Log)]
fn log(vm: &mut Vm, num: f64, #[default(M_E)] base: f64) -> Result<f64> {
    Ok(match base {
        M_E => num.ln(),
        2.0 => num.log2(),
        10.0 => num.log10(),
        1.0 => NAN,
        ..=0.0 => return argument_error!(vm, ValueError, 2, "must be greater than 0"),
        _ => num.ln() / base.ln(),
    })
}

#[builtin(leaf)]
fn pi() -> f64 {
    M_PI
}

#[builtin(leaf)]
fn deg2rad(num: f64) -> f64 {
    num / 180.0 * M_PI
}

#[builtin(leaf)]
fn rad2deg(num: f64) -> f64 {
    num / M_PI * 180.0
}

#[builtin(leaf)]
fn atan2(y: f64, x: f64) -> f64 {
    y.atan2(x)
}

#[builtin(leaf)]
fn hypot(x: f64, y: f64) -> f64 {
    x.hypot(y)
}

#[builtin(leaf)]
fn fmod(num1: f64, num2: f64) -> f64 {
    num1 % num2
}

#[builtin(leaf)]
fn fdiv(num1: f64, num2: f64) -> f64 {
    num1 / num2
}

#[builtin(leaf)]
fn fpow(num: f64, exponent: f64) -> f64 {
    num.powf(exponent)
}
