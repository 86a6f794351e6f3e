//! Declarations, as `:doc` shows them.

use spoor_syntax::ast::ImportKind;
use spoor_vm::class::ClassConstant;
use spoor_vm::compile::InputContext;
use spoor_vm::{Class, Function, Modifiers, Property, Result, Str, Vm};

use super::{literal, symbols};

/// Of a function, a class, a constant or a member.
pub fn of(vm: &mut Vm, context: &InputContext, name: &[u8]) -> Result<Option<String>> {
    if let Some(found) = symbols::function(vm, context, name)? {
        return Ok(Some(commented(&found.prototype.doc_comment, function(found))));
    }
    if let Some((owner, member)) = symbols::split_member(name) {
        let Some(members) = symbols::class(vm, context, owner)?.map(Class::members) else { return Ok(None) };
        return Ok(match member.strip_prefix(b"$") {
            Some(name) => members.properties.get(name).map(|found| commented(&found.doc_comment, property(found))),
            None => match members.constants.get(member) {
                Some(found) => Some(commented(&found.doc_comment, constant(vm, found)?)),
                None => None,
            },
        });
    }
    if let Some(found) = symbols::class(vm, context, name)? {
        return Ok(Some(commented(&found.declaration.doc_comment, class(vm, found)?)));
    }
    for name in symbols::meanings(context, ImportKind::Constant, name) {
        if let Some((value, _)) = vm.constant(&name)? {
            return Ok(Some(format!("const {name} = {}", literal::of(vm, &value, 0)?)));
        }
    }
    Ok(None)
}

fn commented(comment: &Option<Str>, declaration: String) -> String {
    let Some(comment) = comment else { return declaration };
    let lines: Vec<String> = comment.to_string().lines().map(|line| line.trim().to_owned()).collect();
    format!("{}\n{declaration}", lines.join("\n "))
}

fn keywords(modifiers: Modifiers) -> String {
    let words = [
        (Modifiers::ABSTRACT, "abstract "),
        (Modifiers::FINAL, "final "),
        (Modifiers::PUBLIC, "public "),
        (Modifiers::PROTECTED, "protected "),
        (Modifiers::PRIVATE, "private "),
        (Modifiers::STATIC, "static "),
        (Modifiers::READONLY, "readonly "),
    ];
    words.into_iter().filter(|&(modifier, _)| modifiers.has(modifier)).map(|(_, word)| word).collect()
}

fn function(function: &'static Function) -> String {
    format!("{}function {}", keywords(function.modifiers), function.signature())
}

fn property(property: &Property) -> String {
    let declared_type = property.declared_type.as_ref().map(|declared| format!("{declared} ")).unwrap_or_default();
    format!("{}{declared_type}${}", keywords(property.modifiers), property.name)
}

fn constant(vm: &mut Vm, constant: &'static ClassConstant) -> Result<String> {
    if constant.is_case {
        return Ok(format!("case {}", constant.name));
    }
    let value = vm.constant_value(constant)?;
    Ok(format!("{}const {} = {}", keywords(constant.modifiers), constant.name, literal::of(vm, &value, 0)?))
}

/// With its public members.
fn class(vm: &mut Vm, class: &'static Class) -> Result<String> {
    let (members, is_public) = (class.members(), |modifiers: Modifiers| modifiers.has(Modifiers::PUBLIC));
    let mut text = format!("{}{} {class}", keywords(class.modifiers), class.declaration.noun());
    text.extend(class.parent.map(|parent| format!(" extends {parent}")));
    if !members.interfaces.is_empty() {
        let names: Vec<String> = members.interfaces.iter().map(ToString::to_string).collect();
        let relation = if class.kind == spoor_vm::ClassKind::Interface { "extends" } else { "implements" };
        text += &format!(" {relation} {}", names.join(", "));
    }
    let constants = members.constants.values().filter(|found| found.is_visible_from(None));
    let mut lines = constants.map(|found| constant(vm, found)).collect::<Result<Vec<_>>>()?;
    lines.extend(members.properties.values().filter(|found| is_public(found.modifiers)).map(|found| property(found)));
    lines.extend(class.listed_methods().filter(|found| is_public(found.modifiers)).map(function));
    Ok(format!("{text} {{\n{}}}", lines.iter().map(|line| format!("  {line};\n")).collect::<String>()))
}
