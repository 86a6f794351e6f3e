//! [`version_compare`](https://www.php.net/manual/en/function.version-compare.php).

use std::cmp::Ordering;

use smallvec::SmallVec;
use spoor_vm::prelude::*;

/// Where a number stands among the words.
const NUMBER_RANK: i32 = 4;

/// Puts a dot for each separator, and wherever digits meet anything else.
fn with_dots(version: &[u8]) -> SmallVec<[u8; 32]> {
    if version[0] == b'#' {
        return version.into();
    }
    let mut dotted = SmallVec::from_slice(&version[..1]);
    for (&previous, &byte) in version.iter().zip(&version[1..]) {
        let changes_kind = previous != b'.' && byte != b'.' && previous.is_ascii_digit() != byte.is_ascii_digit();
        if (changes_kind || !byte.is_ascii_alphanumeric()) && dotted.last() != Some(&b'.') {
            dotted.push(b'.');
        }
        if byte.is_ascii_alphanumeric() || changes_kind && !b"-_+".contains(&byte) {
            dotted.push(byte);
        }
    }
    if dotted.last() == Some(&b'.') {
        dotted.pop();
    }
    dotted
}

/// A part's rank among the words, and its value if it is a number.
fn weight(part: &[u8]) -> (i32, Option<i64>) {
    match part {
        [b'0'..=b'9', ..] => (NUMBER_RANK, Some(spoor_vm::operations::string_to_int(part))),
        [b'd', b'e', b'v', ..] => (0, None),
        [b'a', ..] => (1, None),
        [b'b', ..] => (2, None),
        [b'R', b'C', ..] | [b'r', b'c', ..] => (3, None),
        [b'#', ..] => (NUMBER_RANK, None),
        [b'p', ..] => (5, None),
        _ => (-1, None),
    }
}

fn compare(left: &[u8], right: &[u8]) -> Ordering {
    if left.is_empty() || right.is_empty() {
        return right.is_empty().cmp(&left.is_empty());
    }
    let (left, right) = (with_dots(left), with_dots(right));
    let [mut left, mut right] = [&left, &right].map(|version| version.split(|&byte| byte == b'.').map(weight));
    // A version that goes on with a number is later, and one that goes on with a word may be earlier.
    let surplus = |(rank, number): (i32, Option<i64>)| rank.cmp(&NUMBER_RANK).then(number.cmp(&None));
    loop {
        let order = match (left.next(), right.next()) {
            (None, None) => return Ordering::Equal,
            (Some((_, Some(left))), Some((_, Some(right)))) => left.cmp(&right),
            (Some((left, _)), Some((right, _))) => left.cmp(&right),
            (Some(part), None) => surplus(part),
            (None, Some(part)) => surplus(part).reverse(),
        };
        if order.is_ne() {
            return order;
        }
    }
}

#[builtin(leaf, returns = "int|bool")]
fn version_compare(vm: &mut Vm, version1: &[u8], version2: &[u8], operator: Option<&[u8]>) -> Result<Value> {
    let order = compare(version1, version2);
    Ok(Value::from(match operator {
        None => return Ok((order as i64).into()),
        Some(b"<" | b"lt") => order.is_lt(),
        Some(b"<=" | b"le") => order.is_le(),
        Some(b">" | b"gt") => order.is_gt(),
        Some(b">=" | b"ge") => order.is_ge(),
        Some(b"==" | b"=" | b"eq") => order.is_eq(),
        Some(b"!=" | b"<>" | b"ne") => order.is_ne(),
        Some(_) => return argument_error!(vm, ValueError, 3, "must be a valid comparison operator"),
    }))
}
