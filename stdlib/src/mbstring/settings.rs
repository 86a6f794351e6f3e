//! The encodings and the substitute that apply when a call names none.

use spoor_vm::prelude::*;

use super::encoding::{ASCII, ENCODINGS, Encoding, Substitute, UTF_8};

#[derive(Default)]
pub struct Settings {
    internal: Option<&'static Encoding>,
    output: Option<&'static Encoding>,
    detect_order: Option<Vec<&'static Encoding>>,
    has_parsed_input: bool,
    pub substitute: Substitute,
    pub substitutions: usize,
}

pub fn settings(vm: &mut Vm) -> &mut Settings {
    vm.state()
}

fn internal(vm: &mut Vm) -> &'static Encoding {
    if let Some(encoding) = settings(vm).internal {
        return encoding;
    }
    let configured = ["internal_encoding", "default_charset"].iter().find_map(|name| {
        let value = vm.settings.get(name)?;
        Encoding::find(&value)
    });
    settings(vm).internal.insert(configured.unwrap_or(UTF_8))
}

pub fn detect_order(vm: &mut Vm) -> Vec<&'static Encoding> {
    settings(vm).detect_order.clone().unwrap_or_else(|| vec![ASCII, UTF_8])
}

impl Encoding {
    /// The one that the argument with this number names, or else the internal one.
    #[inline]
    pub fn argument(vm: &mut Vm, number: usize, name: Option<&[u8]>) -> Result<&'static Encoding> {
        match name {
            None => Ok(internal(vm)),
            Some(b"UTF-8") => Ok(UTF_8),
            Some(name) => Encoding::find(name).map_or_else(
                || argument_error!(vm, ValueError, number, "must be a valid encoding, \"{}\" given", Bytes(name)),
                Ok,
            ),
        }
    }

    /// Those that an array or a comma-separated string names.
    pub fn list_argument(vm: &mut Vm, number: usize, names: &Value) -> Result<Vec<&'static Encoding>> {
        let names: Vec<Str> = match names.as_array() {
            Some(names) => names.values().map(|name| vm.to_string(&name)).collect::<Result<_>>()?,
            None => {
                let names = vm.to_string(names)?;
                let split = names.split(|&byte| byte == b',').filter(|_| !names.is_empty());
                split.map(|name| name.trim_ascii().into()).collect()
            }
        };
        let mut encodings = Vec::new();
        for name in names {
            match Encoding::find(&name) {
                Some(encoding) => encodings.push(encoding),
                None if name.eq_ignore_ascii_case(b"auto") => encodings.extend([ASCII, UTF_8]),
                None => return argument_error!(vm, ValueError, number, "contains invalid encoding \"{name}\""),
            }
        }
        if encodings.is_empty() {
            return argument_error!(vm, ValueError, number, "must specify at least one encoding");
        }
        Ok(encodings)
    }
}

#[builtin(returns = "string|bool")]
fn mb_internal_encoding(vm: &mut Vm, encoding: Option<&[u8]>) -> Result<Value> {
    let chosen = Encoding::argument(vm, 1, encoding)?;
    settings(vm).internal = Some(chosen);
    Ok(if encoding.is_some() { Value::TRUE } else { chosen.name.into() })
}

#[builtin(returns = "array|bool")]
fn mb_detect_order(vm: &mut Vm, #[php("array|string")] encoding: Option<&Value>) -> Result<Value> {
    let Some(names) = encoding else {
        return Ok(detect_order(vm).iter().map(|encoding| Value::from(encoding.name)).collect::<Array>().into());
    };
    settings(vm).detect_order = Some(Encoding::list_argument(vm, 1, names)?);
    Ok(Value::TRUE)
}

