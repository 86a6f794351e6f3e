//! Versions and extensions.

use spoor_vm::builtin::{all_extensions, all_function_sources, all_functions};
use spoor_vm::prelude::*;

constants! {
    PHP_VERSION: str = spoor_vm::PHP_VERSION,
    PHP_MAJOR_VERSION = 8,
    PHP_MINOR_VERSION = 5,
    PHP_RELEASE_VERSION = 9,
    PHP_EXTRA_VERSION: str = "",
    PHP_VERSION_ID = PHP_MAJOR_VERSION * 10_000 + PHP_MINOR_VERSION * 100 + PHP_RELEASE_VERSION,
    PHP_ZTS: bool = false,
    PHP_DEBUG: bool = false,
    ZEND_THREAD_SAFE: bool = false,
    ZEND_DEBUG_BUILD: bool = false,
}

#[builtin]
fn phpversion(extension: Option<&Str>) -> OrFalse<Str> {
    extension.is_none_or(|name| extension_loaded(name)).then(|| PHP_VERSION.into())
}

#[builtin]
fn zend_version() -> Str {
    format!("4.{PHP_MINOR_VERSION}.{PHP_RELEASE_VERSION}").into()
}

#[builtin(leaf)]
fn extension_loaded(extension: &[u8]) -> bool {
    all_extensions().any(|name| extension.eq_ignore_ascii_case(name.as_bytes()))
}

#[builtin]
fn get_loaded_extensions(#[default(false)] zend_extensions: bool) -> Array {
    all_extensions().filter(|_| !zend_extensions).map(Value::from).collect()
}

#[builtin]
fn get_extension_funcs(extension: &[u8]) -> OrFalse<Array> {
    let native = all_functions().map(|function| (function.name, &function.origin));
    let functions = native.chain(all_function_sources().map(|function| (function.name, &function.origin)));
    let own = functions.filter(|(_, origin)| extension.eq_ignore_ascii_case(origin.extension().as_bytes()));
    Some(own.map(|(name, _)| Value::from(name)).collect::<Array>()).filter(|names| !names.is_empty())
}
