//! Variables by name.
//!
//! A script's variables are slots of its frame, like a function's. When it starts, it takes their values from whatever
//! included it, and when it ends it hands them back. So a name is looked for in the innermost script, then outwards,
//! and last in the function's hidden array or the global one.

use super::Frame;
use crate::bytecode::{FIRST_LOCAL, Slot};
use crate::{Array, FunctionFlags, KeyRef, Str, Value, Vm};

/// The variables of the nearest user frame, or the global ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variables {
    Local,
    Global,
}

#[derive(Default)]
pub(super) struct Globals {
    /// Those that no running script has a slot for.
    others: Value,
    scripts: Vec<Script>,
}

struct Script {
    frame: Frame,
    includer: Option<Frame>,
    is_global: bool,
}

pub(super) enum Home {
    Slot(Frame, Slot),
    /// In the array in this slot.
    Extra(Frame, Slot),
    Global,
    /// A builtin has included a file on behalf of a function that keeps no variables by name.
    Nowhere,
}

impl Vm {
    fn innermost(&self, variables: Variables) -> Option<Frame> {
        match variables {
            Variables::Local => self.user_frame().map(|activation| activation.frame()),
            Variables::Global => {
                self.machine.globals.scripts.iter().rfind(|script| script.is_global).map(|script| script.frame)
            }
        }
    }

    fn script(&self, frame: Frame) -> Option<&Script> {
        self.script_index(frame).map(|index| &self.machine.globals.scripts[index])
    }

    fn script_index(&self, frame: Frame) -> Option<usize> {
        // A search that found nothing would cost as much as the recursion is deep.
        if !frame.function().is(FunctionFlags::SCRIPT) {
            return None;
        }
        self.machine.globals.scripts.iter().rposition(|script| script.frame == frame)
    }

    /// The frames that share their variables with this one, innermost first, and where the rest are.
    fn sharing(&self, frame: Option<Frame>) -> (impl Iterator<Item = Frame>, Home) {
        let frames = std::iter::successors(frame, |&frame| self.script(frame)?.includer);
        let rest = match frames.clone().last().filter(|&outermost| self.script(outermost).is_none()) {
            Some(function) => function
                .code()
                .and_then(|code| code.extra_variables)
                .map_or(Home::Nowhere, |slot| Home::Extra(function, slot)),
            None => Home::Global,
        };
        (frames, rest)
    }

    fn home_from(&self, frame: Option<Frame>, name: &Str) -> Home {
        let in_slot = |frame: Frame| Some(Home::Slot(frame, frame.code()?.local_slot(name)?));
        frame.and_then(in_slot).unwrap_or_else(|| {
            let (frames, rest) = self.sharing(frame);
            frames.skip(1).find_map(in_slot).unwrap_or(rest)
        })
    }

    pub(super) fn home(&self, variables: Variables, name: &Str) -> Home {
        self.home_from(self.innermost(variables), name)
    }

    /// Where a global variable is until `globals_epoch` changes, if a running script has a slot for it.
    pub fn global_slot(&self, name: &Str) -> Option<(Frame, Slot)> {
        if let Home::Slot(frame, slot) = self.home(Variables::Global, name) { Some((frame, slot)) } else { None }
    }

    /// The table of those that have none. It is never shared, and its values are boxed.
    pub fn unslotted_globals(&self) -> Option<&Array> {
        self.machine.globals.others.as_array()
    }

    fn modify_table<Outcome>(&mut self, home: &Home, change: impl FnOnce(&mut Array) -> Outcome) -> Outcome {
        let within = |table: &mut Value| {
            let mut array = table.take().into_array().unwrap_or_default();
            let outcome = change(&mut array);
            *table = array.into();
            outcome
        };
        match *home {
            Home::Extra(frame, slot) => frame.modify(slot, within),
            Home::Global => within(&mut self.machine.globals.others),
            Home::Slot(..) | Home::Nowhere => within(&mut Value::default()),
        }
    }

    /// Changes a variable as it is stored, undefined if there is none. Nothing else can be used meanwhile.
    pub(super) fn modify_home<Outcome>(
        &mut self,
        home: &Home,
        name: &Str,
        change: impl FnOnce(&mut Value) -> Outcome,
    ) -> Outcome {
        if let Home::Slot(frame, slot) = *home {
            return frame.modify(slot, change);
        }
        self.modify_table(home, |table| {
            let key = KeyRef::String(name);
            let position = table.position(key);
            let mut value = position.map_or(Value::UNDEFINED, |position| table.replace_at(position, Value::NULL));
            let outcome = change(&mut value);
            _ = match position {
                _ if value.is_undefined() => table.remove(key),
                Some(position) => Some(table.replace_at(position, value)),
                None => table.insert(key, value),
            };
            outcome
        })
    }

    /// As stored, so perhaps a reference; undefined if there is none.
    pub fn variable(&mut self, variables: Variables, name: &Str) -> Value {
        self.modify_home(&self.home(variables, name), name, |value| value.clone())
    }

    /// Replaces what is stored, not writing through a reference. Undefined unsets it.
    pub fn replace_variable(&mut self, variables: Variables, name: &Str, value: Value) -> Value {
        self.modify_home(&self.home(variables, name), name, |stored| std::mem::replace(stored, value))
    }

    /// In order of definition.
    pub fn variable_names(&mut self, variables: Variables) -> Vec<Str> {
        let (frames, rest) = self.sharing(self.innermost(variables));
        let frames = frames.collect::<Vec<_>>();
        let slotted = frames.iter().rev().filter_map(|frame| frame.code()).flat_map(|code| code.locals.iter().cloned());
        let others = self.modify_table(&rest, |table| {
            table.keys().filter_map(|key| Value::from(key).into_string()).collect::<Vec<_>>()
        });
        // The global table starts with what the engine defined before any script ran.
        let is_early =
            |name: &Str| matches!(rest, Home::Global) && (name.starts_with(b"_") || name.starts_with(b"arg"));
        let (early, late): (Vec<_>, Vec<_>) = others.into_iter().partition(is_early);
        let names: indexmap::IndexSet<Str> = early.into_iter().chain(slotted).chain(late).collect();
        names
            .into_iter()
            .filter(|name| !name.starts_with(b"\0") && !self.variable(variables, name).is_undefined())
            .collect()
    }

    /// Gives a starting script's locals the values that its includer has for them.
    pub(super) fn attach_script(&mut self, frame: Frame) {
        let is_user = |activation: &super::Activation<'_>| !activation.function().is(FunctionFlags::INTERNAL);
        let includer = self.frames().skip(1).find(is_user).map(|activation| activation.frame());
        let is_global = includer.is_none_or(|includer| self.script(includer).is_some_and(|script| script.is_global));
        self.exchange_locals(frame, includer);
        self.machine.globals.scripts.push(Script { frame, includer, is_global });
    }

    /// Does nothing for a frame that is not an attached script's.
    pub(super) fn detach_script(&mut self, frame: Frame) {
        if let Some(index) = self.script_index(frame) {
            let script = self.machine.globals.scripts.remove(index);
            self.exchange_locals(frame, script.includer);
        }
    }

    fn exchange_locals(&mut self, script: Frame, includer: Option<Frame>) {
        self.machine.globals_epoch += 1;
        for (slot, name) in (FIRST_LOCAL..).zip(script.code().into_iter().flat_map(|code| &code.locals)) {
            let exchange = |outer: &mut Value| script.modify(slot, |inner| std::mem::swap(inner, outer));
            self.modify_home(&self.home_from(includer, name), name, exchange);
        }
    }
}
