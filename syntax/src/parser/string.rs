//! Strings, heredocs and the variables in them.

use super::diagnostic::parse_error;
use super::postfix::AFTER_VARIABLE;
use super::{Parsed, Parser};
use crate::TokenKind::{self, *};
use crate::ast::{Expr, ExprKind, Text, WarningLevel};
use crate::lexer::count_lines;
use crate::{Token, literal};

const MIXED_INDENTATION: &str = "Invalid indentation - tabs and spaces cannot be mixed";

/// How to read the literal parts of a string.
#[derive(Clone, Copy)]
enum Quoting<'a> {
    Quote(u8),
    Heredoc { indentation: Text<'a>, has_escapes: bool },
}

impl<'a> Parser<'a> {
    pub(super) fn quoted_string(&mut self) -> Parsed<&'a Expr<'a>> {
        let token = self.advance();
        let text = self.text(token);
        let quote = text[text.len() - 1];
        let body = &text[1 + usize::from(text[0] != quote)..text.len() - 1];
        let value = match quote {
            b'\'' => literal::unescape_single_quoted(self.arena, body),
            _ => self.unescape(body, Some(quote), token.line)?,
        };
        Ok(self.node(ExprKind::String(value), token.line))
    }

    fn unescape(&mut self, text: Text<'a>, quote: Option<u8>, line: u32) -> Parsed<Text<'a>> {
        let (mut counted, mut counted_line) = (0, line);
        let result = literal::unescape(self.arena, text, quote, |offset| {
            counted_line += count_lines(&text[counted..offset]);
            counted = offset;
            let digits = text[offset + 1..offset + 4].escape_ascii();
            let message = format!("Octal escape sequence overflow \\{digits} is greater than \\377");
            self.warn(WarningLevel::CompileWarning, &message, counted_line);
        });
        result.map_err(|escape| parse_error(escape.message, line + count_lines(&text[..escape.offset])))
    }

    pub(super) fn interpolated_string(&mut self) -> Parsed<&'a Expr<'a>> {
        let line = self.advance().line;
        let parts = self.parts(Quoting::Quote(b'"'), DoubleQuote)?;
        Ok(self.node(ExprKind::Interpolated(parts), line))
    }

    pub(super) fn shell_command(&mut self) -> Parsed<&'a Expr<'a>> {
        let line = self.advance().line;
        let parts = self.parts(Quoting::Quote(b'`'), Backtick)?;
        Ok(self.node(ExprKind::ShellExec(parts), line))
    }

    pub(super) fn heredoc(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.advance();
        let line = self.token.line;
        let indentation = self.heredoc_indentation();
        if indentation.contains(&b' ') && indentation.contains(&b'\t') {
            return Err(parse_error(MIXED_INDENTATION, line));
        }
        if !indentation.is_empty() && matches!(self.token.kind, Variable | DollarBrace | BraceDollar) {
            return Err(parse_error(too_little_indentation(indentation), line));
        }
        let has_escapes = !self.text(start).contains(&b'\'');
        let kind = match self.parts(Quoting::Heredoc { indentation, has_escapes }, HeredocEnd)? {
            [] => ExprKind::String(b""),
            [Expr { kind: text @ ExprKind::String(_), .. }] => *text,
            parts => ExprKind::Interpolated(parts),
        };
        Ok(self.node(kind, line))
    }

    /// The blanks before the closing label of the heredoc that has just started.
    fn heredoc_indentation(&self) -> Text<'a> {
        let mut open = 1;
        for &token in &self.stream.tokens[self.position..] {
            open += i64::from(token.kind == HeredocStart) - i64::from(token.kind == HeredocEnd);
            if open == 0 {
                let text = self.text(token);
                return &text[..text.len() - text.trim_ascii_start().len()];
            }
        }
        &[]
    }

