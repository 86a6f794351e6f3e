//! Times Spoor beside PHP, on the same scripts in the same run.

#![forbid(unsafe_code)]

mod chart;
mod comparison;
mod engine;
mod mode;
mod options;
mod report;

use std::io::Write;
use std::process::ExitCode;

use comparison::{Comparison, Row, Section};
use engine::Engine;
use mode::Mode;
use options::{Options, Script};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A start takes so little time that it needs more runs than a script for a steady figure.
const STARTS_PER_RUN: u32 = 10;

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("spoor-bench: {error}");
            ExitCode::from(2)
        }
    }
}

fn compare_with_twins(options: &Options, script: &Script) -> Result<bool> {
    let twins = Engine::plain("Rust", &std::env::current_exe()?.with_file_name("spoor-twins"));
    let comparison = Comparison::with_one_rival(Engine::plain("Spoor", &options.spoor), twins, options.runs);
    let rows = comparison.rows(&script.name, &script.arguments)?;
    write!(std::io::stdout(), "{}", report::twins_table(&rows))?;
    Ok(rows.iter().all(|row| row.result.is_ok()))
}

/// Whether both engines ran everything and agreed.
fn run() -> Result<bool> {
    let Some(options) = Options::from_arguments()? else {
        print!("{}", options::USAGE);
        return Ok(true);
    };
    let scripts = options.scripts()?;
    if options.twins {
        return compare_with_twins(&options, &scripts[0]);
    }
    let prepare = |&mode: &Mode| Ok((mode, mode.comparison(&options)?));
    let comparisons = options.modes.iter().map(prepare).collect::<Result<Vec<_>>>()?;
    let mut output = std::io::stdout().lock();

    let mut sections = Vec::new();
    for (mode, comparison) in comparisons {
        let mut section = Section { mode, rows: Vec::new() };
        for script in &scripts {
            section.rows.extend(comparison.rows(&script.name, &script.arguments)?);
        }
        if !options.json {
            writeln!(output, "{}", report::section_table(&section))?;
        }
        sections.push(section);
    }

    // A comparison of Spoor with itself needs no PHP.
    let start_up = if options.modes == [Mode::Own] { Vec::new() } else { compare_start_up(&options)? };
    if options.json {
        writeln!(output, "{:#}", report::json(&sections, start_up.first()))?;
    } else if !start_up.is_empty() {
        write!(output, "{}", report::table("Start-up", "PHP", &start_up))?;
    }
    if let Some(path) = &options.chart {
        std::fs::write(path, chart::svg(&sections)).map_err(|error| format!("{}: {error}", path.display()))?;
    }
    Ok(sections.iter().flat_map(|section| &section.rows).chain(&start_up).all(|row| row.result.is_ok()))
}

fn compare_start_up(options: &Options) -> Result<Vec<Row>> {
    let (spoor, php) = (Engine::plain("Spoor", &options.spoor), Engine::plain("PHP", &options.php));
    let comparison = Comparison::with_one_rival(spoor, php, options.runs.saturating_mul(STARTS_PER_RUN));
    comparison.rows("-r 'echo 1;'", &["-r".into(), "echo 1;".into()])
}
