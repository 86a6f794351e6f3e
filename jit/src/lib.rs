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

#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// In place of every default threshold.
    pub threshold: Option<u32>,
    pub dumps_trace: bool,
    pub dumps_ir: bool,
    pub dumps_assembly: bool,
}

/// Gives the VM a JIT, if there is a back end for this CPU. Call it before any code runs.
pub fn install(vm: &mut Vm, settings: Settings) -> Option<&'static Tracer> {
    let tracer = &*Box::leak(Box::new(Tracer::new(backend::Backend::host_cpu()?, settings)));
    vm.machine.jit = Some(tracer);
    Some(tracer)
}
