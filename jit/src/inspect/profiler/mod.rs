//! A sampling profiler that leaves the JIT on.
//!
//! A sample has two halves. A timer's signal notes where the processor is, which in compiled code or a helper gives the
//! region and the calls inlined there, with no change to that code. The outer frames are walked at the VM's next
//! interrupt, when they are whole. That comes soon: the interpreter offers a sample at every call and return, and
//! compiled code leaves at its next poll, by when the frames below its own are still there. A sample weighs as much
//! as the processor time since the last.

mod call_tree;
mod code_map;
#[allow(unsafe_code)]
mod timer;

use std::cell::RefCell;
use std::io::{self, Write};
use std::time::Duration;

use call_tree::CallTree;
use code_map::{Activity, CodeMap, Place};
pub use code_map::{Chart, Piece};
use foldhash::HashMap;
use spoor_vm::interp::{Frame, Sampler};
use spoor_vm::{Function, FunctionFlags, Vm};
pub use timer::read_clock;

use super::RegionName;
use crate::backend::Backend;

/// The innermost so many are walked, which bounds the cost of a sample.
const MOST_FRAMES: usize = 500;
/// The stack seldom moves further between a tick and the poll after it.
const NEARBY_BYTES: usize = 16 << 10;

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

    pub(super) fn installed(&self, piece: Piece, address: usize, first_exit: usize) {
        self.0.borrow_mut().code.add(piece, address, first_exit);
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

        // From the innermost. Frames lie in the order of their calls, so those from the region's on are newer than the tick.
        let unwritten = place.as_ref().filter(|place| place.activity != Activity::Stepping);
        let root = unwritten.map_or(usize::MAX, |place| root_frame(place, tick.frame_register, frame));
        let mut calls: Vec<_> =
            unwritten.map_or_else(|| builtin.into_iter().collect(), |place| place.functions().collect());
        let mut outer = callers(frame).skip_while(|frame| frame.address() >= root);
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

fn callers(frame: Option<Frame>) -> impl Iterator<Item = Frame> {
    std::iter::successors(frame, |frame| frame.link().caller)
}

/// The address that the region's own frame had at the tick.
fn root_frame(place: &Place<'_>, frame_register: usize, innermost: Option<Frame>) -> usize {
    match place.activity {
        Activity::Calling(moved) => frame_register.wrapping_sub(moved as usize),
        // A helper may have put the register to other use, so the frame is looked for, unless it seems to have returned.
        Activity::Leaf => {
            let own = || {
                callers(innermost)
                    .take(MOST_FRAMES)
                    .filter(|frame| frame.function() == place.piece.region.function)
                    .map(Frame::address)
            };
            let is_just_above =
                |frame: Frame| (1..NEARBY_BYTES).contains(&frame_register.wrapping_sub(frame.address()));
            let is_right = innermost.is_some_and(is_just_above) || own().any(|address| address == frame_register);
            if is_right { frame_register } else { own().next().unwrap_or(usize::MAX) }
        }
        _ => frame_register,
    }
}
