//! Writing the elements of arrays.

use spoor_vm::bytecode::Operand;
use spoor_vm::interp::Field::{B, C, Dest};
use spoor_vm::value::array::Kind;
use spoor_vm::value::array::storage::NO_FLOOR;
use spoor_vm::{Tag, TagSet};

use super::elements::{ElementKey, Storage, unboxed};
use super::memory::*;
use super::slots::{Owner, RESULT};
use super::values::{Tagged, UNCOUNTED, expected};
use super::variables::{Home, Variable, overwritable};
use super::{Done, Translator};
use crate::ir::{Condition, IntOp, NodeId, Odds};
use crate::trace::observation::{Events, Facts, Sample};

impl Translator<'_> {
    /// `[$key => $value]`, to an array that only its temporary has.
    pub(super) fn add_element(&mut self) -> Done {
        let (op, index, facts) = (self.op(), self.index(), self.facts());
        let (slot, is_by_value) = (self.slot_of(op.a)?, facts.references[B as usize].expected() == Some(false));
        let key = if op.c == Operand::None { None } else { Some(self.element_key(index, C)?) };
        let input = self.input(B).filter(|_| is_by_value || !op.b.is_temp())?;
        let array = Variable { home: Home::Slot(slot), value: self.read_slot(slot, Tag::Array.into()) };
        let unknown = Facts { events: Events::SHARED | Events::MISSING, ..Facts::default() };
        let array = self.own_array(array, &unknown);
        match key {
            Some(key) => self.insert_slowly(array, key, input.value, false),
            None => self.push(array, &unknown, input.value),
        }
        self.hold(RESULT, input.value, input.lender);
        self.drop_inputs(index);
        self.give_to_heap(RESULT);
        self.proceed()
    }

    pub(super) fn store_element(&mut self, storage: Storage, position: NodeId, value: Tagged, old: TagSet) {
        let cell = self.element_cell(storage, position);
        match unboxed(storage.kind) {
            Some((_, access)) => self.builder.store(cell.address, access, value.payload),
            None => self.store_value(cell, value, old),
        }
    }

    /// The array of a variable, for the variable alone to write to.
    pub(super) fn own_array(&mut self, variable: Variable, facts: &Facts) -> NodeId {
        self.claim(variable);
        let (array, is_shared) = (variable.value.payload, facts.events.contains(Events::SHARED));
        let count = self.builder.load(array, COUNT);
        let is_sole = self.builder.compare_with(Condition::Equal, count, 1);
        if !is_shared {
            self.guard(is_sole);
            return array;
        }
        let separate = |translator: &mut Self| {
            let copy = helper!(translator, separate(array), COUNTS);
            if let Some(cell) = variable.home.cell() {
                translator.builder.store(cell.address, cell.payload(crate::ir::Width::Int), copy);
            }
            [copy]
        };
        let [own] = self.choose(is_sole, Odds::Likely, |_| [array], separate);
        if variable.home.cell().is_none() {
            self.relocate(variable, own);
        }
        own
    }

    /// The list kind among those seen that is worth an inline path for a value.
    fn likely_list(facts: &Facts, value: Tagged) -> Option<Kind> {
        let own = value.tags.single().map_or(Kind::Mixed, Kind::for_tag);
        [Kind::Mixed, own].into_iter().find(|kind| facts.kinds.contains(kind)).or(facts.kinds.is_empty().then_some(own))
    }

    /// Appends inline where there is room, given the key that it must be at if any; or else goes the slow way.
    fn append_or(
        &mut self,
        array: NodeId,
        key: Option<NodeId>,
        facts: &Facts,
        value: Tagged,
        slowly: impl FnOnce(&mut Self),
    ) {
        let Some(kind) = Self::likely_list(facts, value) else { return slowly(self) };
        let (is_kind, storage) = self.test_kind(array, kind, if key.is_some() { facts.base } else { Sample::Various });
        let length = self.builder.load(array, ARRAY_LENGTH);
        let is_next = |translator: &mut Self| {
            let next = translator.builder.binary(IntOp::Add, length, storage.base);
            translator.builder.compare(Condition::Equal, key.unwrap_or(next), next)
        };
        let has_room = |translator: &mut Self| {
            let capacity = translator.builder.load(array, ARRAY_CAPACITY);
            translator.builder.compare(Condition::Below, length, capacity)
        };
        let has_no_floor = |translator: &mut Self| {
            let floor = translator.builder.load(array, ARRAY_FLOOR);
            translator.builder.compare_with(Condition::Equal, floor, NO_FLOOR)
        };
        let append = |translator: &mut Self| {
            translator.store_element(storage, length, value, TagSet::ALL);
            let longer = translator.builder.binary_with(IntOp::Add, length, 1);
            translator.builder.store(array, ARRAY_LENGTH, longer);
        };
        self.when_all(&[&|_| is_kind, &is_next, &has_room, &has_no_floor], append, slowly);
    }

    /// `$array[] = value`. The caller then hands over a count.
    pub(super) fn push(&mut self, array: NodeId, facts: &Facts, value: Tagged) {
        self.append_or(array, None, facts, value, |translator| {
            let has_pushed = helper!(translator, push(array, translator.bits(value), value.tag), ARRAYS);
            translator.guard(has_pushed);
        });
    }

    /// `$array[key] = value`, likewise. Returns the old value if the caller is to release it.
    pub(super) fn insert(
        &mut self,
        array: NodeId,
        key: ElementKey,
        facts: &Facts,
        value: Tagged,
        old: TagSet,
    ) -> Option<Tagged> {
        let holds = |kind: &Kind| kind.is_boxed() || value.tags.single().is_some_and(|tag| kind.holds(tag));
        if !facts.events.intersects(Events::MISSING | Events::CONVERTED) && facts.kinds.iter().all(holds) {
            let wanted = if old.single().is_some() { old } else { overwritable(old) - Tag::Undefined };
            return Some(self.by_kind(array, &facts.kinds, facts.base, None, &mut |translator, storage| {
                let position = translator.position(storage, key, facts);
                let is_within = translator.is_within(array, position);
                translator.guard(is_within);
                let old = translator.element_at(storage, position, expected(TagSet::MIXED, wanted), Events::empty());
                translator.store_element(storage, position, value, old.tags);
                old
            }));
        }
        let may_free = old.overlaps(TagSet::COUNTED);
        if may_free {
            self.call_in_loans(Owner::Heap, TagSet::COUNTED);
            // The helper frees whatever it finds, which need not be what was seen.
            self.state.needs_poll = true;
        }
        let slowly = |translator: &mut Self| translator.insert_slowly(array, key, value, may_free);
        match (key.value.payload_if(Tag::Int), Self::likely_list(facts, value)) {
            (Some(index), Some(kind)) => self.replace_or(array, kind, index, facts, value, |translator| {
                translator.append_or(array, Some(index), facts, value, slowly)
            }),
            _ => slowly(self),
        }
        None
    }

    fn insert_slowly(&mut self, array: NodeId, key: ElementKey, value: Tagged, may_free: bool) {
        let (bits, may_free, key) = (self.bits(value), self.int(may_free), key.value);
        let (is_int, writes) = (self.has_tag(key, Tag::Int), ARRAYS.and(COUNTS.into()));
        let [has_stored] = self.choose(
            is_int,
            Odds::Even,
            |translator| [helper!(translator, insert_at_int(array, key.payload, bits, value.tag, may_free), writes)],
            |translator| [helper!(translator, insert_at_string(array, key.payload, bits, value.tag, may_free), writes)],
        );
        self.guard(has_stored);
    }

    /// Overwrites a scalar in a list inline; or else goes the other way.
    fn replace_or(
        &mut self,
        array: NodeId,
        kind: Kind,
        index: NodeId,
        facts: &Facts,
        value: Tagged,
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (is_kind, storage) = self.test_kind(array, kind, facts.base);
        let position = self.builder.binary(IntOp::Subtract, index, storage.base);
        let is_scalar = |translator: &mut Self| {
            let old = translator.element_at(storage, position, TagSet::ALL, Events::empty());
            translator.has_tag(old, UNCOUNTED - Tag::Undefined)
        };
        let replace = |translator: &mut Self| translator.store_element(storage, position, value, TagSet::ALL);
        if facts.position == Sample::Various
            && self.facts_at(self.op().last_index(self.index())).operands[Dest as usize] == Tag::Undefined.into()
        {
            // It has only ever added elements.
            return otherwise(self);
        }
        self.when_all(
            &[&|_| is_kind, &|translator| translator.is_within(array, position), &is_scalar],
            replace,
            otherwise,
        );
    }
}
