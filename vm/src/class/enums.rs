//! The methods that every enum has, and those that none may have.

use super::link::{Linker, refuse};
use crate::prelude::*;
use crate::{Class, ClassKind, Function, Modifiers, Prototype, Tag};

const FORBIDDEN_METHODS: [&str; 14] = [
    "__construct",
    "__destruct",
    "__clone",
    "__get",
    "__set",
    "__unset",
    "__isset",
    "__toString",
    "__debugInfo",
    "__serialize",
    "__unserialize",
    "__sleep",
    "__wakeup",
    "__set_state",
];

const VALUE_SLOT: usize = 1;

impl Linker<'_> {
    pub fn add_enum_methods(&mut self) -> Result {
        if self.class.kind != ClassKind::Enum {
            return Ok(());
        }
        self.add_enum_method("UnitEnum", "cases", "(): array")?;
        let Some(backing) = self.class.declaration.backing_type else { return Ok(()) };
        let family = if backing == Tag::Int { "IntEnum" } else { "StringEnum" };
        self.add_enum_method(family, "from", "(string|int $value): static")?;
        self.add_enum_method(family, "tryFrom", "(string|int $value): ?static")
    }

    fn add_enum_method(&mut self, family: &str, name: &str, signature: &str) -> Result {
        let builtin = crate::builtin::find(format!("{family}::{name}").as_bytes()).expect("it is defined below");
        let prototype = self.vm.native_prototype(builtin, name.as_bytes(), signature);
        let prototype =
            Box::leak(Box::new(Prototype { modifiers: Modifiers::PUBLIC | Modifiers::STATIC, ..prototype }));
        let (class, key) = (self.class, Str::intern(name).lowercase());
        match self.members.methods.insert(key.clone(), Function::new(prototype, Some(class))) {
            Some(_) => refuse!(self, "Cannot redeclare {class}::{key}()"),
            None => Ok(()),
        }
    }

    pub fn check_enum(&mut self) -> Result {
        let class = self.class;
        if class.kind != ClassKind::Enum {
            return Ok(());
        }
        if self.members.properties.len() > class.declaration.properties.len() {
            return refuse!(self, "Enum {class} cannot include properties");
        }
        if let Some(method) = FORBIDDEN_METHODS.iter().find(|method| self.has_method(&method.to_ascii_lowercase())) {
            return refuse!(self, "Enum {class} cannot include magic method {method}");
        }
        if self.implements("Serializable") {
            return refuse!(self, "Enum {class} cannot implement the Serializable interface");
        }
        Ok(())
    }
}

impl Vm {
    pub fn enum_cases(&mut self, class: &'static Class) -> Result<Array> {
        let cases = class.members().constants.values().filter(|constant| constant.is_case);
        cases.map(|case| Ok(self.class_constant(class, &case.name, Some(class))?.0)).collect()
    }

    /// The case of a backed enum that has a value.
    pub fn enum_case_for(&mut self, class: &'static Class, value: KeyRef<'_>) -> Result<Option<Object>> {
        if class.cases_by_value.get().is_none() {
            let keyed = |case: Value| {
                let value = case.as_object()?.slot(VALUE_SLOT);
                Some((value.as_int().map(Key::Int).or_else(|| Some(value.into_string()?.into()))?, case))
            };
            let cases = self.enum_cases(class)?.values().filter_map(keyed).collect();
            class.cases_by_value.get_or_init(|| cases);
        }
        Ok(class.cases_by_value.get().and_then(|cases| cases.get(value)?.into_object()))
    }
}

fn called_enum(vm: &Vm) -> &'static Class {
    vm.static_class().expect("a static method is called on a class")
}

#[builtin(name = "UnitEnum::cases")]
fn cases(vm: &mut Vm) -> Result<Array> {
    vm.enum_cases(called_enum(vm))
}

#[builtin(name = "IntEnum::tryFrom")]
fn try_from_int(vm: &mut Vm, value: i64) -> Result<Option<Object>> {
    vm.enum_case_for(called_enum(vm), value.into())
}

#[builtin(name = "StringEnum::tryFrom")]
fn try_from_string(vm: &mut Vm, value: &Str) -> Result<Option<Object>> {
    vm.enum_case_for(called_enum(vm), value.into())
}

#[builtin(name = "IntEnum::from")]
fn from_int(vm: &mut Vm, value: i64) -> Result<Object> {
    let case = try_from_int(vm, value)?;
    require_case(vm, case, format_args!("{value}"))
}

#[builtin(name = "StringEnum::from")]
fn from_string(vm: &mut Vm, value: &Str) -> Result<Object> {
    let case = try_from_string(vm, value)?;
    require_case(vm, case, format_args!("\"{value}\""))
}

fn require_case(vm: &mut Vm, case: Option<Object>, value: std::fmt::Arguments<'_>) -> Result<Object> {
    case.map_or_else(|| throw!(vm, ValueError, "{value} is not a valid backing value for enum {}", called_enum(vm)), Ok)
}
