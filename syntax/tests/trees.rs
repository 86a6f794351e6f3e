//! The shapes and values in the tree.

use spoor_syntax::ast::{Body, Expr, ExprKind, Member, Stmt, StmtKind};
use spoor_syntax::{Bump, Start, parse};

fn statements(code: &str) -> &'static [Stmt<'static>] {
    parse(Box::leak(Box::new(Bump::new())), code.to_owned().leak().as_bytes(), Start::Code).expect(code).statements
}

fn expression(code: &str) -> &'static Expr<'static> {
    match statements(&format!("{code};")) {
        [Stmt { kind: StmtKind::Expression(expression), .. }] => expression,
        other => panic!("not one expression: {other:?}"),
    }
}

#[test]
fn operators_group_as_in_php() {
    let shape = |code| format!("{:?}", expression(code)).replace("parenthesized: true", "parenthesized: false");
    for (code, grouped) in [
        ("1 - 2 - 3 * 4", "(1 - 2) - (3 * 4)"),
        ("-1 ** -2 ** 3", "-(1 ** (-(2 ** 3)))"),
        ("$a . 1 + 2 << 3", "$a . ((1 + 2) << 3)"),
        ("$a ?? $b ?? $c ?: $d", "($a ?? ($b ?? $c)) ?: $d"),
        ("$a ? 1 : 2 ? 3 : 4", "($a ? 1 : 2) ? 3 : 4"),
        ("!$a instanceof B * 2", "(!($a instanceof B)) * 2"),
        ("!$a = 1 && 2 and 3", "(!($a = (1 && 2))) and 3"),
        ("1 + $a = &$b * 2", "1 + (($a = &$b) * 2)"),
        ("$a . $b |> $f < 3 == 4", "((($a . $b) |> $f) < 3) == 4"),
        ("1 * print 2 + 3 or 4", "(1 * (print (2 + 3))) or 4"),
        ("$a ?? throw $b or $c", "$a ?? (throw ($b or $c))"),
        ("yield * 2", "(yield) * 2"),
        ("clone ($a)->b ** 2", "(clone $a->b) ** 2"),
        ("new $a->b[1](2)->c", "(new ($a->b[1])(2))->c"),
        ("A::$b[0]()", "((A::$b)[0])()"),
    ] {
        assert_eq!(shape(code), shape(grouped), "{code}");
    }
}

#[test]
fn literals() {
    for (code, value) in [
        ("0x1_F", ExprKind::Int(31)),
        ("017", ExprKind::Int(15)),
        ("0b101", ExprKind::Int(5)),
        ("9223372036854775808", ExprKind::Float(9223372036854775808.0)),
        ("0x10000000000000000", ExprKind::Float(18446744073709551616.0)),
        ("01_0.5e1", ExprKind::Float(105.0)),
        (r"'a\'\\\n'", ExprKind::String(br"a'\\n")),
        (r#""\x41\101\u{e9}\u{d800}\q\"\$""#, ExprKind::String(b"AA\xc3\xa9\xed\xa0\x80\\q\"$")),
        ("<<<A\r\n  a\\t\\\"\r\n\r\n   b\r\n  A", ExprKind::String(b"a\t\\\"\r\n\r\n b")),
        ("<<<'A'\n\t$a\\t\n\tA", ExprKind::String(b"$a\\t")),
        ("<<<A\nA", ExprKind::String(b"")),
    ] {
        assert_eq!(expression(code).kind, value, "{code}");
    }
}

#[test]
fn an_offset_in_a_string_is_an_integer_only_in_its_plainest_form() {
    for (offset, key) in [("-1", ExprKind::Int(-1)), ("-0", ExprKind::String(b"-0")), ("01", ExprKind::String(b"01"))] {
        let ExprKind::Interpolated([part]) = expression(&format!("\"$a[{offset}]\"")).kind else { panic!("{offset}") };
        assert!(matches!(part.kind, ExprKind::Index { index: Some(index), .. } if index.kind == key), "{offset}");
    }
}

#[test]
fn a_yield_makes_only_its_own_function_a_generator() {
    let StmtKind::Function(outer) = statements("function f() { fn() => yield; }")[0].kind else { panic!() };
    let Body::Block([Stmt { kind: StmtKind::Expression(inner), .. }]) = outer.body else { panic!() };
    assert!(!outer.is_generator);
    assert!(matches!(inner.kind, ExprKind::Closure(closure) if closure.function.is_generator));
}

#[test]
fn a_doc_comment_goes_to_the_next_declaration_unless_a_block_ends_first() {
    let code = "{ /** lost */ } class A { /** old */ /** f */ #[X] public function f() {} function g() {} }";
    let StmtKind::Class(class) = statements(code)[1].kind else { panic!() };
    let [Member::Method(first), Member::Method(second)] = class.members else { panic!() };
    assert_eq!([class.doc_comment, first.doc_comment, second.doc_comment], [None, Some(&b"/** f */"[..]), None]);
}

#[test]
fn a_group_of_imports_is_spelled_out() {
    let StmtKind::Use(imports) = statements(r"use \A\{B\C as D, function e,};")[0].kind else { panic!() };
    let names: Vec<_> = imports.iter().map(|import| (import.name, import.alias)).collect();
    assert_eq!(names, [(&br"A\B\C"[..], Some(&b"D"[..])), (br"A\e", None)]);
}

#[test]
fn data_follows_the_halt() {
    assert_eq!(statements("__halt_compiler() ?>\n} '")[0].kind, StmtKind::HaltCompiler { offset: 21 });
}
