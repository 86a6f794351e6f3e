//! The ordinary properties of the data structures, as dumps and serialization carry them.

use spoor_vm::Accessor;
use spoor_vm::prelude::*;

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
    let slots = &object.class().members().slots;
    for (key, value) in members.iter() {
        let name = vm.to_string(&key.into())?;
        let plain_name = name.rsplit(|&byte| byte == 0).next().unwrap_or_default();
        let visible = || slots.iter().filter(|property| !property.hidden);
        let declared = visible().find(|property| property.mangled_name() == name);
        match declared.or_else(|| visible().rfind(|property| *property.name == *plain_name)) {
            Some(&property) => {
                let accessor = Accessor { scope: Some(property.class), hooked_property: None, strict: true };
                if let Some(slot) = property.slot() {
                    vm.write_slot(object, property, slot, value, accessor)?;
                }
            }
            None => {
                if object.dynamic_property(&name).is_none() {
                    vm.admit_dynamic_property(object, &Str::new(plain_name))?;
                }
                object.set_dynamic_property(&name, value);
            }
        }
    }
    Ok(())
}

pub fn refuse_data<T>(vm: &mut Vm) -> Result<T> {
    throw!(vm, UnexpectedValueException, "Incomplete or ill-typed serialization data")
}
