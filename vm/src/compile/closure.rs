//! Closures, and what they capture.

use spoor_syntax::ast::{self, Body, ExprKind};

use super::attributes::Target;
use super::walk::Walk;
use super::{Unit, reject};
use crate::{Capture, FunctionFlags, Modifiers, Prototype, Result, Str};

impl Unit<'_> {
    pub fn closure(&mut self, closure: &ast::Closure<'_>) -> Result<&'static Prototype> {
        let function = &closure.function;
        let mut prototype = self.function_prototype(self.closure_name(function.start_line), function);
        prototype.flags |= FunctionFlags::CLOSURE;
        prototype.modifiers = function.modifiers | Modifiers::PUBLIC;
        prototype.captures = match function.body {
            Body::Expression(_) => self.implicit_captures(function),
            _ => self.explicit_captures(closure)?,
        };
        let property = self.property.take();
        let prototype = self.function(prototype, function, Target::FUNCTION)?;
        self.property = property;
        Ok(self.keep(prototype))
    }

    fn closure_name(&self, line: u32) -> Str {
        let is_nested = self.function.as_ref().is_some_and(|function| function.is_closure);
        Str::intern(match self.qualified_function_name() {
            Some(maker) if is_nested => Str::message(format_args!("{{closure:{maker}:{line}}}")),
            Some(maker) => Str::message(format_args!("{{closure:{maker}():{line}}}")),
            None => Str::message(format_args!("{{closure:{}:{line}}}", self.file)),
        })
    }

    fn explicit_captures(&mut self, closure: &ast::Closure<'_>) -> Result<Vec<Capture>> {
        let mut captures: Vec<Capture> = Vec::with_capacity(closure.captures.len());
        for &ast::Capture { name, by_reference, line } in closure.captures {
            let name = Str::intern(name);
            if name == *"this" {
                return reject!(self, line, "Cannot use $this as lexical variable");
            }
            if self.is_superglobal(&name) {
                return reject!(self, line, "Cannot use auto-global as lexical variable");
            }
            if captures.iter().any(|capture| capture.name == name) {
                return reject!(self, line, "Cannot use variable ${name} twice");
            }
            if closure.function.parameters.iter().any(|parameter| *parameter.name == *name) {
                return reject!(self, line, "Cannot use lexical variable ${name} as a parameter name");
            }
            captures.push(Capture { name, by_reference, implicit: false });
        }
        Ok(captures)
    }

    fn implicit_captures(&mut self, function: &ast::Function<'_>) -> Vec<Capture> {
        let mut mentioned = indexmap::IndexSet::<&[u8], foldhash::fast::RandomState>::default();
        let mut walk = Walk::new(function.body);
        while let Some(expression) = walk.next() {
            match expression.kind {
                ExprKind::Variable(name) => mentioned.extend([name]),
                ExprKind::Closure(nested) if matches!(nested.function.body, Body::Expression(_)) => {
                    walk.enter(nested.function.body);
                }
                ExprKind::Closure(nested) => mentioned.extend(nested.captures.iter().map(|capture| capture.name)),
                _ => {}
            }
        }
        let is_parameter = |name| function.parameters.iter().any(|parameter| parameter.name == name);
        (mentioned.into_iter())
            .filter(|&name| name != b"this" && !is_parameter(name) && !self.is_superglobal(name))
            .map(|name| Capture { name: Str::intern(name), by_reference: false, implicit: true })
            .collect()
    }

    pub(super) fn is_superglobal(&mut self, name: &[u8]) -> bool {
        name == b"GLOBALS" || name.starts_with(b"_") && self.vm.prepare_superglobal(name)
    }
}
