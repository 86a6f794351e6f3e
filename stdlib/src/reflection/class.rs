//! `ReflectionClass`, `ReflectionObject` and `ReflectionEnum`: the class as a whole.

use spoor_vm::builtin::find_class_source;
use spoor_vm::class::Adaptation;
use spoor_vm::compile::AttributeTarget;
use spoor_vm::prelude::*;
use spoor_vm::{Class, ClassDeclaration, ClassFlags, ClassKind, Function, Modifiers, TagSet, Type};

use super::attribute::Site;
use super::*;

classes!("class.php": "ReflectionClass", "ReflectionObject", "ReflectionEnum");

#[derive(Clone)]
pub struct ClassSubject {
    pub class: &'static Class,
    /// The object of a `ReflectionObject`, or null.
    pub object: Value,
}

impl Subject for ClassSubject {
    fn labels(&self) -> Vec<Str> {
        vec![self.class.name.clone()]
    }

    fn held(&self) -> Option<&Value> {
        Some(&self.object)
    }
}

pub fn reflect(vm: &mut Vm, class: &'static Class) -> Object {
    let reflector = if class.kind == ClassKind::Enum { "ReflectionEnum" } else { "ReflectionClass" };
    ClassSubject { class, object: Value::NULL }.reflect_as(vm, reflector)
}

pub fn extension_of(class: &Class) -> Option<&'static str> {
    find_class_source(&class.name).filter(|_| class.is(ClassFlags::INTERNAL)).map(|source| source.origin.extension())
}

pub fn is_abstract(class: &Class) -> bool {
    let is_abstract = |modifiers: Modifiers| modifiers.has(Modifiers::ABSTRACT);
    is_abstract(class.modifiers)
        || class.listed_methods().any(|method| is_abstract(method.modifiers))
        || class.members().properties.values().any(|property| is_abstract(property.modifiers))
}

fn is_concrete(class: &Class) -> bool {
    class.kind == ClassKind::Class && !is_abstract(class)
}

fn is_public(method: Option<&Function>) -> bool {
    method.is_none_or(|method| method.modifiers.has(Modifiers::PUBLIC))
}

fn is_cloneable(class: &Class) -> bool {
    is_concrete(class)
        && is_public(class.members().magic.clone)
        && !class.is(ClassFlags::NOT_CLONEABLE | ClassFlags::THROWABLE | ClassFlags::GENERATOR)
}

fn is_iterable(class: &Class) -> bool {
    matches!(class.kind, ClassKind::Class | ClassKind::Enum) && !is_abstract(class) && class.is(ClassFlags::TRAVERSABLE)
}

pub fn is_final(class: &Class) -> bool {
    class.modifiers.has(Modifiers::FINAL) || class.kind == ClassKind::Enum
}

fn modifiers(class: &Class) -> i64 {
    let own = if is_final(class) { Modifiers::FINAL } else { class.modifiers.only(Modifiers::ABSTRACT) };
    i64::from(own.bits()) | if class.modifiers.has(Modifiers::READONLY) { READONLY_CLASS } else { 0 }
}

fn names(classes: &[&Class]) -> Array {
    list(classes.iter().map(|class| &class.name))
}

fn trait_aliases(class: &Class) -> Array {
    let aliases = class.declaration.adaptations.iter().filter_map(|adaptation| {
        let Adaptation::Alias { from, method, alias: Some(alias), .. } = adaptation else { return None };
        let owner = || class.members().traits.iter().find(|used| used.method(&method.lowercase()).is_some());
        let from = from.as_ref().or_else(|| owner().map(|owner| &owner.name))?;
        Some((alias.clone(), Str::concatenate(&[from, b"::", method]).into()))
    });
    aliases.collect()
}

impl ClassSubject {
    /// Its declaration, if a program wrote that.
    fn source(&self) -> Option<&'static ClassDeclaration> {
        Some(self.class.declaration).filter(|_| !self.class.is(ClassFlags::INTERNAL))
    }
}

