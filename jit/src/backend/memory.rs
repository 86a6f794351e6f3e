//! Memory for machine code. No page is ever writable and executable at once.

use std::io;
use std::ops::Range;

use memmap2::{MmapMut, MmapOptions};

const ALIGNMENT: usize = 64;

pub struct CodeMemory {
    /// Address space only; pages are touched as code comes.
    arena: MmapMut,
    /// The offsets that are free, in order.
    gaps: Vec<Range<usize>>,
}

impl CodeMemory {
    pub fn new(bytes: usize) -> io::Result<CodeMemory> {
        let arena = MmapOptions::new().len(bytes).no_reserve_swap().map_anon()?;
        Ok(CodeMemory { arena, gaps: std::iter::once(0..bytes).collect() })
    }

    pub fn has_room(&self, bytes: usize) -> bool {
        self.first_fit(bytes).is_some()
    }

    fn first_fit(&self, bytes: usize) -> Option<usize> {
        self.gaps.iter().position(|gap| gap.len() >= bytes.next_multiple_of(ALIGNMENT))
    }

    /// Copies in code that runs at any address, and returns where it is.
    pub fn install(&mut self, code: &[u8]) -> io::Result<usize> {
        let gap = self.first_fit(code.len()).ok_or(io::ErrorKind::OutOfMemory)?;
        let span = self.gaps[gap].start..self.gaps[gap].start + code.len();
        self.protect(span.clone(), libc::PROT_READ | libc::PROT_WRITE)?;
        self.arena[span.clone()].copy_from_slice(code);
        self.protect(span.clone(), libc::PROT_READ | libc::PROT_EXEC)?;
        self.gaps[gap].start = span.end.next_multiple_of(ALIGNMENT);
        Ok(self.arena.as_ptr() as usize + span.start)
    }

    /// Takes back the addresses of code that will never run again.
    pub fn free(&mut self, spans: impl Iterator<Item = Range<usize>>) {
        let base = self.arena.as_ptr() as usize;
        self.gaps.extend(spans.map(|span| span.start - base..(span.end - base).next_multiple_of(ALIGNMENT)));
        self.gaps.sort_unstable_by_key(|gap| (gap.start, gap.end));
        self.gaps.dedup_by(|next, gap| {
            let touches = gap.end == next.start;
            gap.end = if touches { next.end } else { gap.end };
            touches
        });
    }

    fn protect(&mut self, span: Range<usize>, protection: libc::c_int) -> io::Result<()> {
        // SAFETY: the pages are the arena's. Code in them is not running: its one thread is here.
        let status = unsafe {
            let start = span.start - span.start % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::mprotect(self.arena.as_mut_ptr().add(start).cast(), span.end - start, protection)
        };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}
