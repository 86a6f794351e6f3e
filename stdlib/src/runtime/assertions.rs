//! `assert`. The compiler skips the call when assertions are off, and supplies the description.

use spoor_vm::prelude::*;
use spoor_vm::{Abrupt, Level};

constants! {
    #[deprecated("since 8.3, as assert_options() is deprecated")]
    ASSERT_ACTIVE = 1,
    #[deprecated("since 8.3, as assert_options() is deprecated")]
    ASSERT_CALLBACK = 2,
    #[deprecated("since 8.3, as assert_options() is deprecated")]
    ASSERT_BAIL = 3,
    #[deprecated("since 8.3, as assert_options() is deprecated")]
    ASSERT_WARNING = 4,
    #[deprecated("since 8.3, as assert_options() is deprecated")]
    ASSERT_EXCEPTION = 5,
}

/// Set by `assert_options`, in place of the setting.
#[derive(Default)]
struct Callback(Option<Value>);

fn callback(vm: &mut Vm) -> Value {
    let chosen = vm.state::<Callback>().0.clone();
    chosen.unwrap_or_else(|| vm.settings.get("assert.callback").filter(|name| !name.is_empty()).into())
}

#[builtin(leaf)]
fn assert(
    vm: &mut Vm,
    assertion: &Value,
    #[php("Throwable|string|null")]
    #[default(null)]
    description: &Value,
) -> Result<bool> {
    if assertion.to_bool() || !vm.settings.flag("assert.active") {
        return Ok(true);
    }
    vm.unless_speculating()?;
    if let Some(exception) = description.as_object() {
        return Err(vm.abort(Abrupt::Exception(exception.clone())));
    }
    let (description, callback) = (description.as_string(), callback(vm));
    if !callback.is_null() {
        let (file, line) = vm.location();
        let arguments = [file.into(), line.into(), Value::NULL, description.into()];
        let callable = match vm.resolve_callback(&callback)? {
            Ok(callable) => callable,
            Err(reason) => {
                let name = super::calls::name_of_callback(vm, &callback)?;
                return throw!(vm, Error, "Invalid callback {name}, {reason}");
            }
        };
        vm.call(&callable, &arguments[..3 + usize::from(description.is_some())])?;
    }
    if vm.settings.flag("assert.exception") {
        let message = description.cloned().unwrap_or_else(|| "assert(false)".into());
        let throw = vm.throw_with_code("AssertionError", message, Level::ERROR.bits());
        if !vm.settings.flag("assert.bail") {
            return Err(throw);
        }
        let exception = vm.catch(throw)?;
        return Err(vm.report_uncaught(&exception));
    } else if vm.settings.flag("assert.warning") {
        builtin_warning!(vm, "{} failed", description.cloned().unwrap_or_else(|| "Assertion".into()))?;
    }
    if vm.settings.flag("assert.bail") { Err(vm.abort(Abrupt::Exit)) } else { Ok(false) }
}

#[builtin(deprecated(since = "8.3"))]
fn assert_options(vm: &mut Vm, option: i64, #[optional] value: Option<&Value>) -> Result<Value> {
    let setting = match option {
        ASSERT_ACTIVE => "assert.active",
        ASSERT_BAIL => "assert.bail",
        ASSERT_WARNING => "assert.warning",
        ASSERT_EXCEPTION => "assert.exception",
        ASSERT_CALLBACK => {
            let previous = callback(vm);
            if let Some(value) = value {
                *vm.state() = Callback(Some(value.clone()));
            }
            return Ok(previous);
        }
        _ => return argument_error!(vm, ValueError, 1, "must be an ASSERT_* constant"),
    };
    let previous = i64::from(vm.settings.flag(setting));
    if let Some(value) = value {
        let text = vm.to_string(value)?;
        vm.change_setting(setting, text)?;
    }
    Ok(previous.into())
}
