//! `ReflectionFunctionAbstract` and `ReflectionFunction`.

use spoor_vm::builtin::find_function_source;
use spoor_vm::compile::AttributeTarget;
use spoor_vm::prelude::*;
use spoor_vm::symbols::unrooted;
use spoor_vm::{Body, Class, Function, FunctionFlags, Prototype, Type, closure_slot};

use super::attribute::Site;
use super::parameter::ParameterSubject;
use super::*;

classes!("function.php": "ReflectionFunctionAbstract", "ReflectionFunction", "ReflectionMethod");

#[derive(Clone)]
pub struct FunctionSubject {
    pub function: &'static Function,
    /// For a `ReflectionMethod`, the class in which the method was looked up.
    pub class: Option<&'static Class>,
    /// Null if it was not found through one.
    pub closure: Value,
}

impl Subject for FunctionSubject {
    fn labels(&self) -> Vec<Str> {
        let owner = self.class.and(self.function.scope).map(|scope| scope.name.clone());
        std::iter::once(self.function.name.clone()).chain(owner).collect()
    }

    fn held(&self) -> Option<&Value> {
        Some(&self.closure)
    }
}

impl FunctionSubject {
    pub fn method(class: &'static Class, function: &'static Function) -> FunctionSubject {
        FunctionSubject { function, class: Some(class), closure: Value::NULL }
    }

    pub fn closure(closure: &Object) -> FunctionSubject {
        let function = Callable::closure(closure).target().expect("every closure has a function");
        FunctionSubject { function, class: None, closure: closure.into() }
    }

    pub fn named(vm: &mut Vm, name: &Str) -> Result<FunctionSubject> {
        match vm.find_function(unrooted(name)) {
            Some(function) => Ok(FunctionSubject { function, class: None, closure: Value::NULL }),
            None => throw!(vm, ReflectionException, "Function {name}() does not exist"),
        }
    }

    /// As a method if it has a class.
    pub fn reflect(self, vm: &mut Vm) -> Object {
        let class = self.class.or(self.function.scope);
        FunctionSubject { class, ..self }
            .reflect_as(vm, if class.is_some() { "ReflectionMethod" } else { "ReflectionFunction" })
    }

    pub fn prototype(&self) -> &'static Prototype {
        self.function.prototype
    }

    /// Its prototype, if a program wrote that.
    pub fn source(&self) -> Option<&'static Prototype> {
        Some(self.prototype())
            .filter(|prototype| !prototype.is(FunctionFlags::INTERNAL) && !self.is_closure_invocation())
    }

    pub fn is_closure_invocation(&self) -> bool {
        self.function.scope.is_some_and(|scope| scope.is(spoor_vm::ClassFlags::CLOSURE))
            && self.function.name == *"__invoke"
    }

    pub fn extension(&self) -> Option<&'static str> {
        match (&self.prototype().body, self.function.scope) {
            _ if self.source().is_some() || self.is_closure_invocation() => None,
            (_, Some(class)) => class::extension_of(class),
            (Body::Native(builtin), _) => Some(builtin.origin.extension()),
            _ => find_function_source(&self.function.name).map(|source| source.origin.extension()),
        }
    }

    /// Where its attributes and those of its parameters are evaluated.
    pub fn site(&self, target: AttributeTarget) -> Site {
        Site { target, scope: self.function.scope }
    }

    fn is_anonymous(&self) -> bool {
        self.function.is(FunctionFlags::CLOSURE) && !self.is_closure_invocation()
    }

    fn namespace(&self) -> Str {
        if self.is_anonymous() { Str::default() } else { namespace_name(&self.function.name) }
    }

    fn return_type(&self, is_tentative: bool) -> Option<&'static Type> {
        let prototype = self.prototype();
        prototype.return_type.as_ref().filter(|_| prototype.is(FunctionFlags::TENTATIVE_RETURN_TYPE) == is_tentative)
    }

    fn context(&self) -> Value {
        self.closure.as_object().map(|closure| closure.slot(closure_slot::CONTEXT)).into()
    }

    pub fn variables(&self) -> Array {
        match self.closure.as_object() {
            _ if self.source().is_none() => Array::new(),
            Some(closure) => closure.closure_variables(),
            None => self.function.static_values(),
        }
    }

    fn used_variables(&self) -> Array {
        let (variables, captures) = (self.variables(), &self.prototype().captures);
        let is_captured = |key: KeyRef<'_>| captures.iter().any(|capture| key == KeyRef::String(&capture.name));
        variables.entries().filter(|&(key, _)| is_captured(key)).collect()
    }

    fn callable(&self) -> Callable {
        self.closure.as_object().map_or_else(|| Callable::function(self.function), Callable::closure)
    }
}

