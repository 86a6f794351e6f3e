//! Array literals, and destructuring.

use spoor_syntax::ast::{ArrayItem, ArrayStyle, Expr, ExprKind};

use super::locations::{Location, is_call, is_variable, short_circuits};
use super::{Compiler, Dest, NONE};
use crate::bytecode::{Action, Opcode, Operand, ReferenceUse};
use crate::{Array, Fetch, Result, Value};

/// Longer literals are built element by element, so that frames stay small.
const MOST_ELEMENTS_AT_ONCE: usize = 32;

type Items<'a> = &'a [Option<ArrayItem<'a>>];

pub(super) fn takes_references(target: &Expr<'_>) -> bool {
    let ExprKind::Array { items, .. } = target.kind else { return false };
    items.iter().flatten().any(|item| item.by_reference || takes_references(item.value))
}

/// The values of a literal that has neither keys, holes, references nor spreads.
fn plain_values<'a>(items: Items<'a>) -> Option<Vec<&'a Expr<'a>>> {
    let is_plain = |item: &ArrayItem<'_>| item.key.is_none() && !item.by_reference && !item.spread;
    items.iter().map(|item| item.filter(is_plain).map(|item| item.value)).collect()
}

impl<'a> Compiler<'_, '_, 'a> {
    pub(super) fn array(&mut self, items: Items<'a>, style: ArrayStyle, dest: Dest) -> Result {
        if style == ArrayStyle::List {
            return self.error("Cannot use list() as standalone expression");
        } else if items.contains(&None) {
            return self.error("Cannot use empty array elements in arrays");
        }
        self.unit.check_array_literal(items, self.line)?;
        let mark = self.top;
        if let Some((opcode, template)) = self.layout(items) {
            for item in items.iter().flatten() {
                self.push(item.value)?;
            }
            self.produce(mark, dest, opcode, &[Operand::Temp(mark), template]).number = items.len() as u32;
            return Ok(());
        }
        let spread = items.iter().flatten().take(MOST_ELEMENTS_AT_ONCE).position(|item| item.spread);
        let leading = spread.filter(|&count| count > 0 && plain_values(&items[..count]).is_some());
        if let Some(count) = leading {
            self.array(&items[..count], style, Dest::Push)?;
        } else {
            let empty = self.constant(Array::new());
            self.deliver(mark, Dest::Push, empty);
        }
        for item in items.iter().flatten().skip(leading.unwrap_or(0)) {
            let key = item.key.map_or(Ok(NONE), |key| self.operand(key))?;
            let value = if item.by_reference {
                let (mark, location) = (self.top, self.writable_location(item.value)?);
                self.act(mark, Dest::Push, &location, Action::Share, NONE);
                Operand::Temp(mark)
            } else {
                self.operand(item.value)?
            };
            let opcode = if item.spread { Opcode::SpreadElements } else { Opcode::AddElement };
            self.produce(mark + 1, Dest::Discard, opcode, &[Operand::Kept(mark), value, key]);
        }
        self.deliver(mark, dest, Operand::Temp(mark));
        Ok(())
    }

    /// The op that makes a literal at once, and its template, if the keys are known.
    fn layout(&mut self, items: Items<'a>) -> Option<(Opcode, Operand)> {
        if items.len() > MOST_ELEMENTS_AT_ONCE {
            return None;
        } else if plain_values(items).is_some() {
            return Some((Opcode::NewList, NONE));
        }
        let mut template = Array::with_capacity(items.len());
        for item in items.iter().flatten() {
            let key = self.constant_key(item.key.filter(|_| !item.by_reference)?)?;
            template.insert(&key, Value::NULL);
        }
        (template.len() == items.len()).then(|| (Opcode::NewRecord, self.constant(template)))
    }

