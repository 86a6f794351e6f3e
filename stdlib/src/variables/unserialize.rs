//! `unserialize`.

use foldhash::HashSet;
use spoor_vm::operations::string_to_int;
use spoor_vm::prelude::*;
use spoor_vm::value::short_bytes::has_prefix;
use spoor_vm::{ClassFlags, Function, ObjectFlags, Throw};

use super::incomplete::Incomplete;
use super::restore;
use super::serialize::implements_serializable;

/// With no `Throw`, the text is malformed at `Reader::position`.
type Outcome<T> = std::result::Result<T, Option<Throw>>;

#[derive(Clone, Default)]
struct Options {
    /// In lower case.
    allowed_classes: Option<Vec<Str>>,
    /// Zero for no limit.
    most_depth: i64,
    depth: i64,
}

#[derive(Default)]
pub struct Session {
    options: Options,
    /// How many values have been read.
    count: usize,
    /// For each value up to the last that is more than null here: its reference, if it needs one; or else itself, if it
    /// is an object.
    numbered: Vec<Value>,
    /// The numbers that follow an `R:` anywhere in the text. Knowing them early, we never have to find a value again.
    referenced: HashSet<i64>,
    /// The calls of `__wakeup` and `__unserialize`, which wait until all objects are there.
    delayed: Vec<(Object, &'static Function, Option<Value>)>,
}

/// What a `Serializable::unserialize` that is running lends to its own calls of `unserialize`.
#[derive(Default)]
struct Lent(Option<Session>);

#[builtin]
fn unserialize(vm: &mut Vm, data: &[u8], #[default([])] options: &Array) -> Result<Value> {
    in_session(vm, data, options, |vm, session| {
        let (mut position, length) = (0, data.len());
        match session.read(vm, data, &mut position)? {
            Some(value) if position == length => Ok(value),
            Some(value) => {
                builtin_warning!(vm, "Extra data starting at offset {position} of {length} bytes").map(|()| value)
            }
            None if data.is_empty() => Ok(Value::FALSE),
            None => builtin_warning!(vm, "Error at offset {position} of {length} bytes").map(|()| Value::FALSE),
        }
    })
}

impl Session {
    /// The value at a position, which moves past it. Or else nothing, and the position is where the text is malformed.
    pub fn read(&mut self, vm: &mut Vm, text: &[u8], position: &mut usize) -> Result<Option<Value>> {
        let first = self.numbered.len();
        let recent_keys = if text.len() < SHORT_TEXT { Vec::new() } else { vec![None; RECENT_KEYS] };
        let mut reader = Reader { vm, text, position: *position, session: self, recent_keys };
        let outcome = reader.value();
        *position = reader.position;
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(Some(throw)) => Err(throw),
            Err(None) => {
                self.numbered.truncate(first);
                Ok(None)
            }
        }
    }
}

/// Has `read` take values from `data` that may refer to each other, and then wakes their objects.
pub fn in_session(
    vm: &mut Vm,
    data: &[u8],
    options: &Array,
    read: impl FnOnce(&mut Vm, &mut Session) -> Result<Value>,
) -> Result<Value> {
    let outer_options = vm.state::<Lent>().0.as_ref().map(|session| session.options.clone());
    let defaults = outer_options
        .clone()
        .unwrap_or_else(|| Options { most_depth: vm.settings.unserialize_max_depth, ..Options::default() });
    let options = read_options(vm, options, defaults)?;
    let mut session = Session::default();
    if let Some(lent) = vm.state::<Lent>().0.take() {
        session = lent;
    }
    session.options = options;
    let markers = memchr::memchr_iter(b'R', data).filter_map(|start| data[start + 1..].strip_prefix(b":"));
    markers.for_each(|digits| _ = session.referenced.insert(string_to_int(digits)));
    let result = read(vm, &mut session);
    match outer_options {
        Some(options) => {
            vm.state::<Lent>().0 = Some(Session { options, ..session });
            result
        }
        None => wake(vm, session, result),
    }
    .map(Value::into_dereferenced)
}

