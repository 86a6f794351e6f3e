//! What the tracer shows to the tools.

use spoor_vm::bytecode::Opcode;
use spoor_vm::{Function, Vm};

use super::code_cache::PieceId;
use super::pipeline::Pipeline;
use super::worker::{Job, Product};
use super::{State, Tracer, translate};
use crate::Stage;
use crate::backend::Compiled;
use crate::inspect::{self, Compilation, Probe, RegionName};
use crate::ir::Graph;

impl Tracer {
    /// Does nothing unless a tool has had the translator keep its trail.
    pub(super) fn announce(
        &self,
        state: &mut State,
        vm: &Vm,
        id: PieceId,
        graph: &Graph,
        probe: Probe,
        compiled: &Compiled,
    ) {
        let Some(Pipeline { cache, .. }) = &mut state.pipeline else { return };
        let Some(trail) = cache[id].trail.take() else { return };
        let (piece, address, first_exit) = (&cache[id], compiled.call_entry, id.first_exit());
        let region = RegionName::new(piece.function, piece.anchor);
        if let Some(plan) = &compiled.plan {
            let (snapshots, assembler, code) = (&piece.snapshots, cache.backend.assembler, &compiled.code);
            let compilation =
                Compilation { region, trail: &trail, snapshots, graph, assembler, plan, code, first_exit };
            self.inspector.examine(vm, compilation, &probe, address);
        }
        self.inspector.installed(region, trail, probe, address, first_exit, &state.observations);
    }

    /// There is one if the settings asked for it.
    pub fn report(&self) -> Option<String> {
        self.inspector.report(&self.state.borrow().observations)
    }

    /// Compiles a whole function from what has been recorded of it, only to show a stage of that.
    pub fn dump(&self, vm: &mut Vm, function: &'static Function, stage: Stage) -> Result<String, String> {
        let State { pipeline, observations, outlines, .. } = &mut *self.state.borrow_mut();
        let (anchor, name) = (function.runtime.entry.get(), function.qualified_name());
        let code = function.code().ok_or_else(|| format!("{name}() has no PHP code"))?;
        let has_run = |index: u32| observations.of(anchor.skip(index)).runs > 0;
        if anchor.opcode != Opcode::Enter || !(0..code.ops.len() as u32).any(has_run) {
            return Err(format!("the JIT compiles what it has seen run, and has not seen {name}(): call it once"));
        }
        let Pipeline { cache, answers, .. } = self.started(pipeline).map_err(|error| error.to_string())?;
        let (assembler, interpreter_stub) = (cache.backend.assembler, cache.interpreter_stub);
        let context = translate::Context {
            observations,
            outlines,
            answers,
            interpreter_stub,
            covers_function: true,
            inspector: &self.inspector,
            keeps_trail: true,
        };
        let too_large = || format!("{name}() is too large to compile");
        let translation = translate::translate(vm, &context, function, anchor).ok_or_else(too_large)?;
        let job = Job { graph: translation.graph, first_exit: 0, probe: Probe::for_dump() };
        let Product { graph, assembled, .. } = job.run(assembler);
        let assembled = assembled.map_err(|error| error.to_string())?;
        let (trail, plan) = translation.trail.as_ref().zip(assembled.plan.as_deref()).expect("both were asked for");
        let (region, snapshots, code) = (RegionName::new(function, anchor), &translation.snapshots, &assembled.code);
        Ok(inspect::print(
            vm,
            Compilation { region, trail, snapshots, graph: &graph, assembler, plan, code, first_exit: 0 },
            stage,
        ))
    }
}