    pub(super) fn assign_list(&mut self, target: &'a Expr<'a>, value: &'a Expr<'a>, dest: Dest) -> Result {
        let mark = self.top;
        if let (ExprKind::Array { items: targets, style }, ExprKind::Array { items: values, .. }) =
            (target.kind, value.kind)
            && let (Some(targets), Some(values)) = (plain_values(targets), plain_values(values))
            && dest == Dest::Discard
            && style != ArrayStyle::Long
            && (targets.len() == values.len() && !targets.is_empty())
            && targets.iter().all(|target| is_variable(target) && !short_circuits(target))
        {
            // A swap needs no array.
            let values = values.into_iter().map(|value| self.push(value)).collect::<Result<Vec<_>>>()?;
            targets
                .into_iter()
                .zip(values)
                .try_for_each(|(target, value)| self.store(target, Action::Assign, value))?;
            self.top = mark;
            return Ok(());
        }
        let source = if !takes_references(target) {
            self.push(value)?
        } else if is_variable(value) || is_call(value) {
            let source = self.reference_or_value(value)?;
            self.produce(mark, Dest::Push, Opcode::RequireReference(ReferenceUse::List), &[source]).dest
        } else {
            return self.error("Cannot assign reference to non referenceable value");
        };
        self.destructure(target, source.kept())?;
        if takes_references(target) {
            self.produce(mark, dest, Opcode::Move(Fetch::Read), &[source]);
        } else {
            self.deliver(mark, dest, source);
        }
        Ok(())
    }

    pub(super) fn destructure(&mut self, target: &'a Expr<'a>, source: Operand) -> Result {
        let ExprKind::Array { items, style } = target.kind else { return Ok(()) };
        self.line = target.line;
        self.check_list(items, style)?;
        for (position, item) in items.iter().enumerate() {
            let Some(item) = item else { continue };
            let mark = self.top;
            let key = match item.key {
                Some(key) => self.operand(key)?,
                None => self.constant(position),
            };
            if item.by_reference || takes_references(item.value) {
                self.act(mark, Dest::Push, &Location::at(source).then(Opcode::ElementStep, key), Action::Share, NONE);
                self.store(item.value, Action::Bind, Operand::Temp(mark))?;
            } else if let Some(slot) = self.assignable_local(item.value) {
                self.produce(mark, Dest::Local(slot), Opcode::ReadElement(Fetch::List), &[source, key]);
            } else {
                self.produce(mark, Dest::Push, Opcode::ReadElement(Fetch::List), &[source, key]);
                self.store(item.value, Action::Assign, Operand::Temp(mark))?;
            }
            self.top = mark;
        }
        Ok(())
    }

    fn check_list(&mut self, items: Items<'a>, style: ArrayStyle) -> Result {
        if style == ArrayStyle::Long {
            return self.error("Cannot assign to array(), use [] instead");
        }
        let Some(first) = items.iter().flatten().next() else { return self.error("Cannot use empty list") };
        for item in items {
            let problem = match item {
                None if first.key.is_some() => "Cannot use empty array entries in keyed array assignment",
                None => continue,
                Some(item) if item.spread => "Spread operator is not supported in assignments",
                Some(item) if item.key.is_some() != first.key.is_some() => {
                    "Cannot mix keyed and unkeyed array entries in assignments"
                }
                Some(item) => match item.value.kind {
                    ExprKind::Array { style: inner, .. } if inner == style || inner == ArrayStyle::Long => continue,
                    ExprKind::Array { .. } => "Cannot mix [] and list()",
                    _ if is_writable(item.value) => continue,
                    _ => "Assignments can only happen to writable values",
                },
            };
            return self.error(problem);
        }
        Ok(())
    }
}

pub(super) fn is_writable<'a>(expression: &'a Expr<'a>) -> bool {
    let mut root = expression;
    while let ExprKind::Index { base: inner, .. } | ExprKind::Property { object: inner, .. } = root.kind {
        root = inner;
    }
    (is_variable(root) || is_call(root)) && !short_circuits(expression)
}
