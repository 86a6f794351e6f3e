//! The text of a whole program: the generated code, with the declarations that it needs.

use std::collections::HashMap;

const LIBRARY: &str = include_str!("library.php");
/// When cycles are collected is up to each tier.
const OPENING: &str = "<?php\ngc_disable(); $shared = $total = $other = $t = 0; $table = [0, 1, 2, 3];\n";

/// How many lines the first one's statement takes, up to the brace that closes it.
pub fn block_length(lines: &[&str]) -> Option<usize> {
    let mut open = 0;
    let is_balanced = |line: &&str| {
        open += line.bytes().map(|byte| isize::from(byte == b'{') - isize::from(byte == b'}')).sum::<isize>();
        open <= 0
    };
    lines.iter().position(is_balanced).map(|last| last + 1)
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_$".contains(letter)).filter(|word| !word.is_empty())
}

fn declared_name(line: &str) -> Option<&str> {
    let keywords = ["function ", "class ", "final class ", "enum ", "const "];
    words(keywords.iter().find_map(|keyword| line.strip_prefix(keyword))?).next()
}

/// Leaves out the declarations that nothing names: each would cost time in every mode, and hide a fault from its reader.
pub fn link(generated: &str) -> String {
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with("//");
    let lines: Vec<&str> = LIBRARY.lines().skip(1).chain(generated.lines()).filter(is_code).collect();
    let (mut blocks, mut rest) = (Vec::new(), &lines[..]);
    while !rest.is_empty() {
        blocks.extend(rest.split_off(..block_length(rest).unwrap_or(rest.len())));
    }
    let (mut unnamed, mut needed) = (HashMap::new(), Vec::new());
    for (index, block) in blocks.iter().enumerate() {
        match declared_name(block[0]) {
            Some(name) => drop(unnamed.insert(name, index)),
            None => needed.push(index),
        }
    }
    let mut next = 0;
    while let Some(&index) = needed.get(next) {
        needed.extend(blocks[index].iter().flat_map(|line| words(line)).filter_map(|word| unnamed.remove(word)));
        next += 1;
    }
    needed.sort_unstable();
    needed.iter().flat_map(|&index| blocks[index]).fold(OPENING.to_owned(), |text, line| text + line + "\n")
}
