//! The text that reflectors turn into.

use spoor_vm::class::ClassConstant;
use spoor_vm::prelude::*;
use spoor_vm::{
    Attribute, Class, ClassFlags, ClassKind, Function, FunctionFlags, Initializer, Modifiers, Passing, Property,
    Prototype, case_slot,
};

use super::class::ClassSubject;
use super::function::FunctionSubject;
use super::{class, method, property};

macro_rules! text {
    ($($format:tt)+) => { Str::message(format_args!($($format)+)) };
}

const MEMBER_INDENT: &str = "    ";

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

fn join(parts: impl IntoIterator<Item = Str>, separator: &str) -> Str {
    parts.into_iter().map(|part| part.to_vec()).collect::<Vec<_>>().join(separator.as_bytes()).into()
}

fn of_value(value: &Value) -> Str {
    match value.view() {
        View::Bool(bool) => text!("{bool}"),
        View::Int(int) => Str::from_int(int),
        View::Float(float) => {
            let digits = Str::from_float(float, -1);
            text!("{digits}{}", when(digits.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-')), ".0"))
        }
        View::String(string) => {
            let escaped = string.iter().map(|&byte| match byte {
                b'\'' | b'"' => char::from(byte).to_string(),
                0x0b => "\\v".to_owned(),
                0x0c => "\\f".to_owned(),
                0x1b => "\\e".to_owned(),
                b'\t' | b'\n' | b'\r' | b' '..=b'~' => byte.escape_ascii().to_string(),
                _ => format!("\\x{byte:02X}"),
            });
            text!("'{}'", escaped.collect::<String>())
        }
        View::Array(array) if array.is_list() => text!("[{}]", join(array.values().map(|item| of_value(&item)), ", ")),
        View::Array(array) => {
            let entries = array.iter().map(|(key, item)| text!("{} => {}", of_value(&key.into()), of_value(&item)));
            text!("[{}]", join(entries, ", "))
        }
        View::Object(case) if case.class().kind == ClassKind::Enum => {
            text!("\\{}::{}", case.class(), case.slot(case_slot::NAME).into_string().unwrap_or_default())
        }
        View::Object(object) => text!("object({})", object.class()),
        _ => "NULL".into(),
    }
}

fn of_initializer(initializer: &Initializer) -> Str {
    match initializer {
        Initializer::Value(value) => of_value(value),
        Initializer::Code(_, source) => source.clone(),
    }
}

fn of_doc_comment(comment: Option<&Str>, indent: &str) -> Str {
    comment.map(|comment| text!("{indent}{comment}\n")).unwrap_or_default()
}

pub fn of_attribute(attribute: &Attribute) -> Str {
    let arguments = attribute.arguments.iter().enumerate().map(|(position, (name, value))| {
        let label = name.as_ref().map(|name| text!("{name} = ")).unwrap_or_default();
        text!("    Argument #{position} [ {label}{} ]\n", of_initializer(value))
    });
    match attribute.arguments.len() {
        0 => text!("Attribute [ {} ]\n", attribute.name),
        count => {
            text!("Attribute [ {} ] {{\n  - Arguments [{count}] {{\n{}  }}\n}}\n", attribute.name, join(arguments, ""))
        }
    }
}

pub fn of_parameter(owner: &Prototype, position: usize) -> Str {
    let (parameter, is_optional) = (&owner.parameters[position], position >= owner.required_parameters);
    let declared = parameter.declared_type.as_ref().map(|declared| format!("{declared} ")).unwrap_or_default();
    let default = match parameter.default.as_ref().map(of_initializer) {
        _ if !is_optional || parameter.variadic => Str::default(),
        Some(source) if !owner.is(FunctionFlags::INTERNAL) => text!(" = {source}"),
        // PHP shows a builtin's default as its manual writes it.
        Some(source) if source == *"NULL" => " = null".into(),
        Some(source) => text!(" = {}", source.to_string().trim_start_matches('\\').replace('\'', "\"")),
        None => " = <default>".into(),
    };
    let need = if is_optional { "optional" } else { "required" };
    let (reference, spread) = (when(parameter.passing != Passing::Value, "&"), when(parameter.variadic, "..."));
    text!("Parameter #{position} [ <{need}> {declared}{reference}{spread}${}{default} ]", parameter.name)
}

/// What stands between angle brackets in a function's heading.
fn function_notes(subject: &FunctionSubject) -> Str {
    let function = subject.function;
    let origin = if subject.source().is_some() { "user" } else { "internal" };
    let mut notes = text!("{origin}{}", when(function.is(FunctionFlags::DEPRECATED), ", deprecated"));
    if let Some(extension) = subject.extension() {
        notes.append(&text!(":{extension}"));
    }
    if let Some((class, scope)) = subject.class.zip(function.scope) {
        let replaced = scope.parent.and_then(|parent| parent.method(&function.name.lowercase()));
        let replaced = replaced.filter(|replaced| !replaced.modifiers.has(Modifiers::PRIVATE));
        if class != scope {
            notes.append(&text!(", inherits {scope}"));
        } else if let Some(ancestor) = replaced.and_then(|replaced| replaced.scope) {
            notes.append(&text!(", overwrites {ancestor}"));
        }
    }
    if let Some(ancestor) = method::overridden(subject).and_then(|overridden| overridden.scope) {
        notes.append(&text!(", prototype {ancestor}"));
    }
    text!("{notes}{}", when(function.scope.is_some() && function.name.eq_ignore_ascii_case(b"__construct"), ", ctor"))
}

fn keywords(modifiers: Modifiers) -> String {
    let keywords = [(Modifiers::ABSTRACT, "abstract "), (Modifiers::FINAL, "final ")];
    keywords.map(|(modifier, keyword)| when(modifiers.has(modifier), keyword)).concat()
}

pub fn of_function(subject: &FunctionSubject, indent: &str) -> Str {
    let (function, prototype) = (subject.function, subject.prototype());
    let is_closure = subject.closure.as_object().is_some();
    let (title, kind) = match function.scope {
        Some(_) => ("Method", format!("{} method", function.modifiers.visibility_keyword())),
        None => ("Function", "function".to_owned()),
    };
    let mut text = text!(
        "{}{indent}{} [ <{}> {}{}{kind} {}{} ] {{\n",
        of_doc_comment(prototype.doc_comment.as_ref(), indent),
        if is_closure { "Closure" } else { title },
        function_notes(subject),
        keywords(function.modifiers),
        when(function.is_static(), "static "),
        when(function.is(FunctionFlags::RETURNS_REFERENCE), "&"),
        function.name,
    );
    if let Some(Prototype { file, start_line, end_line, .. }) = subject.source() {
        text.append(&text!("{indent}  @@ {file} {start_line} - {end_line}\n"));
    }
    let variables = subject.variables();
    if is_closure && !variables.is_empty() {
        let names = variables.keys().filter_map(|name| Value::from(name).into_string());
        let lines = names.enumerate().map(|(position, name)| text!("{indent}      Variable #{position} [ ${name} ]\n"));
        text.append(&text!(
            "\n{indent}  - Bound Variables [{}] {{\n{}{indent}  }}\n",
            variables.len(),
            join(lines, "")
        ));
    }
    let count = prototype.parameters.len();
    if count > 0 || prototype.return_type.is_some() || subject.source().is_none() {
        let lines = (0..count).map(|position| text!("{indent}    {}\n", of_parameter(prototype, position)));
        text.append(&text!("\n{indent}  - Parameters [{count}] {{\n{}{indent}  }}\n", join(lines, "")));
    }
    if let Some(declared) = &prototype.return_type {
        let label = if function.is(FunctionFlags::TENTATIVE_RETURN_TYPE) { "Tentative return" } else { "Return" };
        text.append(&text!("  {indent}- {label} [ {declared} ]\n"));
    }
    text!("{text}{indent}}}\n")
}

pub fn of_property(declared: Option<&Property>, name: &Str, indent: &str) -> Str {
    let Some(property @ Property { modifiers, .. }) = declared else {
        return text!("{indent}Property [ <dynamic> public ${name} ]\n");
    };
    let qualifiers = [
        (modifiers.has(Modifiers::PRIVATE_SET), "private(set) "),
        (modifiers.has(Modifiers::PROTECTED_SET), "protected(set) "),
        (modifiers.has(Modifiers::STATIC), "static "),
        (modifiers.has(Modifiers::READONLY), "readonly "),
        (property::is_virtual(property), "virtual "),
    ];
    let default = match &property.default {
        Some(default) => text!(" = {}", of_initializer(default)),
        None => when(property::has_default(property), " = NULL").into(),
    };
    let hook = |hook: Option<&Function>, kind| {
        hook.map(|hook| format!(" {}{kind};", when(hook.modifiers.has(Modifiers::FINAL), "final "))).unwrap_or_default()
    };
    let hooks = format!(" {{{}{} }}", hook(property.get_hook, "get"), hook(property.set_hook, "set"));
    text!(
        "{}{indent}Property [ {}{} {}{}${name}{default}{} ]\n",
        of_doc_comment(property.doc_comment.as_ref(), indent),
        keywords(*modifiers),
        modifiers.visibility_keyword(),
        qualifiers.map(|(is_present, qualifier)| when(is_present, qualifier)).concat(),
        property.declared_type.as_ref().map(|declared| format!("{declared} ")).unwrap_or_default(),
        when(property.is_hooked(), &hooks),
    )
}

pub fn of_constant(vm: &mut Vm, heading: &Str, value: &Value) -> Result<Str> {
    let shown = match value.view() {
        View::Array(_) => "Array".into(),
        View::Object(_) => "Object".into(),
        _ => vm.to_string(value)?,
    };
    Ok(text!("Constant [ {heading} ] {{ {shown} }}\n"))
}

pub fn of_class_constant(vm: &mut Vm, constant: &'static ClassConstant, indent: &str) -> Result<Str> {
    let (value, modifiers) = (vm.constant_value(constant)?, constant.modifiers);
    let declared = constant.declared_type.as_ref().map_or_else(|| value.type_name(), |declared| text!("{declared}"));
    let heading = text!("{}{} {declared} {}", keywords(modifiers), modifiers.visibility_keyword(), constant.name);
    Ok(text!("{}{indent}{}", of_doc_comment(constant.doc_comment.as_ref(), indent), of_constant(vm, &heading, &value)?))
}

fn of_case(vm: &mut Vm, case: &ClassConstant) -> Result<Str> {
    let value = case.initializer.as_ref().map(|initializer| vm.evaluate(initializer, Some(case.class))).transpose()?;
    let value =
        value.map(|value| vm.to_string(&value)).transpose()?.map(|value| text!(" = {value}")).unwrap_or_default();
    Ok(text!("{}{MEMBER_INDENT}Case {}{value}\n", of_doc_comment(case.doc_comment.as_ref(), MEMBER_INDENT), case.name))
}

fn class_heading(class: &Class, is_object: bool) -> Str {
    let (declaration, interfaces) = (class.declaration, &class.members().interfaces);
    let mut heading = text!(
        "{}{} [ <{}> {}",
        of_doc_comment(declaration.doc_comment.as_ref(), ""),
        if is_object { "Object of class" } else { declaration.title() },
        class::extension_of(class).map_or("user".to_owned(), |extension| format!("internal:{extension}")),
        when(
            class.is(ClassFlags::HAS_HOOKS) || class.is(ClassFlags::TRAVERSABLE) && class.kind != ClassKind::Interface,
            "<iterateable> "
        ),
    );
    if class.kind == ClassKind::Class {
        let keywords = [
            when(class::is_abstract(class), "abstract "),
            when(class::is_final(class), "final "),
            when(class.modifiers.has(Modifiers::READONLY), "readonly "),
        ];
        heading.append(keywords.concat().as_bytes());
    }
    heading.append(&text!("{} {class}", declaration.noun()));
    if let Some(parent) = class.parent {
        heading.append(&text!(" extends {parent}"));
    }
    if let Some(backing) = declaration.backing_type {
        heading.append(&text!(": {}", backing.name()));
    }
    if !interfaces.is_empty() {
        let verb = if class.kind == ClassKind::Interface { "extends" } else { "implements" };
        heading.append(&text!(" {verb} {}", join(interfaces.iter().map(|interface| interface.name.clone()), ", ")));
    }
    if class.is(ClassFlags::INTERNAL) {
        return text!("{heading} ] {{\n");
    }
    text!("{heading} ] {{\n  @@ {} {}-{}\n", declaration.file, declaration.start_line, declaration.end_line)
}

pub fn of_class(vm: &mut Vm, subject: &ClassSubject) -> Result<Str> {
    let (class, is_object) = (subject.class, subject.object.as_object().is_some());
    let mut text = class_heading(class, is_object);
    let mut add_section = |title: &str, members: Vec<Str>, separator: &str| {
        text.append(&text!("\n  - {title} [{}] {{\n{}  }}\n", members.len(), join(members.clone(), separator)));
    };
    let properties = |is_static: bool| {
        let chosen = property::listed(class).filter(|property| property.modifiers.has(Modifiers::STATIC) == is_static);
        chosen.map(|property| of_property(Some(property), &property.name, MEMBER_INDENT)).collect()
    };
    let methods = |is_static: bool| {
        let own = class
            .listed_methods()
            .filter(|method| method.scope == Some(class) || !method.modifiers.has(Modifiers::PRIVATE));
        let chosen = own.filter(|method| method.is_static() == is_static);
        chosen.map(|method| of_function(&FunctionSubject::method(class, method), MEMBER_INDENT)).collect()
    };
    let constants =
        |is_case: bool| class.members().constants.values().filter(move |constant| constant.is_case == is_case);
    if constants(true).next().is_some() {
        add_section("Enum cases", constants(true).map(|case| of_case(vm, case)).collect::<Result<_>>()?, "");
    }
    let described = constants(false).map(|constant| of_class_constant(vm, constant, MEMBER_INDENT));
    add_section("Constants", described.collect::<Result<_>>()?, "");
    add_section("Static properties", properties(true), "");
    add_section("Static methods", methods(true), "\n");
    add_section("Properties", properties(false), "");
    if is_object {
        let names = property::dynamic_names(&subject.object);
        add_section(
            "Dynamic properties",
            names.iter().map(|name| of_property(None, name, MEMBER_INDENT)).collect(),
            "",
        );
    }
    add_section("Methods", methods(false), "\n");
    Ok(text!("{text}}}\n"))
}
