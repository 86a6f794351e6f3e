//! The start of a call, in the callee's frame.

use super::{A, Step};
use crate::bytecode::{CALLEE_SLOT, FIRST_LOCAL, Slot};
use crate::interp::frame::NAMED_ARGUMENTS;
use crate::interp::{Frame, Ip};
use crate::value::array::Kind;
use crate::{Array, Class, FunctionFlags, KeyRef, Result, Type, Value, Vm, closure_slot};

/// The slot after a builtin's arguments.
#[inline(always)]
pub fn end_of_arguments(frame: Frame) -> Slot {
    FIRST_LOCAL + frame.argument_count() + u32::from(frame.link().arguments & NAMED_ARGUMENTS != 0)
}

#[inline(never)]
pub fn run_builtin(vm: &mut Vm, frame: Frame) -> Result<Ip> {
    let function = frame.function();
    let Some(builtin) = function.runtime.builtin else {
        return throw!(vm, Error, "Cannot call abstract method {}()", function.qualified_name());
    };
    vm.offer_sample(|| frame.link().caller);
    let result = frame.with_row(FIRST_LOCAL, frame.argument_count(), |arguments| (builtin.entry)(vm, arguments))?;
    vm.offer_sample(|| Some(frame));
    if frame.link().arguments & NAMED_ARGUMENTS != 0 && vm.take_named_arguments().is_some() {
        return throw!(
            vm,
            ArgumentCountError,
            "{}() does not accept unknown named parameters",
            function.qualified_name()
        );
    }
    let link = vm.pop_plain_frame(frame, FIRST_LOCAL + frame.argument_count());
    Ok(vm.resume_caller(frame, link.return_to, result))
}

impl Step<'_> {
    pub(super) fn link(&mut self) -> Result<Ip> {
        Ok(self.frame.code().map_or(Ip::NATIVE, |_| self.function().linked(self.vm)))
    }

    #[inline(never)]
    pub(super) fn enter(&mut self) -> Result<Ip> {
        let (frame, function, code) = (self.frame, self.function(), self.code());
        let old_limit = self.vm.machine.stack_limit;
        self.vm.make_room(frame, code.frame_slots as usize)?;
        let (passed, fixed) = (frame.argument_count(), function.fixed_parameters());
        let is_variadic = function.prototype.variadic().is_some();
        let rest = is_variadic.then(|| self.take_extra_arguments(fixed));
        if passed > fixed && !is_variadic {
            let mut list = Array::list_of(Kind::Mixed, (1 + passed - fixed) as usize);
            list.push(frame.take(CALLEE_SLOT));
            (FIRST_LOCAL + fixed..FIRST_LOCAL + passed)
                .for_each(|slot| _ = list.push(frame.take(slot).into_dereferenced()));
            frame.put(CALLEE_SLOT, list);
        }
        (FIRST_LOCAL + passed.min(fixed)..code.first_temp()).for_each(|slot| frame.put(slot, Value::UNDEFINED));
        rest.into_iter().for_each(|rest| frame.put(FIRST_LOCAL + fixed, rest));
        if function.is(FunctionFlags::SCRIPT) {
            self.vm.attach_script(frame);
        }
        if (passed as usize) < function.prototype.required_parameters {
            return self.refuse_too_few(passed);
        } else if self.vm.machine.stack_limit != old_limit {
            self.vm.check_nested_callbacks()?;
        }
        Ok(self.ip.next())
    }

    fn take_extra_arguments(&mut self, fixed: u32) -> Array {
        let named = self.vm.take_named_arguments();
        let mut rest = self.frame.take_list(FIRST_LOCAL + fixed, self.frame.argument_count().saturating_sub(fixed));
        if let Some(named) = named {
            named
                .positions()
                .for_each(|position| _ = rest.insert(named.key_at(position), Value::clone(&named.peek(position))));
        }
        rest
    }

    #[cold]
    fn refuse_too_few(&mut self, passed: u32) -> Result<Ip> {
        let function = self.function();
        if !function.is(FunctionFlags::INTERNAL) {
            for position in 0..passed {
                self.vm.check_argument(function, position as usize, self.frame.get(FIRST_LOCAL + position))?;
            }
        }
        let (name, required) = (function.qualified_name(), function.prototype.required_parameters);
        let is_exact = required == function.fixed_parameters() as usize;
        let bound = if is_exact { "exactly" } else { "at least" };
        if function.is(FunctionFlags::INTERNAL) {
            let bound = if function.prototype.variadic().is_some() { "at least" } else { bound };
            let plural = if required == 1 { "" } else { "s" };
            return throw!(
                self.vm,
                ArgumentCountError,
                "{name}() expects {bound} {required} argument{plural}, {passed} given"
            );
        }
        let caller = self.vm.frames().nth(1).filter(|caller| !caller.function().is(FunctionFlags::INTERNAL));
        let place = caller.map(|caller| format!(" in {} on line {}", caller.function().prototype.file, caller.line()));
        let place = place.unwrap_or_default();
        throw!(
            self.vm,
            ArgumentCountError,
            "Too few arguments to function {name}(), {passed} passed{place} and {bound} {required} expected"
        )
    }

    pub(super) fn load_captures(&mut self) -> Result {
        let prototype = self.function().prototype;
        let first = FIRST_LOCAL + prototype.parameters.len() as u32;
        if let Some(closure) = self.frame.callee().into_object() {
            let captures =
                (closure_slot::FIRST_CAPTURE..).take(prototype.captures.len()).map(|slot| closure.slot(slot));
            (first..).zip(captures).for_each(|(slot, value)| self.frame.put(slot, value));
        }
        Ok(())
    }

    pub(super) fn check_argument(&mut self) -> Result {
        let (function, slot, position) = (self.function(), self.ip.slot(A), self.ip.number() as usize);
        let (parameter, value) = (&function.prototype.parameters[position], self.frame.get(slot));
        let mut is_accepted = |argument: &Value| match (&parameter.declared_type, argument.as_object()) {
            (None, _) => argument.as_reference().is_none(),
            (Some(declared), None) => declared.tags.has(argument.tag()),
            (Some(declared), Some(object)) => declared.always_accepts(self.vm, object.class(), function.scope),
        };
        let checked = match value.as_array().filter(|_| parameter.variadic) {
            Some(arguments) if arguments.positions().all(|position| is_accepted(&arguments.peek(position))) => {
                return Ok(());
            }
            Some(arguments) => {
                let mut checked = Array::with_capacity(arguments.len());
                for (offset, index) in arguments.positions().enumerate() {
                    let key = arguments.key_at(index);
                    let offset = if let KeyRef::Int(_) = key { offset } else { 0 };
                    checked.insert(
                        key,
                        self.vm.check_argument(function, position + offset, Value::clone(&arguments.peek(index)))?,
                    );
                }
                checked.into()
            }
            None => {
                let class = value.as_object().map(crate::Object::class);
                let checked = self.vm.check_argument(function, position, value)?;
                self.learn_accepted(class, parameter.declared_type.as_ref());
                checked
            }
        };
        self.frame.replace(slot, checked);
        Ok(())
    }

    /// Has the site let a class through from now on, if its type always will.
    pub(super) fn learn_accepted(&mut self, class: Option<&'static Class>, declared: Option<&Type>) {
        let scope = self.function().scope;
        if let (Some(class), Some(declared)) = (class, declared)
            && declared.always_accepts(self.vm, class, scope)
        {
            self.vm.machine.learn(self.ip, class, true);
        }
    }
}
