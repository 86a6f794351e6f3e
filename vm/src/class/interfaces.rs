//! Implementing interfaces, and what the builtin ones ask of a class.

use super::link::{Linker, refuse};
use crate::{Class, ClassFlags, ClassKind, Level, Modifiers, Result, Str};

impl Linker<'_> {
    pub fn implement(&mut self, declared: &[&'static Class]) -> Result {
        let class = self.class;
        let inherited = class.parent.map_or(&[][..], |parent| &parent.members().interfaces);
        self.list_interfaces(inherited, declared);
        for (position, &interface) in declared.iter().enumerate() {
            if interface.kind != ClassKind::Interface {
                return refuse!(self, "{class} cannot implement {interface} - it is not an interface");
            }
            if declared[..position].contains(&interface) && !inherited.contains(&interface) {
                let title = class.declaration.title();
                return refuse!(self, "{title} {class} cannot implement previously implemented interface {interface}");
            }
        }
        for &interface in declared {
            self.inherit_constants(interface)?;
            if !inherited.contains(&interface) {
                self.inherit_methods(interface)?;
                self.inherit_interface_properties(interface)?;
            }
        }
        if class.kind != ClassKind::Trait && !class.declaration.traits.is_empty() && self.has_method("__tostring") {
            let stringable = self.vm.builtin_class("Stringable");
            self.add_interfaces([stringable]);
        }
        if self.is_checked() && class.kind != ClassKind::Interface {
            for position in 0..self.members.interfaces.len() {
                self.check_builtin_interface(self.members.interfaces[position])?;
            }
        }
        Ok(())
    }

    /// In PHP's order, which programs can see.
    fn list_interfaces(&mut self, inherited: &[&'static Class], declared: &[&'static Class]) {
        if self.is_checked() && !declared.is_empty() {
            self.add_interfaces(inherited.iter().chain(declared).copied());
        } else {
            self.add_interfaces(inherited.iter().rev().copied());
        }
        for &interface in declared {
            self.add_interfaces([interface]);
            self.add_interfaces(interface.members().interfaces.iter().rev().copied());
        }
    }

    fn add_interfaces(&mut self, interfaces: impl IntoIterator<Item = &'static Class>) {
        for interface in interfaces {
            if !self.members.interfaces.contains(&interface) {
                self.members.interfaces.push(interface);
            }
        }
    }

    /// Whether the class is or implements the builtin interface with this exact name.
    pub fn implements(&self, name: &str) -> bool {
        self.members.interfaces.iter().chain([&self.class]).any(|interface| interface.name == *name)
    }

    pub fn has_method(&self, lowercase_name: &str) -> bool {
        self.members.methods.contains_key(lowercase_name.as_bytes())
    }

    fn check_builtin_interface(&mut self, interface: &Class) -> Result {
        let (class, title) = (self.class, self.class.declaration.title());
        let is_abstract = class.modifiers.has(Modifiers::ABSTRACT);
        let extends_builtin =
            || class.lineage().any(|ancestor| ancestor.is(ClassFlags::INTERNAL) && ancestor.is_a(interface));
        match interface.name.as_bytes() {
            b"Throwable" if class.kind == ClassKind::Enum => {
                refuse!(self, "{title} {class} cannot implement interface Throwable")
            }
            b"Throwable" if !extends_builtin() => {
                refuse!(self, "{title} {class} cannot implement interface Throwable, extend Exception or Error instead")
            }
            b"DateTimeInterface" if !extends_builtin() => {
                refuse!(self, "DateTimeInterface can't be implemented by user classes")
            }
            b"Traversable" if !is_abstract && !self.implements("Iterator") && !self.implements("IteratorAggregate") => {
                let message = Str::message(format_args!(
                    "{title} {class} must implement interface Traversable as part of either Iterator or IteratorAggregate"
                ));
                self.fail_at(("Unknown".into(), 0), message)
            }
            b"Iterator" if self.implements("IteratorAggregate") => {
                refuse!(self, "Class {class} cannot implement both Iterator and IteratorAggregate at the same time")
            }
            b"UnitEnum" | b"BackedEnum" if class.kind != ClassKind::Enum => {
                refuse!(self, "Non-enum class {class} cannot implement interface {interface}")
            }
            b"BackedEnum" if class.declaration.backing_type.is_none() => {
                refuse!(self, "Non-backed enum {class} cannot implement interface {interface}")
            }
            b"Serializable" if !(is_abstract || self.has_method("__serialize") && self.has_method("__unserialize")) => {
                let message = Str::message(format_args!(
                    "{class} implements the Serializable interface, which is deprecated. Implement __serialize() and \
                     __unserialize() instead (or in addition, if support for old PHP versions is necessary)"
                ));
                self.raise_at(Level::DEPRECATED, self.place(), message)
            }
            _ => Ok(()),
        }
    }
}
