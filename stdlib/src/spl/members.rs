//! The ordinary properties of the data structures, as dumps and serialization carry them.

use spoor_vm::prelude::*;

use crate::variables::restore::set_property;

/// An object's properties, and then its state as if that were private properties of `class`.
pub fn debug_info<const COUNT: usize>(object: &Object, class: &str, state: [(&str, Value); COUNT]) -> Array {
    let mut info = object.stored_properties();
    for (name, value) in state {
        info.insert_named(&format!("\0{class}\0{name}"), value);
    }
    info
}

/// Sets properties by their mangled names.
pub fn restore(vm: &mut Vm, object: &Object, members: &Array) -> Result {
    for (key, value) in members.entries() {
        let name = vm.to_string(&key.into())?;
        set_property(vm, object, &name, value)?;
    }
    Ok(())
}

pub fn refuse_data<T>(vm: &mut Vm) -> Result<T> {
    throw!(vm, UnexpectedValueException, "Incomplete or ill-typed serialization data")
}
