//! What an object is, and how classes are related.

use spoor_vm::Class;
use spoor_vm::prelude::*;

use super::{class_of, existing_class_of};

#[builtin(leaf, intrinsic = GetClass)]
fn get_class(vm: &mut Vm, #[optional] object: Option<&Object>) -> Result<Str> {
    if let Some(object) = object {
        return Ok(object.class().name.clone());
    }
    vm.unless_speculating()?;
    let Some(scope) = vm.accessor().scope else {
        return throw!(vm, Error, "get_class() without arguments must be called from within a class");
    };
    deprecated!(vm, "Calling get_class() without arguments is deprecated")?;
    Ok(scope.name.clone())
}

#[builtin]
fn get_called_class(vm: &mut Vm) -> Result<Str> {
    match vm.user_frame().and_then(|frame| frame.static_class()) {
        Some(class) => Ok(class.name.clone()),
        None => throw!(vm, Error, "get_called_class() must be called from within a class"),
    }
}

#[builtin]
fn get_parent_class(
    vm: &mut Vm,
    #[optional]
    #[shown("object|string")]
    object_or_class: Option<&Value>,
) -> Result<OrFalse<Str>> {
    let class = match object_or_class {
        Some(object_or_class) => Some(existing_class_of(vm, object_or_class)?),
        None => {
            deprecated!(vm, "Calling get_parent_class() without arguments is deprecated")?;
            vm.accessor().scope
        }
    };
    Ok(class.and_then(|class| Some(class.parent?.name.clone())))
}

/// The two classes that `is_a` and `is_subclass_of` compare, if both exist.
fn operands(
    vm: &mut Vm,
    subject: &Value,
    ancestor: &[u8],
    allow_string: bool,
) -> Result<Option<(&'static Class, &'static Class)>> {
    let class = match subject.view() {
        View::Object(object) => Some(object.class()),
        View::String(name) if allow_string => vm.load_class(name)?,
        _ => None,
    };
    Ok(class.zip(vm.find_class(ancestor)))
}

#[builtin(leaf)]
fn is_a(vm: &mut Vm, object_or_class: &Value, class: &[u8], #[default(false)] allow_string: bool) -> Result<bool> {
    Ok(operands(vm, object_or_class, class, allow_string)?.is_some_and(|(class, ancestor)| class.is_a(ancestor)))
}

#[builtin(leaf)]
fn is_subclass_of(
    vm: &mut Vm,
    object_or_class: &Value,
    class: &[u8],
    #[default(true)] allow_string: bool,
) -> Result<bool> {
    let classes = operands(vm, object_or_class, class, allow_string)?;
    Ok(classes.is_some_and(|(class, ancestor)| class != ancestor && class.is_a(ancestor)))
}

/// Some relatives of a class, with their names as both keys and values.
fn relatives(
    vm: &mut Vm,
    object_or_class: &Value,
    autoload: bool,
    select: fn(&'static Class) -> Vec<&'static Class>,
) -> Result<OrFalse<Array>> {
    let class = class_of(vm, object_or_class, autoload)?;
    if let (None, Some(name)) = (class, object_or_class.as_string()) {
        builtin_warning!(vm, "Class {name} does not exist{}", if autoload { " and could not be loaded" } else { "" })?;
    }
    let entry = |class: &Class| (class.name.clone(), Value::from(&class.name));
    Ok(class.map(|class| select(class).into_iter().map(entry).collect()))
}

#[builtin]
fn class_implements(
    vm: &mut Vm,
    #[shown("")] object_or_class: &Value,
    #[default(true)] autoload: bool,
) -> Result<OrFalse<Array>> {
    relatives(vm, object_or_class, autoload, |class| class.members().interfaces.clone())
}

#[builtin]
fn class_parents(
    vm: &mut Vm,
    #[shown("")] object_or_class: &Value,
    #[default(true)] autoload: bool,
) -> Result<OrFalse<Array>> {
    relatives(vm, object_or_class, autoload, |class| class.lineage().skip(1).collect())
}

#[builtin]
fn class_uses(
    vm: &mut Vm,
    #[shown("")] object_or_class: &Value,
    #[default(true)] autoload: bool,
) -> Result<OrFalse<Array>> {
    relatives(vm, object_or_class, autoload, |class| class.members().traits.clone())
}

#[builtin(leaf)]
fn spl_object_id(object: &Object) -> i64 {
    object.id().into()
}

#[builtin(leaf)]
fn spl_object_hash(object: &Object) -> Str {
    crate::encoding::hex::encode(&(u128::from(object.id()) << 64).to_be_bytes())
}
