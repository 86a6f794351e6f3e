//! Letting go of the functions that the VM is about to free. Code and recordings that name none of them stay.

use spoor_vm::Vm;
use spoor_vm::unloading::Survey;

use super::{State, Tracer};

impl Tracer {
    pub(super) fn forget_doomed(&self, state: &mut State, vm: &Vm, survey: &Survey) {
        self.install_finished(state, vm);
        let State { pipeline, budget, observations, outlines, regions, .. } = state;
        let doomed_instructions = || survey.doomed_functions().flat_map(|function| function.instructions());
        if let Some(pipeline) = pipeline {
            pipeline.cache.busy_pieces(vm).flat_map(|piece| &piece.leased).for_each(|function| survey.keep(function));
            let freed = pipeline.cache.free_pieces(|piece| piece.leased.iter().any(|function| survey.dooms(function)));
            for (id, piece) in freed {
                if regions.get(&piece.anchor).is_some_and(|region| region.installed == Some(id))
                    && let Some(region) = regions.remove(&piece.anchor)
                {
                    region.unhook(piece.anchor, self.warm_runs());
                }
            }
            pipeline.answers.forget(doomed_instructions());
        }
        budget.forget(doomed_instructions());
        regions.retain(|_, region| !survey.dooms(region.function));
        survey.doomed_functions().for_each(|function| outlines.forget(function));
        observations.forget_doomed(survey);
    }
}
