//! Runs a script on Spoor and its rivals in turn, checks that they agree, and keeps the best times.

use std::ffi::OsString;
use std::iter;

use crate::Result;
use crate::engine::{Engine, Run};
use crate::mode::Mode;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    pub seconds: f64,
    /// Of the whole process, also for a test that is only part of a script.
    pub peak_bytes: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Costs {
    pub spoor: Cost,
    /// Of the fastest rival that printed the right thing.
    pub rival: Cost,
    pub rival_name: String,
}

impl Cost {
    fn merge(self, other: Self) -> Self {
        Self { seconds: self.seconds.min(other.seconds), peak_bytes: self.peak_bytes.max(other.peak_bytes) }
    }
}

impl Costs {
    /// How many times faster Spoor is.
    pub fn speedup(&self) -> f64 {
        self.rival.seconds / self.spoor.seconds
    }
}

/// A measurement, or the reason why it does not count.
type Verdict<T> = std::result::Result<T, String>;

/// A script or one of its tests.
pub struct Row {
    pub name: String,
    pub result: Verdict<Costs>,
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

pub struct Comparison {
    pub spoor: Engine,
    pub rivals: Vec<Engine>,
    /// Runs once, untimed, to say what the right output is. Without one, the first rival says so.
    pub referee: Option<Engine>,
    pub runs: u32,
}

impl Comparison {
    pub fn with_one_rival(spoor: Engine, rival: Engine, runs: u32) -> Self {
        Self { spoor, rivals: vec![rival], referee: None, runs }
    }

    pub fn rows(&self, name: &str, arguments: &[OsString]) -> Result<Vec<Row>> {
        let engines = || iter::once(&self.spoor).chain(&self.rivals);
        let mut records: Vec<_> = engines().map(|engine| Record { engine: &engine.name, runs: Vec::new() }).collect();
        for _ in 0..self.runs {
            for (engine, record) in engines().zip(&mut records) {
                record.runs.push(engine.run(arguments)?);
            }
        }
        let (spoor, rivals) = (&records[0], &records[1..]);
        let referee = match &self.referee {
            Some(engine) => &Record { engine: &engine.name, runs: vec![engine.run(arguments)?] },
            None => &rivals[0],
        };
        Ok(compare(name, referee, spoor, rivals))
    }
}

/// One engine's runs of one script, of which there is at least one.
struct Record<'a> {
    engine: &'a str,
    runs: Vec<Run>,
}

/// What one test, or a whole script, printed and cost.
struct Outcome<'a> {
    name: &'a str,
    output: &'a [u8],
    cost: Cost,
}

impl Record<'_> {
    /// The cost of the test at `index`, if every run of it printed what is expected.
    fn cost(&self, script: &str, expected: &[Outcome<'_>], index: usize) -> Verdict<Cost> {
        let cost_of = |run: &Run| {
            let found = self.outcomes(script, run)?;
            let has_the_same_tests = found.iter().map(|test| test.name).eq(expected.iter().map(|test| test.name));
            if !has_the_same_tests || found[index].output != expected[index].output {
                return Err(format!("{} printed something else", self.engine));
            }
            Ok(found[index].cost)
        };
        self.runs[1..].iter().try_fold(cost_of(&self.runs[0])?, |best, run| Ok(best.merge(cost_of(run)?)))
    }

    /// A script that prints only lines of `NAME CHECKSUM TIME ms` has timed its own tests.
    fn outcomes<'a>(&self, script: &'a str, run: &'a Run) -> Verdict<Vec<Outcome<'a>>> {
        if !run.status.success() {
            return Err(format!("{} ended with {}", self.engine, run.status));
        }
        if run.output.is_empty() {
            return Err(format!("{} printed nothing", self.engine));
        }
        let cost = |seconds| Cost { seconds, peak_bytes: run.peak_bytes };
        let test = |line: &'a str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [name, checksum, time, "ms"] => {
                Some(Outcome { name, output: checksum.as_bytes(), cost: cost(time.parse::<f64>().ok()? / 1000.0) })
            }
            _ => None,
        };
        let tests = str::from_utf8(&run.output).ok().and_then(|text| text.lines().map(test).collect());
        Ok(tests.unwrap_or_else(|| vec![Outcome { name: script, output: &run.output, cost: cost(run.seconds) }]))
    }
}

