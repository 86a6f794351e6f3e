//! Each limit ends in a PHP error, and what is below it works, with the JIT on and off.

use std::process::Command;

const OUT_OF_MEMORY: &str = "Fatal error: Allowed memory size of 8388608 bytes exhausted";
const OUT_OF_STACK: &str = "Maximum call stack size of";

fn spoor(options: &[&str], code: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spoor"));
    command.args(options).args(["-r", code]);
    command
}

fn outcomes(setting: &str, code: &str) -> [(Option<i32>, String); 3] {
    ["--jit=off", "--jit=tracing", "--jit=function"].map(|mode| {
        let output = spoor(&[mode, "-d", setting], code).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    })
}

#[track_caller]
fn fails(setting: &str, code: &str, error: &str) {
    for (status, stdout) in outcomes(setting, code) {
        assert!(status == Some(255) && stdout.contains(error), "{code}: {status:?} {stdout:.300}");
    }
}

#[track_caller]
fn prints(code: &str, expected: &str) {
    for outcome in outcomes("display_errors=1", code) {
        assert_eq!(outcome, (Some(0), expected.to_owned()), "{code}");
    }
}

#[test]
fn memory_is_limited_by_default() {
    prints("echo ini_get('memory_limit');", "2G");
    fails("display_errors=1", "str_repeat('x', PHP_INT_MAX);", "Allowed memory size of 2147483648 bytes exhausted");
}

#[test]
fn the_memory_limit_covers_values_and_calls() {
    for code in [
        "for ($text = 'x';;) $text = $text . $text;",
        "for ($list = [];;) $list[] = 1;",
        "for ($i = 0;; $i++) $table[$i * 7] = 1;",
        "class Node { public $next; } for ($head = null;; $head = $node) { $node = new Node; $node->next = $head; }",
        "function f() { return f() + 1; } f();",
        "function f() { yield from f(); } f()->current();",
        "function f() { eval('f();'); } f();",
        "function f() { (new Fiber('f'))->start(); } f();",
    ] {
        fails("memory_limit=8M", code, OUT_OF_MEMORY);
    }
}

#[test]
fn calls_in_a_fiber_are_limited_without_a_memory_limit() {
    let code = "function f() { return f() + 1; } (new Fiber('f'))->start();";
    fails("memory_limit=-1", code, "Maximum VM stack size of 33554432 bytes reached");
}

#[test]
fn a_fatal_error_lists_only_the_innermost_calls() {
    fails("memory_limit=8M", "function f() { f(); } f();", "#999 Command line code(1): f()\n#1000 {main}");
}

#[test]
fn the_time_limit_stops_loops_and_recursion() {
    let error = "Maximum execution time of 1 second exceeded";
    fails("max_execution_time=1", "while (true);", error);
    let code = "set_time_limit(1); function f($n) { return $n < 2 ? 1 : f($n - 1) + f($n - 2); } f(99);";
    fails("max_execution_time=0", code, error);
}

#[test]
fn the_time_limit_stops_a_slow_sort() {
    let code = "$texts = array_fill(0, 100000, str_repeat('a', 1000000)); $texts[] = 1; sort($texts, SORT_NATURAL | SORT_FLAG_CASE);";
    let output = spoor(&["-d", "max_execution_time=1"], code).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("Maximum execution time of 1 second exceeded"));
}

#[test]
fn a_builtin_that_outlasts_the_time_limit_ends_the_process() {
    let code = "for ($i = 0; $i < 100; $i++) echo '.'; password_hash('', PASSWORD_BCRYPT, ['cost' => 31]);";
    let output = spoor(&["-d", "max_execution_time=1", "-d", "hard_timeout=1"], code).output().unwrap();
    let report = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(124), 100));
    assert!(report.contains("Maximum execution time of 1+1 seconds exceeded (terminated)"), "{report}");
}

