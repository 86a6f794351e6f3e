//! Writes: walking a path to its place, and acting there.

use std::ops::ControlFlow::{self, Break, Continue};

use super::arrays::{append, is_short};
use super::place::{Place, Root};
use super::{A, B, Step, kind};
use crate::bytecode::{Action, BinaryOp, CONTEXT_SLOT, Opcode};
use crate::interp::Ip;
use crate::{Array, Callable, Fetch, Intent, Key, KeyRef, KeyUse, Object, PlainAccess, Property, PropertyPlace};
use crate::{Result, Str, Tag, Value, Variables, View};

struct Walk<'step, 'vm> {
    step: &'step mut Step<'vm>,
    action: Action,
    /// The action's instruction.
    last: Ip,
    place: Place,
    /// The value to assign, once it has been read.
    operand: Option<Value>,
    /// The place is a new element, which nobody needs to be warned is missing.
    appended: bool,
}

/// A step either moves the place on, or settles the whole action with its result.
type Progress = Result<ControlFlow<Value>>;

impl Step<'_> {
    #[inline(never)]
    pub(super) fn follow_path(&mut self, steps: u32) -> Result<Ip> {
        let first = self.ip;
        let last = if steps == 0 { first } else { first.skip(steps + 1) };
        let Opcode::Act(action) = last.opcode else { return Ok(last) };
        if steps == 1
            && let Some(result) = self.act_without_walk(action)
        {
            self.ip = last;
            return self.store(result?).map(|()| last.next());
        }
        let root = match first.kind(A) {
            kind::LOCAL if first.slot(A) != CONTEXT_SLOT => Root::Local(self.frame, first.slot(A)),
            _ => Root::Temporary(self.raw(A)),
        };
        // The value is held from the start, so that `$a[] = $a` copies the array. A warning about it comes later.
        self.ip = last;
        let operand = Some(self.raw(B)).filter(|operand| !operand.is_undefined());
        let operand = operand.map(|operand| if action == Action::Bind { operand } else { operand.into_dereferenced() });
        let mut walk = Walk { step: self, action, last, place: Place::new(root), operand, appended: false };
        let result = walk.run(first, steps)?;
        drop(walk);
        self.ip = last;
        self.store(result).map(|()| last.next())
    }

    /// Assigning to a local's property needs no walk if the name and the value are at hand, and nor does sharing a plain
    /// one. The result is that of the action.
    #[inline(always)]
    fn act_without_walk(&mut self, action: Action) -> Option<Result<Value>> {
        let (step, last) = (self.ip.next(), self.ip.skip(2));
        if step.opcode != Opcode::PropertyStep || self.ip.kind(A) != kind::LOCAL || step.kind(A) == kind::TEMP {
            return None;
        }
        let local = |ip: Ip| self.frame.get(ip.slot(A)).into_dereferenced();
        let object = local(self.ip).into_object()?;
        let name = step.constant(A).map_or_else(|| local(step), Value::clone).into_string()?;
        match action {
            Action::Assign if last.kind(B) != kind::LOCAL || self.frame.tag(last.slot(B)) != Tag::Undefined => {
                self.ip = last;
                let value = self.raw(B).into_dereferenced();
                self.ip = step;
                self.learn_property(object.class(), A, PlainAccess::Write);
                Some(self.assign_property(&object, &name, value))
            }
            // A site with a literal name learns on its walk.
            Action::Share if step.kind(A) == kind::LOCAL => {
                let accessor = crate::Accessor { hooked_property: None, ..self.accessor() };
                let property = object.class().plain_property(&name, accessor, PlainAccess::Write)?;
                let slot = property.slot().filter(|&slot| !object.peek_slot(slot).is_undefined())?;
                Some(Ok(object.share_slot(property, slot).into()))
            }
            _ => None,
        }
    }

    /// At the last step of a path. The action learns, by the class of a value, that of the objects whose property takes it.
    fn assign_property(&mut self, object: &Object, name: &Str, value: Value) -> Result<Value> {
        let (class, accessor) = (object.class(), self.accessor());
        if let Some(value_class) = value.as_object().map(Object::class)
            && let Some(plain) = self.vm.machine.recall::<crate::interp::site_cache::PlainSlot>(self.ip, class)
            && let Property { declared_type: Some(declared), class: scope, first_class, .. } =
                class.members().slots[plain.slot as usize]
            && declared.always_accepts(self.vm, value_class, Some(scope))
        {
            self.vm.machine.learn(self.ip.next(), value_class, *first_class);
        }
        self.vm.write_property(object, name, value, accessor)
    }
}

