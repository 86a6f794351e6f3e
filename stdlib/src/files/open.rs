//! Opening streams by name, and making resources of them.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::rc::{Rc, Weak};

use nix::fcntl::OFlag;
use nix::sys::stat::Mode;
use spoor_vm::prelude::*;

use super::device::Device;
use super::stream::{Description, Stream};
use super::{as_path, context, or_warn, path_argument, path_text};
use crate::encoding::base64::base64_decode;
use crate::url::percent::urldecode;

constants! {
    STDIN: computed = |vm| standard_streams(vm)[0].clone().into(),
    STDOUT: computed = |vm| standard_streams(vm)[1].clone().into(),
    STDERR: computed = |vm| standard_streams(vm)[2].clone().into(),
}

const TEMPORARY_MEMORY: usize = 2 << 20;

#[derive(Default)]
struct Streams {
    standard: Option<[Resource; 3]>,
    /// Those that have a command to wait for or a file to remove.
    to_close: Vec<Weak<Stream>>,
}

/// They are made before any other resource, so that they get PHP's numbers.
pub fn standard_streams(vm: &mut Vm) -> &[Resource; 3] {
    vm.state::<Streams>().standard.get_or_insert_with(|| {
        [("php://stdin", "rb"), ("php://stdout", "wb"), ("php://stderr", "wb")].map(|(uri, mode)| {
            match open_special(uri.as_bytes(), mode.as_bytes()) {
                Some(Ok(stream)) => Resource::new("stream", stream),
                _ => Resource::new("stream", Rc::new(())),
            }
        })
    })
}

pub fn register(vm: &mut Vm, stream: Rc<Stream>) -> Resource {
    standard_streams(vm);

    if stream.description.kind == "TEMP" {
        // In PHP it wraps a second stream, which uses up a number.
        let resource = Resource::new("stream", stream);
        Resource::new("stream", Rc::new(()));
        return resource;
    }
    let state = stream.state.borrow();
    if state.child.is_some() || state.temporary.is_some() {
        let to_close = &mut vm.state::<Streams>().to_close;
        let is_first = to_close.is_empty();
        to_close.retain(|stream| stream.strong_count() > 0);
        to_close.push(Rc::downgrade(&stream));
        if is_first {
            vm.life.cleanups.push(close_all);
        }
    }
    Resource::new("stream", stream.clone())
}

fn close_all(vm: &mut Vm) -> Result {
    spoor_vm::output::flush_stdout();
    for stream in vm.state::<Streams>().to_close.drain(..).filter_map(|stream| stream.upgrade()) {
        stream.state.borrow_mut().close();
    }
    Ok(())
}

/// The `scheme` of `scheme://…` or `data:…`.
pub fn scheme(name: &[u8]) -> Option<&[u8]> {
    let length = name.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte))?;
    (length > 1 && name[length..].starts_with(b"://") || name.starts_with(b"data:")).then(|| &name[..length])
}

fn duplicate(descriptor: BorrowedFd<'_>) -> io::Result<Device> {
    Ok(Device::File(descriptor.try_clone_to_owned()?.into()))
}

/// Opens a `php://` URL, if it is a known one.
fn open_special(uri: &[u8], mode: &[u8]) -> Option<io::Result<Rc<Stream>>> {
    let (appends, writes) = (mode.contains(&b'a'), mode.iter().any(|letter| b"waxc+".contains(letter)));
    let memory_mode: &[u8] = if appends {
        b"a+b"
    } else if writes {
        b"w+b"
    } else {
        b"rb"
    };
    let memory = |limit| Ok(Device::memory(Vec::new(), appends, limit));
    let uri = Str::new(uri);
    let lowercase = uri.lowercase();
    let (kind, mode, device) = match &lowercase["php://".len()..] {
        b"stdin" | b"fd/0" => ("STDIO", mode, duplicate(io::stdin().as_fd())),
        b"stdout" | b"fd/1" => ("STDIO", mode, Ok(Device::StandardOutput)),
        b"stderr" | b"fd/2" => ("STDIO", mode, duplicate(io::stderr().as_fd())),
        b"output" => ("Output", &b"wb"[..], Ok(Device::Output)),
        b"input" => ("Input", &b"rb"[..], memory(0)),
        b"memory" => ("MEMORY", memory_mode, memory(usize::MAX)),
        name if name.starts_with(b"fd/") => {
            ("STDIO", mode, open_file(&[b"/dev/", name].concat(), mode).map(Device::File))
        }
        name => {
            let limit = name.strip_prefix(b"temp")?.strip_prefix(b"/maxmemory:");
            let limit = limit.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok());
            ("TEMP", memory_mode, memory(limit.unwrap_or(TEMPORARY_MEMORY)))
        }
    };
    let description = Description { wrapper: Some("PHP"), kind, mode: mode.into(), uri: Some(uri), media_type: None };
    Some(device.map(|device| Stream::new(device, description)))
}

