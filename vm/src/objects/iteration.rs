//! Walking arrays and traversable objects from Rust.

use crate::{Class, ClassFlags, FunctionFlags, Object, Result, Value, View, Vm};

impl Class {
    /// Only a builtin iterator can, by returning a reference from `current` or through a hook.
    pub fn iterates_by_reference(&self) -> bool {
        let flags = FunctionFlags::INTERNAL | FunctionFlags::RETURNS_REFERENCE;
        self.members()
            .magic
            .iterator
            .is_some_and(|methods| methods.current_reference.unwrap_or(methods.current).prototype.flags.contains(flags))
    }
}

impl Vm {
    /// Follows `getIterator` until it reaches an `Iterator`.
    pub fn iterator_of(&mut self, traversable: &Object) -> Result<Object> {
        let class = traversable.class();
        let Some(method) = class.members().magic.get_iterator else { return Ok(traversable.clone()) };
        self.check_native_stack()?;
        match self.call_method(method, traversable, &[])?.as_object() {
            Some(inner) if inner.class().is(ClassFlags::TRAVERSABLE) && inner != traversable => self.iterator_of(inner),
            _ => throw!(
                self,
                Exception,
                "Objects returned by {class}::getIterator() must be traversable or implement interface Iterator"
            ),
        }
    }

    /// Visits the keys and values of an array or `Traversable` while `visit` returns true.
    pub fn iterate(
        &mut self,
        iterable: &Value,
        visit: &mut dyn FnMut(&mut Vm, Value, Value) -> Result<bool>,
    ) -> Result {
        let iterator = match iterable.view() {
            View::Array(array) => {
                for (key, value) in array.iter() {
                    if !visit(self, key.into(), value)? {
                        break;
                    }
                }
                return Ok(());
            }
            View::Object(object) => Some(self.iterator_of(object)?),
            _ => None,
        };
        let methods = iterator.as_ref().and_then(|iterator| iterator.class().members().magic.iterator);
        let Some((iterator, methods)) = iterator.zip(methods) else {
            return throw!(self, TypeError, "Value of type {} is not traversable", iterable.type_name());
        };
        self.call_method(methods.rewind, &iterator, &[])?;
        if let Some(quick) = iterator.quick_iterator(&methods) {
            let mut is_first = true;
            while let Some(value) = quick.step(self, &iterator, std::mem::take(&mut is_first))? {
                let key = quick.key(self, &iterator)?;
                if !visit(self, key, value)? {
                    break;
                }
            }
            return Ok(());
        }
        while self.call_method(methods.valid, &iterator, &[])?.to_bool() {
            let value = self.call_method(methods.current, &iterator, &[])?;
            let key = self.call_method(methods.key, &iterator, &[])?;
            if !visit(self, key, value)? {
                break;
            }
            self.call_method(methods.next, &iterator, &[])?;
        }
        Ok(())
    }
}
