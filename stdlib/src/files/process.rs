//! Child processes with descriptors of the program's choosing.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::rc::Rc;

use command_fds::{CommandFdExt, FdMapping};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use spoor_vm::prelude::*;

use super::device::Device;
use super::open::{open_file, register};
use super::stream::{Description, Stream};
use super::{as_path, or_warn};

struct Process {
    command: Str,
    child: RefCell<Child>,
    pipes: Array,
}

impl Process {
    fn argument(vm: &mut Vm, resource: &Resource) -> Result<Rc<Process>> {
        let process = resource.contents();
        process.map_or_else(|| builtin_throw!(vm, TypeError, "supplied resource is not a valid process resource"), Ok)
    }

    fn close_pipes(&self) {
        self.pipes.values().filter_map(Value::into_resource).for_each(|pipe| pipe.close());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.close_pipes();
        _ = self.child.get_mut().try_wait();
    }
}

pub fn exit_code(status: io::Result<ExitStatus>) -> i64 {
    // The command may have changed files.
    super::cache::forget();
    status.map_or(-1, |status| status.code().unwrap_or(status.into_raw())).into()
}

pub fn shell(command: &[u8]) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.arg0("sh").arg("-c").arg(OsStr::from_bytes(command));
    shell
}

pub fn pipe_stream(pipe: OwnedFd, mode: &[u8]) -> Rc<Stream> {
    Stream::new(Device::File(pipe.into()), Description { kind: "STDIO", mode: mode.into(), ..Default::default() })
}

/// The command, and the name by which its status knows it.
fn build_command(vm: &mut Vm, command: &Value) -> Result<(Command, Str)> {
    let Some(words) = command.as_array() else { return vm.to_string(command).map(|line| (shell(&line), line)) };
    let words = words.values().map(|word| vm.to_string(&word)).collect::<Result<Vec<_>>>()?;
    if let Some(index) = words.iter().position(|word| word.contains(&0)) {
        return throw!(vm, ValueError, "Command array element {} contains a null byte", index + 1);
    }
    let [program, arguments @ ..] = &words[..] else { return argument_error!(vm, ValueError, 1, "must not be empty") };
    if program.is_empty() {
        return throw!(vm, ValueError, "First element must contain a non-empty program name");
    }
    let mut command = Command::new(OsStr::from_bytes(program));
    command.args(arguments.iter().map(|argument| OsStr::from_bytes(argument)));
    Ok((command, program.clone()))
}

/// The child's end of a descriptor, and ours if we have one.
type Ends = (OwnedFd, Option<Rc<Stream>>);

fn connect(vm: &mut Vm, specification: &Value, earlier: &[FdMapping]) -> Result<io::Result<Ends>> {
    if let Some(resource) = specification.as_resource() {
        let stream = Stream::argument(vm, 2, resource)?;
        return Ok(share(&stream).map(|descriptor| (descriptor, None)));
    }
    let Some(fields) = specification.as_array() else {
        return argument_error!(vm, ValueError, 2, "must only contain arrays and streams");
    };
    let field = |vm: &mut Vm, index: i64, what: &str| match fields.get(index) {
        Some(value) => vm.to_string(&value),
        None => throw!(vm, ValueError, "Missing {what}"),
    };
    Ok(match field(vm, 0, "handle qualifier")?.as_bytes() {
        b"pipe" => {
            let child_writes = field(vm, 1, "mode parameter for 'pipe'")?.starts_with(b"w");
            io::pipe().map(|(reader, writer)| match child_writes {
                true => (writer.into(), Some(pipe_stream(reader.into(), b"r"))),
                false => (reader.into(), Some(pipe_stream(writer.into(), b"w"))),
            })
        }
        b"socket" => UnixStream::pair().map(|(theirs, ours)| (theirs.into(), Some(pipe_stream(ours.into(), b"r+")))),
        b"file" => {
            let name = field(vm, 1, "file name parameter for 'file'")?;
            open_file(&name, &field(vm, 2, "mode parameter for 'file'")?).map(|file| (file.into(), None))
        }
        b"null" => open_file(b"/dev/null", b"r+").map(|file| (file.into(), None)),
        b"redirect" => {
            let target = field(vm, 1, "redirection target")?.to_string();
            let descriptor = match earlier.iter().find(|mapping| mapping.child_fd.to_string() == target) {
                Some(mapping) => mapping.parent_fd.try_clone(),
                None if target == "1" => io::stdout().as_fd().try_clone_to_owned(),
                None if target == "2" => io::stderr().as_fd().try_clone_to_owned(),
                None => Err(io::Error::other(format!("Redirection target {target} not found"))),
            };
            descriptor.map(|descriptor| (descriptor, None))
        }
        other => Err(io::Error::other(format!("{} is not a valid descriptor spec/mode", Bytes(other)))),
    })
}

