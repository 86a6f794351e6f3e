//! The functions, classes and constants that exist, by name.

mod embedded;
