//! [JSON](https://www.php.net/manual/en/book.json.php).

mod decode;
mod encode;

use spoor_vm::prelude::*;

classes!("json.php": "JsonSerializable", "JsonException");

constants! {
    JSON_HEX_TAG = 1, JSON_HEX_AMP = 2, JSON_HEX_APOS = 4, JSON_HEX_QUOT = 8, JSON_FORCE_OBJECT = 16,
    JSON_NUMERIC_CHECK = 32, JSON_UNESCAPED_SLASHES = 64, JSON_PRETTY_PRINT = 128, JSON_UNESCAPED_UNICODE = 256,
    JSON_PARTIAL_OUTPUT_ON_ERROR = 512, JSON_PRESERVE_ZERO_FRACTION = 1024, JSON_UNESCAPED_LINE_TERMINATORS = 2048,
    JSON_OBJECT_AS_ARRAY = 1, JSON_BIGINT_AS_STRING = 2,
    JSON_INVALID_UTF8_IGNORE = 1 << 20, JSON_INVALID_UTF8_SUBSTITUTE = 1 << 21, JSON_THROW_ON_ERROR = 1 << 22,
    JSON_ERROR_NONE = 0, JSON_ERROR_DEPTH = 1, JSON_ERROR_STATE_MISMATCH = 2, JSON_ERROR_CTRL_CHAR = 3,
    JSON_ERROR_SYNTAX = 4, JSON_ERROR_UTF8 = 5, JSON_ERROR_RECURSION = 6, JSON_ERROR_INF_OR_NAN = 7,
    JSON_ERROR_UNSUPPORTED_TYPE = 8, JSON_ERROR_INVALID_PROPERTY_NAME = 9, JSON_ERROR_UTF16 = 10,
    JSON_ERROR_NON_BACKED_ENUM = 11,
}

/// By error code.
const MESSAGES: [&str; 12] = [
    "No error",
    "Maximum stack depth exceeded",
    "State mismatch (invalid or malformed JSON)",
    "Control character error, possibly incorrectly encoded",
    "Syntax error",
    "Malformed UTF-8 characters, possibly incorrectly encoded",
    "Recursion detected",
    "Inf and NaN cannot be JSON encoded",
    "Type is not supported",
    "The decoded property name is invalid",
    "Single unpaired UTF-16 surrogate in unicode escape",
    "Non-backed enums have no default serialization",
];

#[derive(Default)]
struct LastError(i64);

/// Keeps an outcome for `json_last_error`, unless the flags ask for exceptions.
fn report(vm: &mut Vm, error: i64, flags: i64) -> Result {
    if flags & JSON_THROW_ON_ERROR == 0 {
        vm.state::<LastError>().0 = error;
    } else if error != JSON_ERROR_NONE {
        return Err(vm.throw_with_code("JsonException", MESSAGES[error as usize].into(), error));
    }
    Ok(())
}

#[builtin]
fn json_encode(
    vm: &mut Vm,
    value: &Value,
    #[default(0)] flags: i64,
    #[default(512)] depth: i64,
) -> Result<OrFalse<Str>> {
    let (text, error) = encode::encode(vm, value, flags, depth)?;
    let is_lenient = flags & JSON_PARTIAL_OUTPUT_ON_ERROR != 0;
    report(vm, error, if is_lenient { 0 } else { flags })?;
    Ok((is_lenient || error == JSON_ERROR_NONE).then_some(text))
}

fn read(vm: &mut Vm, json: &[u8], flags: i64, depth: i64, depth_argument: usize) -> Result<Option<Value>> {
    report(vm, JSON_ERROR_NONE, flags)?;
    if !json.is_empty() && depth <= 0 {
        return argument_error!(vm, ValueError, depth_argument, "must be greater than 0");
    } else if !json.is_empty() && depth > i32::MAX.into() {
        return argument_error!(vm, ValueError, depth_argument, "must be less than {}", i32::MAX);
    }
    match decode::decode(vm, json, flags, depth) {
        Ok(value) => Ok(Some(value)),
        Err(decode::Failure::Malformed(error)) => report(vm, error, flags).map(|()| None),
        Err(decode::Failure::Thrown(throw)) => Err(throw),
    }
}

#[builtin]
fn json_decode(
    vm: &mut Vm,
    json: &[u8],
    associative: Option<bool>,
    #[default(512)] depth: i64,
    #[default(0)] flags: i64,
) -> Result<Value> {
    let flags = associative.map_or(flags, |as_array| flags & !JSON_OBJECT_AS_ARRAY | i64::from(as_array));
    read(vm, json, flags, depth, 3).map(Value::from)
}

#[builtin]
fn json_validate(vm: &mut Vm, json: &[u8], #[default(512)] depth: i64, #[default(0)] flags: i64) -> Result<bool> {
    if flags & !JSON_INVALID_UTF8_IGNORE != 0 {
        return argument_error!(vm, ValueError, 3, "must be a valid flag (allowed flags: JSON_INVALID_UTF8_IGNORE)");
    }
    Ok(read(vm, json, flags | decode::DISCARD, depth, 2)?.is_some())
}

#[builtin(leaf)]
fn json_last_error(vm: &mut Vm) -> i64 {
    vm.state::<LastError>().0
}

#[builtin(leaf)]
fn json_last_error_msg(vm: &mut Vm) -> Str {
    MESSAGES[json_last_error(vm) as usize].into()
}
