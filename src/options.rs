//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::prelude::*;
use lexopt::{Error, Parser};

pub const USAGE: &str = "\
Usage: spoor [OPTIONS] [-f] FILE [ARGS]
       spoor [OPTIONS] -r CODE [--] [ARGS]
       spoor [OPTIONS] [-- ARGS]           Run the script on standard input

Options:
  -c PATH            Read settings from this php.ini, or from the one in this folder
  -d NAME[=VALUE]    Set an ini setting
  -f FILE            Run FILE
  -r CODE            Run CODE, which has no <?php tag
  -l                 Check the syntax of the files, and run nothing
  -m                 List the extensions
  -n                 Accepted as php accepts it; Spoor reads only the php.ini of -c
  -v, --version      Print the version
  -h, --help         Print this help
  --help-jit         Print the JIT's options
";

pub const JIT_USAGE: &str = "\
JIT options:
  --jit=MODE         tracing (the default), function or off
  --jit-hot=N        Compile a loop or function once it has run N times
  --jit-memory=MB    Keep compiled code within so many megabytes (128)
  --jit-stats        Print what the JIT did to standard error, on exit
  --jit-dump=STAGES  Print any of trace,ir,asm to standard error

Without --jit, the setting opcache.jit=tracing, function or disable chooses the mode.
";

#[derive(Debug, Default, PartialEq)]
pub struct Options {
    pub action: Action,
    pub script: Script,
    /// For the script; with `Action::Lint`, more files.
    pub arguments: Vec<OsString>,
    /// As `NAME=VALUE` or `NAME`.
    pub settings: Vec<OsString>,
    pub configuration: Option<PathBuf>,
    pub jit: JitOptions,
}

#[derive(Debug, Default, PartialEq)]
pub enum Action {
    #[default]
    Run,
    Lint,
    Version,
    Modules,
    Help,
    JitHelp,
}

#[derive(Debug, Default, PartialEq)]
pub enum Script {
    #[default]
    StandardInput,
    File(OsString),
    Code(OsString),
}

#[derive(Debug, Default, PartialEq)]
pub struct JitOptions {
    pub mode: Option<JitMode>,
    pub hot_threshold: Option<u32>,
    pub code_megabytes: Option<u32>,
    pub stats: bool,
    pub dumps: Vec<Stage>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JitMode {
    Off,
    Tracing,
    Function,
}

impl JitMode {
    /// From the value of `opcache.jit`. In its four-digit form, the third digit is 5 for tracing.
    pub fn from_setting(value: &[u8]) -> Result<JitMode, String> {
        match &value.to_ascii_lowercase()[..] {
            b"" | b"0" | b"off" | b"disable" => Ok(JitMode::Off),
            b"1" | b"on" | b"tracing" | [b'0' | b'1', b'0'..=b'2', b'5', b'1'..=b'5'] => Ok(JitMode::Tracing),
            b"function" | [b'0' | b'1', b'0'..=b'2', b'0'..=b'3', b'1'..=b'5'] => Ok(JitMode::Function),
            _ => {
                Err(format!("opcache.jit={} is not supported: use tracing, function or disable", value.escape_ascii()))
            }
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Stage {
    Trace,
    Ir,
    Assembly,
}

impl Options {
    /// As with `php`, options end at `--` or at the first word that is none.
    pub fn parse(mut parser: Parser) -> Result<Options, Error> {
        let mut options = Options::default();
        while parser.try_raw_args().and_then(|mut rest| rest.next_if(|word| word == "--")).is_none()
            && let Some(argument) = parser.next()?
        {
            match argument {
                Short('c') | Long("php-ini") => options.configuration = Some(parser.value()?.into()),
                Short('m') | Long("modules") => options.action = Action::Modules,
                Long("help-jit") => options.action = Action::JitHelp,
                Short('d') | Long("define") => options.settings.push(parser.value()?),
                Short('f') | Long("file") => options.choose(Script::File(parser.value()?))?,
                Short('r') | Long("run") => options.choose(Script::Code(parser.value()?))?,
                Short('l') | Long("syntax-check") => options.action = Action::Lint,
                Short('v') | Long("version") => options.action = Action::Version,
                Short('h' | '?') | Long("help") => options.action = Action::Help,
                Short('n' | 'q') | Long("no-php-ini") => {}
                Long("jit") => options.jit.mode = Some(parser.value()?.parse_with(parse_mode)?),
                Long("jit-hot") => options.jit.hot_threshold = Some(parser.value()?.parse_with(parse_threshold)?),
                Long("jit-memory") => {
                    options.jit.code_megabytes = Some(parser.value()?.parse::<std::num::NonZeroU32>()?.get())
                }
                Long("jit-stats") => options.jit.stats = true,
                Long("jit-dump") => options.jit.dumps = parser.value()?.parse_with(parse_stages)?,
                Value(word) => {
                    match options.script {
                        Script::StandardInput => options.script = Script::File(word),
                        _ => options.arguments.push(word),
                    }
                    break;
                }
                Long(name) if let Some(known) = nearest_option(name) => {
                    return Err(format!("{}. Did you mean '--{known}'?", Long(name).unexpected()).into());
                }
                _ => return Err(argument.unexpected()),
            }
        }
        options.arguments.extend(parser.raw_args()?);
        Ok(options)
    }

    fn choose(&mut self, script: Script) -> Result<(), Error> {
        match std::mem::replace(&mut self.script, script) {
            Script::StandardInput => Ok(()),
            _ => Err("give only one of -f and -r, once".into()),
        }
    }
}

/// Among those that the help lists.
fn nearest_option(name: &str) -> Option<&'static str> {
    let words = [USAGE, JIT_USAGE].into_iter().flat_map(|help| help.split([' ', '=', ',']));
    let scored = words.filter_map(|word| word.strip_prefix("--")).map(|known| (strsim::jaro(name, known), known));
    scored
        .filter(|&(likeness, _)| likeness > 0.75)
        .max_by(|left, right| left.0.total_cmp(&right.0))
        .map(|(_, known)| known)
}

fn parse_mode(text: &str) -> Result<JitMode, &'static str> {
    match text {
        "off" => Ok(JitMode::Off),
        "tracing" => Ok(JitMode::Tracing),
        "function" => Ok(JitMode::Function),
        _ => Err("--jit takes off, tracing or function"),
    }
}

fn parse_threshold(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|&threshold| threshold > 0).ok_or("--jit-hot takes a positive number")
}

fn parse_stages(text: &str) -> Result<Vec<Stage>, &'static str> {
    let parse_stage = |name| match name {
        "trace" => Ok(Stage::Trace),
        "ir" => Ok(Stage::Ir),
        "asm" => Ok(Stage::Assembly),
        _ => Err("--jit-dump takes any of trace, ir and asm, with commas between"),
    };
    text.split(',').map(parse_stage).collect()
}
