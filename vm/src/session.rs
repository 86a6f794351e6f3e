//! An interactive session, in which the VM outlives whatever ends a program.
//!
//! - A fatal error unwinds and frees its frames, and objects keep their destructors.
//! - Ctrl-C unwinds as `exit` does.
//! - A function that is declared again takes the place of the earlier one. So no call of a user's function is bound
//!   when it is compiled, and the sites that have remembered one are listed.

use crate::heap::HEAP;
use crate::interp::Ip;
use crate::{Abrupt, Function, Object, Result, Vm, system};

#[derive(Default)]
pub(crate) struct Session {
    call_sites: Vec<Ip>,
}

/// Why a step of a session did not finish.
pub enum Setback {
    Exception(Object),
    /// It has been reported.
    Fatal,
    Cancelled,
    /// By `exit`, or because nobody reads the output.
    Ended,
}

impl Vm {
    /// Call it before any code is compiled.
    pub fn begin_session(&mut self) {
        self.life.session = Some(Session::default());
    }

    #[inline]
    pub fn is_interactive(&self) -> bool {
        self.life.session.is_some()
    }

    /// Runs a step with limits that start afresh, and leaves the VM ready for another.
    pub fn attempt<T>(&mut self, step: impl FnOnce(&mut Vm) -> Result<T>) -> std::result::Result<T, Setback> {
        system::take_cancellation();
        self.limit_time(self.settings.int("max_execution_time"));
        let outcome = step(self).and_then(|result| self.poll().map(|()| result));
        outcome.map_err(|_| match self.abrupt.take() {
            Some(Abrupt::Exception(exception)) => Setback::Exception(exception),
            Some(Abrupt::Cancel) => Setback::Cancelled,
            Some(Abrupt::Fatal) if !self.output.is_aborted() => {
                self.recover();
                Setback::Fatal
            }
            _ => Setback::Ended,
        })
    }

    fn recover(&mut self) {
        self.life.exit_status = 0;
        self.shrink_stack();
        // Where variables hold all the memory, the code that unsets them needs a little more.
        let limit = usize::try_from(self.settings.int("memory_limit")).unwrap_or(usize::MAX);
        HEAP.set_limit(limit.max(HEAP.used() + limit / 16));
        // Destructors may have been put off.
        HEAP.interrupt();
    }

    /// Part of answering an interrupt.
    pub(crate) fn check_cancellation(&mut self) -> Result {
        if !system::take_cancellation() {
            return Ok(());
        }
        // Whatever else was waiting still is.
        HEAP.interrupt();
        Err(self.abort(Abrupt::Cancel))
    }

    pub(crate) fn note_call_site(&mut self, site: Ip) {
        if let Some(session) = &mut self.life.session {
            session.call_sites.push(site);
        }
    }

    pub(crate) fn is_replaceable(&self, function: &Function) -> bool {
        self.is_interactive() && !function.is(crate::FunctionFlags::INTERNAL)
    }

    /// Has every call look its function up again.
    pub(crate) fn unbind_calls(&mut self) {
        self.life.session.iter_mut().flat_map(|session| session.call_sites.drain(..)).for_each(Ip::forget);
        self.symbols.forget_recent();
        if let Some(jit) = self.machine.jit {
            jit.discard_code(self);
        }
    }
}
