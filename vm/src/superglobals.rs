//! `$argv`, `$_SERVER` and their like.

use std::os::unix::ffi::OsStrExt;
use std::time::{SystemTime, UNIX_EPOCH};

use crate::{Array, Str, Value, Variables, Vm};

/// Those that a command-line program starts with, all empty.
const REQUEST_ARRAYS: [&str; 4] = ["_GET", "_POST", "_COOKIE", "_FILES"];

/// How the program was started, and which of the arrays made from that exist yet.
#[derive(Default)]
struct Invocation {
    arguments: Array,
    /// Empty unless the program is in a file.
    script_path: Str,
    start_time: f64,
    prepared: Vec<Str>,
}

/// The process's environment variables.
pub fn environment() -> Array {
    std::env::vars_os().map(|(name, value)| (Str::new(name.as_bytes()), Value::from(value.as_bytes()))).collect()
}

impl Vm {
    /// The first argument is the program's name.
    pub fn set_arguments(&mut self, arguments: Array, script_path: Str) {
        self.set_global("argv", arguments.clone().into());
        self.set_global("argc", arguments.len().into());
        for name in REQUEST_ARRAYS {
            self.set_global(name, Array::new().into());
        }
        let start_time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as f64 / 1e6;
        *self.state() = Invocation { arguments, script_path, start_time, prepared: Vec::new() };
        self.prepare_superglobal(b"_SERVER");
    }

    /// As they were given, whatever has become of `$argv`.
    pub fn program_arguments(&mut self) -> Array {
        self.state::<Invocation>().arguments.clone()
    }

    /// The part of `$_SERVER` that names the script.
    pub fn script_variables(&mut self) -> Array {
        let mut variables = Array::new();
        self.state::<Invocation>().add_script_variables(&mut variables);
        variables
    }

    /// Creates `$_ENV` and its like when the compiler first meets the name, and says whether it is one.
    pub fn prepare_superglobal(&mut self, name: &[u8]) -> bool {
        let create = match name {
            b"_SERVER" => Invocation::server_variables,
            b"_ENV" => |_: &Invocation| environment(),
            b"_REQUEST" => |_: &Invocation| Array::new(),
            _ => return name == b"_SESSION" || REQUEST_ARRAYS.iter().any(|known| known.as_bytes() == name),
        };
        let (name, invocation) = (Str::intern(name), self.state::<Invocation>());
        if !invocation.prepared.contains(&name) {
            invocation.prepared.push(name.clone());
            let array = create(invocation);
            self.replace_variable(Variables::Global, &name, array.into());
        }
        true
    }

    fn set_global(&mut self, name: &str, value: Value) {
        self.replace_variable(Variables::Global, &Str::intern(name), value);
    }
}

impl Invocation {
    fn add_script_variables(&self, server: &mut Array) {
        server.insert_named("PHP_SELF", self.arguments.get(0));
        server.insert_named("SCRIPT_NAME", self.arguments.get(0));
        server.insert_named("SCRIPT_FILENAME", &self.script_path);
        server.insert_named("PATH_TRANSLATED", &self.script_path);
        server.insert_named("DOCUMENT_ROOT", "");
    }

    fn server_variables(&self) -> Array {
        let mut server = environment();
        self.add_script_variables(&mut server);
        server.insert_named("REQUEST_TIME_FLOAT", self.start_time);
        server.insert_named("REQUEST_TIME", self.start_time as i64);
        server.insert_named("argv", &self.arguments);
        server.insert_named("argc", self.arguments.len());
        server
    }
}
