//! Functions and methods, apart from their parameters and statements.

use std::mem::take;

use spoor_syntax::ast::{self, ImportKind};

use super::attributes::{Target, delays_validation};
use super::body;
use super::{EnclosingFunction, Unit, reject};
use crate::heap::lasting;
use crate::symbols::lowercase;
use crate::types::TypeFlags;
use crate::{
    Attribute, Body, Builtin, Bytes, Class, ClassFlags, ClassKind, FunctionFlags, Level, Modifiers, Prototype, Result,
    Str, Tag, Type,
};

impl Unit<'_> {
    pub(crate) fn named_function(&mut self, function: &ast::Function<'_>) -> Result<&'static Prototype> {
        let line = function.start_line;
        let name = self.names.declare(ImportKind::Function, function.name).or_else(|name| {
            reject!(self, line, "Cannot redeclare function {name}() (previously declared as local import)")
        })?;
        if name.eq_ignore_ascii_case(b"__autoload") {
            return reject!(self, line, "__autoload() is no longer supported, use spl_autoload_register() instead");
        }
        if function.name.eq_ignore_ascii_case(b"assert") && !self.internal {
            let reason = "as the function has special semantics";
            return reject!(self, line, "Defining a custom assert() function is not allowed, {reason}");
        }
        let outer = (self.class.take(), self.property.take());
        let prototype = self.function(self.function_prototype(name, function), function, Target::FUNCTION)?;
        (self.class, self.property) = outer;
        Ok(lasting(prototype))
    }

    /// The prototype of a builtin, from its signature.
    pub(crate) fn native_function(
        &mut self,
        builtin: &'static Builtin,
        name: &[u8],
        signature: &ast::Function<'_>,
    ) -> Result<Prototype> {
        let signature = ast::Function { body: ast::Body::Absent, ..*signature };
        let prototype = self.function_prototype(Str::intern(name), &signature);
        Ok(Prototype { body: Body::Native(builtin), ..self.function(prototype, &signature, Target::FUNCTION)? })
    }

    pub(super) fn function_prototype(&self, name: Str, function: &ast::Function<'_>) -> Prototype {
        let mut flags = FunctionFlags::empty();
        flags.set(FunctionFlags::RETURNS_REFERENCE, function.returns_reference);
        flags.set(FunctionFlags::GENERATOR, function.is_generator);
        flags.set(FunctionFlags::TENTATIVE_RETURN_TYPE, self.has_marker(function.attributes, "Tentative"));
        let doc_comment = self.doc_comment(function.doc_comment);
        Prototype { doc_comment, ..self.prototype(name, flags, function.start_line, function.end_line) }
    }

    pub(super) fn doc_comment(&self, text: Option<&[u8]>) -> Option<Str> {
        text.filter(|_| !self.internal).map(Str::new)
    }

    /// Completes a prototype with the signature and the body. A return type that it already has is implied.
    pub(super) fn function(
        &mut self,
        mut prototype: Prototype,
        function: &ast::Function<'_>,
        target: Target,
    ) -> Result<Prototype> {
        let enclosing =
            EnclosingFunction { name: prototype.name.clone(), is_closure: prototype.is(FunctionFlags::CLOSURE) };
        let outer =
            (self.function.replace(enclosing), take(&mut self.keep_constants), take(&mut self.in_constant_expression));
        let line = function.start_line;
        prototype.attributes = self.attributes(function.attributes, target, line)?;
        if let Some(written) = function.return_type {
            prototype.return_type = Some(self.declared_type(written, line)?);
        }
        self.check_return_type(&prototype)?;
        self.parameters(&mut prototype, function)?;
        self.apply_function_attributes(&mut prototype, target)?;
        if !matches!(function.body, ast::Body::Absent) {
            body::compile(self, &mut prototype, body::Source::Function(function))?;
        }
        (self.function, self.keep_constants, self.in_constant_expression) = outer;
        Ok(prototype)
    }

    /// The name that a diagnostic about the enclosing function starts with.
    pub(super) fn function_label(&self) -> Str {
        match (&self.class, &self.function) {
            (Some(class), Some(function)) if !function.is_closure => {
                Str::message(format_args!("{class}::{}", function.name))
            }
            _ => self.qualified_function_name().unwrap_or_default(),
        }
    }

    fn check_return_type(&mut self, prototype: &Prototype) -> Result {
        let (Some(declared), line) = (&prototype.return_type, prototype.start_line) else { return Ok(()) };
        if prototype.is(FunctionFlags::RETURNS_REFERENCE) && declared.flags.contains(TypeFlags::VOID) {
            let name = self.function_label();
            let message = format_args!("{name}(): Returning by reference from a void function is deprecated");
            self.raise(Level::DEPRECATED, line, message)?;
        }
        if prototype.is(FunctionFlags::GENERATOR) && !admits_generator(declared) {
            return reject!(self, line, "Generator return type must be a supertype of Generator, {declared} given");
        }
        Ok(())
    }

    fn apply_function_attributes(&mut self, prototype: &mut Prototype, target: Target) -> Result {
        let line = prototype.start_line;
        prototype.flags.set(FunctionFlags::DEPRECATED, Attribute::is_among(&prototype.attributes, "Deprecated"));
        if !Attribute::is_among(&prototype.attributes, "NoDiscard") {
            return Ok(());
        }
        if prototype.hooked_property.is_some() {
            if delays_validation(&prototype.attributes) {
                return Ok(());
            }
            return reject!(self, line, "#[\\NoDiscard] is not supported for property hooks");
        }
        prototype.flags |= FunctionFlags::NO_DISCARD;
        let kind = match prototype.return_type.as_ref().map(|declared| declared.flags) {
            Some(TypeFlags::VOID) => "void",
            Some(TypeFlags::NEVER) => "never returning",
            _ => return Ok(()),
        };
        let noun = if target == Target::METHOD { "method" } else { "function" };
        reject!(self, line, "A {kind} {noun} does not return a value, but #[\\NoDiscard] requires a return value")
    }

    pub(super) fn method(&mut self, function: &ast::Function<'_>) -> Result {
        let key = Str::intern(lowercase(function.name));
        let mut prototype = self.function_prototype(Str::intern(function.name), function);
        prototype.modifiers = super::class::with_visibility(function.modifiers);
        if self.current_class().kind == ClassKind::Interface {
            prototype.modifiers = prototype.modifiers | Modifiers::ABSTRACT;
        }
        if !self.internal {
            self.check_method(function, &key)?;
        }
        if key == *"__tostring" {
            prototype.return_type = Some(Type { tags: Tag::String.into(), ..Type::default() });
            self.current_class().add_stringable();
        }
        let mut prototype = self.function(prototype, function, Target::METHOD)?;
        if !self.internal {
            self.check_magic_method(&key, &prototype)?;
        } else if matches!(function.body, ast::Body::Absent) && !prototype.modifiers.has(Modifiers::ABSTRACT) {
            let name = format!("{}::{}", self.current_class(), prototype.name);
            let Some(builtin) = crate::builtin::find(name.as_bytes()) else {
                return reject!(self, 0, "Method {name}() cannot be a NULL function");
            };
            prototype.body = Body::Native(builtin);
        }
        let key = if self.has_marker(function.attributes, "Hidden") { Class::hidden_key(&key) } else { key };
        self.current_class().methods.insert(key, lasting(prototype));
        Ok(())
    }

    fn check_method(&mut self, function: &ast::Function<'_>, key: &Str) -> Result {
        let (line, modifiers, name) = (function.start_line, function.modifiers, Bytes(function.name));
        if modifiers.has(Modifiers::PRIVATE) && modifiers.has(Modifiers::FINAL) && key != "__construct" {
            let message = format_args!("Private methods cannot be final as they are never overridden by other classes");
            self.raise(Level::COMPILE_WARNING, line, message)?;
        }
        let class = self.current_class();
        let is_interface = class.kind == ClassKind::Interface;
        let is_abstract = modifiers.has(Modifiers::ABSTRACT);
        let has_body = !matches!(function.body, ast::Body::Absent);
        let sort = if is_interface { "Interface" } else { "Abstract" };
        let problem = if is_abstract && class.kind != ClassKind::Trait && !class.modifiers.has(Modifiers::ABSTRACT) {
            if class.flags.contains(ClassFlags::ANONYMOUS) {
                format!("Anonymous class method {name}() must not be abstract")
            } else if class.kind == ClassKind::Class {
                format!("Class {class} declares abstract method {name}() and must therefore be declared abstract")
            } else {
                format!("{} method {class}::{name}() must not be abstract", class.title())
            }
        } else if is_interface && modifiers.has(Modifiers::PRIVATE | Modifiers::PROTECTED) {
            format!("Access type for interface method {class}::{name}() must be public")
        } else if is_interface && modifiers.has(Modifiers::FINAL) {
            format!("Interface method {class}::{name}() must not be final")
        } else if is_abstract && modifiers.has(Modifiers::PRIVATE) && class.kind != ClassKind::Trait {
            format!("{sort} function {class}::{name}() cannot be declared private")
        } else if (is_abstract || is_interface) && has_body {
            format!("{sort} function {class}::{name}() cannot contain body")
        } else if !is_abstract && !is_interface && !has_body {
            format!("Non-abstract method {class}::{name}() must contain body")
        } else if class.methods.contains_key(key) {
            format!("Cannot redeclare {class}::{name}()")
        } else {
            return Ok(());
        };
        reject!(self, line, "{problem}")
    }
}

fn admits_generator(declared: &Type) -> bool {
    let is_supertype = |name: &Str| matches!(&*lowercase(name), b"traversable" | b"iterator" | b"generator");
    declared.tags.has(Tag::Object)
        || declared.flags.contains(TypeFlags::ITERABLE)
        || declared.classes.iter().flatten().any(|class| is_supertype(&class.name))
}
