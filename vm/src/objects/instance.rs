//! An object's life: it is made, perhaps cloned, and destroyed.

use super::property::Reinitialized;
use super::visibility::{ScopeName, visibility_name};
use crate::{
    Accessor, Array, Class, ClassFlags, ClassKind, Function, Initializer, KeyRef, Modifiers, Object, ObjectFlags,
    Property, Result, Tag, Value, Vm, builtin,
};

impl Vm {
    /// Refuses what is abstract, evaluates defaults, gives a throwable its trace. Runs no constructor.
    pub fn instantiate(&mut self, class: &'static Class) -> Result<Object> {
        let defaults = match class.defaults.get() {
            Some(defaults) => defaults,
            None => self.first_defaults(class)?,
        };
        if !class.is(ClassFlags::THROWABLE) {
            return Ok(Object::new(class, defaults));
        }
        self.unless_speculating()?;
        let exception = Object::new(class, defaults);
        self.record_origin(&exception);
        Ok(exception)
    }

    #[cold]
    fn first_defaults(&mut self, class: &'static Class) -> Result<&'static [Value]> {
        match class.kind {
            ClassKind::Interface => return throw!(self, Error, "Cannot instantiate interface {class}"),
            ClassKind::Trait => return throw!(self, Error, "Cannot instantiate trait {class}"),
            ClassKind::Enum => return throw!(self, Error, "Cannot instantiate enum {class}"),
            ClassKind::Class if class.modifiers.has(Modifiers::ABSTRACT) => {
                return throw!(self, Error, "Cannot instantiate abstract class {class}");
            }
            ClassKind::Class if class.is(ClassFlags::CLOSURE) => {
                return throw!(self, Error, "Instantiation of class Closure is not allowed");
            }
            ClassKind::Class if class.is(ClassFlags::GENERATOR) => return self.refuse_reserved_class(class),
            ClassKind::Class => {}
        }
        self.evaluate_constants(class)?;
        let slots = class.members().slots.iter();
        let defaults = slots.map(|property| self.property_default(property)).collect::<Result<_>>()?;
        self.initialize_static_properties(class)?;
        Ok(class.defaults.get_or_init(|| defaults))
    }

    pub(super) fn refuse_reserved_class<T>(&mut self, class: &Class) -> Result<T> {
        throw!(self, Error, "The \"{class}\" class is reserved for internal use and cannot be manually instantiated")
    }

    /// Undefined if the property starts uninitialized.
    pub fn property_default(&mut self, property: &'static Property) -> Result<Value> {
        let value = match &property.default {
            None if property.declared_type.is_some() => return Ok(Value::UNDEFINED),
            None => return Ok(Value::NULL),
            Some(Initializer::Value(value)) => value.clone(),
            Some(initializer) => self.evaluate(initializer, Some(property.class))?,
        };
        match &property.declared_type {
            Some(declared) if !declared.tags.has(value.tag()) => self.check_property(property, value, true),
            _ => Ok(value),
        }
    }

    /// The constructor, if there is one; an error if `scope` may not call it.
    pub fn constructor(
        &mut self,
        class: &'static Class,
        scope: Option<&'static Class>,
    ) -> Result<Option<&'static Function>> {
        match class.members().magic.constructor {
            Some(method) if !method.is_visible_from(scope) => {
                let visibility = visibility_name(method.modifiers);
                throw!(self, Error, "Call to {visibility} {}() from {}", method.qualified_name(), ScopeName(scope))
            }
            constructor => Ok(constructor),
        }
    }

    /// `clone $value`, with any properties to set.
    pub fn clone_object(&mut self, value: &Value, with: Option<&Array>, accessor: Accessor) -> Result<Object> {
        let Some(original) = value.as_object() else {
            let given = value.value_name();
            return throw!(self, TypeError, "clone(): Argument #1 ($object) must be of type object, {given} given");
        };
        let class = original.class();
        if class.is(ClassFlags::NOT_CLONEABLE | ClassFlags::THROWABLE | ClassFlags::GENERATOR)
            || class.kind == ClassKind::Enum
        {
            return throw!(self, Error, "Trying to clone an uncloneable object of class {class}");
        }
        if class.is(ClassFlags::CLOSURE) {
            return Ok(super::closure::duplicate(original));
        }
        let method = class.members().magic.clone;
        if let Some(method) = method.filter(|method| !method.is_visible_from(accessor.scope)) {
            return self.deny_method(method, b"__clone", accessor.scope);
        }
        let with = with.filter(|properties| !properties.is_empty());
        if method.is_some() || with.is_some() {
            self.unless_speculating()?;
        }
        let copy = shallow_copy(self, original);
        if let Some(method) = method {
            self.reinitializing(&copy, |vm| vm.call_method(method, &copy, &[]).map(drop))?;
        }
        if let Some(properties) = with {
            self.reinitializing(&copy, |vm| vm.update_clone(&copy, properties, accessor))?;
        }
        Ok(copy)
    }

