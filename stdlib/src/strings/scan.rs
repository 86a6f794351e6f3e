//! [`sscanf`](https://www.php.net/manual/en/function.sscanf.php).

use spoor_vm::operations::{NumericPrefix, string_to_float};
use spoor_vm::prelude::*;

use super::ByteSet;
use crate::ctype::is_space;

enum Directive {
    Whitespace,
    Literal(u8),
    Field { conversion: Conversion, width: Option<usize>, target: Option<usize> },
}

enum Conversion {
    Position,
    /// A radix of zero goes by the number's prefix.
    Int {
        radix: u32,
        unsigned: bool,
    },
    Float,
    Word,
    Character,
    Set {
        members: Box<ByteSet>,
        negated: bool,
    },
}

fn take_while<'a>(text: &mut &'a [u8], test: impl Fn(&u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *text) = text.split_at(text.iter().take_while(|byte| test(byte)).count());
    taken
}

fn take_byte(text: &mut &[u8], choices: &[u8]) -> Option<u8> {
    text.first().copied().filter(|byte| choices.contains(byte)).inspect(|_| *text = &text[1..])
}

fn take_number(text: &mut &[u8]) -> Option<usize> {
    let digits = take_while(text, u8::is_ascii_digit);
    (!digits.is_empty()).then(|| spoor_vm::operations::string_to_int(digits) as usize)
}

fn read_set(format: &mut &[u8]) -> Option<Conversion> {
    let negated = take_byte(format, b"^").is_some();
    let mut list = format.split_off(..1 + memchr::memchr(b']', format.get(1..)?)?)?;
    *format = &format[1..];
    let mut members = Box::new(ByteSet::of(b""));
    while let Some(&first) = list.split_off_first() {
        let mut last = first;
        if let [b'-', end, rest @ ..] = list {
            (last, list) = (*end, rest);
        }
        (first.min(last)..=first.max(last)).for_each(|byte| members.insert(byte));
    }
    Some(Conversion::Set { members, negated })
}

fn read_conversion(vm: &mut Vm, format: &mut &[u8]) -> Result<Conversion> {
    take_byte(format, b"lLh");
    let int = |radix| Conversion::Int { radix, unsigned: false };
    Ok(match format.split_off_first() {
        Some(b'n') => Conversion::Position,
        Some(b'd' | b'D') => int(10),
        Some(b'i') => int(0),
        Some(b'o') => int(8),
        Some(b'x' | b'X') => int(16),
        Some(b'u') => Conversion::Int { radix: 10, unsigned: true },
        Some(b'f' | b'e' | b'E' | b'g') => Conversion::Float,
        Some(b's') => Conversion::Word,
        Some(b'c') => Conversion::Character,
        Some(b'[') => {
            return read_set(format).map_or_else(|| throw!(vm, ValueError, "Unmatched [ in format string"), Ok);
        }
        Some(&other) => return throw!(vm, ValueError, "Bad scan conversion character \"{}\"", Bytes(&[other])),
        None => return throw!(vm, ValueError, "Bad scan conversion character \"\\0\""),
    })
}

/// Also gives the number of results, which must suit that of the variables, if there are any.
fn read_format(vm: &mut Vm, mut format: &[u8], variables: usize) -> Result<(Vec<Directive>, usize)> {
    const MOST_NUMBERED: usize = 255;
    let (mut directives, mut uses, mut is_numbered) = (Vec::new(), vec![0; variables], None);
    let mut next_target = 0;
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' || take_byte(&mut format, b"%").is_some() {
            directives.push(if is_space(&byte) { Directive::Whitespace } else { Directive::Literal(byte) });
            continue;
        }
        let mut target = None;
        if take_byte(&mut format, b"*").is_none() {
            let mut ahead = format;
            let number = take_number(&mut ahead).filter(|_| take_byte(&mut ahead, b"$").is_some());
            if *is_numbered.get_or_insert(number.is_some()) != number.is_some() {
                return throw!(vm, ValueError, "cannot mix \"%\" and \"%n$\" conversion specifiers");
            }
            if let Some(number) = number {
                if !(1..=if variables > 0 { variables } else { MOST_NUMBERED }).contains(&number) {
                    return throw!(vm, ValueError, "\"%n$\" argument index out of range");
                }
                (next_target, format) = (number - 1, ahead);
            } else if variables > 0 && next_target >= variables {
                return throw!(vm, ValueError, "Different numbers of variable names and field specifiers");
            }
            uses.resize(uses.len().max(next_target + 1), 0);
            uses[next_target] += 1;
            target = Some(next_target);
            next_target += 1;
        }
        let width = take_number(&mut format).filter(|&width| width > 0);
        directives.push(Directive::Field { conversion: read_conversion(vm, &mut format)?, width, target });
    }
    match uses.iter().find(|&&count| count > 1 || count == 0 && variables > 0) {
        Some(0) => throw!(vm, ValueError, "Variable is not assigned by any conversion specifiers"),
        Some(_) => throw!(vm, ValueError, "Variable is assigned by multiple \"%n$\" conversion specifiers"),
        None => Ok((directives, uses.len())),
    }
}

