//! Attributes, and the rules for those that the engine knows.

use spoor_syntax::ast;

use super::{Unit, reject};
use crate::class::ClassDeclaration;
use crate::symbols::lowercase;
use crate::{Attribute, ClassKind, Initializer, Modifiers, Result, Str};

bitflags::bitflags! {
    /// What an attribute can be applied to: PHP's `Attribute::TARGET_*`.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Target: u8 {
        const CLASS = 1;
        const FUNCTION = 1 << 1;
        const METHOD = 1 << 2;
        const PROPERTY = 1 << 3;
        const CLASS_CONSTANT = 1 << 4;
        const PARAMETER = 1 << 5;
        const CONSTANT = 1 << 6;
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names: Vec<_> = self.iter_names().map(|(name, _)| name.to_lowercase().replace('_', " ")).collect();
        formatter.write_str(&names.join(", "))
    }
}

/// See the documentation of embedded PHP.
const MARKERS: [&str; 7] =
    ["FixedList", "Hidden", "Tentative", "PreferReference", "NotCloneable", "NotSerializable", "NoDynamicProperties"];

fn builtin_targets(name: &[u8]) -> Option<Target> {
    Some(match &*lowercase(name) {
        b"attribute" | b"allowdynamicproperties" => Target::CLASS,
        b"returntypewillchange" => Target::METHOD,
        b"sensitiveparameter" => Target::PARAMETER,
        b"override" => Target::METHOD | Target::PROPERTY,
        b"deprecated" => Target::all() - Target::PROPERTY - Target::PARAMETER,
        b"nodiscard" => Target::FUNCTION | Target::METHOD,
        b"delayedtargetvalidation" => Target::all(),
        _ => return None,
    })
}

impl Attribute {
    /// The first with a name, which is that of a builtin class.
    pub fn find<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
        attributes.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name.as_bytes()))
    }

    pub fn is_among(attributes: &[Attribute], name: &str) -> bool {
        Attribute::find(attributes, name).is_some()
    }

    /// Why a builtin attribute does not suit a class, if it does not.
    pub fn objection_to(&self, class: &ClassDeclaration) -> Option<Str> {
        let (name, modifier, qualifier) = match &*lowercase(&self.name) {
            b"attribute" => ("Attribute", Modifiers::ABSTRACT, "abstract "),
            b"allowdynamicproperties" => ("AllowDynamicProperties", Modifiers::READONLY, "readonly "),
            b"deprecated" => ("Deprecated", Modifiers::NONE, ""),
            _ => return None,
        };
        let suited_kind = if modifier.is_empty() { ClassKind::Trait } else { ClassKind::Class };
        let qualifier = match class.kind {
            kind if kind != suited_kind => "",
            _ if class.modifiers.has(modifier) => qualifier,
            _ => return None,
        };
        Some(Str::message(format_args!("Cannot apply #[\\{name}] to {qualifier}{} {class}", class.noun())))
    }
}

pub(super) fn delays_validation(attributes: &[Attribute]) -> bool {
    Attribute::is_among(attributes, "DelayedTargetValidation")
}

impl Unit<'_> {
    /// Whether embedded PHP has one of the engine's markers.
    pub(super) fn has_marker(&self, groups: &[ast::AttributeGroup<'_>], marker: &str) -> bool {
        self.internal && groups.iter().copied().flatten().any(|attribute| attribute.name.text == marker.as_bytes())
    }

    /// With several targets, as for a promoted parameter, a builtin attribute need only suit one.
    pub(super) fn attributes(
        &mut self,
        groups: &[ast::AttributeGroup<'_>],
        target: Target,
        line: u32,
    ) -> Result<Vec<Attribute>> {
        let mut attributes = Vec::new();
        for attribute in groups.iter().copied().flatten() {
            if !(self.internal && MARKERS.iter().any(|marker| attribute.name.text == marker.as_bytes())) {
                attributes.push(self.attribute(attribute, line)?);
            }
        }
        for Attribute { name, .. } in &attributes {
            let Some(allowed) = builtin_targets(name) else { continue };
            if !allowed.intersects(target) && !delays_validation(&attributes) {
                let target = target.iter().last().unwrap_or(target);
                return reject!(self, line, "Attribute \"{name}\" cannot target {target} (allowed targets: {allowed})");
            }
            if attributes.iter().filter(|other| other.name.eq_ignore_ascii_case(name)).count() > 1 {
                return reject!(self, line, "Attribute \"{name}\" must not be repeated");
            }
        }
        Ok(attributes)
    }

    /// Shares out the attributes of a promoted parameter: those for the parameter, and those for the property.
    pub(super) fn split_promoted(attributes: &[Attribute]) -> [Vec<Attribute>; 2] {
        [Target::PARAMETER, Target::PROPERTY].map(|target| {
            let other = (Target::PARAMETER | Target::PROPERTY) - target;
            let is_only_for_other = |allowed: Target| allowed.contains(other) && !allowed.contains(target);
            let suits = |attribute: &&Attribute| !builtin_targets(&attribute.name).is_some_and(is_only_for_other);
            attributes.iter().filter(suits).cloned().collect()
        })
    }

    fn attribute(&mut self, attribute: &ast::Attribute<'_>, line: u32) -> Result<Attribute> {
        if attribute.arguments.is_some_and(|arguments| arguments.first_class_callable) {
            return reject!(self, line, "Cannot create Closure as attribute argument");
        }
        let mut arguments: Vec<(Option<Str>, Initializer)> = Vec::new();
        for argument in attribute.arguments.map_or(&[][..], |arguments| arguments.list) {
            if argument.spread {
                return reject!(self, line, "Cannot use unpacking in attribute argument list");
            }
            let name = argument.name.map(Str::intern);
            match &name {
                Some(repeated) if arguments.iter().any(|(earlier, _)| *earlier == name) => {
                    return reject!(self, line, "Duplicate named parameter ${repeated}");
                }
                None if arguments.last().is_some_and(|(earlier, _)| earlier.is_some()) => {
                    return reject!(self, line, "Cannot use positional argument after named argument");
                }
                _ => arguments.push((name, self.initializer(argument.value, true)?)),
            }
        }
        Ok(Attribute { name: self.named_class(&attribute.name)?, arguments, line: attribute.name.line })
    }

    pub(super) fn check_class_attributes(&mut self, attributes: &[Attribute]) -> Result {
        let class = &*self.current_class();
        let (objection, line) =
            (attributes.iter().find_map(|attribute| attribute.objection_to(class)), class.start_line);
        match objection.filter(|_| !delays_validation(attributes)) {
            Some(objection) => reject!(self, line, "{objection}"),
            None => Ok(()),
        }
    }
}
