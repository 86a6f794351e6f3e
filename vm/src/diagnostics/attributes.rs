//! What `#[Deprecated]` and `#[NoDiscard]` have to say.

use crate::{Attribute, Class, Function, FunctionFlags, Level, Result, Str, Vm};

impl Vm {
    pub fn report_deprecated_function(&mut self, function: &'static Function) -> Result {
        let details = self.attribute_details(&function.prototype.attributes, "Deprecated", function.scope)?;
        let level = if function.is(FunctionFlags::INTERNAL) { Level::DEPRECATED } else { Level::USER_DEPRECATED };
        let kind = if function.scope.is_some() { "Method" } else { "Function" };
        self.raise(level, Str::message(format_args!("{kind} {}() is deprecated{details}", function.qualified_name())))
    }

    pub fn report_discarded_result(&mut self, function: &'static Function) -> Result {
        let details = self.attribute_details(&function.prototype.attributes, "NoDiscard", function.scope)?;
        let level = if function.is(FunctionFlags::INTERNAL) { Level::WARNING } else { Level::USER_WARNING };
        let kind = if function.scope.is_some() { "method" } else { "function" };
        let message = Str::message(format_args!(
            "The return value of {kind} {}() should either be used or intentionally ignored by casting it as \
             (void){details}",
            function.qualified_name()
        ));
        self.raise(level, message)
    }

    /// " since VERSION, MESSAGE", or as much of it as the attribute of that name gives.
    pub fn attribute_details(
        &mut self,
        attributes: &[Attribute],
        name: &str,
        scope: Option<&'static Class>,
    ) -> Result<Str> {
        self.unless_speculating()?;
        let attribute = attributes.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name.as_bytes()));
        let arguments = attribute.map_or(&[][..], |attribute| &attribute.arguments);
        let mut details = Str::default();
        for (position, parameter, lead) in [(1, "since", " since "), (0, "message", ", ")] {
            let named = arguments.iter().find(|(name, _)| name.as_ref().is_some_and(|name| name == parameter));
            if let Some((_, argument)) = named.or(arguments.get(position).filter(|(name, _)| name.is_none())) {
                let value = self.evaluate(argument, scope)?;
                let text = self.to_string(&value)?;
                if !text.is_empty() {
                    details = Str::concatenate(&[&details, lead.as_bytes(), &text]);
                }
            }
        }
        Ok(details)
    }
}
