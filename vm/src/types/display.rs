//! Types as messages show them.

use std::fmt;

use super::{Type, TypeFlags, TypeName};
use crate::{Class, Tag, TagSet};

/// A type with `self`, `parent` and `static` replaced by the classes that they mean, where those are known.
pub struct ResolvedType<'a> {
    declared: &'a Type,
    scope: Option<&'static Class>,
    static_class: Option<&'static Class>,
}

impl Type {
    pub fn resolved(&self, scope: Option<&'static Class>, static_class: Option<&'static Class>) -> ResolvedType<'_> {
        ResolvedType { declared: self, scope, static_class }
    }
}

impl ResolvedType<'_> {
    fn class_name(&self, name: &TypeName) -> String {
        name.relative_to(self.scope).flatten().map_or_else(|| name.name.to_string(), Class::to_string)
    }

    /// All but null, in PHP's order.
    fn alternatives(&self) -> Vec<String> {
        let Type { tags, flags, classes } = self.declared;
        let is_alone = classes.len() == 1 && tags.is_empty() && flags.is_empty();
        let intersection = |names: &Vec<TypeName>| {
            let joined = names.iter().map(|name| self.class_name(name)).collect::<Vec<_>>().join("&");
            if names.len() > 1 && !is_alone { format!("({joined})") } else { joined }
        };
        let static_name = self.static_class.map_or_else(|| "static".to_owned(), Class::to_string);
        let keywords = [
            (flags.contains(TypeFlags::ITERABLE), "Traversable"),
            (flags.contains(TypeFlags::STATIC), &static_name),
            (flags.contains(TypeFlags::CALLABLE), "callable"),
            (tags.has(Tag::Object), "object"),
            (self.declared.allows_array(), "array"),
            (tags.has(Tag::String), "string"),
            (tags.has(Tag::Int), "int"),
            (tags.has(Tag::Float), "float"),
            (tags.has(Tag::Bool), "bool"),
            (!tags.has(Tag::Bool) && flags.contains(TypeFlags::FALSE), "false"),
            (!tags.has(Tag::Bool) && flags.contains(TypeFlags::TRUE), "true"),
            (flags.contains(TypeFlags::VOID), "void"),
            (flags.contains(TypeFlags::NEVER), "never"),
        ];
        let keywords = keywords.into_iter().filter(|&(present, _)| present).map(|(_, keyword)| keyword.to_owned());
        classes.iter().map(intersection).chain(keywords).collect()
    }
}

impl fmt::Display for ResolvedType<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if TagSet::MIXED.is_within(self.declared.tags) {
            return formatter.write_str("mixed");
        }
        let mut alternatives = self.alternatives();
        if self.declared.tags.has(Tag::Null) && !self.declared.flags.contains(TypeFlags::VOID) {
            match alternatives.as_mut_slice() {
                [only] if !only.contains('&') => only.insert(0, '?'),
                _ => alternatives.push("null".to_owned()),
            }
        }
        formatter.write_str(&alternatives.join("|"))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.resolved(None, None).fmt(formatter)
    }
}
