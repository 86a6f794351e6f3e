//! [Validating and sanitizing](https://www.php.net/manual/en/book.filter.php) text.

mod addresses;
mod input;
mod sanitize;
mod scalars;

use spoor_vm::prelude::*;

use crate::pcre::matching::preg_match;
use crate::variables::nesting::Open;

classes!("exceptions.php": "Filter\\FilterException", "Filter\\FilterFailedException");

constants! {
    INPUT_POST = 0, INPUT_GET = 1, INPUT_COOKIE = 2, INPUT_ENV = 4, INPUT_SERVER = 5,
    FILTER_FLAG_NONE = 0, FILTER_REQUIRE_ARRAY = 1 << 24, FILTER_REQUIRE_SCALAR = 1 << 25, FILTER_FORCE_ARRAY = 1 << 26,
    FILTER_NULL_ON_FAILURE = 1 << 27, FILTER_THROW_ON_FAILURE = 1 << 28,
    FILTER_VALIDATE_INT = 257, FILTER_VALIDATE_BOOLEAN = 258, FILTER_VALIDATE_BOOL = 258, FILTER_VALIDATE_FLOAT = 259,
    FILTER_VALIDATE_REGEXP = 272, FILTER_VALIDATE_URL = 273, FILTER_VALIDATE_EMAIL = 274, FILTER_VALIDATE_IP = 275,
    FILTER_VALIDATE_MAC = 276, FILTER_VALIDATE_DOMAIN = 277, FILTER_DEFAULT = 516, FILTER_UNSAFE_RAW = 516,
    #[deprecated("since 8.1, use htmlspecialchars() instead")] FILTER_SANITIZE_STRING = 513,
    #[deprecated("since 8.1, use htmlspecialchars() instead")] FILTER_SANITIZE_STRIPPED = 513,
    FILTER_SANITIZE_ENCODED = 514, FILTER_SANITIZE_SPECIAL_CHARS = 515, FILTER_SANITIZE_EMAIL = 517,
    FILTER_SANITIZE_URL = 518, FILTER_SANITIZE_NUMBER_INT = 519, FILTER_SANITIZE_NUMBER_FLOAT = 520,
    FILTER_SANITIZE_FULL_SPECIAL_CHARS = 522, FILTER_SANITIZE_ADD_SLASHES = 523, FILTER_CALLBACK = 1024,
    FILTER_FLAG_ALLOW_OCTAL = 1, FILTER_FLAG_ALLOW_HEX = 2, FILTER_FLAG_STRIP_LOW = 4, FILTER_FLAG_STRIP_HIGH = 8,
    FILTER_FLAG_ENCODE_LOW = 16, FILTER_FLAG_ENCODE_HIGH = 32, FILTER_FLAG_ENCODE_AMP = 64,
    FILTER_FLAG_NO_ENCODE_QUOTES = 128, FILTER_FLAG_EMPTY_STRING_NULL = 256, FILTER_FLAG_STRIP_BACKTICK = 512,
    FILTER_FLAG_ALLOW_FRACTION = 1 << 12, FILTER_FLAG_ALLOW_THOUSAND = 1 << 13, FILTER_FLAG_ALLOW_SCIENTIFIC = 1 << 14,
    FILTER_FLAG_PATH_REQUIRED = 1 << 18, FILTER_FLAG_QUERY_REQUIRED = 1 << 19, FILTER_FLAG_IPV4 = 1 << 20,
    FILTER_FLAG_IPV6 = 1 << 21, FILTER_FLAG_NO_RES_RANGE = 1 << 22, FILTER_FLAG_NO_PRIV_RANGE = 1 << 23,
    FILTER_FLAG_GLOBAL_RANGE = 1 << 29, FILTER_FLAG_HOSTNAME = 1 << 20, FILTER_FLAG_EMAIL_UNICODE = 1 << 20,
}