    fn parts(&mut self, quoting: Quoting<'a>, closer: TokenKind) -> Parsed<&'a [Expr<'a>]> {
        let mut parts = self.list();
        let first = self.position;
        while !self.eat(closer) {
            let part = match self.token.kind {
                StringContent => {
                    let line = self.token.line;
                    match self.string_content(quoting, self.position == first)? {
                        [] => continue,
                        text => self.node(ExprKind::String(text), line),
                    }
                }
                Variable => self.simple_interpolation()?,
                DollarBrace => self.dollar_brace()?,
                BraceDollar => {
                    self.advance();
                    let variable = self.variable()?;
                    self.expect_naming(CloseBrace, AFTER_VARIABLE)?;
                    variable
                }
                _ => return Err(self.unexpected(expected_in_string(closer, &self.stream.tokens[first..self.position]))),
            };
            parts.push(*part);
        }
        Ok(parts.into_bump_slice())
    }

    fn string_content(&mut self, quoting: Quoting<'a>, is_first: bool) -> Parsed<Text<'a>> {
        let token = self.advance();
        let mut text = self.text(token);
        match quoting {
            Quoting::Quote(quote) => self.unescape(text, Some(quote), token.line),
            // The heredoc is not closed, and PHP reports that before any fault in its text.
            Quoting::Heredoc { .. } if token.end == self.source.len() => Ok(text),
            Quoting::Heredoc { indentation, has_escapes } => {
                let is_last = self.at(HeredocEnd);
                if is_last {
                    text = text.strip_suffix(b"\r\n").unwrap_or(&text[..text.len() - 1]);
                }
                if !indentation.is_empty() {
                    text = self.dedent(text, indentation, is_first, is_last, token.line)?;
                }
                if has_escapes { self.unescape(text, None, token.line) } else { Ok(text) }
            }
        }
    }

    /// Removes `indentation` from each line that starts in this part of a heredoc. A blank line may have less.
    fn dedent(&self, text: Text<'a>, indentation: &[u8], is_first: bool, is_last: bool, line: u32) -> Parsed<Text<'a>> {
        let mut output = self.list();
        output.reserve(text.len());
        let mut at = 0;
        let mut starts_line = is_first;
        loop {
            let end = memchr::memchr2(b'\n', b'\r', &text[at..]).map(|length| at + length);
            if starts_line {
                let content = &text[at..end.unwrap_or(text.len())];
                let matching = content.iter().zip(indentation).take_while(|(found, wanted)| found == wanted).count();
                let is_blank = matching == content.len() && (end.is_some() || is_last);
                if matching < indentation.len() && !is_blank {
                    let message = match content.get(matching) {
                        Some(b' ' | b'\t') => MIXED_INDENTATION.to_owned(),
                        _ => too_little_indentation(indentation),
                    };
                    return Err(parse_error(message, line + count_lines(&text[..at])));
                }
                at += matching;
            }
            let Some(end) = end else {
                output.extend_from_slice_copy(&text[at..]);
                return Ok(output.into_bump_slice());
            };
            output.extend_from_slice_copy(&text[at..=end]);
            (at, starts_line) = (end + 1, true);
        }
    }

    /// `$name`, `$name[key]` or `$name->property`.
    fn simple_interpolation(&mut self) -> Parsed<&'a Expr<'a>> {
        let base = self.simple_variable()?;
        let kind = match self.token.kind {
            OpenBracket => {
                self.advance();
                let index = self.simple_offset()?;
                self.expect(CloseBracket)?;
                ExprKind::Index { base, index: Some(index) }
            }
            Arrow | NullsafeArrow => {
                let nullsafe = self.advance().kind == NullsafeArrow;
                ExprKind::Property { object: base, name: self.identifier_as_string()?, nullsafe }
            }
            _ => return Ok(base),
        };
        Ok(self.node(kind, base.line))
    }

    fn simple_offset(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.token.start;
        match self.token.kind {
            Identifier => return self.identifier_as_string(),
            Variable => return self.simple_variable(),
            Minus | OffsetNumber => {}
            _ => return Err(self.unexpected(&[Minus, Identifier, Variable, OffsetNumber])),
        }
        let negative = self.eat(Minus);
        let token = self.expect(OffsetNumber)?;
        // Only a number in its plainest form is an integer key.
        let digits = self.text(token);
        let is_plain = digits.iter().all(u8::is_ascii_digit) && (digits[0] != b'0' || (digits.len() == 1 && !negative));
        let kind = match literal::integer(digits).filter(|_| is_plain) {
            Some(value) => ExprKind::Int(if negative { -value } else { value }),
            None => ExprKind::String(&self.source[start..token.end]),
        };
        Ok(self.node(kind, token.line))
    }

    fn dollar_brace(&mut self) -> Parsed<&'a Expr<'a>> {
        self.advance();
        let variable = if self.at(VariableName) {
            let token = self.advance();
            let base = self.node(ExprKind::Variable(self.text(token)), token.line);
            let index = self.after(OpenBracket, |parser| {
                let index = parser.expression()?;
                parser.require(CloseBracket).map(|_| index)
            })?;
            self.expect(CloseBrace)?;
            if index.is_some() { self.node(ExprKind::Index { base, index }, base.line) } else { base }
        } else {
            let name = self.expression()?;
            self.require(CloseBrace)?;
            self.node(ExprKind::VariableVariable(name), name.line)
        };
        Ok(self.node(ExprKind::DollarBrace(variable), variable.line))
    }
}

fn too_little_indentation(indentation: &[u8]) -> String {
    format!("Invalid body indentation level (expecting an indentation level of at least {})", indentation.len())
}

/// What PHP says that it expected in a string that breaks off after `read`.
fn expected_in_string(closer: TokenKind, read: &[Token]) -> &'static [TokenKind] {
    match (closer, read) {
        (DoubleQuote, []) => &[Variable, StringContent, DollarBrace, BraceDollar],
        (DoubleQuote, [Token { kind: StringContent, .. }]) => &[Variable, DollarBrace, BraceDollar],
        (HeredocEnd, [Token { kind: StringContent, .. }]) => &[Variable, HeredocEnd, DollarBrace, BraceDollar],
        (Backtick, _) => &[Backtick],
        _ => &[],
    }
}
