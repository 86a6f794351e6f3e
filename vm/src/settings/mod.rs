//! The ini settings.

mod quantity;
mod syntax;
mod table;

pub use quantity::parse_quantity;
pub use table::{DEFINITIONS, Definition};

use crate::heap::HEAP;
use crate::memo::Memo;
use crate::operations::{SHORTEST, string_to_int};
use crate::{Level, Result, Str, Table, Vm};

pub struct Settings {
    // The settings that the engine reads often, in parsed form.
    pub precision: i32,
    pub serialize_precision: i32,
    pub backtrack_limit: u32,
    pub recursion_limit: u32,
    /// `zend.assertions`: negative if assertions are not even compiled, zero if they are skipped.
    pub assertions: i64,
    pub exception_ignore_args: bool,
    pub unserialize_max_depth: i64,

    /// From the command line and its configuration file, whether or not they are settings.
    configured: Table<Str>,
    /// By the program.
    changed: Table<Str>,
    /// Forgotten at every change.
    shown: Memo<Option<Str>>,
}

impl Settings {
    pub(crate) fn new() -> Settings {
        HEAP.set_limit(2 << 30);
        Settings {
            precision: 14,
            serialize_precision: SHORTEST,
            backtrack_limit: 1_000_000,
            recursion_limit: 100_000,
            assertions: 1,
            exception_ignore_args: false,
            unserialize_max_depth: 4096,
            configured: Table::default(),
            changed: Table::default(),
            shown: Memo::default(),
        }
    }

    /// Nothing if it has no value, or does not exist.
    pub fn get(&self, name: &str) -> Option<Str> {
        self.changed.get(name.as_bytes()).cloned().or_else(|| self.initial(name))
    }

    /// As `ini_get`: empty if it has no value.
    #[inline]
    pub fn shown(&mut self, name: &Str) -> Option<Str> {
        self.shown.recall(name, 0).unwrap_or_else(|| {
            let value = Definition::find(name).map(|definition| self.get(definition.name).unwrap_or_default());
            self.shown.learn(name, 0, value)
        })
    }

    /// The value that the program started with.
    pub fn initial(&self, name: &str) -> Option<Str> {
        self.configured(name.as_bytes()).or_else(|| Definition::find(name.as_bytes())?.default.map(Str::from))
    }

    pub fn configured(&self, name: &[u8]) -> Option<Str> {
        self.configured.get(name).cloned()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| parse_flag(&value))
    }

    pub fn int(&self, name: &str) -> i64 {
        self.get(name).map_or(0, |value| parse_quantity(&value).0)
    }
}

pub fn parse_flag(value: &[u8]) -> bool {
    [&b"on"[..], b"yes", b"true"].iter().any(|word| value.eq_ignore_ascii_case(word)) || string_to_int(value) != 0
}

impl Vm {
    /// Takes a `-d` option. The value is in the syntax of an ini file.
    pub fn configure(&mut self, name: &[u8], text: &[u8]) -> Result {
        let value = self.read_setting_value(text)?;
        self.configure_value(name, value)
    }

    /// Takes an entry of a configuration file.
    pub fn configure_value(&mut self, name: &[u8], value: Str) -> Result {
        if self.apply_setting(name, Some(&value))? {
            self.settings.configured.insert(name.into(), value);
            self.settings.shown = Memo::default();
        }
        Ok(())
    }

    /// As `ini_set`. Says whether the value was accepted.
    pub fn change_setting(&mut self, name: &str, value: Str) -> Result<bool> {
        if name == "zend.assertions" && (self.settings.assertions < 0) != (string_to_int(&value) < 0) {
            warning!(self, "zend.assertions may be completely enabled or disabled only in php.ini")?;
            return Ok(false);
        }
        let is_changeable = Definition::find(name.as_bytes()).is_some_and(|definition| definition.is_changeable);
        let accepted = is_changeable && self.apply_setting(name.as_bytes(), Some(&value))?;
        if accepted {
            self.settings.changed.insert(name.into(), value);
            self.settings.shown = Memo::default();
        }
        Ok(accepted)
    }

    pub fn restore_setting(&mut self, name: &str) -> Result {
        if self.settings.changed.swap_remove(name.as_bytes()).is_some() {
            self.settings.shown = Memo::default();
            self.apply_setting(name.as_bytes(), self.settings.initial(name).as_ref())?;
        }
        Ok(())
    }

    /// Checks a value, and passes it to the part of the engine that keeps it in another form.
    fn apply_setting(&mut self, name: &[u8], value: Option<&Str>) -> Result<bool> {
        let text = value.map_or(&[][..], Str::as_bytes);
        let int = string_to_int(text);
        let precision = int.try_into().unwrap_or(i32::MAX);
        match name {
            b"precision" | b"serialize_precision" if int < SHORTEST.into() => return Ok(false),
            b"pcre.backtrack_limit" => self.settings.backtrack_limit = int as u32,
            b"pcre.recursion_limit" => self.settings.recursion_limit = int as u32,
            b"precision" => self.settings.precision = precision,
            b"serialize_precision" => self.settings.serialize_precision = precision,
            b"zend.assertions" => self.settings.assertions = int,
            b"zend.exception_ignore_args" => self.settings.exception_ignore_args = parse_flag(text),
            b"unserialize_max_depth" => self.settings.unserialize_max_depth = parse_quantity(text).0,
            b"error_reporting" => self.error_level = if value.is_some() { int } else { Level::all().bits() },
            b"max_execution_time" => self.limit_time(int),
            b"hard_timeout" => self.limit_overtime(int),
            b"memory_limit" => return self.limit_memory(text),
            b"include_path" | b"arg_separator.output" | b"arg_separator.input" => return Ok(!text.is_empty()),
            b"bcmath.scale" => return Ok((0..=i32::MAX.into()).contains(&int)),
            b"zend.exception_string_param_max_len" => return Ok((0..=1_000_000).contains(&int)),
            b"default_charset" | b"default_mimetype" => return Ok(!text.iter().any(|byte| b"\0\r\n".contains(byte))),
            _ => {}
        }
        Ok(true)
    }

    fn limit_memory(&mut self, text: &[u8]) -> Result<bool> {
        let (quantity, complaint) = parse_quantity(text);
        if let Some(complaint) = complaint {
            warning!(self, "Invalid \"memory_limit\" setting. {complaint}")?;
        }
        let (limit, used) = (usize::try_from(quantity).unwrap_or(usize::MAX), HEAP.used().max(2 << 20));
        if limit < used {
            warning!(self, "Failed to set memory limit to {limit} bytes (Current memory usage is {used} bytes)")?;
            return Ok(false);
        }
        HEAP.set_limit(limit);
        Ok(true)
    }
}