const FILTERS: [(&str, i64); 21] = [
    ("int", FILTER_VALIDATE_INT),
    ("boolean", FILTER_VALIDATE_BOOL),
    ("float", FILTER_VALIDATE_FLOAT),
    ("validate_regexp", FILTER_VALIDATE_REGEXP),
    ("validate_domain", FILTER_VALIDATE_DOMAIN),
    ("validate_url", FILTER_VALIDATE_URL),
    ("validate_email", FILTER_VALIDATE_EMAIL),
    ("validate_ip", FILTER_VALIDATE_IP),
    ("validate_mac", FILTER_VALIDATE_MAC),
    ("string", FILTER_SANITIZE_STRING),
    ("stripped", FILTER_SANITIZE_STRIPPED),
    ("encoded", FILTER_SANITIZE_ENCODED),
    ("special_chars", FILTER_SANITIZE_SPECIAL_CHARS),
    ("full_special_chars", FILTER_SANITIZE_FULL_SPECIAL_CHARS),
    ("unsafe_raw", FILTER_UNSAFE_RAW),
    ("email", FILTER_SANITIZE_EMAIL),
    ("url", FILTER_SANITIZE_URL),
    ("number_int", FILTER_SANITIZE_NUMBER_INT),
    ("number_float", FILTER_SANITIZE_NUMBER_FLOAT),
    ("add_slashes", FILTER_SANITIZE_ADD_SLASHES),
    ("callback", FILTER_CALLBACK),
];

fn name_of(id: i64) -> Option<&'static str> {
    FILTERS.iter().find(|filter| filter.1 == id).map(|filter| filter.0)
}

#[builtin(leaf)]
fn filter_list() -> Array {
    FILTERS.iter().map(|filter| Value::from(filter.0)).collect()
}

#[builtin(leaf)]
fn filter_id(name: &Str) -> OrFalse<i64> {
    FILTERS.iter().find(|filter| name == filter.0).map(|filter| filter.1)
}

#[builtin]
fn filter_var(
    vm: &mut Vm,
    value: &Value,
    #[default(FILTER_DEFAULT)] filter: i64,
    #[php("array|int")]
    #[default(0)]
    options: &Value,
) -> Result<Value> {
    if name_of(filter).is_none() {
        return builtin_warning!(vm, "Unknown filter with ID {filter}").map(|()| Value::FALSE);
    }
    Filter::new(vm, filter, options)?.apply(vm, value)
}

#[builtin(returns = "array|false|null")]
fn filter_var_array(
    vm: &mut Vm,
    array: &Array,
    #[php("array|int")]
    #[default(FILTER_DEFAULT)]
    options: &Value,
    #[default(true)] add_empty: bool,
) -> Result<Value> {
    let Some(definitions) = options.as_array() else {
        let filter = vm.to_int(options)?;
        return filter_var(vm, &array.into(), filter, &FILTER_REQUIRE_ARRAY.into());
    };
    let mut results = Array::new();
    for (key, definition) in definitions.iter() {
        match (key, array.get(key)) {
            (KeyRef::Int(_), _) => return argument_error!(vm, TypeError, 2, "must contain only string keys"),
            (KeyRef::String(name), _) if name.is_empty() => {
                return argument_error!(vm, ValueError, 2, "cannot contain empty keys");
            }
            (_, None) if add_empty => results.insert_new(key, Value::NULL),
            (_, None) => {}
            (_, Some(value)) => {
                let filter = match definition.as_array() {
                    Some(_) => Filter::new(vm, FILTER_DEFAULT, &definition)?,
                    None => Filter { id: vm.to_int(&definition)?, flags: 0, options: Value::NULL },
                };
                results.insert_new(key, filter.apply(vm, &value)?);
            }
        }
    }
    Ok(results.into())
}

struct Filter {
    id: i64,
    flags: i64,
    /// An array, or the callback.
    options: Value,
}

impl Filter {
    /// `settings` is the flags, or an array that may have `filter`, `flags` and `options`.
    fn new(vm: &mut Vm, id: i64, settings: &Value) -> Result<Filter> {
        let mut filter = Filter { id, flags: settings.as_int().unwrap_or(0), options: Value::NULL };
        if let Some(settings) = settings.as_array() {
            filter.id = settings.get_named("filter").map_or(Ok(id), |id| vm.to_int(&id))?;
            filter.flags = settings.get_named("flags").map_or(Ok(0), |flags| vm.to_int(&flags))?;
            filter.options = settings.get_named("options").into();
        }
        if filter.has(FILTER_NULL_ON_FAILURE) && filter.has(FILTER_THROW_ON_FAILURE) {
            return argument_error!(
                vm,
                ValueError,
                3,
                "cannot use both FILTER_NULL_ON_FAILURE and FILTER_THROW_ON_FAILURE"
            );
        }
        Ok(filter)
    }

    fn has(&self, flags: i64) -> bool {
        self.flags & flags != 0
    }

    fn option(&self, name: &str) -> Option<Value> {
        self.options.as_array()?.get_named(name)
    }

