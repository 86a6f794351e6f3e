//! Byte strings, with a cached hash and room to grow.

use std::borrow::Borrow;
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::fmt::{self, Write};
use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::NonNull;

use super::short_bytes::{self, have_same_bytes};
use crate::heap::{HEAP, out_of_memory};

/// The bytes follow it.
#[repr(C)]
pub struct Header {
    count: Cell<u32>,
    /// Zero until it is needed.
    pub hash: Cell<u32>,
    pub length: usize,
    pub capacity: usize,
}

/// Set in every string's hash, and in no integer's.
pub const STRING_HASH_BIT: u32 = 1 << 31;

#[repr(transparent)]
pub struct Str(pub(super) NonNull<Header>);

#[repr(C)]
pub struct TinyString(Header, [u8; 8]);

/// A string for each byte, then the empty one. The table holds a count, so none is ever freed or changed.
#[repr(transparent)]
pub struct TinyStrings([TinyString; 257]);

// SAFETY: only the PHP thread makes values.
unsafe impl Sync for TinyStrings {}

pub static TINY_STRINGS: TinyStrings = {
    let mut table =
        [const { TinyString(Header { count: Cell::new(1), hash: Cell::new(0), length: 0, capacity: 0 }, [0; 8]) }; 257];
    let mut byte = 0;
    while byte < 256 {
        table[byte].0.length = 1;
        table[byte].1[0] = byte as u8;
        byte += 1;
    }
    TinyStrings(table)
};

/// A short string in static memory, which holds a count of its own. See [`literal!`](crate::literal).
#[repr(C)]
pub struct Literal(Header, [u8; 24]);

// SAFETY: only the PHP thread makes values.
unsafe impl Sync for Literal {}

impl Literal {
    pub const fn new(text: &str) -> Literal {
        let mut bytes = [0; 24];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        Literal(Header { count: Cell::new(1), hash: Cell::new(0), length: text.len(), capacity: 0 }, bytes)
    }

    #[inline(always)]
    pub fn get(&'static self) -> Str {
        Str::clone(&ManuallyDrop::new(Str(NonNull::from(self).cast())))
    }
}

/// A short `Str` that costs no allocation.
#[macro_export]
macro_rules! literal {
    ($text:expr) => {{
        static LITERAL: $crate::value::string::Literal = $crate::value::string::Literal::new($text);
        LITERAL.get()
    }};
}

thread_local! {
    static INTERNED: ManuallyDrop<RefCell<HashSet<Str, foldhash::fast::RandomState>>> = ManuallyDrop::default();
}

pub(crate) fn forget_interned() {
    INTERNED.with(|interned| drop(interned.take()));
}

/// Frees those that only the table holds, and returns how many are left.
pub(crate) fn forget_unused_interned() -> usize {
    INTERNED.with(|interned| {
        let mut interned = interned.borrow_mut();
        interned.retain(|string| string.count() > 1);
        interned.len()
    })
}

