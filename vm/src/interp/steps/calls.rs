//! Calls and returns.

use super::arguments::{IsResult, magic_method};
use super::preparation::function_of;
use super::{A, B, C, Step};
use crate::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, FIRST_LOCAL, Opcode, Operand, ReferenceUse, ResultUse};
use crate::heap::HEAP;
use crate::interp::frame::{Link, NAMED_ARGUMENTS, TO_HOST, TO_INTERPRETER, TO_OPERATOR};
use crate::interp::{Frame, Ip};
use crate::{Array, Callable, Function, FunctionFlags, Passing, Reference, Result, Tag, Value, Vm};

impl Vm {
    /// Gives a result to the caller of a frame that has been popped, and returns what that goes on with.
    #[inline(always)]
    pub fn resume_caller(&mut self, frame: Frame, return_to: usize, result: Value) -> Ip {
        frame.put(0, result);
        match return_to {
            TO_HOST => Ip::RETURN_TO_HOST,
            TO_OPERATOR => {
                self.machine.operator = self.machine.ip;
                Ip::FINISH_OPERATOR
            }
            // Compiled code keeps nothing of its own across a call, so the interpreter can take an interrupt for it.
            address if address != TO_INTERPRETER && !HEAP.is_interrupted() => {
                self.machine.resumption = Some((address, frame));
                Ip::RESUME_COMPILED
            }
            _ => self.machine.ip.next(),
        }
    }
}

