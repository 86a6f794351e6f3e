//! `--jit-report`, for people who write PHP and need know nothing of compilers.

mod causes;
mod ledger;

use std::cmp::Reverse;
use std::fmt::Write;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

pub use ledger::{Counters, Ledger, Refusal};
use ledger::{Record, Site, facts_at};
use spoor_vm::bytecode::Opcode;
use spoor_vm::{Function, FunctionFlags};

use super::RegionName;
use super::profiler::Worker;
use super::region::function_name;
use super::source::printable;
use crate::trace::{Facts, Observations};

const MOST_ROWS: usize = 12;
const MOST_NAMES: usize = 4;
/// An event that is rarer than this costs nothing worth a line.
const LEAST_EXITS: u64 = 10;
const LEAST_RUNS: u64 = 1000;

struct Report<'a> {
    ledger: &'a Ledger,
    observations: &'a Observations,
    shares: &'a [(Worker, Duration)],
    total: Duration,
    text: String,
}

struct Row {
    weight: u64,
    figure: String,
    site: Site,
    remark: String,
}

pub fn write(ledger: &Ledger, observations: &Observations, shares: &[(Worker, Duration)]) -> String {
    let mut report =
        Report { ledger, observations, shares, total: shares.iter().map(|(_, time)| time).sum(), text: String::new() };
    report.summary();
    report.section("Compiled to machine code, with its share of the time", report.compiled());
    report.section(
        "Surprises. Machine code handles only the types and paths seen before it was made;\n\
         anything else goes to the slower interpreter, until the code has been made again",
        report.exits(),
    );
    report.section("Slow operations within machine code", report.generic());
    report.section("Left to the interpreter", report.interpreted());
    report.section("Built-in functions, which the JIT cannot speed up", report.builtins());
    report.text
}

