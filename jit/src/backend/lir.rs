//! Instructions as a CPU sees them: first on values, and after allocation on registers and spill slots.

use smallvec::SmallVec;

use crate::ir::{BlockId, Condition, FloatOp, IntOp, Origin, UnaryOp, Width};

/// A virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(pub u32);

/// Integer registers are numbered from zero, and floating ones from `FIRST_FLOAT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(pub u8);

impl Register {
    pub const FIRST_FLOAT: u8 = 32;
    pub const COUNT: usize = 64;

    pub fn is_float(self) -> bool {
        self.0 >= Register::FIRST_FLOAT
    }

    pub fn bit(self) -> u64 {
        1 << self.0
    }

    /// Those in a set of bits.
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
}

impl Test {
    pub fn arguments(self) -> usize {
        if let TestForm::Memory(..) = self.form { 3 } else { 2 }
    }

    pub fn negated(self) -> Test {
        Test { is_negated: !self.is_negated, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Move,
    Int(IntOp),
    Checked(IntOp),
    Divide,
    Remainder,
    Float(FloatOp),
    Unary(UnaryOp),
    LoadAddress(Address),
    Load(Width, Address),
    Store(Width, Address),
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
    /// To the successor that the block's jump table has at the argument.
    Switch,
}

/// All of its arguments are read before its result is written, and an exit sees them unchanged.
#[derive(Clone, Debug)]
pub struct Instruction {
    pub kind: Kind,
    pub result: Option<Place>,
    pub arguments: SmallVec<[Place; 3]>,
    /// The number of the snapshot that it exits by, and its values.
    pub exit: Option<(u32, Vec<Place>)>,
    /// The allocator's moves have none.
    pub origin: Option<Origin>,
}

impl Instruction {
    pub fn copy(to: Place, from: Place) -> Instruction {
        Instruction {
            kind: Kind::Move,
            result: Some(to),
            arguments: [from].into_iter().collect(),
            exit: None,
            origin: None,
        }
    }

    pub fn argument_values(&self) -> impl Iterator<Item = ValueId> {
        self.arguments.iter().filter_map(Place::value)
    }

    /// With those of its snapshot.
    pub fn used_values(&self) -> impl Iterator<Item = ValueId> {
        self.argument_values().chain(self.exit.iter().flat_map(|(_, places)| places).filter_map(Place::value))
    }

    pub fn defined_value(&self) -> Option<ValueId> {
        self.result.as_ref().and_then(Place::value)
    }
}

impl Place {
    pub fn value(&self) -> Option<ValueId> {
        if let Place::Value(value) = *self { Some(value) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct Phi {
    pub result: ValueId,
    /// One for each predecessor.
    pub inputs: SmallVec<[Place; 2]>,
}

/// A block with one successor ends by going there. Allocation turns phis into moves.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub phis: Vec<Phi>,
    pub instructions: Vec<Instruction>,
}

/// Its blocks are those of a `Cfg`.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub blocks: Vec<Block>,
    /// For each value.
    pub is_float: Vec<bool>,
}

impl std::ops::Index<BlockId> for Program {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.0 as usize]
    }
}
