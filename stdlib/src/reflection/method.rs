//! `ReflectionMethod`.

use std::collections::HashMap;

use spoor_vm::prelude::*;
use spoor_vm::{Class, ClassFlags, Function, Modifiers, Prototype};

use super::function::FunctionSubject;
use super::*;

/// `Closure::__invoke` with the signature of each closure that has been asked about.
#[derive(Default)]
struct Invocations(HashMap<*const Prototype, &'static Function>);

/// `object` is an instance of the class, or anything else.
pub fn find(vm: &mut Vm, class: &'static Class, object: &Value, name: &Str) -> Result<FunctionSubject> {
    let Some(mut method) = class.method(&name.lowercase()).filter(|_| name.first() != Some(&0)) else {
        return throw!(vm, ReflectionException, "Method {class}::{name}() does not exist");
    };
    if let Some(closure) = object.as_object().filter(|_| class.is(ClassFlags::CLOSURE) && method.name == *"__invoke") {
        let prototype = FunctionSubject::closure(closure).prototype();
        prototype.pin();
        let invocation = || Function::aliased(prototype, Some(class), method.name.clone(), Modifiers::PUBLIC);
        method = vm.state::<Invocations>().0.entry(prototype).or_insert_with(invocation);
    }
    Ok(FunctionSubject::method(class, method))
}

fn find_qualified(vm: &mut Vm, name: &Str) -> Result<FunctionSubject> {
    let Some(colons) = memchr::memmem::find(name, b"::") else {
        return argument_error!(vm, ReflectionException, 1, "must be a valid method name");
    };
    let class = class_named(vm, &Str::new(&name[..colons]), 0)?;
    find(vm, class, &Value::NULL, &Str::new(&name[colons + 2..]))
}

#[builtin(name = "ReflectionMethod::__construct")]
fn construct(vm: &mut Vm, this: &Object, #[php("object|string")] owner: &Value, method: Option<&Str>) -> Result {
    if vm.frames().next().is_some_and(|frame| frame.argument_count() == 1) {
        let advice = "use ReflectionMethod::createFromMethodName() instead";
        deprecated!(vm, "Calling ReflectionMethod::__construct() with 1 argument is deprecated, {advice}")?;
    }
    let subject = match (owner.as_string(), method) {
        (_, Some(name)) => class_of(vm, owner, 0).and_then(|class| find(vm, class, owner, name))?,
        (Some(name), None) => find_qualified(vm, name)?,
        (None, None) => {
            return argument_error!(
                vm,
                ValueError,
                2,
                "cannot be null when argument #1 ($objectOrMethod) is an object"
            );
        }
    };
    subject.store_in(this);
    Ok(())
}

#[builtin(name = "ReflectionMethod::createFromMethodName")]
fn create_from_method_name(vm: &mut Vm, method: &Str) -> Result<Object> {
    let class = vm.frames().next().and_then(|frame| frame.static_class());
    let (class, subject) = (class.unwrap_or_else(|| vm.builtin_class("ReflectionMethod")), find_qualified(vm, method)?);
    vm.instantiate(class).inspect(|reflector| subject.store_in(reflector))
}

/// The method that it overrides or implements, also where only an heir of its class declares the interface.
pub fn overridden(subject: &FunctionSubject) -> Option<&'static Function> {
    let FunctionSubject { function, class, .. } = *subject;
    let name = function.name.lowercase();
    let required = || class?.members().interfaces.iter().find_map(|interface| interface.method(&name));
    function.overridden.get().or_else(required).filter(|&overridden| overridden != function)
}

queries! { it: FunctionSubject;
    is_public "ReflectionMethod::isPublic" => !it.function.modifiers.has(Modifiers::PRIVATE | Modifiers::PROTECTED),
    is_private "ReflectionMethod::isPrivate" => it.function.modifiers.has(Modifiers::PRIVATE),
    is_protected "ReflectionMethod::isProtected" => it.function.modifiers.has(Modifiers::PROTECTED),
    is_abstract "ReflectionMethod::isAbstract" => it.function.modifiers.has(Modifiers::ABSTRACT),
    is_final "ReflectionMethod::isFinal" => it.function.modifiers.has(Modifiers::FINAL),
    is_constructor "ReflectionMethod::isConstructor" => it.function.name.eq_ignore_ascii_case(b"__construct"),
    is_destructor "ReflectionMethod::isDestructor" => it.function.name.eq_ignore_ascii_case(b"__destruct"),
    get_modifiers "ReflectionMethod::getModifiers" => i64::from(it.function.modifiers.bits()),
    has_prototype "ReflectionMethod::hasPrototype" => overridden(&it).is_some(),
}

