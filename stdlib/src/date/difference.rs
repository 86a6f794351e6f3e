//! How far apart two moments are, in units of the calendar.

use super::calendar::{Civil, DAY, days_in_month};
use super::moment::{MICROSECONDS, Moment};
use super::relative::Relative;
use super::zone::Zone;

/// The distance, and the whole days in it. Months are measured back from the later moment, unless `is_inverted`.
pub fn difference(earlier: &Moment, later: &Moment, is_inverted: bool) -> (Relative, i64) {
    let shares_rules =
        matches!((&earlier.zone, &later.zone), (Zone::Named(one, _), Zone::Named(other, _)) if one == other);
    let (from, to) = (earlier.civil(), later.civil());
    let elapsed = |start: i64| {
        (i128::from(later.seconds) - i128::from(start)) * i128::from(MICROSECONDS)
            + i128::from(later.microseconds - earlier.microseconds)
    };
    // A day in a zone lasts until its clocks show the same time again.
    let after_days = |days: i64| match days {
        1.. if shares_rules => earlier.zone.instant_of(from.plus(0, 0, days).seconds()),
        _ => earlier.seconds.wrapping_add(days.wrapping_mul(DAY)),
    };
    let estimate = (elapsed(earlier.seconds) / i128::from(DAY * MICROSECONDS)) as i64;
    let total_days = (estimate - 1..=estimate + 1).rfind(|&days| elapsed(after_days(days)) >= 0).unwrap_or(0).max(0);
    let rest = elapsed(after_days(total_days)) as i64;

    let mut months = (to.year - from.year) * 12 + to.month - from.month;
    let mut days = to.day - from.day + total_days - (to.days() - from.days());
    let mut borrowed = if is_inverted { from } else { to.plus(0, -1, 0) };
    while days < 0 {
        let Civil { year, month, .. } = borrowed;
        days += days_in_month(year, month);
        months -= 1;
        borrowed.month += if is_inverted { 1 } else { -1 };
    }
    let (seconds, microseconds) = (rest / MICROSECONDS, rest % MICROSECONDS);
    let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    let (years, months) = (months / 12, months % 12);
    (Relative { years, months, days, hours, minutes, seconds, microseconds, ..Relative::default() }, total_days)
}
