//! Calling `__get` and its like. While one runs, it is not called again for the same object and name.

use crate::{Callable, Function, Object, Result, Str, Value, Vm};

#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Overload {
    Get = 1,
    Set = 2,
    Isset = 4,
    Unset = 8,
}

impl Overload {
    pub(super) fn method(self, object: &Object) -> Option<&'static Function> {
        let magic = &object.class().members().magic;
        match self {
            Overload::Get => magic.get,
            Overload::Set => magic.set,
            Overload::Isset => magic.isset,
            Overload::Unset => magic.unset,
        }
    }

    /// The method, unless it is running for this name.
    pub(super) fn available(self, object: &Object, name: &Str) -> Option<&'static Function> {
        let method = self.method(object)?;
        let is_running = |guard: &(Str, u8)| guard.1 == self as u8 && guard.0 == *name;
        let guarded = object.extra().is_some_and(|extra| extra.guards.borrow().iter().any(is_running));
        (!guarded).then_some(method)
    }
}

impl Vm {
    /// Calls the method if it is available. Its result may be a reference.
    pub(super) fn overload(
        &mut self,
        overload: Overload,
        object: &Object,
        name: &Str,
        value: Option<&Value>,
    ) -> Result<Option<Value>> {
        let Some(method) = overload.available(object, name) else { return Ok(None) };
        self.unless_speculating()?;
        let callable = Callable::method(method, object);

        let guards = &object.extra_or_new().guards;
        guards.borrow_mut().push((name.clone(), overload as u8));
        let arguments = [name.into(), value.cloned().unwrap_or_default()];
        let result = self.call_for_reference(&callable, &arguments[..1 + usize::from(value.is_some())]);
        // Not always the last one: fibers finish in any order.
        let mut guards = guards.borrow_mut();
        if let Some(index) = guards.iter().rposition(|guard| guard.1 == overload as u8 && guard.0 == *name) {
            guards.swap_remove(index);
        }
        result.map(Some)
    }
}
