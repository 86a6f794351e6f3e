//! Keys for how English words sound.

use spoor_vm::prelude::*;

#[builtin(leaf)]
fn soundex(string: &[u8]) -> Str {
    // A letter with no sound of its own, `0`, parts two equal codes.
    const CODES: &[u8; 26] = b"01230120022455012623010202";
    let code_of = |letter: u8| CODES[usize::from(letter - b'A')];
    let mut letters = string.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_uppercase);
    let mut key = Str::default();
    if let Some(first) = letters.next() {
        key.push(first);
        let mut previous = code_of(first);
        for code in letters.map(code_of) {
            if code != previous && code != b'0' {
                key.push(code);
            }
            previous = code;
        }
    }
    key.resize(4, b'0');
    key
}

fn is_vowel(letter: u8) -> bool {
    b"AEIOU".contains(&letter)
}

fn softens(letter: u8) -> bool {
    b"EIY".contains(&letter)
}

/// The sound of a word's start, where that is special, and how many letters make it.
fn initial_sound(word: &[u8]) -> (&[u8], usize) {
    match word {
        [b'A', b'E', ..] => (b"E", 2),
        [b'G' | b'K' | b'P', b'N', ..] => (b"N", 2),
        [b'W', b'R', ..] => (b"R", 2),
        [b'W', next, ..] if *next == b'H' || is_vowel(*next) => (b"W", 2),
        [b'X', ..] => (b"S", 1),
        [vowel, ..] if is_vowel(*vowel) => (&word[..1], 1),
        _ => (b"", 0),
    }
}

/// The sound at a position, and how many letters make it. `0` stands for "th" and `X` for "sh".
fn sound(word: &[u8], position: usize) -> (&[u8], usize) {
    let at = |offset: isize| {
        position.checked_add_signed(offset).and_then(|index| word.get(index)).map_or(0, |&letter| letter)
    };
    let (previous, next, after) = (at(-1), at(1), at(2));
    match (at(0), next) {
        (letter, _) if letter == previous && letter != b'C' => (b"", 1),
        (b'B', _) if previous == b'M' => (b"", 1),
        (b'C', b'I') if after == b'A' => (b"X", 2),
        (b'C', _) if softens(next) => (if previous == b'S' { b"" } else { b"S" }, 2),
        (b'C' | b'S', b'H') => (b"X", 2),
        (b'D', b'G') if softens(after) => (b"J", 2),
        (b'G', b'H') if b"BDH".contains(&at(-3)) || at(-4) == b'H' => (b"", 1),
        (b'G', b'H') => (b"F", 2),
        (b'G', b'N') if !after.is_ascii_alphabetic() || after == b'E' && at(3) == b'D' => (b"", 1),
        (b'G', _) if softens(next) => (b"J", 1),
        (b'H', _) if !is_vowel(next) || b"CGPST".contains(&previous) => (b"", 1),
        (b'K', _) if previous == b'C' => (b"", 1),
        (b'C' | b'G' | b'Q', _) => (b"K", 1),
        (b'P', b'H') | (b'V', _) => (b"F", 1),
        (b'S' | b'T', b'I') if matches!(after, b'O' | b'A') => (b"X", 1),
        (b'T', b'H') => (b"0", 2),
        (b'T', b'C') if after == b'H' => (b"", 1),
        (b'W' | b'Y', _) if !is_vowel(next) => (b"", 1),
        (b'D', _) => (b"T", 1),
        (b'X', _) => (b"KS", 1),
        (b'Z', _) => (b"S", 1),
        (letter, _) if is_vowel(letter) || !letter.is_ascii_alphabetic() => (b"", 1),
        _ => (&word[position..=position], 1),
    }
}

#[builtin(leaf)]
fn metaphone(vm: &mut Vm, string: &[u8], #[default(0)] max_phonemes: i64) -> Result<Str> {
    if max_phonemes < 0 {
        return argument_error!(vm, ValueError, 2, "must be greater than or equal to 0");
    }
    let word = string[..memchr::memchr(0, string).unwrap_or(string.len())].to_ascii_uppercase();
    let start = word.iter().take_while(|byte| !byte.is_ascii_alphabetic()).count();
    let (initial, length) = initial_sound(&word[start..]);
    let (mut key, mut position) = (Str::new(initial), start + length);
    while position < word.len() && (max_phonemes == 0 || key.len() < max_phonemes as usize) {
        let (sound, length) = sound(&word, position);
        key.append(sound);
        position += length;
    }
    Ok(key)
}
