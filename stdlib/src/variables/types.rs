//! Asking for a value's type, and converting it.

use spoor_syntax::ast::CastType;
use spoor_vm::prelude::*;
use spoor_vm::{ClassFlags, Tag};

#[builtin(leaf, intrinsic = GetType)]
fn gettype(value: &Value) -> Str {
    match value.view() {
        View::Resource(resource) if resource.is_closed() => literal!("resource (closed)"),
        _ => value.tag().old_name(),
    }
}

#[builtin(leaf)]
fn get_debug_type(value: &Value) -> Str {
    match value.view() {
        View::Object(object) if object.class().is(ClassFlags::ANONYMOUS) => object.class().display_name().into(),
        View::Object(object) => object.class().name.clone(),
        View::Resource(resource) if resource.is_closed() => "resource (closed)".into(),
        View::Resource(resource) => format!("resource ({})", resource.kind()).into(),
        _ => value.type_name(),
    }
}

#[builtin]
fn settype(vm: &mut Vm, #[shown("mixed")] var: &Reference, r#type: &Str) -> Result<bool> {
    let value = var.get();
    let converted = match r#type.lowercase().as_bytes() {
        b"int" | b"integer" => vm.cast(CastType::Int, &value)?,
        b"float" | b"double" => vm.cast(CastType::Float, &value)?,
        b"bool" | b"boolean" => vm.cast(CastType::Bool, &value)?,
        // An object that refuses is lost all the same.
        b"string" => vm.cast(CastType::String, &value).inspect_err(|_| {
            if !var.is_constrained() {
                var.replace("".into());
            }
        })?,
        b"array" => vm.cast(CastType::Array, &value)?,
        b"object" => vm.cast(CastType::Object, &value)?,
        b"null" if value.as_float().is_some_and(f64::is_nan) => {
            warning!(vm, "unexpected NAN value was coerced to null")?.into()
        }
        b"null" => Value::NULL,
        b"resource" => return throw!(vm, ValueError, "Cannot convert to resource type"),
        _ => return argument_error!(vm, ValueError, 2, "must be a valid type"),
    };
    vm.assign_argument(var, converted).map(|()| true)
}

#[builtin(leaf, intrinsic = Intval)]
fn intval(vm: &mut Vm, value: &Value, #[default(10)] base: i64) -> Result<i64> {
    match value.as_string() {
        Some(string) if base != 10 => Ok(parse_in_base(string, base)),
        _ => vm.to_int(value),
    }
}

/// As C's `strtol`, with PHP's prefixes too. Base zero lets the prefix decide.
fn parse_in_base(text: &[u8], base: i64) -> i64 {
    let text = &text[text.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count()..];
    let unsigned = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    let (base, digits) = match (base, unsigned) {
        (0 | 16, [b'0', b'x' | b'X', digits @ ..]) => (16, digits),
        (0 | 2, [b'0', b'b' | b'B', digits @ ..]) => (2, digits),
        (0 | 8, [b'0', b'o' | b'O', digits @ ..]) | (0, [b'0', digits @ ..]) => (8, digits),
        (0, _) => (10, unsigned),
        (2..=36, _) => (base, unsigned),
        _ => return 0,
    };
    let sign = if text.starts_with(b"-") { -1 } else { 1 };
    let digits = digits.iter().map_while(|&byte| char::from(byte).to_digit(base as u32));
    digits.fold(0, |int: i64, digit| int.saturating_mul(base).saturating_add(sign * i64::from(digit)))
}

#[builtin(leaf, intrinsic = Floatval, alias = "doubleval")]
fn floatval(vm: &mut Vm, value: &Value) -> Result<f64> {
    vm.to_float(value)
}

#[builtin(leaf)]
fn boolval(vm: &mut Vm, value: &Value) -> Result<bool> {
    vm.to_condition(value)
}

#[builtin(leaf)]
fn strval(vm: &mut Vm, value: &Value) -> Result<Str> {
    vm.to_string(value)
}

#[builtin(leaf, intrinsic = IsNull)]
fn is_null(value: &Value) -> bool {
    value.is_null()
}

#[builtin(leaf, intrinsic = IsBool)]
fn is_bool(value: &Value) -> bool {
    value.tag() == Tag::Bool
}

#[builtin(leaf, intrinsic = IsInt, alias = "is_integer", alias = "is_long")]
fn is_int(value: &Value) -> bool {
    value.tag() == Tag::Int
}

#[builtin(leaf, intrinsic = IsFloat, alias = "is_double")]
fn is_float(value: &Value) -> bool {
    value.tag() == Tag::Float
}

#[builtin(leaf, intrinsic = IsString)]
fn is_string(value: &Value) -> bool {
    value.tag() == Tag::String
}

#[builtin(leaf, intrinsic = IsArray)]
fn is_array(value: &Value) -> bool {
    value.tag() == Tag::Array
}

#[builtin(leaf, intrinsic = IsObject)]
fn is_object(value: &Value) -> bool {
    value.tag() == Tag::Object
}

#[builtin(leaf)]
fn is_resource(value: &Value) -> bool {
    value.as_resource().is_some_and(|resource| !resource.is_closed())
}

#[builtin(leaf, intrinsic = IsScalar)]
fn is_scalar(value: &Value) -> bool {
    matches!(value.tag(), Tag::Bool | Tag::Int | Tag::Float | Tag::String)
}

#[builtin(leaf)]
fn is_numeric(value: &Value) -> bool {
    matches!(value.tag(), Tag::Int | Tag::Float)
        || value.as_string().is_some_and(|text| spoor_vm::operations::is_numeric(text))
}

#[builtin(leaf)]
fn is_iterable(value: &Value) -> bool {
    value.tag() == Tag::Array || value.as_object().is_some_and(|object| object.class().is(ClassFlags::TRAVERSABLE))
}

#[builtin(leaf)]
fn is_countable(value: &Value) -> bool {
    value.tag() == Tag::Array || value.as_object().is_some_and(|object| object.class().members().magic.count.is_some())
}

#[builtin(leaf)]
fn get_resource_type(resource: &Resource) -> Str {
    resource.kind().into()
}

#[builtin(leaf)]
fn get_resource_id(resource: &Resource) -> i64 {
    resource.id().into()
}
