//! Makes a program smaller for as long as it keeps its fault: first by the rules that it came from, then by lines.

use std::time::{Duration, Instant};

use crate::generator::{Piece, simplest, text};
use crate::source::{block_length, link};

/// Each attempt that loops for ever runs to its time limit.
const PATIENCE: Duration = Duration::from_secs(15);

pub fn shrink(mut pieces: Vec<Piece>, is_faulty: impl Fn(&str) -> bool) -> String {
    let start = Instant::now();
    let is_faulty = |source: &str| start.elapsed() < PATIENCE && is_faulty(source);
    let mut source = link(&text(&pieces));
    // The main program goes first, since it takes declarations with it.
    let main = pieces.iter().rposition(|piece| matches!(piece, Piece::Rule("program", _))).unwrap_or(0);
    for first in [main, 0] {
        let mut start = first;
        while start < pieces.len() {
            let simpler = derivations(&pieces, start).map(|pieces| (link(&text(&pieces)), pieces));
            match { simpler }.find(|(shorter, _)| shorter.len() < source.len() && is_faulty(shorter)) {
                Some(found) => (source, pieces) = found,
                None => start += 1,
            }
        }
    }
    let mut lines: Vec<&str> = source.lines().collect();
    let mut size = usize::MAX;
    while lines.len() < std::mem::replace(&mut size, lines.len()) {
        for start in (1..lines.len()).rev() {
            if let Some(shorter) = cuts(&lines, start).into_iter().find(|shorter| is_faulty(&shorter.join("\n"))) {
                lines = shorter;
            }
        }
    }
    lines.join("\n")
}

/// The program with what the rule at `start` gave left out, at its simplest, or replaced by a like part of itself.
fn derivations(pieces: &[Piece], start: usize) -> impl Iterator<Item = Vec<Piece>> + use<> {
    let mut replacements = Vec::new();
    if let Piece::Rule(rule, length) = pieces[start] {
        let inside = &pieces[start + 1..=start + length];
        replacements.extend(text(inside).ends_with([';', '}']).then(Vec::new));
        replacements.push(simplest(rule));
        replacements.extend(inside.iter().enumerate().filter_map(|(index, piece)| match *piece {
            Piece::Rule(inner, length) if inner == rule => Some(inside[index..=index + length].to_vec()),
            _ => None,
        }));
    }
    replacements.iter().map(|replacement| replace(pieces, start, replacement)).collect::<Vec<_>>().into_iter()
}

fn replace(pieces: &[Piece], start: usize, replacement: &[Piece]) -> Vec<Piece> {
    let Piece::Rule(_, old_length) = pieces[start] else { return pieces.to_vec() };
    let mut result = [&pieces[..start], replacement, &pieces[start + old_length + 1..]].concat();
    for (index, piece) in result[..start].iter_mut().enumerate() {
        match piece {
            Piece::Rule(_, length) if index + *length >= start => {
                *length = *length + replacement.len() - (old_length + 1);
            }
            _ => {}
        }
    }
    result
}

/// The program without the line or block at `start`, and with only the inside of that block.
fn cuts<'a>(lines: &[&'a str], start: usize) -> Vec<Vec<&'a str>> {
    let Some(length) = block_length(&lines[start..]).filter(|_| !lines[start].starts_with('}')) else {
        return Vec::new();
    };
    let (before, after) = (&lines[..start], &lines[start + length..]);
    let inside = (length > 2).then(|| [before, &lines[start + 1..start + length - 1], after].concat());
    std::iter::once([before, after].concat()).chain(inside).collect()
}
