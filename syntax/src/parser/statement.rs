//! Sequences of statements, and the statements that hold no others.

use super::diagnostic::compile_error;
use super::expression::{Precedence, starts_expression};
use super::postfix::{AFTER_VARIABLE, starts_variable};
use super::{Parsed, Parser};
use crate::TokenKind::{self, *};
use crate::ast::{AttributeGroup, Block, CastType, ConstantItem, Expr, ExprKind, StaticVariable, Stmt, StmtKind, Text};

/// Where a statement stands, which decides what it may declare.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    /// In a file or a namespace.
    Top,
    /// In a block.
    Inner,
    /// The body of an `if` or a loop, without braces.
    Single,
}

fn starts_statement(kind: TokenKind, level: Level) -> bool {
    match kind {
        OpenBrace | If | While | Do | For | Foreach | Switch | Break | Continue | Return | Global | Echo | Unset
        | InlineHtml | Declare | Semicolon | Try | Goto | VoidCast => true,
        Abstract | Final | Class | Interface | Trait | Enum | HaltCompiler => true,
        Namespace | Use | Const => level == Level::Top,
        _ => starts_expression(kind),
    }
}

impl<'a> Parser<'a> {
    pub(super) fn program(&mut self) -> Parsed<Block<'a>> {
        let statements = self.statements(Level::Top)?;
        self.expect(End)?;
        Ok(statements)
    }

    /// Statements, up to the first token that starts none.
    pub(super) fn statements(&mut self, level: Level) -> Parsed<Block<'a>> {
        let mut statements = self.list();
        while starts_statement(self.token.kind, level) {
            statements.push(self.statement(level)?);
        }
        Ok(statements.into_bump_slice())
    }

    /// Statements in braces.
    pub(super) fn block(&mut self) -> Parsed<Block<'a>> {
        self.expect(OpenBrace)?;
        let statements = self.statements(Level::Inner)?;
        self.require(CloseBrace)?;
        Ok(statements)
    }

    pub(super) fn statement(&mut self, level: Level) -> Parsed<Stmt<'a>> {
        let start_line = self.token.line;
        let kind = self.nested(|parser| parser.statement_kind(level))?;
        Ok(Stmt { kind, line: first_operand_line(&kind).unwrap_or(start_line) })
    }

    fn statement_kind(&mut self, level: Level) -> Parsed<StmtKind<'a>> {
        match self.token.kind {
            OpenBrace => self.block().map(StmtKind::Block),
            If => self.if_statement(),
            While => self.while_statement(),
            Do => self.do_statement(),
            For => self.for_statement(),
            Foreach => self.foreach_statement(),
            Switch => self.switch_statement(),
            Try => self.try_statement(),
            Declare => self.declare_statement(),
            Namespace if level == Level::Top => self.namespace(),
            Use if level == Level::Top => self.imports(),
            HaltCompiler if level != Level::Single => self.halt_compiler(level),
            Attribute => self.attributed_statement(level),
            _ if self.at_declaration(level) => self.declaration(&[]),
            _ => self.simple_statement(),
        }
    }

    fn at_declaration(&self, level: Level) -> bool {
        match self.token.kind {
            _ if level == Level::Single => false,
            Abstract | Final | Class | Interface | Trait | Enum => true,
            Const => level == Level::Top,
            Readonly => self.peek() != OpenParen,
            Function => {
                let mut following = self.stream.tokens[self.position + 1..].iter().map(|token| token.kind);
                let mut next = following.next();
                if let Some(Ampersand | AmpersandBeforeVariable) = next {
                    next = following.next();
                }
                matches!(next, Some(Identifier | Readonly))
            }
            _ => false,
        }
    }

    fn declaration(&mut self, attributes: &'a [AttributeGroup<'a>]) -> Parsed<StmtKind<'a>> {
        match self.token.kind {
            Function => self.function_declaration(attributes).map(StmtKind::Function),
            Const => {
                self.advance();
                let items = self.terminated_list(|parser| parser.constant_item(Self::plain_identifier))?;
                Ok(StmtKind::Const { items, attributes })
            }
            _ => self.class_declaration(attributes).map(StmtKind::Class),
        }
    }

    fn attributed_statement(&mut self, level: Level) -> Parsed<StmtKind<'a>> {
        let attributes = self.attributes()?;
        if self.at_declaration(level) || (self.at(Readonly) && level != Level::Single) {
            return self.declaration(attributes);
        }
        if level != Level::Single && !matches!(self.token.kind, Function | Fn | Static) {
            return Err(self.unexpected(&[]));
        }
        let closure = self.closure(attributes)?;
        let expression = self.infix_operators(closure, Precedence::Loosest)?;
        self.require(Semicolon)?;
        Ok(StmtKind::Expression(expression))
    }

    pub(super) fn constant_item(&mut self, name: fn(&mut Self) -> Parsed<Text<'a>>) -> Parsed<ConstantItem<'a>> {
        let line = self.token.line;
        let name = name(self)?;
        self.expect(Assign)?;
        Ok(ConstantItem { name, value: self.expression()?, doc_comment: self.take_doc_comment(), line })
    }

    /// Items with commas between them and a semicolon after them.
    pub(super) fn terminated_list<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<&'a [T]> {
        let items = self.separated(Comma, item)?;
        self.expect_naming(Semicolon, &[Comma, Semicolon])?;
        Ok(items)
    }

    fn simple_statement(&mut self) -> Parsed<StmtKind<'a>> {
        match self.token.kind {
            Semicolon | InlineHtml | Echo | Global | Unset | Goto | Break | Continue | Return => {}
            Static if self.peek() == Variable => {}
            Identifier if self.peek() == Colon => {}
            _ => {
                let expression = self.discarded_expression()?;
                self.require(Semicolon)?;
                return Ok(StmtKind::Expression(expression));
            }
        }
        let first = self.advance();
        Ok(match first.kind {
            Semicolon => StmtKind::Empty,
            InlineHtml => {
                StmtKind::Echo(std::slice::from_ref(self.node(ExprKind::String(self.text(first)), first.line)))
            }
            Echo => StmtKind::Echo(self.terminated_list(|parser| parser.expression().copied())?),
            Global => StmtKind::Global(self.terminated_list(|parser| parser.simple_variable().copied())?),
            Static => StmtKind::Static(self.terminated_list(Self::static_variable)?),
            Identifier => {
                self.advance();
                StmtKind::Label(self.text(first))
            }
            _ => {
                let kind = match first.kind {
                    Unset => StmtKind::Unset(self.unset_targets()?),
                    Goto => StmtKind::Goto(self.plain_identifier()?),
                    Break => StmtKind::Break(self.optional_expression()?),
                    Continue => StmtKind::Continue(self.optional_expression()?),
                    _ => StmtKind::Return(self.optional_expression()?),
                };
                self.expect(Semicolon)?;
                kind
            }
        })
    }

    /// An expression whose value is not used, so that it may start with `(void)`.
    pub(super) fn discarded_expression(&mut self) -> Parsed<&'a Expr<'a>> {
        match self.after(VoidCast, Self::expression)? {
            Some(operand) => Ok(self.node(ExprKind::Cast { to: CastType::Void, operand }, operand.line)),
            None => self.expression(),
        }
    }

    fn static_variable(&mut self) -> Parsed<StaticVariable<'a>> {
        let line = self.token.line;
        Ok(StaticVariable { name: self.variable_name()?, initializer: self.after(Assign, Self::expression)?, line })
    }

    fn unset_targets(&mut self) -> Parsed<&'a [Expr<'a>]> {
        self.expect(OpenParen)?;
        let targets = self.with_trailing_comma(starts_variable, |parser| parser.variable().copied())?;
        let after_comma = self.previous().kind == Comma;
        self.expect_naming(CloseParen, if after_comma { &[CloseParen] } else { AFTER_VARIABLE })?;
        Ok(targets)
    }

    fn halt_compiler(&mut self, level: Level) -> Parsed<StmtKind<'a>> {
        self.advance();
        self.expect(OpenParen)?;
        self.expect(CloseParen)?;
        let end = self.expect(Semicolon)?;
        if level != Level::Top {
            return Err(compile_error("__HALT_COMPILER() can only be used from the outermost scope", end.line));
        }
        Ok(StmtKind::HaltCompiler { offset: end.end })
    }
}

fn first_operand_line(statement: &StmtKind<'_>) -> Option<u32> {
    Some(match *statement {
        StmtKind::Expression(first)
        | StmtKind::While { condition: first, .. }
        | StmtKind::Switch { subject: first, .. }
        | StmtKind::Break(Some(first))
        | StmtKind::Continue(Some(first))
        | StmtKind::Return(Some(first))
        | StmtKind::Echo([first, ..])
        | StmtKind::Global([first, ..])
        | StmtKind::Unset([first, ..]) => first.line,
        StmtKind::If { arms: [first, ..], .. } => first.condition.line,
        StmtKind::Foreach(foreach) => foreach.subject.line,
        StmtKind::Function(function) => function.start_line,
        StmtKind::Class(class) => class.start_line,
        StmtKind::Const { items: [first, ..], .. } => first.line,
        _ => return None,
    })
}
