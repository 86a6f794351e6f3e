//! Functions, as compiled and as declared. Both last as long as the process, unless they are on a [`Lease`].

use std::cell::Cell;

use crate::heap::lasting;
use crate::unloading::Lease;
use crate::{Builtin, Class, Code, Modifiers, Object, Runtime, Str, Type, Value};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FunctionFlags: u16 {
        const RETURNS_REFERENCE = 1;
        const GENERATOR = 1 << 1;
        const CLOSURE = 1 << 2;
        const STRICT_TYPES = 1 << 3;
        /// Part of the engine, whether it is written in Rust or in PHP.
        const INTERNAL = 1 << 4;
        /// The top-level code of a file or an `eval`.
        const SCRIPT = 1 << 5;
        /// A constant expression, which traces do not show.
        const INITIALIZER = 1 << 6;
        const USES_THIS = 1 << 7;
        /// Has `#[Deprecated]`.
        const DEPRECATED = 1 << 8;
        /// Has `#[NoDiscard]`.
        const NO_DISCARD = 1 << 9;
        /// Either of which may have a call warn.
        const WARNING = Self::DEPRECATED.bits() | Self::NO_DISCARD.bits();
        /// An override that breaks the return type gets only a deprecation.
        const TENTATIVE_RETURN_TYPE = 1 << 10;
    }
}

/// What the compiler makes of a function. A trait's method or a closure yields a `Function` for each scope.
#[derive(Default)]
pub struct Prototype {
    /// With its namespace; `{closure:..}` for a closure, `$name::get` for a hook.
    pub name: Str,
    pub flags: FunctionFlags,
    /// A method always has a visibility here.
    pub modifiers: Modifiers,
    /// A variadic one is last.
    pub parameters: Vec<Parameter>,
    pub required_parameters: usize,
    pub return_type: Option<Type>,
    /// What a closure takes from its maker, by `use` or as an arrow function.
    pub captures: Vec<Capture>,
    /// The property that this is a hook of.
    pub hooked_property: Option<Str>,
    pub body: Body,
    pub attributes: Vec<Attribute>,
    pub doc_comment: Option<Str>,
    pub file: Str,
    pub start_line: u32,
    pub end_line: u32,
    pub lease: Option<&'static Lease>,
}

#[derive(Default)]
#[expect(
    clippy::large_enum_variant,
    reason = "nearly every body is code, and calls should reach it with no extra load"
)]
pub enum Body {
    #[default]
    Absent,
    Code(Code),
    Native(&'static Builtin),
}

#[derive(Default)]
pub struct Parameter {
    pub name: Str,
    pub declared_type: Option<Type>,
    pub default: Option<Initializer>,
    pub passing: Passing,
    pub variadic: bool,
    pub promoted: bool,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Passing {
    #[default]
    Value,
    Reference,
    /// By reference if the argument is a variable, as `array_multisort` and `extract` take theirs.
    PreferReference,
}

pub struct Capture {
    pub name: Str,
    pub by_reference: bool,
    /// An arrow function's, which is skipped without a warning if it is undefined.
    pub implicit: bool,
}

/// A constant expression.
#[derive(Clone)]
pub enum Initializer {
    Value(Value),
    /// Code that returns the value, and its source as reflection shows it.
    Code(&'static Prototype, Str),
}

#[derive(Clone)]
pub struct Attribute {
    pub name: Str,
    pub arguments: Vec<(Option<Str>, Initializer)>,
    pub line: u32,
}

impl Prototype {
    #[inline]
    pub fn is(&self, flags: FunctionFlags) -> bool {
        self.flags.intersects(flags)
    }

    #[inline]
    pub fn variadic(&self) -> Option<&Parameter> {
        self.parameters.last().filter(|parameter| parameter.variadic)
    }

    /// The parameter that takes the argument at a position.
    pub fn parameter_for(&self, position: usize) -> Option<&Parameter> {
        self.parameters.get(position).or(self.variadic())
    }

