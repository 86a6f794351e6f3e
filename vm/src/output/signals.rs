//! Lets waiting output out before a signal ends the process.
//!
//! If the signal finds standard output locked, whoever holds the lock obeys it afterwards. An alarm ends the wait for a
//! reader that has stalled.

use std::sync::atomic::{AtomicI32, Ordering};

use libc::c_int;

use super::stdout::try_to_flush;

const FATAL: [c_int; 7] =
    [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGUSR1, libc::SIGUSR2, libc::SIGXCPU];
const PATIENCE_SECONDS: u32 = 1;

static PENDING: AtomicI32 = AtomicI32::new(0);

/// Leaves alone the signals that are ignored, as under `nohup`.
pub(super) fn intercept() {
    for signal in FATAL {
        // SAFETY: zeros are a valid `sigaction`, which the first call only fills in. The handler is signal-safe.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            if libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_DFL {
                libc::signal(signal, receive as *const () as libc::sighandler_t);
            }
        }
    }
}

#[inline]
pub(super) fn obey_pending() {
    if PENDING.load(Ordering::SeqCst) != 0 && try_to_flush() {
        die(0);
    }
}

extern "C" fn receive(signal: c_int) {
    if PENDING.compare_exchange(0, signal, Ordering::SeqCst, Ordering::SeqCst).is_ok() {
        // SAFETY: both calls are signal-safe, and so is the handler.
        unsafe {
            libc::signal(libc::SIGALRM, die as *const () as libc::sighandler_t);
            libc::alarm(PATIENCE_SECONDS);
        }
    }
    obey_pending();
}

/// Ends the process as the pending signal would have.
extern "C" fn die(_alarm: c_int) {
    let signal = PENDING.load(Ordering::SeqCst);
    // SAFETY: the calls are signal-safe, and zeros are a valid set.
    unsafe {
        let mut blocked: libc::sigset_t = std::mem::zeroed();
        libc::sigaddset(&mut blocked, signal);
        libc::signal(signal, libc::SIG_DFL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &blocked, std::ptr::null_mut());
        libc::raise(signal);
    }
}
