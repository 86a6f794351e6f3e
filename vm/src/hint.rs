//! Hints to the compiler.

/// Marks a path as seldom taken. The standard library has this from Rust 1.95 on.
#[cold]
#[inline(always)]
pub(crate) fn cold_path() {}
