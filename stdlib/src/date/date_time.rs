//! `DateTime` and `DateTimeImmutable`.

use std::cmp::Ordering;

use spoor_vm::Class;
use spoor_vm::prelude::*;

use super::calendar::Civil;
use super::interval::Interval;
use super::moment::{MICROSECONDS, Moment};
use super::parse::Parsed;
use super::state::{State, builtin_ancestor, persistence, with_fields};
use super::zone::Zone;

impl State for Moment {
    const FIELDS: &[&str] = &["date", "timezone_type", "timezone"];

    fn describe(&self, object: &Object) -> Array {
        let date = super::format::format(self, b"x-m-d H:i:s.u");
        with_fields(object, [("date", date.into())].into_iter().chain(self.zone.fields()))
    }

    fn restore(_: &mut Vm, object: &Object, data: &Array) -> Result<bool> {
        let date = data.get_named("date").and_then(Value::into_string).map(|text| Parsed::from_text(&text));
        let parts = date.filter(|date| date.errors.is_empty()).zip(Zone::from_fields(data));
        Ok(parts.map(|(date, zone)| date.complete(Moment::now(zone)).store(object)).is_some())
    }

    fn compare(&self, _: &mut Vm, other: &Moment) -> Result<Ordering> {
        Ok(self.instant().cmp(&other.instant()))
    }
}

persistence!(
    saving_mutable: Moment,
    "DateTime",
    "DateTime::__serialize",
    "DateTime::__unserialize",
    "DateTime::__wakeup",
    "DateTime::__set_state"
);

persistence!(
    saving_immutable: Moment,
    "DateTimeImmutable",
    "DateTimeImmutable::__serialize",
    "DateTimeImmutable::__unserialize",
    "DateTimeImmutable::__wakeup",
    "DateTimeImmutable::__set_state"
);

/// The latest text that had warnings or errors, unless a clean one has followed.
#[derive(Default)]
struct LastErrors(Option<Parsed>);

fn remember(vm: &mut Vm, parsed: &Parsed) {
    vm.state::<LastErrors>().0 = (parsed.errors.len() + parsed.warnings.len() > 0).then(|| parsed.clone());
}

#[builtin(alias = "DateTime::getLastErrors", alias = "DateTimeImmutable::getLastErrors")]
fn date_get_last_errors(vm: &mut Vm) -> OrFalse<Array> {
    Some(vm.state::<LastErrors>().0.as_ref()?.remarks().into_iter().collect())
}

pub fn parse_or_now(text: &[u8]) -> Parsed {
    if matches!(text, b"" | b"now") { Parsed::default() } else { Parsed::from_text(text) }
}

/// The moment that a text means now, unless it has errors.
pub fn interpret(vm: &mut Vm, parsed: &Parsed, timezone: Option<&Object>) -> Result<Option<Moment>> {
    remember(vm, parsed);
    let zone = match (timezone, &parsed.zone) {
        (Some(object), _) => Zone::of(vm, object)?,
        (None, Some(zone)) => zone.clone(),
        (None, None) => Zone::current(vm),
    };
    Ok(parsed.errors.is_empty().then(|| parsed.complete(Moment::now(zone))))
}

pub fn called_class(vm: &mut Vm) -> &'static Class {
    let called = vm.frames().next().and_then(|frame| frame.static_class());
    called.unwrap_or_else(|| vm.builtin_class("DateTime"))
}

fn create(vm: &mut Vm, moment: Moment) -> Result<Object> {
    let class = called_class(vm);
    moment.instantiate(vm, class)
}

#[builtin(name = "DateTime::__construct", alias = "DateTimeImmutable::__construct")]
fn construct(
    vm: &mut Vm,
    this: &Object,
    #[default("now")] datetime: &[u8],
    #[php("DateTimeZone")] timezone: Option<&Object>,
) -> Result {
    let parsed = parse_or_now(datetime);
    let Some(moment) = interpret(vm, &parsed, timezone)? else {
        let complaint = parsed.complaint(datetime).unwrap_or_default();
        return throw!(vm, DateMalformedStringException, "Failed to parse time string {complaint}");
    };
    moment.store(this);
    Ok(())
}

#[builtin(
    name = "date_create_from_format",
    alias = "DateTime::createFromFormat",
    alias = "DateTimeImmutable::createFromFormat",
    returns = "DateTime|false"
)]
pub fn from_format(
    vm: &mut Vm,
    format: &[u8],
    datetime: &[u8],
    #[php("DateTimeZone")] timezone: Option<&Object>,
) -> Result<OrFalse<Object>> {
    crate::files::path_argument(vm, 2, datetime)?;
    interpret(vm, &Parsed::from_format(format, datetime), timezone)?.map(|moment| create(vm, moment)).transpose()
}

