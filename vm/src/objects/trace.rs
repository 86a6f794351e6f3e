//! Back traces, as arrays and as text.

use std::fmt::Write;

use spoor_syntax::ast::IncludeKind;

use super::case_slot;
use super::trampoline::is_trampoline;
use crate::bytecode::Opcode;
use crate::prelude::*;
use crate::value::array::Kind;
use crate::{Activation, Body, Class, ClassKind, Fiber, FunctionFlags, Native, Parameter, Purpose, Stack};

constants! { DEBUG_BACKTRACE_PROVIDE_OBJECT = 1, DEBUG_BACKTRACE_IGNORE_ARGS = 2 }

#[derive(Clone, Copy, Default)]
pub struct TraceOptions {
    pub objects: bool,
    pub arguments: bool,
    /// How many of the innermost frames to leave out.
    pub skip: usize,
    /// Zero for no limit.
    pub limit: usize,
}

const KEYS: [&str; 7] = ["file", "line", "function", "class", "object", "type", "args"];

/// A place in `KEYS`.
#[derive(Clone, Copy)]
enum Part {
    File,
    Line,
    Function,
    Class,
    Object,
    Type,
    Arguments,
}

/// The values of some of `KEYS`, which are added in that order, and a bit for each.
struct Entry {
    values: Array,
    parts: usize,
}

impl Entry {
    #[inline(always)]
    fn add(&mut self, part: Part, value: impl Into<Value>) {
        self.parts |= 1 << part as usize;
        self.values.push(value);
    }
}

/// Entries with the same keys share one table of them.
struct Templates {
    by_keys: [Option<Array>; 1 << KEYS.len()],
    arrow: Str,
    colons: Str,
    /// `SensitiveParameterValue`.
    wrapper: &'static Class,
}

impl Templates {
    fn new(wrapper: &'static Class) -> Templates {
        Templates { by_keys: [const { None }; _], arrow: "->".into(), colons: "::".into(), wrapper }
    }

    #[inline(always)]
    fn fill(&mut self, Entry { values, parts }: Entry) -> Array {
        values.keyed_like(self.by_keys[parts].get_or_insert_with(|| {
            let keys = KEYS.iter().enumerate().filter(|(part, _)| parts >> part & 1 != 0);
            keys.map(|(_, key)| (Str::intern(key), Value::NULL)).collect()
        }))
    }
}

fn inclusion_name(kind: Option<IncludeKind>) -> &'static str {
    match kind {
        Some(IncludeKind::Include) => "include",
        Some(IncludeKind::IncludeOnce) => "include_once",
        Some(IncludeKind::Require) => "require",
        Some(IncludeKind::RequireOnce) => "require_once",
        Some(IncludeKind::Eval) => "eval",
        None => "unknown",
    }
}

fn is_sensitive(parameter: &Parameter) -> bool {
    parameter.attributes.iter().any(|attribute| attribute.name.eq_ignore_ascii_case(b"SensitiveParameter"))
}

/// What a `SensitiveParameterValue` has for its Rust side: it shows nothing.
struct Concealed;

impl Native for Concealed {
    fn duplicate(&self, _: &mut Vm) -> Option<Box<dyn Native>> {
        Some(Box::new(Concealed))
    }

    fn properties(&self, _: &mut Vm, _: &Object, _: Purpose) -> Result<Option<Array>> {
        Ok(Some(Array::new()))
    }
}

#[builtin(name = "SensitiveParameterValue::__construct")]
fn conceal(this: &Object, value: &Value) {
    this.replace_slot(0, value.clone());
    this.attach(Box::new(Concealed));
}

/// Builds a trace's entries, innermost first.
struct Tracer {
    options: TraceOptions,
    templates: Box<Templates>,
    trace: Array,
}

