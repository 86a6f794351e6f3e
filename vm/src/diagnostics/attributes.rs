//! What `#[Deprecated]` and `#[NoDiscard]` have to say.

use crate::{
    Accessor, Array, Attribute, Callable, Class, Fetch, Function, FunctionFlags, KeyRef, Level, Result, Str, Vm,
};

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
        let Some(attribute) = Attribute::find(attributes, name).filter(|attribute| !attribute.arguments.is_empty())
        else {
            return Ok(Str::default());
        };
        let mut arguments = Array::new();
        for (position, (name, argument)) in attribute.arguments.iter().enumerate() {
            let key = name.as_ref().map_or(KeyRef::Int(position as i64), KeyRef::String);
            arguments.insert(key, self.evaluate(argument, scope)?);
        }
        // The attribute's own constructor checks them.
        let class = self.builtin_class(name);
        let instance = self.instantiate(class)?;
        if let Some(constructor) = class.members().magic.constructor {
            self.call_with_array(&Callable::method(constructor, &instance), &arguments)?;
        }
        let mut details = Str::default();
        for (property, lead) in [("since", " since "), ("message", ", ")] {
            let value = self.read_property(&instance, &property.into(), Accessor::default(), Fetch::Quiet)?;
            if let Some(text) = value.as_string().filter(|text| !text.is_empty()) {
                details = Str::concatenate(&[&details, lead.as_bytes(), text]);
            }
        }
        Ok(details)
    }
}
