//! `DateTimeZone`.

use std::cmp::Ordering;

use spoor_vm::prelude::*;

use super::format::{DATE_ISO8601_EXPANDED, format};
use super::moment::Moment;
use super::state::{State, persistence, with_fields};
use super::zone::{Zone, within_reach};

const GROUPS: [&str; 11] = [
    "Africa/",
    "America/",
    "Antarctica/",
    "Arctic/",
    "Asia/",
    "Atlantic/",
    "Australia/",
    "Europe/",
    "Indian/",
    "Pacific/",
    "UTC",
];
const ALL: i64 = 2047;
const ALL_WITH_BC: i64 = 4095;
const PER_COUNTRY: i64 = 4096;
/// The current zones with their countries, which jiff does not read.
pub const ZONE_TABLE: &str = "/usr/share/zoneinfo/zone.tab";

impl Zone {
    pub fn fields(&self) -> [(&'static str, Value); 2] {
        [("timezone_type", self.kind().into()), ("timezone", self.name().into())]
    }

    pub fn from_fields(data: &Array) -> Option<Zone> {
        let name = data.get_named("timezone")?.into_string()?;
        match data.get_named("timezone_type")?.as_int()? {
            1 | 2 => Zone::parse(&name),
            3 => Zone::named(&name),
            _ => None,
        }
    }
}

impl State for Zone {
    const FIELDS: &[&str] = &["timezone_type", "timezone"];

    fn describe(&self, object: &Object) -> Array {
        with_fields(object, self.fields())
    }

    fn restore(_: &mut Vm, object: &Object, data: &Array) -> Result<bool> {
        Ok(Zone::from_fields(data).map(|zone| zone.store(object)).is_some())
    }

    fn compare(&self, vm: &mut Vm, other: &Zone) -> Result<Ordering> {
        if self.kind() != other.kind() {
            warning!(vm, "Trying to compare different kinds of DateTimeZone objects")?;
        }
        Ok(if self.name() == other.name() { Ordering::Equal } else { Ordering::Greater })
    }
}

persistence!(
    saving: Zone,
    "DateTimeZone",
    "DateTimeZone::__serialize",
    "DateTimeZone::__unserialize",
    "DateTimeZone::__wakeup",
    "DateTimeZone::__set_state"
);

#[builtin(name = "DateTimeZone::__construct")]
fn construct(vm: &mut Vm, this: &Object, timezone: &Str) -> Result {
    crate::files::path_argument(vm, 1, timezone)?;
    let Some(zone) = Zone::parse(timezone) else {
        return builtin_throw!(vm, DateInvalidTimeZoneException, "Unknown or bad timezone ({timezone})");
    };
    zone.store(this);
    Ok(())
}

#[builtin(returns = "DateTimeZone|false")]
fn timezone_open(vm: &mut Vm, timezone: &Str) -> Result<OrFalse<Object>> {
    crate::files::path_argument(vm, 1, timezone)?;
    match Zone::parse(timezone) {
        Some(zone) => zone.into_object(vm, "DateTimeZone").map(Some),
        None => builtin_warning!(vm, "Unknown or bad timezone ({timezone})").map(|()| None),
    }
}

#[builtin(name = "DateTimeZone::getName")]
fn name(vm: &mut Vm, this: &Object) -> Result<Str> {
    Ok(Zone::of(vm, this)?.name())
}

#[builtin]
fn timezone_name_get(vm: &mut Vm, #[php("DateTimeZone")] object: &Object) -> Result<Str> {
    name(vm, object)
}

#[builtin(name = "DateTimeZone::getOffset")]
fn offset(vm: &mut Vm, this: &Object, #[php("DateTimeInterface")] datetime: &Object) -> Result<i64> {
    Ok(Zone::of(vm, this)?.offset_at(Moment::of(vm, datetime)?.seconds))
}

#[builtin]
fn timezone_offset_get(
    vm: &mut Vm,
    #[php("DateTimeZone")] object: &Object,
    #[php("DateTimeInterface")] datetime: &Object,
) -> Result<i64> {
    offset(vm, object, datetime)
}

#[builtin(name = "DateTimeZone::getTransitions")]
fn transitions(
    vm: &mut Vm,
    this: &Object,
    #[default(i64::MIN, "PHP_INT_MIN")] begin: i64,
    #[default(2147483647)] end: i64,
) -> Result<OrFalse<Array>> {
    let zone = Zone::of(vm, this)?;
    let Zone::Named(_, rules) = &zone else { return Ok(None) };
    let changes = rules.following(within_reach(begin)).map(|change| change.timestamp().as_second());
    let describe = |seconds: i64| {
        let period = zone.period_at(seconds);
        let time =
            format(&Moment::at(Some(seconds), Zone::Offset(0)), DATE_ISO8601_EXPANDED.replace('X', "x").as_bytes());
        Value::from(Array::from_iter([
            ("ts", Value::from(seconds)),
            ("time", time.into()),
            ("offset", period.offset.into()),
            ("isdst", period.is_summer.into()),
            ("abbr", period.abbreviation.into()),
        ]))
    };
    Ok(Some([begin].into_iter().chain(changes.take_while(|&seconds| seconds < end)).map(describe).collect()))
}

#[builtin]
fn timezone_transitions_get(
    vm: &mut Vm,
    #[php("DateTimeZone")] object: &Object,
    #[name("timestampBegin")]
    #[default(i64::MIN, "PHP_INT_MIN")]
    begin: i64,
    #[name("timestampEnd")]
    #[default(2147483647)]
    end: i64,
) -> Result<OrFalse<Array>> {
    transitions(vm, object, begin, end)
}

#[builtin(alias = "DateTimeZone::listIdentifiers")]
fn timezone_identifiers_list(
    vm: &mut Vm,
    #[name("timezoneGroup")]
    #[default(ALL, "DateTimeZone::ALL")]
    group: i64,
    #[name("countryCode")] country: Option<&[u8]>,
) -> Result<Array> {
    if group == PER_COUNTRY && country.is_none_or(|code| code.len() != 2) {
        return argument_error!(
            vm,
            ValueError,
            2,
            "must be a two-letter ISO 3166-1 compatible country code when argument #1 ($timezoneGroup) is \
             DateTimeZone::PER_COUNTRY"
        );
    }
    if !(1..=PER_COUNTRY).contains(&group) {
        return argument_error!(vm, ValueError, 1, "must be one of the DateTimeZone group constants");
    }
    let table = std::fs::read_to_string(ZONE_TABLE).unwrap_or_default();
    let rows = table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| Some((line.get(..2)?, line.split('\t').nth(2)?)));
    let is_wanted = |(code, name): &(&str, &str)| match group {
        PER_COUNTRY => country.is_some_and(|wanted| wanted.eq_ignore_ascii_case(code.as_bytes())),
        _ => GROUPS.iter().enumerate().any(|(bit, prefix)| group >> bit & 1 == 1 && name.starts_with(prefix)),
    };
    let mut names: Vec<String> = match group {
        ALL_WITH_BC => jiff::tz::db().available().map(|name| name.to_string()).collect(),
        _ => rows.chain([("", "UTC")]).filter(is_wanted).map(|(_, name)| name.into()).collect(),
    };
    names.sort_by_cached_key(|name| name.to_ascii_lowercase());
    Ok(names.into_iter().map(Value::from).collect())
}