impl Walk<'_, '_> {
    fn run(&mut self, first: Ip, steps: u32) -> Result<Value> {
        for number in 1..=steps {
            self.step.ip = first.skip(number);
            let progress = match self.step.ip.opcode {
                Opcode::ElementStep => self.element()?,
                Opcode::PropertyStep => self.property()?,
                Opcode::StaticStep(source) => self.static_property(source, first)?,
                Opcode::VariableStep(variables) => self.variable(variables)?,
                _ => Continue(()),
            };
            if let Break(result) = progress {
                // Keys that were never reached are still to be freed.
                let unreached = (number + 1..=steps).map(|number| first.skip(number));
                unreached.filter(|ip| ip.kind(A) == kind::TEMP).for_each(|ip| drop(self.step.frame.take(ip.slot(A))));
                return Ok(result);
            }
        }
        self.act()
    }

    fn is_last(&self) -> bool {
        self.step.ip.next() == self.last
    }

    fn reads_first(&self) -> bool {
        matches!(self.action, Action::Modify(_) | Action::Step(_))
    }

    fn operand(&mut self) -> Result<Value> {
        let step = std::mem::replace(&mut self.step.ip, self.last);
        let operand = self.operand.take().map_or_else(|| self.step.read(B), Ok);
        self.step.ip = step;
        operand
    }

    fn warn_missing(&mut self) -> Result {
        match (self.place.keys.last(), &self.place.root) {
            (Some(_), _) if self.appended => Ok(()),
            (Some(key), _) => warning!(self.step.vm, "Undefined array key {}", KeyRef::from(key)),
            (None, Root::Local(_, slot)) => self.step.warn_undefined(*slot),
            (None, Root::Named(variables, name)) => self.step.vm.warn_undefined_variable(*variables, name),
            (None, Root::Static(property, _)) => self.step.vm.refuse_uninitialized_static(property),
            (None, Root::Slot(Property { class, name, .. }, ..)) => {
                throw!(
                    self.step.vm,
                    Error,
                    "Typed property {class}::${name} must not be accessed before initialization"
                )
            }
            (None, _) => Ok(()),
        }
    }

    /// The value that the next step applies to.
    fn container(&mut self) -> Result<Value> {
        let container = self.place.follow(self.step.vm);
        let is_local = self.place.keys.is_empty() && matches!(self.place.root, Root::Local(..));
        let is_quiet = self.is_last() && self.step.ip.opcode == Opcode::PropertyStep;
        if container.is_undefined() && (self.reads_first() || (self.action == Action::Unset && is_local && !is_quiet)) {
            self.warn_missing()?;
        }
        Ok(container)
    }

    fn element(&mut self) -> Progress {
        let container = self.container()?;
        match container.view() {
            View::Array(_) => {}
            View::Object(object) => return self.offset(object),
            View::String(string) => {
                let length = string.len();
                drop(container);
                return self.string_offset(length);
            }
            View::Null | View::Bool(false) if self.action == Action::Unset => {
                self.deprecate_false(&container)?;
                return self.step.read(A).map(|_| Break(Value::NULL));
            }
            View::Null | View::Bool(false) => self.create_array(&container)?,
            _ if self.action == Action::Unset => {
                return throw!(self.step.vm, Error, "Cannot unset offset in a non-array variable");
            }
            _ => return throw!(self.step.vm, Error, "Cannot use a scalar value as an array"),
        }
        let next_key = container.as_array().map_or(Some(0), Array::next_key);
        drop(container);
        self.appended = !self.step.has(A);
        let key = if self.appended {
            next_key.map_or_else(|| self.step.vm.refuse_append(), |key| Ok(Key::Int(key)))?
        } else {
            let usage = if self.action == Action::Unset && self.is_last() { KeyUse::Unset } else { KeyUse::Access };
            self.step.read(A).and_then(|key| self.step.vm.to_key(&key, usage))?
        };
        self.place.keys.push(key);
        Ok(Continue(()))
    }

    fn deprecate_false(&mut self, container: &Value) -> Result {
        if container.tag() == Tag::Bool {
            deprecated!(self.step.vm, "Automatic conversion of false to array is deprecated")
        } else {
            Ok(())
        }
    }

