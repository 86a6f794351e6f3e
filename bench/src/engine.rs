//! Starts Spoor or PHP with a given JIT, and measures one run.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jit {
    Off,
    Tracing,
    Function,
}

impl Jit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Tracing => "tracing",
            Self::Function => "function",
        }
    }
}

pub struct Engine {
    pub name: String,
    program: PathBuf,
    options: Vec<String>,
}

pub struct Run {
    pub output: Vec<u8>,
    pub status: ExitStatus,
    pub seconds: f64,
    pub peak_bytes: u64,
}

impl Engine {
    /// Either engine with its defaults, and no `php.ini`.
    pub fn plain(name: &str, program: &Path) -> Self {
        Self { name: name.to_owned(), program: program.to_owned(), options: vec!["-n".to_owned()] }
    }

    pub fn spoor(program: &Path, jit: Jit) -> Self {
        let mut engine = Self::plain(&format!("Spoor ({})", jit.name()), program);
        engine.options.push(format!("--jit={}", jit.name()));
        engine
    }

    /// PHP at its fastest with this JIT, so with its bytecode optimizer on. PHP ignores settings that it cannot honour,
    /// which would flatter Spoor, so it is asked what it is really doing.
    pub fn php(program: &Path, jit: Jit) -> Result<Self> {
        let mut engine = Self::plain(&format!("PHP ({})", jit.name()), program);
        // Before PHP 8.5, OPcache is usually a library of its own.
        if !engine.says("extension_loaded('Zend OPcache')")? {
            engine.set("zend_extension=opcache");
        }
        engine.set("opcache.enable_cli=1");
        // Otherwise PHP does not optimize a file that was saved in the last two seconds.
        engine.set("opcache.file_update_protection=0");
        engine.set("opcache.jit_buffer_size=256M");
        let (value, is_in_effect) = match jit {
            Jit::Off => ("disable", "opcache_get_status(false)['opcache_enabled']"),
            Jit::Tracing | Jit::Function => (jit.name(), "opcache_get_status(false)['jit']['on']"),
        };
        let setting = format!("opcache.jit={value}");
        engine.set(&setting);
        if !engine.says(is_in_effect)? {
            return Err(format!("{} cannot run with OPcache and {setting}", program.display()).into());
        }
        Ok(engine)
    }

    fn set(&mut self, setting: &str) {
        self.options.extend(["-d".to_owned(), setting.to_owned()]);
    }

    fn says(&self, condition: &str) -> Result<bool> {
        Ok(self.run(&["-r".into(), format!("echo {condition} ? 'yes' : 'no';").into()])?.output == b"yes")
    }

    pub fn run(&self, arguments: &[OsString]) -> Result<Run> {
        let mut command = Command::new(&self.program);
        command.args(&self.options).args(arguments).stdin(Stdio::null()).stdout(Stdio::piped());
        let start = Instant::now();
        let mut child = command.spawn().map_err(|error| format!("cannot run {}: {error}", self.program.display()))?;
        let mut output = Vec::new();
        child.stdout.take().expect("the output is piped").read_to_end(&mut output)?;
        let end = child.wait4()?;
        Ok(Run { output, status: end.status, seconds: start.elapsed().as_secs_f64(), peak_bytes: end.rusage.maxrss })
    }
}
