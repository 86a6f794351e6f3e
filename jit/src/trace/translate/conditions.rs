//! Truth, comparisons, and the ops that jump by them.

use spoor_vm::bytecode::{BinaryOp, Opcode};
use spoor_vm::interp::Field::{A, B};
use spoor_vm::{Array, Fetch, Tag, TagSet, Value};

use super::arithmetic::is_number;
use super::memory::{ENGINE, field};
use super::slots::RESULT;
use super::values::Tagged;
use super::{Done, Translator};
use crate::ir::{Condition, IntOp, NodeId, Odds, Width};

/// These are true exactly when their payload is not zero.
const PLAINLY_TRUE: TagSet = TagSet::of(&[Tag::Null, Tag::Bool, Tag::Int, Tag::Object, Tag::Resource]);

impl Translator<'_> {
    /// One or zero.
    pub(super) fn truth(&mut self, value: Tagged) -> NodeId {
        let special = [Tag::String, Tag::Array, Tag::Float].into_iter().find(|&tag| value.may_be(tag));
        let number = match (value.tags.single(), special) {
            (Some(Tag::Object), _) => return self.int(1),
            (Some(Tag::Bool), _) => return value.payload,
            (Some(Tag::String), _) => return self.string_truth(value.payload),
            (Some(Tag::Array), _) => self.element_count(value.payload),
            (Some(Tag::Float), _) => {
                // NAN gets a warning.
                let (is_number, zero) =
                    (self.builder.compare(Condition::Equal, value.payload, value.payload), self.builder.float(0.0));
                self.guard(is_number);
                return self.builder.compare(Condition::NotEqual, value.payload, zero);
            }
            (None, Some(tag)) => {
                let has_tag = self.has_tag(value, tag);
                let among = |tags: TagSet| {
                    move |translator: &mut Self| {
                        let value = translator.retag(value, tags);
                        [translator.truth(value)]
                    }
                };
                return self.choose(has_tag, Odds::Even, among(tag.into()), among(value.tags - tag))[0];
            }
            _ => value.payload,
        };
        self.builder.compare_with(Condition::NotEqual, number, 0)
    }

    pub(super) fn relation(&mut self, op: BinaryOp, left: Tagged, right: Tagged) -> Option<NodeId> {
        use BinaryOp::*;
        let (condition, swaps) = match op {
            NotEqual | NotIdentical => {
                let is_equal = self.equality(op == NotIdentical, left, right);
                return is_equal
                    .map(|is_equal| self.builder.not(is_equal))
                    .or_else(|| self.compare_slowly(left, right));
            }
            Equal | Identical => {
                return self.equality(op == Identical, left, right).or_else(|| self.compare_slowly(left, right));
            }
            Less | Greater => (Condition::Less, op == Greater),
            _ => (Condition::LessOrEqual, op == GreaterOrEqual),
        };
        let (lesser, greater) = if swaps { (right, left) } else { (left, right) };
        if is_number(left) && is_number(right) {
            Some(self.compare_numbers(condition, lesser, greater))
        } else if left.is(Tag::String) && right.is(Tag::String) {
            Some(self.compare_strings(condition, lesser.payload, greater.payload))
        } else {
            self.compare_slowly(left, right)
        }
    }

    fn compare_slowly(&mut self, left: Tagged, right: Tagged) -> Option<NodeId> {
        self.operate(self.index(), &[left, right], Tag::Bool.into()).map(|truth| truth.payload)
    }

    pub(super) fn compare_numbers(&mut self, condition: Condition, left: Tagged, right: Tagged) -> NodeId {
        let compare = |translator: &mut Self, left, right| {
            let truth = translator.builder.compare(condition, left, right);
            translator.tagged(Tag::Bool, truth)
        };
        self.by_number_types(left, right, compare, compare).payload
    }

    fn equality(&mut self, is_strict: bool, left: Tagged, right: Tagged) -> Option<NodeId> {
        let common = left.tags & right.tags;
        if (is_number(left) && is_number(right) && !is_strict) || (left.is(Tag::Float) && right.is(Tag::Float)) {
            return Some(self.compare_numbers(Condition::Equal, left, right));
        } else if left.is(Tag::String) && right.is(Tag::String) {
            return Some(self.strings_are_equal(is_strict, left.payload, right.payload));
        } else if !is_strict {
            return self.loose_equality(left, right).or_else(|| self.loose_equality(right, left));
        } else if !common.has(Tag::Array) {
            return Some(self.identity(left, right));
        }
        let is_empty =
            |array: &Tagged| self.literals.get(&array.payload).and_then(Value::as_array).is_some_and(Array::is_empty);
        let (_, other) = [(left, right), (right, left)]
            .into_iter()
            .find(|(literal, _)| literal.is(Tag::Array) && is_empty(literal))?;
        let is_array = self.has_tag(other, Tag::Array);
        let has_nothing = |translator: &mut Self| {
            let count = translator.element_count(other.payload);
            [translator.builder.not(count)]
        };
        Some(self.choose(is_array, Odds::Even, has_nothing, |translator| [translator.int(0)])[0])
    }

    /// `==`, where the left one is null, a bool or one byte.
    fn loose_equality(&mut self, left: Tagged, right: Tagged) -> Option<NodeId> {
        // Null is no string but the empty one, though "0" is false too.
        if left.is(Tag::Bool) || (left.is(Tag::Null) && !right.may_be(Tag::String)) {
            let truth = self.truth(right);
            return Some(self.builder.compare(Condition::Equal, left.payload, truth));
        }
        let (byte, int) = (self.known_byte(left.payload_if(Tag::String)?)?, right.payload_if(Tag::Int)?);
        let (digit, is_digit) = self.as_digit(byte);
        let is_same = self.builder.compare(Condition::Equal, digit, int);
        Some(self.builder.binary(IntOp::And, is_digit, is_same))
    }

    /// `===`, of values that are not both arrays.
    fn identity(&mut self, left: Tagged, right: Tagged) -> NodeId {
        let common = left.tags & right.tags;
        let has_same_tag = self.builder.compare(Condition::Equal, left.tag, right.tag);
        if common.is_empty() {
            return self.int(0);
        } else if common == Tag::Null.into() {
            return has_same_tag;
        }
        let by_payload = |translator: &mut Self| translator.identity_of_payloads(left, right, common);
        if common.is_within(PLAINLY_TRUE) {
            let has_same_payload = by_payload(self);
            return self.builder.binary(IntOp::And, has_same_payload, has_same_tag);
        }
        self.choose(has_same_tag, Odds::Even, |translator| [by_payload(translator)], |translator| [translator.int(0)])
            [0]
    }

    /// Both have the same tag, which is one of these.
    fn identity_of_payloads(&mut self, left: Tagged, right: Tagged, tags: TagSet) -> NodeId {
        let Some(tag) = [Tag::String, Tag::Float].into_iter().find(|&tag| tags.has(tag)) else {
            let (left, right) = (self.bits(left), self.bits(right));
            return self.builder.compare(Condition::Equal, left, right);
        };
        let has_tag = if tags == tag.into() { self.int(1) } else { self.has_tag(left, tag) };
        let as_such = |translator: &mut Self| {
            let [left, right] = [left, right].map(|value| translator.retag(value, tag.into()).payload);
            [if tag == Tag::String {
                translator.strings_are_equal(true, left, right)
            } else {
                translator.builder.compare(Condition::Equal, left, right)
            }]
        };
        self.choose(has_tag, Odds::Even, as_such, |translator| {
            [translator.identity_of_payloads(left, right, tags - tag)]
        })[0]
    }

    fn condition(&mut self) -> Option<NodeId> {
        let value = self.lazy_input(A)?.value;
        Some(self.truth(value))
    }

    pub(super) fn logical_not(&mut self) -> Done {
        let truth = self.condition()?;
        let opposite = self.builder.not(truth);
        self.finish_scalar(Tag::Bool, opposite)
    }

    pub(super) fn is_set(&mut self) -> Done {
        let value = self.lazy_input_at(self.index(), A, Fetch::Quiet)?.value;
        let is_set = self.has_tag(value, TagSet::ALL - TagSet::NULLISH);
        self.finish_scalar(Tag::Bool, is_set)
    }

    pub(super) fn jump_if(&mut self, when: bool) -> Done {
        let truth = self.condition()?;
        self.drop_inputs(self.index());
        self.branch(truth, when)
    }

    pub(super) fn compare_and_jump(&mut self, op: BinaryOp, when: bool) -> Done {
        let is_null_test = matches!(op, BinaryOp::Identical | BinaryOp::NotIdentical)
            && self.frame().code.constant(self.op().b).is_some_and(|right| right.is_null());
        let left = if is_null_test { self.lazy_input(A) } else { self.input(A) }?.value;
        let right = self.input(B)?.value;
        let truth = self.relation(op, left, right)?;
        self.drop_inputs(self.index());
        self.branch(truth, when)
    }

    pub(super) fn jump_if_null(&mut self, fetch: Fetch) -> Done {
        let (value, slot) = (self.lazy_input_at(self.index(), A, fetch)?.value, self.slot_of(self.op().a));
        let is_null = self.has_tag(value, Tag::Null);
        self.branch_with(is_null, |translator, is_null| {
            let tags = if is_null { TagSet::NULLISH | Tag::Reference } else { TagSet::ALL - TagSet::NULLISH };
            slot.into_iter().for_each(|slot| translator.assume_tags(slot, tags));
        })
    }

    pub(super) fn jump_if_passed(&mut self) -> Done {
        let slot = self.slot_of(self.op().a)?;
        let value = self.peek_slot(slot);
        let (is_passed, undefined) = (self.has_tag(value, TagSet::ALL - Tag::Undefined), TagSet::from(Tag::Undefined));
        self.branch_with(is_passed, |translator, is_passed| {
            translator.assume_tags(slot, if is_passed { TagSet::ALL - undefined } else { undefined })
        })
    }

    pub(super) fn jump_unless_asserting(&mut self) -> Done {
        let setting = self.word(&raw const self.vm.settings.assertions as usize);
        let mode = self.builder.load(setting, field(0, Width::Int, ENGINE));
        let is_off = self.builder.compare_with(Condition::LessOrEqual, mode, 0);
        self.branch(is_off, true)
    }

    /// `??` and `?:`.
    pub(super) fn keep_and_jump(&mut self) -> Done {
        let (index, coalesces) = (self.index(), self.op().opcode == Opcode::Coalesce);
        let input = self.lazy_input_at(index, A, if coalesces { Fetch::Quiet } else { Fetch::Read })?;
        let keeps =
            if coalesces { self.has_tag(input.value, TagSet::ALL - Tag::Null) } else { self.truth(input.value) };
        let slot = self.slot_of(self.op().a);
        self.branch_with(keeps, |translator, keeps| {
            if keeps {
                let value = translator.retag(input.value, input.value.tags - Tag::Null);
                translator.hold(RESULT, value, input.lender);
            } else if let Some(slot) = slot.filter(|_| coalesces) {
                translator.assume_tags(slot, TagSet::NULLISH | Tag::Reference);
            }
            translator.drop_inputs(index);
            if keeps {
                translator.store_result(index);
            }
        })
    }
}