    fn create_array(&mut self, old: &Value) -> Result {
        let (properties, by_reference) = self.place.constraints();
        for Property { class, name, declared_type, .. } in properties {
            if let Some(declared) = declared_type.as_ref().filter(|declared| !declared.allows_array()) {
                let holder = if by_reference { "a reference held by " } else { "" };
                return throw!(
                    self.step.vm,
                    TypeError,
                    "Cannot auto-initialize an array inside {holder}property {class}::${name} of type {declared}"
                );
            }
        }
        self.place.replace(self.step.vm, Array::new().into());
        self.deprecate_false(old)
    }

    fn offset(&mut self, object: &Object) -> Progress {
        let key = self.step.read(A)?;
        let Some(methods) = object.class().members().magic.array_access else {
            return throw!(self.step.vm, Error, "Cannot use object of type {} as array", object.class());
        };
        let value = match self.action {
            Action::Unset if self.is_last() => {
                return self.step.vm.call_method(methods.unset, object, &[key]).map(Break);
            }
            Action::Assign if self.is_last() => self.operand()?,
            Action::Bind if self.is_last() && methods.place != methods.get && !key.is_null() => {
                let reference = Value::from(self.operand()?.make_reference());
                if object.quick_elements(methods.place).and_then(|quick| quick.set(object, &key, &reference)).is_none()
                {
                    return throw!(
                        self.step.vm,
                        Error,
                        "Cannot assign by reference to an array dimension of an object"
                    );
                }
                return Ok(Break(reference.dereferenced()));
            }
            Action::Modify(op) if self.is_last() => {
                let (operand, old) =
                    (self.operand()?, self.step.vm.call_method(methods.get, object, std::slice::from_ref(&key))?);
                self.step.vm.binary(op, &old, &operand)?
            }
            _ => {
                let element = self.step.vm.call_for_reference(&Callable::method(methods.place, object), &[key])?;
                if !matches!(element.tag(), Tag::Reference | Tag::Object) {
                    notice!(
                        self.step.vm,
                        "Indirect modification of overloaded element of {} has no effect",
                        object.class()
                    )?;
                }
                if self.action == Action::Bind && self.is_last() {
                    return throw!(
                        self.step.vm,
                        Error,
                        "Cannot assign by reference to an array dimension of an object"
                    );
                }
                self.place = Place::new(Root::Temporary(element));
                return Ok(Continue(()));
            }
        };
        if object.quick_elements(methods.set).and_then(|quick| quick.set(object, &key, &value)).is_some() {
            return Ok(Break(value));
        }
        self.step.vm.call_method(methods.set, object, &[key, value.clone()]).map(|_| Break(value))
    }

    fn string_offset(&mut self, length: usize) -> Progress {
        if !self.step.has(A) {
            return throw!(self.step.vm, Error, "[] operator not supported for strings");
        }
        let key = self.step.read(A)?;
        let refusal = match (self.step.ip.next().opcode, self.action) {
            (Opcode::ElementStep, _) => "Cannot use string offset as an array",
            (Opcode::PropertyStep, _) => "Cannot use string offset as an object",
            (_, Action::Assign) => return self.write_byte(length, &key).map(Break),
            (_, Action::Unset) => return throw!(self.step.vm, Error, "Cannot unset string offsets"),
            (_, Action::Modify(_)) => "Cannot use assign-op operators with string offsets",
            (_, Action::Step(_)) => "Cannot use increment/decrement operators with string offsets",
            (_, Action::Share | Action::Bind) => "Cannot create references to/from string offsets",
        };
        self.step.vm.string_offset(&key)?;
        throw!(self.step.vm, Error, "{refusal}")
    }

    fn write_byte(&mut self, length: usize, key: &Value) -> Result<Value> {
        let offset = self.step.vm.string_offset(key)?;
        if self.place.follow(self.step.vm).as_string().is_none() {
            // An error handler has replaced the string.
            return Ok(Value::NULL);
        }
        let operand = self.operand()?;
        let Some((offset, byte)) = self.step.vm.string_offset_write(length, &offset.into(), &operand)? else {
            return Ok(Value::NULL);
        };
        self.step.vm.reserve(offset.saturating_sub(length))?;
        self.place.modify(self.step.vm, |target| {
            if let Some(string) = target.as_string_mut() {
                string.resize(string.len().max(offset + 1), b' ');
                string.bytes_mut()[offset] = byte;
            }
        });
        Ok(Str::byte(byte).into())
    }

