//! The interactive shell, on a pseudo-terminal and on a pipe.

mod terminal;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use terminal::{EDITED, Terminal};

const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const CTRL_R: &str = "\x12";
const UP: &str = "\x1b[A";

fn shell_with(options: &[&str], environment: &[(&str, &str)]) -> Terminal {
    let mut terminal = Terminal::start(options, environment);
    assert!(terminal.answer().contains("Type :help"));
    terminal
}

fn shell() -> Terminal {
    shell_with(&["-a"], &[])
}

impl Terminal {
    #[track_caller]
    fn expect(&mut self, dialogue: &[(&str, &str)]) {
        for (input, answer) in dialogue {
            assert_eq!(self.enter(input), *answer, "after {input:?}");
        }
    }

    #[track_caller]
    fn expect_part(&mut self, input: &str, part: &str) {
        let answer = self.enter(input);
        assert!(answer.contains(part), "after {input:?}: {answer}");
    }

    /// The code prints "started" once it is ready to be stopped.
    #[track_caller]
    fn interrupt(&mut self, code: &str) {
        self.press(&format!("{code}\r"));
        self.wait_for(EDITED);
        self.wait_for("started");
        self.press(CTRL_C);
        let answer = self.answer();
        assert!(answer.ends_with("Interrupted"), "{answer}");
    }

    /// One of the JIT's statistics.
    fn count(&mut self, name: &str) -> u64 {
        let report = self.enter(":jit");
        report.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")?.parse().ok()).expect(&report)
    }
}

fn pasted(text: &str) -> String {
    format!("\x1b[200~{text}\x1b[201~")
}

fn scratch(name: &str) -> String {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).to_str().unwrap().to_owned()
}

