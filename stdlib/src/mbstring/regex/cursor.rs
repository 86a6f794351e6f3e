//! The `mb_ereg_search` functions, which step through one subject.

use std::rc::Rc;

use spoor_vm::prelude::*;

use super::{Defaults, Search};
use crate::pcre::scan::Scan;

#[derive(Default)]
struct Cursor {
    subject: Option<Str>,
    /// With its options.
    pattern: Option<(Str, Option<Str>)>,
    search: Option<Rc<Search>>,
    /// In bytes of the subject's own encoding.
    position: usize,
    groups: Option<Array>,
}

/// Says whether the pattern compiles.
fn set_pattern(vm: &mut Vm, pattern: &Str, options: Option<&Str>) -> Result<bool> {
    let is_valid = Search::new(vm, pattern, &Str::default(), options.map(Str::as_bytes), b"")?.is_some();
    let chosen = is_valid.then(|| (pattern.clone(), options.cloned()));
    let cursor = vm.state::<Cursor>();
    if cursor.pattern != chosen {
        (cursor.pattern, cursor.search) = (chosen, None);
    }
    Ok(is_valid)
}

#[builtin]
fn mb_ereg_search_init(vm: &mut Vm, string: &Str, pattern: Option<&Str>, options: Option<&Str>) -> Result<bool> {
    if let Some(pattern) = pattern {
        if pattern.is_empty() {
            return argument_error!(vm, ValueError, 2, "must not be empty");
        }
        if !set_pattern(vm, pattern, options)? {
            return Ok(false);
        }
    }
    let is_valid = vm.state::<Defaults>().encoding.is_valid(string);
    let cursor = vm.state::<Cursor>();
    (cursor.subject, cursor.search, cursor.groups) = (Some(string.clone()), None, None);
    cursor.position = if is_valid { 0 } else { string.len() };
    Ok(is_valid)
}

/// Finds the next match, and gives where it starts and its length.
fn step(vm: &mut Vm, pattern: Option<&Str>, options: Option<&Str>) -> Result<Option<[usize; 2]>> {
    vm.state::<Cursor>().groups = None;
    if pattern.map(|pattern| set_pattern(vm, pattern, options)).transpose()? == Some(false) {
        return Ok(None);
    }
    let Cursor { subject, pattern, search, position, .. } = vm.state();
    let (subject, pattern, search, position) = (subject.clone(), pattern.clone(), search.clone(), *position);
    let Some((pattern, options)) = pattern else { return throw!(vm, Error, "No pattern was provided") };
    let Some(subject) = subject else { return throw!(vm, Error, "No string was provided") };
    let search = match search {
        None => Search::new(vm, &pattern, &subject, options.as_deref(), b"")?.map(Rc::new),
        kept => kept,
    };
    let Some((search, passed)) = search.zip(subject.get(..position)) else { return Ok(None) };
    let is_converted = search.subject.len() != subject.len();
    let from = if is_converted { search.encoding.convert(vm, &passed.into(), super::UTF_8).len() } else { position };
    let mut scan = Scan::new(&search.pattern, &search.subject, from.min(search.subject.len()));
    let original = |offset| if is_converted { search.restore(vm, &search.subject[..offset]).len() } else { offset };
    let span = scan.advance().map(|span| span.map(original));
    let groups = span.map(|_| search.groups(vm, &scan, &Value::FALSE));
    let cursor = vm.state::<Cursor>();
    (cursor.search, cursor.groups) = (Some(search.clone()), groups);
    cursor.position = span.map_or(subject.len(), |[_, end]| end);
    Ok(span.map(|[start, end]| [start, end - start]))
}

#[builtin]
fn mb_ereg_search(vm: &mut Vm, pattern: Option<&Str>, options: Option<&Str>) -> Result<bool> {
    Ok(step(vm, pattern, options)?.is_some())
}

#[builtin]
fn mb_ereg_search_pos(vm: &mut Vm, pattern: Option<&Str>, options: Option<&Str>) -> Result<OrFalse<Array>> {
    Ok(step(vm, pattern, options)?.map(|span| span.into_iter().map(Value::from).collect()))
}

#[builtin]
fn mb_ereg_search_regs(vm: &mut Vm, pattern: Option<&Str>, options: Option<&Str>) -> Result<OrFalse<Array>> {
    step(vm, pattern, options).map(|_| mb_ereg_search_getregs(vm))
}

#[builtin]
fn mb_ereg_search_getregs(vm: &mut Vm) -> OrFalse<Array> {
    vm.state::<Cursor>().groups.clone()
}

#[builtin]
fn mb_ereg_search_getpos(vm: &mut Vm) -> usize {
    vm.state::<Cursor>().position
}

#[builtin]
fn mb_ereg_search_setpos(vm: &mut Vm, offset: i64) -> Result<bool> {
    let length = vm.state::<Cursor>().subject.as_ref().map(|subject| subject.len() as i64);
    let position = if offset < 0 { offset + length.unwrap_or(0) } else { offset };
    if position < 0 || length.is_some_and(|length| position > length) {
        return argument_error!(vm, ValueError, 1, "is out of range");
    }
    vm.state::<Cursor>().position = position as usize;
    Ok(true)
}
