//! PHP's array: an ordered map that is copied on write.
//!
//! Elements lie in insertion order, at positions. In a list an element's key is its position plus a base, and ints,
//! floats and bools are unboxed while they are all alike. Any other array is a hash, with a table of keys.

#![deny(unsafe_code)]

mod build;
mod iterate;
mod key;
#[allow(unsafe_code)]
pub mod key_table;
#[allow(unsafe_code)]
pub mod storage;
#[cfg(test)]
mod tests;

use std::cell::Cell;

pub use key::{INT_HASH_BLOCK_BITS, INT_HASH_MIXER, Key, KeyRef, canonical_int};
use key_table::KeyTable;
pub(super) use storage::free;
pub use storage::{Array, Elements, ElementsMut, Kind, MOST_ELEMENTS};
use storage::{Header, NO_FLOOR};

use crate::{Str, Value};

const LONGEST_RECORD_KEY: usize = 32;
const FEW_HOLES: u32 = 64;

impl Array {
    #[inline(always)]
    pub fn len(&self) -> usize {
        (self.header().length - self.header().holes) as usize
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn kind(&self) -> Kind {
        self.header().kind
    }

    /// The key of a list's first position.
    #[inline(always)]
    pub fn base(&self) -> u16 {
        self.header().base
    }

    #[inline]
    pub fn key_table(&self) -> Option<&KeyTable> {
        self.header().keys.as_ref()
    }

    /// Scratch space for the cycle collector.
    #[inline]
    pub fn mark(&self) -> &Cell<u32> {
        &self.header().mark
    }

    /// Whether each key is its position, with no holes: `elements` is then the whole story.
    #[inline(always)]
    pub fn is_dense(&self) -> bool {
        self.kind() != Kind::Hash && self.base() == 0 && self.header().holes == 0
    }

    /// As `array_is_list`.
    pub fn is_list(&self) -> bool {
        self.is_dense() || self.keys().zip(0..).all(|(key, index)| key == KeyRef::Int(index))
    }

    #[inline(always)]
    pub fn elements(&self) -> Elements<'_> {
        self.header().elements()
    }

