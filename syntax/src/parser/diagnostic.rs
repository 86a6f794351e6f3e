//! Errors and warnings, in PHP's words.

use super::{MAX_NESTING, Parser};
use crate::TokenKind::{self, *};
use crate::ast::{Warning, WarningLevel};
use crate::lexer::count_lines;
use crate::{ErrorKind, SyntaxError};

/// How many bytes of a long token an error quotes.
const QUOTED_LENGTH: usize = 30;

#[cold]
pub(super) fn parse_error(message: impl Into<Vec<u8>>, line: u32) -> Box<SyntaxError> {
    let message = message.into();
    Box::new(SyntaxError { kind: ErrorKind::Parse, message, line, incomplete: false, warnings: Vec::new() })
}

#[cold]
pub(super) fn compile_error(message: impl Into<Vec<u8>>, line: u32) -> Box<SyntaxError> {
    let mut error = parse_error(message, line);
    error.kind = ErrorKind::Compile;
    error
}

impl Parser<'_> {
    pub(super) fn warn(&mut self, level: WarningLevel, message: &str, line: u32) {
        self.warnings.push(Warning { level, message: self.arena.alloc_str(message), line });
    }

    #[cold]
    pub(super) fn nested_too_deeply(&self) -> Box<SyntaxError> {
        compile_error(format!("Code is nested more than {MAX_NESTING} levels deep"), self.token.line)
    }

    /// The error for the current token.
    #[cold]
    pub(super) fn unexpected(&self, expected: &[TokenKind]) -> Box<SyntaxError> {
        let (kind, text) = (self.token.kind, self.text(self.token));
        if let (Invalid, Some(fault)) = (kind, &self.stream.fault) {
            return Box::new(fault.clone());
        }
        let mut message = [b"syntax error, unexpected ", &*describe_found(kind, text)].concat();
        for (index, &kind) in expected.iter().enumerate() {
            message.extend_from_slice(if index == 0 { b", expecting " } else { b" or " });
            message.extend(describe_expected(kind));
        }
        let is_open_string = kind == StringContent && self.token.end == self.source.len();
        // PHP reports the line that its scanner has reached, which counts some final newlines only later.
        let lines_inside = match kind {
            Semicolon => 0,
            StringContent if is_open_string => 0,
            StringContent if self.peek() == HeredocEnd => count_lines(text) - 1,
            _ => count_lines(text),
        };
        let mut error = parse_error(message, self.token.line + lines_inside);
        error.incomplete = kind == End || is_open_string;
        error
    }
}

/// Whether tokens of this kind are described in words, because they have no one spelling.
fn is_described(kind: TokenKind) -> bool {
    matches!(kind, End | Integer | Float | Identifier | FullyQualifiedName | RelativeName | QualifiedName | Variable)
        || matches!(kind, InlineHtml | StringContent | QuotedString | VariableName | OffsetNumber)
        || matches!(kind, HeredocStart | HeredocEnd)
}

fn describe_expected(kind: TokenKind) -> Vec<u8> {
    match kind {
        Ampersand => b"token \"&\"".to_vec(),
        _ if is_described(kind) => kind.description().to_vec(),
        _ => [b"\"", kind.description(), b"\""].concat(),
    }
}

fn describe_found(kind: TokenKind, text: &[u8]) -> Vec<u8> {
    let description: &[u8] = match (kind, text) {
        (End, _) => return kind.description().to_vec(),
        (DoubleQuote, _) => return b"double-quote mark".to_vec(),
        (BadCharacter, _) => return format!("character 0x{:02X}", text[0]).into_bytes(),
        _ if !is_described(kind) => return [b"token \"", kind.description(), b"\""].concat(),
        (QuotedString, [b'"', ..]) => b"double-quoted string",
        (QuotedString, [b'\'', ..]) => b"single-quoted string",
        _ => kind.description(),
    };
    let mut text = &text[..memchr::memchr(b'\n', text).unwrap_or(text.len())];
    if let [b'"' | b'\'', inner @ ..] = text {
        text = inner;
    }
    if let [inner @ .., b'"' | b'\''] = text {
        text = inner;
    }
    let is_long = text.len() > QUOTED_LENGTH + "...".len();
    let shown = if is_long { &text[..QUOTED_LENGTH] } else { text };
    let shown = &shown[..memchr::memchr(0, shown).unwrap_or(shown.len())];
    [description, b" \"", shown, if is_long { b"...\"" } else { b"\"" }].concat()
}
