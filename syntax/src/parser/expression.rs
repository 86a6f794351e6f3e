//! Operators, by precedence climbing.

use super::{Parsed, Parser, starts_name};
use crate::TokenKind::{self, *};
use crate::ast::{BinaryOp, CastType, Expr, ExprKind, IncDec, IncludeKind, LogicalOp, UnaryOp, WarningLevel};
use crate::literal;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Loosest,
    Or,
    Xor,
    And,
    /// Also `print` and `yield`, since no infix operator lies between them.
    Assignment,
    Ternary,
    Coalesce,
    BooleanOr,
    BooleanAnd,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Comparison,
    Pipe,
    Concat,
    Shift,
    Sum,
    Product,
    Not,
    Instanceof,
    Unary,
    Power,
    Clone,
}

#[derive(Clone, Copy)]
enum Infix {
    Binary(BinaryOp),
    Logical(LogicalOp),
    Coalesce,
    Pipe,
    Ternary,
    Instanceof,
}

fn infix(kind: TokenKind) -> Option<(Precedence, Infix)> {
    let binary = |precedence, op| (precedence, Infix::Binary(op));
    Some(match kind {
        Or => (Precedence::Or, Infix::Logical(LogicalOp::Or)),
        Xor => binary(Precedence::Xor, BinaryOp::LogicalXor),
        And => (Precedence::And, Infix::Logical(LogicalOp::And)),
        Question => (Precedence::Ternary, Infix::Ternary),
        Coalesce => (Precedence::Coalesce, Infix::Coalesce),
        BooleanOr => (Precedence::BooleanOr, Infix::Logical(LogicalOp::Or)),
        BooleanAnd => (Precedence::BooleanAnd, Infix::Logical(LogicalOp::And)),
        Bar => binary(Precedence::BitOr, BinaryOp::BitOr),
        Caret => binary(Precedence::BitXor, BinaryOp::BitXor),
        Ampersand | AmpersandBeforeVariable => binary(Precedence::BitAnd, BinaryOp::BitAnd),
        Equal => binary(Precedence::Equality, BinaryOp::Equal),
        NotEqual => binary(Precedence::Equality, BinaryOp::NotEqual),
        Identical => binary(Precedence::Equality, BinaryOp::Identical),
        NotIdentical => binary(Precedence::Equality, BinaryOp::NotIdentical),
        Spaceship => binary(Precedence::Equality, BinaryOp::Spaceship),
        Less => binary(Precedence::Comparison, BinaryOp::Less),
        LessOrEqual => binary(Precedence::Comparison, BinaryOp::LessOrEqual),
        Greater => binary(Precedence::Comparison, BinaryOp::Greater),
        GreaterOrEqual => binary(Precedence::Comparison, BinaryOp::GreaterOrEqual),
        Pipe => (Precedence::Pipe, Infix::Pipe),
        Dot => binary(Precedence::Concat, BinaryOp::Concat),
        ShiftLeft => binary(Precedence::Shift, BinaryOp::ShiftLeft),
        ShiftRight => binary(Precedence::Shift, BinaryOp::ShiftRight),
        Plus => binary(Precedence::Sum, BinaryOp::Add),
        Minus => binary(Precedence::Sum, BinaryOp::Subtract),
        Star => binary(Precedence::Product, BinaryOp::Multiply),
        Slash => binary(Precedence::Product, BinaryOp::Divide),
        Percent => binary(Precedence::Product, BinaryOp::Modulo),
        Instanceof => (Precedence::Instanceof, Infix::Instanceof),
        Power => binary(Precedence::Power, BinaryOp::Power),
        _ => return None,
    })
}

fn compound_assignment(kind: TokenKind) -> Option<BinaryOp> {
    Some(match kind {
        PlusAssign => BinaryOp::Add,
        MinusAssign => BinaryOp::Subtract,
        StarAssign => BinaryOp::Multiply,
        SlashAssign => BinaryOp::Divide,
        PercentAssign => BinaryOp::Modulo,
        PowerAssign => BinaryOp::Power,
        DotAssign => BinaryOp::Concat,
        ShiftLeftAssign => BinaryOp::ShiftLeft,
        ShiftRightAssign => BinaryOp::ShiftRight,
        AmpersandAssign => BinaryOp::BitAnd,
        BarAssign => BinaryOp::BitOr,
        CaretAssign => BinaryOp::BitXor,
        _ => return None,
    })
}

