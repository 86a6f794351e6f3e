//! Which classes and functions exist.

use spoor_vm::builtin::{all_class_sources, all_function_sources, all_functions};
use spoor_vm::prelude::*;
use spoor_vm::{ClassFlags, ClassKind, FunctionFlags};

use super::class_named;

const CLASSES: &[ClassKind] = &[ClassKind::Class, ClassKind::Enum];

fn exists(vm: &mut Vm, name: &Str, autoload: bool, kinds: &[ClassKind]) -> Result<bool> {
    let class = match vm.recall_class(name) {
        None if autoload => class_named(vm, name, true)?,
        known => known,
    };
    Ok(class.is_some_and(|class| kinds.contains(&class.kind)))
}

#[builtin(leaf)]
fn class_exists(vm: &mut Vm, class: &Str, #[default(true)] autoload: bool) -> Result<bool> {
    exists(vm, class, autoload, CLASSES)
}

#[builtin(leaf)]
fn interface_exists(vm: &mut Vm, interface: &Str, #[default(true)] autoload: bool) -> Result<bool> {
    exists(vm, interface, autoload, &[ClassKind::Interface])
}

#[builtin(leaf)]
fn trait_exists(vm: &mut Vm, r#trait: &Str, #[default(true)] autoload: bool) -> Result<bool> {
    exists(vm, r#trait, autoload, &[ClassKind::Trait])
}

#[builtin(leaf)]
fn enum_exists(vm: &mut Vm, r#enum: &Str, #[default(true)] autoload: bool) -> Result<bool> {
    exists(vm, r#enum, autoload, &[ClassKind::Enum])
}

#[builtin]
fn class_alias(vm: &mut Vm, class: &Str, alias: &[u8], #[default(true)] autoload: bool) -> Result<bool> {
    match class_named(vm, class, autoload)? {
        Some(class) => vm.alias_class(class, alias),
        None => warning!(vm, "Class \"{class}\" not found").map(|()| false),
    }
}

/// The builtin ones first. An alias is listed in lower case.
fn declared(vm: &mut Vm, kinds: &[ClassKind]) -> Array {
    let builtin = all_class_sources().filter_map(|source| vm.find_class(source.name.as_bytes()));
    let mut classes: Vec<_> = builtin.map(|class| (class.name.clone(), class)).collect();
    for (key, &class) in &vm.symbols.classes {
        if !key.eq_ignore_ascii_case(&class.name) {
            classes.push((key.clone(), class));
        } else if !class.is(ClassFlags::INTERNAL) {
            classes.push((class.name.clone(), class));
        }
    }
    classes.into_iter().filter(|(_, class)| kinds.contains(&class.kind)).map(|(name, _)| Value::from(name)).collect()
}

#[builtin]
fn get_declared_classes(vm: &mut Vm) -> Array {
    declared(vm, CLASSES)
}

#[builtin]
fn get_declared_interfaces(vm: &mut Vm) -> Array {
    declared(vm, &[ClassKind::Interface])
}

#[builtin]
fn get_declared_traits(vm: &mut Vm) -> Array {
    declared(vm, &[ClassKind::Trait])
}

#[builtin(leaf)]
fn function_exists(vm: &mut Vm, function: &Str) -> bool {
    vm.recalls_function(function)
}

#[builtin]
fn get_defined_functions(vm: &mut Vm, #[optional] exclude_disabled: Option<bool>) -> Result<Array> {
    if exclude_disabled.is_some() {
        builtin_deprecated!(vm, "The $exclude_disabled parameter has no effect since PHP 8.0")?;
    }
    let internal = all_functions().map(|builtin| builtin.name).chain(all_function_sources().map(|source| source.name));
    let user = vm.symbols.functions.iter().filter(|(_, function)| !function.is(FunctionFlags::INTERNAL));
    let mut functions = Array::new();
    functions.insert_named("internal", internal.map(Value::from).collect::<Array>());
    functions.insert_named("user", user.map(|(name, _)| Value::from(name)).collect::<Array>());
    Ok(functions)
}
