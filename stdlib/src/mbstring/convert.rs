//! Checking, guessing and changing a string's encoding.

use spoor_vm::prelude::*;

use super::encoding::{Encoding, MALFORMED, UTF_8};
use super::settings::{detect_order, settings};
use crate::html::{ENT_QUOTES, html_entity_decode, htmlentities};

/// Arrays that nest deeper must hold themselves.
const DEEPEST: usize = 256;

/// How unlikely a code point is in real text.
fn demerits(point: u32) -> u64 {
    match point {
        MALFORMED => 1000,
        0x21..=0x2F => 6,
        9 | 10 | 13 | 0x20..=0x7E | 0xA1..=0xAC | 0xAE..=0x17F | 0x370..=0x45F | 0x5D0..=0x6FF | 0x2010..=0x2037 => 1,
        0x20AC | 0x3000..=0x30FF | 0x4E00..=0x9FFF | 0xAC00..=0xD7A3 | 0xFF01..=0xFF5E => 1,
        0x1_0000.. => 40,
        _ => 30,
    }
}

fn detect(bytes: &[u8], candidates: &[&'static Encoding], strict: bool) -> Option<&'static Encoding> {
    if let [only] = candidates {
        return (!strict || only.is_valid(bytes)).then_some(*only);
    }
    let mut possible: Vec<_> = candidates.iter().enumerate().filter(|(_, encoding)| encoding.is_valid(bytes)).collect();
    match possible[..] {
        [(_, only)] => return Some(only),
        [] if !strict => possible.extend(candidates.iter().enumerate()),
        _ => {}
    }
    // Earlier candidates are a little more likely.
    let unlikeliness = |(rank, encoding): &(usize, &&Encoding)| {
        encoding.decode(bytes).into_iter().map(demerits).sum::<u64>() * (10 * candidates.len() + 3 * rank) as u64
    };
    possible.into_iter().min_by_key(unlikeliness).map(|(_, encoding)| *encoding)
}

#[builtin(leaf)]
fn mb_detect_encoding(
    vm: &mut Vm,
    string: &[u8],
    #[php("array|string")] encodings: Option<&Value>,
    #[default(false)] strict: bool,
) -> Result<OrFalse<Str>> {
    let mut candidates = match encodings {
        Some(names) => Encoding::list_argument(vm, 2, names)?,
        None => detect_order(vm),
    };
    candidates.retain(|encoding| !encoding.name.ends_with("bit"));
    let strict = strict || candidates.len() == 1;
    Ok(detect(string, &candidates, strict).map(|encoding| encoding.name.into()))
}

fn is_valid(encoding: &Encoding, value: &Value, depth: usize) -> bool {
    match value.view() {
        View::String(string) => encoding.is_valid(string),
        View::Array(array) if depth < DEEPEST => array
            .iter()
            .all(|(key, value)| is_valid(encoding, &key.into(), depth) && is_valid(encoding, &value, depth + 1)),
        View::Array(_) | View::Object(_) | View::Resource(_) => false,
        _ => true,
    }
}

#[builtin(leaf)]
fn mb_check_encoding(
    vm: &mut Vm,
    #[php("array|string")] value: Option<&Value>,
    encoding: Option<&[u8]>,
) -> Result<bool> {
    let encoding = Encoding::argument(vm, 2, encoding)?;
    let Some(value) = value else {
        builtin_deprecated!(vm, "Calling mb_check_encoding() without argument is deprecated")?;
        return Ok(settings(vm).substitutions == 0);
    };
    Ok(is_valid(encoding, value, 0))
}

struct Conversion {
    sources: Vec<&'static Encoding>,
    target: &'static Encoding,
}

impl Conversion {
    /// Gives nothing, after a warning, for what it cannot convert. It takes the addresses of the enclosing arrays.
    fn apply(&self, vm: &mut Vm, value: &Value, enclosing: &[usize]) -> Result<Option<Value>> {
        let complaint = match value.view() {
            View::String(string) => match detect(string, &self.sources, false) {
                Some(source) => return Ok(Some(source.convert(vm, string, self.target).into())),
                None => "Unable to detect character encoding",
            },
            View::Array(array) if enclosing.len() == DEEPEST || enclosing.contains(&array.address()) => {
                "Cannot convert recursively referenced values"
            }
            View::Array(array) => {
                let (mut converted, enclosing) = (Array::new(), [enclosing, &[array.address()]].concat());
                for (key, value) in array.iter() {
                    let entry = self.apply(vm, &key.into(), &[])?.zip(self.apply(vm, &value, &enclosing)?);
                    match entry.as_ref().map(|(key, value)| (key.as_string(), value.clone())) {
                        Some((Some(name), value)) => _ = converted.insert(name, value),
                        Some((None, value)) => _ = converted.insert(key, value),
                        None => {}
                    }
                }
                return Ok(Some(converted.into()));
            }
            View::Object(_) | View::Resource(_) => "Object is not supported",
            _ => return Ok(Some(value.clone())),
        };
        builtin_warning!(vm, "{complaint}").map(|()| None)
    }
}

#[builtin(returns = "array|string|false")]
fn mb_convert_encoding(
    vm: &mut Vm,
    #[php("array|string")] string: &Value,
    to_encoding: &[u8],
    #[php("array|string")] from_encoding: Option<&Value>,
) -> Result<Value> {
    if let Some(text) = string.as_string()
        && let Some(converted) = convert_entities(vm, text, to_encoding, from_encoding)?
    {
        return Ok(converted.into());
    }
    let target = Encoding::argument(vm, 2, Some(to_encoding))?;
    let sources = match from_encoding {
        Some(names) => Encoding::list_argument(vm, 3, names)?,
        None => vec![Encoding::argument(vm, 3, None)?],
    };
    Ok(Conversion { sources, target }.apply(vm, string, &[])?.unwrap_or(Value::FALSE))
}

/// Converts to or from HTML's entities, if either name stands for them.
fn convert_entities(vm: &mut Vm, text: &Str, to: &[u8], from: Option<&Value>) -> Result<Option<Str>> {
    let is_html = |name: &[u8]| name.eq_ignore_ascii_case(b"HTML-ENTITIES") || name.eq_ignore_ascii_case(b"HTML");
    let from = from.and_then(Value::as_string).map(Str::as_bytes);
    if from.is_some_and(is_html) {
        let decoded = html_entity_decode(vm, text, ENT_QUOTES, Some(b"UTF-8"))?;
        return Encoding::argument(vm, 2, Some(to)).map(|target| Some(UTF_8.convert(vm, &decoded, target)));
    }
    if !is_html(to) {
        return Ok(None);
    }
    builtin_deprecated!(
        vm,
        "Handling HTML entities via mbstring is deprecated; use htmlspecialchars, htmlentities, or \
         mb_encode_numericentity/mb_decode_numericentity instead"
    )?;
    let mut encoded = Str::default();
    for point in Encoding::argument(vm, 3, from)?.decode(text) {
        let character = char::from_u32(point).unwrap_or('?');
        let mut spelling = Str::from(character.to_string());
        if !character.is_ascii() {
            spelling = htmlentities(vm, &spelling, ENT_QUOTES, Some(b"UTF-8"), true)?;
        }
        encoded.append(&if spelling.is_ascii() { spelling } else { format!("&#{point};").into() });
    }
    Ok(Some(encoded))
}

/// Replaces each string in a value, and in the arrays and objects that it holds.
fn map_strings(value: &Value, depth: usize, change: &mut dyn FnMut(&Str) -> Str) -> Option<Value> {
    let deeper = (depth < DEEPEST).then_some(depth + 1)?;
    Some(match value.view() {
        View::String(string) => change(string).into(),
        View::Array(array) => {
            let values = array.values().map(|value| map_strings(&value, deeper, change));
            array.with_values(values.collect::<Option<Vec<_>>>()?).into()
        }
        View::Object(object) => {
            for slot in (0..object.slot_count()).filter(|&slot| object.slot(slot).as_reference().is_none()) {
                object.replace_slot(slot, map_strings(&object.slot(slot), deeper, change)?);
            }
            for (name, value) in object.dynamic_properties().unwrap_or_default().iter() {
                if let KeyRef::String(name) = name {
                    object.set_dynamic_property(name, map_strings(&value, deeper, change)?);
                }
            }
            value.clone()
        }
        _ => value.clone(),
    })
}

#[builtin]
fn mb_convert_variables(
    vm: &mut Vm,
    to_encoding: &[u8],
    #[php("array|string")] from_encoding: &Value,
    var: &Reference,
    #[reference] vars: &[Value],
) -> Result<OrFalse<Str>> {
    let target = Encoding::argument(vm, 1, Some(to_encoding))?;
    let sources = Encoding::list_argument(vm, 2, from_encoding)?;
    let variables: Vec<_> = [var].into_iter().chain(vars.iter().filter_map(Value::as_reference)).collect();
    let mut sample = Vec::new();
    let mut gather = |string: &Str| {
        sample.extend_from_slice(string);
        string.clone()
    };
    if variables.iter().any(|variable| map_strings(&variable.get(), 0, &mut gather).is_none()) {
        return builtin_warning!(vm, "Cannot handle recursive references").map(|()| None);
    }
    let Some(source) = detect(&sample, &sources, false) else { return Ok(None) };
    for variable in variables {
        let converted = map_strings(&variable.get(), 0, &mut |string| source.convert(vm, string, target));
        vm.assign_argument(variable, converted)?;
    }
    Ok(Some(source.name.into()))
}

#[builtin]
fn mb_scrub(vm: &mut Vm, string: &Str, encoding: Option<&[u8]>) -> Result<Str> {
    let encoding = Encoding::argument(vm, 2, encoding)?;
    Ok(encoding.convert(vm, string, encoding))
}

fn stateless(vm: &mut Vm, name: Option<&[u8]>) -> Result<&'static Encoding> {
    let encoding = Encoding::argument(vm, 2, name)?;
    if encoding.mime_name() == "ISO-2022-JP" {
        return throw!(vm, ValueError, "{}() does not support the \"{}\" encoding", vm.builtin_name(), encoding.name);
    }
    Ok(encoding)
}

#[builtin(leaf)]
fn mb_ord(vm: &mut Vm, string: &[u8], encoding: Option<&[u8]>) -> Result<OrFalse<u32>> {
    if string.is_empty() {
        return argument_error!(vm, ValueError, 1, "must not be empty");
    }
    let start = &string[..string.len().min(8)];
    Ok(stateless(vm, encoding)?.decode(start).first().copied().filter(|&point| point != MALFORMED))
}

#[builtin(leaf)]
fn mb_chr(vm: &mut Vm, codepoint: i64, encoding: Option<&[u8]>) -> Result<OrFalse<Str>> {
    let encoding = stateless(vm, encoding)?;
    let Some(character) = u32::try_from(codepoint).ok().and_then(char::from_u32) else { return Ok(None) };
    if encoding.scheme == UTF_8.scheme {
        return Ok(Some(Str::new(character.encode_utf8(&mut [0; 4]).as_bytes())));
    }
    Ok(Some(encoding.encode_with(&[character.into()], |_| String::new()))
        .filter(|bytes| !bytes.is_empty())
        .map(Str::from))
}
