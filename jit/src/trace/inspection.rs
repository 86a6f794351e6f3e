//! What the tracer shows to the tools.

use spoor_vm::bytecode::Opcode;
use spoor_vm::{Function, Vm};

use super::code_cache::{CodeCache, PieceId};
use super::worker::{Job, Product};
use super::{State, Tracer, translate};
use crate::Stage;
use crate::backend::Compiled;
use crate::inspect::{self, Compilation, Probe, RegionName};
use crate::ir::Graph;

impl Tracer {
    pub(super) fn announce(
        &self,
        vm: &Vm,
        cache: &mut CodeCache,
        id: PieceId,
        graph: &Graph,
        probe: &Probe,
        compiled: &Compiled,
    ) {
        let (Some(trail), Some(plan)) = (&cache[id].trail.take(), &compiled.plan) else { return };
        let (piece, assembler, code) = (&cache[id], cache.backend.assembler, &compiled.code);
        let (region, snapshots) = (RegionName::new(piece.function, piece.anchor), &piece.snapshots);
        let compilation =
            Compilation { region, trail, snapshots, graph, assembler, plan, code, first_exit: id.first_exit() };
        self.inspector.installed(vm, compilation, probe, compiled.call_entry);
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
        let super::pipeline::Pipeline { cache, answers, .. } = match pipeline {
            Some(pipeline) => pipeline,
            None => pipeline.insert(self.start_pipeline().map_err(|error| error.to_string())?),
        };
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
