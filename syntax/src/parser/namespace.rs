//! `namespace` and `use`.

use super::statement::Level;
use super::{Parsed, Parser};
use crate::TokenKind::*;
use crate::ast::{Import, ImportKind, StmtKind, Text};

impl<'a> Parser<'a> {
    pub(super) fn namespace(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        let name = match self.token.kind {
            QualifiedName => Some(self.name()?.text),
            kind if kind.is_identifier() => Some(self.identifier()?),
            _ => None,
        };
        // The file's own doc comment belongs to no declaration.
        self.take_doc_comment();
        if name.is_some() && self.eat(Semicolon) {
            return Ok(StmtKind::Namespace { name, body: None });
        }
        self.expect(OpenBrace)?;
        let body = self.statements(Level::Top)?;
        self.require(CloseBrace)?;
        Ok(StmtKind::Namespace { name, body: Some(body) })
    }

    pub(super) fn imports(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        let kind = self.import_kind();
        if kind.is_none() && !matches!(self.token.kind, Identifier | QualifiedName | FullyQualifiedName) {
            return Err(self.unexpected(&[]));
        }
        if self.peek() != Backslash {
            let import = |parser: &mut Self| {
                let name = parser.imported_name()?;
                parser.import(kind, name)
            };
            return self.terminated_list(import).map(StmtKind::Use);
        }
        let prefix = self.imported_name()?;
        self.advance();
        self.expect(OpenBrace)?;
        let starts =
            |next| matches!(next, Identifier | QualifiedName) || (kind.is_none() && matches!(next, Function | Const));
        let imports = self.with_trailing_comma(starts, |parser| parser.grouped_import(kind, prefix))?;
        self.expect(CloseBrace)?;
        self.expect(Semicolon)?;
        Ok(StmtKind::Use(imports))
    }

    fn import_kind(&mut self) -> Option<ImportKind> {
        if self.eat(Function) { Some(ImportKind::Function) } else { self.eat(Const).then_some(ImportKind::Constant) }
    }

    fn imported_name(&mut self) -> Parsed<Text<'a>> {
        match self.token.kind {
            Identifier | FullyQualifiedName | QualifiedName => Ok(self.name()?.text),
            _ => Err(self.unexpected(&[Identifier, FullyQualifiedName, QualifiedName])),
        }
    }

    fn grouped_import(&mut self, group_kind: Option<ImportKind>, prefix: Text<'a>) -> Parsed<Import<'a>> {
        let kind = group_kind.or_else(|| self.import_kind());
        if !matches!(self.token.kind, Identifier | QualifiedName) {
            let expected = [Identifier, QualifiedName, Function, Const];
            return Err(self.unexpected(if kind.is_some() { &expected[..2] } else { &expected }));
        }
        let name = self.arena.alloc_slice_copy(&[prefix, b"\\", self.name()?.text].concat());
        self.import(kind, name)
    }

    /// The rest of an import whose name has just been read.
    fn import(&mut self, kind: Option<ImportKind>, name: Text<'a>) -> Parsed<Import<'a>> {
        let line = self.previous().line;
        let alias = self.after(As, Self::plain_identifier)?;
        Ok(Import { kind: kind.unwrap_or(ImportKind::Class), name, alias, line })
    }
}
