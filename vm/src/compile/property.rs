//! Properties and their hooks.

use spoor_syntax::ast::{self, Body, ExprKind};

use super::attributes::Target;
use super::class::with_visibility;
use super::walk::Walk;
use super::{Unit, reject};
use crate::class::PropertyDeclaration;
use crate::heap::lasting;
use crate::types::TypeFlags;
use crate::{Bytes, ClassKind, Initializer, Modifiers, Prototype, Result, Str, Tag, Type};

impl Unit<'_> {
    pub(super) fn properties(&mut self, group: &ast::MemberGroup<'_, ast::PropertyItem<'_>>) -> Result {
        let (line, modifiers) = (group.line, group.modifiers);
        let class = self.current_class();
        let is_interface = class.kind == ClassKind::Interface;
        if class.kind == ClassKind::Enum {
            let class = class.to_string();
            return reject!(self, line, "Enum {class} cannot include properties");
        }
        for item in group.items {
            if let Some(problem) = modifier_problem(modifiers, is_interface, item.hooks.is_some()) {
                return reject!(self, line, "{problem}");
            }
            let name = Str::intern(item.name);
            let declared_type = self.optional_type(group.declared_type, line)?;
            let outer = self.property.replace(name.clone());
            let default = item.default.map(|default| self.initializer(default, false)).transpose()?;
            self.property = outer;
            let property = PropertyDeclaration {
                name,
                modifiers: if is_interface { modifiers | Modifiers::ABSTRACT } else { modifiers },
                declared_type,
                default,
                hidden: self.has_marker(group.attributes, "Hidden"),
                attributes: self.attributes(group.attributes, Target::PROPERTY, line)?,
                doc_comment: self.doc_comment(item.doc_comment),
                ..PropertyDeclaration::default()
            };
            self.add_property(property, group.declared_type, item.hooks, line)?;
        }
        Ok(())
    }

    /// Checks a declared or promoted property, and adds it to the class with the modifiers that go without saying.
    pub(super) fn add_property(
        &mut self,
        mut property: PropertyDeclaration,
        written_type: Option<&ast::Type<'_>>,
        hooks: Option<&[ast::Hook<'_>]>,
        line: u32,
    ) -> Result {
        property.modifiers = with_visibility(property.modifiers);
        if self.current_class().modifiers.has(Modifiers::READONLY) {
            property.modifiers = property.modifiers | Modifiers::READONLY;
        }
        if let Some(problem) = self.property_problem(&mut property) {
            return reject!(self, line, "{problem}");
        }
        property.modifiers = with_set_visibility(property.modifiers);
        if let Some(hooks) = hooks {
            self.hooks(&mut property, written_type, hooks, line)?;
        }
        self.current_class().properties.insert(property.name.clone(), property);
        Ok(())
    }

    fn property_problem(&mut self, property: &mut PropertyDeclaration) -> Option<String> {
        let class = &*self.current_class();
        let PropertyDeclaration { name, modifiers, declared_type, default, .. } = property;
        let is_readonly = modifiers.has(Modifiers::READONLY);
        if let Some(declared) = declared_type.as_ref().filter(|declared| !declared.is_storable()) {
            return Some(format!("Property {class}::${name} cannot have type {declared}"));
        }
        if class.properties.contains_key(name) {
            return Some(format!("Cannot redeclare {class}::${name}"));
        }
        if let (Some(declared), Some(default)) = (&declared_type, &mut *default)
            && !declared.admits_default(default)
            && let Initializer::Value(value) = default
        {
            let is_intersection = matches!(&declared.classes[..], [names] if names.len() > 1);
            return Some(if value.is_null() && !is_intersection {
                let nullable = Type { tags: declared.tags | Tag::Null, ..declared.clone() };
                format!(
                    "Default value for property of type {declared} may not be null. \
                     Use the nullable type {nullable} to allow null default value"
                )
            } else {
                format!(
                    "Cannot use {} as default value for property {class}::${name} of type {declared}",
                    value.type_name()
                )
            });
        }
        Some(if is_readonly && declared_type.is_none() {
            format!("Readonly property {class}::${name} must have type")
        } else if is_readonly && default.is_some() {
            format!("Readonly property {class}::${name} cannot have default value")
        } else if is_readonly && modifiers.has(Modifiers::STATIC) {
            format!("Static property {class}::${name} cannot be readonly")
        } else if modifiers.has(Modifiers::SET_VISIBILITY) && declared_type.is_none() {
            format!("Property with asymmetric visibility {class}::${name} must have type")
        } else if modifiers.set_restriction() < modifiers.restriction() {
            format!("Visibility of property {class}::${name} must not be weaker than set visibility")
        } else {
            return None;
        })
    }

    fn hooks(
        &mut self,
        property: &mut PropertyDeclaration,
        written_type: Option<&ast::Type<'_>>,
        hooks: &[ast::Hook<'_>],
        line: u32,
    ) -> Result {
        if property.modifiers.has(Modifiers::READONLY) {
            return reject!(self, line, "Hooked properties cannot be readonly");
        }
        if hooks.is_empty() {
            return reject!(self, line, "Property hook list must not be empty");
        }
        property.is_virtual = !hooks.iter().any(|hook| uses_backing_value(&hook.function, &property.name));
        let outer = self.property.replace(property.name.clone());
        for hook in hooks {
            let prototype = lasting(self.hook(property, written_type, hook)?);
            let slot = if is_set(&hook.function) { &mut property.set_hook } else { &mut property.get_hook };
            if slot.replace(prototype).is_some() {
                let name = Bytes(hook.function.name);
                return reject!(self, hook.function.start_line, "Cannot redeclare property hook \"{name}\"");
            }
        }
        self.property = outer;
        Ok(())
    }

    fn hook(
        &mut self,
        property: &PropertyDeclaration,
        written_type: Option<&ast::Type<'_>>,
        hook: &ast::Hook<'_>,
    ) -> Result<Prototype> {
        let (mut function, line) = (hook.function, hook.function.start_line);
        if let Some(problem) = self.hook_problem(property, hook) {
            return reject!(self, line, "{problem}");
        }
        let name = Str::intern(Str::concatenate(&[b"$", &property.name, b"::", function.name]));
        let mut prototype = self.function_prototype(name, &function);
        prototype.hooked_property = Some(property.name.clone());
        prototype.modifiers = function.modifiers | property.modifiers.only(Modifiers::VISIBILITY);
        if matches!(function.body, Body::Absent) {
            prototype.modifiers = prototype.modifiers | Modifiers::ABSTRACT;
        }
        let implied = [implied_parameter(written_type, line)];
        if !is_set(&function) {
            prototype.return_type = property.declared_type.clone();
        } else {
            prototype.return_type = Some(Type { flags: TypeFlags::VOID, ..Type::default() });
            if !hook.has_parameter_list {
                function.parameters = &implied;
            }
        }
        self.function(prototype, &function, Target::METHOD)
    }

    fn hook_problem(&mut self, property: &PropertyDeclaration, hook: &ast::Hook<'_>) -> Option<String> {
        let class = &*self.current_class();
        let (function, modifiers) = (&hook.function, property.modifiers);
        let (hook_name, name) = (Bytes(function.name), &property.name);
        let (is_private, is_final) = (modifiers.has(Modifiers::PRIVATE), function.modifiers.has(Modifiers::FINAL));
        let has_body = !matches!(function.body, Body::Absent);
        let is_abstract = class.kind == ClassKind::Interface || modifiers.has(Modifiers::ABSTRACT) && !has_body;
        let is_get = function.name.eq_ignore_ascii_case(b"get");
        let parameter_problem = |parameter: &ast::Parameter<'_>, what: &str| {
            format!("Parameter ${} of {hook_name} hook {class}::${name} must not {what}", Bytes(parameter.name))
        };
        Some(match function.parameters {
            _ if modifiers.has(Modifiers::STATIC) => "Cannot declare hooks for static property".into(),
            _ if is_final && is_private => "Property hook cannot be both final and private".into(),
            _ if is_abstract && has_body => "Abstract property hook cannot have body".into(),
            _ if is_abstract && is_private => "Property hook cannot be both abstract and private".into(),
            _ if is_abstract && is_final => "Property hook cannot be both abstract and final".into(),
            _ if !is_abstract && !has_body => "Non-abstract property hook must have a body".into(),
            _ if !is_get && !is_set(function) => {
                format!("Unknown hook \"{hook_name}\" for property {class}::${name}, expected \"get\" or \"set\"")
            }
            _ if !hook.has_parameter_list => return None,
            _ if is_get => format!("get hook of property {class}::${name} must not have a parameter list"),
            [value] if value.by_reference => parameter_problem(value, "be pass-by-reference"),
            [value] if value.variadic => parameter_problem(value, "be variadic"),
            [value] if value.default.is_some() => parameter_problem(value, "have a default value"),
            [value] if value.declared_type.is_some() != property.declared_type.is_some() => format!(
                "Type of parameter ${} of hook {class}::${name}::set must be compatible with property type",
                Bytes(value.name)
            ),
            [_] => return None,
            _ => format!("{hook_name} hook of property {class}::${name} must accept exactly one parameters"),
        })
    }
}

