//! Faulty declarations get PHP's diagnostics. Most are fatal, so each runs in a process of its own.

use std::process::Command;

#[test]
fn declarations_are_refused_in_the_words_of_php() {
    let mut mismatches = Vec::new();
    for case in include_str!("declaration_errors.txt").split("\n\n").skip(1) {
        let (code, expected) = case.split_once('\n').expect("code is followed by its diagnostics");
        let output = Command::new(env!("CARGO_BIN_EXE_spoor"))
            .args(["-d", "fatal_error_backtraces=0", "-d", "log_errors=0", "-r", code])
            .output()
            .expect("spoor runs");
        let printed = String::from_utf8_lossy(&output.stdout)
            .replace(" in Command line code on line 1", "")
            .replace(" in Unknown on line 0", "");
        if !printed.lines().filter(|line| !line.is_empty()).eq(expected.lines()) {
            mismatches.push(format!("{code}\n  expected: {expected}\n  printed:  {}", printed.trim()));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}
