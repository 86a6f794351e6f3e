//! Bytecode linked for running: each instruction with its handler, its operands as byte offsets, and its caches.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::dispatch::{self, Handler};
use super::{Frame, Hook, handlers};
use crate::bytecode::{Op, Opcode, Operand, Slot};
use crate::value::Raw;
use crate::{Code, Function, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Dest,
    A,
    B,
    C,
}

/// The kinds of operand. They are numbers so that handlers can be generic over them.
pub(super) mod kind {
    /// Also a temporary that is kept.
    pub const LOCAL: u8 = 0;
    pub const TEMP: u8 = 1;
    pub const CONSTANT: u8 = 2;
    pub const NONE: u8 = 3;
    /// In a handler only: look at the instruction.
    pub const ANY: u8 = 4;
}

#[repr(C)]
pub struct Instruction {
    pub(super) handler: Cell<Handler>,
    pub opcode: Opcode,
    /// Two bits for each field.
    kinds: u8,
    /// The JIT's to use; zero at first.
    pub note: Cell<u32>,
    /// From the frame for a slot, from the instruction for a constant. Where there is no `c`, its place holds the op's
    /// number; a jump's is in bytes from the instruction.
    pub(super) offsets: [i32; 4],
    /// What the site remembers. An anchor keeps its count and the address of its compiled code.
    pub cache: [Cell<usize>; 2],
}

// SAFETY: only the PHP thread runs code.
unsafe impl Sync for Instruction {}

const INSTRUCTION_BYTES: i32 = size_of::<Instruction>() as i32;
const SLOT_BYTES: i32 = size_of::<Value>() as i32;

/// A pointer to an instruction. Instructions last as long as their function, and only valid ones are stepped to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Ip(NonNull<Instruction>);

macro_rules! lone_instruction {
    ($opcode:ident, $handler:expr) => {{
        static INSTRUCTION: Instruction = Instruction {
            handler: Cell::new($handler),
            opcode: Opcode::$opcode,
            kinds: u8::MAX,
            note: Cell::new(0),
            offsets: [0; 4],
            cache: [const { Cell::new(0) }; 2],
        };
        Ip(NonNull::from_ref(&INSTRUCTION))
    }};
}

impl Ip {
    /// The body of every builtin.
    pub const NATIVE: Ip = lone_instruction!(Native, handlers::native);
    /// The entry of every function that has not run yet.
    pub const LINK: Ip = lone_instruction!(Link, dispatch::slow);
    /// Stops the interpreter, after a frame that Rust called has returned.
    pub const RETURN_TO_HOST: Ip = lone_instruction!(Link, dispatch::return_to_host);
    /// Leaves a generator at a `yield`.
    pub const SUSPEND: Ip = lone_instruction!(Link, dispatch::suspend);
    /// Goes on with the compiled code that called the frame that has returned.
    pub const RESUME_COMPILED: Ip = lone_instruction!(Link, dispatch::resume_compiled);
    /// Goes on with the instruction that the method that has returned was called for.
    pub const FINISH_OPERATOR: Ip = lone_instruction!(Link, dispatch::finish_operator);

    /// # Safety
    /// It is the address of an instruction.
    pub unsafe fn from_address(address: usize) -> Ip {
        // SAFETY: as promised.
        Ip(unsafe { NonNull::new_unchecked(address as *mut Instruction) })
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline(always)]
    pub(super) fn by_bytes(self, bytes: isize) -> Ip {
        // SAFETY: see the type.
        Ip(unsafe { self.0.byte_offset(bytes) })
    }

    #[inline(always)]
    pub fn skip(self, instructions: u32) -> Ip {
        self.by_bytes(instructions as isize * INSTRUCTION_BYTES as isize)
    }

    #[inline(always)]
    pub fn next(self) -> Ip {
        self.skip(1)
    }

    /// How many instructions it lies after `first`.
    pub fn distance_from(self, first: Ip) -> u32 {
        ((self.address() - first.address()) / INSTRUCTION_BYTES as usize) as u32
    }

    #[inline(always)]
    pub(super) fn number(self) -> u32 {
        self.offsets[Field::C as usize] as u32
    }

    #[inline(always)]
    pub(super) fn target(self) -> Ip {
        self.by_bytes(self.offsets[Field::C as usize] as isize)
    }

    #[inline(always)]
    pub(super) fn jump_if(self, condition: bool) -> Ip {
        if condition { self.target() } else { self.next() }
    }

    #[inline(always)]
    pub(super) fn kind(self, field: Field) -> u8 {
        self.kinds >> (2 * field as u8) & 3
    }

    #[inline(always)]
    pub(super) fn slot(self, field: Field) -> Slot {
        self.offsets[field as usize] as u32 / SLOT_BYTES as u32
    }

    /// Where an operand is, given its kind if that is known.
    #[inline(always)]
    pub(super) fn locate(self, field: Field, known: u8, frame: Frame) -> *mut Raw {
        let kind = if known == kind::ANY { self.kind(field) } else { known };
        let base = if kind == kind::CONSTANT { self.0.as_ptr().cast() } else { frame.pointer(0) };
        base.wrapping_byte_offset(self.offsets[field as usize] as isize)
    }

