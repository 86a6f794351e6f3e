//! Objects and classes: guarding on the class, and what that settles.

use spoor_vm::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, ClassSource, Operand};
use spoor_vm::interp::Field::{self, A, B};
use spoor_vm::interp::site_cache::{PlainSlot, Word};
use spoor_vm::{
    Class, ClassFlags, Fetch, FunctionFlags, Modifiers, PlainAccess, Probe, Property, Tag, TagSet, Type, Value, layout,
};

use super::memory::{COUNT, Cell, ENGINE, OBJECT_CLASS, field, helper};
use super::slots::Owner;
use super::values::{Tagged, expected};
use super::variables::Variable;
use super::{Done, Translator};
use crate::ir::{Alias, Aliases, Condition, IntOp, NodeId, Odds, Width};
use crate::trace::helpers::NOT_LEARNT;
use crate::trace::observation::{Events, MOST_ALTERNATIVES};

impl Translator<'_> {
    pub(super) fn class_of(&mut self, object: NodeId) -> NodeId {
        self.builder.load(object, OBJECT_CLASS)
    }

    /// The word that goes with an object's class. Any class that is not listed exits.
    pub(super) fn by_class(&mut self, object: NodeId, answers: &[(&'static Class, usize)]) -> NodeId {
        let class = self.class_of(object);
        let (mut is_listed, mut answer) = (self.int(0), self.word(answers.first().map_or(0, |first| first.1)));
        for &(listed, word) in answers {
            let (is_same, word) =
                (self.builder.compare_with(Condition::Equal, class, listed.pack() as i64), self.word(word));
            is_listed = self.builder.binary(IntOp::Or, is_listed, is_same);
            answer = self.builder.select(is_same, word, answer);
        }
        self.guard(is_listed);
        answer
    }

    /// The word that an op has learnt for an object's class, for a site with too many to list.
    fn recall(&mut self, index: u32, object: NodeId) -> NodeId {
        let (site, class) = (self.word(self.frame().ip_at(index).address()), self.class_of(object));
        let word = helper!(self, recall(self.vm_pointer(), site, class), Aliases::NONE);
        let is_learnt = self.builder.compare_with(Condition::NotEqual, word, NOT_LEARNT);
        self.guard(is_learnt);
        word
    }

    pub(super) fn is_this(&mut self, object: NodeId) -> bool {
        let (slot, function) = (self.frame().base + CONTEXT_SLOT, self.frame().function);
        let is_method = !function.is(FunctionFlags::CLOSURE | FunctionFlags::SCRIPT)
            && self.state.slot(slot).tags() == Tag::Object.into();
        is_method && self.slot_value(slot).payload == object
    }

    /// The cell of the property that an op names, in any object that gets past the guards.
    pub(super) fn property_cell(
        &mut self,
        index: u32,
        name: Field,
        object: NodeId,
        access: PlainAccess,
    ) -> Option<(Cell, PlainSlot)> {
        let (op, function, facts) = (self.op_at(index), self.frame().function, self.facts_at(index));
        let name = self.frame().code.constant(if name == A { op.a } else { op.b })?.as_string()?;
        let plain_in = |class: &'static Class| class.plain_slot(name, function.site_accessor(index as usize), access);
        // A subclass keeps a property's slot and type, and can only put hooks on it.
        if let Some((scope, plain)) = function.scope.and_then(|scope| Some((scope, plain_in(scope)?)))
            && self.is_this(object)
        {
            let is_sealed = scope.modifiers.has(Modifiers::FINAL)
                || scope.members().slots[plain.slot as usize].modifiers.has(Modifiers::PRIVATE);
            if is_sealed
                || (facts.classes.len() > 1 && !facts.classes.iter().any(|class| class.is(ClassFlags::HAS_HOOKS)))
            {
                if !is_sealed {
                    let class = self.class_of(object);
                    let flags = self.builder.load(class, field(layout::CLASS_FLAGS, Width::Word, ENGINE));
                    let has_hooks = self.builder.binary_with(IntOp::And, flags, ClassFlags::HAS_HOOKS.bits().into());
                    self.guard_not(has_hooks);
                }
                return Some((Cell::in_object(object, plain.slot as usize), plain));
            }
        }
        let plain = plain_in(facts.classes.first()?)?;
        if facts.classes.len() <= MOST_ALTERNATIVES && facts.classes.iter().all(|class| plain_in(class) == Some(plain))
        {
            self.by_class(object, &facts.classes.iter().map(|&class| (class, 0)).collect::<Vec<_>>());
            return Some((Cell::in_object(object, plain.slot as usize), plain));
        } else if access == PlainAccess::Write || op.opcode == spoor_vm::bytecode::Opcode::PropertyStep {
            return None;
        }
        // The slot is the low half of the word. With no fixed offset, the load cannot be told apart from any store.
        let word = self.recall(index, object);
        let slot = self.builder.binary_with(IntOp::And, word, u32::MAX.into());
        let offset = self.builder.binary_with(IntOp::Multiply, slot, layout::VALUE_BYTES.into());
        let address = self.builder.binary(IntOp::Add, object, offset);
        Some((Cell { aliases: [Alias::VOLATILE; 2], ..Cell::in_object(address, 0) }, plain))
    }

    /// The property that the current op reads.
    fn property_value(&mut self, fetch: Fetch, wanted: TagSet) -> Option<Tagged> {
        let (index, facts) = (self.index(), self.facts());
        let object = self.input_at(index, A, fetch)?.value.payload_if(Tag::Object)?;
        // A constant expression may read only the properties of enums, which its step sees to.
        if facts.events.intersects(Events::UNUSUAL | Events::MISSING)
            || self.frame().function.is_in_constant_expression(self.ip())
        {
            return None;
        }
        let (cell, _) = self.property_cell(index, B, object, PlainAccess::Read)?;
        Some(self.member_in(cell, wanted, facts.events))
    }

    pub(super) fn read_property(&mut self, fetch: Fetch) -> Done {
        let value = self.property_value(fetch, expected(TagSet::MIXED, self.facts().result))?;
        self.finish(value, Owner::Heap)
    }

    pub(super) fn has_property(&mut self, probe: Probe) -> Done {
        let value = self.property_value(
            Fetch::Quiet,
            if probe == Probe::Isset { TagSet::MIXED } else { expected(TagSet::MIXED, self.facts().result) },
        )?;
        let truth =
            if probe == Probe::Isset { self.has_tag(value, TagSet::MIXED - Tag::Null) } else { self.truth(value)? };
        self.finish_scalar(Tag::Bool, truth)
    }

    /// Guards that a value is of a declared type, or makes a float of an int. The op at `index` has seen its classes.
    pub(super) fn check_type(
        &mut self,
        index: u32,
        value: Tagged,
        declared: &'static Type,
        scope: Option<&'static Class>,
    ) -> Option<Tagged> {
        let (rejected, classes) = (value.tags - declared.tags, &self.facts_at(index).classes);
        if rejected == Tag::Int.into() && declared.tags.has(Tag::Float) && super::arithmetic::is_number(value) {
            let float = self.float_of(value);
            return Some(self.tagged(Tag::Float, float));
        } else if !rejected.is_within(Tag::Object.into()) {
            return None;
        } else if rejected.is_empty() {
            return Some(value);
        }
        if !classes.iter().all(|class| declared.always_accepts(self.vm, class, scope)) {
            return None;
        }
        let is_object = self.has_tag(value, Tag::Object);
        self.when(is_object, Odds::Even, |translator| {
            if classes.len() <= MOST_ALTERNATIVES {
                translator.by_class(value.payload, &classes.iter().map(|&class| (class, 0)).collect::<Vec<_>>());
                return;
            }
            let (declared, class, scope) =
                (translator.pointer(declared), translator.class_of(value.payload), translator.class_pointer(scope));
            let is_accepted =
                helper!(translator, accepts(translator.vm_pointer(), declared, class, scope), Aliases::NONE);
            translator.guard(is_accepted);
        });
        Some(value)
    }

    pub(super) fn class_pointer(&mut self, class: Option<&'static Class>) -> NodeId {
        self.word(class.map_or(0, Word::pack))
    }

    /// The same, for a value on its way into the property of a path's last step.
    pub(super) fn check_property(&mut self, step: u32, value: Tagged, plain: PlainSlot) -> Option<Tagged> {
        if value.tags.is_within(plain.accepted()) {
            return Some(value);
        }
        let classes = &self.facts_at(step).classes;
        let property_of = |class: &'static Class| class.members().slots[plain.slot as usize];
        let Property { declared_type, class: scope, first_class, .. } = property_of(classes.first()?);
        let is_shared = classes.iter().all(|class| property_of(class).first_class == *first_class);
        self.check_type(step + 1, value, declared_type.as_ref().filter(|_| is_shared)?, Some(scope))
    }

    pub(super) fn is_instance(&mut self, source: ClassSource) -> Done {
        let (classes, scope, value) = (&self.facts().classes, self.frame().function.scope, self.input(A)?.value);
        let target = match source {
            ClassSource::Operand => self.vm.find_class(self.frame().code.constant(self.op().b)?.as_string()?),
            ClassSource::SelfClass => scope,
            ClassSource::Parent => scope?.parent,
            ClassSource::Static => None,
        }?;
        let is_object = self.has_tag(value, Tag::Object);
        let test = |translator: &mut Self| {
            let (class, answers) =
                (translator.class_of(value.payload), classes.iter().map(|&class| (class, class.is_a(target).into())));
            [match classes.len() {
                _ if target.modifiers.has(Modifiers::FINAL) => {
                    translator.builder.compare_with(Condition::Equal, class, target.pack() as i64)
                }
                1..=MOST_ALTERNATIVES => translator.by_class(value.payload, &answers.collect::<Vec<_>>()),
                _ => helper!(translator, is_a(class, translator.pointer(target)), Aliases::NONE),
            }]
        };
        let [truth] = self.choose(is_object, Odds::Even, test, |translator| [translator.int(0)]);
        self.finish_scalar(Tag::Bool, truth)
    }

    /// The class that `static` means.
    pub(super) fn static_class(&mut self) -> Option<NodeId> {
        let context = self.slot_value(self.frame().base + CONTEXT_SLOT);
        context.payload_if(Tag::Class).or_else(|| context.payload_if(Tag::Object).map(|this| self.class_of(this)))
    }

    /// The one class that an op has meant, guarded if it could mean another.
    pub(super) fn site_class(&mut self, index: u32, source: ClassSource) -> Option<&'static Class> {
        let class = self.frame().ip_at(index).first_class()?;
        match source {
            ClassSource::Operand if !matches!(self.op().a, Operand::Constant(_)) => return None,
            ClassSource::Static if self.facts_at(index).classes.len() > 1 => return None,
            ClassSource::Static => {
                let actual = self.static_class()?;
                self.guard_equal(actual, class.pack() as i64);
            }
            _ => {}
        }
        Some(class)
    }

    pub(super) fn class_constant(&mut self, source: ClassSource) -> Done {
        let class = self.site_class(self.index(), source)?;
        let value = self.vm.machine.recall::<&Value>(self.ip(), class)?;
        let value = self.constant(value);
        self.finish(value, Owner::Constant)
    }

    pub(super) fn static_variable(&mut self, index: u32, source: ClassSource, wanted: TagSet) -> Option<Variable> {
        let class = self.site_class(index, source)?;
        let cell = self.vm.machine.recall::<&Property>(self.frame().ip_at(index), class)?.static_cell()?;
        let address = self.pointer(cell.as_ptr());
        let reference = self.builder.load(address, field(0, Width::Int, ENGINE));
        Some(self.behind(reference, wanted))
    }

    pub(super) fn read_static(&mut self, source: ClassSource) -> Done {
        let variable = self.static_variable(self.index(), source, self.facts().result)?;
        self.finish(variable.value, Owner::Heap)
    }

    /// An object whose slots the caller sets.
    pub(super) fn allocate(&mut self, class: &'static Class, slots: usize) -> Tagged {
        let (class, one) = (self.pointer(class), self.int(1));
        let object = helper!(self, new_object(class, self.word(slots)), Aliases::NONE);
        // Storing what the helper has already set lets later loads be answered.
        self.builder.store(object, OBJECT_CLASS, class);
        self.builder.store(object, COUNT, one);
        self.tagged(Tag::Object, object)
    }

    pub(super) fn new_object(&mut self, source: ClassSource) -> Done {
        let (class, dest) = (self.site_class(self.index(), source)?, self.slot_of(self.op().dest)?);
        let defaults = class.plain_defaults()?;
        let object = self.allocate(class, defaults.len());
        for (slot, default) in defaults.iter().enumerate() {
            let default = self.constant(default);
            self.retain(default);
            self.store_value(Cell::in_object(object.payload, slot), default, TagSet::ALL);
        }
        self.hold(dest, object, Owner::Itself);
        let constructor = class.members().magic.constructor;
        let (callee, null) = (self.constant(&constructor.into()), self.bare(Tag::Null));
        self.hold(dest + 1 + CALLEE_SLOT, callee, Owner::Constant);
        self.hold(dest + 1 + CONTEXT_SLOT, if constructor.is_some() { object } else { null }, Owner::Slot(dest));
        self.proceed()
    }
}
