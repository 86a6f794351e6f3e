//! Where parentheses go, and the chain of operands that an expression's text starts with.

use crate::ast::{BinaryOp, ClassRef, Expr, ExprKind, IncDec, LogicalOp};

/// How tightly an operator binds, or how tightly an operand must bind to need no parentheses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Priority(u8);

impl Priority {
    pub(super) const NONE: Self = Self(0);
    const XOR: Self = Self(2);
    const PRINT: Self = Self(4);
    const YIELD: Self = Self(6);
    pub(super) const ARRAY_ITEM: Self = Self(8);
    const YIELD_FROM: Self = Self(10);
    const ASSIGNMENT: Self = Self(12);
    const TERNARY: Self = Self(14);
    const COALESCE: Self = Self(16);
    const OR: Self = Self(18);
    const AND: Self = Self(20);
    const BIT_OR: Self = Self(22);
    const BIT_XOR: Self = Self(24);
    const BIT_AND: Self = Self(26);
    const EQUALITY: Self = Self(28);
    const COMPARISON: Self = Self(30);
    const PIPE: Self = Self(32);
    const CONCAT: Self = Self(34);
    const SHIFT: Self = Self(36);
    const SUM: Self = Self(38);
    const PRODUCT: Self = Self(40);
    const UNARY: Self = Self(42);
    const POWER: Self = Self(44);
    const INDEX: Self = Self(46);
    const ATOM: Self = Self(48);

    pub(super) fn tighter(self) -> Self {
        Self(self.0 + 1)
    }

    pub(super) fn of(expression: &Expr<'_>) -> Self {
        match expression.kind {
            ExprKind::Binary { op, .. } => Self::of_binary(op),
            ExprKind::Logical { op: LogicalOp::Or, .. } => Self::OR,
            ExprKind::Logical { op: LogicalOp::And, .. } | ExprKind::Isset([_, _, ..]) => Self::AND,
            ExprKind::Coalesce { .. } => Self::COALESCE,
            ExprKind::Pipe { .. } => Self::PIPE,
            ExprKind::Ternary { .. } => Self::TERNARY,
            ExprKind::Assign { .. }
            | ExprKind::AssignReference { .. }
            | ExprKind::AssignOp { .. }
            | ExprKind::AssignCoalesce { .. } => Self::ASSIGNMENT,
            ExprKind::Unary { .. } | ExprKind::Cast { .. } | ExprKind::Silence(_) | ExprKind::IncDec { .. } => {
                Self::UNARY
            }
            ExprKind::Print(_) => Self::PRINT,
            ExprKind::Yield { .. } => Self::YIELD,
            ExprKind::YieldFrom(_) => Self::YIELD_FROM,
            _ => Self::ATOM,
        }
    }

    fn of_binary(op: BinaryOp) -> Self {
        use BinaryOp::*;
        match op {
            LogicalXor => Self::XOR,
            BitOr => Self::BIT_OR,
            BitXor => Self::BIT_XOR,
            BitAnd => Self::BIT_AND,
            Equal | NotEqual | Identical | NotIdentical => Self::EQUALITY,
            Less | LessOrEqual | Greater | GreaterOrEqual | Spaceship => Self::COMPARISON,
            Concat => Self::CONCAT,
            ShiftLeft | ShiftRight => Self::SHIFT,
            Add | Subtract => Self::SUM,
            Multiply | Divide | Modulo => Self::PRODUCT,
            Power => Self::POWER,
        }
    }

    /// What an infix operator of this priority asks of its left and right operands.
    pub(super) fn operands(self) -> (Self, Self) {
        match self {
            Self::POWER | Self::COALESCE | Self::ASSIGNMENT => (self.tighter(), self),
            Self::EQUALITY | Self::COMPARISON => (self.tighter(), self.tighter()),
            _ => (self, self.tighter()),
        }
    }
}

/// The operand that an expression's text starts with, and how tightly it must bind.
fn leading_operand<'a>(expression: &Expr<'a>) -> Option<(&'a Expr<'a>, Priority)> {
    match expression.kind {
        ExprKind::Binary { left, .. }
        | ExprKind::Logical { left, .. }
        | ExprKind::Coalesce { left, .. }
        | ExprKind::Pipe { value: left, .. }
        | ExprKind::Ternary { condition: left, .. }
        | ExprKind::Assign { target: left, .. }
        | ExprKind::AssignReference { target: left, .. }
        | ExprKind::AssignOp { target: left, .. }
        | ExprKind::AssignCoalesce { target: left, .. } => Some((left, Priority::of(expression).operands().0)),
        ExprKind::Index { base, .. }
        | ExprKind::IncDec { op: IncDec::PostIncrement | IncDec::PostDecrement, target: base } => {
            Some((base, Priority::INDEX))
        }
        ExprKind::Property { object, .. }
        | ExprKind::MethodCall { object, .. }
        | ExprKind::Instanceof { value: object, .. }
        | ExprKind::DollarBrace(object) => Some((object, Priority::NONE)),
        ExprKind::DynamicCall { callee: callee @ Expr { kind: ExprKind::Closure(_), .. }, .. } => {
            Some((callee, Priority::ATOM.tighter()))
        }
        ExprKind::DynamicCall { callee: named, .. }
        | ExprKind::StaticProperty { class: &ClassRef::Dynamic(named), .. }
        | ExprKind::ClassConstant { class: &ClassRef::Dynamic(named), .. }
        | ExprKind::ClassName(&ClassRef::Dynamic(named))
        | ExprKind::StaticCall { class: &ClassRef::Dynamic(named), .. } => {
            (!matches!(named.kind, ExprKind::String(_))).then_some((named, Priority::NONE))
        }
        _ => None,
    }
}

/// An expression, how tightly it must bind, and whether it gets parentheses.
type Link<'a> = (&'a Expr<'a>, Priority, bool);

/// An expression and its leading operands, outermost first. There can be any number, so this is a loop.
pub(super) fn chain<'a>(expression: &'a Expr<'a>, required: Priority) -> Vec<Link<'a>> {
    let link = |(link, required): (&'a Expr<'a>, Priority)| {
        let is_arrow_function = matches!(link.kind, ExprKind::Closure(closure) if closure.function.is_short());
        (link, required, required > Priority::of(link) || (is_arrow_function && link.parenthesized))
    };
    std::iter::successors(Some((expression, required)), |(link, _)| leading_operand(link)).map(link).collect()
}

/// Takes a literal off the end of a chain, with the literals concatenated to it: PHP's parser joins them.
pub(super) fn take_literal(chain: &mut Vec<Link<'_>>) -> Option<Vec<u8>> {
    let mut text = match chain.last()?.0.kind {
        ExprKind::String(text) => text.to_vec(),
        ExprKind::Int(value) => value.to_string().into_bytes(),
        _ => return None,
    };
    chain.pop();
    while let Some(ExprKind::Binary { op: BinaryOp::Concat, right, .. }) = chain.last().map(|link| link.0.kind) {
        let mut right = self::chain(right, Priority::NONE);
        let Some(more) = take_literal(&mut right).filter(|_| right.is_empty()) else { break };
        text.extend(more);
        chain.pop();
    }
    Some(text)
}
