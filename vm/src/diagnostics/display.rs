//! Showing and logging diagnostics.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::unix::ffi::OsStrExt;
use std::time::SystemTime;

use super::Diagnostic;
use crate::output::write_stderr;
use crate::settings::parse_flag;
use crate::{Level, Result, Str, Vm};

impl Level {
    fn label(self) -> &'static str {
        match self {
            Level::PARSE => "Parse error",
            Level::RECOVERABLE_ERROR => "Recoverable fatal error",
            Level::NOTICE | Level::USER_NOTICE => "Notice",
            Level::DEPRECATED | Level::USER_DEPRECATED => "Deprecated",
            _ if self.intersects(Level::FATAL) => "Fatal error",
            _ => "Warning",
        }
    }
}

impl Vm {
    /// Writes a line to the file that `error_log` names, or else to standard error.
    pub fn log(&mut self, message: &[u8]) {
        let append = |path: Str| {
            let mut file = File::options().create(true).append(true).open(OsStr::from_bytes(&path))?;
            crate::output::flush_stdout();
            file.write_all(&[timestamp().as_bytes(), message, b"\n"].concat())
        };
        if self.settings.get("error_log").is_none_or(|path| append(path).is_err()) {
            write_stderr(&[message, b"\n"].concat());
        }
    }

    pub(super) fn publish(&mut self, diagnostic: &Diagnostic) -> Result {
        let Diagnostic { level, message, file, line, trace } = diagnostic;
        let label = level.label();
        let trace = match trace {
            Some(trace) => format!("\nStack trace:\n{}", self.format_trace(trace, true)?),
            None => String::new(),
        };
        let display = self.settings.get("display_errors").unwrap_or_default().lowercase();
        let to_stderr = display == *"stderr" || display == *"2";
        let displays = to_stderr || display == *"stdout" || parse_flag(&display);

        if self.settings.flag("log_errors") {
            let logs_to_stderr = self.settings.get("error_log").is_none();
            // A terminal would show it twice.
            if !(displays && !to_stderr && logs_to_stderr && io::stderr().is_terminal()) {
                self.log(&Str::message(format_args!("PHP {label}:  {message} in {file} on line {line}{trace}")));
            }
            if to_stderr && logs_to_stderr {
                return Ok(());
            }
        }
        if !displays {
            return Ok(());
        }
        let [before, after] =
            ["error_prepend_string", "error_append_string"].map(|name| self.settings.get(name).unwrap_or_default());
        if self.settings.flag("html_errors") {
            let [message, file, trace] = [message.to_string(), file.to_string(), trace].map(|text| escape_html(&text));
            return self.echo(&Str::message(format_args!(
                "{before}<br />\n<b>{label}</b>:  {message} in <b>{file}</b> on line <b>{line}</b><br />{trace}\n{after}"
            )));
        }
        let text = Str::message(format_args!("{label}: {message} in {file} on line {line}{trace}\n"));
        if to_stderr {
            write_stderr(&text);
            return Ok(());
        }
        self.echo(&Str::concatenate(&[&before, b"\n", &text, &after]))
    }
}

fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn timestamp() -> String {
    // As in "Sun, 03 Jan 2027 01:43:00 GMT".
    let date = httpdate::fmt_http_date(SystemTime::now());
    format!("[{} {} UTC] ", date[5..16].replace(' ', "-"), &date[17..25])
}
