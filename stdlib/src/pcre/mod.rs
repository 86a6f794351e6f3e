//! [Regular expressions](https://www.php.net/manual/en/book.pcre.php), on PCRE2.

#[allow(unsafe_code)]
mod ffi;
pub mod matching;
pub mod pattern;
mod replace;
pub mod scan;
mod split;

use spoor_vm::prelude::*;

constants! {
    PREG_PATTERN_ORDER = 1, PREG_SET_ORDER = 2, PREG_OFFSET_CAPTURE = 256, PREG_UNMATCHED_AS_NULL = 512,
    PREG_SPLIT_NO_EMPTY = 1, PREG_SPLIT_DELIM_CAPTURE = 2, PREG_SPLIT_OFFSET_CAPTURE = 4, PREG_GREP_INVERT = 1,
    PREG_NO_ERROR = 0, PREG_INTERNAL_ERROR = 1, PREG_BACKTRACK_LIMIT_ERROR = 2, PREG_RECURSION_LIMIT_ERROR = 3,
    PREG_BAD_UTF8_ERROR = 4, PREG_BAD_UTF8_OFFSET_ERROR = 5, PREG_JIT_STACKLIMIT_ERROR = 6,
    PCRE_VERSION: computed = |_| ffi::version().into(),
    PCRE_VERSION_MAJOR: computed = |_| version_part(0),
    PCRE_VERSION_MINOR: computed = |_| version_part(1),
    PCRE_JIT_SUPPORT: bool = true,
}

fn version_part(index: usize) -> Value {
    ffi::version().split(|&byte| byte == b'.').nth(index).map(spoor_vm::operations::string_to_int).into()
}

#[builtin(leaf)]
fn preg_last_error(vm: &mut Vm) -> i64 {
    vm.state::<pattern::Patterns>().last_error
}

#[builtin(leaf)]
fn preg_last_error_msg(vm: &mut Vm) -> Str {
    Str::from(match preg_last_error(vm) {
        PREG_NO_ERROR => "No error",
        PREG_BACKTRACK_LIMIT_ERROR => "Backtrack limit exhausted",
        PREG_RECURSION_LIMIT_ERROR => "Recursion limit exhausted",
        PREG_BAD_UTF8_ERROR => "Malformed UTF-8 characters, possibly incorrectly encoded",
        PREG_BAD_UTF8_OFFSET_ERROR => "The offset did not correspond to the beginning of a valid UTF-8 code point",
        PREG_JIT_STACKLIMIT_ERROR => "JIT stack limit exhausted",
        _ => "Internal error",
    })
}

#[builtin(leaf)]
fn preg_quote(str: &Str, delimiter: Option<&[u8]>) -> Str {
    let delimiter = delimiter.and_then(<[u8]>::first);
    let is_special = |byte: &u8| {
        matches!(byte, 0 | b'!' | b'#' | b'$' | b'('..=b'+' | b'-' | b'.' | b':' | b'<'..=b'?' | b'['..=b'^' | b'{'..=b'}')
            || Some(byte) == delimiter
    };
    if !str.iter().any(is_special) {
        return str.clone();
    }
    let mut quoted = Str::with_capacity(2 * str.len());
    for piece in str.split_inclusive(is_special) {
        match piece {
            [plain @ .., last] if is_special(last) => {
                quoted.append(plain);
                quoted.push(b'\\');
                quoted.append(if *last == 0 { b"000" } else { std::slice::from_ref(last) });
            }
            _ => quoted.append(piece),
        }
    }
    quoted
}
