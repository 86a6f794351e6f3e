//! [Random numbers](https://www.php.net/manual/en/book.random.php). A seeded engine gives the sequence that PHP's does.

mod engine;
mod interval;
mod mersenne;
mod objects;
mod pcg;
mod randomizer;
mod shuffle;
mod xoshiro;

use std::cell::RefCell;

use engine::{Engine, Secure, fill_securely, fraction};
use mersenne::Mersenne;
use spoor_vm::prelude::*;

constants! {
    MT_RAND_MT19937 = 0,
    #[deprecated("since 8.3, as it uses a biased non-standard variant of Mt19937")]
    MT_RAND_PHP = 1,
}

thread_local! {
    /// Not among the VM's states, because finding one there takes longer than drawing a number.
    static SHARED: RefCell<Mersenne> = const { RefCell::new(Mersenne::UNSEEDED) };
}

/// Uses the engine behind `mt_rand`, which calls no PHP code.
#[inline]
fn with_shared<Outcome>(action: impl FnOnce(&mut Mersenne) -> Outcome) -> Outcome {
    SHARED.with_borrow_mut(action)
}

/// Without the system's randomness, the clock is the next best seed.
fn arbitrary_seed() -> u64 {
    getrandom::u64().unwrap_or_else(|_| crate::clock::since_epoch().as_nanos() as u64)
}

/// From zero up to one, leaving every seeded sequence alone.
pub fn unseeded_fraction() -> f64 {
    fraction(arbitrary_seed())
}

#[inline(always)]
fn check_range(vm: &mut Vm, min: i64, max: i64) -> Result {
    if max < min {
        return argument_error!(vm, ValueError, 2, "must be greater than or equal to argument #1 ($min)");
    }
    Ok(())
}

/// Checks the length of a string that is about to be made.
fn check_length(vm: &mut Vm, number: usize, length: i64) -> Result<usize> {
    if length < 1 {
        return argument_error!(vm, ValueError, number, "must be greater than 0");
    }
    vm.reserve(length as usize).and(Ok(length as usize))
}

#[builtin(alias = "srand")]
fn mt_srand(vm: &mut Vm, seed: Option<i64>, #[default(MT_RAND_MT19937)] mode: i64) -> Result {
    let engine = Mersenne::for_mode(vm, seed, mode)?;
    with_shared(|shared| *shared = engine);
    Ok(())
}

#[inline(always)]
fn draw(vm: &mut Vm, min: Option<i64>, max: Option<i64>) -> Result<i64> {
    match (min, max) {
        (None, None) => Ok(with_shared(|engine| engine.next_word() >> 1).into()),
        (Some(min), Some(max)) => with_shared(|engine| engine.int(vm, min.min(max), min.max(max))),
        _ => throw!(vm, ArgumentCountError, "{}() expects exactly 2 arguments, 1 given", vm.builtin_name()),
    }
}

#[builtin(leaf)]
fn mt_rand(vm: &mut Vm, #[optional] min: Option<i64>, #[optional] max: Option<i64>) -> Result<i64> {
    if let (Some(min), Some(max)) = (min, max) {
        check_range(vm, min, max)?;
    }
    draw(vm, min, max)
}

#[builtin(leaf)]
fn rand(vm: &mut Vm, #[optional] min: Option<i64>, #[optional] max: Option<i64>) -> Result<i64> {
    draw(vm, min, max)
}

#[builtin(leaf, alias = "getrandmax")]
fn mt_getrandmax() -> i32 {
    i32::MAX
}

#[builtin(deprecated(since = "8.4", message = "use \\Random\\Randomizer::getFloat() instead"))]
fn lcg_value() -> f64 {
    unseeded_fraction()
}

#[builtin(leaf)]
pub fn random_bytes(vm: &mut Vm, length: i64) -> Result<Str> {
    let mut bytes = Str::filled(check_length(vm, 1, length)?, 0);
    fill_securely(vm, bytes.bytes_mut())?;
    Ok(bytes)
}

#[builtin(leaf)]
fn random_int(vm: &mut Vm, min: i64, max: i64) -> Result<i64> {
    if min > max {
        return argument_error!(vm, ValueError, 1, "must be less than or equal to argument #2 ($max)");
    }
    Secure.int(vm, min, max)
}
