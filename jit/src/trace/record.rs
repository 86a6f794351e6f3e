//! Noting what an instruction meets, just before and after its step.

use spoor_vm::bytecode::{Action, CALLEE_SLOT, CONTEXT_SLOT, ClassSource, Op, Opcode, Operand};
use spoor_vm::interp::Field::{self, A, B, C, Dest};
use spoor_vm::interp::{Frame, Generator, Ip, generator};
use spoor_vm::value::array::Kind;
use spoor_vm::{Array, Callable, Function, KeyRef, PlainAccess, Value, Variables, View, Vm};

use super::observation::{Events, Facts, Observations, note_alternative};
use super::outline::LONGEST_INLINED_CODE;

/// Changes an instruction's facts, and the version of the one that it runs as part of.
fn update(observations: &mut Observations, head: Ip, ip: Ip, change: impl FnOnce(&mut Facts)) {
    let facts = &mut observations.of_mut(ip).facts;
    let (before, tags) = (facts.summary(), (facts.operands, facts.result));
    change(facts);
    let (has_changed, is_retyped) = (facts.summary() != before, (facts.operands, facts.result) != tags);
    let head = observations.of_mut(head);
    head.version = head.version.wrapping_add(has_changed.into());
    if is_retyped {
        head.retyped_at = head.version;
    }
}

fn op_at(frame: Frame, ip: Ip) -> Option<&'static Op> {
    frame.code()?.ops.get(frame.function().index_of(ip) as usize)
}

fn stored(frame: Frame, operand: Operand) -> Value {
    let constant = || frame.code()?.constant(operand).cloned();
    operand.slot().map(|slot| frame.get(slot)).or_else(constant).unwrap_or(Value::UNDEFINED)
}

impl Facts {
    fn note(&mut self, field: Field, stored: Value) -> Value {
        self.references[field as usize].note(stored.as_reference().is_some());
        let value = stored.into_dereferenced();
        self.operands[field as usize] |= value.tag();
        if let (B, Some(string)) = (field, value.as_string()) {
            self.is_one_byte.note(string.len() == 1);
        }
        value
    }

    fn note_class(&mut self, value: &Value) {
        if let Some(class) = value.as_object().map(|object| object.class()).or(value.as_class()) {
            note_alternative(&mut self.classes, class);
        }
    }

    /// Returns the element as it is stored.
    fn note_element(&mut self, array: &Array, position: usize) -> Value {
        // An empty array has no kind worth the name.
        if !array.is_empty() {
            note_alternative(&mut self.kinds, array.kind());
            if array.kind() != Kind::Hash {
                self.base.note(array.base());
            }
        }
        self.note_member(Value::clone(&array.peek(position)))
    }

    fn note_member(&mut self, member: Value) -> Value {
        self.events.set(Events::MISSING, member.is_undefined() || self.events.contains(Events::MISSING));
        self.events.set(Events::REFERENCE, member.as_reference().is_some() || self.events.contains(Events::REFERENCE));
        member
    }

    fn note_keyed(&mut self, container: &Value, key: &Value) -> Value {
        let whole = key.as_float().map(|float| float as i64).or(key.as_bool().map(i64::from));
        let whole = whole.filter(|_| container.as_array().is_some()).map(KeyRef::Int);
        match (container.view(), KeyRef::plain(key).or(whole)) {
            (View::Object(object), _) if object.class().is(spoor_vm::ClassFlags::FIXED_LIST) => {
                self.note_class(container);
                self.note_keyed(&object.slot(0), key)
            }
            (View::Array(array), Some(key)) => {
                let position = array.locate(key);
                self.position.note(position as u32);
                if let KeyRef::String(key) = key
                    && !(array.is_occupied(position)
                        && matches!(array.key_at(position), KeyRef::String(found) if found.address() == key.address()))
                {
                    self.events |= Events::OTHER_STRING;
                }
                self.note_element(array, position)
            }
            (View::String(string), Some(KeyRef::Int(index))) => {
                self.events |= if index < 0 { Events::UNUSUAL } else { Events::empty() };
                self.note_member(string.get(index as usize).map_or(Value::UNDEFINED, |_| Value::NULL))
            }
            _ => Value::UNDEFINED,
        }
    }

