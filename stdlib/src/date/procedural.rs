//! The methods of `DateTime`, as functions.

use spoor_vm::prelude::*;

use super::date_time::{self as methods, interpret, parse_or_now};
use super::parse::Parsed;
use super::state::State;

fn create(vm: &mut Vm, class: &str, parsed: &Parsed, timezone: Option<&Object>) -> Result<Option<Object>> {
    interpret(vm, parsed, timezone)?.map(|moment| moment.into_object(vm, class)).transpose()
}

#[builtin(returns = "DateTime|false")]
fn date_create(
    vm: &mut Vm,
    #[default("now")] datetime: &[u8],
    #[php("DateTimeZone")] timezone: Option<&Object>,
) -> Result<OrFalse<Object>> {
    create(vm, "DateTime", &parse_or_now(datetime), timezone)
}

#[builtin(returns = "DateTimeImmutable|false")]
fn date_create_immutable(
    vm: &mut Vm,
    #[default("now")] datetime: &[u8],
    #[php("DateTimeZone")] timezone: Option<&Object>,
) -> Result<OrFalse<Object>> {
    create(vm, "DateTimeImmutable", &parse_or_now(datetime), timezone)
}

#[builtin(returns = "DateTimeImmutable|false")]
fn date_create_immutable_from_format(
    vm: &mut Vm,
    format: &[u8],
    datetime: &[u8],
    #[php("DateTimeZone")] timezone: Option<&Object>,
) -> Result<OrFalse<Object>> {
    crate::files::path_argument(vm, 2, datetime)?;
    create(vm, "DateTimeImmutable", &Parsed::from_format(format, datetime), timezone)
}

#[builtin(returns = "DateTime|false")]
fn date_modify(vm: &mut Vm, #[php("DateTime")] object: &Object, modifier: &[u8]) -> Result<OrFalse<Object>> {
    match methods::try_modify(vm, object, modifier)? {
        Ok(object) => Ok(Some(object)),
        Err(complaint) => builtin_warning!(vm, "{complaint}").map(|()| None),
    }
}

#[builtin]
fn date_format(vm: &mut Vm, #[php("DateTimeInterface")] object: &Object, format: &[u8]) -> Result<Str> {
    methods::format(vm, object, format)
}

#[builtin(returns = "DateTimeZone|false")]
fn date_timezone_get(vm: &mut Vm, #[php("DateTimeInterface")] object: &Object) -> Result<Object> {
    methods::zone(vm, object)
}

#[builtin]
fn date_offset_get(vm: &mut Vm, #[php("DateTimeInterface")] object: &Object) -> Result<i64> {
    methods::offset(vm, object)
}

#[builtin]
fn date_timestamp_get(vm: &mut Vm, #[php("DateTimeInterface")] object: &Object) -> Result<i64> {
    methods::timestamp(vm, object)
}

#[builtin(returns = "DateInterval")]
fn date_diff(
    vm: &mut Vm,
    #[php("DateTimeInterface")]
    #[name("baseObject")]
    base: &Object,
    #[php("DateTimeInterface")]
    #[name("targetObject")]
    target: &Object,
    #[default(false)] absolute: bool,
) -> Result<Object> {
    methods::diff(vm, base, target, absolute)
}

#[builtin(returns = "DateTime")]
fn date_sub(
    vm: &mut Vm,
    #[php("DateTime")] object: &Object,
    #[php("DateInterval")] interval: &Object,
) -> Result<Object> {
    methods::try_sub(vm, object, interval)?
        .map_or_else(|| builtin_warning!(vm, "{}", methods::UNSUBTRACTABLE).map(|()| object.clone()), Ok)
}

macro_rules! changes {
    ($($name:ident = $method:ident($($(#[$attribute:meta])* $parameter:ident: [$($type:tt)+]),*);)*) => {$(
        #[builtin(returns = "DateTime")]
        fn $name(
            vm: &mut Vm,
            #[php("DateTime")] object: &Object,
            $($(#[$attribute])* $parameter: $($type)+),*
        ) -> Result<Object> {
            methods::$method(vm, object, $($parameter),*)
        }
    )*};
}

changes! {
    date_add = add(#[php("DateInterval")] interval: [&Object]);
    date_timezone_set = set_zone(#[php("DateTimeZone")] timezone: [&Object]);
    date_time_set = set_time(hour: [i64], minute: [i64], #[default(0)] second: [i64], #[default(0)] microsecond: [i64]);
    date_date_set = set_date(year: [i64], month: [i64], day: [i64]);
    date_isodate_set = set_iso_date(year: [i64], week: [i64], #[name("dayOfWeek")] #[default(1)] weekday: [i64]);
    date_timestamp_set = set_timestamp(timestamp: [i64]);
}
