//! Ops that have no fast path: the frames are brought up to date, and the interpreter's step runs on them.

use spoor_vm::bytecode::{CONTEXT_SLOT, FIRST_LOCAL, ITERATION_SLOTS, Op, Opcode, Operand, Slot};
use spoor_vm::{Tag, TagSet};

use super::Translator;
use super::slots::{Content, SlotState};
use crate::inspect::Manner;
use crate::ir::{self, Aliases, Condition, NodeId, Odds};
use crate::osr::word;
use crate::trace::helpers::CALL_IS_DONE;

impl Translator<'_> {
    pub(super) fn fall_back(&mut self) {
        use Opcode::*;
        let (index, op) = (self.index(), self.op());
        self.note_manner(Manner::Step);
        match op.opcode {
            Return { .. } if self.frame().is_generator() => {
                self.run_helper(crate::trace::helpers::run_step as *const ());
                return self.end_generator();
            }
            // These end the frame's run.
            Return { .. } | ReturnReference | MakeGenerator | Yield | YieldFrom | Switch(_) => {
                return self.leave(index);
            }
            Call(_) | CallWithArray(_) => return self.call_by_step(),
            _ => {}
        }
        let next = self.run_helper(crate::trace::helpers::run_step as *const ());
        let last = op.last_index(index);
        (index..=last).for_each(|index| self.forget_operands(self.op_at(index)));
        if op.opcode == Enter {
            (spoor_vm::bytecode::CALLEE_SLOT..self.frame().code.first_temp())
                .filter(|&slot| slot != CONTEXT_SLOT)
                .for_each(|slot| self.assume_in_memory(slot, TagSet::ALL));
        }
        self.state.needs_poll = true;
        let arrange = |translator: &mut Self, jumped: bool| {
            let (op, base) = (translator.op_at(last), translator.frame().base);
            let tags = result_tags(op.opcode);
            op.produced()
                .filter(|_| op.opcode.has_result(jumped))
                .for_each(|slot| translator.assume_in_memory(base + slot, tags));
        };
        if !op.opcode.continues() {
            self.builder.end(ir::Op::Leave, next);
        } else if op.opcode.jumps() {
            let jumped = self.builder.compare_with(Condition::NotEqual, next, self.ip().next().address() as i64);
            self.branch_with(jumped, arrange);
        } else {
            arrange(self, false);
            self.go_to(last + 1);
        }
    }

    pub(super) fn note_manner(&mut self, manner: Manner) {
        let origin = self.builder.graph.current_origin;
        self.trail.iter_mut().for_each(|trail| trail.note_manner(origin, manner));
    }

    /// Calls a helper that steps, and leaves if that fails.
    pub(super) fn run_helper(&mut self, function: *const ()) -> NodeId {
        self.flush_frames();
        self.run_helper_at(function, self.frame().base, self.ip())
    }

    /// The same, once the frames are flushed, for an instruction of the frame that starts at `base`.
    pub(super) fn run_helper_at(&mut self, function: *const (), base: Slot, ip: spoor_vm::interp::Ip) -> NodeId {
        let arguments = [self.vm_pointer(), self.frame_address(base), self.word(ip.address())];
        let outcome = self.call_helper(function, &arguments, Aliases::ALL);
        self.forget_nodes();
        let has_thrown = self.builder.compare_with(Condition::Equal, outcome, word::THROWN as i64);
        self.when(has_thrown, Odds::Unlikely, |translator| translator.builder.end(ir::Op::Leave, outcome));
        outcome
    }

    /// After code that may have been any: the flushed slots are as they were, unless they can be reached by name.
    pub(super) fn forget_nodes(&mut self) {
        let root = &self.frames[0];
        let open = FIRST_LOCAL..if root.outline.is_open { root.code.first_temp() } else { 0 };
        for slot in self.state.range() {
            match self.state.slot(slot).content {
                _ if open.contains(&slot) => self.assume_in_memory(slot, TagSet::ALL),
                Content::Held { value, .. }
                    if [value.payload, value.tag].iter().all(|&node| self.builder.graph.constant(node).is_some()) => {}
                Content::Empty => *self.slot_mut(slot) = SlotState::EMPTY,
                _ => self.evict(slot),
            }
        }
    }

    /// What a step has consumed is gone, and what it may have changed is unknown.
    fn forget_operands(&mut self, op: &Op) {
        use Opcode::*;
        let (base, code) = (self.frame().base, self.frame().code);
        let mut changed: Vec<Slot> = if let Operand::Local(slot) = op.dest { vec![slot] } else { Vec::new() };
        match op.opcode {
            Path | Act(_) | BindGlobal | BindStatic | InitializeStatic | PassVariable | CheckArgument | AddElement
            | SpreadElements | AddArgument => {
                changed.extend(op.a.slot());
            }
            SpreadArguments => changed.extend([op.a, op.b].into_iter().filter_map(Operand::slot)),
            Iterate(_) | IterateKey => {
                changed.extend(op.a.slot().into_iter().flat_map(|first| first + 1..first + ITERATION_SLOTS))
            }
            MakeClosure => changed.extend(&code.closures[op.number as usize].captured),
            LoadCaptures => changed
                .extend(FIRST_LOCAL + self.frame().function.prototype.parameters.len() as Slot..code.first_temp()),
            _ => {}
        }
        changed.into_iter().filter(|&slot| slot != CONTEXT_SLOT).for_each(|slot| {
            self.save_if_kept(base + slot);
            self.assume_in_memory(base + slot, TagSet::ALL);
        });
        op.consumed().for_each(|slot| *self.slot_mut(base + slot) = SlotState::EMPTY);
    }

    pub(super) fn call_by_step(&mut self) {
        let (op, function) = (self.op(), self.run_helper(crate::trace::helpers::start_call as *const ()));
        let is_done = self.builder.compare_with(Condition::Equal, function, CALL_IS_DONE as i64);
        let (is_pending, base) = (self.builder.not(is_done), self.slot_of(op.a).unwrap_or_default());
        self.when(is_pending, Odds::Even, |translator| translator.enter_compiled(function, base));
        self.state.needs_poll = true;
        self.after_call(base, None);
    }
}

fn result_tags(opcode: Opcode) -> TagSet {
    use Opcode::*;
    match opcode {
        Not | IsSet | HasElement(_) | HasProperty(_) | Instanceof(_) => Tag::Bool.into(),
        NewList | NewRecord | ReadGlobals => Tag::Array.into(),
        MakeClosure | MakeCallable | Clone => Tag::Object.into(),
        Binary(spoor_vm::bytecode::BinaryOp::Concat) | ClassName(_) => Tag::String.into(),
        Move(_) | Binary(_) | Cast(_) | ReadElement(_) | ReadProperty(_) | CallLeaf => TagSet::MIXED,
        _ => TagSet::ALL,
    }
}
