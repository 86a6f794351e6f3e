//! Compiling and declaring functions, classes and constants.
use crate::compile::Unit;
use crate::*;
use spoor_syntax::ast;

pub struct ClassDeclaration;

#[derive(Clone)]
pub enum ClassName {
    Named(Str),
    SelfClass,
    Parent,
    Static,
}

/// A function's or constant's interned name, and the global one to fall back on.
#[derive(Clone)]
pub struct FallbackName {
    pub name: Str,
    pub fallback: Option<Str>,
}

/// What must happen when the program reaches a declaration.
#[derive(Clone)]
pub enum Declaration {
    Function(&'static Prototype),
    Class(&'static ClassDeclaration),
    Constant { name: Str, value: Initializer, attributes: Vec<Attribute> },
}

impl<'vm> Unit<'vm> {
    /// Reports a fatal compile error at a line of this file.
    pub fn error<T>(&mut self, line: u32, message: std::fmt::Arguments<'_>) -> Result<T> {
        unimplemented!()
    }
    pub fn raise(&mut self, level: Level, line: u32, message: std::fmt::Arguments<'_>) -> Result {
        unimplemented!()
    }

    /// With the compile errors for `self`, `parent` and `static` where there can be no such class.
    pub fn class_name(&mut self, name: &ast::Name<'_>) -> Result<ClassName> {
        unimplemented!()
    }
    pub fn function_name(&mut self, name: &ast::Name<'_>) -> FallbackName {
        unimplemented!()
    }
    pub fn constant_name(&mut self, name: &ast::Name<'_>) -> FallbackName {
        unimplemented!()
    }
    /// The value of a literal, a magic constant, `true`, a builtin constant, `Name::class`, or of operators and arrays on such that raise nothing. Strings are interned. Called on every expression, so it must give up in constant time on a long chain that is not constant.
    pub fn fold(&mut self, expression: &ast::Expr<'_>) -> Option<Value> {
        unimplemented!()
    }
    /// Checks that it is a constant expression (`new` only if allowed), and folds or compiles it.
    pub fn initializer(&mut self, expression: &ast::Expr<'_>, allow_new: bool) -> Result<Initializer> {
        unimplemented!()
    }

    pub fn closure(&mut self, closure: &ast::Closure<'_>) -> Result<&'static Prototype> {
        unimplemented!()
    }
    pub fn anonymous_class(&mut self, class: &ast::Class<'_>) -> Result<&'static ClassDeclaration> {
        unimplemented!()
    }
    /// Called for every statement before it is compiled. It checks where statements may stand, and handles `Function`, `Class`, `Const`, `Namespace`, `Use`, `Declare` and `HaltCompiler`; the caller compiles any nested body. `top_level` functions and classes are hoisted where PHP does so. Returns what is left to do at run time.
    pub fn enter_statement(&mut self, statement: &ast::Stmt<'_>, top_level: bool) -> Result<Vec<Declaration>> {
        unimplemented!()
    }
    /// Called after a `Namespace` or `Declare` statement and its body.
    pub fn leave_statement(&mut self, statement: &ast::Stmt<'_>) {
        unimplemented!()
    }
}

impl Vm {
    /// Parses and compiles a file or an `eval`, with hoisting. Throws `ParseError`.
    pub fn compile(&mut self, source: &[u8], file: Str, is_eval: bool) -> Result<&'static Prototype> {
        unimplemented!()
    }
    pub fn declare(&mut self, declaration: &Declaration) -> Result {
        unimplemented!()
    }
    /// Links an anonymous class, the first time.
    pub fn declare_anonymous(&mut self, declaration: &'static ClassDeclaration) -> Result<&'static Class> {
        unimplemented!()
    }

    /// In any case, with or without a leading backslash. Builtins are loaded on demand.
    pub fn find_function(&mut self, name: &[u8]) -> Option<&'static Function> {
        unimplemented!()
    }
    /// Without autoloading. Builtin classes are loaded on demand.
    pub fn find_class(&mut self, name: &[u8]) -> Option<&'static Class> {
        unimplemented!()
    }
    /// With autoloading.
    pub fn load_class(&mut self, name: &[u8]) -> Result<Option<&'static Class>> {
        unimplemented!()
    }
    /// The same, or `Class "…" not found`.
    pub fn require_class(&mut self, name: &[u8]) -> Result<&'static Class> {
        unimplemented!()
    }
    /// A class that is known to be built in, by its exact name. Quick.
    pub fn builtin_class(&mut self, name: &str) -> &'static Class {
        unimplemented!()
    }
    /// A global constant's value, after any deprecation, and whether a site may remember it.
    pub fn constant(&mut self, name: &[u8]) -> Result<Option<(Value, bool)>> {
        unimplemented!()
    }
    /// Warns and returns false if it is already defined.
    pub fn define_constant(&mut self, name: Str, value: Value) -> Result<bool> {
        unimplemented!()
    }
}
