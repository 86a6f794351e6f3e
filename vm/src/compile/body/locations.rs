//! Variables, elements and properties: reading them, and finding them in order to write.

use spoor_syntax::ast::{ClassRef, Expr, ExprKind};

use super::{Compiler, Dest, NONE};
use crate::bytecode::{Action, CONTEXT_SLOT, ClassSource, Opcode, Operand, Slot};
use crate::{Fetch, Function, FunctionFlags, Key, Modifiers, Result, Str, Value, Variables};

/// A place whose keys and names have been evaluated, but that has not been looked up.
#[derive(Clone)]
pub(super) struct Location {
    pub(super) base: Operand,
    pub(super) steps: Vec<(Opcode, Operand)>,
}

impl Location {
    pub(super) fn at(base: Operand) -> Location {
        Location { base, steps: Vec::new() }
    }

    pub(super) fn then(mut self, step: Opcode, operand: Operand) -> Location {
        self.steps.push((step, operand));
        self
    }

    pub(super) fn appends(&self) -> bool {
        self.steps.contains(&(Opcode::ElementStep, NONE))
    }

    pub(super) fn operands(&self) -> impl Iterator<Item = Operand> {
        [self.base].into_iter().chain(self.steps.iter().map(|step| step.1))
    }

    pub(super) fn kept(&self) -> Location {
        Location { base: self.base.kept(), steps: self.steps.iter().map(|&(step, key)| (step, key.kept())).collect() }
    }
}

pub(super) fn is_globals(expression: &Expr<'_>) -> bool {
    matches!(expression.kind, ExprKind::Variable(b"GLOBALS"))
}

pub(super) fn is_variable(expression: &Expr<'_>) -> bool {
    use ExprKind::*;
    matches!(
        expression.kind,
        Variable(_) | VariableVariable(_) | Index { .. } | Property { .. } | StaticProperty { .. }
    )
}

pub(super) fn is_call(expression: &Expr<'_>) -> bool {
    use ExprKind::*;
    matches!(expression.kind, Call { .. } | DynamicCall { .. } | MethodCall { .. } | StaticCall { .. } | Pipe { .. })
}

/// What a member access or an index applies to.
pub(super) fn receiver<'a>(expression: &Expr<'a>) -> Option<&'a Expr<'a>> {
    match expression.kind {
        ExprKind::Index { base: inner, .. }
        | ExprKind::Property { object: inner, .. }
        | ExprKind::MethodCall { object: inner, .. }
        | ExprKind::StaticProperty { class: &ClassRef::Dynamic(inner), .. }
        | ExprKind::StaticCall { class: &ClassRef::Dynamic(inner), .. } => Some(inner),
        _ => None,
    }
}

fn is_nullsafe(expression: &Expr<'_>) -> bool {
    matches!(expression.kind, ExprKind::Property { nullsafe: true, .. } | ExprKind::MethodCall { nullsafe: true, .. })
}

pub(super) fn short_circuits<'a>(expression: &'a Expr<'a>) -> bool {
    std::iter::successors(Some(expression), |link| receiver(link)).any(is_nullsafe)
}

impl<'a> Compiler<'_, '_, 'a> {
    pub(super) fn surely_has_this(&self) -> bool {
        let unsure = FunctionFlags::CLOSURE | FunctionFlags::SCRIPT | FunctionFlags::INITIALIZER;
        let modifiers = self.prototype.modifiers;
        modifiers.has(Modifiers::VISIBILITY) && !modifiers.has(Modifiers::STATIC) && !self.prototype.is(unsure)
    }

    fn is_superglobal(&mut self, name: &[u8]) -> bool {
        name == b"GLOBALS" || (name.starts_with(b"_") && self.unit.vm.prepare_superglobal(name))
    }

    /// The slot of a variable that has one.
    pub(super) fn variable_operand(&mut self, name: &[u8]) -> Option<Operand> {
        if name != b"this" {
            return (!self.is_superglobal(name)).then(|| Operand::Local(self.local(name)));
        }
        self.uses_this = true;
        if !self.surely_has_this() {
            self.emit(Opcode::CheckThis, NONE, &[]);
        }
        Some(Operand::Local(CONTEXT_SLOT))
    }

    pub(super) fn assignable_local(&mut self, target: &Expr<'_>) -> Option<Slot> {
        match target.kind {
            ExprKind::Variable(name) if name != b"this" => self.variable_operand(name)?.slot(),
            _ => None,
        }
    }

    /// Like `operand`, but perhaps without warnings.
    pub(super) fn fetch(&mut self, expression: &'a Expr<'a>, fetch: Fetch) -> Result<Operand> {
        if !is_variable(expression) {
            return self.operand(expression);
        }
        match self.simple_operand(expression) {
            Some(operand) => Ok(operand),
            None => self.access(expression, fetch, Dest::Push).map(|()| Operand::Temp(self.top - 1)),
        }
    }

