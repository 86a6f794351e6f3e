//! What debuggers and profilers need to know of a CPU and of the code for it.

use super::lir::Register;
use crate::ir::BlockId;

/// The trampoline's native frame, in which all compiled code runs, and the names of things.
pub struct Anatomy {
    pub elf_machine: u16,
    /// As the disassembler has it, at its full width.
    pub register_name: fn(Register) -> String,
    pub dwarf_number: fn(Register) -> u16,
    pub stack_pointer: Register,
    /// It heads the chain of native frames, if it is kept from the allocator.
    pub frame_pointer: Register,
    /// The one for `Op::Frame`.
    pub frame_register: Register,
    /// The DWARF column of the return address.
    pub return_address: u16,
    /// From the stack pointer, where the spill slots start, up to what it was before the trampoline was called.
    pub frame_bytes: i32,
    /// The DWARF columns that the trampoline saves, the return address among them, each with its offset from there.
    pub saved: &'static [(u16, i32)],
    /// The address that a signal has interrupted, and the frame register then.
    pub interrupted_at: fn(&libc::ucontext_t) -> (usize, usize),
}

/// What the machine code from an offset up to the next mark is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// The entry for `Op::CallCompiled`. Before the next mark, the stack holds so many bytes more than the frame.
    CallEntry(i32),
    /// An instruction of the allocation, by its index; or with the index after the last, the jumps that end the block.
    Instruction(BlockId, u32),
    /// The way out for the exit site of this number.
    Exit(usize),
    /// Constants and tables.
    Data,
}

pub struct Emitted {
    /// It starts with the entry for `Op::CallCompiled`.
    pub code: Vec<u8>,
    /// The offset of the entry for the trampoline.
    pub entry: usize,
    /// The offsets of the 32-bit distances to what is outside the code. They are as if it were just past the arena.
    pub relocations: Vec<u32>,
    /// In order, with their offsets, if the plan is kept. Several may have the same.
    pub marks: Vec<(u32, Mark)>,
}
