//! `InternalIterator`, which the `getIterator` of a builtin class returns.

use std::cell::Cell;

use crate::prelude::*;
use crate::{Native, QuickIterator};

classes!("internal_iterator.php": "InternalIterator");

/// An object's first entry at or after a position: its own position, its key, and its value or a reference to that.
pub type EntryFinder = fn(&mut Vm, &Object, usize) -> Result<Option<(usize, Value, Value)>>;

const SOURCE_SLOT: usize = 0;

struct Cursor {
    find: EntryFinder,
    position: Cell<usize>,
}

impl Native for Cursor {
    fn quick_iterator(&self) -> Option<&dyn QuickIterator> {
        Some(self)
    }
}

impl QuickIterator for Cursor {
    fn step(&self, vm: &mut Vm, object: &Object, is_first: bool) -> Result<Option<Value>> {
        let start = self.position.replace(self.position.get() + usize::from(!is_first));
        let found = entry(vm, object);
        if found.is_err() && vm.is_speculating() {
            self.position.set(start);
        }
        Ok(found?.map(|(_, value)| value.into_dereferenced()))
    }

    fn key(&self, vm: &mut Vm, object: &Object) -> Result<Value> {
        key(vm, object)
    }
}

impl Vm {
    pub fn internal_iterator(&mut self, source: &Object, find: EntryFinder) -> Object {
        let iterator = Object::new(self.builtin_class("InternalIterator"), &[source.into()]);
        iterator.attach(Box::new(Cursor { find, position: Cell::new(0) }));
        iterator
    }
}

fn cursor<'a>(vm: &mut Vm, iterator: &'a Object) -> Result<&'a Cursor> {
    iterator
        .native()
        .map_or_else(|| throw!(vm, Error, "The InternalIterator object has not been properly initialized"), Ok)
}

fn entry(vm: &mut Vm, iterator: &Object) -> Result<Option<(Value, Value)>> {
    let cursor = cursor(vm, iterator)?;
    let Some(source) = iterator.slot(SOURCE_SLOT).into_object() else { return Ok(None) };
    Ok((cursor.find)(vm, &source, cursor.position.get())?.map(|(position, key, value)| {
        cursor.position.set(position);
        (key, value)
    }))
}

#[builtin(name = "InternalIterator::current")]
fn current(vm: &mut Vm, this: &Object) -> Result<Value> {
    Ok(entry(vm, this)?.map(|(_, value)| value).into())
}

#[builtin(name = "InternalIterator::key")]
fn key(vm: &mut Vm, this: &Object) -> Result<Value> {
    Ok(entry(vm, this)?.map(|(key, _)| key).into())
}

#[builtin(name = "InternalIterator::next")]
fn next(vm: &mut Vm, this: &Object) -> Result {
    cursor(vm, this).map(|cursor| cursor.position.update(|position| position + 1))
}

#[builtin(name = "InternalIterator::valid")]
fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
    Ok(entry(vm, this)?.is_some())
}

#[builtin(name = "InternalIterator::rewind")]
fn rewind(vm: &mut Vm, this: &Object) -> Result {
    cursor(vm, this).map(|cursor| cursor.position.set(0))
}
