//! Sets of bytes.

use spoor_vm::prelude::*;

/// A flag for each byte is quicker to fill and to test than a bit.
#[derive(Clone)]
pub struct ByteSet([bool; 256]);

impl ByteSet {
    #[inline]
    pub const fn of(mut bytes: &[u8]) -> ByteSet {
        let mut set = ByteSet([false; 256]);
        while let [byte, rest @ ..] = bytes {
            set.insert(*byte);
            bytes = rest;
        }
        set
    }

    /// From a list in which `a..z` is a range, as `trim` takes.
    #[inline(always)]
    pub fn with_ranges(vm: &mut Vm, list: &[u8]) -> Result<ByteSet> {
        let mut set = ByteSet::of(b"");
        let mut position = 0;
        while position < list.len() {
            match list[position..] {
                [first, b'.', b'.', last, ..] if first <= last => {
                    (first..=last).for_each(|byte| set.insert(byte));
                    position += 3;
                }
                [b'.', b'.', ..] => report_bad_range(vm, list, position)?,
                _ => set.insert(list[position]),
            }
            position += 1;
        }
        Ok(set)
    }

    #[inline]
    pub const fn insert(&mut self, byte: u8) {
        self.0[byte as usize] = true;
    }

    #[inline]
    pub const fn has(&self, byte: u8) -> bool {
        self.0[byte as usize]
    }
}

#[cold]
fn report_bad_range(vm: &mut Vm, list: &[u8], dots: usize) -> Result {
    let reason = match (list[..dots].last(), list.get(dots + 2)) {
        (None, _) => ", no character to the left of '..'",
        (_, None) => ", no character to the right of '..'",
        (first, last) if first > last => ", '..'-range needs to be incrementing",
        _ => "",
    };
    builtin_warning!(vm, "Invalid '..'-range{reason}")
}
