//! What is kept for each anchor that is warm: its code, and how soon to compile it again.

use spoor_vm::Function;
use spoor_vm::bytecode::Opcode;
use spoor_vm::interp::{Hook, Ip};

use super::code_cache::PieceId;

/// Exits by one site before its region is compiled again. It grows with the region, and with each time.
const EXITS: u32 = 10;
/// Runs or exits before a region that failed to compile is tried again. It grows fourfold with each failure.
const RETRY: u32 = 10_000;

pub struct Region {
    pub function: &'static Function,
    /// The code that its anchor enters, and the code that is being compiled for it.
    pub installed: Option<PieceId>,
    pub coming: Option<PieceId>,
    pub compilations: u32,
    failures: u32,
    /// How often one exit may be taken before the next compilation.
    pub patience: u32,
}

impl Region {
    pub fn new(function: &'static Function) -> Region {
        Region { function, installed: None, coming: None, compilations: 0, failures: 0, patience: 0 }
    }

    pub fn set_code(&mut self, anchor: Ip, piece: PieceId, entry: usize, call_entry: usize) {
        self.installed = Some(piece);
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
        if anchor.opcode == Opcode::Enter { &self.function.runtime.compiled } else { &anchor.cache[1] }.set(address);
    }

    pub fn grow_patience(&mut self, threshold: Option<u32>, nodes: usize) {
        let base = threshold.unwrap_or(EXITS + nodes as u32 / 6);
        self.patience = base.saturating_add(base.saturating_mul(self.compilations.saturating_pow(2)) / 8);
    }

    pub fn back_off(&mut self, anchor: Ip) {
        self.patience = self.patience.saturating_add(RETRY.saturating_mul(4u32.saturating_pow(self.failures)));
        self.failures += 1;
        if self.installed.is_none() {
            anchor.set_hook(Hook::Count(self.patience as usize));
        }
    }
}
