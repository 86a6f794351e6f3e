//! The interpreter and the body compiler.
use crate::*;

pub struct Machine {
    pub speculating: bool,
}
impl Machine {
    pub(crate) fn new() -> Machine {
        Machine { speculating: false }
    }
}
pub struct Code {
    pub static_names: Vec<Str>,
}
pub struct Runtime;
impl Runtime {
    pub(crate) fn new(prototype: &'static Prototype) -> Runtime {
        Runtime
    }
}

impl Function {
    /// The static variables of a function that is no closure: undefined until first reached, then references.
    pub fn static_variables(&self) -> Vec<(Str, Value)> {
        unimplemented!()
    }
}

/// A call in progress, builtins' included. It borrows the VM.
#[derive(Clone, Copy)]
pub struct Activation<'vm>(&'vm Vm);
impl Activation<'_> {
    pub fn function(self) -> &'static Function {
        unimplemented!()
    }
    /// The line being run; zero in a builtin.
    pub fn line(self) -> u32 {
        unimplemented!()
    }
    pub fn this(self) -> Option<Object> {
        unimplemented!()
    }
    pub fn static_class(self) -> Option<&'static Class> {
        unimplemented!()
    }
    pub fn closure(self) -> Option<Object> {
        unimplemented!()
    }
    pub fn argument_count(self) -> usize {
        unimplemented!()
    }
    /// Current values, as `func_get_args` gives them, then any extra named ones.
    pub fn arguments(self) -> Array {
        unimplemented!()
    }
    /// The kind of inclusion that this frame is running right now, if it is.
    pub fn including(self) -> Option<spoor_syntax::ast::IncludeKind> {
        unimplemented!()
    }
}

/// The variables of the nearest user frame, or the global ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variables {
    Local,
    Global,
}

/// A VM stack and the frames on it, while they are not running. A fiber has one.
pub struct Stack;
impl Stack {
    pub fn new() -> Stack {
        unimplemented!()
    }
}

impl Vm {
    /// Innermost first. A builtin's own frame is the first.
    pub fn frames(&self) -> impl Iterator<Item = Activation<'_>> {
        std::iter::empty()
    }
    /// The innermost frame that is not `INTERNAL`.
    pub fn user_frame(&self) -> Option<Activation<'_>> {
        unimplemented!()
    }
    /// The innermost frame's `$this`, `static` and closure: for builtin methods.
    pub fn this(&self) -> Option<Object> {
        unimplemented!()
    }
    pub fn static_class(&self) -> Option<&'static Class> {
        unimplemented!()
    }
    /// That of the innermost user frame.
    pub fn accessor(&self) -> Accessor {
        unimplemented!()
    }
    /// The file and line to blame: what is being compiled or linked, or else the innermost user frame.
    pub fn location(&self) -> (Str, u32) {
        unimplemented!()
    }
    /// Overrides `location` until it is set back. Calls into PHP code suspend the override.
    pub fn replace_location(&mut self, location: Option<(Str, u32)>) -> Option<(Str, u32)> {
        unimplemented!()
    }
    /// Whether the code that called the innermost frame has `strict_types`; false if a builtin called it.
    pub fn caller_is_strict(&self) -> bool {
        unimplemented!()
    }
    /// Whether the innermost frame was called by value, as `$f()` or as a callback, which `compact` and its like refuse.
    pub fn is_dynamic_call(&self) -> bool {
        unimplemented!()
    }
    /// The named arguments that the running variadic builtin has no parameters for. A builtin that does not take them gets an error when it returns.
    pub fn take_named_arguments(&mut self) -> Option<Array> {
        unimplemented!()
    }

    /// The result is never a reference. An argument for a by-reference parameter should be one, or PHP's warning is given.
    pub fn call(&mut self, callable: &Callable, arguments: &[Value]) -> Result<Value> {
        unimplemented!()
    }
    /// The same, but the result of a function that returns by reference stays a reference.
    pub fn call_for_reference(&mut self, callable: &Callable, arguments: &[Value]) -> Result<Value> {
        unimplemented!()
    }
    /// With string keys as named arguments.
    pub fn call_with_array(&mut self, callable: &Callable, arguments: &Array) -> Result<Value> {
        unimplemented!()
    }
    pub fn call_method(&mut self, function: &'static Function, object: &Object, arguments: &[Value]) -> Result<Value> {
        unimplemented!()
    }
    pub fn evaluate(&mut self, initializer: &Initializer, scope: Option<&'static Class>) -> Result<Value> {
        unimplemented!()
    }
    /// Runs a compiled file with the variables, `$this` and scope of the innermost user frame, or as the main script.
    pub fn run_script(&mut self, script: &'static Prototype) -> Result<Value> {
        unimplemented!()
    }
    /// Runs waiting destructors, and whatever else the interrupt flag stands for.
    pub fn poll(&mut self) -> Result {
        unimplemented!()
    }
    /// Fails with PHP's error when the native stack is nearly used up. Call it in recursion that input drives.
    pub fn check_native_stack(&mut self) -> Result {
        unimplemented!()
    }
    /// Runs `main` on a native stack that is large, and that `check_native_stack` knows.
    pub fn on_large_stack<T>(&mut self, main: impl FnOnce(&mut Vm) -> T) -> T {
        unimplemented!()
    }

    /// As stored, so perhaps a reference; undefined if there is none.
    pub fn variable(&mut self, variables: Variables, name: &Str) -> Value {
        unimplemented!()
    }
    /// Replaces what is stored, not writing through a reference. Undefined unsets it.
    pub fn replace_variable(&mut self, variables: Variables, name: &Str, value: Value) -> Value {
        unimplemented!()
    }
    /// Makes the variable a reference, and defines it if need be.
    pub fn variable_reference(&mut self, variables: Variables, name: &Str) -> Reference {
        unimplemented!()
    }
    /// In order of definition.
    pub fn variable_names(&mut self, variables: Variables) -> Vec<Str> {
        unimplemented!()
    }

    /// Runs the `finally` blocks of a suspended generator that is being destroyed.
    pub(crate) fn destroy_generator(&mut self, generator: &Object) -> Result {
        unimplemented!()
    }
}

pub mod body {
    use crate::compile::Unit;
    use crate::*;
    use spoor_syntax::ast;

    pub enum Source<'a> {
        /// Parameter defaults and promotion are compiled from the tree too. A short `set` hook assigns its expression.
        Function(&'a ast::Function<'a>),
        Script(&'a ast::Program<'a>),
        /// A constant expression, already checked to be one.
        Expression(&'a ast::Expr<'a>),
    }

    /// Sets `prototype.body` and `USES_THIS`. All else in the prototype is already filled in.
    pub fn compile(unit: &mut Unit<'_>, prototype: &mut Prototype, source: Source<'_>) -> Result {
        unimplemented!()
    }
}
