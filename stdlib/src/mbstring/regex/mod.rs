//! The `mb_ereg` functions. PHP has a second engine for them; ours run on PCRE2, whose syntax is nearly the same.

mod cursor;

use std::rc::Rc;

use spoor_vm::prelude::*;

use super::encoding::{Encoding, UTF_8};
use crate::pcre::pattern::Pattern;
use crate::pcre::scan::Scan;

struct Defaults {
    encoding: &'static Encoding,
    options: Str,
}

impl Default for Defaults {
    fn default() -> Self {
        Defaults { encoding: UTF_8, options: "pr".into() }
    }
}

/// PCRE2's modifiers for some options.
fn modifiers(vm: &mut Vm, options: &[u8]) -> Result<Vec<u8>> {
    let modifier = |option: &u8| match option {
        b'i' | b'x' => Ok(Some(*option)),
        b'm' | b'p' => Ok(Some(b's')),
        _ if b"slnjugcrzbd".contains(option) => Ok(None),
        _ => throw!(vm, ValueError, "Invalid option '{}'", char::from(*option)),
    };
    let by_lines = (!options.iter().any(|option| b"ps".contains(option))).then_some(Ok(b'm'));
    options.iter().map(modifier).filter_map(Result::transpose).chain(by_lines).collect()
}

/// A pattern and a subject, both in UTF-8.
struct Search {
    pattern: Rc<Pattern>,
    subject: Str,
    encoding: &'static Encoding,
}

impl Search {
    /// `extra` is more of PCRE2's modifiers.
    fn new(vm: &mut Vm, pattern: &Str, subject: &Str, options: Option<&[u8]>, extra: &[u8]) -> Result<Option<Search>> {
        let Defaults { encoding, options: defaults } = vm.state();
        let (encoding, defaults) = (*encoding, defaults.clone());
        if !encoding.is_valid(subject) {
            return Ok(None);
        }
        if !encoding.is_valid(pattern) {
            return builtin_warning!(vm, "Pattern is not valid under {} encoding", encoding.name).map(|()| None);
        }
        let modifiers = modifiers(vm, options.unwrap_or(&defaults))?;
        let [source, subject] = [pattern, subject].map(|text| encoding.convert(vm, text, UTF_8));
        // No UTF-8 has this byte, so it can delimit any.
        let source = Str::concatenate(&[b"\xFF", &source, b"\xFFuJ", &modifiers, extra]);
        let mut pattern = Pattern::get(vm, &source)?;
        if pattern.as_ref().is_some_and(|pattern| !pattern.names.is_empty()) {
            // Once a group has a name, those with none do not capture.
            pattern = Pattern::get(vm, &Str::concatenate(&[&source, b"n"]))?;
        }
        Ok(pattern.map(|pattern| Search { pattern, subject, encoding }))
    }

    fn scan(&self) -> Scan<'_> {
        Scan::new(&self.pattern, &self.subject, 0)
    }

    fn restore(&self, vm: &mut Vm, text: &[u8]) -> Str {
        UTF_8.convert(vm, &text.into(), self.encoding)
    }

    /// By number and then by name, with a stand-in for those that are empty.
    fn groups(&self, vm: &mut Vm, scan: &Scan<'_>, empty: &Value) -> Array {
        let text = |group| match scan.bytes(scan.span(group)) {
            [] => empty.clone(),
            bytes => self.restore(vm, bytes).into(),
        };
        let texts: Vec<Value> = (0..self.pattern.regex.group_count).map(text).collect();
        let mut groups: Array = texts.iter().cloned().collect();
        for (name, text) in self.pattern.names.iter().zip(texts).filter_map(|(name, text)| Some((name.as_ref()?, text)))
        {
            if !groups.contains(name) || text.as_string().is_some_and(|text| !text.is_empty()) {
                groups.insert(name, text);
            }
        }
        groups
    }

    fn replace(&self, vm: &mut Vm, mut replacement: impl FnMut(&mut Vm, &Scan<'_>) -> Result<Str>) -> Result<Value> {
        let (mut scan, mut output, mut copied) = (self.scan(), Str::default(), 0);
        while let Some([start, end]) = scan.advance() {
            output.append(&self.restore(vm, &self.subject[copied..start]));
            output.append(&replacement(vm, &scan)?);
            copied = end;
        }
        output.append(&self.restore(vm, &self.subject[copied..]));
        Ok(if scan.succeeded(vm) { output.into() } else { Value::FALSE })
    }

    /// The group that `\1` or `\k<name>` at the start of a text stands for, and the length of that.
    fn reference(&self, text: &[u8]) -> Option<(usize, usize)> {
        let (group, length) = match text {
            [b'\\', digit @ b'0'..=b'9', ..] => (usize::from(digit - b'0'), 2),
            [b'\\', b'k', b'<' | b'\'', rest @ ..] => {
                let name = &rest[..rest.iter().position(|byte| b">'".contains(byte))?];
                let named = self.pattern.names.iter().position(|known| known.as_deref() == Some(name));
                (named.or_else(|| str::from_utf8(name).ok()?.parse().ok())?, name.len() + 4)
            }
            _ => return None,
        };
        (group < self.pattern.regex.group_count).then_some((group, length))
    }
}

