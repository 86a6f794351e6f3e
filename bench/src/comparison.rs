//! Runs a script on both engines in turn, checks that they agree, and keeps the best times.

use std::ffi::OsString;

use crate::Result;
use crate::engine::{Engine, Mode, Run};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    pub seconds: f64,
    /// Of the whole process, also for a test that is only part of a script.
    pub peak_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Costs {
    pub spoor: Cost,
    pub php: Cost,
}

impl Cost {
    fn merge(self, other: Self) -> Self {
        Self { seconds: self.seconds.min(other.seconds), peak_bytes: self.peak_bytes.max(other.peak_bytes) }
    }
}

impl Costs {
    /// How many times faster Spoor is.
    pub fn speedup(&self) -> f64 {
        self.php.seconds / self.spoor.seconds
    }
}

/// A script or one of its tests, with its costs or the reason why it has none.
pub struct Row {
    pub name: String,
    pub result: std::result::Result<Costs, String>,
}

pub struct Section {
    pub mode: Mode,
    pub rows: Vec<Row>,
}

impl Section {
    /// `None` if any row failed, since a mean of the others would not be the mean that was asked for.
    pub fn geometric_mean(&self) -> Option<f64> {
        let logarithms = self.rows.iter().map(|row| Some(row.result.as_ref().ok()?.speedup().ln()));
        Some((logarithms.sum::<Option<f64>>()? / self.rows.len() as f64).exp())
    }
}

pub struct Comparison<'a> {
    pub spoor: &'a Engine,
    pub php: &'a Engine,
    pub runs: u32,
}

impl Comparison<'_> {
    pub fn rows(&self, name: &str, arguments: &[OsString]) -> Result<Vec<Row>> {
        let once = || -> Result<_> { Ok(compare(name, &self.spoor.run(arguments)?, &self.php.run(arguments)?)) };
        let mut best = once()?;
        for _ in 1..self.runs {
            if best.iter().all(|row| row.result.is_err()) {
                break;
            }
            let next = once()?;
            if !next.iter().map(|row| &row.name).eq(best.iter().map(|row| &row.name)) {
                return Ok(failure(name, "the runs did not all end alike".to_owned()));
            }
            for (row, next) in best.iter_mut().zip(next) {
                let merge =
                    |old: Costs, new: Costs| Costs { spoor: old.spoor.merge(new.spoor), php: old.php.merge(new.php) };
                row.result = row.result.clone().and_then(|old| Ok(merge(old, next.result?)));
            }
        }
        Ok(best)
    }
}

/// What one test, or a whole script, printed and cost.
struct Outcome<'a> {
    name: &'a str,
    output: &'a [u8],
    cost: Cost,
}

fn compare(name: &str, spoor: &Run, php: &Run) -> Vec<Row> {
    for (engine, run) in [("PHP", php), ("Spoor", spoor)] {
        if !run.status.success() {
            return failure(name, format!("{engine} ended with {}", run.status));
        }
    }
    if php.output.is_empty() {
        return failure(name, "PHP printed nothing to compare".to_owned());
    }
    let (spoor, php) = (outcomes(name, spoor), outcomes(name, php));
    if !spoor.iter().map(|outcome| outcome.name).eq(php.iter().map(|outcome| outcome.name)) {
        return failure(name, "the outputs differ".to_owned());
    }
    let row = |(spoor, php): (&Outcome<'_>, &Outcome<'_>)| {
        let costs = (spoor.output == php.output).then_some(Costs { spoor: spoor.cost, php: php.cost });
        Row { name: php.name.to_owned(), result: costs.ok_or_else(|| "the outputs differ".to_owned()) }
    };
    spoor.iter().zip(&php).map(row).collect()
}

fn failure(name: &str, reason: String) -> Vec<Row> {
    vec![Row { name: name.to_owned(), result: Err(reason) }]
}

/// A script that prints only lines of `NAME CHECKSUM TIME ms` has timed its own tests.
fn outcomes<'a>(name: &'a str, run: &'a Run) -> Vec<Outcome<'a>> {
    let cost = |seconds| Cost { seconds, peak_bytes: run.peak_bytes };
    let test = |line: &'a str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [name, checksum, time, "ms"] => {
            Some(Outcome { name, output: checksum.as_bytes(), cost: cost(time.parse::<f64>().ok()? / 1000.0) })
        }
        _ => None,
    };
    let tests = str::from_utf8(&run.output).ok().and_then(|text| text.lines().map(test).collect());
    tests.unwrap_or_else(|| vec![Outcome { name, output: &run.output, cost: cost(run.seconds) }])
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    use super::*;

    fn run(output: &str, seconds: f64) -> Run {
        Run { output: output.into(), status: ExitStatus::default(), seconds, peak_bytes: 1 }
    }

    fn speedups(spoor: &Run, php: &Run) -> Vec<(String, std::result::Result<f64, String>)> {
        compare("script", spoor, php)
            .into_iter()
            .map(|row| (row.name, row.result.map(|costs| costs.speedup())))
            .collect()
    }

    #[test]
    fn a_script_counts_only_if_it_ends_well_with_the_same_output() {
        let php = run("a", 4.0);
        assert_eq!(speedups(&run("a", 2.0), &php), [("script".into(), Ok(2.0))]);
        assert_eq!(speedups(&run("", 2.0), &php), [("script".into(), Err("the outputs differ".into()))]);
        let failed = Run { status: ExitStatus::from_raw(255 << 8), ..run("a", 2.0) };
        assert_eq!(speedups(&failed, &php), [("script".into(), Err("Spoor ended with exit status: 255".into()))]);
    }

    #[test]
    fn tests_that_time_themselves_get_a_row_each() {
        let (spoor, php) = (run("a 1 250 ms\nb 2 1 ms\n", 9.0), run("a 1 1000 ms\nb 3 1 ms\n", 9.0));
        assert_eq!(speedups(&spoor, &php), [("a".into(), Ok(4.0)), ("b".into(), Err("the outputs differ".into()))]);
    }

    #[test]
    fn the_mean_is_geometric_and_needs_every_row() {
        let rows = compare("script", &run("a 1 1 ms\nb 2 1 ms", 1.0), &run("a 1 2 ms\nb 2 8 ms", 1.0));
        let mut section = Section { mode: Mode::Off, rows };
        assert!((section.geometric_mean().unwrap() - 4.0).abs() < 1e-9);
        section.rows.extend(failure("c", String::new()));
        assert_eq!(section.geometric_mean(), None);
    }
}
