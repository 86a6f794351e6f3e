//! The statements that hold others: conditions, loops, `try` and `declare`.

use super::expression::starts_expression;
use super::postfix::AFTER_VARIABLE;
use super::primary::is_short_array;
use super::statement::Level;
use super::{Parsed, Parser};
use crate::TokenKind::{self, *};
use crate::ast::{self, ArrayStyle, Block, CastType, Expr, ExprKind, ForeachTarget, IfArm, StmtKind};

impl<'a> Parser<'a> {
    /// One statement, or the statements of a block.
    fn body(&mut self) -> Parsed<Block<'a>> {
        let statement = self.statement(Level::Single)?;
        Ok(match statement.kind {
            StmtKind::Block(statements) => statements,
            _ => std::slice::from_ref(self.alloc(statement)),
        })
    }

    /// A body, or statements between a colon and `closer`.
    fn body_until(&mut self, closer: TokenKind) -> Parsed<Block<'a>> {
        if !self.eat(Colon) {
            return self.body();
        }
        let statements = self.statements(Level::Inner)?;
        self.require(closer)?;
        self.expect(Semicolon)?;
        Ok(statements)
    }

    pub(super) fn if_statement(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        let mut condition = self.condition()?;
        if self.at(Colon) {
            return self.colon_if(condition);
        }
        let mut arms = self.list();
        let mut nested = false;
        let otherwise = loop {
            arms.push(IfArm { condition, body: self.body()?, nested });
            nested = self.eat(Else);
            if !self.eat(if nested { If } else { ElseIf }) {
                break if nested { Some(self.body()?) } else { None };
            }
            condition = self.condition()?;
            if nested && self.at(Colon) {
                let kind = self.nested(|parser| parser.colon_if(condition))?;
                break Some(std::slice::from_ref(self.alloc(ast::Stmt { kind, line: condition.line })));
            }
        };
        Ok(StmtKind::If { arms: arms.into_bump_slice(), otherwise })
    }

    /// The rest of `if (condition): .. endif;`.
    fn colon_if(&mut self, mut condition: &'a Expr<'a>) -> Parsed<StmtKind<'a>> {
        let colon_body = |parser: &mut Self| parser.expect(Colon).and_then(|_| parser.statements(Level::Inner));
        let mut arms = self.list();
        loop {
            arms.push(IfArm { condition, body: colon_body(self)?, nested: false });
            let Some(next) = self.after(ElseIf, Self::condition)? else { break };
            condition = next;
        }
        let otherwise = self.after(Else, colon_body)?;
        self.expect_naming(EndIf, if otherwise.is_some() { &[] } else { &[ElseIf, Else, EndIf] })?;
        self.expect(Semicolon)?;
        Ok(StmtKind::If { arms: arms.into_bump_slice(), otherwise })
    }

    pub(super) fn while_statement(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        Ok(StmtKind::While { condition: self.condition()?, body: self.body_until(EndWhile)? })
    }

    pub(super) fn do_statement(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        let body = self.body()?;
        self.expect(While)?;
        let condition = self.condition()?;
        self.expect(Semicolon)?;
        Ok(StmtKind::DoWhile { body, condition })
    }

    pub(super) fn for_statement(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        self.expect(OpenParen)?;
        let initializers = self.for_expressions()?;
        self.expect(Semicolon)?;
        let conditions = self.for_expressions()?;
        if let Some(Expr { kind: ExprKind::Cast { to: CastType::Void, .. }, .. }) = conditions.last() {
            return Err(self.unexpected(&[Comma]));
        }
        self.expect(Semicolon)?;
        let steps = self.for_expressions()?;
        self.expect(CloseParen)?;
        let body = self.body_until(EndFor)?;
        Ok(StmtKind::For(self.alloc(ast::For { initializers, conditions, steps, body })))
    }

    fn for_expressions(&mut self) -> Parsed<&'a [Expr<'a>]> {
        if !starts_expression(self.token.kind) && !self.at(VoidCast) {
            return Ok(&[]);
        }
        self.separated(Comma, |parser| parser.discarded_expression().copied())
    }

    pub(super) fn foreach_statement(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        self.expect(OpenParen)?;
        let subject = self.expression()?;
        self.require(As)?;
        let first = self.foreach_target()?;
        let (key, value) = match self.after(DoubleArrow, Self::foreach_target)? {
            Some(second) => (Some(first), second),
            None => (None, first),
        };
        self.expect_naming(CloseParen, if key.is_some() { &[CloseParen] } else { &[DoubleArrow, CloseParen] })?;
        let body = self.body_until(EndForeach)?;
        Ok(StmtKind::Foreach(self.alloc(ast::Foreach { subject, key, value, body })))
    }

    fn foreach_target(&mut self) -> Parsed<ForeachTarget<'a>> {
        if self.at(List) {
            return Ok(ForeachTarget { target: self.array(ArrayStyle::List)?, by_reference: false });
        }
        let by_reference = self.eat_ampersand();
        let operand = self.postfix_expression()?;
        let target =
            if !by_reference && is_short_array(operand.0) { operand.0 } else { self.require_variable(operand)? };
        if !matches!(self.token.kind, DoubleArrow | CloseParen) {
            return Err(self.unexpected(AFTER_VARIABLE));
        }
        Ok(ForeachTarget { target, by_reference })
    }

    pub(super) fn switch_statement(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        let subject = self.condition()?;
        let has_colon = self.eat(Colon);
        if !has_colon {
            self.expect_naming(OpenBrace, &[Colon, OpenBrace])?;
        }
        self.eat(Semicolon);
        let mut cases = self.list();
        while matches!(self.token.kind, Case | Default) {
            cases.push(self.switch_case()?);
        }
        if has_colon {
            self.expect_naming(EndSwitch, &[EndSwitch, Case, Default])?;
            self.expect(Semicolon)?;
        } else {
            self.expect_naming(CloseBrace, &[Case, Default, CloseBrace])?;
        }
        Ok(StmtKind::Switch { subject, cases: cases.into_bump_slice() })
    }

    fn switch_case(&mut self) -> Parsed<ast::Case<'a>> {
        let keyword = self.advance();
        let value = if keyword.kind == Case { Some(self.expression()?) } else { None };
        let ends_in_semicolon = self.eat(Semicolon);
        if !ends_in_semicolon {
            self.expect_naming(Colon, if value.is_some() { &[] } else { &[Colon, Semicolon] })?;
        }
        let line = value.map_or(keyword.line, |value| value.line);
        Ok(ast::Case { value, body: self.statements(Level::Inner)?, ends_in_semicolon, line })
    }

    pub(super) fn try_statement(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        let body = self.block()?;
        let mut catches = self.list();
        while self.eat(Catch) {
            self.expect(OpenParen)?;
            let classes = self.separated(Bar, Self::class_name)?;
            let variable = if self.at(Variable) { Some(self.variable_name()?) } else { None };
            self.expect(CloseParen)?;
            catches.push(ast::Catch { classes, variable, body: self.block()?, line: classes[0].line });
        }
        let finally = self.after(Finally, Self::block)?;
        Ok(StmtKind::Try(self.alloc(ast::Try { body, catches: catches.into_bump_slice(), finally })))
    }

    pub(super) fn declare_statement(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        self.expect(OpenParen)?;
        let directives = self.separated(Comma, |parser| parser.constant_item(Self::plain_identifier))?;
        self.expect_naming(CloseParen, &[Comma, CloseParen])?;
        let body = if self.eat(Semicolon) { None } else { Some(self.body_until(EndDeclare)?) };
        Ok(StmtKind::Declare { directives, body })
    }
}
