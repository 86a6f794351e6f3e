//! What a function needs in order to run.

use std::cell::{Cell, OnceCell};

use super::{Ip, instruction};
use crate::bytecode::{Op, Opcode, Operand};
use crate::{Body, Builtin, Code, Fetch, Function, FunctionFlags, Passing, Prototype, Reference, Str, Value, Vm};

#[repr(C)]
pub struct Runtime {
    pub entry: Cell<Ip>,
    /// The address of its compiled code, or zero.
    pub compiled: Cell<usize>,
    /// A bit for each position that is passed by reference. The last bit stands for all the rest.
    pub by_reference: u64,
    /// A call has more to do than enter it: check references, warn, or choose a twin.
    pub needs_care: bool,
    /// All that it does is return a constant, or a property of `$this`.
    pub(super) is_getter: bool,
    pub frame_slots: u32,
    /// Its body, if that is native.
    pub(super) builtin: Option<&'static Builtin>,
    statics: OnceCell<Box<[OnceCell<Reference>]>>,
    linked: OnceCell<instruction::Linked>,
}

impl Runtime {
    pub(crate) fn new(prototype: &'static Prototype) -> Runtime {
        let is_by_value = |parameter: &crate::Parameter| parameter.passing == Passing::Value;
        let by_reference = if prototype.parameters.iter().all(is_by_value) {
            0
        } else {
            (0..63)
                .filter(|&position| prototype.passing(position) != Passing::Value)
                .fold(1 << 63, |bits, position| bits | 1 << position)
        };
        Runtime {
            entry: Cell::new(if let Body::Native(_) = prototype.body { Ip::NATIVE } else { Ip::LINK }),
            compiled: Cell::new(0),
            by_reference,
            needs_care: by_reference != 0 || prototype.twin().is_some() || prototype.is(FunctionFlags::WARNING),
            frame_slots: if let Body::Code(code) = &prototype.body { code.frame_slots } else { 0 },
            is_getter: is_getter(prototype),
            builtin: if let Body::Native(builtin) = prototype.body { Some(builtin) } else { None },
            statics: OnceCell::new(),
            linked: OnceCell::new(),
        }
    }

    #[inline(always)]
    pub(super) fn static_variable(&self, index: usize) -> Option<&Reference> {
        self.statics.get()?.get(index)?.get()
    }
}

fn is_getter(prototype: &Prototype) -> bool {
    let Body::Code(code) = &prototype.body else { return false };
    let returns = |op: &Op| matches!(op.opcode, Opcode::Return { .. });
    let has_the_shape = match &code.ops[..] {
        [_enter, only, ..] if returns(only) => matches!(only.a, Operand::Constant(_)),
        [_enter, read, last, ..] => {
            read.opcode == Opcode::ReadProperty(Fetch::Read) && returns(last) && last.a == read.dest
        }
        _ => false,
    };
    has_the_shape && prototype.parameters.is_empty() && !prototype.is(FunctionFlags::WARNING)
}

impl Function {
    #[inline]
    pub fn code(&self) -> Option<&'static Code> {
        if let Body::Code(code) = &self.prototype.body { Some(code) } else { None }
    }

    /// The index in its code of one of its instructions.
    pub fn index_of(&self, ip: Ip) -> u32 {
        ip.distance_from(self.runtime.entry.get())
    }

    /// Whether one of its instructions is part of an initializer or of a parameter's default.
    pub fn is_in_constant_expression(&self, ip: Ip) -> bool {
        self.is(FunctionFlags::INITIALIZER) || self.code().is_some_and(|code| self.index_of(ip) < code.defaults_end)
    }

    /// Its first instruction, linked now if it has not run yet.
    #[inline]
    pub fn linked(&'static self, vm: &Vm) -> Ip {
        if let Some(code) = self.code().filter(|_| self.runtime.entry.get() == Ip::LINK) {
            let link = || instruction::link(self, code, vm.machine.jit.map(|jit| jit.threshold(code)));
            self.runtime.entry.set(self.runtime.linked.get_or_init(link).first);
        }
        self.runtime.entry.get()
    }

    /// It has none before it is linked.
    pub fn instructions(&self) -> impl Iterator<Item = Ip> {
        self.runtime.linked.get().into_iter().flat_map(instruction::Linked::instructions)
    }

    /// How many parameters take one argument each.
    pub fn fixed_parameters(&self) -> u32 {
        self.prototype.parameters.len() as u32 - u32::from(self.prototype.variadic().is_some())
    }

    pub fn position_of(&self, name: &Str) -> Option<usize> {
        self.prototype.parameters.iter().position(|parameter| parameter.name == *name && !parameter.variadic)
    }

    /// How the argument with a position or a name is passed.
    pub fn passing_of(&self, which: &Value) -> Passing {
        let position = match which.as_string() {
            Some(name) => self.position_of(name).unwrap_or(usize::MAX),
            None => which.payload() as usize,
        };
        self.prototype.passing(position)
    }

    /// The static variables of a function that is no closure. Each is set when it is first reached.
    pub fn statics(&self) -> &[OnceCell<Reference>] {
        let names = self.code().map_or(&[][..], |code| &code.static_names);
        self.runtime.statics.get_or_init(|| names.iter().map(|_| OnceCell::new()).collect())
    }

    /// The same with their names: undefined until first reached, then references.
    pub fn static_variables(&self) -> Vec<(Str, Value)> {
        let names = self.code().into_iter().flat_map(|code| code.static_names.iter().cloned());
        names.zip(self.statics().iter().map(|variable| variable.get().map_or(Value::UNDEFINED, Value::from))).collect()
    }
}
