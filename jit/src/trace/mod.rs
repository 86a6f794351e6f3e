//! What to compile, and when.
//!
//! An anchor (a function's entry, a loop's header, or the place after a `yield`) counts its runs. When it is warm, its
//! function's instructions are recorded as they run, and so are those of the small functions that they call. A little later
//! the anchor's region is compiled: every path that has been recorded from it, as one graph.
//!
//! Whatever has not been recorded is an exit. The trace that follows an exit is recorded, and when it has been taken often
//! enough the region is compiled anew, so a region grows to fit what the program does.
//!
//! Where new types come all at once to code that has long been right, the program has changed phase. What was recorded is
//! then forgotten, so that the new phase does not pay for the old.
//!
//! In function mode every function is recorded from its first call, and a region that starts at a loop goes on to the end
//! of its function.

mod answers;
mod budget;
mod code_cache;
#[allow(unsafe_code)]
mod helpers;
mod inspection;
mod observation;
mod outline;
mod pipeline;
mod record;
mod region;
mod translate;
mod unloading;
mod worker;

use std::cell::{Cell, RefCell};

use code_cache::PieceId;
use foldhash::HashMap;
pub(crate) use observation::{Events, Facts, Observations};
use pipeline::Pipeline;
use region::Region;
use spoor_vm::bytecode::Opcode;
use spoor_vm::interp::{Frame, Hook, Ip, Jit, step};

use spoor_vm::unloading::Survey;
use spoor_vm::{Code, Result, Vm};

use crate::backend::{Cpu, Location};
use crate::inspect::{ExitKind, Inspector, RegionName};
use crate::osr::{self, Outcome, Reason, Snapshot};
use crate::{Mode, Settings, Statistics};

/// Runs of an anchor before it is recorded from.
const WARM: u32 = 200;
/// And then before it is compiled. A function must wait longer, since its callers may yet inline it.
const HOT_LOOP: u32 = 200;
const HOT_FUNCTION: u32 = 1000;

/// Over budget, an exit is borne so many times as often.
const MORE_PATIENCE: u32 = 4;

pub struct Tracer {
    cpu: &'static dyn Cpu,
    inspector: Inspector,
    settings: Settings,
    /// There is none while the JIT is switched off.
    mode: Cell<Option<Mode>>,
    trampoline: Cell<usize>,
    entries: Cell<u64>,
    /// Never borrowed while PHP code runs.
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    /// Made at the first compilation.
    pipeline: Option<Pipeline>,
    budget: budget::Budget,
    observations: Observations,
    outlines: outline::Outlines,
    regions: HashMap<Ip, Region>,
    statistics: Statistics,
}

impl Tracer {
    pub(crate) fn new(cpu: &'static dyn Cpu, settings: Settings) -> Tracer {
        Tracer {
            cpu,
            inspector: Inspector::new(cpu, settings.clone()),
            mode: Cell::new(Some(settings.mode)),
            settings,
            trampoline: Cell::new(0),
            entries: Cell::new(0),
            state: RefCell::default(),
        }
    }

    pub fn statistics(&self) -> Statistics {
        Statistics { entries: self.entries.get(), ..self.state.borrow().statistics }
    }

    pub fn mode(&self) -> Option<Mode> {
        self.mode.get()
    }

    /// Drops all compiled code. With no mode, none is compiled until one is set.
    pub fn set_mode(&self, vm: &Vm, mode: Option<Mode>) {
        self.mode.set(mode);
        self.discard_code(vm);
    }

    fn warm_runs(&self) -> usize {
        match self.mode.get().unwrap_or_default() {
            _ if self.settings.records_at_once => 0,
            Mode::Tracing => self.settings.threshold.map_or(WARM, |threshold| threshold - 1) as usize,
            Mode::Function => 0,
        }
    }

    pub(crate) fn with_exit(&self, site: usize, action: impl FnOnce(&Snapshot, &[Location])) {
        let (state, (id, index)) = (self.state.borrow(), PieceId::of_exit(site));
        let piece = &state.pipeline.as_ref().expect("code has run").cache[id];
        let site = &piece.exits[index].site;
        action(&piece.snapshots[site.snapshot as usize], &site.values);
    }

