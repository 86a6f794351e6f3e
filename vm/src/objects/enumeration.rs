//! The methods that every enum has.

use std::collections::HashMap;

use crate::prelude::*;
use crate::{Class, ClassKind, Tag, TagSet};

/// The slots of an enum case.
pub mod case_slot {
    pub const NAME: usize = 0;
    /// Only in a backed enum.
    pub const VALUE: usize = 1;
}

#[derive(Default)]
struct CasesByValue(HashMap<*const Class, Array, foldhash::fast::RandomState>);

impl Class {
    pub fn is_backed_enum(&self) -> bool {
        self.kind == ClassKind::Enum && self.members().slots.len() > case_slot::VALUE
    }

    fn backing_tag(&self) -> Tag {
        let declared = self.members().slots.get(case_slot::VALUE).and_then(|value| value.declared_type.as_ref());
        declared.and_then(|declared| declared.tags.single()).unwrap_or(Tag::Int)
    }
}

fn key_of(value: &Value) -> KeyRef<'_> {
    value.as_string().map_or(KeyRef::Int(value.as_int().unwrap_or_default()), KeyRef::String)
}

impl Vm {
    pub fn enum_cases(&mut self, class: &'static Class) -> Result<Array> {
        let cases = class.members().constants.values().filter(|constant| constant.is_case);
        cases.map(|&case| self.constant_value(case)).collect()
    }

    /// Makes all the cases of a backed enum, and checks their values.
    pub(super) fn cases_by_value(&mut self, class: &'static Class) -> Result<Array> {
        if let Some(table) = self.state::<CasesByValue>().0.get(&std::ptr::from_ref(class)) {
            return Ok(table.clone());
        }
        let mut table = Array::new();
        for case in self.enum_cases(class)?.values().filter_map(Value::into_object) {
            let (value, expected) = (case.slot(case_slot::VALUE), class.backing_tag());
            if value.tag() != expected {
                let (given, expected) = (value.type_name(), if expected == Tag::Int { "int" } else { "string" });
                return throw!(self, TypeError, "Enum case value is incompatible with backing type {expected}, {given} given");
            }
            if let Some(first) = table.insert(key_of(&value), &case).and_then(Value::into_object) {
                let [first, second] = [first, case].map(|case| case.slot(case_slot::NAME).into_string().unwrap_or_default());
                return throw!(self, Error, "Duplicate value in enum {class} for cases {first} and {second}");
            }
        }
        self.state::<CasesByValue>().0.insert(class, table.clone());
        Ok(table)
    }
}

fn called_enum(vm: &Vm) -> &'static Class {
    vm.static_class().expect("a static method has a class")
}

#[builtin(name = "UnitEnum::cases")]
fn cases(vm: &mut Vm) -> Result<Array> {
    vm.enum_cases(called_enum(vm))
}

/// The argument as the backing type, and its case.
fn find_case(vm: &mut Vm, given: &Value) -> Result<(Value, Option<Value>)> {
    let class = called_enum(vm);
    let tag = class.backing_tag();
    let mut value = given.clone();
    if value.tag() != tag {
        let (expected, strict) = (if tag == Tag::Int { "int" } else { "string" }, vm.caller_is_strict());
        if value.is_null() && !strict {
            builtin_deprecated!(vm, "Passing null to parameter #1 ($value) of type string|int is deprecated")?;
            value = 0.into();
        }
        match vm.coerce_scalar(&value, TagSet::of(&[tag]), strict)? {
            Some(coerced) => value = coerced,
            None => return Err(vm.argument_type_error(1, if strict || tag == Tag::Int { expected } else { "string|int" }, given)),
        }
    }
    let case = vm.cases_by_value(class)?.get(key_of(&value));
    Ok((value, case))
}

#[builtin(name = "BackedEnum::from", returns = "static")]
fn from(vm: &mut Vm, #[shown("int|string")] value: &Value) -> Result<Value> {
    match find_case(vm, value)? {
        (_, Some(case)) => Ok(case),
        (value, None) => throw!(vm, ValueError, "{} is not a valid backing value for enum {}", key_of(&value), called_enum(vm)),
    }
}

#[builtin(name = "BackedEnum::tryFrom", returns = "?static")]
fn try_from(vm: &mut Vm, #[shown("int|string")] value: &Value) -> Result<Value> {
    Ok(find_case(vm, value)?.1.into())
}
