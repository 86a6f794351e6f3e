//! `ReflectionExtension`.

use spoor_vm::builtin::{all_class_sources, all_extensions};
use spoor_vm::prelude::*;

use super::{Subject, list};

classes!("extension.php": "ReflectionExtension");

#[derive(Clone)]
struct Extension(&'static str);

impl Subject for Extension {
    fn labels(&self) -> Vec<Str> {
        vec![self.0.into()]
    }
}

pub fn reflect(vm: &mut Vm, name: Option<&'static str>) -> Option<Object> {
    name.map(|name| Extension(name).reflect_as(vm, "ReflectionExtension"))
}

#[builtin(name = "ReflectionExtension::__construct")]
fn construct(vm: &mut Vm, this: &Object, name: &Str) -> Result {
    let Some(name) = all_extensions().find(|known| name.eq_ignore_ascii_case(known.as_bytes())) else {
        return throw!(vm, ReflectionException, "Extension \"{name}\" does not exist");
    };
    Extension(name).store_in(this);
    Ok(())
}

fn class_names(extension: &str) -> Array {
    let sources = all_class_sources().filter(|source| source.origin.extension() == extension);
    list(sources.map(|source| source.name).filter(|name| !name.starts_with("Spoor\\")))
}

queries! { extension: Extension;
    get_class_names "ReflectionExtension::getClassNames" => class_names(extension.0),
}
