//! An object's properties taken together: loops, casts, dumps and comparison.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::property::Route;
use super::visibility::Lookup;
use crate::{
    Accessor, Array, Callable, Class, ClassFlags, ClassKind, Key, KeyRef, Modifiers, Object, ObjectFlags, Property,
    Result, Str, Value, Vm,
};

/// Why all of an object's properties are wanted. Builtin classes may answer differently for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Cast,
    Debug,
    /// `var_export`, which like the next two goes through `get` hooks.
    Export,
    Json,
    /// `get_object_vars`.
    Variables,
    Serialize,
}

impl Class {
    /// The properties of its objects, virtual ones included, from the first ancestor's on.
    fn listed_properties(&'static self) -> Cow<'static, [&'static Property]> {
        if !self.is(ClassFlags::HAS_HOOKS) {
            return Cow::Borrowed(&self.members().slots);
        }
        let mut listed = self.parent.map_or_else(Vec::new, |parent| parent.listed_properties().into_owned());
        for &property in self.members().properties.values() {
            if property.class != self || property.modifiers.has(Modifiers::STATIC) {
                continue;
            }
            let is_overridden = |old: &Property| old.name == property.name && !old.modifiers.has(Modifiers::PRIVATE);
            match listed.iter_mut().find(|old| is_overridden(old)) {
                Some(old) => *old = property,
                None => listed.push(property),
            }
        }
        Cow::Owned(listed)
    }

    fn shows(&'static self, property: &Property, scope: Option<&'static Class>) -> bool {
        if property.modifiers.has(Modifiers::PUBLIC) && scope.is_none_or(|scope| scope == self || !self.is_a(scope)) {
            return !property.hidden;
        }
        let is_this = |found: &Property| std::ptr::eq(found, property);
        !property.hidden && matches!(self.look_up(&property.name, scope), Lookup::Declared(found) if is_this(found))
    }
}

impl Object {
    /// A slot as an array should get it: still a reference, if something shares that.
    #[inline]
    pub fn slot_as_element(&self, slot: usize) -> Value {
        self.peek_slot(slot).copied_as_element()
    }

    /// What is stored, under mangled names, as `get_mangled_object_vars` gives it.
    pub fn stored_properties(&self) -> Array {
        let members = self.class().members();
        let listed = || members.slots.iter().enumerate().filter(|(_, property)| !property.hidden);
        let names = members.stored_names.get_or_init(|| {
            listed().map(|(_, property)| (Key::String(property.mangled_name()), Value::NULL)).collect()
        });
        let values = listed().map(|(slot, _)| self.slot_as_element(slot));
        let mut properties = match listed().all(|(slot, _)| !self.peek_slot(slot).is_undefined()) {
            true => names.with_values(values),
            false => names.keys().zip(values).filter(|(_, value)| !value.is_undefined()).collect(),
        };
        self.add_dynamic_properties(&mut properties);
        properties
    }

    fn add_dynamic_properties(&self, properties: &mut Array) {
        for (key, value) in self.dynamic_properties().iter().flat_map(Array::entries) {
            let key = if let KeyRef::String(name) = key { name.into() } else { key };
            if !properties.contains(key) {
                properties.insert_new(key, value);
            }
        }
    }
}

/// A name without the class or `*` that an array cast put before it.
fn unmangled(name: &Str) -> Str {
    match name.iter().rposition(|&byte| byte == 0) {
        Some(end) if name[0] == 0 && end > 0 => Str::new(&name[end + 1..]),
        _ => name.clone(),
    }
}

impl Vm {
    /// For `foreach`: the first visible property at or after a position (from zero), as the next position, the key and
    /// the value or a reference.
    pub fn next_property(
        &mut self,
        object: &Object,
        position: usize,
        accessor: Accessor,
        by_reference: bool,
    ) -> Result<Option<(usize, Value, Value)>> {
        let declared = object.class().listed_properties();
        for (index, &property) in declared.iter().enumerate().skip(position) {
            if !object.class().shows(property, accessor.scope) {
                continue;
            }
            let value = if by_reference {
                self.listed_reference(object, property)?
            } else {
                self.listed_value(object, property, accessor)?.into_dereferenced()
            };
            if !value.is_undefined() {
                return Ok(Some((index + 1, (&property.name).into(), value)));
            }
        }
        let Some(extra) = object.extra() else { return Ok(None) };
        let mut dynamic = extra.dynamic.borrow_mut();
        let Some(properties) = dynamic.as_mut() else { return Ok(None) };
        Ok(properties.next_position(position.saturating_sub(declared.len())).map(|index| {
            properties.pin(true);
            let key = match properties.key_at(index) {
                KeyRef::String(name) => unmangled(name).into(),
                key => key.into(),
            };
            let value = if by_reference {
                properties.slot_at(index).make_reference().into()
            } else {
                properties.value_at(index)
            };
            (declared.len() + index + 1, key, value)
        }))
    }

