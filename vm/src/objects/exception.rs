//! Making and throwing exceptions, and the methods of `Exception` and `Error`.

use std::collections::HashSet;

use super::TraceOptions;
use crate::prelude::*;
use crate::{Abrupt, Accessor, ClassFlags, ClassKind, Fetch, FunctionFlags, Tag, Throw};

classes!("exceptions.php": "Throwable", "Exception", "ErrorException", "Error", "CompileError", "ParseError",
    "TypeError", "ArgumentCountError", "ValueError", "ArithmeticError", "DivisionByZeroError", "UnhandledMatchError",
    "AssertionError", "RequestParseBodyException", "LogicException",
    "BadFunctionCallException", "BadMethodCallException", "DomainException", "InvalidArgumentException",
    "LengthException", "OutOfRangeException", "RuntimeException", "OutOfBoundsException", "OverflowException",
    "RangeException", "UnderflowException", "UnexpectedValueException");

/// The slots of every throwable.
pub mod exception_slot {
    pub const MESSAGE: usize = 0;
    /// What `__toString` last returned.
    pub const STRING: usize = 1;
    pub const CODE: usize = 2;
    pub const FILE: usize = 3;
    pub const LINE: usize = 4;
    pub const TRACE: usize = 5;
    pub const PREVIOUS: usize = 6;
    /// Only in an `ErrorException`.
    pub const SEVERITY: usize = 7;
}

use exception_slot::*;

fn previous_of(exception: &Object) -> Option<Object> {
    exception.slot(PREVIOUS).into_dereferenced().into_object()
}

/// The exception and those before it. Reflection can tie the chain in a loop.
fn chain_of(exception: &Object) -> Vec<Object> {
    let mut seen = HashSet::new();
    std::iter::successors(Some(exception.clone()), previous_of).take_while(|link| seen.insert(link.id())).collect()
}

impl Vm {
    /// Makes and throws an exception of a builtin class. Does nothing when speculating.
    #[cold]
    pub fn throw(&mut self, class: &str, message: Str) -> Throw {
        self.throw_with_code(class, message, 0)
    }

    #[cold]
    pub fn throw_with_code(&mut self, class: &str, message: Str, code: i64) -> Throw {
        match self.new_exception(class, message) {
            Ok(exception) => {
                exception.replace_slot(CODE, code.into());
                self.abort(Abrupt::Exception(exception))
            }
            Err(throw) => throw,
        }
    }

    pub fn new_exception(&mut self, class: &str, message: Str) -> Result<Object> {
        self.unless_speculating()?;
        let class = self.builtin_class(class);
        let exception = self.instantiate(class)?;
        exception.replace_slot(MESSAGE, message.into());
        Ok(exception)
    }

    pub(super) fn record_origin(&mut self, exception: &Object) {
        let mut users = self.frames().filter(|frame| !frame.function().is(FunctionFlags::INTERNAL));
        let site = users.next().filter(|&frame| super::trace::is_transparent(frame)).and_then(|_| users.next());
        drop(users);
        let (file, line) =
            site.map_or_else(|| self.location(), |site| (site.function().prototype.file.clone(), site.line()));
        let file = if line == 0 && self.user_frame().is_none() { "[no active file]".into() } else { file };
        let options = TraceOptions { arguments: !self.settings.exception_ignore_args, ..TraceOptions::default() };
        exception.replace_slot(FILE, file.into());
        exception.replace_slot(LINE, line.into());
        exception.replace_slot(TRACE, self.back_trace(options).into());
    }

    /// Hangs `previous` at the end of `exception`'s chain, unless the two chains already meet.
    pub fn chain_exception(&mut self, exception: &Object, previous: Object) {
        // A chain that is longer than there are objects is a loop.
        let end_of = |start: &Object| {
            std::iter::successors(Some(start.clone()), previous_of).take(Object::population() as usize).last()
        };
        let Some(last) = end_of(exception) else { return };
        if previous_of(&last).is_none() && end_of(&previous).as_ref() != Some(&last) {
            last.replace_slot(PREVIOUS, previous.into());
        }
    }

    /// The `UnhandledMatchError` for a subject.
    pub fn throw_unhandled_match(&mut self, subject: &Value) -> Throw {
        let is_case = subject.as_object().is_some_and(|object| object.class().kind == ClassKind::Enum);
        let is_shown = is_case || !matches!(subject.tag(), Tag::Array | Tag::Object | Tag::Resource);
        let hides_strings =
            subject.tag() == Tag::String && self.settings.int("zend.exception_string_param_max_len") == 0;
        let mut message = Str::from("Unhandled match case ");
        if is_shown && !hides_strings && !self.settings.exception_ignore_args {
            self.append_trace_argument(&mut message, subject);
        } else {
            message = Str::concatenate(&[&message, b"of type ", &subject.type_name()]);
        }
        self.throw("UnhandledMatchError", message)
    }
}

/// The name and the scope by which the base class reaches a slot, if a subclass has made that less than plain.
#[inline(always)]
fn overridden_field(exception: &Object, slot: usize) -> Option<(&'static Str, Accessor)> {
    let is_plain = !exception.class().is(ClassFlags::HAS_HOOKS)
        && !matches!(exception.slot_tag(slot), Tag::Undefined | Tag::Reference);
    let property = (!is_plain).then(|| exception.class().members().slots[slot])?;
    Some((&property.name, Accessor { scope: Some(property.first_class), ..Accessor::default() }))
}

