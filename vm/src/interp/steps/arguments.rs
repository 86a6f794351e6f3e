//! Arguments that take more than putting in a row: named, spread, by reference, or bound for a magic method.

use smallvec::SmallVec;

use super::preparation::function_of;
use super::{A, B, C, Step};
use crate::bytecode::{CALLEE_SLOT, FIRST_LOCAL};
use crate::interp::Frame;
use crate::interp::frame::NAMED_ARGUMENTS;
use crate::{
    Array, Callable, ClassFlags, Function, FunctionFlags, KeyRef, Passing, Reference, Result, Str, Value, View, Vm,
};

/// A call with each argument in its parameter's place.
pub(in crate::interp) struct ArrangedCall {
    pub callable: Callable,
    pub function: &'static Function,
    positional: SmallVec<[Value; 6]>,
    /// Those that only a variadic parameter can take.
    named: Option<Array>,
}

impl ArrangedCall {
    pub fn slots(&self) -> usize {
        self.positional.len() + 1
    }

    /// Moves the arguments into a frame that has room, and returns what its link should say of them.
    pub fn fill(self, frame: Frame) -> u64 {
        let count = self.positional.len() as u32;
        (FIRST_LOCAL..).zip(self.positional).for_each(|(slot, argument)| frame.put(slot, argument));
        let Some(named) = self.named else { return count.into() };
        frame.put(FIRST_LOCAL + count, named);
        u64::from(count) | NAMED_ARGUMENTS
    }
}

/// The `__call` or `__callStatic` that a callable stands for, if it is a mere name.
pub(super) fn magic_method(Callable { callee, context }: &Callable) -> Option<&'static Function> {
    callee.as_string()?;
    match context.as_object() {
        Some(object) => object.class().members().magic.call,
        None => context.as_class()?.members().magic.call_static,
    }
}

/// Says of the argument at a position whether it is a call's result. Rust's calls have no such judge.
pub(super) type IsResult<'a> = Option<&'a dyn Fn(usize) -> bool>;
/// The same, of one argument.
type Verdict<'a> = Option<&'a dyn Fn() -> bool>;

impl Vm {
    pub(in crate::interp) fn arrange_call(
        &mut self,
        callable: Callable,
        arguments: Array,
        is_result: IsResult<'_>,
    ) -> Result<ArrangedCall> {
        let Some(function) = callable.target() else { return self.arrange_magic_call(callable, &arguments) };
        let mut call = ArrangedCall { callable, function, positional: SmallVec::new(), named: None };
        let mut has_named = false;
        for position in arguments.positions() {
            let argument = Value::clone(&arguments.peek(position));
            let is_result = is_result.map(|judge| move || judge(position));
            let is_result = is_result.as_ref().map(|judge| judge as &dyn Fn() -> bool);
            match arguments.key_at(position) {
                KeyRef::Int(_) if has_named => {
                    return throw!(self, Error, "Cannot use positional argument after named argument");
                }
                KeyRef::Int(_) => {
                    call.positional.push(self.adapt(function, call.positional.len(), argument, is_result)?)
                }
                KeyRef::String(name) => {
                    has_named = true;
                    self.place_named(&mut call, name, argument, is_result)?;
                }
            }
        }
        let required = &call.positional[..call.positional.len().min(function.prototype.required_parameters)];
        if let Some(position) = required.iter().position(Value::is_undefined) {
            let (name, parameter) = (function.qualified_name(), &function.prototype.parameters[position].name);
            return throw!(self, ArgumentCountError, "{name}(): Argument #{} (${parameter}) not passed", position + 1);
        }
        if function.is(FunctionFlags::DEPRECATED) {
            self.report_deprecated_function(function)?;
        }
        Ok(call)
    }

    fn place_named(&mut self, call: &mut ArrangedCall, name: &Str, argument: Value, is_result: Verdict<'_>) -> Result {
        let function = call.function;
        match function.position_of(name) {
            Some(position) if call.positional.get(position).is_some_and(|earlier| !earlier.is_undefined()) => {
                return throw!(self, Error, "Named parameter ${name} overwrites previous argument");
            }
            Some(position) => {
                call.positional.resize(call.positional.len().max(position + 1), Value::UNDEFINED);
                call.positional[position] = self.adapt(function, position, argument, is_result)?;
            }
            None if function.prototype.variadic().is_none() => {
                return throw!(self, Error, "Unknown named parameter ${name}");
            }
            None => {
                let argument = self.adapt(function, function.fixed_parameters() as usize, argument, is_result)?;
                call.named.get_or_insert_default().insert(KeyRef::String(name), argument);
            }
        }
        Ok(())
    }

    /// Makes an argument a reference or a value, as its parameter wants it.
    fn adapt(
        &mut self,
        function: &Function,
        position: usize,
        argument: Value,
        is_result: Verdict<'_>,
    ) -> Result<Value> {
        match function.prototype.passing(position) {
            Passing::Value => return Ok(argument.into_dereferenced()),
            Passing::Reference if argument.as_reference().is_none() => {}
            Passing::Reference | Passing::PreferReference => return Ok(argument),
        }
        let parameter = function.prototype.parameters.get(position).filter(|parameter| !parameter.variadic);
        let label = parameter.map(|parameter| format!(" (${})", parameter.name)).unwrap_or_default();
        let subject = format!("{}(): Argument #{}{label}", function.qualified_name(), position + 1);
        match is_result.map(|is_result| is_result()) {
            None => warning!(self, "{subject} must be passed by reference, value given")?,
            Some(true) => notice!(self, "Only variables should be passed by reference")?,
            Some(false) => return throw!(self, Error, "{subject} could not be passed by reference"),
        }
        Ok(Reference::new(argument).into())
    }

