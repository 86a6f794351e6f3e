//! The JIT's switches. One table gives their help, their parsing and their environment variables.

use std::env;
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;

use lexopt::prelude::*;
use lexopt::{Error, Parser};
use spoor_jit::{Mode, Pass, Settings, Stage};

use crate::profile::ProfilePath;

#[derive(Default)]
pub struct JitOptions {
    pub mode: Option<JitMode>,
    pub stats: bool,
    pub bisects: bool,
    pub profile: Option<ProfilePath>,
    /// The switches of the command line, each as one word.
    pub typed: Vec<String>,
    pub settings: Settings,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JitMode {
    Off,
    On(Mode),
}

impl JitMode {
    pub fn unless_off(self) -> Option<Mode> {
        if let JitMode::On(mode) = self { Some(mode) } else { None }
    }

    /// From the value of `opcache.jit`. In its four-digit form, the third digit is 5 for tracing.
    pub fn from_setting(value: &[u8]) -> Result<JitMode, String> {
        match &value.to_ascii_lowercase()[..] {
            b"" | b"0" | b"off" | b"disable" => Ok(JitMode::Off),
            b"1" | b"on" | b"tracing" | [b'0' | b'1', b'0'..=b'2', b'5', b'1'..=b'5'] => Ok(JitMode::On(Mode::Tracing)),
            b"function" | [b'0' | b'1', b'0'..=b'2', b'0'..=b'3', b'1'..=b'5'] => Ok(JitMode::On(Mode::Function)),
            _ => {
                Err(format!("opcache.jit={} is not supported: use tracing, function or disable", value.escape_ascii()))
            }
        }
    }
}

pub struct Switch {
    name: &'static str,
    takes: Takes,
    help: &'static str,
}

enum Takes {
    Nothing(fn(&mut JitOptions) -> &mut bool),
    /// With what the help calls it.
    Text(&'static str, fn(&mut JitOptions, &str) -> Result<(), String>),
}

const FOR_USERS: &[Switch] = &[
    Switch {
        name: "jit",
        takes: Takes::Text("MODE", |options, text| parse_mode(text).map(|mode| options.mode = Some(mode))),
        help: "tracing (the default), function or off",
    },
    Switch {
        name: "jit-hot",
        takes: Takes::Text("N", |options, text| parse_count(text).map(|runs| options.settings.threshold = Some(runs))),
        help: "Compile a loop or function once it has run N times",
    },
    Switch {
        name: "jit-memory",
        takes: Takes::Text("MB", |options, text| {
            parse_count(text).map(|size| options.settings.code_megabytes = Some(size))
        }),
        help: "Keep compiled code within so many megabytes (64)",
    },
    Switch {
        name: "jit-report",
        takes: Takes::Nothing(|options| &mut options.settings.reports),
        help: "Say what was compiled and what slowed it down, on exit",
    },
    Switch {
        name: "profile",
        takes: Takes::Text("FILE.svg", |options, text| {
            ProfilePath::parse(text).map(|path| options.profile = Some(path))
        }),
        help: "Write a flame graph; or to FILE.folded, folded stacks",
    },
    Switch {
        name: "jit-stats",
        takes: Takes::Nothing(|options| &mut options.stats),
        help: "Count what the JIT did, on exit",
    },
];

const FOR_HACKERS: &[Switch] = &[
    Switch {
        name: "jit-dump",
        takes: Takes::Text("WHAT[:PATTERN]", |options, text| {
            text.parse().map(|dump| options.settings.dumps.push(dump))
        }),
        help: "Print these stages of each compilation",
    },
    Switch {
        name: "jit-only",
        takes: Takes::Text("PATTERN", |options, text| text.parse().map(|only| options.settings.only = Some(only))),
        help: "Compile only these functions, and what they inline",
    },
    Switch {
        name: "jit-skip",
        takes: Takes::Text("PATTERN", |options, text| text.parse().map(|skip| options.settings.skip = skip)),
        help: "Neither compile nor inline these functions",
    },
    Switch {
        name: "jit-range",
        takes: Takes::Text("0-10,34", |options, text| text.parse().map(|range| options.settings.range = Some(range))),
        help: "Compile only the regions with these numbers",
    },
    Switch {
        name: "jit-no",
        takes: Takes::Text("PASS,...", |options, text| Pass::parse_list(text).map(|no| options.settings.no.extend(no))),
        help: "Switch off these optimizations",
    },
    Switch {
        name: "jit-bisect",
        takes: Takes::Nothing(|options| &mut options.bisects),
        help: "Find the region and the pass that change a script's output",
    },
    Switch {
        name: "jit-verify",
        takes: Takes::Nothing(|options| &mut options.settings.verifies),
        help: "Check each graph and each allocation of registers",
    },
    Switch {
        name: "jit-stress",
        takes: Takes::Text("SEED", |options, text| parse_seed(text).map(|seed| options.settings.stress = Some(seed))),
        help: "Take exits and drop compiled code at random",
    },
    Switch {
        name: "jit-gdb",
        takes: Takes::Nothing(|options| &mut options.settings.tells_gdb),
        help: "Tell GDB of compiled code",
    },
    Switch {
        name: "jit-perf",
        takes: Takes::Nothing(|options| &mut options.settings.tells_perf),
        help: "Tell perf of compiled code",
    },
    Switch {
        name: "jit-framed",
        takes: Takes::Nothing(|options| &mut options.settings.keeps_frame_pointer),
        help: "Keep the frame pointer",
    },
    Switch {
        name: "jit-halt",
        takes: Takes::Text("PATTERN", |options, text| text.parse().map(|halt| options.settings.halt = halt)),
        help: "Trap at the first instruction of these functions' code",
    },
    Switch {
        name: "jit-break",
        takes: Takes::Text("PATTERN", |options, text| text.parse().map(|stop| options.settings.break_before = stop)),
        help: "Trap in the compiler before it starts on these functions",
    },
];

fn switches() -> impl Iterator<Item = &'static Switch> {
    FOR_USERS.iter().chain(FOR_HACKERS)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    switches().map(|switch| switch.name)
}

pub fn usage() -> String {
    let mut text = String::new();
    for (title, switches) in [("JIT options", FOR_USERS), ("For work on the engine", FOR_HACKERS)] {
        _ = writeln!(text, "{title}:");
        for Switch { name, takes, help } in switches {
            let form = if let Takes::Text(value, _) = takes { format!("{name}={value}") } else { name.to_string() };
            _ = writeln!(text, "  --{form:<24} {help}");
        }
        text.push('\n');
    }
    let list = |names: Vec<&str>| names.chunks(8).map(|line| line.join(" ")).collect::<Vec<_>>().join("\n          ");
    _ = write!(
        text,
        "\
PATTERN   a list of [Namespace\\][Class::]name[(parameter count)], with * for any text
WHAT      {}
PASS      {}

All that the switches print goes to standard error. SPOOR_JIT_HOT=5 in the environment is --jit-hot=5,
SPOOR_JIT_STATS=1 is --jit-stats, and so on.
Without --jit, the setting opcache.jit chooses the mode.
",
        list(Stage::all().map(Into::into).collect()),
        list(Pass::all().map(Into::into).collect()),
    );
    text
}

impl Switch {
    pub fn named(name: &str) -> Option<&'static Switch> {
        switches().find(|switch| switch.name == name)
    }