    /// Through any `get` hook. Undefined if there is nothing to read.
    fn listed_value(&mut self, object: &Object, property: &'static Property, accessor: Accessor) -> Result<Value> {
        if let Some(hook) = property.get_hook
            && !matches!(self.route(object, &property.name, accessor, true)?, Route::Slot(..))
        {
            return self.call_method(hook, object, &[]);
        }
        Ok(property.slot().map_or(Value::UNDEFINED, |slot| object.slot_as_element(slot)))
    }

    fn listed_reference(&mut self, object: &Object, property: &'static Property) -> Result<Value> {
        let Property { class, name, .. } = property;
        if let Some(hook) = property.get_hook.filter(|hook| hook.is(crate::FunctionFlags::RETURNS_REFERENCE)) {
            return Ok(self.call_for_reference(&Callable::method(hook, object), &[])?.make_reference().into());
        }
        let slot = property.slot().filter(|&slot| !object.slot(slot).is_undefined());
        match slot {
            None if property.get_hook.is_none() => Ok(Value::UNDEFINED),
            Some(_) if property.is_readonly() => {
                throw!(self, Error, "Cannot acquire reference to readonly property {class}::${name}")
            }
            Some(slot) if !property.is_hooked() => self.slot_reference(object, property, slot).map(Value::from),
            _ => throw!(self, Error, "Cannot create reference to property {}::${name}", object.class()),
        }
    }

    fn native_properties(&mut self, object: &Object, purpose: Purpose) -> Result<Option<Array>> {
        object.any_native().map_or(Ok(None), |native| native.properties(self, object, purpose))
    }

    /// All the properties, under mangled names.
    pub fn properties_for(&mut self, object: &Object, purpose: Purpose) -> Result<Array> {
        if let Some(properties) = self.native_properties(object, purpose)? {
            return Ok(properties);
        }
        let class = object.class();
        if !class.is(ClassFlags::HAS_HOOKS) || matches!(purpose, Purpose::Cast | Purpose::Debug | Purpose::Serialize) {
            return Ok(object.stored_properties());
        }
        let mut properties = Array::new();
        for &property in class.listed_properties().iter() {
            if property.hidden || purpose == Purpose::Json && !property.is_visible_from(None) {
                continue;
            }
            let value = self.listed_value(object, property, Accessor::default())?;
            if !value.is_undefined() {
                properties.insert(&property.mangled_name(), value);
            }
        }
        object.add_dynamic_properties(&mut properties);
        Ok(properties)
    }

    /// As `(array)`: with mangled names.
    pub fn object_to_array(&mut self, object: &Object) -> Result<Array> {
        if object.class().is(ClassFlags::CLOSURE) {
            return Ok(Array::from_iter([Value::from(object)]));
        }
        self.properties_for(object, Purpose::Cast)
    }