    fn arrange_magic_call(&mut self, callable: Callable, arguments: &Array) -> Result<ArrangedCall> {
        let Some(function) = magic_method(&callable) else { return throw!(self, Error, "Value not callable") };
        let Callable { callee: name, context } = callable;
        let mut packed = Array::with_capacity(arguments.len());
        arguments.iter().for_each(|(key, argument)| packed.merge(key, argument));
        self.arrange_call(
            Callable { callee: function.into(), context },
            [name, packed.into()].into_iter().collect(),
            None,
        )
    }
}

impl Step<'_> {
    pub(super) fn add_argument(&mut self) -> Result {
        let (mut argument, name) = (self.read_or_share(B)?, self.raw(C));
        let function = self.frame.get(self.ip.slot(A) - FIRST_LOCAL + CALLEE_SLOT);
        let which = self.next_argument(name.as_string());
        if argument.as_reference().is_none()
            && function_of(function).is_some_and(|function| function.passing_of(&which) == Passing::Reference)
            && self.code().is_call_result(self.function().index_of(self.ip), self.ip.slot(B))
        {
            notice!(self.vm, "Only variables should be passed by reference")?;
            argument.make_reference();
        }
        self.gather(name.as_string(), argument)
    }

    /// The name of an argument that is being added, or else its position.
    fn next_argument(&mut self, name: Option<&Str>) -> Value {
        name.map_or_else(|| self.build(|arguments| arguments.len()).into(), Value::from)
    }

    fn gather(&mut self, name: Option<&Str>, argument: Value) -> Result {
        let is_named = |key: KeyRef<'_>| matches!(key, KeyRef::String(_));
        match name {
            Some(name) if self.build(|arguments| arguments.contains(KeyRef::String(name))) => {
                throw!(self.vm, Error, "Named parameter ${name} overwrites previous argument")
            }
            Some(name) => {
                self.build(|arguments| arguments.insert(KeyRef::String(name), argument));
                Ok(())
            }
            None if self.build(|arguments| arguments.keys().next_back().is_some_and(is_named)) => {
                throw!(self.vm, Error, "Cannot use positional argument after named argument during unpacking")
            }
            None => self.append_element(argument),
        }
    }

    /// Whether the argument that comes next, or the one of this name, goes by reference.
    fn gathers_reference(&mut self, function: Option<&Function>, name: Option<&Str>) -> bool {
        let Some(function) = function.filter(|function| function.runtime.by_reference != 0) else { return false };
        function.passing_of(&self.next_argument(name)) != Passing::Value
    }

    pub(super) fn spread_arguments(&mut self) -> Result {
        let (function, source) = (self.prepared_function(C), self.read(B)?);
        let (frame, ip) = (self.frame, self.ip);
        let is_by_value = function.is_none_or(|function| function.runtime.by_reference == 0);
        match source.view() {
            // The list itself will do, if it comes first.
            View::Array(list)
                if is_by_value
                    && self.build(|arguments| arguments.is_empty())
                    && list.is_plain_list()
                    && list.is_row() =>
            {
                frame.replace(ip.slot(A), list.into());
                Ok(())
            }
            View::Array(array) if is_by_value && self.build(|arguments| arguments.spread(array)) => Ok(()),
            View::Array(array) => array.iter().try_for_each(|(key, argument)| {
                let name = if let KeyRef::String(name) = key { Some(name) } else { None };
                let argument = if self.gathers_reference(function, name) {
                    self.share_element(key, argument).into()
                } else {
                    argument
                };
                self.gather(name, argument)
            }),
            View::Object(object) if object.class().is(ClassFlags::TRAVERSABLE) => {
                self.vm.iterate(&source, &mut |vm, key, mut argument| {
                    let name = match key.view() {
                        View::String(name) => {
                            Some(name).filter(|name| crate::value::array::canonical_int(name).is_none())
                        }
                        View::Int(_) => None,
                        _ => return throw!(vm, Error, "Keys must be of type int|string during argument unpacking"),
                    };
                    let mut step = Step { vm, frame, ip };
                    if let Some(function) = function.filter(|_| step.gathers_reference(function, name)) {
                        let named = name.and_then(|name| function.position_of(name));
                        let position = named.unwrap_or_else(|| step.build(|arguments| arguments.len()));
                        let (number, callee) = (position + 1, function.qualified_name());
                        let how = "by unpacking a Traversable, passing by-value instead";
                        warning!(step.vm, "Cannot pass by-reference argument {number} of {callee}() {how}")?;
                        argument.make_reference();
                    }
                    step.gather(name, argument).map(|()| true)
                })
            }
            _ => self.refuse_spread(&source),
        }
    }

    /// A reference to an element of the array that is being spread, in its variable if it has one.
    fn share_element(&mut self, key: KeyRef<'_>, value: Value) -> Reference {
        let share = |variable: &mut Value| Some(variable.as_array_mut()?.entry(key).make_reference());
        let shared = (self.ip.kind(B) == super::kind::LOCAL).then(|| {
            self.frame.modify(self.ip.slot(B), |variable| match variable.as_reference() {
                Some(reference) => reference.modify(share),
                None => share(variable),
            })
        });
        shared.flatten().unwrap_or_else(|| Reference::new(value))
    }
}
