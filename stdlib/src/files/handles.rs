//! Reading, writing and moving about in an open stream.

use std::fs::TryLockError;
use std::io::SeekFrom;

use spoor_vm::prelude::*;

use super::device::Device;
use super::stream::Stream;
use crate::strings::format::{format_arguments, vsprintf};
use crate::strings::scan::sscanf;

constants! { SEEK_SET = 0, SEEK_CUR = 1, SEEK_END = 2, LOCK_SH = 1, LOCK_EX = 2, LOCK_UN = 3, LOCK_NB = 4 }

pub fn positive(vm: &mut Vm, number: usize, length: i64) -> Result<usize> {
    if length > 0 { Ok(length as usize) } else { argument_error!(vm, ValueError, number, "must be greater than 0") }
}

pub fn not_negative(vm: &mut Vm, number: usize, length: i64) -> Result<usize> {
    length
        .try_into()
        .ok()
        .map_or_else(|| argument_error!(vm, ValueError, number, "must be greater than or equal to 0"), Ok)
}

#[builtin]
fn fclose(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    Stream::argument(vm, 1, stream)?;
    stream.close();
    Ok(true)
}

#[builtin]
fn feof(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    Ok(Stream::argument(vm, 1, stream)?.state.borrow().is_at_end())
}

#[builtin]
fn fread(vm: &mut Vm, stream: &Resource, length: i64) -> Result<OrFalse<Str>> {
    let (stream, length) = (Stream::argument(vm, 1, stream)?, positive(vm, 2, length)?);
    stream.read(vm, length)
}

#[builtin]
fn fgetc(vm: &mut Vm, stream: &Resource) -> Result<OrFalse<Str>> {
    Ok(Stream::argument(vm, 1, stream)?.read(vm, 1)?.filter(|byte| !byte.is_empty()))
}

#[builtin]
fn fgets(vm: &mut Vm, stream: &Resource, length: Option<i64>) -> Result<OrFalse<Str>> {
    let (stream, length) = (Stream::argument(vm, 1, stream)?, positive(vm, 2, length.unwrap_or(i64::MAX))?);
    stream.read_line(vm, length - 1)
}

#[builtin]
fn stream_get_line(vm: &mut Vm, stream: &Resource, length: i64, #[default("")] ending: &[u8]) -> Result<OrFalse<Str>> {
    let (stream, length) = (Stream::argument(vm, 1, stream)?, not_negative(vm, 2, length)?);
    stream.read_record(vm, ending, if length == 0 { 8192 } else { length })
}

#[builtin(returns = "array|int|false|null")]
fn fscanf(vm: &mut Vm, stream: &Resource, format: &[u8], #[reference] vars: &[Value]) -> Result<Value> {
    let Some(stream) = stream.contents::<Stream>() else {
        return builtin_throw!(vm, TypeError, "supplied resource is not a valid File-Handle resource");
    };
    stream.read_line(vm, usize::MAX)?.map_or(Ok(Value::FALSE), |line| sscanf(vm, &line, format, vars))
}

pub fn seek_or_warn(vm: &mut Vm, stream: &Stream, offset: i64) -> Result<bool> {
    let moved = stream.seek(vm, u64::try_from(offset).map_or(SeekFrom::End(offset), SeekFrom::Start))?;
    if !moved {
        builtin_warning!(vm, "Failed to seek to position {offset} in the stream")?;
    }
    Ok(moved)
}

#[builtin]
fn stream_get_contents(
    vm: &mut Vm,
    stream: &Resource,
    length: Option<i64>,
    #[default(-1)] offset: i64,
) -> Result<OrFalse<Str>> {
    let stream = Stream::argument(vm, 1, stream)?;
    if length.is_some_and(|length| length < -1) {
        return argument_error!(vm, ValueError, 2, "must be greater than or equal to -1");
    }
    let is_there = offset < 0 || offset as u64 == stream.state.borrow().position;
    if !is_there && !seek_or_warn(vm, &stream, offset)? {
        return Ok(None);
    }
    Ok(Some(stream.read_fully(vm, length.unwrap_or(-1) as usize)?.unwrap_or_default()))
}

#[builtin]
fn stream_copy_to_stream(
    vm: &mut Vm,
    from: &Resource,
    to: &Resource,
    length: Option<i64>,
    #[default(0)] offset: i64,
) -> Result<OrFalse<usize>> {
    let (from, to) = (Stream::argument(vm, 1, from)?, Stream::argument(vm, 2, to)?);
    if offset > 0 && !seek_or_warn(vm, &from, offset)? {
        return Ok(None);
    }
    from.copy_to(vm, &to, length.unwrap_or(-1) as usize)
}

pub fn pass_through(vm: &mut Vm, stream: &Stream) -> Result<i64> {
    Ok(stream.pour(vm, usize::MAX, |vm, piece| vm.echo(piece).map(|()| true))?.map_or(-1, |total| total as i64))
}

