//! Type declarations.

use std::cell::Cell;

use spoor_syntax::ast::{self, ImportKind, NameForm};

use super::{ClassName, Unit, reject};
use crate::symbols::lowercase;
use crate::types::{TypeFlags, TypeName};
use crate::{Bytes, Initializer, Level, Result, Str, Tag, TagSet, Type, View};

pub(super) fn builtin_type(name: &[u8]) -> Option<Type> {
    if name.len() > "iterable".len() {
        return None;
    }
    let tag = |tag: Tag| (tag.into(), TypeFlags::empty());
    let flag = |flag| (TagSet::EMPTY, flag);
    let (tags, flags) = match &*lowercase(name) {
        b"null" => tag(Tag::Null),
        b"bool" => tag(Tag::Bool),
        b"int" => tag(Tag::Int),
        b"float" => tag(Tag::Float),
        b"string" => tag(Tag::String),
        b"array" => tag(Tag::Array),
        b"object" => tag(Tag::Object),
        b"mixed" => (TagSet::MIXED, TypeFlags::empty()),
        b"iterable" => (Tag::Array.into(), TypeFlags::ITERABLE),
        b"true" => flag(TypeFlags::TRUE),
        b"false" => flag(TypeFlags::FALSE),
        b"callable" => flag(TypeFlags::CALLABLE),
        b"void" => flag(TypeFlags::VOID),
        b"never" => flag(TypeFlags::NEVER),
        _ => return None,
    };
    Some(Type { tags, flags, classes: Vec::new() })
}

fn class_type(names: Vec<TypeName>) -> Type {
    Type { classes: vec![names], ..Type::default() }
}

fn contains(names: &[TypeName], wanted: &TypeName) -> bool {
    names.iter().any(|name| name.name.eq_ignore_ascii_case(&wanted.name))
}

/// The literal types that a type takes in, whether by name or through `bool`.
fn booleans(declared: &Type) -> TypeFlags {
    let both = TypeFlags::TRUE | TypeFlags::FALSE;
    if declared.tags.has(Tag::Bool) { both } else { declared.flags & both }
}

impl Type {
    /// Whether a default suits the type, as far as can be told now. An int becomes a float if it has to.
    pub(super) fn admits_default(&self, default: &mut Initializer) -> bool {
        let Initializer::Value(value) = default else { return true };
        match value.view() {
            _ if self.tags.has(value.tag()) => true,
            View::Bool(bool) => self.flags.contains(if bool { TypeFlags::TRUE } else { TypeFlags::FALSE }),
            View::Int(int) if self.tags.has(Tag::Float) => {
                *value = (int as f64).into();
                true
            }
            _ => false,
        }
    }

    /// Whether a property or constant may have the type.
    pub(super) fn is_storable(&self) -> bool {
        !self.flags.intersects(TypeFlags::VOID | TypeFlags::NEVER | TypeFlags::CALLABLE)
    }
}

