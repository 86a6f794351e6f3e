//! The command line, exit statuses and the standard streams.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

const DIRECTORY: &str = env!("CARGO_TARGET_TMPDIR");

fn start(arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spoor"));
    command.args(arguments).current_dir(DIRECTORY).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

fn finish(child: Child) -> (i32, String, String) {
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[track_caller]
fn expect(arguments: &[&str], status: i32, stdout: &str, stderr: &str) {
    assert_eq!(finish(start(arguments)), (status, stdout.to_owned(), stderr.to_owned()));
}

fn save(name: &str, source: &str) {
    std::fs::write(Path::new(DIRECTORY).join(name), source).unwrap();
}

const SHOW_ARGUMENTS: &str = "foreach ($argv as $argument) echo $argument, '|'; echo $argc;";

#[test]
fn words_after_the_file_are_the_scripts() {
    save("arguments.php", &format!("#!/usr/bin/env spoor\n<?php {SHOW_ARGUMENTS}"));
    expect(&["-n", "arguments.php", "-v", "--", "b"], 0, "arguments.php|-v|--|b|4", "");
    expect(&["-f", "arguments.php", "--", "-v"], 0, "arguments.php|-v|2", "");
    expect(&["-r", SHOW_ARGUMENTS, "a", "-v"], 0, "Standard input code|a|-v|3", "");
}

#[test]
fn reads_a_script_from_standard_input() {
    let mut child = start(&["--", "a"]);
    write!(child.stdin.take().unwrap(), "<?php {SHOW_ARGUMENTS}").unwrap();
    assert_eq!(finish(child).1, "Standard input code|a|2");
}

#[test]
fn getopt_reads_the_scripts_options() {
    let code = "echo json_encode(getopt('ab:cv', ['name:', 'level::'], $rest)), $rest;";
    let words = ["-ab1", "-v", "-v", "--name", "x", "--level=2", "--unknown", "rest", "-c"];
    let found = r#"{"a":false,"b":"1","v":[false,false],"name":"x","level":"2"}8"#;
    expect(&[&["-r", code, "--"], &words[..]].concat(), 0, found, "");
}

#[test]
fn takes_settings() {
    expect(&["-d", "precision=3", "-r", "$x = 1; echo $x / 3;"], 0, "0.333", "");
    expect(&["-derror_reporting=E_ALL & ~E_WARNING", "-r", "echo $x, error_reporting();"], 0, "30717", "");
    save("short.php", "<? echo 1;");
    expect(&["-d", "short_open_tag=Off", "short.php"], 0, "<? echo 1;", "");
    let warning = "Warning: Undefined variable $x in Command line code on line 1\n";
    expect(&["-d", "display_errors=stderr", "-r", "echo $x;"], 0, "", warning);
    let logged = format!("PHP {}", warning.replace(": ", ":  "));
    expect(&["-d", "display_errors=Off", "-d", "log_errors", "-r", "echo $x;"], 0, "", &logged);
}

#[test]
fn exit_statuses() {
    expect(&["-r", "exit(3);"], 3, "", "");
    expect(&["-r", "exit('bye');"], 0, "bye", "");
    expect(&["-r", "register_shutdown_function(fn() => exit(4)); exit(3);"], 4, "", "");
    expect(&["missing.php"], 1, "", "Could not open input file: missing.php\n");
    let report = "\nFatal error: Uncaught Exception: no in Command line code:1\nStack trace:\n#0 {main}\n  \
                  thrown in Command line code on line 1\n";
    expect(&["-r", "throw new Exception('no');"], 255, report, "");
}

#[test]
fn checks_syntax_without_running() {
    save("valid.php", "<?php echo 1; function f() {}");
    save("invalid.php", "<?php echo 1 1;");
    expect(&["-l", "valid.php", "valid.php"], 0, &"No syntax errors detected in valid.php\n".repeat(2), "");
    let (status, stdout, _) = finish(start(&["-l", "invalid.php"]));
    assert_eq!(status, 255);
    assert!(stdout.starts_with("\nParse error: ") && stdout.ends_with("Errors parsing invalid.php\n"), "{stdout}");
}

#[test]
fn refuses_bad_options() {
    for option in ["--jit=sometimes", "--jit-hot=0", "--jit-dump=ir,cake", "--frobnicate", "-r"] {
        let (status, stdout, stderr) = finish(start(&[option]));
        assert_eq!((status, stdout.as_str()), (1, ""));
        assert!(stderr.starts_with("spoor: "), "{stderr}");
    }
}

#[test]
fn describes_itself() {
    assert!(finish(start(&["-v"])).1.starts_with("Spoor "));
    let help = finish(start(&["-h"])).1;
    assert!(help.starts_with("Usage: spoor") && help.lines().count() < 24 && !help.contains("--jit-hot"));
    assert!(finish(start(&["--help-jit"])).1.contains("--jit-hot"));
    let modules = finish(start(&["-m"])).1;
    assert!(modules.starts_with("[PHP Modules]\n") && modules.contains("\njson\n"), "{modules}");
}

#[test]
fn a_closed_pipe_ends_the_program_after_its_shutdown_functions() {
    let mut child = start(&["-r", "register_shutdown_function('error_log', 'done'); while (true) echo \"y\\n\";"]);
    drop(child.stdout.take());
    assert_eq!(finish(child), (255, String::new(), "done\n".to_owned()));
}

#[test]
fn output_arrives_while_the_program_is_busy() {
    let mut child = start(&["-r", "for ($i = 1; $i <= 100; $i++) echo $i, \"\\n\"; while (true);"]);
    let last = BufReader::new(child.stdout.take().unwrap()).lines().nth(99);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(last.unwrap().unwrap(), "100");
}

#[test]
fn suggests_the_option_that_was_meant() {
    let complaint = "spoor: invalid option '--jit-stat'. Did you mean '--jit-stats'?\nTry 'spoor --help'.\n";
    expect(&["--jit-stat"], 1, "", complaint);
}

#[test]
fn reads_a_configuration_file() {
    save("php.ini", "; Comment\r\n[PHP]\r\nprecision = 3\r\nerror_reporting = E_ALL & ~E_WARNING\r\nown = \"a b\"\r\n");
    let code = "echo 1 / 3, ' ', error_reporting(), ' ', get_cfg_var('own'), ' ', basename(php_ini_loaded_file());";
    expect(&["-c", "php.ini", "-r", code], 0, "0.333 30717 a b php.ini", "");
    expect(&["-d", "precision=2", "-c", ".", "-r", code], 0, "0.33 30717 a b php.ini", "");
    expect(&["-c", "missing.ini", "-r", "var_dump(php_ini_loaded_file());"], 0, "bool(false)\n", "");
    save("broken.ini", "a = (\n");
    let (status, stdout, stderr) = finish(start(&["-c", "broken.ini", "-r", "exit(7);"]));
    assert_eq!((status, stderr.as_str()), (1, "spoor: cannot use the settings in broken.ini\n"));
    assert!(stdout.contains("syntax error"), "{stdout}");
}

#[test]
fn the_opcache_setting_chooses_the_mode() {
    let report = |setting| finish(start(&["-d", setting, "--jit-stats", "-r", "for ($i = 0; $i < 999; $i++);"])).2;
    assert!(report("opcache.jit=tracing").starts_with("regions: 1\n"));
    assert!(report("opcache.jit=1255").starts_with("regions: 1\n"));
    assert!(report("opcache.jit=function").starts_with("regions: 1\n"));
    assert_eq!(report("opcache.jit=disable"), "not compiled: the JIT is off\n");
    assert_eq!(report("opcache.jit=off"), "not compiled: the JIT is off\n");
    let refusal = "spoor: opcache.jit=fast is not supported: use tracing, function or disable\n";
    expect(&["-d", "opcache.jit=fast", "-r", "echo 1;"], 1, "", refusal);
}

#[test]
fn scripts_see_their_surroundings() {
    let code = "echo $_ENV['COLOUR'], $_SERVER['COLOUR'], $_SERVER['argc'], exec(escapeshellarg(PHP_BINARY) . ' -r \"echo 2;\"');";
    let output = Command::new(env!("CARGO_BIN_EXE_spoor")).env("COLOUR", "red").args(["-r", code]).output().unwrap();
    assert_eq!(output.stdout, b"redred12");
}

#[test]
fn output_keeps_its_order_with_errors_and_children() {
    let code = "for ($i = 0; $i < 50; $i++) echo '.'; fwrite(STDERR, 'a'); echo 'b'; system('printf c >&2'); echo 'd';
                proc_close(proc_open('printf e', [], $pipes)); echo 'f';";
    let words = ["-c", "\"$0\" -r \"$1\" 2>&1", env!("CARGO_BIN_EXE_spoor"), code];
    let output = Command::new("sh").args(words).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), ".".repeat(50) + "abcdef");
}

