//! A place that is being written to.
//!
//! On the way to a write, an error handler or a magic method may change anything. So a place holds no pointer: it is a
//! root that it keeps alive and the keys below that, and each use walks them anew.

use smallvec::SmallVec;

use crate::bytecode::Slot;
use crate::interp::Frame;
use crate::{Key, KeyRef, Object, Property, Reference, Result, Str, Value, Variables, Vm};

pub(super) enum Root {
    Local(Frame, Slot),
    Named(Variables, Str),
    Reference(Reference),
    Static(&'static Property, Reference),
    Slot(&'static Property, Object, usize),
    Dynamic(Object, Str),
    Temporary(Value),
}

pub(super) struct Place {
    pub root: Root,
    pub keys: SmallVec<[Key; 4]>,
}

impl Place {
    pub fn new(root: Root) -> Place {
        Place { root, keys: SmallVec::new() }
    }

    /// Runs `change` on the root and the keys below it.
    fn visit<Outcome>(&mut self, vm: &mut Vm, change: impl FnOnce(&mut Value, &[Key]) -> Outcome) -> Outcome {
        let change = |root: &mut Value| change(root, &self.keys);
        match &mut self.root {
            Root::Local(frame, slot) => frame.modify(*slot, change),
            Root::Named(variables, name) => vm.modify_home(&vm.home(*variables, name), name, change),
            Root::Reference(reference) | Root::Static(_, reference) => reference.modify(change),
            Root::Slot(_, object, slot) => object.modify_slot(*slot, change),
            Root::Dynamic(object, name) => {
                change(object.extra_or_new().dynamic.borrow_mut().get_or_insert_default().entry(KeyRef::String(name)))
            }
            Root::Temporary(value) => change(value),
        }
    }

    /// What is stored there: undefined if nothing is, and perhaps a reference.
    pub fn peek(&mut self, vm: &mut Vm) -> Value {
        self.visit(vm, |root, keys| {
            let element = |value: Value, key| {
                value.as_array().map_or(Value::UNDEFINED, |array| Value::clone(&array.peek(array.locate(key))))
            };
            keys.iter().map(KeyRef::from).fold(root.clone(), element)
        })
    }

    /// Goes through a reference that is stored there, and returns the value.
    pub fn follow(&mut self, vm: &mut Vm) -> Value {
        let stored = self.peek(vm);
        // An array that is shared must be copied first, in case it alone holds the reference.
        let stored = if !self.keys.is_empty() && stored.as_reference().is_some_and(|reference| reference.count() == 2) {
            drop(stored);
            self.modify(vm, |slot| slot.clone())
        } else {
            stored
        };
        let Some(reference) = stored.as_reference() else { return stored };
        *self = Place::new(Root::Reference(reference.clone()));
        reference.get()
    }

    /// Changes what is stored there in place, after making it null if it is a missing element.
    pub fn modify<Outcome>(&mut self, vm: &mut Vm, change: impl FnOnce(&mut Value) -> Outcome) -> Outcome {
        self.visit(vm, |root, keys| match descend(root, keys) {
            Some(value) => change(value),
            None => change(&mut Value::default()),
        })
    }

    /// Stores with no checks, and returns what was there. Undefined removes it. Unlike `modify`, it boxes no list.
    pub fn replace(&mut self, vm: &mut Vm, value: Value) -> Option<Value> {
        self.visit(vm, |root, keys| {
            let Some((last, others)) = keys.split_last() else { return Some(std::mem::replace(root, value)) };
            let array = descend(root, others)?.as_array_mut()?;
            if value.is_undefined() { array.remove(last) } else { array.insert(last, value) }
        })
    }

    /// The properties whose types a value stored here must suit, and whether they hold it by reference.
    pub fn constraints(&self) -> (SmallVec<[&'static Property; 2]>, bool) {
        match &self.root {
            _ if !self.keys.is_empty() => (SmallVec::new(), false),
            Root::Slot(property, ..) | Root::Static(property, _) if property.declared_type.is_some() => {
                ([*property].into_iter().collect(), false)
            }
            Root::Reference(reference) | Root::Static(_, reference) => (reference.constraints(), true),
            _ => (SmallVec::new(), false),
        }
    }

    /// Assigns to a place that has been followed, and returns the value as stored.
    pub fn assign(&mut self, vm: &mut Vm, value: Value, strict: bool) -> Result<Value> {
        let value = match &self.root {
            Root::Slot(property, ..) | Root::Static(property, _)
                if self.keys.is_empty() && property.declared_type.is_some() =>
            {
                vm.check_property(property, value, strict)?
            }
            _ => value,
        };
        match &self.root {
            Root::Reference(reference) | Root::Static(_, reference) if self.keys.is_empty() => {
                vm.assign_reference(reference, value, strict)
            }
            _ => {
                self.replace(vm, value.clone());
                Ok(value)
            }
        }
    }
}

fn descend<'a>(root: &'a mut Value, keys: &[Key]) -> Option<&'a mut Value> {
    keys.iter().try_fold(root, |value, key| Some(value.as_array_mut()?.entry(key)))
}
