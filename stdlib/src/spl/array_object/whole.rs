//! Making, copying and sorting a wrapper.

use spoor_vm::Class;
use spoor_vm::prelude::*;

use super::iteration::is_mangled;
use super::{Backing, PUBLIC_FLAGS, Wrapper, elements_of, with_backing, wrap};

fn require_source(vm: &mut Vm, source: &Value) -> Result {
    match source.view() {
        View::Array(_) | View::Object(_) => Ok(()),
        _ => Err(vm.argument_type_error(1, "array", source)),
    }
}

fn iterator_class(vm: &mut Vm, number: usize, name: &Str) -> Result<&'static Class> {
    let base = vm.builtin_class("ArrayIterator");
    match vm.load_class(name)?.filter(|class| class.is_a(base)) {
        Some(class) => Ok(class),
        None => argument_error!(vm, TypeError, number, "must be a class name derived from ArrayIterator, {name} given"),
    }
}

#[builtin(name = "ArrayObject::__construct")]
fn construct_object(
    vm: &mut Vm,
    this: &Object,
    #[optional] array: Option<&Value>,
    #[optional] flags: Option<i64>,
    #[optional] class: Option<&Str>,
) -> Result {
    if let Some(name) = class {
        Wrapper::of(this).iterator_class.set(Some(iterator_class(vm, 3, name)?));
    }
    construct(vm, this, array, flags)
}

#[builtin(name = "ArrayIterator::__construct")]
fn construct(vm: &mut Vm, this: &Object, #[optional] array: Option<&Value>, #[optional] flags: Option<i64>) -> Result {
    Wrapper::of(this).flags.update(|old| old | flags.unwrap_or(0) & PUBLIC_FLAGS);
    let Some(source) = array else { return Ok(()) };
    require_source(vm, source)?;
    wrap(vm, this, source, flags.is_none())
}

#[builtin(name = "ArrayObject::exchangeArray")]
fn exchange_array(vm: &mut Vm, this: &Object, array: &Value) -> Result<Array> {
    require_source(vm, array)?;
    Wrapper::of(this).require_idle(vm)?;
    let old = elements_of(this);
    wrap(vm, this, array, true).map(|()| old)
}

#[builtin(name = "ArrayObject::getArrayCopy", alias = "ArrayIterator::getArrayCopy")]
fn get_array_copy(this: &Object) -> Array {
    elements_of(this)
}

#[builtin(name = "ArrayObject::count", alias = "ArrayIterator::count")]
fn count(this: &Object) -> i64 {
    with_backing(this, |backing| match backing {
        Backing::Array(array) => array.len() as i64,
        Backing::Properties(object) => object.stored_properties().keys().filter(|&key| !is_mangled(key)).count() as i64,
    })
}

#[builtin(name = "ArrayObject::getFlags", alias = "ArrayIterator::getFlags")]
fn get_flags(this: &Object) -> i64 {
    Wrapper::of(this).flags.get()
}

#[builtin(name = "ArrayObject::setFlags", alias = "ArrayIterator::setFlags")]
fn set_flags(this: &Object, flags: i64) {
    Wrapper::of(this).flags.set(flags & PUBLIC_FLAGS);
}

#[builtin(name = "ArrayObject::getIterator")]
fn get_iterator(vm: &mut Vm, this: &Object) -> Result<Object> {
    let wrapper = Wrapper::of(this);
    let class = wrapper.iterator_class.get().unwrap_or_else(|| vm.builtin_class("ArrayIterator"));
    let iterator = vm.instantiate(class)?;
    Wrapper::of(&iterator).storage.replace(this.into());
    set_flags(&iterator, wrapper.flags.get());
    Ok(iterator)
}

#[builtin(name = "ArrayObject::setIteratorClass")]
fn set_iterator_class(vm: &mut Vm, this: &Object, class: &Str) -> Result {
    iterator_class(vm, 1, class).map(|class| Wrapper::of(this).iterator_class.set(Some(class)))
}

#[builtin(name = "ArrayObject::getIteratorClass")]
fn get_iterator_class(this: &Object) -> Str {
    Wrapper::of(this).iterator_class.get().map_or_else(|| "ArrayIterator".into(), |class| class.name.clone())
}

/// Sorts with the array function that has the running method's name.
fn sort(vm: &mut Vm, this: &Object, argument: Option<Value>) -> Result<bool> {
    let name = vm.running_function().map(|method| method.name.clone()).unwrap_or_default();
    let (wrapper, callable) = (Wrapper::of(this), vm.resolve_callee(&name.into())?);
    let elements = Reference::new(elements_of(this).into());
    let arguments: Vec<_> = std::iter::once(Value::from(&elements)).chain(argument).collect();
    let was_sorting = wrapper.is_sorting.replace(true);
    let outcome = vm.call(&callable, &arguments);
    wrapper.is_sorting.set(was_sorting);
    let sorted = elements.get().into_array().unwrap_or_default();
    with_backing(this, |backing| match backing {
        Backing::Array(array) => *array = sorted,
        // Declared properties keep their places.
        Backing::Properties(object) => {
            let Some(old) = object.extra().and_then(|extra| extra.dynamic.take()) else { return };
            for key in sorted.keys() {
                let name = if let KeyRef::String(name) = key { name.clone() } else { key.to_string().into() };
                if let Some(position) = old.position(KeyRef::String(&name)) {
                    object.set_dynamic_property(&name, old.element_at(position));
                }
            }
        }
    });
    wrapper.key.take();
    outcome.map(|_| true)
}

#[builtin(
    name = "ArrayObject::asort",
    alias = "ArrayObject::ksort",
    alias = "ArrayIterator::asort",
    alias = "ArrayIterator::ksort"
)]
fn sort_with_flags(vm: &mut Vm, this: &Object, #[default(0)] flags: i64) -> Result<bool> {
    sort(vm, this, Some(flags.into()))
}

#[builtin(
    name = "ArrayObject::uasort",
    alias = "ArrayObject::uksort",
    alias = "ArrayIterator::uasort",
    alias = "ArrayIterator::uksort"
)]
fn sort_with_callback(vm: &mut Vm, this: &Object, callback: &Value) -> Result<bool> {
    sort(vm, this, Some(callback.clone()))
}

#[builtin(
    name = "ArrayObject::natsort",
    alias = "ArrayObject::natcasesort",
    alias = "ArrayIterator::natsort",
    alias = "ArrayIterator::natcasesort"
)]
fn sort_naturally(vm: &mut Vm, this: &Object) -> Result<bool> {
    sort(vm, this, None)
}
