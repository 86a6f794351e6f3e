//! Inheriting class constants.

use std::cell::OnceCell;

use super::ClassConstant;
use super::link::{Linker, refuse, required_visibility};
use super::variance::Obligation;
use crate::heap::lasting;
use crate::{Class, Modifiers, Result};

impl Linker<'_> {
    pub fn add_own_constants(&mut self) {
        for (name, declared) in &self.class.declaration.constants {
            let constant = ClassConstant {
                name: name.clone(),
                class: self.class,
                modifiers: declared.modifiers,
                declared_type: declared.declared_type.clone(),
                initializer: declared.initializer.clone(),
                is_case: declared.is_case,
                value: OnceCell::new(),
                attributes: declared.attributes.clone(),
                doc_comment: declared.doc_comment.clone(),
            };
            self.members.constants.insert(name.clone(), lasting(constant));
        }
    }

    /// From a parent or an interface.
    pub fn inherit_constants(&mut self, ancestor: &'static Class) -> Result {
        for (name, &inherited) in &ancestor.members().constants {
            if inherited.modifiers.has(Modifiers::PRIVATE) {
                continue;
            }
            let constant = *self.members.constants.entry(name.clone()).or_insert(inherited);
            if constant.class != inherited.class {
                self.check_constant_override(constant, inherited)?;
            }
        }
        Ok(())
    }

    fn check_constant_override(
        &mut self,
        constant: &'static ClassConstant,
        inherited: &'static ClassConstant,
    ) -> Result {
        let (class, name, owner, ancestor) = (self.class, &constant.name, constant.class, inherited.class);
        if inherited.modifiers.has(Modifiers::FINAL) {
            return refuse!(self, "{owner}::{name} cannot override final constant {ancestor}::{name}");
        }
        if owner != class {
            let title = class.declaration.title();
            return refuse!(
                self,
                "{title} {class} inherits both {owner}::{name} and {ancestor}::{name}, which is ambiguous"
            );
        }
        if constant.modifiers.restriction() > inherited.modifiers.restriction() {
            let required = required_visibility(inherited.modifiers, ancestor, &ancestor.declaration.noun());
            return refuse!(self, "Access level to {class}::{name} must be {required}");
        }
        self.require(Obligation::Constant { constant, inherited })
    }
}
