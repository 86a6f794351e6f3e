//! The commands, which start with a colon.

use std::time::Instant;

use spoor_vm::{Bytes, Variables};

use super::documentation;
use super::highlight::Colour;
use super::inspection::{assembly, bytecode, ir, jit};
use super::shell::Shell;
use crate::options::Script;

pub struct Command {
    pub name: &'static str,
    /// In brackets if it may be left out.
    argument: &'static str,
    summary: &'static str,
    run: fn(&mut Shell<'_>, &[u8]),
}

pub const COMMANDS: &[Command] = &[
    Command { name: "help", argument: "", summary: "Show this help", run: help },
    Command { name: "doc", argument: "NAME", summary: "Show how a function, class or member is declared", run: doc },
    Command { name: "vars", argument: "", summary: "List the variables", run: variables },
    Command { name: "load", argument: "FILE", summary: "Run a file, whose functions replace earlier ones", run: load },
    Command { name: "time", argument: "EXPR", summary: "Run code, and show how long it took", run: time },
    Command {
        name: "jit",
        argument: "[MODE]",
        summary: "Switch to tracing, function or off, or show statistics",
        run: jit,
    },
    Command { name: "bytecode", argument: "NAME", summary: "List the bytecode of a function or method", run: bytecode },
    Command { name: "ir", argument: "NAME", summary: "Show its optimized graph, once it has run", run: ir },
    Command { name: "asm", argument: "NAME", summary: "Show its machine code, once it has run", run: assembly },
    Command { name: "quit", argument: "", summary: "Leave", run: |shell, _| shell.has_ended = true },
];

const KEYS: &str = "\
Type PHP. The last value is in $_, and the last uncaught exception in $_e.
Tab completes, Ctrl-R searches the history, Ctrl-C stops or discards, and Ctrl-D leaves.
";

/// The variables that every program starts with.
const PREDEFINED: [&str; 9] = ["argv", "argc", "_GET", "_POST", "_COOKIE", "_FILES", "_SERVER", "_ENV", "_REQUEST"];

impl Shell<'_> {
    pub fn command(&mut self, name: &[u8], argument: &[u8]) {
        let Some(command) = COMMANDS.iter().find(|command| command.name.as_bytes() == name) else {
            let nearest =
                crate::options::nearest(&String::from_utf8_lossy(name), COMMANDS.iter().map(|known| known.name));
            return self.complain(format!("There is no command :{}. Try :{}", Bytes(name), nearest.unwrap_or("help")));
        };
        if argument.is_empty() == command.argument.is_empty() || command.argument.starts_with('[') {
            (command.run)(self, argument);
        } else {
            self.complain(format!("Usage: {}", command.usage()));
        }
    }
}

impl Command {
    fn usage(&self) -> String {
        format!(":{} {}", self.name, self.argument).trim_end().into()
    }
}

fn help(shell: &mut Shell<'_>, _: &[u8]) {
    shell.say(KEYS);
    COMMANDS.iter().for_each(|command| shell.say(format!("  {:16} {}", command.usage(), command.summary)));
}

fn doc(shell: &mut Shell<'_>, name: &[u8]) {
    let name = name.strip_suffix(b"()").unwrap_or(name);
    match shell.attempt(|vm, context| documentation::of(vm, context, name)) {
        Some(Some(declaration)) => shell.say_code(&declaration),
        Some(None) => shell.complain(format!("Nothing is called {}", Bytes(name))),
        None => {}
    }
}

fn variables(shell: &mut Shell<'_>, _: &[u8]) {
    let mut names = shell.vm.variable_names(Variables::Global);
    names.retain(|name| !PREDEFINED.iter().chain(&["_", "_e"]).any(|known| *name == **known));
    names.sort_by(|left, right| left.as_bytes().cmp(right));
    for name in names {
        let value = shell.vm.variable(Variables::Global, &name);
        shell.show(&format!("${name} = "), &value);
    }
}

fn load(shell: &mut Shell<'_>, path: &[u8]) {
    // Completion escapes spaces, as a shell needs them.
    let typed = rustyline::completion::unescape(&String::from_utf8_lossy(path), Some('\\')).into_owned();
    match crate::load(&Script::File(typed.into())) {
        Ok(program) => shell.load(&program),
        Err(error) => shell.complain(format!("Cannot read {}: {}", Bytes(path), spoor_vm::system::describe(&error))),
    }
}

fn time(shell: &mut Shell<'_>, code: &[u8]) {
    let start = Instant::now();
    let result = shell.evaluate(code);
    let elapsed = start.elapsed();
    shell.present(result);
    shell.say(shell.palette.paint(Colour::Faint, format!("Took {elapsed:.2?}")));
}
