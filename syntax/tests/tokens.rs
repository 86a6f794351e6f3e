//! The lexer's tokens. Each expectation is what `token_get_all` gives.

use spoor_syntax::{Lexer, Start, TokenKind};

/// The names of the tokens other than whitespace, without `T_`.
fn names(source: &str, start: Start) -> String {
    let tokens = Lexer::new(source.as_bytes(), start).filter(|token| token.kind != TokenKind::Whitespace);
    let name =
        |kind: TokenKind| kind.name().map_or(char::from(kind.id() as u8).to_string(), |name| name[2..].to_owned());
    tokens.map(|token| name(token.kind)).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(code: &str, expected: &str) {
    assert_eq!(names(code, Start::Code), expected);
}

#[test]
fn ids_are_those_of_php() {
    assert!(TokenKind::NAMED.iter().map(|(kind, _)| kind.id()).eq(260..=411));
    assert_eq!((TokenKind::Whitespace.id(), TokenKind::Semicolon.id()), (397, 59));
}

#[test]
fn tags() {
    assert_eq!(
        names("a<?= 1 ?>\nb<?PHP\r\n# c ?><?x", Start::Html),
        "INLINE_HTML OPEN_TAG_WITH_ECHO LNUMBER CLOSE_TAG INLINE_HTML OPEN_TAG COMMENT CLOSE_TAG OPEN_TAG STRING"
    );
    let tokens = Lexer::new(b"<?xml ?><?php", Start::Html).with_short_open_tag(false);
    assert!(tokens.map(|token| token.kind).eq([TokenKind::InlineHtml, TokenKind::OpenTag]));
}

#[test]
fn a_script_skips_its_shebang_and_keeps_its_lines() {
    let lines = |start| Lexer::new(b"#!/bin/spoor\n<?php\r1\r\n2", start).map(|token| token.line).collect::<Vec<_>>();
    assert_eq!(lines(Start::Script), [2, 3, 3, 4]);
    assert_eq!(lines(Start::Html), [1, 2, 3, 3, 4]);
}

#[test]
fn keywords_depend_on_their_neighbours() {
    check("enum A enum extends enum", "ENUM STRING STRING EXTENDS STRING");
    check("YIELD /* a */ from yield fromage", "YIELD_FROM YIELD STRING");
    check("$a-> /* b */ list A::list", "VARIABLE OBJECT_OPERATOR COMMENT STRING STRING DOUBLE_COLON LIST");
    check(r"list\a \list namespace\a \", "NAME_QUALIFIED NAME_FULLY_QUALIFIED NAME_RELATIVE NS_SEPARATOR");
    check("private(set) ( int ) (a)", "PRIVATE_SET INT_CAST ( STRING )");
    check("& $a & a", "AMPERSAND_FOLLOWED_BY_VAR_OR_VARARG VARIABLE AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG STRING");
}

#[test]
fn numbers() {
    check("1_000 1__0 0x 1e 1.e3 .5", "LNUMBER LNUMBER STRING LNUMBER STRING LNUMBER STRING DNUMBER DNUMBER");
    check("9223372036854775807 9223372036854775808 0xffffffffffffffff", "LNUMBER DNUMBER DNUMBER");
}

#[test]
fn strings() {
    check(r#""\$a {" b'\''"#, "CONSTANT_ENCAPSED_STRING CONSTANT_ENCAPSED_STRING");
    check(
        r#""$a[0]$b->c->d""#,
        "\" VARIABLE [ NUM_STRING ] VARIABLE OBJECT_OPERATOR STRING ENCAPSED_AND_WHITESPACE \"",
    );
    check("`${a}{$b}`", "` DOLLAR_OPEN_CURLY_BRACES STRING_VARNAME } CURLY_OPEN VARIABLE } `");
    check("<<<A\n AB $a\n A;", "START_HEREDOC ENCAPSED_AND_WHITESPACE VARIABLE ENCAPSED_AND_WHITESPACE END_HEREDOC ;");
    check("<<<'A'\n$a\nA;", "START_HEREDOC ENCAPSED_AND_WHITESPACE END_HEREDOC ;");
}

#[test]
fn bad_code_still_has_tokens() {
    check("\x01 ) 08 /* a", "BAD_CHARACTER ) LNUMBER COMMENT");
    check("'a", "ENCAPSED_AND_WHITESPACE");
    check("__halt_compiler(); $a '", "HALT_COMPILER ( ) ; INLINE_HTML");
}
