//! `max_execution_time`, which counts processor time, as PHP does on Linux.
//!
//! A builtin does not look at the interrupt flag. As in PHP, one that goes on for `hard_timeout` more ends the process.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{process, thread};

use crate::heap::HEAP;
use crate::output::write_stderr;
use crate::system::processor_time;
use crate::{Result, Vm};

/// `hard_timeout`, where the thread that watches the clock can read it.
static OVERTIME_SECONDS: AtomicU64 = AtomicU64::new(2);
const TERMINATED_STATUS: i32 = 124;

pub(crate) struct TimeLimit {
    seconds: u64,
    deadline: Duration,
    /// Dropping it ends the thread that watches the clock.
    _watcher: Sender<()>,
}

impl Vm {
    /// Counts from now. Zero lifts the limit.
    pub(crate) fn limit_time(&mut self, seconds: i64) {
        // A session's variables are worth the wait.
        let may_terminate = !self.is_interactive();
        self.life.time_limit = u64::try_from(seconds).ok().filter(|&seconds| seconds > 0).map(|seconds| {
            let deadline = processor_time() + Duration::from_secs(seconds);
            let (sender, cancellation) = mpsc::channel();
            thread::spawn(move || watch(seconds, deadline, may_terminate, &cancellation));
            TimeLimit { seconds, deadline, _watcher: sender }
        });
    }

    /// Zero lets a builtin finish.
    pub(crate) fn limit_overtime(&mut self, seconds: i64) {
        OVERTIME_SECONDS.store(seconds.try_into().unwrap_or(0), Ordering::Relaxed);
    }

    /// Part of answering an interrupt.
    pub fn check_time_limit(&mut self) -> Result {
        let Some(TimeLimit { seconds, .. }) = self.life.time_limit.take_if(|limit| processor_time() >= limit.deadline)
        else {
            return Ok(());
        };
        // Shutdown functions get as long again.
        self.limit_time(seconds as i64);
        fatal!(self, "Maximum execution time of {seconds} second{} exceeded", if seconds == 1 { "" } else { "s" })
    }
}

fn watch(seconds: u64, deadline: Duration, may_terminate: bool, cancellation: &Receiver<()>) {
    if !reaches(deadline, cancellation) {
        return;
    }
    HEAP.interrupt();
    let overtime = OVERTIME_SECONDS.load(Ordering::Relaxed);
    if may_terminate && overtime > 0 && reaches(deadline + Duration::from_secs(overtime), cancellation) {
        let complaint = format!("Maximum execution time of {seconds}+{overtime} seconds exceeded (terminated)");
        write_stderr(format!("\nFatal error: {complaint} in Unknown on line 0\n").as_bytes());
        process::exit(TERMINATED_STATUS);
    }
}

/// Waits until that much processor time has been used, and says whether it was not cancelled first.
fn reaches(deadline: Duration, cancellation: &Receiver<()>) -> bool {
    let mut waits = std::iter::from_fn(|| deadline.checked_sub(processor_time()));
    waits.all(|left| cancellation.recv_timeout(left.max(Duration::from_millis(5))) == Err(RecvTimeoutError::Timeout))
}
