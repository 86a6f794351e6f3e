//! Inputs from a pipe or a file: no prompts, no editing and no history.

use std::io::{self, Read};

use spoor_syntax::TokenKind::*;

use super::input;
use super::shell::Shell;

const CHUNK: usize = 64 * 1024;

pub fn serve(shell: &mut Shell<'_>) {
    let (mut pending, mut chunk) = (Vec::new(), vec![0; CHUNK]);
    while !shell.has_ended
        && let Ok(count @ 1..) = io::stdin().read(&mut chunk)
    {
        pending.extend_from_slice(&chunk[..count]);
        let mut rest = &pending[..];
        while let Some(length) = first_input(rest).filter(|_| !shell.has_ended) {
            shell.enter(&rest[..length]);
            rest = &rest[length..];
        }
        pending = rest.to_vec();
    }
    if !shell.has_ended {
        shell.enter(&pending);
    }
}

/// The length of the first whole lines that are a finished input.
fn first_input(text: &[u8]) -> Option<usize> {
    let line_end = |part: &[u8]| part.iter().position(|&byte| byte == b'\n').map(|newline| newline + 1);
    // Parsing at each line of a long class would take quadratic time, so lines that end within brackets are passed over.
    let mut depth = 0;
    let outer_line_ends = input::tokens(text).filter_map(|token| {
        match token.kind {
            OpenParen | OpenBracket | OpenBrace | Attribute | DollarBrace | BraceDollar => depth += 1,
            CloseParen | CloseBracket | CloseBrace => depth -= 1,
            Whitespace | CloseTag if depth <= 0 => return Some(token.start + line_end(token.text(text))?),
            _ => {}
        }
        None
    });
    [line_end(text)?].into_iter().chain(outer_line_ends).find(|&end| input::is_finished(&text[..end]))
}
