//! Inheriting properties and their hooks, and giving them slots.

use std::cell::OnceCell;

use super::Storage;
use super::link::{Linker, refuse, required_visibility};
use super::variance::Obligation;
use crate::heap::lasting;
use crate::{Attribute, Class, Function, FunctionFlags, Modifiers, Property, Prototype, Result, Table};

/// Stands for the slot of a property that has not been placed yet.
const UNPLACED: Storage = Storage::Slot(usize::MAX);

impl Property {
    fn is_virtual(&self) -> bool {
        matches!(self.storage, Storage::Virtual)
    }

    /// Whether it can be read or set, by a hook or without.
    fn supports(&self, is_set: bool) -> bool {
        let hook = if is_set { self.set_hook } else { self.get_hook };
        hook.is_some() || !(self.is_virtual() || is_set && self.modifiers.has(Modifiers::READONLY))
    }
}

fn fresh_storage(modifiers: Modifiers, is_virtual: bool) -> Storage {
    match is_virtual {
        _ if modifiers.has(Modifiers::STATIC) => Storage::Static(OnceCell::new()),
        true => Storage::Virtual,
        false => UNPLACED,
    }
}

impl Linker<'_> {
    pub fn own_properties(&mut self) -> Table<Property> {
        let class = self.class;
        let properties = class.declaration.properties.iter().map(|(name, declared)| {
            let property = Property {
                name: name.clone(),
                class,
                modifiers: declared.modifiers,
                declared_type: declared.declared_type.clone(),
                default: declared.default.clone(),
                storage: fresh_storage(declared.modifiers, declared.is_virtual),
                get_hook: self.own_hook(declared.get_hook),
                set_hook: self.own_hook(declared.set_hook),
                first_class: class,
                promoted: declared.promoted,
                hidden: declared.hidden,
                attributes: declared.attributes.clone(),
                doc_comment: declared.doc_comment.clone(),
            };
            (name.clone(), property)
        });
        properties.collect()
    }

    /// This class's own copy of a trait's property.
    pub fn adopt_property(&mut self, original: &Property) -> Property {
        Property {
            class: self.class,
            first_class: self.class,
            storage: fresh_storage(original.modifiers, original.is_virtual()),
            get_hook: self.own_hook(original.get_hook.map(|hook| hook.prototype)),
            set_hook: self.own_hook(original.set_hook.map(|hook| hook.prototype)),
            ..original.clone()
        }
    }

    fn own_hook(&mut self, hook: Option<&'static Prototype>) -> Option<&'static Function> {
        hook.map(|hook| self.own_method(hook, hook.name.clone(), hook.modifiers))
    }

    /// Lays out the class's own properties after its parent's, and inherits the rest.
    pub fn place_properties(&mut self, own: Table<Property>) -> Result {
        let parent = self.class.parent.map(Class::members);
        self.members.slots = parent.map(|parent| parent.slots.clone()).unwrap_or_default();
        for (name, mut property) in own {
            if Attribute::is_among(&property.attributes, "Override") {
                self.unmatched_properties.push(name.clone());
            }
            let inherited = parent.and_then(|parent| parent.properties.get(&name).copied());
            let inherited =
                inherited.filter(|inherited| !inherited.modifiers.has(Modifiers::PRIVATE) && !inherited.hidden);
            if property.slot().is_some() {
                property.storage = Storage::Slot(self.members.slots.len());
            }
            if let Some(inherited) = inherited {
                self.check_property_modifiers(&property, inherited)?;
                property.first_class = inherited.first_class;
                property.storage = inherited.slot().map_or(property.storage, Storage::Slot);
            }
            let declared_hooks = [property.get_hook, property.set_hook];
            inherited.inspect(|inherited| inherit_hooks(&mut property, inherited));
            let property = self.install(property);
            if let Some(inherited) = inherited {
                self.match_property(property, declared_hooks, inherited)?;
            }
            if declared_hooks.iter().any(Option::is_some) {
                self.check_hooks(property)?;
            }
        }
        for (name, inherited) in parent.into_iter().flat_map(|parent| &parent.properties) {
            self.members.properties.entry(name.clone()).or_insert(inherited);
        }
        Ok(())
    }

    pub fn inherit_interface_properties(&mut self, interface: &'static Class) -> Result {
        for (name, &required) in &interface.members().properties {
            let mut property = *self.members.properties.entry(name.clone()).or_insert(required);
            if std::ptr::eq(property, required) {
                continue;
            }
            self.check_property_modifiers(property, required)?;
            let (hooks, mut completed) = ([property.get_hook, property.set_hook], property.clone());
            inherit_hooks(&mut completed, required);
            if hooks != [completed.get_hook, completed.set_hook] {
                property = self.install(completed);
            }
            self.match_property(property, hooks, required)?;
        }
        Ok(())
    }

    fn install(&mut self, property: Property) -> &'static Property {
        let property = lasting(property);
        self.members.properties.insert(property.name.clone(), property);
        match property.slot() {
            Some(slot) if slot < self.members.slots.len() => self.members.slots[slot] = property,
            Some(_) => self.members.slots.push(property),
            None => {}
        }
        property
    }

    fn check_property_modifiers(&mut self, property: &Property, inherited: &Property) -> Result {
        let (class, owner, name) = (self.class, inherited.class, &property.name);
        let (own, required) = (property.modifiers, inherited.modifiers);
        if required.has(Modifiers::FINAL) {
            return refuse!(self, "Cannot override final property {owner}::${name}");
        }
        if own.has(Modifiers::STATIC) != required.has(Modifiers::STATIC) {
            let [from, to] =
                [required, own].map(|side| if side.has(Modifiers::STATIC) { "static" } else { "non static" });
            return refuse!(self, "Cannot redeclare {from} {owner}::${name} as {to} {class}::${name}");
        }
        if own.has(Modifiers::READONLY) != required.has(Modifiers::READONLY) && !required.has(Modifiers::ABSTRACT) {
            let [from, to] = [required, own].map(|side| if side.has(Modifiers::READONLY) { "" } else { "non-" });
            return refuse!(
                self,
                "Cannot redeclare {from}readonly property {owner}::${name} as {to}readonly {class}::${name}"
            );
        }
        let is_settable = !inherited.is_virtual() || inherited.set_hook.is_some();
        if own.has(Modifiers::SET_VISIBILITY) && is_settable && own.set_restriction() > required.set_restriction() {
            let (level, latitude) = if required.has(Modifiers::SET_VISIBILITY) {
                ("protected(set)", " or weaker")
            } else {
                ("omitted", "")
            };
            return refuse!(
                self,
                "Set access level of {class}::${name} must be {level} (as in class {owner}){latitude}"
            );
        }
        if own.restriction() > required.restriction() {
            let required = required_visibility(required, owner, "class");
            return refuse!(self, "Access level to {class}::${name} must be {required}");
        }
        Ok(())
    }

    /// `hooks` are those that the property had before it inherited any.
    fn match_property(
        &mut self,
        property: &'static Property,
        hooks: [Option<&'static Function>; 2],
        inherited: &'static Property,
    ) -> Result {
        self.unmatched_properties.retain(|name| *name != property.name);
        self.require(Obligation::Property { property, inherited })?;
        for (hook, overridden, is_set) in [(hooks[0], inherited.get_hook, false), (hooks[1], inherited.set_hook, true)]
        {
            if inherited.supports(is_set) {
                self.unmatched_methods.retain(|&unmatched| Some(unmatched) != hook);
            }
            let Some((hook, overridden)) = hook.zip(overridden).filter(|(hook, overridden)| hook != overridden) else {
                continue;
            };
            if overridden.modifiers.has(Modifiers::FINAL) {
                return refuse!(self, "Cannot override final property hook {}()", overridden.qualified_name());
            }
            self.override_method(hook, overridden)?;
        }
        Ok(())
    }

    fn check_hooks(&mut self, property: &'static Property) -> Result {
        let Property { class, name, get_hook, set_hook, modifiers, .. } = property;
        if property.is_virtual() && property.default.is_some() {
            return refuse!(self, "Cannot specify default value for virtual hooked property {class}::${name}");
        }
        let returns_reference = get_hook.is_some_and(|hook| hook.is(FunctionFlags::RETURNS_REFERENCE));
        if !property.is_virtual() && returns_reference && set_hook.is_some() {
            return refuse!(
                self,
                "Get hook of backed property {class}::{name} with set hook may not return by reference"
            );
        }
        let is_abstract = |hook: &Option<&Function>| hook.is_some_and(|hook| hook.modifiers.has(Modifiers::ABSTRACT));
        if modifiers.has(Modifiers::ABSTRACT) && !is_abstract(get_hook) && !is_abstract(set_hook) {
            return refuse!(self, "Abstract property {class}::${name} must specify at least one abstract hook");
        }
        if property.is_virtual()
            && modifiers.has(Modifiers::SET_VISIBILITY)
            && (get_hook.is_none() || set_hook.is_none())
        {
            let kind = if get_hook.is_none() { "Write-only" } else { "Read-only" };
            return refuse!(self, "{kind} virtual property {class}::${name} must not specify asymmetric visibility");
        }
        self.require(Obligation::SetHook(property))
    }
}

/// A plain property is an implementation of abstract hooks.
fn inherit_hooks(property: &mut Property, inherited: &Property) {
    let [get, set] = [(inherited.get_hook, false), (inherited.set_hook, true)].map(|(hook, is_set)| {
        hook.filter(|hook| !(hook.modifiers.has(Modifiers::ABSTRACT) && property.supports(is_set)))
    });
    property.get_hook = property.get_hook.or(get);
    property.set_hook = property.set_hook.or(set);
}
