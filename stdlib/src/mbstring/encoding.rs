//! Between bytes and code points.

use encoding_rs::{DecoderResult, EncoderResult};
use spoor_vm::prelude::*;

pub use super::names::{ASCII, ENCODINGS, UTF_8};

/// Stands among code points for bytes that make no character.
pub const MALFORMED: u32 = u32::MAX;

pub struct Encoding {
    pub name: &'static str,
    /// With spaces between them.
    pub aliases: &'static str,
    pub scheme: Scheme,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scheme {
    Utf8,
    /// Each byte below the limit is its own code point.
    Direct {
        limit: u32,
    },
    Utf16(Order),
    /// Each code point takes this many bytes.
    Units(usize, Order),
    Table(&'static encoding_rs::Encoding),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Big,
    Little,
    /// Big-endian, unless a byte order mark says otherwise.
    Marked,
}

/// What is written for a character that is malformed, or that an encoding lacks.
#[derive(Clone, Copy)]
pub enum Substitute {
    Character(u32),
    Nothing,
    Long,
    Entity,
}

impl Default for Substitute {
    fn default() -> Self {
        Substitute::Character(b'?'.into())
    }
}

fn units(bytes: &[u8], size: usize, order: Order) -> impl Iterator<Item = u32> {
    let is_little = order == Order::Little || order == Order::Marked && bytes.starts_with(b"\xFF\xFE");
    let join = |unit: u32, byte: &u8| unit << 8 | u32::from(*byte);
    let units = bytes.chunks_exact(size).map(move |unit| match is_little {
        true => unit.iter().rfold(0, join),
        false => unit.iter().fold(0, join),
    });
    let has_mark = order == Order::Marked && units.clone().next() == Some(0xFEFF);
    units.skip(has_mark.into())
}

fn push_unit(output: &mut Vec<u8>, unit: u32, size: usize, order: Order) {
    match order {
        Order::Little => output.extend_from_slice(&unit.to_le_bytes()[..size]),
        _ => output.extend_from_slice(&unit.to_be_bytes()[4 - size..]),
    }
}

impl Encoding {
    /// The text itself, if it reads the same in UTF-8.
    #[inline]
    pub fn as_text<'a>(&self, bytes: &'a [u8]) -> Option<&'a str> {
        let is_compatible = match self.scheme {
            Scheme::Utf8 => true,
            Scheme::Direct { .. } => bytes.is_ascii(),
            Scheme::Table(table) => table.is_ascii_compatible() && bytes.is_ascii(),
            Scheme::Utf16(_) | Scheme::Units(..) => false,
        };
        is_compatible.then(|| simdutf8::basic::from_utf8(bytes).ok()).flatten()
    }

    /// The size of every character, if they are all the same.
    pub fn fixed_width(&self) -> Option<usize> {
        match self.scheme {
            Scheme::Direct { .. } => Some(1),
            Scheme::Units(size, _) => Some(size),
            Scheme::Table(table) => table.is_single_byte().then_some(1),
            Scheme::Utf8 | Scheme::Utf16(_) => None,
        }
    }

    /// Whether ISO 8859's control characters stand where the Windows table that we use has letters.
    fn keeps_as_control(&self, point: u32) -> bool {
        (0x80..0xA0).contains(&point) && self.name == "ISO-8859-9"
    }

    pub fn decode(&self, bytes: &[u8]) -> Vec<u32> {
        let mut points = Vec::with_capacity(bytes.len());
        if let Some(text) = self.as_text(bytes) {
            points.extend(text.chars().map(u32::from));
            return points;
        }
        let mut unit_size = 1;
        match self.scheme {
            Scheme::Utf8 => {
                for chunk in bytes.utf8_chunks() {
                    points.extend(chunk.valid().chars().map(u32::from));
                    points.extend(chunk.invalid().first().map(|_| MALFORMED));
                }
            }
            Scheme::Direct { limit } => {
                points.extend(bytes.iter().map(|&byte| if u32::from(byte) < limit { byte.into() } else { MALFORMED }));
            }
            Scheme::Utf16(order) => {
                let characters = char::decode_utf16(units(bytes, 2, order).map(|unit| unit as u16));
                points.extend(characters.map(|character| character.map_or(MALFORMED, u32::from)));
                unit_size = 2;
            }
            Scheme::Units(size, order) => {
                let is_valid = |unit| self.name.starts_with("UCS") || char::from_u32(unit).is_some();
                points.extend(units(bytes, size, order).map(|unit| if is_valid(unit) { unit } else { MALFORMED }));
                unit_size = size;
            }
            Scheme::Table(table) => {
                let (mut decoder, mut rest) = (table.new_decoder_without_bom_handling(), bytes);
                let mut text = String::with_capacity(bytes.len() + 16);
                loop {
                    let (outcome, read) = decoder.decode_to_string_without_replacement(rest, &mut text, true);
                    points.extend(text.drain(..).map(u32::from));
                    rest = &rest[read..];
                    match outcome {
                        DecoderResult::InputEmpty => break,
                        DecoderResult::OutputFull => {}
                        DecoderResult::Malformed(..) => points.push(MALFORMED),
                    }
                }
                let controls = points.iter_mut().zip(bytes).filter(|(_, byte)| self.keeps_as_control((**byte).into()));
                controls.for_each(|(point, &byte)| *point = byte.into());
            }
        }
        if !bytes.len().is_multiple_of(unit_size) {
            points.push(MALFORMED);
        }
        points
    }

