//! Arithmetic, comparisons and branches.

use std::hint::cold_path;

use super::prelude::*;
use crate::bytecode::BinaryOp::{self, *};
use crate::bytecode::{Action, CastType, IncDec};
use crate::interp::Field;

/// A handler takes an operator by its place here.
const OPERATORS: [BinaryOp; 18] = [
    Equal,
    NotEqual,
    Identical,
    NotIdentical,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
];

/// The kinds of two operands: in slots, in a slot and constant, or any.
const SLOTS: u8 = 0;
const SLOT_AND_CONSTANT: u8 = 1;
const OTHERS: u8 = 2;

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let number = |op: BinaryOp| OPERATORS.iter().position(|&listed| listed == op);
    let shape = match (ip.kind(A), ip.kind(B)) {
        (CONSTANT, _) => OTHERS,
        (_, CONSTANT) => SLOT_AND_CONSTANT,
        _ => SLOTS,
    };
    let (source, dest) = (ip.kind(A), ip.kind(Dest));
    Some(match ip.opcode {
        Opcode::Jump => jump,
        Opcode::Anchor => anchor,
        Opcode::JumpIf(when) if source != CONSTANT => instance!(jump_if, when => [true, false]),
        Opcode::Compare(op, when) => {
            let op = number(op)?;
            instance!(compare, op => [0, 1, 2, 3, 4, 5, 6, 7], shape => [SLOTS, SLOT_AND_CONSTANT, OTHERS], when => [true, false])
        }
        Opcode::Act(Action::Step(op)) if source == LOCAL => {
            let is_upwards = matches!(op, IncDec::PreIncrement | IncDec::PostIncrement);
            let has_result = dest != NONE;
            instance!(step, is_upwards => [true, false], has_result => [true, false])
        }
        _ if dest == NONE => return None,
        Opcode::Binary(op) => {
            let op = number(op)?;
            instance!(
                binary,
                op => [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17],
                shape => [SLOTS, SLOT_AND_CONSTANT, OTHERS],
                dest => [LOCAL, TEMP]
            )
        }
        Opcode::Not | Opcode::BitNot | Opcode::Cast(CastType::Int | CastType::Float | CastType::Bool) => unary,
        _ => return None,
    })
}

#[inline(always)]
fn relate<Number: PartialOrd>(op: BinaryOp, left: Number, right: Number) -> Option<Raw> {
    Some(Raw::new(match op {
        Equal | Identical => left == right,
        NotEqual | NotIdentical => left != right,
        Less => left < right,
        LessOrEqual => left <= right,
        Greater => left > right,
        GreaterOrEqual => left >= right,
        _ => return None,
    }))
}

#[inline(always)]
fn on_ints(op: BinaryOp, left: i64, right: i64) -> Option<Raw> {
    let is_shift = (0..64).contains(&right);
    Some(Raw::new(match op {
        Add => left.checked_add(right)?,
        Subtract => left.checked_sub(right)?,
        Multiply => left.checked_mul(right)?,
        Divide if left.checked_rem(right)? != 0 => return Some(Raw::new(left as f64 / right as f64)),
        Divide => left / right,
        Modulo => left.checked_rem(right)?,
        ShiftLeft if is_shift => left << right,
        ShiftRight if is_shift => left >> right,
        BitAnd => left & right,
        BitOr => left | right,
        BitXor => left ^ right,
        _ => return relate(op, left, right),
    }))
}

#[inline(always)]
fn on_floats(op: BinaryOp, left: f64, right: f64) -> Option<Raw> {
    Some(Raw::new(match op {
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        Divide if right != 0.0 => left / right,
        _ => return relate(op, left, right),
    }))
}

/// An operator on two numbers, unless it overflows or fails.
#[inline(always)]
pub(super) fn on_numbers(op: BinaryOp, left: &Value, right: &Value) -> Option<Raw> {
    let converts = !matches!(op, Identical | NotIdentical);
    if let Some(left) = left.as_int() {
        if let Some(right) = right.as_int() {
            return on_ints(op, left, right);
        }
        return on_floats(op, left as f64, right.as_float().filter(|_| converts)?);
    }
    let left = left.as_float()?;
    match right.as_float() {
        Some(right) => on_floats(op, left, right),
        None => on_floats(op, left, right.as_int().filter(|_| converts)? as f64),
    }
}

/// Whether two values are equal, if that can be told at a glance.
#[inline(always)]
fn are_equal(op: BinaryOp, left: &Value, right: &Value) -> Option<bool> {
    let (is_strict, is_same) = (matches!(op, Identical | NotIdentical), left.payload() == right.payload());
    require([left, right].iter().all(|value| !matches!(value.tag(), Tag::Undefined | Tag::Reference | Tag::Float)))?;
    match (left.as_string(), right.as_string()) {
        _ if left.tag() != right.tag() => is_strict.then_some(false),
        _ if is_same || left.tag() == Tag::Null => Some(true),
        (Some(left), Some(right)) => {
            let differ = left.len() != right.len() || left.first() != right.first();
            // No number starts with a letter.
            let is_word = left.first().is_some_and(|&first| first > b'9');
            (differ && (is_strict || is_word)).then_some(false)
        }
        _ => (is_strict && left.tag() != Tag::Array).then_some(false),
    }
}

