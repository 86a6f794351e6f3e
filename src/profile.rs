//! The file that `--profile` writes.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use spoor_jit::Profiler;

#[derive(Clone)]
pub struct ProfilePath {
    path: String,
    is_graph: bool,
}

impl ProfilePath {
    /// Any other ending is refused, or `--profile script.php` would overwrite the script.
    pub fn parse(path: &str) -> Result<ProfilePath, String> {
        match path.rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).as_deref() {
            Some(ending @ ("svg" | "folded")) => Ok(ProfilePath { path: path.into(), is_graph: ending == "svg" }),
            _ => Err("expected a name that ends in .svg, or in .folded for folded stacks".into()),
        }
    }

    /// Before the script runs, which may take long and may change the directory.
    pub fn create(&self) -> Result<ProfileFile<'_>, String> {
        Ok(ProfileFile { file: File::create(&self.path).map_err(|error| self.complaint(&error))?, path: self })
    }

    fn complaint(&self, error: &io::Error) -> String {
        format!("cannot write the profile to {}: {}", self.path, spoor_vm::system::describe(error))
    }
}

pub struct ProfileFile<'a> {
    file: File,
    path: &'a ProfilePath,
}

impl ProfileFile<'_> {
    pub fn write(self, profiler: &Profiler, title: &str) -> Result<(), String> {
        let mut output = BufWriter::new(self.file);
        let outcome = match self.path.is_graph {
            true => profiler.write_flame_graph(title, &mut output),
            false => profiler.write_folded_stacks(&mut output),
        };
        outcome.and_then(|()| output.flush()).map_err(|error| self.path.complaint(&error))
    }
}
