//! Properties as places: changed in part, or shared by reference.

use super::guard::Overload;
use super::property::Route;
use crate::{Accessor, Callable, KeyRef, Object, Property, Reference, Result, Str, Tag, Value, Vm};

/// Why a property is wanted in place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// `$o->p[..] = `, `$o->p->q = `: a missing property is created silently.
    Write,
    /// `$o->p[..] += `: a missing property gets a warning first.
    ReadWrite,
    /// `unset($o->p[..])`
    Unset,
    /// `&$o->p`
    Reference,
}

pub enum PropertyPlace {
    /// The slot may be changed in place. It is undefined only if the property is typed; the caller checks the type.
    Slot(&'static Property, usize),
    /// It now exists in `extra().dynamic`, under `KeyRef::String(name)`.
    Dynamic,
    /// From `__get` or a hook, or an object in a readonly property. Perhaps a reference. Any notice has been given.
    Temporary(Value),
}

/// Whether a change made through a copy of the value reaches the original.
fn is_shared(value: &Value) -> bool {
    matches!(value.tag(), Tag::Object | Tag::Reference)
}

impl Object {
    /// A reference to a property's slot, constrained if the property is typed.
    #[inline]
    pub(crate) fn share_slot(&self, property: &'static Property, slot: usize) -> Reference {
        let is_new = self.peek_slot(slot).as_reference().is_none();
        let reference = self.modify_slot(slot, Value::make_reference);
        if is_new && property.declared_type.is_some() {
            reference.add_constraint(property);
        }
        reference
    }
}

impl Vm {
    pub fn locate_property(
        &mut self,
        object: &Object,
        name: &Str,
        accessor: Accessor,
        intent: Intent,
    ) -> Result<PropertyPlace> {
        let class = object.class();
        let route = self.route(object, name, accessor, Overload::Get.method(object).is_some())?;
        if let Some(methods) = self.as_element(object, name, route)? {
            let element = self.call_for_reference(&Callable::method(methods.place, object), &[name.into()])?;
            return Ok(PropertyPlace::Temporary(element));
        }
        let is_missing = match route {
            Route::Slot(_, slot) => object.slot(slot).is_unset(),
            Route::Hooks(_) => false,
            Route::Dynamic => object.dynamic_property(name).is_none(),
            Route::Denied(_) => true,
        };
        if is_missing
            && !matches!(route, Route::Slot(property, _) if property.is_readonly())
            && let Some(value) = self.read_overloaded(object, name, route)?
        {
            if !is_shared(&value) {
                notice!(self, "Indirect modification of overloaded property {class}::${name} has no effect")?;
            }
            return Ok(PropertyPlace::Temporary(value));
        }
        match route {
            Route::Slot(property, slot) => self.locate_slot(object, property, slot, accessor, intent),
            Route::Denied(property) => self.deny_property(class, property),
            Route::Hooks(property) => match self.read_through_hook(object, property, accessor)? {
                value if value.is_undefined() => self.refuse_uninitialized(property),
                value if is_shared(&value) => Ok(PropertyPlace::Temporary(value)),
                _ => throw!(self, Error, "Indirect modification of {class}::${name} is not allowed"),
            },
            Route::Dynamic => {
                if is_missing {
                    self.admit_dynamic_property(object, name)?;
                    if intent == Intent::ReadWrite {
                        self.warn_of_undefined_property(object, name)?;
                    }
                    object.extra_or_new().dynamic.borrow_mut().get_or_insert_default().entry(KeyRef::String(name));
                }
                Ok(PropertyPlace::Dynamic)
            }
        }
    }

    fn locate_slot(
        &mut self,
        object: &Object,
        property: &'static Property,
        slot: usize,
        accessor: Accessor,
        intent: Intent,
    ) -> Result<PropertyPlace> {
        let stored = object.slot(slot);
        if stored.is_undefined() && intent == Intent::ReadWrite {
            if property.declared_type.is_some() {
                return self.refuse_uninitialized(property);
            }
            self.warn_of_undefined_property(object, &property.name)?;
        }
        if stored.is_undefined() && intent == Intent::Unset && property.declared_type.is_some() {
            return Ok(PropertyPlace::Temporary(Value::NULL));
        }
        if property.is_readonly() || !property.is_settable_from(accessor.scope) {
            if stored.tag() == Tag::Object {
                return Ok(PropertyPlace::Temporary(stored));
            }
            if property.is_readonly() {
                let Property { class, name, .. } = property;
                return throw!(self, Error, "Cannot indirectly modify readonly property {class}::${name}");
            }
            self.require_settable(property, accessor.scope, "indirectly modify")?;
        }
        if property.declared_type.is_none() && object.slot(slot).is_undefined() {
            object.replace_slot(slot, Value::NULL);
        }
        Ok(PropertyPlace::Slot(property, slot))
    }

    /// `&$object->name`, constrained if the property is typed.
    pub fn property_reference(&mut self, object: &Object, name: &Str, accessor: Accessor) -> Result<Reference> {
        match self.locate_property(object, name, accessor, Intent::Reference)? {
            PropertyPlace::Slot(property, slot) => self.slot_reference(object, property, slot),
            PropertyPlace::Dynamic => {
                let mut properties = object.extra_or_new().dynamic.borrow_mut();
                Ok(properties.get_or_insert_default().entry(KeyRef::String(name)).make_reference())
            }
            PropertyPlace::Temporary(mut value) => Ok(value.make_reference()),
        }
    }

    pub(super) fn slot_reference(
        &mut self,
        object: &Object,
        property: &'static Property,
        slot: usize,
    ) -> Result<Reference> {
        let stored = object.slot(slot);
        if stored.is_undefined()
            && property.declared_type.as_ref().is_some_and(|declared| !declared.tags.has(Tag::Null))
        {
            let Property { class, name, .. } = property;
            return throw!(
                self,
                Error,
                "Cannot access uninitialized non-nullable property {class}::${name} by reference"
            );
        }
        Ok(object.share_slot(property, slot))
    }

    /// `$object->name = &reference`.
    pub fn bind_property(&mut self, object: &Object, name: &Str, reference: Reference, accessor: Accessor) -> Result {
        match self.locate_property(object, name, accessor, Intent::Write)? {
            PropertyPlace::Slot(property, slot) => {
                if property.declared_type.is_some() {
                    self.constrain_reference(&reference, property, accessor.strict)?;
                }
                object.rebind_slot(property, slot, reference.into());
            }
            PropertyPlace::Dynamic => object.set_dynamic_property(name, reference.into()),
            PropertyPlace::Temporary(_) => {
                return throw!(self, Error, "Cannot assign by reference to overloaded object");
            }
        }
        Ok(())
    }
}
