//! Expressions that decide where to go.

use spoor_syntax::ast::{BinaryOp, Expr, ExprKind, LogicalOp, MatchArm, UnaryOp};

use super::{Compiler, Dest, Jump, NONE};
use crate::bytecode::{Opcode, Operand};
use crate::{Fetch, Probe, Result, Variables};

pub(super) fn is_comparison(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Equal | NotEqual | Identical | NotIdentical | Less | LessOrEqual | Greater | GreaterOrEqual)
}

impl<'a> Compiler<'_, '_, 'a> {
    /// Emits jumps that are taken if the condition's truth is `when`.
    pub(super) fn branch(&mut self, condition: &'a Expr<'a>, when: bool) -> Result<Vec<Jump>> {
        self.unit.vm.check_native_stack()?;
        if let Some(value) = self.unit.fold(condition).filter(|value| value.as_float().is_none()) {
            return Ok(if value.to_bool() == when { vec![self.jump_always()] } else { Vec::new() });
        }
        let mark = self.top;
        let jump = match condition.kind {
            ExprKind::Unary { op: UnaryOp::Not, operand } => return self.branch(operand, !when),
            ExprKind::Logical { op, left, right } => {
                let deciding = op == LogicalOp::Or;
                let mut early = self.branch(left, deciding)?;
                let late = self.branch(right, when)?;
                if deciding != when {
                    self.land(early.drain(..));
                }
                early.extend(late);
                return Ok(early);
            }
            ExprKind::Binary { op, left, right } if is_comparison(op) => {
                let inputs = [self.compared_operand(left, right)?, self.operand(right)?];
                let inputs = self.constant_last(op, inputs);
                self.jump(Opcode::Compare(op, when), NONE, &inputs)
            }
            _ => {
                let value = self.operand(condition)?;
                self.jump(Opcode::JumpIf(when), NONE, &[value])
            }
        };
        self.top = mark;
        Ok(vec![jump])
    }

    /// Equality does not care for order, so only one order needs fast paths.
    pub(super) fn constant_last(&self, op: BinaryOp, [left, right]: [Operand; 2]) -> [Operand; 2] {
        use BinaryOp::*;
        let swaps = match (op, self.code.constant(left)) {
            (Identical | NotIdentical, Some(_)) => true,
            (Equal | NotEqual, Some(constant)) => constant.as_array().is_none(),
            _ => false,
        };
        if swaps { [right, left] } else { [left, right] }
    }

    /// In `($i = ..) < $limit` and `++$i < $limit`, the variable can stand for the result: nothing comes between.
    fn compared_operand(&mut self, left: &'a Expr<'a>, right: &Expr<'_>) -> Result<Operand> {
        use spoor_syntax::ast::IncDec::{PreDecrement, PreIncrement};
        if let ExprKind::Assign { target, .. } | ExprKind::IncDec { op: PreIncrement | PreDecrement, target } =
            left.kind
            && matches!(right.kind, ExprKind::Variable(_) | ExprKind::Int(_) | ExprKind::Float(_))
            && let Some(slot) = self.assignable_local(target)
        {
            return self.expression(left, Dest::Discard).map(|()| Operand::Local(slot));
        }
        self.operand(left)
    }

    /// Compiles two ways to one result: `first`, unless one of the jumps leads to `second`.
    pub(super) fn either(
        &mut self,
        jumps: Vec<Jump>,
        first: impl FnOnce(&mut Self) -> Result,
        second: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let mark = self.top;
        first(self)?;
        let end = self.jump_always();
        self.land(jumps);
        self.top = mark;
        second(self)?;
        self.land([end]);
        Ok(())
    }

    pub(super) fn truth_of(&mut self, falses: Vec<Jump>, dest: Dest) -> Result {
        let mark = self.top;
        if dest == Dest::Discard {
            self.land(falses);
            return Ok(());
        }
        let answer = |truth: bool| {
            move |compiler: &mut Self| {
                let truth = compiler.constant(truth);
                compiler.deliver(mark, dest, truth);
                Ok(())
            }
        };
        self.either(falses, answer(true), answer(false))
    }

    pub(super) fn ternary(
        &mut self,
        condition: &'a Expr<'a>,
        then: Option<&'a Expr<'a>>,
        otherwise: &'a Expr<'a>,
        dest: Dest,
    ) -> Result {
        if let (ExprKind::Ternary { then: inner, .. }, false) = (condition.kind, condition.parenthesized) {
            let forms = match (inner, then) {
                (Some(_), Some(_)) => Some(["a ? b : c ? d : e", "(a ? b : c) ? d : e", "a ? b : (c ? d : e)"]),
                (Some(_), None) => Some(["a ? b : c ?: d", "(a ? b : c) ?: d", "a ? b : (c ?: d)"]),
                (None, Some(_)) => Some(["a ?: b ? c : d", "(a ?: b) ? c : d", "a ?: (b ? c : d)"]),
                (None, None) => None,
            };
            if let Some([bare, left, right]) = forms {
                return self.error(format_args!(
                    "Unparenthesized `{bare}` is not supported. Use either `{left}` or `{right}`"
                ));
            }
        }
        let Some(then) = then else { return self.fallback(Opcode::Elvis, condition, otherwise, dest) };
        let falses = self.branch(condition, false)?;
        self.either(falses, |compiler| compiler.expression(then, dest), |compiler| compiler.expression(otherwise, dest))
    }

