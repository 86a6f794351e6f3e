//! Generators. One keeps its frame while it is suspended, and copies it back onto the VM stack to run.

mod methods;
mod waiting;

use std::cell::{Cell, RefCell};

use super::dispatch::Stop;
use super::frame::SavedFrame;
use super::instruction::kind;
use super::{Field, Frame, Ip};
use crate::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, FIRST_LOCAL, Opcode, Slot};
use crate::heap::HEAP;
use crate::{Abrupt, ClassFlags, Function, Native, Object, ObjectFlags, Result, Throw, Value, Vm};

pub struct Generator {
    pub function: &'static Function,
    state: Cell<State>,
    /// The `yield` that it is at, or the op that made it.
    ip: Cell<Ip>,
    arguments: u64,
    /// Whether it has gone past its first `yield`.
    advanced: Cell<bool>,
    is_closing: Cell<bool>,
    next_key: Cell<i64>,
    held: RefCell<Held>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    New,
    Suspended,
    Running,
    Finished,
}

#[derive(Default)]
struct Held {
    frame: SavedFrame,
    key: Value,
    value: Value,
    result: Option<Value>,
    /// What a `yield from` is going through: an array, a generator or an iterator. Null if there is none.
    delegate: Value,
    position: usize,
    /// The generators down the `yield from`s when it last looked, so that a deep one is found at once.
    chain: Vec<Value>,
}

/// How a `yield` ends.
pub enum Input {
    Send(Value),
    Throw(Abrupt),
    /// With an exception that is made in the generator's frame.
    Refuse {
        class: &'static str,
        message: &'static str,
    },
}

impl Generator {
    #[inline]
    pub fn of(object: &Object) -> Option<&Generator> {
        object.generator()
    }

    /// Moves a frame into a new generator.
    pub(super) fn capture(vm: &mut Vm, frame: Frame, ip: Ip) -> Object {
        let (function, mut held) = (frame.function(), Held::default());
        let code = function.code().expect("a generator has code");
        held.frame.save(frame, code.first_temp());
        let object = Object::new(vm.builtin_class("Generator"), &[]);
        object.set_flag(ObjectFlags::DESTRUCTIBLE, code.tries.iter().any(|region| !region.finally.is_empty()));
        HEAP.charge(Generator::size_for(function));
        object.attach(Box::new(Generator {
            function,
            state: Cell::new(State::New),
            ip: Cell::new(ip),
            arguments: frame.link().arguments,
            advanced: Cell::new(false),
            is_closing: Cell::new(false),
            next_key: Cell::new(0),
            held: RefCell::new(held),
        }));
        object
    }

    /// What one holds outside the heap, which counts towards `memory_limit` too.
    fn size_for(function: &Function) -> usize {
        size_of::<Generator>() + function.code().map_or(0, |code| code.first_temp() as usize) * size_of::<Value>()
    }

    /// What `yield from` goes through for a value.
    pub(super) fn delegate_for(vm: &mut Vm, source: Value) -> Result<Value> {
        let iterator = match source.as_object() {
            None if source.as_array().is_some() => return Ok(source),
            Some(object) if object.class().is(ClassFlags::TRAVERSABLE) => vm.iterator_of(object)?,
            _ => return throw!(vm, Error, "Can use \"yield from\" only with arrays and Traversables"),
        };
        match (Generator::of(&iterator), iterator.class().members().magic.iterator) {
            (Some(inner), _) if inner.is_finished() && inner.result().is_none() => {
                let fate = "was aborted without proper return and is unable to continue";
                return throw!(vm, Error, "Generator passed to yield from {fate}");
            }
            (Some(inner), _) if inner.with_leaf(|leaf| leaf.state.get()) == State::Running => {
                return throw!(vm, Error, "Impossible to yield from the Generator being currently run");
            }
            (None, Some(methods)) => drop(vm.call_method(methods.rewind, &iterator, &[])?),
            _ => {}
        }
        Ok(iterator.into())
    }

    pub fn is_finished(&self) -> bool {
        self.state.get() == State::Finished
    }

    /// Whether it is at a `yield` of its own.
    #[inline(always)]
    fn is_plainly_suspended(&self) -> bool {
        self.state.get() == State::Suspended && self.held.borrow().delegate.is_null()
    }

    /// The line that it is suspended at.
    pub fn line(&self) -> u32 {
        self.function.code().map_or(0, |code| code.ops[self.function.index_of(self.ip.get()) as usize].line)
    }

