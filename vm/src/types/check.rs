//! Checking arguments, results and properties against their types.

use super::{Type, TypeFlags, TypeName};
use crate::{Class, ClassFlags, Function, FunctionFlags, Property, Result, Tag, Value, View, Vm};

impl TypeName {
    /// For `self` and `parent`, the class that the name means in a scope.
    pub(super) fn relative_to(&self, scope: Option<&'static Class>) -> Option<Option<&'static Class>> {
        if self.name.eq_ignore_ascii_case(b"self") {
            Some(scope)
        } else {
            self.name.eq_ignore_ascii_case(b"parent").then(|| scope?.parent)
        }
    }

    /// Nothing is autoloaded: a class that is not loaded has no objects.
    #[inline]
    fn resolve(&self, vm: &mut Vm, scope: Option<&'static Class>) -> Option<&'static Class> {
        self.class.get().or_else(|| {
            self.relative_to(scope).unwrap_or_else(|| {
                self.class.set(vm.recall_class(&self.name));
                self.class.get()
            })
        })
    }
}

impl Type {
    /// Whether every object of `class` is of the type in any call, so that a site may remember it.
    pub fn always_accepts(&self, vm: &mut Vm, class: &'static Class, scope: Option<&'static Class>) -> bool {
        let mut is_instance = |name: &TypeName| name.resolve(vm, scope).is_some_and(|required| class.is_a(required));
        self.tags.has(Tag::Object)
            || self.classes.iter().any(|intersection| intersection.iter().all(&mut is_instance))
            || (self.flags.contains(TypeFlags::ITERABLE) && class.is(ClassFlags::TRAVERSABLE))
            || (self.flags.contains(TypeFlags::CALLABLE)
                && (class.is(ClassFlags::CLOSURE) || class.members().magic.invoke.is_some()))
    }

    /// The class whose instances are just the objects that are of the type, if it is loaded.
    pub fn only_class(&self, vm: &mut Vm, scope: Option<&'static Class>) -> Option<&'static Class> {
        let admits_others = self.flags.intersects(TypeFlags::ITERABLE | TypeFlags::CALLABLE | TypeFlags::STATIC);
        match self.classes.as_slice() {
            [names] if names.len() == 1 && !admits_others => names[0].resolve(vm, scope),
            _ => None,
        }
    }

    pub fn allows_array(&self) -> bool {
        self.tags.has(Tag::Array) || self.flags.contains(TypeFlags::ITERABLE)
    }

    /// Whether a value is of the type as it is. `static` and `callable` are judged from the innermost frame.
    pub fn accepts(&self, vm: &mut Vm, value: &Value, scope: Option<&'static Class>) -> Result<bool> {
        if self.tags.has(value.tag()) {
            return Ok(true);
        }
        Ok(match value.view() {
            View::Bool(bool) => self.flags.contains(if bool { TypeFlags::TRUE } else { TypeFlags::FALSE }),
            View::Object(object) if self.always_accepts(vm, object.class(), scope) => true,
            View::Object(object) if self.flags.contains(TypeFlags::STATIC) => {
                vm.unless_speculating()?;
                vm.static_class().is_some_and(|class| object.class().is_a(class))
            }
            View::Array(_) if self.allows_array() => true,
            View::Array(_) | View::String(_) if self.flags.contains(TypeFlags::CALLABLE) => {
                vm.unless_speculating()?;
                vm.resolve_callback(value)?.is_ok()
            }
            _ => false,
        })
    }
}

impl Vm {
    /// Coerces an argument of the innermost frame, which is that of `function`, or throws the `TypeError`. A reference
    /// is coerced in place and returned.
    pub fn check_argument(&mut self, function: &'static Function, position: usize, value: Value) -> Result<Value> {
        let Some(parameter) = function.prototype.parameter_for(position) else { return Ok(value) };
        let Some(declared) = &parameter.declared_type else { return Ok(value) };
        let given = value.dereferenced();
        if declared.accepts(self, &given, function.scope)? {
            return Ok(value);
        }
        // Only the frames know whether the caller is strict, which makes no difference to widening.
        let is_widening = given.tag() == Tag::Int && declared.tags.has(Tag::Float);
        let strict = is_widening || self.unless_speculating().map(|()| self.caller_is_strict())?;
        if let Some(coerced) = self.coerce_in_place(declared, &value, strict)? {
            return Ok(coerced);
        }
        self.unless_speculating()?;

        let (callee, expected) = (function.qualified_name(), declared.resolved(function.scope, None));
        let name = if parameter.variadic { String::new() } else { format!(" (${})", parameter.name) };
        let argument = format!("#{}{name}", position + 1);
        let mut call_site = String::new();
        if !function.is(FunctionFlags::INTERNAL) {
            if let Some(caller) = self.frames().nth(1).filter(|frame| !frame.function().is(FunctionFlags::INTERNAL)) {
                call_site = format!(", called in {} on line {}", caller.function().prototype.file, caller.line());
            }
        } else if declared.flags.contains(TypeFlags::CALLABLE)
            && let Err(reason) = self.resolve_callback(&given)?
        {
            let or_null = if declared.tags.has(Tag::Null) { " or null" } else { "" };
            return throw!(
                self,
                TypeError,
                "{callee}(): Argument {argument} must be a valid callback{or_null}, {reason}"
            );
        } else if given.is_null()
            && !strict
            && let Some(stand_in) = self.coerce_scalar(&Value::FALSE, declared.tags, false)?
        {
            deprecated!(self, "{callee}(): Passing null to parameter {argument} of type {expected} is deprecated")?;
            return Ok(stand_in);
        }
        // PHP cuts the whole name, method and all, at the null byte in an anonymous class's.
        let anonymous = function.scope.filter(|class| class.is(ClassFlags::ANONYMOUS));
        let (callee, given) = (anonymous.map_or(callee, |class| class.display_name().into()), given.value_name());
        throw!(self, TypeError, "{callee}(): Argument {argument} must be of type {expected}, {given} given{call_site}")
    }

    /// Likewise for the result; undefined stands for "none returned".
    pub fn check_return(&mut self, function: &'static Function, value: Value) -> Result<Value> {
        let Some(declared) = &function.prototype.return_type else { return Ok(value) };
        if declared.flags.contains(TypeFlags::VOID) {
            return Ok(value.or_null());
        }
        if !value.is_undefined() && declared.accepts(self, &value.dereferenced(), function.scope)? {
            return Ok(value);
        }
        if let Some(coerced) = self.coerce_in_place(declared, &value, function.is(FunctionFlags::STRICT_TYPES))? {
            return Ok(coerced);
        }
        self.unless_speculating()?;

        let callee = function.qualified_name();
        if declared.flags.contains(TypeFlags::NEVER) {
            let kind = if function.scope.is_some() { "method" } else { "function" };
            return throw!(self, TypeError, "{callee}(): never-returning {kind} must not implicitly return");
        }
        let expected = declared.resolved(function.scope, self.static_class());
        let given = if value.is_undefined() { "none".into() } else { value.value_name() };
        throw!(self, TypeError, "{callee}(): Return value must be of type {expected}, {given} returned")
    }

    /// Likewise for a value on its way into a property.
    pub fn check_property(&mut self, property: &'static Property, value: Value, strict: bool) -> Result<Value> {
        let Some(declared) = &property.declared_type else { return Ok(value) };
        if declared.accepts(self, &value.dereferenced(), Some(property.class))? {
            return Ok(value);
        }
        match self.coerce_in_place(declared, &value, strict)? {
            Some(coerced) => Ok(coerced),
            None => throw!(self, TypeError, "Cannot assign {} to {}", value.value_name(), property.describe()),
        }
    }

    /// A reference that a typed property holds must keep its value.
    fn coerce_in_place(&mut self, declared: &Type, value: &Value, strict: bool) -> Result<Option<Value>> {
        let Some(reference) = value.as_reference() else { return self.coerce_scalar(value, declared.tags, strict) };
        if reference.is_constrained() {
            return Ok(None);
        }
        Ok(self.coerce_scalar(&reference.get(), declared.tags, strict)?.map(|coerced| {
            reference.replace(coerced);
            value.clone()
        }))
    }
}

impl Property {
    /// "property A::$b of type int", for a typed one.
    pub fn describe(&self) -> String {
        let declared = self.declared_type.as_ref().map(Type::to_string).unwrap_or_default();
        format!("property {}::${} of type {declared}", self.class, self.name)
    }
}
