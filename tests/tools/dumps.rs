//! `--jit-dump`, and the debug info that it shows.

use std::fs;

use regex::Regex;
use spoor_jit::Stage;

use crate::{SUM_OF_SQUARES, command, expect_match, jit_programs, spoor, succeed};

fn dump(what: &str, program: &str) -> String {
    spoor(&[&format!("--jit-dump={what}"), program]).1
}

#[test]
fn each_stage_shows_its_own_side_of_a_region() {
    let samples = [
        ("bytecode", r"^square:\n +0  Enter"),
        ("trace", r"^       +\d+  t0 = Binary\(Multiply\) \$side \$side +; square:4$"),
        ("passes", r"^-- graph after construction of sum_of_squares(.|\n)*^-- graph after \w+"),
        ("ir", r"^b\d+: dominator b\d+.*in loop(.|\n)*checked_multiply"),
        ("snapshots", r"to square:4 op \d+, inlined in sum_of_squares:11\n(    .*\n)*    \$side: int$"),
        ("regalloc", r"^    v\d+:\w+ = Checked\(Multiply\) v\d+:\w+, v\d+:\w+ -> exit\d+$"),
        ("exits", r"^exit\d+: snapshot \d+, interrupt, to sum_of_squares:10 op \d+; \$total in \w+; \$i in \w+$"),
        ("asm", r"^; square:4  return \$side \* \$side;\n.*; \w+ is \$i and \$side$"),
        ("asm", r"^; sum_of_squares:11  \$total \+= square\(\$i\);\n.*add.*\w+ becomes \$total$"),
        ("asm", r"^  [0-9a-f]{4}  \S+ (exit\d+)$(.|\n)*^exit\d+:  ; guard, to square:4"),
        ("locations", r"^\$side of square#\d+ in \w+: [0-9a-f]{4}-[0-9a-f]{4}"),
    ];
    for (stage, sample) in samples {
        let (output, errors) = spoor(&[&format!("--jit-dump={stage}"), "squares.php"]);
        assert_eq!(output, SUM_OF_SQUARES);
        expect_match(&errors, sample);
        assert_eq!(errors.contains("-- asm of sum_of_squares, line 10"), stage == "asm");
    }
}

#[test]
fn a_snapshot_shows_an_allocation_that_was_removed() {
    let program =
        "function f() { for ($i = $sum = 0; $i < 999; $i++) { $pair = [$i, 2]; $sum += $pair[0] * $pair[1]; } } f();";
    expect_match(&spoor(&["--jit-dump=snapshots", "-r", program]).1, r"^    \$pair: allocated by the exit$");
}

#[test]
fn a_pattern_limits_a_dump() {
    let errors = spoor(&["--jit-dump=trace:idle", r"--jit-dump=asm,ir:Shop\fill", "names.php"]).1;
    let headings = errors.lines().filter_map(|line| line.strip_prefix("-- ")?.split(',').next());
    assert_eq!(headings.take(3).collect::<Vec<_>>(), [r"trace of Shop\idle", r"ir of Shop\fill", r"asm of Shop\fill"]);
}

#[test]
fn addresses_have_names_and_two_runs_dump_the_same() {
    let stages = Stage::all().map(<&str>::from).collect::<Vec<_>>().join(",");
    let first = dump(&stages, "names.php");
    assert!(first == dump(&stages, "names.php"), "two runs differ");
    for name in [r"&Shop\label()", r"&Shop\fill@", r#"&"price""#, "&append", "&vm", "&strcmp", "&strpos", "seed"] {
        assert!(first.contains(name), "no {name} in\n{}", dump("ir", "names.php"));
    }
}

#[test]
fn graphviz_reads_the_graphs() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, dump("dot", "names.php")).unwrap();
    let (drawing, complaints) = succeed(command("dot", &["-Tsvg", "-Kosage"]).arg(file.path()));
    assert_eq!(complaints, "");
    assert!(drawing.contains(r">Shop\label:16<") && drawing.contains("&amp;&quot;say \\&quot;&lt;hi&gt;"), "{drawing}");
}

/// `--jit-verify` checks the same from within, for every region of `tests/php`.
#[test]
fn debug_info_describes_the_code_of_every_region() {
    let (span, instruction) =
        (Regex::new(r"\b(\w{4,})-(\w{4,})\b").unwrap(), Regex::new(r"(?m)^  (\w{4,})  ").unwrap());
    let offset = |digits: &str| u32::from_str_radix(digits, 16).unwrap();
    let mut ranges = 0;
    for program in jit_programs() {
        for region in dump("asm,locations", &format!("{program}.php")).split("-- asm of ").skip(1) {
            let (assembly, locations) = region.split_once("-- locations of ").unwrap();
            let starts: Vec<u32> = instruction.captures_iter(assembly).map(|found| offset(&found[1])).collect();
            let is_boundary = |at: u32| starts.contains(&at) || at > *starts.last().unwrap();
            let mut covered = 0;
            for line in locations.lines().skip(1) {
                let spans: Vec<_> =
                    span.captures_iter(line).map(|found| (offset(&found[1]), offset(&found[2]))).collect();
                assert!(
                    spans.iter().all(|&(start, end)| start < end && is_boundary(start) && is_boundary(end)),
                    "{line}"
                );
                assert!(spans.is_sorted_by(|left, right| left.1 < right.0), "{line}");
                if !line.starts_with('$') {
                    assert_eq!(std::mem::replace(&mut covered, spans[0].1), spans[0].0, "{line}");
                }
                ranges += spans.len();
            }
            assert!(covered > *starts.last().unwrap(), "{region}");
        }
    }
    assert!(ranges > 500, "{ranges} ranges");
}

/// Each `text` block of the manual's walk follows the command that prints it. Numbers and registers may have changed.
#[test]
#[cfg(target_arch = "x86_64")]
fn the_manual_quotes_real_dumps() {
    let manual = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/debugging.md")).unwrap();
    let blocks = Regex::new(r"```console\n\$ spoor (\S+) tests/tools/(\S+)\n([^`]*)```").unwrap();
    let incidental = Regex::new(r"\b(r[a-ds][xip]|r\d+|0x\w+|0[0-9a-f]{3})\b|\d+|\s+").unwrap();
    assert!(blocks.captures_iter(&manual).count() >= 3);
    for (_, [switch, program, quoted]) in blocks.captures_iter(&manual).map(|block| block.extract()) {
        let printed = spoor(&[switch, program]).1;
        let mut lines = printed.lines().map(|line| incidental.replace_all(line, ""));
        for line in quoted.lines().filter(|line| line.trim() != "...") {
            assert!(lines.any(|real| real == incidental.replace_all(line, "")), "no `{line}` in\n{printed}");
        }
    }
}
