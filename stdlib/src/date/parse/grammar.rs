//! [The forms that `strtotime` reads](https://www.php.net/manual/en/datetime.formats.php). At each position the longest
//! match wins, and of those the first.

use Meaning::*;

use super::Parsed;
use super::pattern::{Fields, longest_match};
use super::words::Unit;
use crate::date::calendar::Civil;
use crate::date::relative::{Anchor, Relative, WeekdaySearch};
use crate::date::zone::Zone;

#[derive(Clone, Copy)]
enum Meaning {
    /// Whichever of a date, a time and a zone it has.
    Plain,
    FirstOfMonth,
    /// Four digits, which are a year if there already is a time.
    TimeOrYear,
    Year,
    IsoWeek,
    Timestamp,
    /// So many days from today.
    Midnight(i64),
    Noon,
    /// So many minutes from the hour.
    Around(i64),
    Anchored(Anchor),
    WeekdayOfMonth,
    Weekday,
    Week(i64),
    Counted,
    Ordinal,
    Ago,
}

/// Common forms that no other can outdo, and so are tried first.
const DECISIVE: &[(&str, Meaning)] = &[("%Y-%M-%D", Plain), ("(t)%H:%I:%S(.%f)~", Plain), ("%n %u$", Counted)];

const RULES: &[(&str, Meaning)] = &[
    ("now", Plain),
    ("today", Midnight(0)),
    ("midnight", Midnight(0)),
    ("yesterday", Midnight(-1)),
    ("tomorrow", Midnight(1)),
    ("noon", Noon),
    ("@%n(.%f)", Timestamp),
    ("first day of", Anchored(Anchor::FirstDay)),
    ("last day of", Anchored(Anchor::LastDay)),
    ("back of %h([ ]*%a)", Around(15)),
    ("front of %h([ ]*%a)", Around(-15)),
    ("%o %w of", WeekdayOfMonth),
    ("%g([:.]%I)( )%a$", Plain),
    ("%g[:.]%i[:.]%S([:.]%f)( )%a$", Plain),
    ("t%h", Plain),
    ("(t)%h[:.]%i", Plain),
    ("(t)%h[:.]%i[:.]%s(.%f)", Plain),
    ("(t)%H%I", TimeOrYear),
    ("(t)%H%I%S", Plain),
    ("%m/%d(/%y)", Plain),
    ("%X-%M-%D", Plain),
    ("%Y/%m/%d(/)", Plain),
    ("%Y-%m", FirstOfMonth),
    ("%y-%m-%d", Plain),
    ("%d[ \t.-]*%B[ .-]*%y", Plain),
    ("%d[.\t-]%m[.-]%Y", Plain),
    ("%d[.\t]%m.%C", Plain),
    ("%B[ .\t-]*%Y", FirstOfMonth),
    ("%Y[ .\t-]*%B", FirstOfMonth),
    ("%B[ .\t-]*%d[,.\t ][,.\t ]*%y", Plain),
    ("%B[ .\t-]*%d$", Plain),
    ("%B[ .\t-]*%d[,.\t ][,.\t ]*", Plain),
    ("%d[ .\t-]*%B", Plain),
    ("%Y%M%D", Plain),
    ("%Y%M%Dt%h(:)%I(:)%S", Plain),
    ("%Y:%M:%D %H:%I:%S", Plain),
    ("%Y([.-])%j", Plain),
    ("%Y(-)w%W([-]*%N)", IsoWeek),
    ("%b-%D-%y", Plain),
    ("%y-%b-%D", Plain),
    ("%d/%b/%Y:%H:%I:%S", Plain),
    ("%Y", Year),
    ("ago", Ago),
    ("%w", Weekday),
    ("this week", Week(0)),
    ("next week", Week(1)),
    ("last week", Week(-1)),
    ("previous week", Week(-1)),
    ("%o %u", Ordinal),
    ("%b", Plain),
    ("%z", Plain),
    ("%B[ .\t-]*%d[,.\t ][,.\t ]*%g[:.]%I([:.]%S)( )%a$", Plain),
    ("%B[ .\t-]*%d[,.\t ][,.\t ]*(t)%h[:.]%i([:.]%s)", Plain),
    ("%n( )%u", Counted),
];

type Outcome = Result<(), &'static str>;

impl Parsed {
    pub fn from_text(text: &[u8]) -> Parsed {
        let (mut parsed, mut position) = (Parsed::default(), 0);
        if text.is_empty() {
            parsed.errors.push((0, "Empty string"));
        }
        let text = text.trim_ascii();
        while let Some(byte) = text.get(position) {
            if b" \t\n\0,.".contains(byte) {
                position += 1;
                continue;
            }
            let attempt = |rule: &(&str, Meaning)| Some((longest_match(rule.0, text, position)?, rule.1));
            let longest = || RULES.iter().rev().filter_map(attempt).max_by_key(|((end, _), _)| *end);
            let (end, outcome) = match DECISIVE.iter().find_map(attempt).or_else(longest) {
                Some(((end, fields), meaning)) => (end, parsed.take(meaning, fields, text, position)),
                None => (position + 1, Err("Unexpected character")),
            };
            parsed.errors.extend(outcome.err().map(|message| (position, message)));
            position = end;
        }
        parsed.check_ranges(text.len() + 1);
        parsed
    }

