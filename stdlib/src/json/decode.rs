//! Reading JSON.

use spoor_vm::operations::string_to_float;
use spoor_vm::prelude::*;
use spoor_vm::value::array::canonical_int;
use spoor_vm::{Class, Throw};

use super::*;

/// A flag of our own: only check the text.
pub const DISCARD: i64 = 1 << 40;

pub enum Failure {
    Malformed(i64),
    Thrown(Throw),
}

type Outcome<T> = std::result::Result<T, Failure>;

const SYNTAX: Failure = Failure::Malformed(JSON_ERROR_SYNTAX);

/// How many recent objects are remembered for their keys.
const MODELS: usize = 16;

pub fn decode(vm: &mut Vm, text: &[u8], flags: i64, depth: i64) -> Outcome<Value> {
    let mut decoder = Decoder {
        vm,
        rest: text,
        flags,
        depth,
        values: Vec::new(),
        names: Vec::new(),
        models: Default::default(),
        class: None,
    };
    let value = decoder.value()?;
    if decoder.peek().is_some() { Err(decoder.unexpected()) } else { Ok(value) }
}

/// The bytes of a string: part of the text, unless it has escapes.
type Text<'a> = std::borrow::Cow<'a, [u8]>;

struct Decoder<'a> {
    vm: &'a mut Vm,
    rest: &'a [u8],
    flags: i64,
    /// How many more levels there may be. What is inside the innermost array counts as one.
    depth: i64,
    /// The members so far of all the open objects.
    values: Vec<Value>,
    names: Vec<Text<'a>>,
    /// An object with the same names as one of these shares its table of keys.
    models: [Option<Array>; MODELS],
    class: Option<&'static Class>,
}

impl<'a> Decoder<'a> {
    fn has(&self, flag: i64) -> bool {
        self.flags & flag != 0
    }

