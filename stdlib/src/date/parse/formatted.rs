//! Reading a date [in a given format](https://www.php.net/manual/en/datetimeimmutable.createfromformat.php).

use super::Parsed;
use super::words::{self, Found};
use crate::date::calendar::Civil;
use crate::date::relative::WeekdaySearch;
use crate::date::zone::Zone;

const SEPARATORS: &[u8] = b";:/.,-()";

struct Reader<'a> {
    rest: &'a [u8],
    parsed: Parsed,
}

type Outcome<T = ()> = Result<T, &'static str>;

impl Reader<'_> {
    fn take<T>(&mut self, found: Found<T>, complaint: &'static str) -> Outcome<T> {
        let (value, length) = found.ok_or(complaint)?;
        self.rest = &self.rest[length..];
        Ok(value)
    }

    fn number(&mut self, least: usize, most: usize, complaint: &'static str) -> Outcome<Option<i64>> {
        self.take(words::digits(self.rest, most).filter(|&(_, length)| length >= least), complaint).map(Some)
    }

    fn byte(&mut self, choices: &[u8], complaint: &'static str) -> Outcome {
        self.take(self.rest.first().filter(|byte| choices.contains(byte)).map(|_| ((), 1)), complaint)
    }

    fn skip_while(&mut self, test: impl Fn(&u8) -> bool) {
        self.rest = &self.rest[self.rest.iter().take_while(|byte| test(byte)).count()..];
    }

    /// Gives the fields that are not yet known their values at the epoch.
    fn fill(&mut self, with_date: bool) {
        let Parsed { year, month, day, hour, minute, second, microsecond, .. } = &mut self.parsed;
        let fields = [(hour, 0), (minute, 0), (second, 0), (microsecond, 0), (year, 1970), (month, 1), (day, 1)];
        for (field, value) in fields.into_iter().take(if with_date { 7 } else { 4 }) {
            field.get_or_insert(value);
        }
    }

    fn read(&mut self, letter: u8) -> Outcome {
        let rest = self.rest;
        match letter {
            b'd' | b'j' => self.parsed.day = self.number(1, 2, "A two digit day could not be found")?,
            b'm' | b'n' => self.parsed.month = self.number(1, 2, "A two digit month could not be found")?,
            b'Y' => self.parsed.year = self.number(4, 4, "A four digit year could not be found")?,
            b'y' => self.parsed.year = self.number(2, 2, "A two digit year could not be found")?.map(words::full_year),
            b'X' | b'x' => {
                self.parsed.year =
                    Some(self.take(words::signed(rest, 19), "An expanded digit year could not be found")?)
            }
            b'M' | b'F' => {
                let month = words::month(rest).or_else(|| words::roman_month(rest));
                self.parsed.month = Some(self.take(month, "A textual month could not be found")?);
            }
            b'D' | b'l' => {
                let weekday = self.take(words::weekday(rest), "A textual day could not be found")?;
                (self.parsed.relative().weekday, self.parsed.relative().search) =
                    (Some(weekday), WeekdaySearch::FromToday);
            }
            b'S' => self.take(words::ordinal_suffix(rest), "A two digit suffix could not be found")?,
            b'z' => {
                let year = self.parsed.year.ok_or("A 'day of year' can only come after a year has been found")?;
                let day = self.number(1, 3, "A three digit day-of-year could not be found")?.unwrap_or_default();
                let Civil { year, month, day, .. } = Civil::date(year, 1, day + 1).normalized();
                (self.parsed.year, self.parsed.month, self.parsed.day) = (Some(year), Some(month), Some(day));
            }
            b'G' | b'H' | b'g' | b'h' => {
                self.parsed.hour = self.number(1, 2, "A two digit hour could not be found")?;
                if letter.is_ascii_lowercase() && self.parsed.hour > Some(12) {
                    return Err("Hour cannot be higher than 12");
                }
            }
            b'a' | b'A' => {
                let hour = self.parsed.hour.ok_or("Meridian can only come after an hour has been found")?;
                if hour > 12 {
                    return Err("Hour cannot be higher than 12");
                }
                self.parsed.hour = Some(hour % 12 + self.take(words::meridian(rest), "A meridian could not be found")?);
            }
            b'i' => self.parsed.minute = self.number(2, 2, "A two digit minute could not be found")?,
            b's' => self.parsed.second = self.number(2, 2, "A two digit second could not be found")?,
            b'u' => {
                self.parsed.microsecond =
                    Some(self.take(words::fraction(rest, 6), "A six digit microsecond could not be found")?)
            }
            b'v' => {
                self.parsed.microsecond =
                    Some(self.take(words::fraction(rest, 3), "A three digit millisecond could not be found")?)
            }
            b'U' => {
                let seconds = self.take(words::signed(rest, 19), "Found unexpected data")?;
                self.parsed.set_timestamp(seconds);
            }
            b'e' | b'T' | b'O' | b'P' | b'p' => {
                let zone = words::zone(rest).and_then(|length| Some((Zone::parse(&rest[..length])?, length)));
                self.parsed.zone = Some(self.take(zone, "The timezone could not be found in the database")?);
                self.parsed.has_zone = true;
            }
            b'!' => {
                self.parsed = Parsed { errors: std::mem::take(&mut self.parsed.errors), ..Parsed::default() };
                self.fill(true);
            }
            b'|' => self.fill(true),
            b'+' => {}
            b' ' => self.skip_while(|byte| matches!(byte, b' ' | b'\t')),
            b'?' => self.rest = &rest[1..],
            b'*' => {
                self.rest = rest.get(1..).unwrap_or_default();
                self.skip_while(|byte| !b" \t.,:;/-0123456789".contains(byte));
            }
            b'#' => self.byte(SEPARATORS, "The separation symbol ([;:/.,-]) could not be found")?,
            _ if SEPARATORS.contains(&letter) => self.byte(&[letter], "The separation symbol could not be found")?,
            _ => self.byte(&[letter], "The format separator does not match")?,
        }
        Ok(())
    }
}

impl Parsed {
    pub fn from_format(format: &[u8], text: &[u8]) -> Parsed {
        let (mut reader, mut letters) = (Reader { rest: text, parsed: Parsed::default() }, format.iter());
        while let Some(&letter) = letters.next() {
            let position = text.len() - reader.rest.len();
            let outcome = match letter {
                _ if reader.rest.is_empty() && !b"!|+*".contains(&letter) => {
                    reader.parsed.errors.push((position, "Not enough data available to satisfy format"));
                    break;
                }
                b'\\' => letters.next().map_or(Err("Escaped character expected"), |&escaped| {
                    reader.byte(&[escaped], "The escaped character could not be found")
                }),
                _ => reader.read(letter),
            };
            if let Err(message) = outcome {
                reader.parsed.errors.push((position, message));
                // This fault is the format's, so the rest of the text tells nothing more.
                if letter == b'z' {
                    return reader.parsed;
                }
            }
        }
        let position = text.len() - reader.rest.len();
        let Parsed { hour, minute, second, microsecond, .. } = reader.parsed;
        if hour.or(minute).or(second).or(microsecond).is_some() {
            reader.fill(false);
        }
        let mut parsed = reader.parsed;
        if position < text.len() {
            let remarks = if format.contains(&b'+') { &mut parsed.warnings } else { &mut parsed.errors };
            remarks.push((position, "Trailing data"));
        }
        parsed.check_ranges(position);
        parsed
    }
}
