//! Calls to a parent's property hook. Where the parent has none, they reach the slot itself.

use std::collections::HashMap;

use crate::builtin::support;
use crate::heap::lasting;
use crate::{
    Accessor, Body, Builtin, Callable, Class, Function, FunctionFlags, Modifiers, Object, Parameter, Property,
    Prototype, Result, Str, Value, Vm,
};

/// By property, and whether it sets.
#[derive(Default)]
struct ImplicitHooks(HashMap<(*const Property, bool), &'static Function>);

static IMPLICIT_HOOK: Builtin = Builtin::unlisted("{hook}", access_slot);

fn access_slot(vm: &mut Vm, arguments: &[Value]) -> Result<Value> {
    let context = support::context(vm)?;
    let this = support::this(vm, &context)?.clone();
    let hook = &vm.running_function().expect("it has a frame").prototype;
    let (class, expected) = (this.class(), hook.parameters.len());
    if arguments.len() != expected {
        let (name, plural, given) = (vm.builtin_name(), if expected == 1 { "" } else { "s" }, arguments.len());
        return throw!(vm, ArgumentCountError, "{name}() expects exactly {expected} argument{plural}, {given} given");
    }
    let name = hook.hooked_property.clone().unwrap_or_default();
    let property = class.members().properties[&name];
    match (property.slot(), arguments.first()) {
        (Some(slot), Some(value)) => {
            let accessor = Accessor { scope: Some(property.class), ..vm.accessor() };
            vm.write_slot(&this, property, slot, value.clone(), accessor)
        }
        (Some(slot), None) if this.slot(slot).is_undefined() => vm.refuse_uninitialized(property),
        (Some(slot), None) => Ok(this.slot(slot).into_dereferenced()),
        (None, Some(_)) => throw!(vm, Error, "Must not write to virtual property {class}::${name}"),
        (None, None) => throw!(vm, Error, "Must not read from virtual property {class}::${name}"),
    }
}

impl Vm {
    fn implicit_hook(&mut self, property: &'static Property, is_set: bool) -> &'static Function {
        self.state::<ImplicitHooks>().0.entry((property, is_set)).or_insert_with(|| {
            let value = is_set.then(|| Parameter { name: "value".into(), ..Parameter::default() });
            let prototype = Prototype {
                name: Str::concatenate(&[b"$", &property.name, if is_set { b"::set" } else { b"::get" }]),
                flags: FunctionFlags::INTERNAL,
                modifiers: Modifiers::PUBLIC,
                parameters: value.into_iter().collect(),
                required_parameters: is_set.into(),
                hooked_property: Some(property.name.clone()),
                body: Body::Native(&IMPLICIT_HOOK),
                ..Prototype::default()
            };
            Function::new(lasting(prototype), Some(property.class))
        })
    }

    /// `parent::$name::get(..)` or `::set(..)` on `$this`, in a hook of `scope`.
    pub fn resolve_parent_hook(
        &mut self,
        scope: &'static Class,
        name: &Str,
        is_set: bool,
        this: &Object,
    ) -> Result<Callable> {
        let Some(parent) = scope.parent else {
            return throw!(self, Error, "Cannot use \"parent\" when current class scope has no parent");
        };
        let Some(&property) = parent.members().properties.get(name) else {
            return throw!(self, Error, "Undefined property {parent}::${name}");
        };
        if property.modifiers.has(Modifiers::PRIVATE) {
            return self.deny_property(parent, Some(property));
        }
        let hook = match if is_set { property.set_hook } else { property.get_hook } {
            Some(hook) if hook.modifiers.has(Modifiers::ABSTRACT) => {
                return throw!(self, Error, "Cannot call abstract method {}()", hook.qualified_name());
            }
            Some(hook) => hook,
            None => self.implicit_hook(property, is_set),
        };
        Ok(Callable::method(hook, this))
    }
}
