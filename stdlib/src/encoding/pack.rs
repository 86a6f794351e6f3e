//! [`pack`](https://www.php.net/manual/en/function.pack.php) and `unpack`. Both of our CPUs are little-endian.

use spoor_vm::prelude::*;

use super::hex;

#[derive(Clone, Copy)]
enum Kind {
    Signed,
    Unsigned,
    Float,
}

/// A number of a fixed size.
#[derive(Clone, Copy)]
struct Field {
    kind: Kind,
    size: usize,
    big_endian: bool,
}

impl Field {
    fn of(code: u8) -> Option<Field> {
        let (kind, size) = match code {
            b'c' => (Kind::Signed, 1),
            b'C' => (Kind::Unsigned, 1),
            b's' => (Kind::Signed, 2),
            b'S' | b'n' | b'v' => (Kind::Unsigned, 2),
            b'i' | b'l' => (Kind::Signed, 4),
            b'I' | b'L' | b'N' | b'V' => (Kind::Unsigned, 4),
            b'q' | b'Q' | b'J' | b'P' => (Kind::Signed, 8),
            b'f' | b'g' | b'G' => (Kind::Float, 4),
            b'd' | b'e' | b'E' => (Kind::Float, 8),
            _ => return None,
        };
        Some(Field { kind, size, big_endian: matches!(code, b'n' | b'N' | b'J' | b'G' | b'E') })
    }

    fn spare_bits(self) -> usize {
        64 - 8 * self.size
    }

    fn write(self, vm: &mut Vm, output: &mut Str, value: &Value) -> Result {
        let bits = match (self.kind, self.size) {
            (Kind::Float, 4) => (vm.to_float(value)? as f32).to_bits().into(),
            (Kind::Float, _) => vm.to_float(value)?.to_bits(),
            _ => vm.to_int(value)? as u64,
        };
        let bits = if self.big_endian { bits.swap_bytes() >> self.spare_bits() } else { bits };
        output.append(&bits.to_le_bytes()[..self.size]);
        Ok(())
    }

    #[inline]
    fn read(self, bytes: &[u8]) -> Value {
        let bits = match *bytes {
            [byte] => byte.into(),
            _ => bytes.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        };
        let bits = if self.big_endian { bits } else { bits.swap_bytes() >> self.spare_bits() };
        match (self.kind, self.size) {
            (Kind::Float, 4) => f64::from(f32::from_bits(bits as u32)).into(),
            (Kind::Float, _) => f64::from_bits(bits).into(),
            (Kind::Signed, _) => ((bits as i64) << self.spare_bits() >> self.spare_bits()).into(),
            (Kind::Unsigned, _) => (bits as i64).into(),
        }
    }
}

/// Reads the count after a code. `*` gives none.
fn read_count(format: &mut &[u8]) -> Option<usize> {
    if let Some(rest) = format.strip_prefix(b"*") {
        *format = rest;
        return None;
    }
    let digits;
    (digits, *format) = format.split_at(format.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let count =
        digits.iter().fold(0_usize, |count, digit| count.saturating_mul(10).saturating_add((digit - b'0').into()));
    Some(if digits.is_empty() { 1 } else { count })
}

/// The count for a code that moves the position.
fn distance(vm: &mut Vm, code: u8, count: Option<usize>) -> Result<usize> {
    count.map_or_else(|| builtin_warning!(vm, "Type {}: '*' ignored", char::from(code)).and(Ok(1)), Ok)
}

fn pack_nibbles(vm: &mut Vm, output: &mut Str, code: char, digits: &[u8], count: usize) -> Result {
    if count > digits.len() {
        builtin_warning!(vm, "Type {code}: not enough characters in string")?;
    }
    for pair in digits[..count.min(digits.len())].chunks(2) {
        let mut byte = 0;
        for (&digit, shift) in pair.iter().zip(if code == 'H' { [4, 0] } else { [0, 4] }) {
            match hex::digit_value(digit) {
                Some(nibble) => byte |= nibble << shift,
                None => builtin_warning!(vm, "Type {code}: illegal hex digit {}", Bytes(&[digit]))?,
            }
        }
        output.push(byte);
    }
    Ok(())
}

fn resize(vm: &mut Vm, output: &mut Str, length: usize, filler: u8) -> Result {
    vm.reserve(length.saturating_sub(output.len()))?;
    output.resize(length, filler);
    Ok(())
}

#[builtin(leaf)]
fn pack(vm: &mut Vm, mut format: &[u8], mut values: &[Value]) -> Result<Str> {
    let mut output = Str::with_capacity(values.len() * 4);
    while let Some(&code) = format.split_off_first() {
        let (count, letter, start) = (read_count(&mut format), char::from(code), output.len());
        match code {
            b'a' | b'A' | b'Z' | b'h' | b'H' => {
                let Some(value) = values.split_off_first() else {
                    return throw!(vm, ValueError, "Type {letter}: not enough arguments");
                };
                let (string, terminator) = (vm.to_string(value)?, usize::from(code == b'Z'));
                let count = count.unwrap_or(string.len() + terminator);
                if matches!(code, b'h' | b'H') {
                    pack_nibbles(vm, &mut output, letter, &string, count)?;
                } else {
                    output.append(&string[..string.len().min(count.saturating_sub(terminator))]);
                    resize(vm, &mut output, start.saturating_add(count), if code == b'A' { b' ' } else { 0 })?;
                }
            }
            b'x' | b'X' | b'@' => {
                let count = distance(vm, code, count)?;
                if code == b'X' && count > start {
                    builtin_warning!(vm, "Type X: outside of string")?;
                }
                let length = match code {
                    b'x' => start.saturating_add(count),
                    b'X' => start.saturating_sub(count),
                    _ => count,
                };
                resize(vm, &mut output, length, 0)?;
            }
            _ => {
                let Some(field) = Field::of(code) else {
                    return throw!(vm, ValueError, "Type {}: unknown format code", Bytes(&[code]));
                };
                let Some(taken) = values.split_off(..count.unwrap_or(values.len())) else {
                    return throw!(vm, ValueError, "Type {letter}: too few arguments");
                };
                taken.iter().try_for_each(|value| field.write(vm, &mut output, value))?;
            }
        }
    }
    if !values.is_empty() {
        builtin_warning!(vm, "{} arguments unused", values.len())?;
    }
    Ok(output)
}

struct Unpacker<'a> {
    data: &'a [u8],
    position: usize,
    fields: Array,
}

