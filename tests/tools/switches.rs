//! Filters, passes, stress and the environment.

use std::fs;

use spoor_jit::Pass;

use crate::{SPOOR, SUM_OF_SQUARES, command, figure, jit_programs, spoor, succeed};

/// The headings of what is compiled.
fn regions(switches: &[&str]) -> Vec<String> {
    let (output, errors) = spoor(&[switches, &["--jit-dump=regions", "names.php"]].concat());
    assert_eq!(output, "15890\n");
    errors.lines().map(|line| line.strip_prefix("-- compilation of ").unwrap().to_owned()).collect()
}

fn functions(switches: &[&str]) -> Vec<String> {
    let mut names: Vec<String> = regions(switches).iter().map(|line| line.split(',').next().unwrap().into()).collect();
    names.dedup();
    names
}

#[test]
fn patterns_choose_what_is_compiled() {
    assert_eq!(functions(&[]), [r"Shop\scatter", r"Shop\idle", r"Shop\fill"]);
    assert_eq!(functions(&["--jit-only=F*l"]), [r"Shop\fill"]);
    assert_eq!(functions(&[r"--jit-skip=Shop\fill(0),scatter"]), [r"Shop\idle"]);
    assert_eq!(functions(&["--jit-hot=5", "--jit-only=Basket::*"]), [r"Shop\Basket::price"]);
    assert!(functions(&["--jit-only=fill(1)"]).is_empty());
}

#[test]
fn a_function_that_is_skipped_is_not_inlined_either() {
    let inlined = |switch| figure(&spoor(&[switch, "--jit-stats", "squares.php"]).1, "inlined calls");
    assert!(inlined("--jit-skip=other") > 0);
    assert_eq!((inlined("--jit-skip=square"), inlined("--jit-no=inline")), (0, 0));
}

#[test]
fn a_range_chooses_regions_by_numbers_that_stay_the_same() {
    let all = regions(&[]);
    let number: u32 = all[0].rsplit(' ').next().unwrap().parse().unwrap();
    assert_eq!(regions(&[&format!("--jit-range={number}")]), all[..1]);
    assert_eq!(regions(&[&format!("--jit-range=0-{},{}-99999", number - 1, number + 1)]), all[1..]);
    assert!(regions(&["--jit-range=none"]).is_empty());
}

#[test]
fn switching_off_a_pass_changes_the_code_and_not_the_output() {
    let assembly = |switches: &[&str]| {
        let (output, errors) = spoor(&[switches, &["--jit-verify", "--jit-dump=asm", "names.php"]].concat());
        assert_eq!(output, "15890\n", "with {switches:?}");
        errors
    };
    let usual = assembly(&[]);
    for pass in Pass::all().map(<&str>::from) {
        let is_same = assembly(&[&format!("--jit-no={pass}")]) == usual;
        assert!(!is_same || !["inline", "builtins", "intrinsics", "peel", "loads", "fold"].contains(&pass), "{pass}");
    }
}

#[test]
fn programs_are_right_with_no_pass_at_all() {
    let passes = format!("--jit-no={}", Pass::all().map(<&str>::from).collect::<Vec<_>>().join(","));
    for program in jit_programs() {
        let (output, statistics) = spoor(&[&passes, "--jit-verify", "--jit-stats", &format!("{program}.php")]);
        assert_eq!(output, fs::read_to_string(format!("{program}.out")).unwrap(), "{program}");
        assert!(figure(&statistics, "entries") > 0, "{program}");
    }
}

#[test]
fn stress_takes_exits_and_drops_code_as_its_seed_says() {
    let run = |seed: &str| {
        let (output, statistics) = spoor(&[seed, "--jit-hot=2", "--jit-stats", "-r", CALLS_OF_A_LOOP]);
        assert_eq!(output, "11880000");
        ["exits", "rebuilt frames", "evictions", "failures"].map(|label| figure(&statistics, label))
    };
    const CALLS_OF_A_LOOP: &str = "
        function twice($x) { return $x + $x; }
        function sum() { for ($i = $sum = 0; $i < 100; $i++) $sum += twice($i); return $sum; }
        function again() { return sum(); }
        echo array_sum(array_map('again', range(1, 1200)));";
    let figures @ [exits, rebuilt_frames, evictions, failures] = run("--jit-stress=1");
    assert!(exits > 200 && rebuilt_frames > 20 && evictions > 0 && failures == 0, "{figures:?}");
    assert_eq!(run("--jit-stress=1"), figures);
    assert_ne!(run("--jit-stress=2"), figures);
}

#[test]
fn stress_teaches_the_tracer_nothing() {
    let (output, errors) = spoor(&["--jit-stress=3", "--jit-dump=trace", "--jit-stats", "squares.php", "100000"]);
    assert_eq!(output, "333328333350000\n");
    assert!(figure(&errors, "exits") > 200 && !errors.contains("by its step"), "{errors}");
    assert_eq!(figure(&errors, "recompilations"), 0);
}

#[test]
fn programs_are_right_under_stress() {
    for (seed, program) in jit_programs().iter().enumerate() {
        let switches = ["--jit-hot=1", "--jit-verify", &format!("--jit-stress={seed}"), &format!("{program}.php")];
        let (output, _) = succeed(command(SPOOR, &switches).env("SPOOR_CHECK_HEAP", "1"));
        assert_eq!(output, fs::read_to_string(format!("{program}.out")).unwrap(), "{program} with seed {seed}");
    }
}

#[test]
fn the_environment_sets_switches_and_the_command_line_overrides_it() {
    let run = |variables: &[(&str, &str)], switches: &[&str]| {
        let (output, errors) = succeed(command(SPOOR, switches).arg("squares.php").envs(variables.iter().copied()));
        assert_eq!(output, SUM_OF_SQUARES);
        errors
    };
    let off = [("SPOOR_JIT", "off"), ("SPOOR_JIT_STATS", "1")];
    assert_eq!(run(&off, &[]), "not compiled: the JIT is off\n");
    assert_eq!(figure(&run(&off, &["--jit=tracing"]), "regions"), 1);
    assert!(run(&[("SPOOR_JIT_DUMP", "regions:sum*")], &[]).starts_with("-- compilation of sum_of_squares"));
    assert_eq!(run(&[("SPOOR_JIT_STATS", "0"), ("SPOOR_JIT_HOT", "")], &[]), "");
}

#[test]
fn a_bad_value_is_refused_with_what_would_do() {
    let complaint = |command: &mut std::process::Command| {
        let output = command.arg("squares.php").output().unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
        String::from_utf8(output.stderr).unwrap()
    };
    let cases = [
        ("--jit-no=inlining", "'inlining' is not one of "),
        ("--jit-dump=asm:", "expected a list of [Namespace"),
        ("--jit-only=f(x)", "expected a list of [Namespace"),
        ("--jit-range=9-3", "expected numbers and rising ranges"),
        ("--jit-stress=soon", "expected a number"),
    ];
    for (switch, reason) in cases {
        let complaint = complaint(&mut command(SPOOR, &[switch]));
        assert!(complaint.starts_with(&format!("spoor: {switch}: {reason}")), "{complaint}");
    }
    let from_environment = complaint(command(SPOOR, &[]).env("SPOOR_JIT_VERIFY", "yes"));
    assert!(from_environment.starts_with("spoor: SPOOR_JIT_VERIFY=yes: expected 0 or 1"));
}