    /// Compiles a whole chain of accesses.
    pub(super) fn access(&mut self, expression: &'a Expr<'a>, fetch: Fetch, dest: Dest) -> Result {
        self.chain(expression, dest, Value::NULL, |compiler, dest| compiler.last_link(expression, fetch, dest))
    }

    /// Compiles a chain with `links`. If a `?->` cuts it short, its value is `otherwise`.
    pub(super) fn chain(
        &mut self,
        expression: &'a Expr<'a>,
        dest: Dest,
        otherwise: Value,
        links: impl FnOnce(&mut Self, Dest) -> Result,
    ) -> Result {
        let (mark, outer) = (self.top, self.short_circuits.len());
        links(self, dest)?;
        if self.short_circuits.len() > outer {
            self.line = expression.line;
            let end = self.jump_always();
            let cuts = self.short_circuits.split_off(outer);
            self.land(cuts);
            let otherwise = self.constant(otherwise);
            self.deliver(mark, dest, otherwise);
            self.land([end]);
        }
        Ok(())
    }

    /// Compiles the part of a chain that the next access applies to.
    pub(super) fn link(&mut self, expression: &'a Expr<'a>, fetch: Fetch) -> Result<Operand> {
        if receiver(expression).is_none() {
            return self.fetch(expression, fetch);
        }
        self.unit.vm.check_native_stack()?;
        match self.simple_operand(expression) {
            Some(operand) => Ok(operand),
            None => self.last_link(expression, fetch, Dest::Push).map(|()| Operand::Temp(self.top - 1)),
        }
    }

    pub(super) fn linked_class(&mut self, class: &'a ClassRef<'a>) -> Result<(ClassSource, Operand)> {
        match class {
            ClassRef::Named(name) => self.named_class(name),
            ClassRef::Dynamic(expression) => Ok((ClassSource::Operand, self.link(expression, Fetch::Read)?)),
        }
    }

    pub(super) fn stop_if_null(&mut self, access: &Expr<'_>, object: Operand, fetch: Fetch) {
        if is_nullsafe(access) {
            let cut = self.jump(Opcode::JumpIfNull(fetch), NONE, &[object.kept()]);
            self.short_circuits.push(cut);
        }
    }

    fn last_link(&mut self, expression: &'a Expr<'a>, fetch: Fetch, dest: Dest) -> Result {
        let mark = self.top;
        let (opcode, inputs) = match expression.kind {
            ExprKind::Variable(b"GLOBALS") => (Opcode::ReadGlobals, [NONE; 2]),
            ExprKind::Index { index: None, .. } => return self.error("Cannot use [] for reading"),
            ExprKind::Index { base, index: Some(index) } if !is_globals(base) => {
                (Opcode::ReadElement(fetch), [self.link(base, fetch)?, self.operand(index)?])
            }
            ExprKind::Property { object, name, .. } => {
                let object = self.link(object, fetch)?;
                self.stop_if_null(expression, object, fetch);
                (Opcode::ReadProperty(fetch), [object, self.member_name(name)?])
            }
            ExprKind::StaticProperty { class, name } => {
                let (source, class) = self.linked_class(class)?;
                (Opcode::ReadStatic(source, fetch), [class, self.member_name(name)?])
            }
            _ if is_call(expression) => return self.call(expression, dest, false),
            _ => {
                let location = self.location(expression)?;
                self.read(mark, dest, &location, fetch);
                return Ok(());
            }
        };
        self.produce(mark, dest, opcode, &inputs);
        Ok(())
    }

    /// A constant name is always a string.
    pub(super) fn member_name(&mut self, name: &'a Expr<'a>) -> Result<Operand> {
        let (mark, name) = (self.top, self.operand(name)?);
        if self.code.constant(name).is_some_and(|name| name.as_string().is_none()) {
            self.deliver(mark, Dest::Push, name);
            return Ok(Operand::Temp(mark));
        }
        Ok(name)
    }

    pub(super) fn constant_key(&mut self, key: &Expr<'_>) -> Option<Key> {
        let key = self.unit.fold(key)?;
        key.as_int().map(Key::Int).or_else(|| key.into_string().map(Key::from))
    }

    /// A location that is assigned to, with the errors for those that cannot be.
    pub(super) fn writable_location(&mut self, target: &'a Expr<'a>) -> Result<Location> {
        self.line = target.line;
        match target.kind {
            ExprKind::Call { .. } | ExprKind::DynamicCall { .. } | ExprKind::Pipe { .. } => {
                self.error("Can't use function return value in write context")
            }
            ExprKind::MethodCall { .. } | ExprKind::StaticCall { .. } => {
                self.error("Can't use method return value in write context")
            }
            ExprKind::Variable(b"GLOBALS") => {
                self.error("$GLOBALS can only be modified using the $GLOBALS[$name] = $value syntax")
            }
            _ if short_circuits(target) => self.error("Can't use nullsafe operator in write context"),
            _ => self.location(target),
        }
    }

