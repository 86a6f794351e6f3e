//! Reading and writing one element.

use spoor_vm::prelude::*;
use spoor_vm::{FunctionFlags, KeyUse, QuickElements};

use super::{Backing, ELEMENTS_AS_PROPERTIES, Wrapper, with_backing};

#[inline]
fn to_key(vm: &mut Vm, this: &Object, key: &Value, usage: KeyUse) -> Result<Key> {
    match key.view() {
        View::Int(int) => Ok(Key::Int(int)),
        View::Array(_) | View::Object(_) if usage != KeyUse::Isset => {
            let verb = if usage == KeyUse::Unset { "unset" } else { "access" };
            throw!(
                vm,
                TypeError,
                "Cannot {verb} offset of type {} on {}",
                key.type_name(),
                Wrapper::of(this).base_name()
            )
        }
        _ => vm.to_key(key, usage),
    }
}

fn property_name(key: &Key) -> Str {
    match key {
        Key::Int(int) => Str::from_int(*int),
        Key::String(name) => name.clone(),
    }
}

fn slot_named(object: &Object, name: &Str) -> Option<usize> {
    object.class().members().slots.iter().position(|property| !property.hidden && property.mangled_name() == *name)
}

impl Backing<'_> {
    #[inline]
    fn get(self, key: &Key) -> Option<Value> {
        let object = match self {
            Backing::Array(array) => return array.get(key),
            Backing::Properties(object) => object,
        };
        let name = property_name(key);
        let stored = slot_named(object, &name).map(|slot| object.slot(slot)).or_else(|| object.dynamic_property(&name));
        stored.filter(|value| !value.is_undefined()).map(Value::into_dereferenced)
    }

    /// Replaces any reference that is there.
    #[inline]
    pub(super) fn set(self, key: &Key, value: Value) {
        match self {
            Backing::Array(array) => drop(array.insert(key, value)),
            Backing::Properties(object) => {
                let name = property_name(key);
                match slot_named(object, &name) {
                    Some(slot) => object.rebind_slot(object.class().members().slots[slot], slot, value),
                    None => object.set_dynamic_property(&name, value),
                }
            }
        }
    }

    fn remove(self, key: &Key) {
        match self {
            Backing::Array(array) => drop(array.remove(key)),
            Backing::Properties(object) if slot_named(object, &property_name(key)).is_some() => {
                self.set(key, Value::UNSET)
            }
            Backing::Properties(object) => {
                if let Some(properties) = &mut *object.extra_or_new().dynamic.borrow_mut() {
                    properties.remove(KeyRef::String(&property_name(key)));
                }
            }
        }
    }
}

fn plain_key(key: &Value) -> Option<KeyRef<'_>> {
    key.as_int().map(KeyRef::from).or_else(|| key.as_string().map(KeyRef::from))
}

impl QuickElements for Wrapper {
    fn get(&self, _: &Object, key: &Value) -> Option<Value> {
        self.storage.borrow().as_array()?.get(plain_key(key)?)
    }

    fn is_set(&self, _: &Object, key: &Value) -> Option<bool> {
        Some(self.storage.borrow().as_array()?.get(plain_key(key)?).is_some_and(|value| !value.is_null()))
    }

    fn set(&self, _: &Object, key: &Value, value: &Value) -> Option<()> {
        let key = plain_key(key).filter(|_| !self.is_sorting.get())?;
        self.storage.borrow_mut().as_array_mut().map(|array| drop(array.insert(key, value.clone())))
    }
}

/// Stores in a declared property are checked, since compiled code relies on its type.
fn checked(vm: &mut Vm, this: &Object, key: &Key, value: Value) -> Result<Value> {
    match declared_property(this, key) {
        Some((_, property, _)) if property.declared_type.is_some() => vm.check_property(property, value, false),
        _ => Ok(value),
    }
}

fn declared_property(this: &Object, key: &Key) -> Option<(Object, &'static spoor_vm::Property, usize)> {
    with_backing(this, |backing| {
        let Backing::Properties(object) = backing else { return None };
        let slot = slot_named(object, &property_name(key))?;
        Some((object.clone(), object.class().members().slots[slot], slot))
    })
}