    fn property(&mut self) -> Progress {
        let (container, name) = (self.container()?, self.step.read_string(A)?);
        let Some(object) = container.as_object() else {
            let verb = match self.action {
                Action::Unset => return Ok(Break(Value::NULL)),
                Action::Assign | Action::Modify(_) if self.is_last() => "assign",
                Action::Step(_) if self.is_last() => "increment/decrement",
                _ => "modify",
            };
            if verb == "assign" {
                self.operand()?;
            }
            if container.is_undefined() && !self.place.keys.is_empty() {
                // The element is made on the way.
                self.place.replace(self.step.vm, Value::NULL);
            }
            return throw!(self.step.vm, Error, "Attempt to {verb} property \"{name}\" on {}", container.value_name());
        };
        // Going through an object changes nothing in the property, so being able to read it will do.
        let goes_through = self.step.ip.next().opcode == Opcode::PropertyStep;
        self.step.learn_property(object.class(), A, if goes_through { PlainAccess::Read } else { PlainAccess::Write });
        let accessor = self.step.accessor();
        if self.is_last() {
            return self.act_on_property(object, &name);
        }
        let intent = match self.action {
            Action::Unset => Intent::Unset,
            _ if self.reads_first() => Intent::ReadWrite,
            _ => Intent::Write,
        };
        self.place = Place::new(match self.step.vm.locate_property(object, &name, accessor, intent)? {
            PropertyPlace::Slot(property, slot) => Root::Slot(property, object.clone(), slot),
            PropertyPlace::Dynamic => Root::Dynamic(object.clone(), name),
            PropertyPlace::Temporary(value) => Root::Temporary(value),
        });
        Ok(Continue(()))
    }

    fn act_on_property(&mut self, object: &Object, name: &Str) -> Progress {
        let accessor = self.step.accessor();
        Ok(Break(match self.action {
            Action::Assign => {
                return self.operand().and_then(|value| self.step.assign_property(object, name, value)).map(Break);
            }
            Action::Unset => self.step.vm.unset_property(object, name, accessor)?.into(),
            Action::Share => self.step.vm.property_reference(object, name, accessor)?.into(),
            Action::Bind => {
                let reference = self.operand()?.make_reference();
                self.step.vm.bind_property(object, name, reference.clone(), accessor).map(|()| reference.get())?
            }
            Action::Modify(_) | Action::Step(_) => {
                let plain = object.class().plain_property(name, self.step.site_accessor(), PlainAccess::Write);
                if let Some((property, slot)) = plain.and_then(|property| Some((property, property.slot()?)))
                    && !object.slot(slot).is_undefined()
                {
                    self.place = Place::new(Root::Slot(property, object.clone(), slot));
                    return Ok(Continue(()));
                }
                let operand = self.operand()?;
                let members = object.class().members();
                if members.magic.get.is_none() && !members.properties.contains_key(name) {
                    self.step.vm.locate_property(object, name, accessor, Intent::ReadWrite)?;
                }
                let old = self.step.vm.read_property(object, name, accessor, Fetch::Read)?;
                let new = self.updated(&old, &operand)?;
                let stored = self.step.vm.write_property(object, name, new, accessor)?;
                if self.yields_old_value() { old } else { stored }
            }
        }))
    }

    fn static_property(&mut self, source: crate::bytecode::ClassSource, first: Ip) -> Progress {
        let class = match (self.step.ip.first_class(), source) {
            (Some(class), _) if first.kind(A) == kind::CONSTANT => class,
            (_, crate::bytecode::ClassSource::Operand) => {
                self.container().and_then(|class| self.step.class_of(&class))?
            }
            _ => self.step.class(source, A)?,
        };
        if self.action == Action::Unset && self.is_last() {
            let name = self.step.read_string(A)?;
            return throw!(self.step.vm, Error, "Attempt to unset static property {class}::${name}");
        }
        let is_direct = self.is_last() && self.action == Action::Assign;
        let access = if is_direct { PlainAccess::Write } else { PlainAccess::Read };
        let property = self.step.static_property(class, A, access, false)?;
        let Some((property, cell)) = property.and_then(|property| Some((property, property.static_cell()?))) else {
            return Ok(Break(Value::NULL));
        };
        let variable = cell.borrow().clone();
        if self.step.ip.next().opcode != Opcode::PropertyStep && (self.is_last() || variable.get().tag() != Tag::Object)
        {
            self.step.vm.require_settable(property, self.step.accessor().scope, "indirectly modify")?;
        }
        match self.action {
            Action::Share if self.is_last() => {
                if variable.get().is_undefined() {
                    if property.declared_type.as_ref().is_some_and(|declared| !declared.tags.has(Tag::Null)) {
                        let Property { class, name, .. } = property;
                        let subject = "uninitialized non-nullable static property";
                        return throw!(self.step.vm, Error, "Cannot access {subject} {class}::${name} by reference");
                    }
                    variable.replace(Value::NULL);
                }
                return Ok(Break(variable.into()));
            }
            Action::Bind if self.is_last() => {
                let (reference, strict) = (self.operand()?.make_reference(), self.step.is_strict());
                if property.declared_type.is_some() {
                    self.step.vm.constrain_reference(&reference, property, strict)?;
                }
                cell.replace(reference.clone()).remove_constraint(property);
                return Ok(Break(reference.get()));
            }
            _ => self.place = Place::new(Root::Static(property, variable)),
        }
        Ok(Continue(()))
    }

