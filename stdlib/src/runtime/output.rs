//! Output control: <https://www.php.net/ref.outcontrol>.

use spoor_vm::output::{Buffer, BufferFlags, flush_stdout};
use spoor_vm::prelude::*;

const PERMISSIONS: BufferFlags = BufferFlags::CLEANABLE.union(BufferFlags::FLUSHABLE).union(BufferFlags::REMOVABLE);

constants! {
    PHP_OUTPUT_HANDLER_START = BufferFlags::START.bits(),
    PHP_OUTPUT_HANDLER_WRITE = 0,
    PHP_OUTPUT_HANDLER_FLUSH = BufferFlags::FLUSH.bits(),
    PHP_OUTPUT_HANDLER_CLEAN = BufferFlags::CLEAN.bits(),
    PHP_OUTPUT_HANDLER_FINAL = BufferFlags::FINAL.bits(),
    PHP_OUTPUT_HANDLER_CONT = PHP_OUTPUT_HANDLER_WRITE,
    PHP_OUTPUT_HANDLER_END = PHP_OUTPUT_HANDLER_FINAL,
    PHP_OUTPUT_HANDLER_CLEANABLE = BufferFlags::CLEANABLE.bits(),
    PHP_OUTPUT_HANDLER_FLUSHABLE = BufferFlags::FLUSHABLE.bits(),
    PHP_OUTPUT_HANDLER_REMOVABLE = BufferFlags::REMOVABLE.bits(),
    PHP_OUTPUT_HANDLER_STDFLAGS = PERMISSIONS.bits(),
    PHP_OUTPUT_HANDLER_STARTED = BufferFlags::STARTED.bits(),
    PHP_OUTPUT_HANDLER_DISABLED = BufferFlags::DISABLED.bits(),
    PHP_OUTPUT_HANDLER_PROCESSED = BufferFlags::PROCESSED.bits(),
}

/// A way to empty the innermost buffer, and the verbs for its two failures.
struct Drain {
    reason: BufferFlags,
    permission: BufferFlags,
    when_absent: (&'static str, &'static str),
    when_refused: &'static str,
}

const FLUSH: Drain = Drain {
    reason: BufferFlags::FLUSH,
    permission: BufferFlags::FLUSHABLE,
    when_absent: ("flush", "flush"),
    when_refused: "flush",
};
const CLEAN: Drain = Drain {
    reason: BufferFlags::CLEAN,
    permission: BufferFlags::CLEANABLE,
    when_absent: ("delete", "delete"),
    when_refused: "delete",
};
const SEND: Drain = Drain {
    reason: BufferFlags::FINAL,
    permission: BufferFlags::REMOVABLE,
    when_absent: ("delete and flush", "delete or flush"),
    when_refused: "send",
};
const DISCARD: Drain = Drain {
    reason: BufferFlags::FINAL.union(BufferFlags::CLEAN),
    permission: BufferFlags::REMOVABLE,
    when_refused: "discard",
    ..CLEAN
};

impl Drain {
    fn apply(&self, vm: &mut Vm) -> Result<bool> {
        match vm.output.buffers().last().map(|buffer| buffer.flags.contains(self.permission)) {
            Some(true) => return vm.drain_buffer(self.reason).map(|()| true),
            Some(false) => report_refusal(vm, self.when_refused)?,
            None => {
                builtin_notice!(vm, "Failed to {} buffer. No buffer to {}", self.when_absent.0, self.when_absent.1)?
            }
        }
        Ok(false)
    }

    fn take_contents(&self, vm: &mut Vm) -> Result<Option<Str>> {
        let contents = ob_get_contents(vm);
        if !self.apply(vm)? && contents.is_some() {
            report_refusal(vm, "delete")?;
        }
        Ok(contents)
    }
}

fn report_refusal(vm: &mut Vm, verb: &str) -> Result {
    let Some((innermost, outer)) = vm.output.buffers().split_last() else { return Ok(()) };
    let (name, level) = (innermost.name.clone(), outer.len());
    builtin_notice!(vm, "Failed to {verb} buffer of {name} ({level})")
}

