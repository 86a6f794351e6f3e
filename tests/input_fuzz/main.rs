//! Damaged source, JSON and serialized data get an answer or an error: never a panic, a signal or a leak.
//!
//! `check.php` says what else must hold. `docs/testing.md` lists the variables that make a long run of this.

mod mutation;
#[path = "../random/mod.rs"]
mod random;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use mutation::mutant;
use random::Random;

const USUAL_SEEDS: Range<u64> = 0..if cfg!(debug_assertions) { 100 } else { 1000 };
const BATCH: usize = 100;
const CHECKER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/input_fuzz/check.php");

/// The output, or else what went wrong.
fn run(command: &str, arguments: &[&str], inputs: &[PathBuf]) -> Result<String, String> {
    let mut words = command.split_whitespace();
    let mut command = Command::new(words.next().expect("a command is not empty"));
    command.args(words).args(["-d", "max_execution_time=60"]).args(arguments).args(inputs);
    let output = command.env("SPOOR_CHECK_HEAP", "1").output().unwrap();
    let [text, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let is_refusal = arguments == ["-l"] && output.status.code() == Some(255);
    if output.status.success() || is_refusal { Ok(text) } else { Err(format!("{}: {text}{errors}", output.status)) }
}

fn fault(arguments: &[&str], inputs: &[PathBuf]) -> Option<String> {
    let spoor = env::var("SPOOR_FUZZ_COMMAND").unwrap_or(env!("CARGO_BIN_EXE_spoor").into());
    let actual = match run(&spoor, arguments, inputs) {
        Ok(output) => output,
        Err(failure) => return Some(failure),
    };
    let php = env::var("SPOOR_FUZZ_PHP").ok()?;
    let expected = run(&php, arguments, inputs).ok()?;
    let (ours, theirs) = actual.lines().zip(expected.lines()).find(|(ours, theirs)| ours != theirs)?;
    Some(format!("Spoor: {ours:.200}\n  PHP: {theirs:.200}"))
}

/// Runs `spoor` with these arguments on mutants of the samples, many at a time. Those that fail stay in their files.
fn fuzz(name: &str, arguments: &[&str], samples: &[Vec<u8>]) {
    let directory = PathBuf::from(env::var("SPOOR_FUZZ_DIRECTORY").unwrap_or(env!("CARGO_TARGET_TMPDIR").into()));
    let write = |seed: &u64| {
        let path = directory.join(format!("{name}-{seed}"));
        fs::write(&path, mutant(&mut Random(*seed), samples)).unwrap();
        path
    };
    let mut faults = Vec::new();
    for seeds in random::seeds(USUAL_SEEDS).collect::<Vec<_>>().chunks(BATCH) {
        let inputs: Vec<PathBuf> = seeds.iter().map(write).collect();
        let Some(of_batch) = fault(arguments, &inputs) else {
            inputs.iter().for_each(|input| fs::remove_file(input).unwrap());
            continue;
        };
        let before = faults.len();
        for input in inputs.chunks(1) {
            match fault(arguments, input) {
                Some(fault) => faults.push(format!("{}\n{fault}", input[0].display())),
                None => fs::remove_file(&input[0]).unwrap(),
            }
        }
        faults.extend((faults.len() == before).then(|| format!("{name}, only together from {}\n{of_batch}", seeds[0])));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn programs(directory: &Path) -> Vec<Vec<u8>> {
    let mut paths: Vec<PathBuf> = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read = |path: &PathBuf| match path.extension() {
        None if path.is_dir() => programs(path),
        Some(extension) if extension == "php" => vec![fs::read(path).unwrap()],
        _ => Vec::new(),
    };
    paths.iter().flat_map(read).collect()
}

fn sources() -> Vec<Vec<u8>> {
    programs(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/php"))
}

/// In these files, `␀` stands for a zero byte.
fn lines(text: &str) -> Vec<Vec<u8>> {
    text.lines().map(|line| line.replace('␀', "\0").into_bytes()).collect()
}

#[test]
fn lexer_and_parser() {
    fuzz("tokens", &[CHECKER, "tokens"], &sources());
}

#[test]
fn bytecode_compiler() {
    fuzz("source", &["-l"], &sources());
}

#[test]
fn json_decode() {
    fuzz("json", &[CHECKER, "json"], &lines(include_str!("json.txt")));
}

#[test]
fn unserialize() {
    fuzz("serialized", &[CHECKER, "serialized"], &lines(include_str!("serialized.txt")));
}
