//! How alike two strings are.

use smallvec::SmallVec;
use spoor_vm::prelude::*;

#[builtin(leaf)]
fn levenshtein(
    vm: &mut Vm,
    string1: &[u8],
    string2: &[u8],
    #[default(1)] insertion_cost: i64,
    #[default(1)] replacement_cost: i64,
    #[default(1)] deletion_cost: i64,
) -> Result<i64> {
    if [insertion_cost, replacement_cost, deletion_cost] == [1; 3] && (1..=64).contains(&string1.len()) {
        return Ok(unit_distance(string1, string2));
    }
    vm.reserve(string2.len() * size_of::<i64>())?;
    let mut row: SmallVec<[i64; 64]> =
        (1..=string2.len() as i64).map(|count| count.wrapping_mul(insertion_cost)).collect();
    let mut edge = 0_i64;
    for &from in string1 {
        let mut diagonal = edge;
        edge = edge.wrapping_add(deletion_cost);
        let mut left = edge;
        for (above, &to) in row.iter_mut().zip(string2) {
            let replaced = diagonal.wrapping_add(if from == to { 0 } else { replacement_cost });
            left = replaced.min(above.wrapping_add(deletion_cost)).min(left.wrapping_add(insertion_cost));
            diagonal = std::mem::replace(above, left);
        }
    }
    Ok(row.last().copied().unwrap_or(edge))
}

/// Myers' bit-vector algorithm (1999), for a pattern that fits a word: bits say where a column steps up or down.
fn unit_distance(pattern: &[u8], text: &[u8]) -> i64 {
    let mut occurrences = [0_u64; 256];
    pattern.iter().enumerate().for_each(|(index, &byte)| occurrences[usize::from(byte)] |= 1 << index);
    let (mut up, mut down, mut distance) = (u64::MAX, 0, pattern.len() as i64);
    let last = |bits: u64| (bits >> (pattern.len() - 1) & 1) as i64;
    for &byte in text {
        let matches = occurrences[usize::from(byte)] | down;
        let level = ((matches & up).wrapping_add(up) ^ up) | matches;
        let (rises, falls) = (down | !(level | up), level & up);
        distance += last(rises) - last(falls);
        let rises = rises << 1 | 1;
        (up, down) = (falls << 1 | !(level | rises), rises & level);
    }
    distance
}

/// Takes the first longest common substring, and goes on to either side of it.
fn common_bytes(left: &[u8], right: &[u8]) -> usize {
    let (mut total, mut pending) = (0, vec![(left, right)]);
    while let Some((left, right)) = pending.pop() {
        let (mut longest, mut starts, mut improvements) = (0, (0, 0), 0);
        for (left_start, &byte) in left.iter().enumerate() {
            for right_start in memchr::memchr_iter(byte, right) {
                let length = left[left_start..].iter().zip(&right[right_start..]).take_while(|(a, b)| a == b).count();
                if length > longest {
                    (longest, starts, improvements) = (length, (left_start, right_start), improvements + 1);
                }
            }
        }
        total += longest;
        if improvements > 1 {
            pending.push((&left[..starts.0], &right[..starts.1]));
        }
        if longest > 0 {
            pending.push((&left[starts.0 + longest..], &right[starts.1 + longest..]));
        }
    }
    total
}

#[builtin]
fn similar_text(vm: &mut Vm, string1: &[u8], string2: &[u8], percent: Option<&Reference>) -> Result<usize> {
    let common = common_bytes(string1, string2);
    if let Some(percent) = percent {
        vm.assign_argument(percent, common as f64 * 200.0 / (string1.len() + string2.len()).max(1) as f64)?;
    }
    Ok(common)
}
