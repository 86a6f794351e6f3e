//! Bytes to tokens, exactly as `token_get_all` gives them.
//!
//! The lexer never fails: it only finds where tokens end. What PHP's scanner rejects (a bad escape, an unclosed
//! comment or bracket) is for the parser to notice, when it works out what the tokens mean.

mod code;
mod scan;
mod strings;

pub(crate) use scan::{count_lines, is_label, is_label_part};

use crate::{Token, TokenKind};

/// What the first byte of a source is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Text before an opening tag, as in an included file.
    Html,
    /// Code, as in `eval`.
    Code,
    /// Like `Html`, but a first line that starts with `#!` is skipped.
    Script,
}

#[derive(Clone, Copy, Debug)]
enum State<'a> {
    Html,
    Code,
    /// After `->`, where keywords are plain names.
    Property,
    DoubleQuotes,
    Backticks,
    Heredoc {
        label: &'a [u8],
        interpolates: bool,
    },
    /// At the indentation before a heredoc's closing label.
    HeredocEnd {
        length: usize,
    },
    /// After `${` in a string.
    VariableName,
    /// After `$name` and before `]` in a string.
    Offset,
}

/// An iterator over all tokens of a source, whitespace and comments included.
#[derive(Clone, Debug)]
pub struct Lexer<'a> {
    source: &'a [u8],
    position: usize,
    line: u32,
    state: State<'a>,
    suspended: Vec<State<'a>>,
    short_open_tag: bool,
    /// After `__halt_compiler`, how many tokens remain before the rest is data.
    tokens_until_halt: Option<u8>,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a [u8], start: Start) -> Self {
        let has_shebang = start == Start::Script && source.starts_with(b"#!");
        let position = if has_shebang { memchr::memchr(b'\n', source).map_or(0, |end| end + 1) } else { 0 };
        Self {
            source,
            position,
            line: if position > 0 { 2 } else { 1 },
            state: if start == Start::Code { State::Code } else { State::Html },
            suspended: Vec::new(),
            short_open_tag: true,
            tokens_until_halt: None,
        }
    }

    /// Sets whether a bare `<?` opens code, as it does by default.
    pub fn with_short_open_tag(self, short_open_tag: bool) -> Self {
        Self { short_open_tag, ..self }
    }

    pub fn source(&self) -> &'a [u8] {
        self.source
    }

    /// The line on which the next token starts.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// Whether the next token is part of the `[..]` in `"$name[..]"`, where brackets need not pair up.
    pub(crate) fn is_in_string_offset(&self) -> bool {
        matches!(self.state, State::Offset)
    }

    /// Whether all that is left is the data after `__halt_compiler();`.
    pub(crate) fn is_halted(&self) -> bool {
        self.tokens_until_halt == Some(0)
    }

    fn rest(&self) -> &'a [u8] {
        &self.source[self.position..]
    }

    fn enter(&mut self, state: State<'a>) {
        self.suspended.push(self.state);
        self.state = state;
    }

    fn leave(&mut self) {
        if let Some(state) = self.suspended.pop() {
            self.state = state;
        }
    }

    /// The kind and length of the next token. There is at least one byte left.
    #[inline]
    fn scan(&mut self) -> (TokenKind, usize) {
        match self.state {
            State::Code => self.code(),
            State::Html => self.html(),
            State::Property => self.property(),
            State::DoubleQuotes => self.quoted(b'"', TokenKind::DoubleQuote),
            State::Backticks => self.quoted(b'`', TokenKind::Backtick),
            State::Heredoc { label, interpolates } => self.heredoc(label, interpolates),
            State::HeredocEnd { length } => {
                self.state = State::Code;
                (TokenKind::HeredocEnd, length)
            }
            State::VariableName => self.variable_name(),
            State::Offset => self.offset(),
        }
    }

    fn html(&mut self) -> (TokenKind, usize) {
        let rest = self.rest();
        if let Some(tag) = self.open_tag(rest) {
            self.state = State::Code;
            return tag;
        }
        let next_tag = memchr::memmem::find_iter(rest, b"<?").find(|&at| self.open_tag(&rest[at..]).is_some());
        (TokenKind::InlineHtml, next_tag.unwrap_or(rest.len()))
    }

    fn open_tag(&self, text: &[u8]) -> Option<(TokenKind, usize)> {
        if text.starts_with(b"<?=") {
            return Some((TokenKind::OpenTagWithEcho, 3));
        }
        if scan::starts_with_ignoring_case(text, b"<?php") {
            match text[5..] {
                [] => return Some((TokenKind::OpenTag, 5)),
                [b'\r', b'\n', ..] => return Some((TokenKind::OpenTag, 7)),
                [b' ' | b'\t' | b'\n' | b'\r', ..] => return Some((TokenKind::OpenTag, 6)),
                _ => {}
            }
        }
        (self.short_open_tag && text.starts_with(b"<?")).then_some((TokenKind::OpenTag, 2))
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    #[inline]
    fn next(&mut self) -> Option<Token> {
        use TokenKind::*;
        let (start, line) = (self.position, self.line);
        if start == self.source.len() {
            return None;
        }
        let (kind, length) = if self.is_halted() { (InlineHtml, self.source.len() - start) } else { self.scan() };
        self.position += length;
        match &mut self.tokens_until_halt {
            Some(remaining) if !kind.is_ignorable() => *remaining = remaining.saturating_sub(1),
            None if kind == HaltCompiler => self.tokens_until_halt = Some(3),
            _ => {}
        }
        let may_span_lines = matches!(kind, Whitespace | Comment | DocComment | OpenTag | CloseTag | YieldFrom)
            || matches!(kind, InlineHtml | QuotedString | StringContent | HeredocStart);
        if may_span_lines {
            self.line = line.saturating_add(count_lines(&self.source[start..self.position]));
        }
        Some(Token { kind, line, start, end: self.position })
    }
}
