//! Where a profiler gets to see the frames. It asks by raising the interrupt.
//!
//! The interpreter looks before any frame starts or ends. So what was running when the profiler asked is still known.

use super::Frame;
use crate::bytecode::Opcode;
use crate::heap::HEAP;
use crate::{Function, Vm};

pub trait Sampler {
    /// This frame has been running since the last chance for a sample, or else a builtin that it called with none.
    fn sample(&self, frame: Option<Frame>, builtin: Option<&'static Function>);
}

impl Vm {
    #[inline(always)]
    pub(super) fn offer_sample(&self, frame: impl FnOnce() -> Option<Frame>) {
        if HEAP.is_interrupted() {
            self.sample(frame(), None);
        }
    }

    #[inline(always)]
    pub(super) fn offer_sample_of_leaf(&self, caller: Frame, builtin: &'static Function) {
        if HEAP.is_interrupted() {
            self.sample(Some(caller), Some(builtin));
        }
    }

    #[cold]
    #[inline(never)]
    fn sample(&self, frame: Option<Frame>, builtin: Option<&'static Function>) {
        self.machine.sampler.inspect(|sampler| sampler.sample(frame, builtin));
    }

    /// Part of answering an interrupt, after an instruction.
    pub(super) fn sample_last_instruction(&self) {
        let (Some(sampler), Some(frame), ip) = (self.machine.sampler, self.machine.frame, self.machine.ip) else {
            return;
        };
        let leaf = || {
            frame.code()?.constants[frame.code()?.ops[frame.function().index_of(ip) as usize].number as usize]
                .as_function()
        };
        match ip.opcode {
            Opcode::Enter => sampler.sample(frame.link().caller.or(Some(frame)), None),
            Opcode::CallLeaf => sampler.sample(Some(frame), leaf()),
            _ => sampler.sample(Some(frame), None),
        }
    }
}
