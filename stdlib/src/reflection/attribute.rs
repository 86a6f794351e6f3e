//! `ReflectionAttribute`.

use spoor_vm::compile::AttributeTarget;
use spoor_vm::prelude::*;
use spoor_vm::symbols::unrooted;
use spoor_vm::{Attribute, Class, Modifiers};

use super::{Subject, description, list};

classes!("attribute.php": "ReflectionAttribute");

const IS_INSTANCEOF: i64 = 2;
const IS_REPEATABLE: i64 = 128;

/// Where attributes stand.
#[derive(Clone, Copy)]
pub struct Site {
    pub target: AttributeTarget,
    pub scope: Option<&'static Class>,
}

#[derive(Clone)]
struct Applied {
    attribute: Attribute,
    site: Site,
    is_repeated: bool,
}

impl Subject for Applied {
    fn labels(&self) -> Vec<Str> {
        vec![self.attribute.name.clone()]
    }
}

impl Site {
    /// What `getAttributes` returns.
    pub fn reflect(self, vm: &mut Vm, attributes: &[Attribute], name: Option<&Str>, flags: i64) -> Result<Array> {
        if flags & !IS_INSTANCEOF != 0 {
            return argument_error!(vm, ValueError, 2, "must be a valid attribute filter flag");
        }
        let base = name.filter(|_| flags == IS_INSTANCEOF).map(|name| vm.require_class(name)).transpose()?;
        let mut chosen = Vec::new();
        for attribute in attributes {
            let is_wanted = match base {
                Some(base) => vm.load_class(&attribute.name)?.is_some_and(|class| class.is_a(base)),
                None => name.is_none_or(|name| attribute.name.eq_ignore_ascii_case(unrooted(name))),
            };
            if is_wanted {
                // The reflector may outlive the closure that the attribute stands on.
                for (_, argument) in &attribute.arguments {
                    if let spoor_vm::Initializer::Code(code, _) = argument {
                        code.pin();
                    }
                }
                let namesakes = attributes.iter().filter(|other| other.name.eq_ignore_ascii_case(&attribute.name));
                chosen.push(Applied { attribute: attribute.clone(), site: self, is_repeated: namesakes.count() > 1 });
            }
        }
        Ok(list(chosen.into_iter().map(|applied| applied.reflect_as(vm, "ReflectionAttribute"))))
    }
}

queries! { it: Applied;
    get_name "ReflectionAttribute::getName" => it.attribute.name,
    get_target "ReflectionAttribute::getTarget" => i64::from(it.site.target.bits()),
    is_repeated "ReflectionAttribute::isRepeated" => it.is_repeated,
    to_string "ReflectionAttribute::__toString" => description::of_attribute(&it.attribute),
}

#[builtin(name = "ReflectionAttribute::getArguments")]
fn get_arguments(vm: &mut Vm, this: &Object) -> Result<Array> {
    let Applied { attribute, site, .. } = Applied::of(vm, this)?;
    let mut arguments = Array::new();
    for (name, initializer) in &attribute.arguments {
        let value = vm.evaluate(initializer, site.scope)?;
        match name {
            Some(name) => drop(arguments.insert(name, value)),
            None => drop(arguments.push(value)),
        }
    }
    Ok(arguments)
}

/// The targets that an attribute class allows, and whether it may be repeated.
fn declared_flags(vm: &mut Vm, class: &'static Class) -> Result<i64> {
    let all_targets = i64::from(AttributeTarget::all().bits());
    let Some(marker) = Attribute::find(&class.declaration.attributes, "Attribute") else {
        return throw!(vm, Error, "Attempting to use non-attribute class \"{class}\" as attribute");
    };
    let Some((_, initializer)) = marker.arguments.first() else { return Ok(all_targets) };
    let flags = vm.evaluate(initializer, Some(class))?;
    match flags.as_int() {
        Some(flags) if flags & !(all_targets | IS_REPEATABLE) == 0 => Ok(flags),
        Some(_) => throw!(vm, Error, "Invalid attribute flags specified"),
        None => {
            let given = flags.value_name();
            throw!(vm, Error, "Attribute::__construct(): Argument #1 ($flags) must be of type int, {given} given")
        }
    }
}

#[builtin(name = "ReflectionAttribute::newInstance")]
fn new_instance(vm: &mut Vm, this: &Object) -> Result<Object> {
    let Applied { attribute, site: Site { target, scope }, is_repeated } = Applied::of(vm, this)?;
    let name = &attribute.name;
    let Some(class) = vm.load_class(name)? else { return throw!(vm, Error, "Attribute class \"{name}\" not found") };
    let flags = declared_flags(vm, class)?;
    let allowed = AttributeTarget::from_bits_truncate(flags as u8);
    if !allowed.contains(target) {
        return throw!(vm, Error, "Attribute \"{name}\" cannot target {target} (allowed targets: {allowed})");
    }
    if is_repeated && flags & IS_REPEATABLE == 0 {
        return throw!(vm, Error, "Attribute \"{name}\" must not be repeated");
    }
    let decorated = scope.filter(|_| target == AttributeTarget::CLASS);
    if let Some(objection) = decorated.and_then(|decorated| attribute.objection_to(decorated.declaration)) {
        return Err(vm.throw("Error", objection));
    }
    let (arguments, object) = (get_arguments(vm, this)?, vm.instantiate(class)?);
    match class.members().magic.constructor {
        Some(constructor) if !constructor.modifiers.has(Modifiers::PUBLIC) => {
            throw!(vm, Error, "Attribute constructor of class {class} must be public")
        }
        Some(constructor) => vm.call_with_array(&Callable::method(constructor, &object), &arguments).map(|_| object),
        None if arguments.is_empty() => Ok(object),
        None => throw!(vm, Error, "Attribute class {class} does not have a constructor, cannot pass arguments"),
    }
}