#[inline(always)]
unsafe fn evaluate(op: BinaryOp, shape: u8, ip: Ip, frame: Frame) -> Option<Raw> {
    let kinds = [[LOCAL, LOCAL], [LOCAL, CONSTANT], [ANY, ANY]][shape as usize];
    let stored = |field: Field, kind: u8| &*as_value(ip.locate(field, kind, frame));
    if let Some(result) = on_numbers(op, stored(A, kinds[0]), stored(B, kinds[1])) {
        return Some(result);
    }
    cold_path();
    let (left, right) = (lasting(ip, frame, A, ANY)?, lasting(ip, frame, B, ANY)?);
    if let Some(result) = on_numbers(op, left, right) {
        return Some(result);
    }
    require(matches!(op, Equal | NotEqual | Identical | NotIdentical))?;
    let equal = are_equal(op, left, right)?;
    // The last two counts of one value, or a result that cannot be stored, are the step's to deal with.
    require(left.payload() != right.payload() || left.count().is_none_or(|count| count > 2))?;
    require(ip.kind(Dest) != LOCAL || destination(ip, frame, LOCAL).is_some())?;
    consume(ip, A, ANY, Raw::of(left));
    consume(ip, B, ANY, Raw::of(right));
    Some(Raw::new(equal == matches!(op, Equal | Identical)))
}

/// The truth of a scalar that needs no warning, or of an object.
#[inline(always)]
fn truth(value: &Value) -> Option<bool> {
    match value.tag() {
        Tag::Bool | Tag::Int => Some(value.payload() != 0),
        Tag::Null => Some(false),
        Tag::Object => Some(true),
        _ => value.as_array().map(|array| !array.is_empty()),
    }
}

handler! {
    fn binary<const OP: usize, const SHAPE: u8, const DEST: u8>(ip, frame, _vm) or slow {
        let result = evaluate(OPERATORS[OP], SHAPE, ip, frame)?;
        deliver(ip, destination(ip, frame, DEST)?, DEST, result)
    }
}

handler! {
    fn compare<const OP: usize, const SHAPE: u8, const WHEN: bool>(ip, frame, _vm) or slow {
        Some(branch(ip, (evaluate(OPERATORS[OP], SHAPE, ip, frame)?.payload != 0) == WHEN))
    }
}

handler! {
    fn jump(ip, _frame, _vm) or slow {
        Some(Next::Poll(ip.target()))
    }
}

handler! {
    fn anchor(ip, _frame, _vm) or slow {
        Some(Next::To(ip.next()))
    }
}

handler! {
    fn jump_if<const WHEN: bool>(ip, frame, _vm) or slow {
        if let Some(truth) = as_value(ip.locate(A, LOCAL, frame)).as_bool() {
            return Some(branch(ip, truth == WHEN));
        }
        let value = lasting(ip, frame, A, ANY)?;
        let truth = truth(value)?;
        consume(ip, A, ANY, Raw::of(value));
        Some(branch(ip, truth == WHEN))
    }
}

handler! {
    fn unary(ip, frame, _vm) or slow {
        let value = input(ip, frame, A, ANY);
        require(!value.tag().is_counted())?;
        let result: Value = match (ip.opcode, value.as_float()) {
            (Opcode::Not, _) => (!truth(value)?).into(),
            (Opcode::BitNot, _) => (!value.as_int()?).into(),
            (Opcode::Cast(CastType::Int), Some(float)) if float.abs() < 9e18 => (float as i64).into(),
            (Opcode::Cast(CastType::Int), None) => value.as_int().or(value.as_bool().map(i64::from))?.into(),
            (Opcode::Cast(CastType::Float), float) => float.or(value.as_int().map(|int| int as f64))?.into(),
            (Opcode::Cast(CastType::Bool), _) => truth(value)?.into(),
            _ => return None,
        };
        let result = Raw::new(result);
        deliver(ip, destination(ip, frame, ANY)?, ANY, result)
    }
}

handler! {
    fn step<const UPWARDS: bool, const HAS_RESULT: bool>(ip, frame, _vm) or slow {
        let variable = through(ip.locate(A, LOCAL, frame));
        let old = as_value(variable).as_int()?;
        let new = old.checked_add(if UPWARDS { 1 } else { -1 })?;
        (*variable).payload = new as u64;
        if HAS_RESULT {
            let is_post = matches!(ip.opcode, Opcode::Act(Action::Step(IncDec::PostIncrement | IncDec::PostDecrement)));
            return produce(ip, frame, TEMP, if is_post { old } else { new });
        }
        Some(Next::To(ip.next()))
    }
}
