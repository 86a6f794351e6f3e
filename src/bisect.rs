//! `--jit-bisect`: runs a script over and over, to find the regions and then the pass that make it go wrong.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::process::{Command, ExitStatus};
use std::thread::sleep;
use std::time::{Duration, Instant};

use spoor_jit::Pass;
use spoor_vm::output::write_stdout;
use tempfile::NamedTempFile;

use crate::options::{Options, Script};

/// A run that takes so many times as long as the interpreter's, and a little more, counts as an endless one.
const PATIENCE: u32 = 10;
const LEAST_TIME: Duration = Duration::from_secs(5);

#[derive(PartialEq)]
struct Outcome {
    output: Vec<u8>,
    status: ExitStatus,
}

struct Trials<'a> {
    options: &'a Options,
    /// Standard input, output and error.
    files: [NamedTempFile; 3],
    most_time: Duration,
    most_output: u64,
}

/// Returns the exit status: 0 if it has found where a difference comes from, and 1 if there is none to find.
pub fn bisect(options: &Options) -> io::Result<i32> {
    let files = [NamedTempFile::new()?, NamedTempFile::new()?, NamedTempFile::new()?];
    if !io::stdin().is_terminal() {
        io::copy(&mut io::stdin(), &mut files[0].as_file())?;
    }
    let (mut trials, start) =
        (Trials { options, files, most_time: Duration::MAX, most_output: u64::MAX }, Instant::now());
    let expected = trials.run(&["--jit=off"])?;
    (trials.most_time, trials.most_output) = (start.elapsed() * PATIENCE + LEAST_TIME, expected.output.len() as u64);
    let differs = |switches: &[&str]| Ok::<_, io::Error>(trials.run(switches)? != expected);

    if differs(&["--jit=off"])? {
        say("Two runs of the script differ even with the JIT off, so there is nothing to compare.");
        return Ok(1);
    } else if !differs(&["--jit-dump=regions"])? {
        say("The output and the exit status are the same with the JIT on.");
        return Ok(1);
    }
    let regions = trials.compiled_regions()?;
    let culprits = minimize(&regions, |regions| differs(&[&range_of(regions)]))?;
    if culprits.is_empty() {
        say("The script differs even when nothing is compiled, so suspect the recorder.");
        return Ok(0);
    }
    say(&format!("The script differs when just this is compiled, of {} in all:", regions.len()));
    culprits.iter().for_each(|region| say(&format!("  {region}")));

    let (range, mut cures) = (range_of(&culprits), Vec::new());
    for pass in Pass::all().map(<&str>::from) {
        if !differs(&[&range, &format!("--jit-no={pass}")])? {
            cures.push(pass);
        }
    }
    match cures.as_slice() {
        [] => say("No single pass is to blame, so suspect the translator, the snapshots or the back end."),
        [pass] => say(&format!("It is right without this pass: {pass}")),
        [last, ..] => say(&format!("It is right without any one of {}. The last to run is: {last}", cures.join(", "))),
    }
    say(&format!("To see the code, add: {range} --jit-dump=trace,passes,asm"));
    Ok(0)
}

fn say(line: &str) {
    write_stdout(format!("{line}\n").as_bytes());
}

/// A region's heading ends in its number.
fn range_of(regions: &[String]) -> String {
    let numbers: Vec<&str> = regions.iter().filter_map(|region| region.rsplit(' ').next()).collect();
    format!("--jit-range={}", if numbers.is_empty() { "none".into() } else { numbers.join(",") })
}

/// A few of the suspects that fail together, given that all of them do. Each is found by halving: it is the last of the
/// shortest run from the start that fails along with those found before.
fn minimize<Suspect: Clone>(
    mut suspects: &[Suspect],
    mut fails: impl FnMut(&[Suspect]) -> io::Result<bool>,
) -> io::Result<Vec<Suspect>> {
    let mut culprits = Vec::new();
    while !suspects.is_empty() && !fails(&culprits)? {
        let (mut passing, mut failing) = (0, suspects.len());
        while failing - passing > 1 {
            let middle = passing.midpoint(failing);
            *if fails(&[&suspects[..middle], &culprits].concat())? { &mut failing } else { &mut passing } = middle;
        }
        culprits.insert(0, suspects[passing].clone());
        suspects = &suspects[..passing];
    }
    Ok(culprits)
}

impl Trials<'_> {
    /// The user's command with more switches, which override theirs.
    fn command(&self, switches: &[&str]) -> io::Result<Command> {
        let Options { script, arguments, settings, configuration, jit, .. } = self.options;
        let mut command = Command::new(env::current_exe()?);
        command.env_remove("SPOOR_JIT_BISECT");
        command.args(configuration.iter().flat_map(|path| ["-c".into(), OsString::from(path)]));
        command.args(settings.iter().flat_map(|setting| ["-d".into(), setting.clone()]));
        command.args(jit.typed.iter().filter(|&switch| switch != "--jit-bisect"));
        command.arg("--jit-no=background").args(switches);
        match script {
            Script::File(path) => command.arg("-f").arg(path),
            Script::Code(code) => command.arg("-r").arg(code),
            Script::StandardInput => &mut command,
        };
        command.arg("--").args(arguments);
        Ok(command)
    }

    fn run(&self, switches: &[&str]) -> io::Result<Outcome> {
        let [input, output, errors] = &self.files;
        let mut command = self.command(switches)?;
        command.stdin(File::open(input)?).stdout(File::create(output)?).stderr(File::create(errors)?);
        let (mut child, start) = (command.spawn()?, Instant::now());
        while child.try_wait()?.is_none() {
            if start.elapsed() > self.most_time || fs::metadata(output)?.len() > self.most_output {
                child.kill()?;
            }
            sleep(Duration::from_millis(1));
        }
        Ok(Outcome { output: fs::read(output)?, status: child.wait()? })
    }

    /// The headings that the last run has dumped, each once.
    fn compiled_regions(&self) -> io::Result<Vec<String>> {
        let errors = fs::read(&self.files[2])?;
        let errors = String::from_utf8_lossy(&errors);
        let headings = errors.lines().filter_map(|line| Some(line.split_once("-- compilation of ")?.1));
        let mut seen = std::collections::HashSet::new();
        Ok(headings.filter(|&heading| seen.insert(heading)).map(String::from).collect())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_suspects_that_fail_together_in_few_trials() {
        let suspects: Vec<u32> = (0..1000).collect();
        for culprits in [&[][..], &[0], &[999], &[3, 500], &[1, 2, 998]] {
            let mut trials = 0;
            let found = super::minimize(&suspects, |chosen| {
                trials += 1;
                Ok(culprits.iter().all(|culprit| chosen.contains(culprit)))
            });
            assert_eq!(found.unwrap(), culprits);
            assert!(trials <= 1 + 11 * culprits.len(), "{trials} trials");
        }
    }
}
