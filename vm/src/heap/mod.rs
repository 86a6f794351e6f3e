//! The heap of PHP values, and the interrupt flag that it raises.
//!
//! Small blocks come from one free list per size, which compiled code can pop inline; the rest come from `malloc`.
//! The state is a static, since `Drop` has no other way to it. So a process has one PHP thread: no value is `Send`, and
//! only the thread that owns the `Vm` may make one.

pub mod audit;

use std::cell::Cell;
use std::ops::Range;
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicBool, Ordering};

pub use audit::lasting;

pub const LARGEST_SMALL_BLOCK: usize = 512;
pub(crate) const GRANULE: usize = 8;
/// `malloc` has a quick cache only for blocks below these sizes, so we keep the last freed block of each.
const MEDIUM_BLOCKS: Range<usize> = 1024..32 * 1024;
const MEDIUM_GRANULE: usize = 128;
const PAGE: usize = 4096;
const CHUNK: usize = 256 * 1024;

#[repr(C)]
pub struct Heap {
    /// Polled by back edges, calls and slow paths: something wants the VM's attention.
    pub(crate) interrupt: AtomicBool,
    pub(crate) free_lists: [Cell<*mut u8>; LARGEST_SMALL_BLOCK / GRANULE + 1],
    chunk: Cell<*mut u8>,
    pages_left: Cell<usize>,
    used: Cell<usize>,
    peak: Cell<usize>,
    limit: Cell<usize>,
    /// The size of the request that crossed the limit.
    excess: Cell<Option<usize>>,
    spares: [Cell<*mut u8>; MEDIUM_BLOCKS.end / MEDIUM_GRANULE + 1],
}

// SAFETY: other threads touch only the atomic flag; see the module's note.
unsafe impl Sync for Heap {}

pub static HEAP: Heap = Heap {
    interrupt: AtomicBool::new(false),
    free_lists: [const { Cell::new(null_mut()) }; LARGEST_SMALL_BLOCK / GRANULE + 1],
    chunk: Cell::new(null_mut()),
    pages_left: Cell::new(0),
    used: Cell::new(0),
    peak: Cell::new(0),
    limit: Cell::new(usize::MAX),
    excess: Cell::new(None),
    spares: [const { Cell::new(null_mut()) }; MEDIUM_BLOCKS.end / MEDIUM_GRANULE + 1],
};