fn compare(script: &str, referee: &Record<'_>, spoor: &Record<'_>, rivals: &[Record<'_>]) -> Vec<Row> {
    let expected = match referee.outcomes(script, &referee.runs[0]) {
        Ok(expected) => expected,
        Err(reason) => return vec![Row { name: script.to_owned(), result: Err(reason) }],
    };
    let costs = |index| {
        let spoor = spoor.cost(script, &expected, index)?;
        let against = |rival: &Record<'_>| {
            Ok(Costs { spoor, rival: rival.cost(script, &expected, index)?, rival_name: rival.engine.to_owned() })
        };
        let seconds = |costs: &Verdict<Costs>| costs.as_ref().map_or(f64::INFINITY, |costs| costs.rival.seconds);
        let fastest = rivals.iter().map(against).min_by(|left, right| seconds(left).total_cmp(&seconds(right)));
        fastest.expect("a comparison has a rival")
    };
    expected.iter().enumerate().map(|(index, test)| Row { name: test.name.to_owned(), result: costs(index) }).collect()
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    use super::*;

    fn record(engine: &'static str, runs: &[(&str, f64)]) -> Record<'static> {
        let run = |&(output, seconds): &(&str, f64)| Run {
            output: output.into(),
            status: ExitStatus::default(),
            seconds,
            peak_bytes: 1,
        };
        Record { engine, runs: runs.iter().map(run).collect() }
    }

    /// The first rival is the referee.
    fn speedups(spoor: &Record<'_>, rivals: &[Record<'_>]) -> Vec<Verdict<f64>> {
        let rows = compare("script", &rivals[0], spoor, rivals);
        rows.into_iter().map(|row| row.result.map(|costs| costs.speedup())).collect()
    }

    #[test]
    fn a_script_counts_only_if_every_run_ends_well_with_the_same_output() {
        let php = [record("PHP", &[("a", 4.0)])];
        let mut spoor = record("Spoor", &[("a", 3.0), ("a", 2.0)]);
        assert_eq!(speedups(&spoor, &php), [Ok(2.0)]);
        spoor.runs[1].output = b"b".into();
        assert_eq!(speedups(&spoor, &php), [Err("Spoor printed something else".into())]);
        spoor.runs[1].status = ExitStatus::from_raw(255 << 8);
        assert_eq!(speedups(&spoor, &php), [Err("Spoor ended with exit status: 255".into())]);
    }

    #[test]
    fn each_test_that_times_itself_meets_its_fastest_rival_that_is_right() {
        let spoor = record("Spoor", &[("a 1 250 ms\nb 2 250 ms\nc 9 1 ms\n", 9.0)]);
        let tracing = record("tracing", &[("a 1 1000 ms\nb 2 1000 ms\nc 3 1 ms\n", 9.0)]);
        let function = record("function", &[("a 1 500 ms\nb 9 500 ms\nc 3 1 ms\n", 9.0)]);
        let expected = [Ok(2.0), Ok(4.0), Err("Spoor printed something else".into())];
        assert_eq!(speedups(&spoor, &[tracing, function]), expected);
    }

    #[test]
    fn the_mean_is_geometric_and_needs_every_row() {
        let (spoor, php) =
            (record("Spoor", &[("a 1 1 ms\nb 2 1 ms", 1.0)]), [record("PHP", &[("a 1 2 ms\nb 2 8 ms", 1.0)])]);
        let mut section = Section { mode: Mode::Best, rows: compare("script", &php[0], &spoor, &php) };
        assert!((section.geometric_mean().unwrap() - 4.0).abs() < 1e-9);
        section.rows.push(Row { name: "c".into(), result: Err(String::new()) });
        assert_eq!(section.geometric_mean(), None);
    }
}
