//! Arrays made from a few values.

use spoor_vm::operations::parse_numeric;
use spoor_vm::prelude::*;
use spoor_vm::value::array::{Kind, MOST_ELEMENTS};

use super::{elements, for_keys, refuse_append, with_key};

#[builtin(leaf)]
fn array_fill(vm: &mut Vm, start_index: i64, count: i64, value: &Value) -> Result<Array> {
    if count < 0 {
        return argument_error!(vm, ValueError, 2, "must be greater than or equal to 0");
    } else if count as usize >= MOST_ELEMENTS {
        return argument_error!(vm, ValueError, 2, "is too large");
    } else if count > 0 && start_index.checked_add(count - 1).is_none() {
        return refuse_append(vm);
    }
    vm.reserve(count as usize * Kind::for_tag(value.tag()).element_size())?;
    Ok(Array::filled(start_index, count as usize, value))
}

#[builtin(leaf)]
pub(super) fn array_fill_keys(vm: &mut Vm, keys: &Array, value: &Value) -> Result<Array> {
    let mut filled = for_keys(keys.values().next(), keys.len());
    for key in keys.values() {
        with_key(vm, &key, |key| drop(filled.insert(key, value.clone())))?;
    }
    Ok(filled)
}

#[builtin(leaf)]
fn array_combine(vm: &mut Vm, keys: &Array, values: &Array) -> Result<Array> {
    if keys.len() != values.len() {
        return argument_error!(vm, ValueError, 1, "and argument #2 ($values) must have the same number of elements");
    }
    let mut combined = for_keys(keys.values().next(), keys.len());
    for (key, value) in keys.values().zip(elements(values)) {
        with_key(vm, &key, |key| drop(combined.insert(key, value)))?;
    }
    Ok(combined)
}

#[builtin(leaf)]
fn array_pad(vm: &mut Vm, array: &Array, length: i64, value: &Value) -> Result<Array> {
    let size = length.unsigned_abs() as usize;
    if size > MOST_ELEMENTS {
        return argument_error!(vm, ValueError, 2, "must not exceed the maximum allowed array size");
    } else if size <= array.len() {
        return Ok(array.clone());
    }
    vm.reserve(size * size_of::<Value>())?;
    let mut padded = Array::filled(0, if length < 0 { size - array.len() } else { 0 }, value);
    padded.reserve(size - padded.len());
    array.entries().for_each(|(key, element)| padded.merge(key, element));
    for _ in padded.len()..size {
        padded.push(value.clone());
    }
    Ok(padded)
}

/// One end of a range. A digit is both a character and a number.
struct Bound {
    number: Number,
    character: Option<u8>,
    is_numeric: bool,
}

impl Bound {
    fn new(vm: &mut Vm, value: &Value, argument: usize, name: &str) -> Result<Bound> {
        let (number, character) = match value.view() {
            View::Int(int) => (Some(Number::Int(int)), None),
            View::String(text) if text.is_empty() => {
                builtin_warning!(vm, "Argument #{argument} (${name}) must not be empty, casted to 0")?;
                (Some(Number::Int(0)), None)
            }
            View::String(text) => {
                let number = parse_numeric(text);
                if number.is_none() && text.len() > 1 {
                    let complaint = "must be a single byte, subsequent bytes are ignored";
                    builtin_warning!(vm, "Argument #{argument} (${name}) {complaint}")?;
                }
                (number, (number.is_none() || text.len() == 1).then_some(text[0]))
            }
            _ => (value.as_float().map(Number::Float), None),
        };
        require_finite(vm, number.map_or(0.0, Number::to_float), argument)?;
        Ok(Bound { number: number.unwrap_or(Number::Int(0)), character, is_numeric: number.is_some() })
    }
}

fn require_finite(vm: &mut Vm, float: f64, argument: usize) -> Result {
    if float.is_finite() {
        return Ok(());
    }
    let name = if float.is_nan() { "NAN" } else { "INF" };
    argument_error!(vm, ValueError, argument, "must be a finite number, {name} provided")
}

