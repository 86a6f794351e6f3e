//! Entering a builtin with no frame.

use std::cell::Cell;
use std::marker::PhantomData;

use crate::value::Raw;
use crate::{Result, Value, Vm};

/// Each leaf has an entry of its own for compiled code, since one shared indirect call would be predicted badly. It
/// takes whether the caller lacks `strict_types`, and leaves an undefined result if it gives up.
pub type LeafEntry = extern "C" fn(&mut Vm, LentArguments<'_>, bool, &Cell<Raw>);

/// A slice in two registers. Only compiled code makes one.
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
