//! Finding and reading the properties of objects.

use spoor_vm::bytecode::{Opcode, Operand, Slot};
use spoor_vm::interp::Field::{self, A, B};
use spoor_vm::interp::site_cache::PlainSlot;
use spoor_vm::{Class, ClassFlags, Fetch, Modifiers, PlainAccess, Probe, Property, Str, Tag, TagSet, layout};

use super::memory::*;
use super::operands::LEAF;
use super::slots::{Owner, RESULT};
use super::values::{Tagged, expected};
use super::{Done, Translator};
use crate::ir::{Alias, Aliases, IntOp, NodeId, Odds, Width};
use crate::trace::answers::Question;
use crate::trace::observation::{Events, Facts, MOST_ALTERNATIVES};

impl Translator<'_> {
    /// The cell of the property that an op names, in any object that gets past the guards.
    pub(super) fn property_cell(
        &mut self,
        index: u32,
        name: Field,
        object: NodeId,
        access: PlainAccess,
    ) -> Option<(Cell, PlainSlot)> {
        let (op, function, classes) = (self.op_at(index), self.frame().function, self.classes_of(index, object));
        let name = self.frame().code.constant(op.operand(name))?.as_string()?;
        let accessor = function.site_accessor(index as usize);
        let plain_in = |class: &'static Class| class.plain_slot(name, accessor, access);
        let found = |plain: PlainSlot| Some((Cell::in_object(object, plain.slot as usize), plain));

        let own = function.scope.filter(|_| self.is_this(object)).and_then(|scope| Some((scope, plain_in(scope)?)));
        if let Some((scope, plain)) = own
            && (scope.modifiers.has(Modifiers::FINAL) || property_in(scope, plain).modifiers.has(Modifiers::PRIVATE))
        {
            return found(plain);
        }
        if let Some(cell) = self.dynamic_cell(index, name, object, access) {
            self.guard(cell.address);
            return Some((cell, PlainSlot::DYNAMIC));
        }
        let plain = plain_in(classes.first()?)?;
        let are_alike = classes.iter().all(|class| plain_in(class) == Some(plain));
        // A subclass keeps a property's slot and type, and can only put hooks on it.
        if are_alike && classes.len() > 1 && !classes.iter().any(|class| class.is(ClassFlags::HAS_HOOKS)) {
            let ancestor = property_in(classes[0], plain).first_class;
            let is_common = classes.iter().all(|class| class.is_a(ancestor)) && plain_in(ancestor) == Some(plain);
            let descends = match own {
                Some((_, own)) if own == plain => Some(self.int(1)),
                _ if is_common && !self.may_shadow(name, ancestor) => self.descends_from(object, ancestor),
                _ => None,
            };
            if let Some(descends) = descends {
                self.guard(descends);
                self.guard_unhooked(object);
                return found(plain);
            }
        }
        if are_alike && classes.len() <= MOST_ALTERNATIVES {
            self.by_class(object, &classes.iter().map(|&class| (class, 0)).collect::<Vec<_>>());
            return found(plain);
        } else if access == PlainAccess::Write || op.opcode == Opcode::PropertyStep {
            return None;
        }
        // The slot is the low half of the word. With no fixed offset, the load cannot be told apart from any store.
        let word = self.ask(index, Question::Property { name: name.clone(), accessor }, object);
        self.guard(word);
        let slot = self.builder.binary_with(IntOp::And, word, u32::MAX.into());
        let offset = self.builder.binary_with(IntOp::Multiply, slot, layout::VALUE_BYTES.into());
        let address = self.builder.binary(IntOp::Add, object, offset);
        Some((Cell { aliases: [Alias::VOLATILE; 2], ..Cell::in_object(address, 0) }, plain))
    }

    /// Whether the classes that a step of a path has met keep its property in the same way.
    pub(super) fn have_property_alike(&self, step: u32) -> bool {
        let Some(name) = self.frame().code.constant(self.op_at(step).a).and_then(|name| name.as_string()) else {
            return false;
        };
        let accessor = self.frame().function.site_accessor(step as usize);
        let plain_in = |class: &'static Class| class.plain_slot(name, accessor, PlainAccess::Write);
        self.facts_at(step).classes.windows(2).all(|pair| plain_in(pair[0]) == plain_in(pair[1]))
    }

    /// The cell of a dynamic property, at a site that has met one class. Its address is zero if it is missing.
    fn dynamic_cell(&mut self, index: u32, name: &Str, object: NodeId, access: PlainAccess) -> Option<Cell> {
        let &[class] = self.classes_of(index, object).as_slice() else { return None };
        class.leaves_dynamic(name, self.frame().function.scope).then_some(())?;
        self.guard_class(object, class);
        let (name, writes) = (self.word(name.address()), self.int(access == PlainAccess::Write));
        let changed = if access == PlainAccess::Write { COUNTS.into() } else { Aliases::NONE };
        let address = helper!(self, find_dynamic(object, name, writes), changed);
        Some(Cell::in_table(address))
    }

    /// Whether the name could mean another property than that of the ancestor, in some object that descends from it.
    fn may_shadow(&self, name: &Str, ancestor: &'static Class) -> bool {
        let is_private = |class: &'static Class| {
            class.members().properties.get(name).is_some_and(|property| property.modifiers.has(Modifiers::PRIVATE))
        };
        self.frame().function.scope.is_some_and(|scope| scope != ancestor && is_private(scope))
    }

    fn guard_unhooked(&mut self, object: NodeId) {
        let class = self.class_of(object);
        let flags = self.builder.load(class, field(layout::CLASS_FLAGS, Width::Word, ENGINE));
        let has_hooks = self.builder.binary_with(IntOp::And, flags, ClassFlags::HAS_HOOKS.bits().into());
        self.guard_not(has_hooks);
    }

    /// The field that the op at `index` names, if its object is sunk.
    pub(super) fn sunk_property(
        &self,
        index: u32,
        object: Operand,
        name: Operand,
        access: PlainAccess,
    ) -> Option<(Slot, PlainSlot)> {
        let (object, name) =
            (self.state.sunk_in(self.slot_of(object)?)?.node, self.frame().code.constant(name)?.as_string()?);
        let plain =
            self.sunk_class(object)?.plain_slot(name, self.frame().function.site_accessor(index as usize), access)?;
        Some((self.sunk_field(object, plain.slot as usize)?, plain))
    }

    /// The property that the current op reads.
    fn property_value(&mut self, fetch: Fetch, wanted: TagSet) -> Option<Tagged> {
        let (index, facts) = (self.index(), self.facts());
        let container = self.input_at(index, A, fetch)?.value;
        if container.is(Tag::Null) && fetch == Fetch::Quiet && matches!(self.op().b, Operand::Constant(_)) {
            return Some(container);
        }
        let object = container.payload_if(Tag::Object)?;
        // A constant expression may read only the properties of enums, which its step sees to.
        if facts.events.contains(Events::UNUSUAL) || self.frame().function.is_in_constant_expression(self.ip()) {
            return None;
        } else if facts.events.contains(Events::MISSING) {
            return (fetch == Fetch::Quiet).then(|| self.optional_property(object, wanted))?;
        }
        let (cell, _) = self.property_cell(index, B, object, PlainAccess::Read)?;
        Some(self.member_in(cell, wanted, facts.events))
    }

    /// Null for a dynamic property that is not there, or a declared one that has never had a value.
    fn optional_property(&mut self, object: NodeId, wanted: TagSet) -> Option<Tagged> {
        let (index, facts, name) = (self.index(), self.facts(), self.frame().code.constant(self.op().b)?.as_string()?);
        if let Some(cell) = self.dynamic_cell(index, name, object, PlainAccess::Read) {
            facts.classes.iter().all(|class| class.lacks_quietly()).then_some(())?;
            let read = |translator: &mut Self| translator.member_in(cell, wanted, facts.events);
            return Some(self.choose_value(cell.address, Odds::Even, read, |translator| translator.bare(Tag::Null)));
        }
        let (cell, _) = self.property_cell(index, B, object, PlainAccess::Read)?;
        let value = self.member_in(cell, wanted | Tag::Undefined, facts.events);
        self.guard_not_unset(cell, value);
        Some(self.defined_or_null(value))
    }

    /// A property that has been unset reaches `__get` and `__set`. Its payload tells it from one that never had a value.
    pub(super) fn guard_not_unset(&mut self, cell: Cell, value: Tagged) {
        let is_undefined = self.has_tag(value, Tag::Undefined);
        self.when(is_undefined, Odds::Even, |translator| {
            let payload = translator.builder.load(cell.address, cell.payload(Width::Int));
            translator.guard_not(payload);
        });
    }

    pub(super) fn read_property(&mut self, fetch: Fetch) -> Done {
        let (op, wanted) = (self.op(), expected(TagSet::MIXED, self.facts().result));
        if let Some((field, _)) = self.sunk_property(self.index(), op.a, op.b, PlainAccess::Read)
            && !self.frame().function.is_in_constant_expression(self.ip())
            && self.finish_with_field(field, wanted).is_some()
        {
            return Some(());
        }
        if self.has_computed_name() {
            return self.read_by_name(fetch, TagSet::MIXED);
        }
        let value = self.property_value(fetch, wanted)?;
        self.finish(value, Owner::Heap)
    }

    fn has_computed_name(&self) -> bool {
        self.op().b.slot().is_some() && !self.frame().function.is_in_constant_expression(self.ip())
    }

    fn read_by_name(&mut self, fetch: Fetch, results: TagSet) -> Done {
        is_plain_by_name(self.facts()).then_some(())?;
        let operands = [self.input_at(self.index(), A, fetch)?.value, self.input(B)?.value];
        (operands[0].is(Tag::Object) && operands[1].is(Tag::String)).then_some(())?;
        let result = self.use_property(&operands, LEAF, results);
        self.finish(result, Owner::Itself)
    }

    /// A path of one step that assigns to a property whose name is computed, that it adds to the object, or that many
    /// classes keep in different places.
    pub(super) fn assign_by_name(&mut self) -> Done {
        let (step, last, facts) = (self.index() + 1, self.index() + 2, self.facts_at(self.index() + 1));
        let is_sought = self.op_at(step).a.slot().is_some()
            || facts.events.contains(Events::UNUSUAL)
            || (facts.classes.len() > MOST_ALTERNATIVES && !self.have_property_alike(step));
        (is_sought && is_plain_by_name(facts)).then_some(())?;
        let root =
            self.variable(self.slot_of(self.op().a)?, facts.references[B as usize], facts.operands[B as usize])?;
        let operands =
            [root.value, self.input_at(step, A, Fetch::Read)?.value, self.input_at(last, B, Fetch::Read)?.value];
        (operands[0].is(Tag::Object) && operands[1].is(Tag::String)).then_some(())?;
        self.call_in_loans(Owner::Heap, TagSet::COUNTED);
        self.state.needs_poll = true;
        let written = ARRAYS.and(Aliases::of(&[PROPERTIES, REFERENCES])).and(LEAF);
        let stored = self.use_property(&operands, written, TagSet::MIXED);
        self.hold(RESULT, stored, Owner::Itself);
        self.finish_action(last)
    }

    fn use_property(&mut self, operands: &[Tagged], writes: Aliases, results: TagSet) -> Tagged {
        self.post(operands);
        let (ip, function) = (self.word(self.ip().address()), self.pointer(self.frame().function));
        helper!(self, use_property(self.vm_pointer(), ip, function), writes);
        self.collect(results)
    }

    pub(super) fn has_property(&mut self, probe: Probe) -> Done {
        if self.has_computed_name() {
            return self.read_by_name(Fetch::Quiet, Tag::Bool.into());
        }
        let value = self.property_value(
            Fetch::Quiet,
            if probe == Probe::Isset { TagSet::MIXED } else { expected(TagSet::MIXED, self.facts().result) },
        )?;
        let truth =
            if probe == Probe::Isset { self.has_tag(value, TagSet::MIXED - Tag::Null) } else { self.truth(value) };
        self.finish_scalar(Tag::Bool, truth)
    }

    /// Checks the type of a value on its way into the property of a path's last step.
    pub(super) fn check_property(
        &mut self,
        step: u32,
        object: NodeId,
        value: Tagged,
        plain: PlainSlot,
    ) -> Option<Tagged> {
        if value.tags.is_within(plain.accepted()) {
            return Some(value);
        }
        let classes = self.classes_of(step, object);
        let Property { declared_type, class: scope, first_class, .. } = property_in(classes.first()?, plain);
        let is_shared = classes.iter().all(|class| property_in(class, plain).first_class == *first_class);
        self.check_type(
            step + 1,
            value,
            declared_type.as_ref().filter(|_| is_shared)?,
            Some(scope),
            self.frame().is_weakly_typed(),
        )
    }
}

/// Whether no class that a site has met runs code of its own for a property.
fn is_plain_by_name(facts: &Facts) -> bool {
    let is_plain = |class: &&Class| {
        class.lacks_quietly() && class.members().magic.set.is_none() && !class.is(ClassFlags::HAS_HOOKS)
    };
    facts.classes.iter().all(is_plain)
}

fn property_in(class: &'static Class, plain: PlainSlot) -> &'static Property {
    class.members().slots[plain.slot as usize]
}
