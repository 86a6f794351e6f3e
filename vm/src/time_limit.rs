//! `max_execution_time`, which counts processor time, as PHP does on Linux.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use crate::heap::HEAP;
use crate::system::processor_time;
use crate::{Result, Vm};

pub(crate) struct TimeLimit {
    seconds: u64,
    deadline: Duration,
    /// Dropping it ends the thread that watches the clock.
    _watcher: Sender<()>,
}

impl Vm {
    /// Counts from now. Zero lifts the limit.
    pub(crate) fn limit_time(&mut self, seconds: i64) {
        self.life.time_limit = u64::try_from(seconds).ok().filter(|&seconds| seconds > 0).map(|seconds| {
            let deadline = processor_time() + Duration::from_secs(seconds);
            let (sender, cancellation) = mpsc::channel();
            thread::spawn(move || {
                while let Some(left) = deadline.checked_sub(processor_time()) {
                    if cancellation.recv_timeout(left.max(Duration::from_millis(5))) != Err(RecvTimeoutError::Timeout) {
                        return;
                    }
                }
                HEAP.interrupt();
            });
            TimeLimit { seconds, deadline, _watcher: sender }
        });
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
