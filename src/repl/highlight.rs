//! Colours.

use std::env;
use std::fmt::Display;
use std::io::{self, IsTerminal};

use spoor_syntax::TokenKind::{self, *};

use super::input;

/// By their numbers in ANSI's escape sequences.
#[derive(Clone, Copy)]
pub enum Colour {
    Faint = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Magenta = 35,
    Cyan = 36,
}

#[derive(Clone, Copy)]
pub struct Palette {
    has_colours: bool,
}

/// Whether standard output is a terminal that obeys escape sequences.
pub fn is_screen() -> bool {
    io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

impl Palette {
    pub fn for_stdout() -> Palette {
        Palette { has_colours: is_screen() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) }
    }

    pub fn paint(self, colour: Colour, text: impl Display) -> String {
        if self.has_colours { format!("\x1b[{}m{text}\x1b[0m", colour as u8) } else { text.to_string() }
    }

    pub fn highlight(self, code: &str) -> String {
        let mut previous = Whitespace;
        let pieces = input::tokens(code.as_bytes()).map(|token| {
            let text = String::from_utf8_lossy(token.text(code.as_bytes()));
            let is_member = std::mem::replace(&mut previous, token.kind) == DoubleColon && token.kind.is_keyword();
            match colour_of(token.kind, &text) {
                Some(colour) if !is_member => self.paint(colour, text),
                _ => text.into_owned(),
            }
        });
        pieces.collect()
    }
}

fn colour_of(kind: TokenKind, text: &str) -> Option<Colour> {
    Some(match kind {
        Variable | VariableName => Colour::Cyan,
        Integer | Float | OffsetNumber => Colour::Yellow,
        Identifier if ["true", "false", "null"].iter().any(|word| text.eq_ignore_ascii_case(word)) => Colour::Yellow,
        QuotedString | StringContent | DoubleQuote | Backtick | HeredocStart | HeredocEnd => Colour::Green,
        Comment | DocComment | OpenTag | CloseTag => Colour::Faint,
        _ if kind.is_keyword() => Colour::Magenta,
        _ => return None,
    })
}