    pub fn passing(&self, position: usize) -> Passing {
        self.parameter_for(position).map_or(Passing::Value, |parameter| parameter.passing)
    }
}

/// A prototype in its scope, with caches, counters and static variables of its own.
#[repr(C)]
pub struct Function {
    pub runtime: Runtime,
    pub prototype: &'static Prototype,
    /// These two differ from the prototype's for a trait's method under `as`.
    pub name: Str,
    pub modifiers: Modifiers,
    pub scope: Option<&'static Class>,
    /// The method that this one overrides or implements, furthest up.
    pub overridden: Cell<Option<&'static Function>>,
    /// Its prototype's, or for a twin its callback's.
    pub(crate) lease: Option<&'static Lease>,
}

impl Function {
    /// Whether PHP compiles a direct call to it into an instruction, which has no frame and gives no variable.
    pub fn is_operator(&self) -> bool {
        const NAMES: [&str; 12] = [
            "strlen",
            "count",
            "sizeof",
            "array_key_exists",
            "get_class",
            "gettype",
            "intval",
            "floatval",
            "boolval",
            "strval",
            "is_null",
            "is_array",
        ];
        self.scope.is_none() && NAMES.iter().any(|name| self.name == **name)
    }

    pub fn new(prototype: &'static Prototype, scope: Option<&'static Class>) -> &'static Function {
        Function::aliased(prototype, scope, prototype.name.clone(), prototype.modifiers)
    }

    pub fn aliased(
        prototype: &'static Prototype,
        scope: Option<&'static Class>,
        name: Str,
        modifiers: Modifiers,
    ) -> &'static Function {
        Function::leased(prototype.lease, prototype, scope, name, modifiers)
    }

    pub(crate) fn leased(
        lease: Option<&'static Lease>,
        prototype: &'static Prototype,
        scope: Option<&'static Class>,
        name: Str,
        modifiers: Modifiers,
    ) -> &'static Function {
        let runtime = Runtime::new(prototype);
        let function = Function { runtime, prototype, name, modifiers, scope, overridden: Cell::new(None), lease };
        match lease {
            Some(lease) => lease.hold_function(function),
            None => lasting(function),
        }
    }

    pub fn is(&self, flags: FunctionFlags) -> bool {
        self.prototype.is(flags)
    }

    pub fn is_static(&self) -> bool {
        self.modifiers.has(Modifiers::STATIC)
    }

    /// `name` or `Class::name`, as in messages.
    pub fn qualified_name(&self) -> Str {
        match self.scope {
            Some(class) => Str::concatenate(&[class.display_name(), b"::", &self.name]),
            None => self.name.clone(),
        }
    }

    #[inline]
    pub fn accessor(&'static self) -> Accessor {
        Accessor {
            scope: self.scope,
            hooked_property: self.prototype.hooked_property.as_ref(),
            strict: self.is(FunctionFlags::STRICT_TYPES),
        }
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Function) -> bool {
        std::ptr::eq(self, other)
    }
}

/// What about the running code decides how it may use properties.
#[derive(Clone, Copy, Default)]
pub struct Accessor {
    pub scope: Option<&'static Class>,
    /// A hook reaches this property of `$this` without hooks.
    pub hooked_property: Option<&'static Str>,
    pub strict: bool,
}

/// Something resolved and ready to call.
#[derive(Clone)]
pub struct Callable {
    /// A function; a closure object; or the name of a method that `__call` or `__callStatic` will get.
    pub callee: Value,
    /// `$this`, the class that `static` means, or undefined.
    pub context: Value,
}

/// The slots of a closure object.
pub mod closure_slot {
    pub const FUNCTION: usize = 0;
    /// As `Callable::context`.
    pub const CONTEXT: usize = 1;
    /// The captured variables, then the static ones. One that has no value is undefined.
    pub const FIRST_CAPTURE: usize = 2;
}

impl Callable {
    pub fn function(function: &'static Function) -> Callable {
        Callable { callee: function.into(), context: Value::UNDEFINED }
    }

    pub fn method(function: &'static Function, object: &Object) -> Callable {
        let context = if function.is_static() { object.class().into() } else { object.into() };
        Callable { callee: function.into(), context }
    }

    pub fn static_method(function: &'static Function, class: &'static Class) -> Callable {
        Callable { callee: function.into(), context: class.into() }
    }

    #[inline]
    pub fn closure(closure: &Object) -> Callable {
        Callable { callee: closure.into(), context: closure.slot(closure_slot::CONTEXT) }
    }

    /// The function that will run, unless that is a magic method.
    #[inline]
    pub fn target(&self) -> Option<&'static Function> {
        match self.callee.as_object() {
            Some(closure) => closure.slot(closure_slot::FUNCTION).as_function(),
            None => self.callee.as_function(),
        }
    }
}
