//! Expressions, by kind.

use spoor_syntax::ast::{self, BinaryOp, CastType, ClassRef, Expr, ExprKind, UnaryOp};

use super::{Compiler, Dest, NONE};
use crate::bytecode::{ClassSource, ClosureSite, Opcode, Operand, ReferenceUse};
use crate::{ClassName, Declaration, FallbackName, Fetch, FunctionFlags, Level, Probe, Result, Str};

impl<'a> Compiler<'_, '_, 'a> {
    /// A constant or a local if the expression is just that, or else a new temporary. A local is read late, by the op
    /// that uses it, as in PHP.
    pub(super) fn operand(&mut self, expression: &'a Expr<'a>) -> Result<Operand> {
        match self.simple_operand(expression) {
            Some(operand) => Ok(operand),
            None => self.computed(expression, Dest::Push).map(|()| Operand::Temp(self.top - 1)),
        }
    }

    pub(super) fn simple_operand(&mut self, expression: &Expr<'_>) -> Option<Operand> {
        self.line = expression.line;
        match expression.kind {
            ExprKind::Variable(name) => self.variable_operand(name),
            _ => self.unit.fold(expression).map(|value| self.constant(value)),
        }
    }

    pub(super) fn push(&mut self, expression: &'a Expr<'a>) -> Result<Operand> {
        self.expression(expression, Dest::Push).map(|()| Operand::Temp(self.top - 1))
    }

    pub(super) fn expression(&mut self, expression: &'a Expr<'a>, dest: Dest) -> Result {
        match self.simple_operand(expression) {
            Some(operand) => self.deliver(self.top, dest, operand),
            None => self.computed(expression, dest)?,
        }
        Ok(())
    }

    fn unary(&mut self, opcode: Opcode, operand: &'a Expr<'a>, dest: Dest) -> Result {
        let (mark, line) = (self.top, self.line);
        let operand = self.operand(operand)?;
        self.line = line;
        self.produce(mark, dest, opcode, &[operand]);
        Ok(())
    }

