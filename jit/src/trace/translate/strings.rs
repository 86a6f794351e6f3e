//! Joining, comparing and indexing strings.

use spoor_vm::bytecode::Operand;
use spoor_vm::interp::Field::{A, B};
use spoor_vm::{Tag, layout};

use super::memory::{COUNT, MAILBOX, STRING_BYTE, STRING_CAPACITY, STRING_HASH, STRING_LENGTH, STRINGS, helper};
use super::slots::{Content, Owner};
use super::values::Tagged;
use super::variables::{Home, Variable};
use super::{Done, Translator};
use crate::ir::{Access, Aliases, Condition, IntOp, NodeId, Odds, Width};

const TINY_SHIFT: i64 = layout::TINY_STRING_BYTES.ilog2() as i64;

const LONGEST_INLINE_LITERAL: usize = 16;

pub fn is_appendable(value: Tagged) -> bool {
    value.is(Tag::String) || value.is(Tag::Int)
}

impl Translator<'_> {
    /// The string of one byte, which needs no count: the table keeps it.
    pub(super) fn tiny_string(&mut self, byte: NodeId) -> Tagged {
        let offset = self.builder.binary_with(IntOp::ShiftLeft, byte, TINY_SHIFT);
        let string = self.builder.binary_with(IntOp::Add, offset, layout::tiny_strings() as i64);
        self.tagged(Tag::String, string)
    }

    /// The byte of a string that is known to come from that table.
    pub(super) fn known_byte(&mut self, string: NodeId) -> Option<NodeId> {
        let (graph, table) = (&self.builder.graph, layout::tiny_strings() as i64);
        if let Some(byte) = graph.constant(string).map(|address| address.wrapping_sub(table) >> TINY_SHIFT) {
            return (0..256).contains(&byte).then(|| self.int(byte));
        }
        let (offset, _) = graph.with_constant(string, IntOp::Add).filter(|&(_, base)| base == table)?;
        graph.with_constant(offset, IntOp::ShiftLeft).map(|(byte, _)| byte)
    }

    fn literal(&self, string: NodeId) -> Option<&spoor_vm::Str> {
        self.literals.get(&string)?.as_string()
    }

    pub(super) fn string_length(&mut self, string: NodeId) -> NodeId {
        match self.literal(string).map(|literal| literal.len()) {
            Some(length) => self.word(length),
            None if self.known_byte(string).is_some() => self.int(1),
            None => {
                let length = self.builder.load(string, STRING_LENGTH);
                // No address space is larger.
                self.builder.bound(length, crate::ir::Range { low: 0, high: 1 << 57 });
                length
            }
        }
    }

    pub(super) fn first_byte(&mut self, string: NodeId) -> NodeId {
        self.known_byte(string).unwrap_or_else(|| self.builder.load(string, STRING_BYTE))
    }

    /// `$string[offset]`. Past the end it is null if it may be missing.
    pub(super) fn read_byte(&mut self, string: NodeId, offset: NodeId, may_be_missing: bool) -> Tagged {
        let length = self.string_length(string);
        let is_within = self.builder.compare(Condition::Below, offset, length);
        if !may_be_missing {
            self.guard(is_within);
        }
        let read = |translator: &mut Self| {
            let address = translator.builder.binary(IntOp::Add, string, offset);
            let byte = translator.builder.load(address, STRING_BYTE);
            translator.tiny_string(byte)
        };
        if !may_be_missing {
            return read(self);
        }
        self.choose_value(is_within, Odds::Likely, read, |translator| {
            let is_negative = translator.builder.compare_with(Condition::Less, offset, 0);
            translator.guard_not(is_negative);
            translator.bare(Tag::Null)
        })
    }

    /// Only the empty string and "0" are false.
    pub(super) fn string_truth(&mut self, string: NodeId) -> NodeId {
        let (length, is_one_byte) = (self.string_length(string), self.is_one_byte(string));
        let of_byte = |translator: &mut Self| {
            let byte = translator.first_byte(string);
            [translator.builder.compare_with(Condition::NotEqual, byte, b'0'.into())]
        };
        self.choose(is_one_byte, Odds::Even, of_byte, |translator| {
            [translator.builder.compare_with(Condition::NotEqual, length, 0)]
        })[0]
    }

    /// Compares a string that has a literal's length with it, a word at a time. Every string is padded to whole words.
    fn has_bytes(&mut self, string: NodeId, literal: &[u8]) -> NodeId {
        let mut differences = self.int(0);
        for (offset, chunk) in (layout::STRING_BYTES..).step_by(8).zip(literal.chunks(8)) {
            let wanted = chunk.iter().rfold(0, |word, &byte| word << 8 | i64::from(byte));
            let word = self.builder.load(string, Access { offset, width: Width::Int, ..STRING_BYTE });
            let word = self.builder.binary_with(IntOp::And, word, (u64::MAX >> (64 - 8 * chunk.len())) as i64);
            let difference = self.builder.binary_with(IntOp::Xor, word, wanted);
            differences = self.builder.binary(IntOp::Or, differences, difference);
        }
        self.builder.not(differences)
    }

    pub(super) fn echo(&mut self) -> Done {
        let text = self.input(A)?.value;
        let has_printed = match text.tags.single()? {
            Tag::String => helper!(self, echo(self.vm_pointer(), text.payload), MAILBOX),
            Tag::Int => helper!(self, echo_int(self.vm_pointer(), text.payload), MAILBOX),
            _ => return None,
        };
        self.guard(has_printed);
        self.finish_without_result()
    }

    pub(super) fn strings_are_equal(&mut self, is_strict: bool, left: NodeId, right: NodeId) -> NodeId {
        let bytes = [self.known_byte(left), self.known_byte(right)];
        let literal = [(right, left), (left, right)]
            .into_iter()
            .find_map(|(literal, other)| Some((self.literal(literal)?.clone(), other)));
        // A string with no digit equals only itself, and two bytes are equal only if they are the same.
        let is_word = literal.as_ref().is_some_and(|(literal, _)| !literal.iter().any(u8::is_ascii_digit));
        if !is_strict && bytes.contains(&None) && !is_word {
            return helper!(self, strings_are_equal(left, right), Aliases::NONE);
        }
        let (left_length, right_length) = (self.string_length(left), self.string_length(right));
        let has_same_length = self.builder.compare(Condition::Equal, left_length, right_length);
        let compare = |translator: &mut Self| {
            if bytes != [None; 2] {
                let (left, right) = (translator.first_byte(left), translator.first_byte(right));
                return [translator.builder.compare(Condition::Equal, left, right)];
            } else if let Some((literal, other)) =
                literal.filter(|(literal, _)| literal.len() <= LONGEST_INLINE_LITERAL)
            {
                return [translator.has_bytes(other, &literal)];
            }
            let is_same = translator.builder.compare(Condition::Equal, left, right);
            translator.choose(
                is_same,
                Odds::Even,
                |translator| [translator.int(1)],
                |translator| [helper!(translator, strings_are_identical(left, right), Aliases::NONE)],
            )
        };
        self.choose(has_same_length, Odds::Even, compare, |translator| [translator.int(0)])[0]
    }

    /// Strings of one byte are in the order of their bytes, digits or not.
    pub(super) fn compare_strings(&mut self, condition: Condition, left: NodeId, right: NodeId) -> NodeId {
        let is_one_byte = |string| move |translator: &mut Self| translator.is_one_byte(string);
        let by_bytes = |translator: &mut Self| {
            let [left, right] = [left, right].map(|string| translator.first_byte(string));
            [translator.builder.compare(condition, left, right)]
        };
        let by_order = |translator: &mut Self| {
            let order = helper!(translator, compare_strings(left, right), Aliases::NONE);
            [translator.builder.compare_with(condition, order, 0)]
        };
        if self.known_byte(left).or(self.known_byte(right)).is_none() {
            return by_order(self)[0];
        }
        self.choose_if_all(&[&is_one_byte(left), &is_one_byte(right)], by_bytes, by_order)[0]
    }

    /// A byte's value as a digit, and whether it is one.
    pub(super) fn as_digit(&mut self, byte: NodeId) -> (NodeId, NodeId) {
        let digit = self.builder.binary_with(IntOp::Subtract, byte, b'0'.into());
        (digit, self.builder.compare_with(Condition::Below, digit, 10))
    }

    pub(super) fn is_one_byte(&mut self, string: NodeId) -> NodeId {
        let length = self.string_length(string);
        self.builder.compare_with(Condition::Equal, length, 1)
    }

    /// Appends to a string whose count is handed over, and returns the string that has it now.
    fn appended(&mut self, head: NodeId, tail: Tagged, index: u32) -> NodeId {
        if tail.is(Tag::Int) {
            return helper!(self, append_int(head, tail.payload), STRINGS);
        }
        let slowly = |translator: &mut Self| [helper!(translator, append(head, tail.payload), STRINGS)];
        if self.known_byte(tail.payload).is_none() && self.facts_at(index).is_one_byte.always() != Some(true) {
            return slowly(self)[0];
        }
        let is_one_byte = self.is_one_byte(tail.payload);
        let [count, length, capacity] =
            [COUNT, STRING_LENGTH, STRING_CAPACITY].map(|access| self.builder.load(head, access));
        let (is_sole, has_room) = (
            self.builder.compare_with(Condition::Equal, count, 1),
            self.builder.compare(Condition::Below, length, capacity),
        );
        let in_place = |translator: &mut Self| {
            let (end, zero) = (translator.builder.binary(IntOp::Add, head, length), translator.int(0));
            let (longer, byte) =
                (translator.builder.binary_with(IntOp::Add, length, 1), translator.first_byte(tail.payload));
            translator.builder.store(end, STRING_BYTE, byte);
            translator.builder.store(head, STRING_LENGTH, longer);
            translator.builder.store(head, STRING_HASH, zero);
            [head]
        };
        self.choose_if_all(&[&|_| is_one_byte, &|_| is_sole, &|_| has_room], in_place, slowly)[0]
    }

    /// `.=` on a variable that holds a string, by the op at `index`.
    pub(super) fn append_to(&mut self, variable: Variable, tail: Tagged, index: u32) -> Tagged {
        self.claim(variable);
        let payload = self.appended(variable.value.payload, tail, index);
        self.relocate(variable, payload);
        Tagged { payload, ..variable.value }
    }

    pub(super) fn concatenate(&mut self) -> Done {
        let (op, facts) = (self.op(), self.facts());
        let (head, tail) = (self.input(A)?.value, self.input(B)?.value);
        if !is_appendable(head) || !is_appendable(tail) {
            let result = self.operate(self.index(), &[head, tail], Tag::String.into())?;
            return self.finish(result, Owner::Itself);
        }
        if let (Operand::Local(_), Some(slot), true) =
            (op.a, self.slot_of(op.a), op.a == op.dest && head.is(Tag::String))
        {
            let variable = self.variable(slot, facts.references[A as usize], head.tags)?;
            self.append_to(variable, tail, self.index());
            self.drop_inputs(self.index());
            return self.proceed();
        }
        let own_temp = self.slot_of(op.a).filter(|&slot| {
            op.a.is_temp()
                && self.state.slot(slot).owner() == Owner::Itself
                && self.state.slot(slot).tags() == head.tags
        });
        let joined = match own_temp {
            Some(slot) => {
                let joined =
                    self.append_to(Variable { home: Home::Slot(slot), value: head }, tail, self.index()).payload;
                self.slot_mut(slot).content = Content::Empty;
                joined
            }
            None if head.is(Tag::Int) => {
                let digits = helper!(self, int_to_string(head.payload), Aliases::NONE);
                self.appended(digits, tail, self.index())
            }
            None if tail.is(Tag::Int) => helper!(self, concatenate_int(head.payload, tail.payload), Aliases::NONE),
            None => helper!(self, concatenate(head.payload, tail.payload), Aliases::NONE),
        };
        let joined = self.tagged(Tag::String, joined);
        self.finish(joined, Owner::Itself)
    }

    /// `$string[offset] = byte`, within the string.
    pub(super) fn write_byte(&mut self, variable: Variable, offset: Tagged, value: Tagged) -> Option<Tagged> {
        let (string, offset, source) =
            (variable.value.payload, offset.payload_if(Tag::Int)?, value.payload_if(Tag::String)?);
        let (length, source_length) = (self.string_length(string), self.string_length(source));
        let is_within = self.builder.compare(Condition::Below, offset, length);
        self.guard(is_within);
        self.guard_equal(source_length, 1);
        let byte = self.first_byte(source);
        self.claim(variable);
        let count = self.builder.load(string, COUNT);
        let is_sole = self.builder.compare_with(Condition::Equal, count, 1);
        let in_place = |translator: &mut Self| {
            let (address, zero) = (translator.builder.binary(IntOp::Add, string, offset), translator.int(0));
            translator.builder.store(address, STRING_BYTE, byte);
            translator.builder.store(string, STRING_HASH, zero);
            [string]
        };
        let [written] = self.choose(is_sole, Odds::Likely, in_place, |translator| {
            [helper!(translator, set_byte(string, offset, byte), STRINGS)]
        });
        self.relocate(variable, written);
        Some(self.tiny_string(byte))
    }
}