impl<'a> Unpacker<'a> {
    fn left(&self) -> usize {
        self.data.len() - self.position
    }

    /// Like the methods below, it gives nothing after a warning that ends the unpacking.
    #[inline]
    fn take(&mut self, vm: &mut Vm, code: u8, size: usize) -> Result<Option<&'a [u8]>> {
        let left = self.left();
        if size > left {
            let (code, verb) = (char::from(code), if left == 1 { "was" } else { "were" });
            builtin_warning!(
                vm,
                "Type {code}: not enough input values, need {size} values but only {left} {verb} provided"
            )?;
            return Ok(None);
        }
        self.position += size;
        Ok(Some(&self.data[self.position - size..self.position]))
    }

    /// A field that repeats, or has no name, gets a number.
    #[inline]
    fn store(&mut self, name: &[u8], number: Option<usize>, value: Value) {
        if name.is_empty() && number.is_some_and(|number| self.fields.next_key() == Some(number as i64)) {
            self.fields.push(value);
        } else if name.is_empty() {
            self.fields.insert(number.unwrap_or(1) as i64, value);
        } else {
            let mut key = Str::new(name);
            number.inspect(|&number| key.append_int(number as i64));
            self.fields.insert(&key, value);
        }
    }

    fn text(&mut self, vm: &mut Vm, code: u8, count: Option<usize>) -> Result<Option<Value>> {
        let is_hex = matches!(code, b'h' | b'H');
        let size = count.map_or(self.left(), |count| if is_hex { count.div_ceil(2) } else { count });
        let start = self.position;
        let bytes = self.take(vm, code, size)?;
        if is_hex && count.is_none() {
            // In PHP `h*` ends one byte before it began.
            self.position = start.saturating_sub(1);
        }
        Ok(bytes.map(|bytes| match code {
            b'a' => bytes.into(),
            b'A' => {
                bytes[..bytes.iter().rposition(|byte| !b"\0 \t\r\n".contains(byte)).map_or(0, |last| last + 1)].into()
            }
            b'Z' => bytes[..memchr::memchr(0, bytes).unwrap_or(size)].into(),
            _ => {
                let mut digits = hex::encode(bytes);
                if code == b'h' {
                    digits.bytes_mut().chunks_mut(2).for_each(<[u8]>::reverse);
                }
                digits.resize(count.unwrap_or(digits.len()), 0);
                digits.into()
            }
        }))
    }

    fn field(&mut self, vm: &mut Vm, code: u8, count: Option<usize>, name: &[u8]) -> Result<Option<()>> {
        match code {
            _ if count > Some(i32::MAX as usize) => {
                return builtin_warning!(vm, "Type {}: integer overflow", Bytes(&[code])).and(Ok(None));
            }
            b'a' | b'A' | b'Z' | b'h' | b'H' => {
                return Ok(self.text(vm, code, count)?.map(|text| self.store(name, None, text)));
            }
            b'x' => {
                for _ in 0..count.unwrap_or(self.left()) {
                    let Some(_) = self.take(vm, code, 1)? else { return Ok(None) };
                }
            }
            b'X' => self.position = self.position.saturating_sub(distance(vm, code, count)?),
            // In PHP `@0` does nothing.
            b'@' => match count.filter(|&count| count <= self.data.len()) {
                Some(0) => {}
                Some(position) => self.position = position,
                None => {
                    builtin_warning!(vm, "Type @: outside of string")?;
                    self.position = if count.is_none() { 0 } else { self.position };
                }
            },
            _ => {
                let Some(field) = Field::of(code) else {
                    return throw!(vm, ValueError, "Invalid format type {}", Bytes(&[code]));
                };
                vm.reserve(count.unwrap_or(usize::MAX).min(self.left() / field.size) * size_of::<i64>())?;
                for number in 1..=count.unwrap_or(self.left() / field.size) {
                    let Some(bytes) = self.take(vm, code, field.size)? else { return Ok(None) };
                    self.store(name, (count != Some(1)).then_some(number), field.read(bytes));
                }
            }
        }
        Ok(Some(()))
    }
}

#[builtin(leaf)]
fn unpack(vm: &mut Vm, mut format: &[u8], string: &[u8], #[default(0)] offset: i64) -> Result<OrFalse<Array>> {
    const LONGEST_NAME: usize = 200;
    let Some(data) = string.get(offset as usize..) else {
        return argument_error!(vm, ValueError, 3, "must be contained in argument #2 ($data)");
    };
    let mut unpacker = Unpacker { data, position: 0, fields: Array::new() };
    while let Some(&code) = format.split_off_first() {
        let count = read_count(&mut format);
        let name = format.split(|&byte| byte == b'/').next().unwrap_or_default();
        format = format.get(name.len() + 1..).unwrap_or_default();
        let Some(()) = unpacker.field(vm, code, count, &name[..name.len().min(LONGEST_NAME)])? else { return Ok(None) };
    }
    Ok(Some(unpacker.fields))
}