impl Unit<'_> {
    pub(super) fn optional_type(&mut self, written: Option<&ast::Type<'_>>, line: u32) -> Result<Option<Type>> {
        written.map(|written| self.declared_type(written, line)).transpose()
    }

    pub(super) fn declared_type(&mut self, written: &ast::Type<'_>, line: u32) -> Result<Type> {
        let declared = match written {
            ast::Type::Named(name) => return self.single_type(name, line),
            ast::Type::Intersection(names) => return self.intersection_type(names, line),
            ast::Type::Union(members) => self.union_type(members, line)?,
            ast::Type::Nullable(name) => {
                let single = self.single_type(name, line)?;
                if single.tags == TagSet::MIXED {
                    let reason = "since mixed already includes null";
                    return reject!(self, line, "Type mixed cannot be marked as nullable {reason}");
                }
                if single.tags.has(Tag::Null) {
                    return reject!(self, line, "null cannot be marked as nullable");
                }
                Type { tags: single.tags | Tag::Null, ..single }
            }
        };
        if declared.flags.contains(TypeFlags::VOID) {
            return reject!(self, line, "Void can only be used as a standalone type");
        }
        if declared.flags.contains(TypeFlags::NEVER) {
            return reject!(self, line, "never can only be used as a standalone type");
        }
        Ok(declared)
    }

    fn single_type(&mut self, name: &ast::Name<'_>, line: u32) -> Result<Type> {
        if let Some(builtin) = builtin_type(name.text) {
            if name.form != NameForm::Unqualified {
                return reject!(self, line, "Type declaration '{}' must be unqualified", Bytes(&lowercase(name.text)));
            }
            return Ok(builtin);
        }
        let resolved = match self.class_name(&ast::Name { line, ..*name })? {
            ClassName::Static => return Ok(Type { flags: TypeFlags::STATIC, ..Type::default() }),
            ClassName::Named(resolved) => {
                self.check_class_name(&resolved, "a type name", line)?;
                self.warn_of_confusable_type(name, &resolved, line)?;
                resolved
            }
            // The name of an anonymous class is no use for finding it.
            ClassName::SelfClass => {
                self.known_class(name).filter(|own| !own.contains(&0)).unwrap_or_else(|| Str::intern("self"))
            }
            ClassName::Parent => self.known_class(name).unwrap_or_else(|| Str::intern("parent")),
        };
        Ok(class_type(vec![TypeName { name: resolved, class: Cell::new(None) }]))
    }

    fn warn_of_confusable_type(&mut self, name: &ast::Name<'_>, resolved: &Str, line: u32) -> Result {
        let meant = match name.text {
            b"boolean" => Some("bool"),
            b"integer" => Some("int"),
            b"double" => Some("float"),
            b"resource" => None,
            _ => return Ok(()),
        };
        if name.form != NameForm::Unqualified || self.names.imported(ImportKind::Class, name.text).is_some() {
            return Ok(());
        }
        let problem = match meant {
            Some(meant) => format!("will be interpreted as a class name. Did you mean \"{meant}\"?"),
            None => "is not a supported builtin type and will be interpreted as a class name.".to_owned(),
        };
        let import = if self.names.namespace.is_empty() { "" } else { " or import the class with \"use\"" };
        let name = Bytes(name.text);
        let message = format_args!("\"{name}\" {problem} Write \"\\{resolved}\"{import} to suppress this warning");
        self.raise(Level::COMPILE_WARNING, line, message)
    }

    fn intersection_type(&mut self, written: &[ast::Name<'_>], line: u32) -> Result<Type> {
        let mut names = Vec::new();
        for name in written {
            let single = self.single_type(name, line)?;
            let class = single.classes.first().map(|class| &class[0]);
            let Some(class) = class.filter(|class| super::names::relative_class(&class.name).is_none()) else {
                return reject!(self, line, "Type {single} cannot be part of an intersection type");
            };
            if contains(&names, class) {
                return reject!(self, line, "Duplicate type {single} is redundant");
            }
            names.push(class.clone());
        }
        Ok(class_type(names))
    }

    fn union_type(&mut self, members: &[ast::Type<'_>], line: u32) -> Result<Type> {
        let mut union = Type::default();
        for member in members {
            let member = self.declared_type(member, line)?;
            if member.tags == TagSet::MIXED {
                return reject!(self, line, "Type mixed can only be used as a standalone type");
            }
            let tags = union.tags & member.tags;
            let flags = ((union.flags & member.flags) - TypeFlags::ITERABLE) | (booleans(&union) & booleans(&member));
            if !tags.is_empty() || !flags.is_empty() {
                let flags = if tags.has(Tag::Bool) { TypeFlags::empty() } else { flags };
                let overlap = Type { tags, flags, classes: Vec::new() };
                return reject!(self, line, "Duplicate type {overlap} is redundant");
            }
            union.tags |= member.tags;
            union.flags |= member.flags;
            if union.flags.contains(TypeFlags::TRUE | TypeFlags::FALSE) {
                return reject!(self, line, "Type contains both true and false, bool must be used instead");
            }
            for added in member.classes {
                union.classes.iter().try_for_each(|earlier| self.check_not_redundant(&added, earlier, line))?;
                union.classes.push(added);
            }
        }
        let is_traversable =
            |names: &Vec<TypeName>| matches!(&names[..], [one] if one.name.eq_ignore_ascii_case(b"Traversable"));
        if union.flags.contains(TypeFlags::ITERABLE) && union.classes.iter().any(is_traversable) {
            return reject!(self, line, "Duplicate type Traversable is redundant");
        }
        if union.tags.has(Tag::Object) && (!union.classes.is_empty() || union.flags.contains(TypeFlags::STATIC)) {
            return reject!(self, line, "Type {union} contains both object and a class type, which is redundant");
        }
        Ok(union)
    }

    fn check_not_redundant(&mut self, added: &[TypeName], earlier: &[TypeName], line: u32) -> Result {
        let (wider, narrower) = if added.len() < earlier.len() { (added, earlier) } else { (earlier, added) };
        if !wider.iter().all(|name| contains(narrower, name)) {
            return Ok(());
        }
        let lengths = (wider.len(), narrower.len());
        let (wider, narrower) = (class_type(wider.to_vec()), class_type(narrower.to_vec()));
        match lengths {
            (1, 1) => reject!(self, line, "Duplicate type {narrower} is redundant"),
            (left, right) if left == right => reject!(self, line, "Type {narrower} is redundant with type {wider}"),
            _ => reject!(self, line, "Type {narrower} is redundant as it is more restrictive than type {wider}"),
        }
    }
}
