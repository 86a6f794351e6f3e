//! Rewriting those bytes of a string that are special, which is what all escaping comes to.

use spoor_vm::prelude::*;

use super::ByteSet;

pub trait Special {
    fn first_in(&self, text: &[u8]) -> Option<usize>;

    /// Copies a string, letting `write` stand in for each special byte. One that has none is not copied.
    #[inline(always)]
    fn escape(&self, string: &Str, mut write: impl FnMut(&mut Str, u8)) -> Str {
        self.rewrite(string, |output, rest| {
            write(output, rest[0]);
            1
        })
    }

    /// The same, but `write` sees all that is left from such a byte on, and says how much of it was used.
    #[inline(always)]
    fn rewrite(&self, string: &Str, mut write: impl FnMut(&mut Str, &[u8]) -> usize) -> Str {
        let mut found = self.first_in(string);
        if found.is_none() {
            return string.clone();
        }
        let mut output = Str::with_capacity(string.len() + string.len() / 4 + 16);
        let mut rest = string.as_bytes();
        while let Some(position) = found {
            if position > 0 {
                output.append(&rest[..position]);
            }
            rest = &rest[position + write(&mut output, &rest[position..])..];
            found = self.first_in(rest);
        }
        output.append(rest);
        output
    }
}

impl Special for ByteSet {
    #[inline]
    fn first_in(&self, text: &[u8]) -> Option<usize> {
        text.iter().position(|&byte| self.has(byte))
    }
}

/// A few bytes are compared with a whole block at once, which has no exit inside so that it is vectorized.
impl<const COUNT: usize> Special for [u8; COUNT] {
    #[inline(always)]
    fn first_in(&self, text: &[u8]) -> Option<usize> {
        const BLOCK: usize = 16;
        if let [only] = self[..] {
            return memchr::memchr(only, text);
        }
        let is_special = |byte: &u8| self.iter().fold(false, |found, special| found | (special == byte));
        let is_plain = |block: &&[u8; BLOCK]| !block.iter().fold(false, |found, byte| found | is_special(byte));
        let plain = text.as_chunks().0.iter().take_while(is_plain).count() * BLOCK;
        Some(plain + text[plain..].iter().position(is_special)?)
    }
}
