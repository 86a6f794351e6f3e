//! What to compile, and when.
//!
//! An anchor (a function's entry, a loop's header, or the place after a `yield`) counts its runs. When it is warm, its
//! function's instructions are recorded as they run, and so are those of the small functions that they call. A little later
//! the anchor's region is compiled: every path that has been recorded from it, as one graph.
//!
//! Whatever has not been recorded is an exit. The trace that follows an exit is recorded, and when it has been taken often
//! enough the region is compiled anew, so a region grows to fit what the program does.

#[allow(unsafe_code)]
mod helpers;
mod observation;
mod outline;
mod record;
mod translate;

use std::cell::{Cell, RefCell};
use std::io;
use std::time::Instant;

use foldhash::HashMap;
use observation::Observations;
use spoor_vm::bytecode::Opcode;
use spoor_vm::interp::{Frame, Hook, Ip, Jit, step};
use spoor_vm::output::write_stderr;
use spoor_vm::{Function, Result, Vm, layout};

use crate::backend::{Backend, Cpu, Location};
use crate::ir::{self, Builder, Op};
use crate::osr::{self, Outcome, Reason, Snapshot, word};
use crate::{Settings, Statistics};

/// Runs of an anchor before it is recorded from.
const WARM: u32 = 200;
/// And then before it is compiled. A function must wait longer, since its callers may yet inline it.
const HOT_LOOP: u32 = 200;
const HOT_FUNCTION: u32 = 1000;
/// Exits by one site before its region is compiled again. It grows with the region, and with each time.
const EXITS: u32 = 10;

pub struct Tracer {
    cpu: &'static dyn Cpu,
    settings: Settings,
    trampoline: Cell<usize>,
    entries: Cell<u64>,
    /// Never borrowed while PHP code runs.
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    /// Made at the first compilation, with the code that stands for any function that has none.
    backend: Option<(Backend, usize)>,
    observations: Observations,
    outlines: outline::Outlines,
    /// Those of the anchors that are warm.
    regions: HashMap<Ip, Region>,
    snapshots: Vec<Snapshot>,
    exits: Vec<Exit>,
    statistics: Statistics,
}

struct Region {
    function: &'static Function,
    compilations: u32,
    /// How often one exit may be taken before the next.
    patience: u32,
}

struct Exit {
    snapshot: usize,
    locations: Box<[Location]>,
    anchor: Ip,
    /// Which of its region's compilations it is of.
    compilation: u32,
    taken: u32,
}

impl Tracer {
    pub(crate) fn new(cpu: &'static dyn Cpu, settings: Settings) -> Tracer {
        Tracer { cpu, settings, trampoline: Cell::new(0), entries: Cell::new(0), state: RefCell::default() }
    }

    pub fn statistics(&self) -> Statistics {
        Statistics { entries: self.entries.get(), ..self.state.borrow().statistics }
    }

    pub(crate) fn with_exit(&self, site: usize, action: impl FnOnce(&Snapshot, &[Location])) {
        let state = self.state.borrow();
        action(&state.snapshots[state.exits[site].snapshot], &state.exits[site].locations);
    }

    fn compile(&self, state: &mut State, vm: &mut Vm, anchor: Ip) {
        let start = Instant::now();
        if let Err(error) = self.try_to_compile(state, vm, anchor) {
            state.statistics.last_failure = Some(error.kind());
            state.statistics.failures += 1;
            if state.regions[&anchor].compilations == 0 {
                anchor.set_hook(Hook::None);
            }
            state.regions.entry(anchor).and_modify(|region| region.patience = u32::MAX);
        }
        state.statistics.compile_time += start.elapsed();
    }

    fn start_backend(&self) -> io::Result<(Backend, usize)> {
        let (mut backend, mut stub) =
            (Backend::new(self.cpu, osr::handle_exit, layout::LINK_RETURN_TO)?, Builder::default());
        let called = stub.int(word::CALLED as i64);
        stub.end(Op::Leave, called);
        let interpreter_stub = backend.compile(&stub.graph, 0)?.call_entry;
        self.trampoline.set(backend.stubs.trampoline);
        Ok((backend, interpreter_stub))
    }

