//! What the JIT has done.

use std::fmt;
use std::io::ErrorKind;
use std::time::Duration;

#[derive(Clone, Copy, Default)]
pub struct Statistics {
    pub regions: u64,
    /// Regions compiled again, with more paths or types.
    pub recompilations: u64,
    /// Compilations that were given up.
    pub failures: u64,
    pub last_failure: Option<ErrorKind>,
    pub inlined_calls: u64,
    pub entries: u64,
    /// Through snapshots.
    pub exits: u64,
    /// Frames that those have rebuilt.
    pub rebuilt_frames: u64,
    pub code_bytes: usize,
    /// Pieces of code that were freed.
    pub evictions: u64,
    /// The first is spent on the program's thread, and the second may not be.
    pub translation_time: Duration,
    pub generation_time: Duration,
}

impl fmt::Display for Statistics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "regions: {}", self.regions)?;
        writeln!(formatter, "recompilations: {}", self.recompilations)?;
        writeln!(formatter, "failures: {}", self.failures)?;
        match self.last_failure {
            Some(ErrorKind::PermissionDenied) => {
                writeln!(formatter, "not compiled: the system refuses executable memory")?
            }
            Some(ErrorKind::OutOfMemory) => {
                writeln!(formatter, "not compiled: a region is too large, or code memory is full")?
            }
            Some(other) => writeln!(formatter, "not compiled: {other}")?,
            None => {}
        }
        writeln!(formatter, "inlined calls: {}", self.inlined_calls)?;
        writeln!(formatter, "entries: {}", self.entries)?;
        writeln!(formatter, "exits: {}", self.exits)?;
        writeln!(formatter, "rebuilt frames: {}", self.rebuilt_frames)?;
        writeln!(formatter, "code bytes: {}", self.code_bytes)?;
        writeln!(formatter, "evictions: {}", self.evictions)?;
        writeln!(formatter, "translation time: {:.3} ms", self.translation_time.as_secs_f64() * 1e3)?;
        writeln!(formatter, "code generation time: {:.3} ms", self.generation_time.as_secs_f64() * 1e3)
    }
}
