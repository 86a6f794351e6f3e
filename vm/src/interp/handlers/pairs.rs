//! Two instructions on numbers that run as one. Either can still run by itself, so a jump may lead to the second.

use super::prelude::*;
use super::scalars::{CONSTANT_AND_SLOT, FLOATS, INTS, NUMBERS, SLOT_AND_CONSTANT, SLOTS};
use super::scalars::{on_numbers, on_stored_numbers, retype, shape_of, step};
use crate::bytecode::Action;
use crate::bytecode::BinaryOp::{Add, Greater, GreaterOrEqual, Less, LessOrEqual, Multiply, Subtract};

pub(super) fn choose(ip: Ip) -> Option<Handler> {
    let place = |ip: Ip, field| if ip.kind(field) == CONSTANT { CONSTANT } else { LOCAL };
    match ip.opcode {
        Opcode::Act(Action::Step(op)) if ip.kind(A) == LOCAL && ip.kind(Dest) == NONE => {
            let (test, upwards) = (ip.next(), op.is_upwards());
            let is_inclusive = match (test.opcode, upwards) {
                (Opcode::Compare(Less, true), true) | (Opcode::Compare(Greater, true), false) => false,
                (Opcode::Compare(LessOrEqual, true), true) | (Opcode::Compare(GreaterOrEqual, true), false) => true,
                _ => return None,
            };
            let body = (1..=3)
                .find(|&length| test.target().address() + length * INSTRUCTION_BYTES == ip.address())
                .unwrap_or(0);
            (test.kind(A) == LOCAL && test.slot(A) == ip.slot(A)).then(|| {
                instance!(count, upwards => [true, false], is_inclusive => [true, false], place(test, B) => [LOCAL, CONSTANT], body => [1, 2, 3, 0])
            })
        }
        Opcode::Binary(Multiply) if ip.kind(Dest) == TEMP && ip.cache[1].get() as u8 != NUMBERS => {
            let (sum, shape, types) = (ip.next(), shape_of(ip)?, ip.cache[1].get() as u8);
            let Opcode::Binary(op @ (Add | Subtract)) = sum.opcode else { return None };
            let side = [A, B].into_iter().find(|&field| sum.kind(field) == TEMP && sum.slot(field) == ip.slot(Dest))?;
            let (subtracts, comes_first) = (op == Subtract, side == A);
            (sum.kind(Dest) != NONE).then(|| {
                instance!(
                    multiply_and_add,
                    shape => [SLOTS, SLOT_AND_CONSTANT, CONSTANT_AND_SLOT],
                    types => [INTS, FLOATS],
                    subtracts => [true, false],
                    comes_first => [true, false],
                    place(sum, if comes_first { B } else { A }) => [LOCAL, CONSTANT]
                )
            })
        }
        _ => None,
    }
}

const INSTRUCTION_BYTES: usize = size_of::<crate::interp::instruction::Instruction>();
const NO_RESULT: bool = false;

handler! {
    /// `$i++` and the `$i < limit` after it, which end most loops. A round of a short one would mostly wait for its
    /// target to load, so `BODY` is its length, or zero for any other.
    fn count<const UPWARDS: bool, const INCLUSIVE: bool, const LIMIT: u8, const BODY: usize>(ip, frame, _vm) or step::<UPWARDS, NO_RESULT> {
        let (variable, test) = (ip.locate(A, LOCAL, frame), ip.next());
        let (count, limit) =
            (as_value(variable).as_int()?.checked_add(if UPWARDS { 1 } else { -1 })?, test.locate(B, LIMIT, frame));
        require((*limit).tag == Tag::Int)?;
        (*variable).payload = count as u64;
        let (low, high) = if UPWARDS { (count, (*limit).payload as i64) } else { ((*limit).payload as i64, count) };
        if low < high || (INCLUSIVE && low == high) {
            return Some(Next::Poll(if BODY == 0 {
                test.target()
            } else {
                ip.by_bytes(-((BODY * INSTRUCTION_BYTES) as isize))
            }));
        }
        crate::hint::cold_path();
        Some(Next::To(test.next()))
    }
}

handler! {
    fn multiply_and_add<const SHAPE: u8, const TYPES: u8, const SUBTRACTS: bool, const FIRST: bool, const OTHER: u8>(ip, frame, _vm) or retype {
        let (product, sum) = (on_stored_numbers(Multiply, SHAPE, TYPES, ip, frame)?, ip.next());
        let (other, destination) =
            (*sum.locate(if FIRST { B } else { A }, OTHER, frame), sum.locate(Dest, LOCAL, frame));
        require(other.tag == product.tag && (sum.kind(Dest) == TEMP || !(*destination).tag.is_counted()))?;
        let (left, right) = if FIRST { (product, other) } else { (other, product) };
        destination.write(on_numbers(if SUBTRACTS { Subtract } else { Add }, &left.borrow(), &right.borrow())?);
        Some(Next::To(sum.next()))
    }
}