    fn try_to_compile(&self, state: &mut State, vm: &mut Vm, anchor: Ip) -> io::Result<()> {
        let State { backend, observations, outlines, regions, snapshots, exits, statistics } = state;
        let (backend, interpreter_stub) = match backend {
            Some(backend) => backend,
            None => backend.insert(self.start_backend()?),
        };
        let region = regions.get_mut(&anchor).ok_or(io::ErrorKind::NotFound)?;
        let context = translate::Context {
            observations,
            outlines,
            interpreter_stub: *interpreter_stub,
            lists_trace: self.settings.dumps_trace,
        };
        let translation =
            translate::translate(vm, &context, region.function, anchor).ok_or(io::ErrorKind::OutOfMemory)?;
        let graph = ir::optimize(&translation.graph);
        let compiled = backend.compile(&graph, exits.len())?;

        region.compilations += 1;
        let base = self.settings.threshold.unwrap_or(EXITS + graph.size() as u32 / 6);
        region.patience = base.saturating_add(base.saturating_mul(region.compilations.pow(2)) / 8);
        exits.extend(compiled.exits.into_iter().map(|site| Exit {
            snapshot: snapshots.len() + site.snapshot as usize,
            locations: site.values,
            anchor,
            compilation: region.compilations,
            taken: 0,
        }));
        snapshots.extend(translation.snapshots);
        anchor.set_hook(Hook::Run(compiled.entry));
        if anchor.opcode == Opcode::Enter {
            region.function.runtime.compiled.set(compiled.call_entry);
        }

        *if region.compilations == 1 { &mut statistics.regions } else { &mut statistics.recompilations } += 1;
        statistics.inlined_calls += translation.inlined_calls;
        statistics.code_bytes += compiled.code.len();
        let dump = |is_wanted: bool, stage: &str, text: &dyn Fn() -> String| {
            if is_wanted {
                write_stderr(format!("-- {stage} of {}\n{}\n", describe(region.function, anchor), text()).as_bytes());
            }
        };
        dump(self.settings.dumps_trace, "trace", &|| translation.listing.clone());
        dump(self.settings.dumps_ir, "ir", &|| graph.scheduled_text());
        dump(self.settings.dumps_assembly, "asm", &|| self.cpu.disassemble(&compiled.code, compiled.call_entry));
        Ok(())
    }

    /// Moves the VM to where an exit has restored it, and learns from that.
    fn after_exit(&self, vm: &mut Vm, site: usize, root: Frame) -> Ip {
        let state = &mut *self.state.borrow_mut();
        let exit = &mut state.exits[site];
        let &Snapshot { reason, function, base, next, blamed, ref frames, .. } = &state.snapshots[exit.snapshot];
        vm.machine.move_to(root.inner(base), blamed);
        state.statistics.exits += 1;
        state.statistics.rebuilt_frames += frames.len() as u64;
        let (anchor, region) = (exit.anchor, &state.regions[&exit.anchor]);
        if reason == Reason::Interrupt || exit.compilation != region.compilations {
            return next;
        }
        exit.taken += 1;
        if exit.taken < 8 || exit.taken.is_multiple_of(8) {
            state.observations.start_trace(next);
        }
        if exit.taken > region.patience {
            if self.settings.dumps_trace {
                write_stderr(format!("-- hot exit ({reason:?}) at {}\n", describe(function, next)).as_bytes());
            }
            if let Reason::Guard { version } = reason {
                state.observations.blame(next, version);
            }
            self.compile(state, vm, anchor);
        }
        next
    }
}

fn describe(function: &Function, ip: Ip) -> String {
    let index = function.index_of(ip);
    let line = function.code().map_or(0, |code| code.ops[index as usize].line);
    format!(
        "{}, line {line}, op {index}",
        if function.name.is_empty() { "{main}".into() } else { function.qualified_name() }
    )
}

impl Jit for Tracer {
    fn threshold(&self) -> usize {
        self.settings.threshold.map_or(WARM, |threshold| threshold - 1) as usize
    }

    fn anchor_is_hot(&self, vm: &mut Vm) {
        let (state, anchor, function) =
            (&mut *self.state.borrow_mut(), vm.machine.ip, vm.machine.current_frame().function());
        if state.regions.contains_key(&anchor) {
            return self.compile(state, vm, anchor);
        }
        state.regions.insert(anchor, Region { function, compilations: 0, patience: 0 });
        state.observations.watch(function);
        let runs = if anchor.opcode == Opcode::Enter { HOT_FUNCTION } else { HOT_LOOP };
        anchor.set_hook(Hook::Count(self.settings.threshold.unwrap_or(runs) as usize));
    }

    fn record(&self, vm: &mut Vm) -> Result<Ip> {
        let (frame, ip) = (vm.machine.current_frame(), vm.machine.ip);
        record::before(&mut self.state.borrow_mut().observations, frame, ip);
        let next = step(vm)?;
        record::after(&mut self.state.borrow_mut().observations, vm, frame, ip, next);
        Ok(next)
    }

    fn run(&self, vm: &mut Vm, address: usize, frame: Frame) -> Result<Ip> {
        self.entries.set(self.entries.get() + 1);
        let next = match osr::enter(self, vm, self.trampoline.get(), address, frame) {
            Outcome::Left(outcome) => return outcome,
            Outcome::Exited(site, root) => self.after_exit(vm, site, root),
        };
        // Its handler would only lead back here.
        if next.opcode == Opcode::Enter { step(vm) } else { Ok(next) }
    }
}
