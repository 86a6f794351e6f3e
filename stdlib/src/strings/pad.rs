//! Repeating and padding.

use spoor_vm::prelude::*;

constants! { STR_PAD_LEFT = 0, STR_PAD_RIGHT = 1, STR_PAD_BOTH = 2 }

/// Appends `length` bytes of a pattern that is not empty, doubling what is already there.
#[inline]
fn append_cycled(output: &mut Str, pattern: &[u8], length: usize) {
    let (start, end) = (output.len(), output.len() + length);
    if let [byte] = pattern {
        return output.resize(end, *byte);
    }
    output.append(&pattern[..pattern.len().min(length)]);
    while output.len() < end {
        output.append_within(start..output.len().min(start + end - output.len()));
    }
}

#[builtin(leaf)]
fn str_repeat(vm: &mut Vm, string: &Str, times: i64) -> Result<Str> {
    if times < 0 {
        return argument_error!(vm, ValueError, 2, "must be greater than or equal to 0");
    }
    match string.len().checked_mul(times as usize) {
        Some(0) => Ok(Str::default()),
        Some(_) if times == 1 => Ok(string.clone()),
        Some(length) => {
            vm.reserve(length)?;
            let mut repeated = Str::with_capacity(length);
            append_cycled(&mut repeated, string, length);
            Ok(repeated)
        }
        None => fatal!(vm, "Possible integer overflow in memory allocation ({} * {times} + 32)", string.len()),
    }
}

#[builtin(leaf)]
fn str_pad(
    vm: &mut Vm,
    string: &Str,
    length: i64,
    #[default(" ")] pad_string: &[u8],
    #[default(STR_PAD_RIGHT)] pad_type: i64,
) -> Result<Str> {
    if length <= string.len() as i64 {
        return Ok(string.clone());
    }
    if pad_string.is_empty() {
        return argument_error!(vm, ValueError, 3, "must not be empty");
    }
    let missing = length as usize - string.len();
    let before = match pad_type {
        STR_PAD_LEFT => missing,
        STR_PAD_RIGHT => 0,
        STR_PAD_BOTH => missing / 2,
        _ => return argument_error!(vm, ValueError, 4, "must be STR_PAD_LEFT, STR_PAD_RIGHT, or STR_PAD_BOTH"),
    };
    vm.reserve(length as usize)?;
    let mut padded = Str::with_capacity(length as usize);
    append_cycled(&mut padded, pad_string, before);
    padded.append(string);
    append_cycled(&mut padded, pad_string, missing - before);
    Ok(padded)
}
