//! `SplFixedArray`. Its elements are a list in a hidden property, which compiled code reads and writes inline.

use spoor_vm::prelude::*;
use spoor_vm::{KeyUse, Native, Purpose, QuickElements};

use super::members;

classes!("fixed_array.php": "SplFixedArray");

const ITEMS_SLOT: usize = 0;

/// How the engine reaches the elements, for dumps, casts and `[]`.
struct Elements;

impl QuickElements for Elements {
    fn get(&self, object: &Object, key: &Value) -> Option<Value> {
        object.slot(ITEMS_SLOT).as_array()?.get(key.as_int()?)
    }

    fn is_set(&self, object: &Object, key: &Value) -> Option<bool> {
        self.get(object, key).map(|value| !value.is_null())
    }

    fn set(&self, object: &Object, key: &Value, value: &Value) -> Option<()> {
        object.modify_slot(ITEMS_SLOT, |items| {
            let items = items.as_array_mut()?;
            items.position(key.as_int()?).map(|position| drop(items.replace_at(position, value.clone())))
        })
    }
}

impl Native for Elements {
    fn quick_elements(&self) -> Option<&dyn QuickElements> {
        Some(self)
    }

    fn duplicate(&self, _: &mut Vm) -> Option<Box<dyn Native>> {
        Some(Box::new(Elements))
    }

    fn properties(&self, _: &mut Vm, object: &Object, purpose: Purpose) -> Result<Option<Array>> {
        Ok((purpose != Purpose::Variables).then(|| serialize(object)))
    }
}

fn items(object: &Object) -> Array {
    object.slot(ITEMS_SLOT).into_array().unwrap_or_default()
}

fn set_items(object: &Object, items: Array) {
    object.attach(Box::new(Elements));
    object.replace_slot(ITEMS_SLOT, items.into());
}

fn checked_size(vm: &mut Vm, size: i64) -> Result<usize> {
    let Ok(size) = usize::try_from(size) else {
        return argument_error!(vm, ValueError, 1, "must be greater than or equal to 0");
    };
    match size.checked_mul(size_of::<Value>()) {
        Some(bytes) => vm.reserve(bytes).map(|()| size),
        None => fatal!(vm, "Possible integer overflow in memory allocation ({size} * {} + 0)", size_of::<Value>()),
    }
}

#[builtin(name = "SplFixedArray::__construct")]
fn construct(vm: &mut Vm, this: &Object, #[default(0)] size: i64) -> Result {
    let size = checked_size(vm, size)?;
    if items(this).is_empty() {
        set_items(this, Array::filled(0, size, &Value::NULL));
    }
    Ok(())
}

#[builtin(name = "SplFixedArray::setSize")]
fn set_size(vm: &mut Vm, this: &Object, size: i64) -> Result<bool> {
    let size = checked_size(vm, size)?;
    let mut items = this.replace_slot(ITEMS_SLOT, Value::NULL).into_array().unwrap_or_default();
    // Collected first, so that they are destroyed in order.
    let _dropped: Vec<_> = (size..items.len()).map(|position| items.value_at(position)).collect();
    while items.len() > size {
        items.pop();
    }
    while items.len() < size {
        items.push(Value::NULL);
    }
    set_items(this, items);
    Ok(true)
}

#[builtin(name = "SplFixedArray::fromArray")]
fn from_array(vm: &mut Vm, array: &Array, #[default(true)] preserve_keys: bool) -> Result<Object> {
    let items = if preserve_keys && !array.is_list() { spread(vm, array)? } else { array.values().collect() };
    let class = vm.builtin_class("SplFixedArray");
    let object = vm.instantiate(class)?;
    set_items(&object, items);
    Ok(object)
}

/// A list with each value at its key, and null in the gaps.
fn spread(vm: &mut Vm, array: &Array) -> Result<Array> {
    let mut highest = 0;
    for key in array.keys() {
        let KeyRef::Int(index @ 0..) = key else {
            return throw!(vm, InvalidArgumentException, "array must contain only positive integer keys");
        };
        highest = highest.max(index);
    }
    let Some(size) = highest.checked_add(1) else {
        return throw!(vm, InvalidArgumentException, "integer overflow detected");
    };
    let mut items = Array::filled(0, checked_size(vm, size)?, &Value::NULL);
    for (key, value) in array.iter() {
        items.insert(key, value);
    }
    Ok(items)
}

#[builtin(name = "SplFixedArray::toIndex")]
fn to_index(vm: &mut Vm, index: &Value) -> Result<i64> {
    if !matches!(index.view(), View::Null | View::Array(_) | View::Object(_))
        && let Key::Int(index) = vm.to_key(index, KeyUse::Access)?
    {
        return Ok(index);
    }
    throw!(vm, TypeError, "Cannot access offset of type {} on SplFixedArray", index.type_name())
}

#[builtin(name = "SplFixedArray::checkIndex")]
fn check_index(vm: &mut Vm, this: &Object, index: &Value) -> Result<i64> {
    let index = to_index(vm, index)?;
    if items(this).contains(index) {
        Ok(index)
    } else {
        throw!(vm, OutOfBoundsException, "Index invalid or out of range")
    }
}

#[builtin(name = "SplFixedArray::getIterator")]
fn get_iterator(vm: &mut Vm, this: &Object) -> Object {
    vm.internal_iterator(this, |_, object, position| {
        Ok(items(object).get(position as i64).map(|value| (position, position.into(), value)))
    })
}

#[builtin(name = "SplFixedArray::__serialize")]
fn serialize(this: &Object) -> Array {
    let mut data = items(this);
    for (key, value) in this.stored_properties().entries() {
        data.insert(key, value);
    }
    data
}

#[builtin(name = "SplFixedArray::__unserialize")]
fn unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
    if !items(this).is_empty() {
        return Ok(());
    }
    let is_item = |(key, _): &(KeyRef<'_>, Value)| matches!(key, KeyRef::Int(_));
    set_items(this, data.iter().filter(is_item).map(|(_, value)| value).collect());
    members::restore(vm, this, &data.iter().filter(|entry| !is_item(entry)).collect())
}

#[builtin(name = "SplFixedArray::__wakeup")]
fn wake_up(this: &Object) {
    if let Some(properties) = this.extra().filter(|_| items(this).is_empty()).and_then(|extra| extra.dynamic.take()) {
        set_items(this, properties.values().collect());
    }
}