    fn computed(&mut self, expression: &'a Expr<'a>, dest: Dest) -> Result {
        self.unit.vm.check_native_stack()?;
        let mark = self.top;
        match expression.kind {
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::String(_) => return self.expression(expression, dest),
            ExprKind::Interpolated(parts) => self.interpolate(parts, dest)?,
            ExprKind::ShellExec(parts) => self.shell_exec(parts, dest)?,
            ExprKind::Array { items, style } => self.array(items, style, dest)?,
            ExprKind::Constant(name) => {
                let name = self.unit.constant_name(&name);
                let names = self.fallback_names(name);
                self.produce(mark, dest, Opcode::Constant, &names);
            }
            // Only `__CLASS__` can wait for run time.
            ExprKind::MagicConstant(_) => _ = self.produce(mark, dest, Opcode::ClassName(ClassSource::Operand), &[]),
            ExprKind::DollarBrace(inner) => {
                let (old, new) = match inner.kind {
                    ExprKind::VariableVariable(_) => ("${expr} (variable variables)", "{${expr}}"),
                    _ => ("${var}", "{$var}"),
                };
                let message = format_args!("Using {old} in strings is deprecated, use {new} instead");
                self.unit.raise(Level::DEPRECATED, expression.line, message)?;
                self.expression(inner, dest)?;
            }
            ExprKind::Variable(_)
            | ExprKind::VariableVariable(_)
            | ExprKind::Index { .. }
            | ExprKind::Property { .. }
            | ExprKind::StaticProperty { .. }
            | ExprKind::MethodCall { .. }
            | ExprKind::StaticCall { .. } => self.access(expression, Fetch::Read, dest)?,
            ExprKind::ClassConstant { class, name } => {
                let (source, class) = self.class(class)?;
                let name = self.operand(name)?;
                self.produce(mark, dest, Opcode::ClassConstant(source), &[class, name]);
            }
            ExprKind::ClassName(class) => {
                let (source, class) = self.class(class)?;
                if let Some(value) = self.code.constant(class).filter(|value| value.as_string().is_none()) {
                    let name = value.value_name();
                    return self.error(format_args!("Cannot use \"::class\" on value of type {name}"));
                }
                self.produce(mark, dest, Opcode::ClassName(source), &[class]);
            }
            ExprKind::Call { .. } | ExprKind::DynamicCall { .. } | ExprKind::Pipe { .. } => {
                self.call(expression, dest, false)?;
            }
            ExprKind::New { class, arguments } => {
                let class = self.class(class)?;
                self.new_object(mark, class, arguments, dest)?;
            }
            ExprKind::NewAnonymous { class, arguments } => {
                let declaration = Declaration::Class(self.unit.anonymous_class(class)?);
                self.produce(mark, Dest::Push, Opcode::DeclareAnonymous, &[]).number =
                    self.code.declarations.len() as u32;
                self.code.declarations.push(declaration);
                self.new_object(mark, (ClassSource::Operand, Operand::Temp(mark)), arguments, dest)?;
            }
            ExprKind::Closure(closure) => self.closure(closure, dest)?,
            ExprKind::Unary { op: UnaryOp::Not, operand } => self.unary(Opcode::Not, operand, dest)?,
            ExprKind::Unary { op: UnaryOp::BitNot, operand } => self.unary(Opcode::BitNot, operand, dest)?,
            ExprKind::Unary { op, operand } => {
                let inputs = [self.operand(operand)?, self.constant(if op == UnaryOp::Minus { -1 } else { 1 })];
                self.produce(mark, dest, Opcode::Binary(BinaryOp::Multiply), &inputs);
            }
            ExprKind::Binary { op, left, right } => {
                let inputs = [self.operand(left)?, self.operand(right)?];
                self.produce(mark, dest, Opcode::Binary(op), &self.constant_last(op, inputs));
            }
            ExprKind::Logical { .. } => {
                let falses = self.branch(expression, false)?;
                self.truth_of(falses, dest)?;
            }
            ExprKind::Coalesce { left, right } => self.fallback(Opcode::Coalesce, left, right, dest)?,
            ExprKind::Ternary { condition, then, otherwise } => self.ternary(condition, then, otherwise, dest)?,
            ExprKind::Match { subject, arms } => self.match_expression(subject, arms, dest)?,
            ExprKind::Instanceof { value, class } => {
                let value = self.operand(value)?;
                let (source, class) = self.class(class)?;
                self.produce(mark, dest, Opcode::Instanceof(source), &[value, class]);
            }
            ExprKind::Cast { to: CastType::Unset, .. } => return self.error("The (unset) cast is no longer supported"),
            ExprKind::Cast { to: CastType::Void, operand } => {
                let value = self.operand(operand)?;
                self.deliver(mark, Dest::Discard, value);
            }
            ExprKind::Cast { to, operand } => self.unary(Opcode::Cast(to), operand, dest)?,
            ExprKind::Silence(operand) => {
                let level = self.produce(mark, Dest::Push, Opcode::BeginSilence, &[]).dest;
                let value = self.push(operand)?;
                self.emit(Opcode::EndSilence, NONE, &[level]);
                self.deliver(mark, dest, value);
            }
            ExprKind::Assign { target, value } => self.assign(target, value, dest)?,
            ExprKind::AssignReference { target, source } => self.assign_reference(target, source, dest)?,
            ExprKind::AssignOp { op, target, value } => self.assign_with(op, target, value, dest)?,
            ExprKind::AssignCoalesce { target, value } => self.assign_if_null(target, value, dest)?,
            ExprKind::IncDec { op, target } => self.increment(op, target, dest)?,
            ExprKind::Isset(targets) => self.isset(targets, dest)?,
            ExprKind::Empty(target) => {
                self.probe(target, Probe::NotEmpty, Dest::Push)?;
                self.produce(mark, dest, Opcode::Not, &[Operand::Temp(mark)]);
            }
            ExprKind::Include { kind, operand } => {
                (self.reaches_variables_by_name, self.uses_this) = (true, true);
                self.unary(Opcode::Include(kind), operand, dest)?;
            }
            ExprKind::Print(operand) => {
                self.echo(operand)?;
                let one = self.constant(1);
                self.deliver(mark, dest, one);
            }
            ExprKind::Throw(operand) => {
                self.unary(Opcode::Throw, operand, Dest::Discard)?;
                self.destination(mark, dest);
            }
            ExprKind::Yield { key, value } => self.yield_expression(key, value, dest)?,
            ExprKind::YieldFrom(operand) => {
                self.require_generator()?;
                if self.prototype.is(FunctionFlags::RETURNS_REFERENCE) {
                    return self.error("Cannot use \"yield from\" inside a by-reference generator");
                }
                let source = self.operand(operand)?;
                self.suspend(mark, Opcode::YieldFrom, &[source], dest);
            }
        }
        Ok(())
    }