    pub(super) fn location(&mut self, expression: &'a Expr<'a>) -> Result<Location> {
        self.unit.vm.check_native_stack()?;
        let by_name =
            |variables: Variables, name: Operand| Location::at(NONE).then(Opcode::VariableStep(variables), name);
        self.line = expression.line;
        Ok(match expression.kind {
            ExprKind::Variable(b"GLOBALS") => Location::at(self.push(expression)?),
            ExprKind::Variable(name) => match self.variable_operand(name) {
                Some(local) => Location::at(local),
                None => by_name(Variables::Global, self.constant(Str::intern(name))),
            },
            ExprKind::VariableVariable(name) => {
                (self.reaches_variables_by_name, self.uses_this) = (true, true);
                by_name(Variables::Local, self.member_name(name)?)
            }
            ExprKind::Index { base, index } if is_globals(base) => match index {
                Some(name) => by_name(Variables::Global, self.member_name(name)?),
                None => return self.error("Cannot append to $GLOBALS"),
            },
            ExprKind::Index { base, index } => {
                if !is_variable(base)
                    && !is_call(base)
                    && !matches!(base.kind, ExprKind::New { .. } | ExprKind::NewAnonymous { .. })
                {
                    return self.error("Cannot use temporary expression in write context");
                }
                self.location(base)?.then(Opcode::ElementStep, index.map_or(Ok(NONE), |index| self.operand(index))?)
            }
            ExprKind::Property { object, name, .. } => {
                self.location(object)?.then(Opcode::PropertyStep, self.member_name(name)?)
            }
            ExprKind::StaticProperty { class, name } => {
                let (source, class) = self.class(class)?;
                Location::at(class).then(Opcode::StaticStep(source), self.member_name(name)?)
            }
            _ if is_call(expression) => {
                let result = self.reference_or_value(expression)?;
                self.refuse_operator_result()?;
                Location::at(result)
            }
            _ => Location::at(self.push(expression)?),
        })
    }

    /// For the call that has just been compiled, whose result is to be written to.
    pub(super) fn refuse_operator_result(&mut self) -> Result {
        let call = self.code.ops.last().filter(|op| op.opcode == Opcode::CallLeaf);
        let callee = call.and_then(|call| self.code.constants[call.number as usize].as_function());
        if callee.is_some_and(Function::is_operator) {
            return self.error("Cannot use result of built-in function in write context");
        }
        Ok(())
    }

    pub(super) fn read(&mut self, mark: Slot, dest: Dest, location: &Location, fetch: Fetch) {
        let (scratch, mut value) = (self.top, location.base);
        if location.steps.is_empty() {
            self.produce(mark, dest, Opcode::Move(fetch), &[value]);
        }
        for (index, &(step, key)) in location.steps.iter().enumerate() {
            let (opcode, inputs) = match step {
                Opcode::StaticStep(source) => (Opcode::ReadStatic(source, fetch), [value, key]),
                Opcode::VariableStep(variables) => (Opcode::ReadVariable(variables, fetch), [key, NONE]),
                Opcode::PropertyStep => (Opcode::ReadProperty(fetch), [value, key]),
                _ => (Opcode::ReadElement(fetch), [value, key]),
            };
            let (mark, dest) = if index + 1 == location.steps.len() { (mark, dest) } else { (scratch, Dest::Push) };
            value = self.produce(mark, dest, opcode, &inputs).dest;
        }
    }

    pub(super) fn act(&mut self, mark: Slot, dest: Dest, location: &Location, action: Action, value: Operand) {
        let mut base = location.base;
        if !location.steps.is_empty() {
            self.emit(Opcode::Path, NONE, &[std::mem::take(&mut base)]).number = location.steps.len() as u32;
            location.steps.iter().for_each(|&(step, key)| _ = self.emit(step, NONE, &[key]));
        }
        // An action's result is always a temporary, which keeps its handlers few.
        let result = self
            .produce(mark, if dest == Dest::Discard { dest } else { Dest::Push }, Opcode::Act(action), &[base, value])
            .dest;
        if let Dest::Local(_) = dest {
            self.deliver(mark, dest, result);
        }
    }

    /// A temporary that is a reference to the expression if there can be one.
    pub(super) fn reference_or_value(&mut self, expression: &'a Expr<'a>) -> Result<Operand> {
        let mark = self.top;
        if short_circuits(expression) {
            return self.error("Cannot take reference of a nullsafe chain");
        } else if is_call(expression) {
            self.call(expression, Dest::Push, true)?;
        } else if is_variable(expression) && !is_globals(expression) {
            let location = self.location(expression)?;
            self.act(mark, Dest::Push, &location, Action::Share, NONE);
        } else {
            self.expression(expression, Dest::Push)?;
        }
        Ok(Operand::Temp(mark))
    }
}
