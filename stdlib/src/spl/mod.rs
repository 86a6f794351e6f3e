//! The SPL's data structures and iterators.

mod array_object;
mod fixed_array;
mod heap;
mod iterators;
mod legacy;
mod list;
mod members;
mod object_storage;
