//! Making arrays.

use super::{Array, Elements, Key, KeyRef, KeyTable, Kind};
use crate::Value;

impl Array {
    #[inline]
    pub fn new() -> Array {
        Array::with_capacity(0)
    }

    /// An empty list, which takes its kind from its first element.
    #[inline]
    pub fn with_capacity(capacity: usize) -> Array {
        Array::allocate(Kind::Ints, capacity)
    }

    /// An empty list of a kind other than `Hash`.
    #[inline(always)]
    pub fn list_of(kind: Kind, capacity: usize) -> Array {
        assert!(kind != Kind::Hash);
        Array::allocate(kind, capacity)
    }

    /// As `array_fill`.
    pub fn filled(first_key: i64, count: usize, value: &Value) -> Array {
        let mut array = Array::allocate(Kind::for_tag(value.tag()), count);
        match u16::try_from(first_key) {
            Ok(base) if count > 0 => {
                let header = array.header_mut();
                header.base = base;
                header.extend((0..count).map(|_| value.clone()));
            }
            _ => (first_key..=i64::MAX).take(count).for_each(|key| array.insert_new(KeyRef::Int(key), value.clone())),
        }
        array
    }

    /// A list of values that are moved out of a slice.
    #[inline]
    pub fn take_from(values: &mut [Value]) -> Array {
        let tag = values.first().map_or(crate::Tag::Int, Value::tag);
        let kind = if values.iter().all(|value| value.tag() == tag) { Kind::for_tag(tag) } else { Kind::Mixed };
        let mut array = Array::allocate(kind, values.len());
        let header = array.header_mut();
        values.iter_mut().for_each(|value| header.push(value.take()));
        array
    }

    /// Whether it is dense and has no past: its next key is its length, and its cursor is at the start.
    #[inline]
    pub fn is_plain_list(&self) -> bool {
        self.is_dense() && self.header().floor == super::NO_FLOOR && self.cursor() == 0
    }

    /// Appends to a plain list the elements at some positions of a dense one.
    pub fn extend_from(&mut self, source: &Array, positions: std::ops::Range<usize>) {
        let header = self.header_mut();
        if let Elements::Values(values) = source.elements() {
            header.extend(values[positions].iter().map(Value::copied_as_element));
        } else if !header.append_unboxed(source.header(), positions.clone()) {
            positions.for_each(|position| header.push(source.value_at(position)));
        }
    }

    /// Whether its keys are its positions, and none of its elements is a reference.
    #[inline]
    pub fn is_row(&self) -> bool {
        let is_reference = |value: &Value| value.tag() == crate::Tag::Reference;
        self.is_dense() && !matches!(self.elements(), Elements::Values(values) if values.iter().any(is_reference))
    }

    /// Appends the elements of a row to a plain list, and says whether they were such.
    pub fn spread(&mut self, row: &Array) -> bool {
        if !(self.is_plain_list() && row.is_row()) {
            return false;
        } else if self.is_empty() && !row.is_empty() {
            // Another element often follows.
            *self = Array::allocate(row.kind(), row.len() + 1);
        }
        self.reserve(row.len());
        self.extend_from(row, 0..row.len());
        true
    }

    /// A list of values whose number is known.
    #[inline(always)]
    pub fn list(length: usize, mut values: impl Iterator<Item = Value>) -> Array {
        let Some(first) = values.next() else { return Array::new() };
        let mut array = Array::allocate(Kind::for_tag(first.tag()), length);
        let header = array.header_mut();
        header.push(first);
        header.extend(values);
        array
    }

    /// An empty array that is a hash from the start, for keys that are not expected to count up.
    #[inline]
    pub fn hash_with_capacity(capacity: usize) -> Array {
        let mut array = Array::allocate(Kind::Hash, capacity);
        array.header_mut().keys = Some(KeyTable::with_capacity(capacity));
        array
    }

    /// A hash whose keys are these values, and whose values `value_for` gives by position; none unless all are strings
    /// that stay so as keys. Of equal keys the first has the place, and the last the value.
    #[inline(always)]
    pub fn keyed_by_strings(strings: &[Value], mut value_for: impl FnMut(usize) -> Value) -> Option<Array> {
        let (mut array, keys) = (Array::allocate(Kind::Hash, strings.len()), KeyTable::with_capacity(strings.len()));
        let header = array.header_mut();
        for (position, string) in strings.iter().enumerate() {
            let key = KeyRef::String(string.as_string().filter(|string| super::canonical_int(string).is_none())?);
            match keys.find(key, u32::MAX) {
                Some(found) => drop(header.replace(found, value_for(position))),
                None => {
                    keys.push(key, key.hash_code());
                    header.push(value_for(position));
                }
            }
        }
        header.keys = Some(keys);
        Some(array)
    }

