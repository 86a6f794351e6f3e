//! Finding matches.

use spoor_vm::prelude::*;

use super::pattern::Pattern;
use super::scan::Scan;
use super::*;

/// The bits of the flags that choose between `PREG_PATTERN_ORDER` and `PREG_SET_ORDER`.
const ORDER: i64 = 0xff;

#[inline]
fn start_of(vm: &mut Vm, subject: &Str, offset: i64) -> Result<usize> {
    match offset {
        0.. => Ok(offset as usize),
        i64::MIN => argument_error!(vm, ValueError, 5, "must be greater than {}", i64::MIN),
        _ => Ok(subject.len().saturating_sub(offset.unsigned_abs() as usize)),
    }
}

#[builtin(leaf)]
pub fn preg_match(
    vm: &mut Vm,
    pattern: &Str,
    subject: &Str,
    matches: Option<&Reference>,
    #[default(0)] flags: i64,
    #[default(0)] offset: i64,
) -> Result<OrFalse<i64>> {
    let Some(pattern) = Pattern::get(vm, pattern)? else { return Ok(None) };
    let mut scan = Scan::new(&pattern, subject, start_of(vm, subject, offset)?);
    if flags & ORDER != 0 {
        return argument_error!(vm, ValueError, 4, "must be a PREG_* constant");
    }
    let is_found = scan.advance().is_some();
    if let Some(matches) = matches {
        vm.assign_argument(matches, if is_found { scan.groups(flags) } else { Array::new() })?;
    }
    Ok(scan.succeeded(vm).then_some(is_found.into()))
}

#[builtin(leaf)]
fn preg_match_all(
    vm: &mut Vm,
    pattern: &Str,
    subject: &Str,
    matches: Option<&Reference>,
    #[default(0)] flags: i64,
    #[default(0)] offset: i64,
) -> Result<OrFalse<i64>> {
    let Some(pattern) = Pattern::get(vm, pattern)? else { return Ok(None) };
    let start = start_of(vm, subject, offset)?;
    if flags & ORDER > PREG_SET_ORDER {
        return argument_error!(vm, ValueError, 4, "must be a PREG_* constant");
    }
    let is_by_group = matches.is_some() && flags & ORDER != PREG_SET_ORDER && start <= subject.len();
    let mut columns: Vec<Array> =
        (0..pattern.regex.group_count).take_while(|_| is_by_group).map(|_| Array::new()).collect();
    let (mut found, mut marks, mut count) = (Array::new(), Array::new(), 0);
    let mut scan = Scan::new(&pattern, subject, start);
    while scan.advance().is_some() {
        if is_by_group {
            for (group, column) in columns.iter_mut().enumerate() {
                column.push(scan.piece(scan.span(group), flags));
            }
            scan.captures.mark.take().map(|mark| marks.insert(count, mark));
        } else if matches.is_some() {
            found.push(scan.groups(flags));
        }
        count += 1;
    }
    for (group, column) in columns.into_iter().enumerate() {
        if let Some(Some(name)) = pattern.names.get(group) {
            found.insert(name, &column);
        }
        found.push(column);
    }
    if !marks.is_empty() {
        found.insert_named("MARK", marks);
    }
    matches.map_or(Ok(()), |matches| vm.assign_argument(matches, found))?;
    Ok(scan.succeeded(vm).then_some(count))
}

#[builtin]
fn preg_grep(vm: &mut Vm, pattern: &Str, array: &Array, #[default(0)] flags: i64) -> Result<OrFalse<Array>> {
    let Some(pattern) = Pattern::get(vm, pattern)? else { return Ok(None) };
    let mut kept = Array::new();
    for (key, value) in array.entries() {
        let subject = vm.to_string(&value)?;
        let mut scan = Scan::new(&pattern, &subject, 0);
        let is_found = scan.advance().is_some();
        if !scan.succeeded(vm) {
            break;
        } else if is_found == (flags & PREG_GREP_INVERT == 0) {
            kept.insert_new(key, value);
        }
    }
    Ok(Some(kept))
}
