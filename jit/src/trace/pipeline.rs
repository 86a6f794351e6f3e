//! A region's way from its recordings to code that runs, and back out of code memory.

use std::collections::VecDeque;
use std::io;
use std::time::Instant;

use spoor_vm::interp::{Hook, Ip};
use spoor_vm::{Function, Vm};

use super::answers::Answers;
use super::code_cache::{CodeCache, Exit, MOST_EXITS, Piece, PieceId};
use super::region::Region;
use super::worker::{Job, Product, Worker};
use super::{State, Tracer, translate};
use crate::Mode;
use crate::inspect::RegionName;

/// How often an anchor that waits for its code looks whether that is ready.
const RUNS_BETWEEN_LOOKS: usize = 32;

pub struct Pipeline {
    pub cache: CodeCache,
    pub answers: Answers,
    worker: Worker,
    /// The pieces that the worker has, in order.
    waiting: VecDeque<PieceId>,
}

impl Tracer {
    /// Starts to compile a region. Until its code is ready, the program goes on as it did.
    pub(super) fn compile(&self, state: &mut State, vm: &mut Vm, anchor: Ip) {
        if !self.inspector.admit(RegionName::new(state.regions[&anchor].function, anchor)) {
            return anchor.set_hook(Hook::None);
        }
        let start = Instant::now();
        if state.pipeline.as_ref().is_some_and(|pipeline| !pipeline.cache.has_free_id()) {
            self.evict(state, vm);
        }
        let outcome = self.submit(state, vm, anchor, start);
        outcome.unwrap_or_else(|error| self.note_failure(state, anchor, &error));
        self.install_finished(state, vm);
        state.budget.spend(start.elapsed());
    }

    fn start_pipeline(&self) -> io::Result<Pipeline> {
        let cache = CodeCache::new(self.cpu, self.settings.code_bytes())?;
        self.trampoline.set(cache.backend.assembler.stubs.trampoline);
        let worker = Worker::new(cache.backend.assembler, self.settings.is_concurrent());
        Ok(Pipeline { cache, answers: Answers::default(), worker, waiting: VecDeque::new() })
    }

