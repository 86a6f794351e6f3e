//! Ways out of the statements around: `break`, `continue`, `goto`, `return`, and the `try` that may be in the way.
//!
//! A `finally` is compiled once. Whatever enters it leaves a number in a temporary, and a dispatch at its end goes on
//! with the exit that has that number. So all jumps in and out lead forwards.

use std::cell::OnceCell;
use std::collections::HashMap;

use spoor_syntax::ast::{self, BinaryOp, Block, Expr, ExprKind, Stmt, StmtKind, Text};

use super::{Compiler, Dest, Jump, NONE};
use crate::bytecode::{FINALLY_RETHROWS, Opcode, Operand, ReferenceUse, Slot, TryRegion};
use crate::types::TypeFlags;
use crate::{Bytes, Fetch, FunctionFlags, Level, Result, Tag, TagSet, Type};

#[derive(Default)]
pub(super) struct Exits<'a> {
    /// The whole body, where labels are looked for.
    pub(super) body: Block<'a>,
    open: Vec<Open<'a>>,
    labels: HashMap<Text<'a>, Label>,
    /// Found at the first `goto`.
    surroundings: OnceCell<HashMap<Text<'a>, Around<'a>>>,
}

/// The constructs around a label; the flag marks a `finally` block.
type Around<'a> = Vec<(&'a Stmt<'a>, bool)>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Construct {
    Loop,
    Foreach(Slot),
    Switch(Operand),
    /// The body and catches of a `try` that has a `finally`, with its first temporary.
    Guarded(Slot),
    Finally(Slot),
}

pub(super) struct Open<'a> {
    statement: &'a Stmt<'a>,
    construct: Construct,
    pub(super) breaks: Vec<Jump>,
    pub(super) continues: Vec<Jump>,
    /// The exits that a `finally` holds up, each with its jump there.
    held: Vec<(Exit<'a>, Jump)>,
}

#[derive(Default)]
struct Label {
    position: Option<u32>,
    waiting: Vec<Jump>,
}

#[derive(Clone, Copy)]
enum Exit<'a> {
    /// These hold the number of constructs that stay open.
    Break(usize),
    Continue(usize),
    Goto(usize, Text<'a>),
    Return(Operand),
}

impl<'a> Compiler<'_, '_, 'a> {
    pub(super) fn enter_construct(&mut self, statement: &'a Stmt<'a>, construct: Construct) {
        self.exits.open.push(Open {
            statement,
            construct,
            breaks: Vec::new(),
            continues: Vec::new(),
            held: Vec::new(),
        });
    }

