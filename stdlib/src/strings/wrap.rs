//! Breaking text into lines.

use spoor_vm::prelude::*;

use super::Special;

#[builtin(leaf)]
fn wordwrap(
    vm: &mut Vm,
    string: &Str,
    #[default(75)] width: i64,
    #[default("\n")] r#break: &[u8],
    #[default(false)] cut_long_words: bool,
) -> Result<Str> {
    let width = (width.max(0) as usize, width == 0);
    match (r#break, width) {
        _ if string.is_empty() => Ok(string.clone()),
        ([], _) => argument_error!(vm, ValueError, 3, "must not be empty"),
        (_, (_, true)) if cut_long_words => {
            argument_error!(vm, ValueError, 4, "cannot be true when argument #2 ($width) is 0")
        }
        (&[newline], (width, _)) if !cut_long_words => Ok(wrap_in_place(string, width, newline)),
        (newline, (width, _)) => wrap(vm, string, width, newline, cut_long_words),
    }
}

fn wrap_in_place(text: &Str, width: usize, newline: u8) -> Str {
    let mut result = text.clone();
    let wrapped = result.bytes_mut();
    let (mut line, mut space) = (0, 0);
    for (position, &byte) in text.iter().enumerate() {
        let is_full = position - line >= width;
        if byte == newline {
            (line, space) = (position + 1, position + 1);
        } else if byte == b' ' {
            if is_full {
                wrapped[position] = newline;
                line = position + 1;
            }
            space = position;
        } else if is_full && line != space {
            wrapped[space] = newline;
            line = space + 1;
        }
    }
    result
}

fn wrap(vm: &mut Vm, text: &[u8], width: usize, newline: &[u8], cut: bool) -> Result<Str> {
    let mut wrapped = Str::with_capacity(text.len() + 16);
    let (mut line, mut space, mut position) = (0, 0, 0);
    while let Some(&byte) = text.get(position) {
        let is_full = position - line >= width;
        // Where this line ends and the next starts, if it ends here.
        let mut ending = None;
        if byte == newline[0] && position + newline.len() < text.len() && text[position..].starts_with(newline) {
            ending = Some((position, position + newline.len()));
            position += newline.len() - 1;
            space = position + 1;
        } else if byte == b' ' {
            ending = is_full.then_some((position, position + 1));
            space = position;
        } else if is_full && cut && line >= space {
            ending = Some((position, position));
            space = position;
        } else if is_full && line < space {
            ending = Some((space, space + 1));
            space += 1;
        }
        if let Some((end, next)) = ending {
            vm.reserve(newline.len())?;
            wrapped.append(&text[line..end]);
            wrapped.append(newline);
            line = next;
        }
        position += 1;
    }
    wrapped.append(&text[line..]);
    Ok(wrapped)
}

#[builtin(leaf)]
fn chunk_split(
    vm: &mut Vm,
    string: &[u8],
    #[default(76)] length: i64,
    #[default("\r\n")] separator: &[u8],
) -> Result<Str> {
    if length < 1 {
        return argument_error!(vm, ValueError, 2, "must be greater than 0");
    }
    if string.is_empty() {
        return Ok(Str::new(separator));
    }
    let chunks = string.chunks(length as usize);
    let size = chunks.len().saturating_mul(separator.len()).saturating_add(string.len());
    vm.reserve(size)?;
    let mut split = Str::with_capacity(size);
    for chunk in chunks {
        split.append(chunk);
        split.append(separator);
    }
    Ok(split)
}

#[builtin(leaf)]
fn nl2br(string: &Str, #[default(true)] use_xhtml: bool) -> Str {
    b"\r\n".rewrite(string, |output, rest| {
        let length = if matches!(rest, [b'\r', b'\n', ..] | [b'\n', b'\r', ..]) { 2 } else { 1 };
        output.append(if use_xhtml { b"<br />" } else { b"<br>" });
        output.append(&rest[..length]);
        length
    })
}
