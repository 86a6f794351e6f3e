//! Why a source was rejected.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub kind: ErrorKind,
    /// PHP's wording. Bytes, because it quotes the source.
    pub message: Vec<u8>,
    pub line: u32,
    /// The source ended too early, so more input could mend it.
    pub incomplete: bool,
    /// Warnings from before the error, which PHP still shows.
    pub warnings: Vec<(crate::ast::WarningLevel, String, u32)>,
}

/// How PHP reports the error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A `ParseError` is thrown: "Parse error: .." when uncaught.
    Parse,
    /// A `CompileError` is thrown: "Fatal error: .." when uncaught.
    Compile,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} on line {}", String::from_utf8_lossy(&self.message), self.line)
    }
}

impl std::error::Error for SyntaxError {}
