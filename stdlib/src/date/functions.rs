//! The functions on plain timestamps.

use spoor_vm::prelude::*;

use super::calendar::{Civil, MONTHS, WEEKDAYS, is_valid_date};
use super::moment::Moment;
use super::parse::Parsed;
use super::zone::{DefaultZone, Zone};

#[builtin(leaf)]
fn date(vm: &mut Vm, format: &[u8], timestamp: Option<i64>) -> Str {
    super::format::format(&Moment::local(vm, timestamp), format)
}

#[builtin(leaf)]
fn gmdate(format: &[u8], timestamp: Option<i64>) -> Str {
    super::format::format(&Moment::at(timestamp, Zone::greenwich()), format)
}

#[builtin(leaf)]
fn idate(vm: &mut Vm, format: &[u8], timestamp: Option<i64>) -> Result<OrFalse<i64>> {
    let &[letter] = format else { return argument_error!(vm, ValueError, 1, "must be one character") };
    let moment = Moment::local(vm, timestamp);
    match super::format::number(letter, &moment, moment.civil()).filter(|_| !b"uv".contains(&letter)) {
        Some((number, _)) => Ok(Some(number)),
        None => argument_error!(vm, ValueError, 1, "must be a valid date format token"),
    }
}

fn make_time(zone: Zone, hour: i64, [minute, second, month, day, year]: [Option<i64>; 5]) -> i64 {
    let now = Moment::at(None, zone.clone()).civil();
    let year = match year {
        Some(year @ 0..70) => year + 2000,
        Some(year @ 70..=100) => year + 1900,
        _ => year.unwrap_or(now.year),
    };
    let (month, day) = (month.unwrap_or(now.month), day.unwrap_or(now.day));
    let (minute, second) = (minute.unwrap_or(now.minute), second.unwrap_or(now.second));
    zone.instant_of(Civil { year, month, day, hour, minute, second }.seconds())
}

#[builtin(leaf)]
fn mktime(
    vm: &mut Vm,
    hour: i64,
    minute: Option<i64>,
    second: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    year: Option<i64>,
) -> OrFalse<i64> {
    Some(make_time(Zone::current(vm), hour, [minute, second, month, day, year]))
}

#[builtin(leaf)]
fn gmmktime(
    hour: i64,
    minute: Option<i64>,
    second: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    year: Option<i64>,
) -> OrFalse<i64> {
    Some(make_time(Zone::Offset(0), hour, [minute, second, month, day, year]))
}

#[builtin(leaf)]
fn checkdate(month: i64, day: i64, year: i64) -> bool {
    (1..=32_767).contains(&year) && is_valid_date(year, month, day)
}

#[builtin(leaf)]
fn strtotime(vm: &mut Vm, datetime: &[u8], #[name("baseTimestamp")] base_timestamp: Option<i64>) -> OrFalse<i64> {
    let parsed = Parsed::from_text(datetime);
    parsed.errors.is_empty().then(|| parsed.complete(Moment::local(vm, base_timestamp)).seconds)
}

#[builtin(leaf)]
fn getdate(vm: &mut Vm, timestamp: Option<i64>) -> Array {
    let moment = Moment::local(vm, timestamp);
    let civil = moment.civil();
    let mut fields = Array::from_iter([
        ("seconds", Value::from(civil.second)),
        ("minutes", civil.minute.into()),
        ("hours", civil.hour.into()),
        ("mday", civil.day.into()),
        ("wday", civil.weekday().into()),
        ("mon", civil.month.into()),
        ("year", civil.year.into()),
        ("yday", civil.day_of_year().into()),
        ("weekday", WEEKDAYS[civil.weekday() as usize].into()),
        ("month", MONTHS[civil.month as usize - 1].into()),
    ]);
    fields.push(moment.seconds);
    fields
}

#[builtin(leaf)]
fn localtime(vm: &mut Vm, timestamp: Option<i64>, #[default(false)] associative: bool) -> Array {
    let moment = Moment::local(vm, timestamp);
    let civil = moment.civil();
    let fields = [
        ("tm_sec", civil.second),
        ("tm_min", civil.minute),
        ("tm_hour", civil.hour),
        ("tm_mday", civil.day),
        ("tm_mon", civil.month - 1),
        ("tm_year", civil.year - 1900),
        ("tm_wday", civil.weekday()),
        ("tm_yday", civil.day_of_year()),
        ("tm_isdst", moment.zone.period_at(moment.seconds).is_summer.into()),
    ];
    let fields = fields.into_iter().map(|(name, number)| (name, Value::from(number)));
    if associative { fields.collect() } else { fields.map(|(_, number)| number).collect() }
}

#[builtin(leaf)]
fn date_default_timezone_get(vm: &mut Vm) -> Str {
    Zone::current(vm).name()
}

#[builtin]
fn date_default_timezone_set(vm: &mut Vm, #[name("timezoneId")] name: &Str) -> Result<bool> {
    let Some(zone) = Zone::named(name) else {
        return builtin_notice!(vm, "Timezone ID '{name}' is invalid").map(|()| false);
    };
    vm.state::<DefaultZone>().chosen = Some(zone);
    Ok(true)
}

#[builtin(leaf)]
fn date_parse(datetime: &[u8]) -> Array {
    Parsed::from_text(datetime).to_array()
}

#[builtin(leaf)]
fn date_parse_from_format(vm: &mut Vm, format: &[u8], datetime: &[u8]) -> Result<Array> {
    crate::files::path_argument(vm, 2, datetime)?;
    Ok(Parsed::from_format(format, datetime).to_array())
}