    /// As `(object)`.
    pub fn array_to_object(&mut self, array: &Array) -> Result<Object> {
        let object = Object::new(self.builtin_class("stdClass"), &[]);
        if array.is_empty() {
            return Ok(object);
        }
        let mut properties = array.clone();
        if array.keys().any(|key| matches!(key, KeyRef::Int(_))) {
            let name = |key: KeyRef<'_>| match key {
                KeyRef::Int(int) => Key::String(int.to_string().into()),
                KeyRef::String(_) => key.to_key(),
            };
            properties = array.entries().map(|(key, value)| (name(key), value)).collect();
        }
        object.extra_or_new().dynamic.replace(Some(properties));
        Ok(object)
    }

    /// What `var_dump` and `print_r` show: `__debugInfo`'s result, or the properties with mangled names.
    pub fn debug_properties(&mut self, object: &Object) -> Result<Array> {
        let class = object.class();
        if class.is(ClassFlags::CLOSURE) {
            return Ok(super::closure::describe(object));
        }
        let Some(method) = class.method(b"__debuginfo") else { return self.properties_for(object, Purpose::Debug) };
        let result = self.call_method(method, object, &[])?;
        if result.is_null() {
            deprecated!(
                self,
                "Returning null from {class}::__debugInfo() is deprecated, return an empty array instead"
            )?;
            return Ok(Array::new());
        }
        result.into_array().map_or_else(|| fatal!(self, "__debuginfo() must return an array"), Ok)
    }

    /// As `get_object_vars`.
    pub fn visible_properties(&mut self, object: &Object, accessor: Accessor) -> Result<Array> {
        if let Some(properties) = self.native_properties(object, Purpose::Variables)? {
            return Ok(properties);
        }
        let class = object.class();
        let mut properties = Array::new();
        for &property in class.listed_properties().iter().filter(|property| class.shows(property, accessor.scope)) {
            let value = self.listed_value(object, property, accessor)?;
            if !value.is_undefined() {
                properties.insert(&property.name, value);
            }
        }
        object.add_dynamic_properties(&mut properties);
        Ok(properties)
    }

    /// `==` and `<=>` on two objects that are not the same one.
    pub fn compare_objects(&mut self, left: &Object, right: &Object) -> Result<Ordering> {
        if let Some(native) = left.any_native().or(right.any_native())
            && let Some(ordering) = self.comparing(left, |vm| native.compare(vm, left, right))?
        {
            return Ok(ordering);
        }
        let class = left.class();
        if class != right.class() || class.kind == ClassKind::Enum {
            return Ok(Ordering::Greater);
        }
        if class.is(ClassFlags::CLOSURE) {
            return Ok(if super::closure::are_equal(left, right) { Ordering::Equal } else { Ordering::Greater });
        }
        self.comparing(left, |vm| vm.compare_properties(left, right))
    }

    /// Refuses an object that contains itself.
    fn comparing<Outcome>(
        &mut self,
        left: &Object,
        compare: impl FnOnce(&mut Vm) -> Result<Outcome>,
    ) -> Result<Outcome> {
        if left.has_flag(ObjectFlags::BEING_COMPARED) {
            return throw!(self, Error, "Nesting level too deep - recursive dependency?");
        }
        self.check_native_stack()?;
        left.set_flag(ObjectFlags::BEING_COMPARED, true);
        let ordering = compare(self);
        left.set_flag(ObjectFlags::BEING_COMPARED, false);
        ordering
    }

    fn compare_properties(&mut self, left: &Object, right: &Object) -> Result<Ordering> {
        if left.dynamic_properties().is_some() || right.dynamic_properties().is_some() {
            return self.compare(&left.stored_properties().into(), &right.stored_properties().into());
        }
        for (slot, _) in left.class().members().slots.iter().enumerate().filter(|(_, property)| !property.hidden) {
            let (left, right) = (left.slot(slot).into_dereferenced(), right.slot(slot).into_dereferenced());
            let ordering = match (left.is_undefined(), right.is_undefined()) {
                (true, true) => Ordering::Equal,
                (false, false) => self.compare(&left, &right)?,
                _ => Ordering::Greater,
            };
            if ordering.is_ne() {
                return Ok(ordering);
            }
        }
        Ok(Ordering::Equal)
    }
}