    pub(super) fn fallback_names(&mut self, FallbackName { name, fallback }: FallbackName) -> [Operand; 2] {
        [self.constant(name), fallback.map_or(NONE, |fallback| self.constant(fallback))]
    }

    pub(super) fn class(&mut self, class: &'a ClassRef<'a>) -> Result<(ClassSource, Operand)> {
        match class {
            ClassRef::Named(name) => self.named_class(name),
            ClassRef::Dynamic(expression)
                if self.unit.fold(expression).is_some_and(|name| name.as_string().is_none()) =>
            {
                self.error("Illegal class name")
            }
            ClassRef::Dynamic(expression) => Ok((ClassSource::Operand, self.operand(expression)?)),
        }
    }

    pub(super) fn named_class(&mut self, name: &ast::Name<'_>) -> Result<(ClassSource, Operand)> {
        Ok(match self.unit.class_name(name)? {
            ClassName::Named(name) => (ClassSource::Operand, self.constant(name)),
            ClassName::SelfClass => (ClassSource::SelfClass, NONE),
            ClassName::Parent => (ClassSource::Parent, NONE),
            ClassName::Static => (ClassSource::Static, NONE),
        })
    }

    /// Each part is appended to the string so far, which is a temporary and so grows in place.
    pub(super) fn interpolate(&mut self, parts: &'a [Expr<'a>], dest: Dest) -> Result {
        let mark = self.top;
        let Some((first, rest)) = parts.split_first() else {
            let empty = self.constant(Str::default());
            self.deliver(mark, dest, empty);
            return Ok(());
        };
        let mut text = self.operand(first)?;
        let next_is_inert =
            rest.first().is_some_and(|next| matches!(next.kind, ExprKind::String(_) | ExprKind::Variable(_)));
        if rest.is_empty() || !(next_is_inert || matches!(text, Operand::Constant(_))) {
            let dest = if rest.is_empty() { dest } else { Dest::Push };
            text = self.produce(mark, dest, Opcode::Cast(CastType::String), &[text]).dest;
        }
        for (index, part) in rest.iter().enumerate() {
            let part = self.operand(part)?;
            let dest = if index + 1 == rest.len() { dest } else { Dest::Push };
            text = self.produce(mark, dest, Opcode::Binary(BinaryOp::Concat), &[text, part]).dest;
        }
        Ok(())
    }

    fn closure(&mut self, closure: &'a ast::Closure<'a>, dest: Dest) -> Result {
        let prototype = self.unit.closure(closure)?;
        self.uses_this |= prototype.is(FunctionFlags::USES_THIS) && !prototype.modifiers.has(crate::Modifiers::STATIC);
        let captured = prototype.captures.iter().map(|capture| self.local(&capture.name)).collect();
        self.produce(self.top, dest, Opcode::MakeClosure, &[]).number = self.code.closures.len() as u32;
        self.code.closures.push(ClosureSite { prototype, captured });
        Ok(())
    }

    fn require_generator(&mut self) -> Result {
        if self.prototype.is(FunctionFlags::GENERATOR) {
            return Ok(());
        }
        self.error("The \"yield\" expression can only be used inside a function")
    }

    fn yield_expression(&mut self, key: Option<&'a Expr<'a>>, value: Option<&'a Expr<'a>>, dest: Dest) -> Result {
        self.require_generator()?;
        let mark = self.top;
        let key = key.map_or(Ok(NONE), |key| self.operand(key))?;
        let value = match value {
            Some(value) if self.prototype.is(FunctionFlags::RETURNS_REFERENCE) => {
                let (mark, value) = (self.top, self.reference_or_value(value)?);
                self.produce(mark, Dest::Push, Opcode::RequireReference(ReferenceUse::Yield), &[value]).dest
            }
            Some(value) => self.operand(value)?,
            None => self.null(),
        };
        self.suspend(mark, Opcode::Yield, &[value, key], dest);
        Ok(())
    }

    fn suspend(&mut self, mark: u32, opcode: Opcode, inputs: &[Operand], dest: Dest) {
        self.reserve(2);
        let sent = self.produce(mark, if dest == Dest::Discard { dest } else { Dest::Push }, opcode, inputs);
        sent.number = mark;
        let sent = sent.dest;
        self.anchor();
        if sent != NONE {
            self.deliver(mark, dest, sent);
        }
    }
}
