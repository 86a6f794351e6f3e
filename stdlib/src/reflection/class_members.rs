//! What a `ReflectionClass` tells of its methods, properties and constants.

use spoor_vm::class::ClassConstant;
use spoor_vm::prelude::*;
use spoor_vm::{Class, Modifiers, Property};

use super::class::ClassSubject;
use super::function::FunctionSubject;
use super::property::PropertySubject;
use super::*;

fn passes(filter: Option<i64>, modifiers: impl Into<i64>) -> bool {
    filter.is_none_or(|filter| filter & modifiers.into() != 0)
}

fn reflected_class(vm: &mut Vm, this: &Object) -> Result<&'static Class> {
    ClassSubject::of(vm, this).map(|subject| subject.class)
}

#[builtin(name = "ReflectionClass::getConstructor")]
fn get_constructor(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    let class = reflected_class(vm, this)?;
    Ok(class.members().magic.constructor.map(|method| FunctionSubject::method(class, method).reflect(vm)))
}

#[builtin(name = "ReflectionClass::hasMethod")]
fn has_method(vm: &mut Vm, this: &Object, name: &Str) -> Result<bool> {
    Ok(name.first() != Some(&0) && reflected_class(vm, this)?.method(&name.lowercase()).is_some())
}

#[builtin(name = "ReflectionClass::getMethod")]
fn get_method(vm: &mut Vm, this: &Object, name: &Str) -> Result<Object> {
    let ClassSubject { class, object } = ClassSubject::of(vm, this)?;
    Ok(method::find(vm, class, &object, name)?.reflect_as(vm, "ReflectionMethod"))
}

#[builtin(name = "ReflectionClass::getMethods")]
fn get_methods(vm: &mut Vm, this: &Object, filter: Option<i64>) -> Result<Array> {
    let ClassSubject { class, object } = ClassSubject::of(vm, this)?;
    let methods = class.listed_methods().filter(|method| passes(filter, method.modifiers.bits()));
    let methods = methods.filter(|method| method.scope == Some(class) || !method.modifiers.has(Modifiers::PRIVATE));
    methods
        .map(|found| Ok(Value::from(method::find(vm, class, &object, &found.name)?.reflect_as(vm, "ReflectionMethod"))))
        .collect()
}

#[builtin(name = "ReflectionClass::hasProperty")]
fn has_property(vm: &mut Vm, this: &Object, name: &Str) -> Result<bool> {
    ClassSubject::of(vm, this).map(|subject| PropertySubject::find(subject.class, &subject.object, name).is_some())
}

/// The name may start with that of an ancestor and `::`.
#[builtin(name = "ReflectionClass::getProperty")]
fn get_property(vm: &mut Vm, this: &Object, name: &Str) -> Result<Object> {
    let ClassSubject { mut class, object } = ClassSubject::of(vm, this)?;
    let (mut found, mut name) = (PropertySubject::find(class, &object, name), name.clone());
    if let Some(colons) = memchr::memmem::find(&name, b"::").filter(|_| found.is_none()) {
        let ancestor = class_named(vm, &Str::new(&name[..colons]).lowercase(), -1)?;
        name = Str::new(&name[colons + 2..]);
        if !class.is_a(ancestor) {
            let message = format_args!(
                "Fully qualified property name {ancestor}::${name} does not specify a base class of {class}"
            );
            return Err(vm.throw_with_code("ReflectionException", Str::message(message), -1));
        }
        (class, found) = (ancestor, PropertySubject::find(ancestor, &Value::NULL, &name));
    }
    match found {
        Some(property) => Ok(property.reflect_as(vm, "ReflectionProperty")),
        None => throw!(vm, ReflectionException, "Property {class}::${name} does not exist"),
    }
}

#[builtin(name = "ReflectionClass::getProperties")]
fn get_properties(vm: &mut Vm, this: &Object, filter: Option<i64>) -> Result<Array> {
    let ClassSubject { class, object } = ClassSubject::of(vm, this)?;
    let declared = property::listed(class).map(|property| property.name.clone());
    let properties = declared
        .chain(property::dynamic_names(&object))
        .filter_map(|name| PropertySubject::find(class, &object, &name));
    let properties = properties.filter(|property| passes(filter, property.modifier_bits()));
    Ok(list(properties.map(|property| property.reflect_as(vm, "ReflectionProperty"))))
}

fn is_static(property: &Property) -> bool {
    property.modifiers.has(Modifiers::STATIC)
}

#[builtin(name = "ReflectionClass::getStaticProperties")]
fn get_static_properties(vm: &mut Vm, this: &Object) -> Result<Array> {
    let class = reflected_class(vm, this)?;
    vm.evaluate_constants(class)?;
    vm.initialize_static_properties(class)?;
    let values = property::listed(class)
        .filter_map(|property| Some((property.name.clone(), property.static_reference()?.get())));
    Ok(values.filter(|(_, value)| !value.is_undefined()).collect())
}

fn static_variable(vm: &mut Vm, class: &'static Class, name: &Str) -> Result<Option<(&'static Property, Reference)>> {
    vm.evaluate_constants(class)?;
    vm.initialize_static_properties(class)?;
    Ok(property::declared(class, name).and_then(|property| Some((property, property.static_reference()?))))
}

