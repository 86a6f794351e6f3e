//! How an operation fails or complains.

use crate::Object;

/// The operation did not finish. The reason waits in the VM, as an [`Abrupt`].
#[derive(Debug)]
#[must_use]
pub struct Throw(pub(crate) ());

pub type Result<T = ()> = std::result::Result<T, Throw>;

pub enum Abrupt {
    Exception(Object),
    /// `exit`: frames unwind and destructors run, but no `catch` or `finally` does.
    Exit,
    /// Ctrl-C in a session, which unwinds as `exit` does.
    Cancel,
    /// A fatal error, already reported: only shutdown functions still run.
    Fatal,
    /// A suspended fiber is being destroyed: `finally` blocks run, but no `catch` does.
    Unwind,
}

bitflags::bitflags! {
    /// PHP's `E_*` constants.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Level: i64 {
        const ERROR = 1;
        const WARNING = 1 << 1;
        const PARSE = 1 << 2;
        const NOTICE = 1 << 3;
        const CORE_ERROR = 1 << 4;
        const CORE_WARNING = 1 << 5;
        const COMPILE_ERROR = 1 << 6;
        const COMPILE_WARNING = 1 << 7;
        const USER_ERROR = 1 << 8;
        const USER_WARNING = 1 << 9;
        const USER_NOTICE = 1 << 10;
        const RECOVERABLE_ERROR = 1 << 12;
        const DEPRECATED = 1 << 13;
        const USER_DEPRECATED = 1 << 14;
    }
}

/// `return throw!(vm, TypeError, "format", ..)` throws an exception of a builtin class.
#[macro_export]
macro_rules! throw {
    ($vm:expr, $class:ident, $($message:tt)+) => {{
        let message = $crate::Str::message(format_args!($($message)+));
        Err($vm.throw(stringify!($class), message))
    }};
}

/// `return fatal!(vm, "format", ..)` reports a fatal error, which ends the program.
#[macro_export]
macro_rules! fatal {
    ($vm:expr, $($message:tt)+) => {{
        let message = $crate::Str::message(format_args!($($message)+));
        Err($vm.fatal($crate::Level::ERROR, message))
    }};
}

/// `warning!(vm, "format", ..)?` may run an error handler, which may throw.
#[macro_export]
macro_rules! warning {
    ($vm:expr, $($message:tt)+) => { $crate::raise!($vm, WARNING, $($message)+) };
}

#[macro_export]
macro_rules! notice {
    ($vm:expr, $($message:tt)+) => { $crate::raise!($vm, NOTICE, $($message)+) };
}

#[macro_export]
macro_rules! deprecated {
    ($vm:expr, $($message:tt)+) => { $crate::raise!($vm, DEPRECATED, $($message)+) };
}

#[macro_export]
macro_rules! raise {
    ($vm:expr, $level:ident, $($message:tt)+) => {{
        let message = $crate::Str::message(format_args!($($message)+));
        $vm.raise($crate::Level::$level, message)
    }};
}
