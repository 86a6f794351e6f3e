//! `foreach` over an array, or over the properties of an object.

use spoor_vm::bytecode::Slot;
use spoor_vm::interp::BY_REFERENCE;
use spoor_vm::interp::Field::A;
use spoor_vm::value::array::Kind;
use spoor_vm::value::string::STRING_HASH_BIT;
use spoor_vm::{Class, ClassFlags, Tag, TagSet};

use super::elements::Storage;
use super::memory::*;
use super::operands::{Input, LEAF};
use super::slots::{Owner, RESULT};
use super::values::{Tagged, expected};
use super::{Done, Translator};
use crate::ir::{Aliases, Condition, IntOp, NodeId, Odds};
use crate::trace::observation::Events;

const KEY_TAGS: TagSet = TagSet::of(&[Tag::Int, Tag::String]);

impl Translator<'_> {
    pub(super) fn start_iteration(&mut self, by_reference: bool) -> Done {
        let (mut subject, first) = (self.input(A)?, self.slot_of(self.op().dest)?);
        if !subject.value.is(Tag::Array) {
            let (object, class) =
                subject.value.payload_if(Tag::Object).zip(self.listed_class()).filter(|_| !by_reference)?;
            self.guard_class(object, class);
        } else if by_reference {
            let slot = self.slot_of(self.op().a)?;
            subject = Input {
                value: Some(self.slot_value(slot)).filter(|stored| stored.is(Tag::Reference))?,
                lender: self.lender(slot),
            };
        }
        if !subject.value.is(Tag::Array) {
            self.count_loop(subject.value, true);
        }
        self.hold(RESULT, subject.value, subject.lender);
        self.drop_inputs(self.index());
        self.move_slot(RESULT, first);
        let (start, null) = (self.constant(&0.into()), self.bare(Tag::Null));
        self.hold(first + 1, start, Owner::Constant);
        self.hold(first + 2, null, Owner::Constant);
        self.proceed()
    }

    pub(super) fn end_iteration(&mut self) -> Done {
        let (facts, first) = (self.facts(), self.slot_of(self.op().a)?);
        let is_by_reference = self.expects_reference(first, facts.references[A as usize]) != Some(false);
        if is_by_reference || facts.classes.iter().any(|class| !class.is(ClassFlags::TRAVERSABLE)) {
            let subject = self.slot_value(first);
            self.count_loop(subject, false);
        }
        self.finish_without_result()
    }

    fn count_loop(&mut self, subject: Tagged, starts: bool) {
        // The table may be copied, so whatever has borrowed it must be counted.
        self.call_in_loans(Owner::Heap, Tag::Array);
        let writes = ARRAYS.and(Aliases::of(&[REFERENCES, COUNTS]));
        helper!(self, count_loop(self.bits(subject), subject.tag, self.int(starts)), writes);
    }

    /// The one class that the current op's loop has met, if that goes through the properties, and none has a hook.
    fn listed_class(&self) -> Option<&'static Class> {
        let &[class] = self.facts().classes.as_slice() else { return None };
        (!class.is(ClassFlags::TRAVERSABLE | ClassFlags::HAS_HOOKS)).then_some(class)
    }

    /// The one class that it has met, if that is an iterator with none but the engine's methods.
    fn builtin_iterator_class(&self) -> Option<&'static Class> {
        let &[class] = self.facts().classes.as_slice() else { return None };
        class
            .members()
            .magic
            .iterator
            .filter(|methods| methods.are_builtin && !class.is(ClassFlags::GENERATOR))
            .map(|_| class)
    }

    /// The subject of a loop that has always been over objects of such a class.
    fn object_of(&mut self, class: Option<&'static Class>, first: Slot) -> Option<NodeId> {
        let (class, seen) = (class?, self.facts().operands[A as usize]);
        (seen & self.state.slot(first).tags() == Tag::Object.into()).then_some(())?;
        let object = self.read_slot(first, Tag::Object.into()).payload;
        self.guard_class(object, class);
        Some(object)
    }

    fn position_by_value(&mut self, first: Slot) -> NodeId {
        let position = self.read_slot(first + 1, Tag::Int.into()).payload;
        let is_by_value = self.builder.compare_with(Condition::Below, position, BY_REFERENCE as i64);
        self.guard(is_by_value);
        position
    }

    fn use_iterator(&mut self, iterator: NodeId, first: Slot, results: TagSet) -> Tagged {
        let (position, ip) = (self.position_by_value(first), self.word(self.ip().address()));
        self.state.needs_poll = true;
        helper!(self, use_iterator(self.vm_pointer(), ip, iterator, position), LEAF);
        self.collect(results)
    }

    fn iterate_builtin(&mut self, iterator: NodeId, first: Slot, when: bool) -> Done {
        let index = self.index();
        self.read_slot(first + 2, Tag::Null.into());
        let next = self.use_iterator(iterator, first, Tag::Bool.into()).payload;
        self.finish_round(first, when, next, |translator| {
            let (cell, null) = (translator.mailbox_cell(1), translator.bare(Tag::Null));
            let value = translator.load_value(cell, TagSet::MIXED, TagSet::MIXED);
            translator.hold(first + 2, null, Owner::Constant);
            translator.hold(RESULT, value, Owner::Itself);
            translator.store_result(index);
        })
    }

    fn iterate_properties(&mut self, object: NodeId, first: Slot, when: bool) -> Done {
        let (index, position) = (self.index(), self.position_by_value(first));
        self.read_slot(first + 2, KEY_TAGS | Tag::Null);
        let function = self.pointer(self.frame().function);
        let next = helper!(self, next_property(self.vm_pointer(), object, position, function), ARRAYS.and(LEAF));
        self.finish_round(first, when, next, |translator| {
            let [value, key] = translator.posted_round(TagSet::MIXED);
            translator.hold(first + 2, key, Owner::Itself);
            translator.hold(RESULT, value, Owner::Itself);
            translator.store_result(index);
        })
    }

    /// Goes on to the next position unless that is zero. `take` must fill the slot of the key.
    fn finish_round(&mut self, first: Slot, when: bool, next: NodeId, take: impl Fn(&mut Self)) -> Done {
        let jumps = self.builder.compare_with(if when { Condition::NotEqual } else { Condition::Equal }, next, 0);
        self.branch_with(jumps, |translator, jumped| {
            if jumped == when {
                let next = translator.tagged(Tag::Int, next);
                translator.hold(first + 1, next, Owner::Constant);
                translator.drop_slot(first + 2);
                take(translator);
            }
        })
    }

    /// The element and the key that a helper has left in the mailbox.
    fn posted_round(&mut self, element: TagSet) -> [Tagged; 2] {
        [(0, element), (1, KEY_TAGS)].map(|(index, tags)| {
            let cell = self.mailbox_cell(index);
            self.load_value(cell, tags, tags)
        })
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
        } else if let Some(object) = self.object_of(self.listed_class(), first) {
            return self.iterate_properties(object, first, when);
        } else if let Some(iterator) = self.object_of(self.builtin_iterator_class(), first) {
            return self.iterate_builtin(iterator, first, when);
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

    fn iterate_by_reference(&mut self, first: Slot, when: bool) -> Done {
        let dest = self.slot_of(self.op().dest).filter(|_| self.op().dest.is_temp())?;
        let (variable, position) =
            (self.read_slot(first, Tag::Reference.into()).payload, self.read_slot(first + 1, Tag::Int.into()).payload);
        let array = self.behind(variable, Tag::Array.into()).value.payload;
        self.read_slot(first + 2, KEY_TAGS | Tag::Null);
        self.call_in_loans(Owner::Heap, TagSet::COUNTED);
        let [next, element, key, key_tag] = self.share_next(variable, array, position);
        self.finish_round(first, when, next, |translator| {
            let element = translator.tagged(Tag::Reference, element);
            translator.hold(first + 2, Tagged { payload: key, tag: key_tag, tags: KEY_TAGS }, Owner::Itself);
            translator.hold(dest, element, Owner::Itself);
        })
    }

    /// As `Array::share_next`: the next position or zero, the element, and the key with its tag. The first round leaves
    /// the array boxed, pinned and unshared, and while it stays so the others need no call.
    fn share_next(&mut self, variable: NodeId, array: NodeId, position: NodeId) -> [NodeId; 4] {
        let kind = if self.facts().kinds.contains(&Kind::Hash) { Kind::Hash } else { Kind::Mixed };
        let (is_kind, storage) = self.test_kind(array, kind, self.facts().base);
        let is_unshared = |translator: &mut Self| {
            let count = translator.builder.load(array, COUNT);
            translator.builder.compare_with(Condition::Equal, count, 1)
        };
        let conditions: [&dyn Fn(&mut Self) -> NodeId; _] = [
            &|_| is_kind,
            &is_unshared,
            &|translator| translator.builder.load(array, ARRAY_PINNED),
            &|translator| translator.is_within(array, position),
            &|translator| translator.is_occupied(array, position),
        ];
        let inline = |translator: &mut Self| {
            let (key, cell) = (translator.key_at(storage, position), translator.element_cell(storage, position));
            let element = translator.share_cell(cell);
            translator.retain(element);
            translator.retain(key);
            [translator.builder.binary_with(IntOp::Add, position, 1), element.payload, key.payload, key.tag]
        };
        let call = |translator: &mut Self| {
            let writes = ARRAYS.and(Aliases::of(&[REFERENCES, COUNTS, MAILBOX]));
            let next = helper!(translator, share_next(variable, position), writes);
            let [element, key] = translator.posted_round(Tag::Reference.into());
            [next, element.payload, key.payload, key.tag]
        };
        self.choose_if_all(&conditions, inline, call)
    }

    /// For a position within a boxed array.
    fn is_occupied(&mut self, array: NodeId, position: NodeId) -> NodeId {
        let cell = self.boxed_cell(array, position);
        self.builder.load(cell.address, cell.tag())
    }

    fn skip_holes(&mut self, array: NodeId, position: NodeId) -> NodeId {
        // Only boxed elements have holes.
        let holes = self.builder.load(array, ARRAY_HOLES);
        let search = |translator: &mut Self| {
            let call = |translator: &mut Self| [helper!(translator, next_position(array, position), Aliases::NONE)];
            translator.choose_if_all(
                &[&|translator| translator.is_within(array, position), &|translator| {
                    translator.is_occupied(array, position)
                }],
                |_| [position],
                call,
            )
        };
        self.choose(holes, Odds::Even, search, |_| [position])[0]
    }

    fn key_at(&mut self, storage: Storage, position: NodeId) -> Tagged {
        if storage.kind != Kind::Hash {
            let key = self.builder.binary(IntOp::Add, position, storage.base);
            return self.tagged(Tag::Int, key);
        }
        let entry = self.entry(storage.array, position);
        let [payload, hash] = [ENTRY_KEY, ENTRY_HASH].map(|access| self.builder.load(entry, access));
        let is_string = self.builder.binary_with(IntOp::And, hash, STRING_HASH_BIT.into());
        let [string, int] = [Tag::String, Tag::Int].map(|tag| self.int(tag as u8));
        Tagged { payload, tag: self.builder.select(is_string, string, int), tags: KEY_TAGS }
    }

    pub(super) fn iteration_key(&mut self) -> Done {
        let (facts, first) = (self.facts(), self.slot_of(self.op().a)?);
        if self.generator_subject(first).or_else(|| self.object_of(self.listed_class(), first)).is_some() {
            return self.take_key(first);
        } else if let Some(iterator) = self.object_of(self.builtin_iterator_class(), first) {
            let key = self.use_iterator(iterator, first, TagSet::MIXED);
            return self.finish(key, Owner::Itself);
        } else if self.expects_reference(first, facts.references[A as usize])? {
            self.read_slot(first, Tag::Reference.into());
            return self.take_key(first);
        }
        let (array, next) = self.iteration()?;
        let position = self.builder.binary_with(IntOp::Add, next, -1);
        let key = self.by_kind(array, &facts.kinds, facts.base, None, &mut |translator, storage| {
            let key = translator.key_at(storage, position);
            translator.narrow(key, expected(key.tags, facts.result))
        });
        self.finish(key, Owner::Heap)
    }

    /// Moves the key out of the loop's own slot for it.
    fn take_key(&mut self, first: Slot) -> Done {
        let key = self.read_slot(first + 2, expected(TagSet::MIXED, self.facts().result));
        self.hold(RESULT, key, self.lender(first + 2));
        self.drop_slot(first + 2);
        let null = self.bare(Tag::Null);
        self.hold(first + 2, null, Owner::Constant);
        self.store_result(self.index());
        self.proceed()
    }
}