/// Differs from run to run, by address space randomization, so that nobody can prepare colliding keys. It is odd, and
/// positive as an int, so that dumps know it by sight.
#[inline(always)]
pub fn hash_seed() -> u64 {
    (&raw const TINY_STRINGS as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 1 | 1
}

#[inline]
pub(crate) fn hash_bytes(bytes: &[u8]) -> u32 {
    let mut hasher = foldhash::fast::FixedState::with_seed(hash_seed()).build_hasher();
    hasher.write(bytes);
    let hash = hasher.finish();
    (hash >> 32) as u32 ^ hash as u32 | STRING_HASH_BIT
}

impl Str {
    #[inline(always)]
    pub fn new(bytes: &[u8]) -> Str {
        match bytes {
            [] => Str::default(),
            [byte] => Str::byte(*byte),
            _ => {
                let mut string = Str::with_capacity(bytes.len());
                // SAFETY: the string is new, and has the room.
                unsafe { string.append_unchecked(bytes) };
                string
            }
        }
    }

    #[inline(always)]
    pub fn byte(byte: u8) -> Str {
        Str::tiny(byte.into())
    }

    #[inline(always)]
    fn tiny(index: usize) -> Str {
        Str::clone(&ManuallyDrop::new(Str(NonNull::from(&TINY_STRINGS.0[index]).cast())))
    }

    /// The one copy of these bytes, for names and literals: equal ones then compare by address. It lasts while it is held.
    pub fn intern(bytes: impl AsRef<[u8]>) -> Str {
        INTERNED.with(|interned| {
            let mut interned = interned.borrow_mut();
            interned.get(bytes.as_ref()).cloned().unwrap_or_else(|| {
                let string = Str::new(bytes.as_ref());
                string.hash_code();
                interned.insert(string.clone());
                string
            })
        })
    }

    pub fn is_interned(&self) -> bool {
        INTERNED.with(|interned| RefCell::borrow(interned).get(self).is_some_and(|found| found.0 == self.0))
    }

    #[inline(always)]
    pub fn with_capacity(capacity: usize) -> Str {
        let size = block_size(capacity);
        let header = HEAP.allocate(size).cast::<Header>();
        let capacity = size - size_of::<Header>();
        // SAFETY: the block is new and large enough.
        unsafe { header.write(Header { count: Cell::new(1), hash: Cell::new(0), length: 0, capacity }) };
        Str(header)
    }

    #[inline]
    pub fn concatenate(parts: &[&[u8]]) -> Str {
        let mut string = Str::with_capacity(parts.iter().map(|part| part.len()).sum());
        for part in parts {
            // SAFETY: the string is new, and has room for all the parts.
            unsafe { string.append_unchecked(part) };
        }
        string
    }

    pub fn filled(length: usize, byte: u8) -> Str {
        let mut string = Str::with_capacity(length);
        string.resize(length, byte);
        string
    }

    /// Formats a message. Strings shown in it through `Display` come out byte for byte, valid UTF-8 or not.
    pub fn message(arguments: fmt::Arguments<'_>) -> Str {
        let mut text = String::with_capacity(128);
        _ = text.write_fmt(arguments);
        if text.is_ascii() {
            return text.into();
        }
        let mut message = Str::with_capacity(text.len());
        for character in text.chars() {
            match u32::from(character).checked_sub(ESCAPED_BYTES) {
                Some(byte) => message.push(byte as u8),
                None => message.append(character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        message
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: we hold a count.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    fn data(&self) -> *mut u8 {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: that many bytes are set, and change only through the sole handle, borrowed mutably.
        unsafe { std::slice::from_raw_parts(self.data(), self.header().length) }
    }

    #[inline(always)]
    pub fn hash_code(&self) -> u32 {
        match self.header().hash.get() {
            0 => self.compute_hash(),
            hash => hash,
        }
    }

    #[inline(never)]
    fn compute_hash(&self) -> u32 {
        let hash = hash_bytes(self);
        self.header().hash.set(hash);
        hash
    }

    /// The same string, not a copy, if it has no capitals.
    pub fn lowercase(&self) -> Str {
        let mut lowercase = self.clone();
        if self.iter().any(u8::is_ascii_uppercase) {
            lowercase.bytes_mut().make_ascii_lowercase();
        }
        lowercase
    }

    /// Whether `additional` bytes can be appended in place.
    #[inline(always)]
    pub fn has_room(&self, additional: usize) -> bool {
        self.count() == 1 && self.header().capacity - self.len() >= additional
    }

    /// Makes this the sole handle of a string with room for `additional` more bytes.
    #[inline(always)]
    pub fn reserve(&mut self, additional: usize) {
        if !self.has_room(additional) {
            self.grow(additional);
        }
        self.header().hash.set(0);
    }

    #[inline(never)]
    fn grow(&mut self, additional: usize) {
        let needed = self.len().saturating_add(additional);
        if self.count() > 1 {
            let mut copy = Str::with_capacity(needed);
            // SAFETY: the copy is new and has the room.
            unsafe { copy.append_unchecked(self) };
            *self = copy;
            return;
        }
        let capacity = self.header().capacity;
        let spare = if capacity < 1 << 20 { capacity + 16 } else { capacity / 4 };
        let size = block_size(needed.max(capacity + spare));
        // SAFETY: we are the sole owner, and give the block's size.
        unsafe {
            self.0 = HEAP.resize(self.0.cast(), capacity + size_of::<Header>(), size).cast();
            self.0.as_mut().capacity = size - size_of::<Header>();
        }
    }

    /// # Safety
    /// `has_room(bytes.len())`, and no hash is cached.
    #[inline(always)]
    unsafe fn append_unchecked(&mut self, bytes: &[u8]) {
        // SAFETY: as promised.
        unsafe {
            let end = self.data().add(self.len());
            self.0.as_mut().length += bytes.len();
            short_bytes::copy(bytes, end);
        }
    }

    #[inline(always)]
    pub fn append(&mut self, bytes: &[u8]) {
        self.reserve(bytes.len());
        // SAFETY: just reserved.
        unsafe { self.append_unchecked(bytes) }
    }

    /// Appends three parts, with one check for room.
    #[inline(always)]
    pub fn append_three(&mut self, first: &[u8], second: &[u8], third: &[u8]) {
        let added = first.len() + second.len() + third.len();
        self.reserve(added);
        // SAFETY: just reserved.
        unsafe {
            let end = self.data().add(self.len());
            self.0.as_mut().length += added;
            short_bytes::copy(first, end);
            short_bytes::copy(second, end.add(first.len()));
            short_bytes::copy(third, end.add(first.len() + second.len()));
        }
    }

    /// Writes the digits in place. Copying them from a buffer would have to wait for each narrow store to land.
    #[inline(always)]
    pub fn append_unsigned(&mut self, mut number: u64) {
        let count = if number < 10 { 1 } else { number.ilog10() as usize + 1 };
        self.reserve(count);
        // SAFETY: just reserved, and the loop writes `count` bytes.
        unsafe {
            let first = self.data().add(self.len());
            self.0.as_mut().length += count;
            let mut end = first.add(count);
            while number >= 10_000 {
                let four = (number % 10_000) as usize;
                (end, number) = (end.sub(4), number / 10_000);
                end.cast::<[[u8; 2]; 2]>().write([DIGIT_PAIRS[four / 100], DIGIT_PAIRS[four % 100]]);
            }
            while number >= 10 {
                end = end.sub(2);
                end.cast::<[u8; 2]>().write(DIGIT_PAIRS[(number % 100) as usize]);
                number /= 100;
            }
            if end > first {
                first.write(b'0' + number as u8);
            }
        }
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.append(&[byte]);
    }

    /// Appends a copy of some of its own bytes.
    #[inline]
    pub fn append_within(&mut self, range: std::ops::Range<usize>) {
        self.reserve(range.len());
        let bytes = std::ptr::from_ref(&self[range]);
        // SAFETY: just reserved, so the bytes stay where they are.
        unsafe { self.append_unchecked(&*bytes) }
    }

    /// Cuts the string, or pads it with `byte`.
    pub fn resize(&mut self, length: usize, byte: u8) {
        let additional = length.saturating_sub(self.len());
        self.reserve(additional);
        // SAFETY: just reserved.
        unsafe {
            self.data().add(self.len()).write_bytes(byte, additional);
            self.0.as_mut().length = length;
        }
    }

    /// The bytes, copied first if they are shared.
    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.reserve(0);
        // SAFETY: we are now the sole owner.
        unsafe { std::slice::from_raw_parts_mut(self.data(), self.len()) }
    }
}

static DIGIT_PAIRS: [[u8; 2]; 100] = {
    let (mut pairs, mut number) = ([[0; 2]; 100], 0);
    while number < 100 {
        pairs[number as usize] = [b'0' + number / 10, b'0' + number % 10];
        number += 1;
    }
    pairs
};

#[inline(always)]
fn block_size(capacity: usize) -> usize {
    if capacity > isize::MAX as usize / 2 {
        out_of_memory(capacity);
    }
    (capacity + size_of::<Header>() + 7) & !7
}

/// # Safety
/// The string's count has reached zero.
#[inline(always)]
pub(super) unsafe fn free(header: NonNull<Header>) {
    // SAFETY: as promised.
    unsafe { HEAP.free(header.cast(), header.as_ref().capacity + size_of::<Header>()) }
}

/// The last 256 code points, which no text uses, stand in `Display` for bytes that are not UTF-8.
const ESCAPED_BYTES: u32 = 0x10_ff00;

/// Shows any bytes in a [`Str::message`].
pub struct Bytes<'a>(pub &'a [u8]);

impl fmt::Display for Bytes<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for chunk in self.0.utf8_chunks() {
            formatter.write_str(chunk.valid())?;
            let mut escaped =
                chunk.invalid().iter().filter_map(|&byte| char::from_u32(ESCAPED_BYTES + u32::from(byte)));
            escaped.try_for_each(|character| formatter.write_char(character))?;
        }
        Ok(())
    }
}

impl fmt::Display for Str {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Bytes(self).fmt(formatter)
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\"{}\"", self.escape_ascii())
    }
}

