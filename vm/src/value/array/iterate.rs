//! Walking an array by position.

use std::mem::ManuallyDrop;

use super::{Array, Elements, KeyRef};
use crate::{Str, Value};

impl Array {
    /// The position past the last.
    #[inline(always)]
    pub fn end(&self) -> usize {
        self.header().length as usize
    }

    #[inline(always)]
    pub fn is_occupied(&self, position: usize) -> bool {
        !self.header().peek(position).is_undefined()
    }

    /// The first element's position at or after `from`.
    #[inline(always)]
    pub fn next_position(&self, from: usize) -> Option<usize> {
        (from..self.end()).find(|&position| self.is_occupied(position))
    }

    /// The last element's position before `before`.
    #[inline]
    pub fn previous_position(&self, before: usize) -> Option<usize> {
        (0..before.min(self.end())).rfind(|&position| self.is_occupied(position))
    }

    #[inline(always)]
    pub fn key_at(&self, position: usize) -> KeyRef<'_> {
        match &self.header().keys {
            None => KeyRef::Int(position as i64 + i64::from(self.base())),
            Some(keys) => keys.entries()[position].key(),
        }
    }

    /// Whether a position is in use by this very string, which a site that remembers the position asks first.
    #[inline(always)]
    pub(crate) fn has_key_at(&self, position: usize, key: &Str) -> bool {
        let entry = self.key_table().and_then(|keys| keys.entries().get(position));
        entry.is_some_and(|entry| matches!(entry.key(), KeyRef::String(found) if found.address() == key.address()))
    }

    /// The element as it is stored, with no count: valid until the array changes.
    #[inline(always)]
    pub fn peek(&self, position: usize) -> ManuallyDrop<Value> {
        self.header().peek(position)
    }

    /// An element's value, through any reference. Undefined in a hole and past the end.
    #[inline(always)]
    pub fn value_at(&self, position: usize) -> Value {
        self.peek(position).dereferenced()
    }

    /// An element as another array should get it: still a reference, if something shares that.
    #[inline(always)]
    pub fn element_at(&self, position: usize) -> Value {
        self.peek(position).copied_as_element()
    }

    /// Where a boxed array's elements are.
    #[inline(always)]
    pub(crate) fn values_pointer(&self) -> *mut Value {
        self.header().data.as_ptr().cast()
    }

    /// An element in place. Boxes an unboxed list.
    #[inline(always)]
    pub fn slot_at(&mut self, position: usize) -> &mut Value {
        &mut self.header_mut().values_mut()[position]
    }

    #[inline(always)]
    pub fn replace_at(&mut self, position: usize, value: Value) -> Value {
        self.header_mut().replace(position, value)
    }

    /// Where `current` looks: at the first element from this position on.
    #[inline]
    pub fn cursor(&self) -> usize {
        self.header().cursor as usize
    }

    #[inline]
    pub fn set_cursor(&mut self, position: usize) {
        if position != self.cursor() {
            self.header_mut().cursor = position as u32;
        }
    }

    /// Asks that elements keep their positions, for the sake of a loop by reference. Growing once ends that.
    pub fn pin(&mut self, pinned: bool) {
        let header = self.header_mut();
        header.pinned = pinned;
        header.loops.update(|loops| loops.max(1));
    }

    /// Keeps the elements in their positions, however it grows, until `end_loop`.
    pub fn start_loop(&mut self) {
        self.header_mut().loops.update(|loops| loops.max(1).saturating_add(1));
    }

    pub fn end_loop(&self) {
        self.header().loops.update(|loops| if (2..u8::MAX).contains(&loops) { loops - 1 } else { loops });
    }

    /// One round of a loop by reference: the position to go on from, the key, and the element, made a reference.
    pub fn share_next(&mut self, position: usize) -> Option<(usize, Value, crate::Reference)> {
        let is_replaced = position > 0 && !self.was_pinned();
        let found = self.next_position(if is_replaced { self.cursor() } else { position });
        self.pin(found.is_some());
        found.map(|found| (found + 1, self.key_at(found).into(), self.slot_at(found).make_reference()))
    }

    pub fn was_pinned(&self) -> bool {
        self.header().loops.get() > 0
    }

    /// Marks it as a rearrangement of `original`, so that loops by reference over that go on where they are.
    pub fn succeeding(mut self, original: &Array) -> Array {
        if original.was_pinned() {
            self.pin(original.header().pinned);
            self.header().loops.set(original.header().loops.get());
        }
        self
    }

    pub fn is_pinned(&self) -> bool {
        self.header().pinned || self.header().has_loops()
    }

    #[inline]
    pub fn positions(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        let with_holes = match self.elements() {
            Elements::Values(values) if self.header().holes > 0 => values,
            _ => &[],
        };
        Positions { range: 0..self.end(), with_holes }
    }

    #[inline]
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = KeyRef<'_>> + Clone {
        self.positions().map(|position| self.key_at(position))
    }

    /// The values, through any references.
    #[inline]
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + Clone {
        self.positions().map(|position| self.value_at(position))
    }

    /// The keys and values, through any references.
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (KeyRef<'_>, Value)> + Clone {
        self.positions().map(|position| (self.key_at(position), self.value_at(position)))
    }

    /// The keys and elements as another array should get them; see `element_at`.
    #[inline]
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (KeyRef<'_>, Value)> + Clone {
        self.positions().map(|position| (self.key_at(position), self.element_at(position)))
    }
}

#[derive(Clone)]
struct Positions<'a> {
    range: std::ops::Range<usize>,
    /// The elements, or nothing if there are no holes among them.
    with_holes: &'a [Value],
}

impl Iterator for Positions<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        loop {
            let position = self.range.next()?;
            if !self.with_holes.get(position).is_some_and(Value::is_undefined) {
                return Some(position);
            }
        }
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (if self.with_holes.is_empty() { self.range.len() } else { 0 }, Some(self.range.len()))
    }
}

impl DoubleEndedIterator for Positions<'_> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<usize> {
        self.range.rfind(|&position| !self.with_holes.get(position).is_some_and(Value::is_undefined))
    }
}
