//! Direct threading: each handler ends by jumping to the next one's, with its arguments still in their registers.
//!
//! Stable Rust promises no tail calls, so `go!` relies on the optimizer's sibling calls. Those need a handler that has
//! nothing left to drop and has lent out no local; work that does either goes in a function that is not inlined.
//! Unoptimized builds return to a loop instead.

use super::{Frame, Ip, handlers, step};
use crate::bytecode::Opcode;
use crate::heap::HEAP;
use crate::value::release::destroy;
use crate::{Result, Tag, Vm};

/// # Safety
/// The instruction is one that the handler was chosen for, and the frame is running it.
pub(super) type Handler = unsafe fn(Ip, Frame, &mut Vm) -> Stop;

/// Why the interpreter stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    /// The result is in the first slot of the frame that Rust called.
    Returned,
    /// The VM is at a `yield`.
    Suspended,
    /// The frame that Rust called has been unwound.
    Thrown,
    #[cfg(not(tail_calls))]
    Continue(Ip, Frame),
}

#[cfg(tail_calls)]
macro_rules! go {
    ($ip:expr, $frame:expr, $vm:expr) => {{
        let ip: Ip = $ip;
        return ip.handler.get()(ip, $frame, $vm);
    }};
}

#[cfg(not(tail_calls))]
macro_rules! go {
    ($ip:expr, $frame:expr, $vm:expr) => {{
        let _ = &$vm;
        return Stop::Continue($ip, $frame);
    }};
}

pub(super) use go;

/// Runs the VM's frame from an instruction until the innermost frame that Rust called is left.
#[inline]
pub(super) fn run(vm: &mut Vm, ip: Ip) -> Stop {
    // SAFETY: an instruction holds its own handler.
    unsafe {
        let stop = ip.handler.get()(ip, vm.machine.current_frame(), vm);
        #[cfg(not(tail_calls))]
        let stop = {
            let mut stop = stop;
            while let Stop::Continue(ip, frame) = stop {
                stop = ip.handler.get()(ip, frame, vm);
            }
            stop
        };
        stop
    }
}

/// How the JIT sees an instruction run. Code that carries no hook pays for none.
#[derive(Clone, Copy)]
pub enum Hook {
    None,
    /// For an anchor: tells the JIT after so many runs.
    Count(usize),
    /// Has the JIT run it.
    Record,
    /// For an anchor: runs the compiled code at this address.
    Run(usize),
}

impl Ip {
    pub fn set_hook(self, hook: Hook) {
        self.handler.set(match hook {
            Hook::None => handlers::choose(self),
            Hook::Count(runs) => {
                self.cache[0].set(runs);
                count
            }
            Hook::Record => record,
            Hook::Run(address) => {
                self.cache[0].set(address);
                run_compiled
            }
        });
    }

    /// Whether it is in the midst of a function, where a frame is whole and interrupts can be taken.
    #[inline(always)]
    fn is_safe_point(self) -> bool {
        !matches!(self.opcode, Opcode::Enter | Opcode::Native | Opcode::Link)
    }
}

/// Turns the outcome of a step into the instruction to go on with, after any interrupt or exception.
#[inline(always)]
fn settle(vm: &mut Vm, outcome: Result<Ip>) -> Option<Ip> {
    match outcome {
        Ok(next) if !HEAP.is_interrupted() || !next.is_safe_point() => Some(next),
        outcome => settle_slowly(vm, outcome),
    }
}

#[inline(never)]
fn settle_slowly(vm: &mut Vm, outcome: Result<Ip>) -> Option<Ip> {
    match outcome {
        Ok(next) => {
            if vm.poll().is_ok() {
                Some(next)
            } else {
                vm.unwind(next)
            }
        }
        Err(_) => vm.unwind(vm.machine.ip),
    }
}

