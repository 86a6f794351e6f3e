//! Arithmetic, comparisons and branches.

use super::prelude::*;
use crate::bytecode::BinaryOp::{self, *};
use crate::bytecode::{Action, CastType, IncDec};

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

/// The kinds of two operands: at least one is in a slot.
pub(super) const SLOTS: u8 = 0;
pub(super) const SLOT_AND_CONSTANT: u8 = 1;
pub(super) const CONSTANT_AND_SLOT: u8 = 2;

/// The types that an instruction has settled on. It keeps them in its cache, after a count of how often they changed.
pub(super) const INTS: u8 = 0;
pub(super) const FLOATS: u8 = 1;
pub(super) const NUMBERS: u8 = 2;
const MOST_CHANGES: usize = 4;

pub(super) fn shape_of(ip: Ip) -> Option<u8> {
    match (ip.kind(A), ip.kind(B)) {
        (CONSTANT, CONSTANT) => None,
        (CONSTANT, _) => Some(CONSTANT_AND_SLOT),
        (_, CONSTANT) => Some(SLOT_AND_CONSTANT),
        _ => Some(SLOTS),
    }
}

pub(super) fn is_upwards(op: IncDec) -> bool {
    matches!(op, IncDec::PreIncrement | IncDec::PostIncrement)
}

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let number = |op: BinaryOp| OPERATORS.iter().position(|&listed| listed == op);
    let (source, dest, types) = (ip.kind(A), ip.kind(Dest), ip.cache[1].get() as u8);
    Some(match ip.opcode {
        Opcode::Jump => jump,
        Opcode::Anchor => anchor,
        Opcode::JumpIf(when) if source != CONSTANT => {
            instance!(jump_if, when => [true, false], leads_back(ip) => [true, false])
        }
        Opcode::Compare(op @ (Identical | NotIdentical), when)
            if source != CONSTANT && ip.constant(B).is_none_or(|right| right.tag() != Tag::Int) =>
        {
            let (right, jumps_if_same) =
                (if ip.kind(B) == CONSTANT { CONSTANT } else { ANY }, when == (op == Identical));
            instance!(compare_identities, source => [LOCAL, TEMP], right => [CONSTANT, ANY], jumps_if_same => [true, false])
        }
        Opcode::Compare(op, when) => {
            let (op, shape) = (number(op)?, shape_of(ip)?);
            instance!(
                compare,
                op => [0, 1, 2, 3, 4, 5, 6, 7],
                shape => [SLOTS, SLOT_AND_CONSTANT, CONSTANT_AND_SLOT],
                types => [INTS, FLOATS, NUMBERS],
                when => [true, false],
                leads_back(ip) => [true, false]
            )
        }
        Opcode::Act(Action::Step(op)) if source == LOCAL => {
            let has_result = dest != NONE;
            instance!(step, is_upwards(op) => [true, false], has_result => [true, false])
        }
        _ if dest == NONE => return None,
        Opcode::Binary(op) => {
            let (op, shape) = (number(op)?, shape_of(ip)?);
            instance!(
                binary,
                op => [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17],
                shape => [SLOTS, SLOT_AND_CONSTANT, CONSTANT_AND_SLOT],
                types => [INTS, FLOATS, NUMBERS],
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

/// Whether two values are equal, if the operator asks that and it takes no conversion.
#[inline(always)]
fn are_equal(op: BinaryOp, left: &Value, right: &Value) -> Option<bool> {
    let is_strict = matches!(op, Identical | NotIdentical);
    require(is_strict || matches!(op, Equal | NotEqual))?;
    match (left.as_string(), right.as_string()) {
        (Some(left), Some(right)) => {
            Some(if is_strict { left == right } else { crate::operations::strings_equal(left, right) })
        }
        _ => are_identical(left, right).filter(|&are_same| is_strict || are_same),
    }
}

/// `===`, if that can be told at a glance.
#[inline(always)]
pub(super) fn are_identical(left: &Value, right: &Value) -> Option<bool> {
    let is_plain = |value: &Value| !matches!(value.tag(), Tag::Undefined | Tag::Reference);
    if left.tag() != right.tag() {
        return (is_plain(left) && is_plain(right)).then_some(false);
    }
    let is_same = left.payload() == right.payload();
    match (left.tag(), left.as_string().zip(right.as_string())) {
        (_, Some((left, right))) if !is_same => {
            (left.len() != right.len() || left.first() != right.first()).then_some(false)
        }
        (Tag::Null | Tag::Bool | Tag::Int | Tag::String | Tag::Object, _) => Some(is_same),
        _ => None,
    }
}

#[inline(always)]
pub(super) unsafe fn on_stored_numbers(op: BinaryOp, shape: u8, types: u8, ip: Ip, frame: Frame) -> Option<Raw> {
    let kinds = [[LOCAL, LOCAL], [LOCAL, CONSTANT], [CONSTANT, LOCAL]][shape as usize];
    let (left, right) = (ip.locate(A, kinds[0], frame), ip.locate(B, kinds[1], frame));
    let are_both = |tag: Tag| (*left).tag == tag && (*right).tag == tag;
    match types {
        INTS if are_both(Tag::Int) => on_ints(op, left.cast::<i64>().read(), right.cast::<i64>().read()),
        FLOATS if are_both(Tag::Float) => on_floats(op, left.cast::<f64>().read(), right.cast::<f64>().read()),
        INTS | FLOATS => None,
        _ => on_numbers(op, as_value(left), as_value(right)),
    }
}

/// An operator on numbers behind references, or an equality of any values. It uses up the operands.
#[inline(never)]
unsafe fn evaluate(op: BinaryOp, ip: Ip, frame: Frame) -> Raw {
    let (left, right) = (input(ip, frame, A, ANY), input(ip, frame, B, ANY));
    if let Some(result) = on_numbers(op, left, right) {
        return result;
    }
    let Some(equal) = are_equal(op, left, right) else { return Raw::UNDEFINED };
    for (field, operand) in [(A, Raw::of(left)), (B, Raw::of(right))] {
        if ip.kind(field) == TEMP {
            drop(operand.into_value());
        }
    }
    Raw::new(equal == matches!(op, Equal | Identical))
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

/// Gives an instruction the handler for the types that it has now, or for any if they keep changing.
#[inline(never)]
pub(super) unsafe fn retype(ip: Ip, frame: Frame, vm: &mut Vm) -> Stop {
    let changes = ip.cache[0].replace(ip.cache[0].get() + 1);
    let types = match [A, B].map(|field| (*ip.locate(field, ANY, frame)).tag) {
        [Tag::Int, Tag::Int] if changes < MOST_CHANGES => INTS,
        [Tag::Float, Tag::Float] if changes < MOST_CHANGES => FLOATS,
        _ if changes < MOST_CHANGES => ip.cache[1].get() as u8,
        _ => NUMBERS,
    };
    ip.cache[1].set(types.into());
    ip.handler.set(super::choose(ip));
    in_general(ip, frame, vm)
}

#[inline(always)]
unsafe fn in_general(ip: Ip, frame: Frame, vm: &mut Vm) -> Stop {
    if let Opcode::Binary(_) = ip.opcode { any_binary(ip, frame, vm) } else { any_comparison(ip, frame, vm) }
}

#[inline(always)]
unsafe fn give_up<const TYPES: u8>(ip: Ip, frame: Frame, vm: &mut Vm) -> Stop {
    if TYPES == NUMBERS { in_general(ip, frame, vm) } else { retype(ip, frame, vm) }
}

handler! {
    fn binary<const OP: usize, const SHAPE: u8, const TYPES: u8, const DEST: u8>(ip, frame, _vm) or give_up::<TYPES> {
        let destination = ip.locate(Dest, LOCAL, frame);
        require(DEST == TEMP || !(*destination).tag.is_counted())?;
        destination.write(on_stored_numbers(OPERATORS[OP], SHAPE, TYPES, ip, frame)?);
        Some(Next::To(ip.next()))
    }
}

handler! {
    fn compare<const OP: usize, const SHAPE: u8, const TYPES: u8, const WHEN: bool, const BACK: bool>(ip, frame, _vm) or give_up::<TYPES> {
        Some(known_branch(ip, (on_stored_numbers(OPERATORS[OP], SHAPE, TYPES, ip, frame)?.payload != 0) == WHEN, BACK))
    }
}

handler! {
    fn compare_identities<const LEFT: u8, const RIGHT: u8, const WHEN: bool>(ip, frame, _vm) or any_comparison {
        let (left, right) = (lasting(ip, frame, A, LEFT)?, input(ip, frame, B, RIGHT));
        require(RIGHT == CONSTANT || ip.kind(B) != TEMP || right.count().is_none_or(|count| count > 1 + u32::from(LEFT == TEMP)))?;
        let are_same = are_identical(left, right)?;
        consume(ip, B, RIGHT, Raw::of(right));
        consume(ip, A, LEFT, Raw::of(left));
        Some(branch(ip, are_same == WHEN))
    }
}

handler! {
    fn any_binary(ip, frame, _vm) or slow {
        let (Opcode::Binary(op), destination) = (ip.opcode, destination(ip, frame, ANY)?) else { return None };
        let result = Some(evaluate(op, ip, frame)).filter(|result| result.tag != Tag::Undefined)?;
        deliver(ip, destination, ANY, result).map(Next::polled)
    }
}

handler! {
    fn any_comparison(ip, frame, _vm) or slow {
        let Opcode::Compare(op, when) = ip.opcode else { return None };
        let truth = evaluate(op, ip, frame).borrow().as_bool()?;
        Some(branch(ip, truth == when).polled())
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
    fn jump_if<const WHEN: bool, const BACK: bool>(ip, frame, _vm) or slow {
        if let Some(truth) = as_value(ip.locate(A, LOCAL, frame)).as_bool() {
            return Some(known_branch(ip, truth == WHEN, BACK));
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
    pub(super) fn step<const UPWARDS: bool, const HAS_RESULT: bool>(ip, frame, _vm) or slow {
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