fn field(vm: &mut Vm, exception: &Object, slot: usize, fetch: Fetch) -> Result<Value> {
    match overridden_field(exception, slot) {
        Some((name, accessor)) => vm.read_property(exception, name, accessor, fetch),
        None => Ok(exception.slot(slot)),
    }
}

fn text_field(vm: &mut Vm, exception: &Object, slot: usize) -> Result<Str> {
    let value = field(vm, exception, slot, Fetch::Read)?;
    vm.to_string(&value)
}

fn set_field(vm: &mut Vm, exception: &Object, slot: usize, value: Option<impl Into<Value>>) -> Result {
    let Some(value) = value.map(Into::into) else { return Ok(()) };
    match overridden_field(exception, slot) {
        Some((name, accessor)) => {
            vm.unless_speculating().and_then(|()| vm.write_property(exception, name, value, accessor))?
        }
        None => exception.replace_slot(slot, value),
    };
    Ok(())
}

#[builtin(leaf, name = "Exception::__construct", alias = "Error::__construct")]
fn construct(
    vm: &mut Vm,
    this: &Object,
    #[optional] message: Option<&Str>,
    #[default(0)] code: i64,
    #[php("?Throwable")] previous: Option<&Object>,
) -> Result {
    set_field(vm, this, MESSAGE, message)?;
    set_field(vm, this, CODE, Some(code).filter(|&code| code != 0))?;
    set_field(vm, this, PREVIOUS, previous)
}

#[builtin(name = "ErrorException::__construct")]
fn construct_error_exception(
    vm: &mut Vm,
    this: &Object,
    #[optional] message: Option<&Str>,
    #[default(0)] code: i64,
    #[default(1)] severity: i64,
    filename: Option<&Str>,
    line: Option<i64>,
    #[php("?Throwable")] previous: Option<&Object>,
) -> Result {
    construct(vm, this, message, code, previous)?;
    set_field(vm, this, SEVERITY, Some(severity))?;
    set_field(vm, this, FILE, filename)?;
    set_field(vm, this, LINE, line.or(filename.and(Some(0))))
}

/// The two properties with no declared type may have been unserialized as anything.
#[builtin(name = "Exception::__wakeup", alias = "Error::__wakeup")]
fn wake_up(this: &Object) {
    for (slot, tag) in [(MESSAGE, Tag::String), (CODE, Tag::Int)] {
        let value = this.slot(slot).into_dereferenced();
        if !value.is_null() && value.tag() != tag {
            this.replace_slot(slot, Value::UNSET);
        }
    }
}

#[builtin(leaf, name = "Exception::getMessage", alias = "Error::getMessage")]
fn get_message(vm: &mut Vm, this: &Object) -> Result<Str> {
    text_field(vm, this, MESSAGE)
}

#[builtin(leaf, name = "Exception::getCode", alias = "Error::getCode")]
fn get_code(vm: &mut Vm, this: &Object) -> Result<Value> {
    field(vm, this, CODE, Fetch::Read)
}

#[builtin(leaf, name = "Exception::getFile", alias = "Error::getFile")]
fn get_file(vm: &mut Vm, this: &Object) -> Result<Str> {
    text_field(vm, this, FILE)
}

#[builtin(leaf, name = "Exception::getLine", alias = "Error::getLine")]
fn get_line(vm: &mut Vm, this: &Object) -> Result<i64> {
    let line = field(vm, this, LINE, Fetch::Read)?;
    vm.to_int(&line)
}

#[builtin(name = "Exception::getTrace", alias = "Error::getTrace")]
fn get_trace(vm: &mut Vm, this: &Object) -> Result<Array> {
    Ok(field(vm, this, TRACE, Fetch::Read)?.into_array().unwrap_or_default())
}

#[builtin(leaf, name = "Exception::getPrevious", alias = "Error::getPrevious")]
fn get_previous(vm: &mut Vm, this: &Object) -> Result<Value> {
    field(vm, this, PREVIOUS, Fetch::Quiet)
}

#[builtin(name = "Exception::getTraceAsString", alias = "Error::getTraceAsString")]
fn get_trace_as_string(vm: &mut Vm, this: &Object) -> Result<Str> {
    let trace = get_trace(vm, this)?;
    vm.format_trace(&trace, true)
}

/// Tells the whole chain, from the first cause on.
#[builtin(name = "Exception::__toString", alias = "Error::__toString")]
fn to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
    let mut text = Str::default();
    for exception in chain_of(this).iter().rev() {
        let class = exception.class();
        let mut message = get_message(vm, exception)?;
        let (file, line) = (get_file(vm, exception)?, get_line(vm, exception)?);
        let trace = get_trace_as_string(vm, exception)?;
        if (class.name == *"TypeError" || class.name == *"ArgumentCountError")
            && message.windows(12).any(|window| window == b", called in ")
        {
            message.append(b" and defined");
        }
        let lead = if text.is_empty() { "" } else { "\n\nNext " };
        let colon = if message.is_empty() { "" } else { ": " };
        text.append(&Str::message(format_args!(
            "{lead}{class}{colon}{message} in {file}:{line}\nStack trace:\n{trace}"
        )));
    }
    set_field(vm, this, STRING, Some(&text))?;
    Ok(text)
}
