//! The steps of `unserialize` that deal with classes and properties, not with the text.

use spoor_vm::prelude::*;
use spoor_vm::{Class, ClassKind, Modifiers};

use super::incomplete::Incomplete;
use super::nesting::unmangle;

/// Asks the autoloaders, and then the function in `unserialize_callback_func`.
pub fn find_class(vm: &mut Vm, name: &Str) -> Result<Option<&'static Class>> {
    if let Some(class) = vm.load_class(name)? {
        return Ok(Some(class));
    }
    let Some(function) = vm.settings.get("unserialize_callback_func").filter(|name| !name.is_empty()) else {
        return Ok(None);
    };
    match vm.resolve_callback(&Value::from(&function))? {
        Ok(callback) => vm.call(&callback, &[name.into()])?,
        Err(reason) => return throw!(vm, Error, "Invalid callback {function}, {reason}"),
    };
    let class = vm.load_class(name)?;
    if class.is_none() {
        builtin_warning!(vm, "Function {function}() hasn't defined the class it was called for")?;
    }
    Ok(class)
}

/// Warns if there is none.
pub fn find_enum(vm: &mut Vm, name: &[u8]) -> Result<Option<&'static Class>> {
    match vm.load_class(name)? {
        Some(class) if class.kind == ClassKind::Enum => Ok(Some(class)),
        Some(_) => builtin_warning!(vm, "Class '{}' is not an enum", Bytes(name)).map(|()| None),
        None => builtin_warning!(vm, "Class '{}' not found", Bytes(name)).map(|()| None),
    }
}

/// Warns if there is none.
pub fn find_case(vm: &mut Vm, class: &'static Class, name: &[u8]) -> Result<Option<Value>> {
    match class.members().constants.get(name) {
        Some(constant) if constant.is_case => vm.constant_value(constant).map(Some),
        Some(_) => builtin_warning!(vm, "{class}::{} is not an enum case", Bytes(name)).map(|()| None),
        None => builtin_warning!(vm, "Undefined constant {class}::{}", Bytes(name)).map(|()| None),
    }
}

/// Sets a property by its mangled name, past hooks and magic methods, and says whether that was possible. A property
/// whose visibility has changed since is still found.
pub fn set_property(vm: &mut Vm, object: &Object, key: &Str, value: Value) -> Result<bool> {
    if let Some(incomplete) = object.native::<Incomplete>() {
        incomplete.properties.borrow_mut().insert(KeyRef::String(key), value);
        return Ok(true);
    }
    let (class, (owner, name)) = (object.class(), unmangle(key));
    let declared = match owner {
        None if key.starts_with(b"\0") => {
            let fault = if key.len() < 3 || key[1] == 0 { "Illegal" } else { "Corrupt" };
            return notice!(vm, "{fault} member variable name").map(|()| false);
        }
        Some(owner) if owner != b"*" && !owner.eq_ignore_ascii_case(&class.name) => {
            class.members().slots.iter().find(|property| property.name[..] == *name && property.mangled_name() == *key)
        }
        _ => class.members().properties.get(name),
    };
    let Some(&property) = declared.filter(|property| !property.hidden && !property.modifiers.has(Modifiers::STATIC))
    else {
        if object.dynamic_property(key).is_none() {
            vm.admit_dynamic_property(object, &if owner.is_some() { Str::new(name) } else { key.clone() })?;
        }
        object.set_dynamic_property(key, value);
        return Ok(true);
    };
    let Some(slot) = property.slot() else {
        return builtin_warning!(vm, "Cannot unserialize value for virtual property {class}::${}", property.name)
            .map(|()| false);
    };
    object.rebind_slot(property, slot, Value::UNDEFINED);
    let value = match value.as_reference() {
        _ if property.declared_type.is_none() => value,
        Some(reference) => vm.constrain_reference(reference, property, true).map(|()| value.clone())?,
        None => vm.check_property(property, value, true)?,
    };
    object.replace_slot(slot, value);
    Ok(true)
}
