//! Tokens to a syntax tree, by recursive descent and precedence climbing.
//!
//! PHP's parser is generated, and an error names the tokens that it expected if there are at most four, in whatever
//! state it had reached. Each place here that can fail says what PHP names there, which is not always all that could
//! have followed.

mod class;
mod control;
mod diagnostic;
mod expression;
mod function;
mod modifier;
mod namespace;
mod postfix;
mod primary;
mod statement;
mod stream;
mod string;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use crate::ast::{Name, NameForm, Program, Text, Warning};
use crate::{Lexer, Start, SyntaxError, Token, TokenKind};
use stream::Stream;

/// How deep statements and expressions may nest, so that neither the parser nor a walk of its tree runs out of stack.
pub const MAX_NESTING: u32 = 1000;

type Parsed<T> = Result<T, Box<SyntaxError>>;

/// Parses a whole source. The tree borrows from both the arena and the source.
pub fn parse<'a>(arena: &'a Bump, source: &'a [u8], start: Start) -> Result<Program<'a>, SyntaxError> {
    parse_tokens(arena, Lexer::new(source, start))
}

/// Like [`parse`], for a lexer with other settings.
pub fn parse_tokens<'a>(arena: &'a Bump, lexer: Lexer<'a>) -> Result<Program<'a>, SyntaxError> {
    let source = lexer.source();
    let stream = Stream::new(lexer);
    let token = stream.tokens[0];
    let warnings = ArenaVec::new_in(arena);
    let mut parser = Parser {
        arena,
        source,
        stream,
        position: 0,
        token,
        next_doc_comment: 0,
        depth: 0,
        saw_yield: false,
        warnings,
        keywords_as_names: ArenaVec::new_in(arena),
    };
    match parser.program() {
        Ok(statements) => Ok(Program {
            statements,
            keywords_as_names: parser.keywords_as_names.into_bump_slice(),
            warnings: parser.warnings.into_bump_slice(),
            end_line: parser.token.line,
        }),
        Err(error) => {
            let owned = |warning: &Warning<'_>| (warning.level, warning.message.to_owned(), warning.line);
            Err(SyntaxError { warnings: parser.warnings.iter().map(owned).collect(), ..*error })
        }
    }
}

struct Parser<'a> {
    arena: &'a Bump,
    source: &'a [u8],
    stream: Stream<'a>,
    position: usize,
    /// The token at `position`, which is the next to be consumed.
    token: Token,
    next_doc_comment: usize,
    depth: u32,
    /// Whether the innermost function has a `yield` so far.
    saw_yield: bool,
    warnings: ArenaVec<'a, Warning<'a>>,
    keywords_as_names: ArenaVec<'a, usize>,
}

impl<'a> Parser<'a> {
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    /// The kind of the token after the current one.
    fn peek(&self) -> TokenKind {
        self.stream.tokens.get(self.position + 1).map_or(TokenKind::End, |token| token.kind)
    }

    fn previous(&self) -> Token {
        self.stream.tokens[self.position - 1]
    }

    fn advance(&mut self) -> Token {
        let consumed = self.token;
        if let Some(&next) = self.stream.tokens.get(self.position + 1) {
            self.position += 1;
            self.token = next;
        }
        consumed
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    fn eat_ampersand(&mut self) -> bool {
        self.eat(TokenKind::AmpersandBeforeVariable) || self.eat(TokenKind::Ampersand)
    }

    /// Consumes a token of this kind, or fails and names it.
    fn expect(&mut self, kind: TokenKind) -> Parsed<Token> {
        self.expect_naming(kind, &[kind])
    }

    /// Consumes a token of this kind, where so many others could follow that an error names none.
    fn require(&mut self, kind: TokenKind) -> Parsed<Token> {
        self.expect_naming(kind, &[])
    }

    fn expect_naming(&mut self, kind: TokenKind, named: &[TokenKind]) -> Parsed<Token> {
        if self.at(kind) { Ok(self.advance()) } else { Err(self.unexpected(named)) }
    }

    fn text(&self, token: Token) -> Text<'a> {
        token.text(self.source)
    }

