//! Warnings, notices and fatal errors: who hears of them, and what follows.

mod attributes;
mod display;
mod uncaught;

use crate::{Abrupt, Array, Callable, Level, Result, Str, Throw, Value, Vm};

impl Level {
    /// Those that end the program, unless a handler takes them.
    pub const FATAL: Level = Level::ERROR
        .union(Level::PARSE)
        .union(Level::CORE_ERROR)
        .union(Level::COMPILE_ERROR)
        .union(Level::USER_ERROR)
        .union(Level::RECOVERABLE_ERROR);

    fn reaches_handlers(self) -> bool {
        let engine_errors = Level::FATAL - Level::USER_ERROR - Level::RECOVERABLE_ERROR;
        !self.intersects(engine_errors | Level::CORE_WARNING | Level::COMPILE_WARNING)
    }
}

/// Endless recursion has tens of millions, which would take many times `memory_limit` to list.
const FATAL_TRACE_FRAMES: usize = 1000;

#[derive(Clone)]
pub struct Diagnostic {
    pub level: Level,
    pub message: Str,
    pub file: Str,
    pub line: u32,
    /// Of a fatal error, under `fatal_error_backtraces`.
    pub trace: Option<Array>,
}

#[derive(Clone)]
pub struct Handler {
    /// As the program gave it.
    pub callback: Value,
    pub callable: Callable,
    /// The levels that an error handler wants.
    pub levels: i64,
}

/// The handler in force, and those that it replaced.
#[derive(Default)]
pub struct Handlers {
    current: Option<Handler>,
    replaced: Vec<Option<Handler>>,
}

impl Handlers {
    /// Null if there is none.
    pub fn callback(&self) -> Value {
        self.current.as_ref().map(|handler| handler.callback.clone()).into()
    }

    /// Gives the callback that was in force.
    #[inline(always)]
    pub fn push(&mut self, handler: Option<Handler>) -> Value {
        let previous = self.callback();
        self.replaced.push(std::mem::replace(&mut self.current, handler));
        previous
    }

    pub fn pop(&mut self) {
        self.current = self.replaced.pop().flatten();
    }
}

#[derive(Default)]
pub struct Diagnostics {
    pub error_handlers: Handlers,
    pub exception_handlers: Handlers,
    /// The last that no handler took, shown or not.
    pub last: Option<Diagnostic>,
}

impl Vm {
    /// Reports a diagnostic at `location()`, through the error handler. Fails at once when speculating.
    #[cold]
    pub fn raise(&mut self, level: Level, message: Str) -> Result {
        self.unless_speculating()?;
        let (file, line) = self.location();
        let wants_it = |handler: &mut Handler| handler.levels & level.bits() != 0 && level.reaches_handlers();
        if let Some(handler) = self.diagnostics.error_handlers.current.take_if(wants_it) {
            let arguments = [level.bits().into(), (&message).into(), (&file).into(), line.into()];
            let result = self.call(&handler.callable, &arguments);
            self.diagnostics.error_handlers.current.get_or_insert(handler);
            if result?.as_bool() != Some(false) {
                return Ok(());
            }
        }
        if level.intersects(Level::FATAL) {
            return Err(self.fatal(level, message));
        }
        self.report(Diagnostic { level, message, file, line, trace: None })
    }

    /// Reports an error that no handler may take, and ends the program.
    #[cold]
    pub fn fatal(&mut self, level: Level, message: Str) -> Throw {
        if let Err(throw) = self.unless_speculating() {
            return throw;
        }
        let (file, line) = self.location();
        if !self.is_interactive() {
            crate::lifecycle::forgo_destructors();
        }
        let arguments = !self.settings.flag("zend.exception_ignore_args");
        let trace_options = crate::objects::TraceOptions { arguments, limit: FATAL_TRACE_FRAMES, ..Default::default() };
        let trace = self.settings.flag("fatal_error_backtraces").then(|| self.back_trace(trace_options));
        self.report_fatal(Diagnostic { level, message, file, line, trace })
    }

    fn report_fatal(&mut self, diagnostic: Diagnostic) -> Throw {
        self.life.exit_status = 255;
        self.abrupt = None;
        self.output.abandon_running_handler();
        self.report(diagnostic).err().unwrap_or_else(|| self.abort(Abrupt::Fatal))
    }

    fn report(&mut self, diagnostic: Diagnostic) -> Result {
        let previous = self.diagnostics.last.replace(diagnostic.clone());
        let always = Level::CORE_ERROR | Level::CORE_WARNING;
        if diagnostic.level.bits() & (self.error_level | always.bits()) == 0 {
            return Ok(());
        }
        let is_repeated = previous.is_some_and(|previous| {
            previous.message == diagnostic.message
                && self.settings.flag("ignore_repeated_errors")
                && (self.settings.flag("ignore_repeated_source")
                    || (&previous.file, previous.line) == (&diagnostic.file, diagnostic.line))
        });
        if is_repeated { Ok(()) } else { self.publish(&diagnostic) }
    }
}
