//! Preparing, making and ending calls.

use super::arguments::{accepts_at_once, is_accepted, receive};
use super::members::own_property;
use super::prelude::*;
use crate::builtin::support::speculate;
use crate::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, ClassSource, FIRST_LOCAL, ResultUse};
use crate::interp::frame::{Link, TO_HOST, TO_INTERPRETER};
use crate::interp::steps::run_builtin;
use crate::{ClassFlags, Function, FunctionFlags, Object, closure_slot};

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let (source, is_known) = (ip.kind(A), ip.kind(B) == CONSTANT);
    Some(match ip.opcode {
        Opcode::PrepareFunction => prepare_function,
        Opcode::PrepareMethod if source != CONSTANT && ip.kind(B) == CONSTANT => {
            let call = ip.next();
            if matches!(call.opcode, Opcode::Call(ResultUse::Value)) && call.slot(A) + CALLEE_SLOT == ip.slot(Dest) {
                instance!(call_bare_method, source => [LOCAL, TEMP])
            } else {
                instance!(prepare_method, source => [LOCAL, TEMP])
            }
        }
        Opcode::PrepareStatic(class) if ip.has_fixed_class(class, A) => prepare_static,
        Opcode::PrepareValue => prepare_closure,
        Opcode::Call(_) => instance!(call_again, is_known => [true, false]),
        Opcode::Enter => enter,
        Opcode::New(class) if ip.has_fixed_class(class, A) => new_object,
        Opcode::LoadCaptures => load_captures,
        Opcode::CheckThis => check_this,
        Opcode::Return { .. } if ip.number() as i32 >= 0 => {
            let locals = ip.number() - FIRST_LOCAL;
            if locals <= 4 {
                instance!(leave_plainly, source => [LOCAL, TEMP, CONSTANT], locals => [0, 1, 2, 3, 4])
            } else {
                instance!(leave, source => [LOCAL, TEMP, CONSTANT])
            }
        }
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
pub(super) unsafe fn function_in(slot: *mut Raw) -> Option<&'static Function> {
    let callee = &*as_value(slot);
    callee.as_function().or_else(|| (*callee.as_object()?.slot_pointer(closure_slot::FUNCTION)).as_function())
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

/// What a getter returns, with no count, if its type takes that as it is.
#[inline(always)]
unsafe fn get(getter: &Function, this: &Object, frame: Frame, vm: &Vm) -> Option<Raw> {
    let first = Some(getter.runtime.entry.get()).filter(|&entry| entry != Ip::LINK)?.next();
    let (value, last) = match first.opcode {
        Opcode::Return { .. } => (*first.locate(A, CONSTANT, frame), first),
        _ => (
            require(first.number() != 0).and_then(
                #[inline(always)]
                |()| own_property(first, this),
            )?,
            first.next(),
        ),
    };
    is_accepted(last, vm, &value.borrow()).then_some(value)
}

handler! {
    /// Prepares a call that has no arguments. A getter needs no frame, so its call is done as well.
    fn call_bare_method<const OBJECT: u8>(ip, frame, vm) or slow {
        let receiver = input(ip, frame, A, OBJECT);
        let (object, held) = (receiver.as_object()?, Raw::of(receiver));
        let function = vm.machine.recall::<&Function>(ip, object.class())?;
        if function.runtime.is_getter
            && (OBJECT == LOCAL || object.count() > 1)
            && let Some(result) = get(function, object, frame, vm)
        {
            consume(ip, A, OBJECT, held);
            ip.next().locate(A, TEMP, frame).write(result.retain());
            return Some(Next::To(ip.skip(2)));
        }
        prepared(ip, frame, Raw::new(function), acquire(ip, A, OBJECT, held))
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

handler! {
    /// Calls any function, and has the site remember one that `call_again` can enter.
    fn call<const KNOWN: bool>(ip, caller, vm) or slow {
        let (frame, count) = (caller.offset(ip.offsets[A as usize] as isize), ip.number());
        let function = function_in(if KNOWN { ip.locate(B, CONSTANT, caller) } else { frame.pointer(CALLEE_SLOT) })?;
        let entry = function.runtime.entry.get();
        if leaf_of(function).is_some() && ip.cache[0].get() == 0 {
            let coerces = !caller.function().is(FunctionFlags::STRICT_TYPES);
            ip.handler.set(instance!(call_leaf, KNOWN => [true, false], coerces => [true, false]));
        }
        if function.runtime.needs_care {
            require(!vm.machine.uses_twins || function.prototype.twin().is_none())?;
            check_references(function, frame, count)?;
        } else if ip.cache[0].get() == 0 && matches!(entry.opcode, Opcode::Enter) && takes(entry, count.into()) {
            // A closure's function may be unloaded, and is never the callee that `call_again` looks for.
            let is_closure = function.is(FunctionFlags::CLOSURE);
            ip.cache[0].set(if is_closure { usize::MAX } else { std::ptr::from_ref(function) as usize });
            ip.cache[1].set(entry.address());
        }
        link::<KNOWN>(ip, caller, frame, Raw::new(function));
        Some(Next::Frame(entry, frame))
    }
}

/// Gives up unless each argument that should be a reference is one, and there is nothing to warn of.
#[inline(always)]
unsafe fn check_references(function: &Function, frame: Frame, count: u32) -> Option<()> {
    require(count < 63 && !function.is(FunctionFlags::WARNING))?;
    require(function.runtime.by_reference != 0)?;
    let mut references = function.runtime.by_reference & !(u64::MAX << count);
    while references != 0 {
        require(frame.tag(FIRST_LOCAL + references.trailing_zeros()) == Tag::Reference)?;
        references &= references - 1;
    }
    Some(())
}

/// Unlike `Function::leaf`, it takes those with by-reference parameters, and no methods.
#[inline(always)]
fn leaf_of(function: &Function) -> Option<&'static crate::Builtin> {
    function.runtime.builtin.filter(|builtin| builtin.leaf.is_some() && function.scope.is_none())
}

handler! {
    /// Tries a leaf builtin on the arguments where they lie, without linking their frame.
    fn call_leaf<const KNOWN: bool, const COERCES: bool>(ip, caller, vm) or call::<KNOWN> {
        let (frame, count) = (caller.offset(ip.offsets[A as usize] as isize), ip.number());
        let function =
            as_value(if KNOWN { ip.locate(B, CONSTANT, caller) } else { frame.pointer(CALLEE_SLOT) }).as_function()?;
        if function.runtime.needs_care {
            check_references(function, frame, count)?;
        }
        require(!HEAP.is_interrupted())?;
        let arguments = std::slice::from_raw_parts(frame.pointer(FIRST_LOCAL).cast(), count as usize);
        let result = speculate(vm, arguments, COERCES, leaf_of(function)?.entry);
        require(result.tag != Tag::Undefined)?;
        vm.offer_sample_of_leaf(caller, function);
        for slot in FIRST_LOCAL..FIRST_LOCAL + count {
            drop((*frame.pointer(slot)).into_value());
        }
        frame.pointer(0).write(result);
        Some(Next::Poll(ip.next()))
    }
}

#[inline(always)]
unsafe fn link<const KNOWN: bool>(ip: Ip, caller: Frame, frame: Frame, function: Raw) {
    if KNOWN {
        frame.pointer(CALLEE_SLOT).write(function);
        (*frame.pointer(CONTEXT_SLOT)).tag = Tag::Undefined;
    }
    frame.set_link(Link {
        caller: Some(caller),
        caller_ip: ip,
        return_to: TO_INTERPRETER,
        arguments: ip.number().into(),
    });
}

handler! {
    /// Calls the function that the site remembers, and does its `Enter` too unless the JIT is watching that.
    fn call_again<const KNOWN: bool>(ip, caller, vm) or call::<KNOWN> {
        let (frame, function) = (caller.offset(ip.offsets[A as usize] as isize), ip.cache[0].get() as u64);
        require(if KNOWN {
            function != 0
        } else {
            (*frame.pointer(CALLEE_SLOT)).payload == function && frame.tag(CALLEE_SLOT) == Tag::Function
        })?;
        let entry = Ip::from_address(ip.cache[1].get());
        link::<KNOWN>(ip, caller, frame, Raw { payload: function, tag: Tag::Function });
        let enters = std::ptr::fn_addr_eq(entry.handler.get(), enter as Handler);
        Some(Next::Frame(
            require(enters && !HEAP.is_interrupted())
                .and_then(|()| open(entry, frame, vm, ip.number()))
                .unwrap_or(entry),
            frame,
        ))
    }
}

#[inline(always)]
fn takes(entry: Ip, arguments: i64) -> bool {
    let [required, _, _, parameters] = entry.offsets;
    (required.into()..=parameters.into()).contains(&arguments)
}

/// Makes a frame of the arguments, and gives the first instruction that has anything left to check.
#[inline(always)]
unsafe fn open(entry: Ip, frame: Frame, vm: &Vm, passed: u32) -> Option<Ip> {
    let (locals_end, frame_end) = (frame.offset(entry.offsets[1] as isize), frame.offset(entry.offsets[2] as isize));
    require(frame_end.address() <= vm.machine.stack_limit)?;
    let mut local = frame.pointer(FIRST_LOCAL).add(passed as usize);
    while local < locals_end.pointer(0) {
        // Volatile, or the loop would be unrolled for counts that never come.
        (&raw mut (*local).tag).write_volatile(Tag::Undefined);
        local = local.add(1);
    }
    Some(receive(entry.next(), frame, false))
}

handler! {
    pub(in crate::interp) fn enter(ip, frame, vm) or slow {
        let passed = frame.link().arguments;
        require(takes(ip, passed as i64) && !HEAP.is_interrupted())?;
        open(ip, frame, vm, passed as u32).map(Next::To)
    }
}

handler! {
    fn load_captures(ip, frame, _vm) or slow {
        let (closure, first) = (as_value(frame.pointer(CALLEE_SLOT)).as_object()?, ip.locate(A, LOCAL, frame));
        for capture in 0..ip.number() as usize {
            first.add(capture).write(Raw::of(&*closure.slot_pointer(closure_slot::FIRST_CAPTURE + capture)).retain());
        }
        Some(Next::To(ip.next()))
    }
}

handler! {
    fn new_object(ip, frame, _vm) or slow {
        let (class, slots) = (ip.first_class()?, ip.locate(Dest, TEMP, frame));
        let (constructor, call) = (class.members().magic.constructor, ip.next());
        require(constructor.is_some() || matches!(call.opcode, Opcode::Call(_)) && call.slot(A) == ip.slot(Dest) + 1)?;
        let object = Raw::new(Object::new(class, class.plain_defaults()?));
        slots.write(object);
        let Some(constructor) = constructor else {
            slots.add(1).write(Raw::NULL);
            return Some(Next::Poll(call.next()));
        };
        slots.add(1 + CALLEE_SLOT as usize).write(Raw::new(constructor));
        slots.add(1 + CONTEXT_SLOT as usize).write(object.retain());
        Some(Next::Poll(ip.next()))
    }
}

handler! {
    fn check_this(ip, frame, _vm) or slow {
        require(frame.tag(CONTEXT_SLOT) == Tag::Object).map(|()| Next::To(ip.next()))
    }
}

handler! {
    /// Returns from a small frame in which nothing has a count, but perhaps `$this`.
    fn leave_plainly<const SOURCE: u8, const LOCALS: u32>(ip, frame, _vm) or leave::<SOURCE> {
        let (result, link) = (*ip.locate(A, SOURCE, frame), frame.link());
        // All the counted tags have one bit in common.
        let tags = (FIRST_LOCAL..FIRST_LOCAL + LOCALS)
            .fold(frame.tag(CALLEE_SLOT) as u8, |tags, slot| tags | frame.tag(slot) as u8);
        require(tags & Tag::FIRST_COUNTED == 0 && link.return_to == TO_INTERPRETER && !HEAP.is_interrupted())?;
        require(accepts_at_once(ip, &result.borrow()) && (SOURCE == TEMP || !result.tag.is_counted()))?;
        let_go_quietly(frame.pointer(CONTEXT_SLOT))?;
        let (next, caller) = (link.caller_ip.next(), link.caller.unwrap_unchecked());
        frame.pointer(0).write(result);
        // A scalar that the caller would only drop needs no instruction for that.
        let is_dropped = SOURCE == CONSTANT
            && std::ptr::fn_addr_eq(next.handler.get(), super::moves::free as Handler)
            && next.locate(A, TEMP, caller) == frame.pointer(0);
        Some(Next::Frame(if is_dropped { next.next() } else { next }, caller))
    }
}

/// Lets go of a slot's value, unless that would free it.
#[inline(always)]
unsafe fn let_go_quietly(slot: *mut Raw) -> Option<()> {
    if let Some(count) = as_value(slot).count() {
        require(count > 1)?;
        (*slot).let_go();
        (*slot).tag = Tag::Undefined;
    }
    Some(())
}

#[inline(never)]
unsafe fn leave<const SOURCE: u8>(ip: Ip, frame: Frame, vm: &mut Vm) -> Stop {
    let result = input(ip, frame, A, SOURCE);
    if !is_accepted(ip, vm, result) || HEAP.is_interrupted() {
        return slow(ip, frame, vm);
    }
    let result = acquire(ip, A, SOURCE, Raw::of(result));
    let (mut slot, end) = (frame.pointer(FIRST_LOCAL), frame.pointer(ip.number()));
    while slot < end && let_go_quietly(slot).is_some() {
        slot = slot.add(1);
    }
    let Link { caller, caller_ip, return_to, .. } = frame.link();
    let keeps = |slot: u32| let_go_quietly(frame.pointer(slot)).is_none();
    if slot < end || return_to != TO_INTERPRETER || keeps(CALLEE_SLOT) || keeps(CONTEXT_SLOT) {
        return leave_and_free(ip, frame, vm, result.payload, result.tag);
    }
    frame.pointer(0).write(result);
    go!(caller_ip.next(), caller.unwrap_unchecked(), vm)
}

#[inline(never)]
unsafe fn leave_and_free(ip: Ip, frame: Frame, vm: &mut Vm, payload: u64, tag: Tag) -> Stop {
    let free = |slot: u32| crate::value::release::drop_in_turn((*frame.pointer(slot)).into_value());
    (FIRST_LOCAL..ip.number()).for_each(free);
    free(CALLEE_SLOT);
    free(CONTEXT_SLOT);
    let link = frame.link();
    (vm.machine.frame, vm.machine.ip) = (link.caller, link.caller_ip);
    let next = vm.resume_caller(frame, link.return_to, Value::from_parts(tag, payload));
    if link.return_to == TO_HOST { Stop::Returned } else { go_on(Ok(next), vm) }
}

handler! {
    pub(in crate::interp) fn native(ip, frame, vm) or slow {
        vm.machine.move_to(frame, ip);
        Some(Next::Step(run_builtin(vm, frame)))
    }
}
