//! Splitting at matches.

use spoor_vm::prelude::*;

use super::pattern::Pattern;
use super::scan::Scan;
use super::*;

#[builtin(leaf)]
fn preg_split(
    vm: &mut Vm,
    pattern: &Str,
    subject: &Str,
    #[default(-1)] limit: i64,
    #[default(0)] flags: i64,
) -> Result<OrFalse<Array>> {
    let Some(pattern) = Pattern::get(vm, pattern)? else { return Ok(None) };
    let form = if flags & PREG_SPLIT_OFFSET_CAPTURE == 0 { 0 } else { PREG_OFFSET_CAPTURE };
    let mut pieces = Array::list_of(spoor_vm::value::array::Kind::Mixed, 8);
    let mut add = |scan: &Scan<'_>, [start, end]: [usize; 2]| {
        (start < end || flags & PREG_SPLIT_NO_EMPTY == 0) && pieces.push(scan.piece([start, end], form))
    };
    let (mut remaining, mut position) = (if matches!(limit, -1 | 0) { i64::MAX } else { limit }, 0);
    let mut scan = Scan::new(&pattern, subject, 0);
    while remaining > 1
        && let Some([start, end]) = scan.advance()
    {
        remaining -= i64::from(add(&scan, [position, start]));
        if flags & PREG_SPLIT_DELIM_CAPTURE != 0 {
            scan.captures.spans[1..].iter().for_each(|&span| _ = add(&scan, span));
        }
        position = end;
    }
    add(&scan, [position, subject.len()]);
    Ok(scan.succeeded(vm).then_some(pieces))
}
