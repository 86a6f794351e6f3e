//! Inheriting methods.

use super::link::{Linker, refuse, required_visibility};
use super::signature::Signature;
use super::variance::Obligation;
use crate::{Attribute, Class, ClassFlags, ClassKind, Function, Modifiers, Prototype, Result, Str};

/// How many abstract methods an error names.
const LISTED: usize = 3;

impl Linker<'_> {
    pub fn add_own_methods(&mut self) {
        let (class, declared) = (self.class, &self.class.declaration.methods);
        self.members.methods.reserve(declared.len() + class.parent.map_or(0, |parent| parent.members().methods.len()));
        for (key, prototype) in declared {
            let method = self.own_method(prototype, prototype.name.clone(), prototype.modifiers);
            self.members.methods.insert(key.clone(), method);
        }
    }

    /// Makes a method or a hook of this class.
    pub fn own_method(&mut self, prototype: &'static Prototype, name: Str, modifiers: Modifiers) -> &'static Function {
        let method = Function::aliased(prototype, Some(self.class), name, modifiers);
        if Attribute::is_among(&prototype.attributes, "Override") {
            self.unmatched_methods.push(method);
        }
        method
    }

    /// From a parent or an interface.
    pub fn inherit_methods(&mut self, ancestor: &'static Class) -> Result {
        for (key, &inherited) in &ancestor.members().methods {
            let method = *self.members.methods.entry(key.clone()).or_insert(inherited);
            if method != inherited {
                self.override_method(method, inherited)?;
            }
        }
        Ok(())
    }

    pub fn override_method(&mut self, method: &'static Function, mut inherited: &'static Function) -> Result {
        let is_constructor = inherited.name.eq_ignore_ascii_case(b"__construct");
        let is_abstract = |method: &Function| method.modifiers.has(Modifiers::ABSTRACT);
        if inherited.modifiers.has(Modifiers::PRIVATE) && !is_abstract(inherited) && !is_constructor {
            return Ok(());
        }
        self.check_modifiers(method, inherited)?;
        let original = inherited.overridden.get().unwrap_or(inherited);
        if is_constructor {
            if !is_abstract(original) {
                return Ok(());
            }
            inherited = original;
        }
        if method.scope == Some(self.class) {
            method.overridden.set(Some(original));
        }
        let (method, inherited) = (Signature::of(method), Signature::of(inherited));
        let required = inherited.function.modifiers;
        if method.function.modifiers.restriction() > required.restriction() {
            let required = required_visibility(required, inherited.scope, "class");
            let message = Str::message(format_args!("Access level to {}() must be {required}", method.name()));
            return self.fail_at(self.place_of(method.function), message);
        }
        self.match_signatures(method, inherited)
    }

    pub fn match_signatures(&mut self, method: Signature, inherited: Signature) -> Result {
        self.unmatched_methods.retain(|&unmatched| unmatched != method.function);
        self.require(Obligation::Method { method, inherited })
    }

    pub fn check_modifiers(&mut self, method: &'static Function, inherited: &'static Function) -> Result {
        let (own, required) = (method.modifiers, inherited.modifiers);
        let (from, to) = match (own.has(Modifiers::STATIC), required.has(Modifiers::STATIC)) {
            _ if required.has(Modifiers::FINAL) => {
                let message =
                    Str::message(format_args!("Cannot override final method {}()", inherited.qualified_name()));
                return self.fail_at(self.place_of(method), message);
            }
            (true, false) => ("non static", "static"),
            (false, true) => ("static", "non static"),
            _ if own.has(Modifiers::ABSTRACT) && !required.has(Modifiers::ABSTRACT) => ("non abstract", "abstract"),
            _ => return Ok(()),
        };
        let (name, class) =
            (format!("{}::{}", Signature::of(inherited).scope, method.name), Signature::of(method).scope);
        self.fail_at(
            self.place_of(method),
            Str::message(format_args!("Cannot make {from} method {name}() {to} in class {class}")),
        )
    }

    pub fn check_nothing_is_abstract(&mut self) -> Result {
        let class = self.class;
        if matches!(class.kind, ClassKind::Interface | ClassKind::Trait) {
            return Ok(());
        }
        // No subclass could implement a private method.
        let is_declared_abstract = class.modifiers.has(Modifiers::ABSTRACT);
        let is_missing = |method: &&Function| {
            method.modifiers.has(Modifiers::ABSTRACT)
                && (!is_declared_abstract || method.modifiers.has(Modifiers::PRIVATE))
        };
        let hooks = self.members.properties.values().flat_map(|property| [property.get_hook, property.set_hook]);
        let missing: Vec<_> =
            self.members.methods.values().copied().chain(hooks.flatten()).filter(is_missing).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let names: Vec<_> = missing.iter().take(LISTED).map(|method| method.qualified_name().to_string()).collect();
        let list = names.join(", ") + if missing.len() > LISTED { ", ..." } else { "" };
        let (title, count, plural) =
            (class.declaration.title(), missing.len(), if missing.len() == 1 { "" } else { "s" });
        if is_declared_abstract || class.kind == ClassKind::Enum || class.is(ClassFlags::ANONYMOUS) {
            return refuse!(self, "{title} {class} must implement {count} abstract method{plural} ({list})");
        }
        refuse!(
            self,
            "{title} {class} contains {count} abstract method{plural} and must therefore be declared abstract \
             or implement the remaining method{plural} ({list})"
        )
    }
}
