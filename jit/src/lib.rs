//! The tracing JIT.

#![deny(unsafe_code)]

pub mod backend;
pub mod ir;
