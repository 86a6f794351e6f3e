//! Copying the members of traits into a class.

use std::cell::OnceCell;

use super::link::{Linker, refuse};
use super::signature::Signature;
use super::{Adaptation, ClassConstant};
use crate::heap::lasting;
use crate::{Class, ClassKind, Function, Initializer, Level, Modifiers, Property, Result, Str, Table, Value};

/// A trait's method, as the class will know it.
pub(super) struct TraitMethod {
    original: &'static Function,
    name: Str,
    modifiers: Modifiers,
}

/// The adaptations, each with the trait that it applies to and the method's name in lower case.
#[derive(Default)]
struct Rules {
    excluded: Vec<(&'static Class, Str)>,
    aliases: Vec<(&'static Class, Str, Modifiers, Option<Str>)>,
}

const INCOMPATIBLE: &str = "However, the definition differs and is considered incompatible. Class was composed";

fn adapted(original: Modifiers, changes: Modifiers) -> Modifiers {
    changes | if changes.has(Modifiers::VISIBILITY) { original.without(Modifiers::VISIBILITY) } else { original }
}

impl Linker<'_> {
    /// Returns the abstract methods, which have to wait because the parent may implement them.
    pub fn use_traits(&mut self, properties: &mut Table<Property>) -> Result<Vec<TraitMethod>> {
        if self.members.traits.is_empty() {
            return Ok(Vec::new());
        }
        let (abstract_methods, concrete) = self
            .trait_methods()?
            .into_iter()
            .partition::<Vec<_>, _>(|method| method.modifiers.has(Modifiers::ABSTRACT));
        let mut origins = Table::default();
        concrete.into_iter().try_for_each(|method| self.add_trait_method(method, &mut origins))?;
        for used in self.members.traits.clone() {
            used.members().constants.values().try_for_each(|constant| self.add_trait_constant(constant))?;
            used.members()
                .properties
                .values()
                .try_for_each(|property| self.add_trait_property(property, properties))?;
        }
        Ok(abstract_methods)
    }

    fn trait_methods(&mut self) -> Result<Vec<TraitMethod>> {
        let rules = self.rules()?;
        let mut methods = Vec::new();
        for &used in &self.members.traits {
            for (key, &original) in &used.members().methods {
                let mut modifiers = original.modifiers;
                for (.., changes, alias) in rules.aliases.iter().filter(|rule| rule.0 == used && rule.1 == *key) {
                    let changed = adapted(original.modifiers, *changes);
                    match alias {
                        Some(alias) => methods.push(TraitMethod { original, name: alias.clone(), modifiers: changed }),
                        None => modifiers = changed,
                    }
                }
                if !rules.excluded.iter().any(|rule| rule.0 == used && rule.1 == *key) {
                    methods.push(TraitMethod { original, name: original.name.clone(), modifiers });
                }
            }
        }
        Ok(methods)
    }

    fn rules(&mut self) -> Result<Rules> {
        let mut rules = Rules::default();
        for adaptation in &self.class.declaration.adaptations {
            if let Adaptation::Precedence { from, method, excluded } = adaptation {
                self.add_precedence(from, method, excluded, &mut rules)?;
            }
        }
        for adaptation in &self.class.declaration.adaptations {
            if let Adaptation::Alias { from, method, modifiers, alias } = adaptation {
                let from = self.aliased_trait(from.as_ref(), method, alias.as_ref())?;
                rules.aliases.push((from, method.lowercase(), *modifiers, alias.clone()));
            }
        }
        Ok(rules)
    }

    fn add_precedence(&mut self, from: &Str, method: &Str, excluded: &[Str], rules: &mut Rules) -> Result {
        let (from, key) = (self.used_trait(from)?, method.lowercase());
        if from.method(&key).is_none() {
            return refuse!(self, "A precedence rule was defined for {from}::{method} but this method does not exist");
        }
        for name in excluded {
            let loser = self.used_trait(name)?;
            if rules.excluded.contains(&(loser, key.clone())) {
                return refuse!(
                    self,
                    "Failed to evaluate a trait precedence ({method}). \
                     Method of trait {loser} was defined to be excluded multiple times"
                );
            }
            if loser == from {
                return refuse!(
                    self,
                    "Inconsistent insteadof definition. \
                     The method {method} is to be used from {from}, but {from} is also on the exclude list"
                );
            }
            rules.excluded.push((loser, key.clone()));
        }
        Ok(())
    }

    fn aliased_trait(&mut self, from: Option<&Str>, method: &Str, alias: Option<&Str>) -> Result<&'static Class> {
        let key = method.lowercase();
        if let Some(from) = from {
            let from = self.used_trait(from)?;
            if from.method(&key).is_none() {
                return refuse!(self, "An alias was defined for {from}::{method} but this method does not exist");
            }
            return Ok(from);
        }
        let owners: Vec<_> = self.members.traits.iter().copied().filter(|used| used.method(&key).is_some()).collect();
        match (&owners[..], alias) {
            ([only], _) => Ok(only),
            ([first, second, ..], _) => refuse!(
                self,
                "An alias was defined for method {method}(), which exists in both {first} and {second}. \
                 Use {first}::{method} or {second}::{method} to resolve the ambiguity"
            ),
            ([], Some(alias)) => {
                refuse!(self, "An alias ({alias}) was defined for method {method}(), but this method does not exist")
            }
            ([], None) => refuse!(
                self,
                "The modifiers of the trait method {method}() are changed, but this method does not exist. Error"
            ),
        }
    }

