//! The keys of a hash, in order, apart from its values.
//!
//! Arrays share a table, each using a prefix of it: copies, and records built alike, store their keys once. A table
//! only grows at the end while it is shared, so any of its arrays may append to it. Removing an element leaves its key
//! here; if the key comes back, the newer entry is found first.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::KeyRef;
use crate::Str;
use crate::heap::{HEAP, lasting};
use crate::value::string::STRING_HASH_BIT;

/// The buckets lie before it and the entries after.
#[repr(C)]
pub struct Header {
    count: Cell<u32>,
    length: Cell<u32>,
    capacity: u32,
    pub(crate) mask: u32,
    /// How many entries it was made with, as a copy of another table.
    inherited: Cell<u32>,
    /// The last copy that was made for a record that went another way. The next such record may be going the same.
    branch: Cell<Option<KeyTable>>,
}

#[repr(C)]
pub struct Entry {
    /// An integer or a `Str`, as the hash tells.
    pub key: u64,
    pub hash: u32,
    next: u32,
}

const END: u32 = u32::MAX;
const RECENT_TABLES: usize = 256;
const RECORD_KEYS: usize = 8;
const MOST_RECORD_KEYS: usize = 32;

#[repr(transparent)]
pub struct KeyTable(NonNull<Header>);

impl Entry {
    #[inline(always)]
    fn has_string(&self, string: &Str) -> bool {
        matches!(self.key(), KeyRef::String(own) if Str::eq(own, string))
    }

    #[inline(always)]
    pub(super) fn key(&self) -> KeyRef<'_> {
        if self.hash & STRING_HASH_BIT == 0 {
            return KeyRef::Int(self.key as i64);
        }
        // SAFETY: the hash says that it is a string.
        KeyRef::String(unsafe { &*(&raw const self.key).cast::<Str>() })
    }
}

impl Drop for Entry {
    #[inline(always)]
    fn drop(&mut self) {
        if let KeyRef::String(string) = self.key() {
            // SAFETY: the entry holds a count.
            drop(unsafe { std::ptr::read(string) });
        }
    }
}

impl KeyTable {
    pub(super) fn with_capacity(capacity: usize) -> KeyTable {
        let capacity = capacity.max(4).next_power_of_two();
        let (bucket_bytes, size) = Self::layout(capacity);
        let block = HEAP.allocate(size);
        let mask = (bucket_bytes / size_of::<u32>() - 1) as u32;
        // SAFETY: the block is new, and of that layout.
        unsafe {
            block.write_bytes(0xff, bucket_bytes);
            let header = block.add(bucket_bytes).cast::<Header>();
            let (count, length, branch) = (Cell::new(1), Cell::new(0), Cell::new(None));
            header.write(Header { count, length, capacity: capacity as u32, mask, inherited: Cell::new(0), branch });
            KeyTable(header)
        }
    }

    /// A table whose first key this is. Records that are built key by key share one too, if they start alike.
    pub(super) fn starting_with(key: &Str) -> KeyTable {
        thread_local! {
            static RECENT: &'static [Cell<Option<KeyTable>>] = lasting([const { Cell::new(None) }; RECENT_TABLES]);
        }
        let (recent, hash) = (RECENT.with(|recent| *recent), key.hash_code());
        let (cell, key) = (&recent[hash as usize % RECENT_TABLES], KeyRef::String(key));
        let table = cell.take().filter(|table| table.entries()[0].key() == key).unwrap_or_else(|| {
            let table = KeyTable::with_capacity(RECORD_KEYS);
            table.push(key, hash);
            table
        });
        cell.set(Some(table.clone()));
        table
    }

    fn layout(capacity: usize) -> (usize, usize) {
        // While a table fits the cache, what a search costs is the mispredicted step along a chain.
        let buckets_per_entry = if (32..=4096).contains(&capacity) { 8 } else { 2 };
        let bucket_bytes = buckets_per_entry * capacity * size_of::<u32>();
        (bucket_bytes, bucket_bytes + size_of::<Header>() + capacity * size_of::<Entry>())
    }

