//! Classes, interfaces, traits, enums and their members.

use super::function::starts_type;
use super::modifier::{Target, modifier};
use super::{Parsed, Parser, starts_class_name};
use crate::TokenKind::*;
use crate::ast::{
    self, AttributeGroup, ClassKind, EnumCase, Expr, ExprKind, Member, MemberGroup, Modifiers, Name, PropertyItem,
    Text, TraitAdaptation, TraitUse,
};

type Attributes<'a> = &'a [AttributeGroup<'a>];

impl<'a> Parser<'a> {
    pub(super) fn class_declaration(&mut self, attributes: Attributes<'a>) -> Parsed<&'a ast::Class<'a>> {
        let modifiers = self.class_modifiers(Target::Class)?;
        let kind = match self.token.kind {
            Class => ClassKind::Class,
            Interface if modifiers.is_empty() => ClassKind::Interface,
            Trait if modifiers.is_empty() => ClassKind::Trait,
            Enum if modifiers.is_empty() => ClassKind::Enum,
            _ => return Err(self.unexpected(&[Abstract, Final, Readonly, Class])),
        };
        let start_line = self.advance().line;
        let name = self.plain_identifier()?;
        self.class_after_name(kind, name, modifiers, attributes, start_line)
    }

    pub(super) fn anonymous_class(&mut self) -> Parsed<&'a Expr<'a>> {
        let attributes = self.attributes()?;
        let modifiers = self.class_modifiers(Target::AnonymousClass)?;
        let line = self.expect(Class)?.line;
        let arguments = self.arguments_or_none()?;
        let class = self.class_after_name(ClassKind::Class, &[], modifiers, attributes, line)?;
        Ok(self.node(ExprKind::NewAnonymous { class, arguments }, line))
    }

    fn class_after_name(
        &mut self,
        kind: ClassKind,
        name: Text<'a>,
        modifiers: Modifiers,
        attributes: Attributes<'a>,
        start_line: u32,
    ) -> Parsed<&'a ast::Class<'a>> {
        let parent = if kind == ClassKind::Class { self.after(Extends, Self::class_name)? } else { None };
        let backing_type = if kind == ClassKind::Enum { self.return_type()? } else { None };
        let interfaces = match kind {
            ClassKind::Class | ClassKind::Enum => self.after(Implements, Self::class_names)?,
            ClassKind::Interface => self.after(Extends, Self::class_names)?,
            ClassKind::Trait => None,
        };
        let doc_comment = self.take_doc_comment();
        self.expect(OpenBrace)?;
        let mut members = self.list();
        while !self.at(CloseBrace) {
            members.push(self.member()?);
        }
        let end_line = self.advance().line;
        Ok(self.alloc(ast::Class {
            kind,
            name,
            modifiers,
            parent,
            interfaces: interfaces.unwrap_or_default(),
            backing_type,
            members: members.into_bump_slice(),
            attributes,
            doc_comment,
            start_line,
            end_line,
        }))
    }

    fn class_names(&mut self) -> Parsed<&'a [Name<'a>]> {
        self.separated(Comma, Self::class_name)
    }

    fn member(&mut self) -> Parsed<Member<'a>> {
        if self.eat(Use) {
            return self.trait_use();
        }
        let attributes = self.attributes()?;
        if self.eat(Case) {
            return self.enum_case(attributes);
        }
        if self.eat(Var) {
            return self.properties(Modifiers::PUBLIC, attributes);
        }
        let modifiers = self.member_modifiers(|next| match next {
            Function => Target::Method,
            Const => Target::Constant,
            _ => Target::Property,
        })?;
        match self.token.kind {
            Function => self.method(modifiers, attributes).map(Member::Method),
            Const => self.class_constants(modifiers, attributes),
            _ if modifiers.is_empty() => Err(self.unexpected(&[Function])),
            _ => self.properties(modifiers, attributes),
        }
    }

    fn enum_case(&mut self, attributes: Attributes<'a>) -> Parsed<Member<'a>> {
        let (doc_comment, line) = (self.take_doc_comment(), self.token.line);
        let (name, value) = (self.identifier()?, self.after(Assign, Self::expression)?);
        self.expect(Semicolon)?;
        Ok(Member::Case(self.alloc(EnumCase { name, value, attributes, doc_comment, line })))
    }

    fn class_constants(&mut self, modifiers: Modifiers, attributes: Attributes<'a>) -> Parsed<Member<'a>> {
        self.advance();
        let first = self.token.kind;
        let is_typed = (starts_type(first) || first == Static) && !(first.is_identifier() && self.peek() == Assign);
        let declared_type = if is_typed { Some(self.declared_type(true)?) } else { None };

        let items = self.terminated_list(|parser| parser.constant_item(Self::identifier))?;
        let line = items[0].line;
        Ok(Member::Constants(self.alloc(MemberGroup { modifiers, declared_type, items, attributes, line })))
    }

    fn properties(&mut self, modifiers: Modifiers, attributes: Attributes<'a>) -> Parsed<Member<'a>> {
        let line = self.token.line;
        let declared_type = self.optional_type()?;
        let mut first = self.property_item()?;
        first.hooks = self.hooks()?;
        let mut items = self.list();
        items.push(first);
        if first.hooks.is_none() {
            while self.eat(Comma) {
                items.push(self.property_item()?);
            }
            self.expect_naming(Semicolon, &[Comma, Semicolon])?;
        }
        let items = items.into_bump_slice();
        Ok(Member::Properties(self.alloc(MemberGroup { modifiers, declared_type, items, attributes, line })))
    }

    fn property_item(&mut self) -> Parsed<PropertyItem<'a>> {
        let line = self.token.line;
        let (name, default) = (self.variable_name()?, self.after(Assign, Self::expression)?);
        Ok(PropertyItem { name, default, hooks: None, doc_comment: self.take_doc_comment(), line })
    }

    fn trait_use(&mut self) -> Parsed<Member<'a>> {
        let traits = self.class_names()?;
        let mut adaptations = self.list();
        if self.eat(OpenBrace) {
            while !self.eat(CloseBrace) {
                adaptations.push(self.trait_adaptation()?);
                self.expect(Semicolon)?;
            }
        } else {
            self.expect_naming(Semicolon, &[Comma, Semicolon, OpenBrace])?;
        }
        let adaptations = adaptations.into_bump_slice();
        Ok(Member::TraitUse(self.alloc(TraitUse { traits, adaptations, line: traits[0].line })))
    }

    fn trait_adaptation(&mut self) -> Parsed<TraitAdaptation<'a>> {
        let first = self.token.kind;
        let mut from = None;
        let names_trait = match first {
            Static => self.peek() == DoubleColon,
            Identifier => !matches!(self.peek(), As | Colon),
            _ => starts_class_name(first),
        };
        if names_trait {
            from = Some(self.class_name()?);
            self.expect(DoubleColon)?;
        }
        let method = self.identifier()?;
        if let Some(from) = from
            && self.eat(Insteadof)
        {
            return Ok(TraitAdaptation::Precedence { from, method, excluded: self.class_names()? });
        }
        self.expect(As)?;
        let mut modifiers = Modifiers::NONE;
        if modifier(self.token.kind).is_some() {
            modifiers = self.add_modifier(modifiers, Target::Method)?;
        }
        let has_alias = modifiers.is_empty() || self.token.kind.is_identifier();
        let alias = if has_alias { Some(self.identifier()?) } else { None };
        Ok(TraitAdaptation::Alias { from, method, modifiers, alias })
    }
}
