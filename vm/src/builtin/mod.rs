//! Functions, methods, classes and constants that are part of the engine, and how to write them.
//!
//! ```text
//! use spoor_vm::prelude::*;
//!
//! constants! { STR_PAD_RIGHT = 1, M_PI: f64 = 3.14, PHP_EOL: str = "\n", STDIN: computed = |vm| open(vm), }
//!
//! #[builtin(leaf)]
//! fn str_repeat(vm: &mut Vm, string: &Str, #[default(1)] times: i64) -> Result<Str> {
//!     if times < 0 {
//!         return argument_error!(vm, ValueError, 2, "must be greater than or equal to 0");
//!     }
//!     ..
//! }
//!
//! classes!("heap.php": "SplHeap", "SplMinHeap"); // The file lies beside the Rust one.
//! functions!("information.php": "phpinfo");
//!
//! #[builtin(name = "SplHeap::insert")] // Bound to the method that has no body in the file.
//! fn insert(vm: &mut Vm, this: &Object, value: &Value) -> Result<bool> { .. }
//! ```
//!
//! The attribute registers the function, derives its PHP signature, and checks and coerces its arguments. `vm`, and
//! `this` or a static method's `called_class`, are optional and come first. Other parameters bear PHP's names (less any
//! `r#` or leading underscore).
//!
//! | Rust parameter | PHP parameter |
//! |---|---|
//! | `i64`, `f64`, `bool`, `Number` | `int`, `float`, `bool`, `int\|float` |
//! | `&Str` or `&[u8]`, `&Array`, `&Object`, `&Resource` | `string`, `array`, `object`, a resource |
//! | `&Value`, `&Callable` | `mixed`, `callable` |
//! | `Option<T>` | `?T $x = null`; just `?T $x` with `#[required]` or before a required parameter |
//! | `#[optional] x: Option<T>` | `T $x = UNKNOWN`: `None` only if it is left out |
//! | `#[default(A \| B)] x: i64` | Also `"text"` (free for a `&[u8]`), `[]`, `null`; or `(rust, "php")` |
//! | `#[php("array\|string")] x: &Value` | Any union, checked and coerced; `iterable` and classes too |
//! | `#[php("DateTime")] x: &Object` | An instance |
//! | `&Reference`, `Option<&Reference>` | `&$x`, `&$x = null`; `#[php("array")]` checks what it holds |
//! | `&[Value]` | `mixed ...$x`; takes `#[php(..)]`, and `#[reference]` for `&...$x` |
//! | `#[shown("type")]`, `#[name("camelCase")]` | Changes the signature, and no check |
//!
//! The result is anything that converts into a [`Value`], perhaps in a [`Result`]. `Option<T>` is `?T`, and
//! [`OrFalse<T>`] is `T|false`.
//!
//! The attribute's options are `leaf`, `hidden` and `intrinsic = Name` (see [`Builtin`]), `twin = ..` (see [`Twin`]),
//! `name = ".."`, `alias = ".."` (any number), `returns = "type"`, `deprecated(since = "8.2", message = "..")`, and
//! `prefer_reference`, with which a `#[reference] x: &Value` gets a reference only if the argument is a variable.
//!
//! [`argument_error!`](crate::argument_error), [`builtin_warning!`](crate::builtin_warning) and their like put the
//! running builtin's name before a message. A builtin belongs to the extension that its module is named for (`json`,
//! `spl`, `core`), or else to `standard`.

mod argument;
mod coerce;
#[macro_use]
mod constant;
#[macro_use]
mod errors;
#[allow(unsafe_code)]
mod leaf;
#[macro_use]
mod registry;
#[cfg(test)]
mod tests;
mod twin;

pub use crate::Number;
pub use argument::OrFalse;
pub use constant::{Constant, ConstantValue};
pub use leaf::{LeafEntry, Unboxed};
pub use registry::*;
pub use twin::Twin;

use crate::{Result, Tag, TagSet, Value, Vm};

/// What the macros' expansions call.
#[doc(hidden)]
pub mod support {
    pub use linkme;

