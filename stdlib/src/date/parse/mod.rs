//! What a text says about a date, which may leave much unsaid.

mod formatted;
mod grammar;
mod pattern;
mod words;

use spoor_vm::prelude::*;

use super::calendar::{Civil, is_valid_date};
use super::moment::Moment;
use super::relative::{Anchor, Relative};
use super::zone::Zone;

/// Messages, each with the position that it is about.
type Remarks = Vec<(usize, &'static str)>;

#[derive(Clone, Default)]
pub struct Parsed {
    year: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    hour: Option<i64>,
    minute: Option<i64>,
    second: Option<i64>,
    microsecond: Option<i64>,
    pub zone: Option<Zone>,
    pub relative: Option<Relative>,
    pub has_date: bool,
    pub has_time: bool,
    pub has_zone: bool,
    pub is_timestamp: bool,
    pub warnings: Remarks,
    pub errors: Remarks,
}

impl Parsed {
    fn set_time(&mut self, [hour, minute, second, microsecond]: [i64; 4]) {
        (self.hour, self.minute, self.second) = (Some(hour), Some(minute), Some(second));
        self.microsecond = Some(microsecond);
    }

    fn relative(&mut self) -> &mut Relative {
        self.relative.get_or_insert_default()
    }

    fn set_timestamp(&mut self, seconds: i64) {
        (self.year, self.month, self.day) = (Some(1970), Some(1), Some(1));
        self.set_time([0; 4]);
        self.relative().seconds = self.relative().seconds.wrapping_add(seconds);
        (self.zone, self.has_zone, self.is_timestamp) = (Some(Zone::Offset(0)), true, true);
    }

    fn check_ranges(&mut self, position: usize) {
        if self.hour > Some(23) || self.minute > Some(59) || self.second > Some(59) {
            self.warnings.push((position, "The parsed time was invalid"));
        }
        if let (Some(month), Some(day)) = (self.month, self.day)
            && !is_valid_date(self.year.unwrap_or(2000), month, day)
        {
            self.warnings.push((position, "The parsed date was invalid"));
        }
    }

    fn over(&self, base: Civil) -> Civil {
        Civil {
            year: self.year.unwrap_or(base.year),
            month: self.month.unwrap_or(base.month),
            day: self.day.unwrap_or(base.day),
            hour: self.hour.unwrap_or(base.hour),
            minute: self.minute.unwrap_or(base.minute),
            second: self.second.unwrap_or(base.second),
        }
    }

    /// Changes only what the text speaks of.
    pub fn modify(&self, moment: &mut Moment) {
        if self.is_timestamp {
            moment.zone = Zone::Offset(0);
        }
        moment.microseconds = self.microsecond.unwrap_or(moment.microseconds);
        self.relative.unwrap_or_default().apply(self.over(moment.civil()), moment);
    }

    /// The moment that the text means, if it is read at `now`. A date with no time means its midnight.
    pub fn complete(&self, now: Moment) -> Moment {
        let mut base = now.civil();
        if self.has_date && !self.has_time {
            base = Civil::default().with_date_of(base);
        }
        let is_relative = [self.year, self.month, self.day, self.hour].iter().all(Option::is_none);
        let microseconds = self.microsecond.unwrap_or(if is_relative { now.microseconds } else { 0 });
        let mut moment = Moment { microseconds, zone: self.zone.clone().unwrap_or(now.zone), ..now };
        self.relative.unwrap_or_default().apply(self.over(base), &mut moment);
        moment
    }

    /// The first error, as PHP words it after the text.
    pub fn complaint(&self, text: &[u8]) -> Option<Str> {
        let &(position, message) = self.errors.first()?;
        let culprit = Bytes(text.trim_ascii_start().get(position..=position).unwrap_or(b" "));
        Some(Str::message(format_args!("({}) at position {position} ({culprit}): {message}", Bytes(text))))
    }

    pub fn remarks(&self) -> [(&'static str, Value); 4] {
        let list = |remarks: &Remarks| {
            Value::from(remarks.iter().map(|&(position, text)| (position as i64, Value::from(text))).collect::<Array>())
        };
        [
            ("warning_count", self.warnings.len().into()),
            ("warnings", list(&self.warnings)),
            ("error_count", self.errors.len().into()),
            ("errors", list(&self.errors)),
        ]
    }

    /// As `date_parse`.
    pub fn to_array(&self) -> Array {
        let names = ["year", "month", "day", "hour", "minute", "second"];
        let values = [self.year, self.month, self.day, self.hour, self.minute, self.second];
        let mut fields: Vec<_> =
            names.into_iter().zip(values.map(|value| value.map_or(Value::FALSE, Value::from))).collect();
        fields.push(("fraction", self.microsecond.map_or(Value::FALSE, |fraction| (fraction as f64 / 1e6).into())));
        fields.extend(self.remarks());
        fields.push(("is_localtime", self.has_zone.into()));
        fields.extend(self.has_zone.then(|| ("zone_type", self.zone.as_ref().map_or(0, Zone::kind).into())));
        match &self.zone {
            Some(Zone::Named(name, _)) => {
                fields.extend((*name == *"UTC").then(|| ("tz_abbr", name.into())));
                fields.push(("tz_id", name.into()));
            }
            Some(zone) => {
                let period = zone.period_at(0);
                fields.push(("zone", (period.offset - 3600 * i64::from(period.is_summer)).into()));
                fields.push(("is_dst", period.is_summer.into()));
                fields.extend(matches!(zone, Zone::Abbreviated(_)).then(|| ("tz_abbr", period.abbreviation.into())));
            }
            None => {}
        }
        if let Some(mut relative) = self.relative {
            let mut amounts: Vec<_> =
                names.into_iter().zip(relative.amounts().map(|amount| Value::from(*amount))).collect();
            amounts.extend(relative.weekday.map(|weekday| ("weekday", weekday.into())));
            amounts.extend(relative.working_days.map(|count| ("weekdays", count.into())));
            match relative.anchor {
                Some(Anchor::FirstDay) => amounts.push(("first_day_of_month", Value::TRUE)),
                Some(Anchor::LastDay) => amounts.push(("last_day_of_month", Value::TRUE)),
                _ => {}
            }
            fields.push(("relative", Array::from_iter(amounts).into()));
        }
        fields.into_iter().collect()
    }
}
