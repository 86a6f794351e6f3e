use std::collections::HashSet;

use spoor_vm::builtin;

fn repeated(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    names.filter(|name| !seen.insert(name.clone())).collect()
}

/// Of two registrations under one name, the linker's order would decide which is found.
#[test]
fn no_name_is_registered_twice() {
    let native = builtin::support::FUNCTIONS.iter().map(|builtin| builtin.name);
    let functions = native.chain(builtin::all_function_sources().map(|source| source.name));
    assert_eq!(repeated(functions.map(str::to_lowercase)), [""; 0]);
    assert_eq!(repeated(builtin::all_class_sources().map(|source| source.name.to_lowercase())), [""; 0]);
    assert_eq!(repeated(builtin::all_constants().map(|constant| constant.name.to_owned())), [""; 0]);
}

#[test]
fn a_builtin_belongs_to_the_extension_that_its_module_is_named_for() {
    let extension = |name: &str| builtin::find(name.as_bytes()).unwrap().origin.extension();
    assert_eq!(["ctype_digit", "mt_rand", "substr"].map(extension), ["ctype", "random", "standard"]);
}
