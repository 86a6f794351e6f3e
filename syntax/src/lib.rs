//! PHP 8.5 source text, from bytes to tokens to a syntax tree.

#![forbid(unsafe_code)]

pub mod ast;
mod error;
mod lexer;
mod literal;
mod parser;
mod printer;
mod token;

pub use bumpalo::Bump;
pub use error::{ErrorKind, SyntaxError};
pub use lexer::{Lexer, Start};
pub use parser::{MAX_NESTING, parse, parse_tokens};
pub use printer::print_expression;
pub use token::{Token, TokenKind};