#[builtin(leaf)]
fn range(
    vm: &mut Vm,
    #[php("string|int|float")] start: &Value,
    #[php("string|int|float")] end: &Value,
    #[default(1)] step: Number,
) -> Result<Array> {
    require_finite(vm, step.to_float(), 3)?;
    let whole_step = match step {
        _ if step.to_float() == 0.0 => return argument_error!(vm, ValueError, 3, "cannot be 0"),
        Number::Int(i64::MIN) => return argument_error!(vm, ValueError, 3, "must be greater than {}", i64::MIN),
        Number::Int(int) => Some(int),
        Number::Float(float) => (float.fract() == 0.0 && float.abs() < i64::MAX as f64).then_some(float as i64),
    };
    let (start, end) = (Bound::new(vm, start, 1, "start")?, Bound::new(vm, end, 2, "end")?);
    match (start.character, end.character, whole_step) {
        (Some(first), Some(last), Some(step)) => {
            return Ok(int_range(vm, first.into(), last.into(), step)?
                .map(|int| Value::from(Str::byte(int as u8)))
                .collect());
        }
        _ if start.is_numeric && end.is_numeric => {}
        (Some(_), Some(_), None) => {
            let complaint = "must be of type int when generating an array of characters, inputs converted to 0";
            builtin_warning!(vm, "Argument #3 ($step) {complaint}")?;
            return Ok(Array::from_iter([Value::from(0.0)]));
        }
        _ => {
            let (number, text) =
                if start.is_numeric { ("#1 ($start)", "#2 ($end)") } else { ("#2 ($end)", "#1 ($start)") };
            let kind = "a single byte string";
            builtin_warning!(
                vm,
                "Argument {number} must be {kind} if argument {text} is {kind}, argument {text} converted to 0"
            )?;
        }
    }
    match (start.number, end.number, whole_step) {
        (Number::Int(start), Number::Int(end), Some(step)) => {
            int_range(vm, start, end, step).map(|ints| Array::list(ints.size_hint().0, ints.map(Value::from)))
        }
        (start, end, _) => float_range(vm, start.to_float(), end.to_float(), step.to_float()),
    }
}

fn check_step(vm: &mut Vm, goes_backwards: bool, overshoots: bool) -> Result {
    if goes_backwards {
        argument_error!(vm, ValueError, 3, "must be greater than 0 for increasing ranges")
    } else if overshoots {
        argument_error!(
            vm,
            ValueError,
            3,
            "must be less than the range spanned by argument #1 ($start) and argument #2 ($end)"
        )
    } else {
        Ok(())
    }
}

const TOO_LONG: &str = "The supplied range exceeds the maximum array size by";

fn int_range(vm: &mut Vm, start: i64, end: i64, step: i64) -> Result<impl Iterator<Item = i64> + use<>> {
    let (span, stride) = (start.abs_diff(end), step.abs());
    check_step(vm, start < end && step < 0, span != 0 && span < stride as u64)?;
    let steps = span / stride as u64;
    if let Some(excess) = steps.checked_sub(MOST_ELEMENTS as u64 - 1) {
        let bounds = format!("start={}, end={}, step={stride}", start.min(end), start.max(end));
        return throw!(
            vm,
            ValueError,
            "{TOO_LONG} {excess} elements: {bounds}. Calculated size: {steps}. Maximum size: {MOST_ELEMENTS}."
        );
    }
    vm.reserve(steps as usize * size_of::<i64>())?;
    let step = if start < end { stride } else { -stride };
    Ok((0..steps as i64 + 1).map(move |index| start.wrapping_add(index.wrapping_mul(step))))
}

fn float_range(vm: &mut Vm, start: f64, end: f64, step: f64) -> Result<Array> {
    let (low, high, stride) = (start.min(end), start.max(end), step.abs());
    check_step(vm, start < end && step < 0.0, low != high && high - low < stride)?;
    let size = (high - low) / stride + 1.0;
    if size >= MOST_ELEMENTS as f64 {
        let (excess, bounds) =
            (size - MOST_ELEMENTS as f64, format!("start={low:.1}, end={high:.1}, step={stride:.1}"));
        return throw!(vm, ValueError, "{TOO_LONG} {excess:.1} elements: {bounds}. Max size: {MOST_ELEMENTS}");
    }
    let size = size.round() as usize;
    vm.reserve(size * size_of::<f64>())?;
    let step = if start < end { stride } else { -stride };
    let floats = (0..size).map(|index| if index == 0 { start } else { start + index as f64 * step });
    Ok(floats.take_while(|float| (low..=high).contains(float)).map(Value::from).collect())
}