#[test]
fn a_signal_loses_no_output() {
    for signal in [libc::SIGTERM, libc::SIGUSR1] {
        // The shell is waiting before the output is made, so nothing else flushes it.
        let code = format!(
            "$shell = proc_open('read go; kill -{signal} ' . getmypid(), [['pipe', 'r']], $pipes);
             for ($i = 0; $i < 100; $i++) echo '.';
             fclose($pipes[0]);
             while (true);"
        );
        let output = start(&["-r", &code]).wait_with_output().unwrap();
        assert_eq!((output.status.signal(), output.stdout.len()), (Some(signal), 100));
    }
}

#[test]
fn a_signal_ends_a_program_whose_reader_has_stalled() {
    let code = "for ($i = 0; $i < 100; $i++) echo '.';
                $shell = proc_open('sleep 0.2; kill ' . getmypid(), [], $pipes);
                while (true) echo '........';";
    assert_eq!(start(&["-r", code]).wait().unwrap().signal(), Some(libc::SIGTERM));
}

#[test]
fn a_full_disk_under_standard_output_is_a_failure() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let status = Command::new(env!("CARGO_BIN_EXE_spoor")).args(["-r", "echo 1;"]).stdout(full).status().unwrap();
    assert_eq!(status.code(), Some(255));
}

