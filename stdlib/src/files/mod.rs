//! [Files](https://www.php.net/manual/en/book.filesystem.php), streams, directories and other processes.
//!
//! Only reading is buffered. What a program writes goes straight to the system, so none is lost when it ends.

mod cache;
mod commands;
mod context;
pub mod csv;
mod device;
pub mod directory;
pub mod handles;
pub mod ini;
pub mod open;
mod operations;
mod options;
mod pattern;
mod process;
mod status;
pub mod stream;
pub mod whole;

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use spoor_vm::prelude::*;
use spoor_vm::system::describe;

constants! { DIRECTORY_SEPARATOR: str = "/", PATH_SEPARATOR: str = ":" }

pub fn as_path(name: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(name.strip_prefix(b"file://").unwrap_or(name)))
}

fn path_text(path: impl AsRef<OsStr>) -> Str {
    Str::new(path.as_ref().as_bytes())
}

/// The path that the argument with this number names.
pub fn path_argument<'a>(vm: &mut Vm, number: usize, name: &'a [u8]) -> Result<&'a Path> {
    if name.contains(&0) {
        return argument_error!(vm, ValueError, number, "must not contain any null bytes");
    }
    Ok(as_path(name))
}

/// Turns a failure into a warning, which shows `subject` between the parentheses after the builtin's name.
fn or_warn<T>(vm: &mut Vm, subject: &[u8], prefix: &str, outcome: io::Result<T>) -> Result<Option<T>> {
    if let Err(error) = &outcome {
        warning!(vm, "{}({}): {prefix}{}", vm.builtin_name(), Bytes(subject), describe(error))?;
    }
    Ok(outcome.ok())
}

/// Reports on an attempt to change the file system.
fn succeeds(vm: &mut Vm, subject: &[u8], outcome: io::Result<()>) -> Result<bool> {
    cache::forget();
    Ok(or_warn(vm, subject, "", outcome)?.is_some())
}