/// Opens a `data:` URL, as RFC 2397 has it.
fn open_data(uri: &[u8], mode: &[u8]) -> io::Result<Rc<Stream>> {
    let rest = uri.strip_prefix(b"data://").unwrap_or(&uri["data:".len()..]);
    let comma = memchr::memchr(b',', rest).ok_or_else(|| io::Error::other("rfc2397: no comma in URL"))?;
    let (header, text) = (&rest[..comma], &rest[comma + 1..]);
    let is_base64 = header.ends_with(b";base64");
    let bytes = if is_base64 { base64_decode(text, true) } else { Some(urldecode(&text.into())) };
    let bytes = bytes.ok_or_else(|| io::Error::other("rfc2397: unable to decode"))?;
    let media_type = header.split(|&byte| byte == b';').next().filter(|name| !name.is_empty());
    let description = Description {
        wrapper: Some("RFC2397"),
        kind: "RFC2397",
        mode: mode.into(),
        uri: Some(uri.into()),
        media_type: Some((media_type.unwrap_or(b"text/plain").into(), is_base64)),
    };
    Ok(Stream::new(Device::memory(bytes.to_vec(), false, usize::MAX), description))
}

pub fn open_file(name: &[u8], mode: &[u8]) -> io::Result<File> {
    let creation = match mode.first() {
        Some(b'r') => OFlag::empty(),
        Some(b'w') => OFlag::O_CREAT | OFlag::O_TRUNC,
        Some(b'a') => OFlag::O_CREAT | OFlag::O_APPEND,
        Some(b'x') => OFlag::O_CREAT | OFlag::O_EXCL,
        Some(b'c') => OFlag::O_CREAT,
        _ => return Err(io::Error::other(format!("`{}' is not a valid mode for fopen", Bytes(mode)))),
    };
    if !creation.is_empty() {
        super::cache::forget();
    }
    let mut flags = creation | OFlag::O_CLOEXEC;
    flags |= match (mode.contains(&b'+'), creation.is_empty()) {
        (true, _) => OFlag::O_RDWR,
        (false, true) => OFlag::O_RDONLY,
        (false, false) => OFlag::O_WRONLY,
    };
    flags.set(OFlag::O_NONBLOCK, mode.contains(&b'n'));
    Ok(nix::fcntl::open(as_path(name), flags, Mode::from_bits_truncate(0o666))?.into())
}

fn plain_stream(file: File, name: &[u8], mode: &[u8]) -> Rc<Stream> {
    let (wrapper, uri) = (Some("plainfile"), Some(name.into()));
    Stream::new(Device::File(file), Description { wrapper, kind: "STDIO", mode: mode.into(), uri, media_type: None })
}

/// The caller reports why the stream could not be opened.
pub fn try_open(vm: &mut Vm, name: &[u8], mode: &[u8], use_include_path: bool) -> Result<io::Result<Rc<Stream>>> {
    if name.is_empty() {
        return throw!(vm, ValueError, "Path must not be empty");
    }
    match scheme(name) {
        None => {}
        Some(scheme) if scheme.eq_ignore_ascii_case(b"file") => {}
        Some(scheme) if scheme.eq_ignore_ascii_case(b"data") => return Ok(open_data(name, mode)),
        Some(scheme) if scheme.eq_ignore_ascii_case(b"php") => {
            if let Some(outcome) = open_special(name, mode) {
                return Ok(outcome);
            }
            builtin_warning!(vm, "Invalid php:// URL specified")?;
            return Ok(Err(io::Error::other("operation failed")));
        }
        Some(unknown) => builtin_warning!(
            vm,
            "Unable to find the wrapper \"{}\" - did you forget to enable it when you configured PHP?",
            Bytes(&unknown.to_ascii_lowercase())
        )?,
    }
    let found = use_include_path.then(|| vm.resolve_include_path(name)).flatten();
    let name = found.as_ref().map_or(name, Str::as_bytes);
    Ok(open_file(name, mode).map(|file| plain_stream(file, name, mode)))
}

/// Opens what the first argument names, or warns.
pub fn open(vm: &mut Vm, name: &[u8], mode: &[u8], use_include_path: bool) -> Result<Option<Rc<Stream>>> {
    path_argument(vm, 1, name)?;
    let outcome = try_open(vm, name, mode, use_include_path)?;
    or_warn(vm, name, "Failed to open stream: ", outcome)
}

#[builtin(returns = "")]
fn fopen(
    vm: &mut Vm,
    filename: &[u8],
    mode: &[u8],
    #[default(false)] use_include_path: bool,
    context: Option<&Resource>,
) -> Result<OrFalse<Resource>> {
    let context = context::given_or_default(vm, context)?;
    let Some(stream) = open(vm, filename, mode, use_include_path)? else { return Ok(None) };
    stream.state.borrow_mut().context = Some(context);
    Ok(Some(register(vm, stream)))
}

#[builtin(returns = "")]
fn tmpfile(vm: &mut Vm) -> OrFalse<Resource> {
    let directory = super::operations::sys_get_temp_dir(vm);
    let (file, path) = tempfile::Builder::new().prefix("php").tempfile_in(as_path(&directory)).ok()?.into_parts();
    let stream = plain_stream(file, &path_text(&path), b"r+b");
    stream.state.borrow_mut().temporary = Some(path);
    Some(register(vm, stream))
}

#[builtin]
fn stream_get_wrappers() -> Array {
    ["php", "file", "data"].into_iter().map(Value::from).collect()
}

#[builtin]
fn stream_resolve_include_path(vm: &mut Vm, filename: &[u8]) -> Result<OrFalse<Str>> {
    path_argument(vm, 1, filename)?;
    Ok(vm.resolve_include_path(filename))
}
