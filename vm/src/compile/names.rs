//! Namespaces and imports: from a name as written to the one that it means.

use std::collections::HashSet;

use spoor_syntax::ast::{self, ImportKind, NameForm};

use super::{Unit, reject};
use crate::symbols::{constant_key, lowercase, unqualified};
use crate::{Bytes, ClassKind, Level, Result, Str, Table};

#[derive(Clone)]
pub enum ClassName {
    Named(Str),
    SelfClass,
    Parent,
    Static,
}

/// A function's or constant's interned name, and the global one to fall back on.
#[derive(Clone)]
pub struct FallbackName {
    pub name: Str,
    pub fallback: Option<Str>,
}

#[derive(Default)]
pub(super) struct Names {
    /// Empty for the global one.
    pub namespace: Str,
    /// For each `ImportKind`, the full names by alias. Only a constant's alias keeps its case.
    pub imports: [Table<Str>; 3],
    /// For each `ImportKind`, what has been declared in this namespace block.
    declared: [HashSet<Str, foldhash::fast::RandomState>; 3],
}

/// The keyword that a name is, if it is one.
pub(super) fn relative_class(name: &[u8]) -> Option<ClassName> {
    match name.len() {
        4 if name.eq_ignore_ascii_case(b"self") => Some(ClassName::SelfClass),
        6 if name.eq_ignore_ascii_case(b"parent") => Some(ClassName::Parent),
        6 if name.eq_ignore_ascii_case(b"static") => Some(ClassName::Static),
        _ => None,
    }
}

pub fn is_reserved_class_name(name: &[u8]) -> bool {
    let name = unqualified(name);
    relative_class(name).is_some() || super::types::builtin_type(name).is_some()
}

impl Names {
    pub fn in_namespace(namespace: &[u8]) -> Names {
        Names { namespace: Str::intern(namespace), ..Names::default() }
    }

    /// For code that follows in another unit.
    pub fn continued(&self) -> Names {
        Names { namespace: self.namespace.clone(), imports: self.imports.clone(), ..Names::default() }
    }

    pub fn qualify(&self, name: &[u8]) -> Str {
        if self.namespace.is_empty() { Str::intern(name) } else { joined(&self.namespace, name) }
    }

    pub fn imported(&self, kind: ImportKind, alias: &[u8]) -> Option<&Str> {
        let imports = &self.imports[kind as usize];
        match kind {
            _ if imports.is_empty() => None,
            ImportKind::Constant => imports.get(alias),
            _ => imports.get(&*lowercase(alias)),
        }
    }

    /// Notes a declaration, and gives its full name unless an import has taken the short one.
    pub fn declare(&mut self, kind: ImportKind, name: &[u8]) -> std::result::Result<Str, Str> {
        let full = self.qualify(name);
        let key = symbol_key(kind, &full);
        let is_taken = self.imported(kind, name).is_some_and(|import| symbol_key(kind, import) != key);
        self.declared[kind as usize].insert(key);
        if is_taken { Err(full) } else { Ok(full) }
    }

    fn resolve(&self, kind: ImportKind, name: &ast::Name<'_>) -> Str {
        let imported = match name.form {
            NameForm::FullyQualified => Some(Str::intern(name.text)),
            NameForm::Relative => None,
            NameForm::Unqualified => self.imported(kind, name.text).cloned(),
            NameForm::Qualified => name.text.iter().position(|&byte| byte == b'\\').and_then(|end| {
                Some(joined(self.imported(ImportKind::Class, &name.text[..end])?, &name.text[end + 1..]))
            }),
        };
        imported.unwrap_or_else(|| self.qualify(name.text))
    }

    pub fn resolve_with_fallback(&self, kind: ImportKind, name: &ast::Name<'_>) -> FallbackName {
        let falls_back = name.form == NameForm::Unqualified
            && !self.namespace.is_empty()
            && self.imported(kind, name.text).is_none();
        FallbackName { name: self.resolve(kind, name), fallback: falls_back.then(|| Str::intern(name.text)) }
    }
}

fn joined(namespace: &[u8], name: &[u8]) -> Str {
    Str::intern(Str::concatenate(&[namespace, b"\\", name]))
}

fn symbol_key(kind: ImportKind, name: &Str) -> Str {
    if kind == ImportKind::Constant { Str::new(&constant_key(name)) } else { name.lowercase() }
}

