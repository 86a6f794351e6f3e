//! Fast paths, and the choice among them.
//!
//! A handler checks everything before it has any effect. If a check fails it gives up, and the instruction's step does
//! the work.
//!
//! All that is here is unsafe for one reason: it trusts the instruction to be one that `choose` picked the handler
//! for, and the frame to be running it, so that each operand holds a value.

#![allow(unsafe_op_in_unsafe_fn)]

/// Defines a handler from a body that gives `Some(Next)`, or `None` to fall back on another.
macro_rules! handler {
    (
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident$(<$(const $generic:ident: $type:ty),*>)?($ip:ident, $frame:ident, $vm:ident)
        or $fallback:ident$(::<$($argument:ident),*>)? $body:block
    ) => {
        $(#[$attribute])*
        #[inline(never)]
        $visibility unsafe fn $name$(<$(const $generic: $type),*>)?(ip: Ip, frame: Frame, vm: &mut Vm) -> Stop {
            #[inline(always)]
            unsafe fn attempt$(<$(const $generic: $type),*>)?($ip: Ip, $frame: Frame, $vm: &mut Vm) -> Option<Next> $body

            match attempt$(::<$($generic),*>)?(ip, frame, vm) {
                Some(Next::To(next)) => go!(next, frame, vm),
                Some(Next::Poll(next)) if HEAP.is_interrupted() => interrupted(ip, frame, vm, next),
                Some(Next::Poll(next)) => go!(next, frame, vm),
                Some(Next::Destroy(next, value)) => destroy_and_go(ip, frame, vm, next, value.payload, value.tag),
                Some(Next::Frame(next, frame)) => go!(next, frame, vm),
                Some(Next::Step(outcome)) => go_on(outcome, vm),
                None => {
                    crate::hint::cold_path();
                    $fallback$(::<$($argument),*>)?(ip, frame, vm)
                }
            }
        }
    };
}

/// Picks the instance of a generic handler whose parameters are these values, each from its list.
macro_rules! instance {
    ($handler:ident $(, $value:expr => $options:tt)*) => { instance!(@ $handler [] $($value => $options,)*) };
    (@ $handler:ident [$($chosen:expr),*]) => { ($handler::<$({ $chosen }),*>) as Handler };
    (@ $handler:ident $chosen:tt $value:expr => [$last:expr], $($rest:tt)*) => {
        instance!(@add $handler $chosen $last, $($rest)*)
    };
    (@ $handler:ident $chosen:tt $value:expr => [$first:expr, $($others:expr),+], $($rest:tt)*) => {
        if $value == $first {
            instance!(@add $handler $chosen $first, $($rest)*)
        } else {
            instance!(@ $handler $chosen $value => [$($others),+], $($rest)*)
        }
    };
    (@add $handler:ident [$($chosen:expr),*] $next:expr, $($rest:tt)*) => {
        instance!(@ $handler [$($chosen,)* $next] $($rest)*)
    };
}

/// Picks the instance of a test's handler, whose first parameter is its sequel.
macro_rules! test_instance {
    ($handler:ident, $ip:expr $(, $value:expr => $options:tt)*) => {
        instance!($handler, sequel($ip) => [JUMP_IF_TRUE, JUMP_IF_FALSE, STORE] $(, $value => $options)*)
    };
}

mod arguments;
mod builtins;
mod calls;
mod conversions;
mod elements;
mod identities;
mod lists;
mod members;
mod moves;
mod operands;
mod pairs;
mod paths;
mod scalars;
mod strings;

pub(super) use calls::{enter, native};

/// What every file of handlers needs.
mod prelude {
    pub(super) use super::operands::*;
    pub(super) use crate::bytecode::Opcode;
    pub(super) use crate::heap::HEAP;
    pub(super) use crate::interp::Field::{A, B, C, Dest};
    pub(super) use crate::interp::dispatch::{Handler, Stop, destroy_and_go, go, go_on, interrupted, slow};
    pub(super) use crate::interp::instruction::kind::{ANY, CONSTANT, LOCAL, NONE, TEMP};
    pub(super) use crate::interp::{Frame, Ip};
    pub(super) use crate::value::Raw;
    pub(super) use crate::{Tag, Value, Vm};
}

use prelude::*;

use crate::{Body, Code, Function, TagSet};

pub(super) fn choose(ip: Ip) -> Handler {
    let choosers = [
        lists::choose,
        pairs::choose,
        identities::choose,
        conversions::choose,
        scalars::choose,
        strings::choose,
        builtins::choose,
        moves::choose,
        elements::choose,
        members::choose,
        paths::choose,
        arguments::choose,
        calls::choose,
    ];
    choosers.into_iter().find_map(|choose| choose(ip)).unwrap_or(slow)
}

/// Gives an instruction what its handler needs to know of the function. That takes the place of operands it lacks.
pub(super) fn prime(
    instruction: &mut super::instruction::Instruction,
    index: usize,
    function: &'static Function,
    code: &Code,
) {
    let (op, prototype) = (&code.ops[index], function.prototype);
    let accepted =
        |declared: Option<&crate::Type>| i32::from(declared.map_or(TagSet::EMPTY, |declared| declared.tags).bits());
    let is_script = function.is(crate::FunctionFlags::SCRIPT);
    let bytes = |slots: u32| slots as i32 * crate::layout::VALUE_BYTES;
    let offsets = &mut instruction.offsets;
    match op.opcode {
        Opcode::Enter => {
            let parameters =
                if is_script || prototype.variadic().is_some() { -1 } else { prototype.parameters.len() as i32 };
            *offsets =
                [prototype.required_parameters as i32, bytes(code.first_temp()), bytes(code.frame_slots), parameters];
        }
        Opcode::LoadCaptures => {
            offsets[A as usize] = bytes(crate::bytecode::FIRST_LOCAL + prototype.parameters.len() as u32);
            offsets[C as usize] = prototype.captures.len() as i32;
        }
        Opcode::CheckArgument => {
            let parameter = Some(&prototype.parameters[op.number as usize]).filter(|parameter| !parameter.variadic);
            offsets[B as usize] = accepted(parameter.and_then(|parameter| parameter.declared_type.as_ref()));
        }
        Opcode::Return { checked } => {
            offsets[B as usize] =
                if checked { accepted(prototype.return_type.as_ref()) } else { TagSet::MIXED.bits().into() };
            offsets[C as usize] =
                if is_script || function.is(crate::FunctionFlags::GENERATOR) { -1 } else { code.first_temp() as i32 };
        }
        Opcode::MakeGenerator => offsets[C as usize] = code.first_temp() as i32,
        Opcode::CheckReturn => offsets[B as usize] = accepted(prototype.return_type.as_ref()),
        Opcode::ReadProperty(_) | Opcode::PropertyStep => members::prime(offsets, index, function, code),
        Opcode::CallLeaf => {
            let callee = code.constants[op.number as usize].as_function().map(|callee| &callee.prototype.body);
            if let Some(&Body::Native(builtin)) = callee {
                instruction.cache[0].set(std::ptr::from_ref(builtin) as usize);
                instruction.cache[1].set(usize::from(!function.is(crate::FunctionFlags::STRICT_TYPES)));
                if let (Some(tags), crate::bytecode::Operand::None) =
                    (builtin.intrinsic.and_then(crate::builtin::Intrinsic::tested_tags), op.b)
                {
                    offsets[B as usize] = tags.bits().into();
                }
            }
        }
        _ => {}
    }
}
