//! The machine and the environment that the program runs in.

use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use spoor_vm::prelude::*;
use spoor_vm::{superglobals, system};

constants! {
    PHP_OS: str = "Linux",
    PHP_OS_FAMILY: str = "Linux",
    PHP_SAPI: str = "cli",
    PHP_BINARY: computed = |_| env::current_exe().unwrap_or_default().as_os_str().as_bytes().into(),
    PHP_SHLIB_SUFFIX: str = "so",
    PHP_EOL: str = "\n",
    PHP_MAXPATHLEN = 4096,
    PHP_FD_SETSIZE = 1024,
    PHP_INT_MAX = i64::MAX,
    PHP_INT_MIN = i64::MIN,
    PHP_INT_SIZE = 8,
    PHP_FLOAT_DIG = f64::DIGITS as i64,
    PHP_FLOAT_EPSILON: f64 = f64::EPSILON,
    PHP_FLOAT_MAX: f64 = f64::MAX,
    PHP_FLOAT_MIN: f64 = f64::MIN_POSITIVE,
    UPLOAD_ERR_OK = 0,
    UPLOAD_ERR_INI_SIZE = 1,
    UPLOAD_ERR_FORM_SIZE = 2,
    UPLOAD_ERR_PARTIAL = 3,
    UPLOAD_ERR_NO_FILE = 4,
    UPLOAD_ERR_NO_TMP_DIR = 6,
    UPLOAD_ERR_CANT_WRITE = 7,
    UPLOAD_ERR_EXTENSION = 8,
}

#[builtin(leaf, returns = "array|string|false")]
fn getenv(name: Option<&Str>, #[default(false)] _local_only: bool) -> Value {
    match name {
        Some(name) => system::environment_variable(name).map_or(Value::FALSE, Value::from),
        None => superglobals::environment().into(),
    }
}

#[builtin]
fn putenv(vm: &mut Vm, assignment: &[u8]) -> Result<bool> {
    let before_null = assignment.split(|&byte| byte == 0).next().unwrap_or_default();
    let mut parts = before_null.splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
    let Some(name) = parts.next().filter(|name| !name.is_empty()) else {
        return argument_error!(vm, ValueError, 1, "must have a valid syntax");
    };
    system::set_environment(vm, name, parts.next());
    Ok(true)
}

#[builtin]
fn php_sapi_name() -> OrFalse<Str> {
    Some(PHP_SAPI.into())
}

#[builtin]
fn php_uname(vm: &mut Vm, #[default("a")] mode: &[u8]) -> Result<Str> {
    let [mode] = mode else { return argument_error!(vm, ValueError, 1, "must be a single character") };
    match b"snrvm".iter().position(|field| field == mode) {
        Some(field) => Ok(Str::new(&system::uname()[field])),
        None if *mode == b'a' => Ok(system::uname().join(&b' ').into()),
        None => argument_error!(vm, ValueError, 1, r#"must be one of "a", "m", "n", "r", "s", or "v""#),
    }
}

#[builtin]
fn gethostname() -> OrFalse<Str> {
    let [_, host, ..] = system::uname();
    Some(host.into())
}

#[builtin]
fn getmypid() -> OrFalse<i64> {
    Some(std::process::id().into())
}
