//! Tools that show what the JIT does, and that narrow down its faults.
//!
//! The tracer tells one [`Inspector`] of each compilation and each exit, and knows of no tool. With no switch set, that
//! costs a few tests for each.

mod assembly;
mod compilation;
mod debug_info;
mod dot;
mod dumps;
mod dwarf;
#[allow(unsafe_code)]
mod gdb;
mod names;
mod pattern;
#[allow(unsafe_code)]
mod perf;
mod probe;
mod profiler;
mod region;
mod report;
mod source;
mod steps;
mod stress;
mod trail;
mod variables;

use std::cell::{LazyCell, RefCell};

pub use compilation::Compilation;
use debug_info::DebugInfo;
use dumps::Printer;
use foldhash::HashMap;
use names::Names;
pub use pattern::Pattern;
use perf::Perf;
pub use probe::Probe;
pub use profiler::Profiler;
pub use region::RegionName;
use report::{Ledger, Refusal};
use spoor_vm::output::{flush_stdout, write_stderr};
use spoor_vm::{Function, Vm};
use stress::Stress;
pub use trail::{Manner, Position, Trail};

use crate::backend::{Cpu, Debugging};
use crate::osr::{Reason, Snapshot};
use crate::trace::Observations;
use crate::{Pass, Settings, Stage};

pub struct Inspector {
    settings: Settings,
    stress: Option<Stress>,
    ledger: Option<RefCell<Ledger>>,
    perf: RefCell<Option<Perf>>,
    /// By the number of their first exit.
    registrations: RefCell<HashMap<usize, gdb::Registration>>,
}

pub enum ExitKind {
    Real,
    /// It says nothing about the program.
    Forced {
        discards_code: bool,
    },
}

impl Inspector {
    pub fn new(cpu: &'static dyn Cpu, settings: Settings) -> Inspector {
        let perf = settings.tells_perf.then(|| Perf::start(cpu.anatomy().elf_machine).map_err(give_up_perf).ok());
        let stress = settings.stress.map(Stress::new);
        Inspector {
            ledger: settings.reports.then(RefCell::default),
            settings,
            stress,
            perf: perf.flatten().into(),
            registrations: RefCell::default(),
        }
    }

    /// Whether the filters let a region be compiled. If so, its compilation is about to start.
    pub fn admit(&self, region: RegionName) -> bool {
        let is_admitted = self.settings.admits(region);
        if is_admitted {
            self.dump(region, Stage::Regions, "compilation", String::new);
            if self.settings.break_before.matches(region.function) {
                flush_stdout();
                _ = signal_hook::low_level::raise(libc::SIGTRAP);
            }
        } else {
            self.note(|ledger| ledger.refused(region, Refusal::Filtered));
        }
        is_admitted
    }

    pub fn verifies(&self) -> bool {
        cfg!(debug_assertions) || self.settings.verifies
    }

    pub fn may_inline(&self, function: &Function) -> bool {
        Pass::Inline.is_on() && !self.settings.skip.matches(function)
    }

    /// Whether any tool needs the translator to keep a [`Trail`].
    pub fn wants_trail(&self) -> bool {
        self.wants_plan() || self.stress.is_some() || self.settings.profiler.is_some()
    }

    fn wants_plan(&self) -> bool {
        let Settings { dumps, verifies, tells_gdb, tells_perf, .. } = &self.settings;
        !dumps.is_empty() || *verifies || *tells_gdb || *tells_perf
    }

    /// Takes note of a translation, and returns what is to go along with its graph.
    pub fn translated(
        &self,
        region: RegionName,
        trail: Option<&Trail>,
        snapshots: &[Snapshot],
        observations: &Observations,
    ) -> Probe {
        if let Some(trail) = trail {
            self.dump(region, Stage::Bytecode, "bytecode", || dumps::bytecode(trail));
            self.dump(region, Stage::Trace, "trace", || dumps::trace(trail));
        }
        let settings = &self.settings;
        Probe {
            debugging: Debugging {
                verifies: settings.verifies,
                keeps_frame_pointer: settings.keeps_frame_pointer,
                halts: settings.halt.matches(region.function),
                keeps_plan: self.wants_plan(),
            },
            phases: self.dumps(region, Stage::Passes).then(Vec::new),
            twins: self.stress.as_ref().map(|stress| stress.twins(snapshots)),
            counters: trail
                .and_then(|trail| self.note(|ledger| ledger.translated(region, trail, snapshots, observations))),

            chart: settings.profiler.map(|_| profiler::Chart::default()),
            padding: if settings.tells_perf { perf::UNWIND_ROOM } else { 0 },
        }
    }

