//! PHP values as nodes: making, testing, loading, storing and counting them.

use spoor_vm::value::release;
use spoor_vm::{Tag, TagSet, Value};

use super::Translator;
use super::memory::{COUNT, COUNTS, Cell};
use crate::ir::{Condition, IntOp, NodeId, Odds, Type, UnaryOp, Width};

pub const UNCOUNTED: TagSet =
    TagSet::of(&[Tag::Undefined, Tag::Null, Tag::Bool, Tag::Int, Tag::Float, Tag::Function, Tag::Class, Tag::Silence]);
/// Freeing one of these may free anything, and queue a destructor.
pub const CONTAINERS: TagSet = TagSet::of(&[Tag::Array, Tag::Object, Tag::Reference]);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tagged {
    /// A float node if it is surely a float, and else the bits.
    pub payload: NodeId,
    /// A constant if only one is possible.
    pub tag: NodeId,
    pub tags: TagSet,
}

impl Tagged {
    pub fn is(self, tag: Tag) -> bool {
        self.tags == tag.into()
    }

    pub fn may_be(self, tag: Tag) -> bool {
        self.tags.has(tag)
    }

    pub fn payload_if(self, tag: Tag) -> Option<NodeId> {
        self.is(tag).then_some(self.payload)
    }
}

/// The tags to guard for: those that were seen, unless none of them is possible here.
pub fn expected(possible: TagSet, seen: TagSet) -> TagSet {
    if possible.overlaps(seen) { possible & seen } else { possible }
}

