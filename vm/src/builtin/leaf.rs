//! Entering a builtin with no frame.

use std::cell::Cell;
use std::marker::PhantomData;

use crate::value::Raw;
use crate::{Body, Function, Object, Result, Tag, Value, Vm};

/// Each leaf has an entry of its own for compiled code, since one shared indirect call would be predicted badly. It
/// takes whether the caller lacks `strict_types`, and leaves an undefined result if it gives up. A method's first
/// argument is its object or its class.
pub type LeafEntry = extern "C" fn(&mut Vm, LentArguments<'_>, bool, &Cell<Raw>);

/// A leaf with no `vm` cannot give up, so if its types are plain it has a second entry, in the C convention. That takes
/// the number of arguments, and then a borrowed payload for each parameter; it gives a payload with its count.
pub struct Unboxed {
    pub address: fn() -> usize,
    pub parameters: &'static [Tag],
    pub required: usize,
    pub result: Tag,
}

/// A slice in two registers.
#[repr(C)]
pub struct LentArguments<'a> {
    first: *const Value,
    count: usize,
    lifetime: PhantomData<&'a [Value]>,
}

impl<'a> LentArguments<'a> {
    #[inline(always)]
    pub fn get(self) -> &'a [Value] {
        // SAFETY: the caller has put that many live values there, and no leaf leads back to it.
        unsafe { std::slice::from_raw_parts(self.first, self.count) }
    }
}

/// The result, or an undefined one if the leaf gives up.
#[inline(always)]
pub fn speculate(
    vm: &mut Vm,
    arguments: &[Value],
    coerces: bool,
    entry: impl FnOnce(&mut Vm, &[Value]) -> Result<Value>,
) -> Raw {
    (vm.machine.speculating, vm.machine.leaf_coerces) = (true, coerces);
    let outcome = entry(vm, arguments);
    vm.machine.speculating = false;
    outcome.map_or(Raw::UNDEFINED, Raw::new)
}

impl Function {
    #[inline(always)]
    pub fn leaf(&self) -> Option<LeafEntry> {
        let Body::Native(builtin) = self.prototype.body else { return None };
        builtin.leaf.filter(|_| !self.runtime.needs_care)
    }
}

impl Vm {
    /// Calls a method with no frame, if it is a leaf that does not give up.
    #[inline(always)]
    pub fn try_leaf_method(&mut self, method: &Function, object: &Object, arguments: &[Value]) -> Option<Value> {
        let (entry, context) = (method.leaf().filter(|_| arguments.len() <= 2)?, Value::from(object));
        let mut row = [Raw::of(&context); 3];
        row[1..].iter_mut().zip(arguments).for_each(|(raw, argument)| *raw = Raw::of(argument));
        self.try_leaf(entry, &row[..=arguments.len()], false)
    }

    /// The same for a function that a builtin calls back.
    #[inline(always)]
    pub fn try_leaf_callback<const COUNT: usize>(
        &mut self,
        function: &Function,
        arguments: &[Value; COUNT],
    ) -> Option<Value> {
        let entry = function.leaf().filter(|_| function.scope.is_none())?;
        self.try_leaf(entry, &arguments.each_ref().map(Raw::of), true)
    }

    /// `row` holds values that the caller keeps alive.
    #[inline(always)]
    fn try_leaf(&mut self, entry: LeafEntry, row: &[Raw], coerces: bool) -> Option<Value> {
        if row.iter().any(|raw| raw.tag == Tag::Reference) {
            return None;
        }
        let lent = LentArguments { first: row.as_ptr().cast(), count: row.len(), lifetime: PhantomData };
        let (was_speculating, result) = (self.machine.speculating, Cell::new(Raw::UNDEFINED));
        entry(self, lent, coerces, &result);
        self.machine.speculating = was_speculating;
        // SAFETY: a leaf's result has a count of its own.
        Some(unsafe { result.get().into_value() }).filter(|result| !result.is_undefined())
    }
}
