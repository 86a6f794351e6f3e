//! The `spoor` command.

#![forbid(unsafe_code)]

// The builtins register themselves once they are linked.
extern crate spoor_stdlib;

mod options;

use std::ffi::OsString;
use std::io::{self, Read};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::{fs, iter, process};

use spoor_vm::lifecycle::{Origin, Program};
use spoor_vm::output::{flush_stdout, write_stderr, write_stdout};
use spoor_vm::{ClassFlags, FunctionFlags, Str, Value, Vm};

use options::{Action, JitMode, Options, Script, Stage, USAGE};

/// What PHP calls a script that is not in a file.
const UNNAMED: &str = "Standard input code";

fn main() {
    let status = match Options::parse(lexopt::Parser::from_env()) {
        // The system takes memory back faster than we could free it.
        Ok(options) => Box::leak(Vm::new()).on_large_stack(|vm| act(vm, options)),
        Err(error) => complain(format!("spoor: {error}\nTry 'spoor --help'.").as_bytes()),
    };
    flush_stdout();
    process::exit(status);
}

fn act(vm: &mut Vm, options: Options) -> i32 {
    for setting in &options.settings {
        let mut parts = setting.as_bytes().splitn(2, |&byte| byte == b'=');
        let (name, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or(b"1"));
        vm.at_top_level(|vm| vm.configure(name.trim_ascii(), value));
    }
    if options.jit.mode == JitMode::Tracing {
        let dumps = |stage: Stage| options.jit.dumps.contains(&stage);
        let settings = spoor_jit::Settings {
            threshold: options.jit.hot_threshold,
            dumps_trace: dumps(Stage::Trace),
            dumps_ir: dumps(Stage::Ir),
            dumps_assembly: dumps(Stage::Assembly),
        };
        let jit = spoor_jit::install(vm, settings);
        let status = perform(vm, &options);
        if let Some(jit) = jit.filter(|_| options.jit.stats) {
            write_stderr(jit.statistics().to_string().as_bytes());
        }
        return status;
    }
    perform(vm, &options)
}

fn perform(vm: &mut Vm, options: &Options) -> i32 {
    match options.action {
        Action::Help => print(USAGE.as_bytes()),
        Action::Version => {
            print(format!("Spoor {} (PHP {})\n", env!("CARGO_PKG_VERSION"), spoor_vm::PHP_VERSION).as_bytes())
        }
        Action::Run => run(vm, &options.script, &options.arguments),
        Action::Lint => {
            let others: Vec<Script> = options.arguments.iter().cloned().map(Script::File).collect();
            iter::once(&options.script).chain(&others).map(|script| lint(vm, script)).max().unwrap_or(0)
        }
    }
}

fn run(vm: &mut Vm, script: &Script, arguments: &[OsString]) -> i32 {
    let Ok(program) = load(script) else { return complain_of_input(script) };
    let name = typed_name(script);
    let arguments = iter::once(name).chain(arguments.iter().map(|argument| argument.as_bytes()));
    let path = if program.origin == Origin::File { name.into() } else { Str::default() };
    vm.set_arguments(arguments.map(Value::from).collect(), path);
    vm.run_program(&program);
    vm.shut_down()
}

fn lint(vm: &mut Vm, script: &Script) -> i32 {
    let Ok(program) = load(script) else { return complain_of_input(script) };
    let name = typed_name(script);
    // Each file is judged alone.
    vm.symbols.functions.retain(|_, function| function.is(FunctionFlags::INTERNAL));
    vm.symbols.classes.retain(|_, class| class.is(ClassFlags::INTERNAL));
    let is_valid =
        vm.at_top_level(|vm| vm.compile(&program.source, name.into(), program.origin == Origin::CommandLine).map(drop));
    let (verdict, status) = if is_valid { ("No syntax errors detected in ", 0) } else { ("Errors parsing ", 255) };
    print(&[verdict.as_bytes(), name, b"\n"].concat());
    status
}

fn load(script: &Script) -> io::Result<Program> {
    Ok(match script {
        Script::Code(code) => {
            Program { origin: Origin::CommandLine, name: "Command line code".into(), source: code.as_bytes().into() }
        }
        Script::File(path) => {
            // A pipe has no real path.
            let real_path = fs::canonicalize(path).map_or_else(|_| path.clone(), Into::into);
            Program { origin: Origin::File, name: real_path.into_vec().into(), source: fs::read(path)? }
        }
        Script::StandardInput => {
            let mut source = Vec::new();
            io::stdin().read_to_end(&mut source)?;
            Program { origin: Origin::StandardInput, name: UNNAMED.into(), source }
        }
    })
}

fn typed_name(script: &Script) -> &[u8] {
    match script {
        Script::File(path) => path.as_bytes(),
        Script::Code(_) | Script::StandardInput => UNNAMED.as_bytes(),
    }
}

fn print(text: &[u8]) -> i32 {
    if write_stdout(text) { 0 } else { 255 }
}

fn complain_of_input(script: &Script) -> i32 {
    complain(&[b"Could not open input file: ", typed_name(script)].concat())
}

fn complain(message: &[u8]) -> i32 {
    write_stderr(&[message, b"\n"].concat());
    1
}
