//! Entering and leaving frames, the region's own and inlined ones.
//!
//! An inlined frame has its place on the VM stack, but nothing is written there until a step, a call or an exit needs it.

use spoor_vm::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, FIRST_LOCAL, Opcode, ResultUse, Slot};
use spoor_vm::interp::Field::A;
use spoor_vm::interp::Ip;
use spoor_vm::interp::frame::TO_OPERATOR;
use spoor_vm::{Function, FunctionFlags, Passing, Tag, TagSet, layout};

use super::flow::Flow;
use super::memory::{ENGINE, FRAME, field};
use super::operands::Input;
use super::slots::{Owner, RESULT, SlotState};
use super::{Activation, Done, Translator};
use crate::ir::{Condition, IntOp, NodeId, Odds, Op, Width};
use crate::osr::{Blueprint, FrameKind, word};
use crate::trace::outline::{LONGEST_INLINED_CODE, MOST_INLINED_OPS};

/// The room above a region's frame that inlined ones may take. The VM stack always has this much to spare.
const INLINED_SLOTS: Slot = spoor_vm::interp::SPARE_SLOTS;
const DEEPEST_INLINING: usize = 6;
/// Past this size only the smallest callees are still inlined.
const NODES_TO_INLINE_IN: usize = 3000;
const SMALLEST_CALLEES: usize = 12;