#[builtin(returns = "string|int|bool")]
fn mb_substitute_character(vm: &mut Vm, #[php("string|int")] substitute_character: Option<&Value>) -> Result<Value> {
    settings(vm).substitute = match substitute_character.map(Value::view) {
        Some(View::Int(point)) => match u32::try_from(point).ok().and_then(char::from_u32) {
            Some(character) => Substitute::Character(character.into()),
            None => return argument_error!(vm, ValueError, 1, "is not a valid codepoint"),
        },
        Some(View::String(name)) => match name.lowercase().as_bytes() {
            b"none" => Substitute::Nothing,
            b"long" => Substitute::Long,
            b"entity" => Substitute::Entity,
            _ => return argument_error!(vm, ValueError, 1, r#"must be "none", "long", "entity" or a valid codepoint"#),
        },
        _ => {
            return Ok(match settings(vm).substitute {
                Substitute::Character(point) => point.into(),
                Substitute::Nothing => "none".into(),
                Substitute::Long => "long".into(),
                Substitute::Entity => "entity".into(),
            });
        }
    };
    Ok(Value::TRUE)
}

#[builtin(returns = "string|bool")]
fn mb_language(vm: &mut Vm, language: Option<&Str>) -> Result<Value> {
    const LANGUAGES: &str = "neutral uni,universal English,en German,de,Deutsch Japanese,ja Korean,ko Russian,ru \
                             Turkish,tr Ukrainian,ua Armenian,hy";
    let Some(language) = language else { return Ok(vm.settings.get("mbstring.language").into()) };
    let names_it = |names: &&str| names.split(',').any(|name| language.eq_ignore_ascii_case(name.as_bytes()));
    match LANGUAGES.split(' ').find(names_it).and_then(|names| names.split(',').next()) {
        Some(name) => vm.change_setting("mbstring.language", name.into()).map(Value::from),
        None => argument_error!(vm, ValueError, 1, "must be a valid language, \"{language}\" given"),
    }
}

#[builtin(returns = "string|bool")]
fn mb_http_output(vm: &mut Vm, encoding: Option<&[u8]>) -> Result<Value> {
    let Some(name) = encoding else { return Ok(settings(vm).output.unwrap_or(UTF_8).name.into()) };
    settings(vm).output = (name != b"pass").then(|| Encoding::argument(vm, 1, encoding)).transpose()?;
    Ok(Value::TRUE)
}

#[builtin]
fn mb_output_handler(vm: &mut Vm, string: &Str, _status: i64) -> Str {
    settings(vm).output.map_or_else(|| string.clone(), |target| internal(vm).convert(vm, string, target))
}

#[builtin]
fn mb_list_encodings() -> Array {
    ENCODINGS.iter().map(|encoding| Value::from(encoding.name)).collect()
}

#[builtin]
fn mb_encoding_aliases(vm: &mut Vm, encoding: &[u8]) -> Result<Array> {
    Ok(Encoding::argument(vm, 1, Some(encoding))?.aliases().map(Value::from).collect())
}

#[builtin]
fn mb_preferred_mime_name(vm: &mut Vm, encoding: &[u8]) -> Result<OrFalse<Str>> {
    Ok(Some(Encoding::argument(vm, 1, Some(encoding))?.mime_name().into()))
}

/// A command-line program has no request, and so no input encoding to convert from.
#[builtin]
fn mb_parse_str(vm: &mut Vm, string: &[u8], result: &Reference) -> Result<bool> {
    settings(vm).has_parsed_input = !string.is_empty();
    crate::url::query::parse_str(vm, string, result).map(|()| !string.is_empty())
}

#[builtin(returns = "array|string|false")]
fn mb_http_input(vm: &mut Vm, r#type: Option<&Str>) -> Result<Value> {
    let configured = vm.settings.get("default_charset").and_then(|name| Encoding::find(&name)).unwrap_or(UTF_8);
    match r#type.map(|kind| kind.lowercase()).as_deref() {
        None if settings(vm).has_parsed_input => Ok(configured.name.into()),
        None | Some(b"g" | b"p" | b"c" | b"s") => Ok(Value::FALSE),
        Some(b"i") => Ok(Array::from_iter([Value::from(configured.name)]).into()),
        Some(b"l") => Ok(configured.name.into()),
        _ => argument_error!(vm, ValueError, 1, r#"must be one of "G", "P", "C", "S", "I", or "L""#),
    }
}