    pub fn address(&self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: we hold a count.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    fn bucket(&self, hash: u32) -> &Cell<u32> {
        // SAFETY: the mask keeps it among the buckets.
        unsafe { self.0.cast().sub((hash & self.header().mask) as usize + 1).as_ref() }
    }

    #[inline(always)]
    fn entry_pointer(&self, position: usize) -> *mut Entry {
        self.0.as_ptr().wrapping_add(1).cast::<Entry>().wrapping_add(position)
    }

    #[inline(always)]
    pub(super) fn entries(&self) -> &[Entry] {
        // SAFETY: that many are set, and are removed only through the sole handle, borrowed mutably.
        unsafe { std::slice::from_raw_parts(self.entry_pointer(0), self.header().length.get() as usize) }
    }

    /// The last position of a key among the first `length`.
    #[inline(always)]
    pub(super) fn find(&self, key: KeyRef<'_>, length: u32) -> Option<usize> {
        let hash = key.hash_code();
        let mut position = self.bucket(hash).get();
        while position != END {
            // SAFETY: chains hold only positions that are set.
            let entry = unsafe { &*self.entry_pointer(position as usize) };
            let matches = match key {
                KeyRef::Int(int) => entry.key == int as u64 && entry.hash == hash,
                KeyRef::String(string) => entry.hash == hash && entry.has_string(string),
            };
            if matches && position < length {
                return Some(position as usize);
            }
            position = entry.next;
        }
        None
    }

    /// Makes `key` the one that follows the first `length`, in this table if it can be, or else in a new one.
    #[inline(always)]
    pub(super) fn extend_prefix(&mut self, length: usize, key: KeyRef<'_>) {
        if length != self.entries().len() || length == self.header().capacity as usize {
            if self.entries().get(length).is_some_and(|entry| entry.key() == key) {
                return;
            }
            return self.branch_off(length, key);
        }
        self.push(key, key.hash_code());
    }

    #[inline(never)]
    fn branch_off(&mut self, length: usize, key: KeyRef<'_>) {
        let (header, branch) = (self.header(), self.header().branch.take());
        if header.count.get() == 1 && length < header.capacity as usize {
            self.truncate(length);
            return self.push(key, key.hash_code());
        }
        let goes_alike = |branch: &KeyTable| {
            branch.header().inherited.get() as usize == length && branch.entries()[length].key() == key
        };
        let table = branch.filter(goes_alike).unwrap_or_else(|| {
            let table = KeyTable::with_capacity(length + 1);
            self.entries()[..length].iter().for_each(|entry| table.push(entry.key(), entry.hash));
            table.push(key, key.hash_code());
            table.header().inherited.set(length as u32);
            table
        });
        // Each branch starts later than the one that it is of, so they nest only so deep.
        if (header.inherited.get() as usize + 1..MOST_RECORD_KEYS).contains(&length) {
            header.branch.set(Some(table.clone()));
        }
        *self = table;
    }

    fn truncate(&mut self, length: usize) {
        for position in (length..self.entries().len()).rev() {
            self.header().length.set(position as u32);
            // SAFETY: the table is ours alone, and no longer lists the entry.
            let entry = unsafe { self.entry_pointer(position).read() };
            self.bucket(entry.hash).set(entry.next);
        }
    }

    #[inline(always)]
    pub(super) fn push(&self, key: KeyRef<'_>, hash: u32) {
        let position = self.header().length.get();
        assert!(position < self.header().capacity);
        let key = match key {
            KeyRef::Int(int) => int as u64,
            KeyRef::String(string) => ManuallyDrop::new(string.clone()).address() as u64,
        };
        let entry = Entry { key, hash, next: self.bucket(hash).replace(position) };
        // SAFETY: there is room, past every entry that is borrowed.
        unsafe { self.entry_pointer(position as usize).write(entry) };
        self.header().length.set(position + 1);
    }
}

/// Distinct strings.
pub struct StringSet(KeyTable);

impl StringSet {
    #[inline]
    pub fn with_capacity(capacity: usize) -> StringSet {
        StringSet(KeyTable::with_capacity(capacity))
    }

    /// Says whether the string is new.
    #[inline(always)]
    pub fn insert(&mut self, string: &Str) -> bool {
        let is_new = self.0.find(KeyRef::String(string), u32::MAX).is_none();
        if is_new {
            self.0.extend_prefix(self.0.entries().len(), KeyRef::String(string));
        }
        is_new
    }
}

impl Clone for KeyTable {
    #[inline(always)]
    fn clone(&self) -> KeyTable {
        self.header().count.set(self.header().count.get() + 1);
        KeyTable(self.0)
    }
}

impl Drop for KeyTable {
    #[inline]
    fn drop(&mut self) {
        self.header().count.set(self.header().count.get() - 1);
        if self.header().count.get() > 0 {
            return;
        }
        let (bucket_bytes, size) = Self::layout(self.header().capacity as usize);
        // SAFETY: that was the last count.
        unsafe {
            std::ptr::slice_from_raw_parts_mut(self.entry_pointer(0), self.entries().len()).drop_in_place();
            drop(self.header().branch.take());
            HEAP.free(self.0.cast::<u8>().sub(bucket_bytes), size);
        }
    }
}