impl Step<'_> {
    #[inline(never)]
    pub(super) fn call(&mut self, usage: ResultUse) -> Result<Ip> {
        let (frame, count) = (self.frame.inner(self.ip.slot(A)), self.ip.number());
        let has_references = |function: &Function| {
            let wanted = |position: &u32| function.runtime.by_reference >> position.min(&63) & 1 != 0;
            (0..count).filter(wanted).all(|position| frame.tag(FIRST_LOCAL + position) == Tag::Reference)
        };
        let is_plain = |function: &&Function| {
            !function.is(FunctionFlags::WARNING) && (function.runtime.by_reference == 0 || has_references(function))
        };
        let callable = if self.has(B) {
            let callee = self.raw(B);
            if let Some(function) = callee.as_function().filter(is_plain) {
                return Ok(self.enter_frame(Callable { callee, context: Value::UNDEFINED }, function, count.into()));
            }
            Callable { callee, context: Value::UNDEFINED }
        } else {
            self.take_callable()
        };
        if let Some(function) = callable.target().filter(is_plain) {
            return Ok(self.enter_frame(callable, function, count.into()));
        }
        if let Some(function) = magic_method(&callable).filter(|function| !function.runtime.needs_care) {
            let arguments = frame.take_list(FIRST_LOCAL, count);
            self.vm.make_room(frame, FIRST_LOCAL as usize + 3)?;
            frame.put(FIRST_LOCAL, callable.callee);
            frame.put(FIRST_LOCAL + 1, arguments);
            return Ok(self.enter_frame(Callable { callee: function.into(), context: callable.context }, function, 2));
        }
        let (code, index, first) = (self.code(), self.function().index_of(self.ip), self.ip.slot(A) + FIRST_LOCAL);
        let is_result = |position: usize| code.is_call_result(index, first + position as u32);
        self.call_carefully(callable, frame.take_list(FIRST_LOCAL, count), usage, Some(&is_result))
    }

    #[inline(never)]
    pub(super) fn call_with_array(&mut self, usage: ResultUse) -> Result<Ip> {
        let arguments = self.frame.take(self.ip.slot(A) + FIRST_LOCAL);
        let Some(list) = arguments.as_array() else {
            let given = arguments.value_name();
            let subject = "call_user_func_array(): Argument #2 ($args)";
            return throw!(self.vm, TypeError, "{subject} must be of type array, {given} given");
        };
        let (callable, frame) = (self.take_callable(), self.frame.inner(self.ip.slot(A)));
        if let Some(function) = callable.target().filter(|function| !function.runtime.needs_care && list.is_dense()) {
            self.vm.make_room(frame, FIRST_LOCAL as usize + list.len() + 1)?;
            (0..list.len()).for_each(|position| frame.put(FIRST_LOCAL + position as u32, list.value_at(position)));
            return Ok(self.enter_frame(callable, function, list.len() as u64));
        }
        let (code, index, first) = (self.code(), self.function().index_of(self.ip), self.ip.slot(A) + FIRST_LOCAL);
        let is_result = |position: usize| {
            let op = |index: u32| &code.ops[index as usize];
            let gathering =
                code.gathering_ops.iter().rfind(|&&earlier| earlier < index && op(earlier).a.slot() == Some(first));
            gathering.is_some_and(|&index| {
                position < op(index).number as usize && code.is_call_result(index, first + position as u32)
            })
        };
        self.call_carefully(callable, arguments.into_array().unwrap_or_default(), usage, Some(&is_result))
    }

    fn call_carefully(
        &mut self,
        callable: Callable,
        arguments: Array,
        usage: ResultUse,
        is_result: IsResult<'_>,
    ) -> Result<Ip> {
        let frame = self.frame.inner(self.ip.slot(A));
        if callable.callee.tag() == Tag::Null {
            // A class without a constructor takes any arguments that have no name.
            if let Some(name) = arguments.keys().find_map(|key| Value::from(key).into_string()) {
                return throw!(self.vm, Error, "Unknown named parameter ${name}");
            }
            frame.put(0, Value::NULL);
            return Ok(self.ip.next());
        }
        let is_result = is_result.filter(|_| self.replaced_builtin().is_none());
        let call = self.vm.arrange_call(callable, arguments, is_result)?;
        let (callable, function) = (call.callable.clone(), call.function);
        if usage == ResultUse::Discarded && function.is(FunctionFlags::NO_DISCARD) {
            self.vm.report_discarded_result(function)?;
        }
        self.vm.make_room(frame, FIRST_LOCAL as usize + call.slots())?;
        let arguments = call.fill(frame);
        Ok(self.enter_frame(callable, function, arguments))
    }

    #[inline(always)]
    fn enter_frame(&mut self, mut callable: Callable, mut function: &'static Function, arguments: u64) -> Ip {
        let frame = self.frame.inner(self.ip.slot(A));
        if let Some(twin) =
            function.prototype.twin().filter(|_| self.vm.machine.uses_twins && arguments < NAMED_ARGUMENTS)
            && let Some(twin) = twin
                .hot_callback_in(self.vm, frame, arguments as u32)
                .and_then(|callback| self.vm.twin_for(function, callback))
        {
            (callable, function) = (Callable::function(twin), twin);
        }
        frame.put(CALLEE_SLOT, callable.callee);
        frame.put(CONTEXT_SLOT, callable.context);
        frame.set_link(Link { caller: Some(self.frame), caller_ip: self.ip, return_to: TO_INTERPRETER, arguments });
        self.vm.machine.frame = Some(frame);
        function.linked(self.vm)
    }

    /// The slow way: with a frame, so that the builtin may warn, throw and call back.
    pub(super) fn call_leaf(&mut self) -> Result<Value> {
        let callee = self.code().constants[self.op().number as usize].clone();
        let mut arguments = smallvec::SmallVec::<[Value; 3]>::new();
        for field in [A, B, C] {
            if self.has(field) {
                arguments.push(self.read(field)?);
            }
        }
        self.vm.call(&Callable { callee, context: Value::UNDEFINED }, &arguments)
    }

    fn checked_result(&mut self, value: Value) -> Result<Value> {
        let function = self.function();
        let class = value.as_object().map(crate::Object::class);
        let checked = self.vm.check_return(function, value)?;
        self.learn_accepted(class, function.prototype.return_type.as_ref());
        Ok(checked)
    }

    #[inline(never)]
    pub(super) fn check_return(&mut self) -> Result<Ip> {
        self.compute(|step| {
            let value = if step.has(A) { step.read_or_share(A)? } else { Value::UNDEFINED };
            step.checked_result(value)
        })
    }

    #[inline(never)]
    pub(super) fn return_value(&mut self, checked: bool) -> Result<Ip> {
        let value = self.ip.constant(A).cloned().map_or_else(|| self.read(A), Ok)?;
        let value = if checked { self.checked_result(value)? } else { value };
        Ok(self.leave(value))
    }

    #[inline(never)]
    pub(super) fn return_reference(&mut self) -> Result<Ip> {
        let (reference, link) = (self.raw(A), self.frame.link());
        let is_wanted = link.return_to == TO_HOST
            || matches!(
                link.caller_ip.opcode,
                Opcode::Call(ResultUse::Reference) | Opcode::CallWithArray(ResultUse::Reference)
            );
        if !is_wanted && is_passed_on_by_reference(link) {
            // Compiled code expects a value from such a call, so the interpreter goes on in its place.
            self.frame.set_link(Link { return_to: TO_INTERPRETER, ..link });
            return Ok(self.leave(reference));
        }
        Ok(self.leave(if is_wanted { reference } else { reference.into_dereferenced() }))
    }

    fn leave(&mut self, result: Value) -> Ip {
        self.vm.offer_sample(|| Some(self.frame));
        let link = self.vm.pop_frame(self.frame, self.code().first_temp());
        if link.is_from_loop() {
            return self.vm.return_to_loop(link, result.into_dereferenced());
        }
        self.vm.resume_caller(self.frame, link.return_to, result)
    }

    pub(super) fn require_reference(&mut self, usage: ReferenceUse) -> Result<Value> {
        let value = self.read_or_share(A)?;
        if value.as_reference().is_some() {
            return Ok(value);
        }
        let complaint = match usage {
            ReferenceUse::Assign => "Only variables should be assigned by reference",
            ReferenceUse::Return => "Only variable references should be returned by reference",
            ReferenceUse::Yield => "Only variable references should be yielded by reference",
            ReferenceUse::List => "Attempting to set reference to non referenceable value",
        };
        notice!(self.vm, "{complaint}")?;
        // Binding to a value just assigns it.
        Ok(if usage == ReferenceUse::Assign { value } else { Reference::new(value).into() })
    }
}

