//! Resolving what is about to be called.

use super::{A, B, C, Dest, Field, Step, kind};
use crate::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, ClassSource};
use crate::interp::Ip;
use crate::{Callable, Function, Modifiers, Object, Passing, Result, Str, Value, closure_slot};

/// The function in a prepared callee slot, unless it is a magic method or a constructor that there is none of.
pub(super) fn function_of(callee: Value) -> Option<&'static Function> {
    Callable { callee, context: Value::UNDEFINED }.target()
}

impl Step<'_> {
    #[inline(never)]
    pub(super) fn prepare(&mut self, resolve: impl FnOnce(&mut Self) -> Result<Callable>) -> Result<Ip> {
        let Callable { callee, context } = resolve(self)?;
        self.frame.put(self.ip.slot(Dest), callee);
        self.frame.put(self.ip.slot(Dest) + 1, context);
        Ok(self.ip.next())
    }

    pub(super) fn resolve_function(&mut self) -> Result<Callable> {
        let ip = self.ip;
        let mut names = [A, B].into_iter().filter_map(|field| ip.constant(field)?.as_string());
        let caller = self.function();
        let find = |name| self.vm.twin_helper(caller, name).or_else(|| self.vm.find_function(name));
        match ip.remembered().as_function().or_else(|| names.find_map(find)) {
            Some(function) => {
                if ip.remembered().is_undefined() {
                    self.vm.note_call_site(ip);
                }
                ip.remember(function.into());
                Ok(Callable::function(function))
            }
            None => self.read_string(A).and_then(|name| throw!(self.vm, Error, "Call to undefined function {name}()")),
        }
    }

    pub(super) fn resolve_value(&mut self) -> Result<Callable> {
        let value = self.read(A)?;
        let Some(builtin) = self.replaced_builtin() else { return self.vm.resolve_callee(&value) };
        self.vm.resolve_callback(&value)?.or_else(|reason| {
            throw!(self.vm, TypeError, "{builtin}(): Argument #1 ($callback) must be a valid callback, {reason}")
        })
    }

    /// The builtin that this op stands in for, whose rules and messages it keeps.
    pub(super) fn replaced_builtin(&self) -> Option<&'static str> {
        let (sites, index) = (&self.code().callback_ops, self.function().index_of(self.ip));
        sites.binary_search_by_key(&index, |site| site.0).ok().map(|found| sites[found].1)
    }

    fn method_name(&mut self) -> Result<Str> {
        self.read(B)?.into_string().map_or_else(|| throw!(self.vm, Error, "Method name must be a string"), Ok)
    }

    pub(super) fn resolve_method(&mut self) -> Result<Callable> {
        let (receiver, name) = (self.read(A)?, self.method_name()?);
        let Some(object) = receiver.as_object() else {
            return throw!(self.vm, Error, "Call to a member function {name}() on {}", receiver.value_name());
        };
        let resolved = self.vm.resolve_method(object, &name, self.function().scope)?;
        if let Some(function) = resolved.callable.callee.as_function()
            && (resolved.cacheable && !function.is_static() && self.ip.kind(B) == kind::CONSTANT)
        {
            self.vm.machine.learn(self.ip, object.class(), function);
        }
        Ok(resolved.callable)
    }

    pub(super) fn resolve_static_method(&mut self, source: ClassSource) -> Result<Callable> {
        let (class, this) = (self.site_class(source)?, self.frame.this());
        let known = self.vm.machine.recall::<&Function>(self.ip, class);
        let mut callable = match (known, &this) {
            (Some(function), _) if function.is_static() => Callable::static_method(function, class),
            (Some(function), Some(this)) if this.class().is_a(class) => Callable::method(function, this),
            _ => {
                let name = self.method_name()?;
                let resolved = self.vm.resolve_static_method(class, &name, self.function().scope, this.as_ref())?;
                if let Some(function) = resolved.callable.callee.as_function()
                    && (resolved.cacheable && self.ip.kind(B) == kind::CONSTANT)
                {
                    self.vm.machine.learn(self.ip, class, function);
                }
                resolved.callable
            }
        };
        if let (ClassSource::SelfClass | ClassSource::Parent, Some(_)) = (source, callable.context.as_class()) {
            callable.context = self.frame.static_class().unwrap_or(class).into();
        }
        Ok(callable)
    }

    pub(super) fn this(&mut self) -> Result<Object> {
        self.frame.this().map_or_else(|| throw!(self.vm, Error, "Using $this when not in object context"), Ok)
    }

    pub(super) fn resolve_parent_hook(&mut self, is_set: bool) -> Result<Callable> {
        self.class(ClassSource::Parent, A)?;
        let (scope, name, this) = (self.class(ClassSource::SelfClass, A)?, self.read_string(A)?, self.this()?);
        self.vm.resolve_parent_hook(scope, &name, is_set, &this)
    }

    /// The site learns that it may call the class's constructor.
    #[inline(never)]
    pub(super) fn new_object(&mut self, source: ClassSource) -> Result<Ip> {
        let class = self.site_class(source)?;
        let (object, constructor) = match (self.vm.machine.recall::<bool>(self.ip, class), class.plain_defaults()) {
            (Some(_), Some(defaults)) => (Object::new(class, defaults), class.members().magic.constructor),
            _ => {
                let object = self.vm.instantiate(class)?;
                let constructor = self.vm.constructor(class, self.function().scope);
                let constructor =
                    constructor.inspect_err(|_| object.set_flag(crate::value::ObjectFlags::DESTRUCTIBLE, false))?;
                self.vm.machine.learn(self.ip, class, true);
                (object, constructor)
            }
        };
        let frame = self.frame.inner(self.ip.slot(Dest) + 1);
        frame.put(CALLEE_SLOT, constructor);
        frame.put(CONTEXT_SLOT, constructor.map(|_| &object));
        self.frame.put(self.ip.slot(Dest), object);
        Ok(self.ip.next())
    }

    pub(super) fn prepared_function(&self, field: Field) -> Option<&'static Function> {
        function_of(self.raw(field))
    }

    pub(super) fn wants_reference(&self, callee: Field, which: Field) -> bool {
        self.prepared_function(callee).is_some_and(|function| function.passing_of(&self.raw(which)) != Passing::Value)
    }

    pub(super) fn pass_variable(&mut self) -> Result<Value> {
        match self.ip.slot(A) {
            _ if !self.wants_reference(B, C) => self.read(A),
            CONTEXT_SLOT => Ok(self.raw(A).make_reference().into()),
            slot => Ok(self.frame.modify(slot, Value::make_reference).into()),
        }
    }

    pub(super) fn take_callable(&self) -> Callable {
        let frame = self.frame.inner(self.ip.slot(A));
        Callable { callee: frame.take(CALLEE_SLOT), context: frame.take(CONTEXT_SLOT) }
    }

    pub(super) fn make_callable(&mut self) -> Result<Object> {
        self.vm.callable_to_closure(self.take_callable())
    }

    pub(super) fn make_closure(&mut self) -> Result<Object> {
        let site = &self.code().closures[self.ip.number() as usize];
        let function = self.ip.remembered().as_function().unwrap_or_else(|| {
            let function = self.vm.function_in_scope(site.prototype, self.function().scope);
            self.ip.remember(function.into());
            function
        });
        let context = match self.frame.this() {
            Some(this) if !function.modifiers.has(Modifiers::STATIC) => this.into(),
            _ => self.frame.static_class().map_or(Value::UNDEFINED, Value::from),
        };
        const { assert!(closure_slot::FUNCTION == 0 && closure_slot::CONTEXT == 1) };
        let mut slots = smallvec::SmallVec::<[Value; 8]>::new();
        slots.push(function.into());
        slots.push(context);
        for (capture, &slot) in site.prototype.captures.iter().zip(&site.captured) {
            let value = if capture.by_reference {
                self.frame.modify(slot, Value::make_reference).into()
            } else {
                self.frame.get(slot).into_dereferenced()
            };
            if value.is_undefined() && !capture.implicit {
                self.warn_undefined(slot)?;
            }
            slots.push(if capture.implicit { value } else { value.or_null() });
        }
        (0..function.code().map_or(0, |code| code.static_names.len())).for_each(|_| slots.push(Value::UNDEFINED));
        let class = self.vm.machine.closure_class.unwrap_or_else(|| self.vm.builtin_class("Closure"));
        Ok(Object::new(self.vm.machine.closure_class.insert(class), &slots))
    }
}
