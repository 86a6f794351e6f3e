//! `ReflectionProperty`.

use spoor_vm::class::Storage;
use spoor_vm::compile::AttributeTarget;
use spoor_vm::prelude::*;
use spoor_vm::types::TypeFlags;
use spoor_vm::{Accessor, Class, Fetch, Function, Modifiers, PlainAccess, Probe, Property, Type, case_slot};

use super::attribute::Site;
use super::function::FunctionSubject;
use super::*;

classes!("property.php": "ReflectionProperty", "PropertyHookType");

#[derive(Clone)]
pub struct PropertySubject {
    /// Where it was looked up.
    class: &'static Class,
    pub name: Str,
    /// Nothing for a dynamic one.
    pub declared: Option<&'static Property>,
}

impl Subject for PropertySubject {
    fn labels(&self) -> Vec<Str> {
        vec![self.name.clone(), self.owner().name.clone()]
    }
}

fn belongs_to(property: &Property, class: &Class) -> bool {
    !property.hidden && (property.class == class || !property.modifiers.has(Modifiers::PRIVATE))
}

pub fn declared(class: &'static Class, name: &Str) -> Option<&'static Property> {
    class.members().properties.get(name).copied().filter(|property| belongs_to(property, class))
}

pub fn listed(class: &'static Class) -> impl Iterator<Item = &'static Property> {
    class.members().properties.values().copied().filter(move |property| belongs_to(property, class))
}

pub fn dynamic_names(object: &Value) -> Vec<Str> {
    let properties = object.as_object().and_then(Object::dynamic_properties).unwrap_or_default();
    properties.keys().filter_map(|key| Value::from(key).into_string()).collect()
}

pub fn has_default(property: &Property) -> bool {
    let is_implied = property.declared_type.is_none() && !property.promoted && !is_virtual(property);
    property.default.is_some() || is_implied
}

pub fn is_virtual(property: &Property) -> bool {
    matches!(property.storage, Storage::Virtual)
}

pub fn assign_static(vm: &mut Vm, property: &'static Property, value: &Value) -> Result {
    let value = if property.declared_type.is_some() {
        vm.check_property(property, value.clone(), false)?
    } else {
        value.clone()
    };
    property.static_reference().map_or(Ok(()), |variable| vm.assign_reference(&variable, value, false).map(drop))
}

impl PropertySubject {
    /// `object` is an instance of the class, or anything else.
    pub fn find(class: &'static Class, object: &Value, name: &Str) -> Option<PropertySubject> {
        let declared = declared(class, name);
        let is_dynamic = || object.as_object().is_some_and(|object| object.dynamic_property(name).is_some());
        (declared.is_some() || is_dynamic()).then(|| PropertySubject { class, name: name.clone(), declared })
    }

    fn owner(&self) -> &'static Class {
        self.declared.map_or(self.class, |property| property.class)
    }

    fn modifiers(&self) -> Modifiers {
        self.declared.map_or(Modifiers::PUBLIC, |property| property.modifiers.without(Modifiers::PUBLIC_SET))
    }

    pub fn modifier_bits(&self) -> i64 {
        i64::from(self.modifiers().bits()) | if self.declared.is_some_and(is_virtual) { VIRTUAL } else { 0 }
    }

    fn declared_type(&self) -> Option<&'static Type> {
        self.declared?.declared_type.as_ref()
    }

    fn accessor(&self) -> Accessor {
        Accessor { scope: Some(self.class), ..Accessor::default() }
    }

    fn hook(&self, kind: &Object) -> Option<&'static Function> {
        let is_get = kind.slot(case_slot::VALUE).as_string().is_some_and(|kind| *kind == *"get");
        if is_get { self.declared?.get_hook } else { self.declared?.set_hook }
    }

    /// The property, ready for use, if it is static.
    fn as_static(&self, vm: &mut Vm) -> Result<Option<&'static Property>> {
        if !self.modifiers().has(Modifiers::STATIC) {
            return Ok(None);
        }
        vm.static_property(self.class, &self.name, self.accessor(), PlainAccess::Read, true)
    }

    fn instance<'a>(&self, vm: &mut Vm, object: Option<&'a Object>) -> Result<&'a Object> {
        match object {
            Some(object) if object.class().is_a(self.owner()) => Ok(object),
            Some(_) => throw!(
                vm,
                ReflectionException,
                "Given object is not an instance of the class this property was declared in"
            ),
            None => argument_error!(vm, TypeError, 1, "must be provided for instance properties"),
        }
    }

    /// The property as an object has it, if hooks stand before its value.
    fn hooked_in(&self, vm: &mut Vm, object: &Object, method: &str) -> Result<Option<&'static Property>> {
        if self.modifiers().has(Modifiers::STATIC) {
            return throw!(vm, ReflectionException, "May not use {method} on static properties");
        }
        let overriding = declared(object.class(), &self.name).filter(|_| !self.modifiers().has(Modifiers::PRIVATE));
        Ok(overriding.or(self.declared).filter(|property| property.is_hooked()))
    }
}

