//! Operands: numbers, arrays, `new`, `match` and the constructs that look like calls.

use super::expression::{Precedence, starts_expression};
use super::postfix::{AFTER_VARIABLE, Operand, Role};
use super::{Parsed, Parser, starts_class_name};
use crate::TokenKind::{self, *};
use crate::ast::{
    Argument, Arguments, ArrayItem, ArrayStyle, Expr, ExprKind, IncludeKind, MagicConstant, MatchArm, Name, NameForm,
};
use crate::{Token, literal};

pub(super) fn magic_constant(kind: TokenKind) -> Option<MagicConstant> {
    Some(match kind {
        MagicLine => MagicConstant::Line,
        MagicFile => MagicConstant::File,
        MagicDir => MagicConstant::Dir,
        MagicClass => MagicConstant::Class,
        MagicTrait => MagicConstant::Trait,
        MagicMethod => MagicConstant::Method,
        MagicFunction => MagicConstant::Function,
        MagicProperty => MagicConstant::Property,
        MagicNamespace => MagicConstant::Namespace,
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    pub(super) fn primary(&mut self) -> Parsed<&'a Expr<'a>> {
        match self.token.kind {
            Integer | Float => Ok(self.number()),
            HeredocStart => self.heredoc(),
            Backtick => self.shell_command(),
            List => self.array(ArrayStyle::List).and_then(|pattern| self.destructuring(pattern)),
            Isset => self.isset(),
            Empty | Eval => self.empty_or_eval(),
            Exit => self.exit(),
            Clone => self.clone_expression(),
            Match => self.match_expression(),
            Function | Fn | Attribute => self.attributes().and_then(|attributes| self.closure(attributes)),
            Static if matches!(self.peek(), Function | Fn) => self.closure(&[]),
            _ => self.postfix_expression().and_then(|operand| self.finish_operand(operand)),
        }
    }

    fn finish_operand(&mut self, (operand, role): Operand<'a>) -> Parsed<&'a Expr<'a>> {
        match role {
            Role::Variable => self.assignment(operand),
            _ if self.at(Assign) && is_short_array(operand) => self.destructuring(operand),
            _ => Ok(operand),
        }
    }

    fn number(&mut self) -> &'a Expr<'a> {
        let token = self.advance();
        let text = self.text(token);

        let integer = if token.kind == Integer { literal::integer(text) } else { None };
        self.node(integer.map_or_else(|| ExprKind::Float(literal::float(text)), ExprKind::Int), token.line)
    }

    /// `(expression)`, where the parentheses belong to a construct.
    pub(super) fn condition(&mut self) -> Parsed<&'a Expr<'a>> {
        self.expect(OpenParen)?;
        let expression = self.expression()?;
        self.require(CloseParen)?;
        Ok(expression)
    }

    pub(super) fn parenthesized(&mut self) -> Parsed<&'a Expr<'a>> {
        self.condition().map(|&inner| self.alloc(Expr { parenthesized: true, ..inner }))
    }

    pub(super) fn array(&mut self, style: ArrayStyle) -> Parsed<&'a Expr<'a>> {
        let closer = if self.advance().kind == OpenBracket {
            CloseBracket
        } else {
            self.expect(OpenParen)?;
            CloseParen
        };
        let mut items = self.separated(Comma, Self::array_item)?;
        if let [rest @ .., None] = items {
            items = rest;
        }
        let end_line = self.expect(closer)?.line;
        let line = items.iter().flatten().next().map_or(end_line, |item| item.value.line);
        Ok(self.node(ExprKind::Array { items, style }, line))
    }

    fn array_item(&mut self) -> Parsed<Option<ArrayItem<'a>>> {
        if self.eat(Ellipsis) {
            return Ok(Some(ArrayItem { key: None, value: self.expression()?, by_reference: false, spread: true }));
        }
        if !starts_expression(self.token.kind) && !matches!(self.token.kind, Ampersand | AmpersandBeforeVariable) {
            return Ok(None);
        }
        let first = self.array_value()?;
        let is_pattern = matches!(first.value.kind, ExprKind::Array { style: ArrayStyle::List, .. });
        if is_pattern || !self.eat(DoubleArrow) {
            return Ok(Some(first));
        }
        Ok(Some(ArrayItem { key: Some(first.value), ..self.array_value()? }))
    }

    fn array_value(&mut self) -> Parsed<ArrayItem<'a>> {
        let by_reference = self.eat_ampersand();
        let value = if by_reference {
            self.variable()
        } else if self.at(List) {
            self.nested(Self::nested_list)
        } else {
            self.expression()
        };
        let value = value?;
        if by_reference && !matches!(self.token.kind, Comma | CloseBracket | CloseParen) {
            return Err(self.unexpected(AFTER_VARIABLE));
        }
        Ok(ArrayItem { key: None, value, by_reference, spread: false })
    }

    /// A `list(..)` within an array, where it needs no `=`.
    fn nested_list(&mut self) -> Parsed<&'a Expr<'a>> {
        let pattern = self.array(ArrayStyle::List)?;
        if !self.at(Assign) {
            return Ok(pattern);
        }
        let assignment = self.destructuring(pattern)?;
        self.infix_operators(assignment, Precedence::Loosest)
    }

    fn isset(&mut self) -> Parsed<&'a Expr<'a>> {
        self.advance();
        self.expect(OpenParen)?;
        let operands = self.with_trailing_comma(starts_expression, |parser| parser.expression().copied())?;
        self.expect(CloseParen)?;
        Ok(self.node(ExprKind::Isset(operands), operands[0].line))
    }

    fn empty_or_eval(&mut self) -> Parsed<&'a Expr<'a>> {
        let keyword = self.advance().kind;
        let operand = self.condition()?;
        let kind = match keyword {
            Empty => ExprKind::Empty(operand),
            _ => ExprKind::Include { kind: IncludeKind::Eval, operand },
        };
        Ok(self.node(kind, operand.line))
    }

    fn exit(&mut self) -> Parsed<&'a Expr<'a>> {
        let keyword = self.advance();
        let arguments = self.arguments_or_none()?;
        Ok(self.keyword_call(keyword, arguments))
    }

    fn clone_expression(&mut self) -> Parsed<&'a Expr<'a>> {
        let keyword = self.advance();
        let value = if self.at(OpenParen) {
            let arguments = self.open_arguments()?;
            let has_trailing_comma = self.previous().kind == Comma;
            let (&[Argument { name: None, value, spread: false }], false) = (arguments.list, has_trailing_comma) else {
                self.expect_naming(
                    CloseParen,
                    if has_trailing_comma && arguments.list.len() == 1 { &[] } else { &[CloseParen] },
                )?;
                return Ok(self.keyword_call(keyword, arguments));
            };
            self.require(CloseParen)?;
            // The parentheses only start the operand: `clone ($a)->b` clones the property.
            let start = self.alloc(Expr { parenthesized: true, ..*value });
            self.nested(|parser| {
                parser.postfix_operators((start, Role::Value)).and_then(|operand| parser.finish_operand(operand))
            })?
        } else {
            self.expression_above(Precedence::Clone)?
        };
        let list = std::slice::from_ref(self.alloc(Argument { name: None, value, spread: false }));
        let arguments = Arguments { list, first_class_callable: false, end_line: self.previous().line };
        Ok(self.keyword_call(keyword, self.alloc(arguments)))
    }

    fn keyword_call(&self, keyword: Token, arguments: &'a Arguments<'a>) -> &'a Expr<'a> {
        let line = arguments.end_line;
        let name = self.alloc(Name { text: keyword.kind.description(), form: NameForm::FullyQualified, line });
        self.node(ExprKind::Call { name, arguments }, line)
    }

    pub(super) fn new_expression(&mut self) -> Parsed<Operand<'a>> {
        self.advance();
        if !matches!(self.token.kind, Variable | Dollar | OpenParen) && !starts_class_name(self.token.kind) {
            return Ok((self.nested(Self::anonymous_class)?, Role::Value));
        }
        let class = self.class_reference()?;
        let role = if self.at(OpenParen) { Role::Value } else { Role::Closed };
        let arguments = self.arguments_or_none()?;
        Ok((self.node(ExprKind::New { class, arguments }, class.line()), role))
    }

    fn match_expression(&mut self) -> Parsed<&'a Expr<'a>> {
        self.advance();
        let subject = self.condition()?;
        self.expect(OpenBrace)?;
        let starts = |kind| kind == Default || starts_expression(kind);
        let arms = if starts(self.token.kind) { self.with_trailing_comma(starts, Self::match_arm)? } else { &[] };
        self.expect(CloseBrace)?;
        Ok(self.node(ExprKind::Match { subject, arms }, subject.line))
    }

    fn match_arm(&mut self) -> Parsed<MatchArm<'a>> {
        let conditions = if self.eat(Default) {
            self.eat(Comma);
            &[]
        } else {
            self.with_trailing_comma(starts_expression, |parser| parser.expression().copied())?
        };
        self.expect(DoubleArrow)?;
        let result = self.expression()?;
        Ok(MatchArm { conditions, result, line: conditions.first().unwrap_or(result).line })
    }
}

pub(super) fn is_short_array(expression: &Expr<'_>) -> bool {
    matches!(expression.kind, ExprKind::Array { style: ArrayStyle::Short, .. }) && !expression.parenthesized
}
