//! References that typed properties hold, whose value must suit all of them at once.

use crate::{Property, Reference, Result, Value, Vm};

impl Vm {
    /// Stores through a reference, honouring its constraints, and returns the value as stored.
    pub fn assign_reference(&mut self, reference: &Reference, value: Value, strict: bool) -> Result<Value> {
        let value = if reference.is_constrained() { self.check_constraints(reference, value, strict)? } else { value };
        reference.replace(value.clone());
        Ok(value)
    }

    /// Checks and coerces the value of a reference that a typed property is about to hold, and adds the constraint.
    pub fn constrain_reference(&mut self, reference: &Reference, property: &'static Property, strict: bool) -> Result {
        if property.declared_type.is_none() {
            return Ok(());
        }
        let value = reference.get();
        if let Some(holder) = reference.constraints().first()
            && self.convert_for(property, &value, strict)?.is_some_and(|converted| converted.tag() != value.tag())
        {
            let (given, holder, property) = (value.type_name(), holder.describe(), property.describe());
            return throw!(
                self,
                TypeError,
                "Reference with value of type {given} held by {holder} is not compatible with {property}"
            );
        }
        self.check_property(property, reference.into(), strict)?;
        reference.add_constraint(property);
        Ok(())
    }

    fn check_constraints(&mut self, reference: &Reference, value: Value, strict: bool) -> Result<Value> {
        let mut agreed: Option<(&Property, Value)> = None;
        for property in reference.constraints() {
            let Some(converted) = self.convert_for(property, &value, strict)? else {
                let (given, holder) = (value.value_name(), property.describe());
                return throw!(self, TypeError, "Cannot assign {given} to reference held by {holder}");
            };
            let (first, expected) = agreed.get_or_insert_with(|| (property, converted.clone()));
            if expected.tag() != converted.tag() {
                let (given, first, second) = (value.value_name(), first.describe(), property.describe());
                return throw!(
                    self,
                    TypeError,
                    "Cannot assign {given} to reference held by {first} and {second}, \
                     as this would result in an inconsistent type conversion"
                );
            }
        }
        Ok(agreed.map_or(value, |(_, converted)| converted))
    }

    /// The value as the property would store it, unless it would refuse it.
    fn convert_for(&mut self, property: &'static Property, value: &Value, strict: bool) -> Result<Option<Value>> {
        match &property.declared_type {
            Some(declared) if !declared.accepts(self, value, Some(property.class))? => {
                self.coerce_scalar(value, declared.tags, strict)
            }
            _ => Ok(Some(value.clone())),
        }
    }
}
