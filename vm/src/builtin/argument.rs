//! The quick way into a builtin, for arguments that already have the right types.

use crate::{Array, Number, Object, Reference, Resource, Result, Str, Tag, TagSet, Value, View, Vm};

/// A result for which `None` is `false`.
pub type OrFalse<T> = Option<T>;

#[inline]
pub fn or_false<T: Into<Value>>(outcome: OrFalse<T>) -> Value {
    outcome.map_or(Value::FALSE, Into::into)
}

impl Vm {
    /// Gives a result through a by-reference parameter, which a typed property may constrain.
    pub fn assign_argument(&mut self, reference: &Reference, value: impl Into<Value>) -> Result {
        if !reference.is_constrained() {
            reference.replace(value.into());
            return Ok(());
        }
        self.unless_speculating()?;
        self.assign_reference(reference, value.into(), self.caller_is_strict()).map(drop)
    }
}

/// What a parameter takes: the bits of a `TagSet`, and two more. Plain integers keep the expansions cheap to compile.
pub type Accepted = u16;

pub const ABSENT: Accepted = 1 << Tag::Undefined as u8;
pub const NULL: Accepted = 1 << Tag::Null as u8;
pub const BOOL: Accepted = 1 << Tag::Bool as u8;
pub const INT: Accepted = 1 << Tag::Int as u8;
pub const FLOAT: Accepted = 1 << Tag::Float as u8;
pub const STRING: Accepted = 1 << Tag::String as u8;
pub const ARRAY: Accepted = 1 << Tag::Array as u8;
pub const OBJECT: Accepted = 1 << Tag::Object as u8;
pub const RESOURCE: Accepted = 1 << Tag::Resource as u8;
/// The other bits are then about what the reference holds.
pub const REFERENCE: Accepted = 1 << Tag::Reference as u8;
pub const MIXED: Accepted = NULL | BOOL | INT | FLOAT | STRING | ARRAY | OBJECT | RESOURCE;
pub const CALLABLE: Accepted = MIXED | 1 << 14;
pub const VARIADIC: Accepted = 1 << 15;

#[inline]
pub(super) fn is_accepted(value: &Value, accepted: Accepted) -> bool {
    let tags = TagSet::from_bits(accepted);
    match value.as_reference() {
        Some(reference) => tags.has(reference.get().tag()),
        None => tags.has(value.tag()),
    }
}

/// Whether the argument at a position has an accepted type; for a variadic parameter, all those from there on.
#[inline]
pub fn fits(arguments: &[Value], position: usize, accepted: Accepted) -> bool {
    if accepted & VARIADIC != 0 {
        return accepted & MIXED == MIXED || arguments.iter().skip(position).all(|value| is_accepted(value, accepted));
    }
    arguments.get(position).map_or(accepted & ABSENT != 0, |value| is_accepted(value, accepted))
}

/// The type of a builtin's parameter.
pub trait Argument<'a>: Sized {
    fn exactly(value: &'a Value) -> Option<Self>;
}

macro_rules! arguments {
    ($($type:ty: |$value:ident| $exactly:expr,)*) => {$(
        impl<'a> Argument<'a> for $type {
            #[inline]
            fn exactly($value: &'a Value) -> Option<Self> {
                $exactly
            }
        }
    )*};
}

arguments! {
    bool: |value| value.as_bool(),
    i64: |value| value.as_int(),
    f64: |value| Number::exactly(value).map(Number::to_float),
    Number: |value| match value.view() {
        View::Int(int) => Some(Number::Int(int)),
        View::Float(float) => Some(Number::Float(float)),
        _ => None,
    },
    &'a Str: |value| value.as_string(),
    &'a [u8]: |value| value.as_string().map(Str::as_bytes),
    &'a Array: |value| value.as_array(),
    &'a Object: |value| value.as_object(),
    &'a Resource: |value| value.as_resource(),
    &'a Reference: |value| value.as_reference(),
    &'a Value: |value| (!value.is_undefined()).then_some(value),
}

impl<'a, T: Argument<'a>> Argument<'a> for Option<T> {
    #[inline]
    fn exactly(value: &'a Value) -> Option<Self> {
        if value.tag() == Tag::Null { Some(None) } else { T::exactly(value).map(Some) }
    }
}

#[inline]
pub fn required<'a, T: Argument<'a>>(arguments: &'a [Value], position: usize) -> Option<T> {
    T::exactly(arguments.get(position)?)
}

#[inline]
pub fn optional<'a, T: Argument<'a>>(arguments: &'a [Value], position: usize) -> Option<Option<T>> {
    match arguments.get(position) {
        Some(value) if !value.is_undefined() => T::exactly(value).map(Some),
        _ => Some(None),
    }
}

#[inline]
pub fn nullable<'a, T: Argument<'a>>(arguments: &'a [Value], position: usize) -> Option<Option<T>> {
    optional(arguments, position).map(Option::flatten)
}