#[builtin(name = "DateTime::createFromInterface", alias = "DateTimeImmutable::createFromInterface")]
fn from_interface(vm: &mut Vm, #[php("DateTimeInterface")] object: &Object) -> Result<Object> {
    Moment::of(vm, object).and_then(|moment| create(vm, moment))
}

#[builtin(name = "DateTime::createFromImmutable")]
fn from_immutable(vm: &mut Vm, #[php("DateTimeImmutable")] object: &Object) -> Result<Object> {
    from_interface(vm, object)
}

#[builtin(name = "DateTimeImmutable::createFromMutable")]
fn from_mutable(vm: &mut Vm, #[php("DateTime")] object: &Object) -> Result<Object> {
    from_interface(vm, object)
}

#[builtin(name = "DateTime::createFromTimestamp", alias = "DateTimeImmutable::createFromTimestamp")]
fn from_timestamp(vm: &mut Vm, timestamp: Number) -> Result<Object> {
    let mut moment = Moment::at(Some(0), Zone::Offset(0));
    match timestamp {
        Number::Int(seconds) => moment.seconds = seconds,
        Number::Float(seconds) if spoor_vm::operations::float_fits_int(seconds) => {
            moment.advance(seconds as i64, (seconds.fract() * 1e6).round() as i64);
        }
        Number::Float(seconds) => {
            let (given, least, most) = (vm.to_string(&seconds.into())?, i64::MIN, i64::MAX);
            return argument_error!(
                vm,
                DateRangeError,
                1,
                "must be a finite number between {least} and {most}.999999, {given} given"
            );
        }
    }
    create(vm, moment)
}

#[builtin(name = "DateTime::format", alias = "DateTimeImmutable::format")]
pub fn format(vm: &mut Vm, this: &Object, format: &[u8]) -> Result<Str> {
    Ok(super::format::format(&Moment::of(vm, this)?, format))
}

#[builtin(name = "DateTime::getTimezone", alias = "DateTimeImmutable::getTimezone")]
pub fn zone(vm: &mut Vm, this: &Object) -> Result<Object> {
    Moment::of(vm, this)?.zone.into_object(vm, "DateTimeZone")
}

#[builtin(name = "DateTime::getOffset", alias = "DateTimeImmutable::getOffset")]
pub fn offset(vm: &mut Vm, this: &Object) -> Result<i64> {
    Ok(Moment::of(vm, this)?.offset())
}

#[builtin(name = "DateTime::getTimestamp", alias = "DateTimeImmutable::getTimestamp")]
pub fn timestamp(vm: &mut Vm, this: &Object) -> Result<i64> {
    Ok(Moment::of(vm, this)?.seconds)
}

#[builtin(name = "DateTime::getMicrosecond", alias = "DateTimeImmutable::getMicrosecond")]
fn microsecond(vm: &mut Vm, this: &Object) -> Result<i64> {
    Ok(Moment::of(vm, this)?.microseconds)
}

#[builtin(name = "DateTime::diff", alias = "DateTimeImmutable::diff")]
pub fn diff(
    vm: &mut Vm,
    this: &Object,
    #[php("DateTimeInterface")] target: &Object,
    #[default(false)] absolute: bool,
) -> Result<Object> {
    let mut interval = Interval::between(&Moment::of(vm, this)?, &Moment::of(vm, target)?);
    interval.is_inverted &= !absolute;
    interval.into_new_object(vm)
}

/// Changes the object, or a copy if it is immutable. A copy is made without `__clone`.
fn change(vm: &mut Vm, this: &Object, edit: impl FnOnce(&mut Moment)) -> Result<Object> {
    let mut moment = Moment::of(vm, this)?;
    edit(&mut moment);
    let object =
        if builtin_ancestor(this).name == *"DateTime" { this.clone() } else { spoor_vm::shallow_copy(vm, this) };
    moment.store(&object);
    Ok(object)
}

/// Gives the complaint if the words make no sense.
pub fn try_modify(vm: &mut Vm, this: &Object, words: &[u8]) -> Result<std::result::Result<Object, Str>> {
    let parsed = Parsed::from_text(words);
    remember(vm, &parsed);
    match parsed.complaint(words) {
        Some(complaint) => Ok(Err(Str::concatenate(&[b"Failed to parse time string ", &complaint]))),
        None => change(vm, this, |moment| parsed.modify(moment)).map(Ok),
    }
}