    /// The elements at some distinct positions, with their keys.
    #[inline]
    pub fn select(&self, positions: impl ExactSizeIterator<Item = usize>) -> Array {
        let (Some(source), Elements::Values(values), 1..) = (self.key_table(), self.elements(), positions.len()) else {
            let mut selected =
                Array::allocate(if self.kind().is_boxed() { Kind::Mixed } else { self.kind() }, positions.len());
            for position in positions {
                selected.insert_new_inline(self.key_at(position), self.element_at(position));
            }
            return selected;
        };
        let (mut selected, keys) =
            (Array::allocate(Kind::Hash, positions.len()), KeyTable::with_capacity(positions.len()));
        let (header, entries) = (selected.header_mut(), source.entries());
        for position in positions {
            let entry = &entries[position];
            if let KeyRef::Int(int) = entry.key() {
                header.floor = header.floor.max(int.saturating_add(1));
            }
            keys.push(entry.key(), entry.hash);
            header.push(values[position].copied_as_element());
        }
        header.keys = Some(keys);
        selected
    }

    /// Whether copying it element by element, with integer keys renumbered or not, would give the same again.
    #[inline]
    pub fn is_plain_map(&self) -> bool {
        self.has_only_string_keys() && self.cursor() == 0
    }

    /// Whether it is a hash that has never had an integer key.
    #[inline]
    pub fn has_only_string_keys(&self) -> bool {
        self.kind() == Kind::Hash && self.header().floor == super::NO_FLOOR
    }

    /// Gives a boxed row the keys of a record of its length, which it then shares.
    #[inline]
    pub fn keyed_like(mut self, record: &Array) -> Array {
        let header = self.header_mut();
        if record.has_only_string_keys() {
            assert!(header.kind == Kind::Mixed && header.length as usize == record.end());
            (header.kind, header.keys) = (Kind::Hash, record.header().keys.clone());
        }
        self
    }

    /// An array with this one's keys, which it shares, and other values: one for each element, in order.
    #[inline]
    pub fn with_values(&self, values: impl IntoIterator<Item = Value>) -> Array {
        let source = self.header();
        if source.holes > 0 {
            return self.keys().zip(values).collect();
        }
        let mut values = values.into_iter().take(self.len()).peekable();
        let list_kind = values.peek().map_or(Kind::Ints, |value| Kind::for_tag(value.tag()));
        let mut array = Array::allocate(if source.kind == Kind::Hash { Kind::Hash } else { list_kind }, self.len());
        let header = array.header_mut();
        (header.base, header.keys) = (source.base, source.keys.clone());
        values.for_each(|value| header.push(value));
        if source.kind == Kind::Hash && source.floor != super::NO_FLOOR {
            let ints = self.keys().filter_map(|key| if let KeyRef::Int(int) = key { Some(int) } else { None });
            header.floor = ints.max().map_or(super::NO_FLOOR, |greatest| greatest.saturating_add(1));
        }
        array
    }
}

impl Default for Array {
    fn default() -> Array {
        Array::new()
    }
}

impl FromIterator<Value> for Array {
    #[inline]
    fn from_iter<Values: IntoIterator<Item = Value>>(values: Values) -> Array {
        let mut values = values.into_iter();
        let Some(first) = values.next() else { return Array::new() };
        let mut array = Array::allocate(Kind::for_tag(first.tag()), values.size_hint().0 + 1);
        let header = array.header_mut();
        header.push(first);
        values.for_each(|value| header.push(value));
        array
    }
}

impl<AnyKey: Into<Key>> FromIterator<(AnyKey, Value)> for Array {
    fn from_iter<Pairs: IntoIterator<Item = (AnyKey, Value)>>(pairs: Pairs) -> Array {
        let pairs = pairs.into_iter();
        let mut array = Array::with_capacity(pairs.size_hint().0);
        for (key, value) in pairs {
            array.insert(&key.into(), value);
        }
        array
    }
}
