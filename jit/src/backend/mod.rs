//! From a graph to machine code. Nothing here knows of PHP.
//!
//! All compiled code runs in one native frame, which a trampoline builds: so it has no prologues, and one piece can call
//! another without growing the native stack. That frame holds the spill slots and, during an exit, the registers.

#[cfg(target_arch = "aarch64")]
mod aarch64;
pub mod allocate;
pub mod anatomy;
pub mod checker;
pub mod code;
mod emit;
mod layout;
pub mod lir;
pub mod liveness;
#[allow(unsafe_code)]
mod memory;
mod moves;
pub mod select;
#[cfg(target_arch = "x86_64")]
mod x64;

use std::fmt::Write;
use std::io;

use allocate::Allocation;
use anatomy::{Anatomy, Emitted, Mark};
pub use emit::Job;
use lir::{Entry, Kind, Place, Program, Register};
use memory::CodeMemory;

#[cfg(target_arch = "aarch64")]
use aarch64 as host;
#[cfg(target_arch = "x86_64")]
use x64 as host;

use crate::ir::{self, Cfg, Graph, NodeId};

pub const SPILL_SLOTS: usize = 256;

/// The native frame, as an exit sees it: the spill slots, then each register.
pub type NativeFrame = [u64; SPILL_SLOTS + Register::COUNT];

/// Called at an exit with the frame register, the native frame and the number of the exit site. Its result is handed over
/// as by `Op::Leave`.
pub type ExitHandler = unsafe extern "C" fn(usize, &NativeFrame, usize) -> usize;

/// Runs code from an address with the frame register set, and returns the word that it leaves with.
pub type Trampoline = unsafe extern "C" fn(address: usize, frame: usize) -> Handover;

#[repr(C)]
pub struct Handover {
    pub word: usize,
    /// The frame register then.
    pub frame: usize,
}

/// Sets of registers, by their bits.
#[derive(Clone, Copy)]
pub struct Registers {
    pub ints: u64,
    pub floats: u64,
    /// Those that a C function keeps.
    pub preserved: u64,
    /// An int and a float register that are never allocated, and that no move overwrites in passing.
    pub spares: [Register; 2],
    /// Those that take the int arguments of a C function. Floats go in the first of theirs, as does either result.
    pub arguments: &'static [u8],
}

impl Registers {
    fn spare(&self, is_float: bool) -> Place {
        Place::Register(self.spares[usize::from(is_float)])
    }
}

/// What compiled code relies on outside itself.
#[derive(Clone, Copy, Default)]
pub struct Stubs {
    pub trampoline: usize,
    pub leave: usize,
    pub exit: usize,
    /// Where in its frame a called piece of code keeps its return address.
    pub return_address_offset: i32,
    /// Where the memory for code starts and ends.
    pub arena: [usize; 2],
}

/// Everything that depends on the CPU.
pub trait Cpu: Sync {
    fn name(&self) -> &'static str;

    fn registers(&self) -> &Registers;

    /// The shared code, and the offsets of its parts.
    fn stubs(&self, exit_handler: ExitHandler) -> (Vec<u8>, Stubs);

    /// An instruction of its own for a floating node and some of the tree below it, whose arguments it gives the selector.
    fn munch(&self, selector: &mut select::Selector<'_>, node: NodeId) -> Option<Kind>;

    fn emit(&self, job: Job<'_>) -> Emitted;

    fn anatomy(&self) -> &'static Anatomy;

    /// The instructions before any data, each with its address. Large numbers are in hexadecimal, after `0x`.
    fn decode(&self, code: &[u8], address: usize) -> Vec<(usize, String)>;

    fn disassemble(&self, code: &[u8], address: usize) -> String {
        let mut text = String::new();
        self.decode(code, address).iter().for_each(|(address, line)| _ = writeln!(text, "{address:012X}  {line}"));
        text
    }
}

/// What helps tools, at some cost.
#[derive(Clone, Copy, Default)]
pub struct Debugging {
    /// Debug builds always do.
    pub verifies: bool,
    pub keeps_frame_pointer: bool,
    pub halts: bool,
    pub keeps_plan: bool,
}

/// The stages between a graph and its code.
pub struct Plan {
    pub cfg: Cfg,
    pub program: Program,
    pub allocation: Allocation,
    pub marks: Vec<(u32, Mark)>,
    /// As if it were just past the arena.
    pub code: Vec<u8>,
}

/// Where an exit finds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// An index into the native frame, and what to add to the word there.
    Native(u16, i32),
    /// Bytes, since an int's alignment would make every location a third larger.
    Constant([u8; 8]),
    Frame(i32),
}

impl Location {
    #[inline]
    pub fn read(self, native: &NativeFrame, frame: usize) -> u64 {
        match self {
            Location::Native(index, addend) => native[usize::from(index)].wrapping_add_signed(addend.into()),
            Location::Constant(bytes) => u64::from_ne_bytes(bytes),
            Location::Frame(offset) => (frame as u64).wrapping_add_signed(offset.into()),
        }
    }
}

pub struct ExitSite {
    pub snapshot: u32,
    pub values: Box<[Location]>,
}

/// Machine code that has yet to be given an address.
pub struct Assembled {
    /// It starts with the entry for `Op::CallCompiled`.
    pub code: Vec<u8>,
    /// The offset of the entry for the trampoline.
    pub entry: usize,
    /// As in [`Emitted`].
    pub relocations: Vec<u32>,
    pub exits: Vec<ExitSite>,
    pub plan: Option<Box<Plan>>,
}

pub struct Compiled {
    pub code: Vec<u8>,
    /// The entries for `Op::CallCompiled` and for the trampoline.
    pub call_entry: usize,
    pub entry: usize,
    pub exits: Vec<ExitSite>,
    pub plan: Option<Box<Plan>>,
}

/// The part of a back end that any thread can use.
#[derive(Clone, Copy)]
pub struct Assembler {
    pub cpu: &'static dyn Cpu,
    pub stubs: Stubs,
    pub debugging: Debugging,
}

pub struct Backend {
    pub assembler: Assembler,
    pub memory: CodeMemory,
}

impl Backend {
    /// The CPU that this process runs on, if there is a back end for it.
    pub fn host_cpu() -> Option<&'static dyn Cpu> {
        Backend::host_cpus().pop()
    }