    fn note_row(&mut self, spread: &Value) {
        match spread.as_array().filter(|array| array.is_row()) {
            Some(row) => self.position.note(row.len() as u32),
            None => self.events |= Events::UNUSUAL,
        }
    }

    fn note_generator(&mut self, generator: &Generator, position: usize) {
        match generator.resumption() {
            _ if position == generator::position::YIELDED => {}
            Some((leaf, function, ip)) if position == generator::position::NEXT => {
                self.events |= if leaf == generator.into() { Events::empty() } else { Events::DELEGATED };
                note_alternative(&mut self.resumptions, (function, ip));
            }
            _ => self.events |= Events::UNUSUAL,
        }
    }

    fn note_property(&mut self, frame: Frame, site: Ip, container: &Value, name: &Value, access: PlainAccess) -> Value {
        self.note_class(container);
        let (Some(object), Some(name)) = (container.as_object(), name.as_string()) else { return Value::UNDEFINED };
        let plain = object.class().plain_slot(
            name,
            frame.function().site_accessor(frame.function().index_of(site) as usize),
            access,
        );
        let is_dynamic = plain.is_none() && object.class().leaves_dynamic(name, frame.function().scope);
        let dynamic = || object.dynamic_property(name).filter(|_| is_dynamic).unwrap_or(Value::UNSET);
        let member = plain.map_or_else(dynamic, |plain| object.slot(plain.slot as usize));
        let may_be_missing = is_dynamic && site.opcode != Opcode::PropertyStep && object.class().lacks_quietly();
        if member.is_unset() && !may_be_missing {
            self.events |= Events::UNUSUAL;
        }
        self.note_member(member)
    }
}

pub fn before(observations: &mut Observations, vm: &Vm, frame: Frame, ip: Ip) {
    observations.count_run(ip);
    let Some(op) = op_at(frame, ip) else { return };
    let is_path = op.opcode == Opcode::Path;
    if is_path {
        walk_path(observations, vm, frame, ip, op)
    } else {
        note_operands(observations, vm, frame, ip, op)
    }
    let facts = &observations.of(if is_path { ip.next() } else { ip }).facts;
    let (function, generator) = (frame.function(), facts.resumptions.last().map(|&(generator, _)| generator));
    let methods = facts.classes.first().map(|class| function.methods_called(function.index_of(ip), class));
    for callee in methods.into_iter().flatten().chain(generator) {
        watch_if_small(observations, callee);
    }
}

fn note_operands(observations: &mut Observations, vm: &Vm, frame: Frame, ip: Ip, op: &Op) {
    update(observations, ip, ip, |facts| {
        if let Operand::Local(slot) = op.dest {
            facts.note(Dest, frame.get(slot));
        }
        if let (Opcode::Call(_) | Opcode::CallWithArray(_) | Opcode::MakeCallable, Some(base)) =
            (op.opcode, op.a.slot())
        {
            return note_call(vm, facts, frame, op, base);
        } else if matches!(op.opcode, Opcode::NewList | Opcode::NewRecord) {
            return op.consumed().for_each(|slot| facts.result |= frame.tag(slot));
        }
        if let Opcode::ReadVariable(Variables::Global, _) = op.opcode {
            return drop(facts.note(B, global_value(vm, &stored(frame, op.a))));
        }
        let [a, b, _] =
            [(A, op.a), (B, op.b), (C, op.c)].map(|(field, operand)| facts.note(field, stored(frame, operand)));
        note_inputs(facts, frame, ip, op, &a, &b);
    });
}

fn watch_if_small(observations: &mut Observations, function: &'static Function) {
    if function.code().is_some_and(|code| code.ops.len() <= LONGEST_INLINED_CODE) {
        observations.watch(function);
    }
}

