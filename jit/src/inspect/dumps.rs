//! The stages of a compilation, as text.

use std::collections::BTreeMap;
use std::fmt::Write;

use spoor_vm::bytecode::Slot;

use super::compilation::Compilation;
use super::debug_info::DebugInfo;
use super::dot::dot;
use super::names::Names;
use super::region::function_name;
use super::steps::{Operand, Spot};
use super::{Manner, Trail};
use crate::Stage;
use crate::backend::lir::Register;
use crate::ir::{Op, Origin};
use crate::osr::{Reason, Snapshot};

/// Of the region's function, and of those inlined in it.
pub fn bytecode(trail: &Trail) -> String {
    let mut text = String::new();
    for (function, code) in trail.functions().filter_map(|function| Some((function, function.code()?))) {
        _ = writeln!(text, "{}:", function_name(function));
        for (index, op) in (0..).zip(&code.ops) {
            _ = writeln!(text, "{:<56}  ; line {}", code.describe(index), op.line);
        }
    }
    text
}

pub fn trace(trail: &Trail) -> String {
    let mut text = String::new();
    for &origin in &trail.ops {
        let (position, indent) = (trail.position(origin), "    ".repeat(trail.frames(origin).count() - 1));
        let op = indent + &position.function.code().map(|code| code.describe(position.index)).unwrap_or_default();
        let manner = match trail.manner(origin) {
            Manner::Fast => "",
            Manner::Detour => ", or by its step",
            Manner::Step => ", by its step",
        };
        _ = writeln!(text, "{op:<56}  ; {}:{}{manner}", function_name(position.function), position.op().line);
    }
    text
}

/// Why an exit by it is taken, and where to.
pub fn destination(snapshot: &Snapshot) -> String {
    let why = match snapshot.reason {
        Reason::Interrupt => "interrupt",
        Reason::Unseen => "new path",
        Reason::Start => "start of loop",
        _ => "guard",
    };
    let (function, index) = (snapshot.function, snapshot.function.index_of(snapshot.next));
    let line = function.code().map_or(0, |code| code.ops[index as usize].line);
    format!("{why}, to {}:{line} op {index}", function_name(function))
}

fn slot_name(trail: &Trail, origin: Origin, slot: Slot) -> String {
    trail.local(origin, slot).map_or_else(|| format!("slot{slot}"), |(_, name)| format!("${name}"))
}

/// Those that are left after optimization.
fn snapshots(compilation: Compilation<'_>) -> String {
    let (Compilation { graph, trail, .. }, mut lines) = (compilation, BTreeMap::new());
    for &node in graph.nodes().filter(|&node| graph.op(node).exits()).filter_map(|node| graph.operands(node).last()) {
        let Op::Snapshot(number) = graph.op(node) else { continue };
        let mut line = format!("snapshot {number}: {}", destination(&compilation.snapshots[number as usize]));
        trail.frames(graph.origin(node)).skip(1).for_each(|caller| {
            _ = write!(line, ", inlined in {}:{}", function_name(caller.function), caller.op().line);
        });
        for saved in compilation.saved_slots(number) {
            let name = slot_name(trail, graph.origin(node), saved.slot);
            let debt =
                if saved.is_borrowed && saved.tag.is_none_or(|tag| tag.is_counted()) { ", borrowed" } else { "" };
            _ = write!(line, "\n    {name}: {}{debt}", saved.tag.map_or("any", |tag| tag.name()));
        }
        for slot in compilation.sunk_slots(number) {
            _ = write!(line, "\n    {}: allocated by the exit", slot_name(trail, graph.origin(node), slot));
        }
        lines.insert(number, line + "\n");
    }
    lines.into_values().collect()
}

pub struct Printer<'a> {
    pub info: &'a DebugInfo<'a>,
    pub names: &'a Names,
}

