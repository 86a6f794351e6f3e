//! `include`, `require` and `eval`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use spoor_syntax::ast::IncludeKind;

use crate::{Bytes, Prototype, Result, Str, Table, Value, Vm, system};

/// Reads a URL for the named construct. Gives nothing, after a warning, if it cannot.
pub type UrlReader = fn(&mut Vm, url: &Str, construct: &str) -> Result<Option<Str>>;

#[derive(Default)]
pub struct Includes {
    files: Table<()>,
    /// Set by whatever provides stream wrappers.
    pub url_reader: Option<UrlReader>,
}

impl Includes {
    /// By real path, in order of first inclusion.
    pub fn files(&self) -> impl Iterator<Item = &Str> {
        self.files.keys()
    }

    pub(crate) fn note(&mut self, file: Str) {
        self.files.insert(file, ());
    }
}

impl Vm {
    /// Finds, compiles and runs code, with the variables of the innermost user frame.
    pub fn include(&mut self, kind: IncludeKind, operand: &Value) -> Result<Value> {
        self.unless_speculating()?;
        let operand = self.to_string(operand)?;
        let (construct, once, required) = match kind {
            IncludeKind::Include => ("include", false, false),
            IncludeKind::IncludeOnce => ("include_once", true, false),
            IncludeKind::Require => ("require", false, true),
            IncludeKind::RequireOnce => ("require_once", true, true),
            IncludeKind::Eval => {
                let (file, line) = self.location();
                let script =
                    self.compile(&operand, Str::message(format_args!("{file}({line}) : eval()'d code")), true)?;
                return self.run_included(script).map(Value::or_null);
            }
        };
        if operand.is_empty() {
            return throw!(self, ValueError, "Path must not be empty");
        }
        let file = self.resolve_include_path(&operand).unwrap_or_else(|| operand.clone());
        if once && self.includes.files.contains_key(&file) {
            return Ok(Value::TRUE);
        }
        if let Some(source) = self.read_source(&file, &operand, construct)? {
            self.includes.note(file.clone());
            let script = self.compile(&source, file, false)?;
            return self.run_included(script).map(|result| if result.is_undefined() { 1.into() } else { result });
        }
        let path = Bytes(operand.split(|&byte| byte == 0).next().unwrap_or_default());
        let searched = self.settings.get("include_path").unwrap_or_default();
        if required {
            return throw!(self, Error, "Failed opening required '{path}' (include_path='{searched}')");
        }
        warning!(self, "{construct}(): Failed opening '{path}' for inclusion (include_path='{searched}')")?;
        Ok(Value::FALSE)
    }

    fn run_included(&mut self, script: &'static Prototype) -> Result<Value> {
        let outcome = self.run_script(script);
        self.consider_unloading();
        outcome
    }

    /// The real path of what a name stands for: found on `include_path`, or else beside the running file.
    pub fn resolve_include_path(&self, name: &[u8]) -> Option<Str> {
        let path = as_path(name.strip_prefix(b"file://").unwrap_or(name));
        let real = |path: PathBuf| fs::canonicalize(path).ok().map(|real| Str::new(real.as_os_str().as_bytes()));
        if path.is_absolute() || name.starts_with(b"./") || name.starts_with(b"../") {
            return real(path.to_owned());
        }
        let (include_path, (running, _)) = (self.settings.get("include_path")?, self.location());
        let listed = include_path.split(|&byte| byte == b':').filter(|directory| !directory.is_empty()).map(as_path);
        listed.chain(as_path(&running).parent()).find_map(|directory| real(directory.join(path)))
    }

    fn read_source(&mut self, file: &Str, written: &Str, construct: &str) -> Result<Option<Vec<u8>>> {
        if file.contains(&0) {
            return Ok(None);
        }
        if let Some(read_url) = self.includes.url_reader.filter(|_| file.windows(3).any(|part| part == b"://")) {
            return Ok(read_url(self, file, construct)?.map(|source| source.to_vec()));
        }
        let error = match fs::read(as_path(file)) {
            Ok(source) => return Ok(Some(source)),
            Err(error) if error.kind() == io::ErrorKind::IsADirectory => io::Error::from_raw_os_error(libc::ENOENT),
            Err(error) => error,
        };
        warning!(self, "{construct}({written}): Failed to open stream: {}", system::describe(&error))?;
        Ok(None)
    }
}

fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}
