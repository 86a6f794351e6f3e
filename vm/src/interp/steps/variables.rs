//! Variables by name, `global`, `static` and global constants.

use super::{A, B, Step};
use crate::interp::variables::Home;
use crate::{Array, Fetch, Reference, Result, Str, Value, Variables, Vm, closure_slot};

impl Vm {
    pub(super) fn warn_undefined_variable(&mut self, variables: Variables, name: &crate::Str) -> Result {
        warning!(self, "Undefined {}variable ${name}", if variables == Variables::Global { "global " } else { "" })
    }
}

impl Step<'_> {
    pub(super) fn read_variable(&mut self, variables: Variables, fetch: Fetch) -> Result<Value> {
        let name = self.read_string(A)?;
        let value = match self.frame.this() {
            Some(this) if variables == Variables::Local && name == *"this" => this.into(),
            _ => self.vm.variable(variables, &name),
        };
        if value.is_undefined() && fetch != Fetch::Quiet {
            self.vm.warn_undefined_variable(variables, &name)?;
        }
        Ok(value.into_dereferenced().or_null())
    }

    pub(super) fn read_globals(&mut self) -> Result<Array> {
        let names = self.vm.variable_names(Variables::Global).into_iter();
        let element = |name: Str| {
            let value = self
                .vm
                .modify_home(&self.vm.home(Variables::Global, &name), &name, |stored| stored.copied_as_element());
            (name, value)
        };
        Ok(names.map(element).collect())
    }

    /// The site remembers the slot, and the epoch in which it was the variable's.
    pub(super) fn bind_global(&mut self) -> Result {
        let name = self.read_string(B)?;
        let home = self.vm.home(Variables::Global, &name);
        if let Home::Slot(frame, slot) = home {
            self.ip.cache[0].set(self.vm.machine.globals_epoch);
            self.ip.cache[1].set(frame.inner(slot).address());
        }
        let reference = self.vm.modify_home(&home, &name, Value::make_reference);
        self.frame.replace(self.ip.slot(A), reference.into());
        Ok(())
    }

    /// Binds a static variable, if it has a value or is given one.
    #[inline(never)]
    pub(super) fn bind_static(&mut self, initial: Option<Value>) -> bool {
        let (function, index) = (self.function(), self.raw(B).payload() as usize);
        let slot = closure_slot::FIRST_CAPTURE + function.prototype.captures.len() + index;
        let variable = match self.frame.callee().into_object().filter(|closure| slot < closure.slot_count()) {
            Some(closure) => closure.modify_slot(slot, |variable| {
                if variable.is_undefined() {
                    *variable = initial?;
                }
                Some(variable.make_reference())
            }),
            None => match (&function.statics()[index], initial) {
                (variable, Some(initial)) => Some(variable.get_or_init(|| Reference::new(initial)).clone()),
                (variable, None) => variable.get().cloned(),
            },
        };
        variable.map(|variable| self.frame.replace(self.ip.slot(A), variable.into())).is_some()
    }

    pub(super) fn global_constant(&mut self) -> Result<Value> {
        let remembered = self.ip.remembered();
        if !remembered.is_undefined() {
            return Ok(remembered);
        }
        let ip = self.ip;
        for name in [A, B].into_iter().filter_map(|field| ip.constant(field)?.as_string()) {
            if let Some((value, is_cacheable)) = self.vm.constant(name)? {
                if is_cacheable {
                    ip.remember(value.clone());
                }
                return Ok(value);
            }
        }
        let name = self.read_string(A)?;
        throw!(self.vm, Error, "Undefined constant \"{name}\"")
    }
}
