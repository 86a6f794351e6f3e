//! Tools that show what the JIT does, and that narrow down its faults.
//!
//! The tracer tells one [`Inspector`] of each compilation and each exit, and knows of no tool. With no switch set, that
//! costs a few tests for each.

mod pattern;
mod probe;
mod region;
mod stress;
mod trail;

use std::fmt::Write;

pub use pattern::Pattern;
pub use probe::Probe;
pub use region::RegionName;
use spoor_vm::Function;
use spoor_vm::output::{flush_stdout, write_stderr};
use stress::Stress;
pub use trail::{Position, Trail};

use crate::backend::{Compiled, Cpu, Debugging};
use crate::ir::Graph;
use crate::osr::Snapshot;
use crate::{Pass, Settings, Stage};

pub struct Inspector {
    cpu: &'static dyn Cpu,
    settings: Settings,
    stress: Option<Stress>,
}

impl Inspector {
    pub fn new(cpu: &'static dyn Cpu, settings: Settings) -> Inspector {
        Inspector { cpu, stress: settings.stress.map(Stress::new), settings }
    }

    /// Whether the filters let a region be compiled. If so, its compilation is about to start.
    pub fn admit(&self, region: RegionName) -> bool {
        let Settings { only, skip, range, break_before, .. } = &self.settings;
        let is_admitted = only.as_ref().is_none_or(|only| only.matches(region.function))
            && !skip.matches(region.function)
            && range.as_ref().is_none_or(|range| range.contains(region.number()));
        if is_admitted {
            self.dump(region, Stage::Regions, "compilation", String::new);
            if break_before.matches(region.function) {
                flush_stdout();
                _ = signal_hook::low_level::raise(libc::SIGTRAP);
            }
        }
        is_admitted
    }

    pub fn may_inline(&self, function: &Function) -> bool {
        Pass::Inline.is_on() && !self.settings.skip.matches(function)
    }

    /// For the translator to fill, if any tool wants one.
    pub fn new_trail(&self) -> Option<Trail> {
        (!self.settings.dumps.is_empty() || self.stress.is_some()).then(Trail::default)
    }

    /// Takes note of a translation, and returns what is to go along with its graph.
    pub fn translated(&self, region: RegionName, trail: Option<&Trail>, snapshots: &[Snapshot]) -> Probe {
        trail.into_iter().for_each(|trail| self.dump(region, Stage::Trace, "trace", || list_ops(trail)));
        let settings = &self.settings;
        Probe {
            debugging: Debugging {
                verifies: settings.verifies,
                keeps_frame_pointer: settings.keeps_frame_pointer,
                halts: settings.halt.matches(region.function),
                keeps_plan: trail.is_some(),
            },
            phases: self.dumps(region, Stage::Passes).then(Vec::new),
            twins: self.stress.as_ref().map(|stress| stress.twins(snapshots)),
        }
    }

    pub fn installed(&self, region: RegionName, probe: Probe, graph: &Graph, compiled: &Compiled) {
        for (phase, graph) in probe.phases.iter().flatten() {
            self.dump(region, Stage::Passes, phase, || graph.to_string());
        }
        self.dump(region, Stage::Ir, "ir", || graph.scheduled_text());
        self.dump(region, Stage::Asm, "asm", || self.cpu.disassemble(&compiled.code, compiled.call_entry));
    }

    pub fn judge_exit(&self, region: impl FnOnce() -> RegionName, snapshot: &Snapshot) -> ExitKind {
        if !self.settings.dumps.is_empty() {
            let to = RegionName::new(snapshot.function, snapshot.next);
            self.dump(region(), Stage::Exits, "exit", || {
                format!("{:?} at line {}, op {}\n", snapshot.reason, to.line(), to.index)
            });
        }
        match &self.stress {
            Some(stress) if stress.has_exited() => ExitKind::Forced { discards_code: stress.is_time_to_discard() },
            _ => ExitKind::Real,
        }
    }

    fn dumps(&self, region: RegionName, stage: Stage) -> bool {
        self.settings.dumps.iter().any(|dump| dump.stages.contains(&stage) && dump.functions.matches(region.function))
    }

    fn dump(&self, region: RegionName, stage: Stage, title: &str, text: impl FnOnce() -> String) {
        if self.dumps(region, stage) {
            write_stderr(format!("-- {title} of {region}\n{}", text()).as_bytes());
        }
    }
}

pub enum ExitKind {
    Real,
    /// It says nothing about the program.
    Forced {
        discards_code: bool,
    },
}

fn list_ops(trail: &Trail) -> String {
    let mut text = String::new();
    for op in &trail.ops {
        let (position, indent) = (trail.position(op.origin), 4 * (trail.frames(op.origin).count() - 1));
        let described = position.function.code().map(|code| code.describe(position.index)).unwrap_or_default();
        let (line, base) = (position.op().line, position.base);
        _ = writeln!(
            text,
            "{:indent$}{described}  ; line {line}, frame {base}{}",
            "",
            if op.is_generic { ", by its step" } else { "" }
        );
    }
    text
}
