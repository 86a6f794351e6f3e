//! [`iconv`](https://www.php.net/manual/en/book.iconv.php): the encodings of `mbstring`, with no patience for errors.

use spoor_vm::prelude::*;

use crate::mbstring::encoding::{Encoding, MALFORMED, Scheme, UTF_8};
use crate::mbstring::search::Search;

const BYTE_ORDER_MARK: u32 = 0xFEFF;

fn find(name: &[u8]) -> Option<Encoding> {
    let name = name.split(|&byte| byte == b'/').next().unwrap_or_default();
    let Some(known) = (if name.is_empty() { Some(UTF_8) } else { Encoding::find(name) }) else {
        let table = encoding_rs::Encoding::for_label_no_replacement(name)?;
        return Some(Encoding { name: table.name(), aliases: "", scheme: Scheme::Table(table) });
    };
    Some(Encoding { ..*known })
}

fn wrong_encoding<T>(vm: &mut Vm, from: &[u8], to: &[u8]) -> Result<Option<T>> {
    builtin_warning!(vm, "Wrong encoding, conversion from \"{}\" to \"{}\" is not allowed", Bytes(from), Bytes(to))?;
    Ok(None)
}

fn illegal_character<T>(vm: &mut Vm) -> Result<Option<T>> {
    builtin_notice!(vm, "Detected an illegal character in input string").map(|()| None)
}

/// Whether the text stops in the middle of a character.
fn is_cut_short(encoding: &Encoding, bytes: &[u8]) -> bool {
    match encoding.scheme {
        Scheme::Utf8 => bytes.utf8_chunks().last().is_some_and(|chunk| matches!(chunk.invalid(), [0xC2..=0xF4, ..])),
        _ => encoding.fixed_width() != Some(1) && encoding.decode(bytes).last() == Some(&MALFORMED),
    }
}

fn malformed<T>(vm: &mut Vm, encoding: &Encoding, bytes: &[u8]) -> Result<Option<T>> {
    if is_cut_short(encoding, bytes) {
        return builtin_notice!(vm, "Detected an incomplete multibyte character in input string").map(|()| None);
    }
    illegal_character(vm)
}

/// Latin letters lose their accents, and punctuation becomes plain.
fn transliterate(point: u32) -> &'static str {
    match char::from_u32(point) {
        Some(character @ ('\u{A0}'..='\u{24F}' | '\u{1E00}'..='\u{1EFF}' | '\u{2000}'..='\u{218F}' | 'ﬀ'..='ﬆ')) => {
            deunicode::deunicode_char(character).unwrap_or("?")
        }
        Some('\u{300}'..='\u{36F}') => "",
        _ => "?",
    }
}

#[builtin(leaf)]
fn iconv(vm: &mut Vm, from_encoding: &[u8], to_encoding: &Str, string: &Str) -> Result<OrFalse<Str>> {
    let Some((source, target)) = find(from_encoding).zip(find(to_encoding)) else {
        return wrong_encoding(vm, from_encoding, to_encoding);
    };
    if source.as_text(string).is_some() && target.as_text(string).is_some() {
        return Ok(Some(string.clone()));
    }
    let has_option =
        |option: &[u8]| to_encoding.split(|&byte| byte == b'/').any(|part| part.eq_ignore_ascii_case(option));
    let (ignores, transliterates) = (has_option(b"IGNORE"), has_option(b"TRANSLIT"));
    let mut points = source.decode(string);
    if points.contains(&MALFORMED) && (!ignores || is_cut_short(&source, string)) {
        return malformed(vm, &source, string);
    }
    if matches!(target.name, "UTF-16" | "UTF-32") && !string.is_empty() {
        points.insert(0, BYTE_ORDER_MARK);
    }
    let mut is_refused = false;
    let bytes = target.encode_with(&points, |point| {
        is_refused = !ignores && !transliterates;
        if transliterates && point != MALFORMED { transliterate(point).into() } else { String::new() }
    });
    if is_refused { illegal_character(vm) } else { Ok(Some(bytes.into())) }
}

/// The named encoding, if the texts are valid in it.
fn checked(vm: &mut Vm, name: Option<&[u8]>, texts: &[&[u8]]) -> Result<Option<Encoding>> {
    let name = name.unwrap_or_default();
    let Some(encoding) = find(name) else { return wrong_encoding(vm, name, b"UCS-4LE") };
    match texts.iter().find(|text| !encoding.is_valid(text)) {
        Some(text) => malformed(vm, &encoding, text),
        None => Ok(Some(encoding)),
    }
}

#[builtin(leaf)]
fn iconv_strlen(vm: &mut Vm, string: &[u8], encoding: Option<&[u8]>) -> Result<OrFalse<usize>> {
    Ok(checked(vm, encoding, &[string])?.map(|encoding| encoding.length(string)))
}

#[builtin(leaf)]
fn iconv_substr(
    vm: &mut Vm,
    string: &[u8],
    offset: i64,
    length: Option<i64>,
    encoding: Option<&[u8]>,
) -> Result<OrFalse<Str>> {
    Ok(checked(vm, encoding, &[string])?.map(|encoding| encoding.substring(vm, string, offset, length)))
}

#[builtin(leaf)]
fn iconv_strpos(
    vm: &mut Vm,
    haystack: &[u8],
    needle: &[u8],
    #[default(0)] offset: i64,
    encoding: Option<&[u8]>,
) -> Result<OrFalse<usize>> {
    let encoding = checked(vm, encoding, &[haystack, needle])?.filter(|_| !needle.is_empty());
    encoding.map_or(Ok(None), |encoding| Search::FIRST.position(vm, &encoding, haystack, needle, offset))
}

#[builtin(leaf)]
fn iconv_strrpos(vm: &mut Vm, haystack: &[u8], needle: &[u8], encoding: Option<&[u8]>) -> Result<OrFalse<usize>> {
    let encoding = checked(vm, encoding, &[haystack, needle])?.filter(|_| !needle.is_empty());
    encoding.map_or(Ok(None), |encoding| Search::LAST.position(vm, &encoding, haystack, needle, 0))
}

#[builtin(returns = "array|string|false")]
fn iconv_get_encoding(vm: &mut Vm, #[default("all")] r#type: &[u8]) -> OrFalse<Value> {
    let mut encodings = Array::new();
    for setting in ["input_encoding", "output_encoding", "internal_encoding"] {
        let name = vm.settings.get(setting).filter(|name| !name.is_empty());
        let name = Value::from(name.or_else(|| vm.settings.get("default_charset")));
        if r#type.eq_ignore_ascii_case(setting.as_bytes()) {
            return Some(name);
        }
        encodings.insert_named(setting, name);
    }
    r#type.eq_ignore_ascii_case(b"all").then(|| encodings.into())
}
