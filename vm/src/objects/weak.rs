//! `WeakReference` and `WeakMap`. They know their targets by id, and are told before an id is freed.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use smallvec::SmallVec;

use crate::prelude::*;
use crate::{Native, ObjectFlags, Purpose};

classes!("weak.php": "WeakReference", "WeakMap");

/// Who must hear of an object's death, by its id.
#[derive(Default)]
struct Watched(HashMap<u32, Watchers, foldhash::fast::RandomState>);

#[derive(Default)]
struct Watchers {
    link: Weak<Link>,
    maps: SmallVec<[Weak<RefCell<Array>>; 1]>,
}

/// The ids of a `WeakReference` and of its target, which is zero once that is dead.
struct Link {
    holder: u32,
    target: Cell<u32>,
}

impl Native for Rc<Link> {
    fn properties(&self, _: &mut Vm, _: &Object, purpose: Purpose) -> Result<Option<Array>> {
        let target = || Array::from_iter([("object", Object::by_id(self.target.get()).into())]);
        Ok((purpose == Purpose::Debug).then(target))
    }
}

/// A map's values, by the ids of its keys. The cycle collector does not trace them as it does others, since an entry
/// lives only while both the map and the key do.
#[derive(Default)]
pub(super) struct Entries(pub Rc<RefCell<Array>>);

pub(super) fn key_object(key: KeyRef<'_>) -> Option<Object> {
    if let KeyRef::Int(id) = key { Object::by_id(id as u32) } else { None }
}

fn id_key(object: &Object) -> i64 {
    object.id().into()
}

impl Native for Entries {
    fn clear(&self) {
        self.0.take();
    }

    fn duplicate(&self, vm: &mut Vm) -> Option<Box<dyn Native>> {
        let copy = Entries::default();
        for (key, value) in self.0.borrow().entries() {
            copy.add(vm, &key_object(key)?, value);
        }
        Some(Box::new(copy))
    }

    fn properties(&self, _: &mut Vm, _: &Object, purpose: Purpose) -> Result<Option<Array>> {
        let entries = self.0.borrow();
        let pair = |(key, value)| Array::from_iter([("key", key_object(key).into()), ("value", value)]);
        Ok((purpose == Purpose::Debug).then(|| entries.entries().map(pair).map(Value::from).collect()))
    }
}

impl Entries {
    fn add(&self, vm: &mut Vm, key: &Object, value: Value) {
        if self.0.borrow_mut().insert(id_key(key), value).is_some() {
            return;
        }
        let maps = &mut vm.watch(key).maps;
        if maps.len() == maps.capacity() {
            maps.retain(|map| map.strong_count() > 0);
        }
        maps.push(Rc::downgrade(&self.0));
    }
}

impl Vm {
    fn watch(&mut self, object: &Object) -> &mut Watchers {
        object.set_flag(ObjectFlags::WEAKLY_REFERENCED, true);
        self.state::<Watched>().0.entry(object.id()).or_default()
    }

    pub(super) fn clear_weak_references(&mut self, object: &Object) {
        if !object.has_flag(ObjectFlags::WEAKLY_REFERENCED) {
            return;
        }
        object.set_flag(ObjectFlags::WEAKLY_REFERENCED, false);
        let Some(watchers) = self.state::<Watched>().0.remove(&object.id()) else { return };
        if let Some(link) = watchers.link.upgrade() {
            link.target.set(0);
        }
        for map in watchers.maps.iter().filter_map(Weak::upgrade) {
            map.borrow_mut().remove(id_key(object));
        }
    }
}

#[builtin(name = "WeakReference::__construct")]
fn construct(vm: &mut Vm) -> Result {
    throw!(vm, Error, "Direct instantiation of WeakReference is not allowed, use WeakReference::create instead")
}

#[builtin(name = "WeakReference::create")]
fn create(vm: &mut Vm, object: &Object) -> Object {
    if let Some(existing) = vm.watch(object).link.upgrade().and_then(|link| Object::by_id(link.holder)) {
        return existing;
    }
    let holder = Object::new(vm.builtin_class("WeakReference"), &[]);
    let link = Rc::new(Link { holder: holder.id(), target: object.id().into() });
    vm.watch(object).link = Rc::downgrade(&link);
    holder.attach(Box::new(link));
    holder
}

#[builtin(name = "WeakReference::get")]
fn get(this: &Object) -> Option<Object> {
    Object::by_id(this.native::<Rc<Link>>()?.target.get())
}

fn entries(map: &Object) -> &RefCell<Array> {
    &map.native_or_default::<Entries>().0
}

fn require_key<'a>(vm: &mut Vm, key: &'a Value) -> Result<&'a Object> {
    key.as_object().map_or_else(|| throw!(vm, TypeError, "WeakMap key must be an object"), Ok)
}

/// A reference, so that `$map[$key][] = 1` works.
#[builtin(name = "WeakMap::offsetGet")]
fn offset_get(vm: &mut Vm, this: &Object, object: &Value) -> Result<Value> {
    let key = require_key(vm, object)?;
    let position = entries(this).borrow().position(id_key(key));
    match position {
        Some(position) => Ok(entries(this).borrow_mut().slot_at(position).make_reference().into()),
        None => throw!(vm, Error, "Object {}#{} not contained in WeakMap", key.class(), key.id()),
    }
}

#[builtin(leaf, name = "WeakMap::offsetSet")]
fn offset_set(vm: &mut Vm, this: &Object, object: &Value, value: &Value) -> Result {
    if object.is_null() {
        return throw!(vm, Error, "Cannot append to WeakMap");
    }
    let key = require_key(vm, object)?;
    this.native_or_default::<Entries>().add(vm, key, value.clone());
    Ok(())
}

#[builtin(leaf, name = "WeakMap::offsetExists")]
fn offset_exists(vm: &mut Vm, this: &Object, object: &Value) -> Result<bool> {
    let key = require_key(vm, object)?;
    Ok(entries(this).borrow().get(id_key(key)).is_some_and(|value| !value.is_null()))
}

#[builtin(leaf, name = "WeakMap::offsetUnset")]
fn offset_unset(vm: &mut Vm, this: &Object, object: &Value) -> Result {
    let key = require_key(vm, object)?;
    let Entries(entries) = this.native_or_default();
    if entries.borrow_mut().remove(id_key(key)).is_some() {
        vm.watch(key).maps.retain(|map| map.as_ptr() != Rc::as_ptr(entries));
    }
    Ok(())
}

#[builtin(leaf, name = "WeakMap::count")]
fn count(this: &Object) -> i64 {
    entries(this).borrow().len() as i64
}

#[builtin(name = "WeakMap::getIterator")]
fn get_iterator(vm: &mut Vm, this: &Object) -> Object {
    vm.internal_iterator(this, |_, map, from| {
        let mut entries = entries(map).borrow_mut();
        entries.pin(true);
        Ok(entries.next_position(from).map(|position| {
            (position, key_object(entries.key_at(position)).into(), entries.slot_at(position).make_reference().into())
        }))
    })
}
