//! Preparing calls, and making them: inline, to compiled code, or to a builtin.

use spoor_vm::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, ClassSource, FIRST_LOCAL, Opcode, Operand, ResultUse, Slot};
use spoor_vm::interp::Field::{self, A};
use spoor_vm::interp::site_cache::Word;
use spoor_vm::{Body, Class, Function, FunctionFlags, Modifiers, Passing, Tag, TagSet, layout};

use super::memory::{ENGINE, field};
use super::slots::{Owner, RESULT};
use super::values::Tagged;
use super::{Done, Translator};
use crate::ir::{self, Condition, IntOp, NodeId, Odds, Type, Width};
use crate::osr::{FrameKind, InlinedFrame};
use crate::trace::observation::{Events, MOST_ALTERNATIVES};

impl Translator<'_> {
    /// Ends an op that prepares a call. The callee is in the result's slot.
    pub(super) fn prepared(&mut self, context: Tagged, owner: Owner) -> Done {
        let dest = self.slot_of(self.op().dest)?;
        self.hold(super::slots::DISPLACED, context, owner);
        self.drop_inputs(self.index());
        self.move_slot(RESULT, dest);
        self.move_slot(super::slots::DISPLACED, dest + 1);
        self.proceed()
    }

    pub(super) fn prepared_function(&mut self, function: NodeId, context: Tagged, owner: Owner) -> Done {
        let callee = self.tagged(Tag::Function, function);
        self.hold(RESULT, callee, Owner::Constant);
        self.prepared(context, owner)
    }

    pub(super) fn function_pointer(&mut self, function: &'static Function) -> NodeId {
        self.functions.insert(function.pack() as i64, function);
        self.pointer(function)
    }

    pub(super) fn prepare_function(&mut self) -> Done {
        let (function, context) =
            (self.function_pointer(self.ip().remembered().as_function()?), self.bare(Tag::Undefined));
        // Discarded code runs on in the frames that are in it, so it must notice that a session has replaced the function.
        if self.vm.is_interactive() {
            let site = self.word(self.ip().cache.as_ptr().addr());
            let remembered = self.builder.load(site, field(0, Width::Int, ENGINE));
            self.guard_equal(remembered, self.ip().cache[0].get() as i64);
        }
        self.prepared_function(function, context, Owner::Constant)
    }

    pub(super) fn prepare_method(&mut self) -> Done {
        let (facts, receiver) = (self.facts(), self.lazy_input(A)?);
        let known = self
            .sunk_class(receiver.value.payload)
            .and_then(|class| self.vm.machine.recall::<&Function>(self.ip(), class));
        if let Some(method) = known {
            let method = self.function_pointer(method);
            return self.prepared_function(method, receiver.value, receiver.lender);
        }
        let receiver = self.input(A)?;
        if self.op().b.slot().is_some() {
            return self.prepare_computed_method(receiver);
        } else if let (&[class], [], Some(object)) =
            (facts.classes.as_slice(), facts.callees.as_slice(), receiver.value.payload_if(Tag::Object))
        {
            return self.prepare_static_through(object, class).or_else(|| self.prepare_overloaded(receiver, class));
        }
        let object = receiver
            .value
            .payload_if(Tag::Object)
            .filter(|_| !facts.classes.is_empty() && facts.callees.len() == facts.classes.len())?;
        let (first, scope) = (facts.callees[0], self.frame().function.scope);
        // No subclass can put another in the place of such a method.
        let is_sealed =
            first.modifiers.has(Modifiers::PRIVATE | Modifiers::FINAL) && first.scope == scope && self.is_this(object);
        let answers: Vec<_> =
            facts.classes.iter().zip(&facts.callees).map(|(&class, function)| (class, function.pack())).collect();
        let only = self.function_pointer(first);
        let function = match answers.len() {
            _ if is_sealed => only,
            // Subclasses mostly inherit a method, and then the callee stays known however many there are.
            3.. if facts.callees.iter().all(|&callee| callee == first) && !facts.events.contains(Events::UNUSUAL) => {
                let method = self.find_method(object)?;
                self.guard_equal(method, first.pack() as i64);
                only
            }
            ..=MOST_ALTERNATIVES => self.by_class(object, &answers),
            _ => {
                let method = self.find_method(object)?;
                self.guard(method);
                method
            }
        };
        self.prepared_function(function, receiver.value, receiver.lender)
    }

    /// `$object->method()`, where the method is static, which no site of the interpreter learns.
    fn prepare_static_through(&mut self, object: NodeId, class: &'static Class) -> Done {
        let (name, scope) = (self.frame().code.constant(self.op().b)?.as_string()?, self.frame().function.scope);
        let is_plain = |method: &&Function| method.is_static() && method.is_visible_from(scope);
        let method = class.method_from(&name.lowercase(), scope).filter(is_plain)?;
        self.guard_class(object, class);
        let (method, class) = (self.function_pointer(method), self.pointer(class));
        let context = self.tagged(Tag::Class, class);
        self.prepared_function(method, context, Owner::Constant)
    }

    fn find_method(&mut self, object: NodeId) -> Option<NodeId> {
        let (name, scope) =
            (self.frame().code.constant(self.op().b)?.as_string()?.clone(), self.frame().function.scope);
        Some(self.ask(self.index(), crate::trace::answers::Question::Method { name, scope }, object))
    }

    pub(super) fn prepare_static(&mut self, source: ClassSource) -> Done {
        let (class, own) = (self.site_class(self.index(), source)?, self.frame().base + CONTEXT_SLOT);
        let function = self.vm.machine.recall::<&Function>(self.ip(), class)?;
        let (context, owner) = if function.is_static() {
            let class = if source == ClassSource::Operand { self.pointer(class) } else { self.static_class()? };
            (self.tagged(Tag::Class, class), Owner::Constant)
        } else {
            let this = Some(self.peek_slot(own)).filter(|this| this.is(Tag::Object))?;
            let caller = self.frame().function;
            caller.scope.filter(|scope| scope.is_a(class) && !caller.is(FunctionFlags::CLOSURE))?;
            (this, self.lender(own))
        };
        let function = self.function_pointer(function);
        self.prepared_function(function, context, owner)
    }

    /// Whether the prepared callee in one operand takes by reference the argument whose position is in another.
    fn wants_reference(&mut self, callee_field: Field, callee: Operand, position: Operand) -> Option<NodeId> {
        let position = self.frame().code.constant(position)?.as_int().filter(|&position| position < 63)?;
        let slot = self.slot_of(callee)?;
        // No constructor, or `__call`.
        if self.state.slot(slot).tags().is_within(TagSet::of(&[Tag::Null, Tag::String])) {
            return Some(self.int(0));
        }
        let function = self.callee_function(slot, self.facts().operands[callee_field as usize])?;
        let mask = match self.known_function(function) {
            Some(function) => self.int(function.runtime.by_reference as i64),
            None => self.builder.load(function, field(layout::FUNCTION_BY_REFERENCE, Width::Int, ENGINE)),
        };
        Some(self.builder.binary_with(IntOp::And, mask, 1 << position))
    }

    /// The function that a node is the constant address of.
    pub(super) fn known_function(&self, function: NodeId) -> Option<&'static Function> {
        self.functions.get(&self.builder.graph.constant(function)?).copied()
    }

    pub(super) fn pass_variable(&mut self) -> Done {
        let (op, facts, slot) = (self.op(), self.facts(), self.slot_of(self.op().a)?);
        let by_reference = self.wants_reference(Field::B, op.b, op.c)?;
        if self.builder.graph.constant(by_reference).map_or(facts.events.contains(Events::REFERENCE), |bit| bit != 0) {
            self.guard(by_reference);
            let reference = self.share(slot, facts.references[A as usize])?;
            return self.finish(reference, self.lender(slot));
        }
        self.guard_not(by_reference);
        let input = self.lazy_input(A)?;
        self.finish(input.value, input.lender)
    }

    pub(super) fn jump_if_by_value(&mut self) -> Done {
        let by_reference = self.wants_reference(A, self.op().a, self.op().b)?;
        self.branch(by_reference, false)
    }

    pub(super) fn call(&mut self) -> Done {
        let (op, facts) = (self.op(), self.facts());
        let base = self.slot_of(op.a)?;
        if matches!(op.opcode, Opcode::CallWithArray(_)) && !self.can_unpack(base) {
            return None;
        } else if let Some(function) = self.frame().code.constant(op.b).and_then(|callee| callee.as_function()) {
            return self.call_function(function, base);
        } else if self.state.slot(base + CALLEE_SLOT).tags() == Tag::Null.into() {
            return self.finish_without_result();
        } else if self.state.slot(base + CALLEE_SLOT).tags() == Tag::String.into() {
            return self.call_overloaded(base);
        }
        let function = self.callee_function(base + CALLEE_SLOT, facts.operands[A as usize])?;
        match self.known_function(function) {
            Some(function) => self.call_function(function, base),
            None => self.call_one_of(
                function,
                if facts.callees.len() <= MOST_ALTERNATIVES { &facts.callees } else { &[] },
                base,
            ),
        }
    }

    /// Tells apart the callees that gain by it, and calls any other through its address.
    fn call_one_of(&mut self, function: NodeId, callees: &[&'static Function], base: Slot) -> Done {
        let gains = |callee: &Function| callee.code().is_none() || callee.runtime.needs_care;
        let Some(position) =
            callees.iter().position(|callee| gains(callee) || self.is_worth_telling_apart(callee, base))
        else {
            if self.facts().callees.iter().any(|callee| gains(callee)) {
                self.call_by_step();
                return Some(());
            }
            let needs_care = self.builder.load(function, field(layout::FUNCTION_NEEDS_CARE, Width::Byte, ENGINE));
            self.guard_not(needs_care);
            match self.lay_out_arguments(None, base) {
                Some(count) => self.call_compiled(function, base, count, None),
                None => self.call_by_step(),
            }
            return Some(());
        };
        let is_same = self.builder.compare_with(Condition::Equal, function, callees[position].pack() as i64);
        let call = |translator: &mut Self| {
            translator.call_function(callees[position], base).unwrap_or_else(|| translator.call_by_step())
        };
        if position + 1 == callees.len()
            && self.facts().callees.iter().all(|callee| gains(callee) || self.is_worth_telling_apart(callee, base))
        {
            self.guard(is_same);
            call(self);
        } else {
            self.fork(is_same, Odds::Even, call, |translator| {
                _ = translator.call_one_of(function, &callees[position + 1..], base)
            });
        }
        Some(())
    }

    fn call_function(&mut self, function: &'static Function, base: Slot) -> Done {
        let (op, arguments) = (self.op(), base + FIRST_LOCAL..base + FIRST_LOCAL + self.op().number);
        if function.is(FunctionFlags::WARNING) {
            return None;
        } else if let Opcode::CallWithArray(_) = op.opcode {
            return match function.prototype.body {
                Body::Native(builtin) => self.call_leaf_with_array(function, builtin, base),
                _ => function.code().and_then(|_| self.call_user_function(function, base)),
            };
        }
        for (_, slot) in arguments
            .clone()
            .enumerate()
            .filter(|&(position, _)| function.prototype.passing(position) != Passing::Value)
        {
            self.state.slot(slot).tags().has(Tag::Reference).then(|| self.read_slot(slot, Tag::Reference.into()))?;
        }
        if let Body::Native(builtin) = function.prototype.body {
            let called = builtin
                .twin
                .filter(|_| self.vm.machine.uses_twins)
                .and_then(|twin| self.call_twin(function, twin, base));
            if called.or_else(|| self.call_builtin(function, builtin, arguments)).is_some() {
                return Some(());
            }
        } else {
            function.code()?;
        }
        if op.b != Operand::None {
            let (callee, context) = (self.constant(&function.into()), self.bare(Tag::Undefined));
            self.hold(base + CALLEE_SLOT, callee, Owner::Constant);
            self.hold(base + CONTEXT_SLOT, context, Owner::Constant);
        }
        if function.code().is_none() { self.call_with_frame(base) } else { self.call_user_function(function, base) }
    }

    pub(super) fn call_user_function(&mut self, function: &'static Function, base: Slot) -> Done {
        let count = self.lay_out_arguments(Some(function), base)?;
        self.call_laid_out(function, base, count)
    }

    pub(super) fn call_laid_out(&mut self, function: &'static Function, base: Slot, count: u32) -> Done {
        if self.is_worth_inlining(function, base, count) {
            self.inline(function, base, count, FrameKind::Call)?;
            return self.proceed();
        }
        let address = self.pointer(function);
        self.call_compiled(address, base, count, Some(function));
        Some(())
    }

    fn callee_link(&self, base: Slot, arguments: u32) -> InlinedFrame {
        InlinedFrame { base, caller_base: self.frame().base, caller_ip: self.ip(), kind: FrameKind::Call, arguments }
    }

    /// Builds a builtin's frame, and has its step run it.
    fn call_with_frame(&mut self, base: Slot) -> Done {
        self.flush_frames();
        self.write_link(self.callee_link(base, self.op().number), false);
        self.run_helper_at(crate::trace::helpers::call_native as *const (), base, spoor_vm::interp::Ip::NATIVE);
        self.state.needs_poll = true;
        self.after_call(base, None);
        Some(())
    }

    fn call_compiled(&mut self, function: NodeId, base: Slot, arguments: u32, known: Option<&'static Function>) {
        self.flush_frames();
        self.write_link(self.callee_link(base, arguments), true);
        self.enter_compiled(function, base);
        self.forget_nodes();
        self.after_call(base, known);
    }

    /// Calls a function whose frame is ready.
    pub(super) fn enter_compiled(&mut self, function: NodeId, base: Slot) {
        let (compiled, stub) = (
            self.builder.load(function, field(layout::FUNCTION_COMPILED, Width::Int, ENGINE)),
            self.word(self.context.interpreter_stub),
        );
        let target = self.builder.select(compiled, compiled, stub);
        self.builder.pinned(ir::Op::CallCompiled(base as i32 * layout::VALUE_BYTES), Type::None, &[target]);
    }

    pub(super) fn after_call(&mut self, base: Slot, known: Option<&'static Function>) {
        self.state.slots.truncate(base as usize);
        let by_reference = matches!(
            self.op().opcode,
            Opcode::Call(ResultUse::Reference) | Opcode::CallWithArray(ResultUse::Reference)
        );
        self.assume_in_memory(base, if by_reference { TagSet::ALL } else { known.map_or(TagSet::MIXED, result_tags) });
        self.proceed();
    }
}

/// The tags that a function's result can have.
pub fn result_tags(function: &Function) -> TagSet {
    match &function.prototype.return_type {
        _ if function.is(FunctionFlags::GENERATOR) => Tag::Object.into(),
        // A builtin's type is only a description.
        Some(declared) if declared.flags.is_empty() && function.code().is_some() => {
            declared.tags | if declared.classes.is_empty() { TagSet::EMPTY } else { Tag::Object.into() }
        }
        _ => TagSet::MIXED,
    }
}
