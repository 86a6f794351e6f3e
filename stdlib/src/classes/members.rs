//! The methods and properties of a class or an object.

use spoor_vm::class::Storage;
use spoor_vm::prelude::*;

use spoor_vm::{Accessor, ClassFlags, Modifiers};

use super::{class_of, existing_class_of};

#[builtin]
fn get_object_vars(vm: &mut Vm, object: &Object) -> Result<Array> {
    vm.visible_properties(object, Accessor { hooked_property: None, ..vm.accessor() })
}

#[builtin]
fn get_mangled_object_vars(object: &Object) -> Array {
    object.stored_properties()
}

#[builtin]
fn get_class_methods(vm: &mut Vm, #[shown("object|string")] object_or_class: &Value) -> Result<Array> {
    let (class, scope) = (existing_class_of(vm, object_or_class)?, vm.accessor().scope);
    let visible = class.members().methods.values().filter(|method| method.is_visible_from(scope));
    Ok(visible.map(|method| Value::from(&method.name)).collect())
}

/// Static properties come last. It is their defaults that count too, not their current values.
#[builtin]
fn get_class_vars(vm: &mut Vm, class: &Str) -> Result<Array> {
    let Some(class) = vm.load_class(class)? else {
        return argument_error!(vm, TypeError, 1, "must be a valid class name, {class} given");
    };
    let (scope, mut defaults) = (vm.accessor().scope, Array::new());
    for wants_static in [false, true] {
        for (name, property) in &class.members().properties {
            let is_listed = property.modifiers.has(Modifiers::STATIC) == wants_static
                && !matches!(property.storage, Storage::Virtual)
                && !property.hidden;
            if is_listed && property.is_visible_from(scope) {
                defaults.insert(name, vm.property_default(property)?.or_null());
            }
        }
    }
    Ok(defaults)
}

#[builtin(leaf)]
fn method_exists(vm: &mut Vm, #[shown("")] object_or_class: &Value, method: &Str) -> Result<bool> {
    let Some(class) = class_of(vm, object_or_class, true)? else { return Ok(false) };
    Ok(match vm.recall_method(class, method) {
        // A parent's private method counts for an object, but not for a class.
        Some(method) => {
            object_or_class.as_object().is_some()
                || !method.modifiers.has(Modifiers::PRIVATE)
                || method.scope == Some(class)
        }
        None => class.is(ClassFlags::CLOSURE) && method.eq_ignore_ascii_case(b"__invoke"),
    })
}

#[builtin(leaf)]
fn property_exists(vm: &mut Vm, #[shown("")] object_or_class: &Value, property: &Str) -> Result<bool> {
    let Some(class) = class_of(vm, object_or_class, true)? else { return Ok(false) };
    let declared = class.members().properties.get(property).filter(|declared| !declared.hidden);
    if declared.is_some_and(|declared| !declared.modifiers.has(Modifiers::PRIVATE) || declared.class == class) {
        return Ok(true);
    }
    let Some(object) = object_or_class.as_object() else { return Ok(false) };
    if class.lacks_quietly() && !class.members().properties.contains_key(property) {
        return Ok(object.dynamic_property(property).is_some());
    }
    vm.unless_speculating()?;
    vm.has_property(object, property, vm.accessor(), spoor_vm::Probe::Exists)
}
