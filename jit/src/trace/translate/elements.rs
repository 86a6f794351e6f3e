//! Finding and reading the elements of arrays and strings.

use spoor_vm::bytecode::Slot;
use spoor_vm::interp::Field::{A, B};
use spoor_vm::value::array::{INT_HASH_BLOCK_BITS, INT_HASH_MIXER, Kind, canonical_int};
use spoor_vm::value::string::{STRING_HASH_BIT, hash_seed};
use spoor_vm::{Class, ClassFlags, Fetch, KeyRef, Probe, Str, Tag, TagSet, layout};

use super::memory::*;
use super::slots::Owner;
use super::values::{Tagged, expected};
use super::variables::{Home, Variable};
use super::{Done, Translator};
use crate::ir::{Access, Aliases, Condition, IntOp, NodeId, Odds, Width};
use crate::trace::helpers;
use crate::trace::observation::{Events, Facts, Sample};

/// An array whose kind is known.
#[derive(Clone, Copy)]
pub struct Storage {
    pub array: NodeId,
    pub kind: Kind,
    /// The key of a list's first position.
    pub base: NodeId,
}

/// A key that is an int or a string, and the literal if it is one that stays a string.
#[derive(Clone, Copy)]
pub struct ElementKey {
    pub value: Tagged,
    pub literal: Option<&'static Str>,
}

/// How the elements of an unboxed kind are stored.
pub fn unboxed(kind: Kind) -> Option<(Tag, Access)> {
    match kind {
        Kind::Ints => Some((Tag::Int, field(0, Width::Int, INTS))),
        Kind::Floats => Some((Tag::Float, field(0, Width::Float, FLOATS))),
        Kind::Bools => Some((Tag::Bool, field(0, Width::Byte, BOOLS))),
        Kind::Mixed | Kind::Hash => None,
    }
}