impl Tracer {
    fn add_all<'vm>(&mut self, frames: impl Iterator<Item = Activation<'vm>>) {
        let frames = frames.filter(|&frame| !is_transparent(frame));
        let (mut frames, limit) = (frames.skip(self.options.skip).peekable(), self.options.limit);
        while let Some(frame) = frames.next().filter(|_| limit == 0 || self.trace.len() < limit) {
            let caller = frames.peek().copied();
            let (delegators, mut frame) = (frame.delegators(), frame);
            for outer in &delegators {
                self.add(frame, Some(outer.activation()));
                frame = outer.activation();
            }
            if !is_concealed(frame, caller) {
                self.add(frame, caller);
            }
            // An error handler, say, that an inclusion has called before any of the file has run.
            if let Some(caller) = caller.filter(|caller| caller.including().is_some())
                && !frame.function().is(FunctionFlags::SCRIPT)
            {
                let site = [(&caller.function().prototype.file).into(), caller.line().into()];
                let values = site.into_iter().chain([inclusion_name(caller.including()).into()]);
                self.trace.push(KEYS.into_iter().zip(values).collect::<Array>());
            }
        }
    }

    fn arguments(&self, frame: Activation<'_>) -> Array {
        let (arguments, prototype) = (frame.arguments(), frame.function().prototype);
        if !prototype.parameters.iter().any(is_sensitive) {
            return arguments;
        }
        arguments.with_values(arguments.entries().enumerate().map(|(position, (key, value))| {
            let parameter =
                if let KeyRef::Int(_) = key { prototype.parameter_for(position) } else { prototype.variadic() };
            if !parameter.is_some_and(is_sensitive) {
                return value;
            }
            let concealed = Object::new(self.templates.wrapper, &[Value::NULL]);
            conceal(&concealed, &value.into_dereferenced());
            concealed.into()
        }))
    }

    fn add(&mut self, frame: Activation<'_>, caller: Option<Activation<'_>>) {
        if self.options.limit > 0 && self.trace.len() >= self.options.limit {
            return;
        }
        let function = frame.function();
        let site = caller.filter(|caller| !caller.function().is(FunctionFlags::INTERNAL));
        let mut entry = Entry { values: Array::list_of(Kind::Mixed, KEYS.len()), parts: 0 };
        if let Some(site) = site {
            entry.add(Part::File, &site.function().prototype.file);
            entry.add(Part::Line, site.line());
        }
        if function.is(FunctionFlags::INITIALIZER) {
            let is_elsewhere = |site: Activation<'_>| {
                site.line() != frame.line() || site.function().prototype.file != function.prototype.file
            };
            if function.scope.is_none() || function.is(FunctionFlags::INTERNAL) || !site.is_some_and(is_elsewhere) {
                return;
            }
            entry.add(Part::Function, "[constant expression]");
        } else if function.is(FunctionFlags::SCRIPT) {
            let Some(kind) = site.map(Activation::including) else { return };
            let mut inclusion = self.templates.fill(entry);
            if kind != Some(IncludeKind::Eval) && !self.trace.is_empty() && self.options.arguments {
                inclusion.insert_named("args", Array::from_iter([Value::from(&function.prototype.file)]));
            }
            inclusion.insert_named("function", inclusion_name(kind));
            self.trace.push(inclusion);
            return;
        } else {
            entry.add(Part::Function, &function.name);
            let this = frame.this();
            if let Some(scope) = function.scope.or(this.as_ref().map(Object::class)) {
                let call_type = if this.is_some() { &self.templates.arrow } else { &self.templates.colons };
                entry.add(Part::Class, &scope.name);
                if let Some(this) = this.filter(|_| self.options.objects) {
                    entry.add(Part::Object, this);
                }
                entry.add(Part::Type, call_type);
            }
            if self.options.arguments {
                entry.add(Part::Arguments, self.arguments(frame));
            }
        }
        self.trace.push(self.templates.fill(entry));
    }
}

/// Whether PHP has no frame for it: a constant expression that only names a global constant, or a direct call to a
/// trampoline or to a builtin that is an instruction there.
#[inline]
pub(super) fn is_transparent(frame: Activation<'_>) -> bool {
    let function = frame.function();
    match function.code().map(|code| &code.ops[..]) {
        Some(_) if !function.is(FunctionFlags::INTERNAL | FunctionFlags::INITIALIZER) => false,
        _ if frame.is_element_handler() => true,
        Some([_enter, only, _return]) => function.is(FunctionFlags::INITIALIZER) && only.opcode == Opcode::Constant,
        Some(_) => false,
        None => {
            (is_trampoline(function) && frame.closure().is_none()) || frame.is_operator() || frame.is_generator_step()
        }
    }
}

/// The builtins that a builtin written in PHP calls are its own business.
fn is_concealed(frame: Activation<'_>, caller: Option<Activation<'_>>) -> bool {
    let is_embedded = |caller: Activation<'_>| {
        caller.function().is(FunctionFlags::INTERNAL) && matches!(caller.function().prototype.body, Body::Code(_))
    };
    frame.function().is(FunctionFlags::INTERNAL) && caller.is_some_and(is_embedded)
}

impl Vm {
    pub fn back_trace(&mut self, options: TraceOptions) -> Array {
        let fibers = self.running_fibers().to_vec();
        let resumers: Vec<_> = fibers.iter().rev().filter_map(|fiber| Fiber::of(fiber).idle_stack()).collect();
        let mut tracer = self.tracer(options);
        tracer.add_all(self.frames().chain(resumers.iter().flat_map(|stack| stack.frames())));
        self.finish_trace(tracer)
    }

    /// The calls in progress on a suspended fiber's stack.
    pub fn back_trace_of(&mut self, stack: &Stack, options: TraceOptions) -> Array {
        let mut tracer = self.tracer(options);
        tracer.add_all(stack.frames());
        self.finish_trace(tracer)
    }

    fn tracer(&mut self, options: TraceOptions) -> Tracer {
        let kept = self.state::<Option<Box<Templates>>>().take();
        let templates = kept.unwrap_or_else(|| Box::new(Templates::new(self.builtin_class("SensitiveParameterValue"))));
        Tracer { options, templates, trace: Array::list_of(Kind::Mixed, 6) }
    }

    fn finish_trace(&mut self, tracer: Tracer) -> Array {
        *self.state() = Some(tracer.templates);
        tracer.trace
    }

