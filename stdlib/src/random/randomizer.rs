//! `Random\Randomizer`.

use spoor_vm::prelude::*;

use super::engine::{Engine, Rejections, fraction};
use super::interval::{self, Bound};
use super::objects::with_engine;
use super::shuffle::{pick_keys, shuffled_bytes, shuffled_list};
use super::{check_length, check_range};

classes!("randomizer.php": "Random\\Randomizer", "Random\\IntervalBoundary");

fn draw<Outcome>(
    vm: &mut Vm,
    this: &Object,
    action: impl FnOnce(&mut Vm, &mut dyn Engine) -> Result<Outcome>,
) -> Result<Outcome> {
    match this.slot(0).into_object() {
        Some(engine) => with_engine(&engine, |engine| action(vm, engine)),
        None => {
            throw!(vm, Error, "Typed property Random\\Randomizer::$engine must not be accessed before initialization")
        }
    }
}

#[builtin(name = "Random\\Randomizer::nextInt")]
fn next_int(vm: &mut Vm, this: &Object) -> Result<i64> {
    Ok((draw(vm, this, |vm, engine| engine.generate(vm))?.0 >> 1) as i64)
}

#[builtin(name = "Random\\Randomizer::nextFloat")]
fn next_float(vm: &mut Vm, this: &Object) -> Result<f64> {
    draw(vm, this, |vm, engine| engine.word(vm, 8)).map(fraction)
}

#[builtin(name = "Random\\Randomizer::getFloat")]
fn get_float(
    vm: &mut Vm,
    this: &Object,
    min: f64,
    max: f64,
    #[optional]
    #[php("Random\\IntervalBoundary")]
    boundary: Option<&Object>,
) -> Result<f64> {
    if let Some(index) = [min, max].iter().position(|bound| !bound.is_finite()) {
        return argument_error!(vm, ValueError, index + 1, "must be finite");
    }
    let name = boundary.and_then(|case| case.slot(0).into_string()).unwrap_or_else(|| "ClosedOpen".into());
    let (min, max) = (
        Bound { value: min, is_open: name.starts_with(b"Open") },
        Bound { value: max, is_open: name.ends_with(b"Open") },
    );
    let is_closed = !min.is_open && !max.is_open;
    if max.value < min.value || max.value == min.value && !is_closed {
        let or_equal = if is_closed { " or equal to" } else { "" };
        return argument_error!(vm, ValueError, 2, "must be greater than{or_equal} argument #1 ($min)");
    }
    match draw(vm, this, |vm, engine| interval::draw(vm, engine, min, max))? {
        Some(float) => Ok(float),
        None => throw!(
            vm,
            ValueError,
            "The given interval is empty, there are no floats between argument #1 ($min) and argument #2 ($max)"
        ),
    }
}

#[builtin(name = "Random\\Randomizer::getInt")]
fn get_int(vm: &mut Vm, this: &Object, min: i64, max: i64) -> Result<i64> {
    check_range(vm, min, max)?;
    draw(vm, this, |vm, engine| engine.int(vm, min, max))
}

#[builtin(name = "Random\\Randomizer::getBytes")]
fn get_bytes(vm: &mut Vm, this: &Object, length: i64) -> Result<Str> {
    let length = check_length(vm, 1, length)?;
    draw(vm, this, |vm, engine| {
        let mut bytes = Str::with_capacity(length);
        while bytes.len() < length {
            let (word, size) = engine.generate(vm)?;
            bytes.append(&word.to_le_bytes()[..size.min(length - bytes.len())]);
        }
        Ok(bytes)
    })
}

#[builtin(name = "Random\\Randomizer::getBytesFromString")]
fn get_bytes_from_string(vm: &mut Vm, this: &Object, string: &[u8], length: i64) -> Result<Str> {
    if string.is_empty() {
        return argument_error!(vm, ValueError, 1, "must not be empty");
    }
    let length = check_length(vm, 2, length)?;
    draw(vm, this, |vm, engine| {
        let (mut bytes, mut rejections) = (Str::with_capacity(length), Rejections::default());
        while bytes.len() < length {
            if string.len() > 256 {
                bytes.push(string[engine.index(vm, string.len())?]);
                continue;
            }
            // Each byte of a word is a try of its own.
            let (word, size) = engine.generate(vm)?;
            for &byte in &word.to_le_bytes()[..size] {
                match string.get(usize::from(byte) & (string.len().next_power_of_two() - 1)) {
                    _ if bytes.len() == length => break,
                    Some(&chosen) => {
                        bytes.push(chosen);
                        rejections = Rejections::default();
                    }
                    None => rejections.add(vm)?,
                }
            }
        }
        Ok(bytes)
    })
}

#[builtin(name = "Random\\Randomizer::shuffleArray")]
fn shuffle_array(vm: &mut Vm, this: &Object, array: &Array) -> Result<Array> {
    draw(vm, this, |vm, engine| shuffled_list(vm, engine, array))
}

#[builtin(name = "Random\\Randomizer::shuffleBytes")]
fn shuffle_bytes(vm: &mut Vm, this: &Object, bytes: &Str) -> Result<Str> {
    draw(vm, this, |vm, engine| shuffled_bytes(vm, engine, bytes.clone()))
}

#[builtin(name = "Random\\Randomizer::pickArrayKeys")]
fn pick_array_keys(vm: &mut Vm, this: &Object, array: &Array, num: i64) -> Result<Array> {
    let picked = draw(vm, this, |vm, engine| pick_keys(vm, engine, array, num))?;
    Ok(picked.as_array().cloned().unwrap_or_else(|| [picked].into_iter().collect()))
}
