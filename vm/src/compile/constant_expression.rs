//! The expressions that initialize constants, properties and parameters, and are arguments of attributes.

use spoor_syntax::ast::{self, Body, CastType, ClassRef, ExprKind, NameForm};

use super::body;
use super::walk::Walk;
use super::{ClassName, Unit, reject};
use crate::{FunctionFlags, Initializer, Modifiers, Result, Str};

const INVALID: &str = "Constant expression contains invalid operations";

impl Unit<'_> {
    /// Checks that it is a constant expression (`new` only if allowed), and folds or compiles it.
    pub fn initializer(&mut self, expression: &ast::Expr<'_>, allow_new: bool) -> Result<Initializer> {
        self.in_constant_expression = true;
        let folded = self.fold(expression);
        self.in_constant_expression = false;
        if let Some(value) = folded {
            return Ok(Initializer::Value(value));
        }
        for part in Walk::new(Body::Expression(expression)) {
            if let Some(problem) = self.constant_expression_problem(part, allow_new)? {
                return reject!(self, expression.line, "{problem}");
            }
        }
        let line = expression.line;
        let mut code = self.prototype(Str::default(), FunctionFlags::INITIALIZER, line, line);
        // PHP blames a missing constant on the code that needs it, unless it is part of a larger expression.
        code.flags.set(FunctionFlags::INTERNAL, self.internal || matches!(expression.kind, ExprKind::Constant(_)));
        let keep_constants = std::mem::take(&mut self.keep_constants);
        self.in_constant_expression = true;
        body::compile(self, &mut code, body::Source::Expression(expression))?;
        self.in_constant_expression = false;
        self.keep_constants = keep_constants;
        Ok(Initializer::Code(self.keep(code), self.source_of(expression)))
    }

    /// As reflection shows it. A lone constant has its full name.
    fn source_of(&mut self, expression: &ast::Expr<'_>) -> Str {
        match expression.kind {
            ExprKind::Constant(name) => self.constant_name(&name).name,
            ExprKind::ClassConstant {
                class: ClassRef::Named(class),
                name: &ast::Expr { kind: ExprKind::String(name), .. },
            } => match super::names::relative_class(class.text) {
                Some(_) => Str::concatenate(&[class.text, b"::", name]),
                None => {
                    let full_name = self.known_class(class).unwrap_or_default();
                    let is_as_written = class.form != NameForm::FullyQualified && *full_name == *class.text;
                    Str::concatenate(&[if is_as_written { b"" } else { b"\\" }, &full_name, b"::", name])
                }
            },
            _ => spoor_syntax::print_expression(expression).into(),
        }
    }

    /// What is wrong with one node, leaving its operands aside.
    fn constant_expression_problem(&mut self, part: &ast::Expr<'_>, allow_new: bool) -> Result<Option<&'static str>> {
        use ExprKind::*;
        let is_static = |name: &ast::Name<'_>| {
            name.form == NameForm::Unqualified
                && matches!(super::names::relative_class(name.text), Some(self::ClassName::Static))
        };
        Ok(Some(match part.kind {
            Index { index: None, .. } => "Cannot use [] for reading",
            Array { items, .. } if items.iter().flatten().any(|item| item.by_reference) => INVALID,
            Cast { to: CastType::Object, .. } if !allow_new => "Object casts are not supported in this context",

            ClassConstant { class: ClassRef::Dynamic(class), .. } if self.fold(class).is_none() => {
                "Dynamic class names are not allowed in compile-time class constant references"
            }
            ClassConstant { class: ClassRef::Named(name), .. } if is_static(name) => {
                "\"static::\" is not allowed in compile-time constants"
            }
            ClassName(ClassRef::Dynamic(_)) => "(expression)::class cannot be used in constant expressions",
            ClassName(ClassRef::Named(name)) if is_static(name) => {
                "static::class cannot be used for compile-time class name resolution"
            }
            ClassName(ClassRef::Named(name)) => return self.class_name(name).map(|_| None),

            New { .. } | NewAnonymous { .. } if !allow_new => "New expressions are not supported in this context",
            NewAnonymous { .. } => "Cannot use anonymous class in constant expression",
            Call { arguments, .. } | DynamicCall { arguments, .. } | StaticCall { arguments, .. }
                if !arguments.first_class_callable =>
            {
                INVALID
            }
            New { class: ClassRef::Dynamic(class), .. } | StaticCall { class: ClassRef::Dynamic(class), .. }
                if self.fold(class).is_none() =>
            {
                "Cannot use dynamic class name in constant expression"
            }
            New { class: ClassRef::Named(name), .. } | StaticCall { class: ClassRef::Named(name), .. }
                if is_static(name) =>
            {
                "\"static\" is not allowed in compile-time constants"
            }
            New { arguments, .. } if arguments.first_class_callable => "Cannot create Closure for new expression",
            New { arguments, .. } if arguments.list.iter().any(|argument| argument.spread) => {
                "Argument unpacking in constant expressions is not supported"
            }
            DynamicCall { callee, .. } if !matches!(callee.kind, String(_)) => {
                "Cannot use dynamic function name in constant expression"
            }
            StaticCall { name, .. } if !matches!(name.kind, String(_)) => {
                "Cannot use dynamic method name in constant expression"
            }

            Closure(closure) if matches!(closure.function.body, Body::Expression(_)) => INVALID,
            Closure(closure) if !closure.function.modifiers.has(Modifiers::STATIC) => {
                "Closures in constant expressions must be static"
            }
            Closure(closure) if !closure.captures.is_empty() => "Cannot use(...) variables in constant expression",

            Int(_) | Float(_) | String(_) | Constant(_) | MagicConstant(_) | Closure(_) => {
                return Ok(None);
            }
            Array { .. } | Index { .. } | Property { .. } | ClassConstant { .. } | New { .. } | Cast { .. } => {
                return Ok(None);
            }
            Call { .. } | DynamicCall { .. } | StaticCall { .. } => return Ok(None),
            Unary { .. } | Binary { .. } | Logical { .. } | Coalesce { .. } | Ternary { .. } => return Ok(None),
            _ => INVALID,
        }))
    }
}