    pub fn this(&self) -> Option<Object> {
        self.held.borrow().frame.slot(CONTEXT_SLOT)?.as_object().cloned()
    }

    fn result(&self) -> Option<Value> {
        self.held.borrow().result.clone()
    }

    /// What its parameters hold now.
    pub fn parameter_values(&self) -> crate::Array {
        let (held, count) = (self.held.borrow(), self.function.prototype.parameters.len());
        (FIRST_LOCAL..).take(count).filter_map(|slot| Some(held.frame.slot(slot)?.dereferenced().or_null())).collect()
    }

    /// The generator that it yields from.
    pub fn inner(&self) -> Option<Object> {
        self.held.borrow().delegate.as_object().filter(|object| object.class().is(ClassFlags::GENERATOR)).cloned()
    }

    /// The innermost unfinished generator that it yields from, if there is one.
    pub fn leaf(&self) -> Option<Object> {
        let is_live = |object: &Object| Generator::of(object).is_some_and(|generator| !generator.is_finished());
        let is_leaf = |object: &&Object| Generator::of(object).is_some_and(Generator::is_plainly_suspended);
        if let Some(leaf) = self.held.borrow().chain.last().and_then(Value::as_object).filter(is_leaf) {
            return Some(leaf.clone());
        }
        let mut next = self.inner()?;
        let mut chain = std::mem::take(&mut self.held.borrow_mut().chain);
        while chain.pop_if(|last| !last.as_object().is_some_and(is_live)).is_some() {}
        if let Some(last) = chain.pop().and_then(Value::into_object) {
            next = last;
        }
        chain.extend(
            std::iter::successors(Some(next), |outer| Generator::of(outer)?.inner())
                .take_while(is_live)
                .map(Value::from),
        );
        let leaf = chain.last().and_then(Value::as_object).cloned();
        self.held.borrow_mut().chain = chain;
        leaf
    }

    #[inline]
    fn with_leaf<Outcome>(&self, action: impl FnOnce(&Generator) -> Outcome) -> Outcome {
        let leaf = if self.held.borrow().delegate.is_null() { None } else { self.leaf() };
        action(leaf.as_ref().and_then(Generator::of).unwrap_or(self))
    }

    /// Runs it to its first `yield`, unless it has been started.
    fn start(&self, vm: &mut Vm) -> Result {
        if self.state.get() != State::New {
            return Ok(());
        }
        let outcome = self.resume(vm, Input::Send(Value::NULL));
        self.advanced.set(false);
        outcome
    }

    /// Reads from the generator whose `yield` is current, unless all have finished.
    #[inline]
    fn read<Part>(&self, vm: &mut Vm, part: impl Fn(&Held) -> Part) -> Result<Option<Part>> {
        // Someone else may have finished a generator that this one yields from. If it returned, its last value stands.
        if !self.held.borrow().delegate.is_null()
            && let Some(inner) = self.with_leaf(|leaf| leaf.inner().filter(|_| leaf.state.get() == State::Suspended))
        {
            match Generator::of(&inner).filter(|inner| inner.result().is_some()) {
                Some(inner) => self.with_leaf(|leaf| leaf.held.borrow_mut().value = inner.held.borrow().value.clone()),
                None => self.resume(vm, Input::Send(Value::NULL))?,
            }
        }
        Ok(self.with_leaf(|leaf| (!leaf.is_finished()).then(|| part(&leaf.held.borrow()))))
    }

    fn current(&self, vm: &mut Vm) -> Result<Option<Value>> {
        self.read(vm, |held| held.value.clone())
    }

    pub fn key(&self, vm: &mut Vm) -> Result<Value> {
        self.read(vm, |held| held.key.clone()).map(Option::unwrap_or_default)
    }

    /// The next key and value for a `foreach`.
    #[inline(always)]
    pub fn next_in_loop(&self, vm: &mut Vm, is_first: bool) -> Result<Option<(Value, Value)>> {
        if is_first { self.start(vm) } else { self.resume(vm, Input::Send(Value::NULL)) }?;
        let pair = |held: &Held| (held.key.clone(), held.value.clone());
        if self.is_plainly_suspended() {
            return Ok(Some(pair(&self.held.borrow())));
        }
        let at_leaf = self.with_leaf(|leaf| leaf.is_plainly_suspended().then(|| pair(&leaf.held.borrow())));
        if at_leaf.is_some() { Ok(at_leaf) } else { self.read(vm, pair) }
    }

