//! `ArrayIterator`'s position.

use spoor_vm::QuickIterator;
use spoor_vm::prelude::*;

use super::{Backing, Wrapper, elements, with_backing};

const CHILD_ARRAYS_ONLY: i64 = 4;

pub(super) fn is_mangled(key: KeyRef<'_>) -> bool {
    matches!(key, KeyRef::String(name) if name.first() == Some(&0))
}

/// Looks at the element that the iterator is at, if there is one.
#[inline]
fn at_current<Outcome>(this: &Object, look: impl FnOnce(&Array, usize) -> Outcome) -> Option<Outcome> {
    let wrapper = Wrapper::of(this);
    with_backing(this, |backing| {
        let properties;
        let (array, is_object) = match backing {
            Backing::Array(array) => (&*array, false),
            Backing::Properties(object) => {
                let all_dynamic = object.dynamic_properties().filter(|_| object.slot_count() == 0);
                properties = all_dynamic.unwrap_or_else(|| object.stored_properties());
                (&properties, true)
            }
        };
        let (mut key, mut position) = (wrapper.key.borrow_mut(), wrapper.position.get());
        if let Some(key) = &*key {
            if position >= array.end() || !array.is_occupied(position) || array.key_at(position) != key.into() {
                position = array.position(key).unwrap_or(position);
            } else if !wrapper.has_moved_on.get() {
                return Some(look(array, position));
            }
        }
        position = array.next_position(position + usize::from(wrapper.has_moved_on.get()))?;
        while is_object && is_mangled(array.key_at(position)) {
            position = array.next_position(position + 1)?;
        }
        *key = Some(array.key_at(position).to_key());
        wrapper.position.set(position);
        wrapper.has_moved_on.set(false);
        Some(look(array, position))
    })
}

impl QuickIterator for Wrapper {
    fn step(&self, _: &mut Vm, object: &Object, is_first: bool) -> Result<Option<Value>> {
        if !is_first {
            next(object);
        }
        Ok(at_current(object, Array::value_at))
    }

    fn key(&self, _: &mut Vm, object: &Object) -> Result<Value> {
        Ok(key(object))
    }

    fn run_through(&self) -> Option<Array> {
        let storage = self.storage.borrow();
        let array = match storage.as_object() {
            Some(inner) => inner.native::<Wrapper>()?.storage.borrow().as_array()?.clone(),
            None => storage.as_array()?.clone(),
        };
        let last = array.previous_position(array.end())?;
        self.key.replace(Some(array.key_at(last).to_key()));
        self.position.set(last);
        self.has_moved_on.set(true);
        Some(array)
    }
}

#[builtin(name = "ArrayIterator::rewind")]
fn rewind(this: &Object) {
    Wrapper::of(this).rewind();
}

#[builtin(name = "ArrayIterator::valid")]
fn valid(this: &Object) -> bool {
    at_current(this, |_, _| ()).is_some()
}

#[builtin(name = "ArrayIterator::current")]
fn current(this: &Object) -> Value {
    at_current(this, Array::value_at).into()
}

#[builtin(name = "ArrayIterator::currentReference")]
fn current_reference(vm: &mut Vm, this: &Object) -> Result<Value> {
    let Some(key) = at_current(this, |array, position| array.key_at(position).to_key()) else { return Ok(Value::NULL) };
    elements::reference_to(vm, this, &key).map(Value::from)
}

#[builtin(name = "ArrayIterator::key")]
fn key(this: &Object) -> Value {
    at_current(this, |array, position| Value::from(array.key_at(position))).into()
}

#[builtin(name = "ArrayIterator::next")]
fn next(this: &Object) {
    if valid(this) {
        Wrapper::of(this).has_moved_on.set(true);
    }
}

#[builtin(name = "ArrayIterator::seek")]
fn seek(vm: &mut Vm, this: &Object, offset: i64) -> Result {
    if offset >= 0 {
        rewind(this);
        let dense_length = with_backing(this, |backing| match backing {
            Backing::Array(array) if array.end() == array.len() => Some(array.len()),
            _ => None,
        });
        match dense_length {
            Some(length) => Wrapper::of(this).position.set(length.min(offset as usize)),
            None => (0..offset).take_while(|_| valid(this)).for_each(|_| next(this)),
        }
        if valid(this) {
            return Ok(());
        }
    }
    throw!(vm, OutOfBoundsException, "Seek position {offset} is out of range")
}

#[builtin(name = "RecursiveArrayIterator::hasChildren")]
fn has_children(this: &Object) -> bool {
    let element = current(this);
    element.as_array().is_some()
        || element.as_object().is_some() && Wrapper::of(this).flags.get() & CHILD_ARRAYS_ONLY == 0
}

#[builtin(name = "RecursiveArrayIterator::getChildren")]
fn get_children(vm: &mut Vm, this: &Object) -> Result<Value> {
    let (class, flags) = (this.class(), Wrapper::of(this).flags.get());
    let Some(element) = at_current(this, Array::value_at) else { return Ok(Value::NULL) };
    match element.as_object() {
        Some(_) if flags & CHILD_ARRAYS_ONLY != 0 => return Ok(Value::NULL),
        Some(object) if object.class().is_a(class) => return Ok(element),
        _ => {}
    }
    let children = vm.instantiate(class)?;
    if let Some(constructor) = class.members().magic.constructor {
        vm.call_method(constructor, &children, &[element, flags.into()])?;
    }
    Ok(children.into())
}
