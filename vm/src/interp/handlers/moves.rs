//! Moving and freeing values, and testing them for null.

use super::prelude::*;
use crate::bytecode::{Action, CALLEE_SLOT, CONTEXT_SLOT};

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let (source, dest) = (ip.kind(A), ip.kind(Dest));
    Some(match ip.opcode {
        Opcode::Move(_) if dest != NONE => instance!(copy, source => [LOCAL, TEMP, CONSTANT], dest => [LOCAL, TEMP]),
        Opcode::Move(_) if source == TEMP => free,
        Opcode::Act(Action::Assign) if source == LOCAL && dest == TEMP => assign,
        Opcode::Act(Action::Share) if source == LOCAL && dest == TEMP => share,
        Opcode::Act(Action::Bind) if source == LOCAL && dest == NONE => bind,
        Opcode::IterateEnd => end_iteration,
        Opcode::IterateStart { by_reference: false } => start_iteration,
        Opcode::JumpIfNull(_) => jump_if_null,
        Opcode::BindStatic => bind_static,
        Opcode::Act(Action::Unset) if source == LOCAL && dest == NONE && ip.slot(A) != CONTEXT_SLOT => unset,
        Opcode::Coalesce if dest != NONE => coalesce,

        Opcode::Constant if dest != NONE => constant,
        Opcode::Yield => suspend,
        Opcode::BindGlobal => bind_global,
        _ => return None,
    })
}

handler! {
    fn copy<const SOURCE: u8, const DEST: u8>(ip, frame, _vm) or slow {
        let (value, destination) = (defined(ip, frame, A, SOURCE)?, destination(ip, frame, DEST)?);
        deliver(ip, destination, DEST, acquire(ip, A, SOURCE, value))
    }
}

handler! {
    pub(super) fn free(ip, frame, _vm) or slow {
        Some(release(*ip.locate(A, TEMP, frame), ip.next()))
    }
}

handler! {
    fn assign(ip, frame, _vm) or slow {
        let (value, variable) = (defined(ip, frame, B, ANY)?, writable(ip.locate(A, LOCAL, frame))?);
        ip.locate(Dest, TEMP, frame).write(acquire(ip, B, ANY, value));
        Some(release(variable.replace(value.retain()), ip.next()))
    }
}

handler! {
    fn share(ip, frame, _vm) or make_reference {
        let variable = *ip.locate(A, LOCAL, frame);
        require(variable.tag == Tag::Reference)?;
        deliver(ip, ip.locate(Dest, TEMP, frame), TEMP, variable.retain())
    }
}

#[inline(never)]
unsafe fn reference_to(variable: *mut Raw) -> Raw {
    Raw::new(as_value(variable).make_reference())
}

handler! {
    /// `dest = &a`, of a local.
    pub(super) fn make_reference(ip, frame, _vm) or slow {
        require(ip.slot(A) != CONTEXT_SLOT)?;
        ip.locate(Dest, TEMP, frame).write(reference_to(ip.locate(A, LOCAL, frame)));
        Some(Next::Poll(ip.next()))
    }
}

handler! {
    fn unset(ip, frame, _vm) or slow {
        Some(release(ip.locate(A, LOCAL, frame).replace(Raw::UNDEFINED), ip.next()))
    }
}

handler! {
    fn bind_static(ip, frame, _vm) or slow {
        let (function, index) =
            (as_value(frame.pointer(CALLEE_SLOT)).as_function()?, (*ip.locate(B, CONSTANT, frame)).payload);
        let variable = Raw::new(function.runtime.static_variable(index as usize)?);
        Some(release(ip.locate(A, LOCAL, frame).replace(variable), ip.target()))
    }
}

handler! {
    fn bind(ip, frame, _vm) or slow {
        let reference = *ip.locate(B, TEMP, frame);
        require(reference.tag == Tag::Reference)
            .map(|()| release(ip.locate(A, LOCAL, frame).replace(reference), ip.next()))
    }
}

handler! {
    fn start_iteration(ip, frame, _vm) or slow {
        let subject = defined(ip, frame, A, ANY).filter(|subject| subject.tag == Tag::Array)?;
        ip.locate(Dest, TEMP, frame).cast::<[Raw; 3]>().write([acquire(ip, A, ANY, subject), Raw::new(0), Raw::NULL]);
        Some(Next::To(ip.next()))
    }
}

handler! {
    fn end_iteration(ip, frame, _vm) or slow {
        let subject = ip.locate(A, TEMP, frame);
        require((*subject).tag == Tag::Array).map(|()| release(subject.replace(Raw::UNDEFINED), ip.next()))
    }
}

handler! {
    fn jump_if_null(ip, frame, _vm) or slow {
        Some(branch(ip, defined(ip, frame, A, ANY)?.tag == Tag::Null))
    }
}

handler! {
    fn coalesce(ip, frame, _vm) or slow {
        if input(ip, frame, A, ANY).is_null() {
            return Some(Next::To(ip.next()));
        }
        let (value, destination) = (defined(ip, frame, A, ANY)?, destination(ip, frame, ANY)?);
        let old = destination.replace(acquire(ip, A, ANY, value));
        Some(if ip.kind(Dest) == TEMP { Next::To(ip.target()) } else { release(old, ip.target()) })
    }
}

handler! {
    fn suspend(ip, frame, vm) or slow {
        let key = if ip.kind(B) == NONE { Raw::UNDEFINED } else { defined(ip, frame, B, ANY)? };
        let value = acquire(ip, A, ANY, defined(ip, frame, A, ANY)?);
        frame.pointer(ip.number() + 1).write(acquire(ip, B, ANY, key));
        frame.pointer(ip.number()).write(value);
        vm.machine.move_to(frame, ip);
        Some(Next::To(Ip::SUSPEND))
    }
}

handler! {
    fn constant(ip, frame, _vm) or slow {
        let (value, destination) = (ip.cache.as_ptr().cast::<Raw>().read(), destination(ip, frame, ANY)?);
        require(value.tag != Tag::Undefined)?;
        deliver(ip, destination, ANY, value.retain())
    }
}

handler! {
    fn bind_global(ip, frame, vm) or slow {
        require(ip.cache[0].get() == vm.machine.globals_epoch)?;
        let global = *(ip.cache[1].get() as *const Raw);
        require(global.tag == Tag::Reference)?;
        Some(release(ip.locate(A, LOCAL, frame).replace(global.retain()), ip.next()))
    }
}