    fn variable(&mut self, variables: Variables) -> Progress {
        let name = self.step.read_string(A)?;
        self.place = Place::new(match self.step.frame.this() {
            _ if variables == Variables::Global || name != *"this" => Root::Named(variables, name),
            Some(this) if !self.is_last() => Root::Temporary(this.into()),
            _ => {
                return throw!(
                    self.step.vm,
                    Error,
                    "Cannot {} $this",
                    if self.action == Action::Unset { "unset" } else { "re-assign" }
                );
            }
        });
        Ok(Continue(()))
    }

    fn yields_old_value(&self) -> bool {
        matches!(self.action, Action::Step(op) if op.yields_old())
    }

    fn updated(&mut self, old: &Value, operand: &Value) -> Result<Value> {
        match self.action {
            Action::Modify(op) => self.step.vm.binary(op, old, operand),
            Action::Step(op) if op.is_upwards() => self.step.vm.increment(old),
            _ => self.step.vm.decrement(old),
        }
    }

    fn act(&mut self) -> Result<Value> {
        let (mut operand, strict) = (self.operand()?, self.step.is_strict());
        match self.action {
            Action::Unset => Ok(self.place.replace(self.step.vm, Value::UNDEFINED).map(drop).into()),
            Action::Share => Ok(self.place.modify(self.step.vm, Value::make_reference).into()),
            Action::Bind if operand.as_reference().is_some() => {
                self.place.replace(self.step.vm, operand.clone());
                Ok(operand.make_reference().get())
            }
            Action::Assign | Action::Bind => {
                self.place.follow(self.step.vm);
                self.place.assign(self.step.vm, operand, strict)
            }
            Action::Modify(_) | Action::Step(_) => self.update(&operand, strict),
        }
    }

    fn update(&mut self, operand: &Value, strict: bool) -> Result<Value> {
        let tag = self.place.follow(self.step.vm).tag();
        if tag == Tag::Undefined {
            self.warn_missing()?;
        }
        let appends = self.action == Action::Modify(BinaryOp::Concat) && tag == Tag::String && is_short(operand);
        if appends
            && let Some(result) = self.place.modify(self.step.vm, |text| append(text, operand).then(|| text.clone()))
        {
            return Ok(result);
        }
        let old = self.place.follow(self.step.vm).or_null();
        let new = self.updated(&old, operand)?;
        if let (Action::Step(_), Some(int), Tag::Float) = (self.action, old.as_int(), new.tag()) {
            self.check_overflow(int > 0)?;
        }
        let stored = self.place.assign(self.step.vm, new, strict)?;
        Ok(if self.yields_old_value() { old } else { stored })
    }

    fn check_overflow(&mut self, upwards: bool) -> Result {
        let (properties, by_reference) = self.place.constraints();
        for Property { class, name, declared_type, .. } in properties {
            if let Some(declared) = declared_type.as_ref().filter(|declared| !declared.tags.has(Tag::Float)) {
                let (verb, end) = if upwards { ("increment", "maximal") } else { ("decrement", "minimal") };
                let holder = if by_reference { "a reference held by " } else { "" };
                return throw!(
                    self.step.vm,
                    TypeError,
                    "Cannot {verb} {holder}property {class}::${name} of type {declared} past its {end} value"
                );
            }
        }
        Ok(())
    }
}