    /// The elements, to change or permute in place. Holes must stay where they are.
    #[inline(always)]
    pub fn elements_mut(&mut self) -> ElementsMut<'_> {
        self.header_mut().elements_mut()
    }

    #[inline(never)]
    pub(crate) fn locate_int(&self, key: i64) -> usize {
        self.locate(KeyRef::Int(key))
    }

    #[inline(never)]
    pub(crate) fn locate_string(&self, key: &Str) -> usize {
        self.locate(KeyRef::String(key))
    }

    /// Where a key's element is, or a hole or a place past the end if it has none.
    #[inline(always)]
    pub fn locate(&self, key: KeyRef<'_>) -> usize {
        let header = self.header();
        match (&header.keys, key) {
            (None, KeyRef::Int(int)) => int.wrapping_sub(header.base.into()) as usize,
            (None, KeyRef::String(_)) => usize::MAX,
            (Some(keys), _) => keys.find(key, header.length).unwrap_or(usize::MAX),
        }
    }

    #[inline(always)]
    pub fn position<'key>(&self, key: impl Into<KeyRef<'key>>) -> Option<usize> {
        Some(self.locate(key.into())).filter(|&position| self.is_occupied(position))
    }

    #[inline]
    pub fn contains<'key>(&self, key: impl Into<KeyRef<'key>>) -> bool {
        self.position(key).is_some()
    }

    /// An element's value, through any reference.
    #[inline]
    pub fn get<'key>(&self, key: impl Into<KeyRef<'key>>) -> Option<Value> {
        Some(self.value_at(self.locate(key.into()))).filter(|value| !value.is_undefined())
    }

    pub fn get_named(&self, name: &str) -> Option<Value> {
        self.get(&Str::from(name))
    }

    /// Sets an element, and returns what it was. A reference there is replaced, not written through.
    #[inline]
    pub fn insert<'key>(&mut self, key: impl Into<KeyRef<'key>>, value: impl Into<Value>) -> Option<Value> {
        self.insert_value(key.into(), value.into())
    }

    fn insert_value(&mut self, key: KeyRef<'_>, value: Value) -> Option<Value> {
        self.insert_inline(key, value)
    }

    /// As `insert`, for the inner loops that build hashes.
    #[inline(always)]
    pub fn insert_inline(&mut self, key: KeyRef<'_>, value: Value) -> Option<Value> {
        if self.kind() == Kind::Hash {
            let header = self.header_mut();
            match header.keys.as_ref().and_then(|keys| keys.find(key, header.length)) {
                Some(position) if !header.peek(position).is_undefined() => {
                    return Some(header.replace(position, value));
                }
                _ => header.add_to_hash(key, value),
            }
            return None;
        }
        match self.position(key) {
            Some(position) => Some(self.replace_at(position, value)),
            None => {
                self.insert_new(key, value);
                None
            }
        }
    }

    pub fn insert_named(&mut self, name: &str, value: impl Into<Value>) {
        self.insert(&Str::from(name), value);
    }

    /// Adds an element, at the last position, whose key the array does not have.
    #[inline]
    pub fn insert_new(&mut self, key: KeyRef<'_>, value: Value) {
        self.insert_new_inline(key, value);
    }

    /// The same, for the inner loops that build arrays.
    #[inline(always)]
    pub fn insert_new_inline(&mut self, key: KeyRef<'_>, value: Value) {
        debug_assert!(!self.contains(key) && !value.is_undefined());
        let header = self.header_mut();
        if header.kind != Kind::Hash {
            if let KeyRef::Int(int) = key
                && !header.has_outgrown_list()
                && (int == header.key_past_end() && header.floor == NO_FLOOR || header.extend_list_to(int))
            {
                return header.push(value);
            }
            header.become_hash(key);
        }
        header.add_to_hash(key, value);
    }

    /// An element in place, added as null if it is missing. Boxes an unboxed list.
    pub fn entry<'key>(&mut self, key: impl Into<KeyRef<'key>>) -> &mut Value {
        let key = key.into();
        let position = self.position(key).unwrap_or_else(|| {
            self.insert_new(key, Value::NULL);
            self.end() - 1
        });
        self.slot_at(position)
    }

    /// The key that appending would use. There is none once the greatest integer is taken.
    #[inline]
    pub fn next_key(&self) -> Option<i64> {
        let header = self.header();
        match header.floor {
            NO_FLOOR if header.kind == Kind::Hash => Some(0),
            NO_FLOOR => Some(header.key_past_end()),
            i64::MAX if self.contains(i64::MAX) => None,
            floor => Some(floor),
        }
    }

    /// Appends, unless there is no next key, and says whether it did.
    #[inline(always)]
    pub fn push(&mut self, value: impl Into<Value>) -> bool {
        let header = self.header_mut();
        if header.kind != Kind::Hash && header.floor == NO_FLOOR && !header.has_outgrown_list() {
            header.push(value.into());
            return true;
        }
        self.push_by_key(value.into())
    }

    #[inline(never)]
    fn push_by_key(&mut self, value: Value) -> bool {
        self.next_key().map(|key| self.insert_new(KeyRef::Int(key), value)).is_some()
    }

    /// Whether a value of this tag can be appended with no copying, growth or change of kind.
    #[inline(always)]
    pub(crate) fn has_room_for(&self, tag: crate::Tag) -> bool {
        let header = self.header();
        let fits = header.kind as u8 == tag as u8 || header.kind == Kind::Mixed;
        self.count() == 1 && fits && header.length < header.capacity && header.floor == NO_FLOOR
    }

    pub fn reserve(&mut self, additional: usize) {
        self.header_mut().reserve(additional);
    }

    /// Removes an element, and returns it as it was stored.
    pub fn remove<'key>(&mut self, key: impl Into<KeyRef<'key>>) -> Option<Value> {
        let position = self.position(key)?;
        Some(self.header_mut().remove_at(position))
    }

    /// As `array_pop`: the last key is free for the next append, and the cursor is reset.
    #[inline]
    pub fn pop(&mut self) -> Option<Value> {
        let position = self.previous_position(self.end())?;
        let header = self.header_mut();
        (header.cursor, header.was_shortened) = (0, true);
        if header.kind != Kind::Hash && header.holes == 0 && header.floor == NO_FLOOR {
            return Some(header.pop().into_dereferenced());
        }
        let next_key = self.next_key().unwrap_or(i64::MAX);
        let freed = match self.key_at(position) {
            KeyRef::Int(int) if int.checked_add(1) == Some(next_key) => Some(int),
            _ => None,
        };
        let header = self.header_mut();
        let value = header.remove_at(position);
        if let Some(key) = freed {
            header.set_floor(key);
        }
        Some(value.into_dereferenced())
    }

    /// As `array_shift`: integer keys are renumbered, and the cursor is reset.
    pub fn shift(&mut self) -> Option<Value> {
        let position = self.next_position(0)?;
        if self.is_dense() {
            let header = self.header_mut();
            (header.cursor, header.floor, header.was_shortened) = (0, NO_FLOOR, true);
            return Some(header.shift().into_dereferenced());
        }
        let first = self.value_at(position);
        let mut rest = Array::with_capacity(self.len() - 1);
        rest.header_mut().was_shortened = true;
        self.entries().skip(1).for_each(|(key, value)| rest.merge(key, value));
        *self = rest.succeeding(self);
        Some(first)
    }

    /// Adds an element as `array_merge` does: a string key is kept, an integer one is not.
    #[inline]
    pub fn merge(&mut self, key: KeyRef<'_>, value: Value) {
        match key {
            KeyRef::Int(_) => drop(self.push(value)),
            KeyRef::String(_) => drop(self.insert_inline(key, value)),
        }
    }
}