/// Runs code on a fiber, whose native stack is soon used up, and prints the start of the error.
fn on_small_stack(code: &str) -> String {
    let length = OUT_OF_STACK.len();
    format!(
        "(new Fiber(function () {{ try {{ {code} }} catch (Error $e) {{ echo substr($e->getMessage(), 0, {length}); }} }}))->start();"
    )
}

#[test]
fn recursion_on_the_native_stack_is_refused() {
    for code in [
        "function f() { array_map('f', [1]); } f();",
        "function f() { array_filter([1], fn () => f()); } f();",
        "function f() { $pair = [1, 2]; usort($pair, fn () => f()); } f();",
        "class A { function __get($name) { return (new A)->x; } } (new A)->x;",
        "class A { function __toString() { return '' . new A; } } echo new A;",
        "function f() { foreach (f() as $x) yield $x; } f()->current();",
        "json_decode(str_repeat('[', 1000000), true, 2000000);",
        "unserialize(str_repeat('a:1:{i:0;', 1000000), ['max_depth' => 0]);",
    ] {
        prints(&on_small_stack(code), OUT_OF_STACK);
    }
}

#[test]
fn callbacks_nest_deeply() {
    prints("function f($n) { return $n ? array_map('f', [$n - 1])[0] + 1 : 0; } echo f(10000);", "10000");
}

#[test]
fn deep_source_is_refused() {
    fails("display_errors=1", "eval(str_repeat('(', 100000));", "Code is nested more than 1000 levels deep");
}

#[test]
fn long_source_compiles() {
    prints("$x = 'a'; echo strlen(eval('return ' . implode(' . ', array_fill(0, 50000, '$x')) . ';'));", "50000");
    let code = r#"for ($code = 'if ($x == 0) return 0;', $i = 1; $i <= 5000; $i++) $code .= "elseif (\$x == $i) return $i;";
                  eval("function f(\$x) { $code }");
                  for ($sum = 0, $x = 0; $x <= 5000; $x += 10) $sum += f($x);
                  echo $sum;"#;
    prints(code, "1252500");
}

#[test]
fn a_long_list_is_freed_and_collected() {
    let code = "class Node { public $next; }
        function build($is_ring) {
            for ($tail = $head = new Node, $i = 1; $i < 1000000; $i++, $head = $node) { $node = new Node; $node->next = $head; }
            if ($is_ring) $tail->next = $head;
            return WeakReference::create($tail);
        }
        $tail = build(false);
        var_dump($tail->get());
        build(true);
        echo gc_collect_cycles();";
    prints(&format!("(new Fiber(function () {{ {code} }}))->start();"), "NULL\n1000000");
}

/// Quadratic work would run into the time limit.
#[test]
fn keys_that_collide_in_php_do_not_here() {
    for key in ["$i << 32", "strtr(sprintf('%017b', $i), ['Ez', 'FY'])"] {
        let code =
            format!("set_time_limit(20); for ($i = 0; $i < 100000; $i++) $table[{key}] = 1; echo count($table);");
        prints(&code, "100000");
    }
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn scripts_run_where_executable_memory_is_refused() {
    use std::os::unix::process::CommandExt;

    let mut command = spoor(&["--jit-stats"], "for ($sum = $i = 0; $i < 1000; $i++) $sum += $i; echo $sum;");
    // SAFETY: the closure makes one system call, which restricts only the child.
    unsafe {
        command.pre_exec(|| {
            match libc::prctl(libc::PR_SET_MDWE, libc::PR_MDWE_REFUSE_EXEC_GAIN as u64, 0u64, 0u64, 0u64) {
                0 => Ok(()),
                _ => Err(std::io::Error::last_os_error()),
            }
        });
    }
    let output = command.output().expect("Linux 6.3 and later can refuse executable memory");
    let report = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.stdout, b"499500");
    assert!(report.starts_with("regions: 0\n") && report.contains("the system refuses executable memory"), "{report}");
}
