//! Agreed interfaces that have no implementation yet. Each item moves to its own module as it is written.
#![allow(unused, clippy::all)]

mod core;

pub use core::*;
