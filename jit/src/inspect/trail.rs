//! Where in the program the nodes of a graph come from. The translator keeps this only when a tool wants it.

use std::hash::{Hash, Hasher};

use foldhash::{HashMap, HashSet};
use spoor_vm::Function;
use spoor_vm::bytecode::{CONTEXT_SLOT, Op, Slot};
use spoor_vm::interp::Ip;

use super::source::printable;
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
    pub fn ip(self) -> Ip {
        self.function.runtime.entry.get().skip(self.index)
    }

    pub fn op(self) -> &'static Op {
        &self.function.code().expect("it was translated").ops[self.index as usize]
    }
}

/// A position's function and index, and its call.
type Key = (*const Function, u32, Option<Origin>);

#[derive(Default)]
pub struct Trail {
    /// By origin, each with that of the call that it is inlined in.
    positions: Vec<(Position, Option<Origin>)>,
    origins: HashMap<Key, Origin>,
    /// Those last asked for, of which mostly only the innermost changes.
    last_frames: Vec<(Key, Origin)>,
    /// In the order of their translation.
    pub ops: Vec<Origin>,
    manners: HashMap<Origin, Manner>,
}

/// How compiled code does an op.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Manner {
    #[default]
    Fast,
    /// By its step where a guard fails.
    Detour,
    Step,
}

impl Trail {
    /// The origin that stands for these frames, from the outermost.
    pub fn origin_of(&mut self, frames: impl Iterator<Item = Position>) -> Origin {
        let mut caller = None;
        for (depth, position) in frames.enumerate() {
            let (key, positions) =
                ((std::ptr::from_ref(position.function), position.index, caller), &mut self.positions);
            if self.last_frames.get(depth).is_none_or(|&(last, _)| last != key) {
                let origin = *self.origins.entry(key).or_insert_with(|| {
                    positions.push((position, caller));
                    Origin(positions.len() as u32 - 1)
                });
                self.last_frames.truncate(depth);
                self.last_frames.push((key, origin));
            }
            caller = Some(self.last_frames[depth].1);
        }
        caller.unwrap_or_default()
    }

    pub fn note_op(&mut self, origin: Origin) {
        self.ops.push(origin);
    }

    pub fn note_manner(&mut self, origin: Origin, manner: Manner) {
        self.manners.entry(origin).or_insert(manner);
    }

    pub fn manner(&self, origin: Origin) -> Manner {
        self.manners.get(&origin).copied().unwrap_or_default()
    }

    /// Once the code is made, the rest need not be kept.
    pub fn with_only_positions(self) -> Trail {
        Trail { positions: self.positions, ..Trail::default() }
    }

    pub fn position(&self, origin: Origin) -> Position {
        self.positions[origin.0 as usize].0
    }

    fn chain(&self, origin: Origin) -> impl Iterator<Item = (Position, Option<Origin>)> {
        let entry = |origin: Origin| self.positions[origin.0 as usize];
        std::iter::successors(Some(entry(origin)), move |&(_, call)| call.map(entry))
    }

    /// From the innermost frame to the region's own.
    pub fn frames(&self, origin: Origin) -> impl Iterator<Item = Position> {
        self.chain(origin).map(|(position, _)| position)
    }

    pub fn scopes(&self, origin: Origin) -> impl Iterator<Item = Scope> {
        self.chain(origin).map(|(Position { function, .. }, call)| Scope { function, call })
    }

    /// The variable that a slot of the region's frame is at an origin, without its `$`.
    pub fn local(&self, origin: Origin, slot: Slot) -> Option<(Scope, String)> {
        let (Position { function, base, .. }, call) = self.chain(origin).find(|(position, _)| position.base <= slot)?;
        let name = match slot - base {
            CONTEXT_SLOT => (function.scope.is_some() && !function.is_static()).then(|| "this".into()),
            local => function.code()?.local_name(local).map(|name| printable(&name.to_string())),
        };
        Some((Scope { function, call }, name.filter(|name| !name.is_empty())?))
    }

    /// Each once, the region's own first.
    pub fn functions(&self) -> impl Iterator<Item = &'static Function> {
        let mut seen = HashSet::default();
        let functions = self.positions.iter().map(|(position, _)| position.function);
        functions.filter(move |&function| seen.insert(std::ptr::from_ref(function)))
    }
}

/// A frame of the region: its own, or the one that is inlined at a call.
#[derive(Clone, Copy, PartialEq)]
pub struct Scope {
    pub function: &'static Function,
    pub call: Option<Origin>,
}

impl Eq for Scope {}

impl Hash for Scope {
    fn hash<State: Hasher>(&self, state: &mut State) {
        (std::ptr::from_ref(self.function), self.call).hash(state);
    }
}