    pub use super::argument::*;
    pub use super::coerce::*;
    pub use super::leaf::{LentArguments, speculate};
    pub use super::registry::{CLASS_SOURCES, CONSTANTS, FUNCTION_SOURCES, FUNCTIONS, Origin};
}

/// All that a file of builtins usually needs.
pub mod prelude {
    pub use spoor_macros::builtin;

    pub use super::{Number, OrFalse};
    pub use crate::{
        Array, Bytes, Callable, Key, KeyRef, Object, Reference, Resource, Result, Str, Value, View, Vm, argument_error,
        builtin_deprecated, builtin_notice, builtin_throw, builtin_warning, classes, constants, deprecated, fatal,
        functions, literal, notice, throw, warning,
    };
}

pub struct Builtin {
    /// `name`, or `Class::method`.
    pub name: &'static str,
    /// The parameters and return type, in PHP. An optional parameter with no default has `= UNKNOWN`.
    pub signature: &'static str,
    /// An argument that a named one skipped is undefined; one passed by reference is a reference.
    pub entry: fn(&mut Vm, &[Value]) -> Result<Value>,
    /// A leaf looks at no frame, changes no object and no variable but those that it is passed by reference, and has
    /// had no effect yet wherever it raises, throws or calls back. It can then be tried without a frame; see
    /// `Vm::is_speculating`. A method may also change its object's Rust side, and a constructor its properties.
    pub leaf: Option<LeafEntry>,
    pub unboxed: Option<&'static Unboxed>,
    /// What compiled code may do in place of a call.
    pub intrinsic: Option<Intrinsic>,
    pub twin: Option<&'static Twin>,
    /// Only embedded PHP can name it.
    pub is_hidden: bool,
    /// Its by-reference parameters are `Passing::PreferReference`.
    pub prefers_reference: bool,
    /// In PHP, as `#[\Deprecated(since: "8.2")]`.
    pub attributes: Option<&'static str>,
    pub origin: Origin,
}

impl Builtin {
    pub fn is_method(&self) -> bool {
        self.name.contains("::")
    }

    /// Whether programs can call it as a function.
    pub fn is_public_function(&self) -> bool {
        !self.is_method() && !self.is_hidden
    }

    /// One that no name finds, for functions that the engine makes up.
    pub(crate) const fn unlisted(name: &'static str, entry: fn(&mut Vm, &[Value]) -> Result<Value>) -> Builtin {
        let origin = Origin::new(name, module_path!());
        Builtin {
            name,
            signature: "(mixed ...$arguments)",
            entry,
            leaf: None,
            unboxed: None,
            intrinsic: None,
            twin: None,
            is_hidden: false,
            prefers_reference: false,
            attributes: None,
            origin,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Count,
    Strlen,
    Ord,
    Chr,
    Abs,
    Min,
    Max,
    Intdiv,
    Pow,
    Sqrt,
    Floor,
    Ceil,
    Log,
    Intval,
    Floatval,
    IsNull,
    IsBool,
    IsInt,
    IsFloat,
    IsString,
    IsArray,
    IsObject,
    IsScalar,
    GetClass,
    GetType,
    ArrayKeyExists,
    InArray,
    /// Any test of a string that depends on nothing else.
    CharacterClass,
    ArrayPop,
    Clone,
    ArgumentCount,
    Arguments,
}

impl Intrinsic {
    /// The tags for which a builtin that tests a type says yes.
    pub fn tested_tags(self) -> Option<TagSet> {
        Some(match self {
            Intrinsic::IsNull => Tag::Null.into(),
            Intrinsic::IsBool => Tag::Bool.into(),
            Intrinsic::IsInt => Tag::Int.into(),
            Intrinsic::IsFloat => Tag::Float.into(),
            Intrinsic::IsString => Tag::String.into(),
            Intrinsic::IsArray => Tag::Array.into(),
            Intrinsic::IsObject => Tag::Object.into(),
            Intrinsic::IsScalar => TagSet::NUMBER | Tag::Bool | Tag::String,
            _ => return None,
        })
    }
}
