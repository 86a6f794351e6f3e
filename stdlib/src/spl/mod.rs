//! The SPL's data structures and iterators.

mod array_object;
mod files;
mod fixed_array;
mod heap;
mod iterators;
mod legacy;
mod list;
mod members;
mod object_storage;
mod sifting;

use spoor_vm::builtin::all_class_sources;
use spoor_vm::prelude::*;

#[builtin]
fn spl_classes() -> Array {
    let is_ours = |name: &&str| !name.starts_with("Spoor\\");
    let sources = all_class_sources().filter(|source| source.origin.extension() == "SPL");
    let mut names: Vec<_> = sources.map(|source| source.name).filter(is_ours).collect();
    names.sort_unstable();
    names.into_iter().map(|name| (name, name.into())).collect()
}