queries! { it: PropertySubject;
    get_name "ReflectionProperty::getName" => &it.name,
    get_mangled_name "ReflectionProperty::getMangledName" => it.declared.map_or(it.name, Property::mangled_name),
    is_public "ReflectionProperty::isPublic" => it.modifiers().has(Modifiers::PUBLIC),
    is_private "ReflectionProperty::isPrivate" => it.modifiers().has(Modifiers::PRIVATE),
    is_protected "ReflectionProperty::isProtected" => it.modifiers().has(Modifiers::PROTECTED),
    is_private_set "ReflectionProperty::isPrivateSet" => it.modifiers().has(Modifiers::PRIVATE_SET),
    is_protected_set "ReflectionProperty::isProtectedSet" => it.modifiers().has(Modifiers::PROTECTED_SET),
    is_static "ReflectionProperty::isStatic" => it.modifiers().has(Modifiers::STATIC),
    is_readonly "ReflectionProperty::isReadOnly" => it.modifiers().has(Modifiers::READONLY),
    is_abstract "ReflectionProperty::isAbstract" => it.modifiers().has(Modifiers::ABSTRACT),
    is_final "ReflectionProperty::isFinal" => it.modifiers().has(Modifiers::FINAL),
    is_default "ReflectionProperty::isDefault" => it.declared.is_some(),
    is_dynamic "ReflectionProperty::isDynamic" => it.declared.is_none(),
    has_no_storage "ReflectionProperty::isVirtual" => it.declared.is_some_and(is_virtual),
    is_promoted "ReflectionProperty::isPromoted" => it.declared.is_some_and(|property| property.promoted),
    get_modifiers "ReflectionProperty::getModifiers" => it.modifier_bits(),
    get_doc_comment "ReflectionProperty::getDocComment" =>
        or_false(it.declared.and_then(|property| property.doc_comment.as_ref())),
    has_type "ReflectionProperty::hasType" => it.declared_type().is_some(),
    has_default_value "ReflectionProperty::hasDefaultValue" => it.declared.is_some_and(has_default),
    has_hooks "ReflectionProperty::hasHooks" => it.declared.is_some_and(Property::is_hooked),
    to_string "ReflectionProperty::__toString" => description::of_property(it.declared, &it.name, ""),
}

#[builtin(name = "ReflectionProperty::__construct")]
fn construct(vm: &mut Vm, this: &Object, #[php("object|string")] owner: &Value, name: &Str) -> Result {
    let class = class_of(vm, owner, 0)?;
    let Some(subject) = PropertySubject::find(class, owner, name) else {
        return throw!(vm, ReflectionException, "Property {class}::${name} does not exist");
    };
    subject.store_in(this);
    Ok(())
}

#[builtin(name = "ReflectionProperty::getValue")]
fn get_value(vm: &mut Vm, this: &Object, object: Option<&Object>) -> Result<Value> {
    let subject = PropertySubject::of(vm, this)?;
    let Some(property @ Property { class, name, .. }) = subject.as_static(vm)? else {
        let object = subject.instance(vm, object)?;
        return vm.read_property(object, &subject.name, subject.accessor(), Fetch::Read);
    };
    match property.static_reference().map(|variable| variable.get()).filter(|value| !value.is_undefined()) {
        Some(value) => Ok(value),
        None => throw!(vm, Error, "Typed static property {class}::${name} must not be accessed before initialization"),
    }
}

#[builtin(name = "ReflectionProperty::setValue")]
fn set_value(vm: &mut Vm, this: &Object, first: &Value, #[optional] value: Option<&Value>) -> Result {
    let subject = PropertySubject::of(vm, this)?;
    if let Some(property) = subject.as_static(vm)? {
        if value.is_none() {
            deprecated!(vm, "Calling ReflectionProperty::setValue() with a single argument is deprecated")?;
        } else if !first.is_null() && first.as_object().is_none() {
            let manner = "with a 1st argument which is not null or an object";
            deprecated!(vm, "Calling ReflectionProperty::setValue() {manner} is deprecated")?;
        }
        return assign_static(vm, property, value.unwrap_or(first));
    }
    match (first.as_object(), value) {
        (_, None) => {
            throw!(vm, ArgumentCountError, "ReflectionProperty::setValue() expects exactly 2 arguments, 1 given")
        }
        (None, _) => Err(vm.argument_type_error(1, "object", first)),
        (Some(object), Some(value)) => {
            vm.write_property(object, &subject.name, value.clone(), subject.accessor()).map(drop)
        }
    }
}