impl Printer<'_> {
    pub fn print(&self, stage: Stage) -> String {
        let compilation = self.info.compilation;
        match stage {
            Stage::Regions => format!("{}\n", compilation.region),
            Stage::Bytecode => bytecode(compilation.trail),
            Stage::Trace => trace(compilation.trail),
            Stage::Passes | Stage::Ir => self.names.apply(&compilation.graph.scheduled_text()),
            Stage::Dot => dot(compilation, self.names),
            Stage::Snapshots => snapshots(compilation),
            Stage::Regalloc => self.allocation(),
            Stage::Asm => self.assembly(),
            Stage::Exits => self.exits(),
            Stage::Locations => self.locations(),
        }
    }

    pub fn spot(&self, spot: Spot) -> String {
        match spot {
            Spot::Register(number) => (self.info.compilation.assembler.cpu.anatomy().register_name)(Register(number)),
            Spot::Spill(slot) => format!("spill{slot}"),
            Spot::Frame(offset) => format!("[frame+{offset}]"),
            Spot::FrameAddress(offset) => format!("frame+{offset}"),
            Spot::Constant(bits) => self.names.of(bits as u64).unwrap_or_else(|| bits.to_string()),
        }
    }

    fn operand(&self, Operand { spot, value, .. }: Operand) -> String {
        value.map_or_else(|| self.spot(spot), |value| format!("v{}:{}", value.0, self.spot(spot)))
    }

    /// The instructions, each value with the spot that it was given.
    fn allocation(&self) -> String {
        let (steps, mut text) = (&self.info.steps, String::new());
        for (number, block) in steps.blocks.iter().enumerate() {
            _ = write!(text, "b{number}:");
            block.successors.iter().for_each(|successor| _ = write!(text, " -> b{successor}"));
            for (step, kind) in steps.list[block.steps.clone()].iter().filter_map(|step| Some((step, step.kind?))) {
                let result = step.result.map(|result| self.operand(result) + " = ").unwrap_or_default();
                let arguments: Vec<String> = step.arguments.iter().map(|&argument| self.operand(argument)).collect();
                // The details of an address or a test are easier to read in the assembly.
                let kind = format!("{kind:?}");
                let kind = if kind.contains('{') { kind.split('(').next().unwrap_or_default() } else { &kind };
                _ = write!(text, "\n    {result}{kind} {}", arguments.join(", "));
                step.exit.iter().for_each(|exit| _ = write!(text, " -> exit{}", exit.site));
            }
            text.push('\n');
        }
        text
    }

    /// Where each exit finds the slots that it restores.
    fn exits(&self) -> String {
        let (compilation, mut lines) = (self.info.compilation, BTreeMap::new());
        let origins = compilation.snapshot_origins();
        for exit in self.info.steps.list.iter().filter_map(|step| step.exit.as_ref()) {
            let to = destination(&compilation.snapshots[exit.snapshot as usize]);
            let mut line = format!("exit{}: snapshot {}, {to}", exit.site, exit.snapshot);
            for saved in compilation.saved_slots(exit.snapshot) {
                let name = slot_name(compilation.trail, origins[exit.snapshot as usize], saved.slot);
                let value = exit.values[saved.payload];
                _ = write!(line, "; {name} in {}", self.spot(value.spot));
                if value.addend != 0 {
                    _ = write!(line, "{:+}", value.addend);
                }
            }
            lines.insert(exit.site, line + "\n");
        }
        lines.into_values().collect()
    }

    fn locations(&self) -> String {
        let (info, mut text) = (self.info, String::new());
        for (span, origin) in info.origins() {
            let position = info.compilation.trail.position(origin);
            _ = writeln!(
                text,
                "{:04x}-{:04x}  {}:{}",
                span.start,
                span.end,
                function_name(position.function),
                position.op().line
            );
        }
        for (&(variable, spot), spans) in &info.locations {
            let variable = &info.variables.list[variable];
            _ = write!(text, "${} of {}", variable.name, function_name(variable.scope.function));
            variable.scope.call.iter().for_each(|call| _ = write!(text, "#{}", call.0));
            _ = write!(text, " in {}:", self.spot(spot));
            spans.iter().for_each(|span| _ = write!(text, " {:04x}-{:04x}", span.start, span.end));
            text.push('\n');
        }
        text
    }
}
