//! Naming classes, and reading their members.

use super::{A, B, Field, Step, kind};
use crate::bytecode::ClassSource;
use crate::interp::Ip;
use crate::interp::site_cache::PlainSlot;
use crate::{Class, Declaration, Fetch, Object, PlainAccess, Probe, Property, Result, Str, Value, View};

impl Ip {
    /// Whether the site always means the same class.
    pub(in crate::interp) fn has_fixed_class(self, source: ClassSource, field: Field) -> bool {
        match source {
            ClassSource::Operand => self.kind(field) == kind::CONSTANT,
            ClassSource::SelfClass | ClassSource::Parent => true,
            ClassSource::Static => false,
        }
    }
}

impl Step<'_> {
    /// The class in `a`, for a site that learns about it.
    #[inline]
    pub(super) fn site_class(&mut self, source: ClassSource) -> Result<&'static Class> {
        match self.ip.first_class() {
            Some(class) if self.ip.has_fixed_class(source, A) => Ok(class),
            _ => self.class(source, A),
        }
    }

    pub(super) fn class(&mut self, source: ClassSource, field: Field) -> Result<&'static Class> {
        let (class, word) = match source {
            ClassSource::Operand => return self.read(field).and_then(|value| self.class_of(&value)),
            ClassSource::SelfClass => (self.function().scope, "self"),
            ClassSource::Parent => (self.function().scope, "parent"),
            ClassSource::Static => (self.frame.static_class(), "static"),
        };
        let verb = if let crate::bytecode::Opcode::ClassName(_) = self.ip.opcode { "use" } else { "access" };
        match class {
            None if verb == "use" && !self.function().is(crate::FunctionFlags::INITIALIZER) => {
                throw!(self.vm, Error, "Cannot use \"{word}\" in the global scope")
            }
            None => throw!(self.vm, Error, "Cannot {verb} \"{word}\" when no class scope is active"),
            Some(class) if source != ClassSource::Parent => Ok(class),
            Some(Class { parent: Some(parent), .. }) => Ok(parent),
            Some(_) => throw!(self.vm, Error, "Cannot {verb} \"parent\" when current class scope has no parent"),
        }
    }

    pub(super) fn class_of(&mut self, value: &Value) -> Result<&'static Class> {
        match (value.view(), value.as_class()) {
            (_, Some(class)) => Ok(class),
            (View::Object(object), _) => Ok(object.class()),
            (View::String(name), _) => match relative_class(name) {
                Some(source) => self.class(source, A),
                None => self.vm.recall_class(name).map_or_else(|| self.vm.require_class(name), Ok),
            },
            _ => throw!(self.vm, Error, "Class name must be a valid object or a string"),
        }
    }

    pub(super) fn class_name(&mut self, source: ClassSource) -> Result<Str> {
        if source != ClassSource::Operand {
            return Ok(self.class(source, A)?.name.clone());
        } else if !self.has(A) {
            return Ok(self.function().scope.map(|scope| scope.name.clone()).unwrap_or_default());
        }
        let value = self.read(A)?;
        match value.as_object() {
            Some(object) => Ok(object.class().name.clone()),
            None => throw!(self.vm, TypeError, "Cannot use \"::class\" on {}", value.value_name()),
        }
    }

    pub(super) fn is_instance(&mut self, source: ClassSource) -> Result<bool> {
        let value = self.read(A)?;
        let is_fixed = self.ip.has_fixed_class(source, B);
        let own_class = value.as_object().map(Object::class);
        if let Some(known) = own_class.and_then(|class| self.vm.machine.recall(self.ip, class)) {
            return Ok(known);
        }
        let operand = self.read(B)?;
        let class = match operand.as_string() {
            _ if source != ClassSource::Operand => Some(self.class(source, B)?),
            Some(name) if relative_class(name).is_none() => own_class.and_then(|_| self.vm.recall_class(name)),
            _ => Some(self.class_of(&operand)?),
        };
        let Some(own_class) = own_class else { return Ok(false) };
        // A class that does not exist yet is no ancestor of one that does, unless it turns out to be an alias.
        let is_instance = class.is_some_and(|class| own_class.is_a(class));
        if is_fixed && class.is_some() {
            self.vm.machine.learn(self.ip, own_class, is_instance);
        }
        Ok(is_instance)
    }

    pub(super) fn class_constant(&mut self, source: ClassSource) -> Result<Value> {
        let class = self.site_class(source)?;
        if let Some(value) = self.vm.machine.recall::<&Value>(self.ip, class) {
            return Ok(value.clone());
        }
        let name = self.read(B)?;
        let Some(name) = name.as_string() else {
            return throw!(self.vm, Error, "Cannot use value of type {} as class constant name", name.type_name());
        };
        if name.eq_ignore_ascii_case(b"class") {
            return Ok(class.name.clone().into());
        }
        let (value, is_cacheable) = self.vm.class_constant(class, name, self.function().scope)?;
        let stored = class.members().constants.get(name).and_then(|constant| constant.value.get());
        if let Some(stored) = stored.filter(|_| is_cacheable && self.ip.kind(B) == kind::CONSTANT) {
            self.vm.machine.learn(self.ip, class, stored);
        }
        Ok(value)
    }

    /// The static property that the current instruction names in `field`.
    pub(super) fn static_property(
        &mut self,
        class: &'static Class,
        field: Field,
        access: PlainAccess,
        quiet: bool,
    ) -> Result<Option<&'static Property>> {
        if let Some(property) = self.vm.machine.recall(self.ip, class) {
            return Ok(Some(property));
        }
        let name = self.read_string(field)?;
        let property = self.vm.static_property(class, &name, self.accessor(), access, quiet)?;
        if let Some(property) =
            property.filter(|_| self.ip.kind(field) == kind::CONSTANT && class.kind != crate::ClassKind::Trait)
            && (matches!(self.ip.opcode, crate::bytecode::Opcode::ReadStatic(..))
                || property.is_settable_from(self.accessor().scope))
        {
            self.vm.machine.learn(self.ip, class, property);
        }
        Ok(property)
    }

    pub(super) fn read_static(&mut self, source: ClassSource, fetch: Fetch) -> Result<Value> {
        let class = self.site_class(source)?;
        let Some(property) = self.static_property(class, B, PlainAccess::Read, fetch == Fetch::Quiet)? else {
            return Ok(Value::NULL);
        };
        let value = property.static_cell().map_or(Value::UNDEFINED, |cell| cell.borrow().get());
        if value.is_undefined() && fetch != Fetch::Quiet {
            return self.vm.refuse_uninitialized_static(property);
        }
        Ok(value.or_null())
    }

    pub(super) fn site_accessor(&self) -> crate::Accessor {
        self.function().site_accessor(self.function().index_of(self.ip) as usize)
    }

    /// Has the site use the property's slot directly from now on, if it may.
    pub(super) fn learn_property(&mut self, class: &'static Class, field: Field, access: PlainAccess) {
        let Some(name) = self.ip.constant(field).and_then(Value::as_string) else { return };
        if self.vm.machine.recall::<PlainSlot>(self.ip, class).is_none()
            && !self.vm.machine.has_given_up(self.ip, class)
        {
            match class.plain_slot(name, self.site_accessor(), access) {
                Some(plain) => self.vm.machine.learn(self.ip, class, plain),
                None => self.vm.machine.give_up(self.ip, class),
            }
        }
    }

    pub(super) fn read_property(&mut self, fetch: Fetch) -> Result<Value> {
        let (container, name) = (self.fetch(A, fetch)?, self.read_string(B)?);
        let Some(object) = container.as_object() else {
            if fetch != Fetch::Quiet {
                warning!(self.vm, "Attempt to read property \"{name}\" on {}", container.value_name())?;
            }
            return Ok(Value::NULL);
        };
        if object.class().kind != crate::ClassKind::Enum && self.in_constant_expression() {
            return throw!(self.vm, Error, "Fetching properties on non-enums in constant expressions is not allowed");
        }
        self.learn_property(object.class(), B, PlainAccess::Read);
        self.vm.read_property(object, &name, self.accessor(), fetch)
    }

    pub(super) fn has_property(&mut self, probe: Probe) -> Result<bool> {
        let (container, name) = (self.fetch(A, Fetch::Quiet)?, self.read_string(B)?);
        let Some(object) = container.as_object() else { return Ok(false) };
        self.learn_property(object.class(), B, PlainAccess::Read);
        self.vm.has_property(object, &name, self.accessor(), probe)
    }

    pub(super) fn declare_anonymous(&mut self) -> Result<Value> {
        match self.code().declarations[self.ip.number() as usize] {
            Declaration::Class(declaration) => self.vm.declare_anonymous(declaration).map(Value::from),
            _ => Ok(Value::NULL),
        }
    }
}

