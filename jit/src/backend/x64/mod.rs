//! x86-64 under the System V calling convention: with SSE 4.1, and with AVX and BMI 2 where they are there too.
//!
//! `r14` is the frame register. `rax`, `rdx`, `xmm14` and `xmm15` are never allocated: they hold the operands that an
//! instruction cannot take where they are, and the halves of wide products and dividends.

// `dynasm!` converts every register number, whatever its type.
#![allow(clippy::useless_conversion)]

/// `asm!(emitter; instruction; ..)`
macro_rules! asm {
    ($emitter:expr; $($tokens:tt)*) => { dynasmrt::dynasm!($emitter.code.bytes; .arch x64; $($tokens)*) };
}

/// An instruction with an operand of some size, which is relative to itself, between the two groups of tokens.
macro_rules! with_relative {
    ($emitter:expr, $target:expr, ($($before:tt)*) $($size:ident)? ($($after:tt)*)) => {{
        let start = $emitter.code.bytes.ops.len();
        asm!($emitter; $($before)* $($size)? [rip + $crate::backend::x64::operands::PLACEHOLDER] $($after)*);
        $emitter.refer(start, $target);
    }};
}

/// The same with any memory. `dynasm!` needs to know the form of an address, to pick its shortest encoding.
macro_rules! with_memory {
    ($emitter:expr, $memory:expr, ($($before:tt)*) $($size:ident)? ($($after:tt)*)) => {
        match $memory {
            Memory::Based(base, offset) => match (base, i8::try_from(offset)) {
                (super::FRAME, Ok(offset)) => asm!($emitter; $($before)* $($size)? [BYTE r14 + offset] $($after)*),
                (super::FRAME, _) => asm!($emitter; $($before)* $($size)? [r14 + offset] $($after)*),
                (_, Ok(offset)) => asm!($emitter; $($before)* $($size)? [BYTE Rq(base) + offset] $($after)*),
                _ => asm!($emitter; $($before)* $($size)? [Rq(base) + offset] $($after)*),
            },
            Memory::Indexed(base, index, 0, offset) => asm!($emitter; $($before)* $($size)? [BYTE Rq(base) + Rq(index) + offset] $($after)*),
            Memory::Indexed(base, index, 1, offset) => asm!($emitter; $($before)* $($size)? [BYTE Rq(base) + Rq(index) * 2 + offset] $($after)*),
            Memory::Indexed(base, index, 2, offset) => asm!($emitter; $($before)* $($size)? [BYTE Rq(base) + Rq(index) * 4 + offset] $($after)*),
            Memory::Indexed(base, index, _, offset) => asm!($emitter; $($before)* $($size)? [BYTE Rq(base) + Rq(index) * 8 + offset] $($after)*),
            Memory::Relative(target) => with_relative!($emitter, target, ($($before)*) $($size)? ($($after)*)),
        }
    };
}

/// An instruction with an operand that is a register of some family, or memory of some size.
macro_rules! with_source {
    ($emitter:expr, $source:expr, ($($before:tt)*) $family:ident $size:ident ($($after:tt)*)) => {
        match $source {
            Source::Register(register) => asm!($emitter; $($before)* $family(register) $($after)*),
            Source::Stack(offset @ ..128) => asm!($emitter; $($before)* $size [BYTE rsp + offset as i8] $($after)*),
            Source::Stack(offset) => asm!($emitter; $($before)* $size [rsp + offset] $($after)*),
            Source::Pooled(target) => with_relative!($emitter, target, ($($before)*) $size ($($after)*)),
        }
    };
}

mod anatomy;
mod arithmetic;
mod control;
mod floats;
mod operands;

use dynasmrt::DynasmApi;

use super::anatomy::{Anatomy, Emitted};
use super::code::Code;
use super::lir::{Kind, Register};
use super::select::Selector;
use super::{Cpu, ExitHandler, Job, NativeFrame, Registers, SPILL_SLOTS, Stubs, emit};
use crate::ir::{IntOp, NodeId, Op, Type};

const RAX: u8 = 0;
const RCX: u8 = 1;
const RDX: u8 = 2;
const RSP: u8 = 4;
const RBP: u8 = 5;
const FRAME: u8 = 14;
const SCRATCH_FLOAT: u8 = 15;
/// In the order that the trampoline pushes them.
const PRESERVED: [u8; 6] = [RBP, 3, 12, 13, 14, 15];

