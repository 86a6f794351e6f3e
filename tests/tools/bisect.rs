//! `--jit-bisect`, on faults that are staged, as the JIT has none to show.

use std::io::Write;
use std::process::Stdio;

use crate::{SPOOR, command, expect_match, spoor};

#[test]
fn finds_the_region_that_crashes() {
    let (verdict, _) = spoor(&["--jit-bisect", "--jit-hot=5", "--jit-halt=fill", "names.php"]);
    expect_match(&verdict, r", of [2-9] in all:\n  Shop\\fill, line 21, op \d+, region \d+\nNo single pass ");
}

#[test]
fn finds_the_region_and_the_pass_that_change_the_output() {
    // It goes wrong when its own switches let the second loop be compiled and peeled.
    let script = r#"<?php
        function first() { for ($i = 0; $i < 999; $i++); }
        function second() { for ($i = 0; $i < 999; $i++); }
        first(); second();
        $switches = file_get_contents('/proc/self/cmdline');
        $is_compiled = !preg_match('/--jit=off|--jit-range/', $switches) || preg_match("/--jit-range=[\d,]*$argv[1]/", $switches);
        echo ini_get('precision'), $is_compiled && !str_contains($switches, 'peel') ? 'wrong' : 'right';"#;
    let feed = |arguments: &[&str]| {
        let mut child = command(SPOOR, arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let headings = feed(&["--jit-dump=regions:second", "--", "0"]);
    let number = headings.trim_end().rsplit(' ').next().unwrap();
    let verdict = feed(&["--jit-bisect", "-d", "precision=5", "--", number]);
    expect_match(
        &verdict,
        &format!(r"^  second, line 3, op \d+, region {number}\nIt is right without this pass: peel$"),
    );
    expect_match(&verdict, &format!("add: --jit-range={number} --jit-dump="));
}

#[test]
fn says_when_there_is_nothing_to_find() {
    for (script, verdict) in [
        ("for ($i = 0; $i < 999; $i++) echo $i;", "are the same"),
        ("echo getmypid();", "differ even with the JIT off"),
    ] {
        let output = command(SPOOR, &["-r", script]).env("SPOOR_JIT_BISECT", "1").output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        expect_match(&String::from_utf8(output.stdout).unwrap(), verdict);
    }
}
