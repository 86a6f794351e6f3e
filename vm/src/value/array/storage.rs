//! An array's header and its vector of elements, addressed by position. All of the array's unsafe code is here.

use std::cell::Cell;
use std::ptr::NonNull;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use super::key_table::KeyTable;
use crate::heap::{HEAP, out_of_memory};
use crate::{Tag, Value};

/// How the elements are stored. An unboxed kind has the number of its elements' tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// A list of any values, perhaps with holes.
    Mixed = 0,
    /// Values as in `Mixed`, and a table of keys.
    Hash = 1,
    Bools = Tag::Bool as u8,
    Ints = Tag::Int as u8,
    Floats = Tag::Float as u8,
}

impl Kind {
    pub const ALL: [Kind; 5] = [Kind::Ints, Kind::Floats, Kind::Bools, Kind::Mixed, Kind::Hash];

    /// The most compact list that holds values of this tag.
    #[inline(always)]
    pub fn for_tag(tag: Tag) -> Kind {
        match tag {
            Tag::Bool => Kind::Bools,
            Tag::Int => Kind::Ints,
            Tag::Float => Kind::Floats,
            _ => Kind::Mixed,
        }
    }

    #[inline(always)]
    pub fn is_boxed(self) -> bool {
        matches!(self, Kind::Mixed | Kind::Hash)
    }

    #[inline(always)]
    pub fn holds(self, tag: Tag) -> bool {
        self as u8 == tag as u8 || self.is_boxed()
    }

    #[inline(always)]
    pub fn element_size(self) -> usize {
        match self {
            Kind::Mixed | Kind::Hash => size_of::<Value>(),
            Kind::Ints | Kind::Floats => size_of::<u64>(),
            Kind::Bools => size_of::<bool>(),
        }
    }
}

#[repr(C)]
pub struct Header {
    count: Cell<u32>,
    /// With `base` and a zero byte, one 32-bit word that compiled code compares at once.
    pub(crate) kind: Kind,
    padding: u8,
    /// The key of a list's first position.
    pub(crate) base: u16,
    /// Positions in use, holes included. The last is never a hole, unless the array is pinned.
    pub(crate) length: u32,
    pub(crate) capacity: u32,
    pub(crate) data: NonNull<u8>,
    pub(crate) keys: Option<KeyTable>,
    pub(crate) holes: u32,
    pub(crate) cursor: u32,
    /// Appending uses no key below this, or `NO_FLOOR`. A list has one only while it exceeds the key past its end.
    pub(crate) floor: i64,
    pub(super) mark: Cell<u32>,
    /// A loop has lately taken a round, so elements should keep their positions.
    pub(crate) pinned: bool,
    /// Zero unless it has been pinned at some time, by which a loop tells it from an array that has taken its variable.
    /// Then one more than the loops that are under way in it, and any that an exception has ended.
    pub(super) loops: Cell<u8>,
    /// It has been popped or shifted, so even when it is empty its next key is at least zero.
    pub(super) was_shortened: bool,
    /// `data` has moved up its block. The number of positions that it has passed is in the four bytes before it.
    has_gap: bool,
}

pub const NO_FLOOR: i64 = i64::MIN;
pub const MOST_ELEMENTS: usize = 1 << 30;
const SHORTEST_WITH_GAP: u32 = 4;