fn note_call(vm: &Vm, facts: &mut Facts, frame: Frame, op: &Op, base: u32) {
    let callee = if op.b == Operand::None { frame.get(base + CALLEE_SLOT) } else { stored(frame, op.b) };
    facts.operands[A as usize] |= callee.tag();
    if callee.as_string().is_some() {
        facts.note_class(&frame.get(base + CONTEXT_SLOT));
    }
    if let Some(function) = (Callable { callee, context: Value::UNDEFINED }).target() {
        note_alternative(&mut facts.callees, function);
        if let Some(twin) = function.prototype.twin().filter(|_| matches!(op.opcode, Opcode::Call(_))) {
            match twin.callback_in(vm, frame.inner(base), op.number) {
                Some(callback) => note_alternative(&mut facts.callbacks, callback),
                None => facts.events |= Events::UNUSUAL,
            }
        }
    }
    // The tags of the first arguments, which a builtin may be expanded for.
    let arguments = op.consumed().filter(|&slot| slot >= base + spoor_vm::bytecode::FIRST_LOCAL);
    for (slot, field) in arguments.zip([B, C]) {
        facts.operands[field as usize] |= frame.tag(slot);
        if field == B && facts.callees.iter().any(|callee| callee.name == *"count" || callee.name == *"clone") {
            facts.note_class(&frame.get(slot));
        }
    }
    if let Opcode::CallWithArray(_) = op.opcode {
        facts.note_row(&frame.get(base + spoor_vm::bytecode::FIRST_LOCAL));
    }
}

fn note_inputs(facts: &mut Facts, frame: Frame, ip: Ip, op: &Op, a: &Value, b: &Value) {
    match op.opcode {
        Opcode::ReadElement(_) | Opcode::HasElement(_) => {
            facts.note_class(a);
            let element = facts.note_keyed(a, b);
            facts.result |= element.into_dereferenced().tag();
        }
        Opcode::ReadProperty(_) | Opcode::HasProperty(_) => {
            let property = facts.note_property(frame, ip, a, b, PlainAccess::Read);
            facts.result |= property.into_dereferenced().tag();
        }
        Opcode::Iterate(_) | Opcode::IterateKey => {
            let position = op.a.slot().map_or(0, |first| frame.get(first + 1).payload() as usize);
            facts.note_class(a);
            if let Some(generator) = a.as_object().and_then(Generator::of).filter(|_| op.opcode != Opcode::IterateKey) {
                facts.note_generator(generator, position);
            }
            if let Some(array) = a.as_array().filter(|array| op.opcode == Opcode::IterateKey || position < array.end())
            {
                facts.note_element(
                    array,
                    if op.opcode == Opcode::IterateKey { position.wrapping_sub(1) } else { position },
                );
            }
        }
        Opcode::SpreadArguments | Opcode::SpreadElements => {
            facts.note_row(b);
            facts.events |=
                if a.as_array().is_some_and(Array::is_plain_list) { Events::empty() } else { Events::UNUSUAL };
        }
        Opcode::PrepareValue => {
            facts.note_class(&a.as_array().and_then(|pair| pair.get(0)).unwrap_or_else(|| a.clone()))
        }
        Opcode::Act(_) => _ = facts.note(Dest, stored(frame, op.a)),
        Opcode::ClassConstant(ClassSource::Static)
        | Opcode::PrepareStatic(ClassSource::Static)
        | Opcode::ReadStatic(ClassSource::Static, _)
        | Opcode::New(ClassSource::Static) => facts.note_class(&frame.static_class().into()),
        _ => facts.note_class(a),
    }
}

