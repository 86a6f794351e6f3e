//! Runs each `tests/php/**/NAME.php` that has a `NAME.out`, in every JIT mode, and expects that output.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{fs, io};

use libtest_mimic::{Arguments, Failed, Trial};

const MODES: [(&str, &[&str]); 4] = [
    ("interpreted", &["--jit=off"]),
    ("default", &[]),
    ("eager", &["--jit-hot=1", "--jit-verify"]),
    ("function", &["--jit=function", "--jit-hot=2"]),
];

fn main() -> io::Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/php");
    let mut trials = Vec::new();
    for expectation in expectations(&root)? {
        let name = expectation.strip_prefix(&root).unwrap_or(&expectation).with_extension("");
        for (mode, options) in MODES {
            let expectation = expectation.clone();
            trials.push(Trial::test(format!("{}::{mode}", name.display()), move || check(&expectation, options)));
        }
    }
    trials.sort_by(|first, second| first.name().cmp(second.name()));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn expectations(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(directory)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(expectations(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "out") {
            found.push(path);
        }
    }
    Ok(found)
}

fn check(expectation: &Path, options: &[&str]) -> Result<(), Failed> {
    let output = Command::new(env!("CARGO_BIN_EXE_spoor"))
        .args(options)
        .arg(expectation.with_extension("php"))
        .current_dir(expectation.parent().ok_or("a test lies in a directory")?)
        .env("SPOOR_CHECK_HEAP", "1")
        .stdin(Stdio::null())
        .output()?;
    if output.status.code().is_none() || !output.stderr.is_empty() {
        return Err(format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr)).into());
    }
    let expected = fs::read(expectation)?;
    if output.stdout == expected {
        return Ok(());
    }
    let [expected, actual] =
        [&expected, &output.stdout].map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let line = expected.iter().zip(&actual).take_while(|(expected, actual)| expected == actual).count();
    let [expected, actual] = [expected, actual]
        .map(|lines| lines.get(line).map_or("the end".to_owned(), |text| text.escape_ascii().to_string()));
    Err(format!("line {}\nexpected: {expected}\n  actual: {actual}", line + 1).into())
}
