//! Shell wildcards, on names that need not be UTF-8.

use spoor_vm::prelude::*;

use super::directory::Listing;
use super::{as_path, path_argument};

constants! {
    FNM_PATHNAME = 1,
    FNM_NOESCAPE = 2,
    FNM_PERIOD = 4,
    FNM_CASEFOLD = 16,
    GLOB_ERR = 4,
    GLOB_MARK = 8,
    GLOB_NOCHECK = 16,
    GLOB_NOSORT = 32,
    GLOB_BRACE = 128,
    GLOB_NOESCAPE = 4096,
    GLOB_ONLYDIR = 1 << 30,
    GLOB_AVAILABLE_FLAGS = GLOB_ERR | GLOB_MARK | GLOB_NOCHECK | GLOB_NOSORT | GLOB_BRACE | GLOB_NOESCAPE | GLOB_ONLYDIR,
}

const LONGEST_PATH: usize = 4096;

fn is_in_class(name: &[u8], byte: u8) -> bool {
    match name {
        b"alnum" => byte.is_ascii_alphanumeric(),
        b"alpha" => byte.is_ascii_alphabetic(),
        b"blank" => matches!(byte, b' ' | b'\t'),
        b"cntrl" => byte.is_ascii_control(),
        b"digit" => byte.is_ascii_digit(),
        b"graph" => byte.is_ascii_graphic(),
        b"lower" => byte.is_ascii_lowercase(),
        b"print" => byte.is_ascii_graphic() || byte == b' ',
        b"punct" => byte.is_ascii_punctuation(),
        b"space" => crate::ctype::is_space(&byte),
        b"upper" => byte.is_ascii_uppercase(),
        b"xdigit" => byte.is_ascii_hexdigit(),
        _ => false,
    }
}

/// The first byte that a pattern spells, and the rest of the pattern.
fn literal(pattern: &[u8], flags: i64) -> Option<(u8, &[u8])> {
    match pattern {
        [b'\\', byte, rest @ ..] if flags & FNM_NOESCAPE == 0 => Some((*byte, rest)),
        _ => pattern.split_first().map(|(byte, rest)| (*byte, rest)),
    }
}

/// Whether a byte is in the set that follows a `[`, and what follows the set. Nothing if it is never closed.
fn match_set(pattern: &[u8], byte: u8, flags: i64) -> Option<(bool, &[u8])> {
    let is_negated = matches!(pattern.first(), Some(b'!' | b'^'));
    let (mut rest, mut found) = (&pattern[usize::from(is_negated)..], false);
    loop {
        if let Some(class) = rest.strip_prefix(b"[:")
            && let Some(length) = memchr::memmem::find(class, b":]")
        {
            found |= is_in_class(&class[..length], byte);
            rest = &class[length + 2..];
        } else {
            let (low, mut high);
            (low, rest) = literal(rest, flags)?;
            high = low;
            if matches!(rest, [b'-', next, ..] if *next != b']') {
                (high, rest) = literal(&rest[1..], flags)?;
            }
            found |= (low..=high).contains(&byte);
        }
        if let Some(after) = rest.strip_prefix(b"]") {
            return Some((found != is_negated, after));
        }
    }
}

fn matches(mut pattern: &[u8], name: &[u8], flags: i64) -> bool {
    let splits = flags & FNM_PATHNAME != 0;
    let suits_wildcard = |position: usize| match name.get(position) {
        Some(b'/') => !splits,
        Some(b'.') => flags & FNM_PERIOD == 0 || position > 0 && !(splits && name[position - 1] == b'/'),
        other => other.is_some(),
    };
    // Only the latest star ever needs to take more.
    let (mut position, mut latest_star) = (0, None);
    loop {
        let byte = name.get(position).copied();
        let exactly = || literal(pattern, flags).filter(|(wanted, _)| Some(*wanted) == byte).map(|(_, rest)| rest);
        let advanced = match pattern {
            [] if byte.is_none() => return true,
            [b'*', ..] if byte == Some(b'.') && !suits_wildcard(position) => None,
            [b'*', rest @ ..] => {
                (pattern, latest_star) = (rest, Some((rest, position)));
                continue;
            }
            [b'?', rest @ ..] => suits_wildcard(position).then_some(rest),
            [b'[', set @ ..] => match match_set(set, byte.unwrap_or(0), flags) {
                Some((found, rest)) => (found && suits_wildcard(position)).then_some(rest),
                None => exactly(),
            },
            _ => exactly(),
        };
        match (advanced, &mut latest_star) {
            (Some(rest), _) => (pattern, position) = (rest, position + 1),
            (None, Some((rest, end))) if suits_wildcard(*end) => {
                *end += 1;
                (pattern, position) = (rest, *end);
            }
            _ => return false,
        }
    }
}

