//! Statements that are neither loops nor exits.

use spoor_syntax::ast::{self, BinaryOp, Block, Expr, ExprKind, Stmt, StmtKind};

use super::exits::Construct;
use super::locations::Location;
use super::{Compiler, Dest, Jump, NONE};
use crate::bytecode::{Action, Opcode, Operand, SwitchKind};
use crate::{Array, Bytes, KeyRef, Level, Result, Str, Value, Variables, View};

impl<'a> Compiler<'_, '_, 'a> {
    pub(super) fn block(&mut self, block: Block<'a>) -> Result {
        self.statements(block, false)
    }

    pub(super) fn statements(&mut self, block: Block<'a>, top_level: bool) -> Result {
        block.iter().try_for_each(|statement| self.statement(statement, top_level))
    }

    fn statement(&mut self, statement: &'a Stmt<'a>, top_level: bool) -> Result {
        self.line = statement.line;
        for declaration in self.unit.enter_statement(statement, top_level)? {
            self.emit(Opcode::Declare, NONE, &[]).number = self.code.declarations.len() as u32;
            self.code.declarations.push(declaration);
        }
        match statement.kind {
            StmtKind::Expression(expression) => self.expression(expression, Dest::Discard),
            StmtKind::Echo(expressions) => expressions.iter().try_for_each(|expression| self.echo(expression)),
            StmtKind::Block(block) => self.statements(block, top_level),
            StmtKind::If { arms, otherwise } => self.if_statement(arms, otherwise),
            StmtKind::While { condition, body } => {
                self.conditional_loop(statement, std::slice::from_ref(condition), body, &[])
            }
            StmtKind::DoWhile { body, condition } => self.do_while(statement, body, condition),
            StmtKind::For(head) => {
                self.discard_all(head.initializers)?;
                self.conditional_loop(statement, head.conditions, head.body, head.steps)
            }
            StmtKind::Foreach(foreach) => self.foreach(statement, foreach),
            StmtKind::Switch { subject, cases } => self.switch(statement, subject, cases),
            StmtKind::Break(levels) => self.break_statement(levels, false),
            StmtKind::Continue(levels) => self.break_statement(levels, true),
            StmtKind::Return(value) => self.return_statement(value),
            StmtKind::Goto(label) => self.goto(label),
            StmtKind::Label(label) => self.label(label),
            StmtKind::Try(parts) => self.try_statement(statement, parts),
            StmtKind::Global(variables) => variables.iter().try_for_each(|variable| self.global(variable)),
            StmtKind::Static(variables) => variables.iter().try_for_each(|variable| self.static_variable(variable)),
            StmtKind::Unset(targets) => targets.iter().try_for_each(|target| self.unset(target)),
            StmtKind::Namespace { body, .. } | StmtKind::Declare { body, .. } => {
                let is_namespace = matches!(statement.kind, StmtKind::Namespace { .. });
                self.statements(body.unwrap_or_default(), is_namespace)?;
                self.unit.leave_statement(statement);
                Ok(())
            }
            StmtKind::Empty
            | StmtKind::Function(_)
            | StmtKind::Class(_)
            | StmtKind::Const { .. }
            | StmtKind::Use(_)
            | StmtKind::HaltCompiler { .. } => Ok(()),
        }
    }

