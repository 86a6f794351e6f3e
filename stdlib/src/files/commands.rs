//! [Running a command](https://www.php.net/manual/en/ref.exec.php) in the shell.

use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::rc::Rc;

use spoor_vm::prelude::*;

use super::handles::pass_through;
use super::open::register;
use super::path_argument;
use super::process::{pipe_stream, shell};
use super::stream::Stream;
use crate::ctype::is_space;

/// A stream to or from a command, or nothing after a warning.
fn start(vm: &mut Vm, command: &[u8], mode: &[u8]) -> Result<Option<Rc<Stream>>> {
    path_argument(vm, 1, command)?;
    spoor_vm::output::flush_stdout();
    let mut shell = shell(command);
    let shell = if mode.starts_with(b"r") { shell.stdout(Stdio::piped()) } else { shell.stdin(Stdio::piped()) };
    let Ok(mut child) = shell.spawn() else {
        return builtin_warning!(vm, "Unable to fork [{}]", Bytes(command)).map(|()| None);
    };
    let pipe = child.stdout.take().map(OwnedFd::from).or_else(|| child.stdin.take().map(OwnedFd::from));
    Ok(pipe.map(|pipe| {
        let stream = pipe_stream(pipe, mode);
        stream.state.borrow_mut().child = Some(child);
        stream
    }))
}

/// Runs a command to its end, while `read` takes its output.
fn run<Output>(
    vm: &mut Vm,
    command: &[u8],
    result_code: Option<&Reference>,
    read: impl FnOnce(&mut Vm, &Stream) -> Result<Output>,
) -> Result<Option<Output>> {
    if command.is_empty() {
        return argument_error!(vm, ValueError, 1, "must not be empty");
    }
    let stream = start(vm, command, b"r")?;
    let output = stream.as_ref().map(|stream| read(vm, stream)).transpose()?;
    let status = stream.map_or(-1, |stream| stream.state.borrow_mut().close());
    if let Some(result_code) = result_code {
        vm.assign_argument(result_code, status)?;
    }
    Ok(output)
}

fn trim_end(line: &[u8]) -> Str {
    Str::new(&line[..line.iter().rposition(|byte| !is_space(byte)).map_or(0, |last| last + 1)])
}

/// Gives the last line, trimmed.
fn each_line(vm: &mut Vm, stream: &Stream, mut visit: impl FnMut(&mut Vm, &Str) -> Result) -> Result<Str> {
    let mut last = Str::default();
    while let Some(line) = stream.read_line(vm, usize::MAX)? {
        visit(vm, &line)?;
        last = line;
    }
    Ok(trim_end(&last))
}

#[builtin]
fn exec(
    vm: &mut Vm,
    command: &[u8],
    output: Option<&Reference>,
    result_code: Option<&Reference>,
) -> Result<OrFalse<Str>> {
    let mut lines = output.and_then(|output| output.get().into_array()).unwrap_or_default();
    let last = run(vm, command, result_code, |vm, stream| {
        each_line(vm, stream, |_, line| {
            lines.push(trim_end(line));
            Ok(())
        })
    })?;
    if let Some(output) = output {
        vm.assign_argument(output, lines)?;
    }
    Ok(last)
}

#[builtin]
fn system(vm: &mut Vm, command: &[u8], result_code: Option<&Reference>) -> Result<OrFalse<Str>> {
    run(vm, command, result_code, |vm, stream| each_line(vm, stream, |vm, line| vm.echo(line)))
}

#[builtin(returns = "?false")]
fn passthru(vm: &mut Vm, command: &[u8], result_code: Option<&Reference>) -> Result<Value> {
    Ok(run(vm, command, result_code, pass_through)?.map_or(Value::FALSE, |_| Value::NULL))
}

#[builtin(returns = "string|false|null")]
fn shell_exec(vm: &mut Vm, command: &[u8]) -> Result<Value> {
    let output = run(vm, command, None, |vm, stream| stream.read_fully(vm, usize::MAX))?;
    Ok(output.map_or(Value::FALSE, |text| text.filter(|text| !text.is_empty()).into()))
}

#[builtin(returns = "")]
fn popen(vm: &mut Vm, command: &[u8], mode: &[u8]) -> Result<OrFalse<Resource>> {
    if !matches!(mode, [b'r' | b'w'] | [b'r' | b'w', b'b' | b'e']) {
        return argument_error!(vm, ValueError, 2, r#"must be one of "r", "rb", "w", or "wb""#);
    }
    Ok(start(vm, command, mode)?.map(|stream| register(vm, stream)))
}

#[builtin]
fn pclose(vm: &mut Vm, handle: &Resource) -> Result<i64> {
    let status = Stream::argument(vm, 1, handle)?.state.borrow_mut().close();
    handle.close();
    Ok(status)
}

/// The parts that are valid UTF-8: a stray byte could swallow a quote in a shell that reads another encoding.
fn well_formed(text: &[u8]) -> Vec<u8> {
    text.utf8_chunks().flat_map(|chunk| chunk.valid().bytes()).collect()
}

#[builtin(leaf)]
fn escapeshellarg(vm: &mut Vm, arg: &[u8]) -> Result<Str> {
    path_argument(vm, 1, arg)?;
    let inside = well_formed(arg).split(|&byte| byte == b'\'').collect::<Vec<_>>().join(&br"'\''"[..]);
    Ok(Str::concatenate(&[b"'", &inside, b"'"]))
}

#[builtin(leaf)]
fn escapeshellcmd(vm: &mut Vm, command: &[u8]) -> Result<Str> {
    path_argument(vm, 1, command)?;
    let (command, mut escaped, mut open_quote) = (well_formed(command), Str::default(), None);
    for (position, &byte) in command.iter().enumerate() {
        match (byte, open_quote) {
            (b'"' | b'\'', None) if command[position + 1..].contains(&byte) => open_quote = Some(byte),
            (_, Some(quote)) if quote == byte => open_quote = None,
            _ if b"\"'#&;`|*?~<>^()[]{}$\\\n".contains(&byte) => escaped.push(b'\\'),
            _ => {}
        }
        escaped.push(byte);
    }
    Ok(escaped)
}
