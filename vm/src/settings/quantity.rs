//! Sizes such as `128M`.

/// The number, and what is wrong with the text if it had to be guessed.
pub fn parse_quantity(text: &[u8]) -> (i64, Option<String>) {
    let invalid = format_args!("Invalid quantity \"{}\"", text.escape_ascii());
    let (quantity, problem) = read(text.trim_ascii(), invalid);
    (quantity, problem.map(|problem| problem + " for backwards compatibility"))
}

fn read(text: &[u8], invalid: std::fmt::Arguments<'_>) -> (i64, Option<String>) {
    let Some(&last) = text.last() else { return (0, None) };
    let unsigned = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    let (radix, digits) = match unsigned {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'o' | b'O', digits @ ..] => (8, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', letter, ..] if !letter.is_ascii_digit() && !letter.is_ascii_whitespace() && shift(*letter).is_none() => {
            return (0, Some(format!("Invalid prefix \"0{}\", interpreting as \"0\"", letter.escape_ascii())));
        }
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let values = digits.iter().map_while(|&digit| char::from(digit).to_digit(radix));
    let count = values.clone().count();
    if count == 0 {
        let problem =
            if radix != 10 && digits.is_empty() { "no digits after base prefix" } else { "no valid leading digits" };
        return (0, Some(format!("{invalid}: {problem}, interpreting as \"0\"")));
    }
    let magnitude = values.fold(0u64, |sum, digit| sum.saturating_mul(radix.into()).saturating_add(digit.into()));
    let number = if text[0] == b'-' { -i128::from(magnitude) } else { magnitude.into() };

    let suffix = digits[count..].trim_ascii_start();
    let (understood, multiplier) = (text[..text.len() - suffix.len()].escape_ascii(), last.escape_ascii());
    let scaled = number << shift(last).unwrap_or(0);
    let problem = match (suffix.len(), shift(last)) {
        (1.., None) => {
            Some(format!("{invalid}: unknown multiplier \"{multiplier}\", interpreting as \"{understood}\""))
        }
        (2.., _) => Some(format!("{invalid}, interpreting as \"{understood}{multiplier}\"")),
        _ => i64::try_from(scaled).is_err().then(|| format!("{invalid}: value is out of range, using overflow result")),
    };
    (scaled as i64, problem)
}

fn shift(multiplier: u8) -> Option<u32> {
    match multiplier.to_ascii_lowercase() {
        b'k' => Some(10),
        b'm' => Some(20),
        b'g' => Some(30),
        _ => None,
    }
}