/// Every member is accessible to reflection.
#[builtin(name = "ReflectionMethod::setAccessible", alias = "ReflectionProperty::setAccessible")]
fn set_accessible(_accessible: bool) {}

#[builtin(name = "ReflectionMethod::getDeclaringClass", alias = "ReflectionParameter::getDeclaringClass")]
fn get_declaring_class(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    let subject = match this.native::<Holder<parameter::ParameterSubject>>() {
        Some(_) => parameter::ParameterSubject::of(vm, this)?.owner,
        None => FunctionSubject::of(vm, this)?,
    };
    Ok(subject.function.scope.map(|scope| class::reflect(vm, scope)))
}

#[builtin(name = "ReflectionMethod::getPrototype")]
fn get_prototype(vm: &mut Vm, this: &Object) -> Result<Object> {
    let subject = FunctionSubject::of(vm, this)?;
    match overridden(&subject) {
        Some(function) => Ok(FunctionSubject { function, class: None, closure: Value::NULL }.reflect(vm)),
        None => {
            let class = subject.class.map(|class| class.name.clone()).unwrap_or_default();
            throw!(vm, ReflectionException, "Method {class}::{} does not have a prototype", subject.function.name)
        }
    }
}

/// Nothing if the method needs an object and there is none.
fn bind(vm: &mut Vm, subject: &FunctionSubject, object: Option<&Object>) -> Result<Option<Callable>> {
    let method = subject.function;
    if let Some(class) = subject.class.filter(|_| method.is_static()) {
        return Ok(Some(Callable::static_method(method, class)));
    }
    let Some(object) = object else { return Ok(None) };
    if !method.scope.is_some_and(|scope| object.class().is_a(scope)) {
        return throw!(
            vm,
            ReflectionException,
            "Given object is not an instance of the class this method was declared in"
        );
    }
    Ok(Some(match subject.closure.as_object() {
        _ if subject.is_closure_invocation() => Callable::closure(object),
        Some(closure) => Callable { callee: closure.into(), context: object.into() },
        None => Callable::method(method, object),
    }))
}

#[builtin(name = "ReflectionMethod::getClosure")]
fn get_closure(vm: &mut Vm, this: &Object, object: Option<&Object>) -> Result<Object> {
    let subject = FunctionSubject::of(vm, this)?;
    match bind(vm, &FunctionSubject { class: subject.function.scope, ..subject }, object)? {
        Some(callable) => vm.callable_to_closure(callable),
        None => argument_error!(vm, ValueError, 1, "cannot be null for non-static methods"),
    }
}

#[builtin(name = "ReflectionMethod::invoke")]
fn invoke(vm: &mut Vm, this: &Object, #[required] object: Option<&Object>, arguments: &[Value]) -> Result<Value> {
    let arguments = with_named_arguments(vm, arguments);
    invoke_with_array(vm, this, object, &arguments)
}

#[builtin(name = "ReflectionMethod::invokeArgs")]
fn invoke_with_array(
    vm: &mut Vm,
    this: &Object,
    object: Option<&Object>,
    #[default([])] arguments: &Array,
) -> Result<Value> {
    let subject = FunctionSubject::of(vm, this)?;
    let name = || subject.function.qualified_name();
    if subject.function.modifiers.has(Modifiers::ABSTRACT) {
        return throw!(vm, ReflectionException, "Trying to invoke abstract method {}()", name());
    }
    match bind(vm, &subject, object)? {
        Some(callable) => vm.call_with_array(&callable, arguments),
        None => throw!(vm, ReflectionException, "Trying to invoke non static method {}() without an object", name()),
    }
}
