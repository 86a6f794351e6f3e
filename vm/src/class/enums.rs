//! The methods that every enum has, and those that none may have.

use super::link::{Linker, refuse};
use crate::heap::lasting;
use crate::objects::case_slot;
use crate::prelude::*;
use crate::{Class, ClassKind, Function, KeyUse, Modifiers, Prototype, Tag, TagSet};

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

impl Linker<'_> {
    pub fn add_enum_methods(&mut self) -> Result {
        if self.class.kind != ClassKind::Enum {
            return Ok(());
        }
        self.add_enum_method("UnitEnum", "cases")?;
        if self.class.declaration.backing_type.is_some() {
            self.add_enum_method("BackedEnum", "from")?;
            self.add_enum_method("BackedEnum", "tryFrom")?;
        }
        Ok(())
    }

    fn add_enum_method(&mut self, interface: &str, name: &str) -> Result {
        let builtin = crate::builtin::find(format!("{interface}::{name}").as_bytes()).expect("it is defined below");
        let prototype = self.vm.native_prototype(builtin, name.as_bytes());
        let prototype = lasting(Prototype { modifiers: Modifiers::PUBLIC | Modifiers::STATIC, ..prototype });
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
        if let Some(cases) = class.cases.get() {
            return Ok(cases.clone());
        }
        let cases = class.members().constants.values().filter(|constant| constant.is_case);
        let cases = cases.map(|case| self.constant_value(case)).collect::<Result<_>>()?;
        Ok(class.cases.get_or_init(|| cases).clone())
    }

    /// The case of a backed enum that has a value.
    pub fn enum_case_for(&mut self, class: &'static Class, value: KeyRef<'_>) -> Result<Option<Object>> {
        Ok(self.cases_by_value(class)?.get(value).and_then(Value::into_object))
    }

    /// Makes all the cases of a backed enum, and checks their values.
    pub(crate) fn cases_by_value(&mut self, class: &'static Class) -> Result<&'static Array> {
        if let Some(cases) = class.cases_by_value.get() {
            return Ok(cases);
        }
        self.unless_speculating()?;
        self.evaluate_constants(class)?;
        let mut cases = Array::new();
        for &constant in class.members().constants.values().filter(|constant| constant.is_case) {
            let case = self.constant_value(constant)?;
            let value = case.as_object().map(|case| case.slot(case_slot::VALUE)).unwrap_or_default();
            if let Some(backing) = class.declaration.backing_type.filter(|&backing| backing != value.tag()) {
                let (given, backing) = (value.type_name(), backing.name());
                return throw!(self, TypeError, "Enum case type {given} does not match enum backing type {backing}");
            }
            let key = self.to_key(&value, KeyUse::Access)?;
            if let Some(earlier) = cases.insert(&key, case).and_then(Value::into_object) {
                let (earlier, name) = (earlier.slot(case_slot::NAME).into_string().unwrap_or_default(), &constant.name);
                return throw!(self, Error, "Duplicate value in enum {class} for cases {earlier} and {name}");
            }
        }
        Ok(class.cases_by_value.get_or_init(|| cases))
    }
}

#[builtin(leaf, name = "UnitEnum::cases")]
fn cases(vm: &mut Vm, called_class: &'static Class) -> Result<Array> {
    vm.enum_cases(called_class)
}

/// An argument as the backing type, which is narrower than the declared one.
fn backing_value(vm: &mut Vm, class: &Class, value: &Value) -> Result<Value> {
    let backing = class.declaration.backing_type.unwrap_or(Tag::Int);
    if value.tag() == backing {
        return Ok(value.clone());
    }
    let strict = vm.unless_speculating().map(|()| vm.caller_is_strict())?;
    let accepted = if strict { backing.into() } else { TagSet::of(&[backing, Tag::Int]) };
    let coerced = match vm.coerce_scalar(value, accepted, strict)? {
        Some(coerced) => coerced,
        None if value.is_null() && !strict => {
            builtin_deprecated!(vm, "Passing null to parameter #1 ($value) of type string|int is deprecated")?;
            0.into()
        }
        None => return Err(vm.argument_type_error(1, accepted.single().map_or("string|int", Tag::name), value)),
    };
    if backing == Tag::Int { Ok(coerced) } else { vm.to_string(&coerced).map(Value::from) }
}

#[builtin(leaf, name = "BackedEnum::tryFrom", returns = "?static")]
fn try_from(vm: &mut Vm, called_class: &'static Class, #[shown("string|int")] value: &Value) -> Result<Option<Object>> {
    let value = backing_value(vm, called_class, value)?;
    KeyRef::plain(&value).map_or(Ok(None), |key| vm.enum_case_for(called_class, key))
}

#[builtin(leaf, name = "BackedEnum::from", returns = "static")]
fn from(vm: &mut Vm, called_class: &'static Class, #[shown("string|int")] value: &Value) -> Result<Object> {
    let value = backing_value(vm, called_class, value)?;
    if let Some(case) = try_from(vm, called_class, &value)? {
        return Ok(case);
    }
    let shown = value.as_string().map_or_else(|| format!("{value:?}"), |text| format!("\"{text}\""));
    throw!(vm, ValueError, "{shown} is not a valid backing value for enum {called_class}")
}
