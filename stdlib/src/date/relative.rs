//! Moving a moment by units of the calendar and the clock, or to a day of some kind.

use super::calendar::{Civil, total};
use super::moment::Moment;

#[derive(Clone, Copy, Default)]
pub struct Relative {
    pub years: i64,
    pub months: i64,
    pub days: i64,
    pub hours: i64,
    pub minutes: i64,
    pub seconds: i64,
    pub microseconds: i64,
    /// Hours and shorter units are time that passes, as in a duration. In words, they move the wall clock.
    pub is_elapsed: bool,
    /// Sunday is zero.
    pub weekday: Option<i64>,
    pub search: WeekdaySearch,
    pub working_days: Option<i64>,
    pub anchor: Option<Anchor>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum WeekdaySearch {
    #[default]
    AfterToday,
    FromToday,
    /// From Monday to Sunday.
    WithinWeek,
    /// Sunday here starts today's week, and ends the one that is searched.
    WeekBefore,
}

/// A place in the month.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    FirstDay,
    LastDay,
    /// Weekdays are counted from its start, or back from its end.
    Start,
    End,
}

fn add_working_days(civil: Civil, count: i64) -> Civil {
    // A weekend counts as the Friday before it when going forward, and otherwise as the Monday after it.
    let weekday = civil.iso_weekday() - 1;
    let target = weekday.min(if count > 0 { 4 } else { 5 }).wrapping_add(count);
    civil.plus(0, 0, total([(target.div_euclid(5), 7), (target.rem_euclid(5) - weekday, 1)]))
}

impl Relative {
    pub fn amounts(&mut self) -> [&mut i64; 7] {
        let Relative { years, months, days, hours, minutes, seconds, microseconds, .. } = self;
        [years, months, days, hours, minutes, seconds, microseconds]
    }

    pub fn negated(mut self) -> Relative {
        self.amounts().into_iter().for_each(|amount| *amount = amount.wrapping_neg());
        Relative { working_days: self.working_days.map(i64::wrapping_neg), ..self }
    }

    fn days_to_weekday(&self, today: Civil) -> i64 {
        let Some(weekday) = self.weekday else { return 0 };
        let ahead = (weekday - today.weekday()).rem_euclid(7);
        match self.search {
            WeekdaySearch::WithinWeek => (weekday + 6) % 7 + 1 - today.iso_weekday(),
            WeekdaySearch::WeekBefore => (weekday + 6) % 7 + 1 - today.weekday() - 7,
            WeekdaySearch::AfterToday if ahead == 0 && self.days >= 0 => 7,
            _ => ahead,
        }
    }

    pub fn apply(&self, mut civil: Civil, moment: &mut Moment) {
        let mut months = self.months;
        if let Some(anchor) = self.anchor {
            civil.day = 1;
            if matches!(anchor, Anchor::Start | Anchor::End) {
                civil = civil.plus(0, std::mem::take(&mut months), 0).plus(0, (anchor == Anchor::End).into(), 0);
            }
        }
        civil = civil.normalized();
        civil = civil.plus(0, 0, self.days_to_weekday(civil)).normalized().plus(self.years, months, self.days);
        match self.anchor {
            Some(Anchor::FirstDay) => civil.day = 1,
            Some(Anchor::LastDay) => civil = Civil { day: 0, ..civil.plus(0, 1, 0) },
            _ => {}
        }
        let time = total([(self.hours, 3600), (self.minutes, 60), (self.seconds, 1)]);
        let (shown, elapsed) = if self.is_elapsed { (0, time) } else { (time, 0) };
        civil.second = civil.second.wrapping_add(shown);
        moment.set_civil(self.working_days.map_or(civil, |count| add_working_days(civil, count)));
        moment.advance(elapsed, self.microseconds);
    }
}
