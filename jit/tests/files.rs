//! Runs the graphs in `ir/*.ir`.
//!
//! What a file starts with goes before each of its cases. A case is a line `== title`, a graph, and checks:
//!
//! - `-- optimized`, then the graph after `optimize`;
//! - `-- scheduled`, then its blocks;
//! - `-- x64`, `-- x64-avx` or `-- aarch64`, then regular expressions that match whole lines of its disassembly, in order.
//!   One that starts with `!` must match no line. A check is for the CPUs whose names start with its own, if they are here.
//!
//! `SPOOR_REFRESH=1` rewrites the first two kinds from what comes out.

use std::fs;
use std::path::Path;

use regex::Regex;

use spoor_jit::backend::{Backend, Cpu, NativeFrame};
use spoor_jit::ir::{Graph, optimize, verify};

extern "C" fn never_exits(_frame: usize, _native: &NativeFrame, _site: usize) -> usize {
    unreachable!("the code is only read")
}

fn check_disassembly(cpu: &'static dyn Cpu, title: &str, graph: &Graph, patterns: &str) {
    let compiled = Backend::new(cpu, never_exits, 0, spoor_jit::DEFAULT_CODE_BYTES).unwrap().compile(graph, 0).unwrap();
    let listing = cpu.disassemble(&compiled.code, 0);
    let instructions = || listing.lines().filter_map(|line| Some(line.split_once("  ")?.1));
    let mut remaining = instructions();
    for pattern in patterns.lines().filter(|pattern| !pattern.is_empty()) {
        let regex = Regex::new(&format!("^(?:{})$", pattern.trim_start_matches('!'))).unwrap();
        let matches = |instruction: &str| regex.is_match(instruction);
        let holds = if pattern.starts_with('!') { !instructions().any(matches) } else { remaining.any(matches) };
        assert!(holds, "{title}: `{pattern}` does not hold of\n{listing}");
    }
}

/// The case with what comes out in the place of what is expected.
fn run_case(prelude: &str, case: &str) -> String {
    let mut parts = case.split("\n-- ");
    let head = parts.next().unwrap();
    let (title, source) = head.split_once('\n').unwrap();
    let graph: Graph = format!("{prelude}\n{source}").parse().unwrap_or_else(|problem| panic!("{title}: {problem}"));
    verify(&graph).unwrap_or_else(|flaw| panic!("{title}: {flaw:?}"));
    let run_check = |check: &str| {
        let (kind, expected) = check.split_once('\n').unwrap_or((check, ""));
        let outcome = match kind {
            "optimized" => optimize(&graph).to_string(),
            "scheduled" => graph.scheduled_text(),
            "x64" | "x64-avx" | "aarch64" => {
                let cpus = Backend::host_cpus().into_iter().filter(|cpu| cpu.name().starts_with(kind));
                cpus.for_each(|cpu| check_disassembly(cpu, title, &graph, expected));
                expected.to_owned()
            }
            _ => panic!("{title}: `{kind}` is no check"),
        };
        format!("\n-- {kind}\n{}", outcome.trim_end())
    };
    let checks: String = parts.map(run_check).collect();
    assert!(!checks.is_empty(), "{title} checks nothing");
    format!("{head}{checks}\n")
}

#[test]
fn graphs_come_out_as_their_files_say() {
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir")).unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let parts: Vec<&str> = text.split("\n== ").collect();
        let (prelude, cases) = parts.split_first().unwrap();
        let outcomes: Vec<String> = cases.iter().map(|case| run_case(prelude, case)).collect();
        if std::env::var_os("SPOOR_REFRESH").is_some() {
            fs::write(&path, format!("{prelude}\n== {}", outcomes.join("\n== "))).unwrap();
            continue;
        }
        for (case, outcome) in cases.iter().zip(&outcomes) {
            assert!(case == outcome, "{}: expected\n{case}\nbut got\n{outcome}", path.display());
        }
    }
}
