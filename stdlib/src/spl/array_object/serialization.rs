//! Dumping and serializing a wrapper.

use spoor_vm::prelude::*;

use super::{PUBLIC_FLAGS, Wrapper, wrap};
use crate::spl::{legacy, members};

/// Among the serialized flags of a wrapper over its own properties.
const WRAPS_ITSELF: i64 = 1 << 24;

fn flags_and_storage(this: &Object) -> (Value, Value) {
    let wrapper = Wrapper::of(this);
    let storage = wrapper.storage.borrow().clone();
    ((wrapper.flags.get() | if storage.is_null() { WRAPS_ITSELF } else { 0 }).into(), storage)
}

fn restore(vm: &mut Vm, this: &Object, flags: i64, storage: &Value) -> Result {
    let wrapper = Wrapper::of(this);
    wrapper.require_idle(vm)?;
    wrapper.flags.set(flags & PUBLIC_FLAGS);
    match storage.view() {
        _ if flags & WRAPS_ITSELF != 0 => {
            wrapper.storage.replace(Value::NULL);
            Ok(())
        }
        View::Array(_) | View::Object(_) => wrap(vm, this, storage, true),
        _ => throw!(vm, InvalidArgumentException, "Passed variable is not an array or object"),
    }
}

#[builtin(name = "ArrayObject::__debugInfo", alias = "ArrayIterator::__debugInfo")]
fn debug_info(this: &Object) -> Array {
    match flags_and_storage(this) {
        (_, storage) if storage.is_null() => this.stored_properties(),
        (_, storage) => members::debug_info(this, Wrapper::of(this).base_name(), [("storage", storage)]),
    }
}

#[builtin(name = "ArrayObject::__serialize", alias = "ArrayIterator::__serialize")]
fn to_data(this: &Object) -> Array {
    let (flags, storage) = flags_and_storage(this);
    let class =
        Wrapper::of(this).iterator_class.get().map(|class| &class.name).filter(|name| **name != *"ArrayIterator");
    Array::from_iter([flags, storage, this.stored_properties().into(), class.into()])
}

#[builtin(name = "ArrayObject::__unserialize", alias = "ArrayIterator::__unserialize")]
fn from_data(vm: &mut Vm, this: &Object, data: &Array) -> Result {
    let class = data.get(3).filter(|class| !class.is_null()).map(Value::into_string);
    let read = || Some((data.get(0)?.as_int()?, data.get(1)?, data.get(2)?.into_array()?));
    let Some((flags, storage, properties)) = read().filter(|_| !matches!(class, Some(None))) else {
        return members::refuse_data(vm);
    };
    restore(vm, this, flags, &storage)?;
    members::restore(vm, this, &properties)?;
    let Some(name) = class.flatten() else { return Ok(()) };
    let problem = match vm.load_class(&name)? {
        None => "no such class exists",
        Some(class) if !class.is_a(vm.builtin_class("ArrayIterator")) => {
            "this class does not implement the Iterator interface"
        }
        class => {
            Wrapper::of(this).iterator_class.set(class);
            return Ok(());
        }
    };
    throw!(vm, InvalidArgumentException, "Cannot deserialize ArrayObject with iterator class '{name}'; {problem}")
}

#[builtin(name = "ArrayObject::serialize", alias = "ArrayIterator::serialize")]
fn serialize(vm: &mut Vm, this: &Object) -> Result<Str> {
    let ((flags, storage), properties) = (flags_and_storage(this), this.stored_properties().into());
    if storage.is_null() {
        return legacy::write(vm, [("x:", flags), ("m:", properties)]);
    }
    legacy::write(vm, [("x:", flags), ("", storage), (";m:", properties)])
}

#[builtin(name = "ArrayObject::unserialize", alias = "ArrayIterator::unserialize")]
fn unserialize(vm: &mut Vm, this: &Object, data: &Str) -> Result {
    legacy::read(vm, data, |vm, reader| {
        Wrapper::of(this).require_idle(vm)?;
        reader.expect(vm, "x:")?;
        let (flags, mut storage) = (reader.value_as(vm, |flags| flags.as_int())?, Value::NULL);
        if flags & WRAPS_ITSELF == 0 {
            let is_source = |value: &Value| matches!(value.view(), View::Array(_) | View::Object(_));
            storage = reader.value_as(vm, |value| Some(value).filter(is_source))?;
            reader.expect(vm, ";")?;
        }
        restore(vm, this, flags, &storage)?;
        reader.members(vm, this)
    })
}
