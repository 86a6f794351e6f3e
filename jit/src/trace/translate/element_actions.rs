//! The last step of a path, where it is an element.

use spoor_vm::bytecode::{Action, Operand};
use spoor_vm::interp::Field::{A, Dest};
use spoor_vm::value::array::Kind;
use spoor_vm::{Fetch, Tag, TagSet};

use super::elements::unboxed;
use super::memory::{ARRAYS, COUNTS, Cell, helper};
use super::slots::{Owner, RESULT};
use super::variables::{Home, Variable};
use super::{Done, Translator};
use crate::ir::NodeId;
use crate::trace::observation::{Events, Facts, Sample};

impl Translator<'_> {
    pub(super) fn act_on_element(&mut self, container: Variable, step: u32, action: Action) -> Done {
        let (last, facts, appends) = (step + 1, self.facts_at(step), self.op_at(step).a == Operand::None);
        let is_plain_assignment = matches!(action, Action::Assign | Action::Modify(_))
            && !appends
            && !facts.events.contains(Events::CONVERTED);
        if let Some(list) = is_plain_assignment.then(|| self.fixed_list(container.value, facts)).flatten() {
            let index = self.input_at(step, A, Fetch::Read)?.value.payload_if(Tag::Int)?;
            let is_within = self.is_within(list.value.payload, index);
            self.guard(is_within);
            return self.act_on_element(list, step, action);
        }
        if container.value.is(Tag::String)
            && action == Action::Assign
            && !appends
            && !facts.events.contains(Events::MISSING)
        {
            let (offset, value) = (self.input_at(step, A, Fetch::Read)?.value, self.assigned_value(last)?.value);
            let byte = self.write_byte(container, offset, value)?;
            self.hold(RESULT, byte, Owner::Constant);
            return self.finish_action(last);
        } else if !container.value.is(Tag::Array) {
            return None;
        }
        let key = if appends { None } else { Some(self.element_key(step, A)?) };
        match (action, key) {
            (Action::Assign | Action::Modify(_) | Action::Step(_), Some(key))
                if facts.events.contains(Events::REFERENCE) =>
            {
                self.allow_detours();
                let array = self.own_array(container, facts);
                let (position, wanted) = (self.existing_position(array, step, key), self.wanted_after(step, last));
                let (cell, seen) = (self.boxed_cell(array, position), self.facts_at(last).references[Dest as usize]);
                self.with_variable_in(cell, seen, wanted, &|translator, element| {
                    translator.act_on_variable(last, element, TagSet::MIXED)
                })
            }
            (Action::Assign, _) => {
                let input = self.assigned_value(last)?;
                let array = self.own_array(container, facts);
                let seen = self.facts_at(last).operands[Dest as usize];
                // A helper that frees the old value must find the new one counted, in case they are the same.
                let frees_early =
                    key.is_some() && seen.overlaps(TagSet::COUNTED) && input.value.tags.overlaps(TagSet::COUNTED);
                if let Some(slot) = self.slot_of(self.op_at(last).b).filter(|_| frees_early) {
                    self.own(slot);
                }
                let input = self.assigned_value(last)?;
                let old = match key {
                    Some(key) => self.insert(array, key, facts, input.value, seen),
                    None => {
                        self.push(array, facts, input.value);
                        None
                    }
                };
                self.take_assigned(last, input);
                self.leave_in_heap(last, old)
            }
            (Action::Share, Some(key))
                if !facts.events.contains(Events::MISSING) && facts.kinds.iter().all(|kind| kind.is_boxed()) =>
            {
                let array = self.own_array(container, facts);
                let position = self.existing_position(array, step, key);
                let cell = self.boxed_cell(array, position);
                let reference = self.share_cell(cell);
                self.hold(RESULT, reference, Owner::Heap);
                self.finish_action(last)
            }
            (Action::Share, Some(key)) => {
                let array = self.own_array(container, facts);
                let address =
                    helper!(self, find_or_add(array, key.value.payload, key.value.tag), ARRAYS.and(COUNTS.into()));
                let reference = self.share_cell(Cell::in_table(address));
                self.hold(RESULT, reference, Owner::Heap);
                self.finish_action(last)
            }
            (Action::Unset, Some(key)) => {
                let array = self.own_array(container, facts);
                self.call_in_loans(Owner::Heap, TagSet::COUNTED);
                helper!(self, remove(array, key.value.payload, key.value.tag), ARRAYS.and(COUNTS.into()));
                self.state.needs_poll = true;
                self.finish_action(last)
            }
            (Action::Modify(_) | Action::Step(_), Some(key)) => {
                if facts.events.contains(Events::MISSING) {
                    self.allow_detours();
                }
                let array = self.own_array(container, facts);
                self.update_element(array, step, key)
            }
            _ => None,
        }
    }

    fn update_element(&mut self, array: NodeId, step: u32, key: super::elements::ElementKey) -> Done {
        let (last, facts) = (step + 1, self.facts_at(step));
        let wanted = self.wanted_after(step, last);
        if facts.kinds.iter().all(|kind| kind.is_boxed()) {
            let position = self.existing_position(array, step, key);
            let cell = self.boxed_cell(array, position);
            let value = self.load_value(cell, TagSet::ALL, wanted);
            return self.act_on_variable(last, Variable { home: Home::Cell(cell), value }, TagSet::MIXED);
        }
        let facts = &facts.without(Events::MISSING);
        let old = self.look_up(array, key, facts, wanted);
        let (new, result) = self.updated(last, old)?;
        let is_held = |kind: &Kind| unboxed(*kind).is_none_or(|(tag, _)| new.is(tag));
        let events = if facts.kinds.iter().all(is_held) { facts.events } else { facts.events | Events::CONVERTED };
        self.insert(array, key, &Facts { events, position: Sample::None, ..facts.clone() }, new, old.tags);
        self.hold(RESULT, result, Owner::Constant);
        self.finish_action(last)
    }
}
