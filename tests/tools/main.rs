//! The switches that show what the JIT does, and that narrow down its faults.

mod bisect;
mod debuggers;
mod dumps;
mod profile;
mod report;
mod switches;

use std::path::Path;
use std::process::{Command, Output, Stdio};

const SPOOR: &str = env!("CARGO_BIN_EXE_spoor");
const SUM_OF_SQUARES: &str = "332833500\n";

/// In the folder of this test's programs.
fn command(program: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tools")).stdin(Stdio::null());
    command
}

/// Standard output and standard error.
#[track_caller]
fn succeed(command: &mut Command) -> (String, String) {
    let Output { status, stdout, stderr } = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [output, errors] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(status.success(), "{command:?}: {status}\n{output}\n{errors}");
    (output, errors)
}

#[track_caller]
fn spoor(arguments: &[&str]) -> (String, String) {
    succeed(&mut command(SPOOR, arguments))
}

#[track_caller]
fn expect_match(text: &str, pattern: &str) {
    assert!(regex::Regex::new(&format!("(?m){pattern}")).unwrap().is_match(text), "no `{pattern}` in\n{text}");
}

/// One of the figures of `--jit-stats`.
#[track_caller]
fn figure(statistics: &str, label: &str) -> u64 {
    statistics.lines().find_map(|line| line.strip_prefix(label)?.strip_prefix(": ")).unwrap().parse().unwrap()
}

/// Those of `tests/jit`, without their endings.
fn jit_programs() -> Vec<String> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/jit").read_dir().unwrap();
    let paths = entries.map(|entry| entry.unwrap().path().to_str().unwrap().to_owned());
    paths.filter_map(|path| path.strip_suffix(".out").map(String::from)).collect()
}
