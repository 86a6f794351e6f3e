//! `ReflectionParameter`.

use spoor_vm::compile::AttributeTarget;
use spoor_vm::prelude::*;
use spoor_vm::symbols::unrooted;
use spoor_vm::types::TypeFlags;
use spoor_vm::{ClassFlags, Initializer, Parameter, Passing, Tag};

use super::function::FunctionSubject;
use super::*;

classes!("parameter.php": "ReflectionParameter");

#[derive(Clone)]
pub struct ParameterSubject {
    pub owner: FunctionSubject,
    pub position: usize,
}

impl Subject for ParameterSubject {
    fn labels(&self) -> Vec<Str> {
        vec![self.parameter().name.clone()]
    }

    fn held(&self) -> Option<&Value> {
        self.owner.held()
    }
}

impl ParameterSubject {
    fn parameter(&self) -> &'static Parameter {
        &self.owner.prototype().parameters[self.position]
    }

    fn has_type(&self, name: &str) -> bool {
        self.parameter()
            .declared_type
            .as_ref()
            .is_some_and(|declared| declared.to_string().trim_start_matches('?') == name)
    }

    fn default(&self, vm: &mut Vm) -> Result<&'static Initializer> {
        let default = self.parameter().default.as_ref();
        default
            .map_or_else(|| throw!(vm, ReflectionException, "Internal error: Failed to retrieve the default value"), Ok)
    }
}

queries! { it: ParameterSubject;
    get_name "ReflectionParameter::getName" => &it.parameter().name,
    get_position "ReflectionParameter::getPosition" => it.position,
    is_passed_by_reference "ReflectionParameter::isPassedByReference" => it.parameter().passing != Passing::Value,
    can_be_passed_by_value "ReflectionParameter::canBePassedByValue" => it.parameter().passing != Passing::Reference,
    has_type "ReflectionParameter::hasType" => it.parameter().declared_type.is_some(),
    is_array "ReflectionParameter::isArray" => it.has_type("array"),
    is_callable "ReflectionParameter::isCallable" => it.has_type("callable"),
    allows_null "ReflectionParameter::allowsNull" =>
        it.parameter().declared_type.as_ref().is_none_or(|declared| declared.tags.has(Tag::Null)),
    is_optional "ReflectionParameter::isOptional" => it.position >= it.owner.prototype().required_parameters,
    has_default "ReflectionParameter::isDefaultValueAvailable" => it.parameter().default.is_some(),
    is_variadic "ReflectionParameter::isVariadic" => it.parameter().variadic,
    is_promoted "ReflectionParameter::isPromoted" => it.parameter().promoted,
    to_string "ReflectionParameter::__toString" => description::of_parameter(it.owner.prototype(), it.position),
}

fn find_owner(vm: &mut Vm, function: &Value) -> Result<FunctionSubject> {
    match function.view() {
        View::String(name) => FunctionSubject::named(vm, name),
        View::Object(closure) if closure.class().is(ClassFlags::CLOSURE) => Ok(FunctionSubject::closure(closure)),
        View::Object(object) => method::find(vm, object.class(), function, &"__invoke".into()),
        View::Array(pair) => {
            let Some((owner, name)) = pair.get(0).zip(pair.get(1)) else {
                return throw!(
                    vm,
                    ReflectionException,
                    "Expected array($object, $method) or array($classname, $method)"
                );
            };
            let (class, name) = (class_of(vm, &owner, 0)?, vm.to_string(&name)?);
            method::find(vm, class, &owner, &name)
        }
        _ => {
            let expected = "a string, an array(class, method), or a callable object";
            argument_error!(vm, ReflectionException, 1, "must be {expected}, {} given", function.value_name())
        }
    }
}

#[builtin(name = "ReflectionParameter::__construct")]
fn construct(vm: &mut Vm, this: &Object, function: &Value, #[php("string|int")] which: &Value) -> Result {
    let owner = find_owner(vm, function)?;
    let parameters = &owner.prototype().parameters;
    let (position, means) = match which.as_int() {
        Some(..0) => return argument_error!(vm, ValueError, 2, "must be greater than or equal to 0"),
        Some(position) => (Some(position as usize).filter(|&position| position < parameters.len()), "offset"),
        None => (parameters.iter().position(|parameter| Some(&parameter.name) == which.as_string()), "name"),
    };
    let Some(position) = position else {
        return throw!(vm, ReflectionException, "The parameter specified by its {means} could not be found");
    };
    ParameterSubject { owner, position }.store_in(this);
    Ok(())
}

#[builtin(name = "ReflectionParameter::getDeclaringFunction")]
fn get_declaring_function(vm: &mut Vm, this: &Object) -> Result<Object> {
    Ok(FunctionSubject { class: None, ..ParameterSubject::of(vm, this)?.owner }.reflect(vm))
}

#[builtin(name = "ReflectionParameter::getType")]
fn get_type(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    Ok(ParameterSubject::of(vm, this)?.parameter().declared_type.as_ref().map(|declared| types::reflect(vm, declared)))
}

#[builtin(name = "ReflectionParameter::getClass")]
fn get_class(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    let subject = ParameterSubject::of(vm, this)?;
    let Some(declared) = &subject.parameter().declared_type else { return Ok(None) };
    let name = match declared.classes.iter().flatten().next() {
        Some(first) => first.name.clone(),
        None if declared.flags.contains(TypeFlags::ITERABLE) => "Traversable".into(),
        None => return Ok(None),
    };
    let problem = match (&*name.lowercase(), subject.owner.function.scope) {
        (b"self", Some(scope)) | (b"parent", Some(&spoor_vm::Class { parent: Some(scope), .. })) => {
            return Ok(Some(class::reflect(vm, scope)));
        }
        (b"self" | b"parent", None) => "but function is not a class member",
        (b"parent", _) => "although class does not have a parent",
        _ => return class_named(vm, &name, 0).map(|found| Some(class::reflect(vm, found))),
    };
    throw!(vm, ReflectionException, "Parameter uses \"{name}\" as type {problem}")
}

#[builtin(name = "ReflectionParameter::getDefaultValue")]
fn get_default_value(vm: &mut Vm, this: &Object) -> Result<Value> {
    let subject = ParameterSubject::of(vm, this)?;
    subject.default(vm).and_then(|default| vm.evaluate(default, subject.owner.function.scope))
}

#[builtin(name = "ReflectionParameter::isDefaultValueConstant")]
fn is_default_value_constant(vm: &mut Vm, this: &Object) -> Result<bool> {
    Ok(get_default_value_constant_name(vm, this)?.is_some())
}

#[builtin(name = "ReflectionParameter::getDefaultValueConstantName")]
fn get_default_value_constant_name(vm: &mut Vm, this: &Object) -> Result<Option<Str>> {
    let Initializer::Code(_, source) = ParameterSubject::of(vm, this)?.default(vm)? else { return Ok(None) };
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | b':' | 0x80..);
    Ok((source.iter().all(is_in_name) && !source.ends_with(b"::class")).then(|| Str::new(unrooted(source))))
}

#[builtin(name = "ReflectionParameter::getAttributes")]
fn get_attributes(vm: &mut Vm, this: &Object, name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
    let subject = ParameterSubject::of(vm, this)?;
    subject.owner.site(AttributeTarget::PARAMETER).reflect(vm, &subject.parameter().attributes, name, flags)
}
