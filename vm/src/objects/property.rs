//! Reading, writing, testing and unsetting an object's properties.

use super::guard::Overload;
use super::visibility::Lookup;
use crate::class::ArrayAccessMethods;
use crate::{
    Accessor, Array, Body, ClassFlags, Fetch, KeyRef, Object, ObjectFlags, Probe, Property, Result, Str, Value, Vm,
};

/// Where an access to a property leads.
#[derive(Clone, Copy)]
pub(super) enum Route {
    Slot(&'static Property, usize),
    Hooks(&'static Property),
    Dynamic,
    Denied(Option<&'static Property>),
}

/// The readonly slots that objects being cloned have set again, by object id. Each may be set only once.
#[derive(Default)]
pub(super) struct Reinitialized(pub Vec<(u32, usize)>);

impl Object {
    /// A dynamic property's value as it is stored.
    pub fn dynamic_property(&self, name: &Str) -> Option<Value> {
        let dynamic = self.extra()?.dynamic.borrow();
        let properties = dynamic.as_ref()?;
        properties.position(KeyRef::String(name)).map(|position| Value::clone(&properties.peek(position)))
    }

    pub fn dynamic_properties(&self) -> Option<Array> {
        self.extra()?.dynamic.borrow().clone()
    }

    /// Adds or replaces a dynamic property, with no checks, and not through a reference.
    pub fn set_dynamic_property(&self, name: &Str, value: Value) {
        self.extra_or_new().dynamic.borrow_mut().get_or_insert_default().insert(KeyRef::String(name), value);
    }

    /// Replaces a declared property's slot, and frees any reference that was there from the property's type.
    #[inline]
    pub fn rebind_slot(&self, property: &Property, slot: usize, value: Value) {
        if let Some(reference) = self.replace_slot(slot, value).as_reference() {
            reference.remove_constraint(property);
        }
    }
}

impl Vm {
    /// `silent` leaves out the notice about a static property.
    pub(super) fn route(&mut self, object: &Object, name: &Str, accessor: Accessor, silent: bool) -> Result<Route> {
        let property = match object.class().look_up(name, accessor.scope) {
            Lookup::Declared(property) => property,
            Lookup::Dynamic => return Ok(Route::Dynamic),
            Lookup::Denied(property) => return Ok(Route::Denied(property)),
        };
        match property.slot() {
            Some(slot) if !property.is_hooked() || self.is_in_hook(object, name, accessor)? => {
                Ok(Route::Slot(property, slot))
            }
            _ if property.is_hooked() => Ok(Route::Hooks(property)),
            _ if silent => Ok(Route::Dynamic),
            _ => {
                notice!(self, "Accessing static property {}::${name} as non static", object.class())?;
                Ok(Route::Dynamic)
            }
        }
    }

    /// The methods to go through instead, where a property is an element, as under `ArrayObject::ARRAY_AS_PROPS`.
    pub(super) fn as_element(
        &mut self,
        object: &Object,
        name: &Str,
        route: Route,
    ) -> Result<Option<ArrayAccessMethods>> {
        let magic = &object.class().members().magic;
        let Some(test) = magic.has_elements_as_properties else { return Ok(None) };
        let is_missing = match route {
            Route::Slot(_, slot) => object.slot(slot).is_unset(),
            Route::Hooks(_) => false,
            Route::Dynamic | Route::Denied(_) => object.dynamic_property(name).is_none(),
        };
        Ok(if is_missing && self.call_method(test, object, &[])?.to_bool() { magic.array_access } else { None })
    }

    fn is_in_hook(&self, object: &Object, name: &Str, accessor: Accessor) -> Result<bool> {
        if accessor.hooked_property != Some(name) {
            return Ok(false);
        }
        self.unless_speculating()?;
        let hook = self.frames().find(|frame| matches!(frame.function().prototype.body, Body::Code(_)));
        Ok(hook.and_then(|frame| frame.this()).as_ref() == Some(object))
    }

    /// Never a reference. `fetch` is `Read` or `Quiet`.
    pub fn read_property(&mut self, object: &Object, name: &Str, accessor: Accessor, fetch: Fetch) -> Result<Value> {
        let quiet = fetch == Fetch::Quiet;
        let route = self.route(object, name, accessor, quiet || Overload::Get.method(object).is_some())?;
        let stored = match route {
            Route::Slot(_, slot) => object.slot(slot),
            Route::Hooks(property) => self.read_through_hook(object, property, accessor)?,
            Route::Dynamic => object.dynamic_property(name).unwrap_or(Value::UNSET),
            Route::Denied(_) => Value::UNSET,
        };
        if !stored.is_undefined() {
            return Ok(stored.into_dereferenced());
        }
        if self.as_element(object, name, route)?.is_some() {
            return self.read_element(&object.into(), &name.into(), fetch);
        }
        if stored.is_unset() {
            if quiet
                && let Some(answer) = self.overload(Overload::Isset, object, name, None)?
                && !answer.dereferenced().to_bool()
            {
                return Ok(Value::NULL);
            }
            if let Some(value) = self.read_overloaded(object, name, route)? {
                return Ok(value.into_dereferenced());
            }
        }
        match route {
            _ if quiet => Ok(Value::NULL),
            Route::Denied(property) => self.deny_property(object.class(), property),
            Route::Slot(property, _) | Route::Hooks(property) if property.declared_type.is_some() => {
                self.refuse_uninitialized(property)
            }
            _ => self.warn_of_undefined_property(object, name).map(|()| Value::NULL),
        }
    }

    /// What `__get` returns, if it is available. It stands in for an unset property, so it must suit that one's type.
    pub(super) fn read_overloaded(&mut self, object: &Object, name: &Str, route: Route) -> Result<Option<Value>> {
        let Some(value) = self.overload(Overload::Get, object, name, None)? else { return Ok(None) };
        let Route::Slot(property @ Property { declared_type: Some(_), .. }, _) = route else { return Ok(Some(value)) };
        let strict = Overload::Get.method(object).is_some_and(|method| method.accessor().strict);
        let Some(reference) = value.as_reference() else {
            return self.check_property(property, value, strict).map(Some);
        };
        self.constrain_reference(reference, property, strict)?;
        reference.remove_constraint(property);
        Ok(Some(value))
    }

    /// Perhaps a reference. Undefined if there is no `get` hook and the slot is undefined.
    pub(super) fn read_through_hook(
        &mut self,
        object: &Object,
        property: &'static Property,
        accessor: Accessor,
    ) -> Result<Value> {
        let (class, name) = (object.class(), &property.name);
        match (property.get_hook, property.slot()) {
            (None, Some(slot)) => Ok(object.slot(slot)),
            (None, None) => throw!(self, Error, "Property {class}::${name} is write-only"),
            (Some(_), None) if self.is_in_hook(object, name, accessor)? => {
                throw!(self, Error, "Must not read from virtual property {class}::${name}")
            }
            (Some(hook), _) => self.call_for_reference(&crate::Callable::method(hook, object), &[]),
        }
    }

    pub(super) fn refuse_uninitialized<T>(&mut self, property: &Property) -> Result<T> {
        let Property { class, name, .. } = property;
        throw!(self, Error, "Typed property {class}::${name} must not be accessed before initialization")
    }

    pub(super) fn warn_of_undefined_property(&mut self, object: &Object, name: &Str) -> Result {
        warning!(self, "Undefined property: {}::${name}", object.class())
    }

    /// Returns the value as stored.
    pub fn write_property(&mut self, object: &Object, name: &Str, value: Value, accessor: Accessor) -> Result<Value> {
        let route = self.route(object, name, accessor, Overload::Set.method(object).is_some())?;
        match route {
            Route::Slot(property, slot) if !object.slot(slot).is_unset() => {
                return self.write_slot(object, property, slot, value, accessor);
            }
            Route::Hooks(property) => return self.write_through_hook(object, property, value, accessor),
            Route::Dynamic => {
                if let Some(stored) = object.dynamic_property(name) {
                    if let Some(reference) = stored.as_reference() {
                        return self.assign_reference(reference, value, accessor.strict);
                    }
                    object.set_dynamic_property(name, value.clone());
                    return Ok(value);
                }
            }
            Route::Slot(..) | Route::Denied(_) => {}
        }
        if let Some(methods) = self.as_element(object, name, route)? {
            return self.call_method(methods.set, object, &[name.into(), value.clone()]).map(|_| value);
        }
        if self.overload(Overload::Set, object, name, Some(&value))?.is_some() {
            return Ok(value);
        }
        match route {
            Route::Slot(property, slot) => self.write_slot(object, property, slot, value, accessor),
            Route::Denied(property) => self.deny_property(object.class(), property),
            Route::Dynamic | Route::Hooks(_) => {
                let admitted = self.admit_dynamic_property(object, name);
                // A handler that throws on the deprecation does not stop the write.
                if admitted.is_ok()
                    || !(self.is_speculating() || object.class().is(ClassFlags::FORBIDS_DYNAMIC_PROPERTIES))
                {
                    object.set_dynamic_property(name, value.clone());
                }
                admitted.map(|()| value)
            }
        }
    }

    fn write_through_hook(
        &mut self,
        object: &Object,
        property: &'static Property,
        value: Value,
        accessor: Accessor,
    ) -> Result<Value> {
        let (class, name) = (object.class(), &property.name);
        match (property.set_hook, property.slot()) {
            (None, Some(slot)) => self.write_slot(object, property, slot, value, accessor),
            (None, None) => throw!(self, Error, "Property {class}::${name} is read-only"),
            (Some(_), None) if self.is_in_hook(object, name, accessor)? => {
                throw!(self, Error, "Must not write to virtual property {class}::${name}")
            }
            (Some(hook), _) => {
                self.require_settable(property, accessor.scope, "modify")?;
                self.call_method(hook, object, std::slice::from_ref(&value))?;
                Ok(value)
            }
        }
    }

    /// Assigns to a property's slot, past any hook.
    pub fn write_slot(
        &mut self,
        object: &Object,
        property: &'static Property,
        slot: usize,
        value: Value,
        accessor: Accessor,
    ) -> Result<Value> {
        self.require_changeable(object, property, slot, accessor, "modify")?;
        let value = match property.declared_type {
            Some(_) => self.check_property(property, value, accessor.strict)?,
            None => value,
        };
        if property.is_readonly() && object.has_flag(ObjectFlags::BEING_CLONED) {
            self.state::<Reinitialized>().0.push((object.id(), slot));
        }
        if let Some(reference) = object.slot(slot).as_reference() {
            return self.assign_reference(reference, value, accessor.strict);
        }
        object.replace_slot(slot, value.clone());
        Ok(value)
    }

    fn require_changeable(
        &mut self,
        object: &Object,
        property: &Property,
        slot: usize,
        accessor: Accessor,
        action: &str,
    ) -> Result {
        if property.is_readonly() && !object.slot(slot).is_undefined() {
            let is_open = object.has_flag(ObjectFlags::BEING_CLONED)
                && !self.state::<Reinitialized>().0.contains(&(object.id(), slot));
            if !is_open {
                return throw!(self, Error, "Cannot {action} readonly property {}::${}", property.class, property.name);
            }
        }
        self.require_settable(property, accessor.scope, action)
    }

    /// The error or the deprecation that making a dynamic property gets.
    pub fn admit_dynamic_property(&mut self, object: &Object, name: &Str) -> Result {
        let class = object.class();
        if class.is(ClassFlags::FORBIDS_DYNAMIC_PROPERTIES) {
            throw!(self, Error, "Cannot create dynamic property {class}::${name}")
        } else if class.is(ClassFlags::ALLOWS_DYNAMIC_PROPERTIES) {
            Ok(())
        } else {
            deprecated!(self, "Creation of dynamic property {class}::${name} is deprecated")
        }
    }

    pub fn has_property(&mut self, object: &Object, name: &Str, accessor: Accessor, probe: Probe) -> Result<bool> {
        let route = self.route(object, name, accessor, true)?;
        if self.as_element(object, name, route)?.is_some() {
            return match object.class().method(b"offsetexists").filter(|_| probe == Probe::Exists) {
                Some(method) => Ok(self.call_method(method, object, &[name.into()])?.to_bool()),
                None => self.has_element(&object.into(), &name.into(), probe),
            };
        }
        let stored = match route {
            Route::Slot(_, slot) => object.slot(slot),
            Route::Hooks(Property { get_hook: Some(_), .. }) if probe == Probe::Exists => return Ok(true),
            Route::Hooks(property) => self.read_through_hook(object, property, accessor)?,
            Route::Dynamic => object.dynamic_property(name).unwrap_or(Value::UNSET),
            Route::Denied(_) => Value::UNSET,
        };
        if !stored.is_unset() || probe == Probe::Exists {
            return Ok(!stored.is_undefined() && probe.accepts(&stored.into_dereferenced()));
        }
        let is_true = |answer: Option<Value>| answer.is_some_and(|answer| answer.dereferenced().to_bool());
        Ok(is_true(self.overload(Overload::Isset, object, name, None)?)
            && (probe == Probe::Isset || is_true(self.overload(Overload::Get, object, name, None)?)))
    }

    pub fn unset_property(&mut self, object: &Object, name: &Str, accessor: Accessor) -> Result {
        let route = self.route(object, name, accessor, Overload::Unset.method(object).is_some())?;
        if let Some(methods) = self.as_element(object, name, route)? {
            return self.call_method(methods.unset, object, &[name.into()]).map(drop);
        }
        match route {
            Route::Slot(property, _) | Route::Hooks(property) if property.is_hooked() => {
                return throw!(self, Error, "Cannot unset hooked property {}::${name}", object.class());
            }
            Route::Slot(property, slot) if !object.slot(slot).is_unset() => {
                self.require_changeable(object, property, slot, accessor, "unset")?;
                object.rebind_slot(property, slot, Value::UNSET);
                return Ok(());
            }
            Route::Dynamic => {
                let remove = |properties: &mut Array| properties.remove(KeyRef::String(name));
                if object.extra().and_then(|extra| extra.dynamic.borrow_mut().as_mut().and_then(remove)).is_some() {
                    return Ok(());
                }
            }
            _ => {}
        }
        match (self.overload(Overload::Unset, object, name, None)?, route) {
            (None, Route::Denied(property)) => self.deny_property(object.class(), property),
            (None, Route::Slot(property, _)) => self.require_settable(property, accessor.scope, "unset"),
            _ => Ok(()),
        }
    }
}
