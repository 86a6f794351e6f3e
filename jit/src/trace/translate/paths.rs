//! Writes by paths, and the actions that end them.

use std::ops::Range;

use spoor_vm::bytecode::{Action, BinaryOp, Opcode, Operand};
use spoor_vm::interp::Field::{A, B, Dest};
use spoor_vm::value::array::Kind;
use spoor_vm::{Fetch, PlainAccess, Tag, TagSet, Variables};

use super::memory::{ARRAYS, COUNTS, Cell, helper};
use super::operands::Input;
use super::slots::{Owner, RESULT};
use super::strings::is_appendable;
use super::values::{CONTAINERS, Tagged, expected};
use super::variables::{Home, Variable, overwritable};
use super::{Done, Translator};
use crate::ir::NodeId;
use crate::trace::observation::{Events, MOST_ALTERNATIVES, Recent};

impl Translator<'_> {
    fn action_at(&self, last: u32) -> Option<Action> {
        if let Opcode::Act(action) = self.op_at(last).opcode { Some(action) } else { None }
    }

    pub(super) fn path(&mut self) -> Done {
        let (first, op) = (self.index() + 1, self.op());
        let last = first + op.number;
        let (action, value) = (self.action_at(last)?, self.op_at(last).b);
        let is_one_property = op.number == 1 && self.op_at(first).opcode == Opcode::PropertyStep;
        if is_one_property && action == Action::Assign && self.assign_by_name().is_some() {
            return Some(());
        } else if (first..last).any(|step| self.facts_at(step).events.contains(Events::UNUSUAL))
            || action == Action::Bind
        {
            return None;
        }
        if is_one_property && self.act_on_sunk_property(action).is_some() {
            return Some(());
        }
        // An array that is stored in itself must be copied first, and nothing here would hold it meanwhile.
        let facts = self.facts_at(last);
        let may_be_container = value == op.a
            || matches!(self.op_at(first).opcode, Opcode::VariableStep(_))
            || facts.references[B as usize].expected() != Some(false)
            || self.slot_of(value).is_some_and(|slot| self.state.slot(slot).tags() == Tag::Reference.into());
        let stored_array = if facts.operands[B as usize].has(Tag::Array) && may_be_container && action == Action::Assign
        {
            Some(self.assigned_value(last).filter(|_| value != op.a)?.value)
        } else {
            None
        };
        let variable = match self.op_at(first).opcode {
            Opcode::StaticStep(source) => self.static_variable(first, source, self.wanted_after(first, last))?,
            Opcode::VariableStep(Variables::Global)
                if op.number > 1 || action != Action::Unset && action != Action::Share =>
            {
                let (facts, field) = (self.facts_at(first + 1), if op.number == 1 { Dest } else { B } as usize);
                self.global_variable(self.op_at(first).a, facts.references[field], facts.operands[field])?
            }
            Opcode::VariableStep(_) => return None,
            _ => self.variable(
                self.slot_of(op.a)?,
                self.facts_at(first).references[B as usize],
                self.facts_at(first).operands[B as usize],
            )?,
        };
        self.follow_steps(variable, first..last, stored_array)
    }

    /// `stored_array` is the value to assign, if it could be one of the arrays on the way.
    fn follow_steps(&mut self, variable: Variable, steps: Range<u32>, stored_array: Option<Tagged>) -> Done {
        let Range { start: step, end: last } = steps;
        if step == last {
            return self.act_on_variable(last, variable, TagSet::MIXED);
        }
        if let (Some(stored), Some(array)) = (stored_array, variable.value.payload_if(Tag::Array)) {
            let stored = self.bits(stored);
            let is_same = self.builder.compare(crate::ir::Condition::Equal, stored, array);
            self.guard_not(is_same);
        }
        let classes = &self.facts_at(step).classes;
        if let (Opcode::PropertyStep, Some(object), None) =
            (self.op_at(step).opcode, variable.value.payload_if(Tag::Object), self.forked_class)
            && (2..=MOST_ALTERNATIVES).contains(&classes.len())
            && !self.have_property_alike(step)
        {
            self.fork_by_class(object, classes, &|translator| {
                translator.follow_steps(variable, step..last, stored_array)
            });
            return Some(());
        }
        let (is_last, action, rest) = (step + 1 == last, self.action_at(last)?, step + 1..last);
        let (cell, wanted) = match self.op_at(step).opcode {
            Opcode::ElementStep if is_last => return self.act_on_element(variable, step, action),
            Opcode::ElementStep => self.inner_element(variable, step, last)?,
            Opcode::PropertyStep if is_last => {
                return self.act_on_property(variable.value.payload_if(Tag::Object)?, step, action);
            }
            Opcode::PropertyStep => {
                let goes_through = self.op_at(step + 1).opcode == Opcode::PropertyStep;
                let access = if goes_through { PlainAccess::Read } else { PlainAccess::Write };
                let (cell, plain) = self.property_cell(step, A, variable.value.payload_if(Tag::Object)?, access)?;
                plain.usable.then_some((cell, self.wanted_after(step, last)))?
            }
            _ => return self.follow_steps(variable, rest, stored_array),
        };
        let seen = self.facts_at(step + 1).references[B as usize];
        self.with_variable_in(cell, seen, wanted, &|translator, inner| {
            translator.follow_steps(inner, rest.clone(), stored_array)
        })
    }

    /// Finishes the current op with the variable in a cell. Passing that to `array_pop`, say, or a loop by reference,
    /// leaves a reference in some such cells and not in others.
    pub(super) fn with_variable_in(
        &mut self,
        cell: Cell,
        seen: Recent,
        wanted: TagSet,
        finish: &dyn Fn(&mut Self, Variable) -> Done,
    ) -> Done {
        let go_on = |translator: &mut Self, is_reference: bool| {
            let variable = translator.variable_in(cell, is_reference, wanted);
            finish(translator, variable)
        };
        if let Some(is_reference) = seen.expected() {
            return go_on(self, is_reference);
        }
        let stored = self.load_value(cell, TagSet::ALL, TagSet::ALL);
        let way = |is_reference| {
            move |translator: &mut Self| go_on(translator, is_reference).unwrap_or_else(|| translator.fall_back())
        };
        let is_reference = self.has_tag(stored, Tag::Reference);
        self.fork(is_reference, crate::ir::Odds::Even, way(true), way(false));
        Some(())
    }

    /// The tags to expect of what a step leads to.
    pub(super) fn wanted_after(&self, step: u32, last: u32) -> TagSet {
        let seen = self.facts_at(step + 1).operands[if step + 1 == last { Dest } else { B } as usize];
        expected(TagSet::MIXED, seen)
    }

    /// The cell of an element that a path goes through, and the tags to expect there.
    fn inner_element(&mut self, container: Variable, step: u32, last: u32) -> Option<(Cell, TagSet)> {
        let (facts, key) = (self.facts_at(step), self.element_key(step, A)?);
        let is_missing = facts.events.contains(Events::MISSING);
        let creates = is_missing
            && self.op_at(step + 1).opcode == Opcode::ElementStep
            && self.action_at(last) == Some(Action::Assign);
        // A fixed array's element is a copy, which will do only if it is an object.
        let holds_objects = self.wanted_after(step, last) == Tag::Object.into() && key.value.is(Tag::Int);
        let container = holds_objects.then(|| self.fixed_list(container.value, facts)).flatten().unwrap_or(container);
        if !container.value.is(Tag::Array) || facts.kinds.iter().any(|kind| !kind.is_boxed()) {
            return None;
        } else if is_missing && !creates {
            self.allow_detours();
        }
        let array = self.own_array(container, facts);
        let position = if creates {
            let position =
                helper!(self, find_or_create(array, key.value.payload, key.value.tag), ARRAYS.and(COUNTS.into()));
            let kind = self.builder.load(array, super::memory::ARRAY_KIND);
            let is_boxed = self.builder.compare_with(crate::ir::Condition::BelowOrEqual, kind, Kind::Hash as i64);
            self.guard(is_boxed);
            position
        } else {
            self.existing_position(array, step, key)
        };
        let cell = self.boxed_cell(array, position);
        // What has only ever been missing has no tag on record.
        let wanted = if creates {
            expected(self.wanted_after(step, last), Tag::Array.into())
        } else {
            self.wanted_after(step, last)
        };
        Some((cell, wanted))
    }

    /// In a boxed array.
    pub(super) fn existing_position(&mut self, array: NodeId, step: u32, key: super::elements::ElementKey) -> NodeId {
        let facts = self.facts_at(step);
        let find = &mut |translator: &mut Self, storage| {
            let position = translator.position(storage, key, facts);
            translator.tagged(Tag::Int, position)
        };
        let kinds: Vec<_> = facts.kinds.iter().copied().filter(|kind| kind.is_boxed()).collect();
        let position = self.by_kind(array, &kinds, facts.base, None, find).payload;
        let is_within = self.is_within(array, position);
        self.guard(is_within);
        position
    }

    pub(super) fn assigned_value(&mut self, last: u32) -> Option<Input> {
        self.input_at(last, B, Fetch::Read)
    }

    /// Ends a path or a lone action, whose result is in its slot if it has one.
    pub(super) fn finish_action(&mut self, last: u32) -> Done {
        (self.index()..=last).for_each(|index| self.drop_inputs(index));
        self.store_result(last);
        self.go_to(last + 1);
        Some(())
    }

    /// Holds a value that is being assigned, for the result and with a slot to assign from. A temporary's count moves.
    pub(super) fn take_assigned(&mut self, last: u32, Input { value, lender }: Input) {
        let op = self.op_at(last);
        self.hold(RESULT, value, lender);
        if op.b.is_temp() {
            self.slot_of(op.b).into_iter().for_each(|slot| self.drop_temp(slot));
        }
    }

    /// After `take_assigned`: the value has been stored in the heap, and needs its count there.
    pub(super) fn leave_in_heap(&mut self, last: u32, old: Option<Tagged>) -> Done {
        let value = self.give_to_heap(RESULT);
        if self.op_at(last).dest != Operand::None {
            self.hold(RESULT, value, Owner::Heap);
        }
        if let Some(old) = old.filter(|old| old.tags.overlaps(TagSet::COUNTED)) {
            self.call_in_loans(Owner::Heap, TagSet::COUNTED);
            self.release(old);
        }
        self.finish_action(last)
    }

    /// The new value and the result of an action that reads before it writes.
    pub(super) fn updated(&mut self, last: u32, old: Tagged) -> Option<(Tagged, Tagged)> {
        // A counter may start as null.
        let old = if old.may_be(Tag::Null)
            && (old.tags - Tag::Null).is_within(TagSet::NUMBER)
            && !old.is(Tag::Null)
            && matches!(self.action_at(last)?, Action::Step(_))
        {
            self.allow_detours();
            self.narrow(old, TagSet::NUMBER)
        } else {
            old
        };
        let (op, operand, yields_old) = match self.action_at(last)? {
            Action::Modify(op) => (op, self.assigned_value(last)?.value, false),
            Action::Step(step) if super::arithmetic::is_number(old) => {
                let op = if step.is_upwards() { BinaryOp::Add } else { BinaryOp::Subtract };
                (op, self.constant(&1.into()), step.yields_old())
            }
            _ => return None,
        };
        // Only what gives a number, so that no count is in flight while guards follow.
        let tags = old.tags | operand.tags;
        let gives_number = match op {
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide => !tags.overlaps(CONTAINERS),
            _ => tags.is_within(TagSet::NUMBER) && op != BinaryOp::Concat,
        };
        let new = gives_number.then(|| self.compute(last, op, old, operand, TagSet::EMPTY))??;
        let new = self.retag(new, new.tags & TagSet::NUMBER);
        Some((new, if yields_old { old } else { new }))
    }

    /// Acts on a variable that may hold values with the accepted tags.
    pub(super) fn act_on_variable(&mut self, last: u32, variable: Variable, accepted: TagSet) -> Done {
        match self.action_at(last)? {
            Action::Assign => {
                let input = self.assigned_value(last).filter(|input| input.value.tags.is_within(accepted))?;
                self.guard_unconstrained(variable, input.value.tags);
                self.assign_input(last, variable, input)
            }
            Action::Modify(BinaryOp::Concat) if variable.value.is(Tag::String) => {
                let tail = self.assigned_value(last).filter(|tail| is_appendable(tail.value))?;
                let joined = self.append_to(variable, tail.value, last);
                self.hold(
                    RESULT,
                    joined,
                    if let Home::Slot(slot) = variable.home { Owner::Slot(slot) } else { Owner::Heap },
                );
                self.finish_action(last)
            }
            _ => {
                let (new, result) =
                    self.updated(last, variable.value).filter(|(new, _)| new.tags.overlaps(accepted))?;
                let new = self.narrow(new, accepted);
                self.guard_unconstrained(variable, new.tags);
                self.hold(RESULT, new, Owner::Constant);
                self.assign(variable, RESULT);
                self.hold(RESULT, result, Owner::Constant);
                self.finish_action(last)
            }
        }
    }

    fn assign_input(&mut self, last: u32, variable: Variable, input: Input) -> Done {
        self.take_assigned(last, input);
        match (variable.home, variable.home.cell()) {
            (Home::Slot(slot), _) => {
                self.assign(variable, RESULT);
                self.hold(RESULT, input.value, self.lender(slot));
                self.finish_action(last)
            }
            (_, cell) => {
                self.store_value(cell?, input.value, variable.value.tags);
                self.leave_in_heap(last, Some(variable.value))
            }
        }
    }

    fn act_on_sunk_property(&mut self, action: Action) -> Done {
        let (root, step, last) = (self.op().a, self.index() + 1, self.index() + 2);
        let (field, plain) = self.sunk_property(step, root, self.op_at(step).a, PlainAccess::Write)?;
        let (object, old) = (self.state.sunk_in(self.slot_of(root)?)?.node, self.peek_slot(field));
        let source = self.slot_of(self.op_at(last).b).and_then(|slot| self.state.sunk_in(slot));
        let is_allowed =
            if old.is(Tag::Undefined) { plain.initializable } else { plain.usable && !old.may_be(Tag::Undefined) };
        (is_allowed && source.is_none_or(|source| !self.state.is_part_of(object, source.node))).then_some(())?;
        let variable = Variable { home: Home::Slot(field), value: old };
        match action {
            Action::Assign => {
                let mut input = self.lazy_input_at(last, B, Fetch::Read)?;
                input.value = self.check_property(step, object, input.value, plain)?;
                self.assign_input(last, variable, input)
            }
            Action::Modify(_) | Action::Step(_) if super::arithmetic::is_number(old) && source.is_none() => {
                self.act_on_variable(last, variable, plain.accepted())
            }
            _ => None,
        }
    }

    fn act_on_property(&mut self, object: NodeId, step: u32, action: Action) -> Done {
        let (last, (cell, plain)) = (step + 1, self.property_cell(step, A, object, PlainAccess::Write)?);
        let (facts, is_missing) = (self.facts_at(last), self.facts_at(step).events.contains(Events::MISSING));
        if action == Action::Share && plain.usable {
            let reference = self.load_value(cell, TagSet::ALL, Tag::Reference.into());
            self.hold(RESULT, reference, Owner::Heap);
            return self.finish_action(last);
        }
        let seen = facts.operands[Dest as usize];
        let mut wanted = if action == Action::Assign && seen.single().is_none() {
            overwritable(seen) - Tag::Undefined
        } else {
            seen - Tag::Undefined
        };
        if !plain.usable {
            wanted = TagSet::EMPTY;
        }
        if is_missing && plain.initializable && action == Action::Assign {
            wanted |= Tag::Undefined;
        }
        if wanted.is_empty() || action == Action::Unset {
            return None;
        }
        let variable = self.variable_in(cell, facts.references[Dest as usize].expected()?, wanted);
        self.guard_not_unset(cell, variable.value);
        if action != Action::Assign {
            return self.act_on_variable(last, variable, plain.accepted());
        }
        let mut input = self.assigned_value(last)?;
        input.value = self.check_property(step, object, input.value, plain)?;
        self.guard_unconstrained(variable, input.value.tags);
        self.assign_input(last, variable, input)
    }
}
