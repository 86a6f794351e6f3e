//! Statements that declare something, and where they may stand.

use spoor_syntax::ast::{self, ExprKind, ImportKind, StmtKind};

use super::attributes::Target;
use super::names::Names;
use super::{Unit, reject};
use crate::class::ClassDeclaration;
use crate::symbols::special_constant;
use crate::{Attribute, Bytes, Initializer, Level, Prototype, Result, Str};

/// What must happen when the program reaches a declaration.
#[derive(Clone)]
pub enum Declaration {
    Function(&'static Prototype),
    Class(&'static ClassDeclaration),
    Constant { name: Str, value: Initializer, attributes: Vec<Attribute> },
}

/// How the file is arranged into namespaces.
#[derive(Default)]
pub(super) struct Layout {
    /// The addresses of the statements that only `declare`s come before, and whether an empty statement does too.
    opening: Vec<(usize, bool)>,
    has_braced_namespace: bool,
    has_unbraced_namespace: bool,
    in_braces: bool,
}

impl Layout {
    pub fn survey(&mut self, program: &ast::Program<'_>) {
        let mut follows_empty = false;
        for statement in program.statements {
            self.opening.push((std::ptr::from_ref(statement).addr(), follows_empty));
            match statement.kind {
                StmtKind::Declare { .. } => {}
                StmtKind::Empty => follows_empty = true,
                _ => break,
            }
        }
    }

    fn is_first(&self, statement: &ast::Stmt<'_>, allow_empty: bool) -> bool {
        let address = std::ptr::from_ref(statement).addr();
        self.opening.contains(&(address, false)) || allow_empty && self.opening.contains(&(address, true))
    }
}

pub(super) fn declared_strict_types(program: &ast::Program<'_>) -> Option<bool> {
    let directives = program.statements.iter().map_while(|statement| match statement.kind {
        StmtKind::Declare { directives, .. } => Some(directives),
        StmtKind::Empty => Some(&[][..]),
        _ => None,
    });
    let strict_types = directives.flatten().filter(|directive| directive.name.eq_ignore_ascii_case(b"strict_types"));
    strict_types.map(|directive| matches!(directive.value.kind, ExprKind::Int(1))).max()
}

impl Unit<'_> {
    /// Called for every statement before it is compiled; the caller compiles any nested body. Functions and classes
    /// at the `top_level` are hoisted where PHP does so. Returns what is left to do at run time.
    pub fn enter_statement(&mut self, statement: &ast::Stmt<'_>, top_level: bool) -> Result<Vec<Declaration>> {
        let line = statement.line;
        if self.layout.has_braced_namespace
            && !self.layout.in_braces
            && !matches!(
                statement.kind,
                StmtKind::Namespace { .. } | StmtKind::HaltCompiler { .. } | StmtKind::Empty | StmtKind::Block(_)
            )
        {
            return reject!(self, line, "No code may exist outside of namespace {{}}");
        }
        if self.function.is_none() && self.class.is_none() {
            use StmtKind::*;
            self.has_run_code |= !matches!(
                statement.kind,
                Function(_) | Class(_) | Const { .. } | Namespace { .. } | Use(_) | Declare { .. }
            );
        }
        match statement.kind {
            StmtKind::Function(function) => {
                self.is_reusable = false;
                self.pin();
                let function = self.named_function(function)?;
                if !top_level {
                    return Ok(vec![Declaration::Function(function)]);
                }
                self.vm.declare_function(function, Level::COMPILE_ERROR)?;
            }
            StmtKind::Class(class) => {
                let class = self.named_class_declaration(class)?;
                if !(top_level && self.vm.declare_early(class)?) {
                    self.has_run_code = true;
                    return Ok(vec![Declaration::Class(class)]);
                }
            }
            StmtKind::Const { items, attributes } => {
                self.pin();
                if items.len() > 1 && !attributes.is_empty() {
                    return reject!(self, line, "Cannot apply attributes to multiple constants at once");
                }
                let declare = |item| {
                    self.global_constant(item, attributes).inspect(|constant| self.note_early_constant(constant))
                };
                return items.iter().map(declare).collect();
            }
            StmtKind::Namespace { name, body } => self.enter_namespace(statement, name, body.is_some())?,
            StmtKind::Use(imports) => imports.iter().try_for_each(|import| self.import(import))?,
            StmtKind::Declare { directives, body } => {
                directives.iter().try_for_each(|directive| self.directive(statement, directive, body.is_some()))?;
            }
            StmtKind::HaltCompiler { .. } if self.layout.in_braces => {
                return reject!(self, line, "__HALT_COMPILER() can only be used from the outermost scope");
            }
            _ => {}
        }
        Ok(Vec::new())
    }

    /// Called after a `Namespace` or `Declare` statement and its body.
    pub fn leave_statement(&mut self, statement: &ast::Stmt<'_>) {
        if let StmtKind::Namespace { body: Some(_), .. } = statement.kind {
            self.layout.in_braces = false;
            self.names = Names::default();
        }
    }

    fn note_early_constant(&mut self, constant: &Declaration) {
        match constant {
            Declaration::Constant { name, value: crate::Initializer::Value(value), attributes }
                if attributes.is_empty() =>
            {
                let is_new = self.vm.without_effects(|vm| vm.constant(name)).is_some_and(|known| known.is_none());
                if is_new && !self.has_run_code {
                    self.early_constants.entry(name.clone()).or_insert_with(|| value.clone());
                }
            }
            _ => self.has_run_code = true,
        }
    }

    fn global_constant(
        &mut self,
        item: &ast::ConstantItem<'_>,
        attributes: &[ast::AttributeGroup<'_>],
    ) -> Result<Declaration> {
        let value = self.initializer(item.value, true)?;
        if special_constant(item.name).is_some() {
            return reject!(self, item.line, "Cannot redeclare constant '{}'", Bytes(item.name));
        }
        let name = self.names.declare(ImportKind::Constant, item.name).or_else(|name| {
            reject!(self, item.line, "Cannot declare const {name} because the name is already in use")
        })?;
        let attributes = self.attributes(attributes, Target::CONSTANT, item.line)?;
        Ok(Declaration::Constant { name, value, attributes })
    }

    fn enter_namespace(&mut self, statement: &ast::Stmt<'_>, name: Option<&[u8]>, braced: bool) -> Result {
        let (line, layout) = (statement.line, &self.layout);
        if if braced { layout.has_unbraced_namespace } else { layout.has_braced_namespace } {
            let message = "Cannot mix bracketed namespace declarations with unbracketed namespace declarations";
            return reject!(self, line, "{message}");
        }
        if layout.in_braces {
            return reject!(self, line, "Namespace declarations cannot be nested");
        }
        if !layout.has_braced_namespace && !layout.has_unbraced_namespace && !layout.is_first(statement, true) {
            let place = "the very first statement or after any declare call in the script";
            return reject!(self, line, "Namespace declaration statement has to be {place}");
        }
        let name = name.unwrap_or_default();
        if name.eq_ignore_ascii_case(b"namespace") {
            return reject!(self, line, "Cannot use '{}' as namespace name", Bytes(name));
        }
        self.names = Names::in_namespace(name);
        self.layout.has_braced_namespace = braced;
        self.layout.has_unbraced_namespace = !braced;
        self.layout.in_braces = braced;
        Ok(())
    }

    fn directive(&mut self, statement: &ast::Stmt<'_>, directive: &ast::ConstantItem<'_>, has_body: bool) -> Result {
        let (line, name, value) = (statement.line, Bytes(directive.name), directive.value.kind);
        let is = |known: &str| directive.name.eq_ignore_ascii_case(known.as_bytes());
        if !matches!(value, ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::String(_)) {
            if is("encoding") {
                return self.at(line, |vm| throw!(vm, CompileError, "Encoding must be a literal"));
            }
            return reject!(self, line, "declare({name}) value must be a literal");
        }
        if is("encoding") {
            let reason = "Zend multibyte feature is turned off by settings";
            self.raise(Level::COMPILE_WARNING, line, format_args!("declare(encoding=...) ignored because {reason}"))?;
            if !self.layout.is_first(statement, false) {
                return reject!(
                    self,
                    line,
                    "Encoding declaration pragma must be the very first statement in the script"
                );
            }
        } else if is("strict_types") {
            let problem = match value {
                _ if !self.layout.is_first(statement, true) => "be the very first statement in the script",
                _ if has_body => "not use block mode",
                ExprKind::Int(0 | 1) => return Ok(()),
                _ => "have 0 or 1 as its value",
            };
            return reject!(self, line, "strict_types declaration must {problem}");
        } else if !is("ticks") {
            self.raise(Level::COMPILE_WARNING, line, format_args!("Unsupported declare '{name}'"))?;
        }
        Ok(())
    }
}
