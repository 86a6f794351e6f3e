//! The few system calls that the standard library has no safe form of.

use std::ffi::{CStr, OsStr};
use std::io;
use std::os::fd::RawFd;
use std::time::Duration;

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