impl Translator<'_> {
    pub(super) fn tagged(&mut self, tag: Tag, payload: NodeId) -> Tagged {
        Tagged { payload, tag: self.int(tag as u8), tags: tag.into() }
    }

    /// Null or undefined.
    pub(super) fn bare(&mut self, tag: Tag) -> Tagged {
        let zero = self.int(0);
        self.tagged(tag, zero)
    }

    /// The value must last as long as the code.
    pub(super) fn constant(&mut self, value: &Value) -> Tagged {
        value.as_function().into_iter().for_each(|function| _ = self.function_pointer(function));
        let value_type = if value.tag() == Tag::Float { Type::Float } else { Type::Int };
        let payload = self.builder.constant(value_type, value.payload() as i64);
        if matches!(value.tag(), Tag::String | Tag::Array) {
            self.literals.insert(payload, value.clone());
        }
        self.tagged(value.tag(), payload)
    }

    pub(super) fn bits(&mut self, value: Tagged) -> NodeId {
        if value.is(Tag::Float) { self.builder.unary(UnaryOp::FloatToBits, value.payload) } else { value.payload }
    }

    /// The same value in the form that goes with other tags, which it is known to be among.
    pub(super) fn retag(&mut self, value: Tagged, tags: TagSet) -> Tagged {
        let bits = self.bits(value);
        match tags.single() {
            Some(tag @ (Tag::Null | Tag::Undefined)) => self.bare(tag),
            Some(Tag::Float) => {
                let float = self.builder.unary(UnaryOp::BitsToFloat, bits);
                self.tagged(Tag::Float, float)
            }
            Some(tag) => self.tagged(tag, bits),
            None => Tagged { payload: bits, tag: value.tag, tags },
        }
    }

    /// The condition that a value's tag is among some.
    pub(super) fn has_tag(&mut self, value: Tagged, tags: impl Into<TagSet>) -> NodeId {
        let tags = tags.into();
        let (accepted, rejected) = (value.tags & tags, value.tags - tags);
        let (lowest_rejected, lowest_accepted) = (rejected.bits().trailing_zeros(), accepted.bits().trailing_zeros());
        match (accepted.single(), rejected.single()) {
            _ if accepted.is_empty() || rejected.is_empty() => self.int(rejected.is_empty()),
            (Some(tag), _) => self.builder.compare_with(Condition::Equal, value.tag, tag as i64),
            (_, Some(tag)) => self.builder.compare_with(Condition::NotEqual, value.tag, tag as i64),
            _ if accepted.bits() >> lowest_rejected == 0 => {
                self.builder.compare_with(Condition::Below, value.tag, lowest_rejected.into())
            }
            _ if rejected.bits() >> lowest_accepted == 0 => {
                let lowest = self.int(lowest_accepted);
                self.builder.compare(Condition::BelowOrEqual, lowest, value.tag)
            }
            _ => {
                let mask = self.int(accepted.bits());
                let shifted = self.builder.binary(IntOp::ShiftRight, mask, value.tag);
                self.builder.binary_with(IntOp::And, shifted, 1)
            }
        }
    }

    /// Guards that a value's tag is among some.
    pub(super) fn narrow(&mut self, value: Tagged, tags: impl Into<TagSet>) -> Tagged {
        let tags = tags.into();
        if value.tags.is_within(tags) {
            return value;
        }
        let holds = self.has_tag(value, tags);
        self.guard(holds);
        self.retag(value, expected(tags, value.tags))
    }

    /// Loads a value that has one of the `possible` tags, and guards that it has one of the `wanted`.
    pub(super) fn load_value(&mut self, cell: Cell, possible: TagSet, wanted: TagSet) -> Tagged {
        let tag = self.builder.load(cell.address, cell.tag());
        let zero = self.int(0);
        let holds = self.has_tag(Tagged { payload: zero, tag, tags: possible }, wanted);
        self.guard(holds);
        let tags = expected(possible, wanted);
        let width = if tags == Tag::Float.into() { Width::Float } else { Width::Int };
        let payload = if tags.single().is_some() && tags.is_within(TagSet::NULLISH) {
            zero
        } else {
            self.builder.load(cell.address, cell.payload(width))
        };
        tags.single().map_or(Tagged { payload, tags, tag }, |tag| self.tagged(tag, payload))
    }

    /// Stores over a value that has one of the `old` tags.
    pub(super) fn store_value(&mut self, cell: Cell, value: Tagged, old: TagSet) {
        if !value.is(Tag::Undefined) || cell.aliases[0] != super::memory::FRAME {
            self.builder.store(
                cell.address,
                cell.payload(if value.is(Tag::Float) { Width::Float } else { Width::Int }),
                value.payload,
            );
        }
        if old != value.tags || old.single().is_none() {
            self.builder.store(cell.address, cell.tag(), value.tag);
        }
    }

    fn when_counted(&mut self, value: Tagged, then: impl FnOnce(&mut Self)) {
        let is_counted = self.has_tag(value, TagSet::COUNTED);
        self.when(is_counted, Odds::Even, then);
    }

    fn change_count(&mut self, header: NodeId, change: i64) -> NodeId {
        let count = self.builder.load(header, COUNT);
        let count = self.builder.binary_with(IntOp::Add, count, change);
        self.builder.store(header, COUNT, count);
        count
    }

    pub(super) fn retain(&mut self, value: Tagged) {
        self.when_counted(value, |translator| _ = translator.change_count(value.payload, 1));
    }

    /// Gives up a count. The caller has seen to it that nothing borrowed depends on that.
    pub(super) fn release(&mut self, value: Tagged) {
        // After a container, an object may be waiting for its destructor.
        let is_in_turn = self.is_freeing_in_turn && self.state.needs_poll && value.tags.overlaps(CONTAINERS);
        self.state.needs_poll |= value.tags.overlaps(CONTAINERS);
        self.when_counted(value, |translator| {
            let count = translator.change_count(value.payload, -1);
            let (is_last, destroy) = if is_in_turn {
                let threshold = translator.word(release::threshold_address());
                let threshold = translator.builder.load(threshold, COUNT);
                (
                    translator.builder.compare(Condition::BelowOrEqual, count, threshold),
                    release::destroy_in_turn as *const (),
                )
            } else {
                (translator.builder.not(count), release::destroy as *const ())
            };
            translator.when(is_last, Odds::Unlikely, |translator| {
                translator.call_helper(destroy, &[value.payload, value.tag], COUNTS.into());
            });
        });
    }
}
