//! Class constants and enum cases, which are evaluated on first use.

use super::visibility::{is_visible, visibility_name};
use crate::class::ClassConstant;
use crate::{Class, ClassFlags, ClassKind, Initializer, Level, Object, Result, Str, Tag, Value, Vm};

/// The slots of an enum case.
pub mod case_slot {
    pub const NAME: usize = 0;
    /// Only in a backed enum.
    pub const VALUE: usize = 1;
}

/// The constants whose value or deprecation message is being worked out.
#[derive(Default)]
struct InProgress {
    values: Vec<*const ClassConstant>,
    messages: Vec<*const ClassConstant>,
}

impl ClassConstant {
    pub fn is_deprecated(&self) -> bool {
        crate::Attribute::is_among(&self.attributes, "Deprecated")
    }

    pub fn is_visible_from(&self, scope: Option<&Class>) -> bool {
        is_visible(self.modifiers, self.class, self.class, scope)
    }
}

impl Vm {
    /// The value, and whether a site may remember it (not if it is deprecated).
    pub fn class_constant(
        &mut self,
        class: &'static Class,
        name: &Str,
        scope: Option<&'static Class>,
    ) -> Result<(Value, bool)> {
        let Some(&constant) = class.members().constants.get(name) else {
            return throw!(self, Error, "Undefined constant {class}::{name}");
        };
        if !constant.is_visible_from(scope) {
            return throw!(
                self,
                Error,
                "Cannot access {} constant {class}::{name}",
                visibility_name(constant.modifiers)
            );
        }
        if class.kind == ClassKind::Trait {
            return throw!(self, Error, "Cannot access trait constant {class}::{name} directly");
        }
        if constant.is_deprecated() {
            self.report_deprecated_constant(constant)?;
        }
        // All the cases of a backed enum are made at once, which shows in their ids.
        if class.declaration.backing_type.is_some() && self.state::<InProgress>().values.is_empty() {
            self.cases_by_value(class)?;
        }
        if let Some(value) = constant.value.get() {
            return Ok((value.clone(), !constant.is_deprecated()));
        }
        // PHP notices a loop only among the constants that other constants ask for.
        let in_progress = &self.state::<InProgress>().values;
        if in_progress.iter().skip(1).any(|&other| std::ptr::eq(other, constant)) {
            let class = if scope == Some(class) { "self".into() } else { Str::new(class.display_name()) };
            return throw!(self, Error, "Cannot declare self-referencing constant {class}::{name}");
        }
        Ok((self.constant_value(constant)?, !constant.is_deprecated()))
    }

    fn report_deprecated_constant(&mut self, constant: &'static ClassConstant) -> Result {
        let ClassConstant { class, name, attributes, .. } = constant;
        if self.state::<InProgress>().messages.contains(&std::ptr::from_ref(constant)) {
            return Ok(());
        }
        self.state::<InProgress>().messages.push(constant);
        let details = self.attribute_details(attributes, "Deprecated", Some(class));
        self.state::<InProgress>().messages.pop();
        let level = if class.is(ClassFlags::INTERNAL) { Level::DEPRECATED } else { Level::USER_DEPRECATED };
        let kind = if constant.is_case { "Enum case" } else { "Constant" };
        self.raise(level, Str::message(format_args!("{kind} {class}::{name} is deprecated{}", details?)))
    }

    /// With no regard for visibility or deprecation.
    pub fn constant_value(&mut self, constant: &'static ClassConstant) -> Result<Value> {
        if let Some(value) = constant.value.get() {
            return Ok(value.clone());
        }
        self.unless_speculating()?;
        self.state::<InProgress>().values.push(constant);
        let value = constant.initializer.as_ref().map(|initializer| self.evaluate(initializer, Some(constant.class)));
        self.state::<InProgress>().values.pop();
        let value = value.transpose()?;
        let value = if constant.is_case {
            let slots: Vec<Value> = std::iter::once((&constant.name).into()).chain(value).collect();
            Object::new(constant.class, &slots).into()
        } else {
            self.check_constant(constant, value.unwrap_or_default())?
        };
        Ok(constant.value.get_or_init(|| value).clone())
    }

    fn check_constant(&mut self, constant: &ClassConstant, value: Value) -> Result<Value> {
        let ClassConstant { class, name, declared_type: Some(declared), .. } = constant else { return Ok(value) };
        let is_static = declared.flags.contains(crate::types::TypeFlags::STATIC)
            && value.as_object().is_some_and(|object| object.class().is_a(class));
        if is_static || declared.accepts(self, &value, Some(class))? {
            return Ok(value);
        }
        match value.as_int().filter(|_| declared.tags.has(Tag::Float)) {
            Some(int) => Ok((int as f64).into()),
            None => throw!(
                self,
                TypeError,
                "Cannot assign {} to class constant {class}::{name} of type {declared}",
                value.type_name()
            ),
        }
    }

    /// PHP does this before it first makes an object or touches a static property, so their errors show then.
    pub fn evaluate_constants(&mut self, class: &'static Class) -> Result {
        if class.is(ClassFlags::INTERNAL) {
            return Ok(());
        }
        if let Some(parent) = class.parent {
            self.evaluate_constants(parent)?;
        }
        let mut constants = class.members().constants.values();
        constants.try_for_each(|&constant| match constant.initializer {
            Some(Initializer::Value(_)) if !constant.is_case => Ok(()),
            _ => self.constant_value(constant).map(drop),
        })
    }
}
