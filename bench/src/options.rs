//! The command line, and the scripts that it selects.

use std::ffi::{OsStr, OsString};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use lexopt::prelude::*;

use crate::Result;
use crate::engine::Jit;
use crate::mode::Mode;

pub const USAGE: &str = "\
Usage: spoor-bench [OPTIONS] [PATH [FILTER]]

Times Spoor beside PHP, and checks that they print the same.

  PATH             a script, or a folder of scripts (default: bench/bench.php)
  FILTER           for a folder, part of a script's name; for a script, its argument
  --argument TEXT  an argument for every script, such as a scale; may be repeated
  --spoor PATH     default: the spoor beside this program
  --php PATH       default: php
  --runs N         runs of each engine, of which the fastest counts (default: 3)
  --modes LIST     what to compare (default: best,off)
                     best      Spoor's default, with the faster of PHP's JITs on each script
                     off       the two interpreters
                     tracing   the two tracing JITs
                     function  the two function JITs
                     own       Spoor's default, with its own interpreter
  --json           print JSON in place of tables
  --chart FILE     also draw the speedups, as SVG
  --twins          time bench/native.php beside its twins in Rust, in place of PHP
";

pub struct Options {
    pub spoor: PathBuf,
    pub php: PathBuf,
    pub runs: u32,
    pub modes: Vec<Mode>,
    pub json: bool,
    pub chart: Option<PathBuf>,
    pub twins: bool,
    arguments: Vec<OsString>,
    path: Option<PathBuf>,
    filter: Option<String>,
}

pub struct Script {
    pub name: String,
    /// Its path, and then its own arguments.
    pub arguments: Vec<OsString>,
}

impl Options {
    /// `None` if the user asked for help.
    pub fn from_arguments() -> Result<Option<Self>> {
        let mut options = Self {
            spoor: std::env::current_exe()?.with_file_name("spoor"),
            php: "php".into(),
            runs: 3,
            modes: vec![Mode::Best, Mode::Alike(Jit::Off)],
            json: false,
            chart: None,
            twins: false,
            arguments: Vec::new(),
            path: None,
            filter: None,
        };
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Long("spoor") => options.spoor = parser.value()?.into(),
                Long("php") => options.php = parser.value()?.into(),
                Long("runs") => options.runs = parser.value()?.parse::<NonZeroU32>()?.get(),
                Long("modes") => {
                    options.modes = parser.value()?.string()?.split(',').map(Mode::named).collect::<Result<_>>()?
                }
                Long("argument") => options.arguments.push(parser.value()?),
                Long("json") => options.json = true,
                Long("chart") => options.chart = Some(parser.value()?.into()),
                Long("twins") => options.twins = true,
                Long("help") | Short('h') => return Ok(None),
                Value(path) if options.path.is_none() => options.path = Some(path.into()),
                Value(filter) if options.filter.is_none() => options.filter = Some(filter.string()?),
                _ => return Err(argument.unexpected().into()),
            }
        }
        Ok(Some(options))
    }

    pub fn scripts(&self) -> Result<Vec<Script>> {
        let path =
            self.path.as_deref().unwrap_or(Path::new(if self.twins { "bench/native.php" } else { "bench/bench.php" }));
        let in_context = |error| format!("{}: {error}", path.display());
        if !path.metadata().map_err(in_context)?.is_dir() {
            return Ok(vec![self.script(path, self.filter.as_deref())]);
        }
        let mut scripts = Vec::new();
        for entry in path.read_dir().map_err(in_context)? {
            let path = entry?.path();
            let script = self.script(&path, None);
            if path.extension() == Some(OsStr::new("php")) && script.name.contains(self.filter.as_deref().unwrap_or(""))
            {
                scripts.push(script);
            }
        }
        if scripts.is_empty() {
            return Err(format!("{}: no script matches", path.display()).into());
        }
        scripts.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(scripts)
    }

    fn script(&self, path: &Path, first_argument: Option<&str>) -> Script {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut arguments = vec![path.into()];
        arguments.extend(first_argument.map(OsString::from));
        arguments.extend_from_slice(&self.arguments);
        Script { name, arguments }
    }
}
