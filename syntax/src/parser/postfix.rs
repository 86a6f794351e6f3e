//! Variables, and the indexing, member accesses and calls that can follow an operand.

use super::expression::starts_expression;
use super::primary::magic_constant;
use super::{Parsed, Parser, starts_class_name};
use crate::ErrorKind;
use crate::TokenKind::{self, *};
use crate::ast::{Argument, Arguments, ArrayStyle, ClassRef, Expr, ExprKind};

/// What the grammar lets follow an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Any postfix operator, or an assignment. Calls are variables too.
    Variable,
    /// Any postfix operator.
    Value,
    /// `[`, `->` and `?->`.
    Constant,
    /// Any postfix operator but a call.
    ClassConstant,
    /// Nothing: a `new` without arguments.
    Closed,
}

pub(super) type Operand<'a> = (&'a Expr<'a>, Role);

/// What PHP says that it expected where only a variable may stand, and something else does or follows.
pub(super) const AFTER_VARIABLE: &[TokenKind] = &[Arrow, NullsafeArrow, OpenBracket];

pub(super) fn starts_variable(kind: TokenKind) -> bool {
    matches!(kind, Variable | Dollar | Readonly | New | OpenParen | OpenBracket | Array | QuotedString | DoubleQuote)
        || starts_class_name(kind)
        || magic_constant(kind).is_some()
}

impl ClassRef<'_> {
    pub(super) fn line(&self) -> u32 {
        match self {
            Self::Named(name) => name.line,
            Self::Dynamic(expression) => expression.line,
        }
    }
}

impl<'a> Parser<'a> {
    /// What the grammar calls a variable: the target of `++`, `&`, `unset` and their like.
    pub(super) fn variable(&mut self) -> Parsed<&'a Expr<'a>> {
        let operand = self.nested(Self::postfix_expression)?;
        self.require_variable(operand)
    }

    pub(super) fn require_variable(&self, (expression, role): Operand<'a>) -> Parsed<&'a Expr<'a>> {
        match role {
            Role::Variable => Ok(expression),
            Role::Closed => Err(self.unexpected(&[OpenParen])),
            _ => Err(self.unexpected(AFTER_VARIABLE)),
        }
    }