    pub(super) fn started<'a>(&self, pipeline: &'a mut Option<Pipeline>) -> io::Result<&'a mut Pipeline> {
        Ok(match pipeline {
            Some(pipeline) => pipeline,
            None => pipeline.insert(self.start_pipeline()?),
        })
    }

    fn submit(&self, state: &mut State, vm: &mut Vm, anchor: Ip, start: Instant) -> io::Result<()> {
        let State { pipeline, observations, outlines, regions, statistics, .. } = state;
        let Pipeline { cache, answers, worker, waiting } = self.started(pipeline)?;
        // Making room may have evicted the region itself.
        let Some(region) = regions.get_mut(&anchor) else { return Ok(()) };
        let context = translate::Context {
            observations,
            outlines,
            answers,
            interpreter_stub: cache.interpreter_stub,
            covers_function: self.mode.get() == Some(Mode::Function),
            inspector: &self.inspector,
            keeps_trail: self.inspector.wants_trail(),
        };
        let translation = translate::translate(vm, &context, region.function, anchor)
            .filter(|_| cache.has_free_id())
            .ok_or(io::ErrorKind::OutOfMemory)?;
        let (function, snapshots, trail) = (region.function, translation.snapshots, translation.trail);
        let probe =
            self.inspector.translated(RegionName::new(function, anchor), trail.as_ref(), &snapshots, observations);
        let leased = observations.leased_functions(translation.functions);
        let id = cache.add(Piece { function, anchor, snapshots, leased, trail, addresses: 0..0, exits: Vec::new() });
        region.coming = Some(id);
        if region.installed.is_none() {
            anchor.set_hook(Hook::Count(RUNS_BETWEEN_LOOKS));
        }
        *if region.compilations == 0 { &mut statistics.regions } else { &mut statistics.recompilations } += 1;
        statistics.inlined_calls += translation.inlined_calls;
        statistics.translation_time += start.elapsed();
        waiting.push_back(id);

        worker.submit(Job { graph: translation.graph, first_exit: id.first_exit(), probe });
        Ok(())
    }

    pub(super) fn look_for_code(&self, state: &mut State, vm: &Vm, anchor: Ip) {
        anchor.set_hook(Hook::Count(RUNS_BETWEEN_LOOKS));
        self.install_finished(state, vm);
    }

    pub(super) fn install_finished(&self, state: &mut State, vm: &Vm) {
        while let Some(Pipeline { cache, worker, waiting, .. }) = &mut state.pipeline
            && let Some(product) = worker.take_product()
            && let Some(id) = waiting.pop_front()
        {
            let anchor = cache[id].anchor;
            state.statistics.generation_time += product.time;
            if product.assembled.as_ref().is_ok_and(|assembled| !cache.backend.memory.has_room(assembled.code.len())) {
                self.evict(state, vm);
            }
            self.install(state, vm, id, product).unwrap_or_else(|error| self.note_failure(state, anchor, &error));
        }
    }

    fn install(
        &self,
        state: &mut State,
        vm: &Vm,
        id: PieceId,
        Product { graph, assembled, probe, .. }: Product,
    ) -> io::Result<()> {
        let Some(Pipeline { cache, .. }) = &mut state.pipeline else { return Ok(()) };
        let anchor = cache[id].anchor;
        let Some(region) = state.regions.get_mut(&anchor).filter(|region| region.coming == Some(id)) else {
            cache.remove(id);
            return Ok(());
        };
        region.coming = None;
        let mut compiled = assembled
            .and_then(
                |code| if code.exits.len() < MOST_EXITS { Ok(code) } else { Err(io::ErrorKind::OutOfMemory.into()) },
            )
            .and_then(|code| cache.backend.install(code))
            .inspect_err(|_| _ = cache.remove(id))?;
        cache[id].addresses = compiled.call_entry..compiled.call_entry + compiled.code.len();
        cache[id].exits = std::mem::take(&mut compiled.exits).into_iter().map(|site| Exit { site, taken: 0 }).collect();
        region.set_code(anchor, id, compiled.entry, compiled.call_entry);
        region.grow_patience(self.settings.threshold, graph.size());

        state.statistics.code_bytes += compiled.code.len();
        self.announce(state, vm, id, &graph, probe, &compiled);
        if let Some(Pipeline { cache, .. }) = &mut state.pipeline {
            cache[id].drop_unused_snapshots();
        }
        Ok(())
    }

    fn note_failure(&self, state: &mut State, anchor: Ip, error: &io::Error) {
        state.statistics.last_failure = Some(error.kind());
        state.statistics.failures += 1;
        state
            .regions
            .get(&anchor)
            .inspect(|region| self.inspector.failed(RegionName::new(region.function, anchor), error));
        state.regions.entry(anchor).and_modify(|region| region.back_off(anchor));
    }

    pub(super) fn discard(&self, state: &mut State, vm: &Vm) {
        state.regions.drain().for_each(|(anchor, region)| region.unhook(anchor, self.warm_runs()));
        self.free_idle_code(state, vm);
    }

    /// Frees all code that no frame is using, and what it was made from. What is still hot is soon compiled again.
    fn evict(&self, state: &mut State, vm: &Vm) {
        let functions = self.free_idle_code(state, vm);
        self.start_afresh(state, functions);
    }

    /// Returns the functions that it was of, whose anchors the caller must unhook.
    fn free_idle_code(&self, state: &mut State, vm: &Vm) -> Vec<&'static Function> {
        let freed = state.pipeline.as_mut().map(|pipeline| pipeline.cache.free_idle_pieces(vm)).unwrap_or_default();
        state.statistics.evictions += freed.len() as u64;
        freed.iter().for_each(|(id, _)| self.inspector.freed(id.first_exit()));
        freed.into_iter().map(|(_, piece)| piece.function).collect()
    }

    /// Has some functions warm up again, as if they had never run.
    pub(super) fn start_afresh(&self, state: &mut State, mut functions: Vec<&'static Function>) {
        let address = |function: &&Function| std::ptr::from_ref::<Function>(function);
        functions.sort_unstable_by_key(address);
        functions.dedup();
        let is_listed =
            |_: &Ip, region: &mut Region| functions.binary_search_by_key(&address(&region.function), address).is_ok();
        state.regions.extract_if(is_listed).for_each(|(anchor, region)| region.unhook(anchor, self.warm_runs()));
        for function in functions {
            state.observations.forget(function);
            state.outlines.forget(function);
        }
    }
}
