//! Assignments of every kind. The target's keys are evaluated first, then the value, and only then is the target found.

use spoor_syntax::ast::{BinaryOp, Expr, ExprKind, IncDec};

use super::locations::{Location, is_call, is_globals};
use super::{Compiler, Dest, NONE};
use crate::bytecode::{Action, Opcode, Operand, ReferenceUse};
use crate::{Fetch, Result};

impl<'a> Compiler<'_, '_, 'a> {
    fn target(&mut self, target: &'a Expr<'a>) -> Result<Location> {
        match target.kind {
            ExprKind::Variable(b"this") => self.error("Cannot re-assign $this"),
            _ => self.writable_location(target),
        }
    }

    pub(super) fn assign(&mut self, target: &'a Expr<'a>, value: &'a Expr<'a>, dest: Dest) -> Result {
        if let ExprKind::Array { .. } = target.kind {
            return self.assign_list(target, value, dest);
        }
        if let (Some(slot), Dest::Discard) = (self.assignable_local(target), dest) {
            return self.expression(value, Dest::Local(slot));
        }
        self.update(target, Action::Assign, value, dest)
    }

    fn update(&mut self, target: &'a Expr<'a>, action: Action, value: &'a Expr<'a>, dest: Dest) -> Result {
        let mark = self.top;
        let location = self.target(target)?;
        let line = self.line;
        let value = self.operand(value)?;
        self.line = line;
        self.act(mark, dest, &location, action, value);
        Ok(())
    }

    /// Assigns or binds a value that is already there.
    pub(super) fn store(&mut self, target: &'a Expr<'a>, action: Action, value: Operand) -> Result {
        let mark = self.top;
        if let ExprKind::Array { .. } = target.kind {
            self.destructure(target, value.kept())?;
            self.free(value);
        } else if let (Some(slot), Action::Assign) = (self.assignable_local(target), action) {
            self.deliver(mark, Dest::Local(slot), value);
        } else {
            let location = self.target(target)?;
            self.act(mark, Dest::Discard, &location, action, value);
        }
        Ok(())
    }

    pub(super) fn assign_with(
        &mut self,
        op: BinaryOp,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
        dest: Dest,
    ) -> Result {
        let (Some(slot), Dest::Discard) = (self.assignable_local(target), dest) else {
            return self.update(target, Action::Modify(op), value, dest);
        };
        let mark = self.top;
        let value = self.operand(value)?;
        self.line = target.line;
        self.produce(mark, Dest::Local(slot), Opcode::Binary(op), &[Operand::Local(slot), value]);
        Ok(())
    }

    pub(super) fn increment(&mut self, op: IncDec, target: &'a Expr<'a>, dest: Dest) -> Result {
        let mark = self.top;
        let location = self.writable_location(target)?;
        self.act(mark, dest, &location, Action::Step(op), NONE);
        Ok(())
    }

    pub(super) fn assign_reference(&mut self, target: &'a Expr<'a>, source: &'a Expr<'a>, dest: Dest) -> Result {
        if is_globals(source) {
            return self.error("Cannot acquire reference to $GLOBALS");
        }
        let mark = self.top;
        let location = self.target(target)?;
        let (source_mark, mut reference) = (self.top, self.reference_or_value(source)?);
        if is_call(source) {
            self.refuse_operator_result()?;
            reference = self
                .produce(source_mark, Dest::Push, Opcode::RequireReference(ReferenceUse::Assign), &[reference])
                .dest;
        }
        self.act(mark, dest, &location, Action::Bind, reference);
        Ok(())
    }

    pub(super) fn assign_if_null(&mut self, target: &'a Expr<'a>, value: &'a Expr<'a>, dest: Dest) -> Result {
        let mark = self.top;
        let location = self.target(target)?;
        if location.appends() {
            return self.error("Cannot use [] for reading");
        }
        let (result, inner) = (self.top, if dest == Dest::Discard { dest } else { Dest::Push });
        self.read(result, Dest::Push, &location.kept(), Fetch::Quiet);
        let found = self.destination(result, inner);
        let settled = self.jump(Opcode::Coalesce, found, &[Operand::Temp(result)]);
        self.top = result;
        let mut value = self.operand(value)?;
        if value == location.base {
            // The target may be about to become an array.
            value = self.produce(result, Dest::Push, Opcode::Move(Fetch::Read), &[value]).dest;
        }
        self.act(result, inner, &location.kept(), Action::Assign, value);
        self.land([settled]);
        location.operands().for_each(|operand| self.free(operand));
        match inner {
            Dest::Discard => self.top = mark,
            _ => self.deliver(mark, dest, found),
        }
        Ok(())
    }
}
