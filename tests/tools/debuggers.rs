//! Against the real GDB and `perf`.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use crate::{SPOOR, command, expect_match, succeed};

fn gdb(commands: &[&str], arguments: &[&str]) -> String {
    let mut gdb =
        command("gdb", &["-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", "set breakpoint pending on"]);
    commands.iter().for_each(|command| _ = gdb.args(["-ex", command]));
    succeed(gdb.args(["--args", SPOOR]).args(arguments)).0
}

#[test]
fn gdb_breaks_at_a_php_line_and_sees_variables_and_inlined_frames() {
    let commands =
        ["break squares.php:4 if side == 700", "run", "backtrace 12", "print side", "up", "print total", "print count"];
    let session = gdb(&commands, &["--jit-gdb", "--jit-no=peel", "squares.php"]);
    expect_match(&session, r"^4\t    return \$side \* \$side;$");
    expect_match(
        &session,
        r"^#0  square \(\) at .*squares.php:4\n#1  .*sum_of_squares \(\) at .*squares.php:11\n#2  .* in .*spoor_jit::",
    );
    expect_match(&session, r"^#[3-6]  .* in spoor_vm::interp::");
    let total: u64 = (0..700).map(|side| side * side).sum();
    expect_match(&session, &format!(r"^\$1 = 700$(.|\n)*^\$2 = {total}\n\$3 = (1000|.*0x3e8)$"));
}

#[test]
fn gdb_forgets_code_that_is_dropped() {
    let program = "for ($n = 0; $n < 20; $n++) eval('for ($i = ' . $n . '; $i < 3000; $i++) $last = $i & 7;');";
    let switches = ["--jit-gdb", "--jit-hot=1", "--jit-stress=1", "--jit-stats", "-r", program];
    let statistics = succeed(&mut command(SPOOR, &switches)).1;
    let [regions, again, evictions] =
        ["regions", "recompilations", "evictions"].map(|label| crate::figure(&statistics, label));
    let session = gdb(&["catch syscall exit_group", "run", "maintenance info jit"], &switches);
    assert!(evictions > 0, "{statistics}");
    assert_eq!(
        session.lines().filter(|line| line.starts_with("0x")).count() as u64,
        regions + again - evictions,
        "{session}"
    );
}

#[test]
fn halt_traps_at_the_start_of_the_code() {
    let switches = ["--jit-gdb", "--jit-halt=sum_of_squares", "squares.php"];
    let session = gdb(&["run", "print i", "print total"], &switches);
    expect_match(&session, r"SIGTRAP.*\n.*sum_of_squares \(\) at .*squares.php:1[01]$");
    let number = |name: &str| session.lines().find_map(|line| line.strip_prefix(name)).unwrap().parse::<u64>().unwrap();
    assert_eq!(number("$2 = "), (0..number("$1 = ")).map(|side| side * side).sum());

    assert_eq!(command(SPOOR, &switches).status().unwrap().signal(), Some(libc::SIGTRAP));
    succeed(&mut command(SPOOR, &["--jit-halt=other", "--jit-break=other", "squares.php"]));
}

#[test]
fn break_traps_in_the_compiler_and_can_go_on() {
    let session = gdb(&["run", "backtrace 12", "continue"], &["--jit-break=sum_of_squares", "squares.php"]);
    expect_match(&session, r"SIGTRAP(.|\n)*^#\d+ .*spoor_jit::(.|\n)*^332833500$");
}

#[test]
fn framed_code_keeps_the_chain_of_frame_pointers() {
    // Enough values live across a call to take every register that calls keep.
    let program = "$s = str_repeat('x', 9); for ($a = $b = $c = $d = $e = $f = $i = 0; $i < 999; $i++) {
        $a += $i; $b += $a; $c ^= $b; $d += $c; $e ^= $d; $f += $e + (int) sin($i); }";
    let pointer = if cfg!(target_arch = "x86_64") { "rbp" } else { "x29" };
    let assembly = |switch| succeed(&mut command(SPOOR, &[switch, "--jit-dump=asm", "-r", program])).1;
    assert!(assembly("--jit-framed").contains("&sin") && !assembly("--jit-framed").contains(pointer));

    let commands = ["run", &format!("info symbol ((void **) ${pointer})[1]")];
    expect_match(
        &gdb(&commands, &["--jit-framed", "--jit-halt=*", "-r", program]),
        r"^<?spoor_jit::.* in section \.text",
    );
}

#[test]
fn perf_sees_names_and_lines_and_unwinds() {
    let folder = tempfile::tempdir().unwrap();
    let [recorded, injected] =
        ["recorded", "injected"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    let perf = |arguments: &[&str]| {
        command("perf", arguments).env("TMPDIR", folder.path()).env("HOME", folder.path()).output().unwrap()
    };
    let read = |arguments: &[&str]| String::from_utf8(perf(arguments).stdout).unwrap();
    let record =
        ["record", "-N", "-k", "mono", "-e", "cpu-clock:u", "-F", "500", "--call-graph", "dwarf", "-o", &recorded];
    let recording = perf(&[&record[..], &[SPOOR, "--jit-perf", "busy.php", "roots"]].concat());
    assert!(recording.status.success(), "{}", String::from_utf8_lossy(&recording.stderr));

    let named = read(&["script", "-i", &recorded, "-F", "ip,sym,dso", "-G"]);
    let map = regex::Regex::new(r"roots:24 \((/tmp/perf-\d+\.map)\)").unwrap().captures(&named).expect(&named);
    fs::remove_file(&map[1]).unwrap();

    assert!(perf(&["inject", "--jit", "-i", &recorded, "-o", &injected]).status.success());
    expect_match(&read(&["script", "-i", &injected, "-F", "ip,sym", "--max-stack", "2"]), r" roots:24\n.*spoor_jit::");
    let lines = read(&[
        "report",
        "-i",
        &injected,
        "--stdio",
        "--no-children",
        "-g",
        "none",
        "-S",
        "roots:24",
        "-s",
        "sym,srcline",
    ]);
    expect_match(&lines, r"% +busy.php:19$");
}
