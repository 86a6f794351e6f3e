//! Calling leaf builtins without a frame, and doing the commonest on the spot.

use super::prelude::*;
use crate::builtin::Intrinsic::{self, *};
use crate::builtin::support::speculate;
use crate::{Builtin, KeyRef, Str, TagSet};

/// A handler takes an intrinsic by its place here.
const UNARY: [Intrinsic; 6] = [Count, Strlen, Ord, Chr, Abs, Sqrt];
const ONE: usize = 1;
const TWO: usize = 2;
const BINARY: [Intrinsic; 3] = [Min, Max, Intdiv];

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    if ip.opcode != Opcode::CallLeaf || ip.kind(Dest) == NONE {
        return None;
    }
    let place = |list: &[Intrinsic]| list.iter().position(|&listed| Some(listed) == leaf(ip).intrinsic);
    let (source, dest) = (if ip.kind(A) == LOCAL { LOCAL } else { ANY }, ip.kind(Dest));
    let count = [A, B, C].into_iter().filter(|&field| ip.kind(field) != NONE).count();
    Some(match (count, place(&UNARY), place(&BINARY)) {
        (1, ..) if leaf(ip).intrinsic.and_then(Intrinsic::tested_tags).is_some() => {
            test_instance!(has_type, ip, source => [LOCAL, ANY])
        }
        (2, ..) if leaf(ip).intrinsic == Some(ArrayKeyExists) => test_instance!(has_key, ip),
        (1, Some(which), _) => {
            instance!(unary, which => [0, 1, 2, 3, 4, 5], source => [LOCAL, ANY], dest => [LOCAL, TEMP])
        }
        (2.., _, Some(which)) => instance!(on_ints, which => [0, 1, 2]),
        _ => instance!(call_leaf, count => [1, 2, 3, 0]),
    })
}

fn leaf(ip: Ip) -> &'static Builtin {
    // SAFETY: `prime` has put it there.
    unsafe { &*(ip.cache[0].get() as *const Builtin) }
}

/// Calls the builtin with borrowed arguments, and frees the temporaries if it succeeds. Undefined if it does not.
#[inline(never)]
unsafe fn try_leaf<const COUNT: usize>(ip: Ip, frame: Frame, vm: &mut Vm) -> Raw {
    let argument = |field| if field as usize <= COUNT { defined(ip, frame, field, ANY) } else { Some(Raw::NULL) };
    let (Some(first), Some(second), Some(third)) = (argument(A), argument(B), argument(C)) else {
        return Raw::UNDEFINED;
    };
    let arguments = [first, second, third];
    let lent = std::slice::from_raw_parts(arguments.as_ptr().cast(), COUNT);
    let result = speculate(vm, lent, ip.cache[1].get() != 0, leaf(ip).entry);
    if result.tag == Tag::Undefined {
        return result;
    }
    let free = |field, argument: Raw| {
        if field as usize <= COUNT && ip.kind(field) == TEMP {
            drop(argument.into_value());
        }
    };
    free(A, first);
    free(B, second);
    free(C, third);
    result
}

handler! {
    fn call_leaf<const COUNT: usize>(ip, frame, vm) or slow {
        require(!HEAP.is_interrupted())?;
        let destination = destination(ip, frame, ANY)?;
        let result = Some(try_leaf::<COUNT>(ip, frame, vm)).filter(|result| result.tag != Tag::Undefined)?;
        deliver(ip, destination, ANY, result).map(Next::polled)
    }
}

handler! {
    fn unary<const WHICH: usize, const SOURCE: u8, const DEST: u8>(ip, frame, _vm) or call_leaf::<ONE> {
        let (value, destination) = (lasting(ip, frame, A, SOURCE)?, plain_destination(ip, frame, DEST)?);
        let result = match UNARY[WHICH] {
            Count => Raw::new(value.as_array()?.len()),
            Strlen => Raw::new(value.as_string()?.len()),
            Ord => Raw::new(i64::from(<[u8; 1]>::try_from(value.as_string()?.as_bytes()).ok()?[0])),
            Chr => Raw::new(Str::byte(value.as_int()?.try_into().ok()?)),
            Abs => value
                .as_float()
                .map(|float| Raw::new(float.abs()))
                .or_else(|| value.as_int()?.checked_abs().map(Raw::new))?,
            _ => Raw::new(value.as_float()?.sqrt()),
        };
        consume(ip, A, SOURCE, Raw::of(value));
        deliver(ip, destination, DEST, result)
    }
}

handler! {
    fn on_ints<const WHICH: usize>(ip, frame, _vm) or call_with_several {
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

#[inline(always)]
unsafe fn call_with_several(ip: Ip, frame: Frame, vm: &mut Vm) -> Stop {
    if ip.kind(C) == NONE { call_leaf::<2>(ip, frame, vm) } else { call_leaf::<3>(ip, frame, vm) }
}

handler! {
    /// The tags are in the place of `b`.
    fn has_type<const SEQUEL: u8, const SOURCE: u8>(ip, frame, _vm) or call_leaf::<ONE> {
        decide(
            ip,
            frame,
            SEQUEL,
            #[inline(always)]
            || {
                let value = Raw::of(
                    lasting(ip, frame, A, SOURCE)
                        .filter(|value| !matches!(value.tag(), Tag::Undefined | Tag::Reference))?,
                );
                consume(ip, A, SOURCE, value);
                Some(TagSet::from_bits(ip.offsets[B as usize] as u16).has(value.tag))
            },
        )
    }
}

handler! {
    fn has_key<const SEQUEL: u8>(ip, frame, _vm) or call_leaf::<TWO> {
        decide(ip, frame, SEQUEL, #[inline(always)] || {
            let (key, container) = (lasting(ip, frame, A, ANY)?, lasting(ip, frame, B, ANY)?);
            let array = container.as_array()?;
            let is_there = array.is_occupied(super::elements::locate(array, KeyRef::plain(key)?));
            consume(ip, A, ANY, Raw::of(key));
            consume(ip, B, ANY, Raw::of(container));
            Some(is_there)
        })
    }
}
