//! Preparing, making and ending calls.

use super::prelude::*;
use crate::builtin::Intrinsic;
use crate::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, ClassSource, FIRST_LOCAL};
use crate::interp::frame::{Link, TO_INTERPRETER};
use crate::interp::steps::run_builtin;
use crate::value::release::destroy;
use crate::{Builtin, ClassFlags, Function, FunctionFlags, Object, TagSet, closure_slot};

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let (source, is_known) = (ip.kind(A), ip.kind(B) == CONSTANT);
    let has_position =
        |field| ip.constant(field).is_some_and(|which| which.as_int().is_some_and(|position| position < 63));
    Some(match ip.opcode {
        Opcode::PrepareFunction => prepare_function,
        Opcode::PrepareMethod if source != CONSTANT && ip.kind(B) == CONSTANT => {
            instance!(prepare_method, source => [LOCAL, TEMP])
        }
        Opcode::PrepareStatic(class) if super::members::has_fixed_class(ip, class) => prepare_static,
        Opcode::PrepareValue => prepare_closure,
        Opcode::PassVariable if has_position(C) => pass_variable,
        Opcode::JumpIfByValue if has_position(B) => jump_if_by_value,
        Opcode::Call(_) => instance!(call, is_known => [true, false]),
        Opcode::CallLeaf if ip.kind(Dest) != NONE => match leaf(ip).intrinsic {
            Some(Intrinsic::Count | Intrinsic::Strlen | Intrinsic::Ord) if source != NONE && ip.kind(B) == NONE => {
                measure
            }
            _ => call_leaf,
        },
        Opcode::Enter => enter,
        Opcode::CheckArgument => check_argument,
        Opcode::CheckThis => check_this,
        Opcode::Return { .. } if ip.number() as i32 >= 0 => instance!(leave, source => [LOCAL, TEMP, CONSTANT]),
        _ => return None,
    })
}

#[inline(always)]
unsafe fn prepared(ip: Ip, frame: Frame, callee: Raw, context: Raw) -> Option<Next> {
    let slots = ip.locate(Dest, TEMP, frame);
    slots.write(callee);
    slots.add(1).write(context);
    Some(Next::To(ip.next()))
}

/// The function in a callee slot, which may hold a closure.
#[inline(always)]
unsafe fn function_in(slot: *mut Raw) -> Option<&'static Function> {
    let callee = &*as_value(slot);
    callee.as_function().or_else(|| (*callee.as_object()?.slot_pointer(closure_slot::FUNCTION)).as_function())
}

/// Whether the site's type takes a value as it is. The tags that it takes are in the place of `b`.
#[inline(always)]
fn is_accepted(ip: Ip, vm: &Vm, value: &Value) -> bool {
    TagSet::from_bits(ip.offsets[B as usize] as u16).has(value.tag())
        || value.as_object().is_some_and(|object| vm.machine.recall::<bool>(ip, object.class()).is_some())
}

handler! {
    fn prepare_function(ip, frame, _vm) or slow {
        let function = ip.cache.as_ptr().cast::<Raw>().read();
        require(function.tag == Tag::Function)?;
        prepared(ip, frame, function, Raw::UNDEFINED)
    }
}

handler! {
    fn prepare_method<const OBJECT: u8>(ip, frame, vm) or slow {
        let receiver = input(ip, frame, A, OBJECT);
        let function = vm.machine.recall::<&Function>(ip, receiver.as_object()?.class())?;
        prepared(ip, frame, Raw::new(function), acquire(ip, A, OBJECT, Raw::of(receiver)))
    }
}

handler! {
    fn prepare_static(ip, frame, vm) or slow {
        let (class, own) = (ip.first_class()?, &*as_value(frame.pointer(CONTEXT_SLOT)));
        let function = vm.machine.recall::<&Function>(ip, class)?;
        let is_relative = ip.opcode != Opcode::PrepareStatic(ClassSource::Operand);
        let context = match (function.is_static(), is_relative) {
            (true, true) => Raw::new(own.as_class().or(own.as_object().map(Object::class))?),
            (true, false) => Raw::new(class),
            (false, _) => Raw::new(own.as_object().filter(|this| this.class().is_a(class))?),
        };
        prepared(ip, frame, Raw::new(function), context)
    }
}

handler! {
    fn prepare_closure(ip, frame, _vm) or slow {
        let callee = input(ip, frame, A, ANY);
        let closure = callee.as_object().filter(|object| object.class().is(ClassFlags::CLOSURE))?;
        let context = Raw::new(closure.slot(closure_slot::CONTEXT));
        prepared(ip, frame, acquire(ip, A, ANY, Raw::of(callee)), context)
    }
}

#[inline(always)]
unsafe fn wants_reference(callee: *mut Raw, position: *mut Raw) -> Option<bool> {
    Some(function_in(callee)?.runtime.by_reference >> ((*position).payload & 63) & 1 != 0)
}

handler! {
    fn pass_variable(ip, frame, _vm) or slow {
        let argument = if wants_reference(ip.locate(B, LOCAL, frame), ip.locate(C, CONSTANT, frame))? {
            Some(*ip.locate(A, LOCAL, frame)).filter(|variable| variable.tag == Tag::Reference)?
        } else {
            defined(ip, frame, A, LOCAL)?
        };
        deliver(ip, ip.locate(Dest, TEMP, frame), TEMP, argument.retain())
    }
}

handler! {
    fn jump_if_by_value(ip, frame, _vm) or slow {
        Some(Next::To(ip.jump_if(!wants_reference(ip.locate(A, LOCAL, frame), ip.locate(B, CONSTANT, frame))?)))
    }
}

