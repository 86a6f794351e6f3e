//! [HTML's character references](https://www.php.net/manual/en/function.htmlspecialchars.php), and its tags.

mod charset;
mod decode;
mod encode;
mod entities;
mod tags;

use spoor_vm::prelude::*;

pub use charset::next_utf8;
pub use decode::html_entity_decode;
pub use encode::htmlentities;
pub use tags::strip_tags;

constants! {
    HTML_SPECIALCHARS = 0,
    HTML_ENTITIES = 1,
    ENT_NOQUOTES = 0,
    ENT_COMPAT = 2,
    ENT_QUOTES = 3,
    ENT_IGNORE = 4,
    ENT_SUBSTITUTE = 8,
    ENT_DISALLOWED = 128,
    ENT_HTML401 = 0,
    ENT_XML1 = 16,
    ENT_XHTML = 32,
    ENT_HTML5 = 48,
}

/// A combination of the `ENT_` constants.
#[derive(Clone, Copy)]
struct Flags(i64);

impl Flags {
    fn has(self, flag: i64) -> bool {
        self.0 & flag != 0
    }

    fn doctype(self) -> i64 {
        self.0 & ENT_HTML5
    }

    /// Whether the character is a quote that is to stay as it is.
    fn spares(self, code: u32) -> bool {
        code == '"'.into() && !self.has(ENT_COMPAT) || code == '\''.into() && !self.has(ENT_QUOTES & !ENT_COMPAT)
    }

    /// Whether the kind of document may contain the character.
    fn allows(self, code: u32) -> bool {
        match (self.doctype(), code) {
            (_, 0x09 | 0x0a | 0x0d | 0x20..=0x7e | 0xa0..=0xd7ff) | (ENT_HTML5, 0x0c) => true,
            (ENT_XML1 | ENT_XHTML, 0x7f..=0x9f) => true,
            (_, ..0xe000 | 0x11_0000..) => false,
            (ENT_HTML401, _) => true,
            (ENT_HTML5, _) => code & 0xffff < 0xfffe && !(0xfdd0..=0xfdef).contains(&code),
            _ => !matches!(code, 0xfffe | 0xffff),
        }
    }
}

/// What stands between `&` and `;`.
enum Entity<'a> {
    Numeric(u32),
    Named(&'a [u8]),
}

impl Entity<'_> {
    /// Reads one from its ampersand on, and gives its whole length.
    fn read(text: &[u8]) -> Option<(Entity<'_>, usize)> {
        let (start, radix) = match text {
            [_, b'#', b'x' | b'X', ..] => (3, 16),
            [_, b'#', ..] => (2, 10),
            _ => (1, 36),
        };
        let body = &text[start..][..text[start..].iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count()];
        let end = start + body.len();
        let entity = match start {
            _ if body.is_empty() || text.get(end) != Some(&b';') => return None,
            1 => Entity::Named(body),
            _ => Entity::Numeric(
                u32::from_str_radix(str::from_utf8(body).ok()?, radix).ok().filter(|&code| code <= char::MAX.into())?,
            ),
        };
        Some((entity, end + 1))
    }
}
