//! The order in which ops are translated, and the edges between them.
//!
//! The compiler lays code out so that all jumps lead forwards, except to a loop's header. So ops can be taken in order, each
//! after all the edges into it have been made.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use spoor_vm::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, FIRST_LOCAL, Opcode};
use spoor_vm::{Function, FunctionFlags, Tag, TagSet};

use super::slots::State;
use super::{Done, Translator};
use crate::ir::{NodeId, Odds};
use crate::osr::Reason;

pub struct Edge {
    pub control: NodeId,
    pub state: State,
}

#[derive(Default)]
pub struct Flow {
    /// By the op that they lead to.
    pub pending: BTreeMap<u32, Vec<Edge>>,
    /// Those out of an inlined frame, which for a generator are its `yield`s.
    pub returns: Vec<Edge>,
    pub generator_ends: Vec<Edge>,
}

impl Translator<'_> {
    pub(super) fn region(&mut self, anchor: u32) {
        self.describe_entry(anchor);
        self.move_to(anchor);
        let (last, outline) = (self.frame().code.ops.len() as u32 - 1, self.frame().outline.clone());
        self.go_to(anchor);
        match outline.loop_end(anchor).filter(|_| !self.context.covers_function) {
            Some(end) => self.translate_ops(anchor..=end),
            None => self.translate_from(anchor),
        }
        self.leave_at_pending(0..=last);
    }

    /// Translates all that follows an op. Each loop around it is finished for this round, and then entered at its header,
    /// which keeps the graph reducible.
    pub(super) fn translate_from(&mut self, start: u32) {
        let (mut from, last) = (start, self.frame().code.ops.len() as u32 - 1);
        for (header, end) in self.frame().outline.loops_around(start) {
            self.translate_ops(from..=end);
            self.translate_ops(header..=end);
            from = end + 1;
        }
        self.translate_ops(from..=last);
    }

    /// The callee and the context of the innermost frame are in memory.
    pub(super) fn describe_header(&mut self) {
        let (function, base) = (self.frame().function, self.frame().base);
        self.assume_in_memory(base + CALLEE_SLOT, TagSet::of(&[Tag::Function, Tag::Array, Tag::Object]));
        self.assume_in_memory(base + CONTEXT_SLOT, context_tags(function));
    }

    fn describe_entry(&mut self, anchor: u32) {
        let code = self.frame().code;
        self.describe_header();
        if anchor > 0 {
            (FIRST_LOCAL..code.first_temp())
                .chain(code.live_temps(anchor).iter())
                .for_each(|slot| self.assume_in_memory(slot, TagSet::ALL));
        }
    }

    pub(super) fn translate_ops(&mut self, ops: RangeInclusive<u32>) {
        let mut from = *ops.start();
        while from <= *ops.end()
            && let Some((&index, _)) = self.flow.pending.range(from..=*ops.end()).next()
        {
            self.arrive_at(index);
            match self.frame().outline.loop_end(index) {
                Some(end) => self.translate_loop(index, end),
                None => self.translate_op(),
            }
            from = index + 1;
        }
    }

    /// Takes up the edges that lead to an op.
    pub(super) fn arrive_at(&mut self, index: u32) {
        self.move_to(index);
        let edges = self.flow.pending.remove(&index).unwrap_or_default();
        self.merge(edges);
    }

    pub(super) fn leave_at_pending(&mut self, ops: RangeInclusive<u32>) {
        while let Some((&index, _)) = self.flow.pending.range(ops.clone()).next() {
            self.arrive_at(index);
            self.leave(index);
        }
    }

    /// Whether an op has been recorded. An anchor never is, so the op after it tells.
    pub(super) fn has_run(&self, index: u32) -> bool {
        let is_anchor = matches!(self.op_at(index).opcode, Opcode::Anchor | Opcode::Enter);
        if is_anchor {
            self.has_run(index + 1)
        } else {
            self.context.observations.of(self.frame().ip_at(index)).runs > 0
        }
    }

    pub(super) fn take_edge(&mut self) -> Option<Edge> {
        self.snapshot = None;
        let state = std::mem::take(&mut self.state);
        Some(Edge { control: self.builder.control.take()?, state })
    }

    pub(super) fn resume(&mut self, Edge { control, state }: Edge) {
        (self.builder.control, self.state, self.snapshot) = (Some(control), state, None);
    }

    pub(super) fn go_to(&mut self, target: u32) {
        if self.state.needs_poll {
            self.poll(target);
        }
        if let Some(edge) = self.take_edge() {
            self.flow.pending.entry(target).or_default().push(edge);
        }
    }

    pub(super) fn proceed(&mut self) -> Done {
        self.go_to(self.index() + 1);
        Some(())
    }

    pub(super) fn jump(&mut self) -> Done {
        self.go_to(self.op().number);
        Some(())
    }

    /// Goes two ways, each with its own copy of the slots. Each must end with its edges made.
    pub(super) fn fork(
        &mut self,
        condition: NodeId,
        odds: Odds,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let ([if_true, if_false], state) = (self.builder.branch(condition, odds), std::mem::take(&mut self.state));
        if let Some(control) = if_true {
            self.resume(Edge { control, state: state.clone() });
            then(self);
        }
        if let Some(control) = if_false {
            self.resume(Edge { control, state });
            otherwise(self);
        }
    }

    /// Ends the current op, a jump that is taken if the condition holds. `arrange` finishes each way, told if it is the jump.
    pub(super) fn branch_with(&mut self, condition: NodeId, mut arrange: impl FnMut(&mut Self, bool)) -> Done {
        let (index, observation) = (self.index(), self.context.observations.of(self.ip()));
        let target = self.op().number;
        let (jumps, stays) = (observation.jumps, observation.runs.saturating_sub(observation.jumps));
        let odds = match () {
            () if target <= index => Odds::Even,
            () if !self.has_run(target) || jumps * 16 < stays => Odds::Unlikely,
            () if !self.has_run(index + 1) || stays * 16 < jumps => Odds::Likely,
            () => Odds::Even,
        };
        let ([if_true, if_false], state) = (self.builder.branch(condition, odds), std::mem::take(&mut self.state));
        for (control, jumped, next) in [(if_true, true, target), (if_false, false, index + 1)] {
            if let Some(control) = control {
                self.resume(Edge { control, state: state.clone() });
                arrange(self, jumped);
                self.go_to(next);
            }
        }
        Some(())
    }

    pub(super) fn branch(&mut self, condition: NodeId, when: bool) -> Done {
        let condition = if when { condition } else { self.builder.not(condition) };
        let (next, target) = (self.index() + 1, self.op().number);
        let leaves_loop = target <= self.index();
        // A way that has never been taken needs no block of its own.
        let (unseen, seen, expected) = match (self.has_run(target), self.has_run(next) || leaves_loop) {
            (true, false) => (next, target, true),
            (false, true) => (target, next, false),
            _ => return self.branch_with(condition, |_, _| {}),
        };
        let snapshot = self.take_snapshot(Reason::Unseen, unseen);
        self.builder.guard(condition, expected, snapshot);
        self.go_to(seen);
        Some(())
    }
}

pub fn context_tags(function: &Function) -> TagSet {
    match function.scope {
        _ if function.is(FunctionFlags::CLOSURE | FunctionFlags::SCRIPT | FunctionFlags::INITIALIZER) => {
            TagSet::of(&[Tag::Undefined, Tag::Class, Tag::Object])
        }
        Some(_) if function.is_static() => Tag::Class.into(),
        Some(_) => Tag::Object.into(),
        None => TagSet::of(&[Tag::Undefined, Tag::Class]),
    }
}