    fn alloc<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    fn list<T>(&self) -> ArenaVec<'a, T> {
        ArenaVec::new_in(self.arena)
    }

    /// One or more items with `separator` between them.
    fn separated<T>(&mut self, separator: TokenKind, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<&'a [T]> {
        let mut items = self.list();
        loop {
            items.push(item(self)?);
            if !self.eat(separator) {
                return Ok(items.into_bump_slice());
            }
        }
    }

    /// One or more items with commas between them. A comma before anything that `starts` no item ends the list.
    fn with_trailing_comma<T>(
        &mut self,
        starts: impl Fn(TokenKind) -> bool,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<&'a [T]> {
        let mut items = self.list();
        loop {
            items.push(item(self)?);
            if !self.eat(TokenKind::Comma) || !starts(self.token.kind) {
                return Ok(items.into_bump_slice());
            }
        }
    }

    /// Parses an item if `introducer` comes next.
    fn after<T>(&mut self, introducer: TokenKind, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        if self.eat(introducer) { item(self).map(Some) } else { Ok(None) }
    }

    /// Parses an item one level deeper. Every cycle of calls in the parser passes through here.
    fn nested<T>(&mut self, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return Err(self.nested_too_deeply());
        }
        self.depth += 1;
        let result = item(self);
        self.depth -= 1;
        result
    }

    /// The latest doc comment before the current token, unless a declaration has taken it already.
    fn take_doc_comment(&mut self) -> Option<Text<'a>> {
        let mut latest = None;
        while let Some(&(position, comment)) = self.stream.doc_comments.get(self.next_doc_comment)
            && position <= self.position
        {
            latest = comment;
            self.next_doc_comment += 1;
        }
        latest
    }

    /// A name that is not a keyword.
    fn plain_identifier(&mut self) -> Parsed<Text<'a>> {
        self.expect(TokenKind::Identifier).map(|token| self.text(token))
    }

    /// The name of a member or an argument, which may be a keyword.
    fn identifier(&mut self) -> Parsed<Text<'a>> {
        if !self.token.kind.is_identifier() {
            return Err(self.unexpected(&[]));
        }
        let token = self.advance();
        if token.kind != TokenKind::Identifier {
            self.keywords_as_names.push(token.start);
        }
        match self.text(token) {
            b"<?=" => Err(diagnostic::parse_error("Cannot use \"<?=\" as an identifier", token.line)),
            text => Ok(text),
        }
    }

    /// A `$name`, without its `$`.
    fn variable_name(&mut self) -> Parsed<Text<'a>> {
        self.expect(TokenKind::Variable).map(|token| &self.text(token)[1..])
    }

    fn name(&mut self) -> Parsed<Name<'a>> {
        let (form, prefix) = match self.token.kind {
            TokenKind::Identifier => (NameForm::Unqualified, ""),
            TokenKind::QualifiedName => (NameForm::Qualified, ""),
            TokenKind::FullyQualifiedName => (NameForm::FullyQualified, "\\"),
            TokenKind::RelativeName => (NameForm::Relative, "namespace\\"),
            _ => return Err(self.unexpected(&[])),
        };
        let token = self.advance();
        Ok(Name { text: &self.text(token)[prefix.len()..], form, line: token.line })
    }

    /// Consumes a keyword that stands for a name.
    fn keyword_as_name(&mut self) -> Name<'a> {
        let token = self.advance();
        Name { text: token.kind.description(), form: NameForm::Unqualified, line: token.line }
    }

    fn class_name(&mut self) -> Parsed<Name<'a>> {
        if self.at(TokenKind::Static) { Ok(self.keyword_as_name()) } else { self.name() }
    }
}

fn starts_name(kind: TokenKind) -> bool {
    use TokenKind::*;
    matches!(kind, Identifier | QualifiedName | FullyQualifiedName | RelativeName)
}

fn starts_class_name(kind: TokenKind) -> bool {
    starts_name(kind) || kind == TokenKind::Static
}
