//! x86-64 with SSE 4.1, under the System V calling convention.
//!
//! `r14` is the frame register. `rax`, `rcx`, `xmm14` and `xmm15` are never allocated: they hold the operands that an
//! instruction cannot take where they are.

// `dynasm!` converts every register number, whatever its type.
#![allow(clippy::useless_conversion)]

/// `asm!(emitter; instruction; ..)`
macro_rules! asm {
    ($emitter:expr; $($tokens:tt)*) => { dynasmrt::dynasm!($emitter.code; .arch x64; $($tokens)*) };
}

/// An instruction with a memory operand of some size between the two groups of tokens.
macro_rules! with_memory {
    ($emitter:expr, $memory:expr, ($($before:tt)*) $($size:ident)? ($($after:tt)*)) => {
        match $memory {
            Memory::Based(base, offset) => match i8::try_from(offset) {
                Ok(offset) => asm!($emitter; $($before)* $($size)? [BYTE Rq(base) + offset] $($after)*),
                Err(_) => asm!($emitter; $($before)* $($size)? [Rq(base) + offset] $($after)*),
            },
            Memory::Indexed(base, index, 0, offset) => asm!($emitter; $($before)* $($size)? [Rq(base) + Rq(index) + offset] $($after)*),
            Memory::Indexed(base, index, 1, offset) => asm!($emitter; $($before)* $($size)? [Rq(base) + Rq(index) * 2 + offset] $($after)*),
            Memory::Indexed(base, index, 2, offset) => asm!($emitter; $($before)* $($size)? [Rq(base) + Rq(index) * 4 + offset] $($after)*),
            Memory::Indexed(base, index, _, offset) => asm!($emitter; $($before)* $($size)? [Rq(base) + Rq(index) * 8 + offset] $($after)*),
        }
    };
}

/// An instruction whose last operand is a register of some family, or eight bytes of memory.
macro_rules! with_source {
    ($emitter:expr, $source:expr, ($($before:tt)*) $family:ident ($($after:tt)*)) => {
        match $source {
            Source::Register(register) => asm!($emitter; $($before)* $family(register) $($after)*),
            Source::Stack(offset) => asm!($emitter; $($before)* QWORD [rsp + offset] $($after)*),
            Source::Pooled(label) => asm!($emitter; $($before)* QWORD [=>label] $($after)*),
        }
    };
}

mod anatomy;
mod arithmetic;
mod control;
mod operands;

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};

use super::allocate::Allocation;
use super::anatomy::{Anatomy, Emitted, Mark};
use super::lir::Register;
use super::{Cpu, ExitHandler, NativeFrame, Registers, SPILL_SLOTS, Stubs};
use crate::ir::{BlockId, Cfg};

const RAX: u8 = 0;
const RCX: u8 = 1;
const RDX: u8 = 2;
const RSP: u8 = 4;
const RBP: u8 = 5;
const FRAME: u8 = 14;
const SCRATCH_FLOAT: u8 = 15;
const ARGUMENT_REGISTERS: [u8; 6] = [7, 6, 2, 1, 8, 9];
/// In the order that the trampoline pushes them.
const PRESERVED: [u8; 6] = [RBP, 3, 12, 13, 14, 15];

const REGISTERS: Registers = Registers {
    ints: 0xffff & !(1 << RAX | 1 << RCX | 1 << RSP | 1 << FRAME),
    floats: 0x3fff << Register::FIRST_FLOAT,
    preserved: 1 << 3 | 1 << 5 | 1 << 12 | 1 << 13 | 1 << 15,
    spares: [Register(RCX), Register(Register::FIRST_FLOAT + 14)],
};

/// With the return address and six pushes, this keeps the stack aligned for calls.
const FRAME_BYTES: i32 = size_of::<NativeFrame>() as i32 + 8;
const SAVED_REGISTERS: i32 = 8 * SPILL_SLOTS as i32;

pub struct X64;

