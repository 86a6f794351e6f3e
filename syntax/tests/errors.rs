//! What the parser rejects or warns of. The wording and the lines are those of `php -l`.

use spoor_syntax::{Bump, ErrorKind, Start, SyntaxError, parse};

#[track_caller]
fn error(code: &str) -> SyntaxError {
    parse(&Bump::new(), code.as_bytes(), Start::Code).expect_err(code)
}

#[test]
fn unexpected_tokens() {
    for (code, expected) in [
        ("echo 1 2;", r#"integer "2", expecting "," or ";""#),
        ("$a = 1 $b;", r#"variable "$b""#),
        ("1 < 2 < 3;", r#"token "<""#),
        ("1 = 2;", r#"token "=""#),
        ("++A;", r#"token ";", expecting "->" or "?->" or "[""#),
        ("new A->b;", r#"token "->""#),
        ("new 1;", r#"integer "1", expecting "class""#),
        ("$a->1;", r#"integer "1", expecting identifier or variable or "{" or "$""#),
        ("f(1, array);", r#"token ")", expecting ":""#),
        ("$a = (void) 1;", r#"token "(void)""#),
        ("class A { $a; }", r#"variable "$a", expecting "function""#),
        ("final trait A {}", r#"token "trait", expecting "abstract" or "final" or "readonly" or "class""#),
        ("function f((A&B) $a) {}", r#"variable "$a", expecting "|""#),
        ("{ use A; }", r#"token "use""#),
        ("ELSE", r#"token "else", expecting end of file"#),
        ("\"$a[ ]\";", r#"string content "", expecting "-" or identifier or variable or number"#),
        (
            "1 'a very long string, which PHP cuts short';",
            r#"single-quoted string "a very long string, which PHP ...""#,
        ),
        ("1 \x01", "character 0x01"),
    ] {
        assert_eq!(error(code).to_string(), format!("syntax error, unexpected {expected} on line 1"));
    }
}

#[test]
fn faults_in_tokens() {
    for (code, expected) in [
        ("f(\n1];", "Unclosed '(' on line 1 does not match ']' on line 2"),
        ("{\r\n\r", "Unclosed '{' on line 1 on line 3"),
        ("1; }", "Unmatched '}' on line 1"),
        ("\n/* a\n", "Unterminated comment starting line 2 on line 2"),
        ("089;", "Invalid numeric literal on line 1"),
        ("(real) 1;", "The (real) cast has been removed, use (float) instead on line 1"),
        ("\"\n\\u{110000}\";", "Invalid UTF-8 codepoint escape sequence: Codepoint too large on line 2"),
        (
            "<<<A\n  a\n b\n  A;",
            "Invalid body indentation level (expecting an indentation level of at least 2) on line 3",
        ),
        ("<<<A\n\ta\n A;", "Invalid indentation - tabs and spaces cannot be mixed on line 2"),
        ("1 2; }", "syntax error, unexpected integer \"2\" on line 1"),
    ] {
        assert_eq!(error(code).to_string(), expected);
    }
}

#[test]
fn compile_errors() {
    for (code, expected) in [
        ("class A { public private $a; }", "Multiple access type modifiers are not allowed"),
        ("class A { static const A = 1; }", "Cannot use the static modifier on a class constant"),
        ("abstract final class A {}", "Cannot use the final modifier on an abstract class"),
        ("new final class {};", "Cannot use the final modifier on an anonymous class"),
        ("{ __halt_compiler(); }", "__HALT_COMPILER() can only be used from the outermost scope"),
    ] {
        let error = error(code);
        assert_eq!((error.kind, error.message), (ErrorKind::Compile, expected.into()));
    }
}

#[test]
fn only_a_source_that_ends_early_is_incomplete() {
    for code in ["1 +", "echo 1", "if (1) {", "'a", "\"a $b", "<<<A\na\n", "<<<A\n\\u{1", "/* a", "f(1,"] {
        assert!(error(code).incomplete, "{code}");
    }
    for code in ["1 + ;", "}", "if (1 2) {", "1 2 'a"] {
        assert!(!error(code).incomplete, "{code}");
    }
}

#[test]
fn warnings_come_with_the_tree_or_the_error() {
    let expected = [
        ("Octal escape sequence overflow \\400 is greater than \\377", 2),
        ("Non-canonical cast (integer) is deprecated, use the (int) cast instead", 3),
    ];
    let code = "\"\n\\400\";\n( Integer ) 1;";
    let arena = Bump::new();
    let program = parse(&arena, code.as_bytes(), Start::Code).unwrap();
    assert!(program.warnings.iter().map(|warning| (warning.message, warning.line)).eq(expected));
    let warnings = error(&format!("{code} 1 2 (boolean) 3;")).warnings;
    assert!(warnings.iter().map(|(_, message, line)| (message.as_str(), *line)).eq(expected));
}