    /// Lets `action` set each readonly property once more.
    fn reinitializing(&mut self, object: &Object, action: impl FnOnce(&mut Vm) -> Result) -> Result {
        object.set_flag(ObjectFlags::BEING_CLONED, true);
        let result = action(self);
        object.set_flag(ObjectFlags::BEING_CLONED, false);
        self.state::<Reinitialized>().0.retain(|&(id, _)| id != object.id());
        result
    }

    fn update_clone(&mut self, copy: &Object, properties: &Array, accessor: Accessor) -> Result {
        for (key, value) in properties.entries() {
            if value.tag() == Tag::Reference {
                return throw!(self, Error, "Cannot assign by reference when cloning with updated properties");
            }
            let name = match key {
                KeyRef::Int(int) => int.to_string().into(),
                KeyRef::String(name) => name.clone(),
            };
            self.write_property(copy, &name, value, accessor)?;
        }
        Ok(())
    }

    /// Deals with an object from the release queue: runs its destructor, and unless that revives it, clears weak
    /// references, so that dropping it frees it.
    pub(crate) fn finalize(&mut self, object: Object) -> Result {
        let result = self.destruct(&object);
        if object.count() == 1 {
            self.clear_weak_references(&object);
        }
        result
    }

    /// Runs the destructor, unless it has run. An exception that is on its way waits, and is chained to a new one.
    pub fn destruct(&mut self, object: &Object) -> Result {
        if !object.has_flag(ObjectFlags::DESTRUCTIBLE) {
            return Ok(());
        }
        object.set_flag(ObjectFlags::DESTRUCTIBLE, false);
        self.aside(|vm| vm.run_destructor(object))
    }

    fn run_destructor(&mut self, object: &Object) -> Result {
        let class = object.class();
        if class.is(ClassFlags::GENERATOR) {
            return self.destroy_generator(object);
        }
        if let Some(fiber) = object.native() {
            return self.destroy_fiber(object, fiber);
        }
        let Some(method) = class.members().magic.destructor else { return Ok(()) };
        if method.modifiers.has(Modifiers::PRIVATE | Modifiers::PROTECTED) {
            let (visibility, scope) = (visibility_name(method.modifiers), self.accessor().scope);
            if self.frames().next().is_none() {
                return warning!(
                    self,
                    "Call to {visibility} {class}::__destruct() from global scope during shutdown ignored"
                );
            }
            let allowed = if method.modifiers.has(Modifiers::PRIVATE) {
                scope == Some(class)
            } else {
                method.is_visible_from(scope)
            };
            if !allowed {
                return throw!(self, Error, "Call to {visibility} {class}::__destruct() from {}", ScopeName(scope));
            }
        }
        self.call_method(method, object, &[]).map(drop)
    }
}

pub fn shallow_copy(vm: &mut Vm, original: &Object) -> Object {
    let copy = original.copy_of_slots();
    for (slot, property) in original.class().members().slots.iter().enumerate() {
        if let Some(reference) = copy.peek_slot(slot).as_reference().filter(|_| property.declared_type.is_some()) {
            reference.add_constraint(property);
        }
    }

    if let Some(properties) = original.dynamic_properties() {
        let values = properties.entries().map(|(_, value)| value);
        copy.extra_or_new().dynamic.replace(Some(properties.with_values(values)));
    }
    if let Some(native) = original.any_native().and_then(|native| native.duplicate(vm)) {
        copy.attach(native);
    }
    copy
}

#[builtin(intrinsic = Clone)]
fn clone(
    vm: &mut Vm,
    object: &Object,
    #[name("withProperties")]
    #[default([])]
    with: &Array,
) -> Result<Object> {
    vm.clone_object(&object.into(), Some(with), vm.accessor())
}
