//! The settings that exist, and their values when there is no `php.ini`.

pub struct Definition {
    pub name: &'static str,
    pub default: Option<&'static str>,
    /// Whether `ini_set` may change it, or only the command line.
    pub is_changeable: bool,
}

const fn changeable(name: &'static str, default: Option<&'static str>) -> Definition {
    Definition { name, default, is_changeable: true }
}

const fn fixed(name: &'static str, default: Option<&'static str>) -> Definition {
    Definition { name, default, is_changeable: false }
}

/// Sorted by name.
pub static DEFINITIONS: &[Definition] = &[
    fixed("allow_url_fopen", Some("1")),
    fixed("allow_url_include", Some("0")),
    fixed("arg_separator.input", Some("&")),
    changeable("arg_separator.output", Some("&")),
    changeable("assert.active", Some("1")),
    changeable("assert.bail", Some("0")),
    changeable("assert.callback", None),
    changeable("assert.exception", Some("1")),
    changeable("assert.warning", Some("1")),
    fixed("auto_append_file", None),
    changeable("auto_detect_line_endings", Some("0")),
    fixed("auto_prepend_file", None),
    changeable("bcmath.scale", Some("0")),
    changeable("date.timezone", Some("UTC")),
    changeable("default_charset", Some("UTF-8")),
    changeable("default_mimetype", Some("text/html")),
    changeable("default_socket_timeout", Some("60")),
    changeable("display_errors", Some("1")),
    changeable("display_startup_errors", Some("1")),
    changeable("docref_ext", Some("")),
    changeable("docref_root", Some("")),
    changeable("error_append_string", None),
    changeable("error_log", None),
    changeable("error_prepend_string", None),
    changeable("error_reporting", None),
    changeable("fatal_error_backtraces", Some("1")),
    changeable("fiber.stack_size", None),
    fixed("hard_timeout", Some("2")),
    changeable("highlight.comment", Some("#FF8000")),
    changeable("highlight.default", Some("#0000BB")),
    changeable("highlight.html", Some("#000000")),
    changeable("highlight.keyword", Some("#007700")),
    changeable("highlight.string", Some("#DD0000")),
    changeable("html_errors", Some("0")),
    changeable("ignore_repeated_errors", Some("0")),
    changeable("ignore_repeated_source", Some("0")),
    changeable("ignore_user_abort", Some("0")),
    changeable("implicit_flush", Some("1")),
    changeable("include_path", Some(".:")),
    changeable("input_encoding", None),
    changeable("internal_encoding", None),
    changeable("log_errors", Some("0")),
    changeable("max_execution_time", Some("0")),
    fixed("max_input_nesting_level", Some("64")),
    fixed("max_input_vars", Some("1000")),
    changeable("mbstring.detect_order", None),
    changeable("mbstring.language", Some("neutral")),
    changeable("mbstring.strict_detection", Some("0")),
    changeable("mbstring.substitute_character", None),
    changeable("memory_limit", Some("2G")),
    changeable("output_encoding", None),
    changeable("pcre.backtrack_limit", Some("1000000")),
    changeable("pcre.jit", Some("1")),
    changeable("pcre.recursion_limit", Some("100000")),
    changeable("precision", Some("14")),
    changeable("serialize_precision", Some("-1")),
    fixed("short_open_tag", Some("1")),
    fixed("sys_temp_dir", None),
    changeable("unserialize_callback_func", None),
    changeable("unserialize_max_depth", Some("4096")),
    changeable("user_agent", None),
    fixed("variables_order", Some("EGPCS")),
    changeable("zend.assertions", Some("1")),
    changeable("zend.enable_gc", Some("1")),
    changeable("zend.exception_ignore_args", Some("0")),
    changeable("zend.exception_string_param_max_len", Some("15")),
];

impl Definition {
    pub fn find(name: &[u8]) -> Option<&'static Definition> {
        let start = DEFINITIONS.partition_point(|definition| definition.name.as_bytes().first() < name.first());
        DEFINITIONS[start..].iter().find(|definition| definition.name.as_bytes() == name)
    }
}

#[test]
fn definitions_are_sorted() {
    assert!(DEFINITIONS.is_sorted_by_key(|definition| definition.name));
}