queries! { it: FunctionSubject;
    get_name "ReflectionFunctionAbstract::getName" => &it.function.name,
    get_short_name "ReflectionFunctionAbstract::getShortName" =>
        if it.is_anonymous() { it.function.name.clone() } else { short_name(&it.function.name) },
    get_namespace_name "ReflectionFunctionAbstract::getNamespaceName" => it.namespace(),
    in_namespace "ReflectionFunctionAbstract::inNamespace" => !it.namespace().is_empty(),
    is_closure "ReflectionFunctionAbstract::isClosure" =>
        it.closure.as_object().is_some() && !it.is_closure_invocation(),
    is_anonymous "ReflectionFunction::isAnonymous" => it.is_anonymous(),
    is_deprecated "ReflectionFunctionAbstract::isDeprecated" => it.function.is(FunctionFlags::DEPRECATED),
    is_internal "ReflectionFunctionAbstract::isInternal" => it.source().is_none(),
    is_user_defined "ReflectionFunctionAbstract::isUserDefined" => it.source().is_some(),
    is_generator "ReflectionFunctionAbstract::isGenerator" =>
        it.source().is_some_and(|source| source.is(FunctionFlags::GENERATOR)),
    is_variadic "ReflectionFunctionAbstract::isVariadic" => it.prototype().variadic().is_some(),
    is_static "ReflectionFunctionAbstract::isStatic" => it.function.is_static(),
    returns_reference "ReflectionFunctionAbstract::returnsReference" =>
        it.function.is(FunctionFlags::RETURNS_REFERENCE),
    get_closure_this "ReflectionFunctionAbstract::getClosureThis" => it.context().into_object(),
    get_used_variables "ReflectionFunctionAbstract::getClosureUsedVariables" => it.used_variables(),
    get_static_variables "ReflectionFunctionAbstract::getStaticVariables" => it.variables(),
    get_doc_comment "ReflectionFunctionAbstract::getDocComment" => or_false(it.prototype().doc_comment.as_ref()),
    get_file_name "ReflectionFunctionAbstract::getFileName" => or_false(it.source().map(|source| &source.file)),
    get_start_line "ReflectionFunctionAbstract::getStartLine" => or_false(it.source().map(|source| source.start_line)),
    get_end_line "ReflectionFunctionAbstract::getEndLine" => or_false(it.source().map(|source| source.end_line)),
    get_extension_name "ReflectionFunctionAbstract::getExtensionName" => or_false(it.extension()),
    count_parameters "ReflectionFunctionAbstract::getNumberOfParameters" => it.prototype().parameters.len(),
    count_required "ReflectionFunctionAbstract::getNumberOfRequiredParameters" => it.prototype().required_parameters,
    has_return_type "ReflectionFunctionAbstract::hasReturnType" => it.return_type(false).is_some(),
    has_tentative_return_type "ReflectionFunctionAbstract::hasTentativeReturnType" => it.return_type(true).is_some(),
    to_string "ReflectionFunction::__toString" | "ReflectionMethod::__toString" => description::of_function(&it, ""),
}

/// A disabled function does not exist at all.
#[builtin(name = "ReflectionFunction::isDisabled")]
fn is_disabled() -> bool {
    false
}

#[builtin(name = "ReflectionFunction::__construct")]
fn construct(vm: &mut Vm, this: &Object, #[php("Closure|string")] function: &Value) -> Result {
    let subject = match function.as_object() {
        Some(closure) => FunctionSubject::closure(closure),
        None => vm.to_string(function).and_then(|name| FunctionSubject::named(vm, &name))?,
    };
    subject.store_in(this);
    Ok(())
}

#[builtin(name = "ReflectionFunctionAbstract::getClosureScopeClass")]
fn get_closure_scope_class(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    let subject = FunctionSubject::of(vm, this)?;
    let dummy_scope = subject.context().into_object().map(|_| vm.builtin_class("Closure"));
    Ok(subject.closure.as_object().and(subject.function.scope.or(dummy_scope)).map(|scope| class::reflect(vm, scope)))
}

#[builtin(name = "ReflectionFunctionAbstract::getClosureCalledClass")]
fn get_closure_called_class(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    let context = FunctionSubject::of(vm, this)?.context();
    match context.as_class().or(context.as_object().map(Object::class)) {
        Some(called) => Ok(Some(class::reflect(vm, called))),
        None => get_closure_scope_class(vm, this),
    }
}

#[builtin(name = "ReflectionFunctionAbstract::getExtension")]
fn get_extension(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    FunctionSubject::of(vm, this).map(|subject| extension::reflect(vm, subject.extension()))
}

#[builtin(name = "ReflectionFunctionAbstract::getParameters")]
fn get_parameters(vm: &mut Vm, this: &Object) -> Result<Array> {
    let owner = FunctionSubject::of(vm, this)?;
    let parameters =
        (0..owner.prototype().parameters.len()).map(|position| ParameterSubject { owner: owner.clone(), position });
    Ok(list(parameters.map(|parameter| parameter.reflect_as(vm, "ReflectionParameter"))))
}

#[builtin(name = "ReflectionFunctionAbstract::getReturnType")]
fn get_return_type(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    Ok(FunctionSubject::of(vm, this)?.return_type(false).map(|declared| types::reflect(vm, declared)))
}

#[builtin(name = "ReflectionFunctionAbstract::getTentativeReturnType")]
fn get_tentative_return_type(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    Ok(FunctionSubject::of(vm, this)?.return_type(true).map(|declared| types::reflect(vm, declared)))
}

#[builtin(name = "ReflectionFunctionAbstract::getAttributes")]
fn get_attributes(vm: &mut Vm, this: &Object, name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
    let subject = FunctionSubject::of(vm, this)?;
    let is_method = subject.function.scope.is_some() && !subject.is_anonymous();
    let target = if is_method { AttributeTarget::METHOD } else { AttributeTarget::FUNCTION };
    subject.site(target).reflect(vm, &subject.prototype().attributes, name, flags)
}

#[builtin(name = "ReflectionFunction::invoke")]
fn invoke(vm: &mut Vm, this: &Object, arguments: &[Value]) -> Result<Value> {
    let arguments = with_named_arguments(vm, arguments);
    invoke_with_array(vm, this, &arguments)
}

#[builtin(name = "ReflectionFunction::invokeArgs")]
fn invoke_with_array(vm: &mut Vm, this: &Object, #[default([])] arguments: &Array) -> Result<Value> {
    FunctionSubject::of(vm, this).and_then(|subject| vm.call_with_array(&subject.callable(), arguments))
}

#[builtin(name = "ReflectionFunction::getClosure")]
fn get_closure(vm: &mut Vm, this: &Object) -> Result<Object> {
    FunctionSubject::of(vm, this).and_then(|subject| vm.callable_to_closure(subject.callable()))
}
