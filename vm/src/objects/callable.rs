//! Values that name something to call: strings, pairs and objects.

use super::visibility::visibility_name;
use crate::{Array, Bytes, Callable, Class, ClassFlags, Modifiers, Object, Result, Str, Value, View, Vm};

/// A callable, or the reason why the value is none.
type Verdict<T = Callable> = Result<std::result::Result<T, Str>>;

macro_rules! reject {
    ($($message:tt)+) => { Ok(Err(Str::message(format_args!($($message)+)))) };
}

/// Where a callback's method is sought, and what it is called on.
struct Receiver {
    class: &'static Class,
    static_class: &'static Class,
    object: Option<Object>,
    /// The class was named, so a private method of the calling scope does not take precedence.
    is_named: bool,
}

impl Receiver {
    fn of(object: &Object) -> Receiver {
        Receiver { class: object.class(), static_class: object.class(), object: Some(object.clone()), is_named: false }
    }
}

/// The parts of `Class::method`.
fn split_qualified(name: &[u8]) -> Option<(&[u8], Str)> {
    let colon = name.iter().rposition(|&byte| byte == b':')?;
    Some((name[..colon].strip_suffix(b":")?, Str::new(&name[colon + 1..])))
}

fn invocation(object: &Object) -> Option<Callable> {
    if object.class().is(ClassFlags::CLOSURE) {
        return Some(Callable::closure(object));
    }
    object.class().members().magic.invoke.map(|method| Callable::method(method, object))
}

impl Vm {
    /// `$value(..)`, with the errors of the call syntax.
    pub fn resolve_callee(&mut self, value: &Value) -> Result<Callable> {
        match value.view() {
            View::Object(object) => invocation(object)
                .map_or_else(|| throw!(self, Error, "Object of type {} is not callable", object.class()), Ok),
            View::String(name) => match split_qualified(name) {
                Some((class, method)) => self.resolve_static_callee(class, &method),
                None => match self.recall_function(name) {
                    Some(function) => Ok(Callable::function(function)),
                    None => throw!(self, Error, "Call to undefined function {name}()"),
                },
            },
            View::Array(pair) => self.resolve_pair_callee(pair),
            _ => throw!(self, Error, "Value of type {} is not callable", value.type_name()),
        }
    }

    fn resolve_static_callee(&mut self, class: &[u8], method: &Str) -> Result<Callable> {
        self.unless_speculating()?;
        let class = self.require_class(class)?;
        let this = self.user_frame().and_then(|frame| frame.this());
        let overloaded = class.overloaded_static_call(method, this.as_ref());
        if overloaded.is_some_and(|call| call.context.as_object().is_some())
            && class.method(&method.lowercase()).is_none()
        {
            return throw!(self, Error, "Non-static method {class}::{method}() cannot be called statically");
        }
        let resolved = self.resolve_static_method(class, method, self.accessor().scope, None)?;
        Ok(resolved.callable)
    }

    fn resolve_pair_callee(&mut self, pair: &Array) -> Result<Callable> {
        self.unless_speculating()?;
        if pair.len() != 2 {
            return throw!(self, Error, "Array callback must have exactly two elements");
        }
        let (Some(receiver), Some(method)) = (pair.get(0), pair.get(1)) else {
            return throw!(self, Error, "Array callback has to contain indices 0 and 1");
        };
        match (receiver.view(), method.as_string()) {
            (View::String(class), Some(method)) => self.resolve_static_callee(class, method),
            (View::Object(object), Some(method)) => {
                Ok(self.resolve_method(object, method, self.accessor().scope)?.callable)
            }
            (View::String(_) | View::Object(_), None) => {
                throw!(self, Error, "Second array member is not a valid method")
            }
            _ => throw!(self, Error, "First array member is not a valid class name or object"),
        }
    }

    /// As `is_callable` sees it from the innermost user frame. The inner error is the reason, as in "must be a valid
    /// callback, …".
    pub fn resolve_callback(&mut self, value: &Value) -> Verdict {
        match value.view() {
            View::Object(object) => {
                invocation(object).map_or_else(|| reject!("no array or string given"), |callable| Ok(Ok(callable)))
            }
            View::String(name) => match self.recall_function(name) {
                Some(function) => Ok(Ok(Callable::function(function))),
                None if split_qualified(name).is_some() => self.resolve_method_callback(None, name),
                None => reject!("function \"{name}\" not found or invalid function name"),
            },
            View::Array(pair) if pair.len() == 2 => {
                let (Some(receiver), Some(method)) = (pair.get(0), pair.get(1)) else {
                    return reject!("array callback has to contain indices 0 and 1");
                };
                self.unless_speculating()?;
                let (receiver, method) = match (receiver.view(), method.as_string()) {
                    (View::Object(object), Some(method)) => (Ok(Receiver::of(object)), method),
                    (View::String(class), Some(method)) => (self.name_receiver(class, None)?, method),
                    (View::Object(_) | View::String(_), None) => {
                        return reject!("second array member is not a valid method");
                    }
                    _ => return reject!("first array member is not a valid class name or object"),
                };
                match receiver {
                    Ok(receiver) => self.resolve_method_callback(Some(receiver), method),
                    Err(reason) => Ok(Err(reason)),
                }
            }
            View::Array(_) => reject!("array callback must have exactly two members"),
            _ => reject!("no array or string given"),
        }
    }

