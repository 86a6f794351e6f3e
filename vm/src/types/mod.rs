//! Declared types.

mod check;
mod display;
mod reference;

use std::cell::Cell;

use crate::{Class, Str, TagSet};

bitflags::bitflags! {
    /// The parts of a type that a tag does not settle.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct TypeFlags: u8 {
        const TRUE = 1;
        const FALSE = 1 << 1;
        const CALLABLE = 1 << 2;
        const ITERABLE = 1 << 3;
        const STATIC = 1 << 4;
        const VOID = 1 << 5;
        const NEVER = 1 << 6;
    }
}

#[derive(Clone, Default)]
pub struct Type {
    /// Every value with one of these tags is of the type.
    pub tags: TagSet,
    pub flags: TypeFlags,
    /// A union of intersections.
    pub classes: Vec<Vec<TypeName>>,
}

#[derive(Clone)]
pub struct TypeName {
    /// Resolved against the namespace; `self` or `parent` where only the scope can tell.
    pub name: Str,
    /// Set once the class is known, unless it depends on the scope.
    pub class: Cell<Option<&'static Class>>,
}
