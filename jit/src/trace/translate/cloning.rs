//! `clone`, of an object that is nothing but its slots. The copy is sunk.

use spoor_vm::bytecode::Slot;
use spoor_vm::interp::Field::A;
use spoor_vm::{Class, ClassFlags, KeyRef, Property, Tag, TagSet, layout};

use super::memory::{Cell, PROPERTIES, field};
use super::operands::Input;
use super::slots::{Owner, RESULT};
use super::{Done, Translator};
use crate::ir::{NodeId, Odds, Width};
use crate::osr::Blueprint;

impl Translator<'_> {
    pub(super) fn clone_object(&mut self) -> Done {
        let original = self.lazy_input(A)?.value.payload_if(Tag::Object)?;
        let (class, fields) = self.fields_to_clone(original)?;
        self.create_from(RESULT, Blueprint::Object(class), &fields);
        self.finish_held()
    }

    /// `clone($object, [..])`, with its arguments from the slot `first` on.
    pub(super) fn clone_with(&mut self, first: Slot) -> Done {
        let changes = self.state.sunk_in(first + 1).filter(|_| self.state.slot(first).tags().has(Tag::Object))?;
        let (Blueprint::Record(names), values) = (changes.blueprint, changes.field_slots()) else { return None };
        let original = self.lazily(|translator| translator.read_slot(first, Tag::Object.into())).payload;
        let (class, mut fields) =
            self.fields_to_clone(original).filter(|(class, _)| class.members().magic.set.is_none())?;
        for (name, value) in names.keys().zip(values) {
            let KeyRef::String(name) = name else { return None };
            let property = class.initializable_property(name, self.frame().function.accessor())?;
            fields[property.slot()?] = self.value_for(property, value)?;
        }
        self.create_from(RESULT, Blueprint::Object(class), &fields);
        self.finish_held()
    }

    fn fields_to_clone(&mut self, original: NodeId) -> Option<(&'static Class, Vec<Input>)> {
        let &[class] = self.classes_of(self.index(), original).as_slice() else { return None };
        let is_plain =
            class.members().magic.clone.is_none() && !class.lineage().any(|class| class.is(ClassFlags::INTERNAL));
        let count = class.plain_defaults().filter(|_| is_plain)?.len();
        if let Some(sunk) = self.state.sunk_value(original) {
            let fields =
                (!sunk.fields.iter().any(|field| field.tags().has(Tag::Reference))).then(|| sunk.field_slots())?;
            return Some((class, self.inputs_in(fields)));
        }
        self.guard_class(original, class);
        let extra = self.builder.load(original, field(layout::OBJECT_EXTRA, Width::Int, PROPERTIES));
        self.guard_not(extra);
        let copy = |slot| Input {
            value: self.load_value(Cell::in_object(original, slot), TagSet::ALL, TagSet::MIXED),
            lender: Owner::Heap,
        };
        Some((class, (0..count).map(copy).collect()))
    }

    /// A slot's value, guarded to be of a property's type as it is.
    fn value_for(&mut self, property: &'static Property, slot: Slot) -> Option<Input> {
        let declared = property.declared_type.as_ref();
        let tags = declared.map_or(TagSet::MIXED, |declared| declared.tags);
        let class = declared.and_then(|declared| declared.only_class(self.vm, Some(property.class)));
        let wanted = if class.is_some() { tags | Tag::Object } else { tags };
        let value = self
            .state
            .slot(slot)
            .tags()
            .overlaps(wanted)
            .then(|| self.lazily(|translator| translator.read_slot(slot, wanted)))?;
        if let Some(class) = class.filter(|_| !tags.has(Tag::Object)) {
            let is_object = self.has_tag(value, Tag::Object);
            self.when(is_object, Odds::Even, |translator| {
                let descends = translator.descends_from(value.payload, class).unwrap_or_else(|| translator.int(0));
                translator.guard(descends);
            });
        }
        Some(Input { value, lender: self.lender(slot) })
    }
}
