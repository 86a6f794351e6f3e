//! The inputs of an interactive session, each of which goes on where the last one ended.

use spoor_syntax::ast::{self, CastType, ExprKind, ImportKind, NameForm, StmtKind};
use spoor_syntax::{Bump, Start};

use super::names::Names;
use super::{FallbackName, Unit};
use crate::symbols::unrooted;
use crate::{Prototype, Result, Str, Vm};

/// What `namespace`, `use` and `declare` have said so far.
#[derive(Default)]
pub struct InputContext {
    names: Names,
    strict_types: bool,
}

impl InputContext {
    /// Empty for the global one.
    pub fn namespace(&self) -> &Str {
        &self.names.namespace
    }

    /// What a name would mean in the next input.
    pub fn resolve(&self, kind: ImportKind, written: &[u8]) -> FallbackName {
        let form = match written.iter().position(|&byte| byte == b'\\') {
            None => NameForm::Unqualified,
            Some(0) => NameForm::FullyQualified,
            Some(_) => NameForm::Qualified,
        };
        self.names.resolve_with_fallback(kind, &ast::Name { text: unrooted(written), form, line: 0 })
    }

    /// The full names, by alias.
    pub fn imports(&self) -> impl Iterator<Item = (&Str, &Str)> {
        self.names.imports.iter().flatten()
    }
}

impl Vm {
    /// As `compile`, but the script returns the value of an expression that ends it.
    pub fn compile_input(
        &mut self,
        source: &[u8],
        start: Start,
        file: Str,
        context: &mut InputContext,
    ) -> Result<&'static Prototype> {
        let (names, strict_types) = (context.names.continued(), context.strict_types);
        let mut unit = Unit { names, strict_types, is_input: true, ..Unit::new(self, file) };
        let arena = Bump::new();
        let program = unit.parse(&arena, source, start)?;
        let mut statements = program.statements.to_vec();
        if let Some(last) = statements.iter_mut().rfind(|statement| statement.kind != StmtKind::Empty)
            && let StmtKind::Expression(expression) = last.kind
            && !matches!(expression.kind, ExprKind::Cast { to: CastType::Void, .. })
        {
            last.kind = StmtKind::Return(Some(expression));
        }
        let script = unit.script(&ast::Program { statements: &statements, ..program })?;
        *context = InputContext { names: unit.names, strict_types: unit.strict_types };
        Ok(script)
    }
}
