//! Reading operands and storing results. A kind of `ANY` is looked up in the instruction.

use crate::hint::cold_path;

use super::prelude::*;
use crate::interp::Field;
use crate::value::reference;
use crate::{Array, Result};

/// Where a handler goes on.
pub enum Next {
    To(Ip),
    /// After a jump, or after work that may have raised the interrupt.
    Poll(Ip),
    /// After freeing a value whose last count is gone.
    Destroy(Ip, Raw),
    Frame(Ip, Frame),
    /// As after a step.
    Step(Result<Ip>),
}

impl Next {
    /// After work that may have raised the interrupt.
    #[inline(always)]
    pub fn polled(self) -> Next {
        if let Next::To(next) = self { Next::Poll(next) } else { self }
    }
}

#[inline(always)]
pub fn require(condition: bool) -> Option<()> {
    if condition {
        return Some(());
    }
    cold_path();
    None
}

#[inline(always)]
pub fn branch(ip: Ip, taken: bool) -> Next {
    if taken { Next::Poll(ip.target()) } else { Next::To(ip.next()) }
}

/// The same, where it is known whether the jump leads back: only then need it poll.
#[inline(always)]
pub fn known_branch(ip: Ip, taken: bool, is_backward: bool) -> Next {
    if is_backward || !taken { branch(ip, taken) } else { Next::To(ip.target()) }
}

pub fn leads_back(ip: Ip) -> bool {
    ip.target().address() <= ip.address()
}

/// A branch that ends the use of the operand `a`.
#[inline(always)]
pub unsafe fn branch_and_free(ip: Ip, taken: bool, kind: u8, value: Raw) -> Next {
    if is_temp(ip, A, kind) && value.let_go() { Next::Destroy(ip.jump_if(taken), value) } else { branch(ip, taken) }
}

/// What becomes of a test's result. A test does the jump that follows it, which can still run by itself.
pub const STORE: u8 = 0;
pub const JUMP_IF_TRUE: u8 = 1;
pub const JUMP_IF_FALSE: u8 = 2;

pub fn sequel(ip: Ip) -> u8 {
    let jump = ip.next();
    match jump.opcode {
        Opcode::JumpIf(when) if ip.kind(Dest) == TEMP && jump.kind(A) == TEMP && jump.slot(A) == ip.slot(Dest) => {
            if when {
                JUMP_IF_TRUE
            } else {
                JUMP_IF_FALSE
            }
        }
        _ => STORE,
    }
}

/// Runs a test, which has its effects only if it gives an answer, and then its sequel.
#[inline(always)]
pub unsafe fn decide(ip: Ip, frame: Frame, sequel: u8, test: impl FnOnce() -> Option<bool>) -> Option<Next> {
    if sequel == STORE {
        let destination = destination(ip, frame, ANY)?;
        return deliver(ip, destination, ANY, Raw::new(test()?));
    }
    Some(branch(ip.next(), test()? == (sequel == JUMP_IF_TRUE)))
}

#[inline(always)]
fn is_temp(ip: Ip, field: Field, kind: u8) -> bool {
    kind == TEMP || (kind == ANY && ip.kind(field) == TEMP)
}

/// The cell that a slot's reference leads to, or else the slot.
#[inline(always)]
pub unsafe fn through(slot: *mut Raw) -> *mut Raw {
    if (*slot).tag != Tag::Reference {
        return slot;
    }
    cold_path();
    (*((*slot).payload as *const reference::Header)).value.get().cast()
}

/// The same, for a write: nothing if the reference has a type to keep.
#[inline(always)]
pub unsafe fn writable(slot: *mut Raw) -> Option<*mut Raw> {
    require(!as_value(slot).as_reference().is_some_and(|reference| reference.is_constrained()))?;
    Some(through(slot))
}

#[inline(always)]
pub unsafe fn as_value<'a>(slot: *mut Raw) -> &'a mut Value {
    std::hint::assert_unchecked(!slot.is_null());
    &mut *slot.cast()
}

/// An operand, through a local's reference. A temporary that is a reference stays one.
#[inline(always)]
pub unsafe fn input<'a>(ip: Ip, frame: Frame, field: Field, kind: u8) -> &'a Value {
    let slot = ip.locate(field, kind, frame);
    as_value(if kind == CONSTANT || is_temp(ip, field, kind) { slot } else { through(slot) })
}

/// The same, if it has a value and is no reference.
#[inline(always)]
pub unsafe fn defined(ip: Ip, frame: Frame, field: Field, kind: u8) -> Option<Raw> {
    let value = Raw::of(input(ip, frame, field, kind));
    require(!matches!(value.tag, Tag::Undefined | Tag::Reference)).map(|()| value)
}

/// The same, if it can be let go of without freeing anything.
#[inline(always)]
pub unsafe fn lasting<'a>(ip: Ip, frame: Frame, field: Field, kind: u8) -> Option<&'a Value> {
    let value = input(ip, frame, field, kind);
    require(!is_temp(ip, field, kind) || value.count() != Some(1)).map(|()| value)
}

/// Gives the reader of an operand a count of its own: a temporary's moves.
#[inline(always)]
pub unsafe fn acquire(ip: Ip, field: Field, kind: u8, value: Raw) -> Raw {
    if is_temp(ip, field, kind) { value } else { value.retain() }
}

/// Ends the use of an operand that is `lasting`.
#[inline(always)]
pub unsafe fn consume(ip: Ip, field: Field, kind: u8, value: Raw) {
    if is_temp(ip, field, kind) {
        value.let_go();
    }
}

/// An element's value with no count, if there is one.
#[inline(always)]
pub unsafe fn element(array: &Array, position: usize) -> Option<Raw> {
    let mut stored = Raw::of(&array.peek(position));
    Some(*through(&raw mut stored)).filter(|element| element.tag != Tag::Undefined)
}

/// Where the result goes, unless storing it needs a check.
#[inline(always)]
pub unsafe fn destination(ip: Ip, frame: Frame, kind: u8) -> Option<*mut Raw> {
    let slot = ip.locate(Dest, LOCAL, frame);
    if is_temp(ip, Dest, kind) { Some(slot) } else { writable(slot) }
}

/// The same, unless it is behind a reference.
#[inline(always)]
pub unsafe fn plain_destination(ip: Ip, frame: Frame, kind: u8) -> Option<*mut Raw> {
    let slot = ip.locate(Dest, LOCAL, frame);
    require(is_temp(ip, Dest, kind) || (*slot).tag != Tag::Reference).map(|()| slot)
}

#[inline(always)]
pub unsafe fn deliver(ip: Ip, destination: *mut Raw, kind: u8, result: Raw) -> Option<Next> {
    if is_temp(ip, Dest, kind) {
        destination.write(result);
        return Some(Next::To(ip.next()));
    }
    if !(*destination).tag.is_counted() {
        destination.write(result);
        return Some(Next::To(ip.next()));
    }
    Some(release(destination.replace(result), ip.next()))
}

/// Stores a result whose making had no effect.
#[inline(always)]
pub unsafe fn produce(ip: Ip, frame: Frame, kind: u8, result: impl Into<Value>) -> Option<Next> {
    deliver(ip, destination(ip, frame, kind)?, kind, Raw::new(result))
}

#[inline(always)]
pub unsafe fn release(value: Raw, next: Ip) -> Next {
    if value.let_go() { Next::Destroy(next, value) } else { Next::To(next) }
}