    /// The next byte that is not a space.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        while let [b' ' | b'\t' | b'\n' | b'\r', rest @ ..] = self.rest {
            self.rest = rest;
        }
        self.rest.first().copied()
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    /// A fault within the next token takes precedence over its being out of place.
    #[cold]
    fn unexpected(&mut self) -> Failure {
        match self.peek() {
            Some(b'"') => self.string().err().unwrap_or(SYNTAX),
            Some(..b' ') => Failure::Malformed(JSON_ERROR_CTRL_CHAR),
            Some(0x80..) if crate::html::next_utf8(self.rest).0.is_none() => Failure::Malformed(JSON_ERROR_UTF8),
            _ => SYNTAX,
        }
    }

    fn value(&mut self) -> Outcome<Value> {
        match self.peek() {
            Some(b'"') => Ok(Value::from(&*self.string()?)),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(opening @ (b'[' | b'{')) => {
                if self.depth <= 1 {
                    return Err(Failure::Malformed(JSON_ERROR_DEPTH));
                }
                self.vm.check_native_stack().and_then(|()| self.vm.reserve(0)).map_err(Failure::Thrown)?;
                (self.rest, self.depth) = (&self.rest[1..], self.depth - 1);
                let value = if opening == b'[' { self.list() } else { self.object() };
                self.depth += 1;
                value
            }
            Some(b't') => self.word(b"true", Value::TRUE),
            Some(b'f') => self.word(b"false", Value::FALSE),
            Some(b'n') => self.word(b"null", Value::NULL),
            _ => Err(self.unexpected()),
        }
    }

    #[inline]
    fn word(&mut self, word: &[u8], value: Value) -> Outcome<Value> {
        let found = self.rest.split_off(..word.len()).ok_or(SYNTAX)?;
        if found == word { Ok(value) } else { Err(SYNTAX) }
    }

    fn number(&mut self) -> Outcome<Value> {
        let text = self.rest;
        let digits_end = |start: usize| start + text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let sign = usize::from(text[0] == b'-');
        let whole = match text.get(sign) {
            Some(b'0') => sign + 1,
            Some(b'1'..=b'9') => digits_end(sign),
            _ => return Err(SYNTAX),
        };
        let mut end = if let [b'.', b'0'..=b'9', ..] = text[whole..] { digits_end(whole + 1) } else { whole };
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = text[end..] {
            end = digits_end(end + 2);
        }
        let number;
        (number, self.rest) = text.split_at(end);
        Ok(match (end == whole).then(|| canonical_int(number)) {
            Some(Some(int)) => int.into(),
            Some(None) if number == b"-0" => 0.into(),
            Some(None) if self.has(JSON_BIGINT_AS_STRING) => number.into(),
            _ => string_to_float(number).into(),
        })
    }

    /// The next byte is the opening quote.
    #[inline]
    fn string(&mut self) -> Outcome<Text<'a>> {
        self.rest = &self.rest[1..];
        let plain = self.rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' ' | 0x80..));
        match plain.map(|length| self.rest.split_at(length)) {
            Some((text, [b'"', rest @ ..])) => {
                self.rest = rest;
                Ok(Text::Borrowed(text))
            }
            _ => self.unusual_string().map(Text::Owned),
        }
    }

    fn unusual_string(&mut self) -> Outcome<Vec<u8>> {
        let mut text = Vec::with_capacity(64);
        loop {
            let length = self.rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '));
            let (run, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
            for chunk in run.utf8_chunks() {
                text.extend_from_slice(chunk.valid().as_bytes());
                if self.has(JSON_INVALID_UTF8_SUBSTITUTE) && !self.has(JSON_INVALID_UTF8_IGNORE) {
                    chunk.invalid().iter().for_each(|_| text.extend_from_slice("\u{fffd}".as_bytes()));
                } else if !chunk.invalid().is_empty() && !self.has(JSON_INVALID_UTF8_IGNORE) {
                    return Err(Failure::Malformed(JSON_ERROR_UTF8));
                }
            }
            self.rest = rest;
            match self.rest.split_off_first() {
                Some(b'"') => return Ok(text),
                Some(b'\\') => text.extend_from_slice(self.escape()?.encode_utf8(&mut [0; 4]).as_bytes()),
                _ => return Err(Failure::Malformed(JSON_ERROR_CTRL_CHAR)),
            }
        }
    }

    fn escape(&mut self) -> Outcome<char> {
        Ok(match *self.rest.split_off_first().ok_or(SYNTAX)? {
            byte @ (b'"' | b'\\' | b'/') => byte.into(),
            b'b' => '\x08',
            b'f' => '\x0c',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => {
                let first = self.code_unit().ok_or(SYNTAX)?;
                // The second is read only after a high surrogate.
                let second = std::iter::from_fn(|| {
                    self.rest.split_off(..2).filter(|lead| lead == b"\\u").and_then(|_| self.code_unit())
                });
                let character = char::decode_utf16(std::iter::once(first).chain(second)).next();
                character.and_then(|decoded| decoded.ok()).ok_or(Failure::Malformed(JSON_ERROR_UTF16))?
            }
            _ => return Err(SYNTAX),
        })
    }

    fn code_unit(&mut self) -> Option<u16> {
        let digits = self.rest.split_off(..4)?;
        digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    }

    /// Takes the closing bracket, if it is next.
    #[inline]
    fn closes(&mut self, closing: u8) -> Outcome<bool> {
        match self.peek() {
            Some(b']' | b'}') => self.eat(closing).then_some(true).ok_or(Failure::Malformed(JSON_ERROR_STATE_MISMATCH)),
            _ => Ok(false),
        }
    }

    /// After a member: whether another follows.
    #[inline]
    fn continues(&mut self, closing: u8) -> Outcome<bool> {
        if self.eat(b',') { Ok(true) } else { self.closes(closing)?.then_some(false).ok_or_else(|| self.unexpected()) }
    }

    fn list(&mut self) -> Outcome<Value> {
        let (mut list, mut has_more) = (Array::new(), !self.closes(b']')?);
        while has_more {
            let value = self.value()?;
            if !self.has(DISCARD) {
                list.push(value);
            }
            has_more = self.continues(b']')?;
        }
        Ok(list.into())
    }

    fn object(&mut self) -> Outcome<Value> {
        let is_object = !self.has(JSON_OBJECT_AS_ARRAY | DISCARD);
        let (start, mut object, mut has_more) = (self.values.len(), None, !self.closes(b'}')?);
        while has_more {
            let name = if self.peek() == Some(b'"') { self.string()? } else { return Err(self.unexpected()) };
            let value = if self.eat(b':') { self.value()? } else { return Err(self.unexpected()) };
            if is_object && name.starts_with(b"\0") {
                return Err(Failure::Malformed(JSON_ERROR_INVALID_PROPERTY_NAME));
            } else if is_object && object.is_none() {
                // PHP gives an object its id once it has read the first member.
                object = Some(self.new_object());
            }
            if !self.has(DISCARD) {
                self.names.push(name);
                self.values.push(value);
            }
            has_more = self.continues(b'}')?;
        }
        let members = self.take_members(start, is_object);
        Ok(match object {
            Some(object) => {
                object.extra_or_new().dynamic.replace(Some(members));
                object.into()
            }
            None if is_object => self.new_object().into(),
            None => members.into(),
        })
    }

    fn new_object(&mut self) -> Object {
        Object::new(self.class.get_or_insert_with(|| self.vm.builtin_class("stdClass")), &[])
    }

    fn take_members(&mut self, start: usize, are_properties: bool) -> Array {
        let (names, values) = (self.names.drain(start..), self.values.drain(start..));
        let model = &mut self.models[(self.depth as usize * 5 + names.len()) % MODELS];
        let is_same = |(key, name): (KeyRef<'_>, &Text<'_>)| matches!(key, KeyRef::String(key) if **key == **name);
        if let Some(model) = model
            && model.len() == names.len()
            && model.keys().zip(names.as_slice()).all(is_same)
        {
            return model.with_values(values);
        }
        let mut members = Array::with_capacity(names.len());
        for (name, value) in names.zip(values) {
            let name = Str::new(&name);
            members.insert(if are_properties { KeyRef::String(&name) } else { KeyRef::from(&name) }, value);
        }
        model.insert(members).clone()
    }
}