    pub(super) fn postfix_expression(&mut self) -> Parsed<Operand<'a>> {
        let operand = self.dereferenceable()?;
        self.postfix_operators(operand)
    }

    /// An operand that postfix operators can apply to.
    fn dereferenceable(&mut self) -> Parsed<Operand<'a>> {
        let value = match self.token.kind {
            Variable | Dollar => return Ok((self.simple_variable()?, Role::Variable)),
            kind if starts_class_name(kind) || kind == Readonly => return self.named_operand(),
            New => return self.new_expression(),
            OpenParen => self.parenthesized(),
            OpenBracket => self.array(ArrayStyle::Short),
            Array => self.array(ArrayStyle::Long),
            QuotedString => self.quoted_string(),
            DoubleQuote => self.interpolated_string(),
            kind => {
                let constant = magic_constant(kind).ok_or_else(|| self.unexpected(&[]))?;
                let line = self.advance().line;
                return Ok((self.node(ExprKind::MagicConstant(constant), line), Role::Constant));
            }
        };
        Ok((value?, Role::Value))
    }

    fn named_operand(&mut self) -> Parsed<Operand<'a>> {
        let first = self.token.kind;
        let name = if first == Readonly { self.keyword_as_name() } else { self.class_name()? };
        if first == Static || (first != Readonly && self.at(DoubleColon)) {
            self.static_member(self.alloc(ClassRef::Named(name)))
        } else if first == Readonly || self.at(OpenParen) {
            let call = ExprKind::Call { name: self.alloc(name), arguments: self.arguments()? };
            Ok((self.node(call, name.line), Role::Variable))
        } else {
            Ok((self.node(ExprKind::Constant(name), name.line), Role::Constant))
        }
    }

    pub(super) fn postfix_operators(&mut self, mut operand: Operand<'a>) -> Parsed<Operand<'a>> {
        loop {
            let (base, role) = operand;
            let kind = match (self.token.kind, role) {
                (_, Role::Closed) => return Ok(operand),
                (OpenBracket, _) => self.index(base)?,
                (Arrow | NullsafeArrow, _) => {
                    let nullsafe = self.advance().kind == NullsafeArrow;
                    let name = self.property_name()?;
                    match self.optional_arguments()? {
                        Some(arguments) => ExprKind::MethodCall { object: base, name, arguments, nullsafe },
                        None => ExprKind::Property { object: base, name, nullsafe },
                    }
                }
                (OpenParen, Role::Variable | Role::Value) => {
                    ExprKind::DynamicCall { callee: base, arguments: self.arguments()? }
                }
                (DoubleColon, Role::Variable | Role::Value | Role::ClassConstant) => {
                    operand = self.static_member(self.alloc(ClassRef::Dynamic(base)))?;
                    continue;
                }
                _ => return Ok(operand),
            };
            operand = (self.node(kind, base.line), Role::Variable);
        }
    }

    fn index(&mut self, base: &'a Expr<'a>) -> Parsed<ExprKind<'a>> {
        self.advance();
        let index = self.optional_expression()?;
        self.expect(CloseBracket)?;
        Ok(ExprKind::Index { base, index })
    }

    fn property_name(&mut self) -> Parsed<&'a Expr<'a>> {
        match self.token.kind {
            Identifier => self.identifier_as_string(),
            OpenBrace => self.braced_expression(),
            Variable | Dollar => self.simple_variable(),
            _ => Err(self.unexpected(&[Identifier, Variable, OpenBrace, Dollar])),
        }
    }

    pub(super) fn identifier_as_string(&mut self) -> Parsed<&'a Expr<'a>> {
        let line = self.token.line;
        self.identifier().map(|name| self.node(ExprKind::String(name), line))
    }

    fn braced_expression(&mut self) -> Parsed<&'a Expr<'a>> {
        self.advance();
        let expression = self.expression()?;
        self.require(CloseBrace)?;
        Ok(expression)
    }

    /// `::` and what follows it.
    fn static_member(&mut self, class: &'a ClassRef<'a>) -> Parsed<Operand<'a>> {
        self.expect(DoubleColon)?;
        let first = self.token.kind;
        let name = match first {
            Variable | Dollar => self.simple_variable()?,
            OpenBrace => self.braced_expression()?,
            _ => self.identifier_as_string()?,
        };
        let (kind, role) = match (self.optional_arguments()?, first) {
            (Some(arguments), _) => (ExprKind::StaticCall { class, name, arguments }, Role::Variable),
            (None, Variable | Dollar) => (self.static_property(class, name), Role::Variable),
            (None, Class) => (ExprKind::ClassName(class), Role::ClassConstant),
            (None, _) => (ExprKind::ClassConstant { class, name }, Role::ClassConstant),
        };
        Ok((self.node(kind, class.line()), role))
    }

    fn static_property(&self, class: &'a ClassRef<'a>, variable: &'a Expr<'a>) -> ExprKind<'a> {
        let name = match variable.kind {
            ExprKind::Variable(name) => self.node(ExprKind::String(name), variable.line),
            ExprKind::VariableVariable(name) => name,
            _ => variable,
        };
        ExprKind::StaticProperty { class, name }
    }

    /// `$name`, `$$name` or `${expression}`.
    pub(super) fn simple_variable(&mut self) -> Parsed<&'a Expr<'a>> {
        if self.at(Variable) {
            let token = self.advance();
            return Ok(self.node(ExprKind::Variable(&self.text(token)[1..]), token.line));
        }
        self.expect_naming(Dollar, &[Variable, Dollar])?;
        let name = match self.token.kind {
            OpenBrace => self.braced_expression()?,
            Variable | Dollar => self.nested(Self::simple_variable)?,
            _ => return Err(self.unexpected(&[Variable, OpenBrace, Dollar])),
        };
        let kind = match name.kind {
            ExprKind::String(name) => ExprKind::Variable(name),
            _ => ExprKind::VariableVariable(name),
        };
        Ok(self.node(kind, name.line))
    }

    /// The class after `new` or `instanceof`: a name, a variable without calls, or an expression in parentheses.
    pub(super) fn class_reference(&mut self) -> Parsed<&'a ClassRef<'a>> {
        let mut class = match self.token.kind {
            OpenParen => return self.parenthesized().map(|class| self.alloc(ClassRef::Dynamic(class))),
            Variable | Dollar => ClassRef::Dynamic(self.simple_variable()?),
            kind if starts_class_name(kind) => ClassRef::Named(self.class_name()?),
            _ => return Err(self.unexpected(&[])),
        };
        loop {
            let kind = match (self.token.kind, class) {
                (DoubleColon, _) => {
                    self.advance();
                    let variable = self.simple_variable()?;
                    self.static_property(self.alloc(class), variable)
                }
                (OpenBracket, ClassRef::Dynamic(base)) => self.index(base)?,
                (Arrow | NullsafeArrow, ClassRef::Dynamic(object)) => {
                    let nullsafe = self.advance().kind == NullsafeArrow;
                    ExprKind::Property { object, name: self.property_name()?, nullsafe }
                }
                _ => return Ok(self.alloc(class)),
            };
            class = ClassRef::Dynamic(self.node(kind, class.line()));
        }
    }

    pub(super) fn optional_arguments(&mut self) -> Parsed<Option<&'a Arguments<'a>>> {
        if self.at(OpenParen) { self.arguments().map(Some) } else { Ok(None) }
    }

    /// An argument list that may be left out, as after `new` and `exit`.
    pub(super) fn arguments_or_none(&mut self) -> Parsed<&'a Arguments<'a>> {
        let none = Arguments { list: &[], first_class_callable: false, end_line: self.previous().line };
        Ok(self.optional_arguments()?.unwrap_or_else(|| self.alloc(none)))
    }

    pub(super) fn arguments(&mut self) -> Parsed<&'a Arguments<'a>> {
        let arguments = self.open_arguments()?;
        self.expect(CloseParen)?;
        Ok(arguments)
    }

    /// An argument list, up to its closing parenthesis.
    pub(super) fn open_arguments(&mut self) -> Parsed<&'a Arguments<'a>> {
        self.expect(OpenParen)?;
        let first_class_callable = self.peek() == CloseParen && self.eat(Ellipsis);
        let starts = |kind| starts_expression(kind) || kind == Ellipsis || kind.is_identifier();
        let list = if self.at(CloseParen) { &[] } else { self.with_trailing_comma(starts, Self::argument)? };
        Ok(self.alloc(Arguments { list, first_class_callable, end_line: self.token.line }))
    }

    fn argument(&mut self) -> Parsed<Argument<'a>> {
        let kind = self.token.kind;
        let mut name = None;
        if kind.is_identifier() && (self.peek() == Colon || !starts_expression(kind)) {
            name = Some(self.identifier()?);
            self.expect(Colon)?;
        }
        let spread = name.is_none() && self.eat(Ellipsis);
        let start = self.position;
        let value = self.expression().map_err(|error| {
            // A keyword that leads nowhere could still have named the argument.
            let is_keyword = name.is_none() && kind.is_identifier() && !matches!(kind, Fn | Function);
            let is_lone_keyword = is_keyword && self.position == start + 1;
            if is_lone_keyword && error.kind == ErrorKind::Parse { self.unexpected(&[Colon]) } else { error }
        })?;
        Ok(Argument { name, value, spread })
    }
}
