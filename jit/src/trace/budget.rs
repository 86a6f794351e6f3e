//! How much of a run the JIT may spend on code that is only fairly hot.
//!
//! A large program has a great deal of such code, and if it ends soon it never earns back what was compiled for it. So the
//! share starts at nothing, and grows with the time that the program has run. Over budget an anchor is put off, but only so
//! often: what is really hot is always compiled. A small program has little to compile, and no budget.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use spoor_vm::interp::Ip;

/// A program is large once the functions that have run hold this many ops.
const LARGE_PROGRAM: usize = 3000;
const SHARE_STARTS_AT: Duration = Duration::from_millis(30);
const SHARE_GAINED_PER_SECOND: f64 = 3.0;
const GREATEST_SHARE: f64 = 0.3;
/// Timing each instruction that is recorded would cost as much again.
const RECORDING: Duration = Duration::from_nanos(100);

/// Runs that an anchor is put off for at a time, and how many times.
pub const DELAY: usize = 1000;
const MOST_DELAYS: u32 = 12;

pub struct Budget {
    start: Instant,
    ops: usize,
    /// On the program's thread.
    spent: Duration,
    delays: HashMap<Ip, u32>,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { start: Instant::now(), ops: 0, spent: Duration::ZERO, delays: HashMap::default() }
    }
}

impl Budget {
    pub fn count_ops(&mut self, ops: usize) {
        self.ops += ops;
    }

    pub fn spend(&mut self, time: Duration) {
        self.spent += time;
    }

    pub fn spend_on_recording(&mut self) {
        self.spend(RECORDING);
    }

    pub fn is_exceeded(&self) -> bool {
        self.ops >= LARGE_PROGRAM && {
            let elapsed = self.start.elapsed();
            let share = SHARE_GAINED_PER_SECOND * elapsed.saturating_sub(SHARE_STARTS_AT).as_secs_f64();
            self.spent >= elapsed.mul_f64(share.min(GREATEST_SHARE))
        }
    }

    /// For instructions that are about to be freed.
    pub fn forget(&mut self, instructions: impl Iterator<Item = Ip>) {
        instructions.for_each(|ip| _ = self.delays.remove(&ip));
    }

    /// Whether an anchor that is due should wait.
    pub fn puts_off(&mut self, anchor: Ip) -> bool {
        let delays = self.delays.remove(&anchor).unwrap_or(0);
        let waits = delays < MOST_DELAYS && self.is_exceeded();
        if waits {
            self.delays.insert(anchor, delays + 1);
        }
        waits
    }
}
