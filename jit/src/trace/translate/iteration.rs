//! `foreach` over an array.

use spoor_vm::interp::Field::A;
use spoor_vm::value::array::Kind;
use spoor_vm::value::string::STRING_HASH_BIT;
use spoor_vm::{Tag, TagSet};

use super::elements::Storage;
use super::memory::{ARRAYS, COUNTS, ENTRY_HASH, ENTRY_KEY, MAILBOX, REFERENCES, helper};
use super::operands::Input;
use super::slots::{Owner, RESULT};
use super::values::{Tagged, expected};
use super::{Done, Translator};
use crate::ir::{Aliases, Condition, IntOp, NodeId, Odds};
use crate::trace::observation::Events;

impl Translator<'_> {
    pub(super) fn start_iteration(&mut self, by_reference: bool) -> Done {
        let (mut subject, first) =
            (self.input(A).filter(|subject| subject.value.is(Tag::Array))?, self.slot_of(self.op().dest)?);
        if by_reference {
            let slot = self.slot_of(self.op().a)?;
            subject = Input {
                value: Some(self.slot_value(slot)).filter(|stored| stored.is(Tag::Reference))?,
                lender: self.lender(slot),
            };
        }
        self.hold(RESULT, subject.value, subject.lender);
        self.drop_inputs(self.index());
        self.move_slot(RESULT, first);
        let (start, null) = (self.constant(&0.into()), self.bare(Tag::Null));
        self.hold(first + 1, start, Owner::Constant);
        self.hold(first + 2, null, Owner::Constant);
        self.proceed()
    }

    /// The array and the position of the current op's iteration.
    fn iteration(&mut self) -> Option<(NodeId, NodeId)> {
        let (facts, first) = (self.facts(), self.slot_of(self.op().a)?);
        let is_array = facts.operands[A as usize] & self.state.slot(first).tags() == Tag::Array.into()
            && facts.references[A as usize].expected() == Some(false);
        let possible = self.state.slot(first).tags();
        if !(possible == Tag::Array.into() || (is_array && possible.has(Tag::Array))) {
            return None;
        }
        let (array, position) = (self.read_slot(first, Tag::Array.into()), self.read_slot(first + 1, Tag::Int.into()));
        // A loop by value over an array has no use for its third slot.
        if self.state.slot(first + 2).tags().overlaps(TagSet::COUNTED) {
            self.read_slot(first + 2, Tag::Null.into());
        }
        Some((array.payload, position.payload))
    }

    pub(super) fn iterate(&mut self, when: bool) -> Done {
        let (index, facts, first) = (self.index(), self.facts(), self.slot_of(self.op().a)?);
        if let Some(generator) = self.generator_subject(first) {
            return self.iterate_generator(generator, first, when);
        } else if facts.operands[A as usize] == Tag::Array.into()
            && self.expects_reference(first, facts.references[A as usize])?
        {
            return self.iterate_by_reference(first, when);
        }
        let (array, mut position) = self.iteration()?;
        if facts.events.contains(Events::MISSING) {
            position = self.skip_holes(array, position);
        }
        let is_within = self.is_within(array, position);
        let jumps = if when { is_within } else { self.builder.not(is_within) };
        self.branch_with(jumps, |translator, jumped| {
            if jumped != when {
                return;
            }
            let wanted = expected(TagSet::MIXED, facts.result);
            let read =
                &mut |translator: &mut Self, storage| translator.element_at(storage, position, wanted, facts.events);
            let element =
                translator.by_kind(array, &facts.kinds, crate::trace::observation::Sample::Various, None, read);
            let next = translator.builder.binary_with(IntOp::Add, position, 1);
            let next = translator.tagged(Tag::Int, next);
            translator.hold(first + 1, next, Owner::Constant);
            translator.hold(RESULT, element, Owner::Heap);
            translator.store_result(index);
        })
    }

    fn iterate_by_reference(&mut self, first: u32, when: bool) -> Done {
        let dest = self.slot_of(self.op().dest).filter(|_| self.op().dest.is_temp())?;
        let (variable, position) =
            (self.read_slot(first, Tag::Reference.into()), self.read_slot(first + 1, Tag::Int.into()));
        self.behind(variable.payload, Tag::Array.into());
        self.read_slot(first + 2, TagSet::of(&[Tag::Null, Tag::Int, Tag::String]));
        self.call_in_loans(Owner::Heap, TagSet::COUNTED);
        let writes = ARRAYS.and(Aliases::of(&[REFERENCES, COUNTS, MAILBOX]));
        let next = helper!(self, share_next(variable.payload, position.payload), writes);
        let jumps = self.builder.compare_with(if when { Condition::NotEqual } else { Condition::Equal }, next, 0);
        self.branch_with(jumps, |translator, jumped| {
            if jumped != when {
                return;
            }
            let posted = [(0, Tag::Reference.into()), (1, TagSet::of(&[Tag::Int, Tag::String]))];
            let [element, key] = posted.map(|(index, tags)| {
                let cell = translator.mailbox_cell(index);
                translator.load_value(cell, tags, tags)
            });
            let next = translator.tagged(Tag::Int, next);
            translator.drop_slot(first + 2);
            for (slot, value) in [(first + 1, next), (first + 2, key), (dest, element)] {
                translator.hold(slot, value, Owner::Itself);
            }
        })
    }

    fn skip_holes(&mut self, array: NodeId, position: NodeId) -> NodeId {
        let holes = self.builder.load(array, super::memory::ARRAY_HOLES);
        let is_occupied = |translator: &mut Self| {
            // Only boxed elements have holes.
            let cell = translator.element_cell(Storage { array, kind: Kind::Mixed, base: array }, position);
            translator.builder.load(cell.address, cell.tag())
        };
        let search = |translator: &mut Self| {
            let call = |translator: &mut Self| [helper!(translator, next_position(array, position), Aliases::NONE)];
            translator.choose_if_all(
                &[&|translator| translator.is_within(array, position), &is_occupied],
                |_| [position],
                call,
            )
        };
        self.choose(holes, Odds::Even, search, |_| [position])[0]
    }

    pub(super) fn iteration_key(&mut self) -> Done {
        let first = self.slot_of(self.op().a)?;
        if self.generator_subject(first).is_some() {
            return self.generator_key(first);
        }
        let (facts, (array, next)) = (self.facts(), self.iteration()?);
        let position = self.builder.binary_with(IntOp::Add, next, -1);
        let key = self.by_kind(array, &facts.kinds, facts.base, None, &mut |translator, storage| {
            if storage.kind != Kind::Hash {
                let key = translator.builder.binary(IntOp::Add, position, storage.base);
                return translator.tagged(Tag::Int, key);
            }
            let entry = translator.entry(array, position);
            let [payload, hash] = [ENTRY_KEY, ENTRY_HASH].map(|access| translator.builder.load(entry, access));
            let is_string = translator.builder.binary_with(IntOp::And, hash, STRING_HASH_BIT.into());
            let [string, int] = [Tag::String, Tag::Int].map(|tag| translator.int(tag as u8));
            let key = Tagged {
                payload,
                tag: translator.builder.select(is_string, string, int),
                tags: TagSet::of(&[Tag::Int, Tag::String]),
            };
            translator.narrow(key, expected(key.tags, facts.result))
        });
        self.finish(key, Owner::Heap)
    }
}