fn is_too_long(vm: &mut Vm, what: &str, text: &[u8]) -> Result<bool> {
    if text.len() >= LONGEST_PATH {
        builtin_warning!(vm, "{what} exceeds the maximum allowed length of {LONGEST_PATH} characters")?;
    }
    Ok(text.len() >= LONGEST_PATH)
}

#[builtin]
fn fnmatch(vm: &mut Vm, pattern: &Str, filename: &Str, #[default(0)] flags: i64) -> Result<bool> {
    path_argument(vm, 1, pattern)?;
    path_argument(vm, 2, filename)?;
    if is_too_long(vm, "Filename", filename)? || is_too_long(vm, "Pattern", pattern)? {
        return Ok(false);
    }
    let fold = |text: &Str| if flags & FNM_CASEFOLD == 0 { text.clone() } else { text.lowercase() };
    Ok(matches(&fold(pattern), &fold(filename), flags))
}

/// The patterns that `a{b,c}` stands for.
fn expand_braces(pattern: &[u8]) -> Vec<Vec<u8>> {
    let (mut depth, mut marks, mut is_escaped) = (0, Vec::new(), false);
    for (position, &byte) in pattern.iter().enumerate() {
        match (byte, depth) {
            _ if is_escaped => {}
            (b'{', 0) | (b',', 1) => {
                depth = 1;
                marks.push(position);
            }
            (b'{', _) => depth += 1,
            (b'}', 1) => {
                marks.push(position);
                let (before, after) = (&pattern[..marks[0]], &pattern[position + 1..]);
                let choices = marks.windows(2).map(|ends| [before, &pattern[ends[0] + 1..ends[1]], after].concat());
                return choices.flat_map(|choice| expand_braces(&choice)).collect();
            }
            (b'}', 2..) => depth -= 1,
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    vec![pattern.to_vec()]
}

/// The paths that match a pattern without braces.
fn search(pattern: &[u8], flags: i64) -> Vec<Vec<u8>> {
    let mut paths = vec![Vec::new()];
    for (index, component) in pattern.split(|&byte| byte == b'/').enumerate() {
        if index > 0 {
            paths.iter_mut().for_each(|path| path.push(b'/'));
        }
        if component.iter().any(|byte| b"*?[".contains(byte)) {
            let entries = |directory: Vec<u8>| {
                let listing = Listing::open(as_path(if directory.is_empty() { b"." } else { &directory }));
                let names = listing.into_iter().flat_map(|listing| listing.names);
                let names = names.filter(|name| matches(component, name, flags));
                names.map(move |name| [&directory, name.as_bytes()].concat())
            };
            paths = paths.into_iter().flat_map(entries).collect();
        } else {
            let bytes = std::iter::successors(literal(component, flags), |(_, rest)| literal(rest, flags));
            paths.iter_mut().for_each(|path| path.extend(bytes.clone().map(|(byte, _)| byte)));
        }
    }
    paths.retain(|path| as_path(path).symlink_metadata().is_ok());
    paths
}

#[builtin]
fn glob(vm: &mut Vm, pattern: &[u8], #[default(0)] flags: i64) -> Result<OrFalse<Array>> {
    path_argument(vm, 1, pattern)?;
    if is_too_long(vm, "Pattern", pattern)? {
        return Ok(None);
    }
    if flags & !GLOB_AVAILABLE_FLAGS != 0 {
        builtin_warning!(vm, "At least one of the passed flags is invalid or not supported on this platform")?;
        return Ok(None);
    }
    let has = |flag| flags & flag != 0;
    let mut found = Array::new();
    for pattern in if has(GLOB_BRACE) { expand_braces(pattern) } else { vec![pattern.to_vec()] } {
        let mut paths = search(&pattern, FNM_PERIOD | if has(GLOB_NOESCAPE) { FNM_NOESCAPE } else { 0 });
        if paths.is_empty() && has(GLOB_NOCHECK) {
            paths.push(pattern);
        }
        paths.retain(|path| !has(GLOB_ONLYDIR) || as_path(path).is_dir());
        let marked = paths.iter_mut().filter(|path| has(GLOB_MARK) && !path.ends_with(b"/") && as_path(path).is_dir());
        marked.for_each(|path| path.push(b'/'));
        if !has(GLOB_NOSORT) {
            paths.sort_unstable();
        }
        paths.into_iter().for_each(|path| _ = found.push(path));
    }
    Ok(Some(found))
}
