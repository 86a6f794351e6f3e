//! Reflectors of things that exist only as a program runs: generators, fibers and references.

use std::hash::{BuildHasher, RandomState};

use spoor_vm::prelude::*;
use spoor_vm::{Fiber, FiberStatus, FunctionFlags, Generator, TraceOptions};

use super::Subject;
use super::function::FunctionSubject;

classes!("running.php": "ReflectionGenerator", "ReflectionFiber", "ReflectionReference");

#[derive(Clone)]
struct Running(Value);

impl Subject for Running {
    fn held(&self) -> Option<&Value> {
        Some(&self.0)
    }
}

#[builtin(name = "ReflectionGenerator::__construct")]
fn construct_for_generator(this: &Object, #[php("Generator")] generator: &Object) {
    Running(generator.into()).store_in(this);
}

impl Running {
    fn generator(&self) -> Option<&Generator> {
        self.0.as_object().and_then(Generator::of)
    }
}

fn ask_generator<Answer>(vm: &mut Vm, this: &Object, ask: impl FnOnce(&Generator) -> Answer) -> Result<Answer> {
    match Running::of(vm, this)?.generator().filter(|generator| !generator.is_finished()) {
        Some(generator) => Ok(ask(generator)),
        None => throw!(vm, ReflectionException, "Cannot fetch information from a closed Generator"),
    }
}

queries! { it: Running;
    is_closed "ReflectionGenerator::isClosed" => it.generator().is_none_or(Generator::is_finished),
    get_fiber "ReflectionFiber::getFiber" => it.0,
}

#[builtin(name = "ReflectionGenerator::getExecutingLine")]
fn get_generator_line(vm: &mut Vm, this: &Object) -> Result<i64> {
    ask_generator(vm, this, |generator| generator.line().into())
}

#[builtin(name = "ReflectionGenerator::getExecutingFile")]
fn get_generator_file(vm: &mut Vm, this: &Object) -> Result<Str> {
    ask_generator(vm, this, |generator| generator.function.prototype.file.clone())
}

#[builtin(name = "ReflectionGenerator::getThis")]
fn get_this(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    ask_generator(vm, this, Generator::this)
}

#[builtin(name = "ReflectionGenerator::getExecutingGenerator")]
fn get_executing_generator(vm: &mut Vm, this: &Object) -> Result<Value> {
    let leaf = ask_generator(vm, this, Generator::leaf)?;
    Ok(leaf.map_or(Running::of(vm, this)?.0, Value::from))
}

#[builtin(name = "ReflectionGenerator::getFunction")]
fn get_function(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    let Some(function) = Running::of(vm, this)?.generator().map(|generator| generator.function) else {
        return Ok(None);
    };
    // The reflector has no closure to keep the function loaded.
    function.prototype.pin();
    let subject = FunctionSubject { function, class: None, closure: Value::NULL };
    Ok(Some(if function.is(FunctionFlags::CLOSURE) {
        subject.reflect_as(vm, "ReflectionFunction")
    } else {
        subject.reflect(vm)
    }))
}

/// The `yield from`s that it is suspended in, innermost first.
#[builtin(name = "ReflectionGenerator::getTrace")]
fn get_generator_trace(vm: &mut Vm, this: &Object, #[default(1)] options: i64) -> Result<Array> {
    ask_generator(vm, this, |_| ())?;
    let (mut outer, mut entries) = (Running::of(vm, this)?, Vec::new());
    while let Some(caller) = outer.generator() {
        let inner = Running(caller.inner().into());
        let Some(callee) = inner.generator().filter(|callee| !callee.is_finished()) else { break };
        let mut entry = Array::new();
        if !entries.is_empty() {
            entry.insert_named("file", &caller.function.prototype.file);
            entry.insert_named("line", caller.line());
        }
        entry.insert_named("function", &callee.function.name);
        if let Some(scope) = callee.function.scope {
            entry.insert_named("class", &scope.name);
            if let Some(object) = callee.this().filter(|_| trace_options(options).objects) {
                entry.insert_named("object", object);
            }
            entry.insert_named("type", if callee.this().is_some() { "->" } else { "::" });
        }
        if trace_options(options).arguments {
            entry.insert_named("args", callee.parameter_values());
        }
        entries.push(entry);
        outer = inner;
    }
    Ok(super::list(entries.into_iter().rev()))
}

