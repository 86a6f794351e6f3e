//! A signal that comes each time that the program's thread has used some processor time.
//!
//! Its handler can trust no frame. It only notes where the processor is, and raises the VM's interrupt.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use spoor_vm::heap::HEAP;

use crate::backend::anatomy::Anatomy;

/// The kernel looks only at each of its own ticks, which may be further apart.
const INTERVAL: libc::timespec = libc::timespec { tv_sec: 0, tv_nsec: 1_000_000 };

/// While compiled code is in a call to a helper: which call that is, and the frame register. The first is else zero.
pub static HELPER_CALL: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

static ANATOMY: OnceLock<&'static Anatomy> = OnceLock::new();
/// The handler writes the tick only while none is pending, and it is read only while one is.
static IS_PENDING: AtomicBool = AtomicBool::new(false);
static TICK: [AtomicUsize; 4] = [const { AtomicUsize::new(0) }; 4];

pub struct Tick {
    pub address: usize,
    pub frame_register: usize,
    pub helper_call: usize,
    pub helper_frame: usize,
}

extern "C" fn handle(_signal: libc::c_int, _details: *mut libc::siginfo_t, context: &libc::ucontext_t) {
    if !IS_PENDING.load(Acquire) {
        let (address, frame) = ANATOMY.get().map_or((0, 0), |anatomy| (anatomy.interrupted_at)(context));
        let words = [address, frame, HELPER_CALL[0].load(Relaxed), HELPER_CALL[1].load(Relaxed)];
        TICK.iter().zip(words).for_each(|(cell, word)| cell.store(word, Relaxed));
        IS_PENDING.store(true, Release);
    }
    HEAP.interrupt();
}

/// For the calling thread, from now on.
pub fn start(anatomy: Option<&'static Anatomy>) -> io::Result<()> {
    anatomy.into_iter().for_each(|anatomy| _ = ANATOMY.set(anatomy));
    let check = |status: libc::c_int| if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
    // SAFETY: zeros are valid for both structures, and the handler touches nothing but atomics.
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
        let [address, frame_register, helper_call, helper_frame] = TICK.each_ref().map(|cell| cell.load(Relaxed));
        IS_PENDING.store(false, Release);
        Tick { address, frame_register, helper_call, helper_frame }
    })
}

pub fn read_clock(clock: libc::clockid_t) -> Duration {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only there.
    unsafe { libc::clock_gettime(clock, &mut now) };
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}
