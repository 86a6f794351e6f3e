//! The programs in `tests/jit` print what they should, and the JIT's statistics show that compiled code did the work.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

fn program(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/jit").join(name).with_extension("php")
}

/// Checks a program's output, and returns its standard error.
#[track_caller]
fn run(name: &str, options: &[&str]) -> String {
    let mut spoor = Command::new(env!("CARGO_BIN_EXE_spoor"));
    let output = spoor.env("SPOOR_CHECK_HEAP", "1").args(options).arg(program(name)).output().unwrap();
    let expected = std::fs::read_to_string(program(name).with_extension("out")).unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{} with {options:?}\n{errors}", output.status);
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "with {options:?}");
    errors
}

#[derive(Debug)]
struct Statistics {
    regions: u64,
    recompilations: u64,
    inlined_calls: u64,
    entries: u64,
    exits: u64,
    rebuilt_frames: u64,
    evictions: u64,
}

#[track_caller]
fn statistics(name: &str, options: &[&str]) -> Statistics {
    let report = run(name, &[options, &["--jit-stats", "--jit-no=background"]].concat());
    let figures: HashMap<&str, &str> = report.lines().filter_map(|line| line.split_once(": ")).collect();
    let figure = |label: &str| figures[label].parse().unwrap();
    assert_eq!(figure("failures"), 0);
    Statistics {
        regions: figure("regions"),
        recompilations: figure("recompilations"),
        inlined_calls: figure("inlined calls"),
        entries: figure("entries"),
        exits: figure("exits"),
        rebuilt_frames: figure("rebuilt frames"),
        evictions: figure("evictions"),
    }
}

/// Runs a program in every mode, and returns the statistics of the default one.
#[track_caller]
fn compiled(name: &str) -> Statistics {
    run(name, &["--jit=off"]);
    let [eager, whole, default] =
        [&["--jit-hot=1"][..], &["--jit=function"], &[]].map(|options| statistics(name, options));
    assert!(eager.entries > 0 && whole.entries > 0 && default.entries > 0, "{eager:?} {whole:?} {default:?}");
    default
}

#[track_caller]
fn expect_rebuilt_frames(name: &str, frames: u64) {
    let statistics = compiled(name);
    assert!(statistics.inlined_calls > 0 && statistics.rebuilt_frames >= frames, "{statistics:?}");
}

#[test]
fn a_running_loop_moves_into_compiled_code_and_stays() {
    let Statistics { regions, entries, exits, .. } = compiled("mid_loop");
    assert_eq!((regions, entries), (1, 1));
    assert!(exits <= 1, "{exits} exits");
}

#[test]
fn a_destructor_runs_at_once_in_an_inlined_frame() {
    expect_rebuilt_frames("destructor", 1);
}

#[test]
fn an_exception_unwinds_inlined_frames_through_finally() {
    expect_rebuilt_frames("finally", 2);
}

#[test]
fn a_generator_goes_on_after_an_exit_from_an_inlined_frame() {
    expect_rebuilt_frames("generator", 1);
}

#[test]
fn an_error_handler_sees_inlined_frames_and_changes_globals() {
    expect_rebuilt_frames("error_handler", 2);
}

#[test]
fn generators_are_inlined_in_their_loops() {
    expect_rebuilt_frames("inlined_generators", 4);
}

#[test]
fn the_callbacks_of_builtins_are_inlined() {
    expect_rebuilt_frames("callbacks", 2);
}

#[test]
fn inlined_sorts_compare_the_pairs_that_php_does() {
    compiled("sorting");
    let dump = run("sorting", &["--jit-dump=asm:partition", "--jit-no=background"]);
    assert!(dump.contains("; {closure}"), "no callback is inlined in:\n{dump}");
}

#[test]
fn loops_by_reference_follow_their_arrays_as_those_change() {
    expect_rebuilt_frames("walking", 1);
}

