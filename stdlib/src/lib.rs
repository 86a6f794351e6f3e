//! PHP's builtin functions, classes and constants, a module per topic. [`spoor_vm::builtin`](mod@spoor_vm::builtin)
//! tells how to write one. They register themselves, so a program only has to link this crate.

#![deny(unsafe_code)]

mod arrays;
mod classes;
mod clock;
mod ctype;
mod date;
mod encoding;
mod files;
mod filter;
mod hash;
mod html;
mod iconv;
mod json;
mod math;
mod mbstring;
mod password;
mod pcre;
mod random;
mod reflection;
mod runtime;
mod spl;
mod strings;
mod tokenizer;
mod url;
mod variables;

pub use files::ini::load_configuration;
pub use variables::nesting::{case_name, unmangle};

#[cfg(test)]
mod tests;
