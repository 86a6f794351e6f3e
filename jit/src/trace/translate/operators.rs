//! Inlining the methods behind `[]` on an object, hooked properties, loops over iterators, `count` and `(string)`.
//!
//! Once a method has run its op cannot be redone, so nothing after it is guarded. What is out of the ordinary there is
//! finished by the VM, which then goes on in the interpreter.

use spoor_vm::builtin::LeafEntry;
use spoor_vm::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, FIRST_LOCAL, Opcode, Operand, Slot};
use spoor_vm::interp::Field::{A, B};
use spoor_vm::interp::iterator_position::{IN_CURRENT, IN_NEXT, IN_VALID};
use spoor_vm::{Fetch, Function, Tag, TagSet};

use super::operands::{Input, LEAF};
use super::slots::{Owner, RESULT, SlotState};
use super::variables::{Home, Variable};
use super::{Done, Translator};
use crate::Pass;
use crate::ir::{IntOp, Odds, Op};
use crate::osr::FrameKind;
use crate::trace::helpers;

impl Translator<'_> {
    pub(super) fn call_methods(&mut self) -> Done {
        let (index, op, base) = (self.index(), self.op(), self.method_base());
        let is_path = op.opcode == Opcode::Path;
        let (facts, field) = if is_path { (self.facts_at(index + 1), B) } else { (self.facts(), A) };
        let &[class] = facts.classes.as_slice() else { return None };
        let methods = self.frame().function.methods_called(index, class);
        let count = match op.opcode {
            Opcode::Path => 1 + u32::from(self.op_at(index + 1).opcode == Opcode::ElementStep),
            Opcode::ReadElement(_) | Opcode::HasElement(_) => 1,
            _ => 0,
        };
        let is_dest_plain = self.destination.is_none_or(|variable| matches!(variable.home, Home::Slot(_)));
        let leaf = self.frame().function.methods_behind(index, class).first().and_then(|method| method.leaf());
        let leaf = leaf.filter(|_| count > 0 && Pass::Builtins.is_on());
        let inlines = !methods.is_empty()
            && is_dest_plain
            && methods.iter().all(|method| self.is_worth_inlining(method, base, count));
        if !inlines && leaf.is_none() {
            return None;
        }
        let (slot, seen) = (self.slot_of(op.a)?, facts.operands[field as usize]);
        (seen & self.state.slot(slot).tags() == Tag::Object.into()).then_some(())?;
        (self.expects_reference(slot, facts.references[field as usize]) == Some(false)).then_some(())?;
        let arguments = self.operator_arguments(count)?;
        let object = self.lazily(|translator| translator.read_slot(slot, Tag::Object.into()));
        self.guard_class(object.payload, class);
        if let Some(leaf) = leaf {
            return self.call_element_leaf(leaf, slot, &arguments);
        } else if let (Opcode::Iterate(when), &[next, valid, current]) = (op.opcode, methods.as_slice()) {
            return self.iterate_by_methods(slot, when, [next, valid, current]);
        }
        let probes = matches!(op.opcode, Opcode::HasElement(_));
        if self.call_method(methods[0], slot, &arguments, probes).is_none() {
            return Some(());
        } else if is_path {
            self.drop_temp(base);
            return self.finish_action(index + 2);
        }
        let result = self.peek_slot(base);
        if probes {
            let truth = self.truth(result);
            self.drop_temp(base);
            return self.finish_scalar(Tag::Bool, truth);
        }
        self.finish_with_result(index + 1);
        Some(())
    }

    /// `[]` on a builtin container.
    fn call_element_leaf(&mut self, leaf: LeafEntry, container: Slot, arguments: &[Input]) -> Done {
        let container = self.read_slot(container, Tag::Object.into());
        let arguments: Vec<_> = [container].into_iter().chain(arguments.iter().map(|input| input.value)).collect();
        self.state.needs_poll = true;
        self.run_leaf(leaf, &arguments, LEAF);
        let result = self.collect(match self.op().opcode {
            Opcode::Path => Tag::Null.into(),
            Opcode::HasElement(_) => Tag::Bool.into(),
            _ => TagSet::MIXED,
        });
        self.hold(RESULT, result, Owner::Itself);
        self.finish_action(self.index() + if self.op().opcode == Opcode::Path { 2 } else { 0 })
    }

    fn method_base(&self) -> Slot {
        self.frame().base + self.frame().code.frame_slots
    }

    fn operator_arguments(&mut self, count: u32) -> Option<Vec<Input>> {
        let index = self.index();
        if self.op().opcode != Opcode::Path {
            return (0..count).map(|_| self.input(B)).collect();
        }
        let key = match self.op_at(index + 1).a {
            _ if count == 1 => None,
            Operand::None => Some(Input { value: self.bare(Tag::Null), lender: Owner::Constant }),
            _ => Some(self.input_at(index + 1, A, Fetch::Read)?),
        };
        Some(key.into_iter().chain([self.input_at(index + 2, B, Fetch::Read)?]).collect())
    }

    /// Inlines a method of the object in a slot. It goes on only where the op can be finished with no guard, if anywhere.
    fn call_method(&mut self, method: &'static Function, object: Slot, arguments: &[Input], is_tested: bool) -> Done {
        let base = self.method_base();
        let header = [
            (CALLEE_SLOT, Input { value: self.constant(&method.into()), lender: Owner::Constant }),
            (CONTEXT_SLOT, Input { value: self.peek_slot(object), lender: self.lender(object) }),
        ];
        for (slot, input) in header.into_iter().chain((FIRST_LOCAL..).zip(arguments.iter().copied())) {
            *self.slot_mut(base + slot) = SlotState::EMPTY;
            let value = if slot == CONTEXT_SLOT { self.retag(input.value, Tag::Object.into()) } else { input.value };
            self.hold(base + slot, value, input.lender);
        }
        self.inline(method, base, arguments.len() as u32, FrameKind::Operator)?;
        self.builder.control?;

        let (result, dest) = (self.peek_slot(base), self.slot_of(self.op().dest).filter(|_| !self.op().dest.is_temp()));
        let mut is_unusual = if self.state.needs_poll { self.is_interrupted() } else { self.int(0) };
        let old = dest.map(|dest| self.peek_slot(dest));
        for (value, tag) in [(Some(result).filter(|_| is_tested), Tag::Float), (old, Tag::Reference)] {
            let has_tag = value.map_or(self.int(0), |value| self.has_tag(value, tag));
            is_unusual = self.builder.binary(IntOp::Or, is_unusual, has_tag);
        }
        let hand_over = |translator: &mut Self| {
            let next = translator.run_helper(helpers::finish_operator as *const ());
            translator.builder.end(Op::Leave, next);
        };
        self.fork(is_unusual, Odds::Unlikely, hand_over, |_| {});
        self.builder.control?;
        self.state.needs_poll = false;
        if is_tested {
            self.assume_tags(base, TagSet::ALL - Tag::Float);
        }
        self.destination = dest.zip(old).map(|(dest, value)| {
            self.assume_tags(dest, TagSet::ALL - Tag::Reference);
            Variable { home: Home::Slot(dest), value }
        });
        Some(())
    }

    fn finish_with_result(&mut self, next: u32) {
        self.move_slot(self.method_base(), RESULT);
        self.drop_inputs(self.index());
        self.store_result(self.index());
        self.go_to(next);
    }

    /// The op at the top of a loop does its first round, and the one at the bottom, which jumps back, all the others.
    fn iterate_by_methods(&mut self, first: Slot, when: bool, [next, valid, current]: [&'static Function; 3]) -> Done {
        let (index, base, position) = (self.index(), self.method_base(), self.read_slot(first + 1, Tag::Int.into()));
        self.guard_equal(position.payload, when.into());
        let set_position = |translator: &mut Self, position: usize| {
            let position = translator.constant(&position.into());
            translator.hold(first + 1, position, Owner::Constant);
        };
        let call = |translator: &mut Self, method: &'static Function, position: usize| {
            set_position(translator, position);
            translator.call_method(method, first, &[], position == IN_VALID)
        };
        if when && call(self, next, IN_NEXT).map(|()| self.drop_temp(base)).is_none()
            || call(self, valid, IN_VALID).is_none()
        {
            return Some(());
        }
        let is_valid = self.peek_slot(base);
        let is_valid = self.truth(is_valid);
        self.drop_temp(base);
        let [with_value, without] = if when { [self.op().number, index + 1] } else { [index + 1, self.op().number] };
        let fetch = |translator: &mut Self| {
            if call(translator, current, IN_CURRENT).is_some() {
                set_position(translator, 1);
                translator.finish_with_result(with_value);
            }
        };
        self.fork(is_valid, Odds::Even, fetch, |translator| translator.go_to(without));
        Some(())
    }
}
