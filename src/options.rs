//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::prelude::*;
use lexopt::{Error, Parser};

use crate::jit_options::{self, JitOptions, Switch};

pub const USAGE: &str = "\
Usage: spoor [OPTIONS] [-f] FILE [ARGS]
       spoor [OPTIONS] -r CODE [--] [ARGS]
       spoor [OPTIONS] [-- ARGS]           Run standard input, or the shell on a terminal

Options:
  -a                 Start the interactive shell, after running any FILE or CODE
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

#[derive(Default)]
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
    Shell,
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

impl Options {
    /// As with `php`, options end at `--` or at the first word that is none.
    pub fn parse(mut parser: Parser) -> Result<Options, Error> {
        let mut options = Options { jit: JitOptions::from_environment()?, ..Options::default() };
        while parser.try_raw_args().and_then(|mut rest| rest.next_if(|word| word == "--")).is_none()
            && let Some(argument) = parser.next()?
        {
            match argument {
                Short('c') | Long("php-ini") => options.configuration = Some(parser.value()?.into()),
                Short('a') | Long("interactive") => options.action = Action::Shell,
                Short('m') | Long("modules") => options.action = Action::Modules,
                Long("help-jit") => options.action = Action::JitHelp,
                Short('d') | Long("define") => options.settings.push(parser.value()?),
                Short('f') | Long("file") => options.choose(Script::File(parser.value()?))?,
                Short('r') | Long("run") => options.choose(Script::Code(parser.value()?))?,
                Short('l') | Long("syntax-check") => options.action = Action::Lint,
                Short('v') | Long("version") => options.action = Action::Version,
                Short('h' | '?') | Long("help") => options.action = Action::Help,
                Short('n' | 'q') | Long("no-php-ini") => {}

                Value(word) => {
                    match options.script {
                        Script::StandardInput => options.script = Script::File(word),
                        _ => options.arguments.push(word),
                    }
                    break;
                }
                Long(name) => match Switch::named(name).ok_or_else(|| nearest_option(name)) {
                    Ok(switch) => switch.read(&mut parser, &mut options.jit)?,
                    Err(Some(known)) => {
                        return Err(format!("{}. Did you mean '--{known}'?", Long(name).unexpected()).into());
                    }
                    Err(None) => return Err(argument.unexpected()),
                },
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
    let general = USAGE.split([' ', '=', ',']).filter_map(|word| word.strip_prefix("--"));
    nearest(name, general.chain(jit_options::names()))
}

/// What was probably meant by a mistyped word.
pub fn nearest(word: &str, known: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    known
        .map(|known| (strsim::jaro(word, known), known))
        .filter(|&(likeness, _)| likeness > 0.75)
        .max_by(|left, right| left.0.total_cmp(&right.0))
        .map(|(_, known)| known)
}
