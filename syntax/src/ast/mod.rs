//! The syntax tree.
//!
//! Nodes live in the caller's arena and are `Copy`. Text is bytes, with escapes resolved and heredoc indentation
//! removed. Variable and property names have no `$`. Names are not resolved against namespaces or imports.
//!
//! A node's `line` is the one PHP gives it, which is usually that of its first operand.
//!
//! The tree holds whatever PHP's grammar allows, also where PHP's compiler then objects: `isset(1)`, `$a[]` as a
//! value, `f() = 1`, a `try` with neither `catch` nor `finally`.
//!
//! Nesting is bounded by the parser, but left-associative chains (`a . b . c`, `$a->b()->c()`) are not: their
//! leftmost operand may lie arbitrarily deep, so walk it with a loop.

mod declaration;
mod expression;
mod operator;
mod statement;

pub use declaration::*;
pub use expression::*;
pub use operator::*;
pub use statement::*;

/// Bytes from the source or the arena.
pub type Text<'a> = &'a [u8];

/// A sequence of statements. A body of one statement without braces is a block of one.
pub type Block<'a> = &'a [Stmt<'a>];

/// A parsed file or piece of evaluated code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Program<'a> {
    pub statements: Block<'a>,
    /// What the lexer and parser had to say, in source order.
    pub warnings: &'a [Warning<'a>],
    /// The offsets of the keywords that stand for names, as in `Task::list()`.
    pub keywords_as_names: &'a [usize],
    /// The line on which the source ends.
    pub end_line: u32,
}

/// A diagnostic that does not stop compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Warning<'a> {
    pub level: WarningLevel,
    pub message: &'a str,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningLevel {
    /// `E_COMPILE_WARNING`
    CompileWarning,
    /// `E_DEPRECATED`
    Deprecated,
}

/// The name of a class, function, constant or namespace, as written.
///
/// `self`, `parent`, `static`, `true`, `false`, `null` and the built-in types are unqualified names like any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<'a> {
    /// Without the leading `\` or `namespace\`.
    pub text: Text<'a>,
    pub form: NameForm,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameForm {
    /// `Foo`
    Unqualified,
    /// `Foo\Bar`
    Qualified,
    /// `\Foo`
    FullyQualified,
    /// `namespace\Foo`
    Relative,
}
