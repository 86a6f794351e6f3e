//! Calls to builtins: expanded in place, or made with no frame.

use std::ops::Range;

use spoor_vm::builtin::{Intrinsic, LeafEntry, Unboxed};
use spoor_vm::bytecode::{CONTEXT_SLOT, FIRST_LOCAL, Operand, Slot};
use spoor_vm::interp::Field::{A, B, C};
use spoor_vm::{Body, Builtin, ClassFlags, Function, FunctionFlags, Tag, TagSet, layout};

use super::arithmetic::is_number;
use super::memory::{ARRAYS, COUNTS, MAILBOX, helper};
use super::operands::LEAF;
use super::slots::Owner;
use super::values::{Tagged, expected};
use super::{Done, Translator};
use crate::Pass;
use crate::ir::{Aliases, Condition, IntOp, Op, Type, UnaryOp};
use crate::trace::helpers::{self, MAILBOX_VALUES};

impl Translator<'_> {
    pub(super) fn call_leaf(&mut self) -> Done {
        let op = self.op();
        let Body::Native(builtin) = self.frame().code.constants[op.number as usize].as_function()?.prototype.body
        else {
            return None;
        };
        if builtin.intrinsic == Some(Intrinsic::Count)
            && op.b == Operand::None
            && let Some(sunk) = self
                .slot_of(op.a)
                .and_then(|slot| self.state.sunk_in(slot))
                .filter(|sunk| sunk.blueprint.tag() == Tag::Array)
        {
            let count = self.element_count(sunk.node);
            return self.finish_scalar(Tag::Int, count);
        }
        let fields = [A, B, C].into_iter().zip(op.inputs()).filter(|&(_, operand)| operand != Operand::None);
        let arguments = fields.map(|(field, _)| Some(self.input(field)?.value)).collect::<Option<Vec<_>>>()?;
        self.call_without_frame(builtin, &arguments)
    }

    /// A call whose arguments are in the slots of a frame.
    pub(super) fn call_builtin(&mut self, function: &Function, builtin: &'static Builtin, slots: Range<Slot>) -> Done {
        let is_called_by_name = self.op().b != Operand::None;
        match (builtin.intrinsic.filter(|_| Pass::Intrinsics.is_on() && Pass::Builtins.is_on()), slots.len()) {
            (Some(Intrinsic::ArrayPop), 1) => return self.array_pop(slots.start),
            (Some(Intrinsic::Clone), 2) => return self.clone_with(slots.start),
            (Some(Intrinsic::ArgumentCount), 0) if is_called_by_name => return self.own_arguments(false),
            (Some(Intrinsic::Arguments), 0) if is_called_by_name => return self.own_arguments(true),
            _ => {}
        }
        if (builtin.leaf.is_none() && builtin.intrinsic.is_none())
            || builtin.prefers_reference
            || slots.len() >= MAILBOX_VALUES
        {
            return None;
        }
        let seen = self.facts().operands[B as usize..].iter().copied().chain(std::iter::repeat(TagSet::ALL));
        let first = slots.start;
        let read = |(slot, seen): (Slot, TagSet)| match function.runtime.by_reference >> (slot - first) & 1 {
            0 => self.read_slot(slot, expected(self.state.slot(slot).tags() & TagSet::MIXED, seen)),
            _ => self.slot_value(slot),
        };
        let mut arguments: Vec<Tagged> = slots.zip(seen).map(read).collect();
        if builtin.is_method() {
            arguments.insert(0, self.slot_value(first - FIRST_LOCAL + CONTEXT_SLOT));
        }
        self.call_without_frame(builtin, &arguments)
    }

    pub(super) fn call_without_frame(&mut self, builtin: &'static Builtin, arguments: &[Tagged]) -> Done {
        let intrinsic = builtin.intrinsic.filter(|_| Pass::Intrinsics.is_on());
        if !Pass::Builtins.is_on() {
            return None;
        } else if let Some(result) = intrinsic.and_then(|intrinsic| self.expand(builtin, intrinsic, arguments)) {
            return self.finish(result, Owner::Constant);
        } else if let Some(result) = builtin.unboxed.and_then(|unboxed| self.call_unboxed(unboxed, arguments)) {
            return self.finish(result, Owner::Itself);
        } else if builtin.intrinsic == Some(Intrinsic::Count)
            && arguments.iter().any(|argument| argument.may_be(Tag::Object))
            && !self.facts().classes.iter().all(|class| class.members().magic.count.and_then(Function::leaf).is_some())
        {
            return None;
        }
        let entry = builtin.leaf?;
        let changes_variables =
            builtin.name.ends_with("::__construct") || arguments.iter().any(|argument| argument.is(Tag::Reference));
        if changes_variables {
            self.call_in_loans(Owner::Heap, TagSet::COUNTED);
        }
        // Nothing is borrowed from an object's Rust side, so what a method frees there matters only to destructors.
        self.state.needs_poll |= changes_variables || builtin.is_method();
        self.run_leaf(entry, arguments, if changes_variables { Aliases::ALL } else { LEAF });
        let result = self.collect(TagSet::MIXED);
        self.finish(result, Owner::Itself)
    }

    /// For arguments that need no coercion, but for an int's to a float.
    fn call_unboxed(&mut self, unboxed: &Unboxed, arguments: &[Tagged]) -> Option<Tagged> {
        let &Unboxed { address, parameters, required, result } = unboxed;
        let fits =
            |(&argument, &tag): (&Tagged, &Tag)| if tag == Tag::Float { is_number(argument) } else { argument.is(tag) };
        let are_fit =
            (required..=parameters.len()).contains(&arguments.len()) && arguments.iter().zip(parameters).all(fits);
        (are_fit && Pass::Unboxing.is_on()).then_some(())?;
        let mut words = vec![self.word(arguments.len())];
        for (position, &tag) in parameters.iter().enumerate() {
            words.push(match (arguments.get(position), tag) {
                (Some(&number), Tag::Float) => self.float_of(number),
                (Some(argument), _) => argument.payload,
                (None, Tag::Float) => self.builder.float(0.0),
                (None, _) => self.int(0),
            });
        }
        let result_type = if result == Tag::Float { Type::Float } else { Type::Int };
        let writes = if TagSet::COUNTED.has(result) { COUNTS.into() } else { Aliases::NONE };
        let payload = self.builder.call(address(), &words, result_type, writes);
        Some(self.tagged(result, payload))
    }

    pub(super) fn run_leaf(&mut self, entry: LeafEntry, arguments: &[Tagged], writes: Aliases) {
        self.post(arguments);
        let (mailbox, coerces) = (&raw const helpers::MAILBOX as usize, self.frame().is_weakly_typed());
        let words = [mailbox + layout::VALUE_BYTES as usize, arguments.len(), coerces.into(), mailbox];
        let [first, count, coerces, result] = words.map(|word| self.word(word));
        let passed = [self.vm_pointer(), first, count, coerces, result];
        self.call_helper(entry as *const (), &passed, writes);
    }

    /// A result that needs no count.
    fn expand(&mut self, builtin: &Builtin, intrinsic: Intrinsic, arguments: &[Tagged]) -> Option<Tagged> {
        use Intrinsic::*;
        let (tag, payload) = match (intrinsic, arguments) {
            (Count, &[object]) if object.is(Tag::Object) => {
                let &[class] = self.facts().classes.as_slice() else { return None };
                let is_own = class.members().magic.count.is_some_and(|method| method.is(FunctionFlags::INTERNAL));
                let list = (is_own && class.is(ClassFlags::FIXED_LIST)).then(|| self.list_in(object.payload, class))?;
                (Tag::Int, self.element_count(list.value.payload))
            }
            (Count, &[array]) => (Tag::Int, self.element_count(array.payload_if(Tag::Array)?)),
            (Strlen, &[string]) => (Tag::Int, self.string_length(string.payload_if(Tag::String)?)),
            (Ord, &[string]) => {
                let length = self.string_length(string.payload_if(Tag::String)?);
                self.guard_equal(length, 1);
                (Tag::Int, self.first_byte(string.payload))
            }
            (Chr, &[code]) => {
                let is_byte = self.builder.compare_with(Condition::Below, code.payload_if(Tag::Int)?, 256);
                self.guard(is_byte);
                return Some(self.tiny_string(code.payload));
            }
            (Abs, &[number]) if number.is(Tag::Float) => {
                (Tag::Float, self.builder.unary(UnaryOp::Absolute, number.payload))
            }
            (Abs, &[number]) => {
                let (int, zero, snapshot) = (number.payload_if(Tag::Int)?, self.int(0), self.redo());
                let (negated, is_negative) = (
                    self.builder.checked(IntOp::Subtract, zero, int, snapshot),
                    self.builder.compare(Condition::Less, int, zero),
                );
                (Tag::Int, self.builder.select(is_negative, negated, int))
            }
            (Min | Max, &[first, ref others @ ..]) if !others.is_empty() => {
                return self.extreme(intrinsic == Min, first, others);
            }
            (Pow, &[base, exponent]) if base.is(Tag::Float) || exponent.is(Tag::Float) => {
                return (is_number(base) && is_number(exponent)).then(|| self.float_power(base, exponent));
            }
            (Pow, &[base, exponent]) if self.facts().result == Tag::Int.into() => {
                (Tag::Int, self.int_power(base.payload_if(Tag::Int)?, exponent.payload_if(Tag::Int)?))
            }
            (Intdiv, &[dividend, divisor]) => {
                (Tag::Int, self.divide(Op::Divide, dividend.payload_if(Tag::Int)?, divisor.payload_if(Tag::Int)?))
            }
            (ArrayKeyExists, &[key, array]) if key.tags.is_within(TagSet::of(&[Tag::Int, Tag::String])) => {
                (Tag::Bool, helper!(self, has_key(array.payload_if(Tag::Array)?, key.payload, key.tag), Aliases::NONE))
            }
            (CharacterClass, &[text]) => (Tag::Bool, self.is_of_class(builtin, text)?),
            (InArray, &[needle, haystack, ref strict @ ..]) => {
                (Tag::Bool, self.is_in_literal(needle, haystack, strict)?)
            }
            (GetClass, &[object]) => {
                let class = self.class_of(object.payload_if(Tag::Object)?);
                return Some(self.name_of(class));
            }
            (GetType, &[value]) if !value.may_be(Tag::Resource) => {
                let mut name = self.constant(&Tag::Null.old_name().into()).payload;
                for tag in (0..Tag::Resource as u8).filter_map(Tag::from_byte).filter(|&tag| value.may_be(tag)) {
                    let (has_tag, own) = (self.has_tag(value, tag), self.constant(&tag.old_name().into()).payload);
                    name = self.builder.select(has_tag, own, name);
                }
                (Tag::String, name)
            }
            (Intval, &[value]) => return self.int_of(value),
            (Sqrt | Floor | Ceil | Log | Floatval, &[number]) if is_number(number) => {
                let float = self.float_of(number);
                (Tag::Float, self.on_float(intrinsic, float))
            }
            (_, &[value]) => (Tag::Bool, self.has_tag(value, intrinsic.tested_tags()?)),
            _ => return None,
        };
        Some(self.tagged(tag, payload))
    }

    fn on_float(&mut self, intrinsic: Intrinsic, float: crate::ir::NodeId) -> crate::ir::NodeId {
        match intrinsic {
            Intrinsic::Sqrt => self.builder.unary(UnaryOp::SquareRoot, float),
            Intrinsic::Floor => self.builder.unary(UnaryOp::Floor, float),
            Intrinsic::Ceil => self.builder.unary(UnaryOp::Ceiling, float),
            Intrinsic::Log => {
                self.builder.call(helpers::log as *const () as usize, &[float], Type::Float, Aliases::NONE)
            }
            _ => float,
        }
    }

    /// Of ints, or of two numbers. Which of two equal or unordered ones it is follows the builtin.
    fn extreme(&mut self, is_min: bool, first: Tagged, others: &[Tagged]) -> Option<Tagged> {
        let are_all = |tag: Tag| first.is(tag) && others.iter().all(|other| other.is(tag));
        let are_two_numbers = others.len() == 1 && is_number(first) && is_number(others[0]);
        if !(are_all(Tag::Int) || are_two_numbers) {
            return None;
        }
        Some(others.iter().fold(first, |best, &other| {
            let keeps = if is_min {
                self.compare_numbers(Condition::Less, best, other)
            } else {
                self.compare_numbers(Condition::LessOrEqual, other, best)
            };
            let bits = [best, other].map(|value| self.bits(value));
            let (payload, tag) =
                (self.builder.select(keeps, bits[0], bits[1]), self.builder.select(keeps, best.tag, other.tag));
            self.retag(Tagged { payload, tag, tags: TagSet::ALL }, best.tags | other.tags)
        }))
    }

    fn array_pop(&mut self, slot: Slot) -> Done {
        let reference = self.slot_value(slot).payload_if(Tag::Reference)?;
        let variable = self.behind(reference, Tag::Array.into());
        self.claim(variable);
        self.call_in_loans(Owner::Heap, TagSet::COUNTED);
        let array = helper!(self, pop(variable.value.payload), ARRAYS.and(Aliases::of(&[COUNTS, MAILBOX])));
        self.relocate(variable, array);
        let cell = self.mailbox_cell(0);
        let result = self.load_value(cell, TagSet::MIXED, TagSet::MIXED);
        self.finish(result, Owner::Itself)
    }
}