fn piped(input: &[u8]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spoor"));
    let mut child = command.arg("-a").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn prints_values_and_keeps_the_last() {
    shell_with(&[], &[]).expect(&[
        ("1 + 2", "= 3"),
        ("$_ * 2;", "= 6"),
        ("$a = 1.0; $b = 'x' // no semicolon", "= \"x\""),
        ("echo 'no newline'", "no newline"),
        ("$_", "= \"x\""),
        ("print 'a'", "a\n= 1"),
        ("fwrite(STDERR, 'b') && print 'c'", "bc\n= true"),
        ("(void) 5", ""),
        ("", ""),
        (":vars", "$a = 1.0\n$b = \"x\""),
    ]);
}

#[test]
fn shows_any_value_briefly() {
    let mut shell = shell();
    shell.expect(&[
        (
            "[null, true, -0.0, 1e100, NAN, ['k' => [3 => []]]]",
            "= [null, true, -0.0, 1.0E+100, NAN, [\"k\" => [3 => []]]]",
        ),
        (r#""é\xff\e[2J\n\$""#, r#"= "é\xff\x1b[2J\n\$""#),
        ("enum Suit { case Hearts; } [Suit::Hearts, STDIN]", "= [Suit::Hearts, resource(1) /* stream */]"),
        ("class P { public $a = 1; private $b; } $p = new P", "= P {a: 1, private b: null}"),
        ("$p->a = $p", "= P {a: P {/* recursion */}, private b: null}"),
        ("$r = [1]; $r[] = &$r; $r", "= [1, [/* recursion */]]"),
        ("strlen(...)", "= Closure strlen(string $string): int"),
        ("for ($d = [], $i = 0; $i < 100000; $i++) $d = [$d]; $d", "= [[[[[[[[[/* 1 more */]]]]]]]]]"),
    ]);
    let long = "x".repeat(40);
    let rows = format!("= [\n  \"a\" => [\"{long}\"],\n  \"b\" => \"{long}\",\n]");
    shell.expect(&[("['a' => [$s = str_repeat('x', 40)], 'b' => $s]", &rows)]);
    shell.expect_part("range(1, 1000000)", "99, 100, /* 999900 more */,\n]");
    shell.expect_part("str_repeat('é', 1000000)", "é\" /* 1999000 more bytes */");
    assert!(shell.enter("array_fill(0, 100, array_fill(0, 100, range(1, 100)))").lines().count() < 60);
}

#[test]
fn continues_unfinished_input() {
    let mut shell = shell();
    shell.expect(&[
        ("function twice($x)\r{\r\treturn $x *\r2;\r}", ""),
        ("twice(\r4)", "= 8"),
        ("'a\rb' . \"\r$_\"", r#"= "a\nb\n8""#),
        ("<<<END\r  text\r  END", "= \"text\""),
        ("/* a\rb */ 1", "= 1"),
        ("foreach ([1, 2] as $n)\rif ($n)\recho $n", "12"),
        ("try { echo 1; }\rfinally { echo 2; }", "12"),
    ]);
    shell.press(&format!("if (true) {{\r{CTRL_C}"));
    shell.answer();
    shell.expect(&[("2", "= 2")]);
}

#[test]
fn takes_pasted_blocks() {
    let mut shell = shell();
    let file = "<?php\r\nif (false) {\r\n\techo 1;\r\n}\r\nelse {\r\n\techo later();\r\n}\r\nfunction later() { return 2; }\r\n?>\r\n";
    shell.expect(&[(&pasted(file), "2")]);
    // A terminal that does not bracket a paste sends it as keys.
    shell.press("$a = 1\r$b = 2\r$a + $b + 40\r");
    shell.wait_for("= 43");
}

#[test]
fn namespaces_imports_and_strictness_last() {
    let mut shell = shell();
    shell.expect(&[("namespace App\\Model", ""), ("class User {} function f() { return __FUNCTION__; }", "")]);
    shell.press("namespace Other\r");
    shell.wait_for("Other> ");
    shell.expect(&[
        ("use App\\Model\\User as U; use function App\\Model\\f", ""),
        ("[new U, f()]", r#"= [App\Model\User {}, "App\\Model\\f"]"#),
        ("use stdClass as U", ""),
        ("new U", "= stdClass {}"),
        ("namespace {}", ""),
        ("[__NAMESPACE__, U::class, strlen(10)]", r#"= ["", "U", 2]"#),
        ("declare(strict_types=1)", ""),
        ("strlen($n = 10)", "TypeError: strlen(): Argument #1 ($string) must be of type string, int given"),
        ("declare(strict_types=0)", ""),
        ("strlen($n)", "= 2"),
    ]);
}

#[test]
fn state_survives_errors() {
    let mut shell = shell();
    shell.expect(&[
        ("class D { function __destruct() { echo 'gone'; } } $d = new D; $x = 1", "= 1"),
        ("1 1", "ParseError: syntax error, unexpected integer \"1\""),
        ("function fail() { throw new Exception('no', 0, new Error('why')); }", ""),
        ("$x++; fail()", "Exception: no in input 3 on line 1\nCaused by Error: why in input 3 on line 1\n#0 input 4(1): fail()"),
        ("$_e->getMessage()", "= \"no\""),
        ("$x++; eval('class D {}')", "\nFatal error: Cannot redeclare class D (previously declared in input 1:1) in input 6(1) : eval()'d code on line 1"),
        ("break", "\nFatal error: 'break' not in the 'loop' or 'switch' context in input 7 on line 1"),
        ("$x", "= 3"),
        ("unset($d)", "gone"),
    ]);
    shell.press(CTRL_D);
    assert_eq!(shell.status(), Some(0));
}

#[test]
fn state_survives_the_limits() {
    for mode in ["--jit=off", "--jit=tracing"] {
        let mut shell = shell_with(&[mode, "-d", "memory_limit=16M"], &[]);
        let exhausted = "Allowed memory size of 16777216 bytes exhausted";
        shell.expect(&[("function deep($s) { deep($s); } function grow() { for (;;) $a[] = 1; } $x = 7", "= 7")]);
        for code in ["deep([$x])", "grow()", "deep([$x])", "(new Fiber('grow'))->start()"] {
            shell.expect_part(code, exhausted);
            shell.expect(&[("strlen(str_repeat('x', 12_000_000)) + $x", "= 12000007")]);
        }
        shell.expect_part("for (;;) $all[] = str_repeat('x', 10_000)", exhausted);
        shell.expect(&[("unset($all); strlen(str_repeat('x', 12_000_000))", "= 12000000")]);
        shell.expect_part("set_time_limit(1); for (;;);", "Maximum execution time of 1 second exceeded");
        shell.expect(&[("$x", "= 7")]);
    }
}

#[test]
fn a_function_can_be_redefined_under_compiled_code() {
    let mut shell = shell_with(&["--jit-no=background"], &[]);
    shell.expect(&[
        ("function step($x) { return 1; }", ""),
        ("function total() { for ($sum = $i = 0; $i < 10000; $i++) $sum += step($i); return $sum; }", ""),
        ("function steps() { for (;;) yield step($i); } $steps = steps(); $name = 'step'; $i = 0", "= 0"),
        ("[total(), call_user_func($name, $i)]", "= [10000, 1]"),
    ]);
    assert!(shell.count("inlined calls") > 0);
    shell.expect(&[
        ("function step(&$x, $by = 2) { return $by; }", ""),
        ("[total(), $name($i), $steps->current()]", "= [20000, 2, 2]"),
        ("function strlen() {}", "\nFatal error: Cannot redeclare function strlen() in input 7 on line 1"),
    ]);
}

#[test]
fn compiled_code_that_is_running_sees_a_redefinition() {
    let mut shell = shell_with(&["--jit-no=background"], &[]);
    shell.enter("function step() { return 1; } function total($pause) { for ($sum = $i = 0; $i < 10000; $i++) { $sum += step(); $pause($i); } return $sum; }");
    shell.expect(&[
        ("total(fn($i) => eval($i == 4999 ? 'function step() { return 2; }' : ''))", "= 15000"),
        ("$fiber = new Fiber('total'); $fiber->start(fn($i) => Fiber::suspend())", "= null"),
        ("for ($n = 0; $n < 4999; $n++) $fiber->resume();", ""),
        ("function step() { return 3; }", ""),
        ("while (!$fiber->isTerminated()) $fiber->resume(); $fiber->getReturn()", "= 25000"),
    ]);
    assert!(shell.count("inlined calls") > 0);
}

#[test]
fn ctrl_c_stops_code_and_keeps_the_variables() {
    let mut shell = shell_with(&["--jit-no=background"], &[]);
    shell.interrupt("for ($sum = $i = 0;; $i++) { $sum += 2; if ($i == 100000) echo 'started'; }");
    assert!(shell.count("entries") > 0);
    shell.expect(&[("$i >= 100000 && in_array($sum - 2 * $i, [0, 2])", "= true")]);
    shell.interrupt("for (;;) try { echo 'started'; for (;;); } catch (Throwable) {}");
    shell.interrupt("echo 'started'; sleep(1000)");
    shell.interrupt("echo 'started'; fgets(STDIN)");
    shell.interrupt("(new Fiber(function () { echo 'started'; for (;;); }))->start()");
    shell.expect(&[("$sum > 0", "= true")]);
}

#[test]
fn leaving_runs_the_shutdown() {
    for (keys, status) in [(CTRL_D, 0), ("exit(3)\r", 3), ("exit\r", 0), (":quit\r", 0)] {
        let mut shell = shell();
        shell.enter("register_shutdown_function(fn() => print strtoupper('bye'))");
        shell.press(keys);
        shell.wait_for("BYE");
        assert_eq!(shell.status(), Some(status));
    }
}

#[test]
fn history_lasts_and_can_be_searched() {
    let path = scratch("history");
    _ = std::fs::remove_file(&path);
    let environment = [("SPOOR_HISTORY", path.as_str())];
    shell_with(&[], &environment).expect(&[("strrev(\r'needle')", "= \"eldeen\""), ("6 * 7", "= 42")]);
    shell_with(&[], &environment).expect(&[(UP, "= 42"), (&format!("{CTRL_R}need"), "= \"eldeen\"")]);
}

#[test]
fn a_history_that_cannot_be_written_is_reported_once() {
    let mut shell = shell_with(&[], &[("SPOOR_HISTORY", &scratch("missing/history"))]);
    shell.expect_part("1", "the history is not kept in");
    shell.expect(&[("2", "= 2"), (&UP.repeat(2), "= 1")]);
}

#[test]
fn highlights_unless_told_not_to() {
    let mut shell = shell_with(&[], &[("NO_COLOR", "")]);
    shell.press("echo $x = 'a';");
    shell.wait_for("\x1b[35mecho\x1b[0m \x1b[36m$x\x1b[0m = \x1b[32m'a'\x1b[0m;");
    shell.expect(&[(" 1", "a\n= \x1b[33m1\x1b[0m")]);

    let mut shell = self::shell();
    shell.press("echo $x = 'a'; 1\r");
    assert!(!shell.wait_for("= 1").contains("\x1b[0m"));
}

#[test]
fn completes_names() {
    let mut shell = shell();
    shell.enter("class Box { const LARGEST = 9; public $inner; static $made = 4; private $volume; function volumeInLitres() { return 8; } }");
    shell.expect(&[
        ("function launch() { return 5; } $outer = new Box; $outer->inner = new Box; $counter = 3", "= 3"),
        ("$cou\t", "= 3"),
        ("laun\t()", "= 5"),
        ("str_repe\t('a', 2)", "= \"aa\""),
        ("PHP_INT_SI\t", "= 8"),
        ("(new SplObjectSt\t)::class", "= \"SplObjectStorage\""),
        ("$outer->inn\t->vol\t()", "= 8"),
        ("Box::LA\t + Box::$m\t", "= 13"),
        ("use Random\\Randomizer as Dice; use Random\\RandomError", ""),
        ("RandomErr\t::class", r#"= "Random\\RandomError""#),
        (":do\t launch", "function launch()"),
    ]);
}

#[test]
fn describes_declarations() {
    let mut shell = shell();
    let class = "/** Holds. */ final class Bag implements Countable { const MOST = 2; public ?int $size; private $own;
                 /** Counts. */ function count(): int { return 0; } }";
    let outline = "/** Holds. */\nfinal class Bag implements Countable {\n  public const MOST = 2;\n  public ?int $size;\n  \
                   public function Bag::count(): int;\n}";
    shell.expect(&[
        (":doc str_pad", r#"function str_pad(string $string, int $length, string $pad_string = " ", int $pad_type = STR_PAD_RIGHT): string"#),
        (&pasted(class), ""),
        (":doc Bag", outline),
        (":doc bag::count()", "/** Counts. */\npublic function Bag::count(): int"),
        (":doc Bag::$size", "public ?int $size"),
        (":doc E_ERROR", "const E_ERROR = 1"),
        (":doc nothing", "Nothing is called nothing"),
        (":doc", "Usage: :doc NAME"),
        (":var", "There is no command :var. Try :vars"),
    ]);
    shell.expect_part(":help", ":load FILE");
}

#[test]
fn loads_and_times() {
    let save = |number| {
        std::fs::write(scratch("my library.php"), format!("<?php function f() {{ return {number}; }} $y = f();"))
    };
    save(1).unwrap();
    let mut shell = shell_with(&["-a", "my library.php"], &[]);
    save(2).unwrap();
    shell.expect(&[
        ("$y", "= 1"),
        (":load my library.php", ""),
        ("$y", "= 2"),
        (":load missing.php", "Cannot read missing.php: No such file or directory"),
    ]);
    shell.expect_part(":time f(\r) + 1", "= 3\nTook ");
}

#[test]
fn switches_the_jit() {
    let mut shell = shell_with(&["--jit=off", "--jit-no=background"], &[]);
    shell.enter("function total() { for ($sum = $i = 0; $i < 10000; $i++) $sum += $i; return $sum; }");
    for mode in ["off", "tracing", "off", "function"] {
        shell.expect(&[(&format!(":jit {mode}"), &format!("mode: {mode}"))]);
        let entries = shell.count("entries");
        shell.expect(&[("total()", "= 49995000")]);
        assert_eq!(shell.count("entries") > entries, mode != "off");
    }
    shell.expect(&[(":jit fast", "There is no such mode: expected off, tracing or function")]);
}

#[test]
fn shows_what_a_function_compiles_to() {
    let mut shell = shell();
    shell.enter("function add($a, $b) { return $a + $b; }");
    shell.expect_part(":bytecode add", "Add) $a $b");
    shell.expect_part(":ir add", "call it once");
    shell.expect(&[("add(1.5, 2.5)", "= 4.0")]);
    shell.expect_part(":ir add", "float_add");
    shell.expect_part(":asm add", if cfg!(target_arch = "x86_64") { "addsd" } else { "fadd" });
    shell.expect(&[
        (":bytecode strlen", "strlen() has no body in PHP"),
        (":bytecode none", "There is no function none()"),
    ]);
}

#[test]
fn reads_a_pipe_without_prompts() {
    let input = b"<?php\r\n$s = '\xe9'\r\nfunction f($s) {\r\n  return [$s];\r\n}\r\necho (1;\n:doc it's\nf($s)\nexit(4)\necho 'never'\n";
    let answers =
        "= \"\\xe9\"\nParseError: syntax error, unexpected token \";\"\nNothing is called it's\n= [\"\\xe9\"]\n";
    assert_eq!(piped(input), (Some(4), answers.into()));
    assert_eq!(piped(b"1 + 1"), (Some(0), "= 2\n".into()));
    assert_eq!(piped(b"[1,"), (Some(0), "ParseError: Unclosed '['\n".into()));
    let long = format!("count([\n{}])", "1,\n".repeat(100_000));
    assert_eq!(piped(long.as_bytes()), (Some(0), "= 100000\n".into()));
}

/// Nothing is left for a signal that cannot be caught to lose.
#[test]
fn a_scripts_output_shows_at_once_on_a_terminal() {
    let code = "$shell = proc_open('read go; kill -9 ' . getmypid(), [['pipe', 'r']], $pipes);
                for ($i = 0; $i < 100; $i++) echo '.';
                fclose($pipes[0]);
                while (true);";
    let mut terminal = Terminal::start(&["-r", code], &[]);
    terminal.wait_for(&".".repeat(100));
    assert_eq!(terminal.status(), None);
}
