//! The character sets that the HTML functions know.

use encoding_rs::Encoding;
use spoor_vm::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Charset {
    Utf8,
    Latin1,
    SingleByte(&'static Encoding),
    /// An East Asian one, of which only ASCII is mapped.
    MultiByte(MultiByte),
}

#[derive(Clone, Copy, PartialEq)]
pub enum MultiByte {
    Big5,
    Gb2312,
    ShiftJis,
    EucJp,
}

impl MultiByte {
    /// The length of the first character, by its shape alone: PHP lets unassigned ones pass.
    fn length(self, text: &[u8]) -> Option<usize> {
        use MultiByte::*;
        match (self, text) {
            (EucJp, [0x8f, 0xa1..=0xfe, 0xa1..=0xfe, ..]) => Some(3),
            (Big5, [0x81..=0xfe, 0x40..=0x7e | 0xa1..=0xfe, ..])
            | (Gb2312, [0xa1..=0xfe, 0xa1..=0xfe, ..])
            | (ShiftJis, [0x81..=0x9f | 0xe0..=0xfc, 0x40..=0x7e | 0x80..=0xfc, ..])
            | (EucJp, [0x8e, 0xa1..=0xdf, ..] | [0xa1..=0xfe, 0xa1..=0xfe, ..]) => Some(2),
            (Big5, [0x80 | 0xff, ..]) | (ShiftJis, [0xa1..=0xdf, ..]) => Some(1),
            (Gb2312 | EucJp, [0x80..=0x8d | 0x90..=0x9f, ..]) => Some(1),
            _ => None,
        }
    }
}

impl Charset {
    pub fn named(vm: &mut Vm, name: Option<&[u8]>) -> Result<Charset> {
        match name.filter(|name| !name.is_empty()) {
            Some(name) if name.eq_ignore_ascii_case(b"UTF-8") => Ok(Charset::Utf8),
            Some(name) => Charset::look_up(vm, name),
            None => match vm.settings.get("default_charset").filter(|name| !name.is_empty()) {
                Some(name) => Charset::named(vm, Some(&name)),
                None => Ok(Charset::Utf8),
            },
        }
    }

    fn look_up(vm: &mut Vm, name: &[u8]) -> Result<Charset> {
        Ok(match &name.to_ascii_lowercase()[..] {
            b"iso-8859-1" | b"iso8859-1" => Charset::Latin1,
            b"iso-8859-5" | b"iso8859-5" => Charset::SingleByte(encoding_rs::ISO_8859_5),
            b"iso-8859-15" | b"iso8859-15" => Charset::SingleByte(encoding_rs::ISO_8859_15),
            b"cp1252" | b"windows-1252" | b"1252" => Charset::SingleByte(encoding_rs::WINDOWS_1252),
            b"cp1251" | b"windows-1251" | b"win-1251" => Charset::SingleByte(encoding_rs::WINDOWS_1251),
            b"cp866" | b"866" | b"ibm866" => Charset::SingleByte(encoding_rs::IBM866),
            b"koi8-r" | b"koi8-ru" | b"koi8r" => Charset::SingleByte(encoding_rs::KOI8_R),
            b"macroman" => Charset::SingleByte(encoding_rs::MACINTOSH),
            b"big5" | b"950" | b"big5-hkscs" => Charset::MultiByte(MultiByte::Big5),
            b"gb2312" | b"936" => Charset::MultiByte(MultiByte::Gb2312),
            b"shift_jis" | b"sjis" | b"932" | b"sjis-win" | b"cp932" => Charset::MultiByte(MultiByte::ShiftJis),
            b"eucjp" | b"euc-jp" | b"eucjp-win" => Charset::MultiByte(MultiByte::EucJp),
            _ => {
                builtin_warning!(vm, "Charset \"{}\" is not supported, assuming UTF-8", Bytes(name))?;
                Charset::Utf8
            }
        })
    }

    /// The first character of a text, unless that is malformed, and its length.
    pub fn next(self, text: &[u8]) -> (Option<char>, usize) {
        match self {
            _ if text[0].is_ascii() || self == Charset::Latin1 => (Some(text[0].into()), 1),
            Charset::SingleByte(encoding) => (encoding.decode_without_bom_handling(&text[..1]).0.chars().next(), 1),
            Charset::MultiByte(set) => {
                set.length(text).map_or((None, 1), |length| (Some(char::REPLACEMENT_CHARACTER), length))
            }
            Charset::Utf8 | Charset::Latin1 => next_utf8(text),
        }
    }

    /// The bytes for a character, if the set has it.
    pub fn encode(self, character: char) -> Option<Str> {
        let buffer = &mut [0; 4];
        let utf8 = character.encode_utf8(buffer);
        match self {
            Charset::MultiByte(MultiByte::ShiftJis) if character == '\\' => None,
            Charset::MultiByte(_) => matches!(character, ' '..='\x7f').then(|| Str::from(&*utf8)),
            Charset::Utf8 => Some(Str::from(&*utf8)),
            Charset::Latin1 => character.try_into().ok().map(Str::byte),
            Charset::SingleByte(encoding) => match encoding.encode(utf8) {
                (bytes, _, false) => Some(Str::new(&bytes)),
                _ => None,
            },
        }
    }
}

/// As [`Charset::next`]. A malformed sequence reaches up to a byte that could start another.
pub fn next_utf8(text: &[u8]) -> (Option<char>, usize) {
    let length = match text[0] {
        0xc2..0xe0 => 2,
        0xe0..0xf0 => 3,
        0xf0..0xf5 => 4,
        _ => 1,
    };
    let sequence = &text[..length.min(text.len())];
    match str::from_utf8(sequence) {
        Ok(valid) => (valid.chars().next(), length),
        Err(_) => (None, 1 + sequence[1..].iter().take_while(|byte| matches!(byte, 0x80..0xc2 | 0xf5..)).count()),
    }
}
