//! Builtins that ask whether a value is in a set that is known: `ctype_*` of one byte, and `in_array` of a short literal.

use spoor_vm::{Builtin, Str, Tag, Value};

use super::Translator;
use super::operands::LEAF;
use super::values::Tagged;
use crate::ir::{Condition, IntOp, NodeId, Odds};

const MOST_MEMBERS: usize = 10;

impl Translator<'_> {
    /// The builtin itself is asked which bytes it accepts.
    pub(super) fn is_of_class(&mut self, builtin: &Builtin, text: Tagged) -> Option<NodeId> {
        let (string, leaf) = (text.payload_if(Tag::String)?, builtin.leaf?);
        let accepts =
            |&byte: &u8| (builtin.entry)(self.vm, &[Str::byte(byte).into()]).is_ok_and(|truth| truth.to_bool());
        let accepted: Vec<u8> = (0..=u8::MAX).filter(accepts).collect();
        let of_byte = |translator: &mut Self| {
            let (byte, mut is_accepted) = (translator.first_byte(string), translator.int(0));
            for run in accepted.chunk_by(|&earlier, &later| earlier + 1 == later) {
                let offset = translator.builder.binary_with(IntOp::Subtract, byte, run[0].into());
                let is_in_run = translator.builder.compare_with(Condition::Below, offset, run.len() as i64);
                is_accepted = translator.builder.binary(IntOp::Or, is_accepted, is_in_run);
            }
            [is_accepted]
        };
        let call = |translator: &mut Self| {
            translator.run_leaf(leaf, &[text], LEAF);
            [translator.collect(Tag::Bool.into()).payload]
        };
        let is_one_byte = self.is_one_byte(string);
        Some(self.choose(is_one_byte, Odds::Even, of_byte, call)[0])
    }

    /// For an int among ints, or a string among strings.
    pub(super) fn is_in_literal(&mut self, needle: Tagged, haystack: Tagged, strict: &[Tagged]) -> Option<NodeId> {
        let is_strict = match strict {
            [] => false,
            [flag] => self.builder.graph.constant(flag.payload_if(Tag::Bool)?)? != 0,
            _ => return None,
        };
        let literal = self.literals.get(&haystack.payload_if(Tag::Array)?)?.as_array()?;
        let tag = needle.tags.single().filter(|tag| matches!(tag, Tag::Int | Tag::String))?;
        (literal.len() <= MOST_MEMBERS).then_some(())?;
        // A reference could change, so the elements count as they are stored.
        let members: Vec<Value> = literal.positions().map(|position| Value::clone(&literal.peek(position))).collect();
        members.iter().all(|member| member.tag() == tag).then(|| self.is_among(needle, &members, is_strict))
    }

    fn is_among(&mut self, needle: Tagged, members: &[Value], is_strict: bool) -> NodeId {
        let Some((member, others)) = members.split_first() else { return self.int(0) };
        let member = self.constant(member).payload;
        if needle.is(Tag::Int) {
            let is_equal = self.builder.compare(Condition::Equal, needle.payload, member);
            let is_later = self.is_among(needle, others, is_strict);
            return self.builder.binary(IntOp::Or, is_equal, is_later);
        }
        let is_equal = self.strings_are_equal(is_strict, needle.payload, member);
        let search_on = |translator: &mut Self| [translator.is_among(needle, others, is_strict)];
        self.choose(is_equal, Odds::Even, |translator| [translator.int(1)], search_on)[0]
    }
}
