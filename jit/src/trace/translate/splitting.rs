//! Ops whose operands have been of several kinds. The region forks on the kind, and each way gets the fast path for one.

use spoor_vm::bytecode::{Action, BinaryOp, ClassSource, Opcode, Operand, Slot};
use spoor_vm::interp::Field::{self, A, B, C, Dest};
use spoor_vm::interp::site_cache::Word;
use spoor_vm::{Class, Tag, TagSet};

use super::Translator;
use crate::ir::{Condition, Odds};
use crate::trace::observation::{MOST_ALTERNATIVES, Recent};

/// An operand with more tags than this is left to the generic operation.
const MOST_TAGS: u32 = 3;

impl<'a> Translator<'a> {
    pub(super) fn split_cases(&mut self) {
        let undecided =
            self.undecided_reference().or_else(|| self.undecided_tag()).map(|(slot, tag)| (slot, tag.into()));
        let Some((slot, tags)) = undecided.or_else(|| Some((self.undecided_number()?, TagSet::NUMBER))) else {
            return self.split_by_static_class(self.static_classes());
        };
        let value = self.slot_value(slot);
        let has_tag = self.has_tag(value, tags);
        let case = |tags: TagSet| {
            move |translator: &mut Self| {
                translator.assume_tags(slot, tags);
                translator.split_cases();
            }
        };
        self.fork(has_tag, Odds::Even, case(tags), case(TagSet::ALL - tags));
    }

    /// A local of the op that is sometimes a reference and sometimes not.
    fn undecided_reference(&self) -> Option<(Slot, Tag)> {
        let (index, op) = (self.index(), self.op());
        let seen = |index: u32, field: Field| self.facts_at(index).references[field as usize];
        let uses: &[(Operand, Recent)] = match op.opcode {
            Opcode::Path => {
                let last = op.last_index(index);
                &[(op.a, seen(index + 1, B)), (self.op_at(last).b, seen(last, B))]
            }
            _ => {
                &[(op.dest, seen(index, Dest)), (op.a, seen(index, A)), (op.b, seen(index, B)), (op.c, seen(index, C))]
            }
        };
        let locals = uses.iter().filter(|(operand, _)| matches!(operand, Operand::Local(_)));
        let mut slots = locals.filter_map(|&(operand, seen)| Some((self.slot_of(operand)?, seen)));
        slots.find(|&(slot, seen)| self.expects_reference(slot, seen).is_none()).map(|(slot, _)| (slot, Tag::Reference))
    }

    /// An operand that has had a few tags, where the fast paths want one; and the first of those.
    fn undecided_tag(&self) -> Option<(Slot, Tag)> {
        let op = self.op();
        if op.opcode == Opcode::Path {
            // An array that the first write makes out of nothing.
            let (slot, tags) = self.likely_tags(self.index() + 1, B, op.a)?;
            return (tags.has(Tag::Array) && tags.single().is_none()).then_some((slot, Tag::Array));
        }
        let operands: &[(Field, Operand)] = match op.opcode {
            Opcode::Binary(BinaryOp::Concat) => &[(A, op.a), (B, op.b)],
            Opcode::ReadElement(_) | Opcode::HasElement(_) | Opcode::ReadProperty(_) | Opcode::HasProperty(_) => {
                &[(A, op.a)]
            }
            Opcode::Cast(_) | Opcode::Echo | Opcode::Switch(_) => &[(A, op.a)],
            Opcode::IterateStart { by_reference: false } | Opcode::Iterate(_) | Opcode::IterateKey => &[(A, op.a)],
            _ => &[],
        };
        operands.iter().find_map(|&(field, operand)| {
            let (slot, tags) = self.likely_tags(self.index(), field, operand)?;
            let first = Tag::from_byte(tags.bits().trailing_zeros() as u8)?;
            (2..=MOST_TAGS).contains(&tags.bits().count_ones()).then_some((slot, first))
        })
    }

    /// An operand of arithmetic or of a loose comparison that has been a number, and something else.
    fn undecided_number(&self) -> Option<Slot> {
        let index = self.op().last_index(self.index());
        let op = self.op_at(index);
        let (Opcode::Binary(operator) | Opcode::Compare(operator, _) | Opcode::Act(Action::Modify(operator))) =
            op.opcode
        else {
            return None;
        };
        let is_numeric = !matches!(operator, BinaryOp::Concat | BinaryOp::Identical | BinaryOp::NotIdentical);
        let likely =
            [(A, op.a), (B, op.b)].into_iter().filter_map(|(field, operand)| self.likely_tags(index, field, operand));
        let mut mixed =
            likely.filter(|(_, tags)| is_numeric && tags.overlaps(TagSet::NUMBER) && !tags.is_within(TagSet::NUMBER));
        mixed.next().map(|(slot, _)| slot)
    }

    /// The slot of an operand that is no reference, and the tags that were seen there and are still possible.
    fn likely_tags(&self, index: u32, field: Field, operand: Operand) -> Option<(Slot, TagSet)> {
        let (slot, facts) = (self.slot_of(operand)?, self.facts_at(index));
        let is_plain = self.expects_reference(slot, facts.references[field as usize]) == Some(false);
        is_plain.then_some((slot, facts.operands[field as usize] & self.state.slot(slot).tags()))
    }

    /// The classes that `static` has meant, for an op that depends on which it is.
    fn static_classes(&self) -> &'a [&'static Class] {
        use {ClassSource::Static, Opcode::*};
        let index = self.index() + u32::from(self.op().opcode == Path);
        let classes = self.facts_at(index).classes.as_slice();
        let depends = matches!(
            self.op_at(index).opcode,
            ClassConstant(Static) | StaticStep(Static) | PrepareStatic(Static) | ReadStatic(Static, _) | New(Static)
        );
        if depends && classes.len() <= MOST_ALTERNATIVES { classes } else { &[] }
    }

    fn split_by_static_class(&mut self, classes: &[&'static Class]) {
        let Some((actual, (&class, others))) =
            classes.split_first().and_then(|split| Some((self.static_class()?, split)))
        else {
            return self.translate_case();
        };
        let is_same = self.builder.compare_with(Condition::Equal, actual, class.pack() as i64);
        let case = |translator: &mut Self| {
            translator.assumed_class = Some(class);
            translator.translate_case();
            translator.assumed_class = None;
        };
        if others.is_empty() {
            self.guard(is_same);
            return case(self);
        }
        self.fork(is_same, Odds::Even, case, |translator| translator.split_by_static_class(others));
    }
}
