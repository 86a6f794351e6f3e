//! Error handling: <https://www.php.net/ref.errorfunc>.

use spoor_vm::Level;
use spoor_vm::builtin::support;
use spoor_vm::diagnostics::Handler;
use spoor_vm::output::write_stderr;
use spoor_vm::prelude::*;

use crate::files::open::open;

constants! {
    E_ERROR = Level::ERROR.bits(),
    E_WARNING = Level::WARNING.bits(),
    E_PARSE = Level::PARSE.bits(),
    E_NOTICE = Level::NOTICE.bits(),
    E_CORE_ERROR = Level::CORE_ERROR.bits(),
    E_CORE_WARNING = Level::CORE_WARNING.bits(),
    E_COMPILE_ERROR = Level::COMPILE_ERROR.bits(),
    E_COMPILE_WARNING = Level::COMPILE_WARNING.bits(),
    E_USER_ERROR = Level::USER_ERROR.bits(),
    E_USER_WARNING = Level::USER_WARNING.bits(),
    E_USER_NOTICE = Level::USER_NOTICE.bits(),
    #[deprecated("since 8.4, the error level was removed")]
    E_STRICT = 2048,
    E_RECOVERABLE_ERROR = Level::RECOVERABLE_ERROR.bits(),
    E_DEPRECATED = Level::DEPRECATED.bits(),
    E_USER_DEPRECATED = Level::USER_DEPRECATED.bits(),
    E_ALL = Level::all().bits(),
}

#[builtin]
fn error_reporting(vm: &mut Vm, error_level: Option<i64>) -> Result<i64> {
    let previous = vm.error_level;
    if let Some(level) = error_level.filter(|&level| level != previous) {
        vm.change_setting("error_reporting", Str::from_int(level))?;
    }
    Ok(previous)
}

#[inline(always)]
fn to_handler(vm: &mut Vm, callback: &Value, levels: i64) -> Result<Option<Handler>> {
    let callable = support::nullable_callable(vm, std::slice::from_ref(callback), 0)?;
    Ok(callable.map(|callable| Handler { callback: callback.clone(), callable, levels }))
}

#[builtin(returns = "")]
fn set_error_handler(
    vm: &mut Vm,
    #[shown("?callable")] callback: &Value,
    #[default(E_ALL)] error_levels: i64,
) -> Result<Value> {
    let handler = to_handler(vm, callback, error_levels)?;
    Ok(vm.diagnostics.error_handlers.push(handler))
}

#[builtin(returns = "")]
fn set_exception_handler(vm: &mut Vm, #[shown("?callable")] callback: &Value) -> Result<Value> {
    let handler = to_handler(vm, callback, E_ALL)?;
    Ok(vm.diagnostics.exception_handlers.push(handler))
}

#[builtin(returns = "?callable")]
fn get_error_handler(vm: &mut Vm) -> Value {
    vm.diagnostics.error_handlers.callback()
}

#[builtin(returns = "?callable")]
fn get_exception_handler(vm: &mut Vm) -> Value {
    vm.diagnostics.exception_handlers.callback()
}

#[builtin(returns = "true")]
fn restore_error_handler(vm: &mut Vm) -> bool {
    vm.diagnostics.error_handlers.pop();
    true
}

#[builtin(returns = "true")]
fn restore_exception_handler(vm: &mut Vm) -> bool {
    vm.diagnostics.exception_handlers.pop();
    true
}

#[builtin(alias = "user_error", returns = "true")]
fn trigger_error(vm: &mut Vm, message: &Str, #[default(E_USER_NOTICE)] error_level: i64) -> Result<bool> {
    match error_level {
        E_USER_ERROR => deprecated!(
            vm,
            "Passing E_USER_ERROR to trigger_error() is deprecated since 8.4, throw an exception or call exit with a \
             string message instead"
        )?,
        E_USER_WARNING | E_USER_NOTICE | E_USER_DEPRECATED => {}
        _ => {
            let levels = "E_USER_ERROR, E_USER_WARNING, E_USER_NOTICE, or E_USER_DEPRECATED";
            return argument_error!(vm, ValueError, 2, "must be one of {levels}");
        }
    }
    vm.raise(Level::from_bits_retain(error_level), message.clone()).map(|()| true)
}

#[builtin]
fn error_get_last(vm: &mut Vm) -> Option<Array> {
    let last = vm.diagnostics.last.clone()?;
    let fields = [
        ("type", Value::from(last.level.bits())),
        ("message", last.message.into()),
        ("file", last.file.into()),
        ("line", last.line.into()),
    ];
    Some(fields.into_iter().chain(last.trace.map(|trace| ("trace", trace.into()))).collect())
}

#[builtin]
fn error_clear_last(vm: &mut Vm) {
    vm.diagnostics.last = None;
}

#[builtin]
fn error_log(
    vm: &mut Vm,
    message: &[u8],
    #[default(0)] message_type: i64,
    destination: Option<&Str>,
    _additional_headers: Option<&Str>,
) -> Result<bool> {
    match message_type {
        1 => builtin_warning!(vm, "Sending mail is not supported").map(|()| false),
        2 => throw!(vm, ValueError, "TCP/IP option is not available for error logging"),
        3 => append_to(vm, &destination.cloned().unwrap_or_default(), message),
        4 => Ok(write_stderr(&[message, b"\n"].concat())),
        _ => {
            vm.log(message);
            Ok(true)
        }
    }
}

fn append_to(vm: &mut Vm, destination: &Str, message: &[u8]) -> Result<bool> {
    let Some(stream) = open(vm, destination, b"a", false)? else { return Ok(false) };
    Ok(stream.write(vm, message)? == Some(message.len()))
}
