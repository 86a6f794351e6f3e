//! Fitting text to a width. East Asian wide characters take two columns, and all others one.

use spoor_vm::prelude::*;
use unicode_width::UnicodeWidthChar;

use super::encoding::Encoding;

const PAD_LEFT: i64 = 0;
const PAD_RIGHT: i64 = 1;
const PAD_BOTH: i64 = 2;

fn width(point: u32) -> usize {
    if point >= 0x1100 && char::from_u32(point).and_then(UnicodeWidthChar::width) == Some(2) { 2 } else { 1 }
}

fn total_width(points: &[u32]) -> usize {
    points.iter().copied().map(width).sum()
}

#[builtin(leaf)]
fn mb_strwidth(vm: &mut Vm, string: &[u8], encoding: Option<&[u8]>) -> Result<usize> {
    let encoding = Encoding::argument(vm, 2, encoding)?;
    Ok(match encoding.as_text(string) {
        Some(text) => text.chars().map(|character| width(character.into())).sum(),
        None => total_width(&encoding.decode(string)),
    })
}

#[builtin(leaf)]
fn mb_strimwidth(
    vm: &mut Vm,
    string: &[u8],
    start: i64,
    mut width: i64,
    #[default("")] trim_marker: &[u8],
    encoding: Option<&[u8]>,
) -> Result<Str> {
    let encoding = Encoding::argument(vm, 5, encoding)?;
    let (points, marker) = (encoding.decode(string), encoding.decode(trim_marker));
    let start = if start < 0 { start + points.len() as i64 } else { start };
    let Some(points) = points.get(start as usize..) else {
        return argument_error!(vm, ValueError, 2, "is out of range");
    };
    if width < 0 {
        builtin_deprecated!(vm, "passing a negative integer to argument #3 ($width) is deprecated")?;
        width += total_width(points) as i64;
    }
    let Ok(width) = usize::try_from(width) else { return argument_error!(vm, ValueError, 3, "is out of range") };
    if total_width(points) <= width {
        return Ok(encoding.encode(vm, points));
    }
    let mut used = total_width(&marker);
    let fitting = points.iter().take_while(|&&point| {
        used += self::width(point);
        used <= width
    });
    Ok(encoding.encode(vm, &fitting.chain(&marker).copied().collect::<Vec<_>>()))
}

#[builtin(leaf)]
fn mb_str_pad(
    vm: &mut Vm,
    string: &Str,
    length: i64,
    #[default(" ")] pad_string: &[u8],
    #[default(PAD_RIGHT, "STR_PAD_RIGHT")] pad_type: i64,
    encoding: Option<&[u8]>,
) -> Result<Str> {
    let encoding = Encoding::argument(vm, 5, encoding)?;
    let missing = (length.max(0) as usize).saturating_sub(encoding.length(string));
    if missing == 0 {
        return Ok(string.clone());
    }
    let unit = encoding.length(pad_string);
    if unit == 0 {
        return argument_error!(vm, ValueError, 3, "must not be empty");
    }
    let before = match pad_type {
        PAD_LEFT => missing,
        PAD_RIGHT => 0,
        PAD_BOTH => missing / 2,
        _ => return argument_error!(vm, ValueError, 4, "must be STR_PAD_LEFT, STR_PAD_RIGHT, or STR_PAD_BOTH"),
    };
    vm.reserve((missing / unit).saturating_mul(pad_string.len()))?;
    let [left, right] = [before, missing - before].map(|count| {
        let partial = encoding.substring(vm, pad_string, 0, Some((count % unit) as i64));
        Str::concatenate(&[&pad_string.repeat(count / unit), &partial])
    });
    Ok(Str::concatenate(&[&left, string, &right]))
}