    pub(super) fn discard_all(&mut self, expressions: &'a [Expr<'a>]) -> Result {
        expressions.iter().try_for_each(|expression| self.expression(expression, Dest::Discard))
    }

    pub(super) fn echo(&mut self, expression: &'a Expr<'a>) -> Result {
        let mark = self.top;
        let value = self.operand(expression)?;
        self.produce(mark, Dest::Discard, Opcode::Echo, &[value]);
        Ok(())
    }

    fn if_statement(&mut self, arms: &'a [ast::IfArm<'a>], otherwise: Option<Block<'a>>) -> Result {
        let mut ends = Vec::new();
        for (index, arm) in arms.iter().enumerate() {
            let skips = self.branch(arm.condition, false)?;
            self.block(arm.body)?;
            if index + 1 < arms.len() || otherwise.is_some() {
                ends.push(self.jump_always());
            }
            self.land(skips);
        }
        self.block(otherwise.unwrap_or_default())?;
        self.land(ends);
        Ok(())
    }

    fn switch(&mut self, statement: &'a Stmt<'a>, subject: &'a Expr<'a>, cases: &'a [ast::Case<'a>]) -> Result {
        for case in cases.iter().filter(|case| case.ends_in_semicolon) {
            let message = "Case statements followed by a semicolon (;) are deprecated, use a colon (:) instead";
            self.unit.raise(Level::DEPRECATED, case.line, format_args!("{message}"))?;
        }
        if let Some(second) = cases.iter().filter(|case| case.value.is_none()).nth(1) {
            self.line = second.line;
            return self.error("Switch statements may only contain one default clause");
        }
        let mark = self.top;
        let subject = self.operand(subject)?.kept();
        let tests = cases.iter().enumerate().filter_map(|(arm, case)| Some((arm, case.value?))).collect::<Vec<_>>();
        let mut dispatch = self.dispatch(subject, &tests, BinaryOp::Equal)?;
        self.enter_construct(statement, Construct::Switch(subject));
        for (arm, case) in cases.iter().enumerate() {
            self.start_arm(&mut dispatch, arm, case.value.is_none());
            self.block(case.body)?;
        }
        let left = self.leave_construct();
        self.land(left.breaks.into_iter().chain(left.continues).chain(dispatch.misses));
        self.free(subject);
        self.top = mark;
        Ok(())
    }

    /// Emits the tests of a `switch` or `match`: a table where one can serve, then a comparison for each.
    pub(super) fn dispatch(
        &mut self,
        subject: Operand,
        tests: &[(usize, &'a Expr<'a>)],
        op: BinaryOp,
    ) -> Result<Dispatch> {
        let mut dispatch = Dispatch { table: None, hits: Vec::new(), misses: Vec::new() };
        let keys = tests.iter().map(|&(arm, test)| Some((arm, self.unit.fold(test)?))).collect::<Option<Vec<_>>>();
        if let Some(keys) = keys.filter(|keys| keys.len() > 2)
            && let Some(kind) = table_kind(&keys, op)
        {
            let table = self.constant(Array::new());
            let switch = self.jump(Opcode::Switch(kind), NONE, &[subject, table]);
            dispatch.misses.push(switch);
            dispatch.table = Some((switch, keys.into_iter().rev().collect()));
        }
        for &(arm, test) in tests {
            let mark = self.top;
            if self.code.constant(subject).and_then(Value::as_bool) == Some(true)
                && (op == BinaryOp::Equal || is_boolean(test))
            {
                dispatch.hits.extend(self.branch(test, true)?.into_iter().map(|hit| (arm, hit)));
            } else {
                let inputs = [subject, self.operand(test)?];
                dispatch.hits.push((arm, self.jump(Opcode::Compare(op, true), NONE, &self.constant_last(op, inputs))));
            }
            self.top = mark;
        }
        dispatch.hits.reverse();
        dispatch.misses.push(self.jump_always());
        Ok(dispatch)
    }

    /// Sends an arm's tests here. Arms come in order.
    pub(super) fn start_arm(&mut self, dispatch: &mut Dispatch, arm: usize, is_default: bool) {
        while let Some((_, hit)) = dispatch.hits.pop_if(|(hit_arm, _)| *hit_arm == arm) {
            self.land([hit]);
        }
        if is_default {
            self.land(dispatch.misses.drain(..));
        }
        let Some((switch, keys)) = &mut dispatch.table else { return };
        let distance = self.here() - switch.0;
        let Operand::Constant(table) = self.code.ops[switch.0 as usize].b else { return };
        let Some(table) = self.code.constants[table as usize].as_array_mut() else { return };
        while let Some((_, key)) = keys.pop_if(|(key_arm, _)| *key_arm == arm) {
            let key = key.as_string().map_or(KeyRef::Int(key.payload() as i64), KeyRef::String);
            if !table.contains(key) {
                table.insert(key, distance);
            }
        }
    }

    fn global(&mut self, variable: &'a Expr<'a>) -> Result {
        let mark = self.top;
        match variable.kind {
            ExprKind::Variable(b"this") => return self.error("Cannot use $this as global variable"),
            ExprKind::Variable(name) => {
                let inputs = [Operand::Local(self.local(name)), self.constant(Str::intern(name))];
                self.emit(Opcode::BindGlobal, NONE, &inputs);
            }
            _ => {
                let local = self.location(variable)?;
                let name = local.steps.first().map_or(NONE, |step| step.1.kept());
                let global = Location::at(NONE).then(Opcode::VariableStep(Variables::Global), name);
                let reference = self.top;
                self.act(reference, Dest::Push, &global, Action::Share, NONE);
                self.act(mark, Dest::Discard, &local, Action::Bind, Operand::Temp(reference));
            }
        }
        Ok(())
    }

    fn static_variable(&mut self, variable: &'a ast::StaticVariable<'a>) -> Result {
        self.line = variable.line;
        let name = Str::intern(variable.name);
        if name == *"this" {
            return self.error("Cannot use $this as static variable");
        }
        if self.code.static_names.contains(&name) || self.prototype.captures.iter().any(|capture| capture.name == name)
        {
            return self.error(format_args!("Duplicate declaration of static variable ${}", Bytes(variable.name)));
        }
        let (mark, local) = (self.top, Operand::Local(self.local(&name)));
        let index = self.constant(self.code.static_names.len());
        self.code.static_names.push(name);
        let bound = self.jump(Opcode::BindStatic, NONE, &[local, index]);
        let value = match variable.initializer {
            Some(initializer) => self.operand(initializer)?,
            None => self.constant(Value::NULL),
        };
        self.produce(mark, Dest::Discard, Opcode::InitializeStatic, &[local, index, value]);
        self.land([bound]);
        Ok(())
    }

    fn unset(&mut self, target: &'a Expr<'a>) -> Result {
        if matches!(target.kind, ExprKind::Variable(b"this")) {
            return self.error("Cannot unset $this");
        } else if let ExprKind::Index { index: None, .. } = target.kind {
            return self.error("Cannot use [] for unsetting");
        }
        let mark = self.top;
        let location = self.writable_location(target)?;
        if location.appends() {
            return self.error("Cannot use [] for unsetting");
        }
        self.act(mark, Dest::Discard, &location, Action::Unset, NONE);
        Ok(())
    }
}

