//! How a body starts and ends.

use spoor_syntax::ast::{self, Expr, ExprKind};

use super::locations::Location;
use super::{Compiler, Dest, NONE, Source};
use crate::bytecode::{Action, CONTEXT_SLOT, Opcode, Operand};
use crate::types::TypeFlags;
use crate::{FunctionFlags, Result, Str, TagSet, Value};

impl<'a> Compiler<'_, '_, 'a> {
    pub(super) fn whole(&mut self, source: Source<'a>) -> Result {
        self.emit(Opcode::Enter, NONE, &[]);
        match source {
            Source::Function(function) => self.function(function),
            Source::Expression(expression) => self.return_statement(Some(expression)),
            Source::Script(program) => {
                self.exits.body = program.statements;
                self.statements(program.statements, true)?;
                self.line = program.end_line;
                // The caller knows whether that means 1 or null.
                let nothing = self.constant(Value::UNDEFINED);
                self.emit(Opcode::Return { checked: false }, NONE, &[nothing]);
                Ok(())
            }
        }
    }

    fn function(&mut self, function: &'a ast::Function<'a>) -> Result {
        let prototype = self.prototype;
        let parameters = prototype.parameters.iter().map(|parameter| &parameter.name);
        parameters.chain(prototype.captures.iter().map(|capture| &capture.name)).for_each(|name| _ = self.local(name));
        self.receive_arguments(function)?;
        if !prototype.captures.is_empty() {
            self.emit(Opcode::LoadCaptures, NONE, &[]);
        }
        self.promote_arguments();
        self.line = function.start_line;
        if prototype.is(FunctionFlags::GENERATOR) {
            self.emit(Opcode::MakeGenerator, NONE, &[]);
        }
        match function.body {
            ast::Body::Absent => {}
            ast::Body::Block(block) => {
                self.exits.body = block;
                self.statements(block, false)?;
            }
            ast::Body::Expression(expression) => self.short_body(function, expression)?,
        }
        self.line = function.end_line;
        self.return_at_end();
        Ok(())
    }

    fn receive_arguments(&mut self, function: &'a ast::Function<'a>) -> Result {
        for (position, parameter) in self.prototype.parameters.iter().enumerate() {
            let slot = self.local(&parameter.name);
            let written = function.parameters.get(position);
            self.line = written.map_or(self.line, |written| written.line);
            if let Some(default) = written.and_then(|written| written.default).filter(|_| parameter.default.is_some()) {
                let passed = self.jump(Opcode::JumpIfPassed, NONE, &[Operand::Local(slot)]);
                self.unit.in_constant_expression = true;
                self.expression(default, Dest::Local(slot))?;
                self.unit.in_constant_expression = false;
                self.land([passed]);
                self.code.defaults_end = self.here();
            }
            if parameter.declared_type.as_ref().is_some_and(|declared| declared.tags != TagSet::MIXED) {
                self.emit(Opcode::CheckArgument, NONE, &[Operand::Local(slot)]).number = position as u32;
            }
        }
        Ok(())
    }

    fn promote_arguments(&mut self) {
        for parameter in self.prototype.parameters.iter().filter(|parameter| parameter.promoted) {
            let local = Operand::Local(self.local(&parameter.name));
            let property = self.own_property(&parameter.name);
            if parameter.passing == crate::Passing::Value {
                self.act(self.top, Dest::Discard, &property, Action::Assign, local);
            } else {
                let mark = self.top;
                self.produce(mark, Dest::Push, Opcode::Act(Action::Share), &[local]);
                self.act(mark, Dest::Discard, &property, Action::Bind, Operand::Temp(mark));
            }
        }
    }

    fn own_property(&mut self, name: &Str) -> Location {
        let name = self.constant(Str::intern(name));
        Location::at(Operand::Local(CONTEXT_SLOT)).then(Opcode::PropertyStep, name)
    }

    fn short_body(&mut self, function: &ast::Function<'a>, expression: &'a Expr<'a>) -> Result {
        self.line = expression.line;
        let never_returns = self.returns(TypeFlags::NEVER);
        match &self.prototype.hooked_property {
            Some(property) if function.name.eq_ignore_ascii_case(b"set") => {
                let (mark, property) = (self.top, self.own_property(property));
                let value = self.operand(expression)?;
                self.act(mark, Dest::Discard, &property, Action::Assign, value);
                Ok(())
            }
            _ if never_returns || matches!(expression.kind, ExprKind::Throw(_)) => {
                self.expression(expression, Dest::Discard)
            }
            _ => self.return_statement(Some(expression)),
        }
    }

    fn return_at_end(&mut self) {
        if self.checked_return_type().is_some() && !self.returns(TypeFlags::VOID) {
            self.emit(Opcode::CheckReturn, NONE, &[]);
        }
        let null = self.constant(Value::NULL);
        self.return_operand(null, false);
    }
}
