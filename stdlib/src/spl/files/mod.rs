//! [Files and directories as objects](https://www.php.net/manual/en/spl.files.php).
//!
//! The classes are written in PHP, on the file functions. Their hidden properties start with `spl`, to keep clear of a
//! subclass's own.

use spoor_vm::prelude::*;
use spoor_vm::system::describe;

use crate::files::csv::Dialect;
use crate::files::directory::Listing;
use crate::files::open::{register, try_open};
use crate::files::stream::Stream;
use crate::files::{as_path, path_argument};

classes!("info.php": "SplFileInfo");
classes!("object.php": "SplFileObject", "SplTempFileObject");
classes!("directories.php": "DirectoryIterator", "FilesystemIterator", "RecursiveDirectoryIterator", "GlobIterator");

#[builtin(name = "SplFileObject::openStream", returns = "")]
fn open_stream(vm: &mut Vm, filename: &Str, mode: &[u8], use_include_path: bool, caller: &Str) -> Result<Resource> {
    if as_path(filename).is_dir() {
        return throw!(vm, LogicException, "Cannot use SplFileObject with directories");
    }
    if filename.contains(&0) {
        return throw!(vm, ValueError, "{caller}(): Argument #1 ($filename) must not contain any null bytes");
    }
    match try_open(vm, filename, mode, use_include_path)? {
        Ok(stream) => Ok(register(vm, stream)),
        Err(error) => throw!(vm, RuntimeException, "{caller}({filename}): Failed to open stream: {}", describe(&error)),
    }
}

#[builtin(name = "SplFileObject::parseRecord")]
fn parse_record(
    vm: &mut Vm,
    stream: &Resource,
    line: &Str,
    separator: &[u8],
    enclosure: &[u8],
    escape: &[u8],
) -> Result<Array> {
    let stream = Stream::argument(vm, 1, stream)?;
    Dialect::from_arguments(vm, 3, separator, enclosure, Some(escape))?.parse(vm, line.clone(), Some(&stream))
}

#[builtin(name = "DirectoryIterator::readNames")]
fn read_names(vm: &mut Vm, directory: &Str, caller: &Str) -> Result<Array> {
    match Listing::open(path_argument(vm, 1, directory)?) {
        Ok(listing) => Ok(listing.names.map(Value::from).collect()),
        Err(error) => {
            let reason = describe(&error);
            throw!(vm, UnexpectedValueException, "{caller}({directory}): Failed to open directory: {reason}")
        }
    }
}
