//! Builtin classes and functions that are declared in PHP.
//!
//! `embed_php!("exceptions.php");`, in the Rust file beside it, registers each class and function of a file. Each is
//! compiled when a program first names it, without the checks that user code gets, and is flagged `INTERNAL`.
//!
//! ```php
//! <?php
//!
//! #[NotCloneable]
//! final class Counter implements Countable
//! {
//!     #[Hidden] private int $count = 0;
//!
//!     // With no body, this is the builtin named `Counter::reset`.
//!     public function reset(int $to = 0): void;
//!
//!     #[Tentative]
//!     public function count(): int { return $this->count; }
//! }
//!
//! function count_twice(Countable $items): int
//! {
//!     return 2 * count($items);
//! }
//! ```
//!
//! The file is split by its layout. A declaration and each of its attributes start in the first column, and it ends
//! with the first unindented line that ends in `}`. A line `namespace Name;` applies to the declarations after it.
//! Nothing else may stand between declarations but comments.
//!
//! These marker attributes are the engine's own, and reflection does not see them:
//!
//! | Marker | On | Meaning |
//! |---|---|---|
//! | `#[Hidden]` | a property | [`Property::hidden`](crate::Property::hidden) |
//! | `#[Tentative]` | a method | an override that breaks the return type gets only a deprecation |
//! | `#[PreferReference]` | a parameter | [`Passing::PreferReference`](crate::Passing::PreferReference) |
//! | `#[NotCloneable]`, `#[NotSerializable]`, `#[NoDynamicProperties]` | a class | the [`ClassFlags`](crate::ClassFlags), which subclasses inherit |
//!
//! PHP's own attributes, such as `#[AllowDynamicProperties]` and `#[Deprecated]`, work as usual.

/// Registers the classes and functions of a PHP file, whose path is relative to the Rust file.
#[macro_export]
macro_rules! embed_php {
    ($path:literal) => {
        const _: &str = include_str!($path);
    };
}
