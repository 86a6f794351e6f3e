//! [The letters of `date`](https://www.php.net/manual/en/datetime.format.php).

use spoor_vm::prelude::*;

use super::calendar::{Civil, DAY, MONTHS, WEEKDAYS, days_in_month};
use super::moment::Moment;
use super::zone::offset_text;

constants! {
    DATE_ATOM: str = r"Y-m-d\TH:i:sP",
    DATE_COOKIE: str = "l, d-M-Y H:i:s T",
    DATE_ISO8601: str = r"Y-m-d\TH:i:sO",
    DATE_ISO8601_EXPANDED: str = r"X-m-d\TH:i:sP",
    DATE_RFC822: str = "D, d M y H:i:s O",
    DATE_RFC850: str = "l, d-M-y H:i:s T",
    DATE_RFC1036: str = DATE_RFC822,
    DATE_RFC1123: str = DATE_RFC2822,
    #[deprecated("since 8.5, as this format ignores the associated timezone and always uses GMT")]
    DATE_RFC7231: str = r"D, d M Y H:i:s \G\M\T",
    DATE_RFC2822: str = "D, d M Y H:i:s O",
    DATE_RFC3339: str = DATE_ATOM,
    DATE_RFC3339_EXTENDED: str = r"Y-m-d\TH:i:s.vP",
    DATE_RSS: str = DATE_RFC2822,
    DATE_W3C: str = DATE_ATOM,
}

/// The number that a letter stands for, and the least digits that it is written with.
pub fn number(letter: u8, moment: &Moment, civil: Civil) -> Option<(i64, usize)> {
    let padded = |is_padded: bool| 1 + usize::from(is_padded);
    Some(match letter {
        b'd' | b'j' => (civil.day, padded(letter == b'd')),
        b'm' | b'n' => (civil.month, padded(letter == b'm')),
        b'H' | b'G' => (civil.hour, padded(letter == b'H')),
        b'h' | b'g' => ((civil.hour + 11) % 12 + 1, padded(letter == b'h')),
        b'i' => (civil.minute, 2),
        b's' => (civil.second, 2),
        b'Y' => (civil.year, 4),
        b'y' => (civil.year % 100, 2),
        b'N' => (civil.iso_weekday(), 1),
        b'w' => (civil.weekday(), 1),
        b'z' => (civil.day_of_year(), 1),
        b'W' => (civil.iso_week().1, 2),
        b'o' => (civil.iso_week().0, 1),
        b't' => (days_in_month(civil.year, civil.month), 1),
        b'L' => (days_in_month(civil.year, 2) - 28, 1),
        b'B' => (moment.seconds.wrapping_add(3600).rem_euclid(DAY) * 10 / 864, 3),
        b'u' => (moment.microseconds, 6),
        b'v' => (moment.microseconds / 1000, 3),
        b'I' => (moment.zone.period_at(moment.seconds).is_summer.into(), 1),
        b'Z' => (moment.offset(), 1),
        b'U' => (moment.seconds, 1),
        _ => return None,
    })
}

pub fn append_number(text: &mut Str, number: i64, digits: usize) {
    if number < 0 {
        text.push(b'-');
    }
    let mut buffer = itoa::Buffer::new();
    let written = buffer.format(number.unsigned_abs());
    (written.len()..digits).for_each(|_| text.push(b'0'));
    text.append(written.as_bytes());
}

pub fn format(moment: &Moment, layout: &[u8]) -> Str {
    let (civil, mut text) = (moment.civil(), Str::with_capacity(32));
    let weekday = || WEEKDAYS[civil.weekday() as usize].as_bytes();
    let month = MONTHS[civil.month as usize - 1].as_bytes();
    let mut letters = layout.iter().copied();
    while let Some(letter) = letters.next() {
        match letter {
            b'\\' => text.push(letters.next().unwrap_or(0)),
            b'D' => text.append(&weekday()[..3]),
            b'l' => text.append(weekday()),
            b'M' => text.append(&month[..3]),
            b'F' => text.append(month),
            b'S' => text.append(match civil.day {
                1 | 21 | 31 => b"st",
                2 | 22 => b"nd",
                3 | 23 => b"rd",
                _ => b"th",
            }),
            b'a' => text.append(if civil.hour < 12 { b"am" } else { b"pm" }),
            b'A' => text.append(if civil.hour < 12 { b"AM" } else { b"PM" }),
            b'X' | b'x' => {
                if civil.year >= if letter == b'X' { 0 } else { 10_000 } {
                    text.push(b'+');
                }
                append_number(&mut text, civil.year, 4);
            }
            b'e' => text.append(&moment.zone.name()),
            b'T' if moment.zone.kind() == 1 => text.append(&format(moment, br"\G\M\TO")),
            b'T' => text.append(&moment.zone.period_at(moment.seconds).abbreviation),
            b'p' if matches!(&moment.zone.period_at(moment.seconds).abbreviation[..], b"UTC" | b"Z" | b"+00:00")
                || moment.zone.name() == *"UTC" =>
            {
                text.push(b'Z');
            }
            b'P' | b'p' => text.append(offset_text(moment.offset() / 60 * 60).as_bytes()),
            b'O' => text.append(offset_text(moment.offset() / 60 * 60).replace(':', "").as_bytes()),
            b'c' => text.append(&format(moment, DATE_ATOM.as_bytes())),
            b'r' => text.append(&format(moment, DATE_RFC2822.as_bytes())),
            _ => match number(letter, moment, civil) {
                Some((number, digits)) => append_number(&mut text, number, digits),
                None => text.push(letter),
            },
        }
    }
    text
}
