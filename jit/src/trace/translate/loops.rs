//! Loops.
//!
//! The header's state must be settled before the body shows what it does to it. So the translator guesses that nothing
//! changes, and where the back edge proves it wrong, it learns a wider shape for that slot and starts again.
//!
//! An innermost loop has its first round peeled. That round does the guards and loads that turn out invariant, leaves the
//! slots in their steady types, and shows which of them change.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use spoor_vm::bytecode::{Opcode, Operand, Slot};
use spoor_vm::interp::Field::Dest;
use spoor_vm::{Tag, TagSet};

use super::Translator;
use super::merges::{Form, Shape, same_nodes};
use super::slots::{Content, SlotState, State};
use super::values::Tagged;
use crate::ir::NodeId;
use crate::osr::Reason;

/// A longer loop is not peeled: it has too little to gain for the code that it would double.
const MOST_PEELED_OPS: usize = 250;

/// What earlier attempts have learnt, by activation and header.
#[derive(Default)]
pub struct Lessons {
    shapes: HashMap<(u64, u32, Slot), Shape>,
    /// The loops in which a value that was sunk at the header was allocated.
    escapes: HashSet<(u64, u32)>,
}

impl Translator<'_> {
    pub(super) fn translate_loop(&mut self, header: u32, end: u32) {
        // Only `goto` leads into the middle.
        let entry = self.take_edge();
        self.leave_at_pending(header + 1..=end);
        self.move_to(header);
        let Some(entry) = entry else { return };
        self.resume(entry);
        self.forget_dead_locals();
        let is_innermost = !self.frame().outline.has_loop_within(header + 1..=end);
        let resumes = |index: u32| !self.facts_at(index).resumptions.is_empty();
        // Each generator in a pipeline would double the code of those before it.
        let is_in_pipeline = self.frame().is_generator() || (header..=end).any(resumes);
        let is_peeled = is_innermost
            && !is_in_pipeline
            && crate::Pass::Peel.is_on()
            && (header..=end).filter(|&index| self.has_run(index)).count() <= MOST_PEELED_OPS;
        if is_peeled {
            self.load_accumulators(header, end);
        }
        let before = self.state.clone();
        if is_peeled {
            self.translate_round(header, end, 1);
        }
        if self.builder.control.is_none() {
            return;
        }
        // Only a peeled round can have shown that a value does not escape in the body.
        let keeps_sunk = is_peeled && !self.lessons.escapes.contains(&(self.frame().identity, header));
        let must_allocate = |translator: &Self| {
            let has_lesson =
                |slot: Slot| translator.lessons.shapes.contains_key(&(translator.frame().identity, header, slot));
            translator.state.sunk_holders().map(|(slot, _)| slot).find(|&slot| !keeps_sunk || has_lesson(slot))
        };
        while let Some(slot) = must_allocate(self) {
            self.materialize(slot);
        }
        let shapes: Vec<(Slot, Shape)> =
            self.state.all().map(|(slot, _)| (slot, self.header_shape(header, slot, before.slot(slot)))).collect();
        shapes.iter().for_each(|&(slot, shape)| self.conform(slot, shape));
        let Some(node) = self.builder.open_loop() else { return };
        shapes.iter().filter(|(_, shape)| shape.form == Form::Phi).for_each(|&(slot, _)| self.make_phis(node, slot));
        let at_header = self.state.clone();
        self.poll(header);
        self.translate_round(header, end, 2);
        self.close_loop(node, header, &shapes, &at_header);
    }

    /// Loads the scalars that a loop assigns to. One that only some rounds touch would else stay in memory, and keep its
    /// branch from becoming a choice.
    fn load_accumulators(&mut self, header: u32, end: u32) {
        let mut seen = BTreeMap::<Slot, TagSet>::new();
        for index in (header..=end).filter(|&index| self.has_run(index)) {
            let (op, facts) = (self.op_at(index), self.facts_at(index));
            let is_lone_action = matches!(op.opcode, Opcode::Act(_));
            if let Operand::Local(slot) = if is_lone_action { op.a } else { op.dest } {
                let is_plain = facts.references[Dest as usize].expected() == Some(false);
                *seen.entry(self.frame().base + slot).or_default() |=
                    if is_plain { facts.operands[Dest as usize] } else { TagSet::ALL };
            }
        }
        let (frame, state) = (self.frame(), &self.state);
        seen.retain(|&slot, tags| {
            matches!(tags.single(), Some(Tag::Int | Tag::Float | Tag::Bool))
                && state.slot(slot).content == Content::Memory
                && state.slot(slot).stored.overlaps(*tags)
                && !frame.outline.is_dead(header, slot - frame.base)
        });
        if !seen.is_empty() && !self.context.observations.of(frame.ip_at(header + 1)).starts_otherwise {
            // An exit to the header would only lead back here.
            self.snapshot = Some(self.take_snapshot(Reason::Start, header + 1));
            seen.into_iter().for_each(|(slot, tags)| _ = self.read_slot(slot, tags));
            self.snapshot = None;
        }
    }

    /// Translates the body, and goes on from its back edges.
    fn translate_round(&mut self, header: u32, end: u32, round: u64) {
        let depth = self.frames.len() - 1;
        let identity = self.frames[depth].identity;
        self.frames[depth].identity = identity.wrapping_mul(31).wrapping_add(round);
        self.translate_op();
        self.translate_ops(header + 1..=end);
        self.leave_at_pending(header + 1..=end);
        self.frames[depth].identity = identity;
        self.arrive_at(header);
        self.forget_dead_locals();
    }

    fn header_shape(&self, header: u32, slot: Slot, before_peeling: SlotState) -> Shape {
        let state = self.state.slot(slot);
        let has_changed =
            matches!(state.content, Content::Held { is_dirty: true, .. }) && !same_nodes(state, before_peeling);
        let is_constant = state.value().is_some_and(|value| self.builder.graph.constant(value.payload).is_some());
        let shape = if has_changed && !is_constant { Shape::of(state).varying() } else { Shape::of(state) };
        self.lessons.shapes.get(&(self.frame().identity, header, slot)).map_or(shape, |&lesson| shape.join(lesson))
    }

    fn make_phis(&mut self, header: NodeId, slot: Slot) {
        let Content::Held { value, owner, is_dirty } = self.state.slot(slot).content else { return };
        let tag = if value.tags.single().is_some() { value.tag } else { self.builder.loop_phi(header, value.tag) };
        let value = Tagged { payload: self.builder.loop_phi(header, value.payload), tag, tags: value.tags };
        self.slot_mut(slot).content = Content::Held { value, owner, is_dirty };
    }

    fn close_loop(&mut self, node: NodeId, header: u32, shapes: &[(Slot, Shape)], at_header: &State) {
        if self.builder.control.is_none() {
            return;
        }
        self.state.rename_like(at_header);
        while let Some(slot) = self.state.sunk_unlike(at_header) {
            self.materialize(slot);
        }
        if at_header.sunk_unlike(&self.state).is_some() {
            self.lessons.escapes.insert((self.frame().identity, header));
            (self.must_restart, self.builder.control) = (true, None);
            return;
        }
        for &(slot, shape) in shapes {
            let state = self.state.slot(slot);
            let is_loadable = shape.form == Form::Phi && state.tags().is_within(shape.tags);
            let varies =
                if state.content == Content::Memory { is_loadable } else { !same_nodes(state, at_header.slot(slot)) };
            let needed = shape.join(if varies { Shape::of(state).varying() } else { Shape::of(state) });
            if needed != shape {
                self.lessons.shapes.insert((self.frame().identity, header, slot), needed);
                self.must_restart = true;
            }
        }
        if !self.must_restart {
            shapes.iter().for_each(|&(slot, shape)| self.conform(slot, shape));
        }
        let Some(control) = self.builder.control.take().filter(|_| !self.must_restart) else { return };
        self.builder.graph.append_input(node, control);
        for &(slot, _) in shapes.iter().filter(|(_, shape)| shape.form == Form::Phi) {
            if let (Content::Held { value: phi, .. }, Content::Held { value, .. }) =
                (at_header.slot(slot).content, self.state.slot(slot).content)
            {
                self.builder.graph.append_input(phi.payload, value.payload);
                if phi.tags.single().is_none() {
                    self.builder.graph.append_input(phi.tag, value.tag);
                }
            }
        }
    }
}
