//! `array_walk`, whose callback may change the array under it.

use spoor_vm::Accessor;
use spoor_vm::builtin::Twin;
use spoor_vm::prelude::*;
use spoor_vm::value::array::ElementsMut;

use super::modify;
use crate::variables::nesting::Open;

#[builtin(returns = "true", twin = Twin { lends_element: true, ..Twin::in_file(include_str!("callbacks.php")) })]
fn array_walk(
    vm: &mut Vm,
    #[shown("object|array")] array: &Reference,
    callback: &Callable,
    #[optional] arg: Option<&Value>,
) -> Result<bool> {
    Walk { callback, extra: arg, open: None }.start(vm, array)
}

#[builtin(returns = "true")]
fn array_walk_recursive(
    vm: &mut Vm,
    #[shown("object|array")] array: &Reference,
    callback: &Callable,
    #[optional] arg: Option<&Value>,
) -> Result<bool> {
    Walk { callback, extra: arg, open: Some(Open::default()) }.start(vm, array)
}

/// The twin's callback has put something other than an array in the variable.
#[builtin(hidden)]
fn walk_replacement(vm: &mut Vm, variable: &Reference, callback: &Callable) -> Result<bool> {
    Walk { callback, extra: None, open: None }.walk(vm, variable).map(|()| true)
}

#[builtin(hidden, leaf)]
fn close_walk(variable: &Reference) -> bool {
    modify(variable, |array| {
        if let ElementsMut::Values(values) = array.elements_mut() {
            values.iter_mut().for_each(|slot| unwrap_reference(slot, 1));
        }
    });
    true
}

/// A reference that only the walk made would slow every later use of the element. `handles` is its count if so.
fn unwrap_reference(slot: &mut Value, handles: u32) {
    if let Some(value) = slot.as_reference().filter(|reference| reference.count() == handles).map(Reference::get) {
        *slot = value;
    }
}

struct Walk<'a> {
    callback: &'a Callable,
    extra: Option<&'a Value>,
    /// In a recursive walk, the references that lead to the current array.
    open: Option<Open>,
}

impl Walk<'_> {
    fn start(mut self, vm: &mut Vm, variable: &Reference) -> Result<bool> {
        if !matches!(variable.get().view(), View::Array(_) | View::Object(_)) {
            return Err(vm.argument_type_error(1, "array", &variable.get()));
        }
        self.walk(vm, variable).map(|()| true)
    }

    fn walk(&mut self, vm: &mut Vm, variable: &Reference) -> Result {
        let mut position = 0;
        loop {
            let object = variable.get().into_object();
            let next = match &object {
                Some(object) => next_property(vm, object, &mut position)?,
                None if variable.get().as_array().is_some() => {
                    modify(variable, |array| next_element(array, &mut position))
                }
                None => return throw!(vm, TypeError, "Iterated value is no longer an array or object"),
            };
            let Some((key, element)) = next else { return Ok(()) };
            self.visit(vm, key, &element)?;
            if variable.get().as_array().is_some() {
                position = modify(variable, |array| resume(array, position, &element));
            } else if variable.get().as_object() != object.as_ref() {
                position = 0;
            }
        }
    }

    fn visit(&mut self, vm: &mut Vm, key: Value, element: &Reference) -> Result {
        let Some(open) = self.open.as_mut().filter(|_| element.get().as_array().is_some()) else {
            let arguments = [element.into(), key, self.extra.cloned().unwrap_or_default()];
            return vm.call(self.callback, &arguments[..2 + usize::from(self.extra.is_some())]).map(drop);
        };
        if !open.enter(vm, element.address())? {
            return throw!(vm, Error, "Recursion detected");
        }

        self.walk(vm, element)?;
        if let Some(open) = &mut self.open {
            open.leave(element.address());
        }
        Ok(())
    }
}

/// Where to go on after an element: at the start, if the callback has put another array in this one's place.
fn resume(array: &mut Array, position: usize, element: &Reference) -> usize {
    let is_pinned = array.is_pinned();
    let slot = array.is_occupied(position - 1).then(|| array.slot_at(position - 1));
    match slot.filter(|slot| slot.as_reference().is_some_and(|found| found.address() == element.address())) {
        Some(slot) => unwrap_reference(slot, 2),
        None if is_pinned => {}
        None => return array.cursor(),
    }
    position
}

fn next_element(array: &mut Array, position: &mut usize) -> Option<(Value, Reference)> {
    let found = array.next_position(*position);
    array.pin(found.is_some());
    *position = found? + 1;
    Some((array.key_at(found?).into(), array.slot_at(found?).make_reference()))
}

/// Private properties too, under their mangled names.
fn next_property(vm: &mut Vm, object: &Object, position: &mut usize) -> Result<Option<(Value, Reference)>> {
    let slots = &object.class().members().slots;
    while let Some(property) = slots.get(*position) {
        *position += 1;
        if property.hidden || object.slot(*position - 1).is_undefined() {
            continue;
        }
        let (class, name) = (property.class, &property.name);
        if property.is_readonly() {
            return throw!(vm, Error, "Cannot acquire reference to readonly property {class}::${name}");
        }
        let accessor = Accessor { scope: Some(class), hooked_property: Some(name), strict: false };
        return Ok(Some((property.mangled_name().into(), vm.property_reference(object, name, accessor)?)));
    }
    let mut dynamic = object.extra_or_new().dynamic.borrow_mut();
    let mut index = *position - slots.len();
    let next = dynamic.as_mut().and_then(|properties| next_element(properties, &mut index));
    *position = slots.len() + index;
    Ok(next)
}
