//! `ReflectionClassConstant`, the cases of enums, and `ReflectionConstant`.

use spoor_vm::builtin::{Constant, find_constant};
use spoor_vm::class::ClassConstant;
use spoor_vm::compile::AttributeTarget;
use spoor_vm::prelude::*;
use spoor_vm::symbols::unrooted;
use spoor_vm::{Attribute, Modifiers, case_slot};

use super::attribute::Site;
use super::*;

classes!("constant.php": "ReflectionClassConstant", "ReflectionEnumUnitCase", "ReflectionEnumBackedCase",
    "ReflectionConstant");

type Member = &'static ClassConstant;

impl Subject for Member {
    fn labels(&self) -> Vec<Str> {
        vec![self.name.clone(), self.class.name.clone()]
    }
}

pub fn modifier_bits(constant: &ClassConstant) -> i64 {
    let has_visibility = constant.modifiers.has(Modifiers::VISIBILITY);
    if has_visibility { constant.modifiers } else { constant.modifiers | Modifiers::PUBLIC }.bits().into()
}

queries! { it: Member;
    get_name "ReflectionClassConstant::getName" => &it.name,
    is_public "ReflectionClassConstant::isPublic" => !it.modifiers.has(Modifiers::PRIVATE | Modifiers::PROTECTED),
    is_private "ReflectionClassConstant::isPrivate" => it.modifiers.has(Modifiers::PRIVATE),
    is_protected "ReflectionClassConstant::isProtected" => it.modifiers.has(Modifiers::PROTECTED),
    is_final "ReflectionClassConstant::isFinal" => it.modifiers.has(Modifiers::FINAL),
    get_modifiers "ReflectionClassConstant::getModifiers" => modifier_bits(it),
    get_doc_comment "ReflectionClassConstant::getDocComment" => or_false(it.doc_comment.as_ref()),
    is_enum_case "ReflectionClassConstant::isEnumCase" => it.is_case,
    is_deprecated "ReflectionClassConstant::isDeprecated" => it.is_deprecated(),
    has_type "ReflectionClassConstant::hasType" => it.declared_type.is_some(),
}

#[builtin(name = "ReflectionClassConstant::__construct")]
fn construct(vm: &mut Vm, this: &Object, #[php("object|string")] owner: &Value, name: &Str) -> Result {
    let class = class_of(vm, owner, 0)?;
    let Some(&constant) = class.members().constants.get(name) else {
        return throw!(vm, ReflectionException, "Constant {class}::{name} does not exist");
    };
    constant.store_in(this);
    Ok(())
}

#[builtin(name = "ReflectionEnumUnitCase::__construct")]
fn construct_case(vm: &mut Vm, this: &Object, #[php("object|string")] owner: &Value, name: &Str) -> Result {
    construct(vm, this, owner, name)?;
    let ClassConstant { class, is_case: false, .. } = Member::of(vm, this)? else { return Ok(()) };
    throw!(vm, ReflectionException, "Constant {class}::{name} is not a case")
}

#[builtin(name = "ReflectionEnumBackedCase::__construct")]
fn construct_backed_case(vm: &mut Vm, this: &Object, #[php("object|string")] owner: &Value, name: &Str) -> Result {
    construct_case(vm, this, owner, name)?;
    let ClassConstant { class, initializer: None, .. } = Member::of(vm, this)? else { return Ok(()) };
    throw!(vm, ReflectionException, "Enum case {class}::{name} is not a backed case")
}

#[builtin(name = "ReflectionClassConstant::__toString")]
fn to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
    Member::of(vm, this).and_then(|constant| description::of_class_constant(vm, constant, ""))
}

#[builtin(name = "ReflectionClassConstant::getValue", alias = "ReflectionEnumUnitCase::getValue")]
fn get_value(vm: &mut Vm, this: &Object) -> Result<Value> {
    Member::of(vm, this).and_then(|constant| vm.constant_value(constant))
}

#[builtin(name = "ReflectionEnumBackedCase::getBackingValue")]
fn get_backing_value(vm: &mut Vm, this: &Object) -> Result<Value> {
    let case = get_value(vm, this)?.into_object().filter(|case| case.slot_count() > case_slot::VALUE);
    Ok(case.map(|case| case.slot(case_slot::VALUE)).into())
}

