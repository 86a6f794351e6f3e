//! One run of a program, within limits.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

const LIMITS: [&str; 4] = ["-d", "memory_limit=16M", "-d", "max_execution_time=3"];
const MOST_OUTPUT: usize = 1 << 20;

pub struct Outcome {
    /// None after a signal.
    status: Option<i32>,
    output: Vec<u8>,
    errors: String,
}

/// The command's words are split at spaces.
pub fn run(command: &str, program: &Path) -> Outcome {
    let mut words = command.split_whitespace();
    let mut command = Command::new(words.next().expect("a command is not empty"));
    command.args(words).args(LIMITS).arg(program).env("SPOOR_CHECK_HEAP", "1");
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut output = Vec::new();
    child.stdout.take().unwrap().take(MOST_OUTPUT as u64).read_to_end(&mut output).unwrap();
    let end = child.wait_with_output().unwrap();
    Outcome { status: end.status.code(), output, errors: String::from_utf8_lossy(&end.stderr).into() }
}

impl Outcome {
    /// Whether the program is malformed, or has outgrown a limit.
    pub fn is_void(&self) -> bool {
        let says = |words: &&str| String::from_utf8_lossy(&self.output).contains(words);
        self.output.len() == MOST_OUTPUT
            || self.status == Some(255) && ["Parse error", "Allowed memory", "Maximum execution"].iter().any(says)
    }

    /// A panic, a signal and an unbalanced heap each end a run in some other way.
    pub fn is_sound(&self) -> bool {
        matches!(self.status, Some(0 | 255))
    }

    pub fn agrees_with(&self, expected: &Outcome) -> bool {
        self.is_sound() && self.status == expected.status && self.output == expected.output
    }

    pub fn ran_compiled_code(&self) -> bool {
        self.errors.lines().any(|line| line.starts_with("entries: ") && line != "entries: 0")
    }
}
