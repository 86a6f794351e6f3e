//! Class declarations, with their constants, cases and uses of traits.

use spoor_syntax::ast::{self, Member};

use super::attributes::Target;
use super::{Unit, reject};
use crate::class::{Adaptation, ClassDeclaration, ConstantDeclaration, PropertyDeclaration};
use crate::heap::lasting;
use crate::{Attribute, Bytes, ClassFlags, ClassKind, Initializer, Modifiers, Result, Str, Tag, Type};

const MARKED_FLAGS: [(&str, ClassFlags); 4] = [
    ("FixedList", ClassFlags::FIXED_LIST),
    ("NotCloneable", ClassFlags::NOT_CLONEABLE),
    ("NotSerializable", ClassFlags::NOT_SERIALIZABLE),
    ("NoDynamicProperties", ClassFlags::FORBIDS_DYNAMIC_PROPERTIES),
];

pub(super) fn with_visibility(modifiers: Modifiers) -> Modifiers {
    if modifiers.has(Modifiers::VISIBILITY) { modifiers } else { modifiers | Modifiers::PUBLIC }
}

impl Unit<'_> {
    pub(crate) fn named_class_declaration(&mut self, class: &ast::Class<'_>) -> Result<&'static ClassDeclaration> {
        if self.in_class() {
            return reject!(self, class.start_line, "Class declarations may not be nested");
        }
        let name = self.declared_class_name(class)?;
        let declaration = self.class_head(class, name)?;
        self.class_body(class, declaration)
    }

    pub fn anonymous_class(&mut self, class: &ast::Class<'_>) -> Result<&'static ClassDeclaration> {
        let mut declaration = self.class_head(class, Str::default())?;
        let prefix = declaration.parent.as_ref().or(declaration.interfaces.first()).cloned().unwrap_or("class".into());
        let (file, line, serial) = (&self.file, class.start_line, self.vm.symbols.next_anonymous_serial());
        declaration.name = Str::intern(Str::message(format_args!("{prefix}@anonymous\0{file}:{line}${serial:x}")));
        declaration.flags |= ClassFlags::ANONYMOUS | ClassFlags::NOT_SERIALIZABLE;
        self.class_body(class, declaration)
    }

    pub(super) fn current_class(&mut self) -> &mut ClassDeclaration {
        self.class.as_mut().expect("members are compiled inside their class")
    }

    fn class_head(&mut self, class: &ast::Class<'_>, name: Str) -> Result<ClassDeclaration> {
        let line = class.start_line;
        self.is_reusable = false;
        self.pin();
        let mut declaration = ClassDeclaration::new(name, class.kind, self.file.clone(), line, class.end_line);
        declaration.modifiers = class.modifiers;
        declaration.doc_comment = self.doc_comment(class.doc_comment);
        declaration.parent = class.parent.map(|parent| self.supertype_name(&parent, "class", line)).transpose()?;
        for interface in class.interfaces {
            declaration.interfaces.push(self.supertype_name(interface, "interface", line)?);
        }
        declaration.flags.set(ClassFlags::INTERNAL, self.internal);
        declaration.flags.set(ClassFlags::FORBIDS_DYNAMIC_PROPERTIES, class.modifiers.has(Modifiers::READONLY));
        for (marker, flag) in MARKED_FLAGS {
            if self.has_marker(class.attributes, marker) {
                declaration.flags |= flag;
            }
        }
        if class.kind == ClassKind::Enum {
            self.enum_head(class, &mut declaration)?;
        }
        Ok(declaration)
    }

    fn enum_head(&mut self, class: &ast::Class<'_>, declaration: &mut ClassDeclaration) -> Result {
        declaration.modifiers = Modifiers::FINAL;
        declaration.flags |=
            ClassFlags::FORBIDS_DYNAMIC_PROPERTIES | ClassFlags::NOT_CLONEABLE | ClassFlags::NOT_SERIALIZABLE;
        let mut add = |interface, name, tag: Tag| {
            let property = PropertyDeclaration {
                name: Str::intern(name),
                modifiers: Modifiers::PUBLIC | Modifiers::PROTECTED_SET | Modifiers::READONLY,
                declared_type: Some(Type { tags: tag.into(), ..Type::default() }),
                ..PropertyDeclaration::default()
            };
            declaration.properties.insert(property.name.clone(), property);
            declaration.interfaces.push(Str::intern(interface));
        };
        add("UnitEnum", "name", Tag::String);
        let Some(backing) = self.optional_type(class.backing_type, class.start_line)? else { return Ok(()) };
        let is_simple = backing.flags.is_empty() && backing.classes.is_empty();
        let (Some(tag @ (Tag::Int | Tag::String)), true) = (backing.tags.single(), is_simple) else {
            return reject!(self, class.start_line, "Enum backing type must be int or string, {backing} given");
        };
        add("BackedEnum", "value", tag);
        declaration.backing_type = Some(tag);
        Ok(())
    }

    fn class_body(&mut self, class: &ast::Class<'_>, head: ClassDeclaration) -> Result<&'static ClassDeclaration> {
        let outer = (self.class.replace(head), self.function.take(), self.property.take());
        let attributes = self.attributes(class.attributes, Target::CLASS, class.start_line)?;
        if Attribute::is_among(&attributes, "AllowDynamicProperties") {
            self.current_class().flags |= ClassFlags::ALLOWS_DYNAMIC_PROPERTIES;
        }
        self.check_class_attributes(&attributes)?;
        self.current_class().attributes = attributes;
        for member in class.members {
            match member {
                Member::Method(method) => self.method(method)?,
                Member::Properties(group) => self.properties(group)?,
                Member::Constants(group) => group.items.iter().try_for_each(|item| self.class_constant(group, item))?,
                Member::Case(case) => self.enum_case(case)?,
                Member::TraitUse(usage) => self.trait_use(usage)?,
            }
        }
        let declaration = self.class.take().expect("it was set above");
        (self.class, self.function, self.property) = outer;
        Ok(lasting(declaration))
    }

    fn class_constant(
        &mut self,
        group: &ast::MemberGroup<'_, ast::ConstantItem<'_>>,
        item: &ast::ConstantItem<'_>,
    ) -> Result {
        let (line, modifiers) = (group.line, with_visibility(group.modifiers));
        let constant = ConstantDeclaration {
            name: Str::intern(item.name),
            modifiers,
            declared_type: self.optional_type(group.declared_type, line)?,
            initializer: Some(self.initializer(item.value, false)?),
            is_case: false,
            attributes: self.attributes(group.attributes, Target::CLASS_CONSTANT, line)?,
            doc_comment: self.doc_comment(item.doc_comment),
        };
        self.add_constant(constant, line)
    }

    fn enum_case(&mut self, case: &ast::EnumCase<'_>) -> Result {
        let (line, name, class) = (case.line, Str::intern(case.name), self.current_class());
        let problem = match (class.backing_type, case.value) {
            _ if class.kind != ClassKind::Enum => Some("Case can only be used in enums".to_owned()),
            (Some(_), None) => Some(format!("Case {name} of backed enum {class} must have a value")),
            (None, Some(_)) => Some(format!("Case {name} of non-backed enum {class} must not have a value")),
            _ => None,
        };
        if let Some(problem) = problem {
            return reject!(self, line, "{problem}");
        }
        let constant = ConstantDeclaration {
            name,
            modifiers: Modifiers::PUBLIC,
            declared_type: None,
            initializer: case.value.map(|value| self.initializer(value, false)).transpose()?,
            is_case: true,
            attributes: self.attributes(case.attributes, Target::CLASS_CONSTANT, line)?,
            doc_comment: self.doc_comment(case.doc_comment),
        };
        self.add_constant(constant, line)
    }

    fn add_constant(&mut self, mut constant: ConstantDeclaration, line: u32) -> Result {
        let class = self.current_class();
        if let Some(problem) = constant_problem(class, &mut constant) {
            return reject!(self, line, "{problem}");
        }
        class.constants.insert(constant.name.clone(), constant);
        Ok(())
    }

    fn trait_use(&mut self, usage: &ast::TraitUse<'_>) -> Result {
        let line = usage.line;
        for name in usage.traits {
            if self.current_class().kind == ClassKind::Interface {
                let (name, class) = (Bytes(name.text), self.current_class().to_string());
                return reject!(self, line, "Cannot use traits inside of interfaces. {name} is used in {class}");
            }
            let name = self.supertype_name(name, "trait", line)?;
            self.current_class().traits.push(name);
        }
        for adaptation in usage.adaptations {
            let adaptation = self.adaptation(adaptation, line)?;
            self.current_class().adaptations.push(adaptation);
        }
        Ok(())
    }

    fn adaptation(&mut self, adaptation: &ast::TraitAdaptation<'_>, line: u32) -> Result<Adaptation> {
        let mut resolve = |name: &ast::Name<'_>| self.supertype_name(name, "trait", line);
        match *adaptation {
            ast::TraitAdaptation::Precedence { from, method, excluded } => Ok(Adaptation::Precedence {
                from: resolve(&from)?,
                method: Str::intern(method),
                excluded: excluded.iter().map(resolve).collect::<Result<_>>()?,
            }),
            ast::TraitAdaptation::Alias { modifiers, .. } if modifiers.has(Modifiers::STATIC | Modifiers::ABSTRACT) => {
                let word = if modifiers.has(Modifiers::STATIC) { "static" } else { "abstract" };
                reject!(self, line, "Cannot use \"{word}\" as method modifier in trait alias")
            }
            ast::TraitAdaptation::Alias { from, method, modifiers, alias } => Ok(Adaptation::Alias {
                from: from.as_ref().map(resolve).transpose()?,
                method: Str::intern(method),
                modifiers,
                alias: alias.map(Str::intern),
            }),
        }
    }
}

fn constant_problem(class: &ClassDeclaration, constant: &mut ConstantDeclaration) -> Option<String> {
    let ConstantDeclaration { name, modifiers, declared_type, initializer, .. } = constant;
    if let (Some(declared), Some(initializer)) = (declared_type, initializer) {
        if !declared.is_storable() {
            return Some(format!("Class constant {class}::{name} cannot have type {declared}"));
        }
        if !declared.admits_default(initializer)
            && let Initializer::Value(value) = initializer
        {
            let given = value.type_name();
            return Some(format!("Cannot use {given} as value for class constant {class}::{name} of type {declared}"));
        }
    }
    Some(if modifiers.has(Modifiers::PRIVATE) && modifiers.has(Modifiers::FINAL) {
        format!("Private constant {class}::{name} cannot be final as it is not visible to other classes")
    } else if class.kind == ClassKind::Interface && !modifiers.has(Modifiers::PUBLIC) {
        format!("Access type for interface constant {class}::{name} must be public")
    } else if name.eq_ignore_ascii_case(b"class") {
        "A class constant must not be called 'class'; it is reserved for class name fetching".to_owned()
    } else if class.constants.contains_key(name) {
        format!("Cannot redefine class constant {class}::{name}")
    } else {
        return None;
    })
}
