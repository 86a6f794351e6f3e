//! The signatures that magic methods must have.

use super::{Unit, reject};
use crate::types::TypeFlags;
use crate::{FunctionFlags, Level, Modifiers, Passing, Prototype, Result, Tag, TagSet, Type};

struct Rule {
    /// What each parameter must accept, if anything. `None` allows any number.
    parameters: Option<&'static [Option<Tag>]>,
    is_static: bool,
    is_public: bool,
    returns: Returns,
}

#[derive(Clone, Copy)]
enum Returns {
    Anything,
    Undeclared,
    Void,
    Within(&'static [Tag]),
}

fn rule_for(lowercase_name: &[u8]) -> Option<Rule> {
    const NAME: Option<Tag> = Some(Tag::String);
    const ARRAY: Option<Tag> = Some(Tag::Array);
    let public =
        |parameters, returns| Rule { parameters: Some(parameters), is_static: false, is_public: true, returns };
    Some(match lowercase_name.strip_prefix(b"__")? {
        b"construct" => Rule { parameters: None, is_public: false, ..public(&[], Returns::Undeclared) },
        b"destruct" => Rule { is_public: false, ..public(&[], Returns::Undeclared) },
        b"clone" => Rule { is_public: false, ..public(&[], Returns::Void) },
        b"get" => public(&[NAME], Returns::Anything),
        b"set" => public(&[NAME, None], Returns::Void),
        b"unset" => public(&[NAME], Returns::Void),
        b"isset" => public(&[NAME], Returns::Within(&[Tag::Bool])),
        b"call" => public(&[NAME, ARRAY], Returns::Anything),
        b"callstatic" => Rule { is_static: true, ..public(&[NAME, ARRAY], Returns::Anything) },
        b"tostring" => public(&[], Returns::Within(&[Tag::String])),
        b"debuginfo" => public(&[], Returns::Within(&[Tag::Array, Tag::Null])),
        b"serialize" | b"sleep" => public(&[], Returns::Within(&[Tag::Array])),
        b"unserialize" => public(&[ARRAY], Returns::Void),
        b"set_state" => Rule { is_static: true, ..public(&[ARRAY], Returns::Within(&[Tag::Object])) },
        b"invoke" => Rule { parameters: None, ..public(&[], Returns::Anything) },
        b"wakeup" => public(&[], Returns::Void),
        _ => return None,
    })
}

fn is_within(declared: &Type, allowed: &Type) -> bool {
    let mut implied = allowed.flags | TypeFlags::NEVER;
    implied.set(TypeFlags::TRUE | TypeFlags::FALSE, allowed.tags.has(Tag::Bool));
    implied.set(TypeFlags::STATIC, allowed.tags.has(Tag::Object));
    declared.tags.is_within(allowed.tags)
        && implied.contains(declared.flags)
        && (declared.classes.is_empty() || allowed.tags.has(Tag::Object))
}

impl Unit<'_> {
    pub(super) fn check_magic_method(&mut self, lowercase_name: &[u8], method: &Prototype) -> Result {
        let Some(rule) = rule_for(lowercase_name) else { return Ok(()) };
        let (label, line) = (format!("{}::{}", self.current_class(), method.name), method.start_line);
        if let Some(problem) = shape_problem(&rule, method) {
            return reject!(self, line, "Method {label}() {problem}");
        }
        if rule.is_public && !method.modifiers.has(Modifiers::PUBLIC) {
            self.raise(Level::WARNING, line, format_args!("The magic method {label}() must have public visibility"))?;
        }
        for (index, (parameter, tag)) in method.parameters.iter().zip(rule.parameters.unwrap_or_default()).enumerate() {
            if let (Some(declared), Some(tag)) = (&parameter.declared_type, *tag)
                && !declared.tags.has(tag)
            {
                let parameter = format!("Parameter #{} (${})", index + 1, parameter.name);
                return reject!(self, line, "{label}(): {parameter} must be of type {} when declared", tag.name());
            }
        }
        if method.is(FunctionFlags::NO_DISCARD) && matches!(rule.returns, Returns::Undeclared | Returns::Void) {
            return reject!(self, line, "Method {label} cannot be #[\\NoDiscard]");
        }
        let Some(declared) = &method.return_type else { return Ok(()) };
        let allowed = match rule.returns {
            Returns::Anything => return Ok(()),
            Returns::Undeclared => return reject!(self, line, "Method {label}() cannot declare a return type"),
            Returns::Void => Type { flags: TypeFlags::VOID, ..Type::default() },
            Returns::Within(tags) => Type { tags: TagSet::of(tags), ..Type::default() },
        };
        if is_within(declared, &allowed) {
            return Ok(());
        }
        reject!(self, line, "{label}(): Return type must be {allowed} when declared")
    }
}

fn shape_problem(rule: &Rule, method: &Prototype) -> Option<String> {
    let count = method.parameters.iter().filter(|parameter| !parameter.variadic).count();
    let by_reference = method.parameters.iter().any(|parameter| parameter.passing != Passing::Value);
    Some(match rule.parameters.map(<[_]>::len) {
        Some(0) if count != 0 => "cannot take arguments".into(),
        Some(1) if count != 1 => "must take exactly 1 argument".into(),
        Some(expected) if count != expected => format!("must take exactly {expected} arguments"),
        Some(1..) if by_reference => "cannot take arguments by reference".into(),
        _ if method.modifiers.has(Modifiers::STATIC) == rule.is_static => return None,
        _ if rule.is_static => "must be static".into(),
        _ => "cannot be static".into(),
    })
}
