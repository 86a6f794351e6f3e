//! Memory for machine code. No page is ever writable and executable at once.

use std::io;
use std::ops::Range;

const ALIGNMENT: usize = 64;
/// More than the program takes.
const PROGRAM_BYTES: usize = 128 << 20;

pub struct CodeMemory {
    /// Address space only; pages are touched as code comes.
    arena: &'static mut [u8],
    /// The offsets that are free, in order.
    gaps: Vec<Range<usize>>,
}

impl CodeMemory {
    /// Asks for a place just below the program, from where a short distance reaches its functions and its data.
    pub fn new(bytes: usize) -> io::Result<CodeMemory> {
        let hint = (CodeMemory::new as *const () as usize).saturating_sub(bytes.saturating_add(PROGRAM_BYTES));
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a mapping that is not fixed overlaps nothing, and this one is the arena's alone until that is dropped.
        let arena = unsafe {
            match libc::mmap(hint as *mut _, bytes, libc::PROT_READ, flags, -1, 0) {
                libc::MAP_FAILED => return Err(io::Error::last_os_error()),
                start => std::slice::from_raw_parts_mut(start.cast(), bytes),
            }
        };
        Ok(CodeMemory { arena, gaps: std::iter::once(0..bytes).collect() })
    }

    pub fn has_room(&self, bytes: usize) -> bool {
        self.first_fit(bytes).is_some()
    }

    fn first_fit(&self, bytes: usize) -> Option<usize> {
        self.gaps.iter().position(|gap| gap.len() >= bytes.next_multiple_of(ALIGNMENT))
    }

    /// Copies in code, and returns where it is. The distances at these offsets are first made to hold from there.
    pub fn install(&mut self, code: &mut [u8], relocations: &[u32]) -> io::Result<usize> {
        let gap = self.first_fit(code.len()).ok_or(io::ErrorKind::OutOfMemory)?;
        let span = self.gaps[gap].start..self.gaps[gap].start + code.len();
        for &offset in relocations {
            let field = code[offset as usize..].first_chunk_mut().expect("a distance has four bytes");
            *field = i32::from_le_bytes(*field).wrapping_add((self.arena.len() - span.start) as i32).to_le_bytes();
        }
        self.protect(span.clone(), libc::PROT_READ | libc::PROT_WRITE)?;
        self.arena[span.clone()].copy_from_slice(code);
        self.protect(span.clone(), libc::PROT_READ | libc::PROT_EXEC)?;
        dynasmrt::cache_control::synchronize_icache(&self.arena[span.clone()]);
        dynasmrt::cache_control::prepare_for_execution(&self.arena[span.clone()]);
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

impl Drop for CodeMemory {
    fn drop(&mut self) {
        // SAFETY: the mapping is the arena's, and nothing borrows it.
        unsafe { libc::munmap(self.arena.as_mut_ptr().cast(), self.arena.len()) };
    }
}
