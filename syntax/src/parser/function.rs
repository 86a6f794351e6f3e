//! Functions, closures and hooks, with their parameters, types and attributes.

use super::modifier::Target;
use super::{Parsed, Parser, starts_class_name, starts_name};
use crate::TokenKind::{self, *};
use crate::ast::{self, AttributeGroup, Body, Capture, Expr, ExprKind, Hook, Modifiers, Name, Parameter, Text, Type};

pub(super) fn starts_type(kind: TokenKind) -> bool {
    starts_name(kind) || matches!(kind, Array | Callable | Question | OpenParen)
}

impl<'a> Parser<'a> {
    pub(super) fn attributes(&mut self) -> Parsed<&'a [AttributeGroup<'a>]> {
        let mut groups = self.list();
        while self.eat(Attribute) {
            groups.push(self.with_trailing_comma(starts_class_name, |parser| {
                Ok(ast::Attribute { name: parser.class_name()?, arguments: parser.optional_arguments()? })
            })?);
            self.expect(CloseBracket)?;
        }
        Ok(groups.into_bump_slice())
    }

    /// Reads an optional `&` and the name, and starts a function that has nothing else yet.
    fn function_head(
        &mut self,
        start_line: u32,
        modifiers: Modifiers,
        attributes: &'a [AttributeGroup<'a>],
        name: fn(&mut Self) -> Parsed<Text<'a>>,
    ) -> Parsed<&'a mut ast::Function<'a>> {
        let (returns_reference, name) = (self.eat_ampersand(), name(self)?);
        Ok(self.arena.alloc(ast::Function {
            name,
            parameters: &[],
            return_type: None,
            body: Body::Absent,
            modifiers,
            returns_reference,
            is_generator: false,
            attributes,
            doc_comment: self.take_doc_comment(),
            start_line,
            end_line: start_line,
        }))
    }

    fn function_body(
        &mut self,
        function: &mut ast::Function<'a>,
        body: impl FnOnce(&mut Self) -> Parsed<Body<'a>>,
    ) -> Parsed<()> {
        let outer_saw_yield = std::mem::take(&mut self.saw_yield);
        function.body = self.nested(body)?;
        function.is_generator = std::mem::replace(&mut self.saw_yield, outer_saw_yield);
        function.end_line = self.previous().line;
        Ok(())
    }

    fn block_body(&mut self) -> Parsed<Body<'a>> {
        self.block().map(Body::Block)
    }

    pub(super) fn function_declaration(
        &mut self,
        attributes: &'a [AttributeGroup<'a>],
    ) -> Parsed<&'a ast::Function<'a>> {
        let line = self.advance().line;
        let function = self.function_head(line, Modifiers::NONE, attributes, Self::identifier)?;
        function.parameters = self.parameters()?;
        function.return_type = self.return_type()?;
        self.function_body(function, Self::block_body)?;
        Ok(function)
    }

    pub(super) fn method(
        &mut self,
        modifiers: Modifiers,
        attributes: &'a [AttributeGroup<'a>],
    ) -> Parsed<&'a ast::Function<'a>> {
        let line = self.advance().line;
        let function = self.function_head(line, modifiers, attributes, Self::identifier)?;
        function.parameters = self.parameters()?;
        function.return_type = self.return_type()?;
        self.function_body(function, |parser| match parser.token.kind {
            OpenBrace => parser.block_body(),
            _ => parser.expect_naming(Semicolon, &[Semicolon, OpenBrace]).map(|_| Body::Absent),
        })?;
        Ok(function)
    }

    pub(super) fn closure(&mut self, attributes: &'a [AttributeGroup<'a>]) -> Parsed<&'a Expr<'a>> {
        let modifiers = if self.eat(Static) { Modifiers::STATIC } else { Modifiers::NONE };
        if !matches!(self.token.kind, Function | Fn) {
            let expected = [Function, Fn, Static, Attribute];
            return Err(self.unexpected(if modifiers.is_empty() { &expected } else { &expected[..2] }));
        }
        let keyword = self.advance();
        let function = self.function_head(keyword.line, modifiers, attributes, |_| Ok(&[]))?;
        function.parameters = self.parameters()?;
        let captures = if keyword.kind == Function { self.after(Use, Self::captures)? } else { None };
        function.return_type = self.return_type()?;
        self.function_body(function, |parser| match keyword.kind {
            Function => parser.block_body(),
            _ => parser.expect(DoubleArrow).and_then(|_| parser.expression()).map(Body::Expression),
        })?;
        let closure = self.alloc(ast::Closure { function: *function, captures: captures.unwrap_or_default() });
        Ok(self.node(ExprKind::Closure(closure), keyword.line))
    }

    fn captures(&mut self) -> Parsed<&'a [Capture<'a>]> {
        const FIRST: [TokenKind; 3] = [Variable, AmpersandBeforeVariable, Ampersand];
        self.expect(OpenParen)?;
        if !FIRST.contains(&self.token.kind) {
            return Err(self.unexpected(&FIRST));
        }
        let captures = self.with_trailing_comma(
            |kind| FIRST.contains(&kind),
            |parser| {
                let (by_reference, line) = (parser.eat_ampersand(), parser.token.line);
                Ok(Capture { name: parser.variable_name()?, by_reference, line })
            },
        )?;
        self.expect(CloseParen)?;
        Ok(captures)
    }

    /// The `{ get .. set .. }` of a property, if it has one.
    pub(super) fn hooks(&mut self) -> Parsed<Option<&'a [Hook<'a>]>> {
        self.after(OpenBrace, |parser| {
            let mut hooks = parser.list();
            while !parser.eat(CloseBrace) {
                hooks.push(parser.nested(Self::hook)?);
            }
            Ok(hooks.into_bump_slice())
        })
    }

    fn hook(&mut self) -> Parsed<Hook<'a>> {
        let attributes = self.attributes()?;
        let modifiers = self.member_modifiers(|_| Target::Hook)?;
        let function = self.function_head(self.token.line, modifiers, attributes, Self::plain_identifier)?;
        let has_parameter_list = self.at(OpenParen);
        if has_parameter_list {
            function.parameters = self.parameters()?;
        }
        self.function_body(function, |parser| {
            if parser.at(OpenBrace) {
                return parser.block_body();
            }
            let value = parser.after(DoubleArrow, Self::expression)?;
            parser
                .expect_naming(Semicolon, if value.is_some() { &[] } else { &[DoubleArrow, Semicolon, OpenBrace] })?;
            Ok(value.map_or(Body::Absent, Body::Expression))
        })?;
        Ok(Hook { function: *function, has_parameter_list })
    }

    fn parameters(&mut self) -> Parsed<&'a [Parameter<'a>]> {
        self.expect(OpenParen)?;
        let starts = |kind| kind != CloseParen;
        let parameters = if self.at(CloseParen) { &[] } else { self.with_trailing_comma(starts, Self::parameter)? };
        self.expect(CloseParen)?;
        Ok(parameters)
    }

    fn parameter(&mut self) -> Parsed<Parameter<'a>> {
        let attributes = self.attributes()?;
        let modifiers = self.member_modifiers(|_| Target::Parameter)?;
        let line = self.token.line;
        let declared_type = self.optional_type()?;
        let (by_reference, variadic) = (self.eat(AmpersandBeforeVariable), self.eat(Ellipsis));
        let (name, doc_comment) = (self.variable_name()?, self.take_doc_comment());
        let (default, hooks) = (self.after(Assign, Self::expression)?, self.hooks()?);
        Ok(Parameter {
            name,
            declared_type,
            default,
            by_reference,
            variadic,
            modifiers,
            hooks,
            attributes,
            doc_comment,
            line,
        })
    }

    pub(super) fn return_type(&mut self) -> Parsed<Option<&'a Type<'a>>> {
        self.after(Colon, |parser| parser.declared_type(true))
    }

    /// The type of a parameter or a property.
    pub(super) fn optional_type(&mut self) -> Parsed<Option<&'a Type<'a>>> {
        if starts_type(self.token.kind) { self.declared_type(false).map(Some) } else { Ok(None) }
    }

    pub(super) fn declared_type(&mut self, allows_static: bool) -> Parsed<&'a Type<'a>> {
        let name = |parser: &mut Self| parser.type_name(allows_static);
        let declared = if self.eat(Question) {
            Type::Nullable(name(self)?)
        } else if self.at(OpenParen) || self.peek() == Bar {
            let members = self.separated(Bar, |parser| parser.union_member(allows_static))?;
            if members.len() == 1 {
                return Err(self.unexpected(&[Bar]));
            }
            Type::Union(members)
        } else if self.peek() == Ampersand {
            Type::Intersection(self.separated(Ampersand, name)?)
        } else {
            Type::Named(name(self)?)
        };
        Ok(self.alloc(declared))
    }

    fn union_member(&mut self, allows_static: bool) -> Parsed<Type<'a>> {
        if !self.eat(OpenParen) {
            return self.type_name(allows_static).map(Type::Named);
        }
        let names = self.separated(Ampersand, |parser| parser.type_name(allows_static))?;
        if names.len() == 1 {
            return Err(self.unexpected(&[Ampersand]));
        }
        self.expect_naming(CloseParen, &[Ampersand, CloseParen])?;
        Ok(Type::Intersection(names))
    }

    fn type_name(&mut self, allows_static: bool) -> Parsed<Name<'a>> {
        match self.token.kind {
            Array | Callable => Ok(self.keyword_as_name()),
            Static if allows_static => Ok(self.keyword_as_name()),
            kind if starts_name(kind) => self.name(),
            _ => Err(self.unexpected(&[])),
        }
    }
}
