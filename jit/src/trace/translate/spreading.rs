//! Spreads, and calls whose arguments are gathered in an array. While that array is short and has one shape it stays
//! sunk, and the call becomes an ordinary one.

use spoor_vm::bytecode::{CALLEE_SLOT, FIRST_LOCAL, Opcode, Slot};
use spoor_vm::interp::Field::{B, C};
use spoor_vm::{Builtin, Function, FunctionFlags, KeyRef, Tag, TagSet, Type, layout};

use super::memory::{ARRAYS, COUNTS, ENGINE, MAILBOX, field, helper};
use super::operands::Input;
use super::slots::{DISPLACED, Owner, RESULT, SlotState};
use super::variables::{Home, Variable};
use super::{Done, Translator};
use crate::ir::{NodeId, Width};
use crate::osr::Blueprint;
use crate::trace::helpers::MAILBOX_VALUES;
use crate::trace::observation::Events;

impl Translator<'_> {
    pub(super) fn spread_arguments(&mut self) -> Done {
        let callee = self.callee_function(self.slot_of(self.op().c)?, self.facts().operands[C as usize])?;
        match self.known_function(callee) {
            Some(function) => (function.runtime.by_reference == 0).then_some(())?,
            None => {
                let by_reference = self.builder.load(callee, field(layout::FUNCTION_BY_REFERENCE, Width::Int, ENGINE));
                self.guard_not(by_reference);
            }
        }
        let (slot, source) = (self.slot_of(self.op().a)?, self.lazy_input(B)?.value.payload_if(Tag::Array)?);
        let is_sunk_list = self.state.sunk_in(slot).is_some_and(|sunk| sunk.blueprint == Blueprint::List);
        let Some(added) = is_sunk_list.then(|| self.row_of(source)).flatten() else { return self.spread_elements() };
        let elements = [self.inputs_in(self.state.sunk_in(slot)?.field_slots()), added].concat();
        self.create_from(RESULT, Blueprint::List, &elements);
        self.drop_slot(slot);
        self.move_slot(RESULT, slot);
        self.drop_inputs(self.index());
        self.proceed()
    }

    pub(super) fn spread_elements(&mut self) -> Done {
        let slot = self.slot_of(self.op().a).filter(|_| !self.facts().events.contains(Events::UNUSUAL))?;
        let row = self.input(B)?.value.payload_if(Tag::Array)?;
        let list = Variable { home: Home::Slot(slot), value: self.read_slot(slot, Tag::Array.into()) };
        self.claim(list);
        let moved = helper!(self, spread(list.value.payload, row), ARRAYS.and(COUNTS.into()));
        self.guard(moved);
        self.relocate(list, moved);
        self.drop_inputs(self.index());
        self.proceed()
    }

    /// The elements of a list, if it is sunk or has always had the same few.
    fn row_of(&mut self, array: NodeId) -> Option<Vec<Input>> {
        if let Some(sunk) = self.state.sunk_value(array) {
            let is_row = sunk.blueprint == Blueprint::List && !sunk.fields.iter().any(may_be_reference);
            return is_row.then_some(sunk.field_slots()).map(|fields| self.inputs_in(fields));
        }
        let count = self.row_length()?;
        let has_posted = helper!(self, post_row(array, self.word(count)), MAILBOX);
        self.guard(has_posted);
        let element = |index| {
            let cell = self.mailbox_cell(index);
            Input { value: self.load_value(cell, TagSet::MIXED, TagSet::MIXED), lender: Owner::Heap }
        };
        Some((1..=count).map(element).collect())
    }

    fn row_length(&self) -> Option<usize> {
        let length = self.facts().position.always().filter(|_| !self.facts().events.contains(Events::UNUSUAL))?;
        Some(length as usize).filter(|&length| length <= MAILBOX_VALUES)
    }

    /// Whether the current op's callees are such that its arguments can be laid out before they are entered.
    pub(super) fn can_unpack(&self, base: Slot) -> bool {
        let is_plain =
            |callee: &&Function| (callee.code().is_some() && !callee.runtime.needs_care) || callee.leaf().is_some();
        self.state.slot(base + CALLEE_SLOT).tags() != Tag::Null.into()
            && self.facts().callees.iter().all(is_plain)
            && (self.state.sunk_in(base + FIRST_LOCAL).is_some() || self.row_length().is_some())
    }

    /// Puts the arguments of the current op in their slots, and says how many they are. No guard may follow.
    pub(super) fn lay_out_arguments(&mut self, function: Option<&Function>, base: Slot) -> Option<u32> {
        if let Opcode::Call(_) = self.op().opcode {
            return Some(self.op().number);
        } else if function.is_some_and(|function| function.runtime.needs_care) {
            return None;
        }
        let first = base + FIRST_LOCAL;
        let array = self.lazily(|translator| translator.read_slot(first, Tag::Array.into())).payload;
        let arguments = self.row_of(array).or_else(|| self.place_by_name(function?, array))?;
        self.has_room_for(first + arguments.len() as Slot).then_some(())?;
        // The array lends its elements until they are all in place.
        self.move_slot(first, DISPLACED);
        for (slot, argument) in (first..).zip(&arguments) {
            *self.slot_mut(slot) = SlotState::EMPTY;
            self.hold(slot, argument.value, argument.lender);
        }
        self.drop_slot(DISPLACED);
        Some(arguments.len() as u32)
    }

    /// The arguments stay in their array, since the leaf may give up.
    pub(super) fn call_leaf_with_array(&mut self, function: &Function, builtin: &'static Builtin, base: Slot) -> Done {
        function.leaf().filter(|_| !builtin.is_method())?;
        let fields = self.state.sunk_in(base + FIRST_LOCAL).map(|sunk| (sunk.node, sunk.field_slots()));
        let (array, fields) = fields.filter(|(_, fields)| fields.len() < MAILBOX_VALUES)?;
        fields.for_each(|field| self.materialize(field));
        let arguments = self.row_of(array).or_else(|| self.place_by_name(function, array))?;
        let values: Vec<_> = arguments.iter().map(|argument| argument.value).collect();
        (values.len() < MAILBOX_VALUES).then(|| self.call_without_frame(builtin, &values))?
    }

    /// The elements of a sunk record, in the order of the parameters that they are for.
    fn place_by_name(&mut self, function: &Function, record: NodeId) -> Option<Vec<Input>> {
        let sunk = self.state.sunk_value(record).filter(|sunk| !sunk.fields.iter().any(may_be_reference))?;
        let (Blueprint::Record(keys), fields) = (sunk.blueprint, sunk.field_slots()) else { return None };
        let skipped = Input { value: self.bare(Tag::Undefined), lender: Owner::Constant };
        let (mut arguments, mut has_named) = (Vec::<Input>::new(), false);
        for (key, argument) in keys.keys().zip(self.inputs_in(fields)) {
            has_named |= matches!(key, KeyRef::String(_));
            let position = match key {
                KeyRef::Int(_) => (!has_named).then_some(arguments.len())?,
                KeyRef::String(name) => function.position_of(name)?,
            };
            arguments.resize(arguments.len().max(position + 1), skipped);
            std::mem::replace(&mut arguments[position], argument).value.is(Tag::Undefined).then_some(())?;
        }
        let required = arguments.get(..function.prototype.required_parameters)?;
        required.iter().all(|argument| !argument.value.is(Tag::Undefined)).then_some(arguments)
    }

    /// A variadic parameter whose list is sunk, and whose elements need no more than the right tags.
    pub(super) fn check_variadic(&mut self, slot: Slot, declared: &Type) -> Done {
        if declared.tags != TagSet::MIXED {
            let sunk = self.state.sunk_in(slot)?;
            let fields =
                sunk.fields.iter().all(|field| field.tags().overlaps(declared.tags)).then(|| sunk.field_slots())?;
            self.lazily(|translator| fields.for_each(|field| _ = translator.read_slot(field, declared.tags)));
        }
        self.proceed()
    }

    /// `func_num_args` or `func_get_args`, in an inlined call.
    pub(super) fn own_arguments(&mut self, wants_values: bool) -> Done {
        let super::Activation { function, base, arguments, .. } = *self.frame();
        if self.frames.len() == 1 || function.is(FunctionFlags::GENERATOR) || function.prototype.variadic().is_some() {
            return None;
        } else if !wants_values {
            let count = self.int(arguments);
            return self.finish_scalar(Tag::Int, count);
        }
        let mut slots: Vec<_> =
            (base + FIRST_LOCAL..).take(arguments.min(function.fixed_parameters()) as usize).collect();
        if arguments > function.fixed_parameters() {
            slots.extend(self.state.sunk_in(base + CALLEE_SLOT)?.field_slots().skip(1));
        }
        slots.iter().all(|&slot| self.state.slot(slot).tags().is_within(TagSet::MIXED)).then_some(())?;
        let values = self.inputs_in(slots);
        self.create_from(RESULT, Blueprint::List, &values);
        self.finish_held()
    }
}

fn may_be_reference(field: &SlotState) -> bool {
    field.tags().has(Tag::Reference)
}
