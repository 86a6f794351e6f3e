//! HTTP headers, which a command-line program may set until it prints, and which go nowhere.

use spoor_vm::prelude::*;

#[derive(Default)]
struct ResponseCode(Option<i64>);

/// Warns if it is too late.
fn may_modify(vm: &mut Vm) -> Result<bool> {
    let Some((file, line)) = vm.output.started_at().cloned() else { return Ok(true) };
    warning!(vm, "Cannot modify header information - headers already sent by (output started at {file}:{line})")?;
    Ok(false)
}

#[builtin]
fn header(vm: &mut Vm, header: &[u8], #[default(true)] _replace: bool, #[default(0)] response_code: i64) -> Result {
    if !may_modify(vm)? {
        return Ok(());
    }
    let header = header.trim_ascii_end().to_ascii_lowercase();
    if header.contains(&b'\n') || header.contains(&b'\r') {
        return warning!(vm, "Header may not contain more than a single header, new line detected");
    }
    if header.contains(&0) {
        return warning!(vm, "Header may not contain NUL bytes");
    }
    let ResponseCode(code) = vm.state();
    if response_code != 0 {
        *code = Some(response_code);
    } else if header.starts_with(b"http/") {
        *code = header.splitn(2, |&byte| byte == b' ').nth(1).map(spoor_vm::operations::string_to_int);
    } else if header.starts_with(b"location:") && !matches!(code, Some(201 | 300..400)) {
        *code = Some(302);
    }
    Ok(())
}

#[builtin]
fn header_remove(vm: &mut Vm, _name: Option<&Str>) -> Result {
    may_modify(vm).map(drop)
}

#[builtin]
fn headers_sent(vm: &mut Vm, filename: Option<&Reference>, line: Option<&Reference>) -> Result<bool> {
    let start = vm.output.started_at().cloned();
    let (file, number) = start.clone().unwrap_or_default();
    for (reference, value) in [(line, number.into()), (filename, file.into())] {
        reference.map(|reference| vm.assign_reference(reference, value, false)).transpose()?;
    }
    Ok(start.is_some())
}

#[builtin(returns = "int|bool")]
fn http_response_code(vm: &mut Vm, #[default(0)] response_code: i64) -> Result<Value> {
    if response_code == 0 {
        return Ok(vm.state::<ResponseCode>().0.map_or(Value::FALSE, Value::from));
    }
    if let Some((file, line)) = vm.output.started_at().cloned() {
        builtin_warning!(vm, "Cannot set response code - headers already sent (output started at {file}:{line})")?;
        return Ok(Value::FALSE);
    }
    Ok(vm.state::<ResponseCode>().0.replace(response_code).map_or(Value::TRUE, Value::from))
}

/// As in PHP's command line, none is kept.
#[builtin]
fn headers_list() -> Array {
    Array::new()
}
