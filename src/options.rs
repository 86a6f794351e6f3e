//! The command line.

use std::ffi::OsString;

use lexopt::prelude::*;
use lexopt::{Error, Parser};

pub const USAGE: &str = "\
Usage: spoor [OPTIONS] [-f] FILE [ARGS]
       spoor [OPTIONS] -r CODE [--] [ARGS]
       spoor [OPTIONS] [-- ARGS]           Run the script on standard input

Options:
  -d NAME[=VALUE]    Set an ini setting
  -f FILE            Run FILE
  -r CODE            Run CODE, which has no <?php tag
  -l                 Check the syntax of the files, and run nothing
  -n                 Accepted as php accepts it; Spoor reads no php.ini
  -v, --version      Print the version
  -h, --help         Print this help

JIT options:
  --jit=MODE         tracing (the default) or off
  --jit-hot=N        Compile a loop or function once it has run N times
  --jit-stats        Print what the JIT did to standard error, on exit
  --jit-dump=STAGES  Print any of trace,ir,asm to standard error
";

#[derive(Debug, Default, PartialEq)]
pub struct Options {
    pub action: Action,
    pub script: Script,
    /// For the script; with `Action::Lint`, more files.
    pub arguments: Vec<OsString>,
    /// As `NAME=VALUE` or `NAME`.
    pub settings: Vec<OsString>,
    pub jit: JitOptions,
}

#[derive(Debug, Default, PartialEq)]
pub enum Action {
    #[default]
    Run,
    Lint,
    Version,
    Help,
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
    pub mode: JitMode,
    pub hot_threshold: Option<u32>,
    pub stats: bool,
    pub dumps: Vec<Stage>,
}

#[derive(Debug, Default, PartialEq)]
pub enum JitMode {
    Off,
    #[default]
    Tracing,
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
                Short('d') | Long("define") => options.settings.push(parser.value()?),
                Short('f') | Long("file") => options.choose(Script::File(parser.value()?))?,
                Short('r') | Long("run") => options.choose(Script::Code(parser.value()?))?,
                Short('l') | Long("syntax-check") => options.action = Action::Lint,
                Short('v') | Long("version") => options.action = Action::Version,
                Short('h' | '?') | Long("help") => options.action = Action::Help,
                Short('n' | 'q') | Long("no-php-ini") => {}
                Long("jit") => options.jit.mode = parser.value()?.parse_with(parse_mode)?,
                Long("jit-hot") => options.jit.hot_threshold = Some(parser.value()?.parse_with(parse_threshold)?),
                Long("jit-stats") => options.jit.stats = true,
                Long("jit-dump") => options.jit.dumps = parser.value()?.parse_with(parse_stages)?,
                Value(word) => {
                    match options.script {
                        Script::StandardInput => options.script = Script::File(word),
                        _ => options.arguments.push(word),
                    }
                    break;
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

fn parse_mode(text: &str) -> Result<JitMode, &'static str> {
    match text {
        "off" => Ok(JitMode::Off),
        "tracing" => Ok(JitMode::Tracing),
        _ => Err("--jit takes off or tracing"),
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
