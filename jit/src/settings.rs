//! What the user has asked of the JIT.

use std::ops::RangeInclusive;
use std::str::FromStr;

use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use crate::inspect::RegionName;
use crate::{Pass, Pattern, Profiler};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Tracing,
    Function,
}

pub const DEFAULT_CODE_BYTES: usize = 64 << 20;

#[derive(Clone, Default)]
pub struct Settings {
    pub mode: Mode,
    /// The size of code memory.
    pub code_megabytes: Option<u32>,
    /// In place of every default threshold.
    pub threshold: Option<u32>,
    /// Whether a function is recorded from its first call, so that there is soon something to dump.
    pub records_at_once: bool,
    pub dumps: Vec<Dump>,
    pub only: Option<Pattern>,
    pub skip: Pattern,
    pub range: Option<RegionNumbers>,
    pub no: Vec<Pass>,
    pub verifies: bool,
    /// The seed.
    pub stress: Option<u64>,
    pub keeps_frame_pointer: bool,
    pub halt: Pattern,
    pub break_before: Pattern,
    pub tells_gdb: bool,
    pub tells_perf: bool,
    pub profiler: Option<&'static Profiler>,
    /// It needs the profiler.
    pub reports: bool,
}

impl Settings {
    pub(crate) fn code_bytes(&self) -> usize {
        self.code_megabytes.map_or(DEFAULT_CODE_BYTES, |megabytes| (megabytes as usize) << 20)
    }

    /// Whether the filters let a region be compiled.
    pub(crate) fn admits(&self, region: RegionName) -> bool {
        self.only.as_ref().is_none_or(|only| only.matches(region.function))
            && !self.skip.matches(region.function)
            && self.range.as_ref().is_none_or(|range| range.contains(region.number()))
    }

    /// Whether a tool goes on naming functions after their code has run.
    pub(crate) fn keeps_history(&self) -> bool {
        self.reports || self.profiler.is_some() || self.tells_gdb || self.tells_perf
    }

    /// Whether code is generated on a second thread. If not, a run is the same each time, as the hunt for a fault needs.
    pub(crate) fn is_concurrent(&self) -> bool {
        let is_inspecting = self.threshold.is_some()
            || !self.dumps.is_empty()
            || self.only.is_some()
            || self.range.is_some()
            || self.verifies
            || self.tells_gdb
            || self.stress.is_some()
            || [&self.skip, &self.halt, &self.break_before].iter().any(|pattern| !pattern.is_empty());
        !is_inspecting && Pass::Background.is_on()
    }
}

/// What a dump can show, in the order that it comes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Stage {
    /// Only the heading.
    Regions,
    Bytecode,
    Trace,
    Passes,
    Ir,
    Dot,
    Snapshots,
    Regalloc,
    Asm,
    Exits,
    /// The debug info.
    Locations,
}

impl Stage {
    pub fn all() -> impl Iterator<Item = Stage> {
        Stage::iter()
    }
}

/// `STAGE,..[:PATTERN]`
#[derive(Clone)]
pub struct Dump {
    pub stages: Vec<Stage>,
    pub functions: Pattern,
}

impl FromStr for Dump {
    type Err = String;

    fn from_str(text: &str) -> Result<Dump, String> {
        let (stages, functions) = text.split_once(':').unwrap_or((text, "*"));
        Ok(Dump { stages: parse_names(stages)?, functions: functions.parse()? })
    }
}

/// `0-10,34`, or `none`.
#[derive(Clone)]
pub struct RegionNumbers(Vec<RangeInclusive<u32>>);

impl RegionNumbers {
    pub fn contains(&self, number: u32) -> bool {
        self.0.iter().any(|range| range.contains(&number))
    }
}

impl FromStr for RegionNumbers {
    type Err = String;

    fn from_str(text: &str) -> Result<RegionNumbers, String> {
        let parse_range = |range: &str| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            Some(first.parse().ok()?..=last.parse().ok()?).filter(|range| !range.is_empty())
        };
        let ranges = if text == "none" { Some(Vec::new()) } else { text.split(',').map(parse_range).collect() };
        ranges.map(RegionNumbers).ok_or_else(|| "expected numbers and rising ranges, such as 0-10,34, or none".into())
    }
}

/// A list of an enum's variants, with commas between.
pub(crate) fn parse_names<Item: IntoEnumIterator + Into<&'static str> + Copy>(text: &str) -> Result<Vec<Item>, String> {
    let parse_name = |name: &str| {
        Item::iter().find(|&item| item.into() == name).ok_or_else(|| {
            format!("'{name}' is not one of {}", Item::iter().map(Into::into).collect::<Vec<_>>().join(", "))
        })
    };
    text.split(',').map(parse_name).collect()
}
