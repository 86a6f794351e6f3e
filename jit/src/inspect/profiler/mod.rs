//! A sampling profiler that leaves the JIT on.
//!
//! A sample has two halves. A timer's signal notes where the processor is, which in compiled code gives the region and
//! the calls inlined there, exactly. The outer frames are walked at the VM's next interrupt, when they are whole. That
//! comes soon: the interpreter offers a sample at every call and return, and compiled code leaves at its next poll, by
//! when the frames below its own are still there. A sample weighs as much as the processor time since the last.

mod call_tree;
mod code_map;
#[allow(unsafe_code)]
mod timer;

use std::cell::RefCell;
use std::io::{self, Write};
use std::time::Duration;

use call_tree::CallTree;
use code_map::CodeMap;
pub use code_map::mark_helper_calls;
use foldhash::HashMap;
use spoor_vm::interp::{Frame, Sampler};
use spoor_vm::{Function, FunctionFlags, Vm};
pub use timer::read_clock;

use super::{Compilation, RegionName};
use crate::backend::Backend;
use crate::trace::Observations;

/// The innermost so many are walked, which bounds the cost of a sample.
const MOST_FRAMES: usize = 500;

#[derive(Default)]
pub struct Profiler(RefCell<State>);

#[derive(Default)]
struct State {
    code: CodeMap,
    tree: CallTree,
    shares: HashMap<Worker, Duration>,
    /// By the thread's clock.
    last_sample: Duration,
}

/// What a sample finds at work.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Worker {
    Compiled(RegionName),
    /// Each of these two by its function's entry.
    Interpreted(RegionName),
    Builtin(RegionName),
}

impl Profiler {
    /// Give it to the JIT in its settings, and before any code runs.
    pub fn start(vm: &mut Vm) -> io::Result<&'static Profiler> {
        let profiler = &*Box::leak(Box::<Profiler>::default());
        profiler.0.borrow_mut().last_sample = read_clock(libc::CLOCK_THREAD_CPUTIME_ID);
        vm.machine.sampler = Some(profiler);
        timer::start(Backend::host_cpu().map(|cpu| cpu.anatomy())).map(|()| profiler)
    }

    pub fn write_folded_stacks(&self, mut output: impl Write) -> io::Result<()> {
        output.write_all(self.0.borrow().tree.folded().as_bytes())
    }

    pub fn write_flame_graph(&self, title: &str, output: impl Write) -> io::Result<()> {
        self.0.borrow().tree.write_flame_graph(title, output)
    }

    pub(super) fn shares(&self) -> Vec<(Worker, Duration)> {
        self.0.borrow().shares.iter().map(|(&worker, &time)| (worker, time)).collect()
    }

    pub(super) fn installed(&self, compilation: Compilation<'_>, address: usize, observations: &Observations) {
        self.0.borrow_mut().code.add(compilation, address, observations);
    }

    pub(super) fn freed(&self, first_exit: usize) {
        self.0.borrow_mut().code.remove(first_exit);
    }
}

impl Sampler for Profiler {
    fn sample(&self, frame: Option<Frame>, builtin: Option<&'static Function>) {
        let Some(tick) = timer::take_tick() else { return };
        let State { code, tree, shares, last_sample } = &mut *self.0.borrow_mut();
        let now = read_clock(libc::CLOCK_THREAD_CPUTIME_ID);
        let (time, place) = (now - std::mem::replace(last_sample, now), code.locate(&tick));

        // From the innermost. Frames lie in the order of their calls, so those from the region's own on are newer than the tick.
        let root = place.as_ref().and_then(|place| place.root);
        let mut calls: Vec<&'static Function> = match &place {
            Some(place) if root.is_some() => place
                .builtin
                .into_iter()
                .chain(place.piece.trail.frames(place.origin).map(|frame| frame.function))
                .collect(),
            _ => builtin.into_iter().collect(),
        };
        let frames = std::iter::successors(frame, |frame| frame.link().caller);
        let mut outer = frames.skip_while(|frame| root.is_some_and(|root| frame.address() >= root));
        calls.extend(outer.by_ref().take(MOST_FRAMES).map(Frame::function));
        let Some(&function) = calls.first() else { return };
        tree.add(outer.next().map(|_| None).into_iter().chain(calls.into_iter().rev().map(Some)), time);

        let worker = match place.filter(|place| place.piece.trail.position(place.origin).function == function) {
            Some(place) => Worker::Compiled(place.piece.region),
            None if function.is(FunctionFlags::INTERNAL) => Worker::Builtin(RegionName { function, index: 0 }),
            None => Worker::Interpreted(RegionName { function, index: 0 }),
        };
        *shares.entry(worker).or_default() += time;
    }
}
