//! From a syntax tree to prototypes and class declarations.

use crate::{Str, Vm};

/// The compiler's state for one file or `eval`.
pub struct Unit<'vm> {
    pub vm: &'vm mut Vm,
    pub file: Str,
    pub strict_types: bool,
}
