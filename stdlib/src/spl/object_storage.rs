//! `SplObjectStorage`.

use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Ordering;

use spoor_vm::prelude::*;
use spoor_vm::{Function, FunctionFlags, Native, QuickElements, QuickIterator};

use super::{legacy, members};

classes!("object_storage.php": "SplObjectStorage", "SplObserver", "SplSubject");

#[derive(Clone, Default)]
struct Storage {
    /// An array of the objects, by id or by a program's own hash. Its cursor is the iterator's.
    objects: RefCell<Value>,
    /// An array of the data that is not null, by the same keys.
    data: RefCell<Value>,
    index: Cell<i64>,
    hasher: OnceCell<Option<&'static Function>>,
}

fn read<Outcome>(table: &RefCell<Value>, action: impl FnOnce(&Array) -> Option<Outcome>) -> Option<Outcome> {
    table.borrow().as_array().and_then(action)
}

fn change<Outcome>(table: &RefCell<Value>, action: impl FnOnce(&mut Array) -> Outcome) -> Outcome {
    let mut array = table.take().into_array().unwrap_or_default();
    let outcome = action(&mut array);
    table.replace(array.into());
    outcome
}

impl QuickElements for Storage {
    fn get(&self, object: &Object, key: &Value) -> Option<Value> {
        let key = self.plain_key(object, key)?;
        read(&self.data, |data| data.get(&key))
    }

    fn is_set(&self, object: &Object, key: &Value) -> Option<bool> {
        self.plain_key(object, key).map(|key| self.contains(&key))
    }

    fn set(&self, object: &Object, key: &Value, value: &Value) -> Option<()> {
        self.plain_key(object, key).map(|id| self.insert(&id, key, value))
    }
}

impl QuickIterator for Storage {
    fn step(&self, _: &mut Vm, object: &Object, is_first: bool) -> Result<Option<Value>> {
        if !is_first {
            next(object);
        }
        Ok(self.current().map(|(_, object)| object))
    }

    fn key(&self, _: &mut Vm, _: &Object) -> Result<Value> {
        Ok(self.index.get().into())
    }
}

impl Native for Storage {
    fn quick_elements(&self) -> Option<&dyn QuickElements> {
        Some(self)
    }

    fn quick_iterator(&self) -> Option<&dyn QuickIterator> {
        Some(self)
    }

    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        visit(&self.objects.borrow());
        visit(&self.data.borrow());
    }

    fn clear(&self) {
        self.objects.take();
        self.data.take();
    }

    fn duplicate(&self, _: &mut Vm) -> Option<Box<dyn Native>> {
        let copy = self.clone();
        copy.rewind();
        Some(Box::new(copy))
    }

    fn compare(&self, vm: &mut Vm, left: &Object, right: &Object) -> Result<Option<Ordering>> {
        if left.class() != right.class() {
            return Ok(None);
        }
        let contents = |object| {
            let storage = Storage::of(object);
            Value::from(Array::from_iter(storage.snapshot().keys().map(|key| (key, storage.info(key)))))
        };
        Ok((!vm.equal(&contents(left), &contents(right))?).then_some(Ordering::Greater))
    }
}

impl Storage {
    fn of(object: &Object) -> &Storage {
        object.native_or_default()
    }

    fn snapshot(&self) -> Array {
        read(&self.objects, |objects| Some(objects.clone())).unwrap_or_default()
    }

