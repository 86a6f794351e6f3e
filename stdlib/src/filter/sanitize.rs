//! The filters that remove or encode bytes.

use spoor_vm::prelude::*;

use super::*;
use crate::html::{ENT_NOQUOTES, ENT_QUOTES, htmlentities, strip_tags};
use crate::strings::slashes::addslashes;

fn keep(text: &[u8], is_kept: impl Fn(&u8) -> bool) -> Str {
    text.iter().copied().filter(is_kept).collect::<Vec<_>>().into()
}

fn as_reference(byte: u8) -> String {
    format!("&#{byte};")
}

impl Filter {
    pub(super) fn sanitize(&self, vm: &mut Vm, text: &Str) -> Result<Value> {
        let is_flagged = |byte| match byte {
            b'&' => self.has(FILTER_FLAG_ENCODE_AMP),
            ..b' ' => self.has(FILTER_FLAG_ENCODE_LOW),
            0x7f.. => self.has(FILTER_FLAG_ENCODE_HIGH),
            _ => false,
        };
        let encodes_quotes = !self.has(FILTER_FLAG_NO_ENCODE_QUOTES);
        let result = match self.id {
            FILTER_SANITIZE_STRING => {
                let is_encoded = |byte| is_flagged(byte) || encodes_quotes && matches!(byte, b'\'' | b'"');
                let mut markup = self.encode(text, is_encoded, as_reference).to_vec();
                // Here, unlike in `strip_tags`, a space may follow the `<` of a tag.
                for index in 1..markup.len() {
                    if markup[index - 1] == b'<' && markup[index].is_ascii_whitespace() {
                        markup[index] = b'_';
                    }
                }
                strip_tags(vm, &markup.into(), None)?
            }
            FILTER_SANITIZE_ENCODED => {
                let is_encoded = |byte: u8| !byte.is_ascii_alphanumeric() && !b"-._".contains(&byte);
                self.encode(text, is_encoded, |byte| format!("%{byte:02X}"))
            }
            FILTER_SANITIZE_SPECIAL_CHARS => {
                self.encode(text, |byte| byte < b' ' || b"'\"<>&".contains(&byte) || is_flagged(byte), as_reference)
            }
            FILTER_SANITIZE_FULL_SPECIAL_CHARS => {
                htmlentities(vm, text, if encodes_quotes { ENT_QUOTES } else { ENT_NOQUOTES }, None, false)?
            }
            FILTER_SANITIZE_EMAIL => keep(text, |byte| byte.is_ascii_graphic() && !b"\"(),/:;<>\\".contains(byte)),
            FILTER_SANITIZE_URL => keep(text, u8::is_ascii_graphic),
            FILTER_SANITIZE_NUMBER_INT | FILTER_SANITIZE_NUMBER_FLOAT => keep(text, |byte| match byte {
                b'0'..=b'9' | b'+' | b'-' => true,
                _ if self.id == FILTER_SANITIZE_NUMBER_INT => false,
                b'.' => self.has(FILTER_FLAG_ALLOW_FRACTION),
                b',' => self.has(FILTER_FLAG_ALLOW_THOUSAND),
                _ => matches!(byte, b'e' | b'E') && self.has(FILTER_FLAG_ALLOW_SCIENTIFIC),
            }),
            FILTER_SANITIZE_ADD_SLASHES => addslashes(text),
            _ => self.encode(text, is_flagged, as_reference),
        };
        let is_empty =
            self.id == FILTER_SANITIZE_STRING && result.is_empty() || self.id == FILTER_UNSAFE_RAW && text.is_empty();
        Ok(if is_empty && self.has(FILTER_FLAG_EMPTY_STRING_NULL) { Value::NULL } else { result.into() })
    }

    /// Also leaves out what the `STRIP` flags name.
    fn encode(&self, text: &[u8], is_encoded: impl Fn(u8) -> bool, spell: fn(u8) -> String) -> Str {
        let mut result = Str::with_capacity(text.len());
        for &byte in text {
            match byte {
                ..b' ' if self.has(FILTER_FLAG_STRIP_LOW) => {}
                0x7f.. if self.has(FILTER_FLAG_STRIP_HIGH) => {}
                b'`' if self.has(FILTER_FLAG_STRIP_BACKTICK) => {}
                _ if is_encoded(byte) => result.append(spell(byte).as_bytes()),
                _ => result.push(byte),
            }
        }
        result
    }
}
