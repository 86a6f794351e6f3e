//! The tracing JIT.
//!
//! [`trace`] watches hot code and translates it to the graph of [`ir`], [`backend`] makes machine code of that, and `osr`
//! takes a program in and out of such code while it runs. `inspect` shows all that to people and their tools.

#![deny(unsafe_code)]

pub mod backend;
mod inspect;
pub mod ir;
#[allow(unsafe_code)]
mod osr;
mod pass;
mod settings;
mod statistics;
mod trace;

use spoor_vm::Vm;
use spoor_vm::heap::lasting;

pub use inspect::{Pattern, Profiler};
pub use pass::Pass;
pub use settings::{DEFAULT_CODE_BYTES, Dump, Mode, RegionNumbers, Settings, Stage};
pub use statistics::Statistics;
pub use trace::Tracer;

/// Gives the VM a JIT, if there is a back end for this CPU. Call it before any code runs.
pub fn install(vm: &mut Vm, settings: Settings) -> Option<&'static Tracer> {
    Pass::switch_off(&settings.no);
    let tracer = lasting(Tracer::new(backend::Backend::host_cpu()?, settings));
    vm.machine.jit = Some(tracer);
    vm.machine.uses_twins = Pass::Twins.is_on();
    Some(tracer)
}