    /// Moves the VM to where an exit has restored it, and learns from that.
    fn after_exit(&self, vm: &mut Vm, site: usize, root: Frame) -> Ip {
        let (state, (id, index)) = (&mut *self.state.borrow_mut(), PieceId::of_exit(site));
        let piece = &mut state.pipeline.as_mut().expect("code has run").cache[id];
        let (anchor, exit) = (piece.anchor, &mut piece.exits[index]);
        let &Snapshot { reason, base, next, blamed, ref frames, .. } = &piece.snapshots[exit.site.snapshot as usize];
        let kind = self.inspector.exited(
            || RegionName::new(piece.function, anchor),
            &piece.snapshots[exit.site.snapshot as usize],
            exit.taken,
        );
        vm.machine.move_to(root.inner(base), blamed);
        state.statistics.exits += 1;
        state.statistics.rebuilt_frames += frames.len() as u64;
        if let ExitKind::Forced { discards_code } = kind {
            if discards_code {
                self.discard(state, vm);
            }
            return next;
        }
        let Some(region) = state.regions.get_mut(&anchor).filter(|region| region.installed == Some(id)) else {
            return next;
        };
        if region.coming.is_some() {
            self.install_finished(state, vm);
            return next;
        } else if reason == Reason::Interrupt {
            return next;
        }
        exit.taken += 1;
        if exit.taken == 1 {
            region.surprised_at = std::time::Instant::now();
        }
        if exit.taken < 8 || exit.taken.is_multiple_of(exit.taken.next_power_of_two() / 4) {
            state.observations.start_trace(next);
        }
        let can_wait = || {
            self.settings.is_concurrent() && exit.taken / MORE_PATIENCE < region.patience && state.budget.is_exceeded()
        };
        if exit.taken > region.patience && !can_wait() {
            if let Reason::Guard { version } = reason {
                if self.settings.is_concurrent()
                    && state.observations.of(next).retyped_at > version
                    && region.has_sudden_exit()
                {
                    let functions = piece.snapshots.iter().map(|snapshot| snapshot.function).collect();
                    self.start_afresh(state, functions);
                    return next;
                }
                state.observations.blame(next, version);
            } else if reason == Reason::Start {
                state.observations.of_mut(next).starts_otherwise = true;
            }
            self.compile(state, vm, anchor);
        }
        next
    }
}

impl Jit for Tracer {
    fn threshold(&self, code: &Code) -> usize {
        self.state.borrow_mut().budget.count_ops(code.ops.len());
        self.warm_runs()
    }

    fn anchor_is_hot(&self, vm: &mut Vm) {
        let (state, anchor, function) =
            (&mut *self.state.borrow_mut(), vm.machine.ip, vm.machine.current_frame().function());
        match state.regions.get(&anchor) {
            Some(Region { coming: Some(_), .. }) => self.look_for_code(state, vm, anchor),
            Some(_) if self.settings.threshold.is_none() && outline::is_short_run(function, anchor) => {
                anchor.set_hook(Hook::None)
            }

            _ if self.settings.is_concurrent() && state.budget.puts_off(anchor) => {
                anchor.set_hook(Hook::Count(budget::DELAY))
            }
            Some(_) => self.compile(state, vm, anchor),
            // Its empty region lets a later mode have it count again.
            None if self.mode.get().is_none() => {
                state.regions.insert(anchor, Region::new(function));
                anchor.set_hook(Hook::None);
            }
            None => {
                state.regions.insert(anchor, Region::new(function));
                state.observations.watch(function);
                let runs = if anchor.opcode == Opcode::Enter { HOT_FUNCTION } else { HOT_LOOP };
                anchor.set_hook(Hook::Count(self.settings.threshold.unwrap_or(runs) as usize));
            }
        }
    }

    fn discard_code(&self, vm: &Vm) {
        self.discard(&mut self.state.borrow_mut(), vm);
    }

    fn let_go(&self, vm: &Vm, survey: &Survey) -> bool {
        let may_forget = !self.settings.keeps_history();
        if may_forget {
            self.forget_doomed(&mut self.state.borrow_mut(), vm, survey);
        }
        may_forget
    }

    fn record(&self, vm: &mut Vm) -> Result<Ip> {
        let (frame, ip) = (vm.machine.current_frame(), vm.machine.ip);
        self.state.borrow_mut().budget.spend_on_recording();
        record::before(&mut self.state.borrow_mut().observations, vm, frame, ip);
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
