//! Joining strings, and switching on them.

use super::elements::locate;
use super::prelude::*;
use crate::Str;
use crate::bytecode::BinaryOp;
use crate::interp::steps::{append, is_short};

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let is_in_place = ip.kind(A) == LOCAL && ip.kind(Dest) == LOCAL && ip.slot(A) == ip.slot(Dest);
    Some(match ip.opcode {
        Opcode::Binary(BinaryOp::Concat) if is_in_place => append_to_local,
        Opcode::Binary(BinaryOp::Concat) if ip.kind(Dest) != NONE => concatenate,
        Opcode::Switch(_) => switch,
        _ => return None,
    })
}

/// Appends an operand to the string in a cell, and uses it up. Says whether it could.
#[inline(always)]
pub(super) unsafe fn append_operand(cell: *mut Raw, ip: Ip, frame: Frame) -> Option<()> {
    let tail = defined(ip, frame, B, ANY).filter(|tail| tail.payload != (*cell).payload)?;
    require(append_value(cell, tail))?;
    if ip.kind(B) == TEMP {
        drop(tail.into_value());
    }
    Some(())
}

#[inline(never)]
unsafe fn append_value(cell: *mut Raw, tail: Raw) -> bool {
    is_short(&tail.borrow()) && append(as_value(cell), &tail.borrow())
}

handler! {
    fn append_to_local(ip, frame, _vm) or slow {
        append_operand(through(ip.locate(A, LOCAL, frame)), ip, frame).map(|()| Next::Poll(ip.next()))
    }
}

#[inline(never)]
fn join(head: &Str, tail: &Value) -> Option<Str> {
    match tail.as_int() {
        Some(int) => Some(Str::concatenate(&[head, itoa::Buffer::new().format(int).as_bytes()])),
        None => Some(Str::concatenate(&[head, tail.as_string()?])),
    }
}

handler! {
    fn concatenate(ip, frame, _vm) or slow {
        let (head, destination) = (input(ip, frame, A, ANY), destination(ip, frame, ANY)?);
        require(is_short(head))?;
        let joined = if ip.kind(A) == TEMP {
            let cell = ip.locate(A, TEMP, frame);
            append_operand(cell, ip, frame).map(|()| *cell)?
        } else {
            let tail = Some(input(ip, frame, B, ANY)).filter(|tail| is_short(tail))?;
            let joined = Raw::new(join(head.as_string()?, tail)?);
            if ip.kind(B) == TEMP {
                drop(Raw::of(tail).into_value());
            }
            joined
        };
        deliver(ip, destination, ANY, joined)
    }
}

handler! {
    fn switch(ip, frame, _vm) or slow {
        let Opcode::Switch(kind) = ip.opcode else { return None };
        let table = input(ip, frame, B, CONSTANT).as_array()?;
        let distance = table.peek(locate(table, kind.key(input(ip, frame, A, ANY))?));
        Some(Next::To(if distance.is_undefined() { ip.target() } else { ip.skip(distance.payload() as u32) }))
    }
}
