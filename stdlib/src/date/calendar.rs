//! The Gregorian calendar, for all the years that 64 bits of seconds can reach.

use jiff::civil::Date;

pub const DAY: i64 = 86_400;
/// The calendar repeats every 400 years, which brings any date within jiff's range.
const CYCLE_YEARS: i64 = 400;
pub const CYCLE_DAYS: i64 = 146_097;
const EPOCH: Date = Date::constant(1970, 1, 1);

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// What a wall clock shows. A field may be out of its range, and then carries into the next.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Civil {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
}

/// A sum of products, which wraps as in PHP.
pub fn total<const COUNT: usize>(terms: [(i64, i64); COUNT]) -> i64 {
    terms.into_iter().fold(0, |sum, (amount, unit)| sum.wrapping_add(amount.wrapping_mul(unit)))
}

pub fn days_in_month(year: i64, month: i64) -> i64 {
    Civil::date(year, month + 1, 0).normalized().day
}

pub fn is_valid_date(year: i64, month: i64, day: i64) -> bool {
    (1..=12).contains(&month) && day >= 1 && (day <= 28 || day <= days_in_month(year, month))
}

impl Civil {
    pub fn date(year: i64, month: i64, day: i64) -> Civil {
        Civil { year, month, day, ..Civil::default() }
    }

    /// Days of the week count from Monday as one.
    pub fn from_iso_week(year: i64, week: i64, weekday: i64) -> Civil {
        let fourth = Civil::date(year, 1, 4);
        Civil::date(year, 1, total([(week, 7), (weekday, 1), (3 + fourth.iso_weekday(), -1)]))
    }

    pub fn from_seconds(seconds: i64) -> Civil {
        let (days, time) = (seconds.div_euclid(DAY), seconds.rem_euclid(DAY));
        let date = EPOCH + jiff::SignedDuration::from_hours(24 * days.rem_euclid(CYCLE_DAYS));
        Civil {
            year: i64::from(date.year()) + CYCLE_YEARS * days.div_euclid(CYCLE_DAYS),
            month: date.month().into(),
            day: date.day().into(),
            hour: time / 3600,
            minute: time / 60 % 60,
            second: time % 60,
        }
    }

    /// Since 1970.
    pub fn days(self) -> i64 {
        let months = self.month.wrapping_sub(1);
        let year = self.year.wrapping_add(months.div_euclid(12));
        let first = Date::constant(year.rem_euclid(CYCLE_YEARS) as i16, months.rem_euclid(12) as i8 + 1, 1);
        let within_cycle = first.duration_since(EPOCH).as_secs() / DAY;
        total([(year.div_euclid(CYCLE_YEARS), CYCLE_DAYS), (within_cycle - 1, 1), (self.day, 1)])
    }

    pub fn seconds(self) -> i64 {
        total([(self.days(), DAY), (self.hour, 3600), (self.minute, 60), (self.second, 1)])
    }

    pub fn normalized(self) -> Civil {
        Civil::from_seconds(self.seconds())
    }

    pub fn with_date_of(self, other: Civil) -> Civil {
        Civil { year: other.year, month: other.month, day: other.day, ..self }
    }

    pub fn plus(self, years: i64, months: i64, days: i64) -> Civil {
        let (year, month) = (self.year.wrapping_add(years), self.month.wrapping_add(months));
        Civil { year, month, day: self.day.wrapping_add(days), ..self }
    }

    /// Sunday is zero.
    pub fn weekday(self) -> i64 {
        self.days().wrapping_add(4).rem_euclid(7)
    }

    pub fn iso_weekday(self) -> i64 {
        (self.weekday() + 6) % 7 + 1
    }

    /// From zero.
    pub fn day_of_year(self) -> i64 {
        self.days() - Civil::date(self.year, 1, 1).days()
    }

    /// The year and the week: those of this week's Thursday.
    pub fn iso_week(self) -> (i64, i64) {
        let thursday = self.plus(0, 0, 4 - self.iso_weekday()).normalized();
        (thursday.year, thursday.day_of_year() / 7 + 1)
    }
}
