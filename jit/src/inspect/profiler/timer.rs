//! A signal that comes each time that the program's thread has used some processor time.
//!
//! Its handler can trust no frame. It only notes where the processor is, and raises the VM's interrupt.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use spoor_vm::heap::HEAP;

use crate::backend::anatomy::Anatomy;
use crate::osr::STACK_AT_ENTRY;

/// The kernel looks only at each of its own ticks, which may be further apart.
const INTERVAL: libc::timespec = libc::timespec { tv_sec: 0, tv_nsec: 1_000_000 };

/// How much of the native stack below the trampoline's frame is kept. A helper's return address lies within it.
const STACK_WORDS: usize = 192;

/// With the process's memory as a file, which is a way to read the stack that cannot fault.
static HOST: OnceLock<(&'static Anatomy, Option<File>)> = OnceLock::new();
/// The handler writes the tick only while none is pending, and it is read only while one is.
static IS_PENDING: AtomicBool = AtomicBool::new(false);
static REGISTERS: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];
static STACK: [AtomicUsize; STACK_WORDS] = [const { AtomicUsize::new(0) }; STACK_WORDS];

pub struct Tick {
    pub address: usize,
    pub frame_register: usize,
    /// By rising address. All zero unless compiled code was running, or had called something.
    pub stack: [usize; STACK_WORDS],
}

extern "C" fn handle(_signal: libc::c_int, _details: *mut libc::siginfo_t, context: &libc::ucontext_t) {
    if let Some((anatomy, memory)) = HOST.get().filter(|_| !IS_PENDING.load(Acquire)) {
        let registers: [usize; 2] = (anatomy.interrupted_at)(context).into();
        REGISTERS.iter().zip(registers).for_each(|(cell, word)| cell.store(word, Relaxed));
        let mut words = [[0; size_of::<usize>()]; STACK_WORDS];
        let start = STACK_AT_ENTRY.load(Relaxed).checked_sub(anatomy.frame_bytes as usize + size_of_val(&words));
        if let Some((memory, start)) = memory.as_ref().zip(start) {
            // SAFETY: the place is this thread's. The code that was interrupted may be about to read it.
            let error = unsafe { *libc::__errno_location() };
            _ = memory.read_at(words.as_flattened_mut(), start as u64);
            // SAFETY: the same.
            unsafe { *libc::__errno_location() = error };
        }
        STACK.iter().zip(words).for_each(|(cell, word)| cell.store(usize::from_ne_bytes(word), Relaxed));
    }
    IS_PENDING.store(true, Release);
    HEAP.interrupt();
}

/// For the calling thread, from now on.
pub fn start(anatomy: Option<&'static Anatomy>) -> io::Result<()> {
    anatomy.into_iter().for_each(|anatomy| _ = HOST.set((anatomy, File::open("/proc/self/mem").ok())));
    let check = |status: libc::c_int| if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
    // SAFETY: zeros are valid for both structures, and the handler only uses atomics and reads a file.
    unsafe {
        let (mut action, mut event): (libc::sigaction, libc::sigevent) = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (handle as *const () as usize, libc::SA_SIGINFO | libc::SA_RESTART);
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, libc::SIGPROF);
        event.sigev_notify_thread_id = libc::gettid();
        let (mut timer, schedule) =
            (std::ptr::null_mut(), libc::itimerspec { it_interval: INTERVAL, it_value: INTERVAL });
        check(libc::sigaction(libc::SIGPROF, &action, std::ptr::null_mut()))?;
        check(libc::timer_create(libc::CLOCK_THREAD_CPUTIME_ID, &mut event, &mut timer))?;
        check(libc::timer_settime(timer, 0, &schedule, std::ptr::null_mut()))
    }
}

/// The first since the last was taken.
pub fn take_tick() -> Option<Tick> {
    IS_PENDING.load(Acquire).then(|| {
        let [address, frame_register] = REGISTERS.each_ref().map(|cell| cell.load(Relaxed));
        let stack = STACK.each_ref().map(|cell| cell.load(Relaxed));
        IS_PENDING.store(false, Release);
        Tick { address, frame_register, stack }
    })
}

pub fn read_clock(clock: libc::clockid_t) -> Duration {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only there.
    unsafe { libc::clock_gettime(clock, &mut now) };
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}
