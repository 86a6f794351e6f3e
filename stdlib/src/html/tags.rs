//! `strip_tags`. Programs rely on what it makes of broken markup, so each state keeps PHP's habits.

use spoor_vm::prelude::*;

use crate::ctype::is_space;
use crate::strings::{ByteSet, Special};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Text,
    Tag,
    /// After `<?`.
    Code,
    /// After `<!`.
    Declaration,
    /// After `<!--`.
    Comment,
}

struct Stripper<'a> {
    /// In lower case, as in `<a><b>`.
    allowed: &'a [u8],
    output: Str,
    state: State,
    /// The tag so far, if any are allowed.
    tag: Vec<u8>,
    /// How many `<` within a tag await their `>`.
    depth: usize,
    quote: Option<u8>,
    is_xml: bool,
    /// Code has its own idea of being in a string, and does not end within parentheses.
    code_quote: Option<u8>,
    parentheses: isize,
}

fn ends_in(text: &[u8], ending: &[u8]) -> bool {
    text.len() > ending.len() && text[text.len() - ending.len()..].eq_ignore_ascii_case(ending)
}

fn toggle(quote: &mut Option<u8>, byte: u8) {
    *quote = if quote.is_none() { Some(byte) } else { quote.filter(|&open| open != byte) };
}

impl Stripper<'_> {
    fn is_allowed(&self) -> bool {
        let inside = self.tag.get(1..).unwrap_or_default().trim_ascii_start();
        let inside = &inside[..inside.iter().take_while(|&byte| *byte != b'>').count()];
        let inside = inside.strip_prefix(b"/").unwrap_or(inside);
        let name = inside.strip_suffix(b"/").unwrap_or(inside).split(is_space).next().unwrap_or_default();
        crate::strings::search::find(self.allowed, &[b"<", &name.to_ascii_lowercase()[..], b">"].concat()).is_some()
    }

    fn keep(&mut self, byte: u8) {
        if !self.allowed.is_empty() {
            self.tag.push(byte);
        }
    }

    fn leave(&mut self) {
        (self.state, self.quote) = (State::Text, None);
        self.tag.clear();
    }

    /// Takes the bytes at the start that mean nothing in this state, and says how many they were.
    fn skip_plain(&mut self, text: &[u8]) -> usize {
        static MARKUP: ByteSet = ByteSet::of(b"\0<>\"'!?");
        let plain = match self.state {
            State::Text if self.depth == 0 => memchr::memchr2(b'<', 0, text),
            State::Tag => MARKUP.first_in(text),
            _ => return 0,
        };
        let plain = &text[..plain.unwrap_or(text.len())];
        if self.state == State::Text {
            self.output.append(plain);
        } else if !self.allowed.is_empty() {
            self.tag.extend_from_slice(plain);
        }
        plain.len()
    }

    fn step(&mut self, before: &[u8], byte: u8, next: Option<&u8>) {
        let previous = before.last().copied().unwrap_or(0);
        let opens = byte == b'<' && !next.is_some_and(is_space);
        match (self.state, byte) {
            (_, 0) => {}
            (State::Comment, b'>') if self.quote.is_none() && before.ends_with(b"--") => self.leave(),
            (State::Comment, _) => {}
            (_, b'>') if self.depth > 0 => self.depth -= 1,
            (_, b'<' | b'>') if self.quote.is_some() => {}

            (State::Text, _) if opens => {
                (self.state, self.code_quote) = (State::Tag, None);
                self.keep(byte);
            }
            (State::Text, _) => self.output.push(byte),

            (State::Tag, _) if opens => self.depth += 1,
            (State::Tag, b'>') if self.is_xml && previous == b'-' => {}
            (State::Tag, b'>') => {
                self.keep(byte);
                if !self.allowed.is_empty() && self.is_allowed() {
                    self.output.append(&self.tag);
                }
                self.is_xml = false;
                self.leave();
            }
            (State::Tag, b'!') if previous == b'<' => self.state = State::Declaration,
            (State::Tag, b'?') if previous == b'<' => (self.state, self.parentheses) = (State::Code, 0),
            (State::Tag, _) => {
                if matches!(byte, b'"' | b'\'') {
                    toggle(&mut self.quote, byte);
                }
                self.keep(byte);
            }

            (State::Code, b'(') if self.code_quote.is_none() => self.parentheses += 1,
            (State::Code, b')') if self.code_quote.is_none() => self.parentheses -= 1,
            (State::Code, b'>') if previous == b'?' && self.parentheses == 0 && self.code_quote != Some(b'"') => {
                self.leave()
            }
            (State::Code, b'"' | b'\'') if previous != b'\\' => {
                self.code_quote = (self.code_quote != Some(byte)).then_some(byte);
                toggle(&mut self.quote, byte);
            }
            (State::Code, b'l' | b'L') if ends_in(before, b"<?xm") => (self.state, self.is_xml) = (State::Tag, true),

            (State::Declaration, b'>') => self.leave(),
            (State::Declaration, b'"' | b'\'') if previous != b'\\' => toggle(&mut self.quote, byte),
            (State::Declaration, b'-') if before.ends_with(b"!-") => self.state = State::Comment,
            (State::Declaration, b'e' | b'E') if ends_in(before, b"doctyp") => self.state = State::Tag,
            (State::Code | State::Declaration, _) => {}
        }
    }
}

#[builtin(leaf)]
pub fn strip_tags(vm: &mut Vm, string: &Str, #[php("array|string")] allowed_tags: Option<&Value>) -> Result<Str> {
    let mut allowed = allowed_tags.and_then(Value::as_string).cloned().unwrap_or_default();
    for name in allowed_tags.and_then(Value::as_array).into_iter().flat_map(Array::values) {
        allowed.append(&[b"<", &vm.to_string(&name)?[..], b">"].concat());
    }
    let mut stripper = Stripper {
        allowed: &allowed.lowercase(),
        output: Str::with_capacity(string.len()),
        state: State::Text,
        tag: Vec::new(),
        depth: 0,
        quote: None,
        is_xml: false,
        code_quote: None,
        parentheses: 0,
    };
    let mut position = 0;
    while position < string.len() {
        position += stripper.skip_plain(&string[position..]);
        if let Some(&byte) = string.get(position) {
            stripper.step(&string[..position], byte, string.get(position + 1));
        }
        position += 1;
    }
    Ok(stripper.output)
}