    pub(super) fn leave_construct(&mut self) -> Open<'a> {
        self.exits.open.pop().expect("a construct was entered")
    }

    fn exit(&mut self, exit: Exit<'a>) -> Result {
        let staying = match exit {
            Exit::Break(staying) | Exit::Continue(staying) | Exit::Goto(staying, _) => staying,
            Exit::Return(_) => 0,
        };
        for depth in (staying..self.exits.open.len()).rev() {
            match self.exits.open[depth].construct {
                Construct::Loop => {}
                Construct::Foreach(slot) => _ = self.emit(Opcode::IterateEnd, NONE, &[Operand::Temp(slot)]),
                Construct::Switch(subject) => self.free(subject),
                Construct::Finally(first) if matches!(exit, Exit::Return(_)) => self.free(Operand::Temp(first + 1)),
                Construct::Finally(_) => return self.error("jump out of a finally block is disallowed"),
                Construct::Guarded(first) => {
                    let value = if let Exit::Return(value) = exit { value } else { self.null() };
                    self.tell_finally(first, self.exits.open[depth].held.len() as i64 + 1, value);
                    let exit = if let Exit::Return(_) = exit { Exit::Return(Operand::Temp(first + 1)) } else { exit };
                    let jump = self.jump_always();
                    self.exits.open[depth].held.push((exit, jump));
                    return Ok(());
                }
            }
        }
        if let Exit::Return(value) = exit {
            self.return_operand(value, false);
            return Ok(());
        }
        let jump = self.jump_always();
        match exit {
            Exit::Goto(_, label) => match self.exits.labels.entry(label).or_default() {
                &mut Label { position: Some(position), .. } => self.aim([jump], position),
                label => label.waiting.push(jump),
            },
            Exit::Continue(_) => self.exits.open[staying - 1].continues.push(jump),
            _ => self.exits.open[staying - 1].breaks.push(jump),
        }
        Ok(())
    }

    fn tell_finally(&mut self, first: Slot, number: i64, value: Operand) {
        let number = self.constant(number);
        let keeps_reference = self.returns_reference() && value.is_temp();
        let opcode =
            if keeps_reference { Opcode::RequireReference(ReferenceUse::Return) } else { Opcode::Move(Fetch::Read) };
        self.emit(opcode, Operand::Temp(first + 1), &[value]);
        self.emit(Opcode::Move(Fetch::Read), Operand::Temp(first), &[number]);
    }

    pub(super) fn break_statement(&mut self, levels: Option<&'a Expr<'a>>, continues: bool) -> Result {
        let word = if continues { "continue" } else { "break" };
        let levels = match levels.map(|levels| levels.kind) {
            None => 1,
            Some(ExprKind::Int(levels @ 1..)) => levels as usize,
            Some(ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::String(_)) => {
                return self.error(format_args!("'{word}' operator accepts only positive integers"));
            }
            Some(_) => {
                return self.error(format_args!("'{word}' operator with non-integer operand is no longer supported"));
            }
        };
        let is_breakable = |open: &Open<'_>| !matches!(open.construct, Construct::Guarded(_) | Construct::Finally(_));
        let targets = (0..self.exits.open.len()).rev().filter(|&depth| is_breakable(&self.exits.open[depth]));
        let targets = targets.collect::<Vec<_>>();
        if targets.is_empty() {
            return self.error(format_args!("'{word}' not in the 'loop' or 'switch' context"));
        }
        let Some(&depth) = targets.get(levels - 1) else {
            return self.error(format_args!("Cannot '{word}' {levels} levels"));
        };
        if continues && matches!(self.exits.open[depth].construct, Construct::Switch(_)) {
            let count = if levels == 1 { String::new() } else { format!(" {levels}") };
            let mut message = format!("\"continue{count}\" targeting switch is equivalent to \"break{count}\"");
            if levels < targets.len() {
                message += &format!(". Did you mean to use \"continue {}\"?", levels + 1);
            }
            self.unit.raise(Level::COMPILE_WARNING, self.line, format_args!("{message}"))?;
        }
        self.exit(if continues { Exit::Continue(depth + 1) } else { Exit::Break(depth + 1) })
    }

    pub(super) fn label(&mut self, name: Text<'a>) -> Result {
        let anchor = self.anchor();
        let label = self.exits.labels.entry(name).or_default();
        if label.position.replace(anchor).is_some() {
            return self.error(format_args!("Label '{}' already defined", Bytes(name)));
        }
        let waiting = std::mem::take(&mut label.waiting);
        self.aim(waiting, anchor);
        Ok(())
    }

    pub(super) fn goto(&mut self, label: Text<'a>) -> Result {
        let surroundings = self.exits.surroundings.get_or_init(|| {
            let mut found = HashMap::new();
            find_labels(self.exits.body, &mut Vec::new(), &mut found);
            found
        });
        let Some(around) = surroundings.get(label).cloned() else {
            return self.error(format_args!("'goto' to undefined label '{}'", Bytes(label)));
        };
        let is_same = |(open, (statement, in_finally)): &(&Open<'_>, &(&Stmt<'_>, bool))| {
            std::ptr::eq(open.statement, *statement) && matches!(open.construct, Construct::Finally(_)) == *in_finally
        };
        let shared = self.exits.open.iter().zip(&around).take_while(is_same).count();
        for (statement, in_finally) in &around[shared..] {
            if *in_finally {
                return self.error("jump into a finally block is disallowed");
            } else if !matches!(statement.kind, StmtKind::Try(_)) {
                return self.error("'goto' into loop or switch statement is disallowed");
            }
        }
        self.exit(Exit::Goto(shared, label))
    }

    pub(super) fn checked_return_type(&self) -> Option<&Type> {
        self.prototype.return_type.as_ref().filter(|_| !self.prototype.is(FunctionFlags::GENERATOR))
    }

    pub(super) fn returns(&self, flag: TypeFlags) -> bool {
        self.checked_return_type().is_some_and(|declared| declared.flags.contains(flag))
    }

    fn returns_reference(&self) -> bool {
        self.prototype.is(FunctionFlags::RETURNS_REFERENCE) && !self.prototype.is(FunctionFlags::GENERATOR)
    }

    pub(super) fn return_statement(&mut self, expression: Option<&'a Expr<'a>>) -> Result {
        self.check_return_form(expression)?;
        // Each arm of a ternary returns by itself, which saves a move and a jump.
        if let Some(&Expr { kind: ExprKind::Ternary { condition, then: Some(then), otherwise }, .. }) = expression
            && !matches!(condition.kind, ExprKind::Ternary { .. })
            && (!self.returns_reference() && !self.prototype.is(FunctionFlags::INITIALIZER))
            && [then, otherwise].iter().all(|arm| arm.line == condition.line)
        {
            let falses = self.branch(condition, false)?;
            self.return_statement(Some(then))?;
            self.land(falses);
            return self.return_statement(Some(otherwise));
        }
        let (mark, line) = (self.top, self.line);
        let mut value = match expression {
            Some(expression) if self.returns_reference() => self.reference_or_value(expression)?,
            Some(expression) => self.operand(expression)?,
            None => self.null(),
        };
        self.line = expression.map_or(line, |expression| expression.line);
        let accepted =
            self.checked_return_type().filter(|_| expression.is_some()).map_or(TagSet::MIXED, |declared| declared.tags);
        let checked = self.code.constant(value).map_or(accepted != TagSet::MIXED, |value| !accepted.has(value.tag()));
        let has_finally = self.exits.open.iter().any(|open| matches!(open.construct, Construct::Guarded(_)));
        if self.exits.open.iter().all(|open| open.construct == Construct::Loop) && !self.returns_reference() {
            self.return_operand(value, checked && !self.returns(TypeFlags::VOID));
        } else {
            if checked {
                self.produce(mark, Dest::Push, Opcode::CheckReturn, &[value]);
                value = Operand::Temp(mark);
            } else if has_finally && !value.is_temp() {
                self.deliver(mark, Dest::Push, value);
                value = Operand::Temp(mark);
            }
            self.exit(Exit::Return(value))?;
        }
        self.top = mark;
        Ok(())
    }

    pub(super) fn return_operand(&mut self, value: Operand, checked: bool) {
        if !self.returns_reference() {
            self.emit(Opcode::Return { checked }, NONE, &[value]);
            return;
        }
        let mark = self.top;
        self.produce(mark, Dest::Push, Opcode::RequireReference(ReferenceUse::Return), &[value]);
        self.produce(mark, Dest::Discard, Opcode::ReturnReference, &[Operand::Temp(mark)]);
    }

    fn check_return_form(&mut self, expression: Option<&Expr<'_>>) -> Result {
        let Some(declared) = self.checked_return_type() else { return Ok(()) };
        let allows_null = declared.tags.has(Tag::Null);
        let kind = if self.unit.in_class() { "method" } else { "function" };
        match expression {
            _ if self.returns(TypeFlags::NEVER) => self.error(format_args!("A never-returning {kind} must not return")),
            Some(expression) if self.returns(TypeFlags::VOID) => {
                let is_null = self.unit.fold(expression).is_some_and(|value| value.is_null());
                let hint = if is_null { " (did you mean \"return;\" instead of \"return null;\"?)" } else { "" };
                self.error(format_args!("A void {kind} must not return a value{hint}"))
            }
            None if !self.returns(TypeFlags::VOID) => {
                let hint = if allows_null { " (did you mean \"return null;\" instead of \"return;\"?)" } else { "" };
                self.error(format_args!("A {kind} with return type must return a value{hint}"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn try_statement(&mut self, statement: &'a Stmt<'a>, parts: &'a ast::Try<'a>) -> Result {
        if parts.catches.is_empty() && parts.finally.is_none() {
            return self.error("Cannot use try without catch or finally");
        }
        let first_temp = self.reserve(2);
        if parts.finally.is_some() {
            self.enter_construct(statement, Construct::Guarded(first_temp));
        }
        let start = self.here();
        self.block(parts.body)?;
        let mut ends = vec![self.jump_always()];
        let body = start..self.here();
        for catch in parts.catches {
            ends.push(self.catch(catch, first_temp)?);
        }
        if !parts.catches.is_empty() {
            self.emit(Opcode::Rethrow, NONE, &[Operand::Temp(first_temp)]);
        }
        let catches = body.end..self.here();
        self.land(ends);
        let finally = match parts.finally {
            Some(block) => self.finally(statement, block, first_temp)?,
            None => 0..0,
        };
        self.code.tries.push(TryRegion { body, catches, finally, first_temp });
        self.top = first_temp;
        Ok(())
    }

    fn catch(&mut self, catch: &'a ast::Catch<'a>, exception: Slot) -> Result<Jump> {
        self.line = catch.line;
        let (mut hits, mut miss) = (Vec::new(), None);
        for name in catch.classes {
            if miss.is_some() {
                hits.push(self.jump_always());
                self.land(miss);
            }
            if name.text.eq_ignore_ascii_case(b"static") {
                return self.error("Bad class name in the catch statement");
            }
            let (source, class) = self.named_class(name)?;
            miss = Some(self.jump(Opcode::Catch(source), NONE, &[Operand::Kept(exception), class]));
        }
        self.land(hits);
        let dest = match catch.variable {
            Some(b"this") => return self.error("Cannot re-assign $this"),
            Some(name) => Dest::Local(self.local(name)),
            None => Dest::Discard,
        };
        self.deliver(self.top, dest, Operand::Temp(exception));
        self.block(catch.body)?;
        let end = self.jump_always();
        self.land(miss);
        Ok(end)
    }

    fn finally(&mut self, statement: &'a Stmt<'a>, block: Block<'a>, first: Slot) -> Result<std::ops::Range<u32>> {
        let null = self.null();
        self.tell_finally(first, 0, null);
        let held = self.leave_construct().held;
        self.land(held.iter().map(|&(_, jump)| jump));
        let start = self.here();
        self.enter_construct(statement, Construct::Finally(first));
        self.block(block)?;
        self.leave_construct();

        let test = |compiler: &mut Self, number: i64| {
            let number = compiler.constant(number);
            compiler.jump(Opcode::Compare(BinaryOp::Identical, false), NONE, &[Operand::Kept(first), number])
        };
        let other = test(self, FINALLY_RETHROWS);
        let range = start..self.here();
        self.emit(Opcode::Rethrow, NONE, &[Operand::Temp(first + 1)]);
        self.land([other]);
        for (index, (exit, _)) in held.into_iter().enumerate() {
            let other = test(self, index as i64 + 1);
            self.forget_finally(first, exit);
            self.exit(exit)?;
            self.land([other]);
        }
        self.forget_finally(first, Exit::Break(0));
        Ok(range)
    }

    fn forget_finally(&mut self, first: Slot, exit: Exit<'_>) {
        self.free(Operand::Temp(first));
        if !matches!(exit, Exit::Return(_)) {
            self.free(Operand::Temp(first + 1));
        }
    }
}

fn find_labels<'a>(block: Block<'a>, around: &mut Around<'a>, found: &mut HashMap<Text<'a>, Around<'a>>) {
    for statement in block {
        let mut within = |block: Block<'a>, construct: Option<bool>| {
            let depth = around.len();
            around.extend(construct.map(|in_finally| (statement, in_finally)));
            find_labels(block, around, found);
            around.truncate(depth);
        };
        match statement.kind {
            StmtKind::Label(name) => _ = found.insert(name, around.clone()),
            StmtKind::Block(block) => within(block, None),
            StmtKind::Namespace { body, .. } | StmtKind::Declare { body, .. } => within(body.unwrap_or_default(), None),
            StmtKind::If { arms, otherwise } => {
                arms.iter().map(|arm| arm.body).chain(otherwise).for_each(|body| within(body, None));
            }
            StmtKind::While { body, .. }
            | StmtKind::DoWhile { body, .. }
            | StmtKind::For(&ast::For { body, .. })
            | StmtKind::Foreach(&ast::Foreach { body, .. }) => within(body, Some(false)),
            StmtKind::Switch { cases, .. } => cases.iter().for_each(|case| within(case.body, Some(false))),
            StmtKind::Try(parts) => {
                let guarded = [parts.body].into_iter().chain(parts.catches.iter().map(|catch| catch.body));
                guarded.for_each(|body| within(body, parts.finally.map(|_| false)));
                within(parts.finally.unwrap_or_default(), Some(true));
            }
            _ => {}
        }
    }
}