queries! { it: ClassSubject;
    get_name "ReflectionClass::getName" => &it.class.name,
    get_short_name "ReflectionClass::getShortName" => short_name(&it.class.name),
    get_namespace_name "ReflectionClass::getNamespaceName" => namespace_name(&it.class.name),
    in_namespace "ReflectionClass::inNamespace" => !namespace_name(&it.class.name).is_empty(),
    is_internal "ReflectionClass::isInternal" => it.source().is_none(),
    is_user_defined "ReflectionClass::isUserDefined" => it.source().is_some(),
    is_anonymous "ReflectionClass::isAnonymous" => it.class.is(ClassFlags::ANONYMOUS),
    is_instantiable "ReflectionClass::isInstantiable" =>
        is_concrete(it.class) && is_public(it.class.members().magic.constructor),
    can_be_cloned "ReflectionClass::isCloneable" => is_cloneable(it.class),
    can_be_iterated "ReflectionClass::isIterable" | "ReflectionClass::isIterateable" => is_iterable(it.class),
    is_interface "ReflectionClass::isInterface" => it.class.kind == ClassKind::Interface,
    is_trait "ReflectionClass::isTrait" => it.class.kind == ClassKind::Trait,
    is_enum "ReflectionClass::isEnum" => it.class.kind == ClassKind::Enum,
    is_abstract_class "ReflectionClass::isAbstract" => is_abstract(it.class),
    is_final_class "ReflectionClass::isFinal" => is_final(it.class),
    is_readonly "ReflectionClass::isReadOnly" => it.class.modifiers.has(Modifiers::READONLY),
    get_modifiers "ReflectionClass::getModifiers" => modifiers(it.class),
    get_file_name "ReflectionClass::getFileName" => or_false(it.source().map(|source| &source.file)),
    get_start_line "ReflectionClass::getStartLine" => or_false(it.source().map(|source| source.start_line)),
    get_end_line "ReflectionClass::getEndLine" => or_false(it.source().map(|source| source.end_line)),
    get_doc_comment "ReflectionClass::getDocComment" => or_false(it.class.declaration.doc_comment.as_ref()),
    get_interface_names "ReflectionClass::getInterfaceNames" => names(&it.class.members().interfaces),
    get_trait_names "ReflectionClass::getTraitNames" => list(&it.class.declaration.traits),
    get_trait_aliases "ReflectionClass::getTraitAliases" => trait_aliases(it.class),
    get_extension_name "ReflectionClass::getExtensionName" => or_false(extension_of(it.class)),
    is_backed "ReflectionEnum::isBacked" => it.class.declaration.backing_type.is_some(),
}

#[builtin(name = "ReflectionClass::__construct")]
fn construct(vm: &mut Vm, this: &Object, #[php("object|string")] class: &Value) -> Result {
    class_of(vm, class, -1).map(|class| ClassSubject { class, object: Value::NULL }.store_in(this))
}

#[builtin(name = "ReflectionObject::__construct")]
fn construct_for_object(this: &Object, object: &Object) {
    ClassSubject { class: object.class(), object: object.into() }.store_in(this);
}

#[builtin(name = "ReflectionEnum::__construct")]
fn construct_for_enum(vm: &mut Vm, this: &Object, #[php("object|string")] class: &Value) -> Result {
    construct(vm, this, class)?;
    let class = ClassSubject::of(vm, this)?.class;
    if class.kind == ClassKind::Enum {
        return Ok(());
    }
    Err(vm.throw_with_code("ReflectionException", Str::message(format_args!("Class \"{class}\" is not an enum")), -1))
}

#[builtin(name = "ReflectionClass::__toString")]
fn to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
    ClassSubject::of(vm, this).and_then(|subject| description::of_class(vm, &subject))
}

#[builtin(name = "ReflectionClass::getExtension")]
fn get_extension(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    ClassSubject::of(vm, this).map(|subject| extension::reflect(vm, extension_of(subject.class)))
}

#[builtin(name = "ReflectionClass::getAttributes")]
fn get_attributes(vm: &mut Vm, this: &Object, name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
    let class = ClassSubject::of(vm, this)?.class;
    Site { target: AttributeTarget::CLASS, scope: Some(class) }.reflect(vm, &class.declaration.attributes, name, flags)
}

#[builtin(name = "ReflectionClass::getParentClass")]
fn get_parent_class(vm: &mut Vm, this: &Object) -> Result<OrFalse<Object>> {
    Ok(ClassSubject::of(vm, this)?.class.parent.map(|parent| reflect(vm, parent)))
}

