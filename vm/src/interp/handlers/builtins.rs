//! Calling leaf builtins without a frame, and doing the commonest on the spot.

use super::prelude::*;
use crate::builtin::Intrinsic::{self, *};
use crate::builtin::support::speculate;
use crate::{Builtin, Str};

/// A handler takes an intrinsic by its place here.
const UNARY: [Intrinsic; 9] = [Count, Strlen, Ord, Chr, Abs, Sqrt, IsInt, IsString, IsArray];
const BINARY: [Intrinsic; 3] = [Min, Max, Intdiv];

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    if ip.opcode != Opcode::CallLeaf || ip.kind(Dest) == NONE {
        return None;
    }
    let place = |list: &[Intrinsic]| list.iter().position(|&listed| Some(listed) == leaf(ip).intrinsic);
    let (source, dest) = (if ip.kind(A) == LOCAL { LOCAL } else { ANY }, ip.kind(Dest));
    Some(match ([A, B, C].into_iter().filter(|&field| ip.kind(field) != NONE).count(), place(&UNARY), place(&BINARY)) {
        (1, Some(which), _) => {
            instance!(unary, which => [0, 1, 2, 3, 4, 5, 6, 7, 8], source => [LOCAL, ANY], dest => [LOCAL, TEMP])
        }
        (2.., _, Some(which)) => instance!(on_ints, which => [0, 1, 2]),
        _ => call_leaf,
    })
}

fn leaf(ip: Ip) -> &'static Builtin {
    // SAFETY: `prime` has put it there.
    unsafe { &*(ip.cache[0].get() as *const Builtin) }
}

/// Calls the builtin with borrowed arguments, and frees the temporaries if it succeeds. Undefined if it does not.
#[inline(never)]
unsafe fn try_leaf(ip: Ip, frame: Frame, vm: &mut Vm) -> Raw {
    let (mut arguments, mut count) = ([Raw::NULL; 3], 0);
    for field in [A, B, C] {
        if ip.kind(field) != NONE {
            let Some(argument) = defined(ip, frame, field, ANY) else { return Raw::UNDEFINED };
            arguments[field as usize - 1] = argument;
            count += 1;
        }
    }
    let lent = std::slice::from_raw_parts(arguments.as_ptr().cast(), count);
    let result = speculate(vm, lent, ip.cache[1].get() != 0, leaf(ip).entry);
    if result.tag == Tag::Undefined {
        return result;
    }
    for field in [A, B, C] {
        if ip.kind(field) == TEMP {
            drop(arguments[field as usize - 1].into_value());
        }
    }
    result
}

handler! {
    fn call_leaf(ip, frame, vm) or slow {
        require(!HEAP.is_interrupted())?;
        let destination = destination(ip, frame, ANY)?;
        let result = Some(try_leaf(ip, frame, vm)).filter(|result| result.tag != Tag::Undefined)?;
        deliver(ip, destination, ANY, result).map(Next::polled)
    }
}

handler! {
    fn unary<const WHICH: usize, const SOURCE: u8, const DEST: u8>(ip, frame, _vm) or call_leaf {
        let (value, destination) = (lasting(ip, frame, A, SOURCE)?, plain_destination(ip, frame, DEST)?);
        let is = |tag: Tag| require(!value.is_undefined()).map(|()| Raw::new(value.tag() == tag));
        let result = match UNARY[WHICH] {
            Count => Raw::new(value.as_array()?.len()),
            Strlen => Raw::new(value.as_string()?.len()),
            Ord => Raw::new(i64::from(<[u8; 1]>::try_from(value.as_string()?.as_bytes()).ok()?[0])),
            Chr => Raw::new(Str::byte(value.as_int()?.try_into().ok()?)),
            Abs => value.as_float().map(|float| Raw::new(float.abs())).or_else(|| value.as_int()?.checked_abs().map(Raw::new))?,
            Sqrt => Raw::new(value.as_float()?.sqrt()),
            IsInt => is(Tag::Int)?,
            IsString => is(Tag::String)?,
            _ => is(Tag::Array)?,
        };
        consume(ip, A, SOURCE, Raw::of(value));
        deliver(ip, destination, DEST, result)
    }
}

handler! {
    fn on_ints<const WHICH: usize>(ip, frame, _vm) or call_leaf {
        let int = |field| as_value(ip.locate(field, ANY, frame)).as_int();
        let (first, second, has_third) = (int(A)?, int(B)?, ip.kind(C) != NONE);
        let third = if has_third { int(C)? } else { second };
        let result = match BINARY[WHICH] {
            Min => first.min(second).min(third),
            Max => first.max(second).max(third),
            _ => first.checked_div(second).filter(|_| !has_third)?,
        };
        deliver(ip, plain_destination(ip, frame, ANY)?, ANY, Raw::new(result))
    }
}
