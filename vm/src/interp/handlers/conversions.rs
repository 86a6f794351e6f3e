//! Casts, and jumps on a value's truth.

use super::prelude::*;
use crate::builtin::support::speculate;
use crate::bytecode::CastType;

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let source = ip.kind(A);
    Some(match ip.opcode {
        Opcode::JumpIf(when) if source != CONSTANT => {
            instance!(jump_if, when => [true, false], leads_back(ip) => [true, false])
        }
        Opcode::JumpUnlessAsserting => jump_unless_asserting,
        Opcode::Echo => echo,
        _ if ip.kind(Dest) == NONE => return None,
        Opcode::Elvis => elvis,
        Opcode::Not | Opcode::Cast(CastType::Bool) => {
            test_instance!(to_bool, ip, matches!(ip.opcode, Opcode::Not) => [true, false])
        }
        Opcode::BitNot | Opcode::Cast(CastType::Int | CastType::Float) => to_number,
        Opcode::Cast(CastType::String) => to_string,
        _ => return None,
    })
}

/// The truth of a value that needs no warning.
#[inline(always)]
pub(super) fn truth(value: &Value) -> Option<bool> {
    match value.tag() {
        Tag::Bool | Tag::Int => Some(value.payload() != 0),
        Tag::Null => Some(false),
        Tag::Object => Some(true),
        Tag::String => value.as_string().map(|text| !matches!(text.as_bytes(), b"" | b"0")),
        _ => value.as_array().map(|array| !array.is_empty()),
    }
}

handler! {
    fn jump_if<const WHEN: bool, const BACK: bool>(ip, frame, _vm) or slow {
        if let Some(truth) = as_value(ip.locate(A, LOCAL, frame)).as_bool() {
            return Some(known_branch(ip, truth == WHEN, BACK));
        }
        let value = input(ip, frame, A, ANY);
        Some(branch_and_free(ip, truth(value)? == WHEN, ANY, Raw::of(value)))
    }
}

handler! {
    fn jump_unless_asserting(ip, _frame, vm) or slow {
        Some(Next::To(ip.jump_if(vm.settings.assertions <= 0)))
    }
}

handler! {
    fn elvis(ip, frame, _vm) or slow {
        let value = Raw::of(input(ip, frame, A, ANY));
        if !truth(&value.borrow())? {
            return Some(branch_and_free(ip, false, ANY, value));
        }
        let old = destination(ip, frame, ANY)?.replace(acquire(ip, A, ANY, value));
        Some(if ip.kind(Dest) == TEMP { Next::To(ip.target()) } else { release(old, ip.target()) })
    }
}

handler! {
    fn to_bool<const SEQUEL: u8, const NEGATES: bool>(ip, frame, _vm) or slow {
        decide(ip, frame, SEQUEL, #[inline(always)] || {
            let value = lasting(ip, frame, A, ANY)?;
            let truth = truth(value)?;
            consume(ip, A, ANY, Raw::of(value));
            Some(truth != NEGATES)
        })
    }
}

handler! {
    fn to_number(ip, frame, _vm) or any_cast {
        let value = input(ip, frame, A, ANY);
        let result = match (ip.opcode, value.as_float()) {
            (Opcode::BitNot, _) => Raw::new(!value.as_int()?),
            (Opcode::Cast(CastType::Int), Some(float)) if float.abs() < 9e18 => Raw::new(float as i64),
            (Opcode::Cast(CastType::Int), None) => Raw::new(value.as_int().or(value.as_bool().map(i64::from))?),
            (Opcode::Cast(CastType::Float), float) => Raw::new(float.or(value.as_int().map(|int| int as f64))?),
            _ => return None,
        };
        deliver(ip, destination(ip, frame, ANY)?, ANY, result)
    }
}

handler! {
    fn to_string(ip, frame, _vm) or any_cast {
        let (value, destination) = (Raw::of(input(ip, frame, A, ANY)), destination(ip, frame, ANY)?);
        require(value.tag == Tag::String)?;
        deliver(ip, destination, ANY, acquire(ip, A, ANY, value))
    }
}

/// A cast that has nothing to report or to call, or else an undefined value. It uses up the operand if it succeeds.
#[inline(never)]
unsafe fn cast(to: CastType, value: Raw, is_temp: bool, vm: &mut Vm) -> Raw {
    let result = speculate(vm, &[], false, |vm, _| vm.cast(to, &value.borrow()));
    if is_temp && result.tag != Tag::Undefined {
        drop(value.into_value());
    }
    result
}

handler! {
    fn any_cast(ip, frame, vm) or slow {
        let (Opcode::Cast(to), destination) = (ip.opcode, destination(ip, frame, ANY)?) else { return None };
        let value = defined(ip, frame, A, ANY).filter(|value| value.tag != Tag::Object)?;
        let result = Some(cast(to, value, ip.kind(A) == TEMP, vm)).filter(|result| result.tag != Tag::Undefined)?;
        deliver(ip, destination, ANY, result).map(Next::polled)
    }
}

#[inline(never)]
fn print(text: crate::Str, vm: &mut Vm) -> crate::Result {
    vm.echo(&text)
}

handler! {
    fn echo(ip, frame, vm) or slow {
        let text = Some(Raw::of(input(ip, frame, A, ANY))).filter(|text| text.tag == Tag::String)?;
        if ip.kind(A) == TEMP {
            ip.locate(A, TEMP, frame).write(Raw::UNDEFINED);
        }
        vm.machine.move_to(frame, ip);
        Some(Next::Step(
            print(acquire(ip, A, ANY, text).into_value().into_string().unwrap_unchecked(), vm).map(|()| ip.next()),
        ))
    }
}
