//! The code of an `eval` or an `include` is freed once nothing can reach it, and no sooner.

use std::path::Path;
use std::process::Command;

/// Checks a program's output, and that compiled code ran unless the JIT is off.
#[track_caller]
fn check(name: &str, options: &[&str], is_eager: bool) {
    let program = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/unloading").join(name);
    let mut spoor = Command::new(env!("CARGO_BIN_EXE_spoor"));
    spoor.env("SPOOR_CHECK_HEAP", "1").env("SPOOR_UNLOAD_EAGERLY", if is_eager { "1" } else { "0" });
    // With this, glibc overwrites what is freed.
    spoor.env("GLIBC_TUNABLES", "glibc.malloc.perturb=85:glibc.malloc.tcache_count=0");
    let output = spoor
        .arg("--jit-no=background")
        .args(options)
        .arg("--jit-stats")
        .arg(program.with_extension("php"))
        .output()
        .unwrap();
    let (expected, report) =
        (std::fs::read_to_string(program.with_extension("out")).unwrap(), String::from_utf8_lossy(&output.stderr));
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "with {options:?}\n{report}");
    assert!(output.status.success(), "{} with {options:?}\n{report}", output.status);
    let has_entered = report.lines().filter_map(|line| line.strip_prefix("entries: ")).any(|count| count != "0");
    assert_eq!(has_entered, !options.contains(&"--jit=off"), "with {options:?}\n{report}");
}

#[test]
fn memory_stays_bounded_when_interpreting() {
    check("bounded", &["--jit=off"], false);
}

#[test]
fn memory_stays_bounded_when_compiling() {
    check("bounded", &[], false);
}

#[test]
fn what_outlives_its_eval_still_works() {
    for mode in ["--jit=off", "--jit=tracing", "--jit-hot=1"] {
        check("survivors", &[mode], true);
    }
}

#[test]
fn code_at_a_reused_address_is_not_taken_for_the_old() {
    for mode in ["--jit=off", "--jit=tracing", "--jit=function", "--jit-hot=1", "--jit-hot=9"] {
        check("successors", &[mode], true);
    }
}

#[test]
fn a_report_can_name_code_that_is_out_of_reach() {
    check("successors", &["--jit-report"], true);
}