impl Unit<'_> {
    /// With the compile errors for `self`, `parent` and `static` where there can be no such class.
    pub fn class_name(&mut self, name: &ast::Name<'_>) -> Result<ClassName> {
        let Some(relative) = relative_class(name.text).filter(|_| name.form == NameForm::Unqualified) else {
            return self.named_class(name).map(ClassName::Named);
        };
        if self.is_scope_known() && !self.internal && !self.in_constant_expression {
            let Some(class) = &self.class else {
                let keyword = lowercase(name.text);
                return reject!(self, name.line, "Cannot use \"{}\" when no class scope is active", Bytes(&keyword));
            };
            if matches!(relative, ClassName::Parent) && class.parent.is_none() {
                return reject!(self, name.line, "Cannot use \"parent\" when current class scope has no parent");
            }
        }
        Ok(relative)
    }

    pub(super) fn named_class(&mut self, name: &ast::Name<'_>) -> Result<Str> {
        if relative_class(name.text).is_none() {
            return Ok(self.names.resolve(ImportKind::Class, name));
        }
        let prefix = match name.form {
            NameForm::FullyQualified => "\\",
            NameForm::Relative => "namespace\\",
            NameForm::Unqualified | NameForm::Qualified => return Ok(Str::intern(name.text)),
        };
        reject!(self, name.line, "'{prefix}{}' is an invalid class name", Bytes(name.text))
    }

    /// A name after `extends`, `implements` or `use`, where `self` and its like make no sense.
    pub(super) fn supertype_name(&mut self, name: &ast::Name<'_>, role: &str, line: u32) -> Result<Str> {
        if name.form == NameForm::Unqualified && relative_class(name.text).is_some() {
            return reject!(self, line, "Cannot use \"{}\" as {role} name, as it is reserved", Bytes(name.text));
        }
        self.named_class(name)
    }

    /// The class that a name means, if that is known here. It reports nothing.
    pub(super) fn known_class(&self, name: &ast::Name<'_>) -> Option<Str> {
        let Some(relative) = relative_class(name.text) else {
            return Some(self.names.resolve(ImportKind::Class, name));
        };
        let class = self.class.as_ref().filter(|_| name.form == NameForm::Unqualified && self.is_scope_known())?;
        match relative {
            ClassName::SelfClass => Some(class.name.clone()),
            ClassName::Parent => class.parent.clone(),
            _ => None,
        }
    }

    pub fn function_name(&mut self, name: &ast::Name<'_>) -> FallbackName {
        self.names.resolve_with_fallback(ImportKind::Function, name)
    }

    pub fn constant_name(&mut self, name: &ast::Name<'_>) -> FallbackName {
        self.names.resolve_with_fallback(ImportKind::Constant, name)
    }

    /// `role` is "a class name" or its like.
    pub(super) fn check_class_name(&mut self, name: &[u8], role: &str, line: u32) -> Result {
        if is_reserved_class_name(name) {
            return reject!(self, line, "Cannot use \"{}\" as {role} as it is reserved", Bytes(name));
        }
        if name == b"_" {
            self.raise(Level::DEPRECATED, line, format_args!("Using \"_\" as {role} is deprecated since 8.4"))?;
        }
        Ok(())
    }

    pub(super) fn declared_class_name(&mut self, class: &ast::Class<'_>) -> Result<Str> {
        let role = match class.kind {
            ClassKind::Class => "a class name",
            ClassKind::Interface => "an interface name",
            ClassKind::Trait => "a trait name",
            ClassKind::Enum => "an enum name",
        };
        self.check_class_name(class.name, role, class.start_line)?;
        self.names.declare(ImportKind::Class, class.name).or_else(|name| {
            reject!(self, class.start_line, "Cannot redeclare class {name} (previously declared as local import)")
        })
    }

    pub(super) fn import(&mut self, import: &ast::Import<'_>) -> Result {
        let ast::Import { kind, line, .. } = *import;
        let name = Str::intern(import.name);
        let alias = Str::new(import.alias.unwrap_or(unqualified(import.name)));
        if import.alias.is_none() && alias == name && self.names.namespace.is_empty() {
            let message = format_args!("The use statement with non-compound name '{name}' has no effect");
            self.raise(Level::WARNING, line, message)?;
        }
        if kind == ImportKind::Class && is_reserved_class_name(&alias) {
            return reject!(self, line, "Cannot use {name} as {alias} because '{alias}' is a special class name");
        }
        let declared = &self.names.declared[kind as usize];
        let hides_declaration = !declared.is_empty() && {
            let local = symbol_key(kind, &self.names.qualify(&alias));
            declared.contains(&local) && !local.eq_ignore_ascii_case(&name)
        };
        let previous = self.names.imports[kind as usize].insert(symbol_key(kind, &alias), name.clone());
        if hides_declaration || previous.is_some() && !self.is_input {
            let kind = match kind {
                ImportKind::Class => "",
                ImportKind::Function => " function",
                ImportKind::Constant => " const",
            };
            return reject!(self, line, "Cannot use{kind} {name} as {alias} because the name is already in use");
        }
        Ok(())
    }
}