#[builtin]
fn ob_start(
    vm: &mut Vm,
    #[default(null)]
    #[shown("")]
    callback: &Value,
    #[default(0)] chunk_size: i64,
    #[default(PHP_OUTPUT_HANDLER_STDFLAGS)] flags: i64,
) -> Result<bool> {
    let (name, handler) = match callback.is_null() {
        true => (Str::intern("default output handler"), None),
        false => match vm.resolve_callback(callback)? {
            Ok(handler) => (super::calls::name_of_callback(vm, callback)?, Some(handler)),
            Err(reason) => {
                builtin_warning!(vm, "{reason}")?;
                return builtin_notice!(vm, "Failed to create buffer").map(|()| false);
            }
        },
    };
    let (chunk_size, flags) = (chunk_size.max(0) as usize, BufferFlags::from_bits_retain(flags) & PERMISSIONS);
    vm.start_buffer(Buffer { name, handler, chunk_size, flags, contents: Str::default() }).map(|()| true)
}

#[builtin]
fn ob_flush(vm: &mut Vm) -> Result<bool> {
    FLUSH.apply(vm)
}

#[builtin]
fn ob_clean(vm: &mut Vm) -> Result<bool> {
    CLEAN.apply(vm)
}

#[builtin]
fn ob_end_flush(vm: &mut Vm) -> Result<bool> {
    SEND.apply(vm)
}

#[builtin]
fn ob_end_clean(vm: &mut Vm) -> Result<bool> {
    DISCARD.apply(vm)
}

#[builtin]
fn ob_get_flush(vm: &mut Vm) -> Result<OrFalse<Str>> {
    SEND.take_contents(vm)
}

#[builtin]
fn ob_get_clean(vm: &mut Vm) -> Result<OrFalse<Str>> {
    if vm.output.buffers().is_empty() { Ok(None) } else { DISCARD.take_contents(vm) }
}

#[builtin(leaf)]
fn ob_get_contents(vm: &mut Vm) -> OrFalse<Str> {
    vm.output.buffers().last().map(|buffer| buffer.contents.clone())
}

#[builtin(leaf)]
fn ob_get_level(vm: &mut Vm) -> i64 {
    vm.output.buffers().len() as i64
}

#[builtin(leaf)]
fn ob_get_length(vm: &mut Vm) -> OrFalse<i64> {
    vm.output.buffers().last().map(|buffer| buffer.contents.len() as i64)
}

#[builtin]
fn ob_list_handlers(vm: &mut Vm) -> Array {
    vm.output.buffers().iter().map(|buffer| Value::from(&buffer.name)).collect()
}

#[builtin]
fn ob_get_status(vm: &mut Vm, #[default(false)] full_status: bool) -> Array {
    let mut statuses = vm.output.buffers().iter().enumerate().map(status);
    if full_status { statuses.map(Value::from).collect() } else { statuses.next_back().unwrap_or_default() }
}

fn status((level, buffer): (usize, &Buffer)) -> Array {
    let is_users = i64::from(buffer.handler.is_some());
    // PHP grows a buffer in these steps.
    let step = if buffer.chunk_size > 0 { buffer.chunk_size.next_multiple_of(4096) } else { 16384 };
    let size = if buffer.flags.contains(BufferFlags::DISABLED) {
        0
    } else {
        (buffer.contents.len() + 1).next_multiple_of(step)
    };
    Array::from_iter([
        ("name", Value::from(&buffer.name)),
        ("type", is_users.into()),
        ("flags", (buffer.flags.bits() | is_users).into()),
        ("level", level.into()),
        ("chunk_size", buffer.chunk_size.into()),
        ("buffer_size", size.into()),
        ("buffer_used", buffer.contents.len().into()),
    ])
}

/// On the command line, output is flushed whichever way this is set.
#[builtin]
fn ob_implicit_flush(#[default(true)] _enable: bool) {}

#[builtin]
fn flush() {
    flush_stdout();
}