/// Makes the element if it is missing.
pub(super) fn reference_to(vm: &mut Vm, this: &Object, key: &Key) -> Result<Reference> {
    if let Some((object, property, _)) = declared_property(this, key) {
        let accessor = spoor_vm::Accessor { scope: Some(property.class), ..Default::default() };
        if property.is_readonly() {
            return throw!(
                vm,
                Error,
                "Cannot acquire reference to readonly property {}::${}",
                property.class,
                property.name
            );
        }
        return vm.property_reference(&object, &property.name, accessor);
    }
    Ok(with_backing(this, |backing| match backing {
        Backing::Array(array) => array.entry(key).make_reference(),
        Backing::Properties(object) => {
            let mut properties = object.extra_or_new().dynamic.borrow_mut();
            properties.get_or_insert_default().entry(KeyRef::String(&property_name(key))).make_reference()
        }
    }))
}

#[builtin(name = "ArrayObject::offsetGet", alias = "ArrayIterator::offsetGet")]
fn offset_get(vm: &mut Vm, this: &Object, key: &Value) -> Result<Value> {
    let key = to_key(vm, this, key, KeyUse::Access)?;
    match with_backing(this, |backing| backing.get(&key)) {
        Some(value) => Ok(value),
        None => warning!(vm, "Undefined array key {}", KeyRef::from(&key)).map(|()| Value::NULL),
    }
}

#[builtin(name = "ArrayObject::offsetReference", alias = "ArrayIterator::offsetReference")]
fn offset_reference(vm: &mut Vm, this: &Object, key: &Value) -> Result<Value> {
    Wrapper::of(this).require_idle(vm)?;
    if key.is_null() {
        return Ok(Value::NULL);
    }
    let key = to_key(vm, this, key, KeyUse::Access)?;
    reference_to(vm, this, &key).map(Value::from)
}

#[builtin(name = "ArrayObject::offsetExists", alias = "ArrayIterator::offsetExists")]
fn offset_exists(vm: &mut Vm, this: &Object, key: &Value) -> Result<bool> {
    let key = to_key(vm, this, key, KeyUse::Isset)?;
    Ok(with_backing(this, |backing| backing.get(&key)).is_some())
}

#[builtin(name = "ArrayObject::offsetIsset", alias = "ArrayIterator::offsetIsset")]
fn offset_isset(vm: &mut Vm, this: &Object, key: &Value) -> Result<bool> {
    let key = to_key(vm, this, key, KeyUse::Isset)?;
    Ok(with_backing(this, |backing| backing.get(&key)).is_some_and(|value| !value.is_null()))
}

#[builtin(name = "ArrayObject::offsetSet", alias = "ArrayIterator::offsetSet")]
fn offset_set(vm: &mut Vm, this: &Object, key: &Value, value: &Value) -> Result {
    Wrapper::of(this).require_idle(vm)?;
    let key = if key.is_null() {
        let next = with_backing(this, |backing| match backing {
            Backing::Array(array) => array.next_key(),
            Backing::Properties(object) => object.stored_properties().next_key(),
        });
        let Some(next) = next else {
            return throw!(vm, Error, "Cannot add element to the array as the next element is already occupied");
        };
        Key::Int(next)
    } else {
        to_key(vm, this, key, KeyUse::Access)?
    };
    let value = checked(vm, this, &key, value.clone())?;
    with_backing(this, |backing| backing.set(&key, value));
    Ok(())
}

#[builtin(name = "ArrayObject::append", alias = "ArrayIterator::append")]
fn append(vm: &mut Vm, this: &Object, value: &Value) -> Result {
    if with_backing(this, |backing| matches!(backing, Backing::Properties(_))) {
        return throw!(vm, Error, "Cannot append properties to objects, use ArrayObject::offsetSet() instead");
    }
    match this.class().members().magic.array_access.filter(|methods| !methods.set.is(FunctionFlags::INTERNAL)) {
        Some(methods) => vm.call_method(methods.set, this, &[Value::NULL, value.clone()]).map(drop),
        None => offset_set(vm, this, &Value::NULL, value),
    }
}

#[builtin(name = "ArrayObject::offsetUnset", alias = "ArrayIterator::offsetUnset")]
fn offset_unset(vm: &mut Vm, this: &Object, key: &Value) -> Result {
    Wrapper::of(this).require_idle(vm)?;
    let key = to_key(vm, this, key, KeyUse::Unset)?;
    with_backing(this, |backing| backing.remove(&key));
    Ok(())
}

#[builtin(name = "ArrayObject::hasElementsAsProperties", alias = "ArrayIterator::hasElementsAsProperties")]
fn has_elements_as_properties(this: &Object) -> bool {
    Wrapper::of(this).flags.get() & ELEMENTS_AS_PROPERTIES != 0
}
