//! Random programs must do the same with the JIT as without. One that does not is shrunk, and left in a file.
//!
//! `SPOOR_FUZZ_SEEDS=1000..5000 cargo test --test jit_fuzz` tries other seeds.

mod generator;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use generator::Generator;

const USUAL_SEEDS: Range<u64> = 0..12;
const EAGER_MODES: [&str; 3] = ["--jit-hot=1", "--jit-hot=2", "--jit-hot=5"];
const PRELUDE: &str = include_str!("prelude.php");

fn seeds() -> Range<u64> {
    let Ok(range) = env::var("SPOOR_FUZZ_SEEDS") else { return USUAL_SEEDS };
    let bounds = range.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    bounds.expect("SPOOR_FUZZ_SEEDS is a range such as 100..200")
}

/// A program in a file of its own.
struct Case(PathBuf);

impl Case {
    fn write(&self, lines: &[&str]) {
        fs::write(&self.0, format!("{PRELUDE}{}\n", lines.join("\n"))).unwrap();
    }

    fn run(&self, options: &[&str]) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spoor"));
        command.args(["-d", "memory_limit=16M", "-d", "max_execution_time=5"]).args(options).arg(&self.0);
        command.output().unwrap()
    }

    /// What the interpreter does, unless the program is malformed or outgrows a limit: the tiers may differ in those.
    fn expectation(&self) -> Option<Output> {
        let output = self.run(&["--jit=off"]);
        let text = String::from_utf8_lossy(&output.stdout);
        let is_void = ["Parse error", "Allowed memory", "Maximum execution"].iter().any(|words| text.contains(words));
        (!is_void).then_some(output)
    }

    /// Takes out blocks and lines for as long as the mode still makes a difference.
    fn shrink(&self, mut lines: Vec<&str>, mode: &str) {
        let differs = |lines: &[&str]| {
            self.write(lines);
            self.expectation().is_some_and(|expected| self.run(&[mode]) != expected)
        };
        let mut size = usize::MAX;
        while lines.len() < std::mem::replace(&mut size, lines.len()) {
            let mut start = 0;
            while start < lines.len() {
                match reductions(&lines, start).into_iter().find(|shorter| differs(shorter)) {
                    Some(shorter) => lines = shorter,
                    None => start += 1,
                }
            }
        }
        self.write(&lines);
    }
}

/// The program without the line or block at `start`, and with only the inside of that block.
fn reductions<'a>(lines: &[&'a str], start: usize) -> Vec<Vec<&'a str>> {
    let mut open = 0;
    let is_balanced = |line: &&str| {
        open += line.matches('{').count() as isize - line.matches('}').count() as isize;
        open <= 0
    };
    let Some(length) = lines[start..].iter().position(is_balanced).filter(|_| !lines[start].starts_with('}')) else {
        return Vec::new();
    };
    let (before, after) = (&lines[..start], &lines[start + length + 1..]);
    let inside = (length > 1).then(|| [before, &lines[start + 1..start + length], after].concat());
    std::iter::once([before, after].concat()).chain(inside).collect()
}

#[test]
fn random_programs_do_the_same_in_every_mode() {
    let (mut faults, mut compiled) = (Vec::new(), 0);
    for seed in seeds() {
        let case = Case(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{seed}.php")));
        let program = Generator::program(seed);
        let lines: Vec<&str> = program.lines().collect();
        case.write(&lines);
        if let Some(expected) = case.expectation() {
            if let Some(mode) = EAGER_MODES.into_iter().find(|mode| case.run(&[mode]) != expected) {
                case.shrink(lines, mode);
                let fault = format!("spoor {mode} {}", case.0.display());
                eprintln!("{fault}");
                faults.push(fault);
                continue;
            }
            let statistics = String::from_utf8(case.run(&["--jit-hot=5", "--jit-stats"]).stderr).unwrap();
            compiled +=
                usize::from(statistics.lines().any(|line| line.starts_with("entries: ") && line != "entries: 0"));
        }
        fs::remove_file(&case.0).unwrap();
    }
    assert!(faults.is_empty(), "these differ from --jit=off:\n{}", faults.join("\n"));
    assert!(compiled * 10 >= seeds().count() * 9, "only {compiled} programs ran compiled code");
}
