//! Time zones, of PHP's three kinds.

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use spoor_vm::prelude::*;

use super::calendar::{CYCLE_DAYS, DAY};

#[derive(Clone)]
pub enum Zone {
    Offset(i64),
    Abbreviated(Period),
    Named(Str, TimeZone),
}

/// What a zone's clocks do for a while.
#[derive(Clone)]
pub struct Period {
    /// In seconds east of Greenwich, with any daylight saving.
    pub offset: i64,
    pub is_summer: bool,
    pub abbreviation: Str,
}

/// Each with its offset in minutes, whether it is for summer, and a zone that uses it.
pub const ABBREVIATIONS: &[(&str, i64, bool, &str)] = &[
    ("UTC", 0, false, "UTC"),
    ("GMT", 0, false, "UTC"),
    ("UCT", 0, false, "Etc/UTC"),
    ("BST", 60, true, "Europe/London"),
    ("WET", 0, false, "Atlantic/Azores"),
    ("WEST", 60, true, "Europe/Lisbon"),
    ("CET", 60, false, "Europe/Berlin"),
    ("CEST", 120, true, "Europe/Berlin"),
    ("MET", 60, false, "Europe/Berlin"),
    ("MEST", 120, true, "Europe/Berlin"),
    ("EET", 120, false, "Europe/Helsinki"),
    ("EEST", 180, true, "Europe/Helsinki"),
    ("MSK", 180, false, "Europe/Moscow"),
    ("MSD", 240, true, "Europe/Moscow"),
    ("WAT", 60, false, "Africa/Brazzaville"),
    ("CAT", 120, false, "Africa/Maputo"),
    ("SAST", 120, false, "Africa/Johannesburg"),
    ("EAT", 180, false, "Africa/Nairobi"),
    ("IST", 120, false, "Asia/Jerusalem"),
    ("IDT", 180, true, "Asia/Jerusalem"),
    ("PKT", 300, false, "Asia/Karachi"),
    ("WIB", 420, false, "Asia/Jakarta"),
    ("HKT", 480, false, "Asia/Hong_Kong"),
    ("JST", 540, false, "Asia/Tokyo"),
    ("KST", 510, false, "Asia/Seoul"),
    ("AWST", 480, false, "Australia/Perth"),
    ("ACST", 570, false, "Australia/Adelaide"),
    ("ACDT", 630, true, "Australia/Adelaide"),
    ("AEST", 600, false, "Australia/Sydney"),
    ("AEDT", 660, true, "Australia/Sydney"),
    ("NZST", 720, false, "Pacific/Auckland"),
    ("NZDT", 780, true, "Pacific/Auckland"),
    ("NST", -210, false, "America/St_Johns"),
    ("NDT", -150, true, "America/St_Johns"),
    ("AST", -240, false, "America/Halifax"),
    ("ADT", -180, true, "America/Halifax"),
    ("EST", -300, false, "America/New_York"),
    ("EDT", -240, true, "America/New_York"),
    ("CST", -360, false, "America/Chicago"),
    ("CDT", -300, true, "America/Chicago"),
    ("MST", -420, false, "America/Denver"),
    ("MDT", -360, true, "America/Denver"),
    ("PST", -480, false, "America/Los_Angeles"),
    ("PDT", -420, true, "America/Los_Angeles"),
    ("AKST", -540, false, "America/Anchorage"),
    ("AKDT", -480, true, "America/Anchorage"),
    ("HST", -600, false, "Pacific/Honolulu"),
];

/// As in `+01:00`, with seconds only if there are any.
pub fn offset_text(offset: i64) -> String {
    let (sign, size) = (if offset < 0 { '-' } else { '+' }, offset.abs());
    let text = format!("{sign}{:02}:{:02}", size / 3600, size / 60 % 60);
    if size % 60 == 0 { text } else { format!("{text}:{:02}", size % 60) }
}

/// Reads hours, minutes and seconds, with or without colons.
fn parse_offset(text: &[u8]) -> Option<i64> {
    let text = str::from_utf8(text).ok().filter(|text| text.bytes().all(|byte| matches!(byte, b'0'..=b':')))?;
    let parts: Vec<&str> = match text.len() {
        _ if text.contains(':') => text.split(':').collect(),
        1 | 2 => vec![text],
        3 | 4 => vec![&text[..text.len() - 2], &text[text.len() - 2..]],
        6 => vec![&text[..2], &text[2..4], &text[4..]],
        _ => return None,
    };
    let seconds = parts.iter().zip([3600, 60, 1]).map(|(part, unit)| Some(part.parse::<i64>().ok()? * unit));
    parts.iter().all(|part| part.len() <= 2).then(|| seconds.sum())?
}