fn reflect_by_name(vm: &mut Vm, classes: &[&'static Class]) -> Array {
    classes.iter().map(|class| (class.name.clone(), reflect(vm, class).into())).collect()
}

#[builtin(name = "ReflectionClass::getInterfaces")]
fn get_interfaces(vm: &mut Vm, this: &Object) -> Result<Array> {
    ClassSubject::of(vm, this).map(|subject| reflect_by_name(vm, &subject.class.members().interfaces))
}

#[builtin(name = "ReflectionClass::getTraits")]
fn get_traits(vm: &mut Vm, this: &Object) -> Result<Array> {
    ClassSubject::of(vm, this).map(|subject| reflect_by_name(vm, &subject.class.members().traits))
}

#[builtin(name = "ReflectionClass::isInstance")]
fn is_instance(vm: &mut Vm, this: &Object, object: &Object) -> Result<bool> {
    Ok(object.class().is_a(ClassSubject::of(vm, this)?.class))
}

#[builtin(name = "ReflectionClass::isSubclassOf")]
fn is_subclass_of(vm: &mut Vm, this: &Object, #[php("ReflectionClass|string")] class: &Value) -> Result<bool> {
    let other = match class.as_object() {
        Some(reflector) => ClassSubject::of(vm, reflector)?.class,
        None => class_of(vm, class, -1)?,
    };
    ClassSubject::of(vm, this).map(|subject| subject.class != other && subject.class.is_a(other))
}

#[builtin(name = "ReflectionClass::implementsInterface")]
fn implements_interface(
    vm: &mut Vm,
    this: &Object,
    #[php("ReflectionClass|string")] interface: &Value,
) -> Result<bool> {
    let other = match interface.as_object() {
        Some(reflector) => ClassSubject::of(vm, reflector)?.class,
        None => {
            let name = vm.to_string(interface)?;
            let found = vm.load_class(&name)?;
            found.map_or_else(|| throw!(vm, ReflectionException, "Interface \"{name}\" does not exist"), Ok)?
        }
    };
    if other.kind != ClassKind::Interface {
        return throw!(vm, ReflectionException, "{other} is not an interface");
    }
    Ok(ClassSubject::of(vm, this)?.class.is_a(other))
}

#[builtin(name = "ReflectionClass::newInstance")]
fn new_instance(vm: &mut Vm, this: &Object, arguments: &[Value]) -> Result<Object> {
    let arguments = with_named_arguments(vm, arguments);
    new_instance_with_array(vm, this, &arguments)
}

#[builtin(name = "ReflectionClass::newInstanceArgs")]
fn new_instance_with_array(vm: &mut Vm, this: &Object, #[default([])] arguments: &Array) -> Result<Object> {
    let class = ClassSubject::of(vm, this)?.class;
    let object = vm.instantiate(class)?;
    let outcome = match class.members().magic.constructor {
        None if arguments.is_empty() => Ok(()),
        None => throw!(
            vm,
            ReflectionException,
            "Class {class} does not have a constructor, so you cannot pass any constructor arguments"
        ),
        found if !is_public(found) => {
            throw!(vm, ReflectionException, "Access to non-public constructor of class {class}")
        }
        Some(constructor) => vm.call_with_array(&Callable::method(constructor, &object), arguments).map(drop),
    };
    outcome.inspect_err(|_| object.set_flag(spoor_vm::ObjectFlags::DESTRUCTIBLE, false)).map(|()| object)
}

#[builtin(name = "ReflectionClass::newInstanceWithoutConstructor")]
fn new_instance_without_constructor(vm: &mut Vm, this: &Object) -> Result<Object> {
    let class = ClassSubject::of(vm, this)?.class;
    if class.is(ClassFlags::INTERNAL) && class.modifiers.has(Modifiers::FINAL) && !class.is(ClassFlags::THROWABLE) {
        let reason =
            "is an internal class marked as final that cannot be instantiated without invoking its constructor";
        return throw!(vm, ReflectionException, "Class {class} {reason}");
    }
    vm.instantiate(class)
}

#[builtin(name = "ReflectionEnum::getBackingType")]
fn get_backing_type(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
    let tag = ClassSubject::of(vm, this)?.class.declaration.backing_type;
    Ok(tag.map(|tag| types::reflect(vm, &Type { tags: TagSet::from(tag), ..Type::default() })))
}