    /// Runs until something has been yielded, or this generator has finished.
    #[inline(always)]
    fn resume(&self, vm: &mut Vm, mut input: Input) -> Result {
        self.advanced.set(true);
        if self.is_plainly_suspended() {
            if self.run(vm, input)? || self.is_finished() {
                return Ok(());
            }
            input = Input::Send(Value::NULL);
        }
        self.resume_delegates(vm, input)
    }

    fn resume_delegates(&self, vm: &mut Vm, mut input: Input) -> Result {
        loop {
            let outcome = self.with_leaf(|leaf| match leaf.state.get() {
                State::Running => Err(throw!(vm, Error, "Cannot resume an already running generator")),
                _ => match leaf.advance(vm, input) {
                    // There was no room to run it, so there is none to throw into it either.
                    Err(throw) if !leaf.is_finished() => Err(Err(throw)),
                    outcome => Ok(outcome),
                },
            });
            input = match outcome {
                Err(refusal) => return refusal,
                Ok(Ok(false)) => Input::Send(Value::NULL),
                Ok(Err(_)) if !self.is_finished() => vm.abrupt.take().map_or(Input::Send(Value::NULL), Input::Throw),
                Ok(outcome) => return outcome.map(drop),
            };
            if self.is_finished() {
                return Ok(());
            }
        }
    }

    /// Takes one step of a generator that yields from no unfinished other. Says whether a value is now current.
    #[inline]
    fn advance(&self, vm: &mut Vm, mut input: Input) -> Result<bool> {
        if !self.held.borrow().delegate.is_null() {
            if let Input::Send(_) = input {
                input = match self.next_of_delegate(vm) {
                    Ok(None) => return Ok(true),
                    Ok(Some(ending)) => ending,
                    Err(_) => vm.abrupt.take().map_or(input, Input::Throw),
                };
            }
            self.held.borrow_mut().chain.clear();
            self.held.borrow_mut().delegate = Value::NULL;
        }
        match input {
            Input::Throw(reason) if self.is_finished() => Err(vm.abort(reason)),
            Input::Send(_) if self.is_finished() => Ok(false),
            input => self.run(vm, input),
        }
    }

    /// Makes the delegate's next value current, or says how the `yield from` ends.
    fn next_of_delegate(&self, vm: &mut Vm) -> Result<Option<Input>> {
        let (delegate, position) = (self.held.borrow().delegate.clone(), self.held.borrow().position);
        let next = if let Some(array) = delegate.as_array() {
            array.next_position(position).map(|found| (found + 1, array.key_at(found).into(), array.value_at(found)))
        } else if let Some(inner) = delegate.as_object().and_then(Generator::of) {
            let message = "Generator yielded from aborted, no return value available";
            let refusal = Input::Refuse { class: "ClosedGeneratorException", message };
            return Ok(Some(inner.result().map_or(refusal, Input::Send)));
        } else if let Some((iterator, methods)) =
            delegate.as_object().and_then(|object| Some((object, object.class().members().magic.iterator?)))
        {
            self.state.set(State::Running);
            let mut call = |method| vm.call_method(method, iterator, &[]);
            let mut fetch = || {
                if position > 0 {
                    call(methods.next)?;
                }
                if !call(methods.valid)?.to_bool() {
                    return Ok(None);
                }
                let value = call(methods.current)?;
                Ok(Some((1, call(methods.key)?, value)))
            };
            let next: Result<_> = fetch();
            self.state.set(State::Suspended);
            next?
        } else {
            None
        };
        let Some(next) = next else { return Ok(Some(Input::Send(Value::NULL))) };
        let held = &mut *self.held.borrow_mut();
        (held.position, held.key, held.value) = next;
        Ok(None)
    }

