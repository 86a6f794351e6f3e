//! Entering compiled code from a running frame, and getting back.
//!
//! Code is entered with every value in its slot, and loads what it needs. It ends in one of two ways. Where it has planned
//! to, it stores all that it holds and leaves with a word. Where a guess fails, it exits through a [`Snapshot`].

mod snapshot;

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub use snapshot::{Blueprint, FrameKind, InlinedFrame, Reason, SavedSlot, Snapshot, Source, SunkValue};
use spoor_vm::bytecode::CALLEE_SLOT;
use spoor_vm::interp::{Frame, Ip};
use spoor_vm::{Result, Vm};

use crate::backend::{NativeFrame, Trampoline};
use crate::trace::Tracer;

/// The words that code leaves with, other than the address of an instruction to go on with in the VM's frame.
pub mod word {
    /// A step has failed, and the VM is where it did.
    pub const THROWN: usize = 0;
    /// The frame in the frame register has been freed, and its result is in its callee slot.
    pub const RETURNED: usize = 1;
    /// The frame in the frame register has been called, and its function has no compiled code.
    pub const CALLED: usize = 2;
    /// The VM has been restored from a snapshot.
    pub const EXITED: usize = 3;
}

pub enum Outcome {
    Left(Result<Ip>),
    /// By the exit site of this number, in the region of this frame.
    Exited(usize, Frame),
}

thread_local! {
    /// The exit handler's only way to the tracer; and the site that it last handled.
    static TRACER: Cell<Option<NonNull<Tracer>>> = const { Cell::new(None) };
    static LAST_SITE: Cell<usize> = const { Cell::new(0) };
}

/// For the profiler: an address just above the frame of the innermost trampoline, or zero if there is none.
pub static STACK_AT_ENTRY: AtomicUsize = AtomicUsize::new(0);

/// Runs the compiled code at an address that `tracer` has handed out.
#[inline]
pub fn enter(tracer: &Tracer, vm: &mut Vm, trampoline: usize, address: usize, frame: Frame) -> Outcome {
    TRACER.set(Some(tracer.into()));
    let outer = STACK_AT_ENTRY.load(Relaxed);
    STACK_AT_ENTRY.store(&raw const outer as usize, Relaxed);
    // The code reaches the VM by its address, so the compiler must assume that it changes.
    std::hint::black_box(&raw mut *vm);
    // SAFETY: the trampoline is never freed; the other code is for this frame's function, and stays while the frame does.
    let (word, frame) = unsafe {
        let handover = std::mem::transmute::<usize, Trampoline>(trampoline)(address, frame.address());
        (handover.word, Frame::from_address(handover.frame))
    };
    STACK_AT_ENTRY.store(outer, Relaxed);
    Outcome::Left(match word {
        word::EXITED => return Outcome::Exited(LAST_SITE.get(), frame),
        word::THROWN => vm.keep_throwing(),
        word::RETURNED => {
            let link = frame.link();
            (vm.machine.frame, vm.machine.ip) = (link.caller, link.caller_ip);
            Ok(vm.resume_caller(frame, link.return_to, frame.take(CALLEE_SLOT)))
        }
        word::CALLED => {
            vm.machine.frame = Some(frame);
            Ok(frame.function().linked(vm))
        }
        _ => {
            // SAFETY: any other word is an instruction's address.
            vm.machine.ip = unsafe { Ip::from_address(word) };
            Ok(vm.machine.ip)
        }
    })
}

/// # Safety
/// Only compiled code calls it, at that site, with its frame.
pub unsafe extern "C" fn handle_exit(frame: usize, native: &NativeFrame, site: usize) -> usize {
    // SAFETY: `enter` has set the tracer, which is borrowed for as long as the code runs; the rest is as promised.
    unsafe {
        let tracer = TRACER.get().expect("compiled code is running").as_ref();
        tracer.with_exit(site, |snapshot, locations| snapshot.restore(Frame::from_address(frame), native, locations));
    }
    LAST_SITE.set(site);
    word::EXITED
}
