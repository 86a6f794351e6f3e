//! Functions and methods written in Rust.

use crate::{Result, Value, Vm};

pub struct Builtin {
    /// `name`, or `Class::method`.
    pub name: &'static str,
    /// The parameters and return type, in PHP.
    pub signature: &'static str,
    /// An argument that a named one skipped is undefined; one passed by reference is a reference.
    pub entry: fn(&mut Vm, &[Value]) -> Result<Value>,
    /// It neither looks at frames nor changes variables or objects, and has had no effect yet wherever it raises,
    /// throws or calls back. Compiled code can then try it without a frame; see `Vm::is_speculating`.
    pub leaf: bool,
    /// What compiled code may do in place of a call.
    pub intrinsic: Option<Intrinsic>,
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
    Sqrt,
    Floor,
    Ceil,
    Sin,
    Cos,
    Exp,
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
    ArrayKeyExists,
    ArrayPop,
}
