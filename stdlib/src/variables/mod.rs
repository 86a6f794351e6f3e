//! [Variable handling](https://www.php.net/manual/en/ref.var.php): types, dumps and serialization.

mod dump;
mod export;
mod incomplete;
pub mod nesting;
mod print;
pub mod restore;
pub mod serialize;
mod types;
pub mod unserialize;