    pub fn is_valid(&self, bytes: &[u8]) -> bool {
        self.as_text(bytes).is_some() || self.scheme != Scheme::Utf8 && !self.decode(bytes).contains(&MALFORMED)
    }

    /// Encodes all that it can, and asks `replace` for text to stand for the rest.
    pub fn encode_with(&self, points: &[u32], mut replace: impl FnMut(u32) -> String) -> Vec<u8> {
        let encoder = if let Scheme::Table(table) = self.scheme { Some(table.new_encoder()) } else { None };
        let mut writer = Writer { encoding: self, encoder, output: Vec::with_capacity(points.len()) };
        for &point in points {
            if !writer.push(point) && !replace(point).chars().all(|character| writer.push(character.into())) {
                writer.push(b'?'.into());
            }
        }
        writer.push_to_table("", true);
        writer.output
    }

    pub fn encode(&self, vm: &mut Vm, points: &[u32]) -> Str {
        let settings = super::settings::settings(vm);
        let bytes = self.encode_with(points, |point| {
            settings.substitutions += 1;
            match settings.substitute {
                Substitute::Nothing => String::new(),
                Substitute::Character(substitute) => char::from_u32(substitute).unwrap_or('?').into(),
                _ if point == MALFORMED => "?".into(),
                Substitute::Long => format!("U+{point:X}"),
                Substitute::Entity => format!("&#x{point:X};"),
            }
        });
        bytes.into()
    }

    pub fn convert(&self, vm: &mut Vm, string: &Str, target: &Encoding) -> Str {
        match (self.as_text(string), target.scheme) {
            (Some(_), _) if target.as_text(string).is_some() => string.clone(),
            (Some(text), Scheme::Utf16(order)) => {
                let mut units = vec![0; text.len()];
                let length = encoding_rs::mem::convert_str_to_utf16(text, &mut units);
                let mut bytes = Str::filled(2 * length, 0);
                for (pair, unit) in bytes.bytes_mut().as_chunks_mut().0.iter_mut().zip(units) {
                    *pair = if order == Order::Little { unit.to_le_bytes() } else { unit.to_be_bytes() };
                }
                bytes
            }
            _ => target.encode(vm, &self.decode(string)),
        }
    }
}

struct Writer<'a> {
    encoding: &'a Encoding,
    encoder: Option<encoding_rs::Encoder>,
    output: Vec<u8>,
}

impl Writer<'_> {
    /// Says whether the encoding has the character.
    #[inline]
    fn push(&mut self, point: u32) -> bool {
        let output = &mut self.output;
        match (self.encoding.scheme, char::from_u32(point)) {
            (Scheme::Utf8, _) if point < 0x80 => output.push(point as u8),
            (Scheme::Utf8, Some(character)) => output.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            (Scheme::Direct { limit }, _) if point < limit => output.push(point as u8),
            (Scheme::Utf16(order), Some(character)) => {
                character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| push_unit(output, unit.into(), 2, order));
            }
            (Scheme::Units(size, order), _) if point != MALFORMED && (size == 4 || point <= 0xFFFF) => {
                push_unit(output, point, size, order);
            }
            (Scheme::Table(_), _) if self.encoding.keeps_as_control(point) => output.push(point as u8),
            (Scheme::Table(_), Some(character)) => {
                return self.push_to_table(character.encode_utf8(&mut [0; 4]), false);
            }
            _ => return false,
        }
        true
    }

    fn push_to_table(&mut self, text: &str, is_last: bool) -> bool {
        let Some(encoder) = &mut self.encoder else { return false };
        let mut bytes = [0; 16];
        let (outcome, _, length) = encoder.encode_from_utf8_without_replacement(text, &mut bytes, is_last);
        if length == 1 && self.encoding.keeps_as_control(bytes[0].into()) {
            return false;
        }
        self.output.extend_from_slice(&bytes[..length]);
        outcome == EncoderResult::InputEmpty
    }
}