impl Heap {
    /// Keeps `malloc` from handing memory back to the kernel between two uses of it.
    pub(crate) fn tune(&self) {
        #[cfg(target_env = "gnu")]
        // SAFETY: `mallopt` only sets parameters.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
            libc::mallopt(libc::M_TOP_PAD, 4 << 20);
        }
    }

    #[inline(always)]
    pub fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    pub fn interrupt(&self) {
        self.interrupt.store(true, Ordering::Relaxed);
    }

    pub(crate) fn clear_interrupt(&self) {
        self.interrupt.store(false, Ordering::Relaxed);
    }

    /// Bytes in large blocks and in pages of small ones.
    pub fn used(&self) -> usize {
        self.used.get()
    }

    pub fn peak(&self) -> usize {
        self.peak.get()
    }

    pub fn reset_peak(&self) {
        self.peak.set(self.used.get());
    }

    pub fn limit(&self) -> usize {
        self.limit.get()
    }

    pub fn set_limit(&self, bytes: usize) {
        self.limit.set(bytes);
    }

    pub(crate) fn take_excess(&self) -> Option<usize> {
        self.excess.take()
    }

    /// Counts memory against the limit. Crossing it raises the interrupt, so that the caller need not fail.
    pub fn charge(&self, bytes: usize) {
        let used = self.used.get() + bytes;
        self.used.set(used);
        self.peak.set(self.peak.get().max(used));
        if used > self.limit.get() {
            self.excess.set(Some(bytes));
            self.interrupt();
        }
    }

    pub fn refund(&self, bytes: usize) {
        self.used.set(self.used.get() - bytes);
    }

    /// A block of `size` bytes, aligned to eight. `size` must not be zero.
    #[inline(always)]
    pub(crate) fn allocate(&self, size: usize) -> NonNull<u8> {
        if size > LARGEST_SMALL_BLOCK {
            return self.allocate_large(size);
        }
        let list = &self.free_lists[size.div_ceil(GRANULE)];
        let Some(block) = NonNull::new(list.get()) else { return self.refill(size) };
        // SAFETY: a free block starts with the address of the next.
        list.set(unsafe { block.cast::<*mut u8>().read() });
        block
    }

    /// # Safety
    /// `block` came from this heap with this `size`, and is not used again.
    #[inline(always)]
    pub(crate) unsafe fn free(&self, block: NonNull<u8>, size: usize) {
        // SAFETY: the block is ours again, and holds at least a pointer.
        unsafe {
            if size > LARGEST_SMALL_BLOCK {
                return self.free_large(block, size);
            }
            let list = &self.free_lists[size.div_ceil(GRANULE)];
            block.cast::<*mut u8>().write(list.replace(block.as_ptr()));
        }
    }

    /// # Safety
    /// As for `free`.
    pub(crate) unsafe fn resize(&self, block: NonNull<u8>, size: usize, new_size: usize) -> NonNull<u8> {
        // SAFETY: large blocks are `malloc`'s, and both blocks hold the bytes copied.
        unsafe {
            if size > LARGEST_SMALL_BLOCK && new_size > LARGEST_SMALL_BLOCK {
                self.refund(size);
                self.charge(new_size);
                return granted(libc::realloc(block.as_ptr().cast(), rounded(new_size)), new_size);
            }
            let moved = self.allocate(new_size);
            moved.copy_from_nonoverlapping(block, size.min(new_size));
            self.free(block, size);
            moved
        }
    }

    #[inline(never)]
    fn allocate_large(&self, size: usize) -> NonNull<u8> {
        self.charge(size);
        let spare = self.spare(size).and_then(|spare| NonNull::new(spare.take()));
        // SAFETY: any size may be asked for.
        spare.unwrap_or_else(|| granted(unsafe { libc::malloc(rounded(size)) }, size))
    }

    /// # Safety
    /// As for `free`.
    #[inline(never)]
    unsafe fn free_large(&self, block: NonNull<u8>, size: usize) {
        self.refund(size);
        let unwanted = self.spare(size).map_or(block.as_ptr(), |spare| spare.replace(block.as_ptr()));
        if !unwanted.is_null() {
            // SAFETY: large blocks are `malloc`'s.
            unsafe { libc::free(unwanted.cast()) }
        }
    }

    fn spare(&self, size: usize) -> Option<&Cell<*mut u8>> {
        MEDIUM_BLOCKS.contains(&size).then(|| &self.spares[size.div_ceil(MEDIUM_GRANULE)])
    }

    /// A page that is never freed: for a free list's blocks of some size, or for references.
    pub(crate) fn page(&self, block_size: Option<usize>) -> NonNull<[u8]> {
        if self.pages_left.get() == 0 {
            // SAFETY: any size may be asked for.
            self.chunk.set(granted(unsafe { libc::aligned_alloc(64, CHUNK) }, CHUNK).as_ptr());
            self.pages_left.set(CHUNK / PAGE);
        }
        self.charge(PAGE);
        self.pages_left.set(self.pages_left.get() - 1);
        let page = granted(self.chunk.replace(self.chunk.get().wrapping_add(PAGE)).cast(), PAGE);
        audit::note_page(page, block_size);
        NonNull::slice_from_raw_parts(page, PAGE)
    }

    #[cold]
    #[inline(never)]
    fn refill(&self, size: usize) -> NonNull<u8> {
        let size = size.next_multiple_of(GRANULE);
        let page = self.page(Some(size)).cast::<u8>();
        for index in (1..PAGE / size).rev() {
            // SAFETY: the block lies in the new page.
            unsafe { self.free(page.add(index * size), size) };
        }
        page
    }
}

/// Medium blocks that share a spare have one size.
fn rounded(size: usize) -> usize {
    if MEDIUM_BLOCKS.contains(&size) { size.next_multiple_of(MEDIUM_GRANULE) } else { size }
}

fn granted(block: *mut libc::c_void, size: usize) -> NonNull<u8> {
    NonNull::new(block.cast()).unwrap_or_else(|| out_of_memory(size))
}

#[cold]
pub(crate) fn out_of_memory(size: usize) -> ! {
    crate::output::flush_stdout();
    eprintln!("PHP Fatal error:  Out of memory (allocated {} bytes) (tried to allocate {size} bytes)", HEAP.used());
    std::process::exit(255)
}

/// Lets tests, which run on threads of their own, take turns at being the PHP thread.
#[cfg(test)]
pub(crate) fn take_turn() -> std::sync::MutexGuard<'static, ()> {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    TURN.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
