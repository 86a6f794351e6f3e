//! Functions and types as the errors of inheritance show them.

use std::fmt::{self, Display, Formatter};

use crate::{Bytes, Class, Function, FunctionFlags, Initializer, Parameter, Passing, Str, View};

/// How much of a string default is shown.
const SHOWN_BYTES: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct Signature {
    pub function: &'static Function,
    /// What `self` means in it: for a trait's method, the class that uses it.
    pub scope: &'static Class,
}

impl Signature {
    pub fn of(function: &'static Function) -> Signature {
        Signature { function, scope: function.scope.expect("a method has a class") }
    }

    pub fn name(self) -> Str {
        self.function.qualified_name()
    }
}

impl Function {
    /// Its name, its parameters and its return type.
    pub fn signature(&'static self) -> impl Display {
        Text { function: self, scope: self.scope }
    }
}

#[derive(Clone, Copy)]
struct Text {
    function: &'static Function,
    scope: Option<&'static Class>,
}

impl Text {
    fn write_parameter(self, formatter: &mut Formatter<'_>, position: usize, parameter: &Parameter) -> fmt::Result {
        if let Some(declared) = &parameter.declared_type {
            write!(formatter, "{} ", declared.resolved(self.scope, None))?;
        }
        let reference = if parameter.passing == Passing::Value { "" } else { "&" };
        write!(formatter, "{reference}{}${}", if parameter.variadic { "..." } else { "" }, parameter.name)?;
        if position < self.function.prototype.required_parameters || parameter.variadic {
            return Ok(());
        }
        formatter.write_str(" = ")?;
        let is_internal = self.function.is(FunctionFlags::INTERNAL);
        match &parameter.default {
            None => formatter.write_str("<default>"),
            Some(Initializer::Code(_, source)) if is_internal || is_constant_name(source) => {
                Bytes(crate::symbols::unrooted(source)).fmt(formatter)
            }
            Some(Initializer::Code(..)) => formatter.write_str("<expression>"),
            Some(Initializer::Value(value)) => match value.view() {
                View::String(text) if is_internal => write!(formatter, "\"{text}\""),
                View::String(text) if text.len() > SHOWN_BYTES => {
                    write!(formatter, "'{}...'", Bytes(&text[..SHOWN_BYTES]))
                }
                View::String(text) => write!(formatter, "'{text}'"),
                View::Array(array) => formatter.write_str(if array.is_empty() { "[]" } else { "[...]" }),
                View::Float(float) => Str::from_float(float, 14).fmt(formatter),
                _ => write!(formatter, "{value:?}"),
            },
        }
    }
}

fn is_constant_name(source: &[u8]) -> bool {
    source.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | b':' | 0x80..))
}

impl Display for Signature {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        Text { function: self.function, scope: Some(self.scope) }.fmt(formatter)
    }
}

impl Display for Text {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let prototype = self.function.prototype;
        write!(
            formatter,
            "{}{}(",
            if prototype.is(FunctionFlags::RETURNS_REFERENCE) { "& " } else { "" },
            self.function.qualified_name()
        )?;
        for (position, parameter) in prototype.parameters.iter().enumerate() {
            formatter.write_str(if position == 0 { "" } else { ", " })?;
            self.write_parameter(formatter, position, parameter)?;
        }
        formatter.write_str(")")?;
        prototype
            .return_type
            .iter()
            .try_for_each(|declared| write!(formatter, ": {}", declared.resolved(self.scope, None)))
    }
}

/// The class that a name in a type means.
pub(super) fn resolved_name<'a>(name: &'a Str, scope: &'a Class) -> &'a Str {
    match (name.as_bytes(), scope.parent) {
        (b"self", _) => &scope.name,
        (b"parent", Some(parent)) => &parent.name,
        _ => name,
    }
}