/// `a, b or c`
fn list(items: impl Iterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.collect();
    if items.len() > MOST_NAMES {
        items.splice(MOST_NAMES - 1.., ["others".into()]);
    }
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} {conjunction} {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

fn title(function: &Function) -> String {
    match function.is(FunctionFlags::CLOSURE) {
        true => "a closure".into(),
        false if function.name.is_empty() => "top-level code".into(),
        false => format!("{}()", function_name(function)),
    }
}

fn place(site: Site) -> String {
    if site.function.is(FunctionFlags::INTERNAL) {
        return String::new();
    }
    let (file, directory) = (site.function.prototype.file.to_string(), std::env::current_dir().unwrap_or_default());
    let path = Path::new(&file);
    format!("{}:{}  ", path.strip_prefix(directory).unwrap_or(path).display(), site.line())
}

impl Report<'_> {
    fn percentage(&self, time: Duration) -> String {
        match time.div_duration_f64(self.total) * 100.0 {
            _ if self.total.is_zero() => "-".into(),
            ..1.0 if !time.is_zero() => "<1%".into(),
            percent => format!("{percent:.0}%"),
        }
    }

    fn summary(&mut self) {
        let share = |is_counted: fn(&Worker) -> bool| {
            self.percentage(self.shares.iter().filter(|(worker, _)| is_counted(worker)).map(|(_, time)| time).sum())
        };
        self.text = match self.total.as_secs_f64() {
            0.0 => "JIT report: the run was too short to time.\n".into(),
            seconds => format!(
                "JIT report: of {seconds:.2} s of processor time, {} went to machine code, {} to the interpreter and {} to built-in functions.\n",
                share(|worker| matches!(worker, Worker::Compiled(_))),
                share(|worker| matches!(worker, Worker::Interpreted(_))),
                share(|worker| matches!(worker, Worker::Builtin(_))),
            ),
        };
        if self.ledger.regions.values().all(|record| record.compilations == 0 && record.refusal.is_none()) {
            self.text += "Nothing was compiled: no loop or function ran for long enough.\n";
        }
    }

    fn section(&mut self, heading: &str, rows: Vec<Row>) {
        let mut rows: Vec<(String, Row)> = rows.into_iter().map(|row| (place(row.site), row)).collect();
        rows.sort_by_key(|(place, row)| (Reverse(row.weight), place.clone(), row.remark.clone()));
        // The ops of one line often tell the same story.
        let mut told = foldhash::HashSet::default();
        rows.retain(|(place, row)| told.insert((place.clone(), row.remark.clone())));
        let left_out = rows.drain(rows.len().min(MOST_ROWS)..).count();
        let Some(figures) = rows.iter().map(|(_, row)| row.figure.len()).max() else { return };
        _ = writeln!(self.text, "\n{heading}:");
        for (place, Row { figure, remark, .. }) in rows {
            _ = writeln!(self.text, "{}", printable(&format!("  {figure:>figures$}  {place}{remark}")));
        }
        if left_out > 0 {
            _ = writeln!(self.text, "  and {left_out} more");
        }
    }

    fn timed(&self, time: Duration, site: Site, remark: String) -> Row {
        Row { weight: time.as_micros() as u64, figure: self.percentage(time), site, remark }
    }

    fn time_of(&self, worker: Worker) -> Duration {
        self.shares.iter().filter(|share| share.0 == worker).map(|(_, time)| time).sum()
    }

    fn compiled(&self) -> Vec<Row> {
        let row = |(&region, record): (&RegionName, &Record)| {
            let mut remark = match region.index.checked_sub(1).map(|index| Site { index, ..region }.op().opcode) {
                None => title(region.function),
                Some(Opcode::Yield | Opcode::YieldFrom) => format!("{} after a yield", title(region.function)),
                Some(_) => format!("a loop in {}", title(region.function)),
            };
            if !record.inlined.is_empty() {
                _ = write!(
                    remark,
                    ", together with {}",
                    list(record.inlined.iter().map(|callee| title(callee)), "and")
                );
            }
            if record.compilations > 1 {
                _ = write!(remark, "; compiled {} times", record.compilations);
            }
            self.timed(self.time_of(Worker::Compiled(region)), region, remark)
        };
        self.ledger.regions.iter().filter(|(_, record)| record.compilations > 0).map(row).collect()
    }

    fn exits(&self) -> Vec<Row> {
        let mut rows = Vec::new();
        for (&site, exits) in &self.ledger.exits {
            if exits.by_guards >= LEAST_EXITS {
                let cause = causes::of_exits(site, &exits.expected, &facts_at(site, self.observations));
                rows.push(counted(exits.by_guards, site, cause));
            }
            if exits.by_starts >= LEAST_EXITS {
                let changed = |(op, then): &(Site, Vec<Facts>)| {
                    Some((*op, causes::change(*op, then, &facts_at(*op, self.observations))?))
                };
                let otherwise = || (site, "a variable had another type when the loop began".into());
                let (site, cause) = exits.loop_ops.iter().find_map(changed).unwrap_or_else(otherwise);
                rows.push(counted(exits.by_starts, site, cause));
            }
            if exits.by_new_paths >= LEAST_EXITS {
                rows.push(counted(exits.by_new_paths, site, "this code had not run before".into()));
            }
        }
        rows
    }

    fn generic(&self) -> Vec<Row> {
        let frequent = self.ledger.generic.iter().filter(|(_, runs)| runs.get() >= LEAST_RUNS);
        let cause = |site: Site| causes::of_slowness(site, &facts_at(site, self.observations));
        frequent.map(|(&site, runs)| counted(runs.get(), site, cause(site))).collect()
    }

    fn interpreted(&self) -> Vec<Row> {
        let sampled = self
            .shares
            .iter()
            .filter_map(|(worker, _)| if let Worker::Interpreted(entry) = *worker { Some(entry) } else { None });
        let refused = self.ledger.regions.iter().filter(|(_, record)| record.refusal.is_some());
        let mut seen = foldhash::HashSet::default();
        let entries = sampled.chain(refused.map(|(&region, _)| Site { index: 0, ..region }));
        let row = |entry: Site| {
            let remark = format!("{}: {}", title(entry.function), self.why_interpreted(entry.function));
            self.timed(self.time_of(Worker::Interpreted(entry)), entry, remark)
        };
        entries.filter(|entry| seen.insert(std::ptr::from_ref(entry.function))).map(row).collect()
    }

    fn why_interpreted(&self, function: &'static Function) -> &'static str {
        let own =
            || self.ledger.regions.iter().filter(|(region, _)| region.function == function).map(|(_, record)| record);
        match own().find_map(|record| record.refusal.as_ref()) {
            Some(Refusal::Filtered) => "--jit-only, --jit-skip or --jit-range left it out",
            Some(Refusal::Failed(ErrorKind::PermissionDenied)) => "the system does not let programs make machine code",
            Some(Refusal::Failed(ErrorKind::OutOfMemory)) => "it is too large, or the room set by --jit-memory is full",
            Some(Refusal::Failed(_)) => "it is too complex for the JIT; try splitting it",
            None if own().next().is_some()
                || self.ledger.regions.values().any(|record| record.inlined.contains(&function)) =>
            {
                "until it was compiled, and where it seldom goes"
            }
            None => "it was not called often enough, and no loop in it ran long enough",
        }
    }

    fn builtins(&self) -> Vec<Row> {
        let row = |&(worker, time): &(Worker, Duration)| match worker {
            Worker::Builtin(entry) if time * 100 >= self.total => Some(self.timed(time, entry, title(entry.function))),
            _ => None,
        };
        self.shares.iter().filter_map(row).collect()
    }
}

fn counted(times: u64, site: Site, remark: String) -> Row {
    Row { weight: times, figure: format!("{times} times"), site, remark }
}
