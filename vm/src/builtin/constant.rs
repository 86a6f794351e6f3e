//! Builtin constants.

use super::Origin;
use crate::{Str, Value, Vm};

pub struct Constant {
    pub name: &'static str,
    pub value: ConstantValue,
    /// What follows "Constant NAME is deprecated ".
    pub deprecation: Option<&'static str>,
    pub origin: Origin,
}

#[derive(Clone, Copy)]
pub enum ConstantValue {
    Null(()),
    Bool(bool),
    Int(i64),
    Float(f64),
    String(&'static str),
    /// Known only at run time. The function gives the same value whenever it is called.
    Computed(fn(&mut Vm) -> Value),
}

impl Constant {
    pub fn evaluate(&self, vm: &mut Vm) -> Value {
        match self.value {
            ConstantValue::Null(()) => Value::NULL,
            ConstantValue::Bool(bool) => bool.into(),
            ConstantValue::Int(int) => int.into(),
            ConstantValue::Float(float) => float.into(),
            ConstantValue::String(text) => Str::intern(text).into(),
            ConstantValue::Computed(compute) => compute(vm),
        }
    }
}

/// Declares constants for PHP, and for Rust under the same names. A constant is an `i64` unless it is marked `f64`,
/// `bool`, `str`, `null` or `computed`. `#[deprecated("since 8.4, ..")]` may stand before one.
#[macro_export]
macro_rules! constants {
    ($($(#[deprecated($deprecation:literal)])? $name:ident $(: $kind:ident)? = $value:expr),* $(,)?) => {
        $(pub const $name: $crate::constants!(@type $($kind)?) = $value;)*
        #[allow(unsafe_code)] // For the linker section.
        const _: () = {
            use $crate::builtin::{Constant, support};
            #[support::linkme::distributed_slice(support::CONSTANTS)]
            #[linkme(crate = support::linkme)]
            static GROUP: &[Constant] = &[$(Constant {
                name: stringify!($name),
                value: $crate::constants!(@variant $($kind)?)($name),
                deprecation: $crate::constants!(@option $($deprecation)?),
                origin: support::Origin::new(stringify!($name), module_path!()),
            }),*];
        };
    };
    (@type) => { i64 };
    (@type str) => { &str };
    (@type null) => { () };
    (@type computed) => { fn(&mut $crate::Vm) -> $crate::Value };
    (@type $other:ident) => { $other };
    (@variant $(i64)?) => { $crate::builtin::ConstantValue::Int };
    (@variant f64) => { $crate::builtin::ConstantValue::Float };
    (@variant bool) => { $crate::builtin::ConstantValue::Bool };
    (@variant str) => { $crate::builtin::ConstantValue::String };
    (@variant null) => { $crate::builtin::ConstantValue::Null };
    (@variant computed) => { $crate::builtin::ConstantValue::Computed };
    (@option) => { None };
    (@option $value:literal) => { Some($value) };
}
