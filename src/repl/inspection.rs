//! The commands that show and steer compilation.

use spoor_jit::{Mode, Stage, Tracer};
use spoor_vm::{Bytes, Function};

use super::shell::Shell;
use super::symbols;
use crate::jit_options::parse_mode;

pub fn jit(shell: &mut Shell<'_>, argument: &[u8]) {
    let Some(jit) = tracer(shell) else { return };
    if !argument.is_empty() {
        match parse_mode(&String::from_utf8_lossy(argument)) {
            Ok(mode) => jit.set_mode(shell.vm, mode.unless_off()),
            Err(expectation) => return shell.complain(format!("There is no such mode: {expectation}")),
        }
    }
    shell.say(match jit.mode() {
        None => "mode: off",
        Some(Mode::Tracing) => "mode: tracing",
        Some(Mode::Function) => "mode: function",
    });
    if argument.is_empty() {
        shell.say(jit.statistics().to_string().trim_end());
    }
}

pub fn bytecode(shell: &mut Shell<'_>, name: &[u8]) {
    if let Some(code) = function_with_code(shell, name).and_then(Function::code) {
        (0..code.ops.len() as u32).for_each(|index| shell.say(code.describe(index)));
    }
}

pub fn ir(shell: &mut Shell<'_>, name: &[u8]) {
    dump(shell, name, Stage::Ir);
}

pub fn assembly(shell: &mut Shell<'_>, name: &[u8]) {
    dump(shell, name, Stage::Asm);
}

fn dump(shell: &mut Shell<'_>, name: &[u8], stage: Stage) {
    let Some(function) = function_with_code(shell, name) else { return };
    let Some(jit) = tracer(shell) else { return };
    let is_on = jit.mode().ok_or_else(|| "the JIT is off".to_owned());
    match is_on.and_then(|_| jit.dump(shell.vm, function, stage)) {
        Ok(text) => shell.say(text.trim_end()),
        Err(reason) => shell.complain(format!("Nothing is compiled: {reason}")),
    }
}

/// Complains if there is none.
fn tracer(shell: &mut Shell<'_>) -> Option<&'static Tracer> {
    if shell.jit.is_none() {
        shell.complain(format!("Nothing is compiled: {}", crate::NO_BACK_END));
    }
    shell.jit
}

/// Complains if there is none.
fn function_with_code(shell: &mut Shell<'_>, name: &[u8]) -> Option<&'static Function> {
    let name = name.strip_suffix(b"()").unwrap_or(name);
    match shell.attempt(|vm, context| symbols::function(vm, context, name))? {
        Some(function) if function.code().is_some() => return Some(function),
        Some(function) => shell.complain(format!("{}() has no body in PHP", function.qualified_name())),
        None => shell.complain(format!("There is no function {}()", Bytes(name))),
    }
    None
}
