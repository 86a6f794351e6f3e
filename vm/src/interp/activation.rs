//! The calls in progress, as builtins and back traces see them.

use std::marker::PhantomData;

use super::frame::{NAMED_ARGUMENTS, TO_HOST};
use super::{Frame, Ip};
use crate::bytecode::{CALLEE_SLOT, FIRST_LOCAL, IncludeKind, Op, Opcode};
use crate::value::array::Kind;
use crate::{Accessor, Array, Class, Function, FunctionFlags, KeyRef, Object, Str, Vm};

/// A call in progress, builtins' included. It borrows the VM.
#[derive(Clone, Copy)]
pub struct Activation<'vm> {
    frame: Frame,
    ip: Ip,
    vm: PhantomData<&'vm Vm>,
}

pub(super) fn walk<'vm>(frame: Option<Frame>, ip: Ip) -> impl Iterator<Item = Activation<'vm>> {
    let at = |frame: Option<Frame>, ip: Ip| Some(Activation::at(frame?, ip));
    std::iter::successors(at(frame, ip), move |inner| at(inner.frame.link().caller, inner.frame.link().caller_ip))
}

impl Activation<'_> {
    pub(super) fn at(frame: Frame, ip: Ip) -> Self {
        Activation { frame, ip, vm: PhantomData }
    }

    pub(super) fn frame(self) -> Frame {
        self.frame
    }

    pub fn function(self) -> &'static Function {
        self.frame.function()
    }

    pub(super) fn index(self) -> u32 {
        if self.ip == Ip::LINK { 0 } else { self.function().index_of(self.ip) }
    }

    fn op(self) -> Option<&'static Op> {
        self.frame.code().map(|code| &code.ops[self.index() as usize])
    }

    /// The line being run; zero in a builtin.
    pub fn line(self) -> u32 {
        self.op().filter(|_| !self.function().is(FunctionFlags::INTERNAL)).map_or(0, |op| op.line)
    }

    pub fn this(self) -> Option<Object> {
        self.frame.this()
    }

    pub fn static_class(self) -> Option<&'static Class> {
        self.frame.static_class()
    }

    pub fn closure(self) -> Option<Object> {
        self.frame.callee().into_object()
    }

    pub fn argument_count(self) -> usize {
        self.frame.argument_count() as usize
    }

    /// Current values, as `func_get_args` gives them, then any extra named ones.
    pub fn arguments(self) -> Array {
        let (frame, function, count) = (self.frame, self.function(), self.frame.argument_count());
        let fixed = if function.code().is_some() { function.fixed_parameters() } else { count };
        let value = |position: u32| frame.get(FIRST_LOCAL + position).into_dereferenced().or_null();
        let mut arguments = Array::list_of(Kind::Mixed, count as usize);
        (0..count.min(fixed)).for_each(|position| _ = arguments.push(value(position)));
        let has_named = frame.link().arguments & NAMED_ARGUMENTS != 0;
        if let Some(extras) = frame.get(CALLEE_SLOT).as_array() {
            extras.values().skip(1).for_each(|extra| _ = arguments.push(extra));
        } else if (count > fixed || has_named)
            && let Some(rest) = value(fixed).as_array()
        {
            let is_passed = |(key, _): &(KeyRef<'_>, _)| matches!(key, KeyRef::String(_)) || count > fixed;
            rest.iter().filter(is_passed).for_each(|(key, extra)| arguments.merge(key, extra));
        }
        arguments
    }

    /// Shows the cycle collector the variables of a call on a suspended stack. What it leaves out merely stays alive.
    pub(crate) fn trace(self, visit: &mut dyn FnMut(&crate::Value)) {
        if let Some(code) = self.frame.code()
            && !self.function().is(FunctionFlags::SCRIPT | FunctionFlags::GENERATOR)
        {
            (CALLEE_SLOT..code.first_temp()).for_each(|slot| self.frame.modify(slot, |value| visit(value)));
        }
    }

    /// Whether it is a builtin that PHP would have run as an instruction.
    pub(crate) fn is_operator(self) -> bool {
        let link = self.frame.link();
        let operands = if self.function().name == *"array_key_exists" { 2 } else { 1 };
        link.caller.is_some()
            && link.caller_ip.opcode == Opcode::CallLeaf
            && self.function().is_operator()
            && self.argument_count() == operands
    }

    /// Whether it works for `$container[$key]`, on a builtin class whose elements PHP reaches with no call.
    pub(crate) fn is_element_handler(self) -> bool {
        const CLASSES: [&str; 4] = ["ArrayIterator", "ArrayObject", "SplFixedArray", "WeakMap"];
        let is_of_container = |call: &Activation<'_>| {
            call.function().scope.is_some_and(|class| CLASSES.iter().any(|name| class.name == **name))
        };
        let is_by_operator = |call: Activation<'_>| {
            let opcode = call.frame.link().caller_ip.opcode;
            call.function().name.starts_with(b"offset")
                && matches!(opcode, Opcode::ReadElement(_) | Opcode::HasElement(_) | Opcode::Path | Opcode::ElementStep)
        };
        walk(Some(self.frame), self.ip).take_while(is_of_container).any(is_by_operator)
    }

    /// Whether the engine is stepping through a generator, which PHP does with no call.
    pub(crate) fn is_generator_step(self) -> bool {
        let function = self.function();
        function.scope.is_some_and(|class| class.is(crate::ClassFlags::GENERATOR))
            && function.prototype.parameters.is_empty()
            && self.frame.link().return_to == super::frame::TO_HOST
    }

    /// The kind of inclusion that this frame is running right now, if it is.
    pub fn including(self) -> Option<IncludeKind> {
        if let Opcode::Include(kind) = self.ip.opcode { Some(kind) } else { None }
    }
}

