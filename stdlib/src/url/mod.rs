//! [URLs](https://www.php.net/manual/en/ref.url.php) and network addresses, as text.

mod address;
pub mod parse;
pub mod percent;
pub mod query;
