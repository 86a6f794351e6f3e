//! Printed expressions. Each expectation is what a failed `assert()` shows in PHP.

use spoor_syntax::ast::StmtKind;
use spoor_syntax::{Bump, Start, parse, print_expression};

fn print(code: &str) -> String {
    let (arena, source) = (Bump::new(), format!("{code};"));
    let program = parse(&arena, source.as_bytes(), Start::Code).expect(code);
    let StmtKind::Expression(expression) = program.statements[0].kind else { panic!("not an expression: {code}") };
    String::from_utf8(print_expression(expression)).unwrap()
}

#[test]
fn expressions() {
    for (code, expected) in [
        ("(($a+1))*(2*3)-(4*5)", "($a + 1) * (2 * 3) - 4 * 5"),
        ("$a = $b and $c <> - -1", "($a = $b) && $c != -(-1)"),
        ("array(1, 'a' => &$b, ...$c)", "[1, 'a' => &$b, ...$c]"),
        ("!isset($a, $b)", "!(isset($a) && isset($b))"),
        ("(new A)?->b(c: die)", r"new A()?->b(c: \exit())"),
        ("[1.0, 1e14, 1e13, 0.0001, 1e-5, 1e999]", "[1.0, 1.0E+14, 10000000000000.0, 0.0001, 1.0E-5, INF]"),
        (r#"["it's", "\0\n"]"#, r#"['it\'s', "\000\n"]"#),
        (r#""{$a}b {$c} $d[e] \$""#, r#""{$a}b $c {$d['e']} \$""#),
        ("'a' . 1 . ('b' . 'c') . $d . 'e'", "'a1bc' . $d . 'e'"),
        ("'A'::b(...) |> (fn($x) => $x)", r"\A::b(...) |> (fn($x) => $x)"),
    ] {
        assert_eq!(print(code), expected);
    }
}

#[test]
fn a_closure_in_printed_form_prints_as_itself() {
    let closure = "#[A(1)] static function &(?int &$a = 1, A|B ...$b) use(&$c): static {
    static $d = 1;
    if ($a) {
        return;
    } else if ($b) {
        unset($b[0]);
    } else {
        again:
        goto again;
    }
    for ($i = 0;; $i++) {
        foreach ($a as $key => &$value) {
            break 2;
        }
    }
    switch ($a) {
        case 1:
            echo 1;
        default:
    }
    try {
        $a = match ($a) {
            1, 2 => 3,
            default => 4,
        };
    } catch (A|B $error) {
    } finally {
    }
    final class C extends D implements E, F {
        use G {
            G::h as private i;
        }
        public const int J = 1;
        public private(set) int $k {
            get => 1;
        }
        protected static function l() {
        }

    }

}";
    assert_eq!(print(closure), closure);
}
