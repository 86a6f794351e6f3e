//! Random programs must do the same with the JIT as without. One that does not is shrunk, and left in a file.
//!
//! `docs/testing.md` lists the variables that make a long run of this.

mod generator;
#[path = "../random/mod.rs"]
mod random;
mod run;
mod shrink;
mod source;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::{env, fs, thread};

use random::Random;
use run::{Outcome, run};

const USUAL_SEEDS: Range<u64> = 0..if cfg!(debug_assertions) { 40 } else { 400 };
/// Each is compared with `--jit=off`. The program's seed decides `SEED` and `HOT`.
const MODES: &[&str] = &[
    "--jit=tracing --jit-hot=HOT", // Regions grow as paths and types turn up.
    "--jit=function --jit-hot=HOT",
    "--jit-hot=HOT --jit-stress=SEED",
];
const THRESHOLDS: [u32; 8] = [1, 2, 3, 5, 6, 8, 9, 10];
/// Shrinking is slow, and one fault tends to show in many programs.
const MOST_FAULTS: usize = 10;

#[derive(Default)]
struct Tally {
    programs: usize,
    /// Those that outgrew a limit, where the tiers may differ.
    void: usize,
    /// Those that ran compiled code in every mode.
    compiled: usize,
    /// The commands that show them.
    faults: Vec<String>,
}

struct Bench {
    spoor: String,
    php: Option<String>,
    modes: Vec<String>,
    directory: PathBuf,
}

impl Bench {
    fn from_environment() -> Bench {
        let setting = |name: &str| env::var(format!("SPOOR_FUZZ_{name}")).ok();
        Bench {
            spoor: setting("COMMAND").unwrap_or(env!("CARGO_BIN_EXE_spoor").into()),
            php: setting("PHP"),
            modes: setting("MODES").unwrap_or(MODES.join(";")).split(';').map(String::from).collect(),
            directory: setting("DIRECTORY").unwrap_or(env!("CARGO_TARGET_TMPDIR").into()).into(),
        }
    }

    fn compiling_commands(&self, seed: u64) -> impl Iterator<Item = String> {
        let mut random = Random(!seed);
        self.modes.iter().map(move |mode| {
            let options = mode.replace("SEED", &seed.to_string()).replace("HOT", &random.pick(&THRESHOLDS).to_string());
            format!("{} {options} --jit-stats", self.spoor)
        })
    }

    fn try_seed(&self, seed: u64, tally: &Mutex<Tally>) {
        let path = self.directory.join(format!("fuzz-{seed}.php"));
        let interpreter = format!("{} --jit=off", self.spoor);
        let interpret = |source: &str| {
            fs::write(&path, source).unwrap();
            Some(run(&interpreter, &path)).filter(|outcome| !outcome.is_void())
        };
        let pieces = generator::program(seed);
        let expected = interpret(&source::link(&generator::text(&pieces)));
        let mut is_compiled = expected.is_some();
        let culprit = expected.as_ref().and_then(|expected| {
            if !expected.is_sound() {
                return Some(interpreter.clone());
            }
            let mut modes = self.compiling_commands(seed);
            let mode = modes.find(|command| {
                let outcome = run(command, &path);
                is_compiled &= outcome.ran_compiled_code();
                !outcome.agrees_with(expected)
            });
            mode.or_else(|| self.php.clone().filter(|php| !run(php, &path).agrees_with(expected)))
        });
        let fault = culprit.map(|command| {
            let differs = |expected: Outcome| !run(&command, &path).agrees_with(&expected);
            fs::write(&path, shrink::shrink(pieces, |source| interpret(source).is_some_and(differs))).unwrap();
            format!("{command} {}", path.display())
        });
        match &fault {
            Some(fault) => eprintln!("differs: {fault}"),
            None if env::var_os("SPOOR_FUZZ_KEEP").is_some() => {}
            None => fs::remove_file(&path).unwrap(),
        }
        let mut tally = tally.lock().unwrap();
        tally.programs += 1;
        tally.void += usize::from(expected.is_none());
        tally.compiled += usize::from(is_compiled);
        tally.faults.extend(fault);
    }
}

#[test]
fn random_programs_do_the_same_in_every_mode() {
    let (bench, tally) = (Bench::from_environment(), Mutex::<Tally>::default());
    let seeds = Mutex::new(random::seeds(USUAL_SEEDS));
    let next_seed = || seeds.lock().unwrap().next().filter(|_| tally.lock().unwrap().faults.len() < MOST_FAULTS);
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| std::iter::from_fn(next_seed).for_each(|seed| bench.try_seed(seed, &tally)));
        }
    });
    let Tally { programs, void, compiled, faults } = tally.into_inner().unwrap();
    eprintln!("{programs} programs: {compiled} ran compiled code in every mode, {void} void, {} differ", faults.len());
    assert!(faults.is_empty(), "these crash, leak or differ from --jit=off:\n{}", faults.join("\n"));
    assert!(compiled * 10 >= programs * 9, "too few programs ran compiled code");
}