    /// `left ?? right` or `left ?: right`.
    pub(super) fn fallback(&mut self, opcode: Opcode, left: &'a Expr<'a>, right: &'a Expr<'a>, dest: Dest) -> Result {
        let mark = self.top;
        let left = self.fetch(left, if opcode == Opcode::Coalesce { Fetch::Quiet } else { Fetch::Read })?;
        let target = self.destination(mark, dest);
        let settled = self.jump(opcode, target, &[left]);
        self.top = mark;
        self.expression(right, dest)?;
        self.land([settled]);
        Ok(())
    }

    pub(super) fn match_expression(&mut self, subject: &'a Expr<'a>, arms: &'a [MatchArm<'a>], dest: Dest) -> Result {
        if let Some(second) = arms.iter().filter(|arm| arm.conditions.is_empty()).nth(1) {
            self.line = second.line;
            return self.error("Match expressions may only contain one default arm");
        }
        let (mark, line) = (self.top, self.line);
        let subject = self.operand(subject)?.kept();
        let tests =
            arms.iter().enumerate().flat_map(|(index, arm)| arm.conditions.iter().map(move |test| (index, test)));
        let mut dispatch = self.dispatch(subject, &tests.collect::<Vec<_>>(), BinaryOp::Identical)?;
        if arms.iter().all(|arm| !arm.conditions.is_empty()) {
            self.land(dispatch.misses.drain(..));
            self.line = line;
            self.emit(Opcode::UnhandledMatch, NONE, &[subject]);
        }
        let mut ends = Vec::new();
        for (index, arm) in arms.iter().enumerate() {
            self.start_arm(&mut dispatch, index, arm.conditions.is_empty());
            self.free(subject);
            self.top = mark;
            self.expression(arm.result, dest)?;
            ends.extend((index + 1 < arms.len()).then(|| self.jump_always()));
        }
        self.land(ends);
        self.destination(mark, dest);
        Ok(())
    }

    pub(super) fn isset(&mut self, targets: &'a [Expr<'a>], dest: Dest) -> Result {
        if let [target] = targets {
            return self.probe(target, Probe::Isset, dest);
        }
        let (mark, mut falses) = (self.top, Vec::new());
        for target in targets {
            self.probe(target, Probe::Isset, Dest::Push)?;
            falses.push(self.jump(Opcode::JumpIf(false), NONE, &[Operand::Temp(mark)]));
            self.top = mark;
        }
        self.truth_of(falses, dest)
    }

    /// `isset(target)`, or `!empty(target)`.
    pub(super) fn probe(&mut self, target: &'a Expr<'a>, probe: Probe, dest: Dest) -> Result {
        let mark = self.top;
        let (opcode, container, key) = match target.kind {
            ExprKind::Index { base, index: Some(index) } if !super::locations::is_globals(base) => {
                (Opcode::HasElement(probe), base, index)
            }
            ExprKind::Property { object, name, .. } => (Opcode::HasProperty(probe), object, name),
            _ if probe == Probe::Isset && !super::locations::is_variable(target) => {
                let advice = "you can use \"null !== expression\" instead";
                return self.error(format_args!("Cannot use isset() on the result of an expression ({advice})"));
            }
            _ => {
                let value = match target.kind {
                    ExprKind::Variable(b"this") if !self.surely_has_this() => {
                        self.uses_this = true;
                        let name = self.constant("this");
                        self.produce(mark, Dest::Push, Opcode::ReadVariable(Variables::Local, Fetch::Quiet), &[name])
                            .dest
                    }
                    _ => self.fetch(target, Fetch::Quiet)?,
                };
                if probe == Probe::Isset {
                    self.produce(mark, dest, Opcode::IsSet, &[value]);
                } else {
                    let value = self.produce(mark, Dest::Push, Opcode::Move(Fetch::Quiet), &[value]).dest;
                    self.produce(mark, dest, Opcode::Cast(crate::bytecode::CastType::Bool), &[value]);
                }
                return Ok(());
            }
        };
        self.chain(target, dest, false.into(), |compiler, dest| {
            let container = compiler.link(container, Fetch::Quiet)?;
            compiler.stop_if_null(target, container, Fetch::Quiet);
            let key =
                if opcode == Opcode::HasElement(probe) { compiler.operand(key)? } else { compiler.member_name(key)? };
            compiler.produce(mark, dest, opcode, &[container, key]);
            Ok(())
        })
    }
}
