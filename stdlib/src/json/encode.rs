//! Writing JSON.

use spoor_vm::operations::parse_numeric;
use spoor_vm::prelude::*;
use spoor_vm::{Class, ClassKind, Purpose, Throw, case_slot};

use super::*;
use crate::html::next_utf8;
use crate::variables::nesting::{Open, indent};

/// The objects whose `jsonSerialize` is at work, which may itself call `json_encode`.
#[derive(Default)]
struct Serializing(foldhash::HashSet<usize>);

/// Why encoding has ended early. With no `Throw`, the reason is in `Encoder::error`.
type Outcome = std::result::Result<(), Option<Throw>>;

/// The bytes that no flag escapes.
const IS_PLAIN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], b' ');
    while byte.is_ascii() {
        table[byte as usize] = !matches!(byte, b'"' | b'\\' | b'/' | b'<' | b'>' | b'&' | b'\'');
        byte += 1;
    }
    table
};

/// The text, and the last error.
pub fn encode(vm: &mut Vm, value: &Value, flags: i64, most_depth: i64) -> Result<(Str, i64)> {
    let (text, open) = (Str::with_capacity(40), Open::default());
    let mut encoder =
        Encoder { vm, text, flags, depth: 0, most_depth, error: JSON_ERROR_NONE, open, serializable: None };
    match encoder.value(value) {
        Err(Some(throw)) => Err(throw),
        _ => Ok((encoder.text, encoder.error)),
    }
}

struct Encoder<'a> {
    vm: &'a mut Vm,
    text: Str,
    flags: i64,
    depth: i64,
    most_depth: i64,
    error: i64,
    open: Open,
    serializable: Option<&'static Class>,
}

