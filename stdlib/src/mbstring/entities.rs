//! HTML's numeric character references, for the ranges of code points in a map.

use spoor_vm::prelude::*;

use super::encoding::{Encoding, MALFORMED};

/// Rows of first code point, last code point, offset and mask.
fn read_map(vm: &mut Vm, map: &Array) -> Result<Vec<[u32; 4]>> {
    if !map.len().is_multiple_of(4) {
        return argument_error!(vm, ValueError, 2, "must have a multiple of 4 elements");
    }
    let number = |value: Value| match value.view() {
        View::Array(_) | View::Object(_) | View::Resource(_) => {
            argument_error!(vm, ValueError, 2, "must only be composed of values of type int")
        }
        _ => Ok(vm.to_int(&value)? as u32),
    };
    Ok(map.values().map(number).collect::<Result<Vec<_>>>()?.as_chunks().0.to_vec())
}

#[builtin]
fn mb_encode_numericentity(
    vm: &mut Vm,
    string: &[u8],
    map: &Array,
    encoding: Option<&[u8]>,
    #[default(false)] hex: bool,
) -> Result<Str> {
    let (encoding, map, mut output) = (Encoding::argument(vm, 3, encoding)?, read_map(vm, map)?, Vec::new());
    for point in encoding.decode(string) {
        let row = map.iter().find(|[first, last, ..]| point != MALFORMED && (*first..=*last).contains(&point));
        match row.map(|[.., offset, mask]| point.wrapping_add(*offset) & mask) {
            Some(number) if hex => output.extend(format!("&#x{number:X};").bytes().map(u32::from)),
            Some(number) => output.extend(format!("&#{number};").bytes().map(u32::from)),
            None => output.push(point),
        }
    }
    Ok(encoding.encode(vm, &output))
}

/// The number in the reference that the text starts with, and the length of the reference.
fn read_reference(text: &[u32]) -> Option<(u32, usize)> {
    let character = |index: usize| text.get(index).copied().and_then(char::from_u32);
    let (radix, start, most_digits) = match (character(0)?, character(1)?, character(2)?) {
        ('&', '#', 'x' | 'X') => (16, 3, 8),
        ('&', '#', _) => (10, 2, 10),
        _ => return None,
    };
    let digits: String = (start..).map_while(|index| character(index).filter(|digit| digit.is_digit(radix))).collect();
    let (number, end) = (u32::from_str_radix(&digits, radix).ok()?, start + digits.len());
    (digits.len() <= most_digits).then_some((number, end + usize::from(character(end) == Some(';'))))
}

#[builtin]
fn mb_decode_numericentity(vm: &mut Vm, string: &[u8], map: &Array, encoding: Option<&[u8]>) -> Result<Str> {
    let (encoding, map, mut output) = (Encoding::argument(vm, 3, encoding)?, read_map(vm, map)?, Vec::new());
    let points = encoding.decode(string);
    let mut rest = &points[..];
    while let Some(&next) = rest.first() {
        let decoded = read_reference(rest).and_then(|(number, length)| {
            map.iter().find_map(|[first, last, offset, _]| {
                let point = number.wrapping_sub(*offset);
                (*first..=*last).contains(&point).then_some((point, length))
            })
        });
        let (point, length) = decoded.unwrap_or((next, 1));
        output.push(point);
        rest = &rest[length..];
    }
    Ok(encoding.encode(vm, &output))
}
