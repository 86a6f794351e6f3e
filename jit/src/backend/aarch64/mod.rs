//! AArch64 under the standard procedure call convention. Floats are never fused, so they round as on any other CPU.
//!
//! `x28` is the frame register. `x15` to `x17`, `d30` and `d31` are never allocated: they hold the operands that are not in
//! registers. Nor is `x30`: a return address goes straight into the frame, which frees it for reaching far constants.

// `dynasm!` converts every register number, whatever its type.
#![allow(clippy::useless_conversion)]

/// `asm!(emitter; instruction; ..)`
macro_rules! asm {
    ($emitter:expr; $($tokens:tt)*) => { dynasmrt::dynasm!($emitter.code.bytes; .arch aarch64; $($tokens)*) };
}

mod anatomy;
mod arithmetic;
mod control;
mod links;
mod operands;

use dynasmrt::DynasmApi;

use super::anatomy::{Anatomy, Emitted};
use super::code::Code;
use super::lir::{Kind, Register};
use super::select::Selector;
use super::{Cpu, ExitHandler, Job, NativeFrame, Registers, SPILL_SLOTS, Stubs, emit};
use crate::ir::{IntOp, NodeId, Op};

/// For the first operand or an address, for the second, and for the third.
const SCRATCH: [u8; 3] = [16, 17, 15];
const SCRATCH_FLOATS: [u8; 2] = [31, 30];
const FRAME: u8 = 28;
const FRAME_POINTER: u8 = 29;
const LINK: u8 = 30;
const STACK_POINTER: u8 = 31;

/// The first of each pair that the trampoline saves, from its lowest address up.
const SAVED_PAIRS: [u8; 10] = [FRAME_POINTER, 19, 21, 23, 25, 27, 32 + 8, 32 + 10, 32 + 12, 32 + 14];
const SAVED_BYTES: u32 = 16 * SAVED_PAIRS.len() as u32;
const FRAME_BYTES: u32 = size_of::<NativeFrame>() as u32;

const PRESERVED_INTS: u64 = 0x1ff << 19 | 1 << FRAME_POINTER;

const REGISTERS: Registers = Registers {
    ints: 0x7fff | PRESERVED_INTS,
    floats: 0x3fff_ffff << Register::FIRST_FLOAT,
    preserved: PRESERVED_INTS | 0xff00 << Register::FIRST_FLOAT,
    spares: [Register(SCRATCH[2]), Register(Register::FIRST_FLOAT + SCRATCH_FLOATS[1])],
    arguments: &[0, 1, 2, 3, 4, 5, 6, 7],
};

struct Aarch64;

pub fn supported() -> Vec<&'static dyn Cpu> {
    vec![&Aarch64]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Own {
    /// Adds the product of two arguments to a third, or subtracts it.
    WithProduct(IntOp),
    /// An operation whose second argument is first shifted, by this one and by so many bits.
    WithShift(IntOp, IntOp, u8),
}

struct Assembly<'a> {
    code: &'a mut Code,
}

struct Emitter<'a> {
    code: Code,
    job: Job<'a>,
}

impl Cpu for Aarch64 {
    fn name(&self) -> &'static str {
        "aarch64"
    }

    fn registers(&self) -> &Registers {
        &REGISTERS
    }

    fn stubs(&self, exit_handler: ExitHandler) -> (Vec<u8>, Stubs) {
        let mut code = Code::new(0, 0);
        let stubs = Assembly { code: &mut code };
        let pairs = || (0..).step_by(16).zip(SAVED_PAIRS.map(Register));
        asm!(stubs; sub sp, sp, SAVED_BYTES);
        for (offset, first) in pairs() {
            match first.number() {
                number if first.is_float() => asm!(stubs; stp D(number), D(number + 1), [sp, offset]),
                number => asm!(stubs; stp X(number), X(number + 1), [sp, offset]),
            }
        }
        asm!(stubs; mov x29, sp; sub sp, sp, FRAME_BYTES; mov x28, x1; br x0);

        let exit = stubs.code.bytes.ops.len();
        for register in Register::all_in(REGISTERS.ints | REGISTERS.floats) {
            let offset = 8 * (SPILL_SLOTS as u32 + u32::from(register.0));
            match register.number() {
                number if register.is_float() => asm!(stubs; str D(number), [sp, offset]),
                number => asm!(stubs; str X(number), [sp, offset]),
            }
        }
        asm!(stubs; mov x0, x28; mov x1, sp; mov w2, w16);
        operands::build_constant(stubs.code, SCRATCH[0], exit_handler as usize as i64);
        asm!(stubs; blr x16);

        let leave = stubs.code.bytes.ops.len();
        asm!(stubs; mov x1, x28; add sp, sp, FRAME_BYTES);
        for (offset, first) in pairs() {
            match first.number() {
                number if first.is_float() => asm!(stubs; ldp D(number), D(number + 1), [sp, offset]),
                number => asm!(stubs; ldp X(number), X(number + 1), [sp, offset]),
            }
        }
        asm!(stubs; add sp, sp, SAVED_BYTES; ret);
        (code.bytes.ops, Stubs { exit, leave, ..Stubs::default() })
    }

    fn munch(&self, selector: &mut Selector<'_>, node: NodeId) -> Option<Kind> {
        use IntOp::*;
        let graph = selector.graph;
        let (Op::Int(op @ (Add | Subtract | And | Or | Xor)), &[left, right]) = (graph.op(node), graph.operands(node))
        else {
            return None;
        };
        let sides = [(left, right), (right, left)].into_iter().take(1 + usize::from(op.commutes()));
        for (plain, inner) in sides {
            match (graph.op(inner), graph.operands(inner)) {
                _ if !selector.is_only_for(inner, node) || graph.constant(plain).is_some() => {}
                (Op::Int(Multiply), &[first, second]) if matches!(op, Add | Subtract) => {
                    selector.take(&[first, second, plain]);
                    return Some(Kind::Own(Own::WithProduct(op)));
                }
                (Op::Int(shift @ (ShiftLeft | ShiftRight | ShiftRightUnsigned)), &[value, count]) => {
                    let Some(count) = graph.constant(count) else { continue };
                    selector.take(&[plain, value]);
                    return Some(Kind::Own(Own::WithShift(op, shift, count as u8 & 63)));
                }
                _ => {}
            }
        }
        None
    }

    fn emit(&self, job: Job<'_>) -> Emitted {
        emit::emit(job, Emitter { code: job.new_code(), job })
    }

    fn anatomy(&self) -> &'static Anatomy {
        &anatomy::ANATOMY
    }

    fn decode(&self, code: &[u8], address: usize) -> Vec<(usize, String)> {
        anatomy::decode(code, address)
    }
}
