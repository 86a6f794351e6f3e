//! [String functions](https://www.php.net/manual/en/ref.strings.php). Strings are bytes, and only ASCII has case.

mod byte_set;
mod case;
mod characters;
pub mod compare;
pub mod decimal;
pub mod format;
mod hebrew;
mod locale;
mod pad;
pub mod path;
mod phonetic;
mod replace;
pub mod scan;
pub mod search;
mod similarity;
pub mod slashes;
mod slice;
mod special;
mod split;
mod translate;
mod trim;
mod version;
mod wrap;

pub use byte_set::ByteSet;
pub use special::Special;
