//! The operations. Inputs are listed in order; a pinned node's first is the control that it follows.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Where control comes in, with the frame register set and every value in its slot.
    Entry,
    /// `(control, condition)`. A condition holds if it is not zero.
    If(Odds),
    /// `(if)`
    IfTrue,
    IfFalse,
    /// `(control, index)`: goes the way that the graph's table of this number has at the index, or else its last.
    Switch(u32),
    /// `(switch)`: one of its ways, which are numbered from zero with no gaps.
    Case(u32),
    /// `(control..)`
    Merge,
    /// `(entry, back edge)`
    Loop,

    /// `(control, snapshot)`: leaves compiled code by way of the snapshot.
    ExitCall,
    /// `(control, word)`: leaves compiled code with all in place, and hands over the word.
    Leave,
    /// `(control, address)`: goes on with the compiled code that called this frame.
    TailCall,

    /// `(control, condition, snapshot)`: exits unless the condition holds.
    Guard,
    /// The same, if it does.
    GuardNot,
    /// `(control, left, right, snapshot)`: adds, subtracts or multiplies, and exits on overflow.
    Checked(IntOp),
    /// `(control, left, right)`. Pinned, since they rely on guards against trapping.
    Divide,
    Remainder,
    /// `(control, address)`
    Load(Access),
    /// `(control, address, value)`
    Store(Access),
    /// `(control, function, argument..)`: a C function that writes only these classes of memory.
    Call(Aliases),
    /// `(control, address)`: calls compiled code, with the frame register that many bytes further. No value survives it.
    CallCompiled(i32),

    /// An index into the graph's constants.
    Constant(u32),
    /// The pinned frame register.
    Frame,
    /// `(merge or loop, value..)`
    Phi,
    /// `(value..)`: what the exit of this number needs.
    Snapshot(u32),
    Int(IntOp),
    Float(FloatOp),
    Unary(UnaryOp),
    /// Of two ints or two floats, giving one or zero.
    Compare(Condition),
    /// `(condition, value, value)`
    Select,
}

impl Op {
    #[inline]
    pub fn starts_block(self) -> bool {
        matches!(self, Op::Entry | Op::IfTrue | Op::IfFalse | Op::Case(_) | Op::Merge | Op::Loop)
    }

    #[inline]
    pub fn ends_block(self) -> bool {
        matches!(self, Op::If(_) | Op::Switch(_) | Op::ExitCall | Op::Leave | Op::TailCall)
    }

    /// Which of the successors of the block before it this starts.
    pub fn way(self) -> u32 {
        if let Op::Case(way) = self { way } else { (self == Op::IfFalse).into() }
    }

    /// Whether it is a function of its inputs, free to be shared and moved.
    #[inline]
    pub fn floats(self) -> bool {
        use Op::*;
        matches!(self, Constant(_) | Frame | Snapshot(_) | Int(_) | Float(_) | Unary(_) | Compare(_) | Select)
    }

    /// Whether it lies on the chain of control.
    #[inline]
    pub fn is_pinned(self) -> bool {
        !self.floats() && self != Op::Phi
    }

    /// Whether its last input is a snapshot.
    #[inline]
    pub fn exits(self) -> bool {
        matches!(self, Op::ExitCall | Op::Guard | Op::GuardNot | Op::Checked(_))
    }

    /// The type that it gives, unless that is for each node to say.
    pub fn result(self) -> Option<Type> {
        use Op::*;
        match self {
            Constant(_) | Phi | Call(_) | Select => None,
            Checked(_) | Divide | Remainder | Frame | Int(_) | Compare(_) => Some(Type::Int),
            Float(_) => Some(Type::Float),
            Unary(op) => Some(op.result()),
            Load(access) => Some(access.width.value_type()),
            _ => Some(Type::None),
        }
    }

    #[inline]
    pub fn writes(self) -> Aliases {
        match self {
            Op::Store(access) => access.alias.into(),
            Op::Call(writes) => writes,
            Op::CallCompiled(_) => Aliases::ALL,
            _ => Aliases::NONE,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    None,
    /// 64 bits: also a pointer or a truth.
    Int,
    Float,
}

/// How likely a condition is to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Odds {
    Even,
    Likely,
    Unlikely,
}

/// These wrap, and shift by the count modulo 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Subtract,
    Multiply,
    /// The upper half of the signed product.
    MultiplyHigh,
    And,
    Or,
    Xor,
    ShiftLeft,
    /// Keeps the sign.
    ShiftRight,
    ShiftRightUnsigned,
    RotateRight,
    /// Of the lower 32 bits, and clears the rest.
    RotateWordRight,
}

impl IntOp {
    pub fn commutes(self) -> bool {
        matches!(self, IntOp::Add | IntOp::Multiply | IntOp::MultiplyHigh | IntOp::And | IntOp::Or | IntOp::Xor)
    }

