//! Reaching the caller's variables by name.

use spoor_vm::Variables::Local;
use spoor_vm::prelude::*;

use super::calls::refuse_dynamic_call;

constants! {
    EXTR_OVERWRITE = 0,
    EXTR_SKIP = 1,
    EXTR_PREFIX_SAME = 2,
    EXTR_PREFIX_ALL = 3,
    EXTR_PREFIX_INVALID = 4,
    EXTR_PREFIX_IF_EXISTS = 5,
    EXTR_IF_EXISTS = 6,
    EXTR_REFS = 256,
}

#[builtin]
fn get_defined_vars(vm: &mut Vm) -> Result<Array> {
    refuse_dynamic_call(vm)?;
    let names = vm.variable_names(Local);
    let variables = names.into_iter().map(|name| {
        let value = vm.variable(Local, &name);
        // One of a reference's counts is this copy's.
        (name, if value.count() == Some(2) { value.into_dereferenced() } else { value })
    });
    Ok(variables.filter(|(_, value)| !value.is_undefined()).collect())
}

#[builtin]
fn compact(vm: &mut Vm, #[shown("")] var_name: &Value, #[shown("")] var_names: &[Value]) -> Result<Array> {
    refuse_dynamic_call(vm)?;
    let mut variables = Array::new();
    for (position, names) in [var_name].into_iter().chain(var_names).enumerate() {
        gather(vm, &mut variables, names, position + 1, &mut Vec::new())?;
    }
    Ok(variables)
}

fn gather(vm: &mut Vm, variables: &mut Array, names: &Value, argument: usize, enclosing: &mut Vec<usize>) -> Result {
    match names.view() {
        View::String(name) if name == "this" => {
            if let Some(this) = vm.user_frame().and_then(|frame| frame.this()) {
                variables.insert(name, this);
            }
        }
        View::String(name) => match vm.variable(Local, name) {
            value if value.is_undefined() => builtin_warning!(vm, "Undefined variable ${name}")?,
            value => drop(variables.insert(name, value.into_dereferenced())),
        },
        View::Array(array) if enclosing.contains(&array.address()) => return throw!(vm, Error, "Recursion detected"),
        View::Array(array) => {
            vm.check_native_stack()?;
            enclosing.push(array.address());
            array.values().try_for_each(|names| gather(vm, variables, &names, argument, enclosing))?;
            enclosing.pop();
        }
        _ => builtin_warning!(
            vm,
            "Argument #{argument} must be string or array of strings, {} given",
            names.value_name()
        )?,
    }
    Ok(())
}

#[builtin(prefer_reference)]
fn extract(
    vm: &mut Vm,
    #[reference]
    #[shown("array")]
    array: &Value,
    #[default(EXTR_OVERWRITE)] flags: i64,
    #[optional] prefix: Option<&Str>,
) -> Result<i64> {
    let Some(mut source) = array.dereferenced().into_array() else {
        return Err(vm.argument_type_error(1, "array", array));
    };
    let (mode, by_reference) = (flags & !EXTR_REFS, flags & EXTR_REFS != 0);
    match (mode, prefix) {
        (..EXTR_OVERWRITE | 7.., _) => return argument_error!(vm, ValueError, 2, "must be a valid extract type"),
        (EXTR_PREFIX_SAME..=EXTR_PREFIX_IF_EXISTS, None) => {
            return argument_error!(vm, ValueError, 3, "is required when using this extract type");
        }
        (_, Some(prefix)) if !prefix.is_empty() && !is_identifier(prefix) => {
            return argument_error!(vm, ValueError, 3, "must be a valid identifier");
        }
        _ => refuse_dynamic_call(vm)?,
    }

    // While these last, every element is a shared reference.
    let positions = if by_reference { source.positions().collect() } else { Vec::new() };
    let _references: Vec<_> = positions.into_iter().map(|position| source.slot_at(position).make_reference()).collect();
    if let Some(variable) = array.as_reference().filter(|_| by_reference) {
        variable.replace(source.clone().into());
    }

    let mut count = 0;
    for position in source.positions() {
        let Some(name) = target_name(vm, source.key_at(position), mode, prefix.map_or(b"", Str::as_bytes)) else {
            continue;
        };
        if name == *"this" {
            return throw!(vm, Error, "Cannot re-assign $this");
        }
        match vm.variable(Local, &name).as_reference() {
            _ if by_reference => vm.replace_variable(Local, &name, source.element_at(position)),
            Some(variable) => vm.assign_reference(variable, source.value_at(position), false)?,
            None => vm.replace_variable(Local, &name, source.value_at(position)),
        };
        count += 1;
    }
    Ok(count)
}

/// The variable that an element goes to, if any.
fn target_name(vm: &mut Vm, key: KeyRef<'_>, mode: i64, prefix: &[u8]) -> Option<Str> {
    let prefixed = |name: &[u8]| Str::concatenate(&[prefix, b"_", name]);
    let name = match key {
        KeyRef::String(name) => name,
        KeyRef::Int(int) => {
            let name = matches!(mode, EXTR_PREFIX_ALL | EXTR_PREFIX_INVALID).then(|| prefixed(&Str::from_int(int)));
            return name.filter(|name| is_identifier(name));
        }
    };
    let (exists, is_this) = (!vm.variable(Local, name).is_undefined(), name == "this");
    let target = match mode {
        EXTR_SKIP if exists || is_this => return None,
        EXTR_IF_EXISTS | EXTR_PREFIX_IF_EXISTS if !exists => return None,
        EXTR_PREFIX_SAME | EXTR_PREFIX_ALL if name.is_empty() => return None,
        EXTR_PREFIX_SAME if exists || is_this => prefixed(name),
        EXTR_PREFIX_INVALID if is_this || !is_identifier(name) => prefixed(name),
        EXTR_PREFIX_ALL | EXTR_PREFIX_IF_EXISTS => prefixed(name),
        _ => name.clone(),
    };
    is_identifier(&target).then_some(target)
}

fn is_identifier(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii())
}