fn trace_options(options: i64) -> TraceOptions {
    TraceOptions { objects: options & 1 != 0, arguments: options & 2 == 0, ..TraceOptions::default() }
}

#[builtin(name = "ReflectionFiber::__construct")]
fn construct_for_fiber(this: &Object, #[php("Fiber")] fiber: &Object) {
    Running(fiber.into()).store_in(this);
}

#[builtin(name = "ReflectionFiber::getCallable")]
fn get_callable(vm: &mut Vm, this: &Object) -> Result<Object> {
    match Running::of(vm, this)?.0.as_object().and_then(|fiber| Fiber::of(fiber).callable()) {
        Some(callable) => vm.callable_to_closure(callable),
        None => throw!(vm, Error, "Cannot fetch the callable from a fiber that has terminated"),
    }
}

#[builtin(name = "ReflectionFiber::getTrace")]
fn get_fiber_trace(vm: &mut Vm, this: &Object, #[default(1)] options: i64) -> Result<Array> {
    let running = vm.running_fibers().to_vec();
    let is_live = |fiber: &Object| running.contains(fiber) || Fiber::of(fiber).status() == FiberStatus::Suspended;
    let Some(fiber) = Running::of(vm, this)?.0.into_object().filter(is_live) else {
        return throw!(vm, Error, "Cannot fetch information from a fiber that has not been started or is terminated");
    };
    // While a fiber runs another, that one keeps its stack.
    let keeper = running.iter().position(|other| *other == fiber).map_or(Some(&fiber), |depth| running.get(depth + 1));
    if let Some(stack) = keeper.and_then(|keeper| Fiber::of(keeper).idle_stack()) {
        return Ok(vm.back_trace_of(&stack, trace_options(options)));
    }
    let limit = vm.frames().count();
    Ok(vm.back_trace(TraceOptions { limit, ..trace_options(options) }))
}

fn fiber_location(vm: &mut Vm, this: &Object, part: &str) -> Result<Value> {
    Ok(get_fiber_trace(vm, this, 2)?.values().find_map(|entry| entry.as_array()?.get_named(part)).into())
}

#[builtin(name = "ReflectionFiber::getExecutingFile")]
fn get_fiber_file(vm: &mut Vm, this: &Object) -> Result<Value> {
    fiber_location(vm, this, "file")
}

#[builtin(name = "ReflectionFiber::getExecutingLine")]
fn get_fiber_line(vm: &mut Vm, this: &Object) -> Result<Value> {
    fiber_location(vm, this, "line")
}

#[builtin(name = "ReflectionReference::fromArrayElement")]
fn from_array_element(vm: &mut Vm, array: &Array, #[php("string|int")] key: &Value) -> Result<Option<Object>> {
    let key = vm.to_key(key, spoor_vm::KeyUse::Access)?;
    let Some(position) = array.position(&key) else { return throw!(vm, ReflectionException, "Array key not found") };
    let element = array.element_at(position);
    Ok(element.as_reference().is_some().then(|| Running(element).reflect_as(vm, "ReflectionReference")))
}

/// Twenty bytes that do not give the reference's address away.
#[builtin(name = "ReflectionReference::getId")]
fn get_id(vm: &mut Vm, this: &Object) -> Result<Str> {
    let address = Running::of(vm, this)?.0.payload();
    let key = vm.state::<RandomState>();
    Ok((0..3).flat_map(|part| key.hash_one((address, part)).to_le_bytes()).take(20).collect::<Vec<_>>().into())
}