    fn take(&mut self, meaning: Meaning, fields: Fields, text: &[u8], position: usize) -> Outcome {
        let Fields { count, unit, .. } = fields;
        match meaning {
            TimeOrYear if self.has_time => self.year = fields.hour.map(|century| 100 * century + fields.minute),
            Plain | TimeOrYear => return self.take_plain(fields, text),
            FirstOfMonth => return self.take_plain(Fields { day: Some(1), ..fields }, text),
            Year => self.year = fields.year,
            IsoWeek => {
                let date = Civil::from_iso_week(fields.year.unwrap_or_default(), count, fields.day.unwrap_or(1));
                self.relative().days = date.day - 1;
                return self.take_plain(Fields { month: Some(1), day: Some(1), ..fields }, text);
            }
            Timestamp => {
                self.set_timestamp(count);
                self.relative().microseconds = if text[position + 1] == b'-' { -1 } else { 1 } * fields.microsecond;
            }
            Midnight(0) => self.forget_time(),
            Midnight(days) => {
                self.relative().days = days;
                self.forget_time();
            }
            Noon => return self.take_plain(Fields { hour: Some(12), ..fields }, text),
            Around(minutes) => {
                self.set_time([hour_of_day(fields) + minutes.div_euclid(60), minutes.rem_euclid(60), 0, 0]);
                self.has_time = true;
            }
            Anchored(anchor) => self.relative().anchor = Some(anchor),
            WeekdayOfMonth => {
                self.relative().anchor = Some(if count > 0 { Anchor::Start } else { Anchor::End });
                self.add(count, unit, WeekdaySearch::FromToday);
                self.forget_time();
            }
            Weekday => {
                let is_in_week = self.relative().search == WeekdaySearch::WithinWeek;
                self.add(0, unit, if is_in_week { WeekdaySearch::WithinWeek } else { WeekdaySearch::FromToday });
                self.forget_time();
            }
            Week(weeks) => {
                self.add(weeks, Some(Unit::Amount(2, 7)), WeekdaySearch::WithinWeek);
                self.relative().search = WeekdaySearch::WithinWeek;
                self.relative().weekday.get_or_insert(1);
            }
            Counted => self.add(count, unit, WeekdaySearch::FromToday),
            Ordinal => {
                self.add(count, unit, if count == 0 { WeekdaySearch::FromToday } else { WeekdaySearch::AfterToday });
                if !matches!(unit, Some(Unit::Amount(..))) {
                    self.forget_time();
                }
            }
            Ago => self.relative = Some(Relative { search: WeekdaySearch::WeekBefore, ..self.relative().negated() }),
        }
        Ok(())
    }

    fn forget_time(&mut self) {
        self.set_time([0; 4]);
        self.has_time = false;
    }

    fn add(&mut self, count: i64, unit: Option<Unit>, search: WeekdaySearch) {
        let relative = self.relative();
        let (index, amount) = match unit {
            Some(Unit::Amount(index, size)) => (index, count.wrapping_mul(size)),
            Some(Unit::Weekday(weekday)) => {
                (relative.weekday, relative.search) = (Some(weekday), search);
                (2, (count - i64::from(count > 0)).wrapping_mul(7))
            }
            _ => return relative.working_days = Some(count),
        };
        let total = &mut *relative.amounts()[index];
        *total = total.wrapping_add(amount);
    }

    fn take_plain(&mut self, fields: Fields, text: &[u8]) -> Outcome {
        if fields.month.is_some() {
            if std::mem::replace(&mut self.has_date, true) {
                return Err("Double date specification");
            }
            (self.year, self.month, self.day) = (fields.year.or(self.year), fields.month, fields.day.or(self.day));
        }
        if fields.hour.is_some() {
            if std::mem::replace(&mut self.has_time, true) {
                return Err("Double time specification");
            }
            self.set_time([hour_of_day(fields), fields.minute, fields.second, fields.microsecond]);
        }
        let Some((start, end)) = fields.zone else { return Ok(()) };
        if std::mem::replace(&mut self.has_zone, true) {
            const DOUBLE: &str = "Double timezone specification";
            if !self.warnings.is_empty() {
                return Err(DOUBLE);
            }
            self.warnings.push((start, DOUBLE));
            return Ok(());
        }
        self.zone = Some(Zone::parse(&text[start..end]).ok_or("The timezone could not be found in the database")?);
        Ok(())
    }
}

fn hour_of_day(fields: Fields) -> i64 {
    let hour = fields.hour.unwrap_or_default();
    fields.meridian.map_or(hour, |half| hour % 12 + half)
}
