//! What is kept for each anchor that is warm: its code, and how soon to compile it again.

use std::time::{Duration, Instant};

use spoor_vm::Function;
use spoor_vm::bytecode::Opcode;
use spoor_vm::interp::{Hook, Ip};

use super::code_cache::PieceId;

/// Exits by one site before its region is compiled again. It grows with the region, and with each time.
const EXITS: u32 = 10;
/// Runs or exits before a region that failed to compile is tried again. It grows fourfold with each failure.
const RETRY: u32 = 10_000;

/// Starting afresh costs a few compilations, which must be small beside this.
const SHORTEST_PHASE: Duration = Duration::from_millis(20);

pub struct Region {
    pub function: &'static Function,
    /// The code that its anchor enters, and the code that is being compiled for it.
    pub installed: Option<PieceId>,
    pub coming: Option<PieceId>,
    pub compilations: u32,
    failures: u32,
    /// How often one exit may be taken before the next compilation.
    pub patience: u32,
    /// When its code was installed, and when an exit of that was last taken for the first time.
    installed_at: Instant,
    pub surprised_at: Instant,
}

impl Region {
    pub fn new(function: &'static Function) -> Region {
        let now = Instant::now();
        Region {
            function,
            installed_at: now,
            surprised_at: now,
            installed: None,
            coming: None,
            compilations: 0,
            failures: 0,
            patience: 0,
        }
    }

    pub fn set_code(&mut self, anchor: Ip, piece: PieceId, entry: usize, call_entry: usize) {
        (self.installed, self.installed_at) = (Some(piece), Instant::now());
        self.compilations += 1;
        anchor.set_hook(Hook::Run(entry));
        self.set_call_entry(anchor, call_entry);
    }

    /// Has the anchor count afresh.
    pub fn unhook(self, anchor: Ip, runs: usize) {
        anchor.set_hook(Hook::Count(runs));
        self.set_call_entry(anchor, 0);
    }

    fn set_call_entry(&self, anchor: Ip, address: usize) {
        if anchor.opcode == Opcode::Enter {
            self.function.runtime.compiled.set(address);
        }
    }

    pub fn grow_patience(&mut self, threshold: Option<u32>, nodes: usize) {
        let base = threshold.unwrap_or(EXITS + nodes as u32 / 6);
        self.patience = base.saturating_add(base.saturating_mul(self.compilations.saturating_pow(2)) / 8);
    }

    /// Whether an exit that is now hot has come all at once, to code that had long been right.
    pub fn has_sudden_exit(&self) -> bool {
        self.surprised_at - self.installed_at > SHORTEST_PHASE && self.surprised_at.elapsed() < SHORTEST_PHASE / 10
    }

    pub fn back_off(&mut self, anchor: Ip) {
        self.patience = self.patience.saturating_add(RETRY.saturating_mul(4u32.saturating_pow(self.failures)));
        self.failures += 1;
        if self.installed.is_none() {
            anchor.set_hook(Hook::Count(self.patience as usize));
        }
    }
}
