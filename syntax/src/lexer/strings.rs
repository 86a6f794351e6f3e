//! The tokens of quoted strings and heredocs.

use super::{Lexer, State, scan};
use crate::TokenKind::{self, *};

impl Lexer<'_> {
    /// A whole string if it has no variables, or else its opening quote, which follows `prefix` bytes.
    pub(super) fn string_start(&mut self, prefix: usize) -> (TokenKind, usize) {
        let rest = self.rest();
        let (quote, body) = (rest[prefix], &rest[prefix + 1..]);
        let length = if quote == b'"' { content(body, quote) } else { single_quoted_content(body) };
        if body.get(length) == Some(&quote) {
            (QuotedString, prefix + length + 2)
        } else if quote == b'"' {
            self.state = State::DoubleQuotes;
            (DoubleQuote, prefix + 1)
        } else {
            (StringContent, rest.len())
        }
    }

    pub(super) fn quoted(&mut self, quote: u8, closer: TokenKind) -> (TokenKind, usize) {
        let rest = self.rest();
        if rest[0] == quote {
            self.state = State::Code;
            return (closer, 1);
        }
        self.interpolation().unwrap_or_else(|| (StringContent, content(rest, quote)))
    }

    /// The first line of a heredoc, whose `<<<` ends after `prefix` bytes.
    pub(super) fn heredoc_start(&mut self, prefix: usize) -> Option<(TokenKind, usize)> {
        let rest = self.rest();
        let mut after = &rest[prefix..];
        after = &after[scan::blanks(after)..];
        let (quote, after) = after.split_at(usize::from(matches!(after, [b'\'' | b'"', ..])));
        let (label, after) = after.split_at(scan::label(after));
        let after = after.strip_prefix(quote)?;
        let newline = scan::newline(after);
        if label.is_empty() || newline == 0 {
            return None;
        }
        let body = &after[newline..];
        self.state = match closing_label(body, label) {
            Some(length) => State::HeredocEnd { length },
            None => State::Heredoc { label, interpolates: quote != b"'" },
        };
        Some((HeredocStart, rest.len() - body.len()))
    }

    pub(super) fn heredoc(&mut self, label: &[u8], interpolates: bool) -> (TokenKind, usize) {
        if interpolates && let Some(token) = self.interpolation() {
            return token;
        }
        let rest = self.rest();
        let mut at = 0;
        while at < rest.len() {
            match rest[at] {
                b'\n' | b'\r' => {
                    at += scan::newline(&rest[at..]);
                    if let Some(length) = closing_label(&rest[at..], label) {
                        self.state = State::HeredocEnd { length };
                        break;
                    }
                }
                b'\\' if interpolates && scan::newline(&rest[at + 1..]) == 0 => at += 2,
                b'$' | b'{' if interpolates && starts_interpolation(&rest[at..]) => break,
                _ => at += 1,
            }
        }
        (StringContent, at.min(rest.len()))
    }

    fn interpolation(&mut self) -> Option<(TokenKind, usize)> {
        match self.rest() {
            [b'$', b'{', ..] => {
                self.enter(State::VariableName);
                Some((DollarBrace, 2))
            }
            [b'{', b'$', ..] => {
                self.enter(State::Code);
                Some((BraceDollar, 1))
            }
            [b'$', name @ ..] if scan::starts_with_label(name) => {
                let length = scan::label(name);
                match &name[length..] {
                    [b'[', ..] => self.enter(State::Offset),
                    [b'-', b'>', after @ ..] | [b'?', b'-', b'>', after @ ..] if scan::starts_with_label(after) => {
                        self.enter(State::Property);
                    }
                    _ => {}
                }
                Some((Variable, 1 + length))
            }
            _ => None,
        }
    }

    pub(super) fn variable_name(&mut self) -> (TokenKind, usize) {
        self.state = State::Code;
        let rest = self.rest();
        let length = scan::label(rest);
        if length > 0 && matches!(rest.get(length), Some(b'[' | b'}')) { (VariableName, length) } else { self.code() }
    }

    pub(super) fn offset(&mut self) -> (TokenKind, usize) {
        let rest = self.rest();
        match rest[0] {
            b'0'..=b'9' => (OffsetNumber, scan::integer(rest)),
            b'$' if scan::starts_with_label(&rest[1..]) => (Variable, 1 + scan::label(&rest[1..])),
            b']' => {
                self.leave();
                (CloseBracket, 1)
            }
            // An empty token, so that the parser has something to reject.
            b' ' | b'\t' | b'\n' | b'\r' | b'\\' | b'\'' | b'#' => {
                self.leave();
                (StringContent, 0)
            }

            byte if scan::is_label_start(byte) => (Identifier, scan::label(rest)),
            byte => (TokenKind::from_character(byte).unwrap_or(BadCharacter), 1),
        }
    }
}

fn starts_interpolation(text: &[u8]) -> bool {
    match text {
        [b'$', b'{', ..] | [b'{', b'$', ..] => true,
        [b'$', name @ ..] => scan::starts_with_label(name),
        _ => false,
    }
}

/// The length of the text before the closing quote or the next variable.
fn content(text: &[u8], quote: u8) -> usize {
    let mut at = 0;
    while at < text.len() {
        match text[at] {
            b'\\' => at += 2,
            b'$' | b'{' if starts_interpolation(&text[at..]) => break,
            byte if byte == quote => break,
            _ => at += 1,
        }
    }
    at.min(text.len())
}

fn single_quoted_content(text: &[u8]) -> usize {
    let mut at = 0;
    while let Some(found) = text.get(at..).and_then(|rest| memchr::memchr2(b'\'', b'\\', rest)) {
        if text[at + found] == b'\'' {
            return at + found;
        }
        at += found + 2;
    }
    text.len()
}

/// The length of the indentation and label, if they start `line`. As in PHP, something must follow the label.
fn closing_label(line: &[u8], label: &[u8]) -> Option<usize> {
    let indentation = scan::blanks(line);
    let &next = line[indentation..].strip_prefix(label)?.first()?;
    (!scan::is_label_part(next)).then_some(indentation + label.len())
}
