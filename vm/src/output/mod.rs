//! What the program prints, and the stack of buffers that it passes through.

#[allow(unsafe_code)]
mod signals;
mod stdout;

pub use stdout::{finish_stdout_line, flush_stdout, has_lost_output, write_stderr, write_stdout};

use crate::{Abrupt, Callable, FunctionFlags, Result, Str, Value, Vm};

bitflags::bitflags! {
    /// PHP's `PHP_OUTPUT_HANDLER_*` constants: why a handler is called, what a buffer allows, and its status.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct BufferFlags: i64 {
        const START = 1;
        const CLEAN = 1 << 1;
        const FLUSH = 1 << 2;
        const FINAL = 1 << 3;
        const CLEANABLE = 1 << 4;
        const FLUSHABLE = 1 << 5;
        const REMOVABLE = 1 << 6;
        const STARTED = 1 << 12;
        const DISABLED = 1 << 13;
        const PROCESSED = 1 << 14;
    }
}

pub struct Buffer {
    pub name: Str,
    pub handler: Option<Callable>,
    /// The size at which it flushes itself, unless that is zero.
    pub chunk_size: usize,
    pub flags: BufferFlags,
    pub contents: Str,
}

#[derive(Default)]
pub struct Output {
    buffers: Vec<Buffer>,
    /// While a handler runs: what it has printed.
    handler_output: Option<Str>,
    /// The reader has gone, and the program has been told.
    is_aborted: bool,
    /// The file and line that first printed something past the buffers.
    started_at: Option<(Str, u32)>,
}

impl Output {
    /// Outermost first.
    pub fn buffers(&self) -> &[Buffer] {
        &self.buffers
    }

    pub fn started_at(&self) -> Option<&(Str, u32)> {
        self.started_at.as_ref()
    }

    pub fn is_aborted(&self) -> bool {
        self.is_aborted
    }

    /// Lets the report of a fatal error out, if it happened in a handler.
    pub(crate) fn abandon_running_handler(&mut self) {
        if self.handler_output.take().is_some() {
            self.discard_all();
        }
    }

    pub(crate) fn discard_all(&mut self) {
        self.buffers.clear();
    }
}

impl Vm {
    /// Prints, through output buffers.
    #[inline]
    pub fn echo(&mut self, bytes: &[u8]) -> Result {
        self.unless_speculating()?;
        self.write_below(self.output.buffers.len(), bytes)
    }

    /// The same, if that needs no frames: no handler runs, and nothing fails. Says whether it did.
    pub fn echo_quietly(&mut self, bytes: &[u8]) -> bool {
        let is_plain = |buffer: &Buffer| buffer.chunk_size == 0 && !buffer.flags.contains(BufferFlags::DISABLED);
        match self.output.buffers.last() {
            Some(buffer) => is_plain(buffer) && self.write_below(self.output.buffers.len(), bytes).is_ok(),
            None => self.output.started_at.is_some() && self.output.handler_output.is_none() && write_stdout(bytes),
        }
    }

    pub fn start_buffer(&mut self, buffer: Buffer) -> Result {
        self.refuse_in_handler()?;
        self.output.buffers.push(buffer);
        Ok(())
    }

    /// Empties the innermost buffer through its handler, for `FLUSH`, `CLEAN`, `FINAL` or `CLEAN | FINAL`.
    pub fn drain_buffer(&mut self, reason: BufferFlags) -> Result {
        self.refuse_in_handler()?;
        self.output.buffers.len().checked_sub(1).map_or(Ok(()), |level| self.drain(level, reason))
    }

    fn refuse_in_handler(&mut self) -> Result {
        if self.output.handler_output.is_none() {
            return Ok(());
        }
        fatal!(self, "{}(): Cannot use output buffering in output buffering display handlers", self.builtin_name())
    }

    /// Writes to the nearest buffer under a level that is not disabled.
    fn write_below(&mut self, level: usize, bytes: &[u8]) -> Result {
        if bytes.is_empty() {
            return Ok(());
        }
        if let Some(printed) = &mut self.output.handler_output {
            printed.append(bytes);
            return Ok(());
        }
        let is_enabled = |buffer: &Buffer| !buffer.flags.contains(BufferFlags::DISABLED);
        let Some(level) = self.output.buffers.iter().take(level).rposition(is_enabled) else { return self.emit(bytes) };
        let buffer = &mut self.output.buffers[level];
        buffer.contents.append(bytes);
        if (1..=buffer.contents.len()).contains(&buffer.chunk_size) {
            self.drain(level, BufferFlags::empty())
        } else {
            Ok(())
        }
    }

    fn emit(&mut self, bytes: &[u8]) -> Result {
        if self.output.started_at.is_none() {
            self.output.started_at = Some(self.location());
        }
        if write_stdout(bytes) || std::mem::replace(&mut self.output.is_aborted, true) {
            return Ok(());
        }
        if self.settings.flag("ignore_user_abort") {
            return Ok(());
        }
        self.life.exit_status = 255;
        Err(self.abort(Abrupt::Fatal))
    }

    /// If the handler throws, the contents still go on, as they are.
    fn drain(&mut self, level: usize, reason: BufferFlags) -> Result {
        let mut contents = self.output.buffers[level].contents.clone();
        let outcome = self.run_handler(level, reason, &mut contents);
        let Some(buffer) = self.output.buffers.get_mut(level) else { return outcome };
        buffer.contents = Str::default();
        if reason.contains(BufferFlags::FINAL) {
            self.output.buffers.remove(level);
        }
        if reason.contains(BufferFlags::CLEAN) {
            return outcome;
        }
        let failure = self.abrupt.take();
        self.write_below(level, &contents)?;
        self.abrupt = failure;
        outcome
    }

    fn run_handler(&mut self, level: usize, mut reason: BufferFlags, contents: &mut Str) -> Result {
        let buffer = &mut self.output.buffers[level];
        if buffer.flags.contains(BufferFlags::DISABLED) {
            return Ok(());
        }
        reason.set(BufferFlags::START, !buffer.flags.contains(BufferFlags::STARTED));
        buffer.flags |= BufferFlags::STARTED;
        let Some(handler) = buffer.handler.clone() else {
            buffer.flags |= BufferFlags::PROCESSED;
            return Ok(());
        };
        let name = buffer.name.clone();
        // Until the handler has succeeded, so that what is reported about it goes round it.
        buffer.flags |= BufferFlags::DISABLED;

        self.output.handler_output = Some(Str::default());
        let result = self.call(&handler, &[contents.clone().into(), reason.bits().into()]);
        let printed = self.output.handler_output.take().unwrap_or_default();
        contents.append(&printed);
        let result: Value = result?;
        if !printed.is_empty() {
            let origin = match self.running_function() {
                None => "PHP Request Shutdown".to_owned(),
                Some(function) if function.is(FunctionFlags::SCRIPT) => "main()".to_owned(),
                Some(function) => format!("{}()", function.qualified_name()),
            };
            deprecated!(self, "{origin}: Producing output from user output handler {name} is deprecated")?;
        }
        *contents = match result.as_bool() {
            Some(false) => return Ok(()),
            Some(true) => Str::default(),
            None => self.to_string(&result)?,
        };
        if let Some(buffer) = self.output.buffers.get_mut(level) {
            buffer.flags = (buffer.flags - BufferFlags::DISABLED) | BufferFlags::PROCESSED;
        }
        Ok(())
    }
}