fn share(stream: &Stream) -> io::Result<OwnedFd> {
    let state = &mut *stream.state.borrow_mut();
    state.give_back_unread();
    state.device.move_to_file()?;
    let kind = stream.description.kind;
    let refusal = || io::Error::other(format!("Cannot represent a stream of type {kind} as a File Descriptor"));
    state.device.descriptor().ok_or_else(refusal)?.try_clone_to_owned()
}

#[builtin(returns = "")]
fn proc_open(
    vm: &mut Vm,
    #[php("array|string")] command: &Value,
    descriptor_spec: &Array,
    pipes: &Reference,
    cwd: Option<&[u8]>,
    env_vars: Option<&Array>,
    _options: Option<&Array>,
) -> Result<OrFalse<Resource>> {
    let (mut command, name) = build_command(vm, command)?;
    if let Some(directory) = cwd {
        command.current_dir(as_path(directory));
    }
    if let Some(variables) = env_vars {
        command.env_clear();
        for (key, value) in variables.iter() {
            let (key, value) = (vm.to_string(&key.into())?, vm.to_string(&value)?);
            if !value.is_empty() {
                command.env(OsStr::from_bytes(&key), OsStr::from_bytes(&value));
            }
        }
    }
    let (mut mappings, mut ours) = (Vec::new(), Array::new());
    for (key, specification) in descriptor_spec.iter() {
        let KeyRef::Int(number) = key else {
            return argument_error!(vm, ValueError, 2, "must be an integer indexed array only");
        };
        let ends = connect(vm, &specification, &mappings)?;
        let Some((parent_fd, stream)) = or_warn(vm, b"", "", ends)? else { return Ok(None) };
        mappings.push(FdMapping { parent_fd, child_fd: number as i32 });
        if let Some(stream) = stream {
            ours.insert(number, register(vm, stream));
        }
    }
    spoor_vm::output::flush_stdout();
    let started = command.fd_mappings(mappings).map_err(io::Error::other).and_then(Command::spawn);
    let Some(child) = or_warn(vm, b"", "posix_spawn() failed: ", started)? else { return Ok(None) };
    vm.assign_argument(pipes, ours.clone())?;
    Ok(Some(Resource::new("process", Rc::new(Process { command: name, child: child.into(), pipes: ours }))))
}

#[builtin]
fn proc_close(vm: &mut Vm, process: &Resource) -> Result<i64> {
    let running = Process::argument(vm, process)?;
    process.close();
    running.close_pipes();
    spoor_vm::output::flush_stdout();
    Ok(exit_code(running.child.borrow_mut().wait()))
}

#[builtin]
fn proc_terminate(vm: &mut Vm, process: &Resource, #[default(15)] signal: i64) -> Result<bool> {
    let process = Process::argument(vm, process)?;
    let child = &mut *process.child.borrow_mut();
    let Ok(signal) = (signal != 0).then(|| Signal::try_from(signal as i32)).transpose() else { return Ok(false) };
    // Once it has been waited for, its number may be another's.
    Ok(matches!(child.try_wait(), Ok(None)) && kill(Pid::from_raw(child.id() as i32), signal).is_ok())
}

#[builtin]
fn proc_get_status(vm: &mut Vm, process: &Resource) -> Result<Array> {
    let process = Process::argument(vm, process)?;
    let child = &mut *process.child.borrow_mut();
    super::cache::forget();
    let ending = child.try_wait().ok().flatten();
    let (code, signal) = (ending.and_then(|status| status.code()), ending.and_then(|status| status.signal()));
    Ok(Array::from_iter([
        ("command", Value::from(&process.command)),
        ("pid", child.id().into()),
        ("cached", code.is_some().into()),
        ("running", ending.is_none().into()),
        ("signaled", signal.is_some().into()),
        ("stopped", false.into()),
        ("exitcode", code.unwrap_or(-1).into()),
        ("termsig", signal.unwrap_or(0).into()),
        ("stopsig", 0.into()),
    ]))
}
