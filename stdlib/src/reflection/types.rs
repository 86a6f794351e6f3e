//! `ReflectionType` and its three kinds.

use spoor_vm::Type;
use spoor_vm::prelude::*;
use spoor_vm::types::TypeFlags;

use super::{Subject, list};

classes!("types.php": "ReflectionType", "ReflectionNamedType", "ReflectionUnionType", "ReflectionIntersectionType");

const KEYWORDS: [&str; 14] = [
    "mixed", "iterable", "callable", "object", "array", "string", "int", "float", "bool", "false", "true", "void",
    "never", "null",
];

/// A type as it is written in PHP's normal form, which has all that reflection tells of it.
#[derive(Clone)]
struct Written(String);

impl Subject for Written {}

impl Written {
    fn name(&self) -> &str {
        self.0.trim_start_matches('?')
    }

    fn allows_null(&self) -> bool {
        self.0.starts_with('?') || self.0.split('|').any(|part| matches!(part, "null" | "mixed"))
    }

    fn reflect(self, vm: &mut Vm) -> Object {
        let class = match &self.0 {
            text if text.contains('|') => "ReflectionUnionType",
            text if text.contains('&') => "ReflectionIntersectionType",
            _ => "ReflectionNamedType",
        };
        self.reflect_as(vm, class)
    }
}

/// As messages show it, but that a lone `iterable` keeps its name.
fn text(declared: &Type) -> String {
    let text = declared.to_string();
    match text.as_str() {
        "Traversable|array" if declared.flags.contains(TypeFlags::ITERABLE) => "iterable".to_owned(),
        "Traversable|array|null" if declared.flags.contains(TypeFlags::ITERABLE) => "?iterable".to_owned(),
        _ => text,
    }
}

pub fn reflect(vm: &mut Vm, declared: &Type) -> Object {
    Written(text(declared)).reflect(vm)
}

queries! { it: Written;
    allows_null "ReflectionType::allowsNull" => it.allows_null(),
    to_string "ReflectionType::__toString" => Str::message(format_args!("{}", it.0)),
    get_name "ReflectionNamedType::getName" => Str::message(format_args!("{}", it.name())),
    is_builtin "ReflectionNamedType::isBuiltin" => KEYWORDS.contains(&it.name()),
}

#[builtin(name = "ReflectionUnionType::getTypes", alias = "ReflectionIntersectionType::getTypes")]
fn get_types(vm: &mut Vm, this: &Object) -> Result<Array> {
    let Written(text) = Written::of(vm, this)?;
    let parts = text.split(if text.contains('|') { '|' } else { '&' });
    Ok(list(parts.map(|part| Written(part.trim_matches(['(', ')']).to_owned()).reflect(vm))))
}