    fn run(&self, vm: &mut Vm, input: Input) -> Result<bool> {
        let room = vm.unless_speculating().and_then(|()| vm.check_native_stack());
        let (frame, ip) =
            (room.and_then(|()| vm.free_frame(self.function.runtime.frame_slots as usize))?, self.ip.get());
        self.state.set(State::Running);
        self.held.borrow_mut().frame.restore(frame);
        let stop = vm.run_from_host(frame, self.arguments, |vm| {
            let send = |value| {
                if ip.kind(Field::Dest) == kind::TEMP {
                    frame.put(ip.slot(Field::Dest), value);
                }
            };
            if let Input::Send(value) = input {
                send(value);
                vm.machine.ip = ip;
                // A generator that this one yielded from may have left destructors to run.
                return if vm.poll().is_ok() { Some(ip.next()) } else { vm.unwind(ip.next()) };
            }
            send(Value::NULL);
            vm.machine.ip = ip;
            match input {
                Input::Throw(reason) => vm.abrupt = Some(reason),
                Input::Refuse { class, message } => _ = vm.throw(class, message.into()),
                Input::Send(_) => {}
            }
            vm.unwind(ip.next())
        });
        if stop == Stop::Suspended {
            return self.suspend(vm, frame);
        }
        self.state.set(State::Finished);
        let result = (stop == Stop::Returned).then(|| frame.take(0).into_dereferenced());
        self.held.borrow_mut().result = result;
        if stop == Stop::Returned { Ok(false) } else { Err(Throw(())) }
    }

    /// Takes the frame off the stack. What it yields is in the two slots above its temporaries.
    #[inline(always)]
    fn suspend(&self, vm: &mut Vm, frame: Frame) -> Result<bool> {
        let (ip, link) = (vm.machine.ip, frame.link());
        let end = ip.number();
        let (value, key) = (frame.take(end), frame.take(end + 1));
        (vm.machine.frame, vm.machine.ip) = (link.caller, link.caller_ip);
        self.ip.set(ip);
        self.state.set(State::Suspended);
        let mut held = self.held.borrow_mut();
        held.frame.save(frame, end);
        if self.is_closing.get() {
            drop(held);
            let message = match ip.opcode {
                Opcode::Yield => "Cannot yield from finally in a force-closed generator",
                _ => "Cannot use \"yield from\" in a force-closed generator",
            };
            return self.run(vm, Input::Refuse { class: "Error", message });
        }
        if ip.opcode == Opcode::YieldFrom {
            (held.delegate, held.position) = (value, 0);
            drop(held);
            // A generator that is already under way has a current value, and it comes first.
            return Ok(self
                .leaf()
                .as_ref()
                .and_then(Generator::of)
                .is_some_and(|leaf| leaf.state.get() == State::Suspended));
        }
        let key = if key.is_undefined() { self.next_key.get().into() } else { key };
        if let Some(int) = key.as_int() {
            self.next_key.set(self.next_key.get().max(int.wrapping_add(1)));
        }
        (held.value, held.key) = (value, key);
        Ok(true)
    }

    /// The slots of the saved frame that hold values, in the order that they are freed.
    fn live_slots(&self) -> impl Iterator<Item = Slot> {
        let code = self.function.code().filter(|_| matches!(self.state.get(), State::New | State::Suspended));
        code.into_iter().flat_map(|code| {
            let next = self.function.index_of(self.ip.get()) + 1;
            let has_temps = self.state.get() == State::Suspended && self.ip.get().number() > code.first_temp();
            let temps = has_temps.then(|| code.live_temps(next).iter()).into_iter().flatten();
            (FIRST_LOCAL..code.first_temp()).chain(temps).chain([CONTEXT_SLOT, CALLEE_SLOT])
        })
    }
}

impl Native for Generator {
    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        let held = self.held.borrow();
        self.live_slots().filter_map(|slot| held.frame.slot(slot)).for_each(&mut *visit);
        [&held.key, &held.value, &held.delegate].into_iter().chain(&held.result).chain(&held.chain).for_each(visit);
    }

    fn clear(&self) {
        let mut held = self.held.take();
        self.live_slots().filter_map(|slot| held.frame.take(slot)).for_each(crate::value::release::drop_in_turn);
        self.state.set(State::Finished);
    }
}

impl Drop for Generator {
    fn drop(&mut self) {
        self.clear();
        HEAP.refund(Generator::size_for(self.function));
    }
}

impl Vm {
    /// Runs the `finally` blocks of a suspended generator that is being destroyed.
    pub(crate) fn destroy_generator(&mut self, object: &Object) -> Result {
        let Some(generator) = Generator::of(object).filter(|generator| generator.state.get() == State::Suspended)
        else {
            return Ok(());
        };
        generator.is_closing.set(true);
        generator.held.borrow_mut().chain.clear();
        generator.held.borrow_mut().delegate = Value::NULL;
        self.poll()?;
        let outcome = generator.run(self, Input::Throw(Abrupt::Unwind));
        if self.abrupt.take_if(|reason| matches!(reason, Abrupt::Unwind)).is_some() {
            Ok(())
        } else {
            outcome.map(drop)
        }
    }
}