/// The jumps of a `switch` or `match` that have yet to find their arms, last first.
pub(super) struct Dispatch {
    table: Option<(Jump, Vec<(usize, Value)>)>,
    hits: Vec<(usize, Jump)>,
    pub(super) misses: Vec<Jump>,
}

fn table_kind(keys: &[(usize, Value)], op: BinaryOp) -> Option<SwitchKind> {
    let all = |test: fn(View<'_>) -> bool| keys.iter().all(|(_, key)| test(key.view()));
    if op == BinaryOp::Identical {
        return all(|key| matches!(key, View::Int(_) | View::String(_))).then_some(SwitchKind::Strict);
    }
    // A string with no digit is not numeric, so it equals only itself.
    let words = all(|key| matches!(key, View::String(string) if !string.iter().any(u8::is_ascii_digit)));
    if words {
        Some(SwitchKind::LooseStrings)
    } else {
        all(|key| matches!(key, View::Int(_))).then_some(SwitchKind::LooseInts)
    }
}

fn is_boolean(expression: &Expr<'_>) -> bool {
    match expression.kind {
        ExprKind::Binary { op, .. } => super::conditions::is_comparison(op),
        ExprKind::Unary { op, .. } => op == ast::UnaryOp::Not,
        _ => matches!(expression.kind, ExprKind::Logical { .. } | ExprKind::Instanceof { .. }),
    }
}