struct Assembly {
    code: VecAssembler<X64Relocation>,
}

struct Emitter<'a> {
    code: VecAssembler<X64Relocation>,
    allocation: &'a Allocation,
    stubs: &'a Stubs,
    /// Constants that are read from after the code.
    pool: Vec<(i64, DynamicLabel)>,
    tables: Vec<(DynamicLabel, Vec<DynamicLabel>)>,
    exits: Vec<control::Exit>,
    next_exit: usize,
    marks: Vec<(u32, Mark)>,
}

impl Cpu for X64 {
    fn registers(&self) -> &Registers {
        &REGISTERS
    }

    fn stubs(&self, exit_handler: ExitHandler) -> (Vec<u8>, Stubs) {
        let mut stubs = Assembly { code: VecAssembler::new(0) };
        PRESERVED.into_iter().for_each(|register| asm!(stubs; push Rq(register)));
        asm!(stubs; lea rbp, [rsp + 8 * (PRESERVED.len() as i32 - 1)]; sub rsp, FRAME_BYTES; mov r14, rsi; jmp rdi);

        let exit = stubs.code.offset().0;
        for register in Register::all_in(REGISTERS.ints | REGISTERS.floats) {
            let offset = SAVED_REGISTERS + 8 * i32::from(register.0);
            match register.0.checked_sub(Register::FIRST_FLOAT) {
                Some(float) => asm!(stubs; movsd [rsp + offset], Rx(float)),
                None => asm!(stubs; mov [rsp + offset], Rq(register.0)),
            }
        }
        asm!(stubs; mov rdi, r14; mov rsi, rsp; mov edx, eax; mov rax, QWORD exit_handler as usize as i64; call rax);

        let leave = stubs.code.offset().0;
        asm!(stubs; mov rdx, r14; add rsp, FRAME_BYTES);
        PRESERVED.into_iter().rev().for_each(|register| asm!(stubs; pop Rq(register)));
        asm!(stubs; ret);
        (stubs.code.finalize().expect("there are no labels"), Stubs { exit, leave, ..Stubs::default() })
    }

    fn emit(&self, allocation: &Allocation, cfg: &Cfg, stubs: &Stubs, first_exit: usize, halts: bool) -> Emitted {
        let mut emitter = Emitter {
            code: VecAssembler::new(0),
            allocation,
            stubs,
            pool: Vec::new(),
            tables: Vec::new(),
            exits: Vec::new(),
            next_exit: 0,
            marks: vec![(0, Mark::CallEntry(8))],
        };
        asm!(emitter; pop QWORD [r14 + stubs.return_address_offset]);
        let entry = emitter.code.offset().0;
        emitter.mark(Mark::Instruction(BlockId(0), 0));
        if halts {
            asm!(emitter; int3);
        }
        emitter.blocks(cfg, first_exit);
        emitter.exit_stubs();
        emitter.mark(Mark::Data);
        asm!(emitter; ud2; .align 8);
        for (bits, label) in std::mem::take(&mut emitter.pool) {
            asm!(emitter; =>label; .i64 bits);
        }
        for (label, targets) in std::mem::take(&mut emitter.tables) {
            asm!(emitter; =>label);
            let start = emitter.code.offset().0 as i32;
            for target in targets {
                let target = emitter.code.labels().resolve_dynamic(target).expect("every block is emitted");
                asm!(emitter; .i32 target.0 as i32 - start);
            }
        }
        Emitted { code: emitter.code.finalize().expect("every label is defined"), entry, marks: emitter.marks }
    }

    fn anatomy(&self) -> &'static Anatomy {
        &anatomy::ANATOMY
    }

    fn decode(&self, code: &[u8], address: usize) -> Vec<(usize, String)> {
        anatomy::decode(code, address)
    }
}

impl Emitter<'_> {
    fn mark(&mut self, mark: Mark) {
        self.marks.push((self.code.offset().0 as u32, mark));
    }
}
