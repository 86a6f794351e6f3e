//! Function handling: <https://www.php.net/ref.funchand>.

use spoor_vm::prelude::*;
use spoor_vm::{ClassFlags, FunctionFlags, closure_slot};

/// For a builtin that looks into its caller's frame, which the compiler must know about.
pub(super) fn refuse_dynamic_call(vm: &mut Vm) -> Result {
    if vm.is_dynamic_call() { throw!(vm, Error, "Cannot call {}() dynamically", vm.builtin_name()) } else { Ok(()) }
}

/// As `is_callable` and messages name a callback, valid or not.
pub(super) fn name_of_callback(vm: &mut Vm, callback: &Value) -> Result<Str> {
    let join = |class: &[u8], method: &[u8]| Str::concatenate(&[class, b"::", method]);
    Ok(match callback.view() {
        View::Object(object) => {
            let function = object.class().is(ClassFlags::CLOSURE).then(|| object.slot(closure_slot::FUNCTION));
            match function.and_then(|function| function.as_function()) {
                Some(function) if function.is(FunctionFlags::CLOSURE) => function.name.clone(),
                Some(function) => function.qualified_name(),
                None => join(&object.class().name, b"__invoke"),
            }
        }
        View::Array(array) => {
            method_pair(array).map_or_else(|| "Array".into(), |(class, method)| join(&class, &method))
        }
        _ => vm.to_string(callback)?,
    })
}

fn is_called_from_function(vm: &Vm) -> bool {
    vm.user_frame().is_some_and(|frame| !frame.function().is(FunctionFlags::SCRIPT))
}

#[builtin(intrinsic = ArgumentCount)]
fn func_num_args(vm: &mut Vm) -> Result<i64> {
    // The caller may be one of the engine's own functions in PHP.
    let caller = vm.frames().nth(1).filter(|frame| !frame.function().is(FunctionFlags::SCRIPT));
    let Some(count) = caller.map(|frame| frame.argument_count() as i64) else {
        return throw!(vm, Error, "func_num_args() must be called from a function context");
    };
    refuse_dynamic_call(vm).map(|()| count)
}

#[builtin(intrinsic = Arguments)]
fn func_get_args(vm: &mut Vm) -> Result<Array> {
    if !is_called_from_function(vm) {
        return throw!(vm, Error, "{}() cannot be called from the global scope", vm.builtin_name());
    }
    refuse_dynamic_call(vm)?;
    let positional = vm.user_frame().map(|frame| frame.arguments().values().take(frame.argument_count()).collect());
    Ok(positional.unwrap_or_default())
}

#[builtin]
fn func_get_arg(vm: &mut Vm, position: i64) -> Result<Value> {
    if position < 0 {
        return argument_error!(vm, ValueError, 1, "must be greater than or equal to 0");
    }
    func_get_args(vm)?.get(position).map_or_else(
        || {
            argument_error!(
                vm,
                ValueError,
                1,
                "must be less than the number of the arguments passed to the currently executed function"
            )
        },
        Ok,
    )
}

#[builtin]
fn call_user_func(vm: &mut Vm, callback: &Callable, args: &[Value]) -> Result<Value> {
    let Some(named) = vm.take_named_arguments() else { return vm.call(callback, args) };
    let mut arguments: Array = args.iter().cloned().collect();
    named.entries().for_each(|(name, value)| arguments.insert_new(name, value));
    vm.call_with_array(callback, &arguments)
}

#[builtin]
fn call_user_func_array(vm: &mut Vm, callback: &Callable, args: &Array) -> Result<Value> {
    vm.call_with_array(callback, args)
}

#[builtin]
fn forward_static_call(vm: &mut Vm, callback: &Callable, args: &[Value]) -> Result<Value> {
    if vm.accessor().scope.is_none() {
        return throw!(vm, Error, "Cannot call forward_static_call() when no class scope is active");
    }
    vm.call(&forwarded(vm, callback), args)
}

#[builtin]
fn forward_static_call_array(vm: &mut Vm, callback: &Callable, args: &Array) -> Result<Value> {
    vm.call_with_array(&forwarded(vm, callback), args)
}

/// Keeps the caller's `static` for a static method of a class that it extends.
fn forwarded(vm: &Vm, callback: &Callable) -> Callable {
    match (vm.user_frame().and_then(|frame| frame.static_class()), callback.context.as_class()) {
        (Some(called), Some(named)) if called.is_a(named) => Callable { context: called.into(), ..callback.clone() },
        _ => callback.clone(),
    }
}

#[builtin(leaf)]
fn is_callable(
    vm: &mut Vm,
    value: &Value,
    #[default(false)] syntax_only: bool,
    callable_name: Option<&Reference>,
) -> Result<bool> {
    let verdict = match value.view() {
        View::String(_) if syntax_only => true,
        View::Array(array) if syntax_only => method_pair(array).is_some(),
        View::String(name) if vm.recalls_function(name) => true,
        View::String(name) if memchr::memchr(b':', name).is_none() => false,
        View::Object(_) => vm.resolve_callback(value)?.is_ok(),
        View::String(_) | View::Array(_) => vm.unless_speculating().and_then(|()| vm.resolve_callback(value))?.is_ok(),
        _ => false,
    };
    if let Some(reference) = callable_name {
        vm.unless_speculating()?;
        let name = name_of_callback(vm, value)?;
        vm.assign_reference(reference, name.into(), false)?;
    }
    Ok(verdict)
}

/// The names in `[$object_or_class, $method]`.
fn method_pair(array: &Array) -> Option<(Str, Str)> {
    let receiver = array.get(0).filter(|_| array.len() == 2)?;
    let class = receiver.as_object().map(|object| &object.class().name).or(receiver.as_string())?;
    Some((class.clone(), array.get(1)?.into_string()?))
}