#[builtin(name = "DateTime::modify", alias = "DateTimeImmutable::modify")]
fn modify(vm: &mut Vm, this: &Object, modifier: &[u8]) -> Result<Object> {
    try_modify(vm, this, modifier)?
        .map_err(|complaint| vm.throw_from_builtin("DateMalformedStringException", format_args!("{complaint}")))
}

fn shift(vm: &mut Vm, this: &Object, interval: &Interval, backwards: bool) -> Result<Object> {
    let relative = if interval.is_inverted == backwards { interval.relative } else { interval.relative.negated() };
    change(vm, this, |moment| relative.apply(moment.civil(), moment))
}

#[builtin(name = "DateTime::add", alias = "DateTimeImmutable::add")]
pub fn add(vm: &mut Vm, this: &Object, #[php("DateInterval")] interval: &Object) -> Result<Object> {
    Interval::read(vm, interval).and_then(|interval| shift(vm, this, &interval, false))
}

pub const UNSUBTRACTABLE: &str = "Only non-special relative time specifications are supported for subtraction";

/// Gives nothing for an interval that counts weekdays.
pub fn try_sub(vm: &mut Vm, this: &Object, interval: &Object) -> Result<Option<Object>> {
    let mut interval = Interval::read(vm, interval)?;
    interval.relative.anchor = None;
    let is_plain = interval.relative.weekday.or(interval.relative.working_days).is_none();
    is_plain.then(|| shift(vm, this, &interval, true)).transpose()
}

#[builtin(name = "DateTime::sub", alias = "DateTimeImmutable::sub")]
fn sub(vm: &mut Vm, this: &Object, #[php("DateInterval")] interval: &Object) -> Result<Object> {
    try_sub(vm, this, interval)?
        .map_or_else(|| builtin_throw!(vm, DateInvalidOperationException, "{UNSUBTRACTABLE}"), Ok)
}

#[builtin(name = "DateTime::setTimezone", alias = "DateTimeImmutable::setTimezone")]
pub fn set_zone(vm: &mut Vm, this: &Object, #[php("DateTimeZone")] timezone: &Object) -> Result<Object> {
    Zone::of(vm, timezone).and_then(|zone| change(vm, this, |moment| moment.zone = zone))
}

#[builtin(name = "DateTime::setTime", alias = "DateTimeImmutable::setTime")]
pub fn set_time(
    vm: &mut Vm,
    this: &Object,
    hour: i64,
    minute: i64,
    #[default(0)] second: i64,
    #[default(0)] microsecond: i64,
) -> Result<Object> {
    change(vm, this, |moment| {
        moment.set_civil(Civil { hour, minute, second, ..moment.civil() });
        moment.microseconds = 0;
        moment.advance(0, microsecond);
    })
}

#[builtin(name = "DateTime::setDate", alias = "DateTimeImmutable::setDate")]
pub fn set_date(vm: &mut Vm, this: &Object, year: i64, month: i64, day: i64) -> Result<Object> {
    change(vm, this, |moment| moment.set_civil(Civil { year, month, day, ..moment.civil() }))
}

#[builtin(name = "DateTime::setISODate", alias = "DateTimeImmutable::setISODate")]
pub fn set_iso_date(vm: &mut Vm, this: &Object, year: i64, week: i64, #[default(1)] weekday: i64) -> Result<Object> {
    let Civil { year, month, day, .. } = Civil::from_iso_week(year, week, weekday);
    set_date(vm, this, year, month, day)
}

#[builtin(name = "DateTime::setTimestamp", alias = "DateTimeImmutable::setTimestamp")]
pub fn set_timestamp(vm: &mut Vm, this: &Object, timestamp: i64) -> Result<Object> {
    change(vm, this, |moment| (moment.seconds, moment.microseconds) = (timestamp, 0))
}

#[builtin(name = "DateTime::setMicrosecond", alias = "DateTimeImmutable::setMicrosecond")]
fn set_microsecond(vm: &mut Vm, this: &Object, microsecond: i64) -> Result<Object> {
    if !(0..MICROSECONDS).contains(&microsecond) {
        return argument_error!(vm, DateRangeError, 1, "must be between 0 and 999999, {microsecond} given");
    }
    change(vm, this, |moment| moment.microseconds = microsecond)
}