/// An instant that jiff can hold, at which the same rules apply.
pub fn within_reach(seconds: i64) -> Timestamp {
    const YEAR_9000: i64 = 221_845_392_000;
    let near = if seconds > YEAR_9000 { YEAR_9000 + (seconds - YEAR_9000) % (CYCLE_DAYS * DAY) } else { seconds };
    Timestamp::from_second(near.max(-YEAR_9000)).unwrap_or_default()
}

#[derive(Default)]
pub struct DefaultZone {
    pub chosen: Option<Zone>,
    configured: Option<(Str, Zone)>,
}

impl Zone {
    pub fn utc() -> Zone {
        Zone::Named("UTC".into(), TimeZone::UTC)
    }

    /// UTC, abbreviated as GMT.
    pub fn greenwich() -> Zone {
        Zone::Named("UTC".into(), TimeZone::posix("GMT0").unwrap_or(TimeZone::UTC))
    }

    pub fn current(vm: &mut Vm) -> Zone {
        if let Some(zone) = &vm.state::<DefaultZone>().chosen {
            return zone.clone();
        }
        let setting = vm.settings.get("date.timezone").unwrap_or_default();
        let configured = &mut vm.state::<DefaultZone>().configured;
        configured.take_if(|(name, _)| *name != setting);
        configured.get_or_insert_with(|| (setting.clone(), Zone::named(&setting).unwrap_or_else(Zone::utc))).1.clone()
    }

    pub fn named(name: &[u8]) -> Option<Zone> {
        // Most programs need no other, and are spared a walk through the database.
        if name.eq_ignore_ascii_case(b"UTC") {
            return Some(Zone::utc());
        }
        let rules = TimeZone::get(str::from_utf8(name).ok()?).ok()?;
        Some(Zone::Named(name.into(), rules))
    }

    fn abbreviated(name: &[u8]) -> Option<Zone> {
        let abbreviation = Str::from(name.to_ascii_uppercase());
        let (minutes, is_summer) = match abbreviation.as_bytes() {
            b"UTC" => return None,
            // The military zones.
            [letter] => {
                (60 * (b"YXWVUTSRQPONZABCDEFGHIKLM".iter().position(|zone| zone == letter)? as i64 - 12), false)
            }
            _ => ABBREVIATIONS.iter().find(|entry| abbreviation == *entry.0).map(|entry| (entry.1, entry.2))?,
        };
        Some(Zone::Abbreviated(Period { offset: 60 * minutes, is_summer, abbreviation }))
    }

    pub fn parse(text: &[u8]) -> Option<Zone> {
        let text = text.trim_ascii_start();
        let text = text.strip_prefix(b"(").unwrap_or(text);
        let text = text.strip_suffix(b")").unwrap_or(text);
        match text.strip_prefix(b"GMT").unwrap_or(text) {
            [b'+', digits @ ..] => parse_offset(digits).map(Zone::Offset),
            [b'-', digits @ ..] => parse_offset(digits).map(|offset| Zone::Offset(-offset)),
            _ => Zone::abbreviated(text).or_else(|| Zone::named(text)),
        }
    }

    /// PHP's `timezone_type`.
    pub fn kind(&self) -> i64 {
        match self {
            Zone::Offset(_) => 1,
            Zone::Abbreviated(_) => 2,
            Zone::Named(..) => 3,
        }
    }

    pub fn name(&self) -> Str {
        match self {
            Zone::Offset(offset) => offset_text(*offset).into(),
            Zone::Abbreviated(period) => period.abbreviation.clone(),
            Zone::Named(name, _) => name.clone(),
        }
    }

    pub fn offset_at(&self, seconds: i64) -> i64 {
        match self {
            Zone::Offset(offset) | Zone::Abbreviated(Period { offset, .. }) => *offset,
            Zone::Named(_, rules) => rules.to_offset(within_reach(seconds)).seconds().into(),
        }
    }

    pub fn period_at(&self, seconds: i64) -> Period {
        match self {
            Zone::Offset(offset) => Period { offset: *offset, is_summer: false, abbreviation: self.name() },
            Zone::Abbreviated(period) => period.clone(),
            Zone::Named(_, rules) => {
                let period = rules.to_offset_info(within_reach(seconds));
                let (offset, is_summer) = (period.offset().seconds().into(), period.dst().is_dst());
                Period { offset, is_summer, abbreviation: period.abbreviation().into() }
            }
        }
    }

    /// When clocks show a time. If they show it twice, PHP takes the first in the west and the second in the east.
    pub fn instant_of(&self, wall_seconds: i64) -> i64 {
        let Zone::Named(_, rules) = self else { return wall_seconds.wrapping_sub(self.offset_at(0)) };
        let offset = match rules.to_ambiguous_timestamp(Offset::UTC.to_datetime(within_reach(wall_seconds))).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset,
            AmbiguousOffset::Fold { after, .. } if !after.is_negative() => after,
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
        };
        wall_seconds.wrapping_sub(offset.seconds().into())
    }
}
