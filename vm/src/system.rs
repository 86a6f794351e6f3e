//! The few system calls that the standard library has no safe form of.

use std::ffi::{CStr, OsStr};
use std::io;
use std::os::fd::RawFd;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

static IS_CANCELLED: AtomicBool = AtomicBool::new(false);

/// Has Ctrl-C cancel the running code, and end any wait of its, rather than end the process.
pub fn cancel_on_ctrl_c() {
    extern "C" fn cancel(_signal: libc::c_int) {
        IS_CANCELLED.store(true, Ordering::SeqCst);
        crate::heap::HEAP.interrupt();
    }
    // SAFETY: zeros are a valid `sigaction`, and the handler only stores to atomics.
    unsafe {
        let action = libc::sigaction { sa_sigaction: cancel as *const () as libc::sighandler_t, ..std::mem::zeroed() };
        libc::sigaction(libc::SIGINT, &action, std::ptr::null_mut());
    }
}

/// Whether a wait that a signal has interrupted should be given up.
pub fn is_cancelled() -> bool {
    IS_CANCELLED.load(Ordering::SeqCst)
}

pub(crate) fn take_cancellation() -> bool {
    is_cancelled() && IS_CANCELLED.swap(false, Ordering::SeqCst)
}

/// Waits that long, unless it is cancelled.
pub fn sleep(duration: Duration) {
    let seconds = duration.as_secs().try_into().unwrap_or(libc::time_t::MAX);
    let mut left = libc::timespec { tv_sec: seconds, tv_nsec: duration.subsec_nanos().into() };
    // SAFETY: it reads and writes only `left`. With a valid time, only a signal makes it fail.
    while !is_cancelled() && unsafe { libc::nanosleep(&raw const left, &raw mut left) } != 0 {}
}

/// Writes with no buffer in between, and waits for a descriptor that does not block.
pub(crate) fn write_all(descriptor: RawFd, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        // SAFETY: the pointer and length are those of a slice.
        let written = unsafe { libc::write(descriptor, bytes.as_ptr().cast(), bytes.len()) };
        if let Ok(written) = usize::try_from(written) {
            bytes = &bytes[written..];
            continue;
        }
        let error = io::Error::last_os_error();
        if !matches!(error.kind(), io::ErrorKind::Interrupted | io::ErrorKind::WouldBlock) {
            return Err(error);
        }
        // SAFETY: it is given one valid entry.
        unsafe { libc::poll(&mut libc::pollfd { fd: descriptor, events: libc::POLLOUT, revents: 0 }, 1, -1) };
    }
    Ok(())
}

/// The processor time that the process has used.
pub(crate) fn processor_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The system's name, the host's, the release, the version and the machine.
pub fn uname() -> [Vec<u8>; 5] {
    // SAFETY: the structure is all bytes, and `uname` ends each field with a null.
    unsafe {
        let mut names: libc::utsname = std::mem::zeroed();
        libc::uname(&mut names);
        [names.sysname, names.nodename, names.release, names.version, names.machine]
            .map(|field| CStr::from_ptr(field.as_ptr()).to_bytes().to_vec())
    }
}

/// The value of a variable. A null byte ends the name.
pub fn environment_variable(name: &[u8]) -> Option<crate::Str> {
    let name = crate::Str::concatenate(&[name, b"\0"]);
    // SAFETY: both are C strings, and only the PHP thread changes the environment.
    unsafe {
        NonNull::new(libc::getenv(name.as_ptr().cast())).map(|value| CStr::from_ptr(value.as_ptr()).to_bytes().into())
    }
}

/// Before `main`, Rust puts a writable `/dev/null` in the place of a closed standard output, which would swallow what is
/// written. This runs sooner, and puts one there that refuses it.
#[used]
#[unsafe(link_section = ".init_array")]
static KEEP_STDOUT_CLOSED: extern "C" fn() = {
    extern "C" fn keep_closed() {
        // SAFETY: these calls touch only descriptors that nothing owns.
        unsafe {
            if libc::fcntl(libc::STDOUT_FILENO, libc::F_GETFD) == -1 {
                libc::dup2(libc::open(c"/dev/null".as_ptr(), libc::O_RDONLY), libc::STDOUT_FILENO);
            }
        }
    }
    keep_closed
};

/// Sets or removes a variable. The name is not empty and has no `=`, and neither part has a null byte.
pub fn set_environment(_php_thread: &mut crate::Vm, name: &OsStr, value: Option<&OsStr>) {
    // SAFETY: the other threads, which flush output and watch the clock, never read the environment.
    unsafe {
        match value {
            Some(value) => std::env::set_var(name, value),
            None => std::env::remove_var(name),
        }
    }
}

/// The text of `strerror`, without the number that Rust adds.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

/// Runs an action with no signals delivered. A thread that it starts never gets any, so they all go to the PHP thread.
pub fn with_signals_blocked<Outcome>(action: impl FnOnce() -> Outcome) -> Outcome {
    let (mut all, mut before) = (std::mem::MaybeUninit::uninit(), std::mem::MaybeUninit::uninit());
    // SAFETY: each set is filled before it is read.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
        let outcome = action();
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), std::ptr::null_mut());
        outcome
    }
}
