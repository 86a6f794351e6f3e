//! [Variable handling](https://www.php.net/manual/en/ref.var.php): types, dumps and serialization.

mod dump;
mod export;
pub mod nesting;
mod print;
mod types;
