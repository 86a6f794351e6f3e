//! From references to characters.

use spoor_vm::prelude::*;

use super::charset::Charset;
use super::entities::characters_named;
use super::{ENT_HTML5, ENT_HTML401, ENT_QUOTES, ENT_SUBSTITUTE, Entity, Flags};
use crate::strings::Special;

fn resolve(entity: Entity<'_>, flags: Flags, charset: Charset, all: bool) -> Option<Str> {
    let (first, second) = match entity {
        Entity::Named(name) => characters_named(name, flags, all)?,
        Entity::Numeric(0x0d) if flags.doctype() == ENT_HTML5 => return None,
        Entity::Numeric(code) => (
            char::from_u32(code).filter(|&character| flags.allows(code) && (all || "&<>\"'".contains(character)))?,
            None,
        ),
    };
    match second {
        None if flags.spares(first.into()) => None,
        None => charset.encode(first),
        Some(second) => (charset == Charset::Utf8).then(|| String::from_iter([first, second]).into()),
    }
}

fn decode(string: &Str, flags: Flags, charset: Charset, all: bool) -> Str {
    b"&".rewrite(string, |output, rest| {
        let decoded =
            Entity::read(rest).and_then(|(entity, length)| Some((resolve(entity, flags, charset, all)?, length)));
        let (text, length) = decoded.unwrap_or((Str::byte(b'&'), 1));
        output.append(&text);
        length
    })
}

#[builtin(leaf)]
fn htmlspecialchars_decode(string: &Str, #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64) -> Str {
    decode(string, Flags(flags), Charset::Latin1, false)
}

#[builtin(leaf)]
pub fn html_entity_decode(
    vm: &mut Vm,
    string: &Str,
    #[default(ENT_QUOTES | ENT_SUBSTITUTE | ENT_HTML401)] flags: i64,
    encoding: Option<&[u8]>,
) -> Result<Str> {
    if b"&".first_in(string).is_none() {
        return Ok(string.clone());
    }
    Ok(decode(string, Flags(flags), Charset::named(vm, encoding)?, true))
}
