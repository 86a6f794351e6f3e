//! Inlining generators in the loops that resume them.
//!
//! An inlined generator's locals stay in its saved frame, so resuming it copies nothing but the few temporaries that are
//! live. They are copied onto the stack only for what expects them there: an exit, a step or a call. The slot below the
//! frame holds the generator's address meanwhile.

use spoor_vm::bytecode::{CALLEE_SLOT, FIRST_LOCAL, Opcode, Operand, Slot};
use spoor_vm::interp::Field::{A, B};
use spoor_vm::interp::Ip;
use spoor_vm::interp::generator::{State, position, saved};
use spoor_vm::{ClassFlags, Function, FunctionFlags, Tag, TagSet, layout};

use super::flow::Edge;
use super::memory::{COUNTS, Cell, ENGINE, FRAME, field, helper};
use super::operands::Input;
use super::slots::{Content, DISPLACED, Owner, RESULT, SlotState};
use super::values::{Tagged, UNCOUNTED};
use super::{Activation, Done, Translator};
use crate::Pass;
use crate::ir::{Access, Condition, IntOp, NodeId, Odds, Width};
use crate::osr::{FrameKind, InlinedFrame};
use crate::trace::observation::{Events, MOST_ALTERNATIVES};

const STATE: Access = field(layout::GENERATOR_STATE, Width::Byte, ENGINE);
const IP: Access = field(layout::GENERATOR_IP, Width::Int, ENGINE);
const SAVED_FRAME: Access = field(layout::GENERATOR_FRAME, Width::Int, ENGINE);
const ADVANCED: Access = field(layout::GENERATOR_ADVANCED, Width::Byte, ENGINE);
const NEXT_KEY: Access = field(layout::GENERATOR_NEXT_KEY, Width::Int, ENGINE);

/// Past this size, generators are resumed by the step.
const NODES_TO_RESUME_IN: usize = 4000;
const MOST_RESUMED_OPS: usize = 200;