fn modifier_problem(modifiers: Modifiers, is_interface: bool, has_hooks: bool) -> Option<&'static str> {
    Some(if modifiers.has(Modifiers::FINAL) && modifiers.has(Modifiers::PRIVATE) {
        "Property cannot be both final and private"
    } else if is_interface && modifiers.has(Modifiers::FINAL) {
        "Property in interface cannot be final"
    } else if is_interface && modifiers.has(Modifiers::PROTECTED | Modifiers::PRIVATE) {
        "Property in interface cannot be protected or private"
    } else if is_interface && modifiers.has(Modifiers::ABSTRACT) {
        "Property in interface cannot be explicitly abstract. All interface members are implicitly abstract"
    } else if is_interface && !has_hooks {
        "Interfaces may only include hooked properties"
    } else if modifiers.has(Modifiers::ABSTRACT) && !has_hooks {
        "Only hooked properties may be declared abstract"
    } else {
        return None;
    })
}

/// Keeps a set visibility only where it differs. A public readonly property has one, and a private one is final.
fn with_set_visibility(modifiers: Modifiers) -> Modifiers {
    let has_own = modifiers.has(Modifiers::SET_VISIBILITY);
    if !has_own && modifiers.has(Modifiers::READONLY) && modifiers.has(Modifiers::PUBLIC) {
        modifiers | Modifiers::PROTECTED_SET
    } else if modifiers.set_restriction() == modifiers.restriction() {
        modifiers.without(Modifiers::SET_VISIBILITY)
    } else if modifiers.has(Modifiers::PRIVATE_SET) {
        modifiers | Modifiers::FINAL
    } else {
        modifiers
    }
}

fn is_set(hook: &ast::Function<'_>) -> bool {
    hook.name.eq_ignore_ascii_case(b"set")
}

fn implied_parameter<'a>(declared_type: Option<&'a ast::Type<'a>>, line: u32) -> ast::Parameter<'a> {
    ast::Parameter {
        name: b"value",
        declared_type,
        default: None,
        by_reference: false,
        variadic: false,
        modifiers: Modifiers::NONE,
        hooks: None,
        attributes: &[],
        doc_comment: None,
        line,
    }
}

fn uses_backing_value(hook: &ast::Function<'_>, property: &[u8]) -> bool {
    is_set(hook) && matches!(hook.body, Body::Expression(_))
        || Walk::new(hook.body).any(|expression| {
            matches!(expression.kind, ExprKind::Property { object, name, .. }
                if matches!(object.kind, ExprKind::Variable(b"this")) && name.kind == ExprKind::String(property))
        })
}