    /// Follows its name on the command line.
    pub fn read(&self, parser: &mut Parser, options: &mut JitOptions) -> Result<(), Error> {
        let text = if let Takes::Nothing(_) = self.takes { None } else { Some(parser.value()?.string()?) };
        let word = text.iter().fold(format!("--{}", self.name), |name, text| format!("{name}={text}"));
        self.set(options, text.as_deref().unwrap_or("1")).map_err(|problem| format!("{word}: {problem}"))?;
        options.typed.push(word);
        Ok(())
    }

    fn set(&self, options: &mut JitOptions, text: &str) -> Result<(), String> {
        match (&self.takes, text) {
            (Takes::Text(_, set), _) => return set(options, text),
            (Takes::Nothing(flag), "0" | "1") => *flag(options) = text == "1",
            (Takes::Nothing(_), _) => return Err("expected 0 or 1".into()),
        }
        Ok(())
    }
}

impl JitOptions {
    /// A variable that is empty counts as unset.
    pub fn from_environment() -> Result<JitOptions, Error> {
        let mut options = JitOptions::default();
        for (variable, value) in env::vars_os().filter(|(variable, _)| variable.as_bytes().starts_with(b"SPOOR_JIT")) {
            let (variable, text) = (variable.string()?, value.string()?);
            let name = variable["SPOOR_".len()..].to_lowercase().replace('_', "-");
            if let Some(switch) = Switch::named(&name).filter(|_| !text.is_empty()) {
                switch.set(&mut options, &text).map_err(|problem| format!("{variable}={text}: {problem}"))?;
            }
        }
        Ok(options)
    }
}

pub fn parse_mode(text: &str) -> Result<JitMode, String> {
    match text {
        "off" => Ok(JitMode::Off),
        "tracing" => Ok(JitMode::On(Mode::Tracing)),
        "function" => Ok(JitMode::On(Mode::Function)),
        _ => Err("expected off, tracing or function".into()),
    }
}

fn parse_count(text: &str) -> Result<u32, String> {
    text.parse().ok().filter(|&count| count > 0).ok_or_else(|| "expected a positive number".into())
}

fn parse_seed(text: &str) -> Result<u64, String> {
    text.parse().map_err(|_| "expected a number".into())
}