fn find(vm: &mut Vm, pattern: &Str, string: &Str, matches: Option<&Reference>, extra: &[u8]) -> Result<bool> {
    if pattern.is_empty() {
        return argument_error!(vm, ValueError, 1, "must not be empty");
    }
    let groups = Search::new(vm, pattern, string, None, extra)?.and_then(|search| {
        let mut scan = search.scan();
        scan.advance().map(|_| search.groups(vm, &scan, &Value::FALSE))
    });
    if let Some(matches) = matches {
        vm.assign_argument(matches, groups.clone().unwrap_or_default())?;
    }
    Ok(groups.is_some())
}

#[builtin]
fn mb_ereg(vm: &mut Vm, pattern: &Str, string: &Str, matches: Option<&Reference>) -> Result<bool> {
    find(vm, pattern, string, matches, b"")
}

#[builtin]
fn mb_eregi(vm: &mut Vm, pattern: &Str, string: &Str, matches: Option<&Reference>) -> Result<bool> {
    find(vm, pattern, string, matches, b"i")
}

#[builtin]
fn mb_ereg_match(vm: &mut Vm, pattern: &Str, string: &Str, options: Option<&[u8]>) -> Result<bool> {
    Ok(Search::new(vm, pattern, string, options, b"A")?.is_some_and(|search| search.scan().advance().is_some()))
}

/// A malformed subject gives null, and a bad pattern false.
fn failure(vm: &mut Vm, subject: &[u8]) -> Value {
    if vm.state::<Defaults>().encoding.is_valid(subject) { Value::FALSE } else { Value::NULL }
}

fn substitute(
    vm: &mut Vm,
    [pattern, template, string]: [&Str; 3],
    options: Option<&[u8]>,
    extra: &[u8],
) -> Result<Value> {
    let Some(search) = Search::new(vm, pattern, string, options, extra)? else { return Ok(failure(vm, string)) };
    let template = search.encoding.convert(vm, template, UTF_8);
    search.replace(vm, |vm, scan| {
        let (mut text, mut rest) = (Vec::new(), template.as_bytes());
        while !rest.is_empty() {
            let literal = if rest.starts_with(br"\\") { 2 } else { 1 };
            let group = search.reference(rest).map(|(group, length)| (scan.bytes(scan.span(group)), length));
            let (piece, length) = group.unwrap_or((&rest[..literal], literal));
            text.extend_from_slice(piece);
            rest = &rest[length..];
        }
        Ok(search.restore(vm, &text))
    })
}

#[builtin(returns = "string|false|null")]
fn mb_ereg_replace(
    vm: &mut Vm,
    pattern: &Str,
    replacement: &Str,
    string: &Str,
    options: Option<&[u8]>,
) -> Result<Value> {
    substitute(vm, [pattern, replacement, string], options, b"")
}

#[builtin(returns = "string|false|null")]
fn mb_eregi_replace(
    vm: &mut Vm,
    pattern: &Str,
    replacement: &Str,
    string: &Str,
    options: Option<&[u8]>,
) -> Result<Value> {
    substitute(vm, [pattern, replacement, string], options, b"i")
}

#[builtin(returns = "string|false|null")]
fn mb_ereg_replace_callback(
    vm: &mut Vm,
    pattern: &Str,
    callback: &Callable,
    string: &Str,
    options: Option<&[u8]>,
) -> Result<Value> {
    let Some(search) = Search::new(vm, pattern, string, options, b"")? else { return Ok(failure(vm, string)) };
    search.replace(vm, |vm, scan| {
        let groups = search.groups(vm, scan, &"".into());
        vm.call(callback, &[groups.into()]).and_then(|text| vm.to_string(&text))
    })
}

#[builtin]
fn mb_split(vm: &mut Vm, pattern: &Str, string: &Str, #[default(-1)] limit: i64) -> Result<OrFalse<Array>> {
    let Some(search) = Search::new(vm, pattern, string, None, b"")? else { return Ok(None) };
    let (mut scan, mut pieces, mut copied) = (search.scan(), Array::new(), 0);
    let separators = std::iter::from_fn(|| scan.advance()).filter(|[start, end]| start < end);
    for [start, end] in separators.take((limit as usize).saturating_sub(1)) {
        pieces.push(search.restore(vm, &search.subject[copied..start]));
        copied = end;
    }
    pieces.push(search.restore(vm, &search.subject[copied..]));
    Ok(scan.succeeded(vm).then_some(pieces))
}

#[builtin(returns = "string|bool")]
fn mb_regex_encoding(vm: &mut Vm, encoding: Option<&[u8]>) -> Result<Value> {
    if encoding.is_none() {
        return Ok(vm.state::<Defaults>().encoding.name.into());
    }
    vm.state::<Defaults>().encoding = Encoding::argument(vm, 1, encoding)?;
    Ok(Value::TRUE)
}

#[builtin]
fn mb_regex_set_options(vm: &mut Vm, options: Option<&Str>) -> Result<Str> {
    let previous = vm.state::<Defaults>().options.clone();
    if let Some(options) = options {
        modifiers(vm, options)?;
        vm.state::<Defaults>().options = options.clone();
    }
    Ok(previous)
}
