//! A string as a row of bytes: measuring, counting and stepping them.

use spoor_vm::prelude::*;

use super::ByteSet;

#[builtin(leaf, intrinsic = Strlen)]
fn strlen(string: &[u8]) -> usize {
    string.len()
}

#[builtin(leaf, intrinsic = Ord)]
fn ord(vm: &mut Vm, character: &[u8]) -> Result<i64> {
    match character.len() {
        0 => builtin_deprecated!(vm, "Providing an empty string is deprecated")?,
        1 => {}
        _ => builtin_deprecated!(
            vm,
            "Providing a string that is not one byte long is deprecated. Use ord($str[0]) instead"
        )?,
    }
    Ok(character.first().map_or(0, |&byte| byte.into()))
}

#[builtin(leaf, intrinsic = Chr)]
fn chr(vm: &mut Vm, codepoint: i64) -> Result<Str> {
    if !(0..=255).contains(&codepoint) {
        builtin_deprecated!(
            vm,
            "Providing a value not in-between 0 and 255 is deprecated, this is because a byte value must be in the \
             [0, 255] interval. The value used will be constrained using % 256"
        )?;
    }
    Ok(Str::byte(codepoint as u8))
}

#[builtin(leaf)]
fn strrev(string: &Str) -> Str {
    let mut reversed = string.clone();
    reversed.bytes_mut().reverse();
    reversed
}

#[builtin(leaf, returns = "array|string")]
fn count_chars(vm: &mut Vm, string: &[u8], #[default(0)] mode: i64) -> Result<Value> {
    if !(0..=4).contains(&mode) {
        return argument_error!(vm, ValueError, 2, "must be between 0 and 4 (inclusive)");
    }
    let mut counts = [0_i64; 256];
    string.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    let wanted = (0..=255_u8).zip(counts).filter(|&(_, count)| mode == 0 || (count > 0) == (mode % 2 == 1));
    Ok(match mode {
        0..=2 => wanted.map(|(byte, count)| (i64::from(byte), count.into())).collect::<Array>().into(),
        _ => wanted.map(|(byte, _)| byte).collect::<Vec<_>>().into(),
    })
}

#[builtin(leaf, returns = "array|int")]
fn str_word_count(vm: &mut Vm, string: &[u8], #[default(0)] format: i64, characters: Option<&[u8]>) -> Result<Value> {
    if !(0..=2).contains(&format) {
        return argument_error!(vm, ValueError, 2, "must be a valid format value");
    }
    let extra = ByteSet::with_ranges(vm, characters.unwrap_or_default())?;
    let is_letter = |byte: u8| byte.is_ascii_alphabetic() || byte == b'\'' || byte == b'-' || extra.has(byte);
    let mut position = usize::from(matches!(string.first(), Some(&byte @ (b'\'' | b'-')) if !extra.has(byte)));
    let end = string.len() - usize::from(string.ends_with(b"-") && !extra.has(b'-'));
    let (mut words, mut count) = (Array::new(), 0);
    while position < end {
        let length = string[position..end].iter().take_while(|&&byte| is_letter(byte)).count();
        if length > 0 {
            if format > 0 {
                words.insert(if format == 1 { count } else { position as i64 }, &string[position..][..length]);
            }
            count += 1;
        }
        position += length + 1;
    }
    Ok(if format == 0 { count.into() } else { words.into() })
}

fn check_alphanumeric(vm: &mut Vm, string: &[u8]) -> Result {
    if string.is_empty() {
        argument_error!(vm, ValueError, 1, "must not be empty")
    } else if !string.iter().all(u8::is_ascii_alphanumeric) {
        argument_error!(vm, ValueError, 1, "must be composed only of alphanumeric ASCII characters")
    } else {
        Ok(())
    }
}

#[builtin(leaf)]
fn str_increment(vm: &mut Vm, string: &Str) -> Result<Str> {
    check_alphanumeric(vm, string)?;
    Ok(string.incremented())
}

#[builtin(leaf)]
fn str_decrement(vm: &mut Vm, string: &Str) -> Result<Str> {
    check_alphanumeric(vm, string)?;
    if matches!(string[..], [b'0', ..] | [b'a' | b'A']) {
        return argument_error!(vm, ValueError, 1, "\"{string}\" is out of decrement range");
    }
    let mut result = string.clone();
    let borrows = result.bytes_mut().iter_mut().rev().all(|byte| {
        let previous = *byte;
        *byte = match previous {
            b'a' => b'z',
            b'A' => b'Z',
            b'0' => b'9',
            _ => previous - 1,
        };
        *byte > previous
    });
    Ok(if borrows || matches!(result[..], [b'0', _, ..]) { Str::new(&result[1..]) } else { result })
}
