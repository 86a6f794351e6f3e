//! The tracing JIT.
//!
//! [`trace`] watches hot code and translates it to the graph of [`ir`], [`backend`] makes machine code of that, and `osr`
//! takes a program in and out of such code while it runs.

#![deny(unsafe_code)]

pub mod backend;
pub mod ir;
#[allow(unsafe_code)]
mod osr;
mod statistics;
mod trace;

use spoor_vm::Vm;

pub use statistics::Statistics;
pub use trace::Tracer;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Tracing,
    Function,
}

pub const DEFAULT_CODE_BYTES: usize = 128 << 20;

#[derive(Clone, Copy)]
pub struct Settings {
    pub mode: Mode,
    /// The size of code memory.
    pub code_bytes: usize,
    /// In place of every default threshold.
    pub threshold: Option<u32>,
    pub dumps_trace: bool,
    pub dumps_ir: bool,
    pub dumps_assembly: bool,
}

impl Settings {
    /// Whether code is generated on a second thread. If not, a run is the same each time.
    fn is_concurrent(&self) -> bool {
        self.threshold.is_none() && !(self.dumps_trace || self.dumps_ir || self.dumps_assembly)
    }
}

/// Gives the VM a JIT, if there is a back end for this CPU. Call it before any code runs.
pub fn install(vm: &mut Vm, settings: Settings) -> Option<&'static Tracer> {
    let tracer = &*Box::leak(Box::new(Tracer::new(backend::Backend::host_cpu()?, settings)));
    vm.machine.jit = Some(tracer);
    Some(tracer)
}