#[test]
fn what_is_found_by_name_needs_no_step() {
    expect_rebuilt_frames("by_name", 1);
    let report = run("by_name", &["--jit-report", "--jit-no=background"]);

    assert!(!report.contains("Slow operations"), "{report}");
}

/// The stress test runs it too, where its exit must not be forced.
#[test]
fn a_conditional_sum_loses_its_branch() {
    compiled("conditional_sum");
    let dump = run("conditional_sum", &["--jit-dump=ir:carries"]);
    let mut choices = dump.lines().filter_map(|line| Some(line.trim().split_once(" = select")?.0));
    let is_added =
        |choice: &str| dump.lines().any(|line| line.contains("checked_add") && line.contains(&format!(" {choice},")));
    assert!(choices.any(is_added), "{dump}");
}

/// PHP itself lets a write through `$GLOBALS` put the array in itself.
#[test]
fn an_array_is_copied_to_go_in_itself_and_equals_itself() {
    compiled("same_array");
}

#[test]
fn the_last_destructors_keep_their_order() {
    compiled("last_destructors");
}

#[test]
fn an_overwritten_element_is_destroyed_at_once_whatever_was_there_before() {
    compiled("overwritten_elements");
}

#[test]
fn sunk_values_are_made_by_the_exits_that_need_them() {
    expect_rebuilt_frames("sinking", 1);
    let allocations =
        |options: &[&str]| run("sinking", &[options, &["--jit-dump=asm:walk"]].concat()).matches("new_object").count();
    assert_eq!(allocations(&[]), 1, "only the result is made");
    assert!(allocations(&["--jit-no=sinking"]) > 4);
}

#[test]
fn the_methods_behind_operators_are_inlined() {
    expect_rebuilt_frames("operators", 6);
}

#[test]
fn builtin_methods_run_with_no_frame_until_they_give_up() {
    compiled("leaf_methods");
}

#[test]
fn calls_with_named_and_spread_arguments_are_inlined() {
    assert!(compiled("spreading").inlined_calls >= 20);
}

#[test]
fn clones_are_made_in_compiled_code() {
    compiled("cloning");
}

#[test]
fn overflow_exits_and_gives_a_float() {
    let Statistics { entries, exits, rebuilt_frames, .. } = compiled("overflow");
    assert_eq!((entries, exits, rebuilt_frames), (1, 1, 1));
}

#[test]
fn a_region_grows_to_take_in_new_paths() {
    let statistics = compiled("growth");
    assert!(statistics.regions == 1 && statistics.recompilations >= 3, "{statistics:?}");
    // Without growing it would exit on each of 30,000 turns.
    assert!(statistics.exits < 1000, "{statistics:?}");
}

#[test]
fn full_code_memory_is_used_again_but_for_what_a_fiber_is_in() {
    let statistics = statistics("eviction", &["--jit-hot=5", "--jit-memory=1"]);
    assert!(statistics.regions > 400 && statistics.evictions > 50, "{statistics:?}");
}

#[test]
fn function_mode_goes_on_past_the_end_of_a_loop() {
    let shortest_loop = |mode: &str| {
        let dump = run("nested_loops", &[mode, "--jit-dump=trace"]);
        dump.split("-- trace of ")
            .filter(|region| region.lines().nth(1).is_some_and(|op| op.contains("Anchor")))
            .map(|region| region.lines().count())
            .min()
    };
    assert!(shortest_loop("--jit=function") > shortest_loop("--jit=tracing"));
}

#[test]
fn recursion_stays_in_compiled_code() {
    // The program makes over 300,000 calls.
    let statistics = compiled("recursion");
    assert!(statistics.entries < 1000, "{statistics:?}");
}

#[test]
fn nested_loops_stay_in_compiled_code() {
    // The middle loop starts 10,000 times, and the inner one 300,000.
    let statistics = compiled("nested_loops");
    assert!(statistics.entries < 1000, "{statistics:?}");
}

#[test]
fn missing_properties_and_static_methods_of_objects_stay_in_compiled_code() {
    assert!(compiled("optional_properties").inlined_calls > 0);
}