impl Vm {
    /// Innermost first. A builtin's own frame is the first.
    pub fn frames(&self) -> impl Iterator<Item = Activation<'_>> {
        walk(self.machine.frame, self.machine.ip)
    }

    /// The innermost frame that is not `INTERNAL`.
    pub fn user_frame(&self) -> Option<Activation<'_>> {
        self.frames().find(|activation| !activation.function().is(FunctionFlags::INTERNAL))
    }

    /// The innermost frame's `$this`: for builtin methods.
    #[inline]
    pub fn this(&self) -> Option<Object> {
        self.machine.frame?.this()
    }

    pub fn static_class(&self) -> Option<&'static Class> {
        self.machine.frame?.static_class()
    }

    /// That of the innermost user frame.
    pub fn accessor(&self) -> Accessor {
        self.user_frame().map(|activation| activation.function().accessor()).unwrap_or_default()
    }

    /// The file and line to blame: what is being compiled or linked, or else the innermost user frame.
    pub fn location(&self) -> (Str, u32) {
        let of_frame = || self.user_frame().map(|user| (user.function().prototype.file.clone(), user.line()));
        self.machine.location.clone().or_else(of_frame).unwrap_or_else(|| ("Unknown".into(), 0))
    }

    /// Overrides `location` until it is set back. Calls into PHP code suspend the override.
    pub fn replace_location(&mut self, location: Option<(Str, u32)>) -> Option<(Str, u32)> {
        std::mem::replace(&mut self.machine.location, location)
    }

    /// Whether the code that called the innermost frame has `strict_types`; false if a builtin called it.
    pub fn caller_is_strict(&self) -> bool {
        self.frames().nth(1).is_some_and(|caller| caller.function().is(FunctionFlags::STRICT_TYPES))
    }

    /// Whether the innermost frame was called by value, as `$f()` or as a callback, which `compact` and its like refuse.
    pub fn is_dynamic_call(&self) -> bool {
        let Some(caller) = self.frames().nth(1) else { return true };
        let (Some(code), Some(call)) = (caller.frame.code(), caller.op()) else { return true };
        if self.machine.current_frame().link().return_to == TO_HOST {
            return call.opcode != Opcode::CallLeaf;
        }
        let base = call.a.slot().filter(|_| call.b == crate::bytecode::Operand::None);
        base.and_then(|base| code.producer(caller.index(), base + CALLEE_SLOT))
            .is_some_and(|op| op.opcode == Opcode::PrepareValue)
    }

    /// The named arguments that the running variadic builtin has no parameters for. A builtin that does not take them
    /// gets an error when it returns.
    pub fn take_named_arguments(&mut self) -> Option<Array> {
        let frame = self.machine.frame.filter(|frame| frame.link().arguments & NAMED_ARGUMENTS != 0)?;
        frame.take(FIRST_LOCAL + frame.argument_count()).into_array()
    }
}