/// An array's elements in order. Only `Values` can have holes, which are undefined.
pub enum Elements<'a> {
    Ints(&'a [i64]),
    Floats(&'a [f64]),
    Bools(&'a [bool]),
    Values(&'a [Value]),
}

pub enum ElementsMut<'a> {
    Ints(&'a mut [i64]),
    Floats(&'a mut [f64]),
    Bools(&'a mut [bool]),
    Values(&'a mut [Value]),
}

#[repr(transparent)]
pub struct Array(pub(in crate::value) NonNull<Header>);

#[inline(always)]
fn allocate_elements(kind: Kind, capacity: usize) -> NonNull<u8> {
    match capacity {
        0 => NonNull::<u64>::dangling().cast(),
        1..=MOST_ELEMENTS => HEAP.allocate(capacity * kind.element_size()),
        _ => out_of_memory(capacity.saturating_mul(kind.element_size())),
    }
}

impl Array {
    #[inline(always)]
    pub(super) fn allocate(kind: Kind, capacity: usize) -> Array {
        let header = HEAP.allocate(size_of::<Header>()).cast::<Header>();
        // SAFETY: the block is new and large enough.
        unsafe {
            header.write(Header {
                count: Cell::new(1),
                kind,
                padding: 0,
                base: 0,
                length: 0,
                capacity: capacity as u32,
                data: allocate_elements(kind, capacity),
                keys: None,
                holes: 0,
                cursor: 0,
                floor: NO_FLOOR,
                mark: Cell::new(0),
                pinned: false,
                loops: Cell::new(0),
                was_shortened: false,
                has_gap: false,
            });
        }
        Array(header)
    }

    #[inline(always)]
    pub(super) fn header(&self) -> &Header {
        // SAFETY: we hold a count, and it changes only through the sole handle, borrowed mutably.
        unsafe { self.0.as_ref() }
    }

    /// The header, of a copy if the array is shared.
    #[inline(always)]
    pub(super) fn header_mut(&mut self) -> &mut Header {
        if self.count() > 1 {
            self.separate();
        }
        // SAFETY: this is now the sole handle.
        unsafe { self.0.as_mut() }
    }

    #[inline(never)]
    fn separate(&mut self) {
        let source = self.header();
        let length = source.length as usize;
        let mut copy = Array::allocate(source.kind, if length == 0 { 0 } else { source.capacity as usize });
        // SAFETY: the copy is new, and has room for the elements.
        unsafe {
            let target = copy.0.as_mut();
            if let Elements::Values(values) = source.elements() {
                for (position, value) in values.iter().enumerate() {
                    target.data.cast::<Value>().add(position).write(value.copied_as_element());
                }
            } else {
                target.data.copy_from_nonoverlapping(source.data, length * source.kind.element_size());
            }
            (target.base, target.length, target.holes) = (source.base, source.length, source.holes);
            (target.cursor, target.floor, target.pinned) = (source.cursor, source.floor, source.pinned);
            (target.keys, target.loops) = (source.keys.clone(), source.loops.clone());
            target.was_shortened = source.was_shortened;
        }
        *self = copy;
    }
}

impl Header {
    #[inline(always)]
    pub(super) fn elements(&self) -> Elements<'_> {
        let (data, length) = (self.data.as_ptr(), self.length as usize);
        // SAFETY: that many elements of that kind are set.
        unsafe {
            match self.kind {
                Kind::Mixed | Kind::Hash => Elements::Values(from_raw_parts(data.cast(), length)),
                Kind::Ints => Elements::Ints(from_raw_parts(data.cast(), length)),
                Kind::Floats => Elements::Floats(from_raw_parts(data.cast(), length)),
                Kind::Bools => Elements::Bools(from_raw_parts(data.cast(), length)),
            }
        }
    }

    #[inline(always)]
    pub(super) fn elements_mut(&mut self) -> ElementsMut<'_> {
        let (data, length) = (self.data.as_ptr(), self.length as usize);
        // SAFETY: that many elements of that kind are set.
        unsafe {
            match self.kind {
                Kind::Mixed | Kind::Hash => ElementsMut::Values(from_raw_parts_mut(data.cast(), length)),
                Kind::Ints => ElementsMut::Ints(from_raw_parts_mut(data.cast(), length)),
                Kind::Floats => ElementsMut::Floats(from_raw_parts_mut(data.cast(), length)),
                Kind::Bools => ElementsMut::Bools(from_raw_parts_mut(data.cast(), length)),
            }
        }
    }

    /// The element at a position, with no count of its own. Undefined in a hole and past the end.
    #[inline(always)]
    pub(super) fn peek(&self, position: usize) -> std::mem::ManuallyDrop<Value> {
        if position >= self.length as usize {
            return std::mem::ManuallyDrop::new(Value::UNDEFINED);
        }
        // SAFETY: the element is set, and an unboxed kind is its tag.
        std::mem::ManuallyDrop::new(unsafe {
            if self.kind.is_boxed() {
                self.data.cast::<Value>().add(position).read()
            } else if self.kind == Kind::Bools {
                self.data.cast::<bool>().add(position).read().into()
            } else {
                Value::from_parts(std::mem::transmute::<Kind, Tag>(self.kind), self.data.cast().add(position).read())
            }
        })
    }

    /// The elements, boxed first if they are not.
    #[inline(always)]
    pub(super) fn values_mut(&mut self) -> &mut [Value] {
        if !self.kind.is_boxed() {
            self.convert(Kind::Mixed);
        }
        // SAFETY: that many values are set.
        unsafe { from_raw_parts_mut(self.data.as_ptr().cast(), self.length as usize) }
    }

    /// # Safety
    /// The position is within the capacity and owns nothing, and the kind holds the value.
    #[inline(always)]
    unsafe fn write(&mut self, position: usize, value: Value) {
        let value = std::mem::ManuallyDrop::new(value);
        // SAFETY: as promised.
        unsafe {
            if self.kind.is_boxed() {
                self.data.cast().add(position).write(value);
            } else if self.kind == Kind::Bools {
                self.data.add(position).write(value.payload() as u8);
            } else {
                self.data.cast().add(position).write(value.payload());
            }
        }
    }

    /// Swaps the element at a position in use.
    #[inline(always)]
    pub(super) fn replace(&mut self, position: usize, value: Value) -> Value {
        assert!(position < self.length as usize);
        if !self.kind.holds(value.tag()) {
            self.convert(Kind::Mixed);
        }
        let old = self.peek(position);
        // SAFETY: the old element has moved out.
        unsafe { self.write(position, value) };
        std::mem::ManuallyDrop::into_inner(old)
    }

    /// Adds a position, leaving keys and holes to the caller.
    #[inline(always)]
    pub(super) fn push(&mut self, value: Value) {
        if self.length == self.capacity || !self.kind.holds(value.tag()) {
            self.make_room(value.tag());
        }
        self.length += 1;
        // SAFETY: there is room, of the right kind.
        unsafe { self.write(self.length as usize - 1, value) };
    }

    /// As `push` for each value, with the header's fields in registers for as long as the values fit.
    #[inline(always)]
    pub(super) fn extend(&mut self, mut values: impl Iterator<Item = Value>) {
        let mut next = values.next();
        while let Some(value) = next {
            self.push(value);
            next = match self.kind {
                Kind::Mixed | Kind::Hash => self.fill(&mut values, Ok),
                Kind::Ints => self.fill(&mut values, |value| value.as_int().ok_or(value)),
                Kind::Floats => self.fill(&mut values, |value| value.as_float().ok_or(value)),
                Kind::Bools => self.fill(&mut values, |value| value.as_bool().ok_or(value)),
            };
        }
    }

    /// Uses up the capacity, and returns the first value that does not fit. `Element` is the type that the kind stores.
    #[inline(always)]
    fn fill<Element>(
        &mut self,
        values: &mut impl Iterator<Item = Value>,
        convert: impl Fn(Value) -> Result<Element, Value>,
    ) -> Option<Value> {
        let (data, capacity, mut length) = (self.data.cast::<Element>(), self.capacity, self.length);
        let misfit = loop {
            let Some(value) = values.next() else { break None };
            match if length < capacity { convert(value) } else { Err(value) } {
                // SAFETY: there is room, of the right kind.
                Ok(element) => unsafe { data.add(length as usize).write(element) },
                Err(value) => break Some(value),
            }
            length += 1;
        };
        self.length = length;
        misfit
    }

    /// Adds some of another list's elements as one block, if both lists are unboxed alike, and says whether it did.
    pub(super) fn append_unboxed(&mut self, source: &Header, positions: std::ops::Range<usize>) -> bool {
        if self.kind != source.kind || self.kind.is_boxed() || positions.is_empty() {
            return false;
        }
        assert!(positions.end <= source.length as usize);
        self.reserve(positions.len());
        let size = self.kind.element_size();
        // SAFETY: the source's elements are set and own nothing, and there is room for them.
        unsafe {
            let end = self.data.add(self.length as usize * size);
            end.copy_from_nonoverlapping(source.data.add(positions.start * size), positions.len() * size);
        }
        self.length += positions.len() as u32;
        true
    }

    #[inline(never)]
    fn make_room(&mut self, tag: Tag) {
        if self.capacity == 0 {
            self.kind = if self.kind.holds(tag) { self.kind } else { Kind::for_tag(tag) };
            self.capacity = if self.kind.is_boxed() { 4 } else { 8 };
            self.data = allocate_elements(self.kind, self.capacity as usize);
            return;
        } else if !self.kind.holds(tag) {
            self.convert(if self.length == 0 { Kind::for_tag(tag) } else { Kind::Mixed });
        }
        self.reserve(1);
    }

    /// Drops the last position, leaving keys and holes to the caller.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Value {
        let last = self.peek((self.length as usize).wrapping_sub(1));
        self.length = self.length.saturating_sub(1);
        std::mem::ManuallyDrop::into_inner(last)
    }

    /// Drops the first position. Only a short list's other elements move.
    pub(super) fn shift(&mut self) -> Value {
        assert!(self.length > 0);
        let first = self.peek(0);
        self.length -= 1;
        let size = self.kind.element_size();
        // SAFETY: the first element has moved out, so the others or the gap's length can take its room.
        unsafe {
            if self.length < SHORTEST_WITH_GAP || size < size_of::<u32>() {
                self.data.copy_from(self.data.add(size), self.length as usize * size);
            } else {
                let gap = self.gap() + 1;
                (self.data, self.capacity, self.has_gap) = (self.data.add(size), self.capacity - 1, true);
                self.data.cast::<u32>().sub(1).write(gap);
            }
        }
        std::mem::ManuallyDrop::into_inner(first)
    }

    #[inline(always)]
    fn gap(&self) -> u32 {
        // SAFETY: see the field.
        if self.has_gap { unsafe { self.data.cast::<u32>().sub(1).read() } } else { 0 }
    }

    /// Moves the elements back to the start of their block.
    #[cold]
    fn close_gap(&mut self) {
        let (gap, size) = (self.gap(), self.kind.element_size());
        // SAFETY: the gap is part of the block.
        unsafe {
            let start = self.data.sub(gap as usize * size);
            start.copy_from(self.data, self.length as usize * size);
            (self.data, self.capacity, self.has_gap) = (start, self.capacity + gap, false);
        }
    }

    pub(super) fn reserve(&mut self, additional: usize) {
        let needed = additional.saturating_add(self.length as usize);
        if needed <= self.capacity as usize {
            return;
        } else if self.has_gap {
            self.close_gap();
            // Moving the elements must buy room in proportion.
            if needed.saturating_add(needed / 4) <= self.capacity as usize {
                return;
            }
        }
        let capacity = self.capacity as usize;
        let new_capacity = needed.max((capacity * 2).clamp(4, MOST_ELEMENTS));
        let size = self.kind.element_size();
        self.data = if capacity == 0 || new_capacity > MOST_ELEMENTS {
            allocate_elements(self.kind, new_capacity)
        } else {
            // SAFETY: the block is ours, and of that size.
            unsafe { HEAP.resize(self.data, capacity * size, new_capacity * size) }
        };
        self.capacity = new_capacity as u32;
    }

    /// Changes from an unboxed kind to one that holds all the elements.
    #[inline(never)]
    pub(super) fn convert(&mut self, kind: Kind) {
        assert!(!self.kind.is_boxed() && (kind.is_boxed() || self.length == 0));
        if kind.element_size() != self.kind.element_size() {
            if self.has_gap {
                self.close_gap();
            }
            let data = allocate_elements(kind, self.capacity as usize);
            // SAFETY: any elements go to a block of as many values; unboxed ones own nothing.
            unsafe {
                for position in 0..self.length as usize {
                    data.cast().add(position).write(self.peek(position));
                }
                self.free_elements();
            }
            self.data = data;
        }
        self.kind = kind;
    }

    /// # Safety
    /// The block has no gap, and is not used again.
    #[inline(always)]
    unsafe fn free_elements(&mut self) {
        if self.capacity > 0 {
            // SAFETY: the block is ours, and of that size.
            unsafe { HEAP.free(self.data, self.capacity as usize * self.kind.element_size()) }
        }
    }
}

/// # Safety
/// The array's count has reached zero.
#[inline]
pub(in crate::value) unsafe fn free(mut header: NonNull<Header>) {
    // SAFETY: each part is dropped once, before its block is freed.
    unsafe {
        let array = header.as_mut();
        if let ElementsMut::Values(values) = array.elements_mut() {
            values.iter().for_each(|value| crate::value::release::drop_in_turn(std::ptr::read(value)));
            array.keys = None;
        }
        if array.has_gap {
            array.length = 0;
            array.close_gap();
        }
        array.free_elements();
        HEAP.free(header.cast(), size_of::<Header>());
    }
}
