//! The tokens that the grammar sees.
//!
//! PHP's scanner rejects some tokens and checks that brackets pair up, and its errors come before the grammar's.
//! The stream ends at the first such fault, which is reported only if the parser gets that far.

use super::diagnostic::parse_error;
use crate::TokenKind::*;
use crate::ast::Text;
use crate::{Lexer, SyntaxError, Token, literal};

pub(super) struct Stream<'a> {
    /// Without whitespace, comments and tags. The last is `End` or `Invalid`.
    pub tokens: Vec<Token>,
    /// The latest doc comment as of each token index at which it changes. A `}` forgets it.
    pub doc_comments: Vec<(usize, Option<Text<'a>>)>,
    /// Why the last token is `Invalid`.
    pub fault: Option<SyntaxError>,
}

impl<'a> Stream<'a> {
    pub fn new(mut lexer: Lexer<'a>) -> Self {
        let length = lexer.source().len();
        let tokens = Vec::with_capacity((length / 8).min(1 << 16) + 1);
        let mut stream = Self { tokens, doc_comments: Vec::new(), fault: None };
        stream.fault = stream.read(&mut lexer).err();
        let kind = if stream.fault.is_some() { Invalid } else { End };
        stream.tokens.push(Token { kind, line: lexer.line(), start: length, end: length });
        stream
    }

    fn read(&mut self, lexer: &mut Lexer<'a>) -> Result<(), SyntaxError> {
        let source = lexer.source();
        let mut open: Vec<(char, u32)> = Vec::new();
        while !lexer.is_halted() {
            let in_offset = lexer.is_in_string_offset();
            let Some(mut token) = lexer.next() else { break };
            match token.kind {
                _ if in_offset => {}
                Whitespace | OpenTag => continue,
                Comment | DocComment => {
                    self.comment(token, token.text(source))?;
                    continue;
                }
                Integer | Float if literal::is_invalid_octal(token.text(source)) => {
                    return Err(fault("Invalid numeric literal", token.line, false));
                }
                FloatCast if literal::cast_type(token.text(source)).eq_ignore_ascii_case(b"real") => {
                    return Err(fault("The (real) cast has been removed, use (float) instead", token.line, false));
                }
                OpenTagWithEcho => token.kind = Echo,
                CloseTag => token.kind = Semicolon,
                OpenParen => open.push(('(', token.line)),
                OpenBracket | Attribute => open.push(('[', token.line)),
                OpenBrace | DollarBrace | BraceDollar => open.push(('{', token.line)),
                CloseParen => close(&mut open, '(', ')', token.line)?,
                CloseBracket => close(&mut open, '[', ']', token.line)?,
                CloseBrace => {
                    close(&mut open, '{', '}', token.line)?;
                    if let Some((_, Some(_))) = self.doc_comments.last() {
                        self.doc_comments.push((self.tokens.len() + 1, None));
                    }
                }
                _ => {}
            }
            self.tokens.push(token);
        }
        match open.pop() {
            Some(bracket) => Err(fault(unclosed(bracket, lexer.line()), lexer.line(), true)),
            None => Ok(()),
        }
    }

    fn comment(&mut self, token: Token, text: Text<'a>) -> Result<(), SyntaxError> {
        if text.strip_prefix(b"/*").is_some_and(|body| !body.ends_with(b"*/")) {
            return Err(fault(format!("Unterminated comment starting line {}", token.line), token.line, true));
        }
        if token.kind == DocComment {
            self.doc_comments.push((self.tokens.len(), Some(text)));
        }
        Ok(())
    }
}

fn close(open: &mut Vec<(char, u32)>, opener: char, closer: char, line: u32) -> Result<(), SyntaxError> {
    let message = match open.pop() {
        Some((bracket, _)) if bracket == opener => return Ok(()),
        Some(bracket) => format!("{} does not match '{closer}'", unclosed(bracket, line)),
        None => format!("Unmatched '{closer}'"),
    };
    Err(fault(message, line, false))
}

fn unclosed((bracket, opened_on): (char, u32), line: u32) -> String {
    if opened_on == line {
        format!("Unclosed '{bracket}'")
    } else {
        format!("Unclosed '{bracket}' on line {opened_on}")
    }
}

fn fault(message: impl Into<Vec<u8>>, line: u32, incomplete: bool) -> SyntaxError {
    SyntaxError { incomplete, ..*parse_error(message, line) }
}