#[builtin(name = "ReflectionClass::getStaticPropertyValue")]
fn get_static_property_value(
    vm: &mut Vm,
    this: &Object,
    name: &Str,
    #[optional] default: Option<&Value>,
) -> Result<Value> {
    let class = reflected_class(vm, this)?;
    match (static_variable(vm, class, name)?, default) {
        (Some((_, variable)), _) if !variable.get().is_undefined() => Ok(variable.get()),
        (_, Some(default)) => Ok(default.clone()),
        (Some((Property { class, .. }, _)), _) => {
            throw!(vm, Error, "Typed property {class}::${name} must not be accessed before initialization")
        }
        _ => throw!(vm, ReflectionException, "Property {class}::${name} does not exist"),
    }
}

#[builtin(name = "ReflectionClass::setStaticPropertyValue")]
fn set_static_property_value(vm: &mut Vm, this: &Object, name: &Str, value: &Value) -> Result {
    let class = reflected_class(vm, this)?;
    let Some((property, _)) = static_variable(vm, class, name)? else {
        return throw!(vm, ReflectionException, "Class {class} does not have a property named {name}");
    };
    property::assign_static(vm, property, value)
}

#[builtin(name = "ReflectionClass::getDefaultProperties")]
fn get_default_properties(vm: &mut Vm, this: &Object) -> Result<Array> {
    let class = reflected_class(vm, this)?;
    vm.evaluate_constants(class)?;
    let (statics, others): (Vec<_>, Vec<_>) = property::listed(class).partition(|property| is_static(property));
    let properties = statics.into_iter().chain(others).filter(|property| property::has_default(property));
    properties.map(|property| Ok((property.name.clone(), vm.property_default(property)?))).collect()
}

fn constants(class: &'static Class, filter: Option<i64>) -> impl Iterator<Item = &'static ClassConstant> {
    let mut constants: Vec<_> = class.members().constants.values().copied().collect();
    // A builtin class inherits before it declares.
    if class.is(spoor_vm::ClassFlags::INTERNAL) {
        constants.sort_by_key(|constant| constant.class == class);
    }
    constants.into_iter().filter(move |constant| passes(filter, constant::modifier_bits(constant)))
}

fn constant_named(vm: &mut Vm, this: &Object, name: &Str) -> Result<Option<&'static ClassConstant>> {
    Ok(reflected_class(vm, this)?.members().constants.get(name).copied())
}

#[builtin(name = "ReflectionClass::hasConstant")]
fn has_constant(vm: &mut Vm, this: &Object, name: &Str) -> Result<bool> {
    Ok(constant_named(vm, this, name)?.is_some())
}

#[builtin(name = "ReflectionClass::getConstants")]
fn get_constants(vm: &mut Vm, this: &Object, filter: Option<i64>) -> Result<Array> {
    let class = reflected_class(vm, this)?;
    constants(class, filter).map(|constant| Ok((constant.name.clone(), vm.constant_value(constant)?))).collect()
}

#[builtin(name = "ReflectionClass::getConstant")]
fn get_constant(vm: &mut Vm, this: &Object, name: &Str) -> Result<Value> {
    if let Some(value) = get_constants(vm, this, None)?.get(name) {
        return Ok(value);
    }
    let advice = "use ReflectionClass::hasConstant() to check if the constant exists";
    deprecated!(vm, "ReflectionClass::getConstant() for a non-existent constant is deprecated, {advice}")?;
    Ok(Value::FALSE)
}

#[builtin(name = "ReflectionClass::getReflectionConstants")]
fn get_reflection_constants(vm: &mut Vm, this: &Object, filter: Option<i64>) -> Result<Array> {
    let class = reflected_class(vm, this)?;
    Ok(list(constants(class, filter).map(|constant| constant.reflect_as(vm, "ReflectionClassConstant"))))
}

#[builtin(name = "ReflectionClass::getReflectionConstant")]
fn get_reflection_constant(vm: &mut Vm, this: &Object, name: &Str) -> Result<OrFalse<Object>> {
    Ok(constant_named(vm, this, name)?.map(|constant| constant.reflect_as(vm, "ReflectionClassConstant")))
}

fn reflect_case(vm: &mut Vm, case: &'static ClassConstant) -> Object {
    let is_backed = case.class.declaration.backing_type.is_some();
    case.reflect_as(vm, if is_backed { "ReflectionEnumBackedCase" } else { "ReflectionEnumUnitCase" })
}

#[builtin(name = "ReflectionEnum::hasCase")]
fn has_case(vm: &mut Vm, this: &Object, name: &Str) -> Result<bool> {
    Ok(constant_named(vm, this, name)?.is_some_and(|constant| constant.is_case))
}

#[builtin(name = "ReflectionEnum::getCase")]
fn get_case(vm: &mut Vm, this: &Object, name: &Str) -> Result<Object> {
    let class = reflected_class(vm, this)?;
    match constant_named(vm, this, name)? {
        Some(case) if case.is_case => Ok(reflect_case(vm, case)),
        Some(_) => throw!(vm, ReflectionException, "{class}::{name} is not a case"),
        None => throw!(vm, ReflectionException, "Case {class}::{name} does not exist"),
    }
}

#[builtin(name = "ReflectionEnum::getCases")]
fn get_cases(vm: &mut Vm, this: &Object) -> Result<Array> {
    let class = reflected_class(vm, this)?;
    Ok(list(constants(class, None).filter(|constant| constant.is_case).map(|case| reflect_case(vm, case))))
}
