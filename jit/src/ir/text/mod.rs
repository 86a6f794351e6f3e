//! A graph as text, one node to a line: `name = operation(parameters) input, input`.
//!
//! Constants are written where they are used, and `;` starts a comment. A node within a block follows the pinned one
//! above it, unless its line ends in `after name`. Only a back edge may name a node further down.
//!
//! ```text
//! start = entry
//! base = frame
//! limit = load(int 8 @1) base      ; width, offset and class of memory
//! head = loop limit, again
//! count = phi head, 0, next
//! next = add count, 1
//! more = less next, limit
//! test = if_likely more
//! again = if_true test
//! if_false test
//! state = snapshot(0) next, 1.5
//! exitcall state
//! ```

mod parse;
mod print;

use super::{Condition, FloatOp, IntOp, Odds, Op, Type, UnaryOp, Width};

/// The operations that have no parameters.
const OPERATIONS: &[(&str, Op)] = &[
    ("entry", Op::Entry),
    ("if", Op::If(Odds::Even)),
    ("if_likely", Op::If(Odds::Likely)),
    ("if_unlikely", Op::If(Odds::Unlikely)),
    ("if_true", Op::IfTrue),
    ("if_false", Op::IfFalse),
    ("merge", Op::Merge),
    ("loop", Op::Loop),
    ("exitcall", Op::ExitCall),
    ("leave", Op::Leave),
    ("tailcall", Op::TailCall),
    ("guard", Op::Guard),
    ("guard_not", Op::GuardNot),
    ("checked_add", Op::Checked(IntOp::Add)),
    ("checked_subtract", Op::Checked(IntOp::Subtract)),
    ("checked_multiply", Op::Checked(IntOp::Multiply)),
    ("divide", Op::Divide),
    ("remainder", Op::Remainder),
    ("frame", Op::Frame),
    ("phi", Op::Phi),
    ("add", Op::Int(IntOp::Add)),
    ("subtract", Op::Int(IntOp::Subtract)),
    ("multiply", Op::Int(IntOp::Multiply)),
    ("multiply_high", Op::Int(IntOp::MultiplyHigh)),
    ("and", Op::Int(IntOp::And)),
    ("or", Op::Int(IntOp::Or)),
    ("xor", Op::Int(IntOp::Xor)),
    ("shift_left", Op::Int(IntOp::ShiftLeft)),
    ("shift_right", Op::Int(IntOp::ShiftRight)),
    ("shift_right_unsigned", Op::Int(IntOp::ShiftRightUnsigned)),
    ("rotate_right", Op::Int(IntOp::RotateRight)),
    ("rotate_word_right", Op::Int(IntOp::RotateWordRight)),
    ("float_add", Op::Float(FloatOp::Add)),
    ("float_subtract", Op::Float(FloatOp::Subtract)),
    ("float_multiply", Op::Float(FloatOp::Multiply)),
    ("float_divide", Op::Float(FloatOp::Divide)),
    ("int_to_float", Op::Unary(UnaryOp::IntToFloat)),
    ("float_to_int", Op::Unary(UnaryOp::FloatToInt)),
    ("float_to_bits", Op::Unary(UnaryOp::FloatToBits)),
    ("bits_to_float", Op::Unary(UnaryOp::BitsToFloat)),
    ("square_root", Op::Unary(UnaryOp::SquareRoot)),
    ("floor", Op::Unary(UnaryOp::Floor)),
    ("ceiling", Op::Unary(UnaryOp::Ceiling)),
    ("absolute", Op::Unary(UnaryOp::Absolute)),
    ("equal", Op::Compare(Condition::Equal)),
    ("not_equal", Op::Compare(Condition::NotEqual)),
    ("less", Op::Compare(Condition::Less)),
    ("less_or_equal", Op::Compare(Condition::LessOrEqual)),
    ("below", Op::Compare(Condition::Below)),
    ("below_or_equal", Op::Compare(Condition::BelowOrEqual)),
    ("select", Op::Select),
];

const WIDTHS: &[(&str, Width)] = &[
    ("byte", Width::Byte),
    ("half", Width::Half),
    ("word", Width::Word),
    ("int", Width::Int),
    ("float", Width::Float),
];

const TYPES: &[(&str, Type)] = &[("none", Type::None), ("int", Type::Int), ("float", Type::Float)];

/// Comes before the bits of a NaN, in hexadecimal.
const NAN_PREFIX: &str = "nan:";

/// Whether a node's first input is a control that its line may leave out.
fn continues_block(op: Op) -> bool {
    op.is_pinned() && !op.starts_block()
}
