//! Arithmetic and comparisons.

use super::prelude::*;
use crate::builtin::support::speculate;
use crate::bytecode::Action;
use crate::bytecode::BinaryOp::{self, *};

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

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let number = |op: BinaryOp| OPERATORS.iter().position(|&listed| listed == op);
    let (source, dest, types) = (ip.kind(A), ip.kind(Dest), ip.cache[1].get() as u8);
    Some(match ip.opcode {
        Opcode::Jump => jump,
        Opcode::Anchor => anchor,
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
            instance!(step, op.is_upwards() => [true, false], has_result => [true, false])
        }
        _ if dest == NONE => return None,
        Opcode::Binary(Spaceship | Power) => any_binary,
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
        Spaceship => left.cmp(&right) as i64,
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

/// Any operator, unless it has something to report or to call. It uses up the operands if it succeeds.
#[inline(never)]
unsafe fn evaluate(op: BinaryOp, ip: Ip, frame: Frame, vm: &mut Vm) -> Raw {
    let (Some(left), Some(right)) = (defined(ip, frame, A, ANY), defined(ip, frame, B, ANY)) else {
        return Raw::UNDEFINED;
    };
    if let Some(result) = on_numbers(op, &left.borrow(), &right.borrow()) {
        return result;
    }
    let result = speculate(vm, &[], false, |vm, _| vm.binary(op, &left.borrow(), &right.borrow()));
    for (field, operand) in [(A, left), (B, right)] {
        if ip.kind(field) == TEMP && result.tag != Tag::Undefined {
            drop(operand.into_value());
        }
    }
    result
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
    pub(super) fn any_binary(ip, frame, vm) or slow {
        let (Opcode::Binary(op), destination) = (ip.opcode, destination(ip, frame, ANY)?) else { return None };
        let result = Some(evaluate(op, ip, frame, vm)).filter(|result| result.tag != Tag::Undefined)?;
        deliver(ip, destination, ANY, result).map(Next::polled)
    }
}

handler! {
    pub(super) fn any_comparison(ip, frame, vm) or slow {
        let Opcode::Compare(op, when) = ip.opcode else { return None };
        let truth = evaluate(op, ip, frame, vm).borrow().as_bool()?;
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
    pub(super) fn step<const UPWARDS: bool, const HAS_RESULT: bool>(ip, frame, _vm) or slow {
        let variable = through(ip.locate(A, LOCAL, frame));
        let old = as_value(variable).as_int()?;
        let new = old.checked_add(if UPWARDS { 1 } else { -1 })?;
        (*variable).payload = new as u64;
        if HAS_RESULT {
            let is_post = matches!(ip.opcode, Opcode::Act(Action::Step(op)) if op.yields_old());
            return produce(ip, frame, TEMP, if is_post { old } else { new });
        }
        Some(Next::To(ip.next()))
    }
}
