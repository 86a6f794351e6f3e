//! `array_walk`, whose callback may change the array under it.

use std::cell::Cell;

use spoor_vm::Accessor;
use spoor_vm::builtin::Twin;
use spoor_vm::interp::count_loop;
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
            values.iter_mut().for_each(unwrap_reference);
        }
    });
    true
}

/// A reference that only the walk made would slow every later use of the element.
fn unwrap_reference(slot: &mut Value) {
    if let Some(value) = slot.as_reference().filter(|reference| reference.count() == 1).map(Reference::get) {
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
        let (position, subject) =
            (vm.loop_position(variable), variable.get().into_object().map_or(variable.into(), Value::from));
        count_loop(&subject, true);
        let outcome = self.walk_from(vm, variable, &position);
        count_loop(&subject, false);
        outcome
    }

    fn walk_from(&mut self, vm: &mut Vm, variable: &Reference, position: &Cell<usize>) -> Result {
        loop {
            let object = variable.get().into_object();
            let next = match &object {
                Some(object) => next_property(vm, object, position.get())?,
                None if variable.get().as_array().is_some() => {
                    modify(variable, |array| array.share_next(position.get()))
                }
                None => return throw!(vm, TypeError, "Iterated value is no longer an array or object"),
            };
            let Some((after, key, element)) = next else { return Ok(()) };
            position.set(after);
            self.visit(vm, key, element)?;
            if variable.get().as_object() != object.as_ref() {
                position.set(0);
            } else if object.is_none() {
                modify(variable, |array| {
                    array.is_occupied(after - 1).then(|| unwrap_reference(array.slot_at(after - 1)))
                });
            }
        }
    }

    fn visit(&mut self, vm: &mut Vm, key: Value, element: Reference) -> Result {
        let Some(open) = self.open.as_mut().filter(|_| element.get().as_array().is_some()) else {
            let arguments = [element.into(), key, self.extra.cloned().unwrap_or_default()];
            return vm.call(self.callback, &arguments[..2 + usize::from(self.extra.is_some())]).map(drop);
        };
        if !open.enter(vm, element.address())? {
            return throw!(vm, Error, "Recursion detected");
        }

        self.walk(vm, &element)?;
        if let Some(open) = &mut self.open {
            open.leave(element.address());
        }
        Ok(())
    }
}

/// Private properties too, under their mangled names.
fn next_property(vm: &mut Vm, object: &Object, mut position: usize) -> Result<Option<(usize, Value, Reference)>> {
    let slots = &object.class().members().slots;
    while let Some(property) = slots.get(position) {
        position += 1;
        if property.hidden || object.slot(position - 1).is_undefined() {
            continue;
        }
        let (class, name) = (property.class, &property.name);
        if property.is_readonly() {
            return throw!(vm, Error, "Cannot acquire reference to readonly property {class}::${name}");
        }
        let accessor = Accessor { scope: Some(class), hooked_property: Some(name), strict: false };
        return Ok(Some((position, property.mangled_name().into(), vm.property_reference(object, name, accessor)?)));
    }
    let mut dynamic = object.extra_or_new().dynamic.borrow_mut();
    let next = dynamic.as_mut().and_then(|properties| properties.share_next(position - slots.len()));
    Ok(next.map(|(after, key, element)| (slots.len() + after, key, element)))
}