    /// The program's own `getHash`.
    fn hasher(&self, this: &Object) -> Option<&'static Function> {
        *self
            .hasher
            .get_or_init(|| this.class().method(b"gethash").filter(|method| !method.is(FunctionFlags::INTERNAL)))
    }

    #[inline]
    fn key_for(&self, vm: &mut Vm, this: &Object, object: &Object) -> Result<Key> {
        let Some(hasher) = self.hasher(this) else { return Ok(Key::Int(object.id().into())) };
        let hash = vm.call_method(hasher, this, &[object.into()])?;
        let Some(hash) = hash.as_string() else {
            let (class, given) = (this.class(), hash.value_name());
            return throw!(vm, TypeError, "{class}::getHash(): Return value must be of type string, {given} returned");
        };
        Ok(hash.clone().into())
    }

    /// The key of an object, unless the program hashes them.
    #[inline]
    fn plain_key(&self, this: &Object, object: &Value) -> Option<Key> {
        object.as_object().filter(|_| self.hasher(this).is_none()).map(|object| Key::Int(object.id().into()))
    }

    fn insert(&self, key: &Key, object: &Value, info: &Value) {
        if !self.contains(key) {
            change(&self.objects, |objects| objects.insert_new(key.into(), object.clone()));
        }
        self.set_info(key, info);
    }

    fn contains(&self, key: &Key) -> bool {
        read(&self.objects, |objects| objects.position(key)).is_some()
    }

    fn info<'key>(&self, key: impl Into<KeyRef<'key>>) -> Value {
        read(&self.data, |data| data.get(key)).into()
    }

    fn set_info(&self, key: &Key, info: &Value) {
        if !info.is_null() {
            change(&self.data, |data| data.insert(key, info.clone()));
        } else if !self.info(key).is_null() {
            change(&self.data, |data| data.remove(key));
        }
    }

    fn remove(&self, key: &Key) {
        change(&self.objects, |objects| objects.remove(key));
        self.set_info(key, &Value::NULL);
    }

    fn rewind(&self) {
        if read(&self.objects, |objects| Some(objects.cursor())).is_some_and(|cursor| cursor != 0) {
            change(&self.objects, |objects| objects.set_cursor(0));
        }
        self.index.set(0);
    }

    fn current(&self) -> Option<(Key, Value)> {
        read(&self.objects, |objects| {
            let position = objects.next_position(objects.cursor())?;
            Some((objects.key_at(position).to_key(), objects.value_at(position)))
        })
    }

    /// Each object with its data.
    fn pairs(&self) -> Vec<(Object, Value)> {
        self.snapshot().iter().filter_map(|(key, object)| Some((object.into_object()?, self.info(key)))).collect()
    }
}

#[builtin(leaf, name = "SplObjectStorage::offsetSet", alias = "SplObjectStorage::attach")]
fn attach(vm: &mut Vm, this: &Object, object: &Object, #[default(null)] info: &Value) -> Result {
    let storage = Storage::of(this);
    storage.key_for(vm, this, object).map(|key| storage.insert(&key, &object.into(), info))
}

#[builtin(leaf, name = "SplObjectStorage::offsetUnset", alias = "SplObjectStorage::detach")]
fn detach(vm: &mut Vm, this: &Object, object: &Object) -> Result {
    let storage = Storage::of(this);
    storage.remove(&storage.key_for(vm, this, object)?);
    storage.rewind();
    Ok(())
}

/// `unset` leaves the iterator where it is, unless the program hashes the objects.
#[builtin(name = "SplObjectStorage::offsetRemove")]
fn unset(vm: &mut Vm, this: &Object, object: &Value) -> Result {
    let storage = Storage::of(this);
    if let Some(key) = storage.plain_key(this, object) {
        storage.remove(&key);
    } else if let Some(method) = this.class().method(b"offsetunset") {
        vm.call_method(method, this, std::slice::from_ref(object))?;
    }
    Ok(())
}

#[builtin(leaf, name = "SplObjectStorage::offsetExists", alias = "SplObjectStorage::contains")]
fn contains(vm: &mut Vm, this: &Object, object: &Object) -> Result<bool> {
    let storage = Storage::of(this);
    Ok(storage.contains(&storage.key_for(vm, this, object)?))
}

#[builtin(leaf, name = "SplObjectStorage::offsetGet")]
fn offset_get(vm: &mut Vm, this: &Object, object: &Object) -> Result<Value> {
    let storage = Storage::of(this);
    let key = storage.key_for(vm, this, object)?;
    let info = storage.info(&key);
    if info.is_null() && !storage.contains(&key) {
        throw!(vm, UnexpectedValueException, "Object not found")
    } else {
        Ok(info)
    }
}

#[builtin(name = "SplObjectStorage::addAll")]
fn add_all(vm: &mut Vm, this: &Object, #[php("SplObjectStorage")] storage: &Object) -> Result<i64> {
    Storage::of(storage).pairs().iter().try_for_each(|(object, info)| attach(vm, this, object, info))?;
    Storage::of(this).index.set(0);
    Ok(length(this))
}

#[builtin(name = "SplObjectStorage::removeAll")]
fn remove_all(vm: &mut Vm, this: &Object, #[php("SplObjectStorage")] storage: &Object) -> Result<i64> {
    Storage::of(storage).pairs().iter().try_for_each(|(object, _)| detach(vm, this, object))?;
    rewind(this);
    Ok(length(this))
}

#[builtin(name = "SplObjectStorage::removeAllExcept")]
fn remove_all_except(vm: &mut Vm, this: &Object, #[php("SplObjectStorage")] storage: &Object) -> Result<i64> {
    for (object, _) in Storage::of(this).pairs() {
        if !contains(vm, storage, &object)? {
            detach(vm, this, &object)?;
        }
    }
    rewind(this);
    Ok(length(this))
}

fn length(this: &Object) -> i64 {
    read(&Storage::of(this).objects, |objects| Some(objects.len() as i64)).unwrap_or(0)
}

