//! From a string to its pieces, and back.

use smallvec::SmallVec;
use spoor_vm::prelude::*;
use spoor_vm::value::Elements;

use super::ByteSet;
use super::search::{count_matches, find_all};
use super::slice::part_of;

#[builtin(leaf)]
fn explode(
    vm: &mut Vm,
    separator: &[u8],
    string: &Str,
    #[default(i64::MAX, "PHP_INT_MAX")] limit: i64,
) -> Result<Array> {
    if separator.is_empty() {
        return argument_error!(vm, ValueError, 1, "must not be empty");
    }
    // A small limit must not cost a pass over the whole string.
    let count = match limit {
        0..=8 => limit.max(1) as usize,
        9.. => (count_matches(string, separator) + 1).min(limit as usize),
        ..0 => (count_matches(string, separator) + 1).saturating_sub(limit.unsigned_abs() as usize),
    };
    vm.reserve(count * size_of::<Value>())?;
    let (mut pieces, mut start) = (Array::list_of(spoor_vm::value::array::Kind::Mixed, count), 0);
    let mut ends = find_all(string, separator);
    for _ in usize::from(limit >= 0)..count {
        let Some(end) = ends.next() else { break };
        pieces.push(Str::new(&string[start..end]));
        start = end + separator.len();
    }
    if limit >= 0 {
        pieces.push(part_of(string, &string[start..]));
    }
    Ok(pieces)
}

#[builtin(leaf, alias = "join")]
fn implode(
    vm: &mut Vm,
    #[php("array|string")] separator: &Value,
    #[shown("?array")] array: Option<&Value>,
) -> Result<Str> {
    match (separator.view(), array.map(|array| (array, array.view()))) {
        (View::String(separator), Some((_, View::Array(pieces)))) => join(vm, separator, pieces),
        (View::Array(pieces), None) => join(vm, b"", pieces),
        (View::String(_), Some((other, _))) => Err(vm.argument_type_error(2, "?array", other)),
        (_, Some(_)) => Err(vm.argument_type_error(1, "string", separator)),
        (_, None) => builtin_throw!(
            vm,
            TypeError,
            "If argument #1 ($separator) is of type string, argument #2 ($array) must be of type array, null given"
        ),
    }
}

fn join(vm: &mut Vm, separator: &[u8], pieces: &Array) -> Result<Str> {
    match pieces.elements() {
        Elements::Values(values) if values.iter().all(|value| value.as_string().is_some() || value.is_undefined()) => {
            join_strings(vm, separator, values.iter().filter_map(Value::as_string))
        }
        Elements::Ints(ints) => {
            vm.reserve(ints.len().saturating_mul(separator.len() + 1))?;
            let mut joined = Str::with_capacity(ints.len() * (separator.len() + 3));
            for &int in ints {
                joined.append_int(int);
                joined.append(separator);
            }
            joined.resize(joined.len().saturating_sub(separator.len()), 0);
            Ok(joined)
        }
        _ => {
            let strings = pieces.values().map(|value| vm.to_string(&value)).collect::<Result<SmallVec<[_; 16]>>>()?;
            join_strings(vm, separator, strings.iter())
        }
    }
}

#[inline]
fn join_strings<'a>(vm: &mut Vm, separator: &[u8], mut strings: impl Iterator<Item = &'a Str> + Clone) -> Result<Str> {
    let Some(first) = strings.next() else { return Ok(Str::default()) };
    let size = strings.clone().fold(first.len(), |size, string| size.saturating_add(separator.len() + string.len()));
    if size == first.len() {
        return Ok(first.clone());
    }
    vm.reserve(size)?;
    let mut joined = Str::with_capacity(size);
    joined.append(first);
    for string in strings {
        if !separator.is_empty() {
            joined.append(separator);
        }
        joined.append(string);
    }
    Ok(joined)
}

#[builtin(leaf)]
fn str_split(vm: &mut Vm, string: &[u8], #[default(1)] length: i64) -> Result<Array> {
    if length < 1 {
        return argument_error!(vm, ValueError, 2, "must be greater than 0");
    }
    let chunks = string.chunks(length as usize);
    vm.reserve(chunks.len() * size_of::<Value>())?;
    Ok(chunks.map(Value::from).collect())
}

/// What `strtok` is working through.
#[derive(Default)]
struct Tokenizer {
    string: Str,
    position: usize,
}

#[builtin]
fn strtok(vm: &mut Vm, string: &Str, token: Option<&[u8]>) -> OrFalse<Str> {
    let tokenizer = vm.state::<Tokenizer>();
    if token.is_some() {
        *tokenizer = Tokenizer { string: string.clone(), position: 0 };
    }
    let delimiters = ByteSet::of(token.unwrap_or(string));
    for piece in tokenizer.string.get(tokenizer.position..)?.split(|&byte| delimiters.has(byte)) {
        tokenizer.position += piece.len() + 1;
        if !piece.is_empty() {
            return Some(Str::new(piece));
        }
    }
    None
}
