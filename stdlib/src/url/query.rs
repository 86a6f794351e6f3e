//! Query strings, from and to nested arrays.

use memchr::memchr;
use spoor_vm::ClassKind;
use spoor_vm::prelude::*;

use super::percent::{rawurlencode, urldecode, urlencode};

constants! { PHP_QUERY_RFC1738 = 1, PHP_QUERY_RFC3986 = 2 }

struct Builder<'a> {
    query: Str,
    separator: Str,
    numeric_prefix: &'a [u8],
    encode: fn(&Str) -> Str,
    /// The addresses of the arrays and objects being walked, which are skipped if they contain themselves.
    ancestors: Vec<u64>,
}

fn as_enum_case(value: &Value) -> Option<&Object> {
    value.as_object().filter(|object| object.class().kind == ClassKind::Enum)
}

impl Builder<'_> {
    fn add_members(&mut self, vm: &mut Vm, container: &Value, name: Option<&[u8]>) -> Result {
        if self.ancestors.contains(&container.payload()) {
            return Ok(());
        }
        vm.check_native_stack()?;
        let members = match container.as_object() {
            Some(object) => vm.visible_properties(object, vm.accessor())?,
            None => container.as_array().cloned().unwrap_or_default(),
        };
        self.ancestors.push(container.payload());
        for (key, value) in members.iter() {
            let key = match key {
                KeyRef::String(key) => (self.encode)(key),
                KeyRef::Int(key) if name.is_none() => Str::concatenate(&[self.numeric_prefix, &Str::from_int(key)]),
                KeyRef::Int(key) => Str::from_int(key),
            };
            self.add(vm, &name.map_or(key.clone(), |name| Str::concatenate(&[name, b"%5B", &key, b"%5D"])), &value)?;
        }
        self.ancestors.pop();
        Ok(())
    }

    fn add(&mut self, vm: &mut Vm, name: &[u8], value: &Value) -> Result {
        let text = match (value.view(), as_enum_case(value)) {
            (_, Some(case)) if case.slot_count() < 2 => {
                return throw!(vm, ValueError, "Unbacked enum {} cannot be converted to a string", case.class());
            }
            (_, Some(case)) => vm.to_string(&case.slot(1))?,
            (View::Array(_) | View::Object(_), _) => return self.add_members(vm, value, Some(name)),
            (View::Null | View::Resource(_), _) => return Ok(()),
            (View::Bool(false), _) => "0".into(),
            _ => vm.to_string(value)?,
        };
        if !self.query.is_empty() {
            self.query.append(&self.separator);
        }
        [name, b"=", &(self.encode)(&text)].into_iter().for_each(|part| self.query.append(part));
        vm.reserve(0)
    }
}

#[builtin]
fn http_build_query(
    vm: &mut Vm,
    #[php("object|array")] data: &Value,
    #[default("")] numeric_prefix: &[u8],
    arg_separator: Option<&Str>,
    #[default(PHP_QUERY_RFC1738)] encoding_type: i64,
) -> Result<Str> {
    if let Some(case) = as_enum_case(data) {
        return argument_error!(vm, TypeError, 1, "must not be an enum, {} given", case.class());
    }
    let mut builder = Builder {
        query: Str::default(),
        separator: arg_separator.cloned().or_else(|| vm.settings.get("arg_separator.output")).unwrap_or_default(),
        numeric_prefix,
        encode: if encoding_type == PHP_QUERY_RFC3986 { rawurlencode } else { urlencode },
        ancestors: Vec::new(),
    };
    builder.add_members(vm, data, None)?;
    Ok(builder.query)
}

/// Splits `a[b][]` into its keys, of which an empty index is `None`. What cannot be in a variable's name becomes `_`.
fn keys_of(name: &[u8]) -> Vec<Option<Str>> {
    let name = &name[..memchr(0, name).unwrap_or(name.len())];
    let name = &name[name.iter().take_while(|&&byte| byte == b' ').count()..];
    let bracket = memchr(b'[', name).filter(|&bracket| bracket == 0 || name[bracket..].contains(&b']'));
    let (base, mut rest) = name.split_at(bracket.unwrap_or(name.len()));
    if base.is_empty() {
        return Vec::new();
    }
    let base: Vec<_> = base.iter().map(|&byte| if b" .[".contains(&byte) { b'_' } else { byte }).collect();
    let mut keys = vec![Some(base.into())];
    while let Some(inner) = rest.strip_prefix(b"[")
        && let Some(end) = memchr(b']', inner)
    {
        let appends = end == 0 || end == 1 && crate::ctype::is_space(&inner[0]);
        keys.push((!appends).then(|| Str::new(&inner[..end])));
        rest = &inner[end + 1..];
    }
    keys
}

fn assign(mut target: &mut Value, keys: &[Option<Str>], value: Str) -> Option<()> {
    for key in keys {
        if target.as_array().is_none() {
            *target = Array::new().into();
        }
        let array = target.as_array_mut()?;
        target = match key {
            Some(key) => array.entry(key),
            None => array.entry(array.next_key()?),
        };
    }
    *target = value.into();
    Some(())
}

#[builtin]
pub fn parse_str(vm: &mut Vm, string: &[u8], result: &Reference) -> Result {
    let separators = vm.settings.get("arg_separator.input").unwrap_or_default();
    let (most_variables, most_levels) = (vm.settings.int("max_input_vars"), vm.settings.int("max_input_nesting_level"));
    let string = &string[..memchr(0, string).unwrap_or(string.len())];
    let mut variables = Value::from(Array::new());
    for (count, pair) in (1..).zip(string.split(|byte| separators.contains(byte)).filter(|pair| !pair.is_empty())) {
        if count > most_variables {
            warning!(
                vm,
                "Input variables exceeded {most_variables}. To increase the limit change max_input_vars in php.ini."
            )?;
            break;
        }
        let mut parts = pair.splitn(2, |&byte| byte == b'=').map(|part| urldecode(&Str::new(part)));
        let keys = keys_of(&parts.next().unwrap_or_default());
        let Some(Some(base)) = keys.first() else { continue };
        if keys.len() as i64 - 1 > most_levels {
            variables.as_array_mut().and_then(|variables| variables.remove(base));
        } else {
            assign(&mut variables, &keys, parts.next().unwrap_or_default());
        }
    }
    vm.assign_argument(result, variables)
}