    /// Each choice of instructions that this process can run, with the best last.
    pub fn host_cpus() -> Vec<&'static dyn Cpu> {
        host::supported()
    }

    pub fn new(
        cpu: &'static dyn Cpu,
        exit_handler: ExitHandler,
        return_address_offset: i32,
        code_bytes: usize,
    ) -> io::Result<Backend> {
        let (mut memory, (mut code, offsets)) = (CodeMemory::new(code_bytes)?, cpu.stubs(exit_handler));
        let base = memory.install(&mut code, &[])?;
        let [trampoline, leave, exit] = [offsets.trampoline, offsets.leave, offsets.exit].map(|offset| base + offset);
        let stubs = Stubs { trampoline, leave, exit, return_address_offset, arena: [base, base + code_bytes] };
        Ok(Backend { assembler: Assembler { cpu, stubs, debugging: Debugging::default() }, memory })
    }

    pub fn compile(&mut self, graph: &Graph, first_exit: usize) -> io::Result<Compiled> {
        self.install(self.assembler.assemble(graph, first_exit)?)
    }

    pub fn install(&mut self, assembled: Assembled) -> io::Result<Compiled> {
        let Assembled { mut code, entry, relocations, exits, plan } = assembled;
        let address = self.memory.install(&mut code, &relocations)?;
        Ok(Compiled { code, call_entry: address, entry: address + entry, exits, plan })
    }
}

impl Assembler {
    /// Fails if the spill slots run out, or if the graph keeps a value across `Op::CallCompiled`.
    pub fn assemble(&self, graph: &Graph, first_exit: usize) -> io::Result<Assembled> {
        let Debugging { verifies, keeps_frame_pointer, keeps_plan, .. } = self.debugging;
        let verifies = verifies || cfg!(debug_assertions);
        if verifies {
            ir::expect_valid(graph);
        }
        let mut registers = *self.cpu.registers();
        if keeps_frame_pointer {
            registers.ints &= !self.cpu.anatomy().frame_pointer.bit();
            registers.preserved &= !self.cpu.anatomy().frame_pointer.bit();
        }
        let cfg = Cfg::new(graph);
        let program = select::select(graph, &cfg, self.cpu);
        let allocation = allocate::allocate(&program, &cfg, &registers);
        if allocation.slot_count as usize > SPILL_SLOTS {
            return Err(io::Error::other("too many values are alive at once"));
        } else if allocation.outlives_call {
            return Err(io::Error::other("a value is alive across a call"));
        }
        if verifies {
            assert_eq!(checker::check(&program, &allocation, &cfg, &registers), Ok(()), "in\n{graph}");
        }
        let job = Job { assembler: self, cfg: &cfg, program: &program, allocation: &allocation, first_exit };
        let Emitted { code, entry, relocations, marks } = self.cpu.emit(job);
        let exits = exit_sites(&program, &allocation);
        let plan = keeps_plan.then(|| Box::new(Plan { cfg, program, allocation, marks, code: code.clone() }));
        Ok(Assembled { code, entry, relocations, exits, plan })
    }
}

fn exit_sites(program: &Program, allocation: &Allocation) -> Vec<ExitSite> {
    let locate = |Entry { place, addend }| match place {
        Place::Register(register) => Location::Native(SPILL_SLOTS as u16 + u16::from(register.0), addend),
        Place::Spill(value) | Place::Value(value) => {
            Location::Native(allocation.slots[value.0 as usize] as u16, addend)
        }
        Place::Int(bits) | Place::Float(bits) => Location::Constant(bits.to_ne_bytes()),
        Place::Frame(offset) => Location::Frame(offset),
    };
    let site = |exit: &allocate::Exit| ExitSite {
        snapshot: program.snapshots[exit.snapshot as usize].number,
        values: allocation.entries(program, exit).map(locate).collect(),
    };
    allocation.exits.iter().map(site).collect()
}
