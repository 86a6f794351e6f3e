//! Constants by name.

use spoor_vm::Class;
use spoor_vm::builtin::all_constants;
use spoor_vm::prelude::*;

/// `Class::NAME` as its two parts.
fn split_class_constant(name: &[u8]) -> Option<(&[u8], Str)> {
    memchr::memchr(b':', name)?;
    let colons = name.windows(2).rposition(|pair| pair == b"::")?;
    Some((&name[..colons], Str::new(&name[colons + 2..])))
}

/// The class that `self`, `parent` or `static` means to the caller, if the name is one of them.
fn relative_class(vm: &mut Vm, name: &[u8]) -> Result<Option<&'static Class>> {
    vm.unless_speculating()?;
    let (keyword, scope) = (name.to_ascii_lowercase(), vm.accessor().scope);
    let class = match &keyword[..] {
        b"self" => scope,
        b"static" => vm.user_frame().and_then(|frame| frame.static_class()),
        b"parent" => scope.and_then(|scope| scope.parent),
        _ => return Ok(None),
    };
    match (class, scope) {
        (Some(class), _) => Ok(Some(class)),
        (None, Some(_)) => throw!(vm, Error, "Cannot access \"parent\" when current class scope has no parent"),
        (None, None) => throw!(vm, Error, "Cannot access \"{}\" when no class scope is active", Bytes(&keyword)),
    }
}

#[builtin(leaf)]
fn constant(vm: &mut Vm, name: &Str) -> Result<Value> {
    if let Some((class, constant)) = split_class_constant(name) {
        let class = relative_class(vm, class)?.map_or_else(|| vm.require_class(class), Ok)?;
        return Ok(vm.class_constant(class, &constant, vm.accessor().scope)?.0);
    }
    match vm.recall_constant(name)? {
        Some(value) => Ok(value),
        None => throw!(vm, Error, "Undefined constant \"{}\"", Bytes(spoor_vm::symbols::unrooted(name))),
    }
}

#[builtin(leaf)]
fn defined(vm: &mut Vm, constant_name: &Str) -> Result<bool> {
    let Some((class, name)) = split_class_constant(constant_name) else {
        return Ok(vm.recalls_constant(constant_name));
    };
    let class = relative_class(vm, class)?.map_or_else(|| vm.load_class(class), |class| Ok(Some(class)))?;
    let class = class.filter(|class| class.kind != spoor_vm::ClassKind::Trait);
    let constant = class.and_then(|class| class.members().constants.get(&name));
    Ok(constant.is_some_and(|constant| constant.is_visible_from(vm.accessor().scope)))
}

#[builtin]
fn define(vm: &mut Vm, constant_name: &Str, value: &Value, #[default(false)] case_insensitive: bool) -> Result<bool> {
    if split_class_constant(constant_name).is_some() {
        return argument_error!(vm, ValueError, 1, "cannot be a class constant");
    }
    if case_insensitive {
        let reason = "declaration of case-insensitive constants is no longer supported";
        builtin_warning!(vm, "Argument #3 ($case_insensitive) is ignored since {reason}")?;
    }
    let value = without_references(vm, value, &mut Vec::new())?;
    vm.define_constant(constant_name.clone(), value)
}

/// A copy that nothing can change. `enclosing` holds the addresses of the arrays that we are in.
fn without_references(vm: &mut Vm, value: &Value, enclosing: &mut Vec<usize>) -> Result<Value> {
    let Some(array) = value.as_array() else { return Ok(value.clone()) };
    if enclosing.contains(&array.address()) {
        return argument_error!(vm, ValueError, 2, "cannot be a recursive array");
    }
    vm.check_native_stack()?;
    enclosing.push(array.address());
    let copy = array.iter().map(|(key, element)| Ok((key, without_references(vm, &element, enclosing)?)));
    let copy = copy.collect::<Result<Array>>()?;
    enclosing.pop();
    Ok(copy.into())
}

#[builtin]
fn get_defined_constants(vm: &mut Vm, #[default(false)] categorize: bool) -> Array {
    let builtin =
        all_constants().map(|constant| (constant.origin.extension(), constant.name.into(), constant.evaluate(vm)));
    let mut constants: Vec<(&str, Str, Value)> = builtin.collect();
    constants
        .extend(vm.symbols.constants.values().map(|constant| ("user", constant.name.clone(), constant.value.clone())));
    if !categorize {
        return constants.into_iter().map(|(_, name, value)| (name, value)).collect();
    }
    let mut categories = spoor_vm::Table::<Array>::default();
    for (category, name, value) in constants {
        categories.entry(category.into()).or_default().insert(&name, value);
    }
    categories.into_iter().map(|(category, constants)| (category, constants.into())).collect()
}