    /// `outer` is the first member of a pair whose second has the form `Class::method`.
    fn name_receiver(&mut self, name: &[u8], outer: Option<&Receiver>) -> Verdict<Receiver> {
        let frame = self.user_frame();
        let (this, static_class) = (frame.and_then(|frame| frame.this()), frame.and_then(|frame| frame.static_class()));
        let scope = outer.map(|outer| outer.class).or(self.accessor().scope);
        let object = outer.and_then(|outer| outer.object.clone());
        let keyword = ["self", "parent", "static"].into_iter().find(|word| name.eq_ignore_ascii_case(word.as_bytes()));
        let Some(keyword) = keyword else {
            let Some(class) = self.load_class(name)? else { return reject!("class \"{}\" not found", Bytes(name)) };
            let scope = self.accessor().scope.filter(|scope| scope.is_a(class));
            let object = object.or(this.filter(|this| scope.is_some_and(|scope| this.class().is_a(scope))));
            let static_class = object.as_ref().map_or(class, Object::class);
            return Ok(Ok(Receiver { class, static_class, object, is_named: true }));
        };
        let class = match (keyword, if keyword == "static" { static_class } else { scope }) {
            (_, None) => return reject!("cannot access \"{keyword}\" when no class scope is active"),
            ("parent", Some(Class { parent: None, .. })) => {
                return reject!("cannot access \"parent\" when current class scope has no parent");
            }
            ("parent", Some(&Class { parent: Some(class), .. })) | (_, Some(class)) => class,
        };
        if outer.is_none() {
            deprecated!(self, "Use of \"{keyword}\" in callables is deprecated")?;
        }
        let static_class = static_class.filter(|called| called.is_a(class)).unwrap_or(class);
        Ok(Ok(Receiver { class, static_class, object: object.or(this), is_named: keyword != "self" }))
    }

    fn resolve_method_callback(&mut self, outer: Option<Receiver>, name: &Str) -> Verdict {
        self.unless_speculating()?;
        let (class, method) = match (split_qualified(name), &outer) {
            (None, Some(receiver)) => return self.find_callback_method(receiver, name),
            (None | Some(([], _)), _) => return reject!("invalid function name"),
            (Some(parts), _) => parts,
        };
        let receiver = match self.name_receiver(class, outer.as_ref())? {
            Ok(receiver) => receiver,
            Err(reason) => return Ok(Err(reason)),
        };
        if let Some(Receiver { class: outer, .. }) = outer {
            if !outer.is_a(receiver.class) {
                return reject!("class {outer} is not a subclass of {}", receiver.class);
            }
            deprecated!(self, "Callables of the form [\"{outer}\", \"{name}\"] are deprecated")?;
        }
        self.find_callback_method(&receiver, &method)
    }

    fn find_callback_method(&mut self, receiver: &Receiver, name: &Str) -> Verdict {
        let Receiver { class, static_class, object, is_named } = receiver;
        let (scope, lowercase) = (self.accessor().scope, name.lowercase());
        if let Some(closure) = object.as_ref().filter(|_| class.is(ClassFlags::CLOSURE) && lowercase == *"__invoke") {
            return Ok(Ok(Callable::closure(closure)));
        }
        let found = if *is_named { class.method(&lowercase) } else { class.method_from(&lowercase, scope) };
        if found.is_none_or(|method| !method.is_visible_from(scope)) {
            let this = object.clone().or_else(|| self.user_frame()?.this());
            if (object.is_none() || *is_named || class.members().magic.call.is_some())
                && let Some(mut callable) = class.overloaded_static_call(name, this.as_ref())
            {
                if callable.context.as_class().is_some_and(|class| class != *static_class) {
                    callable.callee = self.trampoline(name, &callable.context).into();
                    callable.context = (*static_class).into();
                }
                return Ok(Ok(callable));
            }
        }
        let Some(method) = found else { return reject!("class {class} does not have a method \"{name}\"") };
        if method.modifiers.has(Modifiers::ABSTRACT) {
            return reject!("cannot call abstract method {class}::{}()", method.name);
        }
        let callable = match object {
            Some(object) => Callable::method(method, object),
            None if method.is_static() => Callable::static_method(method, static_class),
            None => return reject!("non-static method {class}::{name}() cannot be called statically"),
        };
        if !method.is_visible_from(scope) {
            return reject!("cannot access {} method {class}::{name}()", visibility_name(method.modifiers));
        }
        Ok(Ok(callable))
    }
}
