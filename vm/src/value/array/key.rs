//! Array keys.

use std::fmt;

use crate::value::string::{STRING_HASH_BIT, hash_seed};
use crate::{Str, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Int(i64),
    String(Str),
}

/// A borrowed key. Converting a string to one applies PHP's rule that "12" is 12; naming the variant does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyRef<'a> {
    Int(i64),
    String(&'a Str),
}

/// Neighbouring integers within a block of this many bits get neighbouring buckets.
pub const INT_HASH_BLOCK_BITS: u32 = 8;
pub const INT_HASH_MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

impl KeyRef<'_> {
    /// The key that an int or a string is. Any other value needs `Vm::to_key`, which may complain.
    #[inline(always)]
    pub fn plain(value: &Value) -> Option<KeyRef<'_>> {
        match value.view() {
            crate::View::Int(int) => Some(int.into()),
            crate::View::String(string) => Some(string.into()),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn hash_code(self) -> u32 {
        match self {
            KeyRef::Int(int) => {
                let block = (int as u64 >> INT_HASH_BLOCK_BITS).wrapping_mul(hash_seed());
                let block = (block ^ block >> 32).wrapping_mul(INT_HASH_MIXER) >> 32;
                (int as u32).wrapping_add(block as u32) & !STRING_HASH_BIT
            }
            KeyRef::String(string) => string.hash_code(),
        }
    }

    #[inline(always)]
    pub fn to_key(self) -> Key {
        match self {
            KeyRef::Int(int) => Key::Int(int),
            KeyRef::String(string) => Key::String(string.clone()),
        }
    }
}

/// The integer that these bytes spell in the one way that PHP would print it.
#[inline(always)]
pub fn canonical_int(bytes: &[u8]) -> Option<i64> {
    #[inline(never)]
    fn parse(bytes: &[u8]) -> Option<i64> {
        let digits = bytes.strip_prefix(b"-").unwrap_or(bytes);
        if !matches!(digits.len(), 1..=19) || (digits[0] == b'0' && bytes.len() > 1) {
            return None;
        }
        let add_digit = |sum: u64, digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + u64::from(digit - b'0'));
        let magnitude = digits.iter().try_fold(0, add_digit)?;
        if digits.len() < bytes.len() { 0i64.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
    }
    if matches!(bytes.first()?, b'0'..=b'9' | b'-') { parse(bytes) } else { None }
}

impl From<i64> for KeyRef<'_> {
    #[inline(always)]
    fn from(int: i64) -> Self {
        KeyRef::Int(int)
    }
}

impl<'a> From<&'a Str> for KeyRef<'a> {
    #[inline(always)]
    fn from(string: &'a Str) -> Self {
        canonical_int(string).map_or(KeyRef::String(string), KeyRef::Int)
    }
}

impl<'a> From<&'a Key> for KeyRef<'a> {
    #[inline(always)]
    fn from(key: &'a Key) -> Self {
        match key {
            Key::Int(int) => KeyRef::Int(*int),
            Key::String(string) => KeyRef::String(string),
        }
    }
}

impl From<i64> for Key {
    fn from(int: i64) -> Key {
        Key::Int(int)
    }
}

impl From<Str> for Key {
    fn from(string: Str) -> Key {
        canonical_int(&string).map_or(Key::String(string), Key::Int)
    }
}

impl From<&str> for Key {
    fn from(text: &str) -> Key {
        Str::from(text).into()
    }
}

impl From<KeyRef<'_>> for Key {
    fn from(key: KeyRef<'_>) -> Key {
        key.to_key()
    }
}

impl From<KeyRef<'_>> for Value {
    #[inline(always)]
    fn from(key: KeyRef<'_>) -> Value {
        key.to_key().into()
    }
}

impl From<Key> for Value {
    #[inline(always)]
    fn from(key: Key) -> Value {
        match key {
            Key::Int(int) => int.into(),
            Key::String(string) => string.into(),
        }
    }
}

/// As in PHP's messages: a string in double quotes.
impl fmt::Display for KeyRef<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            KeyRef::Int(int) => write!(formatter, "{int}"),
            KeyRef::String(string) => write!(formatter, "\"{string}\""),
        }
    }
}
