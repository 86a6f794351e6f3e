//! The `spoor` command.

#![forbid(unsafe_code)]

mod bisect;
mod jit_options;
mod options;
mod profile;
mod repl;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::{fs, iter};

use spoor_jit::{Mode, Profiler, Settings, Tracer};
use spoor_vm::heap::audit;
use spoor_vm::lifecycle::{Origin, Program};
use spoor_vm::output::{flush_stdout, write_stderr, write_stdout};
use spoor_vm::{ClassFlags, FunctionFlags, Str, Value, Vm};

use jit_options::{JitMode, JitOptions};
use options::{Action, Options, Script, USAGE};
use profile::ProfilePath;

/// What PHP calls a script that is not in a file.
const UNNAMED: &str = "Standard input code";
const NO_BACK_END: &str = "there is no back end for this CPU";

fn main() {
    if std::env::var_os("SPOOR_CHECK_HEAP").is_some_and(|value| !value.is_empty() && value != "0") {
        audit::begin();
    }
    let mut vm = Vm::new();
    let status = match Options::parse(lexopt::Parser::from_env()) {
        Ok(options) => vm.on_large_stack(|vm| {
            act(vm, options).unwrap_or_else(|error| complain(format!("spoor: {error}").as_bytes()))
        }),
        Err(error) => complain(format!("spoor: {error}\nTry 'spoor --help'.").as_bytes()),
    };
    flush_stdout();
    audit::conclude(vm, status);
}

fn act(vm: &mut Vm, mut options: Options) -> Result<i32, String> {
    if options.action == Action::Run && options.script == Script::StandardInput && io::stdin().is_terminal() {
        options.action = Action::Shell;
    }
    configure(vm, &options)?;
    let (mode, profile) =
        (choose_mode(vm, &options.jit)?, options.jit.profile.as_ref().map(ProfilePath::create).transpose()?);
    let profiler = (profile.is_some() || options.jit.settings.reports).then(|| Profiler::start(vm)).transpose();
    let profiler = profiler.map_err(|error| format!("cannot start the profiler: {error}"))?;
    let settings = Settings { profiler, ..options.jit.settings.clone() };
    let jit = match mode {
        mode if options.action == Action::Shell => repl::install_jit(vm, mode, &settings).ok_or(NO_BACK_END),
        JitMode::Off => Err("the JIT is off"),
        JitMode::On(mode) => spoor_jit::install(vm, Settings { mode, ..settings }).ok_or(NO_BACK_END),
    };
    let status = perform(vm, &options, jit.ok());
    let tell = |is_wanted: bool, text: fn(&Tracer) -> String| {
        if is_wanted {
            write_stderr(jit.map_or_else(|reason| format!("not compiled: {reason}\n"), text).as_bytes());
        }
    };
    tell(options.jit.stats, |jit| jit.statistics().to_string());
    tell(options.jit.settings.reports, |jit| jit.report().unwrap_or_default());
    if let Some((file, profiler)) = profile.zip(profiler) {
        file.write(profiler, &String::from_utf8_lossy(typed_name(&options.script)))?;
    }
    Ok(status)
}

fn configure(vm: &mut Vm, options: &Options) -> Result<(), String> {
    if let Some(path) = &options.configuration {
        read_configuration(vm, &if path.is_dir() { path.join("php.ini") } else { path.clone() })?;
    }
    for setting in &options.settings {
        let mut parts = setting.as_bytes().splitn(2, |&byte| byte == b'=');
        let (name, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or(b"1"));
        vm.at_top_level(|vm| vm.configure(name.trim_ascii(), value));
    }
    Ok(())
}

fn read_configuration(vm: &mut Vm, path: &Path) -> Result<(), String> {
    // As in PHP, a file that cannot be read counts as none.
    let Ok(text) = fs::read(path) else { return Ok(()) };
    let mut is_valid = false;
    vm.at_top_level(|vm| spoor_stdlib::load_configuration(vm, &real_path(path), &text).map(|valid| is_valid = valid));
    if is_valid { Ok(()) } else { Err(format!("cannot use the settings in {}", path.display())) }
}

fn choose_mode(vm: &Vm, options: &JitOptions) -> Result<JitMode, String> {
    match (options.mode, vm.settings.configured(b"opcache.jit")) {
        (None, Some(setting)) => JitMode::from_setting(&setting),
        (mode, _) => Ok(mode.unwrap_or(JitMode::On(Mode::Tracing))),
    }
}

fn perform(vm: &mut Vm, options: &Options, jit: Option<&'static Tracer>) -> i32 {
    match options.action {
        Action::Help => print(USAGE.as_bytes()),
        Action::JitHelp => print(jit_options::usage().as_bytes()),
        Action::Modules => {
            let mut names: Vec<&str> = spoor_vm::builtin::all_extensions().collect();
            names.sort_by_key(|name| name.to_lowercase());
            print(format!("[PHP Modules]\n{}\n\n[Zend Modules]\n\n", names.join("\n")).as_bytes())
        }
        Action::Version => print(format!("{}\n", version()).as_bytes()),
        Action::Run if options.jit.bisects => bisect::bisect(options)
            .unwrap_or_else(|error| complain(format!("spoor: cannot bisect: {error}").as_bytes())),
        Action::Run => run(vm, &options.script, &options.arguments),
        Action::Shell => interact(vm, &options.script, &options.arguments, jit),
        Action::Lint => {
            let others: Vec<Script> = options.arguments.iter().cloned().map(Script::File).collect();
            iter::once(&options.script).chain(&others).map(|script| lint(vm, script)).max().unwrap_or(0)
        }
    }
}

fn version() -> String {
    format!("Spoor {} (PHP {})", env!("CARGO_PKG_VERSION"), spoor_vm::PHP_VERSION)
}

fn run(vm: &mut Vm, script: &Script, arguments: &[OsString]) -> i32 {
    let Ok(program) = load(script) else { return complain_of_input(script) };
    set_arguments(vm, script, arguments);
    vm.run_program(&program);
    vm.shut_down()
}

fn interact(vm: &mut Vm, script: &Script, arguments: &[OsString], jit: Option<&'static Tracer>) -> i32 {
    let prelude = (*script != Script::StandardInput).then(|| load(script)).transpose();
    let Ok(prelude) = prelude else { return complain_of_input(script) };
    set_arguments(vm, script, arguments);
    repl::run(vm, jit, prelude.as_ref());
    vm.shut_down()
}

fn set_arguments(vm: &mut Vm, script: &Script, arguments: &[OsString]) {
    let name = typed_name(script);
    let arguments = iter::once(name).chain(arguments.iter().map(|argument| argument.as_bytes()));
    let path = if let Script::File(_) = script { name.into() } else { Str::default() };
    vm.set_arguments(arguments.map(Value::from).collect(), path);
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
            Program { origin: Origin::File, name: real_path(path.as_ref()).into(), source: fs::read(path)? }
        }
        Script::StandardInput => {
            let mut source = Vec::new();
            io::stdin().read_to_end(&mut source)?;
            Program { origin: Origin::StandardInput, name: UNNAMED.into(), source }
        }
    })
}

/// A pipe has none, and keeps its name.
fn real_path(path: &Path) -> Vec<u8> {
    fs::canonicalize(path).unwrap_or_else(|_| path.into()).into_os_string().into_vec()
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
