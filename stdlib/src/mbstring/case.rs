//! Unicode's case mappings. A full mapping may give several characters for one, and a simple one never does.

use spoor_vm::prelude::*;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::encoding::{Encoding, MALFORMED, Scheme};

constants! {
    MB_CASE_UPPER = 0,
    MB_CASE_LOWER = 1,
    MB_CASE_TITLE = 2,
    MB_CASE_FOLD = 3,
    MB_CASE_UPPER_SIMPLE = 4,
    MB_CASE_LOWER_SIMPLE = 5,
    MB_CASE_TITLE_SIMPLE = 6,
    MB_CASE_FOLD_SIMPLE = 7,
}

pub fn fold_simply(character: char) -> char {
    unicode_case_mapping::case_folded(character).and_then(|point| char::from_u32(point.get())).unwrap_or(character)
}

fn is_cased(character: char) -> bool {
    character.is_lowercase()
        || character.is_uppercase()
        || !character.is_ascii() && character.general_category() == GeneralCategory::TitlecaseLetter
}

/// Whether it leaves a word unbroken.
fn is_case_ignorable(character: char) -> bool {
    use GeneralCategory::{EnclosingMark, Format, ModifierLetter, ModifierSymbol, NonspacingMark};
    if character.is_ascii() {
        return matches!(character, '\'' | '.' | ':' | '^' | '`');
    }
    "·\u{387}\u{55F}\u{5F4}‘’․‧︓﹒﹕＇．：".contains(character)
        || matches!(
            character.general_category(),
            NonspacingMark | EnclosingMark | Format | ModifierLetter | ModifierSymbol
        )
}

fn starts_with_cased<'a>(points: impl Iterator<Item = &'a u32>) -> bool {
    let mut characters = points.map(|&point| char::from_u32(point).unwrap_or_default());
    characters.find(|&character| !is_case_ignorable(character)).is_some_and(is_cased)
}

fn push_full_mapping(output: &mut Vec<u32>, character: char, case: i64) {
    match case {
        MB_CASE_UPPER => output.extend(character.to_uppercase().map(u32::from)),
        MB_CASE_LOWER => output.extend(character.to_lowercase().map(u32::from)),
        MB_CASE_TITLE => match unicode_case_mapping::to_titlecase(character) {
            [0, ..] => output.push(character.into()),
            title => output.extend(title.into_iter().filter(|&point| point != 0)),
        },
        // Folding leaves the dotless i apart from the dotted one.
        _ if character == 'ı' => output.push(character.into()),
        _ => output.extend(character.to_lowercase().flat_map(char::to_uppercase).map(fold_simply).map(u32::from)),
    }
}

fn map_case(points: &[u32], mode: i64, is_turkish: bool) -> Vec<u32> {
    let (is_simple, base) = (mode >= MB_CASE_UPPER_SIMPLE, mode % MB_CASE_UPPER_SIMPLE);
    let (mut output, mut is_in_word) = (Vec::with_capacity(points.len()), false);
    for (index, &point) in points.iter().enumerate() {
        let Some(character) = char::from_u32(point) else {
            output.push(MALFORMED);
            continue;
        };
        let (case, start) = (if is_in_word { MB_CASE_LOWER } else { base }, output.len());
        let ends_word =
            || starts_with_cased(points[..index].iter().rev()) && !starts_with_cased(points[index + 1..].iter());
        match (character, case) {
            ('i', MB_CASE_UPPER | MB_CASE_TITLE) if is_turkish => output.push('İ'.into()),
            ('I', MB_CASE_LOWER | MB_CASE_FOLD) if is_turkish => output.push('ı'.into()),
            ('İ', MB_CASE_LOWER) if is_simple || is_turkish => output.push('i'.into()),
            ('Σ', MB_CASE_LOWER) if !is_simple && ends_word() => output.push('ς'.into()),
            ('\0'..='\x7F', MB_CASE_UPPER | MB_CASE_TITLE) => output.push(character.to_ascii_uppercase().into()),
            ('\0'..='\x7F', _) => output.push(character.to_ascii_lowercase().into()),
            (_, MB_CASE_FOLD) if is_simple => output.push(fold_simply(character).into()),
            _ => push_full_mapping(&mut output, character, case),
        }
        if is_simple && output.len() > start + 1 {
            output.splice(start.., [point]);
        }
        if base == MB_CASE_TITLE && !is_case_ignorable(character) {
            is_in_word = is_cased(character);
        }
    }
    output
}

fn convert(vm: &mut Vm, encoding: &Encoding, string: &[u8], mode: i64) -> Str {
    match (encoding.as_text(string).filter(|_| encoding.scheme == Scheme::Utf8), mode) {
        (Some(text), MB_CASE_LOWER | MB_CASE_FOLD) if text.is_ascii() => Str::new(string).lowercase(),
        (Some(text), MB_CASE_LOWER) => text.to_lowercase().into(),
        (Some(text), MB_CASE_UPPER) => text.to_uppercase().into(),
        _ => encoding.encode(vm, &map_case(&encoding.decode(string), mode, encoding.name == "ISO-8859-9")),
    }
}

#[builtin(leaf)]
fn mb_convert_case(vm: &mut Vm, string: &[u8], mode: i64, encoding: Option<&[u8]>) -> Result<Str> {
    let encoding = Encoding::argument(vm, 3, encoding)?;
    if !(MB_CASE_UPPER..=MB_CASE_FOLD_SIMPLE).contains(&mode) {
        return argument_error!(vm, ValueError, 2, "must be one of the MB_CASE_* constants");
    }
    Ok(convert(vm, encoding, string, mode))
}

#[builtin(leaf)]
fn mb_strtolower(vm: &mut Vm, string: &[u8], encoding: Option<&[u8]>) -> Result<Str> {
    Encoding::argument(vm, 2, encoding).map(|encoding| convert(vm, encoding, string, MB_CASE_LOWER))
}

#[builtin(leaf)]
fn mb_strtoupper(vm: &mut Vm, string: &[u8], encoding: Option<&[u8]>) -> Result<Str> {
    Encoding::argument(vm, 2, encoding).map(|encoding| convert(vm, encoding, string, MB_CASE_UPPER))
}

fn convert_first(vm: &mut Vm, string: &[u8], name: Option<&[u8]>, mode: i64) -> Result<Str> {
    let encoding = Encoding::argument(vm, 2, name)?;
    let first = encoding.substring(vm, string, 0, Some(1));
    Ok(Str::concatenate(&[&convert(vm, encoding, &first, mode), &encoding.substring(vm, string, 1, None)]))
}

#[builtin(leaf)]
fn mb_ucfirst(vm: &mut Vm, string: &[u8], encoding: Option<&[u8]>) -> Result<Str> {
    convert_first(vm, string, encoding, MB_CASE_TITLE)
}

#[builtin(leaf)]
fn mb_lcfirst(vm: &mut Vm, string: &[u8], encoding: Option<&[u8]>) -> Result<Str> {
    convert_first(vm, string, encoding, MB_CASE_LOWER)
}