impl Translator<'_> {
    pub(super) fn has_room_for(&self, end: Slot) -> bool {
        end <= self.frames[0].code.frame_slots + INLINED_SLOTS
    }

    pub(super) fn has_room_to_inline(&self, function: &'static Function, base: Slot) -> bool {
        let Some(code) = function.code().filter(|_| function.runtime.entry.get().opcode == Opcode::Enter) else {
            return false;
        };
        code.extra_variables.is_none()
            && code.ops.len() <= LONGEST_INLINED_CODE
            && self.has_room_for(base + code.frame_slots)
            && self.frames.len() <= DEEPEST_INLINING
            && self.context.inspector.may_inline(function)
    }

    pub(super) fn recorded_ops(&self, function: &Function) -> usize {
        let ips = (0..function.code().map_or(0, |code| code.ops.len() as u32))
            .map(|index| function.runtime.entry.get().skip(index));
        ips.filter(|&ip| self.context.observations.of(ip).runs > 0).count()
    }

    pub(super) fn is_worth_inlining(&self, function: &'static Function, base: Slot, arguments: u32) -> bool {
        let (prototype, arguments) = (function.prototype, arguments as usize);
        let is_result_taken =
            !function.is(FunctionFlags::RETURNS_REFERENCE) || self.op().opcode == Opcode::Call(ResultUse::Reference);
        let is_plain = !function.is(FunctionFlags::SCRIPT)
            && is_result_taken
            && prototype.variadic().is_none_or(|variadic| variadic.passing == Passing::Value)
            && arguments >= prototype.required_parameters;
        let Some(code) = function.code().filter(|_| is_plain && self.has_room_to_inline(function, base)) else {
            return false;
        };
        let recursion = self.frames.iter().filter(|frame| frame.function == function).count();
        let has_loop = self.context.outlines.of(function, code).has_loop_within(0..=u32::MAX);
        let most = match recursion {
            // The call only makes the generator.
            _ if function.is(FunctionFlags::GENERATOR) => usize::MAX,
            _ if self.builder.graph.size() > NODES_TO_INLINE_IN => SMALLEST_CALLEES,
            0 if has_loop => MOST_INLINED_OPS / 3,
            0 => MOST_INLINED_OPS,
            1 if !has_loop => MOST_INLINED_OPS / 4,
            _ => 0,
        };
        (1..=most).contains(&self.recorded_ops(function))
    }

    /// At a site with several callees, those that call on would multiply the graph.
    pub(super) fn is_worth_telling_apart(&self, function: &'static Function, base: Slot) -> bool {
        let calls = |op: &spoor_vm::bytecode::Op| matches!(op.opcode, Opcode::PrepareMethod | Opcode::PrepareValue);
        let is_leaf = function.code().is_some_and(|code| !code.ops.iter().any(calls));
        let arguments = if let Opcode::Call(_) = self.op().opcode { self.op().number } else { u32::MAX };
        (is_leaf || self.facts().callees.len() == 1) && self.is_worth_inlining(function, base, arguments)
    }

    /// For an activation that starts at this instruction, from the current op.
    pub(super) fn callee_identity(&self, start: Ip) -> u64 {
        (self.frame().identity ^ u64::from(self.index()) << 32 ^ start.address() as u64)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// Translates an inlined frame, and returns the edges out of it.
    pub(super) fn within_callee(&mut self, callee: Activation, translate: impl FnOnce(&mut Self)) -> Flow {
        let (last, flow) = (callee.code.ops.len() as u32 - 1, std::mem::take(&mut self.flow));
        self.entered.push(callee.function);
        self.frames.push(callee);
        self.inlined_calls += 1;
        translate(self);
        self.leave_at_pending(0..=last);
        self.frames.pop();
        self.move_to(self.index());
        std::mem::replace(&mut self.flow, flow)
    }

    /// The innermost frame's slots from this one on are no more.
    pub(super) fn leave_callee(&mut self, first: Slot) {
        self.state.slots.truncate(first as usize);
        self.state.linked_frames = self.state.linked_frames.min(self.frames.len() - 2);
    }

    /// Goes on from where the function returns, with its result in the slot `base`.
    pub(super) fn inline(&mut self, function: &'static Function, base: Slot, arguments: u32, kind: FrameKind) -> Done {
        let identity = self.callee_identity(function.runtime.entry.get());
        let callee = Activation { kind, ..Activation::new(self.context, function, base, arguments, identity)? };

        let flow = self.within_callee(callee, |translator| {
            translator.open_inlined_frame();
            translator.go_to(1);
            translator.translate_from(1);
        });
        self.merge(flow.returns);
        Some(())
    }

    /// As `Enter` does, it makes a list of the arguments that no parameter takes by itself.
    fn open_inlined_frame(&mut self) {
        let Activation { function, code, base, arguments, .. } = *self.frame();
        // A step that has prepared the call has not said what the context is.
        self.assume_tags(base + CONTEXT_SLOT, super::flow::context_tags(function));
        let (first, fixed) = (base + FIRST_LOCAL, function.fixed_parameters());
        let (extras, is_variadic) = (first + fixed..first + arguments, function.prototype.variadic().is_some());
        if is_variadic {
            self.gather(RESULT, Blueprint::List, &extras.collect::<Vec<_>>());
        } else if !extras.is_empty() {
            self.gather(RESULT, Blueprint::List, &[base + CALLEE_SLOT].into_iter().chain(extras).collect::<Vec<_>>());
            self.move_slot(RESULT, base + CALLEE_SLOT);
        }
        self.clear_locals(first + arguments.min(fixed)..base + code.first_temp());
        if is_variadic {
            self.move_slot(RESULT, first + fixed);
        }
    }

    fn clear_locals(&mut self, locals: std::ops::Range<Slot>) {
        let undefined = self.bare(Tag::Undefined);
        for slot in locals {
            *self.slot_mut(slot) = SlotState::EMPTY;
            self.hold(slot, undefined, Owner::Constant);
        }
    }

    fn link_word(&mut self, offset: i32) -> NodeId {
        let frame = self.builder.frame();
        self.builder.load(frame, field(offset, Width::Int, FRAME))
    }

    /// Enters the region's own frame. Growing the stack is left to the interpreter.
    pub(super) fn enter(&mut self) -> Done {
        let (function, code) = (self.frame().function, self.frame().code);
        let (required, parameters) =
            (function.prototype.required_parameters as Slot, function.prototype.parameters.len() as Slot);
        if function.prototype.variadic().is_some() || function.is(FunctionFlags::SCRIPT) {
            return None;
        }
        let (passed, vm, end) =
            (self.link_word(layout::LINK_ARGUMENTS), self.vm_pointer(), self.frame_address(code.frame_slots));
        let optional = self.builder.binary_with(IntOp::Subtract, passed, required.into());
        let is_expected = self.builder.compare_with(Condition::BelowOrEqual, optional, (parameters - required).into());
        if required == parameters {
            self.guard_equal(passed, required.into())
        } else {
            self.guard(is_expected)
        }

        let limit = self.builder.load(vm, field(layout::VM_STACK_LIMIT, Width::Int, ENGINE));
        let (fits, snapshot) = (
            self.builder.compare(Condition::BelowOrEqual, end, limit),
            self.take_snapshot(crate::osr::Reason::Interrupt, 0),
        );
        self.builder.guard(fits, true, snapshot);

        for position in 0..parameters {
            let (cell, undefined) = (self.frame_cell(FIRST_LOCAL + position), self.bare(Tag::Undefined));
            let is_missing = if position < required {
                self.int(0)
            } else {
                self.builder.compare_with(Condition::BelowOrEqual, passed, position.into())
            };
            self.when(is_missing, Odds::Even, |translator| translator.store_value(cell, undefined, TagSet::ALL));
            let possible = if function.prototype.passing(position as usize) == Passing::Value {
                TagSet::MIXED
            } else {
                Tag::Reference.into()
            };
            self.assume_in_memory(
                FIRST_LOCAL + position,
                if position < required { possible } else { possible | Tag::Undefined },
            );
        }
        let tags = self.state.slot(CALLEE_SLOT).tags() - Tag::Array;
        self.assume_in_memory(CALLEE_SLOT, tags);
        self.clear_locals(FIRST_LOCAL + parameters..code.first_temp());
        self.state.needs_poll = true;
        self.proceed()
    }

    pub(super) fn check_this(&mut self) -> Done {
        self.lazily(|translator| translator.read_slot(translator.frame().base + CONTEXT_SLOT, Tag::Object.into()));
        self.proceed()
    }

    pub(super) fn check_argument(&mut self) -> Done {
        let (function, slot) = (self.frame().function, self.slot_of(self.op().a)?);
        let parameter = &function.prototype.parameters[self.op().number as usize];
        if parameter.variadic {
            return self.check_variadic(slot, parameter.declared_type.as_ref()?);
        }
        let value = self.lazy_input(A)?.value;
        let is_weak = matches!(self.frames.as_slice(), [.., caller, own] if own.kind == FrameKind::Call && caller.is_weakly_typed());
        let checked =
            self.check_type(self.index(), value, parameter.declared_type.as_ref()?, function.scope, is_weak)?;
        if checked != value {
            self.state
                .slot(slot)
                .tags()
                .is_within(TagSet::NUMBER)
                .then(|| self.hold(slot, checked, Owner::Constant))?;
        }
        self.proceed()
    }

    fn checked_result(&mut self, checked: bool) -> Option<Input> {
        let (function, mut result) = (self.frame().function, self.lazy_input(A)?);
        if let Some(declared) = function.prototype.return_type.as_ref().filter(|_| checked) {
            let is_this = result.value.is(Tag::Object)
                && declared.flags.contains(spoor_vm::types::TypeFlags::STATIC)
                && self.is_this(result.value.payload);
            if !is_this {
                let is_weak = self.frame().is_weakly_typed();
                result.value = self.check_type(self.index(), result.value, declared, function.scope, is_weak)?;
            }
        }
        Some(result)
    }

    pub(super) fn check_return(&mut self) -> Done {
        let result =
            self.checked_result(true).filter(|_| !self.frame().function.is(FunctionFlags::RETURNS_REFERENCE))?;
        self.finish(result.value, result.lender)
    }

    pub(super) fn return_value(&mut self, checked: bool) -> Done {
        let is_plain = !self.frame().function.is(FunctionFlags::SCRIPT | FunctionFlags::GENERATOR);
        let result = self.checked_result(checked).filter(|_| is_plain)?;
        self.return_input(result)
    }

    /// The reference that the current op's operand is, if it has always been one.
    fn reference_input(&mut self) -> Option<Input> {
        let slot = self.slot_of(self.op().a).filter(|_| self.op().a.is_temp())?;
        self.expects_reference(slot, self.facts().references[A as usize])?.then_some(())?;
        Some(Input { value: self.read_slot(slot, Tag::Reference.into()), lender: self.lender(slot) })
    }

    pub(super) fn require_reference(&mut self) -> Done {
        let Input { value, lender } = self.reference_input()?;
        self.finish(value, lender)
    }

    /// Only a call that wants the reference has been inlined.
    pub(super) fn return_reference(&mut self) -> Done {
        let result = (self.frames.len() > 1 && !self.frame().is_generator()).then(|| self.reference_input())??;
        self.return_input(result)
    }

    pub(super) fn return_input(&mut self, result: Input) -> Done {
        let (base, first_temp) = (self.frame().base, self.frame().code.first_temp());
        self.hold(RESULT, result.value, result.lender);
        self.drop_inputs(self.index());
        self.is_freeing_in_turn = true;
        (FIRST_LOCAL..first_temp).chain([CALLEE_SLOT, CONTEXT_SLOT]).for_each(|slot| self.drop_slot(base + slot));
        self.is_freeing_in_turn = false;
        if self.frames.len() == 1 {
            return self.return_from_region();
        }
        self.leave_callee(base);
        self.move_slot(RESULT, base);
        let edge = self.take_edge();
        self.flow.returns.extend(edge);
        Some(())
    }

    /// Goes straight back to compiled code. The interpreter does the rest if it is the caller, or has an interrupt to take.
    fn return_from_region(&mut self) -> Done {
        let (result, return_to) = (self.give_to_heap(RESULT), self.link_word(layout::LINK_RETURN_TO));
        let leave = |translator: &mut Self| {
            let (cell, returned) = (translator.frame_cell(CALLEE_SLOT), translator.word(word::RETURNED));
            translator.store_value(cell, result, TagSet::ALL);
            translator.builder.end(Op::Leave, returned);
        };
        if self.state.needs_poll {
            let is_interrupted = self.is_interrupted();
            self.when(is_interrupted, Odds::Unlikely, leave);
        }
        let is_interpreted = self.builder.compare_with(Condition::BelowOrEqual, return_to, TO_OPERATOR as i64);
        self.when(is_interpreted, Odds::Unlikely, leave);
        let cell = self.frame_cell(0);
        self.store_value(cell, result, TagSet::ALL);
        self.builder.end(Op::TailCall, return_to);
        Some(())
    }
}
