//! Finding the method that a call means.

use super::visibility::{ScopeName, visibility_name};
use crate::{Bytes, Callable, Class, ClassFlags, ClassKind, Function, Modifiers, Object, Result, Str, Value, Vm};

pub struct ResolvedMethod {
    pub callable: Callable,
    /// The same class, name and scope always give this function, so a site may remember it.
    pub cacheable: bool,
}

impl ResolvedMethod {
    fn once(callable: Callable) -> Result<ResolvedMethod> {
        Ok(ResolvedMethod { callable, cacheable: false })
    }
}

impl Class {
    /// An ancestor's code means its own private method, whatever its heirs declare.
    pub fn method_from(
        &'static self,
        lowercase_name: &[u8],
        scope: Option<&'static Class>,
    ) -> Option<&'static Function> {
        let method = self.method(lowercase_name)?;
        let ancestor = scope.filter(|&scope| method.scope != Some(scope) && self.is_a(scope));
        let own = ancestor.and_then(|scope| scope.method(lowercase_name));
        own.filter(|own| own.scope == scope && own.modifiers.has(Modifiers::PRIVATE)).or(Some(method))
    }

    /// The call that `__call` or `__callStatic` gets for `Class::name(..)`, in code with that `$this`.
    pub(super) fn overloaded_static_call(&'static self, name: &Str, this: Option<&Object>) -> Option<Callable> {
        let magic = &self.members().magic;
        let context = match this.filter(|this| magic.call.is_some() && this.class().is_a(self)) {
            Some(this) => Value::from(this),
            None => magic.call_static.and(Some(self))?.into(),
        };
        Some(Callable { callee: name.into(), context })
    }
}

impl Vm {
    /// `$object->name(..)`, with `__call`, a closure's `__invoke`, and PHP's errors.
    pub fn resolve_method(
        &mut self,
        object: &Object,
        name: &Str,
        scope: Option<&'static Class>,
    ) -> Result<ResolvedMethod> {
        let class = object.class();
        // A name that is computed comes here at every call. Mostly no private or hidden method can stand in its way.
        if scope.is_none_or(|scope| !scope.is(ClassFlags::INTERNAL))
            && !class.is(ClassFlags::CLOSURE)
            && let Some(method) = self.recall_method(class, name)
            && (method.scope == scope
                || method.is_visible_from(scope) && scope.is_none_or(|scope| scope == class || !class.is_a(scope)))
        {
            return Ok(ResolvedMethod { callable: Callable::method(method, object), cacheable: true });
        }
        let lowercase = name.lowercase();
        if class.is(ClassFlags::CLOSURE) && lowercase == *"__invoke" {
            return ResolvedMethod::once(Callable::closure(object));
        }
        if scope.is_some_and(|scope| scope.is(ClassFlags::INTERNAL))
            && let Some(method) = class.hidden_method(&lowercase)
        {
            return Ok(ResolvedMethod { callable: Callable::method(method, object), cacheable: true });
        }
        match class.method_from(&lowercase, scope) {
            Some(method) if method.is_visible_from(scope) => {
                Ok(ResolvedMethod { callable: Callable::method(method, object), cacheable: true })
            }
            _ if class.members().magic.call.is_some() => {
                ResolvedMethod::once(Callable { callee: name.into(), context: object.into() })
            }
            Some(method) => self.deny_method(method, name, scope),
            None => throw!(self, Error, "Call to undefined method {class}::{name}()"),
        }
    }

    /// `Class::name(..)` from code with that scope and `$this`. The context is `$this` for a method that is not
    /// static, or else the class.
    pub fn resolve_static_method(
        &mut self,
        class: &'static Class,
        name: &Str,
        scope: Option<&'static Class>,
        this: Option<&Object>,
    ) -> Result<ResolvedMethod> {
        let lowercase = name.lowercase();
        let found = class.method(&lowercase);
        let is_constructor = lowercase == *"__construct";
        let Some(method) = found.filter(|method| method.is_visible_from(scope)) else {
            if !is_constructor && let Some(mut callable) = class.overloaded_static_call(name, this) {
                // `self::` and `parent::` pass on a `static` that may have another `__callStatic`.
                if callable.context.as_class().is_some() && scope.is_some_and(|scope| scope.is_a(class)) {
                    callable.callee = self.trampoline(name, &callable.context).into();
                }
                self.deprecate_trait_call(class, name)?;
                return ResolvedMethod::once(callable);
            }
            return match found {
                Some(_) if is_constructor && this.is_some() => {
                    throw!(self, Error, "Cannot call private {class}::__construct()")
                }
                Some(method) => self.deny_method(method, name, scope),
                None if is_constructor => throw!(self, Error, "Cannot call constructor"),
                None => throw!(self, Error, "Call to undefined method {class}::{name}()"),
            };
        };
        if method.modifiers.has(Modifiers::ABSTRACT) {
            return throw!(self, Error, "Cannot call abstract method {}()", method.qualified_name());
        }
        self.deprecate_trait_call(class, &method.name)?;
        let callable = match this.filter(|this| this.class().is_a(class)) {
            _ if method.is_static() => Callable::static_method(method, class),
            Some(this) => Callable::method(method, this),
            None => {
                return throw!(
                    self,
                    Error,
                    "Non-static method {}() cannot be called statically",
                    method.qualified_name()
                );
            }
        };
        Ok(ResolvedMethod { callable, cacheable: class.kind != ClassKind::Trait })
    }

    fn deprecate_trait_call(&mut self, class: &Class, name: &Str) -> Result {
        if class.kind != ClassKind::Trait {
            return Ok(());
        }
        deprecated!(
            self,
            "Calling static trait method {class}::{name} is deprecated, it should only be called on a class using the trait"
        )
    }

    pub(super) fn deny_method<T>(
        &mut self,
        method: &Function,
        name: &[u8],
        scope: Option<&'static Class>,
    ) -> Result<T> {
        let visibility = visibility_name(method.modifiers);
        let class = Bytes(method.scope.map_or(&[], Class::display_name));
        throw!(self, Error, "Call to {visibility} method {class}::{}() from {}", Bytes(name), ScopeName(scope))
    }
}