handler! {
    fn call<const KNOWN: bool>(ip, caller, _vm) or slow {
        let (frame, count) = (caller.offset(ip.offsets[A as usize] as isize), ip.number());
        let function = function_in(if KNOWN { ip.locate(B, CONSTANT, caller) } else { frame.pointer(CALLEE_SLOT) })?;
        if function.runtime.needs_care {
            std::hint::cold_path();
            require(count < 63 && !function.is(FunctionFlags::DEPRECATED | FunctionFlags::NO_DISCARD))?;
            let mut references = function.runtime.by_reference & !(u64::MAX << count);
            while references != 0 {
                require(frame.tag(FIRST_LOCAL + references.trailing_zeros()) == Tag::Reference)?;
                references &= references - 1;
            }
        }
        if KNOWN {
            frame.put(CALLEE_SLOT, function);
            (*frame.pointer(CONTEXT_SLOT)).tag = Tag::Undefined;
        }
        frame.set_link(Link { caller: Some(caller), caller_ip: ip, return_to: TO_INTERPRETER, arguments: count.into() });
        Some(Next::Frame(function.runtime.entry.get(), frame))
    }
}

handler! {
    pub(in crate::interp) fn enter(ip, frame, vm) or slow {
        let [required, first_temp, frame_slots, parameters] = ip.offsets.map(i64::from);
        let passed = frame.link().arguments as i64;
        require((required..=parameters).contains(&passed) && frame.inner(frame_slots as u32).address() <= vm.machine.stack_limit)?;
        let (mut local, end) = (frame.pointer(FIRST_LOCAL + passed as u32), frame.pointer(first_temp as u32));
        while local < end {
            // Volatile, or the loop would be unrolled for counts that never come.
            (&raw mut (*local).tag).write_volatile(Tag::Undefined);
            local = local.add(1);
        }
        Some(Next::Poll(ip.next()))
    }
}

handler! {
    fn check_argument(ip, frame, vm) or slow {
        require(is_accepted(ip, vm, input(ip, frame, A, LOCAL))).map(|()| Next::To(ip.next()))
    }
}

handler! {
    fn check_this(ip, frame, _vm) or slow {
        require(frame.tag(CONTEXT_SLOT) == Tag::Object).map(|()| Next::To(ip.next()))
    }
}

handler! {
    fn leave<const SOURCE: u8>(ip, frame, vm) or slow {
        let result = input(ip, frame, A, SOURCE);
        require(is_accepted(ip, vm, result))?;
        let (result, link) = (acquire(ip, A, SOURCE, Raw::of(result)), frame.link());
        let free = |slot: u32| {
            let value = *frame.pointer(slot);
            if value.let_go() {
                destroy(value.payload, value.tag);
            }
        };
        (FIRST_LOCAL..ip.number()).for_each(free);
        free(CONTEXT_SLOT);
        free(CALLEE_SLOT);
        if link.return_to == TO_INTERPRETER && !HEAP.is_interrupted() {
            frame.pointer(0).write(result);
            return Some(Next::Frame(link.caller_ip.next(), link.caller.unwrap_unchecked()));
        }
        (vm.machine.frame, vm.machine.ip) = (link.caller, link.caller_ip);
        Some(Next::Step(Ok(vm.resume_caller(frame, link.return_to, result.into_value()))))
    }
}

handler! {
    pub(in crate::interp) fn native(ip, frame, vm) or slow {
        vm.machine.move_to(frame, ip);
        Some(Next::Step(run_builtin(vm, frame)))
    }
}

fn leaf(ip: Ip) -> &'static Builtin {
    // SAFETY: `prime` has put it there.
    unsafe { &*(ip.cache[0].get() as *const Builtin) }
}

/// Calls the builtin with borrowed arguments, and frees the temporaries if it succeeds. Undefined if it does not.
#[inline(never)]
unsafe fn try_leaf(ip: Ip, frame: Frame, vm: &mut Vm) -> Raw {
    let (mut arguments, mut count) = ([Raw::NULL; 3], 0);
    for field in [A, B, C].into_iter().take_while(|&field| ip.kind(field) != NONE) {
        let Some(argument) = defined(ip, frame, field, ANY) else { return Raw::UNDEFINED };
        arguments[count] = argument;
        count += 1;
    }
    vm.machine.speculating = true;
    let outcome = (leaf(ip).entry)(vm, std::slice::from_raw_parts(arguments.as_ptr().cast(), count));
    vm.machine.speculating = false;
    let Ok(result) = outcome else { return Raw::UNDEFINED };
    [A, B, C]
        .into_iter()
        .zip(arguments)
        .filter(|&(field, _)| ip.kind(field) == TEMP)
        .for_each(|(_, temp)| drop(temp.into_value()));
    Raw::new(result)
}

handler! {
    fn call_leaf(ip, frame, vm) or slow {
        let destination = destination(ip, frame, ANY)?;
        let result = Some(try_leaf(ip, frame, vm)).filter(|result| result.tag != Tag::Undefined)?;
        match deliver(ip, destination, ANY, result)? {
            Next::To(next) => Some(Next::Poll(next)),
            next => Some(next),
        }
    }
}

handler! {
    /// `count`, `strlen` and `ord`.
    fn measure(ip, frame, _vm) or call_leaf {
        let (value, destination) = (lasting(ip, frame, A, ANY)?, destination(ip, frame, ANY)?);
        let measure = match leaf(ip).intrinsic? {
            Intrinsic::Count => value.as_array()?.len(),
            Intrinsic::Strlen => value.as_string()?.len(),
            _ => <[u8; 1]>::try_from(value.as_string()?.as_bytes()).ok()?[0].into(),
        };
        consume(ip, A, ANY, Raw::of(value));
        deliver(ip, destination, ANY, Raw::new(measure))
    }
}