#[derive(Clone, Copy)]
enum Prefix {
    Unary(UnaryOp),
    Cast(CastType),
    Include(IncludeKind),
    Silence,
    Print,
    Throw,
    YieldFrom,
}

fn prefix(kind: TokenKind) -> Option<(Precedence, Prefix)> {
    let cast = |to| (Precedence::Unary, Prefix::Cast(to));
    let include = |kind| (Precedence::Loosest, Prefix::Include(kind));
    Some(match kind {
        Plus => (Precedence::Unary, Prefix::Unary(UnaryOp::Plus)),
        Minus => (Precedence::Unary, Prefix::Unary(UnaryOp::Minus)),
        Tilde => (Precedence::Unary, Prefix::Unary(UnaryOp::BitNot)),
        Bang => (Precedence::Not, Prefix::Unary(UnaryOp::Not)),
        At => (Precedence::Unary, Prefix::Silence),
        IntCast => cast(CastType::Int),
        FloatCast => cast(CastType::Float),
        StringCast => cast(CastType::String),
        BoolCast => cast(CastType::Bool),
        ArrayCast => cast(CastType::Array),
        ObjectCast => cast(CastType::Object),
        UnsetCast => cast(CastType::Unset),
        Include => include(IncludeKind::Include),
        IncludeOnce => include(IncludeKind::IncludeOnce),
        Require => include(IncludeKind::Require),
        RequireOnce => include(IncludeKind::RequireOnce),
        Print => (Precedence::Assignment, Prefix::Print),
        YieldFrom => (Precedence::Assignment, Prefix::YieldFrom),
        Throw => (Precedence::Loosest, Prefix::Throw),
        _ => return None,
    })
}

pub(super) fn starts_expression(kind: TokenKind) -> bool {
    matches!(kind, Variable | Dollar | Integer | Float | QuotedString | DoubleQuote | Backtick | HeredocStart)
        || matches!(kind, OpenParen | OpenBracket | Array | List | Increment | Decrement | New | Clone | Exit | Yield)
        || matches!(kind, Isset | Empty | Eval | Match | Function | Fn | Static | Readonly | Attribute)
        || starts_name(kind)
        || prefix(kind).is_some()
        || super::primary::magic_constant(kind).is_some()
}

impl<'a> Parser<'a> {
    pub(super) fn node(&self, kind: ExprKind<'a>, line: u32) -> &'a Expr<'a> {
        self.alloc(Expr { kind, line, parenthesized: false })
    }

    pub(super) fn expression(&mut self) -> Parsed<&'a Expr<'a>> {
        self.expression_above(Precedence::Loosest)
    }

    pub(super) fn optional_expression(&mut self) -> Parsed<Option<&'a Expr<'a>>> {
        if starts_expression(self.token.kind) { self.expression().map(Some) } else { Ok(None) }
    }

    /// An expression whose infix operators all bind more tightly than `floor`.
    pub(super) fn expression_above(&mut self, floor: Precedence) -> Parsed<&'a Expr<'a>> {
        self.nested(|parser| {
            let operand = parser.operand()?;
            parser.infix_operators(operand, floor)
        })
    }

    pub(super) fn infix_operators(&mut self, mut left: &'a Expr<'a>, floor: Precedence) -> Parsed<&'a Expr<'a>> {
        while let Some((precedence, operator)) = infix(self.token.kind)
            && precedence > floor
        {
            self.advance();
            let kind = match operator {
                Infix::Binary(op) => ExprKind::Binary { op, left, right: self.right_operand(precedence)? },
                Infix::Logical(op) => ExprKind::Logical { op, left, right: self.right_operand(precedence)? },
                Infix::Coalesce => ExprKind::Coalesce { left, right: self.right_operand(precedence)? },
                Infix::Pipe => ExprKind::Pipe { value: left, callee: self.right_operand(precedence)? },
                Infix::Instanceof => ExprKind::Instanceof { value: left, class: self.class_reference()? },
                Infix::Ternary => {
                    let then = if self.at(Colon) { None } else { Some(self.expression()?) };
                    self.require(Colon)?;
                    ExprKind::Ternary { condition: left, then, otherwise: self.right_operand(precedence)? }
                }
            };
            left = self.node(kind, left.line);
        }
        Ok(left)
    }

