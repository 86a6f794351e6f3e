//! The Reflection extension. Each reflector holds a [`Subject`], which points into the engine's own tables.

/// Defines methods that take no arguments and only look at a reflector's subject.
macro_rules! queries {
    ($subject:ident: $kind:ty; $($function:ident $($name:literal)|+ => $answer:expr,)+) => {
        $(queries!(@one $subject, $kind, $function, $answer, $($name),+);)+
    };
    (@one $subject:ident, $kind:ty, $function:ident, $answer:expr, $name:literal $(, $alias:literal)*) => {
        #[builtin(name = $name $(, alias = $alias)*)]
        fn $function(vm: &mut Vm, this: &Object) -> Result<Value> {
            <$kind>::of(vm, this).map(|$subject| Value::from($answer))
        }
    };
}

mod attribute;
mod class;
mod class_members;
mod constant;
mod description;
mod extension;
mod function;
mod method;
mod parameter;
mod property;
mod running;
mod types;

use std::cell::RefCell;

use spoor_vm::prelude::*;
use spoor_vm::symbols::unqualified;
use spoor_vm::{Class, Modifiers, Native};

classes!("base.php": "Reflection", "Reflector", "ReflectionException");

/// What a reflector describes.
trait Subject: Clone + 'static {
    /// The reflector's public properties: `name`, and perhaps `class`.
    fn labels(&self) -> Vec<Str> {
        Vec::new()
    }

    /// The value that it keeps alive, if any.
    fn held(&self) -> Option<&Value> {
        None
    }

    fn of(vm: &mut Vm, reflector: &Object) -> Result<Self> {
        match reflector.native::<Holder<Self>>().and_then(|holder| holder.0.borrow().clone()) {
            Some(subject) => Ok(subject),
            None => throw!(vm, Error, "Internal error: Failed to retrieve the reflection object"),
        }
    }

    fn store_in(self, reflector: &Object) {
        for (slot, label) in self.labels().into_iter().enumerate() {
            reflector.rebind_slot(reflector.class().members().slots[slot], slot, label.into());
        }
        reflector.attach(Box::new(Holder::<Self>(RefCell::new(None))));
        if let Some(holder) = reflector.native::<Holder<Self>>() {
            holder.0.replace(Some(self));
        }
    }

    fn reflect_as(self, vm: &mut Vm, class: &str) -> Object {
        let class = vm.builtin_class(class);
        let reflector = Object::new(class, &[Value::NULL, Value::NULL][..class.members().slots.len()]);
        self.store_in(&reflector);
        reflector
    }
}

struct Holder<Held>(RefCell<Option<Held>>);

impl<Held: Subject> Native for Holder<Held> {
    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        self.0.borrow().iter().filter_map(Subject::held).for_each(visit);
    }

    fn clear(&self) {
        self.0.take();
    }
}

fn or_false(value: Option<impl Into<Value>>) -> Value {
    value.map_or(Value::FALSE, Into::into)
}

fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Array {
    items.into_iter().map(Into::<Value>::into).collect()
}

fn short_name(name: &[u8]) -> Str {
    Str::new(unqualified(name))
}

fn namespace_name(name: &[u8]) -> Str {
    Str::new(&name[..(name.len() - unqualified(name).len()).saturating_sub(1)])
}

fn class_named(vm: &mut Vm, name: &Str, code: i64) -> Result<&'static Class> {
    match vm.load_class(name)? {
        Some(class) => Ok(class),
        None => {
            let message = Str::message(format_args!("Class \"{name}\" does not exist"));
            Err(vm.throw_with_code("ReflectionException", message, code))
        }
    }
}

/// The class of an object, or the one that a string names.
fn class_of(vm: &mut Vm, object_or_name: &Value, code: i64) -> Result<&'static Class> {
    match object_or_name.as_object() {
        Some(object) => Ok(object.class()),
        None => vm.to_string(object_or_name).and_then(|name| class_named(vm, &name, code)),
    }
}

/// All that the running method was given for its variadic parameter.
fn with_named_arguments(vm: &mut Vm, positional: &[Value]) -> Array {
    let mut arguments = list(positional.iter().cloned());
    for (name, value) in vm.take_named_arguments().iter().flat_map(Array::entries) {
        arguments.insert(name, value);
    }
    arguments
}

const VIRTUAL: i64 = 1 << 9;
const READONLY_CLASS: i64 = 1 << 16;

#[builtin(name = "Reflection::getModifierNames")]
fn get_modifier_names(modifiers: i64) -> Array {
    let bits = |modifier: Modifiers| i64::from(modifier.bits());
    let is_only = |group, modifier| modifiers & bits(group) == bits(modifier);
    let names = [
        (modifiers & bits(Modifiers::ABSTRACT) != 0, "abstract"),
        (modifiers & bits(Modifiers::FINAL) != 0, "final"),
        (modifiers & VIRTUAL != 0, "virtual"),
        (is_only(Modifiers::VISIBILITY, Modifiers::PUBLIC), "public"),
        (is_only(Modifiers::VISIBILITY, Modifiers::PROTECTED), "protected"),
        (is_only(Modifiers::VISIBILITY, Modifiers::PRIVATE), "private"),
        (is_only(Modifiers::SET_VISIBILITY, Modifiers::PROTECTED_SET), "protected(set)"),
        (is_only(Modifiers::SET_VISIBILITY, Modifiers::PRIVATE_SET), "private(set)"),
        (modifiers & bits(Modifiers::STATIC) != 0, "static"),
        (modifiers & (bits(Modifiers::READONLY) | READONLY_CLASS) != 0, "readonly"),
    ];
    list(names.into_iter().filter(|&(is_present, _)| is_present).map(|(_, name)| name))
}
