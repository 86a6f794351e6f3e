//! PHP 8.5 source text, from bytes to tokens to a syntax tree.

#![forbid(unsafe_code)]

pub mod ast;
mod error;

pub use bumpalo::Bump;
pub use error::{ErrorKind, SyntaxError};
