//! All that is known of one compilation when it has ended.

use spoor_vm::Tag;
use spoor_vm::bytecode::Slot;

use super::{RegionName, Trail};
use crate::backend::{Assembler, Plan};
use crate::ir::{Graph, Op, Origin};
use crate::osr::{Snapshot, Source};

#[derive(Clone, Copy)]
pub struct Compilation<'a> {
    pub region: RegionName,
    pub trail: &'a Trail,
    pub snapshots: &'a [Snapshot],
    /// After optimization.
    pub graph: &'a Graph,
    pub assembler: Assembler,
    pub plan: &'a Plan,
    pub code: &'a [u8],
    pub first_exit: usize,
}

/// A slot that a snapshot restores.
pub struct Saved {
    pub slot: Slot,
    pub tag: Option<Tag>,
    pub is_borrowed: bool,
    /// The index of its payload among the snapshot's values.
    pub payload: usize,
}

impl Compilation<'_> {
    pub fn saved_slots(&self, snapshot: u32) -> impl Iterator<Item = Saved> {
        let mut next = 0;
        self.snapshots[snapshot as usize].slots.iter().filter_map(move |saved| {
            let Source::Value { tag, is_borrowed } = saved.source else { return None };
            let payload = next;
            next += 1 + usize::from(tag.is_none());
            Some(Saved { slot: saved.slot, tag, is_borrowed, payload })
        })
    }

    /// Those whose object or array the exit has yet to make.
    pub fn sunk_slots(&self, snapshot: u32) -> impl Iterator<Item = Slot> {
        let slots = self.snapshots[snapshot as usize].slots.iter();
        slots.filter(|saved| matches!(saved.source, Source::Sunk(_))).map(|saved| saved.slot)
    }

    /// By snapshot, where it was taken. A guard that uses it may have come from elsewhere.
    pub fn snapshot_origins(&self) -> Vec<Origin> {
        let mut origins = vec![Origin::default(); self.snapshots.len()];
        for node in self.graph.nodes() {
            if let Op::Snapshot(number) = self.graph.op(node) {
                origins[number as usize] = self.graph.origin(node);
            }
        }
        origins
    }
}
