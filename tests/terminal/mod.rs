//! `spoor` on a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::pty::{Winsize, openpty};

/// The line editor turns bracketed paste on while it reads, and off when it has an input.
pub const EDITING: &str = "\x1b[?2004h";
pub const EDITED: &str = "\x1b[?2004l";
/// Only a test that fails waits this long.
const PATIENCE_MILLISECONDS: u32 = 180_000;

pub struct Terminal {
    child: Child,
    master: File,
    unread: Vec<u8>,
}

impl Terminal {
    pub fn start(arguments: &[&str], environment: &[(&str, &str)]) -> Terminal {
        let pair = openpty(&Winsize { ws_row: 50, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        for end in [&pair.master, &pair.slave] {
            fcntl(end, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC)).unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_spoor"));
        command.args(arguments).current_dir(env!("CARGO_TARGET_TMPDIR"));
        command.envs([("TERM", "xterm"), ("NO_COLOR", "1"), ("SPOOR_HISTORY", "")]).envs(environment.iter().copied());
        command.stdin(pair.slave.try_clone().unwrap()).stdout(pair.slave.try_clone().unwrap()).stderr(pair.slave);
        // SAFETY: both calls are signal-safe. They make the terminal the child's own, so that Ctrl-C signals it.
        unsafe {
            command.pre_exec(|| match libc::setsid() >= 0 && libc::ioctl(0, libc::TIOCSCTTY, 0) == 0 {
                true => Ok(()),
                false => Err(std::io::Error::last_os_error()),
            });
        }
        Terminal { child: command.spawn().unwrap(), master: pair.master.into(), unread: Vec::new() }
    }

    pub fn press(&mut self, keys: &str) {
        self.master.write_all(keys.as_bytes()).unwrap();
    }

    /// Gives what came before the text.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        loop {
            if let Some(start) = self.unread.windows(text.len()).position(|part| part == text.as_bytes()) {
                let consumed: Vec<u8> = self.unread.drain(..start + text.len()).collect();
                return String::from_utf8_lossy(&consumed[..start]).into_owned();
            }
            let patience = PollTimeout::try_from(PATIENCE_MILLISECONDS).unwrap();
            let is_ready = poll(&mut [PollFd::new(self.master.as_fd(), PollFlags::POLLIN)], patience) == Ok(1);
            let mut chunk = [0; 4096];
            let count = if is_ready { self.master.read(&mut chunk).unwrap_or(0) } else { 0 };
            assert!(count > 0, "no {text:?} in {:?}", String::from_utf8_lossy(&self.unread));
            self.unread.extend_from_slice(&chunk[..count]);
        }
    }

    /// The lines that are printed before the next prompt.
    #[track_caller]
    pub fn answer(&mut self) -> String {
        self.wait_for(EDITING).replace('\r', "").trim_end().to_owned()
    }

    #[track_caller]
    pub fn enter(&mut self, keys: &str) -> String {
        self.press(&format!("{keys}\r"));
        self.wait_for(EDITED);
        self.wait_for("\n");
        self.answer()
    }

    pub fn status(mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