impl crate::Vm {
    pub(super) fn refuse_uninitialized_static<T>(&mut self, Property { class, name, .. }: &Property) -> Result<T> {
        throw!(self, Error, "Typed static property {class}::${name} must not be accessed before initialization")
    }
}

impl crate::Function {
    /// The accessor for every object that a property op may meet: a hook bypasses itself only on `$this`.
    pub fn site_accessor(&'static self, index: usize) -> crate::Accessor {
        use crate::bytecode::{CONTEXT_SLOT, Opcode, Operand};
        let is_on_this = |code: &crate::Code| {
            let is_step = code.ops[index].opcode == Opcode::PropertyStep;
            let op = &code.ops[index - usize::from(is_step)];
            op.a == Operand::Local(CONTEXT_SLOT) && (!is_step || op.opcode == Opcode::Path)
        };
        let accessor = self.accessor();
        let hooked_property = accessor.hooked_property.filter(|_| self.code().is_some_and(is_on_this));
        crate::Accessor { hooked_property, ..accessor }
    }
}

impl Class {
    /// How code may use a property of this class's objects directly.
    pub fn plain_slot(&'static self, name: &Str, accessor: crate::Accessor, access: PlainAccess) -> Option<PlainSlot> {
        let usable = self.plain_property(name, accessor, access);
        let initializable =
            if access == PlainAccess::Write { self.initializable_property(name, accessor) } else { None };
        PlainSlot::new(usable.or(initializable)?, usable.is_some(), initializable.is_some())
    }
}

fn relative_class(name: &[u8]) -> Option<ClassSource> {
    let words = [("self", ClassSource::SelfClass), ("parent", ClassSource::Parent), ("static", ClassSource::Static)];
    words.into_iter().find(|(word, _)| name.eq_ignore_ascii_case(word.as_bytes())).map(|(_, source)| source)
}
