//! What builtin collections do for `[]` and `foreach` without the cost of a method call. A shortcut is taken only
//! where the program has overridden none of the methods that it stands in for, and has just their effect.

use crate::class::IteratorMethods;
use crate::{Array, Function, FunctionFlags, Object, Result, Value, Vm};

/// Each of these may decline, as it must before any diagnostic, and the method is then called.
pub trait QuickElements {
    fn get(&self, object: &Object, key: &Value) -> Option<Value>;

    fn is_set(&self, object: &Object, key: &Value) -> Option<bool>;

    fn set(&self, object: &Object, key: &Value, value: &Value) -> Option<()>;
}

/// Compiled code speculates on `step` and `key`, as on leaves.
pub trait QuickIterator {
    /// `next` unless this is the first step, and then `current` if `valid`.
    fn step(&self, vm: &mut Vm, object: &Object, is_first: bool) -> Result<Option<Value>>;

    fn key(&self, vm: &mut Vm, object: &Object) -> Result<Value>;

    /// Runs from the start to the end at once, and gives an array with the keys and values that it would have met.
    fn run_through(&self) -> Option<Array> {
        None
    }
}

impl Object {
    #[inline]
    pub fn quick_elements(&self, instead_of: &Function) -> Option<&dyn QuickElements> {
        self.any_native().filter(|_| instead_of.is(FunctionFlags::INTERNAL))?.quick_elements()
    }

    #[inline]
    pub fn quick_iterator(&self, instead_of: &IteratorMethods) -> Option<&dyn QuickIterator> {
        self.any_native().filter(|_| instead_of.are_builtin)?.quick_iterator()
    }
}
