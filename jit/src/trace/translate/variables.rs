//! Variables and cells that may hold references: finding, reading, assigning and binding them.

use spoor_vm::bytecode::{Action, CALLEE_SLOT, Operand, Slot};
use spoor_vm::interp::Field;
use spoor_vm::{FunctionFlags, Tag, TagSet, closure_slot};

use super::memory::{CONSTRAINTS, Cell, helper};
use super::slots::{DISPLACED, Owner, RESULT};
use super::values::{Tagged, UNCOUNTED, expected};
use super::{Done, Translator};
use crate::ir::{Aliases, NodeId};
use crate::trace::observation::Recent;

#[derive(Clone, Copy)]
pub enum Home {
    Slot(Slot),
    Cell(Cell),
    /// The cell of this reference.
    Reference(NodeId),
}

/// Where a value is, past any reference, and that value.
#[derive(Clone, Copy)]
pub struct Variable {
    pub home: Home,
    pub value: Tagged,
}

impl Home {
    pub fn cell(self) -> Option<Cell> {
        match self {
            Home::Slot(_) => None,
            Home::Cell(cell) => Some(cell),
            Home::Reference(reference) => Some(Cell::in_reference(reference)),
        }
    }
}

/// For a value that is only overwritten, all that matters is whether it has a count.
pub fn overwritable(seen: TagSet) -> TagSet {
    if seen.overlaps(TagSet::COUNTED) { UNCOUNTED | seen } else { UNCOUNTED }
}

