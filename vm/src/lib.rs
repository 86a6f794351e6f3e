//! The PHP virtual machine: values, classes, the bytecode compiler and the interpreter.

#![deny(unsafe_code)]

// The `builtin` attribute names this crate, also from within.
extern crate self as spoor_vm;

#[macro_use]
mod report;

#[macro_use]
pub mod builtin;
pub mod bytecode;
pub mod class;
pub mod compile;
pub mod diagnostics;
mod function;
#[allow(unsafe_code)]
pub mod heap;
mod hint;
pub mod include;
pub mod interp;
pub mod layout;
pub mod lifecycle;
mod memo;
mod objects;
pub mod operations;
pub mod output;
pub mod session;
pub mod settings;
#[allow(unsafe_code)]
mod states;
pub mod superglobals;
pub mod symbols;
#[allow(unsafe_code)]
pub mod system;
mod table;
mod time_limit;
pub mod types;
#[allow(unsafe_code)]
pub mod unloading;
#[allow(unsafe_code)]
pub mod value;
mod vm;

pub use builtin::{Builtin, prelude};
pub use bytecode::Code;
pub use class::{Class, ClassDeclaration, ClassFlags, ClassKind, Property};
pub use compile::{ClassName, Declaration, FallbackName};
pub use function::*;
pub use interp::{Activation, Generator, Machine, Runtime, Stack, Variables};
pub use objects::*;
pub use operations::{Fetch, KeyUse, Number, Probe, float_to_int};
pub use report::{Abrupt, Level, Result, Throw};
pub use spoor_macros::builtin;
pub use spoor_syntax::ast::Modifiers;
pub use table::{Hashed, Table};
pub use types::Type;
pub use value::{
    Array, Bytes, Key, KeyRef, Native, Object, ObjectFlags, Reference, Resource, Str, Tag, TagSet, Value, View,
};
pub use vm::Vm;

/// The release of PHP whose behaviour is followed.
pub const PHP_VERSION: &str = "8.5.9";