impl Translator<'_> {
    pub(super) fn element_count(&mut self, array: NodeId) -> NodeId {
        if let Some(count) = self.state.sunk_value(array).map(|sunk| sunk.fields.len()) {
            return self.word(count);
        }
        let [length, holes] = [ARRAY_LENGTH, ARRAY_HOLES].map(|access| self.builder.load(array, access));
        self.builder.binary(IntOp::Subtract, length, holes)
    }

    /// Whether an array is of a kind, and of the base that was always seen; and the array as such.
    pub(super) fn test_kind(&mut self, array: NodeId, kind: Kind, base: Sample<u16>) -> (NodeId, Storage) {
        let (shape, shape_expected, base) = match if kind == Kind::Hash { Some(0) } else { base.always() } {
            Some(base) => (
                ARRAY_SHAPE,
                kind as i64 | i64::from(base) << (8 * (layout::ARRAY_BASE - layout::ARRAY_KIND)),
                self.int(base),
            ),
            None => (ARRAY_KIND, kind as i64, self.builder.load(array, ARRAY_BASE)),
        };
        let shape = self.builder.load(array, shape);
        (self.builder.compare_with(Condition::Equal, shape, shape_expected), Storage { array, kind, base })
    }

    /// Goes a way for each kind. Any other exits, unless the array is empty and `if_empty` says what then.
    pub(super) fn by_kind(
        &mut self,
        array: NodeId,
        kinds: &[Kind],
        base: Sample<u16>,
        if_empty: Option<Tagged>,
        way: &mut dyn FnMut(&mut Self, Storage) -> Tagged,
    ) -> Tagged {
        let Some((&kind, others)) = kinds.split_first() else {
            let (length, never) = (self.builder.load(array, ARRAY_LENGTH), self.int(1));
            self.guard_not(if if_empty.is_some() { length } else { never });
            return if_empty.unwrap_or_else(|| self.bare(Tag::Null));
        };
        let (is_kind, storage) = self.test_kind(array, kind, base);
        if others.is_empty() && if_empty.is_none() {
            self.guard(is_kind);
            return way(self, storage);
        }
        let way = std::cell::RefCell::new(way);
        self.choose_value(
            is_kind,
            if others.is_empty() { Odds::Likely } else { Odds::Even },
            |translator| way.borrow_mut()(translator, storage),
            |translator| translator.by_kind(array, others, base, if_empty, *way.borrow_mut()),
        )
    }

    /// The key of the current op, which reads from this container. A string takes no float or bool without a warning.
    fn key_into(&mut self, container: Tagged) -> Option<ElementKey> {
        let is_plain =
            container.is(Tag::Array) || !self.input(B)?.value.tags.overlaps(TagSet::of(&[Tag::Float, Tag::Bool]));
        is_plain.then(|| self.element_key(self.index(), B))?
    }

    pub(super) fn element_key(&mut self, index: u32, field: spoor_vm::interp::Field) -> Option<ElementKey> {
        let (op, value) = (self.op_at(index), self.input_at(index, field, Fetch::Read)?.value);
        let value = match value.payload_if(Tag::Bool) {
            Some(bit) => self.tagged(Tag::Int, bit),
            None if value.may_be(Tag::Float) => self.whole_number(value)?,
            None => value,
        };
        let literal = self.frame().code.constant(op.operand(field)).and_then(|key| key.as_string());
        let literal = literal.filter(|key| canonical_int(key).is_none());
        value.tags.is_within(TagSet::of(&[Tag::Int, Tag::String])).then_some(ElementKey { value, literal })
    }

    /// Where a key's element is, or else a hole or a position past the end.
    pub(super) fn position(
        &mut self,
        Storage { array, kind, base }: Storage,
        key: ElementKey,
        facts: &Facts,
    ) -> NodeId {
        if key.value.is(Tag::Int) && kind != Kind::Hash {
            return self.builder.binary(IntOp::Subtract, key.value.payload, base);
        }
        if let (Some(literal), Some(position), Kind::Hash) =
            (key.literal, facts.position.always().filter(|&position| position != u32::MAX), kind)
        {
            return self.position_of_literal(array, literal, position);
        }
        let (is_int, payload) = (self.has_tag(key.value, Tag::Int), key.value.payload);
        let by_int = |translator: &mut Self| [translator.probe_int(array, kind, payload)];
        self.choose(is_int, Odds::Even, by_int, |translator| {
            if kind == Kind::Hash && (key.literal.is_some() || !facts.events.contains(Events::OTHER_STRING)) {
                return [translator.probe(array, key)];
            }
            [helper!(translator, find_string(array, payload), Aliases::NONE)]
        })[0]
    }

    /// Looks for a string inline, by its address.
    fn probe(&mut self, array: NodeId, key: ElementKey) -> NodeId {
        let string = key.value.payload;
        let hash = match key.literal {
            Some(literal) => self.int(literal.hash_code()),
            None => self.builder.load(string, STRING_HASH),
        };
        self.probe_chain(array, string, hash, key.literal.is_some(), helpers::find_string as *const ())
    }

    /// The hash is that of `KeyRef::hash_code`.
    fn probe_int(&mut self, array: NodeId, kind: Kind, int: NodeId) -> NodeId {
        if kind != Kind::Hash {
            return helper!(self, find_int(array, int), Aliases::NONE);
        }
        let builder = &mut self.builder;
        let block = builder.binary_with(IntOp::ShiftRightUnsigned, int, INT_HASH_BLOCK_BITS.into());
        let seeded = builder.binary_with(IntOp::Multiply, block, hash_seed() as i64);
        let upper = builder.binary_with(IntOp::ShiftRightUnsigned, seeded, 32);
        let folded = builder.binary(IntOp::Xor, seeded, upper);
        let mixed = builder.binary_with(IntOp::Multiply, folded, INT_HASH_MIXER as i64);
        let start = builder.binary_with(IntOp::ShiftRightUnsigned, mixed, 32);
        let sum = builder.binary(IntOp::Add, int, start);
        let hash = builder.binary_with(IntOp::And, sum, (!STRING_HASH_BIT).into());
        self.probe_chain(array, int, hash, true, helpers::find_int as *const ())
    }

    /// `find` is the helper that goes further than the head of the chain. Unless the hash is sure, it may be still unset.
    fn probe_chain(&mut self, array: NodeId, key: NodeId, hash: NodeId, is_hash_sure: bool, find: *const ()) -> NodeId {
        let keys = self.builder.load(array, ARRAY_KEYS);
        let mask = self.builder.load(keys, KEY_TABLE_MASK);
        let bucket = self.builder.binary(IntOp::And, hash, mask);
        let offset = self.builder.binary_with(IntOp::Multiply, bucket, size_of::<u32>() as i64);
        let address = self.builder.binary(IntOp::Subtract, keys, offset);
        let head = self.builder.load(address, field(-(size_of::<u32>() as i32), Width::Word, KEYS));
        let has = |access: Access, wanted: NodeId| {
            move |translator: &mut Self| {
                let entry = translator.entry(array, head);
                let found = translator.builder.load(entry, access);
                translator.builder.compare(Condition::Equal, found, wanted)
            }
        };
        let search = |translator: &mut Self| {
            let is_empty = translator.builder.compare_with(Condition::Equal, head, u32::MAX.into());
            let is_missing = if is_hash_sure { is_empty } else { translator.int(0) };
            let call = |translator: &mut Self| [translator.call_helper(find, &[array, key], Aliases::NONE)];
            translator.choose(is_missing, Odds::Even, |_| [head], call)
        };
        let is_within = |translator: &mut Self| translator.is_within(array, head);
        self.choose_if_all(&[&is_within, &has(ENTRY_KEY, key), &has(ENTRY_HASH, hash)], |_| [head], search)[0]
    }

    /// Records that are built alike have a key at the same position. The string's address will do for it if it is interned.
    fn position_of_literal(&mut self, array: NodeId, literal: &Str, position: u32) -> NodeId {
        let (position, length, key) =
            (self.int(position), self.builder.load(array, ARRAY_LENGTH), self.word(literal.address()));
        let is_within = self.builder.compare(Condition::Below, position, length);
        self.guard(is_within);
        let entry = self.entry(array, position);
        let [found, hash] = [ENTRY_KEY, ENTRY_HASH].map(|access| self.builder.load(entry, access));
        self.guard_equal(hash, literal.hash_code().into());
        let is_same = self.builder.compare(Condition::Equal, found, key);
        let is_other = self.builder.not(is_same);
        self.when(is_other, Odds::Unlikely, |translator| {
            let is_equal = helper!(translator, strings_are_identical(found, key), Aliases::NONE);
            translator.guard(is_equal);
        });
        position
    }

    pub(super) fn entry(&mut self, array: NodeId, position: NodeId) -> NodeId {
        let (keys, offset) = (
            self.builder.load(array, ARRAY_KEYS),
            self.builder.binary_with(IntOp::Multiply, position, layout::ENTRY_BYTES.into()),
        );
        self.builder.binary(IntOp::Add, keys, offset)
    }

    pub(super) fn is_within(&mut self, array: NodeId, position: NodeId) -> NodeId {
        let length = self.builder.load(array, ARRAY_LENGTH);
        self.builder.compare(Condition::Below, position, length)
    }

    pub(super) fn element_address(&mut self, storage: Storage, position: NodeId) -> NodeId {
        let data = self.builder.load(storage.array, ARRAY_DATA);
        let offset = self.builder.binary_with(IntOp::Multiply, position, storage.kind.element_size() as i64);
        self.builder.binary(IntOp::Add, data, offset)
    }

    pub(super) fn element_cell(&mut self, storage: Storage, position: NodeId) -> Cell {
        Cell::in_table(self.element_address(storage, position))
    }

    /// Both boxed kinds keep their elements alike.
    pub(super) fn boxed_cell(&mut self, array: NodeId, position: NodeId) -> Cell {
        let base = self.int(0);
        self.element_cell(Storage { array, kind: Kind::Mixed, base }, position)
    }

    /// The value at a position within the array. It is undefined in a hole, if that is among the wanted tags.
    pub(super) fn element_at(&mut self, storage: Storage, position: NodeId, wanted: TagSet, events: Events) -> Tagged {
        if let Some((tag, access)) = unboxed(storage.kind) {
            let address = self.element_address(storage, position);
            let payload = self.builder.load(address, access);
            return self.tagged(tag, payload);
        }
        let cell = self.element_cell(storage, position);
        self.member_in(cell, wanted, events)
    }

    /// The value of an element or a property, through a reference if one was ever there.
    pub(super) fn member_in(&mut self, cell: Cell, wanted: TagSet, events: Events) -> Tagged {
        if !events.contains(Events::REFERENCE) {
            return self.load_value(cell, TagSet::ALL, wanted);
        }
        let stored = self.load_value(cell, TagSet::ALL, wanted | Tag::Reference);
        self.dereference(stored, wanted)
    }

    /// An element, borrowed from its array. It is undefined if it is missing, which exits unless that was seen.
    pub(super) fn look_up(&mut self, array: NodeId, key: ElementKey, facts: &Facts, wanted: TagSet) -> Tagged {
        let missing = facts.events.contains(Events::MISSING).then(|| self.bare(Tag::Undefined));
        let wanted = if missing.is_some() { wanted | Tag::Undefined } else { wanted };
        self.by_kind(array, &facts.kinds, facts.base, missing, &mut |translator, storage| {
            let position = translator.position(storage, key, facts);
            let is_within = translator.is_within(array, position);
            let read = |translator: &mut Self| translator.element_at(storage, position, wanted, facts.events);
            let Some(missing) = missing else {
                translator.guard(is_within);
                return read(translator);
            };
            translator.choose_value(is_within, Odds::Even, read, |_| missing)
        })
    }

    /// The list that an object stands for, at a site that has only met such objects, and int offsets that they have.
    pub(super) fn fixed_list(&mut self, container: Tagged, facts: &Facts) -> Option<Variable> {
        let &[class] = facts.classes.as_slice() else { return None };
        let has_int_keys =
            facts.operands[A as usize] == Tag::Int.into() || facts.operands[B as usize] == Tag::Int.into();
        let is_plain = class.is(ClassFlags::FIXED_LIST) && has_int_keys && !facts.events.contains(Events::MISSING);
        container.payload_if(Tag::Object).filter(|_| is_plain).map(|object| self.list_in(object, class))
    }

    pub(super) fn list_in(&mut self, object: NodeId, class: &'static Class) -> Variable {
        self.guard_class(object, class);
        let cell = Cell::in_object(object, 0);
        Variable { home: Home::Cell(cell), value: self.load_value(cell, TagSet::ALL, Tag::Array.into()) }
    }

    /// The field that the current op reads, if its array is sunk and its key is a literal.
    fn sunk_element(&self) -> Option<Slot> {
        let sunk = self.state.sunk_in(self.slot_of(self.op().a)?)?;
        sunk.element(KeyRef::plain(self.frame().code.constant(self.op().b)?)?)
    }

    pub(super) fn read_element(&mut self, fetch: Fetch) -> Done {
        let (index, facts) = (self.index(), self.facts());
        if let Some(field) = self.sunk_element()
            && self.finish_with_field(field, facts.result).is_some()
        {
            return Some(());
        }
        let container = self.input_at(index, A, fetch)?.value;
        let container = self.fixed_list(container, facts).map_or(container, |list| list.value);
        let warns = facts.events.contains(Events::MISSING) && fetch != Fetch::Quiet;
        match (container.tags.single(), self.key_into(container)) {
            (Some(Tag::Array), Some(key)) if warns => {
                self.allow_detours();
                let wanted = expected(TagSet::MIXED, facts.result);
                let element = self.look_up(container.payload, key, &facts.without(Events::MISSING), wanted);
                self.finish(element, Owner::Heap)
            }
            (Some(Tag::Array), Some(key)) => {
                let element = self.look_up(container.payload, key, facts, expected(TagSet::MIXED, facts.result));
                let element = self.defined_or_null(element);
                self.finish(element, Owner::Heap)
            }
            (Some(Tag::String), Some(key))
                if key.value.is(Tag::Int)
                    && fetch != Fetch::List
                    && !warns
                    && !facts.events.contains(Events::UNUSUAL) =>
            {
                let byte = self.read_byte(container.payload, key.value.payload, facts.events.contains(Events::MISSING));
                self.finish(byte, Owner::Constant)
            }
            (Some(Tag::Null), Some(_)) if fetch != Fetch::Read => self.finish(container, Owner::Constant),
            _ if container.may_be(Tag::Object) || (warns && container.is(Tag::Array)) => None,
            _ => {
                let key = self.input(B)?.value;
                let element = self.operate(index, &[container, key], TagSet::MIXED)?;
                self.finish(element, Owner::Itself)
            }
        }
    }

    pub(super) fn has_element(&mut self, probe: Probe) -> Done {
        let (index, facts) = (self.index(), self.facts());
        let container = self.input_at(index, A, Fetch::Quiet)?.value;
        let container = self.fixed_list(container, facts).map_or(container, |list| list.value);
        let truth = match (container.tags.single(), self.key_into(container)) {
            (Some(Tag::Array), Some(key)) if probe == Probe::Isset => {
                let element = self.look_up(container.payload, key, facts, TagSet::MIXED);
                self.has_tag(element, TagSet::ALL - TagSet::NULLISH)
            }
            (Some(Tag::Array), Some(key)) => {
                let element = self.look_up(container.payload, key, facts, expected(TagSet::MIXED, facts.result));
                let element = self.defined_or_null(element);
                self.truth(element)
            }
            (Some(Tag::String), Some(key)) if probe == Probe::Isset && key.value.is(Tag::Int) => {
                let (length, is_negative) = (
                    self.string_length(container.payload),
                    self.builder.compare_with(Condition::Less, key.value.payload, 0),
                );
                self.guard_not(is_negative);
                self.builder.compare(Condition::Below, key.value.payload, length)
            }
            (Some(Tag::Null), Some(_)) => self.int(0),
            _ if container.may_be(Tag::Object) => return None,
            _ => {
                let key = self.input(B)?.value;
                self.operate(index, &[container, key], Tag::Bool.into())?.payload
            }
        };
        self.finish_scalar(Tag::Bool, truth)
    }
}
