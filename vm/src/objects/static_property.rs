//! Static properties.

use crate::class::Storage;
use crate::{Accessor, Class, PlainAccess, Property, Reference, Result, Str, Vm};

impl Property {
    /// Where a static property's value is, once its class has been initialized.
    pub fn static_reference(&self) -> Option<Reference> {
        self.static_cell().map(|cell| cell.borrow().clone())
    }

    /// The same, to bind it to another reference.
    #[inline]
    pub fn static_cell(&self) -> Option<&std::cell::RefCell<Reference>> {
        if let Storage::Static(storage) = &self.storage { storage.get() } else { None }
    }
}

impl Vm {
    /// Checks visibility (of `set` too, for a write) and initializes its storage. `None` only if `quiet`.
    pub fn static_property(
        &mut self,
        class: &'static Class,
        name: &Str,
        accessor: Accessor,
        access: PlainAccess,
        quiet: bool,
    ) -> Result<Option<&'static Property>> {
        let property = match class.members().properties.get(name).copied() {
            Some(property) if !property.is_visible_from(accessor.scope) => {
                return if quiet { Ok(None) } else { self.deny_property(class, Some(property)) };
            }
            Some(property @ Property { storage: Storage::Static(_), .. }) => property,
            _ if quiet => return Ok(None),
            _ => return throw!(self, Error, "Access to undeclared static property {class}::${name}"),
        };
        if property.static_reference().is_none() {
            self.evaluate_constants(class)?;
            self.initialize_static_properties(class)?;
        }
        if class.kind == crate::ClassKind::Trait {
            deprecated!(
                self,
                "Accessing static trait property {class}::${name} is deprecated, it should only be accessed on a class using the trait"
            )?;
        }
        if access == PlainAccess::Write {
            self.require_settable(property, accessor.scope, "modify")?;
        }
        Ok(Some(property))
    }

    pub fn initialize_static_properties(&mut self, class: &'static Class) -> Result {
        for &property in class.members().properties.values() {
            if let Storage::Static(storage) = &property.storage
                && storage.get().is_none()
            {
                let reference = Reference::new(self.property_default(property)?);
                if property.declared_type.is_some() {
                    reference.add_constraint(property);
                }
                storage.get_or_init(|| reference.into());
            }
        }
        Ok(())
    }
}
