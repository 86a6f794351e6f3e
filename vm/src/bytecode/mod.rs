//! Register bytecode, as the compiler leaves it.
//!
//! A frame is a row of slots: a header, the locals, then the temporaries. A local always holds a value, if only an
//! undefined one. A temporary holds one from the op that writes it to the op that consumes it.

mod listing;
mod liveness;
mod opcode;

use std::cell::OnceCell;
use std::ops::Range;

pub use liveness::SlotSet;
pub use opcode::*;

use crate::{Declaration, Prototype, Str, Value};

pub type Slot = u32;

/// The first two slots link the frame to its caller, and hold no values.
pub const CALLEE_SLOT: Slot = 2;
/// `$this`, the class that `static` means, or undefined.
pub const CONTEXT_SLOT: Slot = 3;
/// The first argument, which becomes the first local.
pub const FIRST_LOCAL: Slot = 4;

/// The temporaries of a `foreach`.
pub const ITERATION_SLOTS: u32 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Operand {
    #[default]
    None,
    /// May be undefined, or a reference. As a destination it is assigned to.
    Local(Slot),
    /// Consumed by the op that reads it.
    Temp(Slot),
    /// A temporary that stays for a later op.
    Kept(Slot),
    Constant(u32),
}

impl Operand {
    pub fn slot(self) -> Option<Slot> {
        match self {
            Operand::Local(slot) | Operand::Temp(slot) | Operand::Kept(slot) => Some(slot),
            Operand::None | Operand::Constant(_) => None,
        }
    }

    pub fn kept(self) -> Operand {
        if let Operand::Temp(slot) = self { Operand::Kept(slot) } else { self }
    }