impl Header {
    #[inline(always)]
    fn key_past_end(&self) -> i64 {
        i64::from(self.base) + i64::from(self.length)
    }

    /// Whether a list is about to grow though it is mostly holes, as a queue is that loses its elements to `unset`.
    #[inline(always)]
    fn has_outgrown_list(&self) -> bool {
        self.holes > FEW_HOLES && self.holes > self.length - self.length / 4 && self.length + FEW_HOLES > self.capacity
    }

    #[inline(always)]
    fn has_loops(&self) -> bool {
        self.loops.get() > 1
    }

    fn set_floor(&mut self, floor: i64) {
        self.floor = if self.kind == Kind::Hash || floor > self.key_past_end() { floor } else { NO_FLOOR };
    }

    /// Makes `key` that of the next position, if the array can stay a list that is not mostly holes.
    #[inline]
    fn extend_list_to(&mut self, key: i64) -> bool {
        if self.length == 0
            && let Ok(base) = u16::try_from(key)
        {
            let floor = self.floor.max(self.base.into());
            // Small first keys become holes in a boxed list, which would otherwise have a shape for each.
            self.base = if base <= 2 { base } else { self.base.min(base) };
            self.floor = floor;
        }
        let gap = key.wrapping_sub(self.key_past_end()) as u64;
        if gap > 0 {
            if gap > u64::from(self.length.saturating_sub(2 * self.holes)) + 8 {
                return false;
            }
            self.values_mut();
            (0..gap).for_each(|_| self.push(Value::UNDEFINED));
            self.holes += gap as u32;
        }
        if self.floor <= key + 1 {
            self.floor = NO_FLOOR;
        }
        true
    }

    #[inline(never)]
    fn become_hash(&mut self, next: KeyRef<'_>) {
        let keys = match next {
            KeyRef::String(key) if self.capacity == 0 && key.len() <= LONGEST_RECORD_KEY => {
                KeyTable::starting_with(key)
            }
            _ => KeyTable::with_capacity(self.capacity.max(self.length + 1) as usize),
        };
        for key in (self.base.into()..self.key_past_end()).map(KeyRef::Int) {
            keys.push(key, key.hash_code());
        }
        if self.key_past_end() > 0 || self.was_shortened {
            self.floor = self.floor.max(self.key_past_end());
        }
        self.values_mut();
        (self.kind, self.base, self.keys) = (Kind::Hash, 0, Some(keys));
    }

    #[inline(always)]
    fn add_to_hash(&mut self, key: KeyRef<'_>, value: Value) {
        if self.length == self.capacity
            && self.holes > self.length / 4
            && !std::mem::take(&mut self.pinned)
            && !self.has_loops()
        {
            self.close_holes();
        }
        if let KeyRef::Int(int) = key {
            self.floor = self.floor.max(int.saturating_add(1));
        }
        if let Some(keys) = &mut self.keys {
            keys.extend_prefix(self.length as usize, key);
        }
        self.push(value);
    }

    #[inline(never)]
    fn close_holes(&mut self) {
        let Some(old_keys) = self.keys.take() else { return };
        let keys = KeyTable::with_capacity(self.capacity as usize);
        let cursor = self.cursor as usize;
        let (mut length, mut new_cursor) = (0, 0);
        let values = self.values_mut();
        for (position, entry) in old_keys.entries()[..values.len()].iter().enumerate() {
            if !values[position].is_undefined() {
                keys.push(entry.key(), entry.hash);
                values.swap(length, position);
                length += 1;
                new_cursor += u32::from(position < cursor);
            }
        }
        (self.length, self.holes, self.cursor, self.keys) = (length as u32, 0, new_cursor, Some(keys));
    }

    fn remove_at(&mut self, position: usize) -> Value {
        let floor = if self.kind == Kind::Hash { self.floor } else { self.floor.max(self.key_past_end()) };
        if position + 1 < self.length as usize || self.pinned || self.has_loops() {
            self.holes += 1;
            return self.values_mut()[position].take();
        }
        let value = self.pop();
        while self.holes > 0 && self.peek(self.length as usize - 1).is_undefined() {
            self.pop();
            self.holes -= 1;
        }
        self.cursor = self.cursor.min(self.length);
        self.set_floor(floor);
        value
    }
}
