//! The `Generator` class.

use super::{Generator, Input};
use crate::prelude::*;
use crate::{Abrupt, FunctionFlags};

classes!("generator.php": "Generator", "ClosedGeneratorException");

fn started<'a>(vm: &mut Vm, this: &'a Object) -> Result<&'a Generator> {
    let Some(generator) = Generator::of(this) else { return throw!(vm, Error, "Generator is not initialized") };
    generator.start(vm).map(|()| generator)
}

impl Generator {
    fn check_rewind(&self, vm: &mut Vm) -> Result {
        if self.advanced.get() {
            return throw!(vm, Exception, "Cannot rewind a generator that was already run");
        }
        Ok(())
    }

    pub fn start_loop(&self, vm: &mut Vm, by_reference: bool) -> Result {
        if self.is_finished() {
            return throw!(vm, Exception, "Cannot traverse an already closed generator");
        } else if by_reference && !self.function.is(FunctionFlags::RETURNS_REFERENCE) {
            let condition = "if it declared that it yields by-reference";
            return throw!(vm, Exception, "You can only iterate a generator by-reference {condition}");
        }
        self.check_rewind(vm)
    }
}

#[builtin(name = "Generator::rewind")]
fn rewind(vm: &mut Vm, this: &Object) -> Result {
    started(vm, this)?.check_rewind(vm)
}

#[builtin(leaf, name = "Generator::valid")]
fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
    Ok(started(vm, this)?.current(vm)?.is_some())
}

#[builtin(leaf, name = "Generator::current")]
fn current(vm: &mut Vm, this: &Object) -> Result<Value> {
    Ok(started(vm, this)?.current(vm)?.unwrap_or_default().into_dereferenced())
}

#[builtin(leaf, name = "Generator::key")]
fn key(vm: &mut Vm, this: &Object) -> Result<Value> {
    started(vm, this)?.key(vm)
}

#[builtin(name = "Generator::next")]
fn next(vm: &mut Vm, this: &Object) -> Result {
    started(vm, this)?.resume(vm, Input::Send(Value::NULL))
}

#[builtin(name = "Generator::send")]
fn send(vm: &mut Vm, this: &Object, value: &Value) -> Result<Value> {
    started(vm, this)?.resume(vm, Input::Send(value.clone()))?;
    current(vm, this)
}

#[builtin(name = "Generator::throw")]
fn throw(vm: &mut Vm, this: &Object, #[php("Throwable")] exception: &Object) -> Result<Value> {
    let generator = match started(vm, this) {
        Ok(generator) => generator,
        Err(_) => return vm.aside(|vm| Err(vm.abort(Abrupt::Exception(exception.clone())))).map(Value::from),
    };
    generator.resume(vm, Input::Throw(Abrupt::Exception(exception.clone())))?;
    current(vm, this)
}

#[builtin(name = "Generator::getReturn")]
fn get_return(vm: &mut Vm, this: &Object) -> Result<Value> {
    match started(vm, this)?.result() {
        Some(result) => Ok(result),
        None => throw!(vm, Exception, "Cannot get return value of a generator that hasn't returned"),
    }
}

#[builtin(name = "Generator::__debugInfo")]
fn debug_info(this: &Object) -> Array {
    Generator::of(this).map(|generator| ("function", generator.function.qualified_name().into())).into_iter().collect()
}