    /// As `getTraceAsString`, which ends with a line for `{main}`.
    pub fn format_trace(&mut self, trace: &Array, with_main: bool) -> Result<Str> {
        let mut text = Str::default();
        let mut number = 0;
        for (key, entry) in trace.iter() {
            let Some(entry) = entry.as_array() else {
                warning!(self, "Expected array for frame {key}")?;
                continue;
            };
            text.append(format!("#{number} ").as_bytes());
            self.append_trace_site(&mut text, entry)?;
            self.append_trace_call(&mut text, entry)?;
            number += 1;
        }
        if with_main {
            text.append(format!("#{number} {{main}}").as_bytes());
        }
        Ok(text)
    }

    fn append_trace_site(&mut self, text: &mut Str, entry: &Array) -> Result {
        match entry.get_named("file").map(Value::into_string) {
            None => text.append(b"[internal function]: "),
            Some(None) => {
                warning!(self, "File name is not a string")?;
                text.append(b"[unknown file]: ");
            }
            Some(Some(file)) => {
                let line = entry.get_named("line").map_or(Some(0), |line| line.as_int());
                if line.is_none() {
                    warning!(self, "Line is not an int")?;
                }
                text.append(&Str::message(format_args!("{file}({}): ", line.unwrap_or(0))));
            }
        }
        Ok(())
    }

    fn append_trace_call(&mut self, text: &mut Str, entry: &Array) -> Result {
        for key in ["class", "type", "function"] {
            match entry.get_named(key).map(Value::into_string) {
                None => {}
                Some(Some(part)) => text.append(part.split(|&byte| byte == 0).next().unwrap_or_default()),
                Some(None) => {
                    warning!(self, "Value for {key} is not a string")?;
                    text.append(b"[unknown]");
                }
            }
        }
        text.push(b'(');
        let arguments = entry.get_named("args").map(Value::into_array);
        if let Some(None) = arguments {
            warning!(self, "args element is not an array")?;
        }
        for (position, (key, value)) in arguments.iter().flatten().flat_map(Array::iter).enumerate() {
            text.append(if position > 0 { b", " } else { b"" });
            if let KeyRef::String(name) = key {
                text.append(name);
                text.append(b": ");
            }
            self.append_trace_argument(text, &value);
        }
        text.append(b")\n");
        Ok(())
    }

    pub(super) fn append_trace_argument(&self, text: &mut Str, value: &Value) {
        match value.view() {
            View::Null | View::Reference(_) => text.append(b"NULL"),
            View::Bool(bool) => text.append(if bool { b"true" } else { b"false" }),
            View::Int(int) => text.append_int(int),
            View::Float(float) => {
                let digits = Str::from_float(float, self.settings.precision);
                text.append(&digits);
                if float.is_finite() && !digits.contains(&b'.') {
                    text.append(b".0");
                }
            }
            View::String(string) => {
                let shown = string.len().min(self.settings.int("zend.exception_string_param_max_len") as usize);
                text.push(b'\'');
                string[..shown].iter().for_each(|&byte| append_escaped(text, byte));
                text.append(if shown < string.len() { b"...'" } else { b"'" });
            }
            View::Array(_) => text.append(b"Array"),
            View::Resource(resource) => text.append(format!("Resource id #{}", resource.id()).as_bytes()),
            View::Object(case) if case.class().kind == ClassKind::Enum => {
                let name = case.slot(case_slot::NAME).into_string().unwrap_or_default();
                text.append(&Str::concatenate(&[&case.class().name, b"::", &name]));
            }
            View::Object(object) => text.append(&Str::concatenate(&[b"Object(", object.class().display_name(), b")"])),
        }
    }
}

fn append_escaped(text: &mut Str, byte: u8) {
    match b"\n\r\t\x0c\x0b\\\x1b".iter().position(|&special| special == byte) {
        Some(index) => text.append(&[b'\\', b"nrtfv\\e"[index]]),
        None if matches!(byte, b' '..=b'~') => text.push(byte),
        None => write!(text, "\\x{byte:02X}").unwrap_or_default(),
    }
}

fn requested_trace(vm: &mut Vm, options: i64, limit: i64) -> Array {
    let Ok(limit) = usize::try_from(limit) else { return Array::new() };
    let (objects, arguments) =
        (options & DEBUG_BACKTRACE_PROVIDE_OBJECT != 0, options & DEBUG_BACKTRACE_IGNORE_ARGS == 0);
    vm.back_trace(TraceOptions { objects, arguments, skip: 1, limit })
}

#[builtin]
fn debug_backtrace(
    vm: &mut Vm,
    #[default(DEBUG_BACKTRACE_PROVIDE_OBJECT)] options: i64,
    #[default(0)] limit: i64,
) -> Array {
    requested_trace(vm, options, limit)
}

#[builtin]
fn debug_print_backtrace(vm: &mut Vm, #[default(0)] options: i64, #[default(0)] limit: i64) -> Result {
    let trace = requested_trace(vm, options, limit);
    let text = vm.format_trace(&trace, false)?;
    vm.echo(&text)
}
