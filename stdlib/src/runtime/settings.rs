//! The ini settings, and the functions that stand for one.

use spoor_vm::builtin::all_extensions;
use spoor_vm::prelude::*;
use spoor_vm::settings::{DEFINITIONS, Definition, parse_flag, parse_quantity};

use crate::date::zone::Zone;

constants! { INI_USER = 1, INI_PERDIR = 2, INI_SYSTEM = 4, INI_ALL = 7, DEFAULT_INCLUDE_PATH: str = ".:" }

#[builtin(leaf)]
fn ini_get(vm: &mut Vm, option: &Str) -> OrFalse<Str> {
    vm.settings.shown(option)
}

#[builtin(alias = "ini_alter")]
fn ini_set(vm: &mut Vm, option: &Str, #[shown("string|int|float|bool|null")] value: &Value) -> Result<OrFalse<Str>> {
    if matches!(value.view(), View::Array(_) | View::Object(_) | View::Resource(_)) {
        return argument_error!(vm, TypeError, 2, "must be of type string|int|float|bool|null");
    }
    let Some(&Definition { name, default, .. }) = Definition::find(option) else { return Ok(None) };
    let (previous, value) = (ini_get(vm, option), vm.to_string(value)?);
    let departs = default.map_or(!value.is_empty(), |default| parse_flag(default.as_bytes()) != parse_flag(&value));
    if name.starts_with("assert.") && departs {
        builtin_deprecated!(vm, "{name} INI setting is deprecated")?;
    }
    if name == "date.timezone" && !value.is_empty() && Zone::named(&value).is_none() {
        let kept = previous.unwrap_or_default();
        return builtin_warning!(vm, "Invalid date.timezone value '{value}', using '{kept}' instead").map(|()| None);
    }
    Ok(if vm.change_setting(name, value)? { previous } else { None })
}

#[builtin]
fn ini_restore(vm: &mut Vm, option: &[u8]) -> Result {
    Definition::find(option).map_or(Ok(()), |definition| vm.restore_setting(definition.name))
}

#[builtin]
fn ini_get_all(vm: &mut Vm, extension: Option<&Str>, #[default(true)] details: bool) -> Result<OrFalse<Array>> {
    if let Some(name) = extension.filter(|&name| !all_extensions().any(|known| *name == *known.to_lowercase())) {
        return builtin_warning!(vm, "Extension \"{name}\" cannot be found").map(|()| None);
    }
    let listed = DEFINITIONS
        .iter()
        .filter(|definition| extension.is_none_or(|name| name == "core" || name == owner(definition)));
    let describe = |&Definition { name, is_changeable, .. }: &Definition| {
        let value = Value::from(vm.settings.get(name));
        let access = if is_changeable { INI_ALL } else { INI_SYSTEM };
        let fields = [
            ("global_value", vm.settings.initial(name).into()),
            ("local_value", value.clone()),
            ("access", access.into()),
        ];
        (name, if details { Array::from_iter(fields).into() } else { value })
    };
    Ok(Some(listed.map(describe).collect()))
}

fn owner(definition: &Definition) -> &'static str {
    match definition.name.split(['.', '_']).next() {
        Some("assert" | "user") => "standard",
        prefix => prefix.unwrap_or_default(),
    }
}

#[builtin]
fn ini_parse_quantity(vm: &mut Vm, shorthand: &[u8]) -> Result<i64> {
    let (quantity, complaint) = parse_quantity(shorthand);
    complaint.map_or(Ok(()), |complaint| warning!(vm, "{complaint}")).map(|()| quantity)
}

#[builtin(returns = "array|string|false")]
fn get_cfg_var(vm: &mut Vm, option: &[u8]) -> OrFalse<Str> {
    vm.settings.configured(option)
}

#[builtin]
fn php_ini_loaded_file(vm: &mut Vm) -> OrFalse<Str> {
    vm.settings.configured(b"cfg_file_path")
}

/// Spoor scans no folder for more.
#[builtin]
fn php_ini_scanned_files() -> OrFalse<Str> {
    None
}

#[builtin]
fn get_include_path(vm: &mut Vm) -> OrFalse<Str> {
    vm.settings.get("include_path")
}

#[builtin]
fn set_include_path(vm: &mut Vm, include_path: &Str) -> Result<OrFalse<Str>> {
    if include_path.contains(&0) {
        return argument_error!(vm, ValueError, 1, "must not contain any null bytes");
    }
    ini_set(vm, &literal!("include_path"), &include_path.into())
}

#[builtin]
fn set_time_limit(vm: &mut Vm, seconds: i64) -> Result<bool> {
    vm.change_setting("max_execution_time", Str::from_int(seconds))
}

#[builtin]
fn ignore_user_abort(vm: &mut Vm, enable: Option<bool>) -> Result<i64> {
    let previous = vm.settings.flag("ignore_user_abort");
    enable.map(|enable| vm.change_setting("ignore_user_abort", Str::from_int(enable.into()))).transpose()?;
    Ok(previous.into())
}