#[builtin(name = "ReflectionProperty::getRawValue")]
fn get_raw_value(vm: &mut Vm, this: &Object, object: &Object) -> Result<Value> {
    let subject = PropertySubject::of(vm, this)?;
    subject.instance(vm, Some(object))?;
    let Some(property @ Property { class, name, .. }) = subject.hooked_in(vm, object, "getRawValue")? else {
        return get_value(vm, this, Some(object));
    };
    match property.slot().map(|slot| object.slot(slot).into_dereferenced()) {
        None => throw!(vm, Error, "Must not read from virtual property {}::${name}", object.class()),
        Some(value) if !value.is_undefined() => Ok(value),
        Some(_) => throw!(vm, Error, "Typed property {class}::${name} must not be accessed before initialization"),
    }
}

#[builtin(name = "ReflectionProperty::setRawValue")]
fn set_raw_value(vm: &mut Vm, this: &Object, object: &Object, value: &Value) -> Result {
    let subject = PropertySubject::of(vm, this)?;
    let Some(property) = subject.hooked_in(vm, object, "setRawValue")? else {
        return set_value(vm, this, &object.into(), Some(value));
    };
    subject.instance(vm, Some(object))?;
    match property.slot() {
        Some(slot) => vm.write_slot(object, property, slot, value.clone(), subject.accessor()).map(drop),
        None => throw!(vm, Error, "Must not write to virtual property {}::${}", object.class(), property.name),
    }
}

#[builtin(name = "ReflectionProperty::isInitialized")]
fn is_initialized(vm: &mut Vm, this: &Object, object: Option<&Object>) -> Result<bool> {
    let subject = PropertySubject::of(vm, this)?;
    if let Some(property) = subject.as_static(vm)? {
        return Ok(property.static_reference().is_some_and(|variable| !variable.get().is_undefined()));
    }
    let object = subject.instance(vm, object)?;
    vm.has_property(object, &subject.name, subject.accessor(), Probe::Exists)
}

#[builtin(name = "ReflectionProperty::getDeclaringClass")]
fn get_declaring_class(vm: &mut Vm, this: &Object) -> Result<Object> {
    PropertySubject::of(vm, this).map(|subject| class::reflect(vm, subject.owner()))
}

#[builtin(name = "ReflectionProperty::getType")]
fn get_type(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    Ok(PropertySubject::of(vm, this)?.declared_type().map(|declared| types::reflect(vm, declared)))
}

#[builtin(name = "ReflectionProperty::getSettableType")]
fn get_settable_type(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    let Some(property) = PropertySubject::of(vm, this)?.declared else { return Ok(None) };
    let never = Type { flags: TypeFlags::NEVER, ..Type::default() };
    let settable = match property.set_hook.and_then(|hook| hook.prototype.parameters.first()) {
        Some(parameter) => parameter.declared_type.as_ref(),
        None if is_virtual(property) => Some(&never),
        None => property.declared_type.as_ref(),
    };
    Ok(settable.map(|declared| types::reflect(vm, declared)))
}

#[builtin(name = "ReflectionProperty::getDefaultValue")]
fn get_default_value(vm: &mut Vm, this: &Object) -> Result<Value> {
    if let Some(property) = PropertySubject::of(vm, this)?.declared.filter(|property| has_default(property)) {
        return vm.property_default(property);
    }
    deprecated!(
        vm,
        "ReflectionProperty::getDefaultValue() for a property without a default value is deprecated, \
         use ReflectionProperty::hasDefaultValue() to check if the default value exists"
    )?;
    Ok(Value::NULL)
}

#[builtin(name = "ReflectionProperty::getAttributes")]
fn get_attributes(vm: &mut Vm, this: &Object, name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
    let subject = PropertySubject::of(vm, this)?;
    let attributes = subject.declared.map_or(&[][..], |property| &property.attributes);
    Site { target: AttributeTarget::PROPERTY, scope: Some(subject.owner()) }.reflect(vm, attributes, name, flags)
}

#[builtin(name = "ReflectionProperty::getHooks")]
fn get_hooks(vm: &mut Vm, this: &Object) -> Result<Array> {
    let Some(property) = PropertySubject::of(vm, this)?.declared else { return Ok(Array::new()) };
    let hooks = [("get", property.get_hook), ("set", property.set_hook)].into_iter();
    Ok(hooks
        .filter_map(|(kind, hook)| Some((kind, FunctionSubject::method(property.class, hook?).reflect(vm).into())))
        .collect())
}

#[builtin(name = "ReflectionProperty::hasHook")]
fn has_hook(vm: &mut Vm, this: &Object, #[php("PropertyHookType")] kind: &Object) -> Result<bool> {
    Ok(PropertySubject::of(vm, this)?.hook(kind).is_some())
}

#[builtin(name = "ReflectionProperty::getHook")]
fn get_hook(vm: &mut Vm, this: &Object, #[php("PropertyHookType")] kind: &Object) -> Result<Option<Object>> {
    let subject = PropertySubject::of(vm, this)?;
    Ok(subject.hook(kind).map(|hook| FunctionSubject::method(subject.owner(), hook).reflect(vm)))
}
