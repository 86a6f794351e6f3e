//! Text in mail headers, as RFC 2047 encodes it.

use spoor_vm::prelude::*;

use super::encoding::{Encoding, UTF_8};
use crate::encoding::base64::{base64_decode, base64_encode};
use crate::strings::search::find;
use crate::url::percent::urldecode;

const LONGEST_LINE: usize = 75;

fn quote(bytes: &[u8]) -> Str {
    let mut quoted = Str::default();
    for &byte in bytes {
        if byte.is_ascii_alphabetic() || b"!*+-/".contains(&byte) {
            quoted.push(byte);
        } else {
            quoted.append(format!("={byte:02X}").as_bytes());
        }
    }
    quoted
}

#[builtin]
fn mb_encode_mimeheader(
    vm: &mut Vm,
    string: &[u8],
    charset: Option<&[u8]>,
    transfer_encoding: Option<&[u8]>,
    #[default("\r\n")] newline: &[u8],
    #[default(0)] indent: i64,
) -> Result<Str> {
    let target = Encoding::argument(vm, 2, charset.or(Some(b"UTF-8")))?;
    let points = Encoding::argument(vm, 1, None)?.decode(string);
    let is_plain = |word: &[u32]| {
        word.iter().all(|&point| (0x20..0x7F).contains(&point) && !matches!(point as u8, b'=' | b'?' | b'_'))
    };
    if is_plain(&points) && !points.contains(&0x20) {
        return Ok(UTF_8.encode(vm, &points));
    }
    let (mut header, mut rest) = (Str::default(), &points[..]);
    let mut column = usize::try_from(indent).ok().filter(|&indent| indent < LONGEST_LINE - 1).unwrap_or(0);
    let fold = |header: &mut Str| {
        header.append(newline);
        header.push(b' ');
        0
    };
    // Plain words stay as they are, up to the first that is not.
    while let Some(word) = rest
        .split(|&point| point == 0x20)
        .next()
        .filter(|word| !rest.is_empty() && is_plain(word) && word.len() < LONGEST_LINE)
    {
        if column + word.len() >= LONGEST_LINE {
            column = fold(&mut header);
        } else if rest.len() < points.len() {
            header.push(b' ');
            column += 1;
        }
        header.append(&UTF_8.encode(vm, word));
        column += word.len();
        rest = rest.get(word.len() + 1..).unwrap_or_default();
    }
    let is_quoted = matches!(transfer_encoding, Some([b'Q' | b'q', ..]));
    let opening = format!("=?{}?{}?", target.mime_name(), if is_quoted { 'Q' } else { 'B' });
    if !rest.is_empty() && column + target.mime_name().len() > 55 {
        column = fold(&mut header);
    } else if !rest.is_empty() && !header.is_empty() {
        header.push(b' ');
        column += 1;
    }
    while !rest.is_empty() {
        let (mut taken, mut word) = (0, Str::default());
        while taken < rest.len() {
            let bytes = target.encode(vm, &rest[..=taken]);
            let longer = if is_quoted { quote(&bytes) } else { base64_encode(vm, &bytes)? };
            if taken > 0 && column + opening.len() + longer.len() + "?=".len() > LONGEST_LINE {
                break;
            }
            (taken, word) = (taken + 1, longer);
        }
        header.append(&[opening.as_bytes(), &word, b"?="].concat());
        rest = &rest[taken..];
        if !rest.is_empty() {
            column = fold(&mut header);
        }
    }
    Ok(header)
}

/// The code points of the encoded word that a text starts with, and what follows it.
fn read_word(text: &[u8]) -> Option<(Vec<u32>, &[u8])> {
    let mut parts = text.strip_prefix(b"=?")?.splitn(3, |&byte| byte == b'?');
    let (encoding, method, rest) = (Encoding::find(parts.next()?)?, parts.next()?, parts.next()?);
    let (content, after) = find(rest, b"?=").map_or((rest, &b""[..]), |end| (&rest[..end], &rest[end + 2..]));
    let as_in_url = |byte: &u8| match byte {
        b'=' => b"%".to_vec(),
        b'_' => b" ".to_vec(),
        b'%' | b'+' => format!("%{byte:X}").into(),
        _ => vec![*byte],
    };
    let bytes = match method {
        b"B" | b"b" => base64_decode(content, false)?,
        b"Q" | b"q" => urldecode(&content.iter().flat_map(as_in_url).collect::<Vec<_>>().into()),
        _ => return None,
    };
    Some((encoding.decode(&bytes), after))
}

#[builtin]
fn mb_decode_mimeheader(vm: &mut Vm, string: &[u8]) -> Result<Str> {
    let (mut points, mut rest) = (Vec::new(), string);
    while let Some((&byte, after)) = rest.split_first() {
        if let Some((word, after)) = read_word(rest) {
            points.extend(word);
            rest = if read_word(after.trim_ascii_start()).is_some() { after.trim_ascii_start() } else { after };
        } else if matches!(byte, b'\r' | b'\n') {
            rest = rest.trim_ascii_start();
            points.extend(rest.first().map(|_| 0x20));
        } else {
            points.push(if byte.is_ascii() { byte } else { b'?' }.into());
            rest = after;
        }
    }
    Ok(Encoding::argument(vm, 1, None)?.encode(vm, &points))
}
