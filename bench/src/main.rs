//! Times Spoor beside PHP, on the same scripts in the same run.

#![forbid(unsafe_code)]

mod comparison;
mod engine;
mod options;
mod report;

use std::io::Write;
use std::process::ExitCode;

use comparison::{Comparison, Section};
use engine::Engine;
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
    let (spoor, twins) = (&Engine::plain(&options.spoor), std::env::current_exe()?.with_file_name("spoor-twins"));
    let rows =
        Comparison { spoor, php: &Engine::plain(&twins), runs: options.runs }.rows(&script.name, &script.arguments)?;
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
    let engines = |&mode| Ok((mode, Engine::spoor(&options.spoor, mode), Engine::php(&options.php, mode)?));
    let modes = options.modes.iter().map(engines).collect::<Result<Vec<_>>>()?;
    let mut output = std::io::stdout().lock();

    let mut sections = Vec::new();
    for (mode, spoor, php) in &modes {
        let comparison = Comparison { spoor, php, runs: options.runs };
        let mut section = Section { mode: *mode, rows: Vec::new() };
        for script in &scripts {
            section.rows.extend(comparison.rows(&script.name, &script.arguments)?);
        }
        if !options.json {
            writeln!(output, "{}", report::section_table(&section))?;
        }
        sections.push(section);
    }

    let (spoor, php) = (&Engine::plain(&options.spoor), &Engine::plain(&options.php));
    let runs = options.runs.saturating_mul(STARTS_PER_RUN);
    let start_up = Comparison { spoor, php, runs }.rows("-r 'echo 1;'", &["-r".into(), "echo 1;".into()])?;
    if options.json {
        writeln!(output, "{:#}", report::json(&sections, &start_up[0]))?;
    } else {
        write!(output, "{}", report::table("start-up", &start_up))?;
    }
    Ok(sections.iter().flat_map(|section| &section.rows).chain(&start_up).all(|row| row.result.is_ok()))
}