impl Encoder<'_> {
    fn has(&self, flag: i64) -> bool {
        self.flags & flag != 0
    }

    /// With partial output, goes on after writing a stand-in.
    #[cold]
    fn fail(&mut self, error: i64, stand_in: &str) -> Outcome {
        self.error = error;
        self.text.append(stand_in.as_bytes());
        if self.has(JSON_PARTIAL_OUTPUT_ON_ERROR) { Ok(()) } else { Err(None) }
    }

    fn value(&mut self, value: &Value) -> Outcome {
        match value.view() {
            View::Null => self.text.append(b"null"),
            View::Bool(bool) => self.text.append(if bool { b"true" } else { b"false" }),
            View::Int(int) => self.text.append_int(int),
            View::Float(float) if float.is_finite() => self.float(float),
            View::Float(_) => {
                self.error = JSON_ERROR_INF_OR_NAN;
                self.text.push(b'0');
            }
            View::String(string) => match self.has(JSON_NUMERIC_CHECK).then(|| parse_numeric(string)).flatten() {
                Some(number) if number.to_float().is_finite() => self.value(&number.into())?,
                _ => self.string(string, "null")?,
            },
            View::Array(array) => self.array(array)?,
            View::Object(object) => self.object(object)?,
            View::Resource(_) => self.fail(JSON_ERROR_UNSUPPORTED_TYPE, "null")?,
            View::Reference(reference) => self.value(&reference.get())?,
        }
        Ok(())
    }

    fn float(&mut self, float: f64) {
        let start = self.text.len();
        self.text.append_float(float, self.vm.settings.serialize_precision);
        self.text.bytes_mut()[start..].make_ascii_lowercase();
        if self.has(JSON_PRESERVE_ZERO_FRACTION) && !self.text[start..].contains(&b'.') {
            self.text.append(b".0");
        }
    }

    fn string(&mut self, mut rest: &[u8], stand_in: &str) -> Outcome {
        let start = self.text.len();
        self.text.push(b'"');
        while let Some(special) = rest.iter().position(|&byte| !IS_PLAIN[usize::from(byte)]) {
            self.text.append(&rest[..special]);
            let (character, length) = next_utf8(&rest[special..]);
            match character {
                Some(character) => self.character(character),
                None if self.has(JSON_INVALID_UTF8_IGNORE) => {}
                None if self.has(JSON_INVALID_UTF8_SUBSTITUTE) => self.character(char::REPLACEMENT_CHARACTER),
                None => {
                    self.text.resize(start, 0);
                    return self.fail(JSON_ERROR_UTF8, stand_in);
                }
            }
            rest = &rest[special + length..];
        }
        self.text.append(rest);
        self.text.push(b'"');
        Ok(())
    }

    fn character(&mut self, character: char) {
        let mut buffer = [0; 4];
        let text = match character {
            '"' if self.has(JSON_HEX_QUOT) => "\\u0022",
            '<' if self.has(JSON_HEX_TAG) => "\\u003C",
            '>' if self.has(JSON_HEX_TAG) => "\\u003E",
            '&' if self.has(JSON_HEX_AMP) => "\\u0026",
            '\'' if self.has(JSON_HEX_APOS) => "\\u0027",
            '/' if !self.has(JSON_UNESCAPED_SLASHES) => "\\/",
            '"' => "\\\"",
            '\\' => "\\\\",
            '\x08' => "\\b",
            '\x0c' => "\\f",
            '\n' => "\\n",
            '\r' => "\\r",
            '\t' => "\\t",
            '\u{2028}' | '\u{2029}' if !self.has(JSON_UNESCAPED_LINE_TERMINATORS) => return self.code_units(character),
            '\u{80}'.. if !self.has(JSON_UNESCAPED_UNICODE) => return self.code_units(character),
            ..' ' => return self.code_units(character),
            _ => character.encode_utf8(&mut buffer),
        };
        self.text.append(text.as_bytes());
    }

    fn code_units(&mut self, character: char) {
        for &mut unit in character.encode_utf16(&mut [0; 2]) {
            let digit = |shift: u16| b"0123456789abcdef"[usize::from(unit >> shift & 15)];
            self.text.append(&[b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]);
        }
    }

    fn array(&mut self, array: &Array) -> Outcome {
        self.members(array.address(), array, !self.has(JSON_FORCE_OBJECT) && array.is_list(), false)
    }

    fn object(&mut self, object: &Object) -> Outcome {
        let class = object.class();
        let serializable = *self.serializable.get_or_insert_with(|| self.vm.builtin_class("JsonSerializable"));
        match class.is_a(serializable).then(|| class.method(b"jsonserialize")).flatten() {
            Some(_) if self.vm.state::<Serializing>().0.contains(&object.address()) => {
                self.fail(JSON_ERROR_RECURSION, "null")
            }
            Some(method) => {
                self.vm.state::<Serializing>().0.insert(object.address());
                let outcome = self.vm.call_method(method, object, &[]).map_err(Some).and_then(|data| {
                    if data.as_object() == Some(object) { self.properties(object) } else { self.value(&data) }
                });
                self.vm.state::<Serializing>().0.remove(&object.address());
                outcome
            }
            None if class.kind != ClassKind::Enum => self.properties(object),
            None if object.slot_count() > case_slot::VALUE => self.value(&object.slot(case_slot::VALUE)),
            None => self.fail(JSON_ERROR_NON_BACKED_ENUM, "0"),
        }
    }

    fn properties(&mut self, object: &Object) -> Outcome {
        let properties = match object.dynamic_properties() {
            Some(properties) if object.class().name == *"stdClass" => properties,
            _ => self.vm.properties_for(object, Purpose::Json)?,
        };
        self.members(object.address(), &properties, false, true)
    }

    fn members(&mut self, address: usize, members: &Array, is_list: bool, are_properties: bool) -> Outcome {
        if !self.open.enter(self.vm, address)? {
            return self.fail(JSON_ERROR_RECURSION, "null");
        }
        self.text.push(if is_list { b'[' } else { b'{' });
        self.depth += 1;
        let start = self.text.len();
        for (key, value) in members.iter() {
            if are_properties && matches!(key, KeyRef::String(name) if name.starts_with(b"\0")) {
                continue;
            } else if self.text.len() > start {
                self.text.push(b',');
            }
            self.start_line();
            if !is_list {
                match key {
                    KeyRef::Int(int) => self.string(itoa::Buffer::new().format(int).as_bytes(), "")?,
                    KeyRef::String(name) => self.string(name, "\"\"")?,
                }
                self.text.append(if self.has(JSON_PRETTY_PRINT) { b": " } else { b":" });
            }
            self.value(&value)?;
        }
        self.open.leave(address);
        if self.depth > self.most_depth {
            self.fail(JSON_ERROR_DEPTH, "")?;
        }
        self.depth -= 1;
        if self.text.len() > start {
            self.start_line();
        }
        self.text.push(if is_list { b']' } else { b'}' });
        Ok(self.vm.reserve(0)?)
    }

    fn start_line(&mut self) {
        if self.has(JSON_PRETTY_PRINT) {
            self.text.push(b'\n');
            indent(&mut self.text, 4 * self.depth as usize);
        }
    }
}
