//! `strtr`: replacing many things in one pass.

use smallvec::SmallVec;
use spoor_vm::prelude::*;
use spoor_vm::value::short_bytes::has_prefix;

use super::ByteSet;
use super::replace::replace_matches;

/// Up to this many keys are compared one by one; more are looked up in the array.
const FEW_KEYS: usize = 12;

#[builtin(leaf)]
fn strtr(vm: &mut Vm, string: &Str, #[php("array|string")] from: &Value, to: Option<&[u8]>) -> Result<Str> {
    match (from.view(), to) {
        (View::String(from), Some(to)) => Ok(translate_bytes(string, from, to)),
        (View::Array(_), None) if string.is_empty() => Ok(string.clone()),
        (View::Array(pairs), None) => translate_pairs(vm, string, pairs),
        _ => Err(vm.argument_type_error(2, if to.is_some() { "string" } else { "array" }, from)),
    }
}

fn translate_bytes(string: &Str, from: &[u8], to: &[u8]) -> Str {
    const IDENTITY: [u8; 256] = {
        let (mut table, mut byte) = ([0; 256], 0);
        while byte < 256 {
            table[byte] = byte as u8;
            byte += 1;
        }
        table
    };
    let mut result = string.clone();
    if let (&[from], &[to, ..]) = (from, to) {
        if let Some(first) = memchr::memchr(from, string) {
            result.bytes_mut()[first..].iter_mut().for_each(|byte| *byte = if *byte == from { to } else { *byte });
        }
        return result;
    }
    let mut table = IDENTITY;
    from.iter().zip(to).for_each(|(&from, &to)| table[usize::from(from)] = to);
    if let Some(first) = string.iter().position(|&byte| table[usize::from(byte)] != byte) {
        result.bytes_mut()[first..].iter_mut().for_each(|byte| *byte = table[usize::from(*byte)]);
    }
    result
}

#[builtin(leaf)]
fn str_rot13(string: &Str) -> Str {
    let mut rotated = string.clone();
    for byte in rotated.bytes_mut() {
        *byte = match *byte | 0x20 {
            b'a'..=b'm' => *byte + 13,
            b'n'..=b'z' => *byte - 13,
            _ => *byte,
        };
    }
    rotated
}

/// The keys of an array, arranged for finding the longest that starts a text.
struct Keys<'a> {
    pairs: &'a Array,
    first_bytes: ByteSet,
    /// The keys and their positions, longest first, if they are few.
    few: SmallVec<[(Str, usize); FEW_KEYS]>,
    /// Otherwise their lengths, longest first.
    lengths: SmallVec<[usize; 16]>,
    /// Saves making a string for each lookup.
    scratch: Str,
}

impl<'a> Keys<'a> {
    #[inline(always)]
    fn of(vm: &mut Vm, pairs: &'a Array) -> Result<Keys<'a>> {
        let (few, lengths, scratch) = Default::default();
        let mut keys = Keys { pairs, first_bytes: ByteSet::of(b""), few, lengths, scratch };
        for position in pairs.positions() {
            let key = match pairs.key_at(position) {
                KeyRef::String(string) => string.clone(),
                KeyRef::Int(int) => Str::from_int(int),
            };
            let Some(&first) = key.first() else {
                builtin_warning!(vm, "Ignoring replacement of empty string")?;
                continue;
            };
            keys.first_bytes.insert(first);
            if pairs.len() <= FEW_KEYS {
                keys.few.push((key, position));
            } else if let Err(place) = keys.lengths.binary_search_by(|length| key.len().cmp(length)) {
                keys.lengths.insert(place, key.len());
            }
        }
        keys.few.sort_unstable_by_key(|(key, _)| std::cmp::Reverse(key.len()));
        Ok(keys)
    }

    /// The key's length and position.
    fn longest_prefix_of(&mut self, text: &[u8]) -> Option<(usize, usize)> {
        let matching = self.few.iter().find(|(key, _)| key[0] == text[0] && has_prefix(text, key));
        matching.map(|(key, position)| (key.len(), *position)).or_else(|| {
            self.lengths.iter().find_map(|&length| {
                self.scratch.resize(0, 0);
                self.scratch.append(text.get(..length)?);
                Some((length, self.pairs.position(&self.scratch)?))
            })
        })
    }
}

fn translate_pairs(vm: &mut Vm, string: &Str, pairs: &Array) -> Result<Str> {
    let mut keys = Keys::of(vm, pairs)?;
    if let [(needle, position)] = &keys.few[..] {
        let replacement = vm.to_string(&pairs.value_at(*position))?;
        let replaced = replace_matches(vm, (string, string), needle, &replacement)?;
        return Ok(replaced.map_or_else(|| string.clone(), |(replaced, _)| replaced));
    }
    let mut result = None;
    let (mut copied, mut position) = (0, 0);
    while let Some(skipped) = string[position..].iter().position(|&byte| keys.first_bytes.has(byte)) {
        position += skipped;
        let Some((length, pair)) = keys.longest_prefix_of(&string[position..]) else {
            position += 1;
            continue;
        };
        let replacement = vm.to_string(&pairs.value_at(pair))?;
        vm.reserve(replacement.len())?;
        let result = result.get_or_insert_with(|| Str::with_capacity(string.len() + string.len() / 4 + 16));
        result.append(&string[copied..position]);
        result.append(&replacement);
        position += length;
        copied = position;
    }
    let Some(mut result) = result else { return Ok(string.clone()) };
    result.append(&string[copied..]);
    Ok(result)
}
