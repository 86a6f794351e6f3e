//! Functions, classes and their members.

use super::Printer;
use crate::ast::{
    Arguments, AttributeGroup, Body, Capture, Class, ClassKind, Closure, ConstantItem, Function, Hook, Member,
    Modifiers, Name, Parameter, TraitAdaptation, TraitUse, Type,
};

/// In the order in which PHP prints them.
const MODIFIERS: [(Modifiers, &str); 10] = [
    (Modifiers::PUBLIC, "public "),
    (Modifiers::PROTECTED, "protected "),
    (Modifiers::PRIVATE, "private "),
    (Modifiers::PUBLIC_SET, "public(set) "),
    (Modifiers::PROTECTED_SET, "protected(set) "),
    (Modifiers::PRIVATE_SET, "private(set) "),
    (Modifiers::STATIC, "static "),
    (Modifiers::ABSTRACT, "abstract "),
    (Modifiers::FINAL, "final "),
    (Modifiers::READONLY, "readonly "),
];

impl Function<'_> {
    pub(super) fn is_short(&self) -> bool {
        matches!(self.body, Body::Expression(_))
    }
}

fn public_by_default(modifiers: Modifiers) -> Modifiers {
    if modifiers.has(Modifiers::VISIBILITY) { modifiers } else { modifiers | Modifiers::PUBLIC }
}

impl Printer {
    /// For each kind of declaration, PHP leaves out some modifiers.
    fn modifiers(&mut self, modifiers: Modifiers, omitted: Modifiers) {
        for (modifier, word) in MODIFIERS {
            self.write_if(modifiers.has(modifier) && !omitted.has(modifier), word);
        }
    }

    fn attribute_group(&mut self, group: AttributeGroup<'_>) {
        self.write("#[");
        self.join(group, ", ", |printer, attribute| {
            printer.name(&attribute.name);
            if let Some(arguments) = attribute.arguments {
                printer.arguments(arguments);
            }
        });
        self.write("]");
    }