impl fmt::Write for Str {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.append(text.as_bytes());
        Ok(())
    }
}

impl Default for Str {
    #[inline(always)]
    fn default() -> Str {
        Str::tiny(256)
    }
}

impl Deref for Str {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl AsRef<[u8]> for Str {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Borrow<[u8]> for Str {
    fn borrow(&self) -> &[u8] {
        self
    }
}

impl Hash for Str {
    fn hash<State: Hasher>(&self, state: &mut State) {
        self.as_bytes().hash(state);
    }
}

impl PartialEq for Str {
    #[inline(always)]
    fn eq(&self, other: &Str) -> bool {
        self.0 == other.0 || (self.len() == other.len() && have_same_bytes(self, other))
    }
}

impl Eq for Str {}

impl PartialEq<str> for Str {
    fn eq(&self, other: &str) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl From<&[u8]> for Str {
    #[inline]
    fn from(bytes: &[u8]) -> Str {
        Str::new(bytes)
    }
}

impl From<Vec<u8>> for Str {
    fn from(bytes: Vec<u8>) -> Str {
        Str::new(&bytes)
    }
}

impl From<&str> for Str {
    fn from(text: &str) -> Str {
        Str::new(text.as_bytes())
    }
}

impl From<String> for Str {
    fn from(text: String) -> Str {
        Str::new(text.as_bytes())
    }
}
