//! [Configuration files](https://www.php.net/manual/en/function.parse-ini-file.php).

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use spoor_vm::operations::{string_to_float, string_to_int};
use spoor_vm::prelude::*;

use super::whole::file_get_contents;

constants! { INI_SCANNER_NORMAL = 0, INI_SCANNER_RAW = 1, INI_SCANNER_TYPED = 2 }

enum Failure {
    /// What was unexpected.
    Syntax(String),
    Thrown(spoor_vm::Throw),
}

type Outcome<T> = std::result::Result<T, Failure>;

struct Reader<'a> {
    vm: &'a mut Vm,
    rest: &'a [u8],
    mode: i64,
}

fn keyword(word: &[u8]) -> Option<Value> {
    match &word.to_ascii_lowercase()[..] {
        b"true" | b"on" | b"yes" => Some(Value::TRUE),
        b"false" | b"off" | b"no" | b"none" => Some(Value::FALSE),
        b"null" => Some(Value::NULL),
        _ => None,
    }
}

fn number(word: &[u8]) -> Option<Value> {
    let digits = word.iter().filter(|byte| byte.is_ascii_digit()).count();
    let is_decimal = digits > 0 && digits + 1 == word.len() && word.contains(&b'.');
    let int = str::from_utf8(word).ok().and_then(|text| text.parse::<i64>().ok());
    int.map(Value::from).or_else(|| is_decimal.then(|| string_to_float(word).into()))
}

