//! The class `Closure`. Its objects' slots are laid out as in [`closure_slot`].

use crate::bytecode::{Op, Opcode, Operand};
use crate::prelude::*;
use crate::{Body, Class, ClassFlags, Code, Function, FunctionFlags, Passing, closure_slot};

classes!("closure.php": "Closure");

fn function_of(closure: &Object) -> &'static Function {
    closure.slot(closure_slot::FUNCTION).as_function().expect("every closure has a function")
}

impl Vm {
    /// `callable(...)`. A closure of a function with static variables shares them, so it has no slots for them.
    pub fn callable_to_closure(&mut self, callable: Callable) -> Result<Object> {
        let function = match callable.callee.view() {
            View::Object(closure) => return Ok(closure.clone()),
            View::String(name) => self.trampoline(name, &callable.context).into(),
            _ => callable.callee,
        };
        Ok(Object::new(self.builtin_class("Closure"), &[function, callable.context]))
    }

    /// The running builtin's variadic arguments, followed by any named ones.
    pub fn with_named_arguments(&mut self, arguments: &[Value]) -> Array {
        let mut all: Array = arguments.iter().cloned().collect();
        self.take_named_arguments().iter().flat_map(Array::entries).for_each(|(name, value)| all.merge(name, value));
        all
    }
}

/// A copy with variables of its own, apart from those that it shares by reference.
pub(super) fn duplicate(closure: &Object) -> Object {
    let copy = |slot| {
        closure.modify_slot(slot, |value| match value.as_reference() {
            Some(reference) if reference.count() == 1 => Reference::new(reference.get()).into(),
            _ => value.clone(),
        })
    };
    Object::new(closure.class(), &(0..closure.slot_count()).map(copy).collect::<smallvec::SmallVec<[Value; 8]>>())
}

/// Closures made from the same named function or method are equal.
pub(super) fn are_equal(left: &Object, right: &Object) -> bool {
    let [left_context, right_context] = [left, right].map(|closure| closure.slot(closure_slot::CONTEXT));
    let function = function_of(left);
    !function.is(FunctionFlags::CLOSURE)
        && function == function_of(right)
        && left_context.payload() == right_context.payload()
}

fn or_initial(code: &Code, name: &Str, value: Value) -> Value {
    let initializes = |op: &&Op| {
        op.opcode == Opcode::InitializeStatic && op.a.slot().and_then(|slot| code.local_name(slot)) == Some(name)
    };
    match code.ops.iter().find(initializes).map(|op| op.c) {
        Some(Operand::Constant(index)) if value.is_undefined() => code.constants[index as usize].clone(),
        _ => value.or_null(),
    }
}

impl Function {
    /// Its static variables, as [`Object::closure_variables`] shows them.
    pub fn static_values(&self) -> Array {
        let Some(code) = self.code() else { return Array::new() };
        let variables = self.static_variables().into_iter();
        variables.map(|(name, value)| (name.clone(), or_initial(code, &name, value.into_dereferenced()))).collect()
    }
}

impl Object {
    /// A closure's captured and static variables. A static one that has not been reached is null, unless a literal initializes it.
    pub fn closure_variables(&self) -> Array {
        let function = function_of(self);
        let Body::Code(code) = &function.prototype.body else { return Array::new() };
        if !function.is(FunctionFlags::CLOSURE) {
            return function.static_values();
        }
        let captures = function.prototype.captures.iter().map(|capture| (&capture.name, capture.implicit));
        let names = captures.chain(code.static_names.iter().map(|name| (name, false)));
        let variables = names.zip(closure_slot::FIRST_CAPTURE..).filter_map(|((name, implicit), slot)| {
            let value = self.slot_as_element(slot);
            (!implicit || !value.is_undefined()).then(|| (name.clone(), or_initial(code, name, value)))
        });
        variables.collect()
    }
}

/// What dumps show.
pub(super) fn describe(closure: &Object) -> Array {
    let (function, context) = (function_of(closure), closure.slot(closure_slot::CONTEXT));
    let mut description = Array::new();
    let prototype = function.prototype;
    if function.is(FunctionFlags::CLOSURE) {
        description.insert_named("name", &function.name);
        description.insert_named("file", &prototype.file);
        description.insert_named("line", prototype.start_line);
    } else {
        description.insert_named("function", function.qualified_name());
    }
    let variables = closure.closure_variables();
    if !variables.is_empty() {
        description.insert_named("static", variables);
    }
    if context.as_object().is_some() {
        description.insert_named("this", context);
    }
    if !prototype.parameters.is_empty() {
        let parameters = prototype.parameters.iter().enumerate().map(|(position, parameter)| {
            let sigil: &[u8] = if parameter.passing == Passing::Value { b"$" } else { b"&$" };
            let need = if position < prototype.required_parameters { "<required>" } else { "<optional>" };
            (Str::concatenate(&[sigil, &parameter.name]), Value::from(need))
        });
        description.insert_named("parameter", parameters.collect::<Array>());
    }
    description
}

