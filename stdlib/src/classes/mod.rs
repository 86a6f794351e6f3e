//! Asking what is declared: <https://www.php.net/manual/en/ref.classobj.php>.

mod autoload;
mod constants;
mod declared;
mod hierarchy;
mod members;

use spoor_vm::Class;
use spoor_vm::prelude::*;

fn class_named(vm: &mut Vm, name: &[u8], autoload: bool) -> Result<Option<&'static Class>> {
    if autoload { vm.load_class(name) } else { Ok(vm.find_class(name)) }
}

/// The class of a first argument that is an object, or the one that it names.
#[inline]
fn class_of(vm: &mut Vm, object_or_class: &Value, autoload: bool) -> Result<Option<&'static Class>> {
    match object_or_class.view() {
        View::Object(object) => Ok(Some(object.class())),
        View::String(name) => {
            vm.recall_class(name).map_or_else(|| class_named(vm, name, autoload), |class| Ok(Some(class)))
        }
        _ => Err(vm.argument_type_error(1, "object|string", object_or_class)),
    }
}

/// The same, where the class has to exist.
fn existing_class_of(vm: &mut Vm, object_or_class: &Value) -> Result<&'static Class> {
    if matches!(object_or_class.view(), View::Object(_) | View::String(_))
        && let Some(class) = class_of(vm, object_or_class, true)?
    {
        return Ok(class);
    }
    let given = object_or_class.value_name();
    argument_error!(vm, TypeError, 1, "must be an object or a valid class name, {given} given")
}
