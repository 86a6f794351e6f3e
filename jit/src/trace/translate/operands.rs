//! An op's inputs and its result.

use spoor_vm::bytecode::{Operand, Slot};
use spoor_vm::interp::Field;
use spoor_vm::{Fetch, Tag, TagSet};

use super::memory::{COUNTS, MAILBOX, helper};
use super::slots::{Owner, RESULT};
use super::values::{Tagged, expected};
use super::variables::Home;
use super::{Done, Translator};
use crate::ir::{Aliases, NodeId, Odds};

/// What a leaf may write that makes values and drops them again.
pub const LEAF: Aliases = Aliases::of(&[MAILBOX, COUNTS]);

/// A value that is only looked at, and what keeps it alive meanwhile.
#[derive(Clone, Copy)]
pub struct Input {
    pub value: Tagged,
    pub lender: Owner,
}

impl Translator<'_> {
    pub(super) fn slot_of(&self, operand: Operand) -> Option<Slot> {
        operand.slot().map(|slot| self.frame().base + slot)
    }

    pub(super) fn input(&mut self, field: Field) -> Option<Input> {
        self.input_at(self.index(), field, Fetch::Read)
    }

    /// The same, for a caller that can deal with a sunk value, and that reads nothing after it.
    pub(super) fn lazy_input(&mut self, field: Field) -> Option<Input> {
        self.lazy_input_at(self.index(), field, Fetch::Read)
    }

    pub(super) fn lazy_input_at(&mut self, index: u32, field: Field, fetch: Fetch) -> Option<Input> {
        self.lazily(|translator| translator.input_at(index, field, fetch))
    }

    /// An operand of an op, guarded to have the tags that were seen. Only a quiet fetch takes an undefined one, as null.
    pub(super) fn input_at(&mut self, index: u32, field: Field, fetch: Fetch) -> Option<Input> {
        let (op, facts) = (self.op_at(index), self.facts_at(index));
        let operand = op.operand(field);
        let Some(slot) = self.slot_of(operand) else {
            let constant = self.frame().code.constant(operand)?;
            return Some(Input { value: self.constant(constant), lender: Owner::Constant });
        };
        let (seen, reference) = (facts.operands[field as usize], facts.references[field as usize]);
        let possible = self.state.slot(slot).tags();
        if fetch != Fetch::Quiet && (possible == Tag::Undefined.into() || (seen & possible).has(Tag::Undefined)) {
            return None;
        }
        let seen = expected(if fetch == Fetch::Quiet { possible | TagSet::MIXED } else { TagSet::MIXED }, seen);
        let seen =
            if possible.overlaps(seen) || possible.has(Tag::Reference) { seen } else { possible - Tag::Undefined };
        let input = match self.variable(slot, reference, seen) {
            Some(variable) => Input {
                value: variable.value,
                lender: if let Home::Slot(slot) = variable.home { self.lender(slot) } else { Owner::Heap },
            },
            // With no one lender to name, only a scalar will do.
            None => {
                let stored = self.read_slot(slot, seen | Tag::Reference);
                let value = self.dereference(stored, seen);
                return (!value.tags.overlaps(TagSet::COUNTED))
                    .then(|| Input { value: self.defined_or_null(value), lender: Owner::Constant });
            }
        };
        Some(Input { value: self.defined_or_null(input.value), ..input })
    }

    /// The values of some slots as they are, sunk or not.
    pub(super) fn inputs_in(&mut self, slots: impl IntoIterator<Item = Slot>) -> Vec<Input> {
        slots.into_iter().map(|slot| Input { value: self.peek_slot(slot), lender: self.lender(slot) }).collect()
    }

    /// The value that is stored, or that a stored reference leads to.
    pub(super) fn dereference(&mut self, stored: Tagged, seen: TagSet) -> Tagged {
        let is_reference = self.has_tag(stored, Tag::Reference);
        let plain = |translator: &mut Self| translator.retag(stored, stored.tags - Tag::Reference);
        self.choose_value(is_reference, Odds::Even, |translator| translator.behind(stored.payload, seen).value, plain)
    }

    pub(super) fn defined_or_null(&mut self, value: Tagged) -> Tagged {
        if !value.may_be(Tag::Undefined) {
            return value;
        }
        let (is_undefined, null, bits) = (self.has_tag(value, Tag::Undefined), self.bare(Tag::Null), self.bits(value));
        let (payload, tag) = (
            self.builder.select(is_undefined, null.payload, bits),
            self.builder.select(is_undefined, null.tag, value.tag),
        );
        self.retag(Tagged { payload, tag, tags: TagSet::ALL }, (value.tags - Tag::Undefined) | Tag::Null)
    }

    pub(super) fn drop_inputs(&mut self, index: u32) {
        let base = self.frame().base;
        self.op_at(index).consumed().for_each(|slot| self.drop_temp(base + slot));
    }

    /// Moves the result to the destination of an op.
    pub(super) fn store_result(&mut self, index: u32) {
        match (self.op_at(index).dest, self.destination) {
            (Operand::Local(_), Some(variable)) => self.assign(variable, RESULT),
            (Operand::Temp(slot), _) => self.move_slot(RESULT, self.frame().base + slot),
            _ => self.drop_slot(RESULT),
        }
    }

    /// Ends the current op, with a result.
    pub(super) fn finish(&mut self, value: Tagged, owner: Owner) -> Done {
        self.hold(RESULT, value, owner);
        self.finish_held()
    }

    /// The same, once the result is in its slot.
    pub(super) fn finish_held(&mut self) -> Done {
        self.drop_inputs(self.index());
        self.store_result(self.index());
        self.proceed()
    }

    pub(super) fn finish_scalar(&mut self, tag: Tag, payload: NodeId) -> Done {
        let value = self.tagged(tag, payload);
        self.finish(value, Owner::Constant)
    }

    pub(super) fn finish_without_result(&mut self) -> Done {
        let null = self.bare(Tag::Null);
        self.finish(null, Owner::Constant)
    }

    pub(super) fn copy(&mut self, fetch: Fetch) -> Done {
        let op = self.op();
        // A temporary need not be looked at to be freed, nor to be moved if it cannot be a reference.
        if let (Operand::Temp(_), Some(slot)) = (op.a, self.slot_of(op.a)) {
            if op.dest == Operand::None {
                return self.finish_without_result();
            } else if self.state.slot(slot).tags().is_within(TagSet::MIXED)
                && self.facts().operands[Field::A as usize].single().is_none()
            {
                let value = self.peek_slot(slot);
                return self.finish(value, self.lender(slot));
            }
        }
        let Input { value, lender } = self.lazy_input_at(self.index(), Field::A, fetch)?;
        self.finish(value, lender)
    }

    pub(super) fn post(&mut self, values: &[Tagged]) {
        for (index, &value) in values.iter().enumerate() {
            let cell = self.mailbox_cell(index + 1);
            self.store_value(cell, value, TagSet::ALL);
        }
    }

    /// The result of a leaf, which has one of these tags and a count of its own. It exits if the leaf gave up.
    pub(super) fn collect(&mut self, tags: TagSet) -> Tagged {
        let cell = self.mailbox_cell(0);
        self.load_value(cell, tags | Tag::Undefined, tags)
    }

    /// Has the VM do the operation of an op, on values that cannot lead it to run PHP code.
    pub(super) fn operate(&mut self, index: u32, operands: &[Tagged], results: TagSet) -> Option<Tagged> {
        if operands.iter().any(|operand| operand.is(Tag::Object)) {
            return None;
        }
        self.post(operands);
        helper!(self, operate(self.vm_pointer(), self.word(self.frame().ip_at(index).address())), LEAF);
        Some(self.collect(results))
    }

    pub(super) fn global_constant(&mut self) -> Done {
        let value = Some(self.ip().remembered()).filter(|value| !value.is_undefined())?;
        let value = self.constant(&value);
        self.finish(value, Owner::Constant)
    }
}
