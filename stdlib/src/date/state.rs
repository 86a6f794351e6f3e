//! What date objects hold, and how it is shown, saved and restored.

use std::cell::RefCell;
use std::cmp::Ordering;

use spoor_vm::prelude::*;
use spoor_vm::{Class, ClassFlags, Native, Purpose};

pub trait State: Clone + 'static {
    /// The names of the properties that stand for it.
    const FIELDS: &[&str];

    /// The properties that dumps and serialization show.
    fn describe(&self, object: &Object) -> Array;

    /// Takes what `describe` gave, and says whether it was valid.
    fn restore(vm: &mut Vm, object: &Object, data: &Array) -> Result<bool>;

    fn compare(&self, vm: &mut Vm, other: &Self) -> Result<Ordering>;

    fn store(self, object: &Object) {
        match object.native::<Holder<Self>>() {
            Some(holder) => _ = holder.0.replace(self),
            None => object.attach(Box::new(Holder(self.into()))),
        }
    }

    fn of(vm: &mut Vm, object: &Object) -> Result<Self> {
        if let Some(holder) = object.native::<Holder<Self>>() {
            return Ok(holder.0.borrow().clone());
        }
        let (class, builtin) = (object.class(), builtin_ancestor(object));
        let inheriting = if class == builtin { String::new() } else { format!(" (inheriting {builtin})") };
        throw!(
            vm,
            DateObjectError,
            "Object of type {class}{inheriting} has not been correctly initialized by calling parent::__construct() in \
             its constructor"
        )
    }

    fn instantiate(self, vm: &mut Vm, class: &'static Class) -> Result<Object> {
        let object = vm.instantiate(class)?;
        self.store(&object);
        Ok(object)
    }

    fn into_object(self, vm: &mut Vm, class: &str) -> Result<Object> {
        let class = vm.builtin_class(class);
        self.instantiate(vm, class)
    }
}

pub fn builtin_ancestor(object: &Object) -> &'static Class {
    object.class().lineage().find(|class| class.is(ClassFlags::INTERNAL)).unwrap_or(object.class())
}

struct Holder<T>(RefCell<T>);

impl<T: State> Native for Holder<T> {
    fn duplicate(&self, _: &mut Vm) -> Option<Box<dyn Native>> {
        Some(Box::new(Holder(self.0.clone())))
    }

    fn properties(&self, _: &mut Vm, object: &Object, purpose: Purpose) -> Result<Option<Array>> {
        Ok((!matches!(purpose, Purpose::Variables)).then(|| self.0.borrow().describe(object)))
    }

    fn compare(&self, vm: &mut Vm, left: &Object, right: &Object) -> Result<Option<Ordering>> {
        let [left, right] = [left, right].map(|object| object.native::<Self>().map(|holder| holder.0.borrow().clone()));
        left.zip(right).map(|(left, right)| left.compare(vm, &right)).transpose()
    }
}

/// An object's own properties, and then these.
pub fn with_fields(object: &Object, fields: impl IntoIterator<Item = (&'static str, Value)>) -> Array {
    let mut properties = object.stored_properties();
    fields.into_iter().for_each(|(name, value)| properties.insert_named(name, value));
    properties
}

fn is_field<T: State>(key: KeyRef<'_>) -> bool {
    matches!(key, KeyRef::String(name) if T::FIELDS.iter().any(|field| name == *field))
}

/// The state comes before the properties of a subclass.
pub fn serialize<T: State>(vm: &mut Vm, object: &Object) -> Result<Array> {
    let all = T::of(vm, object)?.describe(object);
    let (state, own): (Vec<_>, Vec<_>) = all.iter().partition(|(key, _)| is_field::<T>(*key));
    Ok(state.into_iter().chain(own).collect())
}

pub fn unserialize<T: State>(vm: &mut Vm, object: &Object, data: &Array) -> Result {
    if !T::restore(vm, object, data)? {
        return throw!(vm, Error, "Invalid serialization data for {} object", builtin_ancestor(object));
    }
    for (key, value) in data.iter().filter(|(key, _)| !is_field::<T>(*key)) {
        let KeyRef::String(key) = key else { continue };
        match object.class().members().slots.iter().find(|property| property.mangled_name() == *key) {
            Some(property) => {
                let accessor = spoor_vm::Accessor { scope: Some(property.class), ..Default::default() };
                vm.write_property(object, &property.name, value, accessor)?;
            }
            None if object.dynamic_property(key).is_none() => object.set_dynamic_property(key, value),
            None => {}
        }
    }
    Ok(())
}

/// Binds the methods that save and restore the objects of a class.
macro_rules! persistence {
    ($module:ident: $state:ty, $class:tt, $serialize:tt, $unserialize:tt, $wakeup:tt, $set_state:tt) => {
        mod $module {
            use super::*;

            #[builtin(name = $serialize)]
            fn serialize(vm: &mut Vm, this: &Object) -> Result<Array> {
                crate::date::state::serialize::<$state>(vm, this)
            }

            #[builtin(name = $unserialize)]
            fn unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
                crate::date::state::unserialize::<$state>(vm, this, data)
            }

            #[builtin(name = $wakeup)]
            fn wakeup(vm: &mut Vm, this: &Object) -> Result {
                unserialize(vm, this, &this.stored_properties())
            }

            #[builtin(name = $set_state)]
            fn set_state(vm: &mut Vm, array: &Array) -> Result<Object> {
                let class = vm.builtin_class($class);
                let object = vm.instantiate(class)?;
                unserialize(vm, &object, array).map(|()| object)
            }
        }
    };
}

pub(super) use persistence;
