//! `--profile`. Each kind of work gets dozens of samples, and nearly all of them fall in the frame that is looked for.

use std::fs;

use crate::{SPOOR, command, expect_match, spoor, succeed};

fn profile(switches: &[&str], work: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("stacks.folded");
    let output = spoor(&[switches, &[&format!("--profile={}", path.display()), "busy.php"], work].concat());
    assert_eq!(output.0, "done\n");
    fs::read_to_string(path).unwrap()
}

#[test]
fn sees_the_same_frames_however_they_run() {
    for switch in ["--jit=off", "--jit-hot=2", "--jit-no=inline,builtins"] {
        let stacks = profile(&[switch], &["roots", "hashes", "hashes_by_name", "sorts", "consume"]);
        for stack in ["roots;root", "hashes;md5", "hashes_by_name;sha1", "sorts;sort", "consume;produce"] {
            expect_match(&stacks, &format!(r"^\{{/.*/busy.php\}};repeat;{stack} \d+$"));
        }
    }
}

#[test]
fn leaves_the_jit_on_and_sees_an_inlined_frame() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("stacks.folded");
    let switches = [&format!("--profile={}", path.display()), "--jit-only=roots", "--jit-report", "busy.php", "roots"];
    expect_match(&spoor(&switches).1, r"^ +([3-9]\d|100)%  busy.php:24  a loop in roots\(\), together with root\(\)");
    expect_match(&fs::read_to_string(path).unwrap(), r";repeat;roots;root \d{5,}$");
}

#[test]
fn survives_fibers_and_deep_recursion() {
    let stacks = profile(&[], &["resume", "deep"]);
    expect_match(&stacks, r"in_fiber;roots;root \d+$");
    expect_match(&stacks, r"^\(deep calls\);descend;repeat;roots;root \d+$");
}

#[test]
fn writes_names_as_text_in_the_flame_graph() {
    let folder = tempfile::tempdir().unwrap();
    let script = "<script>&a;\"b\n\u{1} 12.php";
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools/busy.php"), folder.path().join(script)).unwrap();
    succeed(command(SPOOR, &["--profile=graph.svg", script, "roots"]).current_dir(&folder));
    let parse = "import sys, xml.dom.minidom as d
for title in d.parse(sys.argv[1]).getElementsByTagName('title'): print(title.firstChild.data)";
    let (titles, _) = succeed(command("python3", &["-c", parse]).arg(folder.path().join("graph.svg")));
    expect_match(&titles, r#"/<script>&a,"b   12.php\} \([\d,]+ µs"#);
    expect_match(&titles, r"^root \(");
}

#[test]
fn writes_the_file_however_the_script_ends() {
    let folder = tempfile::tempdir().unwrap();
    for (script, status) in [("chdir('/'); exit(3);", 3), ("throw new Error;", 255), ("", 0)] {
        let output = command(SPOOR, &["--profile=graph.svg", "-r", script]).current_dir(&folder).output().unwrap();
        assert_eq!(output.status.code(), Some(status));
        assert!(fs::read_to_string(folder.path().join("graph.svg")).unwrap().trim_end().ends_with("</svg>"));
    }
}

#[test]
fn refuses_a_file_that_it_should_not_or_cannot_write() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("script.php"), "<?php echo 'ran';").unwrap();
    let cases = [
        ("script.php", "expected a name that ends in .svg"),
        ("missing/graph.svg", "cannot write the profile to missing/"),
    ];
    for (path, complaint) in cases {
        let output = command(SPOOR, &["--profile", path, "script.php"]).current_dir(&folder).output().unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
        expect_match(&String::from_utf8(output.stderr).unwrap(), complaint);
    }
    assert_eq!(fs::read_to_string(folder.path().join("script.php")).unwrap(), "<?php echo 'ran';");
}
