//! Reading Rust types by their spelling, which is all that a macro sees.

use syn::{GenericArgument, PathArguments, PathSegment, Type};

fn last_segment(rust_type: &Type) -> Option<&PathSegment> {
    match rust_type {
        Type::Path(path) => path.path.segments.last(),
        Type::Group(group) => last_segment(&group.elem),
        _ => None,
    }
}

/// The type's name without any borrow, path or type arguments; `[name]` for a slice.
pub fn name(rust_type: &Type) -> String {
    match rust_type {
        Type::Reference(reference) => name(&reference.elem),
        Type::Group(group) => name(&group.elem),
        Type::Slice(slice) => format!("[{}]", name(&slice.elem)),
        _ => last_segment(rust_type).map_or_else(String::new, |segment| segment.ident.to_string()),
    }
}

/// The `T` of `wrapper<T>`.
pub fn inside<'a>(wrapper: &str, rust_type: &'a Type) -> Option<&'a Type> {
    let segment = last_segment(rust_type).filter(|segment| segment.ident == wrapper)?;
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    let GenericArgument::Type(inner) = arguments.args.first()? else { return None };
    Some(inner)
}

/// The PHP type that a Rust type of this name stands for. Resources and references have none to declare.
pub fn php_type(name: &str) -> Option<&'static str> {
    Some(match name {
        "i64" | "i32" | "u32" | "usize" => "int",
        "f64" => "float",
        "bool" => "bool",
        "Number" => "int|float",
        "Str" | "[u8]" | "str" | "String" | "Vec" => "string",
        "Array" => "array",
        "Object" => "object",
        "Callable" => "callable",
        "Value" | "[Value]" => "mixed",
        "Resource" | "Reference" => "",
        _ => return None,
    })
}

pub fn nullable(php_type: &str) -> String {
    match php_type {
        "" | "mixed" => php_type.to_owned(),
        _ if php_type.starts_with('?') || php_type.ends_with("null") => php_type.to_owned(),
        _ if php_type.contains('|') => format!("{php_type}|null"),
        _ => format!("?{php_type}"),
    }
}
