//! Standard output.
//!
//! PHP makes a system call for each `echo`. We gather them, and a thread writes what has waited for a moment, so that
//! a reader still sees progress while the program computes or sleeps. Terminals and short programs need neither.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

use super::signals;
use crate::system::write_all;

const CAPACITY: usize = 64 * 1024;
const LONGEST_WAIT: Duration = Duration::from_millis(20);
/// About as many as cost what starting a thread does.
const DIRECT_WRITES: u64 = 32;

struct Stdout {
    waiting: Vec<u8>,
    direct_writes: u64,
    flusher: Option<Thread>,
    is_broken: bool,
    /// A write that we put off has failed, and none since has told the program so.
    owes_failure: bool,
    /// The last that was sent.
    last_byte: u8,
}

static STDOUT: Mutex<Stdout> = Mutex::new(Stdout {
    waiting: Vec::new(),
    direct_writes: 0,
    flusher: None,
    is_broken: false,
    owes_failure: false,
    last_byte: b'\n',
});

/// Whether any output waits. It changes under the lock, and spares each write to a file the taking of that.
static IS_WAITING: AtomicBool = AtomicBool::new(false);

#[inline]
fn with_stdout<T>(action: impl FnOnce(&mut Stdout) -> T) -> T {
    let outcome = action(&mut STDOUT.lock().unwrap_or_else(PoisonError::into_inner));
    signals::obey_pending();
    outcome
}

/// Flushes unless someone is writing, and says whether it has. It takes no memory, so a signal's handler may call it.
pub(super) fn try_to_flush() -> bool {
    STDOUT.try_lock().map(|mut stdout| stdout.flush()).is_ok()
}

impl Stdout {
    fn send(&mut self, bytes: &[u8]) {
        self.last_byte = *bytes.last().unwrap_or(&self.last_byte);
        self.is_broken = self.is_broken || write_all(libc::STDOUT_FILENO, bytes).is_err();
    }

    fn flush(&mut self) {
        if !self.is_broken && write_all(libc::STDOUT_FILENO, &self.waiting).is_err() {
            (self.is_broken, self.owes_failure) = (true, true);
        }
        self.last_byte = *self.waiting.last().unwrap_or(&self.last_byte);
        self.waiting.clear();
        IS_WAITING.store(false, Ordering::Release);
    }

    fn send_directly(&mut self, bytes: &[u8]) {
        self.flush();
        self.send(bytes);
        self.direct_writes += 1;
        if self.direct_writes == DIRECT_WRITES && self.flusher.is_none() && !io::stdout().is_terminal() {
            signals::intercept();
            let flusher = thread::Builder::new().spawn(|| {
                loop {
                    thread::park();
                    thread::sleep(LONGEST_WAIT);
                    flush_stdout();
                }
            });
            self.flusher = flusher.ok().map(|handle| handle.thread().clone());
        }
    }
}

/// Writes past any output buffers, and says whether anyone is still reading.
#[inline]
pub fn write_stdout(bytes: &[u8]) -> bool {
    with_stdout(|stdout| {
        match &stdout.flusher {
            Some(flusher) if stdout.waiting.len() + bytes.len() <= CAPACITY => {
                if stdout.waiting.is_empty() {
                    IS_WAITING.store(true, Ordering::Release);
                    flusher.unpark();
                }
                stdout.waiting.extend_from_slice(bytes);
            }
            _ => stdout.send_directly(bytes),
        }
        stdout.owes_failure = false;
        !stdout.is_broken
    })
}

/// Call it before anything else can write to the same place, such as a child process, and before the process ends.
pub fn flush_stdout() {
    if IS_WAITING.load(Ordering::Acquire) {
        with_stdout(Stdout::flush);
    }
}

/// Ends the line that the last output has left open, if any.
pub fn finish_stdout_line() {
    with_stdout(|stdout| {
        if *stdout.waiting.last().unwrap_or(&stdout.last_byte) != b'\n' {
            stdout.send_directly(b"\n");
        }
    });
}

/// Flushes, and says whether output was lost that the program takes for written.
pub fn has_lost_output() -> bool {
    flush_stdout();
    with_stdout(|stdout| stdout.owes_failure)
}

/// Keeps the order of the two streams, and says whether the write succeeded.
pub fn write_stderr(bytes: &[u8]) -> bool {
    flush_stdout();
    write_all(libc::STDERR_FILENO, bytes).is_ok()
}
