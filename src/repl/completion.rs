//! What could finish the word before the cursor. Only an autoloader ever runs for it.

use spoor_syntax::Token;
use spoor_syntax::TokenKind::{self, *};
use spoor_vm::builtin::{all_class_sources, all_constants, all_function_sources, all_functions};
use spoor_vm::symbols::unqualified;
use spoor_vm::{ClassFlags, KeyRef, Modifiers, Object, Value, Variables};

use super::commands::COMMANDS;
use super::shell::Shell;
use super::{input, symbols};

/// Where the word starts, and what may take its place.
pub fn complete(shell: &mut Shell<'_>, line: &str) -> (usize, Vec<String>) {
    let is_word_part =
        |character: char| !character.is_ascii() || character.is_alphanumeric() || "_\\".contains(character);
    let before = line.trim_end_matches(is_word_part);
    let before = before.strip_suffix('$').unwrap_or(before);
    let word = &line[before.len()..];
    let tokens: Vec<Token> = input::tokens(before.as_bytes()).filter(|token| token.kind != Whitespace).collect();
    let mut completer = Completer { shell, source: before.as_bytes() };
    let mut candidates = match tokens.split_last().map(|(last, earlier)| (last.kind, earlier)) {
        Some((Colon, [])) => COMMANDS.iter().map(|command| command.name.into()).collect(),
        Some((DoubleColon, [.., owner])) => completer.static_members(*owner).unwrap_or_default(),
        _ if word.starts_with('$') => completer.variables(),
        Some((Arrow | NullsafeArrow, chain)) => completer.object(chain).map(members).unwrap_or_default(),
        Some((New | Instanceof | Extends | Implements | Use, _)) => completer.as_written(completer.classes(), word),
        _ if word.is_empty() => Vec::new(),
        _ => completer.as_written([completer.classes(), completer.functions_and_constants()].concat(), word),
    };
    // Most names are blind to case, but one that has the case that was typed is the likelier.
    candidates.retain(|candidate| candidate.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word)));
    if candidates.iter().any(|candidate| candidate.starts_with(word)) {
        candidates.retain(|candidate| candidate.starts_with(word));
    }
    candidates.retain(|candidate| !candidate.contains(char::is_control));
    candidates.sort();
    candidates.dedup();
    (before.len(), candidates)
}

struct Completer<'a, 'vm> {
    shell: &'a mut Shell<'vm>,
    source: &'a [u8],
}

impl Completer<'_, '_> {
    fn variables(&mut self) -> Vec<String> {
        self.shell.vm.variable_names(Variables::Global).iter().map(|name| format!("${name}")).collect()
    }

    fn classes(&self) -> Vec<String> {
        let declared = self.shell.vm.symbols.classes.values().filter(|class| !class.is(ClassFlags::ANONYMOUS));
        all_class_sources().map(|source| source.name.into()).chain(declared.map(ToString::to_string)).collect()
    }

    fn functions_and_constants(&self) -> Vec<String> {
        let symbols = &self.shell.vm.symbols;
        let builtin =
            all_functions().map(|builtin| builtin.name).chain(all_function_sources().map(|source| source.name));
        let builtin = builtin.chain(all_constants().map(|constant| constant.name));
        let declared = symbols.functions.values().map(|function| &function.name);
        let declared = declared.chain(symbols.constants.values().map(|constant| &constant.name));
        let keywords = TokenKind::NAMED.iter().filter(|(kind, _)| kind.is_keyword());
        let keywords = keywords.map(|(kind, _)| kind.description().escape_ascii().to_string());
        builtin.map(String::from).chain(declared.map(ToString::to_string)).chain(keywords).collect()
    }

    /// Full names, and the shorter ones that the namespace and the imports allow.
    fn as_written(&self, mut names: Vec<String>, word: &str) -> Vec<String> {
        if word.starts_with('\\') {
            return names.iter().map(|name| format!("\\{name}")).collect();
        }
        let prefix = format!("{}\\", self.shell.context.namespace());
        let local: Vec<String> = names.iter().filter_map(|name| name.strip_prefix(&prefix)).map(String::from).collect();
        names.extend(local);
        // An alias is kept in lower case.
        names.extend(self.shell.context.imports().map(|(alias, name)| {
            let last = unqualified(name);
            String::from_utf8_lossy(if last.eq_ignore_ascii_case(alias) { last } else { alias }).into_owned()
        }));
        names
    }

    /// What a chain such as `$a->b->c` holds, as far as its properties are stored.
    fn object(&mut self, chain: &[Token]) -> Option<Object> {
        let (last, earlier) = chain.split_last()?;
        let text = last.text(self.source);
        let value = match (last.kind, earlier) {
            (Variable, _) => self.shell.vm.variable(Variables::Global, &text[1..].into()),
            (Identifier, [owner @ .., arrow]) if matches!(arrow.kind, Arrow | NullsafeArrow) => {
                self.object(owner)?.stored_properties().get(KeyRef::String(&text.into()))?
            }
            _ => Value::NULL,
        };
        value.into_dereferenced().into_object()
    }

    fn static_members(&mut self, owner: Token) -> Option<Vec<String>> {
        let class = match self.object(&[owner]) {
            Some(object) => object.class(),
            None => self.shell.attempt(|vm, context| symbols::class(vm, context, owner.text(self.source)))??,
        };
        let is_offered = |modifiers: Modifiers| modifiers.has(Modifiers::PUBLIC) && modifiers.has(Modifiers::STATIC);
        let constants = class.members().constants.values().filter(|constant| constant.is_visible_from(None));
        let properties = class.members().properties.values().filter(|property| is_offered(property.modifiers));
        let methods = class.listed_methods().filter(|method| is_offered(method.modifiers));
        let names = constants.map(|constant| &constant.name).chain(methods.map(|method| &method.name));
        let names = names.map(ToString::to_string).chain(properties.map(|property| format!("${}", property.name)));
        Some(names.chain(["class".into()]).collect())
    }
}

fn members(object: Object) -> Vec<String> {
    let is_offered = |modifiers: Modifiers| modifiers.has(Modifiers::PUBLIC) && !modifiers.has(Modifiers::STATIC);
    let properties = object.class().members().properties.values().filter(|property| is_offered(property.modifiers));
    let methods = object.class().listed_methods().filter(|method| is_offered(method.modifiers));
    let declared = properties.map(|property| &property.name).chain(methods.map(|method| &method.name));
    let declared = declared.filter(|name| !name.starts_with(b"__")).map(ToString::to_string);
    declared.chain(object.dynamic_properties().unwrap_or_default().keys().map(|key| key.to_string())).collect()
}
