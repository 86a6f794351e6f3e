//! Long, deep and broken sources.

use spoor_syntax::ast::StmtKind;
use spoor_syntax::{Bump, Lexer, MAX_NESTING, Start, parse, print_expression};

/// The usual size of a main thread's stack.
const STACK_SIZE: usize = 8 << 20;

/// Parses and prints an expression statement.
fn round_trip(code: String) -> Result<Vec<u8>, String> {
    let work = move || {
        let arena = Bump::new();
        let program = parse(&arena, code.as_bytes(), Start::Code).map_err(|error| error.to_string())?;
        let StmtKind::Expression(expression) = program.statements[0].kind else { panic!("not an expression") };
        Ok(print_expression(expression))
    };
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(work).unwrap().join().unwrap()
}

#[test]
fn chains_have_no_limit() {
    for link in [" . $b", " && $b", "->b()", "[0]", "::b()", " ?: $b", " |> $b"] {
        let chain = format!("$a{}", link.repeat(50_000));
        assert!(round_trip(format!("{chain};")) == Ok(chain.into_bytes()), "{link}");
    }
    let printed = round_trip(format!("function () {{ if (1) {{}} {} }};", "else if (1) {} ".repeat(50_000))).unwrap();
    assert_eq!(printed.iter().filter(|&&byte| byte == b'1').count(), 50_001);
}

#[test]
fn nesting_ends_in_an_error() {
    let expressions = [
        ("(", ")"),
        ("[", "]"),
        ("!", ""),
        ("$", ""),
        ("$a = ", ""),
        ("$a ?? ", ""),
        ("f(", ")"),
        ("$a[", "]"),
        ("[&$a[", "]]"),
        ("\"{$a[", "]}\""),
        ("clone (", ")"),
        ("match (1) { 1 => ", "}"),
        ("fn($a = ", ") => 1"),
        ("#[A(", ")] fn() => 1"),
        ("new class { public $a { get => ", "; } }"),
    ];
    let statements = [("{", "}"), ("if (1) ", ""), ("if (1); else if (1): ", "endif;"), ("function f() {", "}")];
    let expressions = expressions.map(|(open, close)| (open, "$a", close));
    for (open, core, close) in expressions.into_iter().chain(statements.map(|(open, close)| (open, ";", close))) {
        let nest = |depth| format!("function () {{ {}{core}{}; }};", open.repeat(depth), close.repeat(depth));
        assert!(round_trip(nest(MAX_NESTING as usize / 5)).is_ok(), "{open}");
        let expected = format!("Code is nested more than {MAX_NESTING} levels deep on line 1");
        assert_eq!(round_trip(nest(20_000)), Err(expected), "{open}");
    }
}

#[test]
fn a_source_cut_anywhere_has_tokens_that_cover_it_and_only_lacks_more() {
    let source =
        b"<?php #[A] function f(int &...$a) { /** b */ return <<<C\r\n  \\u{e9}\xff $a[0] ${a} {$a->b}\r\n  C . \
        b'\\'' . \"\\x4\" . `\\`` . 0x1_f . 1.5e+3; } // d";
    for length in 0..=source.len() {
        let cut = &source[..length];
        let joined: Vec<u8> = Lexer::new(cut, Start::Html).flat_map(|token| token.text(cut)).copied().collect();
        assert_eq!(joined, cut);
        let error = parse(&Bump::new(), cut, Start::Html).err();
        // A cut within a token can make another token of it, so only the cuts between words are sure to be mendable.
        assert!(!cut.ends_with(b" ") || error.is_none_or(|error| error.incomplete), "{}", cut.escape_ascii());
    }
}
