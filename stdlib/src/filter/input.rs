//! Filtering what the program was started with. On the command line, that is only the environment and its path.

use spoor_vm::prelude::*;
use spoor_vm::superglobals::environment;

use super::*;

fn source(vm: &mut Vm, kind: i64) -> Result<Option<Array>> {
    match kind {
        INPUT_POST | INPUT_GET | INPUT_COOKIE => Ok(None),
        INPUT_ENV => Ok(Some(environment())),
        INPUT_SERVER => Ok(Some(vm.script_variables())),
        _ => argument_error!(vm, ValueError, 1, "must be an INPUT_* constant"),
    }
}

#[builtin]
fn filter_has_var(vm: &mut Vm, input_type: i64, var_name: &Str) -> Result<bool> {
    Ok(source(vm, input_type)?.is_some_and(|variables| variables.contains(var_name)))
}

#[builtin]
fn filter_input(
    vm: &mut Vm,
    r#type: i64,
    var_name: &Str,
    #[default(FILTER_DEFAULT)] filter: i64,
    #[php("array|int")]
    #[default(0)]
    options: &Value,
) -> Result<Value> {
    if let Some(value) = source(vm, r#type)?.and_then(|variables| variables.get(var_name)) {
        return filter_var(vm, &value, filter, options);
    }
    let filter = Filter::new(vm, filter, options)?;
    match filter.option("default") {
        Some(default) => Ok(default),
        None if filter.has(FILTER_THROW_ON_FAILURE) => {
            Err(vm.throw("Filter\\FilterFailedException", format!("input value '{var_name}' not found").into()))
        }
        // Whichever of null and false does not mean a failure means that it is missing.
        None => Ok(filter.has(FILTER_NULL_ON_FAILURE).then_some(false).into()),
    }
}

#[builtin(returns = "array|false|null")]
fn filter_input_array(
    vm: &mut Vm,
    r#type: i64,
    #[php("array|int")]
    #[default(FILTER_DEFAULT)]
    options: &Value,
    #[default(true)] add_empty: bool,
) -> Result<Value> {
    source(vm, r#type)?.map_or(Ok(Value::NULL), |variables| filter_var_array(vm, &variables, options, add_empty))
}
