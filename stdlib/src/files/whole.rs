//! Reading, writing and copying whole files.

use std::fs;
use std::os::unix::fs::MetadataExt;

use spoor_vm::prelude::*;

use super::handles::{LOCK_EX, not_negative, pass_through, seek_or_warn};
use super::open::{open, scheme};
use super::stream::Stream;
use super::{context, path_argument};

constants! {
    FILE_USE_INCLUDE_PATH = 1,
    FILE_IGNORE_NEW_LINES = 2,
    FILE_SKIP_EMPTY_LINES = 4,
    FILE_APPEND = 8,
    FILE_NO_DEFAULT_CONTEXT = 16,
    #[deprecated("since 8.1, as the constant has no effect")]
    FILE_TEXT = 0,
    #[deprecated("since 8.1, as the constant has no effect")]
    FILE_BINARY = 0,
}

#[builtin]
pub fn file_get_contents(
    vm: &mut Vm,
    filename: &[u8],
    #[default(false)] use_include_path: bool,
    context: Option<&Resource>,
    #[default(0)] offset: i64,
    length: Option<i64>,
) -> Result<OrFalse<Str>> {
    let limit = not_negative(vm, 5, length.unwrap_or(i64::MAX))?;
    context::given_or_default(vm, context)?;
    let Some(stream) = open(vm, filename, b"rb", use_include_path)? else { return Ok(None) };
    if offset != 0 && !seek_or_warn(vm, &stream, offset)? {
        return Ok(None);
    }
    Ok(Some(stream.read_fully(vm, limit)?.unwrap_or_default()))
}

#[builtin]
fn file(vm: &mut Vm, filename: &[u8], #[default(0)] flags: i64, context: Option<&Resource>) -> Result<OrFalse<Array>> {
    if flags & !(FILE_USE_INCLUDE_PATH | FILE_IGNORE_NEW_LINES | FILE_SKIP_EMPTY_LINES | FILE_NO_DEFAULT_CONTEXT) != 0 {
        return argument_error!(vm, ValueError, 2, "must be a valid flag value");
    }
    let use_include_path = flags & FILE_USE_INCLUDE_PATH != 0;
    let Some(text) = file_get_contents(vm, filename, use_include_path, context, 0, None)? else { return Ok(None) };
    let (mut lines, mut start) = (Array::new(), 0);
    for newline in memchr::memchr_iter(b'\n', &text) {
        let mut line = &text[start..=newline];
        if flags & FILE_IGNORE_NEW_LINES != 0 {
            line = line.strip_suffix(b"\r\n").unwrap_or(&text[start..newline]);
        }
        if !line.is_empty() || flags & FILE_SKIP_EMPTY_LINES == 0 {
            lines.push(line);
        }
        start = newline + 1;
    }
    if start < text.len() {
        lines.push(&text[start..]);
    }
    Ok(Some(lines))
}

#[builtin]
fn readfile(
    vm: &mut Vm,
    filename: &[u8],
    #[default(false)] use_include_path: bool,
    context: Option<&Resource>,
) -> Result<OrFalse<i64>> {
    context::given_or_default(vm, context)?;
    open(vm, filename, b"rb", use_include_path)?.map(|stream| pass_through(vm, &stream)).transpose()
}

#[builtin]
fn file_put_contents(
    vm: &mut Vm,
    filename: &[u8],
    data: &Value,
    #[default(0)] flags: i64,
    context: Option<&Resource>,
) -> Result<OrFalse<usize>> {
    let source = data.as_resource().map(Resource::contents::<Stream>);
    if let Some(None) = source {
        return builtin_throw!(vm, TypeError, "supplied resource is not a valid stream resource");
    }
    context::given_or_default(vm, context)?;
    let (appends, locks) = (flags & FILE_APPEND != 0, flags & LOCK_EX != 0);
    if locks && !appends && scheme(filename).is_some_and(|scheme| scheme != b"file") {
        return builtin_warning!(vm, "Exclusive locks may only be set for regular files").map(|()| None);
    }
    let mode = match (appends, locks) {
        (true, _) => b"ab",
        // It may be emptied only once the lock is ours.
        (false, true) => b"cb",
        (false, false) => b"wb",
    };
    let Some(stream) = open(vm, filename, mode, flags & FILE_USE_INCLUDE_PATH != 0)? else { return Ok(None) };
    if locks {
        if stream.state.borrow().device.file().is_none_or(|file| file.lock().is_err()) {
            return builtin_warning!(vm, "Exclusive locks are not supported for this stream").map(|()| None);
        }
        if !appends {
            // A device has no length to set.
            _ = stream.state.borrow().device.file().map(|file| file.set_len(0));
        }
    }
    if let Some(source) = source.flatten() {
        return source.copy_to(vm, &stream, usize::MAX);
    }
    let bytes = match data.view() {
        View::Array(pieces) => pieces.values().try_fold(Str::default(), |mut bytes, piece| {
            bytes.append(&vm.to_string(&piece)?);
            Ok(bytes)
        })?,
        View::Object(object) if object.class().members().magic.to_string.is_none() => return Ok(None),
        _ => vm.to_string(data)?,
    };
    match stream.write(vm, &bytes)? {
        Some(written) if written < bytes.len() => {
            builtin_warning!(vm, "Only {written} of {} bytes written, possibly out of free disk space", bytes.len())?;
            Ok(None)
        }
        None if data.as_array().is_some() => {
            builtin_warning!(vm, "Failed to write {} bytes to {}", bytes.len(), Bytes(filename)).map(|()| None)
        }
        outcome => Ok(outcome),
    }
}

#[builtin]
fn copy(vm: &mut Vm, from: &[u8], to: &[u8], context: Option<&Resource>) -> Result<bool> {
    let (source, target) = (fs::metadata(path_argument(vm, 1, from)?), fs::metadata(path_argument(vm, 2, to)?));
    context::given_or_default(vm, context)?;
    for (ordinal, status) in [("first", &source), ("second", &target)] {
        if status.as_ref().is_ok_and(fs::Metadata::is_dir) {
            builtin_warning!(vm, "The {ordinal} argument to copy() function cannot be a directory")?;
            return Ok(false);
        }
    }
    if let (Ok(source), Ok(target)) = (source, target)
        && (source.dev(), source.ino()) == (target.dev(), target.ino())
    {
        return Ok(false);
    }
    let Some(source) = open(vm, from, b"rb", false)? else { return Ok(false) };
    let Some(target) = open(vm, to, b"wb", false)? else { return Ok(false) };
    Ok(source.copy_to(vm, &target, usize::MAX)?.is_some())
}