/// Why the closure cannot have this `$this` and scope.
fn binding_fault(closure: &Object, this: Option<&Object>, scope: Option<&'static Class>) -> Option<String> {
    let function = function_of(closure);
    let is_literal = function.is(FunctionFlags::CLOSURE);
    let has_this = closure.slot(closure_slot::CONTEXT).as_object().is_some();
    Some(match (this, function.scope, scope) {
        (Some(_), ..) if function.is_static() => "Cannot bind an instance to a static closure".into(),
        (Some(this), Some(owner), _) if !is_literal && !this.class().is_a(owner) => {
            format!("Cannot bind method {}() to object of class {}", function.qualified_name(), this.class())
        }
        (None, Some(_), _) if !is_literal && !function.is_static() => "Cannot unbind $this of method".into(),
        (None, ..) if is_literal && has_this && function.is(FunctionFlags::USES_THIS) => {
            "Cannot unbind $this of closure using $this".into()
        }
        (_, old, new) if old == new => return None,
        (.., Some(scope)) if scope.is(ClassFlags::INTERNAL) => {
            format!("Cannot bind closure to scope of internal class {scope}")
        }
        _ if is_literal => return None,
        (_, None, _) => "Cannot rebind scope of closure created from function".into(),
        _ => "Cannot rebind scope of closure created from method".into(),
    })
}

fn rebind(
    vm: &mut Vm,
    closure: &Object,
    this: Option<&Object>,
    scope: Option<&'static Class>,
) -> Result<Option<Object>> {
    if let Some(fault) = binding_fault(closure, this, scope) {
        warning!(vm, "{fault}, this will be an error in PHP 9")?;
        return Ok(None);
    }
    // `$this` needs some scope to live in.
    let scope = scope.or(this.and(Some(closure.class())));
    let copy = duplicate(closure);
    let function = function_of(closure);
    if function.scope != scope && function.is(FunctionFlags::CLOSURE) {
        copy.replace_slot(closure_slot::FUNCTION, vm.function_in_scope(function.prototype, scope).into());
    }
    copy.replace_slot(
        closure_slot::CONTEXT,
        this.map(Value::from).or(scope.map(Value::from)).unwrap_or(Value::UNDEFINED),
    );
    Ok(Some(copy))
}

#[builtin(name = "Closure::bind")]
fn bind(
    vm: &mut Vm,
    #[php("Closure")] closure: &Object,
    #[required] new_this: Option<&Object>,
    #[optional]
    #[php("object|string|null")]
    new_scope: Option<&Value>,
) -> Result<Option<Object>> {
    let scope = match new_scope.map(Value::view) {
        Some(View::Object(object)) => Some(object.class()),
        Some(View::String(name)) if name != "static" => match vm.load_class(name)? {
            None => return warning!(vm, "Class \"{name}\" not found").map(|()| None),
            class => class,
        },
        Some(View::Null) => None,
        _ => function_of(closure).scope,
    };
    rebind(vm, closure, new_this, scope)
}

#[builtin(name = "Closure::bindTo")]
fn bind_to(
    vm: &mut Vm,
    this: &Object,
    #[required] new_this: Option<&Object>,
    #[optional]
    #[php("object|string|null")]
    new_scope: Option<&Value>,
) -> Result<Option<Object>> {
    bind(vm, this, new_this, new_scope)
}

/// Calls a closure with the running builtin's variadic arguments, named ones included.
fn forward(vm: &mut Vm, closure: &Object, arguments: &[Value]) -> Result<Value> {
    let arguments = vm.with_named_arguments(arguments);
    vm.call_with_array(&Callable::closure(closure), &arguments)
}

#[builtin(name = "Closure::call")]
fn call(vm: &mut Vm, this: &Object, new_this: &Object, args: &[Value]) -> Result<Value> {
    let Some(bound) = rebind(vm, this, Some(new_this), Some(new_this.class()))? else { return Ok(Value::NULL) };
    if function_of(this).is(FunctionFlags::GENERATOR) {
        return forward(vm, &bound, args);
    }
    // The call has the closure's own variables, including static ones that it is the first to reach.
    let variables = closure_slot::FIRST_CAPTURE..this.slot_count();
    for slot in variables.clone() {
        bound.replace_slot(slot, this.slot(slot));
    }
    let result = forward(vm, &bound, args);
    for slot in variables.filter(|&slot| this.slot(slot).is_undefined()) {
        this.replace_slot(slot, bound.slot(slot));
    }
    result
}

#[builtin(name = "Closure::__invoke")]
fn invoke(vm: &mut Vm, this: &Object, args: &[Value]) -> Result<Value> {
    forward(vm, this, args)
}

#[builtin(name = "Closure::fromCallable")]
fn from_callable(vm: &mut Vm, callback: &Value) -> Result<Object> {
    match vm.resolve_callback(callback)? {
        Ok(callable) => vm.callable_to_closure(callable),
        Err(reason) => throw!(vm, TypeError, "Failed to create closure from callable: {reason}"),
    }
}

#[builtin(name = "Closure::getCurrent")]
fn get_current(vm: &mut Vm) -> Result<Object> {
    let caller = vm.frames().nth(1).filter(|frame| frame.function().is(FunctionFlags::CLOSURE));
    caller.and_then(|frame| frame.closure()).map_or_else(|| throw!(vm, Error, "Current function is not a closure"), Ok)
}
