//! Reading `/delimited/` patterns, and the cache of compiled ones.

use std::rc::Rc;

use pcre2_sys::*;
use spoor_vm::prelude::*;

use super::ffi::{Context, Regex, error_message};
use super::{PREG_INTERNAL_ERROR, PREG_NO_ERROR};

const MOST_CACHED: usize = 4096;
const RECENT: usize = 128;

pub struct Pattern {
    pub regex: Regex,
    /// For each group, if any has a name.
    pub names: Vec<Option<Str>>,
}

#[derive(Default)]
pub struct Patterns {
    /// Its keys are the sources of `compiled`, position by position.
    sources: Array,
    compiled: Vec<Rc<Pattern>>,
    /// By the address of their source, which finds a literal with one comparison.
    recent: Vec<Option<(Str, Rc<Pattern>)>>,
    context: Rc<Context>,
    /// What the context has been told.
    limits: Option<(u32, u32)>,
    pub last_error: i64,
}

impl Pattern {
    /// Clears the last error, or warns and sets it.
    #[inline]
    pub fn get(vm: &mut Vm, source: &Str) -> Result<Option<Rc<Pattern>>> {
        let (backtracking, depth) = (vm.settings.backtrack_limit, vm.settings.recursion_limit);
        let patterns = vm.state::<Patterns>();
        patterns.last_error = PREG_NO_ERROR;
        if patterns.limits.replace((backtracking, depth)) != Some((backtracking, depth)) {
            patterns.context.set_limits(backtracking, depth);
        }
        match patterns.recent.get(place_of(source)) {
            Some(Some((known, pattern))) if known.address() == source.address() => Ok(Some(pattern.clone())),
            _ => Pattern::find(vm, source),
        }
    }

    #[inline(never)]
    fn find(vm: &mut Vm, source: &Str) -> Result<Option<Rc<Pattern>>> {
        let patterns = vm.state::<Patterns>();
        let Some(position) = patterns.sources.position(KeyRef::String(source)) else { return Pattern::add(vm, source) };
        let pattern = patterns.compiled[position].clone();
        // A source that nothing else holds will not come again.
        if source.count() > 1 {
            patterns.recent.resize(RECENT, None);
            patterns.recent[place_of(source)] = Some((source.clone(), pattern.clone()));
        }
        Ok(Some(pattern))
    }

    #[cold]
    fn add(vm: &mut Vm, source: &Str) -> Result<Option<Rc<Pattern>>> {
        let uses_jit = vm.settings.flag("pcre.jit");
        let patterns = vm.state::<Patterns>();
        let mut regex = match compile(source, patterns.context.clone()) {
            Ok(regex) => regex,
            Err(complaint) => {
                builtin_warning!(vm, "{complaint}")?;
                vm.state::<Patterns>().last_error = PREG_INTERNAL_ERROR;
                return Ok(None);
            }
        };
        if uses_jit {
            regex.make_machine_code();
        }
        let mut names = Vec::new();
        for (group, name) in regex.names() {
            names.resize(regex.group_count, None);
            names[group] = Some(Str::intern(name));
        }
        if patterns.compiled.len() == MOST_CACHED {
            (patterns.sources, patterns.compiled) = Default::default();
        }
        let pattern = Rc::new(Pattern { regex, names });
        patterns.sources.insert_new(KeyRef::String(source), Value::NULL);
        patterns.compiled.push(pattern.clone());
        Ok(Some(pattern))
    }
}

#[inline]
fn place_of(source: &Str) -> usize {
    (source.address().wrapping_mul(0x9e37_79b9) >> 24) % RECENT
}

fn compile(source: &[u8], context: Rc<Context>) -> std::result::Result<Regex, String> {
    let (body, modifiers) = split_at_delimiters(source)?;
    let (mut options, mut extra) = (0, 0);
    for &modifier in modifiers {
        match modifier {
            b'i' => options |= PCRE2_CASELESS,
            b'm' => options |= PCRE2_MULTILINE,
            b'n' => options |= PCRE2_NO_AUTO_CAPTURE,
            b's' => options |= PCRE2_DOTALL,
            b'x' => options |= PCRE2_EXTENDED,
            b'A' => options |= PCRE2_ANCHORED,
            b'D' => options |= PCRE2_DOLLAR_ENDONLY,
            b'U' => options |= PCRE2_UNGREEDY,
            b'u' => options |= PCRE2_UTF | PCRE2_UCP,
            b'J' => options |= PCRE2_DUPNAMES,
            b'r' => extra |= PCRE2_EXTRA_CASELESS_RESTRICT,
            b'S' | b'X' | b' ' | b'\n' | b'\r' => {}
            0 => return Err("NUL byte is not a valid modifier".into()),
            _ => return Err(format!("Unknown modifier '{}'", Bytes(&[modifier]))),
        }
    }
    Regex::compile(body, options, extra, context)
        .map_err(|(code, offset)| format!("Compilation failed: {} at offset {offset}", error_message(code)))
}

/// What lies between the delimiters, and what follows them.
fn split_at_delimiters(source: &[u8]) -> std::result::Result<(&[u8], &[u8]), String> {
    let spaces = source.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count();
    let (&opening, rest) = source[spaces..].split_first().ok_or("Empty regular expression")?;
    let closing = match opening {
        b'(' => b')',
        b'[' => b']',
        b'{' => b'}',
        b'<' => b'>',
        0 | b'\\' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => {
            return Err("Delimiter must not be alphanumeric, backslash, or NUL byte".into());
        }
        _ => opening,
    };
    let (mut bytes, mut depth) = (rest.iter().enumerate(), 0usize);
    while let Some((index, &byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            _ if byte == closing && depth == 0 => return Ok((&rest[..index], &rest[index + 1..])),
            _ if byte == closing => depth -= 1,
            _ => depth += usize::from(byte == opening),
        }
    }
    Err(format!(
        "No ending {}delimiter '{}' found",
        if opening == closing { "" } else { "matching " },
        Bytes(&[closing])
    ))
}
