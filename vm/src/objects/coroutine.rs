//! Running the VM on a native stack that it can leave and come back to.

use std::cell::Cell;
use std::ptr::NonNull;
use std::rc::Rc;

use corosensei::CoroutineResult;
use corosensei::stack::DefaultStack;

use crate::{Result, Value, Vm};

/// The VM travels with each switch, so that neither side's borrow of it looks untouched across one.
type Transfer = (NonNull<Vm>, Result<Value>);
type Yielder = corosensei::Yielder<Transfer, Transfer>;

pub(super) struct Coroutine(Option<corosensei::Coroutine<Transfer, Transfer, Result<Value>, DefaultStack>>);

/// The way out of a coroutine, while that is running.
#[derive(Clone, Default)]
pub(super) struct Exit(Rc<Cell<Option<NonNull<Yielder>>>>);

pub(super) enum Pause {
    Suspended(Result<Value>),
    Finished(Result<Value>),
}

impl Coroutine {
    pub fn new(stack: DefaultStack, exit: Exit, body: impl FnOnce(&mut Vm) -> Result<Value> + 'static) -> Coroutine {
        Coroutine(Some(corosensei::Coroutine::with_stack(stack, move |yielder, (mut vm, _): Transfer| {
            exit.0.set(Some(yielder.into()));
            // SAFETY: there is one VM, and whoever resumes the coroutine lends it until the next switch.
            let outcome = body(unsafe { vm.as_mut() });
            exit.0.set(None);
            outcome
        })))
    }

    pub fn resume(&mut self, vm: &mut Vm, input: Result<Value>) -> Pause {
        match self.0.as_mut().expect("it still has its stack").resume((vm.into(), input)) {
            CoroutineResult::Yield((_, output)) => Pause::Suspended(output),
            CoroutineResult::Return(outcome) => Pause::Finished(outcome),
        }
    }

    /// The stack of one that has finished.
    pub fn into_stack(mut self) -> Option<DefaultStack> {
        self.0.take().map(corosensei::Coroutine::into_stack)
    }
}

impl Drop for Coroutine {
    /// Only a fatal error leaves one unfinished. Its stack cannot be unwound, so it stays.
    fn drop(&mut self) {
        if let Some(unfinished) = self.0.take().filter(|coroutine| !coroutine.done()) {
            crate::heap::audit::waive();
            std::mem::forget(unfinished);
        }
    }
}

impl Exit {
    /// Must be called from the innermost running coroutine, which this belongs to.
    pub fn suspend(&self, vm: &mut Vm, output: Value) -> Result<Value> {
        let yielder = self.0.take().expect("the coroutine is running");
        // SAFETY: the yielder lives on the coroutine's stack, and is in the cell only while the body runs.
        let (_, input) = unsafe { yielder.as_ref() }.suspend((vm.into(), Ok(output)));
        self.0.set(Some(yielder));
        input
    }
}
