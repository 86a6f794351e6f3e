//! Asking about streams, changing how they behave, and waiting for them.

use std::io::IsTerminal;
use std::time::Duration;

use nix::fcntl::{F_GETFL, F_SETFL, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use spoor_vm::prelude::*;

use super::device::Device;
use super::handles::not_negative;
use super::open::scheme;
use super::stream::Stream;

fn status_flags(device: &Device) -> Option<OFlag> {
    fcntl(device.descriptor()?, F_GETFL).ok().map(OFlag::from_bits_retain)
}

#[builtin(alias = "socket_get_status")]
fn stream_get_meta_data(vm: &mut Vm, stream: &Resource) -> Result<Array> {
    let stream = Stream::argument(vm, 1, stream)?;
    let (description, state, mut data) = (&stream.description, stream.state.borrow(), Array::new());
    if let Some((media_type, is_base64)) = &description.media_type {
        data.insert_named("mediatype", media_type);
        data.insert_named("base64", *is_base64);
    } else if description.kind != "TEMP" {
        data.insert_named("timed_out", false);
        data.insert_named(
            "blocked",
            status_flags(&state.device).is_none_or(|flags| !flags.contains(OFlag::O_NONBLOCK)),
        );
        data.insert_named("eof", state.is_at_end());
    }
    if let Some(wrapper) = description.wrapper {
        data.insert_named("wrapper_type", wrapper);
    }
    data.insert_named("stream_type", description.kind);
    data.insert_named("mode", &description.mode);
    data.insert_named("unread_bytes", if description.kind == "STDIO" { state.unread().len() } else { 0 });
    data.insert_named("seekable", stream.is_seekable);
    if let Some(uri) = &description.uri {
        data.insert_named("uri", uri);
    }
    Ok(data)
}

#[builtin(alias = "socket_set_blocking")]
fn stream_set_blocking(vm: &mut Vm, stream: &Resource, enable: bool) -> Result<bool> {
    let stream = Stream::argument(vm, 1, stream)?;
    let device = &stream.state.borrow().device;
    let Some((descriptor, mut flags)) = device.descriptor().zip(status_flags(device)) else { return Ok(true) };
    flags.set(OFlag::O_NONBLOCK, !enable);
    Ok(fcntl(descriptor, F_SETFL(flags)).is_ok())
}

/// Only sockets have a timeout.
#[builtin]
fn stream_set_timeout(vm: &mut Vm, stream: &Resource, _seconds: i64, #[default(0)] _microseconds: i64) -> Result<bool> {
    Stream::argument(vm, 1, stream).map(|_| false)
}

/// As in PHP, writes to a descriptor have no buffer to set.
#[builtin(alias = "set_file_buffer")]
fn stream_set_write_buffer(vm: &mut Vm, stream: &Resource, _size: i64) -> Result<i64> {
    Stream::argument(vm, 1, stream).map(|_| -1)
}

#[builtin]
fn stream_set_read_buffer(vm: &mut Vm, stream: &Resource, size: i64) -> Result<i64> {
    Stream::argument(vm, 1, stream)?.state.borrow_mut().reads_ahead = size != 0;
    Ok(0)
}

#[builtin]
fn stream_isatty(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    Ok(Stream::argument(vm, 1, stream)?.state.borrow().device.descriptor().is_some_and(|file| file.is_terminal()))
}

#[builtin]
fn stream_supports_lock(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    Ok(Stream::argument(vm, 1, stream)?.state.borrow().device.file().is_some())
}

#[builtin]
fn stream_is_local(vm: &mut Vm, #[shown("")] stream: &Value) -> Result<bool> {
    let name = match stream.as_resource() {
        Some(resource) => Stream::argument(vm, 1, resource)?.description.uri.clone().unwrap_or_default(),
        None => vm.to_string(stream)?,
    };
    Ok(!matches!(scheme(&name), Some(b"data" | b"http" | b"https" | b"ftp" | b"ftps")))
}

#[builtin]
fn stream_select(
    vm: &mut Vm,
    #[php("?array")] read: &Reference,
    #[php("?array")] write: &Reference,
    #[php("?array")] except: &Reference,
    #[required] seconds: Option<i64>,
    microseconds: Option<i64>,
) -> Result<OrFalse<usize>> {
    let sets = [(read, PollFlags::POLLIN), (write, PollFlags::POLLOUT), (except, PollFlags::POLLPRI)];
    let mut watched = Vec::new();
    for (variable, events) in sets {
        for (key, value) in variable.get().into_array().unwrap_or_default().iter() {
            let Some(stream) = value.as_resource().and_then(Resource::contents::<Stream>) else { continue };
            if stream.state.borrow().device.descriptor().is_some() {
                watched.push((stream, events, key.to_key(), value));
            } else {
                let kind = stream.description.kind;
                builtin_warning!(vm, "Cannot represent a stream of type {kind} as a select()able descriptor")?;
            }
        }
    }
    if watched.is_empty() {
        return throw!(vm, ValueError, "No stream arrays were passed");
    }
    let mut timeout = PollTimeout::NONE;
    if let Some(seconds) = seconds {
        let whole = Duration::from_secs(not_negative(vm, 4, seconds)? as u64);
        let fraction = Duration::from_micros(not_negative(vm, 5, microseconds.unwrap_or(0))? as u64);
        timeout = (whole + fraction).as_micros().div_ceil(1000).try_into().unwrap_or(PollTimeout::MAX);
    }
    let ready = wait_for(&watched.iter().map(|(stream, events, ..)| (&**stream, *events)).collect::<Vec<_>>(), timeout);
    let Ok(ready) = ready else { return builtin_warning!(vm, "Unable to select").map(|()| None) };
    let mut ready = ready.into_iter();
    watched.retain(|_| ready.next() == Some(true));
    for (variable, wanted) in sets.into_iter().filter(|(variable, _)| !variable.get().is_null()) {
        let kept = watched.iter().filter(|(_, events, ..)| *events == wanted);
        vm.assign_argument(variable, kept.map(|(.., key, value)| (key.clone(), value.clone())).collect::<Array>())?;
    }
    Ok(Some(watched.len()))
}

/// Says which streams are ready. One that has read ahead is ready to be read.
fn wait_for(streams: &[(&Stream, PollFlags)], timeout: PollTimeout) -> nix::Result<Vec<bool>> {
    let states: Vec<_> = streams.iter().map(|(stream, events)| (stream.state.borrow(), *events)).collect();
    let buffered = states.iter().map(|(state, events)| *events == PollFlags::POLLIN && !state.unread().is_empty());
    if buffered.clone().any(|is_ready| is_ready) {
        return Ok(buffered.collect());
    }
    let requests = states.iter().filter_map(|(state, events)| Some(PollFd::new(state.device.descriptor()?, *events)));
    let mut requests: Vec<_> = requests.collect();
    spoor_vm::output::flush_stdout();
    poll(&mut requests, timeout)?;
    let is_ready = |request: &PollFd| match request.events() {
        PollFlags::POLLPRI => request.revents().is_some_and(|events| events.contains(PollFlags::POLLPRI)),
        _ => request.any() == Some(true),
    };
    Ok(requests.iter().map(is_ready).collect())
}