    /// Its code, at this address, is about to run.
    pub fn installed(
        &self,
        region: RegionName,
        trail: Trail,
        probe: Probe,
        address: usize,
        first_exit: usize,
        observations: &Observations,
    ) {
        self.note(|ledger| ledger.installed(region));
        if let Some((profiler, chart)) = self.settings.profiler.zip(probe.chart) {
            profiler.installed(profiler::Piece::new(region, trail, chart, observations), address, first_exit);
        }
    }

    /// Just before that, if the probe has had the back end keep its plan.
    pub fn examine(&self, vm: &Vm, compilation: Compilation<'_>, probe: &Probe, address: usize) {
        let (region, info) = (compilation.region, LazyCell::new(|| DebugInfo::new(compilation)));
        let names = LazyCell::new(|| Names::new(vm, compilation));
        for (phase, graph) in probe.phases.iter().flatten() {
            self.dump(region, Stage::Passes, &format!("graph after {phase}"), || names.apply(&graph.to_string()));
        }
        for stage in Stage::all().filter(|&stage| stage > Stage::Passes) {
            self.dump(region, stage, stage.into(), || Printer { info: &info, names: &names }.print(stage));
        }

        if self.settings.verifies {
            assert_eq!(info.check(), Ok(()), "in the debug info of {region}");
        }
        if self.settings.tells_gdb {
            let registration = gdb::Registration::new(&info, address);
            self.registrations.borrow_mut().extend(registration.map(|made| (compilation.first_exit, made)));
        }
        self.perf.borrow_mut().take_if(|perf| perf.announce(&info, address).map_err(give_up_perf).is_err());
    }

    pub fn failed(&self, region: RegionName, error: &std::io::Error) {
        self.note(|ledger| ledger.refused(region, Refusal::Failed(error.kind())));
    }

    /// The code whose exits start at this number is gone.
    pub fn freed(&self, first_exit: usize) {
        self.registrations.borrow_mut().remove(&first_exit);
        self.settings.profiler.inspect(|profiler| profiler.freed(first_exit));
    }

    /// `earlier` counts the times that this site has been taken.
    pub fn exited(&self, region: impl FnOnce() -> RegionName, snapshot: &Snapshot, earlier: u32) -> ExitKind {
        if let Some(stress) = self.stress.as_ref().filter(|stress| stress.has_exited()) {
            return ExitKind::Forced { discards_code: stress.is_time_to_discard() };
        } else if !self.settings.dumps.is_empty() && earlier == 0 && snapshot.reason != Reason::Interrupt {
            self.dump(region(), Stage::Exits, "first use of an exit", || dumps::destination(snapshot) + "\n");
        }
        self.note(|ledger| ledger.exited(snapshot));
        ExitKind::Real
    }

    pub fn report(&self, observations: &Observations) -> Option<String> {
        let shares = self.settings.profiler?.shares();
        self.note(|ledger| report::write(ledger, observations, &shares))
    }

    fn note<Outcome>(&self, action: impl FnOnce(&mut Ledger) -> Outcome) -> Option<Outcome> {
        self.ledger.as_ref().map(|ledger| action(&mut ledger.borrow_mut()))
    }

    fn dumps(&self, region: RegionName, stage: Stage) -> bool {
        self.settings.dumps.iter().any(|dump| dump.stages.contains(&stage) && dump.functions.matches(region.function))
    }

    /// Graphviz takes the heading of its dump for a comment.
    fn dump(&self, region: RegionName, stage: Stage, title: &str, text: impl FnOnce() -> String) {
        if self.dumps(region, stage) {
            let mark = if stage == Stage::Dot { "//" } else { "--" };
            write_stderr(format!("{mark} {title} of {region}\n{}", text()).as_bytes());
        }
    }
}

/// One stage of a compilation.
pub fn print(vm: &Vm, compilation: Compilation<'_>, stage: Stage) -> String {
    Printer { info: &DebugInfo::new(compilation), names: &Names::new(vm, compilation) }.print(stage)
}

fn give_up_perf(error: std::io::Error) {
    write_stderr(format!("spoor: --jit-perf cannot go on: {error}\n").as_bytes());
}