impl Translator<'_> {
    pub(super) fn make_generator(&mut self) -> Done {
        let (base, first_temp) = (self.frame().base, self.frame().code.first_temp());
        self.forget_dead_locals();
        (base + CALLEE_SLOT..base + first_temp).for_each(|slot| self.flush(slot));
        self.unlinked_frames()
            .pop_if(|frame| frame.base == base)
            .into_iter()
            .for_each(|frame| self.write_link(frame, false));
        let (frame, ip) = (self.frame_address(base), self.word(self.ip().address()));
        let generator = helper!(self, make_generator(self.vm_pointer(), frame, ip), FRAME);
        for slot in base + CALLEE_SLOT..base + first_temp {
            self.change_lender(slot, Owner::Heap);
            *self.slot_mut(slot) = SlotState::EMPTY;
        }
        let generator = self.tagged(Tag::Object, generator);
        self.return_input(Input { value: generator, lender: Owner::Itself })
    }

    /// Whether the subject of the current op's loop is a generator. It is guarded to be one if it always has been.
    pub(super) fn generator_subject(&mut self, first: Slot) -> Option<NodeId> {
        let (facts, &[class]) = (self.facts(), self.facts().classes.as_slice()) else { return None };
        let is_generator = class.is(ClassFlags::GENERATOR) && facts.operands[A as usize].has(Tag::Object);
        let possible = self.state.slot(first).tags();
        if !is_generator
            || !(possible & facts.operands[A as usize]).is_within(Tag::Object.into())
            || !possible.has(Tag::Object)
        {
            return None;
        }
        let object = self.read_slot(first, Tag::Object.into()).payload;
        self.guard_class(object, class);
        Some(object)
    }

    pub(super) fn iterate_generator(&mut self, object: NodeId, first: Slot, when: bool) -> Done {
        let (index, facts, base) = (self.index(), self.facts(), self.frame().base + self.frame().code.frame_slots + 1);
        let inlined: Vec<_> =
            facts.resumptions.iter().filter(|(function, _)| self.is_worth_resuming(function, base)).collect();
        if inlined.is_empty() || facts.resumptions.len() > MOST_ALTERNATIVES {
            return None;
        }
        let is_delegated = facts.events.contains(Events::DELEGATED);
        let has_other_ways =
            is_delegated || facts.events.contains(Events::UNUSUAL) || inlined.len() < facts.resumptions.len();
        let at = self.read_slot(first + 1, Tag::Int.into());
        self.guard_equal(at.payload, position::NEXT as i64);
        let subject = self.builder.load(object, Cell::in_object(object, 0).payload(Width::Int));
        let generator = if is_delegated { helper!(self, innermost_generator(subject), COUNTS) } else { subject };
        self.state.needs_poll |= is_delegated;

        let (state, ip) = (self.builder.load(generator, STATE), self.builder.load(generator, IP));
        let is_suspended = self.builder.compare_with(Condition::Equal, state, State::Suspended as i64);
        let (mut yields, mut ends, mut others) = (Vec::new(), Vec::new(), Vec::new());
        let mut require = |translator: &mut Self, condition: NodeId, then: &mut dyn FnMut(&mut Self)| {
            if !has_other_ways {
                translator.guard(condition);
                return then(translator);
            }
            translator.fork(condition, Odds::Likely, then, |translator| others.extend(translator.take_edge()));
        };
        let mut remaining = None;
        require(self, is_suspended, &mut |translator| remaining = translator.take_edge());
        for (number, &&(function, at)) in inlined.iter().enumerate() {
            let Some(edge) = remaining.take() else { break };
            self.resume(edge);
            let is_there = self.builder.compare_with(Condition::Equal, ip, at.address() as i64);
            let mut resume = |translator: &mut Self| {
                let (yielded, ended) = translator.resume_inline(subject, generator, function, at, first);
                yields.extend(yielded);
                ends.extend(ended);
            };
            if number + 1 == inlined.len() {
                require(self, is_there, &mut resume);
            } else {
                self.fork(is_there, Odds::Even, resume, |translator| remaining = translator.take_edge());
            }
        }

        let [with_value, without] = if when { [self.op().number, index + 1] } else { [index + 1, self.op().number] };
        self.merge(yields);
        if self.builder.control.is_some() {
            self.take_yielded(first, with_value);
        }
        self.merge(ends);
        if is_delegated {
            // The generator that it was yielding from goes on, once the destructors of this one's variables have run.
            self.poll(index);
            others.extend(self.take_edge());
        }
        self.go_to(without);
        self.merge(others);
        if self.builder.control.is_some() {
            self.fall_back();
        }
        Some(())
    }

    fn is_worth_resuming(&self, function: &'static Function, base: Slot) -> bool {
        let recursion = self.frames.iter().filter(|frame| frame.function == function).count();
        Pass::Generators.is_on()
            && !function.is(FunctionFlags::RETURNS_REFERENCE)
            && self.has_room_to_inline(function, base)
            && recursion == 0
            && self.builder.graph.size() < NODES_TO_RESUME_IN
            && self.recorded_ops(function) <= MOST_RESUMED_OPS
    }

    /// Returns the edges on which the generator has yielded, and those on which it has returned.
    fn resume_inline(
        &mut self,
        subject: NodeId,
        generator: NodeId,
        function: &'static Function,
        at: Ip,
        first: Slot,
    ) -> (Vec<Edge>, Vec<Edge>) {
        let (base, index) = (self.frame().base + self.frame().code.frame_slots + 1, function.index_of(at));
        let Some(callee) = Activation::new(self.context, function, base, 0, self.callee_identity(at)) else {
            return Default::default();
        };
        let (running, advanced) = (self.int(State::Running as u8), self.int(1));
        self.builder.store(generator, STATE, running);
        self.builder.store(subject, ADVANCED, advanced);
        let (yielded, address) = (self.constant(&position::YIELDED.into()), self.tagged(Tag::Int, generator));
        self.hold(first + 1, yielded, Owner::Constant);
        *self.slot_mut(base - 1) = SlotState::EMPTY;
        self.hold(base - 1, address, Owner::Constant);

        let flow = self.within_callee(Activation { kind: FrameKind::Generator, index, ..callee }, |translator| {
            translator.describe_header();
            let (code, sent) = (translator.frame().code, translator.op().dest.slot());
            (FIRST_LOCAL..code.first_temp()).for_each(|slot| translator.assume_in_memory(base + slot, TagSet::ALL));
            for slot in code.live_temps(index + 1).iter() {
                let cell = translator.saved_cell(base, slot);
                let value = if Some(slot) == sent {
                    translator.bare(Tag::Null)
                } else {
                    translator.load_value(cell, TagSet::ALL, TagSet::ALL)
                };
                *translator.slot_mut(base + slot) = SlotState::EMPTY;
                translator.hold(base + slot, value, Owner::Itself);
            }
            translator.go_to(index + 1);
            translator.translate_from(index + 1);
        });
        (flow.returns, flow.generator_ends)
    }

    /// The address of the generator whose frame is inlined at `base`. It leaves the slots alone.
    fn generator_at(&mut self, base: Slot) -> NodeId {
        if let Content::Held { value, .. } = self.state.slot(base - 1).content {
            return value.payload;
        }
        let cell = self.stack_cell(base - 1);
        self.builder.load(cell.address, cell.payload(Width::Int))
    }

    pub(super) fn saved_cell(&mut self, base: Slot, slot: Slot) -> Cell {
        let generator = self.generator_at(base);
        Cell {
            address: self.builder.load(generator, SAVED_FRAME),
            offset: slot as i32 * layout::VALUE_BYTES,
            aliases: [FRAME; 2],
        }
    }

    /// The base of the inlined generator that keeps a slot in its saved frame.
    pub(super) fn generator_keeping(&self, slot: Slot) -> Option<Slot> {
        let frame = self.frames.iter().rfind(|frame| frame.base <= slot).filter(|frame| frame.is_generator())?;
        (CALLEE_SLOT..frame.code.first_temp()).contains(&(slot - frame.base)).then_some(frame.base)
    }

    /// Copies an inlined generator's locals onto the stack, and links its frame.
    pub(super) fn place_generator(&mut self, InlinedFrame { base, caller_base, caller_ip, .. }: InlinedFrame) {
        let (frame, caller) = (self.frame_address(base), self.frame_address(caller_base));
        helper!(self, place_generator(self.generator_at(base), frame, caller, self.word(caller_ip.address())), FRAME);
    }

    /// A step may have changed a slot on the stack, which is not its home.
    pub(super) fn save_if_kept(&mut self, slot: Slot) {
        if self.generator_keeping(slot).is_some() {
            let (from, to) = (self.stack_cell(slot), self.frame_cell(slot));
            let value = self.load_value(from, TagSet::ALL, TagSet::ALL);
            self.store_value(to, value, TagSet::ALL);
        }
    }

    /// Ends on an edge with the value in `RESULT` and the key in `DISPLACED`, both borrowed from the generator.
    pub(super) fn yield_value(&mut self) -> Done {
        let (index, op, base) = (self.index(), self.op(), self.frame().base);
        let generator = self.frame().is_generator().then(|| self.generator_at(base))?;
        let key = if op.b == Operand::None { None } else { Some(self.input(B)?) };
        let value = self.input(A)?;
        let [old_value, old_key] = [(saved::VALUE, A), (saved::KEY, B)].map(|(slot, field)| {
            let (cell, ops) = (self.saved_cell(base, slot), (0..).zip(&self.frame().code.ops));
            let yields = ops.filter(|(_, op)| matches!(op.opcode, Opcode::Yield | Opcode::YieldFrom));
            let wanted = yields.fold(UNCOUNTED, |tags, (index, op)| match op.opcode {
                Opcode::Yield => tags | self.facts_at(index).operands[field as usize],
                _ => TagSet::ALL,
            });
            (cell, self.load_value(cell, TagSet::MIXED, wanted))
        });

        let next_key = self.builder.load(generator, NEXT_KEY);
        let (key, key_lender) =
            key.map_or((self.tagged(Tag::Int, next_key), Owner::Constant), |key| (key.value, key.lender));
        self.count_key(generator, key, next_key);
        self.hold(RESULT, value.value, value.lender);
        self.hold(DISPLACED, key, key_lender);
        self.drop_inputs(index);
        self.move_to(index + 1);
        self.save_frame(op.number);
        let (suspended, ip) = (self.int(State::Suspended as u8), self.word(self.frame().ip_at(index).address()));
        self.builder.store(generator, STATE, suspended);
        self.builder.store(generator, IP, ip);
        for (slot, (cell, old)) in [(RESULT, old_value), (DISPLACED, old_key)] {
            self.own(slot);
            let new = self.slot_value(slot);
            self.overwrite(cell, old, slot);
            self.hold(slot, new, Owner::Heap);
        }
        self.leave_callee(base - 1);
        let edge = self.take_edge();
        self.flow.returns.extend(edge);
        // The op's other cases are translated next.
        self.move_to(index);
        Some(())
    }

    /// An int key is not used again for a `yield` that has none.
    fn count_key(&mut self, generator: NodeId, key: Tagged, next_key: NodeId) {
        let is_int = self.has_tag(key, Tag::Int);
        self.when(is_int, Odds::Even, |translator| {
            let after = translator.builder.binary_with(IntOp::Add, key.payload, 1);
            let is_later = translator.builder.compare(Condition::Less, next_key, after);
            let next_key = translator.builder.select(is_later, after, next_key);
            translator.builder.store(generator, NEXT_KEY, next_key);
        });
    }

    /// Brings the saved frame up to date. Its temporaries end before `end`.
    fn save_frame(&mut self, end: Slot) {
        let (base, code) = (self.frame().base, self.frame().code);
        self.forget_dead_locals();
        for slot in [RESULT, DISPLACED] {
            if matches!(self.state.slot(slot).owner(), Owner::Slot(lender) if lender >= base) {
                self.own(slot);
            }
        }
        for slot in code.live_temps(self.index()).iter().filter(|&slot| slot < end) {
            let (value, cell) = (self.slot_value(base + slot), self.saved_cell(base, slot));
            self.own(base + slot);
            self.store_value(cell, value, TagSet::ALL);
        }
        (CALLEE_SLOT..code.first_temp()).for_each(|slot| self.flush(base + slot));
    }

    /// Finishes the loop's op. From here an exit has the interpreter fetch what was yielded.
    fn take_yielded(&mut self, first: Slot, next: u32) {
        self.snapshot = None;
        if self.guard_destination().is_none() {
            [RESULT, DISPLACED].into_iter().for_each(|slot| self.drop_temp(slot));
            return self.fall_back();
        }
        let (key, position) = (self.slot_value(DISPLACED), self.constant(&position::NEXT.into()));
        self.drop_temp(DISPLACED);
        self.hold(first + 1, position, Owner::Constant);
        self.move_slot(first + 2, DISPLACED);
        self.hold(first + 2, key, Owner::Heap);
        self.drop_slot(DISPLACED);
        self.store_result(self.index());
        self.go_to(next);
    }

    /// The step of an inlined generator's `return` has popped its frame, and moved the loop on.
    pub(super) fn end_generator(&mut self) {
        let (base, caller) = (self.frame().base, &self.frames[self.frames.len() - 2]);
        let first = caller.base + caller.code.ops[caller.index as usize].a.slot().unwrap_or_default();
        self.leave_callee(base - 1);
        self.assume_in_memory(first + 1, Tag::Int.into());
        self.state.needs_poll = true;
        let edge = self.take_edge();
        self.flow.generator_ends.extend(edge);
    }
}
