//! From characters to references.

use spoor_vm::prelude::*;

use super::charset::Charset;
use super::entities::{Entities, characters_named};
use super::*;
use crate::strings::Special;

const SPECIAL: &[u8; 5] = b"\"&'<>";

struct Encoder {
    flags: Flags,
    charset: Charset,
    /// The names to use beyond the basic ones.
    entities: Option<&'static Entities>,
    double_encode: bool,
}

impl Encoder {
    fn new(flags: i64, charset: Charset, all: bool, double_encode: bool) -> Encoder {
        let flags = Flags(flags);
        let entities = if all && !matches!(charset, Charset::MultiByte(_)) { Entities::of(flags) } else { None };
        Encoder { flags, charset, entities, double_encode }
    }

    #[inline]
    fn basic_reference(&self, byte: u8) -> Option<&'static [u8]> {
        Some(match (byte, self.flags.doctype()) {
            _ if self.flags.spares(byte.into()) => return None,
            (b'&', _) => b"&amp;",
            (b'<', _) => b"&lt;",
            (b'>', _) => b"&gt;",
            (b'"', _) => b"&quot;",
            (b'\'', ENT_HTML401) => b"&#039;",
            (b'\'', ENT_XHTML) if self.entities.is_some() => b"&#039;",
            (b'\'', _) => b"&apos;",
            _ => return None,
        })
    }

    /// The length of the reference that starts the text, if it is one to leave alone.
    fn existing_reference(&self, text: &[u8]) -> Option<usize> {
        let (entity, length) = Entity::read(text)?;
        let is_valid = match (entity, self.flags.doctype()) {
            (Entity::Named(name), _) => characters_named(name, self.flags, true).is_some(),
            (Entity::Numeric(_), doctype) if doctype == ENT_HTML401 || !self.flags.has(ENT_DISALLOWED) => true,
            (Entity::Numeric(0x0d), ENT_HTML5) => false,
            (Entity::Numeric(0xd800..0xe000), ENT_HTML5) => true,
            (Entity::Numeric(code), _) => self.flags.allows(code),
        };
        is_valid.then_some(length)
    }

    /// The name for a character, or for it and the next, and how much of `rest` that takes.
    fn name(&self, character: char, rest: &[u8]) -> Option<(&'static str, usize)> {
        let names = &self.entities?.names;
        if self.flags.doctype() == ENT_HTML5
            && !rest.is_empty()
            && let (next @ Some(_), length) = self.charset.next(rest)
            && let Some(name) = names.get(&(character, next))
        {
            return Some((name, length));
        }
        Some((names.get(&(character, None)).filter(|_| !self.flags.spares(character.into()))?, 0))
    }

    /// Writes the start of a text, and says how much that was; nothing if it is malformed and may not be.
    fn encode_next(&self, output: &mut Str, text: &[u8]) -> Option<usize> {
        let substitute = if self.charset == Charset::Utf8 { "\u{fffd}" } else { "&#xFFFD;" }.as_bytes();
        let (character, length) = self.charset.next(text);
        let written = match character {
            None if self.flags.has(ENT_IGNORE) => b"",
            None => self.flags.has(ENT_SUBSTITUTE).then_some(substitute)?,
            Some('&') if !self.double_encode => {
                let kept = self.existing_reference(text);
                output.append(kept.map_or(b"&amp;", |length| &text[..length]));
                return kept.or(Some(1));
            }
            Some(character) => {
                if let Some((name, extra)) = self.name(character, &text[length..]) {
                    [b"&", name.as_bytes(), b";"].into_iter().for_each(|part| output.append(part));
                    return Some(length + extra);
                }
                let is_refused = self.flags.has(ENT_DISALLOWED) && !self.flags.allows(character.into());
                self.basic_reference(text[0]).unwrap_or(if is_refused { substitute } else { &text[..length] })
            }
        };
        output.append(written);
        Some(length)
    }

    fn encode(&self, string: &Str) -> Str {
        let is_plain = self.double_encode && !self.flags.has(ENT_DISALLOWED);
        let is_markup_all = match self.entities {
            None => string.is_ascii() || self.charset == Charset::Utf8 && simdutf8::basic::from_utf8(string).is_ok(),
            Some(_) => string.is_ascii() && self.flags.doctype() != ENT_HTML5,
        };
        if is_plain && is_markup_all {
            return SPECIAL.escape(string, |output, byte| output.append(self.basic_reference(byte).unwrap_or(&[byte])));
        }
        let (mut output, mut rest) = (Str::with_capacity(string.len() + 16), string.as_bytes());
        while let Some(&byte) = rest.first() {
            // "fj" has a name in HTML 5.
            if byte == b' ' || byte.is_ascii_alphanumeric() && byte != b'f' {
                output.push(byte);
                rest = &rest[1..];
            } else {
                let Some(length) = self.encode_next(&mut output, rest) else { return Str::default() };
                rest = &rest[length..];
            }
        }
        output
    }
}

#[builtin(leaf)]
fn htmlspecialchars(
    vm: &mut Vm,
    string: &Str,
    #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64,
    encoding: Option<&[u8]>,
    #[default(true)] double_encode: bool,
) -> Result<Str> {
    // ASCII reads alike in every set, which spares a look at the settings.
    let is_ascii = encoding.is_none() && flags & ENT_DISALLOWED == 0 && string.is_ascii();
    let charset = if is_ascii { Charset::Utf8 } else { Charset::named(vm, encoding)? };
    Ok(Encoder::new(flags, charset, false, double_encode).encode(string))
}

#[builtin(leaf)]
pub fn htmlentities(
    vm: &mut Vm,
    string: &Str,
    #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64,
    encoding: Option<&[u8]>,
    #[default(true)] double_encode: bool,
) -> Result<Str> {
    let charset = Charset::named(vm, encoding)?;
    if let Charset::MultiByte(_) = charset {
        builtin_notice!(
            vm,
            "Only basic entities substitution is supported for multi-byte encodings other than UTF-8; functionality \
             is equivalent to htmlspecialchars"
        )?;
    }
    Ok(Encoder::new(flags, charset, true, double_encode).encode(string))
}

#[builtin(leaf)]
fn get_html_translation_table(
    vm: &mut Vm,
    #[default(HTML_SPECIALCHARS)] table: i64,
    #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64,
    #[default("UTF-8")] encoding: &[u8],
) -> Result<Array> {
    let encoder = Encoder::new(flags, Charset::named(vm, Some(encoding))?, table == HTML_ENTITIES, true);
    let basic = SPECIAL.iter().filter_map(|&byte| Some((Str::byte(byte), encoder.basic_reference(byte)?.into())));
    let names = encoder.entities.iter().flat_map(|entities| &entities.names);
    let named = names.filter(|((first, _), _)| !encoder.flags.spares((*first).into())).filter_map(
        |(&(first, second), name)| {
            let mut text = encoder.charset.encode(first)?;
            text.append(&second.map_or(Some(Str::default()), |second| encoder.charset.encode(second))?);
            Some((text, Value::from(format!("&{name};"))))
        },
    );
    let mut entries: Vec<_> = basic.chain(named).collect();
    entries.sort_by(|left, right| left.0[..].cmp(&right.0));
    Ok(entries.into_iter().collect())
}
