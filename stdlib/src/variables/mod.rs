//! [Variable handling](https://www.php.net/manual/en/ref.var.php): types, dumps and serialization.

mod dump;
mod export;
mod incomplete;
pub mod nesting;
mod print;
mod restore;
mod serialize;
mod types;
mod unserialize;
