//! Calling PHP code from Rust.

use super::dispatch::{Stop, run};
use super::frame::{Link, TO_HOST};
use super::{Frame, Ip};
use crate::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, FIRST_LOCAL, Slot};
use crate::unloading::Survey;
use crate::value::release::drop_in_turn;
use crate::{Array, Callable, Class, Function, Initializer, Object, Prototype, Result, Throw, Value, Vm};

#[derive(Default)]
struct Instances(foldhash::HashMap<(*const Prototype, Option<*const Class>), &'static Function>);

impl Vm {
    /// The result is never a reference. An argument for a by-reference parameter should be one, or PHP's warning is given.
    #[inline]
    pub fn call(&mut self, callable: &Callable, arguments: &[Value]) -> Result<Value> {
        self.call_for_reference(callable, arguments).map(Value::into_dereferenced)
    }

    /// The same, but the result of a function that returns by reference stays a reference.
    pub fn call_for_reference(&mut self, callable: &Callable, arguments: &[Value]) -> Result<Value> {
        match callable.target() {
            Some(function) if !function.runtime.needs_care => {
                let frame = self.open_frame(callable, arguments.len())?;
                (FIRST_LOCAL..).zip(arguments).for_each(|(slot, argument)| frame.put(slot, argument.dereferenced()));
                self.run_frame(frame, arguments.len() as u64, function.runtime.entry.get())
            }
            Some(function) if takes_as_they_are(function, arguments) => {
                let frame = self.open_frame(callable, arguments.len())?;
                for (slot, argument) in (FIRST_LOCAL..).zip(arguments) {
                    frame.put(slot, argument.clone());
                }
                self.run_frame(frame, arguments.len() as u64, function.runtime.entry.get())
            }
            _ => self.call_carefully(callable, arguments.iter().cloned().collect()),
        }
    }

    /// As `call`, but the arguments move to the callee, which can then change an array or a string without a copy.
    pub fn call_taking<const COUNT: usize>(
        &mut self,
        callable: &Callable,
        mut arguments: [Value; COUNT],
    ) -> Result<Value> {
        let result = match callable.target() {
            Some(function) if !function.runtime.needs_care => {
                if !self.is_speculating()
                    && let Some(result) = self.try_leaf_callback(function, &arguments)
                {
                    return self.poll().map(|()| result);
                }
                let frame = self.open_frame(callable, COUNT)?;
                for (position, value) in arguments.iter_mut().enumerate() {
                    frame.put(FIRST_LOCAL + position as Slot, value.take().into_dereferenced());
                }
                self.run_frame(frame, COUNT as u64, function.runtime.entry.get())
            }
            _ => self.call_carefully(callable, arguments.into_iter().collect()),
        };
        result.map(Value::into_dereferenced)
    }

    /// With string keys as named arguments.
    pub fn call_with_array(&mut self, callable: &Callable, arguments: &Array) -> Result<Value> {
        self.call_carefully(callable, arguments.clone()).map(Value::into_dereferenced)
    }

    pub fn call_method(&mut self, function: &'static Function, object: &Object, arguments: &[Value]) -> Result<Value> {
        if !self.is_speculating()
            && let Some(result) = self.try_leaf_method(function, object, arguments)
        {
            return self.poll().map(|()| result);
        }
        self.call(&Callable::method(function, object), arguments)
    }

    fn call_carefully(&mut self, callable: &Callable, arguments: Array) -> Result<Value> {
        self.unless_speculating()?;
        let call = self.arrange_call(callable.clone(), arguments, None)?;
        let frame = self.open_frame(&call.callable, call.slots())?;
        let function = call.function;
        let count = call.fill(frame);
        self.run_frame(frame, count, function.runtime.entry.get())
    }

    #[inline(always)]
    fn open_frame(&mut self, callable: &Callable, arguments: usize) -> Result<Frame> {
        self.unless_speculating()?;
        self.check_native_stack()?;
        let frame = self.free_frame(FIRST_LOCAL as usize + arguments + 1)?;
        frame.put(CALLEE_SLOT, callable.callee.clone());
        frame.put(CONTEXT_SLOT, callable.context.clone());
        Ok(frame)
    }

    #[inline(always)]
    fn run_frame(&mut self, frame: Frame, arguments: u64, entry: Ip) -> Result<Value> {
        match self.run_from_host(frame, arguments, |_| Some(entry)) {
            Stop::Returned => {
                let result = frame.take(0);
                self.poll().map(|()| result)
            }
            _ => Err(Throw(())),
        }
    }

    /// Links a frame to the current one and runs it, from the instruction that `start` gives unless that has unwound it.
    #[inline(always)]
    pub(super) fn run_from_host(
        &mut self,
        frame: Frame,
        arguments: u64,
        start: impl FnOnce(&mut Vm) -> Option<Ip>,
    ) -> Stop {
        frame.set_link(Link { caller: self.machine.frame, caller_ip: self.machine.ip, return_to: TO_HOST, arguments });
        let location = if self.machine.location.is_some() { self.machine.location.take() } else { None };
        self.machine.frame = Some(frame);
        let stop = start(self).map_or(Stop::Thrown, |ip| run(self, ip));
        if location.is_some() {
            self.machine.location = location;
        }
        stop
    }

    pub fn evaluate(&mut self, initializer: &Initializer, scope: Option<&'static Class>) -> Result<Value> {
        let prototype = match initializer {
            Initializer::Value(value) => return Ok(value.clone()),
            Initializer::Code(prototype, _) => prototype,
        };
        let function = self.function_in_scope(prototype, scope);
        self.call(&Callable { callee: function.into(), context: scope.map_or(Value::UNDEFINED, Value::from) }, &[])
    }

    /// The one function that a closure or a constant expression has in a scope.
    pub fn function_in_scope(
        &mut self,
        prototype: &'static Prototype,
        scope: Option<&'static Class>,
    ) -> &'static Function {
        let instance = self.state::<Instances>().0.entry((prototype, scope.map(std::ptr::from_ref)));
        instance.or_insert_with(|| Function::new(prototype, scope))
    }

    pub(crate) fn forget_instances(&mut self, survey: &Survey) {
        self.state::<Instances>().0.retain(|_, function| !survey.dooms(function));
    }

    /// Runs a compiled file with the variables, `$this` and scope of the innermost user frame, or as the main script.
    /// The result is undefined if it ends without a `return`.
    pub fn run_script(&mut self, script: &'static Prototype) -> Result<Value> {
        let includer = self.user_frame().map(|includer| includer.frame());
        let scope = includer.and_then(|includer| includer.function().scope);
        // Each run has static variables of its own.
        let has_statics = matches!(&script.body, crate::Body::Code(code) if !code.static_names.is_empty());
        let function = if has_statics { Function::new(script, scope) } else { self.function_in_scope(script, scope) };
        let context = includer.map_or(Value::UNDEFINED, |includer| includer.get(CONTEXT_SLOT));
        self.call(&Callable { callee: function.into(), context }, &[])
    }

    /// Frees a frame's values below `end`, and moves the VM to its caller.
    pub(super) fn pop_frame(&mut self, frame: Frame, end: Slot) -> Link {
        if frame.function().is(crate::FunctionFlags::SCRIPT) {
            self.detach_script(frame);
        }
        self.pop_plain_frame(frame, end)
    }

    /// The same, for a frame that is no script's.
    #[inline(always)]
    pub(super) fn pop_plain_frame(&mut self, frame: Frame, end: Slot) -> Link {
        let link = frame.link();
        for slot in FIRST_LOCAL..end {
            drop_in_turn(frame.take(slot));
        }
        drop_in_turn(frame.take(CALLEE_SLOT));
        drop_in_turn(frame.take(CONTEXT_SLOT));
        (self.machine.frame, self.machine.ip) = (link.caller, link.caller_ip);
        link
    }
}

/// Whether just the arguments for by-reference parameters are references, and there is nothing to warn of.
fn takes_as_they_are(function: &Function, arguments: &[Value]) -> bool {
    let fits = |(position, argument): (usize, &Value)| {
        argument.as_reference().is_some() == (function.runtime.by_reference >> position.min(63) & 1 != 0)
    };
    !function.is(crate::FunctionFlags::WARNING) && arguments.iter().enumerate().all(fits)
}