/// An object that has not woken gets no destructor call either.
fn wake(vm: &mut Vm, session: Session, mut result: Result<Value>) -> Result<Value> {
    drop(session.numbered);
    for (object, method, data) in session.delayed {
        result = result.and_then(|value| vm.call_method(method, &object, data.as_slice()).map(|_| value));
        if result.is_err() {
            object.set_flag(ObjectFlags::DESTRUCTIBLE, false);
        }
    }
    result
}

#[inline]
fn read_options(vm: &mut Vm, given: &Array, mut options: Options) -> Result<Options> {
    if given.is_empty() {
        return Ok(options);
    }
    if let Some(allowed) = given.get_named("allowed_classes") {
        let subject = "Option \"allowed_classes\" must be";
        let name = |name: Value| match name.view() {
            View::String(_) | View::Object(_) => Ok(vm.to_string(&name)?.lowercase()),
            _ => builtin_throw!(vm, TypeError, "{subject} an array of class names, {} given", name.value_name()),
        };
        options.allowed_classes = match allowed.view() {
            View::Bool(all) => (!all).then(Vec::new),
            View::Array(names) => Some(names.values().map(name).collect::<Result<_>>()?),
            _ => return builtin_throw!(vm, TypeError, "{subject} of type array|bool, {} given", allowed.value_name()),
        };
    }
    if let Some(depth) = given.get_named("max_depth") {
        (options.most_depth, options.depth) = match depth.as_int() {
            Some(depth @ 0..) => (depth, 0),
            Some(_) => {
                return builtin_throw!(vm, ValueError, "Option \"max_depth\" must be greater than or equal to 0");
            }
            None => {
                return builtin_throw!(
                    vm,
                    TypeError,
                    "Option \"max_depth\" must be of type int, {} given",
                    depth.value_name()
                );
            }
        };
    }
    Ok(options)
}

const RECENT_KEYS: usize = 32;
/// Too short to repeat many keys.
const SHORT_TEXT: usize = 256;