#[test]
fn losing_the_last_of_the_output_is_a_failure() {
    let mut child = start(&["-r", "for ($i = 0; $i < 100; $i++) echo $i, \"\\n\"; fgets(STDIN); echo 'lost';"]);
    BufReader::new(child.stdout.take().unwrap()).lines().nth(99).unwrap().unwrap();
    drop(child.stdin.take());
    assert_eq!(finish(child).0, 255);
}

#[test]
fn written_data_outlives_any_end() {
    let writes = "$file = fopen('kept.txt', 'w'); fwrite($file, 'file'); \
                  $pipe = popen('cat > piped.txt', 'w'); fwrite($pipe, 'pipe'); \
                  for ($i = 0; $i < 100; $i++) echo '.';";
    for (end, status) in [("exit(3);", 3), ("missing();", 255), ("for ($s = 'x';;) $s = $s . $s;", 255)] {
        let code = format!("{writes} {end}");
        expect(&["-d", "display_errors=0", "-d", "memory_limit=4M", "-r", &code], status, &".".repeat(100), "");
        for (name, text) in [("kept.txt", "file"), ("piped.txt", "pipe")] {
            let path = Path::new(DIRECTORY).join(name);
            assert_eq!(std::fs::read_to_string(&path).unwrap(), text, "{end}");
            std::fs::remove_file(path).unwrap();
        }
    }
}

#[test]
fn output_to_a_closed_descriptor_fails() {
    let run = |code: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"exec "$0" -r "$1" >&-"#, env!("CARGO_BIN_EXE_spoor"), code]).status().unwrap().code()
    };
    assert_eq!((run("echo 1;"), run("exit(3);")), (Some(255), Some(3)));
}