impl<'a> Reader<'a> {
    fn until(&mut self, stops: &[u8]) -> &'a [u8] {
        let length = self.rest.iter().take_while(|byte| !stops.contains(byte)).count();
        self.rest.split_off(..length).unwrap_or_default()
    }

    /// Skips blanks, and gives the byte after them.
    fn peek(&mut self) -> Option<u8> {
        self.rest = &self.rest[self.rest.iter().take_while(|byte| b" \t".contains(byte)).count()..];
        self.rest.first().copied()
    }

    fn skip(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn unexpected<T>(&self, expecting: &str) -> Outcome<T> {
        let found = match self.rest.first() {
            None => "end of file".into(),
            Some(b'\r' | b'\n') => "END_OF_LINE".into(),
            Some(&byte) => format!("'{}'", char::from(byte)),
        };
        Err(Failure::Syntax(found + expecting))
    }

    fn expect(&mut self, byte: u8) -> Outcome<()> {
        if self.skip(&[byte]) { Ok(()) } else { self.unexpected(&format!(", expecting '{}'", char::from(byte))) }
    }

    /// What follows `${`: a setting or an environment variable, perhaps with a fallback.
    fn variable(&mut self) -> Outcome<Str> {
        let name = self.until(b":}\r\n").trim_ascii();
        let fallback = if self.skip(b":-") { self.text(b"}")? } else { Str::default() };
        self.expect(b'}')?;
        let in_environment = || std::env::var_os(OsStr::from_bytes(name)).map(|value| value.as_bytes().into());
        Ok(self.vm.settings.configured(name).or_else(in_environment).unwrap_or(fallback))
    }

    fn double_quoted(&mut self, text: &mut Str) -> Outcome<()> {
        loop {
            text.append(self.until(b"\"\\$"));
            let length = match self.rest {
                [] => return self.unexpected(", expecting TC_DOLLAR_CURLY or TC_QUOTED_STRING or '\"'"),
                [b'"', ..] => return self.expect(b'"'),
                [b'$', b'{', rest @ ..] => {
                    self.rest = rest;
                    text.append(&self.variable()?);
                    continue;
                }
                // A Windows path may end with a backslash.
                [b'\\', b'"'] | [b'\\', b'"', b'\r' | b'\n', ..] => 1,
                [b'\\', b'"' | b'\\' | b'$', ..] => 2,
                _ => 1,
            };
            text.push(self.rest[length - 1]);
            self.rest = &self.rest[length..];
        }
    }

    /// Words, constants, variables and quoted texts, joined. Blanks count only between words.
    fn text(&mut self, stops: &[u8]) -> Outcome<Str> {
        let (mut text, mut follows_word) = (Str::default(), false);
        loop {
            let before = self.rest;
            let Some(next) = self.peek().filter(|byte| !stops.contains(byte) && !b";\r\n".contains(byte)) else {
                return Ok(text);
            };
            if std::mem::replace(&mut follows_word, next != b'"') && next != b'"' {
                text.append(&before[..before.len() - self.rest.len()]);
            }
            if self.skip(b"\"") {
                self.double_quoted(&mut text)?;
            } else if self.skip(b"'") {
                text.append(self.until(b"'"));
                self.expect(b'\'')?;
            } else if self.skip(b"${") {
                text.append(&self.variable()?);
            } else if self.skip(b"$") {
                text.push(b'$');
            } else {
                let word = self.until(&[stops, b" \t;\r\n\"'$"].concat());
                text.append(&self.resolve(word).map_err(Failure::Thrown)?);
            }
        }
    }

    fn resolve(&mut self, word: &[u8]) -> Result<Str> {
        let is_name = word.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_') && keyword(word).is_none();
        match is_name.then(|| self.vm.constant(word)).transpose()?.flatten() {
            Some((value, _)) => self.vm.to_string(&value),
            None => Ok(word.into()),
        }
    }

    fn operand(&mut self) -> Outcome<Str> {
        self.vm.check_native_stack().map_err(Failure::Thrown)?;
        self.peek();
        if self.skip(b"~") {
            Ok(Str::from_int(!string_to_int(&self.operand()?)))
        } else if self.skip(b"!") {
            Ok(Str::from_int((string_to_int(&self.operand()?) == 0).into()))
        } else if self.skip(b"(") {
            self.expression().and_then(|value| self.expect(b')').map(|()| value))
        } else {
            self.text(b"=|&^~!()")
        }
    }

    /// The binary operators have one precedence.
    fn expression(&mut self) -> Outcome<Str> {
        let mut value = self.operand()?;
        while let Some(operator @ (b'|' | b'&' | b'^')) = self.peek() {
            self.skip(&[operator]);
            let (left, right) = (string_to_int(&value), string_to_int(&self.operand()?));
            value = Str::from_int(match operator {
                b'|' => left | right,
                b'&' => left & right,
                _ => left ^ right,
            });
        }
        Ok(value)
    }

    fn raw_value(&mut self) -> Value {
        let line = self.until(b"\r\n").trim_ascii();
        let last_quote = line.iter().rposition(|&byte| byte == b'"').filter(|_| line.starts_with(b"\"")).unwrap_or(0);
        let end = memchr::memchr(b';', &line[last_quote..]).map_or(line.len(), |comment| last_quote + comment);
        match line[..end].trim_ascii_end() {
            [b'"', quoted @ .., b'"'] => quoted.into(),
            plain => plain.into(),
        }
    }

    fn value(&mut self) -> Outcome<Value> {
        if self.mode == INI_SCANNER_RAW {
            return Ok(self.raw_value());
        }
        let start = self.rest;
        let word = self.until(b";\r\n").trim_ascii();
        match keyword(word) {
            Some(value) if self.mode == INI_SCANNER_TYPED => return Ok(value),
            Some(switch) => return Ok(if switch.to_bool() { "1" } else { "" }.into()),
            None => self.rest = start,
        }
        let value = self.expression()?;
        if self.peek().is_some_and(|byte| !b";\r\n".contains(&byte)) {
            return self.unexpected("");
        }
        let is_computed = !word.iter().any(|byte| b"\"'$".contains(byte));
        Ok(number(&value).filter(|_| self.mode == INI_SCANNER_TYPED && is_computed).unwrap_or_else(|| value.into()))
    }

    fn entry(&mut self, entries: &mut Array) -> Outcome<()> {
        let name = Str::new(self.until(b"=[;\r\n&|^$~(){}!\"").trim_ascii());
        if let Some(value) = keyword(&name) {
            let token = value.as_bool().map_or("NULL_NULL", |is_true| if is_true { "BOOL_TRUE" } else { "BOOL_FALSE" });
            return Err(Failure::Syntax(token.into()));
        }
        let offset =
            self.skip(b"[").then(|| self.text(b"]").and_then(|key| self.expect(b']').map(|()| key))).transpose()?;
        match self.peek() {
            Some(b'=') if !name.is_empty() => self.expect(b'=')?,
            None | Some(b';' | b'\r' | b'\n') => return Ok(()),
            Some(_) => return self.unexpected(""),
        }
        let mut value = self.value()?;
        if let Some(key) = offset {
            let mut group = entries.insert(&name, Value::NULL).and_then(Value::into_array).unwrap_or_default();
            if key.is_empty() {
                group.push(value);
            } else {
                group.insert(&key, value);
            }
            value = group.into();
        }
        entries.insert(&name, value);
        Ok(())
    }

    fn read(&mut self, keeps_sections: bool) -> Outcome<Array> {
        let (mut all, mut section) = (Array::new(), None);
        self.skip(b"\xEF\xBB\xBF");
        loop {
            self.rest = self.rest.trim_ascii_start();
            if self.rest.is_empty() {
                return Ok(all);
            } else if self.skip(b";") {
                self.until(b"\r\n");
            } else if self.skip(b"[") {
                let name = match self.until(b"]\r\n") {
                    [b'"', quoted @ .., b'"'] | [b'\'', quoted @ .., b'\''] | quoted => Str::new(quoted),
                };
                self.expect(b']')?;
                if keeps_sections {
                    all.insert(&*section.insert(name), Array::new());
                }
            } else if let Some(name) = &section {
                let mut entries = all.insert(name, Value::NULL).and_then(Value::into_array).unwrap_or_default();
                self.entry(&mut entries)?;
                all.insert(name, entries);
            } else {
                self.entry(&mut all)?;
            }
        }
    }
}