impl Translator<'_> {
    /// Whether a slot should be taken for a reference, unless that cannot be told.
    pub(super) fn expects_reference(&self, slot: Slot, seen: Recent) -> Option<bool> {
        let tags = self.state.slot(slot).tags();
        if tags == Tag::Reference.into() || !tags.has(Tag::Reference) {
            Some(tags.has(Tag::Reference))
        } else {
            seen.expected()
        }
    }

    pub(super) fn variable(&mut self, slot: Slot, reference: Recent, seen: TagSet) -> Option<Variable> {
        if self.expects_reference(slot, reference)? {
            let reference = self.read_slot(slot, Tag::Reference.into()).payload;
            return Some(self.behind(reference, seen));
        }
        let wanted = expected(self.state.slot(slot).tags() - Tag::Reference, seen);
        Some(Variable { home: Home::Slot(slot), value: self.read_slot(slot, wanted) })
    }

    pub(super) fn behind(&mut self, reference: NodeId, seen: TagSet) -> Variable {
        // Only a typed static property is ever undefined there.
        let possible = TagSet::MIXED | Tag::Undefined;
        Variable {
            home: Home::Reference(reference),
            value: self.load_value(Cell::in_reference(reference), possible, expected(TagSet::MIXED, seen)),
        }
    }

    pub(super) fn variable_in(&mut self, cell: Cell, is_reference: bool, wanted: TagSet) -> Variable {
        if is_reference {
            let reference = self.load_value(cell, TagSet::ALL, Tag::Reference.into()).payload;
            return self.behind(reference, wanted);
        }
        Variable { home: Home::Cell(cell), value: self.load_value(cell, TagSet::ALL, wanted) }
    }

    /// Guards that storing a value there needs no check of types. Nor does a number or a string that replaces its like.
    pub(super) fn guard_unconstrained(&mut self, variable: Variable, new: TagSet) {
        let is_like_old = new == variable.value.tags
            && matches!(new.single(), Some(Tag::Int | Tag::Float | Tag::String | Tag::Array));
        if let (Home::Reference(reference), false) = (variable.home, is_like_old) {
            let constraints = self.builder.load(reference, CONSTRAINTS);
            self.guard_not(constraints);
        }
    }

    /// Moves the value of a slot into a variable.
    pub(super) fn assign(&mut self, variable: Variable, source: Slot) {
        match (variable.home, variable.home.cell()) {
            (Home::Slot(slot), _) => self.replace_slot(slot, source),
            (_, cell) => cell.into_iter().for_each(|cell| self.overwrite(cell, variable.value, source)),
        }
    }

    fn replace_slot(&mut self, slot: Slot, source: Slot) {
        self.move_slot(slot, DISPLACED);
        self.move_slot(source, slot);
        self.drop_slot(DISPLACED);
    }

    /// Has a variable own its array or string, with every other holder counted, so that its count tells if it is shared.
    pub(super) fn claim(&mut self, variable: Variable) {
        if let Home::Slot(slot) = variable.home {
            self.own(slot);
            self.call_in_loans(Owner::Slot(slot), TagSet::COUNTED);
        }
        self.call_in_loans(Owner::Heap, variable.value.tags);
    }

    /// The claimed array or string of a variable has moved, with its count.
    pub(super) fn relocate(&mut self, variable: Variable, payload: NodeId) {
        let value = Tagged { payload, ..variable.value };
        match (variable.home, variable.home.cell()) {
            (Home::Slot(slot), _) => self.hold(slot, value, Owner::Itself),
            (_, cell) => cell.into_iter().for_each(|cell| self.store_value(cell, value, value.tags)),
        }
    }

    pub(super) fn guard_destination(&mut self) -> Done {
        self.destination = None;
        if let Operand::Local(slot) = self.op().dest {
            let (facts, slot) = (self.facts(), self.frame().base + slot);
            let (reference, seen) = (facts.references[Field::Dest as usize], facts.operands[Field::Dest as usize]);
            let variable = self.lazily(|translator| translator.variable(slot, reference, overwritable(seen)))?;
            self.guard_unconstrained(variable, TagSet::EMPTY);
            self.destination = Some(variable);
        }
        Some(())
    }

    pub(super) fn act_on_local(&mut self, action: Action) -> Done {
        let (facts, slot) = (self.facts(), self.slot_of(self.op().a)?);
        match action {
            Action::Share => {
                let reference = self.share(slot, facts.references[Field::A as usize])?;
                self.finish(reference, self.lender(slot))
            }
            Action::Unset => {
                let undefined = self.bare(Tag::Undefined);
                self.bind(slot, undefined, Owner::Constant);
                self.finish_without_result()
            }
            Action::Bind if self.op().dest == Operand::None => {
                let source = self.slot_of(self.op().b)?;
                let reference = self.read_slot(source, Tag::Reference.into());
                self.bind(slot, reference, self.lender(source));
                self.finish_without_result()
            }
            Action::Bind => None,
            _ => {
                let seen = facts.operands[Field::A as usize];
                let variable = self.variable(
                    slot,
                    facts.references[Field::A as usize],
                    if action == Action::Assign { overwritable(seen) } else { seen },
                )?;
                self.act_on_variable(self.index(), variable, TagSet::MIXED)
            }
        }
    }

    /// A slot's reference, made now if it has none.
    pub(super) fn share(&mut self, slot: Slot, seen: Recent) -> Option<Tagged> {
        if self.state.slot(slot).tags() == Tag::Reference.into()
            || seen.expected() == Some(true) && self.state.slot(slot).tags().has(Tag::Reference)
        {
            return Some(self.read_slot(slot, Tag::Reference.into()));
        } else if slot == self.frame().base + spoor_vm::bytecode::CONTEXT_SLOT {
            return None;
        }
        let value = self.give_to_heap(slot);
        let (is_reference, bits) = (self.has_tag(value, Tag::Reference), self.bits(value));
        let [reference] = self.choose(
            is_reference,
            crate::ir::Odds::Even,
            |_| [bits],
            |translator| [helper!(translator, new_reference(bits, value.tag), Aliases::NONE)],
        );
        let reference = self.tagged(Tag::Reference, reference);
        self.hold(slot, reference, Owner::Itself);
        Some(reference)
    }

    /// The reference in a cell that has a value, made now if there is none.
    pub(super) fn share_cell(&mut self, cell: Cell) -> Tagged {
        let stored = self.load_value(cell, TagSet::ALL, TagSet::ALL - Tag::Undefined);
        let is_reference = self.has_tag(stored, Tag::Reference);
        let wrap = |translator: &mut Self| {
            let reference = helper!(translator, new_reference(stored.payload, stored.tag), Aliases::NONE);
            let reference = translator.tagged(Tag::Reference, reference);
            translator.store_value(cell, reference, TagSet::ALL);
            [reference.payload]
        };
        let [reference] = self.choose(is_reference, crate::ir::Odds::Likely, |_| [stored.payload], wrap);
        self.tagged(Tag::Reference, reference)
    }

    /// Replaces what a slot holds, without going through it.
    pub(super) fn bind(&mut self, slot: Slot, value: Tagged, owner: Owner) {
        self.hold(RESULT, value, owner);
        self.replace_slot(slot, RESULT);
    }

    pub(super) fn bind_static(&mut self) -> Done {
        let (function, index) = (self.frame().function, self.frame().code.constant(self.op().b)?.as_int()?);
        let (reference, lender) = if function.is(FunctionFlags::CLOSURE) {
            let (callee, number) =
                (self.frame().base + CALLEE_SLOT, function.prototype.captures.len() + index as usize);
            self.state.slot(callee).tags().has(Tag::Object).then_some(())?;
            let closure = self.read_slot(callee, Tag::Object.into()).payload;
            let cell = Cell::in_object(closure, closure_slot::FIRST_CAPTURE + number);
            (self.load_value(cell, TagSet::ALL, Tag::Reference.into()), Owner::Heap)
        } else {
            (self.constant(&function.statics()[index as usize].get()?.into()), Owner::Constant)
        };
        self.bind(self.slot_of(self.op().a)?, reference, lender);
        self.jump()
    }
}
