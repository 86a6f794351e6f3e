//! Which member a name means in a scope, and whether that scope may use it.

use std::fmt;

use crate::class::Storage;
use crate::{Accessor, Class, ClassFlags, Function, Hashed, Modifiers, Property, Result, Str, Vm};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlainAccess {
    Read,
    Write,
}

/// What a property's name means for the objects of a class.
#[derive(Clone, Copy)]
pub(super) enum Lookup {
    Declared(&'static Property),
    Dynamic,
    /// Declared but out of reach, or with no property, a name that only mangling may produce.
    Denied(Option<&'static Property>),
}

/// Shows as "scope Name" or "global scope".
pub(super) struct ScopeName(pub Option<&'static Class>);

impl fmt::Display for ScopeName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(class) => write!(formatter, "scope {class}"),
            None => formatter.write_str("global scope"),
        }
    }
}

pub(super) fn visibility_name(modifiers: Modifiers) -> &'static str {
    if modifiers.has(Modifiers::PRIVATE) {
        "private"
    } else if modifiers.has(Modifiers::PROTECTED) {
        "protected"
    } else {
        "public"
    }
}

fn is_related(class: &Class, scope: Option<&Class>) -> bool {
    scope.is_some_and(|scope| scope.is_a(class) || class.is_a(scope))
}

/// `root` is the class that first declared the member.
#[inline]
pub(super) fn is_visible(modifiers: Modifiers, owner: &Class, root: &Class, scope: Option<&Class>) -> bool {
    !modifiers.has(Modifiers::PRIVATE | Modifiers::PROTECTED)
        || scope == Some(owner)
        || modifiers.has(Modifiers::PROTECTED) && is_related(root, scope)
}

impl Function {
    pub fn is_visible_from(&self, scope: Option<&Class>) -> bool {
        let Some(owner) = self.scope else { return true };
        let root = self.overridden.get().and_then(|overridden| overridden.scope).unwrap_or(owner);
        is_visible(self.modifiers, owner, root, scope)
    }
}

impl Property {
    pub fn is_visible_from(&self, scope: Option<&Class>) -> bool {
        is_visible(self.modifiers, self.class, self.first_class, scope)
    }

    /// Whether a scope that sees the property may also set it.
    pub fn is_settable_from(&self, scope: Option<&Class>) -> bool {
        if self.modifiers.has(Modifiers::PRIVATE_SET) {
            return scope == Some(self.class);
        }
        !self.modifiers.has(Modifiers::PROTECTED_SET) || is_related(self.first_class, scope)
    }

    #[inline]
    pub fn is_readonly(&self) -> bool {
        self.modifiers.has(Modifiers::READONLY)
    }

    #[inline]
    pub fn is_hooked(&self) -> bool {
        self.get_hook.is_some() || self.set_hook.is_some() || matches!(self.storage, Storage::Virtual)
    }

    /// Its key in an array cast, which tells its visibility.
    pub fn mangled_name(&self) -> Str {
        if self.modifiers.has(Modifiers::PRIVATE) {
            Str::concatenate(&[b"\0", &self.class.name, b"\0", &self.name])
        } else if self.modifiers.has(Modifiers::PROTECTED) {
            Str::concatenate(&[b"\0*\0", &self.name])
        } else {
            self.name.clone()
        }
    }
}

impl Class {
    pub(super) fn look_up(&'static self, name: &Str, scope: Option<&'static Class>) -> Lookup {
        let Some(&property) = self.members().properties.get(&Hashed(name)) else {
            return if name.first() == Some(&0) { Lookup::Denied(None) } else { Lookup::Dynamic };
        };
        if scope == Some(property.class) {
            return Lookup::Declared(property);
        }
        // An ancestor's code means its own private property, whatever its heirs declare.
        if let Some(scope) = scope.filter(|&scope| scope != self && self.is_a(scope))
            && let Some(&own) = scope.members().properties.get(&Hashed(name))
            && own.class == scope
            && own.modifiers.has(Modifiers::PRIVATE)
            && (!own.modifiers.has(Modifiers::STATIC) || property.modifiers.has(Modifiers::STATIC))
        {
            return Lookup::Declared(own);
        }
        // So does the engine's mean a hidden one.
        if scope.is_some_and(|scope| scope.is(ClassFlags::INTERNAL))
            && let Some(hidden) = self.members().slots.iter().find(|slot| slot.hidden && slot.name == *name)
        {
            return Lookup::Declared(hidden);
        }
        if property.hidden {
            Lookup::Dynamic
        } else if property.is_visible_from(scope) {
            Lookup::Declared(property)
        } else if property.modifiers.has(Modifiers::PRIVATE) && property.class != self {
            Lookup::Dynamic
        } else {
            Lookup::Denied(Some(property))
        }
    }