    #[inline(always)]
    pub(super) fn constant(self, field: Field) -> Option<&'static Value> {
        let offset = self.offsets[field as usize] as isize;
        // SAFETY: constants lie before the instructions, and never change.
        (self.kind(field) == kind::CONSTANT).then(|| unsafe { self.0.byte_offset(offset).cast().as_ref() })
    }

    /// The value that the site has remembered for good, or else an undefined one.
    #[inline(always)]
    pub fn remembered(self) -> Value {
        // SAFETY: sites that ask hold a value in their cache, and zeros are an undefined one.
        unsafe { self.cache.as_ptr().cast::<Raw>().read().retain().into_value() }
    }

    pub(crate) fn forget(self) {
        self.remember(Value::UNDEFINED);
    }

    pub(super) fn remember(self, value: Value) {
        let words = [value.payload() as usize, value.tag() as usize];
        std::mem::forget(value);
        // SAFETY: as for `remembered`; the site has a count of that value.
        let earlier = unsafe { self.cache.as_ptr().cast::<Raw>().read().into_value() };
        self.cache[0].set(words[0]);
        self.cache[1].set(words[1]);
        drop(earlier);
    }
}

impl std::ops::Deref for Ip {
    type Target = Instruction;

    #[inline(always)]
    fn deref(&self) -> &Instruction {
        // SAFETY: see the type.
        unsafe { self.0.as_ref() }
    }
}

/// Owns a function's constants and instructions, which lie in one block.
pub(super) struct Linked {
    block: NonNull<[MaybeUninit<u64>]>,
    pub first: Ip,
    constants: u32,
    length: u32,
}

impl Linked {
    pub fn instructions(&self) -> impl Iterator<Item = Ip> {
        (0..self.length).map(|index| self.first.skip(index))
    }
}

impl Drop for Linked {
    fn drop(&mut self) {
        // Other sites remember nothing that is counted.
        self.instructions().filter(|ip| ip.opcode == Opcode::Constant).for_each(Ip::forget);
        // SAFETY: the block came from a box, and starts with that many values.
        unsafe {
            NonNull::slice_from_raw_parts(self.block.cast::<Value>(), self.constants as usize).drop_in_place();
            drop(Box::from_raw(self.block.as_ptr()));
        }
    }
}

/// Lays out a function's constants and instructions. With a threshold, its anchors count up to that.
pub(super) fn link(function: &'static Function, code: &'static Code, threshold: Option<usize>) -> Linked {
    let constant_bytes = size_of_val(code.constants.as_slice());
    let words = (constant_bytes + code.ops.len() * size_of::<Instruction>()) / size_of::<u64>();
    let block = NonNull::from(Box::leak(Box::<[u64]>::new_uninit_slice(words)));
    // SAFETY: the block is new, and has room for all that is written.
    let first = unsafe {
        let first = block.cast::<u8>().add(constant_bytes);
        for (index, constant) in code.constants.iter().enumerate() {
            first.cast::<Value>().sub(index + 1).write(constant.clone());
        }
        for (index, op) in code.ops.iter().enumerate() {
            let mut instruction = encode(code, op, index as i32, threshold.is_some());
            handlers::prime(&mut instruction, index, function, code);
            first.cast().add(index).write(instruction);
        }
        Ip(first.cast())
    };
    for (index, op) in code.ops.iter().enumerate() {
        let ip = first.skip(index as u32);
        match (op.opcode, threshold) {
            (Opcode::Anchor | Opcode::Enter, Some(threshold)) => ip.set_hook(Hook::Count(threshold)),
            _ => ip.set_hook(Hook::None),
        }
    }
    Linked { block, first, constants: code.constants.len() as u32, length: code.ops.len() as u32 }
}

fn encode(code: &Code, op: &Op, index: i32, counts: bool) -> Instruction {
    let (mut kinds, mut offsets) = (0, [0; 4]);
    for (field, operand) in [op.dest, op.a, op.b, op.c].into_iter().enumerate() {
        let (kind, offset) = match operand {
            Operand::Local(slot) | Operand::Kept(slot) => (kind::LOCAL, slot as i32 * SLOT_BYTES),
            Operand::Temp(slot) => (kind::TEMP, slot as i32 * SLOT_BYTES),
            Operand::Constant(number) => {
                (kind::CONSTANT, -index * INSTRUCTION_BYTES - (number as i32 + 1) * SLOT_BYTES)
            }
            Operand::None => (kind::NONE, 0),
        };
        kinds |= kind << (2 * field);
        offsets[field] = offset;
    }
    if op.opcode.jumps() {
        // Jumps poll by themselves, so an anchor that does not count has nothing left to do.
        let is_idle = !counts && code.ops[op.number as usize].opcode == Opcode::Anchor;
        offsets[Field::C as usize] = (op.number as i32 + i32::from(is_idle) - index) * INSTRUCTION_BYTES;
    } else if op.c == Operand::None {
        offsets[Field::C as usize] = op.number as i32;
    }
    let (handler, note, cache) = (Cell::new(dispatch::slow as Handler), Cell::new(0), Default::default());
    Instruction { handler, opcode: op.opcode, kinds, note, offsets, cache }
}
