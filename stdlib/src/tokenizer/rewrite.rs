//! Source text, stripped or in colour.

use spoor_vm::prelude::*;

use super::{for_each_token, token_name};
use crate::files::whole::file_get_contents;

/// The name of each token's constant, with its text.
fn named_tokens<'a>(vm: &mut Vm, code: &'a [u8]) -> Result<Vec<(Str, &'a [u8])>> {
    let mut tokens = Vec::new();
    for_each_token(vm, code, 0, |vm, token| {
        tokens.push((token_name(token.kind.id().into()), token.text(code)));
        vm.reserve(0)
    })?;
    Ok(tokens)
}

#[builtin]
fn php_strip_whitespace(vm: &mut Vm, filename: &[u8]) -> Result<Str> {
    let code = file_get_contents(vm, filename, true, None, 0, None)?.unwrap_or_default();
    let (mut stripped, mut follows_space) = (Str::default(), false);
    let mut tokens = named_tokens(vm, &code)?.into_iter();
    while let Some((name, text)) = tokens.next() {
        match name.as_bytes() {
            b"T_COMMENT" | b"T_DOC_COMMENT" => continue,
            b"T_WHITESPACE" if follows_space => {}
            b"T_WHITESPACE" => stripped.push(b' '),
            b"T_END_HEREDOC" => {
                stripped.append(text);
                if let Some((_, next)) = tokens.next().filter(|(name, _)| name != "T_WHITESPACE") {
                    stripped.append(next);
                }
                stripped.push(b'\n');
            }
            _ => stripped.append(text),
        }
        follows_space = matches!(name.as_bytes(), b"T_WHITESPACE" | b"T_END_HEREDOC");
    }
    Ok(stripped)
}

const HTML: &str = "highlight.html";
const PLAIN: &str = "highlight.default";

/// The setting that holds a token's colour.
fn style(name: &[u8], text: &[u8]) -> &'static str {
    match name {
        b"T_INLINE_HTML" => HTML,
        b"T_COMMENT" | b"T_DOC_COMMENT" => "highlight.comment",
        _ if text == b"\"" || matches!(name, b"T_ENCAPSED_AND_WHITESPACE" | b"T_CONSTANT_ENCAPSED_STRING") => {
            "highlight.string"
        }
        b"T_OPEN_TAG"
        | b"T_OPEN_TAG_WITH_ECHO"
        | b"T_CLOSE_TAG"
        | b"T_LINE"
        | b"T_FILE"
        | b"T_DIR"
        | b"T_STRING"
        | b"T_VARIABLE"
        | b"T_STRING_VARNAME"
        | b"T_NUM_STRING"
        | b"T_LNUMBER"
        | b"T_DNUMBER" => PLAIN,
        _ if name.starts_with(b"T_NAME_") || name.ends_with(b"_C") => PLAIN,
        _ => "highlight.keyword",
    }
}

#[builtin(returns = "string|true")]
fn highlight_string(vm: &mut Vm, string: &[u8], #[default(false)] r#return: bool) -> Result<Value> {
    let tokens = named_tokens(vm, string)?;
    let opening = |tag: &[u8], setting: &str| {
        let colour = vm.settings.get(setting).unwrap_or_default();
        Str::concatenate(&[tag, b" style=\"color: ", &colour, b"\">"])
    };
    let (mut page, mut current) = (opening(b"<pre><code", HTML), HTML);
    for (name, text) in tokens {
        let wanted = if name == *"T_WHITESPACE" { current } else { style(&name, text) };
        if wanted != current {
            if current != HTML {
                page.append(b"</span>");
            }
            if wanted != HTML {
                page.append(&opening(b"<span", wanted));
            }
            current = wanted;
        }
        for &byte in text {
            match byte {
                b'<' => page.append(b"&lt;"),
                b'>' => page.append(b"&gt;"),
                b'&' => page.append(b"&amp;"),
                b'\t' => page.append(b"    "),
                _ => page.push(byte),
            }
        }
    }
    page.append(if current == HTML { &b"</code></pre>"[..] } else { b"</span></code></pre>" });
    if r#return { Ok(page.into()) } else { vm.echo(&page).map(|()| Value::TRUE) }
}

#[builtin(alias = "show_source", returns = "string|bool")]
fn highlight_file(vm: &mut Vm, filename: &[u8], #[default(false)] r#return: bool) -> Result<Value> {
    match file_get_contents(vm, filename, true, None, 0, None)? {
        Some(code) => highlight_string(vm, &code, r#return),
        None => builtin_warning!(vm, "Failed opening '{}' for highlighting", Bytes(filename)).map(|()| Value::FALSE),
    }
}