/// Looks along a path without touching anything.
fn walk_path(observations: &mut Observations, vm: &Vm, frame: Frame, head: Ip, op: &Op) {
    let last = head.skip(op.number + 1);
    let Some(action) = op_at(frame, last) else { return };
    let (mut place, mut is_shared, value) = (stored(frame, op.a), false, stored(frame, action.b).into_dereferenced());
    for ip in (1..=op.number).map(|number| head.skip(number)) {
        let Some(step) = op_at(frame, ip) else { return };
        update(observations, head, ip, |facts| {
            is_shared &= place.as_reference().is_none();
            let (key, container) = (facts.note(A, stored(frame, step.a)), facts.note(B, place.take()));
            // One count is the place's, and one is ours.
            is_shared =
                container.as_object().is_none() && (is_shared || container.count().is_some_and(|count| count > 2));
            facts.events |= if is_shared { Events::SHARED } else { Events::empty() };
            place = match (step.opcode, container.as_array()) {
                (Opcode::PropertyStep, _) => {
                    let access =
                        if ip.next().opcode == Opcode::PropertyStep { PlainAccess::Read } else { PlainAccess::Write };
                    facts.note_property(frame, ip, &container, &key, access)
                }
                (Opcode::StaticStep(source), _) => {
                    if source == ClassSource::Static {
                        facts.note_class(&frame.static_class().into());
                    }
                    static_value(frame, ip, &key)
                }
                (Opcode::VariableStep(Variables::Global), _) => global_value(vm, &key),
                (_, Some(array)) if step.a == Operand::None => facts.note_element(array, usize::MAX),
                _ => {
                    facts.note_class(&container);
                    facts.note_keyed(&container, &key)
                }
            };
            let assigns = ip.next() == last && action.opcode == Opcode::Act(Action::Assign);
            let is_fixed = |object: &&spoor_vm::Object| {
                step.opcode == Opcode::ElementStep && object.class().is(spoor_vm::ClassFlags::FIXED_LIST)
            };
            let container = container.as_object().filter(is_fixed).map_or(container.clone(), |object| object.slot(0));
            if assigns
                && container.as_array().is_some_and(|array| !array.is_empty() && !array.kind().holds(value.tag()))
            {
                facts.events |= Events::CONVERTED;
            }
        });
    }
    update(observations, head, last, |facts| {
        facts.note(Dest, place);
        facts.note(B, stored(frame, action.b));
        facts.note_class(&value);
    });
}

fn global_value(vm: &Vm, name: &Value) -> Value {
    let Some(name) = name.as_string() else { return Value::UNDEFINED };
    match (vm.global_slot(name), vm.unslotted_globals()) {
        (Some((script, slot)), _) => script.get(slot),
        (None, Some(table)) => Value::clone(&table.peek(table.locate(KeyRef::String(name)))),
        (None, None) => Value::UNDEFINED,
    }
}

fn static_value(frame: Frame, site: Ip, name: &Value) -> Value {
    let class = site.first_class().or(frame.function().scope);
    let property = class.zip(name.as_string()).and_then(|(class, name)| class.members().properties.get(name));
    property.and_then(|property| property.static_reference()).map_or(Value::UNDEFINED, |variable| variable.get())
}

pub fn after(observations: &mut Observations, vm: &Vm, frame: Frame, ip: Ip, next: Ip) {
    observations.extend_trace(if next == Ip::NATIVE { ip.next() } else { next });
    if next.opcode == Opcode::Enter {
        watch_if_small(observations, vm.machine.current_frame().function());
    }
    let ends_frame = matches!(
        ip.opcode,
        Opcode::Return { .. } | Opcode::ReturnReference | Opcode::MakeGenerator | Opcode::Yield | Opcode::YieldFrom
    );
    let Some(op) = (!ends_frame && vm.machine.frame == Some(frame)).then(|| op_at(frame, ip)).flatten() else { return };
    let jumped = op.opcode.jumps() && next != ip.next();
    observations.of_mut(ip).jumps += u32::from(jumped);
    let Some(slot) = op.dest.slot().filter(|_| op.opcode.has_result(jumped)) else { return };
    update(observations, ip, ip, |facts| match op.opcode {
        Opcode::PassVariable if frame.get(slot).as_reference().is_some() => facts.events |= Events::REFERENCE,
        Opcode::PrepareValue => {
            facts.result |= frame.tag(slot + 1);
            frame
                .get(slot)
                .as_function()
                .into_iter()
                .for_each(|function| note_alternative(&mut facts.callees, function));
        }
        // The callees stand in the order of their classes.
        Opcode::PrepareMethod if facts.callees.len() < facts.classes.len() => {
            let function =
                facts.classes.get(facts.callees.len()).and_then(|class| vm.machine.recall::<&Function>(ip, class));
            facts.callees.extend(function);
        }
        // Past the classes that are told apart, this says that they do not all have the same method.
        Opcode::PrepareMethod if frame.get(slot).as_function() != facts.callees.first().copied() => {
            facts.events |= Events::UNUSUAL
        }
        Opcode::NewList
        | Opcode::NewRecord
        | Opcode::HasElement(_)
        | Opcode::HasProperty(_)
        | Opcode::PrepareMethod => {}
        _ => facts.result |= frame.get(slot).into_dereferenced().tag(),
    });
}