    fn used_trait(&mut self, name: &Str) -> Result<&'static Class> {
        match self.vm.find_class(name) {
            None => refuse!(self, "Could not find trait {name}"),
            Some(class) if class.kind != ClassKind::Trait => {
                refuse!(
                    self,
                    "Class {class} is not a trait, Only traits may be used in 'as' and 'insteadof' statements"
                )
            }
            Some(used) if !self.members.traits.contains(&used) => {
                refuse!(self, "Required Trait {used} wasn't added to {}", self.class)
            }
            Some(used) => Ok(used),
        }
    }

    /// `origins` holds the trait's own method for each that has been added.
    fn add_trait_method(&mut self, method: TraitMethod, origins: &mut Table<&'static Function>) -> Result {
        let TraitMethod { original, name, modifiers } = method;
        let key = Str::intern(name.lowercase());
        let Some(&existing) = self.members.methods.get(&key) else {
            let is_sealed = |modifiers: Modifiers| modifiers.has(Modifiers::FINAL) && modifiers.has(Modifiers::PRIVATE);
            if is_sealed(modifiers) && !is_sealed(original.modifiers) && key != *"__construct" {
                let message = "Private methods cannot be final as they are never overridden by other classes";
                self.raise_at(Level::COMPILE_WARNING, self.place(), message.into())?;
            }
            let method = self.own_method(original.prototype, name, modifiers);
            self.members.methods.insert(key.clone(), method);
            origins.insert(key, original);
            return Ok(());
        };
        let is_same = std::ptr::eq(existing.prototype, original.prototype)
            && existing.modifiers.restriction() == modifiers.restriction();
        match origins.get(&key).and_then(|earlier| earlier.scope) {
            Some(earlier) if !is_same => refuse!(
                self,
                "Trait method {} has not been applied as {}::{name}, because of collision with {earlier}::{}",
                original.qualified_name(),
                self.class,
                existing.name
            ),
            _ => Ok(()),
        }
    }

    pub fn require_trait_methods(&mut self, abstract_methods: Vec<TraitMethod>) -> Result {
        let mut origins = Table::default();
        for TraitMethod { original, name, modifiers } in abstract_methods {
            let (key, required) = (name.lowercase(), Signature { function: original, scope: self.class });
            if let Some(&method) = self.members.methods.get(&key) {
                self.check_modifiers(method, original)?;
                self.match_signatures(origins.get(&key).copied().unwrap_or(Signature::of(method)), required)?;
            } else {
                let method = self.own_method(original.prototype, name, modifiers);
                self.members.methods.insert(key.clone(), method);
                origins.insert(key, required);
            }
        }
        Ok(())
    }

    fn add_trait_constant(&mut self, original: &'static ClassConstant) -> Result {
        let (class, name, used) = (self.class, &original.name, original.class);
        let Some(&existing) = self.members.constants.get(name) else {
            let constant = ClassConstant { class, value: OnceCell::new(), ..original.clone() };
            self.members.constants.insert(name.clone(), lasting(constant));
            return Ok(());
        };
        if existing.is_case {
            return refuse!(
                self,
                "Cannot use trait {used}, because {used}::{name} conflicts with enum case {class}::{name}"
            );
        }
        let first = self.first_definer(class.declaration.constants.contains_key(name), |used| {
            used.members().constants.contains_key(name)
        });
        let message = Str::message(format_args!(
            "{first} and {used} define the same constant ({name}) in the composition of {class}. {INCOMPATIBLE}"
        ));
        let is_alike = existing.modifiers == original.modifiers
            && self.are_equivalent(existing.declared_type.as_ref(), original.declared_type.as_ref());
        self.require_agreement(is_alike, existing.initializer.clone(), original.initializer.clone(), message)
    }

    fn add_trait_property(&mut self, original: &'static Property, properties: &mut Table<Property>) -> Result {
        let (class, name, used) = (self.class, &original.name, original.class);
        let Some(existing) = properties.get(name) else {
            if class.modifiers.has(Modifiers::READONLY) && !original.modifiers.has(Modifiers::READONLY) {
                return refuse!(
                    self,
                    "Readonly class {class} cannot use trait with a non-readonly property {used}::${name}"
                );
            }
            properties.insert(name.clone(), self.adopt_property(original));
            return Ok(());
        };
        let first = self.first_definer(class.declaration.properties.contains_key(name), |used| {
            used.members().properties.contains_key(name)
        });
        if [existing, original].iter().any(|property| property.get_hook.or(property.set_hook).is_some()) {
            return refuse!(
                self,
                "{first} and {used} define the same hooked property (${name}) in the composition of {class}. \
                 Conflict resolution between hooked properties is currently not supported. Class was composed"
            );
        }
        let message = Str::message(format_args!(
            "{first} and {used} define the same property (${name}) in the composition of {class}. {INCOMPATIBLE}"
        ));
        let is_alike = existing.modifiers == original.modifiers
            && self.are_equivalent(existing.declared_type.as_ref(), original.declared_type.as_ref());
        let [own, theirs] = [existing, original].map(|property| {
            property
                .default
                .clone()
                .or_else(|| property.declared_type.is_none().then_some(Initializer::Value(Value::NULL)))
        });
        self.require_agreement(is_alike, own, theirs, message)
    }

    fn first_definer(&self, is_own: bool, defines: impl Fn(&Class) -> bool) -> &'static Class {
        self.members.traits.iter().copied().find(|used| !is_own && defines(used)).unwrap_or(self.class)
    }

    fn require_agreement(
        &mut self,
        is_alike: bool,
        own: Option<Initializer>,
        theirs: Option<Initializer>,
        message: Str,
    ) -> Result {
        match (own, theirs) {
            (None, None) if is_alike => {}
            (Some(own), Some(theirs)) if is_alike => self.agreements.push((own, theirs, message)),
            _ => return self.fail_at(self.place(), message),
        }
        Ok(())
    }

    pub fn check_agreements(&mut self) -> Result {
        for (own, theirs, message) in std::mem::take(&mut self.agreements) {
            let (own, theirs) =
                (self.vm.evaluate(&own, Some(self.class))?, self.vm.evaluate(&theirs, Some(self.class))?);
            if !self.vm.identical(&own, &theirs)? {
                return self.fail_at(self.place(), message);
            }
        }
        Ok(())
    }
}