struct Reader<'a> {
    vm: &'a mut Vm,
    text: &'a [u8],
    position: usize,
    session: &'a mut Session,
    /// Records repeat their keys, which can then share one string and its hash.
    recent_keys: Vec<Option<Str>>,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    fn fail_at<T>(&mut self, position: usize) -> Outcome<T> {
        self.position = position;
        Err(None)
    }

    #[inline(always)]
    fn expect(&mut self, bytes: &[u8]) -> Outcome<()> {
        for byte in bytes {
            self.rest().first().filter(|&found| found == byte).ok_or(None)?;
            self.position += 1;
        }
        Ok(())
    }

    /// Reads a letter, a colon, an integer and `after`, or else stays where it is.
    #[inline(always)]
    fn head(&mut self, signs: &[u8], after: &[u8]) -> Outcome<i64> {
        let [_, b':', text @ ..] = self.rest() else { return Err(None) };
        let sign = usize::from(text.first().is_some_and(|byte| signs.iter().any(|sign| sign == byte)));
        let (mut end, mut magnitude) = (sign, 0u64);
        while let Some(digit @ b'0'..=b'9') = text.get(end) {
            (end, magnitude) = (end + 1, magnitude.saturating_mul(10).saturating_add((digit - b'0').into()));
        }
        if end == sign || text.get(end..end + after.len()) != Some(after) {
            return Err(None);
        }
        self.position += 2 + end + after.len();
        let (int, nearest) = match text[0] {
            b'-' => (0i64.checked_sub_unsigned(magnitude), i64::MIN),
            _ => (magnitude.try_into().ok(), i64::MAX),
        };
        if int.is_none() && after == b";" {
            builtin_warning!(self.vm, "Numerical result out of range")?;
        }
        Ok(int.unwrap_or(nearest))
    }

    /// Reads `x:3:"abc` and `after`.
    #[inline(always)]
    fn quoted(&mut self, after: &[u8]) -> Outcome<&'a [u8]> {
        let start = self.position;
        let length = self.head(b"+", b":\"")? as usize;
        let Some(text) = self.rest().get(..length) else { return self.fail_at(start + 2) };
        self.position += length;
        self.expect(after).map(|()| text)
    }

    fn value(&mut self) -> Outcome<Value> {
        let kind = self.rest().first().copied();
        if kind == Some(b'R') {
            return Some(self.earlier()?).filter(|value| value.as_reference().is_some()).ok_or(None);
        }
        let index = self.session.count;
        self.session.count += 1;
        let is_referenced =
            !self.session.referenced.is_empty() && self.session.referenced.contains(&(index as i64 + 1));
        if !is_referenced && !matches!(kind, Some(b'O' | b'C' | b'E' | b'r')) {
            return if kind == Some(b'a') { self.array(None) } else { self.scalar() };
        }
        let reference = is_referenced.then(|| Reference::new(Value::NULL));
        self.session.numbered.resize(index, Value::NULL);
        self.session.numbered.push(reference.as_ref().into());
        let value = match kind {
            Some(b'a') => self.array(reference.as_ref())?,
            Some(b'O' | b'C') => self.object(index)?.into(),
            Some(b'E') => self.case()?,
            Some(b'r') => self.earlier()?.into_dereferenced().into_object().ok_or(None)?.into(),
            _ => self.scalar()?,
        };
        self.remember(index, &value);
        Ok(reference.map_or(value, Value::from))
    }

    #[inline(always)]
    fn remember(&mut self, index: usize, value: &Value) {
        let Some(entry) = self.session.numbered.get_mut(index) else { return };
        match entry.as_reference() {
            Some(reference) => drop(reference.replace(value.clone())),
            None if value.as_object().is_some() => *entry = value.clone(),
            None => {}
        }
    }

    fn earlier(&mut self) -> Outcome<Value> {
        let number = self.head(b"+", b";")? as usize;
        self.session.numbered.get(number.wrapping_sub(1)).cloned().ok_or(None)
    }

    fn scalar(&mut self) -> Outcome<Value> {
        let (value, length) = match self.rest() {
            [b'i', ..] => return self.head(b"+-", b";").map(Value::from),
            [b's', ..] => return self.quoted(b"\";").map(Value::from),
            [b'S', ..] => return self.escaped_string(),
            [b'N', b';', ..] => (Value::NULL, 2),
            [b'b', b':', digit @ (b'0' | b'1'), b';', ..] => ((*digit == b'1').into(), 4),
            [b'd', b':', rest @ ..] => {
                let text = &rest[..rest.iter().position(|&byte| byte == b';').ok_or(None)?];
                let float = match text {
                    b"NAN" => f64::NAN,
                    b"INF" => f64::INFINITY,
                    b"-INF" => f64::NEG_INFINITY,
                    [.., b'0'..=b'9' | b'.'] => {
                        str::from_utf8(text).ok().and_then(|text| text.parse().ok()).ok_or(None)?
                    }
                    _ => return Err(None),
                };
                (float.into(), text.len() + 3)
            }
            [b'}', ..] => return Err(builtin_warning!(self.vm, "Unexpected end of serialized data").err()),
            _ => return Err(None),
        };
        self.position += length;
        Ok(value)
    }

    /// A string with `\xx` for some bytes.
    #[cold]
    fn escaped_string(&mut self) -> Outcome<Value> {
        let (start, mut string) = (self.position, Vec::new());
        let length = self.head(b"+", b":\"")? as usize;
        if length > self.rest().len() {
            return self.fail_at(start + 2);
        }
        let digit = |byte: &u8| char::from(*byte).to_digit(16);
        while string.len() < length {
            let (byte, size) = match self.rest() {
                [b'\\', high, low, ..] => (digit(high).zip(digit(low)).map(|(high, low)| (high << 4 | low) as u8), 3),
                rest => (rest.first().copied().filter(|&byte| byte != b'\\'), 1),
            };
            let Some(byte) = byte else { return self.fail_at(start) };
            string.push(byte);
            self.position += size;
        }
        self.expect(b"\";")?;
        builtin_deprecated!(self.vm, "Unserializing the 'S' format is deprecated")?;
        Ok(string.into())
    }

    #[inline(always)]
    fn key(&mut self) -> Outcome<Value> {
        match self.rest().first() {
            Some(b'i') => self.head(b"+-", b";").map(Value::from),
            Some(b's') => {
                let text = self.quoted(b"\";")?;
                let ends = text
                    .first()
                    .zip(text.last())
                    .map_or(0, |(&first, &last)| usize::from(first) * 7 + usize::from(last));
                let Some(recent) = self.recent_keys.get_mut((ends + 3 * text.len()) % RECENT_KEYS) else {
                    return Ok(text.into());
                };
                if !recent.as_ref().is_some_and(|known| known.len() == text.len() && has_prefix(known, text)) {
                    *recent = Some(Str::new(text));
                }
                Ok(recent.as_ref().into())
            }
            _ => Some(self.scalar()?).filter(|key| key.as_string().is_some()).ok_or(None),
        }
    }

    /// Reads pairs, whose keys are ints or strings, and the closing brace.
    fn members(&mut self, count: usize, mut add: impl FnMut(&mut Vm, Value, Value) -> Result<bool>) -> Outcome<()> {
        let Options { most_depth, depth, .. } = self.session.options;
        if count > 0 && most_depth > 0 && depth >= most_depth {
            let advice = "The depth limit can be changed using the max_depth unserialize() option or the unserialize_max_depth ini setting";
            return Err(builtin_warning!(self.vm, "Maximum depth of {most_depth} exceeded. {advice}").err());
        }
        self.vm.check_native_stack()?;
        self.session.options.depth += 1;
        for _ in 0..count {
            let key = self.key()?;
            let value = match self.rest().first() {
                Some(b'i') if self.session.referenced.is_empty() => {
                    self.session.count += 1;
                    self.head(b"+-", b";")?.into()
                }
                _ => self.value()?,
            };
            add(self.vm, key, value)?.then_some(()).ok_or(None)?;
        }
        self.session.options.depth -= 1;
        self.expect(b"}")
    }

    fn elements(&mut self, count: usize) -> Outcome<Value> {
        self.vm.reserve(0)?;
        let capacity = count.min(1 << 10);
        let mut array = if self.rest().starts_with(b"s") {
            Array::hash_with_capacity(capacity)
        } else {
            Array::with_capacity(capacity)
        };
        self.members(count, |_, key, value| {
            array.insert_inline(key.as_string().map_or(KeyRef::Int(key.as_int().unwrap_or(0)), KeyRef::from), value);
            Ok(true)
        })?;
        Ok(array.into())
    }

    fn array(&mut self, reference: Option<&Reference>) -> Outcome<Value> {
        let count = self.head(b"+", b":{")? as usize;
        if count > self.rest().len() {
            return Err(None);
        }
        // A typed property within may take the reference before the array is complete.
        reference.map(|reference| reference.replace(Array::new().into()));
        self.elements(count)
    }

    fn case(&mut self) -> Outcome<Value> {
        let start = self.position;
        let text = self.quoted(b"\";")?;
        let end = std::mem::replace(&mut self.position, start);
        let Some(colon) = memchr::memchr(b':', text) else {
            return Err(builtin_warning!(self.vm, "Invalid enum name '{}' (missing colon)", Bytes(text)).err());
        };
        let class = restore::find_enum(self.vm, &text[..colon])?.ok_or(None)?;
        self.position = end;
        restore::find_case(self.vm, class, &text[colon + 1..])?.ok_or(None)
    }

    fn object(&mut self, index: usize) -> Outcome<Object> {
        let (start, is_opaque) = (self.position, self.rest()[0] == b'C');
        let name = Str::new(self.quoted(b"\":")?);
        let is_legal = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | 0x80..);
        match name.first() {
            None | Some(0 | b'\\') => return self.fail_at(start + 2),
            _ if !name.iter().all(is_legal) => return self.fail_at(start),
            _ => {}
        }
        let is_allowed =
            self.session.options.allowed_classes.as_ref().is_none_or(|names| names.contains(&name.lowercase()));
        let class = if is_allowed { restore::find_class(self.vm, &name)? } else { None };
        if let Some(class) = class.filter(|class| class.is(ClassFlags::NOT_SERIALIZABLE)) {
            return Ok(throw!(self.vm, Exception, "Unserialization of '{class}' is not allowed")?);
        }
        let count = self.count(is_opaque)?;
        let is_serializable = class.is_some_and(implements_serializable);
        let method = |name: &[u8]| class.and_then(|class| class.method(name));
        if !is_opaque && is_serializable && method(b"__unserialize").is_none() {
            return Err(warning!(self.vm, "Erroneous data format for unserializing '{name}'").err());
        }
        let object = match class {
            Some(class) => self.vm.instantiate(class)?,
            None => Incomplete::object(self.vm, name),
        };
        self.remember(index, &Value::from(&object));
        if is_opaque {
            return self.opaque(&object, method(b"unserialize").filter(|_| is_serializable), count).map(|()| object);
        }
        let (waker, outcome) = match method(b"__unserialize") {
            Some(method) => (Some(method), self.elements(count).map(Some)),
            None => (method(b"__wakeup"), self.properties(&object, count).map(|()| None)),
        };
        if let Some(waker) = waker {
            let data = outcome.inspect_err(|_| object.set_flag(ObjectFlags::DESTRUCTIBLE, false))?;
            self.session.delayed.push((object.clone(), waker, data));
            return Ok(object);
        }
        outcome.map(|_| object)
    }

    /// The number of an object's properties or bytes, and the opening brace.
    fn count(&mut self, is_opaque: bool) -> Outcome<usize> {
        if self.rest().is_empty() && !is_opaque {
            warning!(self.vm, "Bad unserialize data")?;
            return self.fail_at(self.position - 2);
        }
        let sign = usize::from(matches!(self.rest(), [b'+' | b'-', ..]));
        let length = sign + self.rest()[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let count = string_to_int(&self.rest()[..length]) as usize;
        self.position += length;
        if !is_opaque && count > self.rest().len() {
            return Err(None);
        }
        self.expect(b":{")?;
        let present = self.rest().len();
        if is_opaque && count >= present {
            let count = count as i64;
            return Err(
                warning!(self.vm, "Insufficient data for unserializing - {count} required, {present} present").err()
            );
        }
        Ok(count)
    }

    fn properties(&mut self, object: &Object, count: usize) -> Outcome<()> {
        self.members(count, |vm, key, value| {
            vm.to_string(&key).and_then(|key| restore::set_property(vm, object, &key, value))
        })
    }

    fn opaque(&mut self, object: &Object, method: Option<&'static Function>, length: usize) -> Outcome<()> {
        let data = &self.rest()[..length];
        self.position += length;
        self.expect(b"}")?;
        let Some(method) = method else {
            return Ok(warning!(self.vm, "Class {} has no unserializer", object.class())?);
        };
        self.vm.state::<Lent>().0 = Some(std::mem::take(self.session));
        let outcome = self.vm.call_method(method, object, &[data.into()]);
        *self.session = self.vm.state::<Lent>().0.take().unwrap_or_default();
        Ok(outcome.map(drop)?)
    }
}
