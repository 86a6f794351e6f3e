//! The interpreter.
//!
//! `steps` holds what every opcode does, in full and in safe Rust. `handlers` adds guarded fast paths, and threads them
//! together. The JIT records and falls back on the same steps.

mod activation;
#[allow(unsafe_code)]
mod dispatch;
#[allow(unsafe_code)]
pub mod frame;
pub mod generator;
#[allow(unsafe_code)]
mod handlers;
mod host;
#[allow(unsafe_code)]
pub mod instruction;
mod interrupts;
mod runtime;
mod sampling;
#[allow(unsafe_code)]
pub mod site_cache;
#[allow(unsafe_code)]
mod stack;
mod steps;
mod unwind;
mod variables;

pub use activation::Activation;
pub use dispatch::Hook;
pub use frame::Frame;
pub use generator::Generator;
pub use instruction::{Field, Ip};
pub use runtime::Runtime;
pub use sampling::Sampler;
pub use stack::{SPARE_SLOTS, Stack};
pub use steps::{BY_REFERENCE, UNSILENCED, count_loop, finish_operator, iterator_position, run_builtin, step};
pub use variables::Variables;

use crate::unloading::Survey;
use crate::{Result, Str, Vm};

/// What the interpreter asks of a JIT. It asks by the [`Hook`] that an instruction carries.
///
/// Both `record` and `run` end as [`step`] does: the VM is at the frame to go on in, and the result is the instruction.
pub trait Jit {
    /// How many times the anchors of code that is being linked run before they are first reported as hot.
    fn threshold(&self, code: &crate::Code) -> usize;

    /// The anchor that the VM is at has used up its count.
    fn anchor_is_hot(&self, vm: &mut Vm);

    /// Lets no call or loop enter the code that has been compiled so far. Frames that are in it finish there.
    fn discard_code(&self, vm: &Vm);

    /// Has a survey keep the functions that code in use names, then forgets those that are still doomed. If it returns
    /// false, all must stay.
    fn let_go(&self, vm: &Vm, survey: &Survey) -> bool;

    /// Runs the instruction that the VM is at, and notes what it meets.
    fn record(&self, vm: &mut Vm) -> Result<Ip>;

    /// Runs compiled code, with a frame in the frame register.
    fn run(&self, vm: &mut Vm, address: usize, frame: Frame) -> Result<Ip>;
}

/// The interpreter's part of the VM.
#[repr(C)]
pub struct Machine {
    /// Where the program is. Fast paths keep these two in registers, and store them before anything can look.
    pub frame: Option<Frame>,
    pub ip: Ip,
    /// A frame that ends past this must ask for more stack.
    pub stack_limit: usize,
    /// Changes whenever a global variable may have moved.
    pub globals_epoch: usize,
    pub speculating: bool,
    /// The caller of the leaf that is being tried lacks `strict_types`.
    pub(crate) leaf_coerces: bool,
    pub jit: Option<&'static dyn Jit>,
    /// They only pay when they are compiled.
    pub uses_twins: bool,
    pub sampler: Option<&'static dyn Sampler>,
    /// The compiled code that [`Ip::RESUME_COMPILED`] goes on with, and the frame that has returned to it.
    resumption: Option<(usize, Frame)>,
    /// The instruction that [`Ip::FINISH_OPERATOR`] finishes.
    operator: Ip,
    site_cache: site_cache::SiteCache,
    stack: Stack,
    closure_class: Option<&'static crate::Class>,
    generator_class: Option<&'static crate::Class>,
    location: Option<(Str, u32)>,
    globals: variables::Globals,
}

impl Machine {
    pub(crate) fn new() -> Machine {
        let stack = Stack::main();
        Machine {
            frame: None,
            ip: Ip::NATIVE,
            stack_limit: stack.limit(),
            globals_epoch: 1,
            speculating: false,
            leaf_coerces: false,
            jit: None,
            uses_twins: false,
            sampler: None,
            resumption: None,
            operator: Ip::NATIVE,
            site_cache: site_cache::SiteCache::new(),
            stack,
            closure_class: None,
            generator_class: None,
            location: None,
            globals: variables::Globals::default(),
        }
    }

    #[inline(always)]
    pub fn move_to(&mut self, frame: Frame, ip: Ip) {
        (self.frame, self.ip) = (Some(frame), ip);
    }

    #[inline(always)]
    pub fn current_frame(&self) -> Frame {
        self.frame.expect("code is running")
    }
}