/// Defines a handler that hands the work to a function that ends as `step` does.
macro_rules! stepping_handler {
    ($(#[$attribute:meta])* fn $name:ident($vm:ident) $work:block) => {
        $(#[$attribute])*
        #[inline(never)]
        pub(super) unsafe fn $name(ip: Ip, frame: Frame, vm: &mut Vm) -> Stop {
            vm.machine.move_to(frame, ip);
            let $vm = &mut *vm;
            let outcome = $work;
            // SAFETY: as for any handler.
            unsafe { go_on(outcome, vm) }
        }
    };
}

/// # Safety
/// The outcome is that of a step.
#[inline(always)]
pub(super) unsafe fn go_on(outcome: Result<Ip>, vm: &mut Vm) -> Stop {
    let Some(next) = settle(vm, outcome) else { return Stop::Thrown };
    let Some(frame) = vm.machine.frame else { return Stop::Returned };
    // SAFETY: an instruction holds its own handler.
    #[cfg_attr(not(tail_calls), expect(unused_unsafe))]
    unsafe {
        go!(next, frame, vm)
    }
}

stepping_handler! {
    /// Runs any instruction, in full.
    fn slow(vm) { step(vm) }
}

stepping_handler! {
    fn record(vm) { jit(vm).record(vm) }
}

stepping_handler! {
    fn run_compiled(vm) { jit(vm).run(vm, vm.machine.ip.cache[0].get(), vm.machine.current_frame()) }
}

stepping_handler! {
    fn resume_compiled(vm) {
        let (address, frame) = vm.machine.resumption.expect("a frame has returned to compiled code");
        jit(vm).run(vm, address, frame)
    }
}

stepping_handler! {
    fn finish_operator(vm) {
        vm.machine.ip = vm.machine.operator;
        super::finish_operator(vm)
    }
}

stepping_handler! {
    fn report_hot(vm) {
        jit(vm).anchor_is_hot(vm);
        Ok(vm.machine.ip)
    }
}

#[inline(always)]
fn jit(vm: &Vm) -> &'static dyn super::Jit {
    vm.machine.jit.expect("only a JIT sets hooks")
}

unsafe fn count(ip: Ip, frame: Frame, vm: &mut Vm) -> Stop {
    // SAFETY: as for any handler.
    unsafe {
        let Some(left) = ip.cache[0].get().checked_sub(1) else { return report_hot(ip, frame, vm) };
        ip.cache[0].set(left);
        if ip.opcode == Opcode::Enter {
            return handlers::enter(ip, frame, vm);
        }
        go!(ip.next(), frame, vm)
    }
}

/// Takes the interrupt, between `ip` and `next`.
#[inline(never)]
pub(super) unsafe fn interrupted(ip: Ip, frame: Frame, vm: &mut Vm, next: Ip) -> Stop {
    vm.machine.move_to(frame, ip);
    // SAFETY: as for any handler.
    unsafe { go_on(Ok(next), vm) }
}

/// Frees a value whose last count `ip` has let go of, and goes on with `next`.
#[inline(never)]
pub(super) unsafe fn destroy_and_go(ip: Ip, frame: Frame, vm: &mut Vm, next: Ip, payload: u64, tag: Tag) -> Stop {
    // SAFETY: as promised, and as for any handler.
    unsafe {
        destroy(payload, tag);
        if HEAP.is_interrupted() {
            return interrupted(ip, frame, vm, next);
        }
        go!(next, frame, vm)
    }
}

pub(super) unsafe fn return_to_host(_: Ip, _: Frame, _: &mut Vm) -> Stop {
    Stop::Returned
}

pub(super) unsafe fn suspend(_: Ip, frame: Frame, vm: &mut Vm) -> Stop {
    if frame.link().return_to == super::frame::TO_HOST {
        return Stop::Suspended;
    }
    let next = vm.suspend_to_loop(frame);
    // SAFETY: as for any handler.
    unsafe { go_on(Ok(next), vm) }
}
