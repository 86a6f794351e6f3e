//! Asking the program for a class that does not exist yet.

use super::lowercase;
use crate::{Callable, Class, Result, Str, Value, Vm};

#[derive(Default)]
pub struct Autoloaders {
    registered: Vec<Callable>,
    /// The names, in lower case, that are being loaded.
    in_progress: Vec<Str>,
}

fn is_same_value(left: &Value, right: &Value) -> bool {
    match (left.as_string(), right.as_string()) {
        (Some(left), Some(right)) => left == right,
        _ => left.tag() == right.tag() && left.payload() == right.payload(),
    }
}

impl Autoloaders {
    pub fn all(&self) -> &[Callable] {
        &self.registered
    }

    fn position(&self, wanted: &Callable) -> Option<usize> {
        self.registered.iter().position(|loader| {
            is_same_value(&loader.callee, &wanted.callee) && is_same_value(&loader.context, &wanted.context)
        })
    }

    /// One that is already registered keeps its place.
    pub fn register(&mut self, loader: Callable, prepend: bool) {
        if self.position(&loader).is_none() {
            self.registered.insert(if prepend { 0 } else { self.registered.len() }, loader);
        }
    }

    pub fn unregister(&mut self, loader: &Callable) -> bool {
        self.position(loader).map(|position| self.registered.remove(position)).is_some()
    }

    pub fn clear(&mut self) {
        self.registered.clear();
    }
}

impl Vm {
    pub(super) fn autoload(&mut self, name: &[u8]) -> Result<Option<&'static Class>> {
        let is_name_byte = |&byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | 0x80..);
        let (loaders, key) = (&self.symbols.autoloaders, Str::new(&lowercase(name)));
        if loaders.registered.is_empty()
            || name.is_empty()
            || !name.iter().all(is_name_byte)
            || loaders.in_progress.contains(&key)
        {
            return Ok(None);
        }
        self.unless_speculating()?;
        self.symbols.autoloaders.in_progress.push(key.clone());
        let outcome = self.call_autoloaders(name);
        // Fibers can finish their loads in any order.
        self.symbols.autoloaders.in_progress.retain(|loading| *loading != key);
        outcome
    }

    /// Calls each autoloader in turn, until the class exists.
    pub fn call_autoloaders(&mut self, name: &[u8]) -> Result<Option<&'static Class>> {
        let mut next = 0;
        while let Some(loader) = self.symbols.autoloaders.registered.get(next).cloned() {
            self.call(&loader, &[name.into()])?;
            if let Some(class) = self.find_class(name) {
                return Ok(Some(class));
            }
            // It may have registered others, or unregistered itself.
            next = self.symbols.autoloaders.position(&loader).map_or(next, |position| position + 1);
        }
        Ok(None)
    }
}
