//! The lines of PHP files, read again from disk.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use foldhash::HashMap;
use spoor_vm::Function;

const LONGEST_LINE: usize = 120;

#[derive(Default)]
pub struct Sources(HashMap<Vec<u8>, Vec<String>>);

impl Sources {
    /// Trimmed and fit for a terminal. It is empty for code that has no file.
    pub fn line(&mut self, function: &Function, line: u32) -> String {
        let lines = self.0.entry(function.prototype.file.to_vec()).or_insert_with_key(|name| {
            let path = Some(Path::new(OsStr::from_bytes(name))).filter(|path| path.is_absolute() && path.is_file());
            let bytes = path.and_then(|path| fs::read(path).ok()).unwrap_or_default();
            String::from_utf8_lossy(&bytes).replace("\r\n", "\n").split(['\n', '\r']).map(String::from).collect()
        });
        let text = lines.get((line as usize).wrapping_sub(1)).map_or("", |text| text.trim());
        printable(text).chars().take(LONGEST_LINE).collect()
    }
}

/// With a space for each control character.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
