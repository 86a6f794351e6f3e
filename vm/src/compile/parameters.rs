//! Parameters, and their promotion to properties.

use spoor_syntax::ast;

use super::attributes::Target;
use super::{Unit, reject};
use crate::class::PropertyDeclaration;
use crate::types::TypeFlags;
use crate::{Bytes, Initializer, Level, Modifiers, Parameter, Passing, Prototype, Result, Str, Tag};

fn is_null(default: Option<&Initializer>) -> bool {
    matches!(default, Some(Initializer::Value(value)) if value.is_null())
}

/// A builtin's way to say that a parameter is optional, with no default to show.
fn is_unknown(default: &ast::Expr<'_>) -> bool {
    matches!(default.kind, ast::ExprKind::Constant(ast::Name { text: b"UNKNOWN", .. }))
}

impl Unit<'_> {
    pub(super) fn parameters(&mut self, prototype: &mut Prototype, function: &ast::Function<'_>) -> Result {
        let written = function.parameters;
        let last_required = written.iter().rposition(|parameter| parameter.default.is_none() && !parameter.variadic);
        prototype.required_parameters = last_required.map_or(0, |position| position + 1);
        prototype.parameters.reserve_exact(written.len());
        for (position, written) in written.iter().enumerate() {
            self.check_parameter_name(written, &prototype.parameters)?;
            let mut parameter = self.parameter(written)?;
            let is_implicitly_nullable = self.check_parameter_type(&mut parameter, written.line)?;
            if let Some(last) = last_required.filter(|&last| position < last && !self.internal)
                && parameter.default.take().is_some()
                && !is_implicitly_nullable
            {
                let (label, name) = (self.function_label(), &parameter.name);
                let required = Bytes(function.parameters[last].name);
                let message = format_args!(
                    "{label}(): Optional parameter ${name} declared before required parameter ${required} \
                     is implicitly treated as a required parameter"
                );
                self.raise(Level::DEPRECATED, written.line, message)?;
            }
            if parameter.promoted {
                self.promote(&mut parameter, written, prototype)?;
            }
            prototype.parameters.push(parameter);
        }
        Ok(())
    }

    fn check_parameter_name(&mut self, written: &ast::Parameter<'_>, earlier: &[Parameter]) -> Result {
        let (name, line) = (Bytes(written.name), written.line);
        if self.is_superglobal(written.name) {
            reject!(self, line, "Cannot re-assign auto-global variable {name}")
        } else if earlier.iter().any(|parameter| *parameter.name == *written.name) {
            reject!(self, line, "Redefinition of parameter ${name}")
        } else if written.name == b"this" {
            reject!(self, line, "Cannot use $this as parameter")
        } else if earlier.last().is_some_and(|parameter| parameter.variadic) {
            reject!(self, line, "Only the last parameter can be variadic")
        } else if written.variadic && written.default.is_some() {
            reject!(self, line, "Variadic parameter cannot have a default value")
        } else {
            Ok(())
        }
    }

    fn parameter(&mut self, written: &ast::Parameter<'_>) -> Result<Parameter> {
        self.keep_constants = true;
        let default = written.default.filter(|default| !(self.internal && is_unknown(default)));
        let default = default.map(|default| self.initializer(default, true)).transpose()?;
        self.keep_constants = false;
        let passing = match written.by_reference {
            _ if self.has_marker(written.attributes, "PreferReference") => Passing::PreferReference,
            true => Passing::Reference,
            false => Passing::Value,
        };
        let promoted = !written.modifiers.is_empty() || written.hooks.is_some();
        let target = if promoted { Target::PARAMETER | Target::PROPERTY } else { Target::PARAMETER };
        Ok(Parameter {
            name: Str::intern(written.name),
            declared_type: self.optional_type(written.declared_type, written.line)?,
            default,
            passing,
            variadic: written.variadic,
            promoted,
            attributes: self.attributes(written.attributes, target, written.line)?,
        })
    }

    /// Returns whether a default of null had to widen the type.
    fn check_parameter_type(&mut self, parameter: &mut Parameter, line: u32) -> Result<bool> {
        let Parameter { name, declared_type: Some(declared), default, promoted, .. } = parameter else {
            return Ok(false);
        };
        if declared.flags.intersects(TypeFlags::VOID | TypeFlags::NEVER) {
            return reject!(self, line, "{declared} cannot be used as a parameter type");
        }
        if is_null(default.as_ref()) && !declared.tags.has(Tag::Null) && !*promoted && !self.internal {
            declared.tags |= Tag::Null;
            let label = self.function_label();
            let message = format_args!(
                "{label}(): Implicitly marking parameter ${name} as nullable is deprecated, \
                 the explicit nullable type must be used instead"
            );
            return self.raise(Level::DEPRECATED, line, message).map(|()| true);
        }
        if let Some(default) = default
            && !declared.admits_default(default)
            && let (Initializer::Value(value), false) = (default, self.internal)
        {
            let given = value.type_name();
            return reject!(self, line, "Cannot use {given} as default value for parameter ${name} of type {declared}");
        }
        Ok(false)
    }

    fn promote(&mut self, parameter: &mut Parameter, written: &ast::Parameter<'_>, method: &Prototype) -> Result {
        let line = written.line;
        if !self.in_class() || !method.name.eq_ignore_ascii_case(b"__construct") {
            return reject!(self, line, "Cannot declare promoted property outside a constructor");
        }
        if method.modifiers.has(Modifiers::ABSTRACT) {
            return reject!(self, line, "Cannot declare promoted property in an abstract constructor");
        }
        if parameter.variadic {
            return reject!(self, line, "Cannot declare variadic promoted property");
        }
        let attributes;
        [parameter.attributes, attributes] = Unit::split_promoted(&parameter.attributes);
        let property = PropertyDeclaration {
            name: parameter.name.clone(),
            modifiers: written.modifiers,
            declared_type: parameter.declared_type.clone(),
            promoted: true,
            hidden: self.has_marker(written.attributes, "Hidden"),
            attributes,
            doc_comment: self.doc_comment(written.doc_comment),
            ..PropertyDeclaration::default()
        };
        self.add_property(property, written.declared_type, written.hooks, line)
    }
}