#[builtin(name = "ReflectionClassConstant::getDeclaringClass", alias = "ReflectionEnumUnitCase::getEnum")]
fn get_declaring_class(vm: &mut Vm, this: &Object) -> Result<Object> {
    Member::of(vm, this).map(|constant| class::reflect(vm, constant.class))
}

#[builtin(name = "ReflectionClassConstant::getType")]
fn get_type(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    Ok(Member::of(vm, this)?.declared_type.as_ref().map(|declared| types::reflect(vm, declared)))
}

#[builtin(name = "ReflectionClassConstant::getAttributes")]
fn get_attributes(vm: &mut Vm, this: &Object, name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
    let ClassConstant { class, attributes, .. } = Member::of(vm, this)?;
    Site { target: AttributeTarget::CLASS_CONSTANT, scope: Some(class) }.reflect(vm, attributes, name, flags)
}

#[derive(Clone)]
struct Global {
    name: Str,
    value: Value,
    attributes: Vec<Attribute>,
    file: Option<Str>,
    builtin: Option<&'static Constant>,
}

impl Subject for Global {
    fn labels(&self) -> Vec<Str> {
        vec![self.name.clone()]
    }
}

impl Global {
    fn is_deprecated(&self) -> bool {
        self.builtin.is_some_and(|builtin| builtin.deprecation.is_some())
            || Attribute::is_among(&self.attributes, "Deprecated")
    }

    fn extension(&self) -> Option<&'static str> {
        self.builtin.map(|builtin| builtin.origin.extension())
    }
}

queries! { it: Global;
    get_global_name "ReflectionConstant::getName" => it.name,
    get_namespace_name "ReflectionConstant::getNamespaceName" => namespace_name(&it.name),
    get_short_name "ReflectionConstant::getShortName" => short_name(&it.name),
    get_global_value "ReflectionConstant::getValue" => it.value,
    is_global_deprecated "ReflectionConstant::isDeprecated" => it.is_deprecated(),
    get_file_name "ReflectionConstant::getFileName" => or_false(it.file),
    get_extension_name "ReflectionConstant::getExtensionName" => or_false(it.extension()),
}

#[builtin(name = "ReflectionConstant::__construct")]
fn construct_global(vm: &mut Vm, this: &Object, name: &Str) -> Result {
    let subject = if let Some(own) = vm.user_constant(unrooted(name)) {
        let (name, value, file) = (own.name.clone(), own.value.clone(), Some(own.file.clone()));
        Global { name, value, attributes: own.attributes.clone(), file, builtin: None }
    } else if let Some(found) = find_constant(unrooted(name)) {
        Global {
            name: found.name.into(),
            value: found.evaluate(vm),
            attributes: Vec::new(),
            file: None,
            builtin: Some(found),
        }
    } else {
        return throw!(vm, ReflectionException, "Constant \"{name}\" does not exist");
    };
    subject.store_in(this);
    Ok(())
}

#[builtin(name = "ReflectionConstant::__toString")]
fn global_to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
    let constant = Global::of(vm, this)?;
    let notes = match (constant.builtin.is_some(), constant.is_deprecated()) {
        (true, true) => "<persistent, deprecated> ",
        (true, false) => "<persistent> ",
        (false, true) => "<deprecated> ",
        (false, false) => "",
    };
    let heading = format_args!("{notes}{} {}", constant.value.type_name(), constant.name);
    description::of_constant(vm, &Str::message(heading), &constant.value)
}

#[builtin(name = "ReflectionConstant::getExtension")]
fn get_extension(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    Global::of(vm, this).map(|constant| extension::reflect(vm, constant.extension()))
}

#[builtin(name = "ReflectionConstant::getAttributes")]
fn get_global_attributes(vm: &mut Vm, this: &Object, name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
    let attributes = Global::of(vm, this)?.attributes;
    Site { target: AttributeTarget::CONSTANT, scope: None }.reflect(vm, &attributes, name, flags)
}