const REGISTERS: Registers = Registers {
    ints: 0xffff & !(1 << RAX | 1 << RDX | 1 << RSP | 1 << FRAME),
    floats: 0x3fff << Register::FIRST_FLOAT,
    preserved: 1 << 3 | 1 << 5 | 1 << 12 | 1 << 13 | 1 << 15,
    spares: [Register(RDX), Register(Register::FIRST_FLOAT + 14)],
    arguments: &[7, 6, 2, 1, 8, 9],
};

/// With the return address and six pushes, this keeps the stack aligned for calls.
const FRAME_BYTES: i32 = size_of::<NativeFrame>() as i32 + 8;
const SAVED_REGISTERS: i32 = 8 * SPILL_SLOTS as i32;

struct X64 {
    /// Whether it has the VEX encodings of AVX and BMI, with their three operands.
    has_vex: bool,
}

pub fn supported() -> Vec<&'static dyn Cpu> {
    let has_vex =
        is_x86_feature_detected!("avx") && is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2");
    let choices: [(bool, &'static dyn Cpu); 2] =
        [(is_x86_feature_detected!("sse4.1"), &X64 { has_vex: false }), (has_vex, &X64 { has_vex: true })];
    choices.into_iter().filter_map(|(is_there, cpu)| is_there.then_some(cpu)).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Own {
    /// The first float if it is less than the second, or greater, and else the second.
    Minimum,
    Maximum,
}

struct Assembly {
    code: Code,
}

struct Emitter<'a> {
    code: Code,
    job: Job<'a>,
    has_vex: bool,
}

impl Cpu for X64 {
    fn name(&self) -> &'static str {
        if self.has_vex { "x64-avx" } else { "x64" }
    }

    fn registers(&self) -> &Registers {
        &REGISTERS
    }

    fn stubs(&self, exit_handler: ExitHandler) -> (Vec<u8>, Stubs) {
        let mut stubs = Assembly { code: Code::new(0, 0) };
        PRESERVED.into_iter().for_each(|register| asm!(stubs; push Rq(register)));
        asm!(stubs; lea rbp, [rsp + 8 * (PRESERVED.len() as i32 - 1)]; sub rsp, FRAME_BYTES; mov r14, rsi; jmp rdi);

        let exit = stubs.code.bytes.ops.len();
        for register in Register::all_in(REGISTERS.ints | REGISTERS.floats) {
            let offset = SAVED_REGISTERS + 8 * i32::from(register.0);
            match register.0.checked_sub(Register::FIRST_FLOAT) {
                Some(float) => asm!(stubs; movsd [rsp + offset], Rx(float)),
                None => asm!(stubs; mov [rsp + offset], Rq(register.0)),
            }
        }
        asm!(stubs; mov rdi, r14; mov rsi, rsp; mov edx, eax; mov rax, QWORD exit_handler as usize as i64; call rax);

        let leave = stubs.code.bytes.ops.len();
        asm!(stubs; mov rdx, r14; add rsp, FRAME_BYTES);
        PRESERVED.into_iter().rev().for_each(|register| asm!(stubs; pop Rq(register)));
        asm!(stubs; ret);
        (stubs.code.bytes.ops, Stubs { exit, leave, ..Stubs::default() })
    }

    fn munch(&self, selector: &mut Selector<'_>, node: NodeId) -> Option<Kind> {
        let graph = selector.graph;
        let is_scaled = |operand: NodeId| selector.is_only_for(operand, node) && selector.scaled(operand).is_some();
        match (graph.op(node), graph.operands(node)) {
            (Op::Int(IntOp::Add), &[left, right]) if is_scaled(left) || is_scaled(right) => {
                Some(Kind::LoadAddress(selector.address(node, 0)))
            }
            (Op::Select, &[condition, then, otherwise]) if graph.value_type(node) == Type::Float => {
                let is_lesser = graph.picks_lesser(condition, then, otherwise)?;
                selector.take(&[then, otherwise]);
                Some(Kind::Own(if is_lesser { Own::Minimum } else { Own::Maximum }))
            }
            _ => None,
        }
    }

    fn emit(&self, job: Job<'_>) -> Emitted {
        emit::emit(job, Emitter { code: job.new_code(), job, has_vex: self.has_vex })
    }

    fn anatomy(&self) -> &'static Anatomy {
        &anatomy::ANATOMY
    }

    fn decode(&self, code: &[u8], address: usize) -> Vec<(usize, String)> {
        anatomy::decode(code, address)
    }
}