    fn inline_attributes(&mut self, groups: &[AttributeGroup<'_>]) {
        for group in groups {
            self.attribute_group(group);
            self.write(" ");
        }
    }

    fn attribute_lines(&mut self, groups: &[AttributeGroup<'_>]) {
        for group in groups {
            self.attribute_group(group);
            self.write("\n");
            self.indent();
        }
    }

    fn declared_type(&mut self, declared: &Type<'_>) {
        match declared {
            Type::Named(name) => self.name(name),
            Type::Nullable(name) => {
                self.write("?");
                self.write(name.text);
            }
            Type::Union(members) => self.join(members, "|", Self::declared_type),
            Type::Intersection(names) => self.join(names, "&", Self::name),
        }
    }

    fn leading_type(&mut self, declared: Option<&Type<'_>>) {
        if let Some(declared) = declared {
            self.declared_type(declared);
            self.write(" ");
        }
    }

    fn trailing_type(&mut self, declared: Option<&Type<'_>>) {
        if let Some(declared) = declared {
            self.write(": ");
            self.declared_type(declared);
        }
    }

    pub(super) fn closure(&mut self, closure: &Closure<'_>) {
        let function = &closure.function;
        self.inline_attributes(function.attributes);
        self.modifiers(function.modifiers, Modifiers::NONE);
        self.after_modifiers(function, closure.captures);
    }

    pub(super) fn function(&mut self, function: &Function<'_>) {
        self.attribute_lines(function.attributes);
        self.after_modifiers(function, &[]);
    }

    fn after_modifiers(&mut self, function: &Function<'_>, captures: &[Capture<'_>]) {
        self.write(if function.is_short() { "fn" } else { "function " });
        self.write_if(function.returns_reference, "&");
        self.write(function.name);
        self.write("(");
        self.join(function.parameters, ", ", Self::parameter);
        self.write(")");
        if !captures.is_empty() {
            self.write(" use(");
            self.join(captures, ", ", |printer, capture| {
                printer.write_if(capture.by_reference, "&");
                printer.variable(capture.name);
            });
            self.write(")");
        }
        self.trailing_type(function.return_type);
        self.body(function.body);
    }

    fn body(&mut self, body: Body<'_>) {
        match body {
            Body::Absent => self.write(";"),
            Body::Block(block) => self.block(block),
            Body::Expression(value) => self.optional(" => ", Some(value)),
        }
    }

    fn parameter(&mut self, parameter: &Parameter<'_>) {
        self.inline_attributes(parameter.attributes);
        self.modifiers(parameter.modifiers, Modifiers::READONLY);
        self.leading_type(parameter.declared_type);
        self.write_if(parameter.by_reference, "&");
        self.write_if(parameter.variadic, "...");
        self.variable(parameter.name);
        self.optional(" = ", parameter.default);
        self.hooks(parameter.hooks);
    }

    fn hooks(&mut self, hooks: Option<&[Hook<'_>]>) {
        let Some(hooks) = hooks else { return };
        self.braces(|printer| {
            for Hook { function, .. } in hooks {
                printer.line(if function.is_short() { ";\n" } else { "\n" }, |printer| {
                    printer.modifiers(function.modifiers, Modifiers::NONE);
                    printer.write_if(function.returns_reference, "&");
                    printer.write(function.name);
                    printer.body(function.body);
                });
            }
        });
    }

    pub(super) fn class(&mut self, class: &Class<'_>) {
        self.attribute_lines(class.attributes);
        self.modifiers(class.modifiers, Modifiers::NONE);
        self.write(match class.kind {
            ClassKind::Class => "class ",
            ClassKind::Interface => "interface ",
            ClassKind::Trait => "trait ",
            ClassKind::Enum => "enum ",
        });
        self.write(class.name);
        self.trailing_type(class.backing_type);
        self.class_after_name(class);
    }

    pub(super) fn anonymous_class(&mut self, class: &Class<'_>, arguments: &Arguments<'_>) {
        self.write("new ");
        self.inline_attributes(class.attributes);
        self.write("class");
        if arguments.first_class_callable || !arguments.list.is_empty() {
            self.arguments(arguments);
        }
        self.class_after_name(class);
    }

    fn class_after_name(&mut self, class: &Class<'_>) {
        if let Some(parent) = &class.parent {
            self.write(" extends ");
            self.name(parent);
        }
        self.write_if(!class.interfaces.is_empty(), " implements ");
        self.bare_names(class.interfaces, ", ");
        self.braces(|printer| {
            class.members.iter().for_each(|member| printer.line("\n", |printer| printer.class_member(member)))
        });
    }

    fn class_member(&mut self, member: &Member<'_>) {
        match member {
            Member::Method(method) => {
                self.attribute_lines(method.attributes);
                self.modifiers(public_by_default(method.modifiers), Modifiers::NONE);
                self.after_modifiers(method, &[]);
                self.write("\n");
            }
            Member::Properties(group) => {
                self.attribute_lines(group.attributes);
                self.modifiers(group.modifiers, Modifiers::ABSTRACT | Modifiers::FINAL);
                self.leading_type(group.declared_type);
                self.join(group.items, ", ", |printer, property| {
                    printer.variable(property.name);
                    printer.optional(" = ", property.default);
                    printer.hooks(property.hooks);
                });
                self.write_if(group.items.iter().all(|property| property.hooks.is_none()), ";");
            }
            Member::Constants(group) => {
                self.attribute_lines(group.attributes);
                self.modifiers(public_by_default(group.modifiers), Modifiers::FINAL);
                self.write("const ");
                self.leading_type(group.declared_type);
                self.constants(group.items);
                self.write(";");
            }
            Member::Case(case) => {
                self.attribute_lines(case.attributes);
                self.write("case ");
                self.write(case.name);
                self.optional(" = ", case.value);
                self.write(";");
            }
            Member::TraitUse(trait_use) => self.trait_use(trait_use),
        }
    }

    pub(super) fn constants(&mut self, items: &[ConstantItem<'_>]) {
        self.join(items, ", ", |printer, item| {
            printer.write(item.name);
            printer.optional(" = ", Some(item.value));
        });
    }

    fn trait_use(&mut self, trait_use: &TraitUse<'_>) {
        self.write("use ");
        self.bare_names(trait_use.traits, ", ");
        if trait_use.adaptations.is_empty() {
            return self.write(";");
        }
        self.braces(|printer| {
            for adaptation in trait_use.adaptations {
                printer.line(";\n", |printer| printer.trait_adaptation(adaptation));
            }
        });
    }

    fn trait_adaptation(&mut self, adaptation: &TraitAdaptation<'_>) {
        match *adaptation {
            TraitAdaptation::Precedence { from, method, excluded } => {
                self.trait_method(Some(from), method);
                self.write(" insteadof ");
                self.bare_names(excluded, ", ");
            }
            TraitAdaptation::Alias { from, method, modifiers, alias } => {
                self.trait_method(from, method);
                self.write(" as ");
                self.modifiers(modifiers, Modifiers::STATIC | Modifiers::ABSTRACT | Modifiers::FINAL);
                match alias {
                    Some(alias) => self.write(alias),
                    None if modifiers.has(Modifiers::VISIBILITY) => drop(self.output.pop()),
                    None => {}
                }
            }
        }
    }

    fn trait_method(&mut self, from: Option<Name<'_>>, method: &[u8]) {
        if let Some(from) = from {
            self.write(from.text);
            self.write("::");
        }
        self.write(method);
    }
}
