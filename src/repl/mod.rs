//! The interactive shell.
//!
//! `terminal` or `pipe` reads an input, until `input` finds it finished. A `Shell` then runs it, as a command or as code.

mod commands;
mod completion;
mod documentation;
mod highlight;
mod history;
mod input;
mod inspection;
mod literal;
mod pipe;
mod shell;
mod symbols;
mod terminal;

use std::io::{self, IsTerminal};

use spoor_jit::{Settings, Tracer};
use spoor_vm::Vm;
use spoor_vm::lifecycle::Program;

use crate::jit_options::JitMode;
use shell::Shell;

/// The shell has one even if it is off, since code that has run without one could never be compiled.
pub fn install_jit(vm: &mut Vm, mode: JitMode, settings: &Settings) -> Option<&'static Tracer> {
    let jit = spoor_jit::install(vm, Settings { records_at_once: true, ..settings.clone() })?;
    jit.set_mode(vm, mode.unless_off());
    Some(jit)
}

/// Runs the prelude, and then whatever standard input brings.
pub fn run(vm: &mut Vm, jit: Option<&'static Tracer>, prelude: Option<&Program>) {
    let is_terminal = io::stdin().is_terminal();
    if is_terminal {
        spoor_vm::system::cancel_on_ctrl_c();
    }
    let mut shell = Shell::new(vm, jit);
    if let Some(prelude) = prelude {
        shell.load(prelude);
    }
    if !is_terminal {
        pipe::serve(&mut shell);
    } else if let Err(error) = terminal::serve(shell) {
        crate::complain(format!("spoor: cannot use the terminal: {error}").as_bytes());
    }
}
