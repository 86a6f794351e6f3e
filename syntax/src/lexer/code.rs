//! The tokens of code, outside strings.

use super::{Lexer, State, scan};
use crate::TokenKind::{self, *};

impl Lexer<'_> {
    #[inline]
    pub(super) fn code(&mut self) -> (TokenKind, usize) {
        let rest = self.rest();
        match *rest {
            [b' ' | b'\t' | b'\n' | b'\r', ..] => (Whitespace, scan::whitespace(rest)),
            [b'$', next, ..] if scan::is_label_start(next) => (Variable, 1 + scan::label(&rest[1..])),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => scan::number(rest),
            [b'\'' | b'"', ..] => self.string_start(0),
            [b'b' | b'B', b'\'' | b'"', ..] => self.string_start(1),
            [b'b' | b'B', b'<', b'<', b'<', ..] => self.heredoc_start(4).unwrap_or((Identifier, 1)),
            [b'<', b'<', b'<', ..] => self.heredoc_start(3).unwrap_or((ShiftLeft, 2)),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => word(rest),
            [b'\\', next, ..] if scan::is_label_start(next) => (FullyQualifiedName, scan::name_segments(rest)),
            [b'#', b'[', ..] => (Attribute, 2),
            [b'#', ..] | [b'/', b'/' | b'*', ..] => scan::comment(rest),
            [b'(', ..] => cast(rest).unwrap_or((OpenParen, 1)),
            [b'`', ..] => {
                self.state = State::Backticks;
                (Backtick, 1)
            }
            [b'{', ..] => {
                self.enter(State::Code);
                (OpenBrace, 1)
            }
            [b'}', ..] => {
                self.leave();
                (CloseBrace, 1)
            }
            [b'-', b'>', ..] => {
                self.enter(State::Property);
                (Arrow, 2)
            }
            [b'?', b'-', b'>', ..] => {
                self.enter(State::Property);
                (NullsafeArrow, 3)
            }
            [b'?', b'>', ..] => {
                self.state = State::Html;
                (CloseTag, 2 + scan::newline(&rest[2..]))
            }
            _ => operator(rest),
        }
    }

    pub(super) fn property(&mut self) -> (TokenKind, usize) {
        let rest = self.rest();
        match *rest {
            [b' ' | b'\t' | b'\n' | b'\r', ..] => (Whitespace, scan::whitespace(rest)),
            [b'#', ..] | [b'/', b'/' | b'*', ..] => scan::comment(rest),
            [b'-', b'>', ..] => (Arrow, 2),
            [b'?', b'-', b'>', ..] => (NullsafeArrow, 3),
            _ => {
                self.leave();
                if scan::starts_with_label(rest) { (Identifier, scan::label(rest)) } else { self.scan() }
            }
        }
    }
}

/// A name or a keyword.
fn word(text: &[u8]) -> (TokenKind, usize) {
    let length = scan::label(text);
    let (word, after) = text.split_at(length);
    let segments = scan::name_segments(after);
    if segments > 0 {
        return (if word.eq_ignore_ascii_case(b"namespace") { RelativeName } else { QualifiedName }, length + segments);
    }
    let has_set = || scan::starts_with_ignoring_case(after, b"(set)");
    match TokenKind::keyword(word) {
        None => (Identifier, length),
        Some(Public) if has_set() => (PublicSet, length + 5),
        Some(Protected) if has_set() => (ProtectedSet, length + 5),
        Some(Private) if has_set() => (PrivateSet, length + 5),
        Some(Yield) => {
            let gap = scan::gap(after);
            let next = &after[gap..];
            if next[..scan::label(next)].eq_ignore_ascii_case(b"from") {
                (YieldFrom, length + gap + 4)
            } else {
                (Yield, length)
            }
        }
        Some(Enum) => {
            let next = &after[scan::gap(after)..];
            let declares = scan::starts_with_label(next)
                && !scan::starts_with_ignoring_case(next, b"extends")
                && !scan::starts_with_ignoring_case(next, b"implements");
            (if declares { Enum } else { Identifier }, length)
        }
        Some(keyword) => (keyword, length),
    }
}

fn cast(text: &[u8]) -> Option<(TokenKind, usize)> {
    const CASTS: [(&[u8], TokenKind); 13] = [
        (b"int", IntCast),
        (b"integer", IntCast),
        (b"float", FloatCast),
        (b"double", FloatCast),
        (b"real", FloatCast),
        (b"string", StringCast),
        (b"binary", StringCast),
        (b"array", ArrayCast),
        (b"object", ObjectCast),
        (b"bool", BoolCast),
        (b"boolean", BoolCast),
        (b"unset", UnsetCast),
        (b"void", VoidCast),
    ];
    let start = 1 + scan::blanks(&text[1..]);
    let end = start + scan::label(&text[start..]);
    let close = end + scan::blanks(&text[end..]);
    if end == start || text.get(close) != Some(&b')') {
        return None;
    }
    CASTS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&text[start..end])).map(|&(_, kind)| (kind, close + 1))
}

fn operator(text: &[u8]) -> (TokenKind, usize) {
    match text {
        [b'=', b'=', b'=', ..] => (Identical, 3),
        [b'=', b'=', ..] => (Equal, 2),
        [b'=', b'>', ..] => (DoubleArrow, 2),
        [b'!', b'=', b'=', ..] => (NotIdentical, 3),
        [b'!', b'=', ..] | [b'<', b'>', ..] => (NotEqual, 2),
        [b'<', b'=', b'>', ..] => (Spaceship, 3),
        [b'<', b'=', ..] => (LessOrEqual, 2),
        [b'<', b'<', b'=', ..] => (ShiftLeftAssign, 3),
        [b'<', b'<', ..] => (ShiftLeft, 2),
        [b'>', b'=', ..] => (GreaterOrEqual, 2),
        [b'>', b'>', b'=', ..] => (ShiftRightAssign, 3),
        [b'>', b'>', ..] => (ShiftRight, 2),
        [b'+', b'+', ..] => (Increment, 2),
        [b'+', b'=', ..] => (PlusAssign, 2),
        [b'-', b'-', ..] => (Decrement, 2),
        [b'-', b'=', ..] => (MinusAssign, 2),
        [b'*', b'*', b'=', ..] => (PowerAssign, 3),
        [b'*', b'*', ..] => (Power, 2),
        [b'*', b'=', ..] => (StarAssign, 2),
        [b'/', b'=', ..] => (SlashAssign, 2),
        [b'%', b'=', ..] => (PercentAssign, 2),
        [b'^', b'=', ..] => (CaretAssign, 2),
        [b'.', b'.', b'.', ..] => (Ellipsis, 3),
        [b'.', b'=', ..] => (DotAssign, 2),
        [b'?', b'?', b'=', ..] => (CoalesceAssign, 3),
        [b'?', b'?', ..] => (Coalesce, 2),
        [b':', b':', ..] => (DoubleColon, 2),
        [b'|', b'|', ..] => (BooleanOr, 2),
        [b'|', b'=', ..] => (BarAssign, 2),
        [b'|', b'>', ..] => (Pipe, 2),
        [b'&', b'&', ..] => (BooleanAnd, 2),
        [b'&', b'=', ..] => (AmpersandAssign, 2),
        [b'&', after @ ..] => match after[scan::gap(after)..] {
            [b'$', ..] | [b'.', b'.', b'.', ..] => (AmpersandBeforeVariable, 1),
            _ => (Ampersand, 1),
        },
        [b'\\', ..] => (Backslash, 1),
        _ => (TokenKind::from_character(text[0]).unwrap_or(BadCharacter), 1),
    }
}
