//! [Multibyte strings](https://www.php.net/manual/en/book.mbstring.php).
//!
//! Valid UTF-8 is worked on as it is. Anything else is decoded to code points, and encoded again.

mod case;
mod convert;
pub mod encoding;
mod entities;
mod mime;
mod names;
mod regex;
pub mod search;
mod settings;
pub mod slice;
mod width;
