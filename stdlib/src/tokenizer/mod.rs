//! `token_get_all` and `PhpToken`, on the lexer that the compiler uses.

mod rewrite;

use spoor_syntax::{Bump, ErrorKind, Lexer, Start, Token, TokenKind};
use spoor_vm::builtin::support::{CONSTANTS, Origin};
use spoor_vm::builtin::{Constant, ConstantValue};
use spoor_vm::exception_slot;
use spoor_vm::prelude::*;

classes!("token.php": "PhpToken");

constants! { TOKEN_PARSE = 1, T_PAAMAYIM_NEKUDOTAYIM = TokenKind::DoubleColon as i64 }

const fn token_constant(index: usize) -> Constant {
    let (kind, name) = TokenKind::NAMED[index];
    Constant {
        name,
        value: ConstantValue::Int(kind as i64),
        deprecation: None,
        origin: Origin::new(name, module_path!()),
    }
}

#[allow(unsafe_code)] // For the linker section.
#[spoor_vm::builtin::support::linkme::distributed_slice(CONSTANTS)]
#[linkme(crate = spoor_vm::builtin::support::linkme)]
static TOKEN_CONSTANTS: &[Constant] = &{
    let mut constants = [const { token_constant(0) }; TokenKind::NAMED.len()];
    let mut index = 1;
    while index < constants.len() {
        constants[index] = token_constant(index);
        index += 1;
    }
    constants
};

fn for_each_token(vm: &mut Vm, code: &[u8], flags: i64, mut visit: impl FnMut(&mut Vm, Token) -> Result) -> Result {
    let lexer = Lexer::new(code, Start::Html).with_short_open_tag(vm.settings.flag("short_open_tag"));
    let mut names = if flags & TOKEN_PARSE == 0 { Vec::new() } else { keywords_as_names(vm, lexer.clone())? };
    names.sort_unstable();
    lexer.into_iter().try_for_each(|token| {
        let kind = if names.binary_search(&token.start).is_ok() { TokenKind::Identifier } else { token.kind };
        visit(vm, Token { kind, ..token })
    })
}

/// Where the parser takes keywords for names.
fn keywords_as_names(vm: &mut Vm, lexer: Lexer<'_>) -> Result<Vec<usize>> {
    let arena = Bump::new();
    let error = match spoor_syntax::parse_tokens(&arena, lexer) {
        Ok(program) => return Ok(program.keywords_as_names.to_vec()),
        Err(error) => error,
    };
    let class = if error.kind == ErrorKind::Parse { "ParseError" } else { "CompileError" };
    let exception = vm.new_exception(class, error.message.into())?;
    exception.replace_slot(exception_slot::FILE, Str::default().into());
    exception.replace_slot(exception_slot::LINE, error.line.into());
    Err(vm.abort(spoor_vm::Abrupt::Exception(exception)))
}

#[builtin]
fn token_get_all(vm: &mut Vm, code: &[u8], #[default(0)] flags: i64) -> Result<Array> {
    let mut tokens = Array::new();
    for_each_token(vm, code, flags, |vm, token| {
        let (id, text) = (i64::from(token.kind.id()), Value::from(Str::new(token.text(code))));
        tokens.push(if id < 256 { text } else { Array::take_from(&mut [id.into(), text, token.line.into()]).into() });
        vm.reserve(0)
    })?;
    Ok(tokens)
}

#[builtin(leaf)]
fn token_name(id: i64) -> Str {
    let named = TokenKind::NAMED.binary_search_by_key(&id, |(kind, _)| kind.id().into());
    named.map_or("UNKNOWN", |index| TokenKind::NAMED[index].1).into()
}

#[builtin(name = "PhpToken::tokenize")]
fn tokenize(vm: &mut Vm, code: &[u8], #[default(0)] flags: i64) -> Result<Array> {
    let class = vm.frames().next().and_then(|frame| frame.static_class());
    let class = class.unwrap_or_else(|| vm.builtin_class("PhpToken"));
    let mut tokens = Array::new();
    for_each_token(vm, code, flags, |vm, token| {
        let object = vm.instantiate(class)?;
        let id = i64::from(token.kind.id());
        let properties = [id.into(), Str::new(token.text(code)).into(), token.line.into(), token.start.into()];
        properties.into_iter().enumerate().for_each(|(slot, value)| drop(object.replace_slot(slot, value)));
        tokens.push(object);
        vm.reserve(0)
    })?;
    Ok(tokens)
}