    /// Whether its objects are mere tables of dynamic properties, as those of `stdClass` are, and this may name one.
    #[inline]
    pub fn is_table_for(&self, name: &Str) -> bool {
        let members = self.members();
        self.is(ClassFlags::ALLOWS_DYNAMIC_PROPERTIES)
            && members.properties.is_empty()
            && members.magic.set.is_none()
            && name.first() != Some(&0)
    }

    /// The visible property in a slot, if no hook stands between it and this access.
    fn unhooked_property(
        &'static self,
        name: &Str,
        accessor: Accessor,
        access: PlainAccess,
    ) -> Option<&'static Property> {
        let Lookup::Declared(property) = self.look_up(name, accessor.scope) else { return None };
        let hook =
            if access == PlainAccess::Read { property.get_hook } else { property.get_hook.or(property.set_hook) };
        property.slot().and(Some(property)).filter(|_| hook.is_none() || accessor.hooked_property == Some(name))
    }

    /// The hook that reading or assigning a property is a call of, and no more.
    pub fn hook(&'static self, name: &Str, accessor: Accessor, is_set: bool) -> Option<&'static crate::Function> {
        let Lookup::Declared(property) = self.look_up(name, accessor.scope) else { return None };
        let hook = if is_set {
            property.set_hook.filter(|_| property.is_settable_from(accessor.scope))
        } else {
            property.get_hook
        };
        hook.filter(|_| accessor.hooked_property != Some(name))
    }

    /// Whether a name can only mean a dynamic property.
    pub fn leaves_dynamic(&'static self, name: &Str, scope: Option<&'static Class>) -> bool {
        matches!(self.look_up(name, scope), Lookup::Dynamic)
    }

    /// Whether a quiet read of a dynamic property that is not there gives null, with no method asked.
    pub fn lacks_quietly(&self) -> bool {
        let magic = &self.members().magic;
        magic.get.is_none() && magic.isset.is_none() && magic.has_elements_as_properties.is_none()
    }

    /// The property, if this access is always a plain load or (type-checked) store of its slot while the slot is
    /// defined: visible, with no hook in the way, and for a write not readonly.
    pub fn plain_property(
        &'static self,
        name: &Str,
        accessor: Accessor,
        access: PlainAccess,
    ) -> Option<&'static Property> {
        self.unhooked_property(name, accessor, access).filter(|property| {
            access == PlainAccess::Read || !property.is_readonly() && property.is_settable_from(accessor.scope)
        })
    }

    /// The property, if a write is a type-checked store while the slot is undefined and not `is_unset`: readonly ones
    /// too.
    pub fn initializable_property(&'static self, name: &Str, accessor: Accessor) -> Option<&'static Property> {
        self.unhooked_property(name, accessor, PlainAccess::Write)
            .filter(|property| property.is_settable_from(accessor.scope))
    }
}

impl Vm {
    pub(super) fn deny_property<T>(&mut self, class: &Class, property: Option<&Property>) -> Result<T> {
        let Some(property) = property else {
            return throw!(self, Error, "Cannot access property starting with \"\\0\"");
        };
        let visibility = visibility_name(property.modifiers);
        throw!(self, Error, "Cannot access {visibility} property {class}::${}", property.name)
    }

    /// `action` is "modify", "indirectly modify" or "unset".
    pub fn require_settable(&mut self, property: &Property, scope: Option<&'static Class>, action: &str) -> Result {
        if property.is_settable_from(scope) {
            return Ok(());
        }
        let visibility = if property.modifiers.has(Modifiers::PRIVATE_SET) {
            "private(set)"
        } else if property.is_readonly() {
            "protected(set) readonly"
        } else {
            "protected(set)"
        };
        let Property { class, name, .. } = property;
        throw!(self, Error, "Cannot {action} {visibility} property {class}::${name} from {}", ScopeName(scope))
    }
}