/// Either mode counts just the objects.
#[builtin(leaf, name = "SplObjectStorage::count")]
fn count(this: &Object, #[default(0)] _mode: i64) -> i64 {
    length(this)
}

#[builtin(leaf, name = "SplObjectStorage::getInfo")]
fn get_info(this: &Object) -> Value {
    let storage = Storage::of(this);
    storage.current().map(|(key, _)| storage.info(&key)).into()
}

#[builtin(leaf, name = "SplObjectStorage::setInfo")]
fn set_info(this: &Object, info: &Value) {
    let storage = Storage::of(this);
    if let Some((key, _)) = storage.current() {
        storage.set_info(&key, info);
    }
}

#[builtin(leaf, name = "SplObjectStorage::rewind")]
fn rewind(this: &Object) {
    Storage::of(this).rewind();
}

#[builtin(leaf, name = "SplObjectStorage::valid")]
fn valid(this: &Object) -> bool {
    Storage::of(this).current().is_some()
}

#[builtin(leaf, name = "SplObjectStorage::key")]
fn key(this: &Object) -> i64 {
    Storage::of(this).index.get()
}

#[builtin(leaf, name = "SplObjectStorage::current")]
fn current(vm: &mut Vm, this: &Object) -> Result<Value> {
    match Storage::of(this).current() {
        Some((_, object)) => Ok(object),
        None => throw!(vm, RuntimeException, "Called current() on invalid iterator"),
    }
}

#[builtin(leaf, name = "SplObjectStorage::next")]
fn next(this: &Object) {
    let storage = Storage::of(this);
    change(&storage.objects, |objects| {
        if let Some(position) = objects.next_position(objects.cursor()) {
            objects.set_cursor(position + 1);
        }
    });
    storage.index.update(|index| index + 1);
}

#[builtin(name = "SplObjectStorage::seek")]
fn seek(vm: &mut Vm, this: &Object, offset: i64) -> Result {
    if !(0..length(this)).contains(&offset) {
        return throw!(vm, OutOfBoundsException, "Seek position {offset} is out of range");
    }
    if offset < key(this) {
        rewind(this);
    }
    (key(this)..offset).for_each(|_| next(this));
    Ok(())
}

#[builtin(name = "SplObjectStorage::__debugInfo")]
fn debug_info(this: &Object) -> Array {
    let pair = |(object, info)| Value::from(Array::from_iter([("obj", Value::from(object)), ("inf", info)]));
    let pairs = Array::from_iter(Storage::of(this).pairs().into_iter().map(pair));
    members::debug_info(this, "SplObjectStorage", [("storage", pairs.into())])
}

#[builtin(name = "SplObjectStorage::__serialize")]
fn to_data(this: &Object) -> Array {
    let items = Storage::of(this).pairs().into_iter().flat_map(|(object, info)| [object.into(), info]).collect();
    Array::from_iter([items, this.stored_properties()].map(Value::from))
}

#[builtin(name = "SplObjectStorage::__unserialize")]
fn from_data(vm: &mut Vm, this: &Object, data: &Array) -> Result {
    let part = |index: i64| data.get(index)?.into_array();
    let Some((items, properties)) = part(0).zip(part(1)) else { return members::refuse_data(vm) };
    if items.len() % 2 != 0 {
        return throw!(vm, UnexpectedValueException, "Odd number of elements");
    }
    for (object, info) in items.values().step_by(2).zip(items.values().skip(1).step_by(2)) {
        let Some(object) = object.as_object() else { return throw!(vm, UnexpectedValueException, "Non-object key") };
        attach(vm, this, object, &info)?;
    }
    members::restore(vm, this, &properties)
}

#[builtin(name = "SplObjectStorage::serialize")]
fn serialize(vm: &mut Vm, this: &Object) -> Result<Str> {
    let mut parts = vec![("x:", length(this).into())];
    for (object, info) in Storage::of(this).pairs() {
        parts.extend([(if parts.len() == 1 { "" } else { ";" }, object.into()), (",", info)]);
    }
    parts.push((if parts.len() == 1 { "m:" } else { ";m:" }, this.stored_properties().into()));
    legacy::write(vm, parts)
}

#[builtin(name = "SplObjectStorage::unserialize")]
fn unserialize(vm: &mut Vm, this: &Object, data: &Str) -> Result {
    legacy::read(vm, data, |vm, reader| {
        reader.expect(vm, "x:")?;
        for _ in 0..reader.value_as(vm, |count| count.as_int().filter(|&count| count >= 0))? {
            let object = reader.value_as(vm, Value::into_object)?;
            let info = if reader.skip(",") { reader.value(vm)? } else { Value::NULL };
            attach(vm, this, &object, &info)?;
            reader.expect(vm, ";")?;
        }
        reader.members(vm, this)
    })
}
