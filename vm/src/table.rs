//! Named things, in the order they were declared.

use std::hash::{BuildHasherDefault, Hash, Hasher};

use crate::Str;
use crate::value::string::hash_bytes;

/// Looked up by `&[u8]`, by `&Str`, or with no hashing by [`Hashed`].
pub type Table<Item> = indexmap::IndexMap<Str, Item, BuildHasherDefault<NameHasher>>;

/// Hashes a name as strings do for their cache.
#[derive(Default)]
pub struct NameHasher(u32);

impl Hasher for NameHasher {
    #[inline]
    fn write(&mut self, name: &[u8]) {
        self.0 = hash_bytes(name);
    }

    /// The name's length, which its hash already covers.
    #[inline]
    fn write_usize(&mut self, _: usize) {}

    #[inline]
    fn write_u32(&mut self, hash: u32) {
        self.0 = hash;
    }

    #[inline]
    fn finish(&self) -> u64 {
        u64::from(self.0).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

pub struct Hashed<'a>(pub &'a Str);

impl Hash for Hashed<'_> {
    #[inline]
    fn hash<State: Hasher>(&self, state: &mut State) {
        state.write_u32(self.0.hash_code());
    }
}

impl indexmap::Equivalent<Str> for Hashed<'_> {
    #[inline]
    fn equivalent(&self, name: &Str) -> bool {
        self.0 == name
    }
}