#[builtin]
fn fpassthru(vm: &mut Vm, stream: &Resource) -> Result<i64> {
    let stream = Stream::argument(vm, 1, stream)?;
    pass_through(vm, &stream)
}

#[builtin(alias = "fputs")]
#[inline(always)]
fn fwrite(vm: &mut Vm, stream: &Resource, data: &[u8], length: Option<i64>) -> Result<OrFalse<usize>> {
    let length = length.map_or(data.len(), |length| length.clamp(0, data.len() as i64) as usize);
    Stream::argument(vm, 1, stream)?.write(vm, &data[..length])
}

#[builtin]
fn fprintf(vm: &mut Vm, stream: &Resource, format: &[u8], values: &[Value]) -> Result<usize> {
    let (stream, text) = (Stream::argument(vm, 1, stream)?, format_arguments(vm, format, values, 2)?);
    stream.write(vm, &text).map(|_| text.len())
}

#[builtin]
fn vfprintf(vm: &mut Vm, stream: &Resource, format: &[u8], values: &Array) -> Result<usize> {
    let (stream, text) = (Stream::argument(vm, 1, stream)?, vsprintf(vm, format, values)?);
    stream.write(vm, &text).map(|_| text.len())
}

#[builtin]
fn fflush(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    if let Device::StandardOutput | Device::Output = Stream::argument(vm, 1, stream)?.state.borrow().device {
        spoor_vm::output::flush_stdout();
    }
    Ok(true)
}

#[builtin(alias = "fdatasync")]
fn fsync(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    let stream = Stream::argument(vm, 1, stream)?;
    let synced = stream.state.borrow().device.file().map(|file| file.sync_all().is_ok());
    synced.map_or_else(|| builtin_warning!(vm, "Can't fsync this stream!").map(|()| false), Ok)
}

#[builtin]
fn ftell(vm: &mut Vm, stream: &Resource) -> Result<OrFalse<i64>> {
    Ok(Some(Stream::argument(vm, 1, stream)?.state.borrow().position as i64))
}

#[builtin]
fn fseek(vm: &mut Vm, stream: &Resource, offset: i64, #[default(SEEK_SET)] whence: i64) -> Result<i64> {
    let stream = Stream::argument(vm, 1, stream)?;
    let target = match whence {
        SEEK_SET if offset >= 0 => SeekFrom::Start(offset as u64),
        SEEK_CUR => SeekFrom::Current(offset),
        SEEK_END => SeekFrom::End(offset),
        _ => return Ok(-1),
    };
    Ok(if stream.seek(vm, target)? { 0 } else { -1 })
}

#[builtin]
fn rewind(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    Stream::argument(vm, 1, stream)?.seek(vm, SeekFrom::Start(0))
}

#[builtin]
fn ftruncate(vm: &mut Vm, stream: &Resource, size: i64) -> Result<bool> {
    let (size, stream) = (not_negative(vm, 2, size)?, Stream::argument(vm, 1, stream)?);
    let memory_needed = match &stream.state.borrow().device {
        Device::File(_) => Some(0),
        Device::Memory(memory) => Some(size.min(memory.limit)),
        _ => None,
    };
    let Some(memory_needed) = memory_needed else {
        return builtin_warning!(vm, "Can't truncate this stream!").map(|()| false);
    };
    vm.reserve(memory_needed)?;
    let state = &mut *stream.state.borrow_mut();
    state.give_back_unread();
    let truncated = stream.is_writable() && state.device.truncate(size).is_ok();
    if truncated && matches!(state.device, Device::Memory(_)) && state.position > size as u64 {
        state.position = state.device.seek(SeekFrom::End(0)).unwrap_or(0);
    }
    Ok(truncated)
}

#[builtin]
fn flock(vm: &mut Vm, stream: &Resource, operation: i64, would_block: Option<&Reference>) -> Result<bool> {
    let stream = Stream::argument(vm, 1, stream)?;
    if operation & LOCK_UN == 0 {
        return argument_error!(vm, ValueError, 2, "must be one of LOCK_SH, LOCK_EX, or LOCK_UN");
    }
    let outcome = stream.state.borrow().device.file().map(|file| match (operation & LOCK_UN, operation & LOCK_NB) {
        (LOCK_SH, 0) => file.lock_shared().map_err(TryLockError::Error),
        (LOCK_EX, 0) => file.lock().map_err(TryLockError::Error),
        (LOCK_SH, _) => file.try_lock_shared(),
        (LOCK_EX, _) => file.try_lock(),
        _ => file.unlock().map_err(TryLockError::Error),
    });
    if let Some(would_block) = would_block {
        vm.assign_argument(would_block, i64::from(matches!(outcome, Some(Err(TryLockError::WouldBlock)))))?;
    }
    Ok(matches!(outcome, Some(Ok(()))))
}