    fn right_operand(&mut self, precedence: Precedence) -> Parsed<&'a Expr<'a>> {
        // `??` and `**` group to the right, so their operand takes in operators of their own level.
        let right = self.expression_above(match precedence {
            Precedence::Coalesce => Precedence::Ternary,
            Precedence::Power => Precedence::Unary,
            _ => precedence,
        })?;
        let may_chain = !matches!(precedence, Precedence::Equality | Precedence::Comparison);
        if !may_chain && infix(self.token.kind).is_some_and(|(next, _)| next == precedence) {
            return Err(self.unexpected(&[]));
        }
        Ok(right)
    }

    fn operand(&mut self) -> Parsed<&'a Expr<'a>> {
        if let Some((precedence, operator)) = prefix(self.token.kind) {
            return self.prefixed(precedence, operator);
        }
        match self.token.kind {
            Increment => self.pre_increment(IncDec::PreIncrement),
            Decrement => self.pre_increment(IncDec::PreDecrement),
            Yield => self.yield_expression(),
            _ => self.primary(),
        }
    }

    fn prefixed(&mut self, precedence: Precedence, operator: Prefix) -> Parsed<&'a Expr<'a>> {
        if let Prefix::Cast(_) = operator {
            self.check_cast_spelling();
        }
        self.saw_yield |= self.advance().kind == YieldFrom;
        let operand = self.expression_above(precedence)?;
        let kind = match operator {
            Prefix::Unary(op) => ExprKind::Unary { op, operand },
            Prefix::Cast(to) => ExprKind::Cast { to, operand },
            Prefix::Include(kind) => ExprKind::Include { kind, operand },
            Prefix::Silence => ExprKind::Silence(operand),
            Prefix::Print => ExprKind::Print(operand),
            Prefix::Throw => ExprKind::Throw(operand),
            Prefix::YieldFrom => ExprKind::YieldFrom(operand),
        };
        Ok(self.node(kind, operand.line))
    }

    fn check_cast_spelling(&mut self) {
        let (written, usual) = (literal::cast_type(self.text(self.token)), self.token.kind.description());
        if !written.eq_ignore_ascii_case(literal::cast_type(usual)) {
            let message = format!(
                "Non-canonical cast ({}) is deprecated, use the {} cast instead",
                written.to_ascii_lowercase().escape_ascii(),
                usual.escape_ascii()
            );
            self.warn(WarningLevel::Deprecated, &message, self.token.line);
        }
    }

    fn pre_increment(&mut self, op: IncDec) -> Parsed<&'a Expr<'a>> {
        self.advance();
        let target = self.variable()?;
        Ok(self.node(ExprKind::IncDec { op, target }, target.line))
    }

    fn yield_expression(&mut self) -> Parsed<&'a Expr<'a>> {
        self.advance();
        self.saw_yield = true;
        if !starts_expression(self.token.kind) {
            return Ok(self.node(ExprKind::Yield { key: None, value: None }, self.token.line));
        }
        let first = self.assigned_value()?;
        let (key, value) = match self.after(DoubleArrow, Self::assigned_value)? {
            Some(second) => (Some(first), second),
            None => (None, first),
        };
        Ok(self.node(ExprKind::Yield { key, value: Some(value) }, value.line))
    }

    fn assigned_value(&mut self) -> Parsed<&'a Expr<'a>> {
        self.expression_above(Precedence::Assignment)
    }

    /// The `= value` after a pattern.
    pub(super) fn destructuring(&mut self, target: &'a Expr<'a>) -> Parsed<&'a Expr<'a>> {
        self.expect(Assign)?;
        let value = self.assigned_value()?;
        Ok(self.node(ExprKind::Assign { target, value }, target.line))
    }

    /// An assignment to `target`, if one follows. It binds to the variable whatever stands before: `!$a = f()`.
    pub(super) fn assignment(&mut self, target: &'a Expr<'a>) -> Parsed<&'a Expr<'a>> {
        let kind = if self.eat(Assign) {
            if self.eat_ampersand() {
                ExprKind::AssignReference { target, source: self.variable()? }
            } else {
                ExprKind::Assign { target, value: self.assigned_value()? }
            }
        } else if let Some(op) = compound_assignment(self.token.kind) {
            self.advance();
            ExprKind::AssignOp { op, target, value: self.assigned_value()? }
        } else if self.eat(CoalesceAssign) {
            ExprKind::AssignCoalesce { target, value: self.assigned_value()? }
        } else if self.eat(Increment) {
            ExprKind::IncDec { op: IncDec::PostIncrement, target }
        } else if self.eat(Decrement) {
            ExprKind::IncDec { op: IncDec::PostDecrement, target }
        } else {
            return Ok(target);
        };
        Ok(self.node(kind, target.line))
    }
}