    pub fn is_temp(self) -> bool {
        matches!(self, Operand::Temp(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Op {
    pub opcode: Opcode,
    pub dest: Operand,
    pub a: Operand,
    pub b: Operand,
    pub c: Operand,
    pub number: u32,
    pub line: u32,
}

impl Op {
    /// For the op at an index: that of the last one that runs with it, which for a path is its action.
    pub fn last_index(&self, index: u32) -> u32 {
        if self.opcode == Opcode::Path { index + self.number + 1 } else { index }
    }

    pub fn operand(&self, field: crate::interp::Field) -> Operand {
        [self.dest, self.a, self.b, self.c][field as usize]
    }

    pub fn inputs(&self) -> [Operand; 3] {
        [self.a, self.b, self.c]
    }

    /// The temporaries that it uses up.
    pub fn consumed(&self) -> impl Iterator<Item = Slot> {
        let first = self.a.slot().unwrap_or(0);
        let (row, singles) = match self.opcode {
            Opcode::NewList | Opcode::NewRecord => (first..first + self.number, 0),
            Opcode::Call(_) if self.b != Operand::None => (first + FIRST_LOCAL..first + FIRST_LOCAL + self.number, 0),
            Opcode::Call(_) | Opcode::CallWithArray(_) | Opcode::MakeCallable => {
                (first + CALLEE_SLOT..first + FIRST_LOCAL + self.number, 0)
            }
            Opcode::IterateEnd => (first..first + ITERATION_SLOTS, 0),
            _ => (0..0, 3),
        };
        row.chain(self.inputs().into_iter().take(singles).filter(|input| input.is_temp()).filter_map(Operand::slot))
    }

    /// The temporaries that it sets, if it has a result.
    pub fn produced(&self) -> impl Iterator<Item = Slot> {
        let offsets: &[u32] = match self.opcode {
            _ if !self.dest.is_temp() => &[],
            Opcode::New(_) => &[0, 1 + CALLEE_SLOT, 1 + CONTEXT_SLOT],
            Opcode::IterateStart { .. } => &[0, 1, 2],
            opcode if opcode.prepares_call() => &[0, 1],
            _ => &[0],
        };
        let first = self.dest.slot().unwrap_or(0);
        offsets.iter().map(move |offset| first + offset)
    }
}

/// A `try` statement. Its ops are the body, the catches and the `finally`, in that order.
#[derive(Clone, Debug)]
pub struct TryRegion {
    pub body: Range<u32>,
    /// Empty if there are none. The exception arrives in `first_temp`.
    pub catches: Range<u32>,
    /// Empty if there is none. It starts with what to do next in `first_temp`, and a value for that in the one after.
    pub finally: Range<u32>,
    /// Temporaries from here on are the statement's own.
    pub first_temp: Slot,
}

/// What a `finally` is told when its value is for `Opcode::Rethrow`.
pub const FINALLY_RETHROWS: i64 = -1;

pub struct ClosureSite {
    pub prototype: &'static Prototype,
    /// The local that each capture takes.
    pub captured: Vec<Slot>,
}

/// The body of a function.
#[derive(Default)]
pub struct Code {
    pub ops: Vec<Op>,
    pub constants: Vec<Value>,
    /// The names of the locals: parameters, captures, then the rest.
    pub locals: indexmap::IndexSet<Str, foldhash::fast::RandomState>,
    /// A hidden local for variables that have none, in a function whose variables can be reached by name.
    pub extra_variables: Option<Slot>,
    pub frame_slots: u32,
    /// The ops that compute the defaults of parameters end here.
    pub defaults_end: u32,
    pub static_names: Vec<Str>,
    /// Inner ones first.
    pub tries: Vec<TryRegion>,
    pub closures: Vec<ClosureSite>,
    pub declarations: Vec<Declaration>,
    /// In order, the ops that prepare or make a call in place of `call_user_func` or its like, with that one's name.
    pub callback_ops: Vec<(u32, &'static str)>,
    /// The ops that make an array of the first arguments of a call, in order.
    pub gathering_ops: Vec<u32>,
    pub(crate) live_temps: OnceCell<Vec<SlotSet>>,
}

impl Code {
    pub fn has_finally(&self) -> bool {
        self.tries.iter().any(|region| !region.finally.is_empty())
    }

    pub fn first_temp(&self) -> Slot {
        FIRST_LOCAL + self.locals.len() as Slot
    }

    pub fn local_name(&self, slot: Slot) -> Option<&Str> {
        self.locals.get_index(slot.checked_sub(FIRST_LOCAL)? as usize)
    }

    pub fn local_slot(&self, name: &[u8]) -> Option<Slot> {
        self.locals.get_index_of(name).map(|index| FIRST_LOCAL + index as Slot)
    }

    pub fn constant(&self, operand: Operand) -> Option<&Value> {
        if let Operand::Constant(index) = operand { self.constants.get(index as usize) } else { None }
    }

    /// The ops that may follow one, exceptions aside, and whether each is reached by a jump.
    pub fn successors(&self, index: u32) -> impl Iterator<Item = (u32, bool)> {
        let op = &self.ops[index as usize];
        let table = self.constant(op.b).and_then(Value::as_array).filter(|_| matches!(op.opcode, Opcode::Switch(_)));
        let cases = table.into_iter().flat_map(|table| table.values()).filter_map(|distance| distance.as_int());
        let jumps = cases.map(move |distance| index + distance as u32).chain(op.opcode.jumps().then_some(op.number));
        op.opcode.continues().then_some((index + 1, false)).into_iter().chain(jumps.map(|target| (target, true)))
    }

    /// Whether a temporary comes from a call or its like, which passes by reference with only a notice.
    pub fn is_call_result(&self, index: u32, temp: Slot) -> bool {
        let producer = self.producer(index, temp).map(|op| op.opcode);
        use Opcode::*;
        matches!(
            producer,
            Some(Call(_) | CallWithArray(_) | CallLeaf | New(_) | Yield | Include(_) | Act(Action::Bind))
        )
    }

    /// The first op after `index` that uses up a temporary.
    pub fn consumer(&self, index: u32, temp: Slot) -> Option<&Op> {
        self.ops[index as usize + 1..].iter().find(|op| op.consumed().any(|slot| slot == temp))
    }

    /// The last op before `index` that sets a temporary.
    pub fn producer(&self, index: u32, temp: Slot) -> Option<&Op> {
        self.ops[..index as usize].iter().rfind(|op| op.produced().any(|slot| slot == temp))
    }
}