    pub fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            IntOp::Add => left.wrapping_add(right),
            IntOp::Subtract => left.wrapping_sub(right),
            IntOp::Multiply => left.wrapping_mul(right),
            IntOp::MultiplyHigh => ((i128::from(left) * i128::from(right)) >> 64) as i64,
            IntOp::And => left & right,
            IntOp::Or => left | right,
            IntOp::Xor => left ^ right,
            IntOp::ShiftLeft => left.wrapping_shl(right as u32),
            IntOp::ShiftRight => left.wrapping_shr(right as u32),
            IntOp::ShiftRightUnsigned => (left as u64).wrapping_shr(right as u32) as i64,
            IntOp::RotateRight => left.rotate_right(right as u32),
            IntOp::RotateWordRight => (left as u32).rotate_right(right as u32).into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl FloatOp {
    pub fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            FloatOp::Add => left + right,
            FloatOp::Subtract => left - right,
            FloatOp::Multiply => left * right,
            FloatOp::Divide => left / right,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    IntToFloat,
    /// Towards zero. Any int may come of a float that does not fit.
    FloatToInt,
    FloatToBits,
    BitsToFloat,
    SquareRoot,
    Floor,
    Ceiling,
    Absolute,
}

impl UnaryOp {
    pub fn result(self) -> Type {
        if matches!(self, UnaryOp::FloatToInt | UnaryOp::FloatToBits) { Type::Int } else { Type::Float }
    }

    /// On the bits of the operand, giving those of the result.
    pub fn apply(self, bits: i64) -> i64 {
        let float = f64::from_bits(bits as u64);
        let result = match self {
            UnaryOp::FloatToInt => return float as i64,
            UnaryOp::FloatToBits | UnaryOp::BitsToFloat => return bits,
            UnaryOp::IntToFloat => bits as f64,
            UnaryOp::SquareRoot => float.sqrt(),
            UnaryOp::Floor => float.floor(),
            UnaryOp::Ceiling => float.ceil(),
            UnaryOp::Absolute => float.abs(),
        };
        result.to_bits() as i64
    }
}

/// Only `NotEqual` holds for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    /// Unsigned, as is the next; for ints only.
    Below,
    BelowOrEqual,
}

impl Condition {
    /// The opposite for ints, and whether it wants the operands swapped.
    pub fn opposite(self) -> (Condition, bool) {
        match self {
            Condition::Equal => (Condition::NotEqual, false),
            Condition::NotEqual => (Condition::Equal, false),
            Condition::Less => (Condition::LessOrEqual, true),
            Condition::LessOrEqual => (Condition::Less, true),
            Condition::Below => (Condition::BelowOrEqual, true),
            Condition::BelowOrEqual => (Condition::Below, true),
        }
    }

    pub fn apply(self, operands: Type, left: i64, right: i64) -> bool {
        let order = match self {
            _ if operands == Type::Float => f64::from_bits(left as u64).partial_cmp(&f64::from_bits(right as u64)),
            Condition::Below | Condition::BelowOrEqual => Some((left as u64).cmp(&(right as u64))),
            _ => Some(left.cmp(&right)),
        };
        order.map_or(self == Condition::NotEqual, |order| match self {
            Condition::Equal => order.is_eq(),
            Condition::NotEqual => order.is_ne(),
            Condition::Less | Condition::Below => order.is_lt(),
            Condition::LessOrEqual | Condition::BelowOrEqual => order.is_le(),
        })
    }
}

/// A narrow load gives a zero-extended int, and a narrow store must be given one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Byte,
    Half,
    Word,
    Int,
    Float,
}

impl Width {
    #[inline]
    pub fn bytes(self) -> i32 {
        match self {
            Width::Byte => 1,
            Width::Half => 2,
            Width::Word => 4,
            Width::Int | Width::Float => 8,
        }
    }

    pub fn value_type(self) -> Type {
        if self == Width::Float { Type::Float } else { Type::Int }
    }
}

/// A class of memory that overlaps no other. The numbers mean what the graph's maker likes, within these ranges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alias(pub u8);

impl Alias {
    /// May change at any time, so each load of it stands.
    pub const VOLATILE: Alias = Alias(0);
    /// Classes from here on are fields of records that never overlap: different offsets are different places.
    pub const FIRST_FIELD: u8 = 8;

    pub fn is_field(self) -> bool {
        self.0 >= Alias::FIRST_FIELD
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Aliases(pub u32);

impl Aliases {
    pub const NONE: Aliases = Aliases(0);
    pub const ALL: Aliases = Aliases(u32::MAX);

    pub const fn of(aliases: &[Alias]) -> Aliases {
        match aliases {
            [] => Aliases::NONE,
            [first, rest @ ..] => Aliases(1 << first.0 | Aliases::of(rest).0),
        }
    }

    pub const fn and(self, other: Aliases) -> Aliases {
        Aliases(self.0 | other.0)
    }

    pub fn has(self, alias: Alias) -> bool {
        self.0 >> alias.0 & 1 != 0
    }
}

impl From<Alias> for Aliases {
    fn from(alias: Alias) -> Aliases {
        Aliases::of(&[alias])
    }
}

/// Packed, so that a node takes 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, packed(2))]
pub struct Access {
    pub offset: i32,
    pub width: Width,
    pub alias: Alias,
}

impl Access {
    /// Whether it takes in all of another at the same address.
    pub fn covers(self, other: Access) -> bool {
        self.alias == other.alias
            && self.offset <= other.offset
            && other.offset + other.width.bytes() <= self.offset + self.width.bytes()
    }

    pub fn overlaps(self, other: Access) -> bool {
        self.offset < other.offset + other.width.bytes() && other.offset < self.offset + self.width.bytes()
    }
}
