//! Errors and diagnostics that name the running builtin.

use std::fmt::Arguments;

use crate::{Function, Level, Result, Str, Throw, Value, Vm};

/// `return argument_error!(vm, ValueError, 2, "must be ..")` throws `name(): Argument #2 ($length) must be ..`.
#[macro_export]
macro_rules! argument_error {
    ($vm:expr, $class:ident, $number:expr, $($message:tt)+) => {
        Err($vm.argument_error(stringify!($class), $number, format_args!($($message)+)))
    };
}

/// As `throw!`, with `name(): ` before the message.
#[macro_export]
macro_rules! builtin_throw {
    ($vm:expr, $class:ident, $($message:tt)+) => {
        Err($vm.throw_from_builtin(stringify!($class), format_args!($($message)+)))
    };
}

/// As `warning!`, with `name(): ` before the message.
#[macro_export]
macro_rules! builtin_warning {
    ($vm:expr, $($message:tt)+) => { $vm.raise_from_builtin($crate::Level::WARNING, format_args!($($message)+)) };
}

#[macro_export]
macro_rules! builtin_notice {
    ($vm:expr, $($message:tt)+) => { $vm.raise_from_builtin($crate::Level::NOTICE, format_args!($($message)+)) };
}

#[macro_export]
macro_rules! builtin_deprecated {
    ($vm:expr, $($message:tt)+) => { $vm.raise_from_builtin($crate::Level::DEPRECATED, format_args!($($message)+)) };
}

impl Vm {
    /// That of the innermost frame. There is none while speculating.
    pub fn running_function(&self) -> Option<&'static Function> {
        if self.is_speculating() { None } else { Some(self.frames().next()?.function()) }
    }

    /// `name` or `Class::method`, by which the running builtin was called.
    pub fn builtin_name(&self) -> Str {
        self.running_function().map(Function::qualified_name).unwrap_or_default()
    }

    /// As in `#2 ($length)`.
    pub(super) fn describe_parameter(&self, number: usize) -> String {
        match self.running_function().and_then(|function| function.prototype.parameters.get(number - 1)) {
            Some(parameter) if !parameter.variadic => format!("#{number} (${})", parameter.name),
            _ => format!("#{number}"),
        }
    }

    /// Arguments are numbered from one, as in the message.
    #[cold]
    pub fn argument_error(&mut self, class: &str, number: usize, message: Arguments<'_>) -> Throw {
        self.throw_from_builtin(class, format_args!("Argument {} {message}", self.describe_parameter(number)))
    }

    #[cold]
    pub fn argument_type_error(&mut self, number: usize, expected: &str, given: &Value) -> Throw {
        let given = given.value_name();
        self.argument_error("TypeError", number, format_args!("must be of type {expected}, {given} given"))
    }

    #[cold]
    pub fn throw_from_builtin(&mut self, class: &str, message: Arguments<'_>) -> Throw {
        let message = Str::message(format_args!("{}(): {message}", self.builtin_name()));
        self.throw(class, message)
    }

    #[cold]
    pub fn raise_from_builtin(&mut self, level: Level, message: Arguments<'_>) -> Result {
        self.unless_speculating()?;
        let message = Str::message(format_args!("{}(): {message}", self.builtin_name()));
        self.raise(level, message)
    }
}
