//! Passing arguments, and checking them and results.

use super::calls::function_in;
use super::members::own_property;
use super::moves::make_reference;
use super::prelude::*;
use crate::TagSet;
use crate::bytecode::CONTEXT_SLOT;

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let has_position =
        |field| ip.constant(field).is_some_and(|which| which.as_int().is_some_and(|position| position < 63));
    Some(match ip.opcode {
        Opcode::PassVariable if has_position(C) => match followers(ip) {
            0 => pass_variable,
            count => instance!(pass_several, count => [1, 2]),
        },
        Opcode::JumpIfByValue if has_position(B) && reads_own_property(ip.target()) => pass_own_property,
        Opcode::JumpIfByValue if has_position(B) => jump_if_by_value,
        Opcode::JumpIfPassed if has_literal_default(ip) => receive_optional,
        Opcode::JumpIfPassed => jump_if_passed,
        Opcode::CheckArgument => check_argument,
        Opcode::CheckReturn if ip.kind(A) != NONE && ip.kind(Dest) == TEMP => check_return,
        _ => return None,
    })
}

/// How many of the next two instructions push a variable or a literal, for the same callee if for any.
fn followers(first: Ip) -> usize {
    let joins = |next: &Ip| match next.opcode {
        Opcode::PassVariable => next.slot(B) == first.slot(B),
        Opcode::Move(_) => next.kind(A) == CONSTANT && next.kind(Dest) == TEMP,
        _ => false,
    };
    (1..=2).map(|distance| first.skip(distance)).take_while(joins).count()
}

fn reads_own_property(ip: Ip) -> bool {
    matches!(ip.opcode, Opcode::ReadProperty(_)) && ip.number() != 0 && ip.kind(Dest) == TEMP
}

fn has_literal_default(ip: Ip) -> bool {
    matches!(ip.next().opcode, Opcode::Move(_)) && ip.next().kind(A) == CONSTANT && ip.target() == ip.skip(2)
}

/// Whether the site's type takes a value as it is. The tags that it takes are in the place of `b`.
#[inline(always)]
pub(super) fn is_accepted(ip: Ip, vm: &Vm, value: &Value) -> bool {
    accepts_at_once(ip, value)
        || value.as_object().is_some_and(|object| vm.machine.recall::<bool>(ip, object.class()).is_some())
}

/// The same, with no search for any class but the site's first.
#[inline(always)]
pub(super) fn accepts_at_once(ip: Ip, value: &Value) -> bool {
    TagSet::from_bits(ip.offsets[B as usize] as u16).has(value.tag()) || {
        crate::hint::cold_path();
        value.as_object().is_some_and(|object| ip.cache[0].get() == std::ptr::from_ref(object.class()) as usize)
    }
}

#[inline(always)]
unsafe fn wants_reference(callee: *mut Raw, position: *mut Raw) -> Option<bool> {
    Some(function_in(callee)?.runtime.by_reference >> ((*position).payload & 63) & 1 != 0)
}

handler! {
    fn pass_variable(ip, frame, _vm) or pass_new_reference {
        let argument = if wants_reference(ip.locate(B, LOCAL, frame), ip.locate(C, CONSTANT, frame))? {
            Some(*ip.locate(A, LOCAL, frame)).filter(|variable| variable.tag == Tag::Reference)?
        } else {
            defined(ip, frame, A, LOCAL)?
        };
        deliver(ip, ip.locate(Dest, TEMP, frame), TEMP, argument.retain())
    }
}

handler! {
    /// Passes a variable and the arguments that follow it, to a callee that takes no references.
    fn pass_several<const FOLLOWERS: u32>(ip, frame, _vm) or pass_variable {
        require(function_in(ip.locate(B, LOCAL, frame))?.runtime.by_reference == 0)?;
        let (first, second) = (defined(ip, frame, A, LOCAL)?, stored(ip.next(), frame)?);
        let (third, slots) = (stored(ip.skip(FOLLOWERS), frame)?, ip.locate(Dest, TEMP, frame));
        slots.write(first.retain());
        ip.next().locate(Dest, TEMP, frame).write(second.retain());
        if FOLLOWERS == 2 {
            ip.skip(2).locate(Dest, TEMP, frame).write(third.retain());
        }
        Some(Next::To(ip.skip(FOLLOWERS + 1)))
    }
}

/// The operand `a`, which is a local or a constant, if it has a value.
#[inline(always)]
unsafe fn stored(ip: Ip, frame: Frame) -> Option<Raw> {
    Some(*through(ip.locate(A, ANY, frame))).filter(|value| value.tag != Tag::Undefined)
}

handler! {
    fn pass_own_property(ip, frame, _vm) or jump_if_by_value {
        require(!wants_reference(ip.locate(A, LOCAL, frame), ip.locate(B, CONSTANT, frame))?)?;
        let (read, this) = (ip.target(), as_value(frame.pointer(CONTEXT_SLOT)).as_object()?);
        deliver(read, read.locate(Dest, TEMP, frame), TEMP, own_property(read, this)?.retain())
    }
}

#[inline(never)]
unsafe fn pass_new_reference(ip: Ip, frame: Frame, vm: &mut Vm) -> Stop {
    match wants_reference(ip.locate(B, LOCAL, frame), ip.locate(C, CONSTANT, frame)) {
        Some(true) => make_reference(ip, frame, vm),
        _ => slow(ip, frame, vm),
    }
}

handler! {
    fn jump_if_by_value(ip, frame, _vm) or slow {
        Some(Next::To(ip.jump_if(!wants_reference(ip.locate(A, LOCAL, frame), ip.locate(B, CONSTANT, frame))?)))
    }
}

handler! {
    fn check_argument(ip, frame, vm) or slow {
        require(is_accepted(ip, vm, input(ip, frame, A, LOCAL)))?;
        Some(Next::To(receive(ip.next(), frame, false)))
    }
}

/// Runs the checks, and perhaps the defaults, that start at an instruction, for as long as they take no more than a glance.
#[inline(always)]
pub(super) unsafe fn receive(mut next: Ip, frame: Frame, fills_defaults: bool) -> Ip {
    loop {
        let (handler, parameter) = (next.handler.get(), next.locate(A, LOCAL, frame));
        if std::ptr::fn_addr_eq(handler, check_argument as Handler) && accepts_at_once(next, as_value(parameter)) {
            next = next.next();
        } else if fills_defaults && std::ptr::fn_addr_eq(handler, receive_optional as Handler) {
            next = fill_default(next, frame);
        } else {
            return next;
        }
    }
}

#[inline(always)]
unsafe fn fill_default(ip: Ip, frame: Frame) -> Ip {
    let parameter = ip.locate(A, LOCAL, frame);
    if (*parameter).tag == Tag::Undefined {
        parameter.write((*ip.next().locate(A, CONSTANT, frame)).retain());
    }
    ip.skip(2)
}

handler! {
    fn receive_optional(ip, frame, _vm) or slow {
        Some(Next::To(receive(fill_default(ip, frame), frame, true)))
    }
}

handler! {
    fn jump_if_passed(ip, frame, _vm) or slow {
        Some(branch(ip, (*ip.locate(A, LOCAL, frame)).tag != Tag::Undefined))
    }
}

handler! {
    fn check_return(ip, frame, vm) or slow {
        let value = defined(ip, frame, A, ANY)?;
        require(is_accepted(ip, vm, &value.borrow()))?;
        deliver(ip, ip.locate(Dest, TEMP, frame), TEMP, acquire(ip, A, ANY, value))
    }
}
