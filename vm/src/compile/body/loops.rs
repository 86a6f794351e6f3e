//! Loops. Each tests before it starts and again at its end, so a round takes one jump and is entered at its anchor.

use spoor_syntax::ast::{self, Block, Expr, ExprKind, Stmt};

use super::exits::Construct;
use super::{Compiler, Dest, Jump, NONE};
use crate::bytecode::{Action, ITERATION_SLOTS, Opcode, Operand};
use crate::{Result, Value};

impl<'a> Compiler<'_, '_, 'a> {
    pub(super) fn anchor(&mut self) -> u32 {
        self.emit(Opcode::Anchor, NONE, &[]);
        self.here() - 1
    }

    /// Compiles a body, lands its `continue`s after it, and returns its `break`s.
    fn loop_body(&mut self, statement: &'a Stmt<'a>, construct: Construct, body: Block<'a>) -> Result<Vec<Jump>> {
        self.enter_construct(statement, construct);
        self.block(body)?;
        let left = self.leave_construct();
        self.land(left.continues);
        Ok(left.breaks)
    }

    fn test(&mut self, conditions: &'a [Expr<'a>], when: bool) -> Result<Vec<Jump>> {
        let Some((last, others)) = conditions.split_last() else {
            return Ok(if when { vec![self.jump_always()] } else { Vec::new() });
        };
        self.discard_all(others)?;
        self.branch(last, when)
    }

    pub(super) fn conditional_loop(
        &mut self,
        statement: &'a Stmt<'a>,
        conditions: &'a [Expr<'a>],
        body: Block<'a>,
        steps: &'a [Expr<'a>],
    ) -> Result {
        let tests_twice = conditions.iter().all(|condition| is_repeatable(condition, 5));
        let early_anchor = (!tests_twice).then(|| self.anchor());
        let skips = self.test(conditions, false)?;
        self.line = statement.line;
        let anchor = early_anchor.unwrap_or_else(|| self.anchor());
        let breaks = self.loop_body(statement, Construct::Loop, body)?;
        self.discard_all(steps)?;
        let repeats = self.test(if tests_twice { conditions } else { &[] }, true)?;
        self.aim(repeats, anchor);
        self.land(skips.into_iter().chain(breaks));
        Ok(())
    }

    pub(super) fn do_while(&mut self, statement: &'a Stmt<'a>, body: Block<'a>, condition: &'a Expr<'a>) -> Result {
        let anchor = self.anchor();
        let breaks = self.loop_body(statement, Construct::Loop, body)?;
        let repeats = self.branch(condition, true)?;
        self.aim(repeats, anchor);
        self.land(breaks);
        Ok(())
    }

    pub(super) fn foreach(&mut self, statement: &'a Stmt<'a>, foreach: &'a ast::Foreach<'a>) -> Result {
        match foreach.key {
            Some(key) if key.by_reference => return self.error("Key element cannot be a reference"),
            Some(key) if matches!(key.target.kind, ExprKind::Array { .. }) => {
                return self.error("Cannot use list as key element");
            }
            _ => {}
        }
        let (mark, target) = (self.top, foreach.value.target);
        let by_reference = foreach.value.by_reference || super::arrays::takes_references(target);
        let shares_subject = by_reference && !super::locations::short_circuits(foreach.subject);
        let subject =
            if shares_subject { self.reference_or_value(foreach.subject)? } else { self.operand(foreach.subject)? };
        self.top = mark;
        self.reserve(ITERATION_SLOTS);
        self.line = foreach.subject.line;
        let refused = self.jump(Opcode::IterateStart { by_reference }, Operand::Temp(mark), &[subject]);

        let iteration = Operand::Kept(mark);
        let direct = self.assignable_local(target).filter(|_| !by_reference);
        let value = direct.map_or_else(|| Operand::Temp(self.reserve(1)), Operand::Local);
        let empty = self.jump(Opcode::Iterate(false), value, &[iteration]);
        let anchor = self.anchor();
        self.take_key_and_value(foreach, iteration, value)?;
        self.top = mark + ITERATION_SLOTS;

        let breaks = self.loop_body(statement, Construct::Foreach(mark), foreach.body)?;
        self.line = foreach.subject.line;
        let repeat = self.jump(Opcode::Iterate(true), value, &[iteration]);
        self.aim([repeat], anchor);
        self.land(breaks.into_iter().chain([empty]));
        self.produce(mark, Dest::Discard, Opcode::IterateEnd, &[Operand::Temp(mark)]);
        self.land([refused]);
        Ok(())
    }

    fn take_key_and_value(&mut self, foreach: &'a ast::Foreach<'a>, iteration: Operand, value: Operand) -> Result {
        let key_temp = self.top;
        let direct_key = foreach.key.and_then(|key| self.assignable_local(key.target)).filter(|_| !value.is_temp());
        if foreach.key.is_some() {
            self.produce(key_temp, direct_key.map_or(Dest::Push, Dest::Local), Opcode::IterateKey, &[iteration]);
        }
        if value.is_temp() {
            let action = if foreach.value.by_reference { Action::Bind } else { Action::Assign };
            self.store(foreach.value.target, action, value)?;
        }
        match foreach.key {
            Some(key) if direct_key.is_none() => self.store(key.target, Action::Assign, Operand::Temp(key_temp)),
            _ => Ok(()),
        }
    }

    pub(super) fn null(&mut self) -> Operand {
        self.constant(Value::NULL)
    }
}

/// Whether an expression is small, and declares nothing that a second copy would declare again.
fn is_repeatable(expression: &Expr<'_>, depth: u32) -> bool {
    let fits = |part: &Expr<'_>| depth > 0 && is_repeatable(part, depth - 1);
    let all_fit = |arguments: &ast::Arguments<'_>| arguments.list.iter().all(|argument| fits(argument.value));
    match expression.kind {
        ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::String(_) | ExprKind::Constant(_) | ExprKind::Variable(_) => {
            true
        }
        ExprKind::ClassConstant { class: ast::ClassRef::Named(_), name: part }
        | ExprKind::Unary { operand: part, .. }
        | ExprKind::IncDec { target: part, .. }
        | ExprKind::Isset([part])
        | ExprKind::Empty(part) => fits(part),
        ExprKind::Binary { left, right, .. }
        | ExprKind::Logical { left, right, .. }
        | ExprKind::Assign { target: left, value: right }
        | ExprKind::Index { base: left, index: Some(right) }
        | ExprKind::Property { object: left, name: right, .. } => fits(left) && fits(right),
        ExprKind::Call { arguments, .. } => all_fit(arguments),
        _ => false,
    }
}