/// Whether a call's result is an argument for a by-reference parameter, of a callee that was found only at run time.
fn is_passed_on_by_reference(link: Link) -> bool {
    let Some((caller, code)) = link.caller.and_then(|caller| Some((caller, caller.code()?))) else { return false };
    let (index, result) = (caller.function().index_of(link.caller_ip), link.caller_ip.slot(A));
    let Some((user, first)) = code.consumer(index, result).and_then(|op| Some((op, op.a.slot()?))) else {
        return false;
    };
    let (base, which) = match user.opcode {
        Opcode::Call(_) if user.b == Operand::None => (first, i64::from(result - first - FIRST_LOCAL).into()),
        _ if code.gathering_ops.iter().any(|&index| std::ptr::eq(&code.ops[index as usize], user)) => {
            let (position, keys) = ((result - first) as usize, code.constant(user.b).and_then(Value::as_array));
            (first - FIRST_LOCAL, keys.map_or(position.into(), |keys| keys.key_at(position).into()))
        }
        Opcode::AddArgument => {
            let position = || caller.get(first).as_array().map_or(0, Array::len).into();
            (first - FIRST_LOCAL, code.constant(user.c).map_or_else(position, Value::clone))
        }
        _ => return false,
    };
    function_of(caller.get(base + CALLEE_SLOT)).is_some_and(|function| function.passing_of(&which) != Passing::Value)
}
