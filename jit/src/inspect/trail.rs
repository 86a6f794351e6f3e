//! Where in the program the nodes of a graph come from. The translator keeps this only when a tool wants it.

use foldhash::HashMap;
use spoor_vm::Function;
use spoor_vm::bytecode::{Op, Slot};

use crate::ir::Origin;

/// An op of the region's own frame, or of one that is inlined in it.
#[derive(Clone, Copy)]
pub struct Position {
    pub function: &'static Function,
    pub index: u32,
    /// Where its frame starts in the region's.
    pub base: Slot,
}

impl Position {
    pub fn op(self) -> &'static Op {
        &self.function.code().expect("it was translated").ops[self.index as usize]
    }
}

#[derive(Clone, Default)]
pub struct Trail {
    /// By origin, each with that of the call that it is inlined in.
    positions: Vec<(Position, Option<Origin>)>,
    origins: HashMap<(*const Function, u32, Option<Origin>), Origin>,
    /// In the order of their translation.
    pub ops: Vec<TranslatedOp>,
}

#[derive(Clone, Copy)]
pub struct TranslatedOp {
    pub origin: Origin,
    /// It has no fast path here, so the interpreter's step does it.
    pub is_generic: bool,
}

impl Trail {
    /// The origin that stands for these frames, from the outermost.
    pub fn origin_of(&mut self, frames: impl Iterator<Item = Position>) -> Origin {
        let enter = |caller: Option<Origin>, position: Position| {
            Some(*self.origins.entry((position.function, position.index, caller)).or_insert_with(|| {
                self.positions.push((position, caller));
                Origin(self.positions.len() as u32 - 1)
            }))
        };
        frames.fold(None, enter).unwrap_or_default()
    }

    pub fn note_op(&mut self, origin: Origin) {
        self.ops.push(TranslatedOp { origin, is_generic: false });
    }

    /// Of the op that has this origin, which is being translated.
    pub fn note_generic(&mut self, origin: Origin) {
        self.ops.iter_mut().rfind(|op| op.origin == origin).into_iter().for_each(|op| op.is_generic = true);
    }

    pub fn position(&self, origin: Origin) -> Position {
        self.positions[origin.0 as usize].0
    }

    /// From the innermost frame to the region's own.
    pub fn frames(&self, origin: Origin) -> impl Iterator<Item = Position> {
        std::iter::successors(Some(origin), |origin| self.positions[origin.0 as usize].1)
            .map(|origin| self.position(origin))
    }
}
