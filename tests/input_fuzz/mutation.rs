//! Damage to a sample, by words, so that much of it gets past the first check that it meets.

use crate::random::Random;

const NUMBERS: &str = "0 1 2 3 4 5 9 00 255 65536 2147483648 4294967297 9223372036854775807 9223372036854775808 1e999";
const BYTES: &[u8] = b"\0\t\n\r \"'`\\$#&?:;,.-+*/<>=()[]{}\x7f\x80\xc3\xed\xff";

fn is_letter(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Runs of letters and digits, and every other byte alone.
fn words(text: &[u8]) -> Vec<&[u8]> {
    text.chunk_by(|left, right| is_letter(left) && is_letter(right)).collect()
}

pub fn mutant(random: &mut Random, samples: &[Vec<u8>]) -> Vec<u8> {
    let [mut text, donor] = [(); 2].map(|()| words(&samples[random.below(samples.len())]));
    let line_start = |words: &[&[u8]], at: usize| words[..at].iter().rposition(|word| word == b"\n").unwrap_or(at);
    for _ in 0..=random.below(3).saturating_sub(1) * random.below(4) {
        if text.is_empty() || donor.is_empty() {
            break;
        }
        let (at, from) = (random.below(text.len()), random.below(donor.len()));
        let next = |test: fn(&u8) -> bool| text[at..].iter().position(|word| test(&word[0])).map_or(at, |to| at + to);
        let (name, number) = (next(u8::is_ascii_alphabetic), next(u8::is_ascii_digit));
        match random.below(12) {
            0 => drop(text.drain(at..text.len().min(at + 1 + random.below(4)))),
            1 => drop(text.splice(at..at, donor[from..].iter().copied().take(1 + random.below(12)))),
            2 => text.insert(at, &BYTES[random.below(BYTES.len())..][..1]),
            3 => text[at] = &BYTES[random.below(BYTES.len())..][..1],
            4 => text.truncate(at),
            5..=7 => text[name] = donor[from..].iter().find(|word| word[0].is_ascii_alphabetic()).unwrap_or(&donor[0]),
            8 | 9 => text[number] = random.pick(&NUMBERS.split(' ').collect::<Vec<_>>()).as_bytes(),
            _ => {
                let line = donor[line_start(&donor, from)..].split(|word| word == b"\n").find(|line| !line.is_empty());
                let at = line_start(&text, at);
                text.splice(at..at, line.unwrap_or_default().iter().copied());
            }
        }
    }
    text.concat()
}
