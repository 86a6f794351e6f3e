//! Comma-separated values, in PHP's dialect: it has an escape character, which stays in the field.

use spoor_vm::prelude::*;

use super::stream::Stream;
use crate::ctype::is_space;

#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    pub enclosure: u8,
    pub escape: Option<u8>,
}

/// Splits off the line break that ends a line.
fn split_ending(line: &[u8]) -> (&[u8], &[u8]) {
    let length = match line {
        [.., b'\r', b'\n'] => 2,
        [.., b'\r' | b'\n'] => 1,
        _ => 0,
    };
    line.split_at(line.len() - length)
}

impl Dialect {
    pub const DEFAULT: Dialect = Dialect { separator: b',', enclosure: b'"', escape: Some(b'\\') };

    /// Checks three arguments in a row, of which the first has this number.
    pub fn from_arguments(
        vm: &mut Vm,
        first: usize,
        separator: &[u8],
        enclosure: &[u8],
        escape: Option<&[u8]>,
    ) -> Result<Dialect> {
        let &[separator] = separator else {
            return argument_error!(vm, ValueError, first, "must be a single character");
        };
        let &[enclosure] = enclosure else {
            return argument_error!(vm, ValueError, first + 1, "must be a single character");
        };
        let escape = match escape {
            Some([_, _, ..]) => {
                return argument_error!(vm, ValueError, first + 2, "must be empty or a single character");
            }
            Some(escape) => escape.first().copied(),
            None => {
                builtin_deprecated!(vm, "the $escape parameter must be provided as its default value will change")?;
                Dialect::DEFAULT.escape
            }
        };
        Ok(Dialect { separator, enclosure, escape })
    }

    /// The fields of a record that starts with a line. An enclosed field may go on in the stream's next lines.
    pub fn parse(self, vm: &mut Vm, mut line: Str, stream: Option<&Stream>) -> Result<Array> {
        let (mut fields, mut position) = (Array::new(), 0);
        if split_ending(&line).0.is_empty() {
            fields.push(Value::NULL);
            return Ok(fields);
        }
        loop {
            let rest = &split_ending(&line).0[position..];
            let blanks = rest.iter().take_while(|byte| **byte != self.separator && is_space(byte)).count();
            let mut enclosed = None;
            if rest.get(blanks) == Some(&self.enclosure) {
                position += blanks + 1;
                let field = enclosed.insert(Str::default());
                position = loop {
                    let (text, ending) = split_ending(&line);
                    if let Some(length) = self.read_enclosed(&text[position..], field) {
                        break position + length;
                    }
                    field.append(ending);
                    match stream.map(|stream| stream.read_line(vm, usize::MAX)).transpose()?.flatten() {
                        Some(next) => (line, position) = (next, 0),
                        None => break text.len(),
                    }
                };
            }
            let rest = &split_ending(&line).0[position..];
            let separator = memchr::memchr(self.separator, rest);
            let plain = &rest[..separator.unwrap_or(rest.len())];
            fields.push(match enclosed {
                Some(mut field) => {
                    field.append(plain);
                    field
                }
                None => Str::new(split_ending(plain).0),
            });
            let Some(separator) = separator else { return Ok(fields) };
            position += separator + 1;
        }
    }

    /// Adds to a field what comes before its closing enclosure, and gives the length up to and with that.
    fn read_enclosed(self, text: &[u8], field: &mut Str) -> Option<usize> {
        let mut start = 0;
        while let Some(offset) = memchr::memchr2(self.enclosure, self.escape.unwrap_or(self.enclosure), &text[start..])
        {
            let special = start + offset;
            let after_pair = text.len().min(special + 2);
            match (text[special] == self.enclosure, text.get(special + 1) == Some(&self.enclosure)) {
                (false, _) => field.append(&text[start..after_pair]),
                (true, true) => field.append(&text[start..=special]),
                (true, false) => {
                    field.append(&text[start..special]);
                    return Some(special + 1);
                }
            }
            start = after_pair;
        }
        field.append(&text[start..]);
        None
    }

    pub fn format(self, vm: &mut Vm, fields: &Array, ending: &[u8]) -> Result<Str> {
        let mut line = Str::with_capacity(fields.len() * 16);
        let is_special = |&byte: &u8| {
            [self.separator, self.enclosure, b'\n', b'\r', b'\t', b' '].contains(&byte) || Some(byte) == self.escape
        };
        for (index, field) in fields.values().enumerate() {
            if index > 0 {
                line.push(self.separator);
            }
            let field = vm.to_string(&field)?;
            if !field.iter().any(is_special) {
                line.append(&field);
                continue;
            }
            line.push(self.enclosure);
            let mut is_escaped = false;
            for &byte in field.iter() {
                if byte == self.enclosure && !is_escaped && Some(byte) != self.escape {
                    line.push(byte);
                }
                is_escaped = Some(byte) == self.escape;
                line.push(byte);
            }
            line.push(self.enclosure);
        }
        line.append(ending);
        Ok(line)
    }
}

#[builtin]
fn str_getcsv(
    vm: &mut Vm,
    string: &Str,
    #[default(",")] separator: &[u8],
    #[default("\"")] enclosure: &[u8],
    #[optional] escape: Option<&[u8]>,
) -> Result<Array> {
    Dialect::from_arguments(vm, 2, separator, enclosure, escape)?.parse(vm, string.clone(), None)
}

#[builtin]
fn fgetcsv(
    vm: &mut Vm,
    stream: &Resource,
    length: Option<i64>,
    #[default(",")] separator: &[u8],
    #[default("\"")] enclosure: &[u8],
    #[optional] escape: Option<&[u8]>,
) -> Result<OrFalse<Array>> {
    let stream = Stream::argument(vm, 1, stream)?;
    let dialect = Dialect::from_arguments(vm, 3, separator, enclosure, escape)?;
    let limit = match length {
        None | Some(0) => usize::MAX,
        Some(length) if (1..i64::MAX).contains(&length) => length as usize,
        _ => return argument_error!(vm, ValueError, 2, "must be between 0 and {}", i64::MAX - 1),
    };
    stream.read_line(vm, limit)?.map(|line| dialect.parse(vm, line, Some(&stream))).transpose()
}

#[builtin]
fn fputcsv(
    vm: &mut Vm,
    stream: &Resource,
    fields: &Array,
    #[default(",")] separator: &[u8],
    #[default("\"")] enclosure: &[u8],
    #[optional] escape: Option<&[u8]>,
    #[default("\n")] eol: &[u8],
) -> Result<OrFalse<usize>> {
    let stream = Stream::argument(vm, 1, stream)?;
    let line = Dialect::from_arguments(vm, 3, separator, enclosure, escape)?.format(vm, fields, eol)?;
    stream.write(vm, &line)
}
