//! What has been typed: a command or code, finished or not.

use std::borrow::Cow;

use spoor_syntax::ast::{Block, StmtKind};
use spoor_syntax::{Bump, Lexer, Start};

/// The name and the argument in `:name argument`.
pub fn as_command(input: &[u8]) -> Option<(&[u8], &[u8])> {
    let command = input.trim_ascii().strip_prefix(b":")?;
    let (name, argument) = command.split_at(command.iter().position(u8::is_ascii_whitespace).unwrap_or(command.len()));
    Some((name, argument.trim_ascii()))
}

/// A pasted file brings its opening tag along.
pub fn start_of(code: &[u8]) -> Start {
    if code.starts_with(b"<?") || code.starts_with(b"#!") { Start::Script } else { Start::Code }
}

pub fn tokens(code: &[u8]) -> Lexer<'_> {
    Lexer::new(code, if code.trim_ascii_start().starts_with(b"<?") { Start::Html } else { Start::Code })
}

pub fn is_finished(input: &[u8]) -> bool {
    match as_command(input) {
        Some((name, code)) => name != b"time" || finished_source(code).is_some(),
        None => finished_source(input.trim_ascii_start()).is_some(),
    }
}

/// The code with any final semicolon that it lacks, or nothing if more should follow. An error that no more text could
/// mend finishes it too.
pub fn finished_source(code: &[u8]) -> Option<Cow<'_, [u8]>> {
    let arena = Bump::new();
    let parse = |source| spoor_syntax::parse(&arena, source, start_of(code));
    // The line's end closes a comment or a heredoc.
    let terminated = arena.alloc_slice_copy(&[code, b"\n;"].concat());
    match parse(&terminated[..=code.len()]) {
        Ok(program) => (!awaits_catch(program.statements)).then_some(code.into()),
        Err(error) if error.incomplete => parse(terminated)
            .ok()
            .filter(|program| !awaits_body(program.statements))
            .map(|_| terminated.to_vec().into()),
        Err(_) => Some(code.into()),
    }
}

fn awaits_catch(block: Block<'_>) -> bool {
    matches!(block, [.., last] if matches!(last.kind, StmtKind::Try(parts) if parts.catches.is_empty() && parts.finally.is_none()))
}

/// Whether the semicolon that we added has become the body of a loop or an `if`.
fn awaits_body(block: Block<'_>) -> bool {
    let body = match block.last().map(|statement| statement.kind) {
        Some(StmtKind::If { otherwise: Some(body), .. } | StmtKind::While { body, .. }) => body,
        Some(StmtKind::If { arms: [.., last], .. }) => last.body,
        Some(StmtKind::For(head)) => head.body,
        Some(StmtKind::Foreach(head)) => head.body,
        _ => return false,
    };
    matches!(body, [only] if only.kind == StmtKind::Empty) || awaits_body(body)
}