    fn text_option(&self, name: &str) -> Option<Str> {
        self.option(name)?.into_string()
    }

    fn failure(&self, vm: &mut Vm, reason: std::fmt::Arguments<'_>) -> Result<Value> {
        if self.has(FILTER_THROW_ON_FAILURE) {
            return Err(vm.throw(
                "Filter\\FilterFailedException",
                Str::message(format_args!("filter validation failed: {reason}")),
            ));
        }
        Ok(if self.has(FILTER_NULL_ON_FAILURE) { Value::NULL } else { Value::FALSE })
    }

    fn apply(&self, vm: &mut Vm, value: &Value) -> Result<Value> {
        let takes_arrays = self.has(FILTER_REQUIRE_ARRAY | FILTER_FORCE_ARRAY) || self.id == FILTER_CALLBACK;
        match value.as_array() {
            Some(array) if takes_arrays && !self.has(FILTER_REQUIRE_SCALAR) => {
                self.on_array(vm, array, &mut Open::default())
            }
            Some(_) => self.failure(vm, format_args!("not a scalar value (got an array)")),
            None if self.has(FILTER_REQUIRE_ARRAY) => {
                self.failure(vm, format_args!("not an array (got {})", value.value_name()))
            }
            None if self.has(FILTER_FORCE_ARRAY) => Ok(Array::from_iter([self.on_scalar(vm, value)?]).into()),
            None => self.on_scalar(vm, value),
        }
    }

    fn on_array(&self, vm: &mut Vm, array: &Array, open: &mut Open) -> Result<Value> {
        if !open.enter(vm, array.address())? {
            return Ok(array.into());
        }
        let results = array.values().map(|value| match value.as_array() {
            Some(inner) => self.on_array(vm, inner, open),
            None => self.on_scalar(vm, &value),
        });
        let results = results.collect::<Result<Vec<_>>>()?;
        open.leave(array.address());
        Ok(array.with_values(results).into())
    }

    fn on_scalar(&self, vm: &mut Vm, value: &Value) -> Result<Value> {
        let result = match value.as_object().map(Object::class) {
            Some(class) if class.members().magic.to_string.is_none() => {
                self.failure(vm, format_args!("object of type {class} has no __toString() method"))?
            }
            _ => {
                let (text, name) = (vm.to_string(value)?, name_of(self.id).unwrap_or_default());
                self.on_text(vm, &text)?
                    .map_or_else(|| self.failure(vm, format_args!("filter {name} not satisfied by '{text}'")), Ok)?
            }
        };
        let has_failed =
            if self.has(FILTER_NULL_ON_FAILURE) { result.is_null() } else { result.as_bool() == Some(false) };
        Ok(has_failed.then(|| self.option("default")).flatten().unwrap_or(result))
    }

    /// Nothing if the text is not valid.
    fn on_text(&self, vm: &mut Vm, text: &Str) -> Result<Option<Value>> {
        let is_valid = match self.id {
            FILTER_VALIDATE_INT => return Ok(self.int(vm, text)?.map(Value::from)),
            FILTER_VALIDATE_FLOAT => return Ok(self.float(vm, text)?.map(Value::from)),
            FILTER_VALIDATE_BOOL => return Ok(scalars::boolean(text).map(Value::from)),
            FILTER_VALIDATE_REGEXP => match self.text_option("regexp") {
                Some(pattern) => preg_match(vm, &pattern, text, None, 0, 0)? == Some(1),
                None => return builtin_throw!(vm, ValueError, "\"regexp\" option is missing"),
            },
            FILTER_VALIDATE_URL => self.is_url(vm, text)?,
            FILTER_VALIDATE_EMAIL => addresses::is_email(text, self.has(FILTER_FLAG_EMAIL_UNICODE)),
            FILTER_VALIDATE_IP => self.is_ip(text),
            FILTER_VALIDATE_MAC => self.is_mac(vm, text)?,
            FILTER_VALIDATE_DOMAIN => addresses::is_domain(text, self.has(FILTER_FLAG_HOSTNAME)),
            FILTER_CALLBACK => match vm.resolve_callback(&self.options)? {
                Ok(callback) => return vm.call(&callback, &[text.into()]).map(Some),
                Err(_) => return builtin_throw!(vm, TypeError, "Option must be a valid callback"),
            },
            _ => return self.sanitize(vm, text).map(Some),
        };
        Ok(is_valid.then(|| text.into()))
    }
}
