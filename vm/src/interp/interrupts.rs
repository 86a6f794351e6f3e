//! What the interrupt flag stands for: destructors to run, memory or time used up, Ctrl-C, and cycles to look for.

use crate::heap::HEAP;
use crate::value::release;
use crate::{Abrupt, Result, Throw, Vm};

impl Vm {
    /// Runs waiting destructors, and whatever else the interrupt flag stands for.
    #[inline(always)]
    pub fn poll(&mut self) -> Result {
        if HEAP.is_interrupted() && !self.is_speculating() { self.attend() } else { Ok(()) }
    }

    #[inline(never)]
    fn attend(&mut self) -> Result {
        if matches!(self.abrupt, Some(Abrupt::Fatal)) {
            return Err(Throw(()));
        }
        HEAP.clear_interrupt();
        self.sample_last_instruction();
        if let Some(bytes) = HEAP.take_excess().filter(|_| HEAP.used() > HEAP.limit()) {
            return self.exhaust_memory(bytes);
        }
        self.check_time_limit()?;
        self.check_cancellation()?;
        let mut outcome = Ok(());
        let mut waiting = smallvec::SmallVec::<[_; 8]>::new();
        loop {
            // What an object's death lets die comes before the objects that were already waiting.
            release::take_waiting(&mut waiting);
            let Some(value) = waiting.pop() else { break };
            let Some(object) = value.into_object().filter(|object| object.count() == 1) else { continue };
            outcome = self.aside(|vm| vm.finalize(object)).and(outcome);
            if matches!(self.abrupt, Some(Abrupt::Fatal)) {
                crate::heap::audit::waive();
                std::mem::forget(waiting);
                return outcome;
            }
        }
        if release::take_growth() {
            outcome = self.aside(Vm::consider_collecting).and(outcome);
        }
        outcome
    }

    /// Runs code while an exception may be in flight. If it throws too, the earlier exception becomes the previous one.
    pub fn aside(&mut self, action: impl FnOnce(&mut Vm) -> Result) -> Result {
        let earlier = self.abrupt.take();
        let outcome = action(self);
        match (self.abrupt.take(), earlier) {
            (Some(Abrupt::Exception(later)), Some(Abrupt::Exception(earlier))) => {
                self.chain_exception(&later, earlier);
                self.abrupt = Some(Abrupt::Exception(later));
            }
            (later, earlier) => self.abrupt = later.or(earlier),
        }
        outcome
    }
}