fn parse(vm: &mut Vm, text: &[u8], origin: &[u8], keeps_sections: bool, mode: i64) -> Result<Option<Array>> {
    if !(INI_SCANNER_NORMAL..=INI_SCANNER_TYPED).contains(&mode) {
        return argument_error!(
            vm,
            ValueError,
            3,
            "must be one of INI_SCANNER_NORMAL, INI_SCANNER_RAW, or INI_SCANNER_TYPED"
        );
    }
    let mut reader = Reader { vm, rest: text, mode };
    match reader.read(keeps_sections) {
        Ok(entries) => Ok(Some(entries)),
        Err(Failure::Thrown(throw)) => Err(throw),
        Err(Failure::Syntax(found)) => {
            let line = 1 + bytecount::count(&text[..text.len() - reader.rest.len()], b'\n');
            warning!(vm, "syntax error, unexpected {found} in {} on line {line}\n", Bytes(origin)).map(|()| None)
        }
    }
}

/// Takes the settings in the text of a `php.ini`, and says whether it is well formed.
pub fn load_configuration(vm: &mut Vm, path: &[u8], text: &[u8]) -> Result<bool> {
    let Some(entries) = parse(vm, text, path, false, INI_SCANNER_NORMAL)? else { return Ok(false) };
    for (name, value) in entries.iter() {
        if let (KeyRef::String(name), View::String(value)) = (name, value.view()) {
            vm.configure_value(name, value.clone())?;
        }
    }
    vm.configure_value(b"cfg_file_path", path.into()).map(|()| true)
}

#[builtin]
fn parse_ini_string(
    vm: &mut Vm,
    ini_string: &[u8],
    #[default(false)] process_sections: bool,
    #[default(INI_SCANNER_NORMAL)] scanner_mode: i64,
) -> Result<OrFalse<Array>> {
    parse(vm, ini_string, b"Unknown", process_sections, scanner_mode)
}

#[builtin]
fn parse_ini_file(
    vm: &mut Vm,
    filename: &[u8],
    #[default(false)] process_sections: bool,
    #[default(INI_SCANNER_NORMAL)] scanner_mode: i64,
) -> Result<OrFalse<Array>> {
    if filename.is_empty() {
        return argument_error!(vm, ValueError, 1, "must not be empty");
    }
    let text = file_get_contents(vm, filename, true, None, 0, None)?;
    text.map_or(Ok(None), |text| parse(vm, &text, filename, process_sections, scanner_mode))
}
