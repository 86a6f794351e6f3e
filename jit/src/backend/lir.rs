//! Instructions as a CPU sees them: first on values, and after allocation on registers and spill slots.

use std::ops::{Index, IndexMut};

use crate::ir::{BlockId, Condition, FloatOp, Groups, IntOp, Origin, UnaryOp, Width};

/// A virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(pub u32);

/// Integer registers are numbered from zero, and floating ones from `FIRST_FLOAT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(pub u8);

impl Register {
    pub const FIRST_FLOAT: u8 = 32;
    pub const COUNT: usize = 64;

    #[inline]
    pub fn is_float(self) -> bool {
        self.0 >= Register::FIRST_FLOAT
    }

    /// Within its class.
    #[inline]
    pub fn number(self) -> u8 {
        self.0 % Register::FIRST_FLOAT
    }

    #[inline]
    pub fn bit(self) -> u64 {
        1 << self.0
    }

    /// Those in a set of bits.
    #[inline]
    pub fn all_in(mut set: u64) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || {
            let lowest = (set != 0).then(|| Register(set.trailing_zeros() as u8))?;
            set &= set - 1;
            Some(lowest)
        })
    }
}

/// Any argument may be any of these: the emitter has scratch registers for those that an instruction cannot take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Only before allocation.
    Value(ValueId),
    Register(Register),
    /// The spill slot of a value.
    Spill(ValueId),
    Int(i64),
    /// Its bits.
    Float(i64),
    /// The frame register plus this.
    Frame(i32),
}

/// Goes with two arguments: `base + (index << shift) + displacement`. No index is the int zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub shift: u8,
    pub displacement: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test {
    pub form: TestForm,
    pub condition: Condition,
    /// The arguments are the other way round from the condition's.
    pub is_swapped: bool,
    pub is_negated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestForm {
    Ints,
    Floats,
    /// Compares the `And` of two arguments with zero.
    Bits,
    /// Compares memory with a third argument.
    Memory(Width, Address),
    /// Adds a third argument to memory, and compares the sum with zero.
    Update(Width, Address),
}

impl Test {
    #[inline]
    pub fn arguments(self) -> usize {
        if let TestForm::Memory(..) | TestForm::Update(..) = self.form { 3 } else { 2 }
    }

    pub fn negated(self) -> Test {
        Test { is_negated: !self.is_negated, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Move,
    Int(IntOp),
    /// In 32 bits, clearing the rest.
    Narrow(IntOp),
    /// The first argument without the bits of the second.
    AndNot,
    Checked(IntOp),
    Divide,
    Remainder,
    Float(FloatOp),
    Unary(UnaryOp),
    /// The sum itself.
    LoadAddress(Address),
    Load(Width, Address),
    Store(Width, Address),
    /// Applies a third argument to memory.
    Update(IntOp, Width, Address),
    Set(Test),
    /// The two choices follow the test's arguments.
    Select(Test),
    /// Exits if the test holds.
    ExitIf(Test),
    /// The function, then its arguments.
    Call,
    CallCompiled(i32),
    Exit,
    Leave,
    TailCall,
    /// To the block's first successor if the test holds, and else to its second.
    Branch(Test),
    /// To the successor that this jump table has at the argument.
    Switch(u32),
    /// One that only this CPU has.
    Own(super::host::Own),
}

/// A run of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Of what has been added to a table since it had this length.
    #[inline]
    pub fn since<Item>(start: usize, table: &[Item]) -> Span {
        Span { start: start as u32, end: table.len() as u32 }
    }
}

impl<Item> Index<Span> for Vec<Item> {
    type Output = [Item];

    #[inline]
    fn index(&self, span: Span) -> &[Item] {
        &self[span.start as usize..span.end as usize]
    }
}

impl<Item> IndexMut<Span> for Vec<Item> {
    #[inline]
    fn index_mut(&mut self, span: Span) -> &mut [Item] {
        &mut self[span.start as usize..span.end as usize]
    }
}

/// All of its arguments are read before its result is written, and an exit sees them unchanged.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub kind: Kind,
    pub result: Option<Place>,
    /// In the table of places.
    pub arguments: Span,
    /// The index of its snapshot, and after allocation that of its exit.
    pub exit: Option<u32>,
    /// The allocator's moves have none.
    pub origin: Option<Origin>,
}

impl Instruction {
    #[inline]
    pub fn defined_value(&self) -> Option<ValueId> {
        self.result.as_ref().and_then(Place::value)
    }
}

impl Place {
    #[inline]
    pub fn register(&self) -> Option<Register> {
        if let Place::Register(register) = *self { Some(register) } else { None }
    }

    #[inline]
    pub fn value(&self) -> Option<ValueId> {
        if let Place::Value(value) = *self { Some(value) } else { None }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Phi {
    pub result: ValueId,
    /// A place for each predecessor.
    pub inputs: Span,
}

/// A word that an exit needs. It adds the constant itself, which spares the code doing so.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub place: Place,
    pub addend: i32,
}

#[derive(Clone, Copy, Debug)]
pub struct Snapshot {
    pub number: u32,
    pub entries: Span,
    /// The places of those entries that are values, once more.
    pub values: Span,
}

/// Its blocks are those of a `Cfg`. One with a single successor ends by going there.
#[derive(Clone, Debug)]
pub struct Program {
    pub instructions: Groups<Instruction>,
    /// Allocation turns these into moves.
    pub phis: Groups<Phi>,
    pub places: Vec<Place>,
    pub snapshots: Vec<Snapshot>,
    pub entries: Vec<Entry>,
    pub jump_tables: Vec<Box<[u32]>>,
    /// For each value.
    pub is_float: Vec<bool>,
}

impl Program {
    pub fn holds_float(&self, place: Place) -> bool {
        match place {
            Place::Register(register) => register.is_float(),
            Place::Value(value) | Place::Spill(value) => self.is_float[value.0 as usize],
            _ => matches!(place, Place::Float(_)),
        }
    }

    #[inline]
    pub fn values_in(&self, places: Span) -> impl Iterator<Item = ValueId> {
        self.places[places].iter().filter_map(Place::value)
    }

    /// The values of an instruction's snapshot.
    #[inline]
    pub fn saved_by(&self, instruction: &Instruction) -> Span {
        instruction.exit.map_or(Span::default(), |snapshot| self.snapshots[snapshot as usize].values)
    }

    /// What flows into a block's phis by one of its ways.
    pub fn phi_inputs(&self, block: BlockId, way: usize) -> impl Iterator<Item = (ValueId, Place)> {
        self.phis[block.0].iter().map(move |phi| (phi.result, self.places[phi.inputs][way]))
    }
}