fn scan_int(text: &mut &[u8], radix: u32, unsigned: bool) -> Option<Value> {
    let is_negative = take_byte(text, b"+-") == Some(b'-');
    let radix = match (radix, *text) {
        (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => {
            *text = &text[2..];
            16
        }
        (0, [b'0', ..]) => 8,
        (0, _) => 10,
        _ => radix,
    };
    let digits =
        Some(take_while(text, |&byte| char::from(byte).is_digit(radix))).filter(|digits| !digits.is_empty())?;
    let magnitude = u64::from_str_radix(str::from_utf8(digits).ok()?, radix).map_or(1 << 64, i128::from);
    let number = if is_negative { -magnitude } else { magnitude };
    Some(match if magnitude >> 64 == 0 { number as u64 } else { u64::MAX } {
        _ if !unsigned => (number.clamp(i64::MIN.into(), i64::MAX.into()) as i64).into(),
        large if large > i64::MAX as u64 => large.to_string().into(),
        small => (small as i64).into(),
    })
}

fn scan_float(text: &mut &[u8]) -> Option<Value> {
    let start = *text;
    take_byte(text, b"+-");
    take_while(text, u8::is_ascii_digit);
    if take_byte(text, b".").is_some() {
        take_while(text, u8::is_ascii_digit);
    }
    NumericPrefix::of(&start[..start.len() - text.len()])?;
    let mut ahead = *text;
    if take_byte(&mut ahead, b"eE").is_some() {
        take_byte(&mut ahead, b"+-");
        if take_number(&mut ahead).is_some() {
            *text = ahead;
        }
    }
    Some(string_to_float(&start[..start.len() - text.len()]).into())
}

/// Why scanning stopped early.
#[derive(PartialEq)]
enum Stop {
    Mismatch,
    EndOfInput,
}

impl Conversion {
    fn scan(&self, input: &mut &[u8], width: Option<usize>) -> std::result::Result<Value, Stop> {
        const LONGEST_NUMBER: usize = 63;
        let width = match self {
            Conversion::Character => width.unwrap_or(1),
            Conversion::Int { .. } | Conversion::Float => width.unwrap_or(usize::MAX).min(LONGEST_NUMBER),
            _ => width.unwrap_or(usize::MAX),
        };
        if !matches!(self, Conversion::Character | Conversion::Set { .. }) {
            take_while(input, is_space);
        }
        if input.is_empty() {
            return Err(Stop::EndOfInput);
        }
        let length = width.min(input.len());
        let field = &mut &input[..length];
        let value = match *self {
            Conversion::Int { radix, unsigned } => scan_int(field, radix, unsigned),
            Conversion::Float => scan_float(field),
            Conversion::Set { ref members, negated } => Some(take_while(field, |&byte| members.has(byte) != negated))
                .filter(|run| !run.is_empty())
                .map(Value::from),
            _ => Some(take_while(field, |byte| !is_space(byte)).into()),
        };
        *input = &input[length - field.len()..];
        value.ok_or(if input.is_empty() { Stop::EndOfInput } else { Stop::Mismatch })
    }
}

/// Adds a target and a value for each field that it reads.
fn scan(
    string: &[u8],
    directives: &[Directive],
    fields: &mut Vec<(Option<usize>, Value)>,
) -> std::result::Result<(), Stop> {
    let mut input = string;
    for directive in directives {
        match directive {
            Directive::Whitespace => _ = take_while(&mut input, is_space),
            Directive::Literal(_) if input.is_empty() => return Err(Stop::EndOfInput),
            Directive::Literal(byte) => _ = take_byte(&mut input, &[*byte]).ok_or(Stop::Mismatch)?,
            Directive::Field { conversion: Conversion::Position, target, .. } => {
                fields.push((*target, (string.len() - input.len()).into()));
            }
            Directive::Field { conversion, width, target } => {
                fields.push((*target, conversion.scan(&mut input, *width)?))
            }
        }
    }
    Ok(())
}

#[builtin(returns = "array|int|null")]
pub fn sscanf(vm: &mut Vm, mut string: &[u8], mut format: &[u8], #[reference] vars: &[Value]) -> Result<Value> {
    let (directives, count) = read_format(vm, take_while(&mut format, |&byte| byte != 0), vars.len())?;
    let mut fields = Vec::new();
    if scan(take_while(&mut string, |&byte| byte != 0), &directives, &mut fields) == Err(Stop::EndOfInput)
        && fields.is_empty()
    {
        return Ok(if vars.is_empty() { Value::NULL } else { (-1).into() });
    }
    let (converted, mut results) = (fields.len(), Array::filled(0, count, &Value::NULL));
    for (target, value) in fields.into_iter().filter_map(|(target, value)| Some((target?, value))) {
        match vars.get(target).and_then(Value::as_reference) {
            Some(variable) => vm.assign_argument(variable, value)?,
            None => _ = results.insert(target as i64, value),
        }
    }
    Ok(if vars.is_empty() { results.into() } else { converted.into() })
}
