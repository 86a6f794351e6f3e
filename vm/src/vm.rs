//! The state of a running program.

use std::any::Any;

use crate::heap::HEAP;
use crate::{Abrupt, Machine, Object, Result, Throw};

/// There is one in a process; see [`crate::heap`].
#[repr(C)]
pub struct Vm {
    pub machine: Machine,
    pub(crate) abrupt: Option<Abrupt>,

    /// `error_reporting`.
    pub error_level: i64,
    pub settings: crate::settings::Settings,
    pub output: crate::output::Output,
    pub diagnostics: crate::diagnostics::Diagnostics,
    pub includes: crate::include::Includes,
    pub life: crate::lifecycle::Life,

    pub symbols: crate::symbols::Symbols,
    states: crate::states::States,
}

impl Vm {
    pub fn new() -> Box<Vm> {
        HEAP.tune();
        Box::new(Vm {
            machine: Machine::new(),
            abrupt: None,

            error_level: crate::Level::all().bits(),
            settings: crate::settings::Settings::new(),
            output: Default::default(),
            diagnostics: Default::default(),
            includes: Default::default(),
            life: Default::default(),

            symbols: crate::symbols::Symbols::default(),
            states: Default::default(),
        })
    }

    /// The state of some part of the library, made on first use.
    #[inline]
    pub fn state<State: Any + Default>(&mut self) -> &mut State {
        self.states.get()
    }

    /// Whether compiled code is trying an operation with no frames in place. Whatever would raise, throw, call back or
    /// look at a frame must then give up, with no effect; the interpreter will do the operation again.
    #[inline(always)]
    pub fn is_speculating(&self) -> bool {
        self.machine.speculating
    }

    #[inline(always)]
    pub fn unless_speculating(&self) -> Result {
        if self.is_speculating() { Err(Throw(())) } else { Ok(()) }
    }

    pub fn abort(&mut self, reason: Abrupt) -> Throw {
        if !self.is_speculating() {
            self.abrupt = Some(reason);
        }
        Throw(())
    }

    /// The `Throw` of a reason that is already waiting, for code that has had to let go of it.
    pub fn keep_throwing<T>(&self) -> Result<T> {
        Err(Throw(()))
    }

    /// Takes the exception that a `Throw` stands for. Any other reason goes on.
    pub fn catch(&mut self, throw: Throw) -> Result<Object> {
        match self.abrupt.take() {
            Some(Abrupt::Exception(exception)) => Ok(exception),
            other => {
                self.abrupt = other;
                Err(throw)
            }
        }
    }

    /// Ends the program if `bytes` more would pass `memory_limit`. Call it before an allocation that input sizes.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> Result {
        if HEAP.used().saturating_add(bytes) > HEAP.limit().min(1 << 46) { self.exhaust_memory(bytes) } else { Ok(()) }
    }

    #[cold]
    pub(crate) fn exhaust_memory(&mut self, bytes: usize) -> Result {
        self.unless_speculating()?;
        let limit = HEAP.limit();
        self.output.discard_all();
        let make_room = || HEAP.set_limit(limit.max(HEAP.used()).saturating_add(16 << 20));
        make_room();
        let failure = if limit == usize::MAX {
            fatal!(self, "Out of memory (allocated {} bytes) (tried to allocate {bytes} bytes)", HEAP.used())
        } else {
            fatal!(self, "Allowed memory size of {limit} bytes exhausted (tried to allocate {bytes} bytes)")
        };
        // Shutdown functions need room too, and a long back trace may have taken it.
        make_room();
        failure
    }
}
