//! Questions about the system's zone database as a whole: abbreviations, places and its version.

use std::collections::BTreeMap;
use std::fs::{File, read_to_string};
use std::io::{BufRead, BufReader};

use jiff::Timestamp;
use spoor_vm::prelude::*;

use super::state::State;
use super::time_zone::ZONE_TABLE;
use super::zone::{ABBREVIATIONS, Zone, within_reach};

/// Zones repeat their last rules for ever, so no later change brings a new abbreviation.
const YEAR_2038: i64 = i32::MAX as i64;

#[derive(PartialEq)]
struct Usage {
    is_summer: bool,
    offset: i64,
    zone: Option<String>,
}

/// By abbreviation in lower case. The usual meaning comes first.
fn usages() -> BTreeMap<String, Vec<Usage>> {
    let mut usages = BTreeMap::<_, Vec<_>>::new();
    let mut note = |abbreviation: &str, is_summer, offset, zone: Option<&str>| {
        let known = usages.entry(abbreviation.to_ascii_lowercase()).or_default();
        let usage = Usage { is_summer, offset, zone: zone.map(String::from) };
        if !known.contains(&usage) {
            known.push(usage);
        }
    };
    for &(abbreviation, minutes, is_summer, zone) in ABBREVIATIONS {
        note(abbreviation, is_summer, 60 * minutes, Some(zone));
    }
    let mut names: Vec<_> = jiff::tz::db().available().map(|name| name.to_string()).collect();
    names.sort();
    for name in names.iter().filter(|name| name.contains('/')) {
        let Ok(rules) = jiff::tz::db().get(name) else { continue };
        for change in rules.following(Timestamp::MIN).take_while(|change| change.timestamp() < within_reach(YEAR_2038))
        {
            if change.abbreviation().starts_with(char::is_alphabetic) && change.abbreviation() != "LMT" {
                note(change.abbreviation(), change.dst().is_dst(), change.offset().seconds().into(), Some(name));
            }
        }
    }
    for letter in ('a'..='z').map(String::from) {
        if let Some(military) = Zone::parse(letter.as_bytes()) {
            note(&letter, false, military.offset_at(0), None);
        }
    }
    usages
}

#[builtin(alias = "DateTimeZone::listAbbreviations")]
fn timezone_abbreviations_list() -> Array {
    let describe = |Usage { is_summer, offset, zone }| {
        let fields = [("dst", Value::from(is_summer)), ("offset", offset.into()), ("timezone_id", zone.into())];
        Value::from(Array::from_iter(fields))
    };
    let (military, named): (Vec<_>, Vec<_>) = usages().into_iter().partition(|(name, _)| name.len() == 1);
    let mut list = Array::new();
    for (name, usages) in named.into_iter().chain(military) {
        list.insert(&Str::from(name), usages.into_iter().map(describe).collect::<Array>());
    }
    list
}

#[builtin(leaf)]
fn timezone_name_from_abbr(
    abbr: &[u8],
    #[name("utcOffset")]
    #[default(-1)]
    offset: i64,
    #[name("isDST")]
    #[default(-1)]
    is_summer: i64,
) -> OrFalse<Str> {
    let by_name = ABBREVIATIONS.iter().find(|entry| entry.0.as_bytes().eq_ignore_ascii_case(abbr));
    if let Some(entry) = by_name.filter(|entry| entry.3 == "UTC" || offset == -1 || offset == 60 * entry.1) {
        return Some(entry.3.into());
    }
    let name = String::from_utf8_lossy(abbr).to_ascii_lowercase();
    if let Some(usages) = (name.len() > 1).then(|| usages().remove(&name)).flatten() {
        let usage = usages.iter().find(|usage| usage.offset == offset).or(usages.first())?;
        return usage.zone.clone().map(Str::from);
    }
    // PHP prefers these to the zones that their abbreviations stand for.
    match (offset, is_summer) {
        (3600, 0) | (7200, 1) => Some("Europe/Paris".into()),
        (19800, 0) => Some("Asia/Kolkata".into()),
        (28800, 0) => Some("Asia/Shanghai".into()),
        _ => ABBREVIATIONS
            .iter()
            .find(|entry| (60 * entry.1, entry.2.into()) == (offset, is_summer))
            .map(|entry| entry.3.into()),
    }
}

/// Reads ISO 6709's `±DDMM[SS]`. PHP keeps five decimals of the distance from `-limit`.
fn degrees(text: &str, degree_digits: usize, limit: f64) -> Option<f64> {
    let (whole, rest) = text.get(1..)?.split_at_checked(degree_digits)?;
    let (minutes, seconds) = rest.split_at_checked(2)?;
    let size =
        whole.parse::<f64>().ok()? + minutes.parse::<f64>().ok()? / 60.0 + seconds.parse().unwrap_or(0.0) / 3600.0;
    let angle = if text.starts_with('-') { -size } else { size };
    Some(((angle + limit) * 1e5).floor() / 1e5 - limit)
}

/// The country, latitude, longitude and comments in a row of the table, if it is this zone's.
fn place<'a>(row: &'a str, zone: &[u8]) -> Option<(&'a str, f64, f64, &'a str)> {
    let mut columns = row.split('\t');
    let (country, position) = (columns.next()?, columns.next()?);
    columns.next().filter(|name| zone.eq_ignore_ascii_case(name.as_bytes()))?;
    let (latitude, longitude) = position.split_at(position.rfind(['+', '-'])?);
    Some((country, degrees(latitude, 2, 90.0)?, degrees(longitude, 3, 180.0)?, columns.next().unwrap_or_default()))
}

#[builtin(name = "DateTimeZone::getLocation")]
fn location(vm: &mut Vm, this: &Object) -> Result<OrFalse<Array>> {
    let Zone::Named(name, _) = Zone::of(vm, this)? else { return Ok(None) };
    let table = read_to_string(ZONE_TABLE).unwrap_or_default();
    let (country, latitude, longitude, comments) =
        table.lines().find_map(|row| place(row, &name)).unwrap_or(("??", -90.0, -180.0, ""));
    Ok(Some(Array::from_iter([
        ("country_code", Value::from(country)),
        ("latitude", latitude.into()),
        ("longitude", longitude.into()),
        ("comments", comments.into()),
    ])))
}

#[builtin]
fn timezone_location_get(vm: &mut Vm, #[php("DateTimeZone")] object: &Object) -> Result<OrFalse<Array>> {
    location(vm, object)
}

/// PHP writes release 2025b as 2025.2.
#[builtin]
fn timezone_version_get() -> String {
    let read = || {
        let line = BufReader::new(File::open("/usr/share/zoneinfo/tzdata.zi").ok()?).lines().next()?.ok()?;
        let (year, letter) = line.strip_prefix("# version ")?.split_at_checked(4)?;
        Some(format!("{year}.{}", letter.chars().next()?.to_digit(36)?.checked_sub(9)?))
    };
    read().unwrap_or_else(|| "0.system".into())
}
