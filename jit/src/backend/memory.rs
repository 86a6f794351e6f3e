//! Memory for machine code. No page is ever writable and executable at once.

use std::io;

use memmap2::{MmapMut, MmapOptions};

/// Address space only; pages are touched as code comes.
const ARENA_BYTES: usize = 256 << 20;
const ALIGNMENT: usize = 64;

pub struct CodeMemory {
    arena: MmapMut,
    used: usize,
}

impl CodeMemory {
    pub fn new() -> io::Result<CodeMemory> {
        Ok(CodeMemory { arena: MmapOptions::new().len(ARENA_BYTES).no_reserve_swap().map_anon()?, used: 0 })
    }

    /// Copies in code that runs at any address, and returns where it is. It stays until the arena is dropped.
    pub fn install(&mut self, code: &[u8]) -> io::Result<usize> {
        let span = self.used..self.used + code.len();
        if span.end > self.arena.len() {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        self.protect(span.clone(), libc::PROT_READ | libc::PROT_WRITE)?;
        self.arena[span.clone()].copy_from_slice(code);
        self.protect(span.clone(), libc::PROT_READ | libc::PROT_EXEC)?;
        self.used = span.end.next_multiple_of(ALIGNMENT);
        Ok(self.arena.as_ptr() as usize + span.start)
    }

    fn protect(&mut self, span: std::ops::Range<usize>, protection: libc::c_int) -> io::Result<()> {
        // SAFETY: the pages are the arena's. Code in them is not running: its one thread is here.
        let status = unsafe {
            let start = span.start - span.start % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::mprotect(self.arena.as_mut_ptr().add(start).cast(), span.end - start, protection)
        };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}
