//! Generators. One keeps its frame while it is suspended, and copies it back onto the VM stack to run.

mod loops;
mod methods;
#[allow(unsafe_code)]
pub mod saved;
mod waiting;

use std::cell::{Cell, RefCell};

pub use loops::position;
use saved::{KEY, SavedFrame, VALUE};

use super::dispatch::Stop;

use super::instruction::kind;
use super::{Field, Frame, Ip};
use crate::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, FIRST_LOCAL, Opcode, Slot};
use crate::heap::HEAP;
use crate::{Abrupt, ClassFlags, Function, Native, Object, ObjectFlags, QuickIterator, Result, Throw, Value, Vm};

pub struct Generator {
    pub function: &'static Function,
    pub(crate) state: Cell<State>,
    /// The `yield` that it is at, or the op that made it.
    pub(crate) ip: Cell<Ip>,
    pub(crate) saved: SavedFrame,
    arguments: u64,
    /// Whether it has gone past its first `yield`.
    pub(crate) advanced: Cell<bool>,
    is_closing: Cell<bool>,
    pub(crate) next_key: Cell<i64>,
    held: RefCell<Held>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum State {
    New,
    Suspended,
    Running,
    Finished,
}

#[derive(Default)]
struct Held {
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
    pub fn capture(vm: &mut Vm, frame: Frame, ip: Ip) -> Object {
        let function = frame.function();
        let code = function.code().expect("a generator has code");
        let saved = SavedFrame::new(code.frame_slots);
        saved.save(frame, code.first_temp());
        let class = vm.machine.generator_class.unwrap_or_else(|| vm.builtin_class("Generator"));
        let object = Object::new(vm.machine.generator_class.insert(class), &[Value::NULL]);
        object.set_flag(ObjectFlags::DESTRUCTIBLE, code.has_finally());
        HEAP.charge(size_of::<Generator>());
        object.attach_generator(Box::new(Generator {
            saved,
            function,
            state: Cell::new(State::New),
            ip: Cell::new(ip),
            arguments: frame.link().arguments,
            advanced: Cell::new(false),
            is_closing: Cell::new(false),
            next_key: Cell::new(0),
            held: RefCell::default(),
        }));
        object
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
        self.state.get() == State::Suspended && matches!(self.ip.get().opcode, Opcode::Yield)
    }

    /// Whether it is, or was last, at a `yield from`.
    #[inline(always)]
    fn delegates(&self) -> bool {
        matches!(self.ip.get().opcode, Opcode::YieldFrom)
    }

    /// The line that it is suspended at.
    pub fn line(&self) -> u32 {
        self.function.code().map_or(0, |code| code.ops[self.function.index_of(self.ip.get()) as usize].line)
    }

    pub fn this(&self) -> Option<Object> {
        self.saved_slot(CONTEXT_SLOT)?.into_object()
    }

    fn result(&self) -> Option<Value> {
        self.held.borrow().result.clone()
    }

    /// What its parameters hold now.
    pub fn parameter_values(&self) -> crate::Array {
        let count = self.function.prototype.parameters.len();
        (FIRST_LOCAL..)
            .take(count)
            .filter_map(|slot| Some(self.saved_slot(slot)?.into_dereferenced().or_null()))
            .collect()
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
        if !Generator::of(&next).is_some_and(Generator::delegates) {
            return Some(next).filter(is_live);
        }
        let chain = &mut self.held.borrow_mut().chain;
        while chain.pop_if(|last| !last.as_object().is_some_and(is_live)).is_some() {}
        if let Some(last) = chain.pop().and_then(Value::into_object) {
            next = last;
        }
        for inner in std::iter::successors(Some(next), |outer| Generator::of(outer)?.inner()).take_while(is_live) {
            chain.push(inner.into());
        }
        chain.last().and_then(Value::as_object).cloned()
    }

    #[inline(always)]
    fn with_leaf<Outcome>(&self, action: impl FnOnce(&Generator) -> Outcome) -> Outcome {
        let leaf = if self.delegates() { self.leaf() } else { None };
        action(leaf.as_ref().and_then(Generator::of).unwrap_or(self))
    }

    /// Runs it to its first `yield`, unless it has been started.
    #[inline(always)]
    fn start(&self, vm: &mut Vm) -> Result {
        if self.state.get() != State::New {
            return Ok(());
        }
        vm.unless_speculating()?;
        let outcome = self.resume(vm, Input::Send(Value::NULL));
        self.advanced.set(false);
        outcome
    }

    /// Reads from the generator whose `yield` is current, unless all have finished.
    #[inline]
    fn read<Part>(&self, vm: &mut Vm, part: impl Fn(Frame) -> Part) -> Result<Option<Part>> {
        if let Some(part) = self.with_leaf(|leaf| leaf.is_plainly_suspended().then(|| part(leaf.saved.frame))) {
            return Ok(Some(part));
        } else if let Some(inner) = self.with_leaf(|leaf| leaf.inner().filter(|_| leaf.state.get() == State::Suspended))
        {
            vm.unless_speculating()?;
            // Someone else may have finished a generator that this one yields from. If it returned, its last value stands.
            match Generator::of(&inner).filter(|inner| inner.result().is_some()) {
                Some(inner) => {
                    self.with_leaf(|leaf| drop(leaf.saved.frame.replace(VALUE, inner.saved.frame.get(VALUE))))
                }
                None => self.resume(vm, Input::Send(Value::NULL))?,
            }
        }
        Ok(self.with_leaf(|leaf| (!leaf.is_finished()).then(|| part(leaf.saved.frame))))
    }

    fn current(&self, vm: &mut Vm) -> Result<Option<Value>> {
        self.read(vm, |saved| saved.get(VALUE))
    }

    pub fn key(&self, vm: &mut Vm) -> Result<Value> {
        self.read(vm, |saved| saved.get(KEY)).map(Option::unwrap_or_default)
    }

    #[inline(always)]
    fn current_pair(&self, vm: &mut Vm) -> Result<Option<(Value, Value)>> {
        self.read(vm, |saved| (saved.get(KEY), saved.get(VALUE)))
    }

    /// Runs until something has been yielded, or this generator has finished.
    #[inline(always)]
    fn resume(&self, vm: &mut Vm, input: Input) -> Result {
        self.advanced.set(true);
        let outcome = match input {
            Input::Send(value) => self.send_to_leaf(vm, value),
            input => self.step_leaf(vm, input),
        };
        if matches!(outcome, Ok(Ok(true))) { Ok(()) } else { self.go_on_from(vm, outcome) }
    }

    /// Hands what a step has led to up the `yield from`s.
    fn go_on_from(&self, vm: &mut Vm, mut outcome: Result<Result<bool>>) -> Result {
        loop {
            outcome = match outcome? {
                stepped if self.is_finished() => return stepped.map(drop),
                Ok(true) => return Ok(()),
                Ok(false) => self.send_to_leaf(vm, Value::NULL),
                Err(_) => {
                    let input = vm.abrupt.take().map_or(Input::Send(Value::NULL), Input::Throw);
                    self.step_leaf(vm, input)
                }
            };
        }
    }

    /// The commonest step, with its value in registers.
    #[inline(never)]
    fn send_to_leaf(&self, vm: &mut Vm, value: Value) -> Result<Result<bool>> {
        self.step_leaf(vm, Input::Send(value))
    }

    /// The outer failure is a refusal to run the innermost generator, so there is none to throw into either.
    #[inline(always)]
    fn step_leaf(&self, vm: &mut Vm, input: Input) -> Result<Result<bool>> {
        self.with_leaf(
            #[inline(always)]
            |leaf| match leaf.state.get() {
                State::Running => throw!(vm, Error, "Cannot resume an already running generator"),
                _ => match leaf.advance(vm, input) {
                    Err(throw) if !leaf.is_finished() => Err(throw),
                    outcome => Ok(outcome),
                },
            },
        )
    }

    /// Takes one step of a generator that yields from no unfinished other. Says whether a value is now current.
    #[inline(always)]
    fn advance(&self, vm: &mut Vm, input: Input) -> Result<bool> {
        match input {
            Input::Send(value) if !self.delegates() && !self.is_finished() => self.run(vm, Input::Send(value)),
            input => self.advance_slowly(vm, input),
        }
    }

    #[inline(never)]
    fn advance_slowly(&self, vm: &mut Vm, mut input: Input) -> Result<bool> {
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
        let Some((position, key, value)) = next else { return Ok(Some(Input::Send(Value::NULL))) };
        self.held.borrow_mut().position = position;
        self.set_current(key, value);
        Ok(None)
    }

    /// Runs its own frame, on the native stack. Says whether a value is now current.
    #[inline(always)]
    fn run(&self, vm: &mut Vm, input: Input) -> Result<bool> {
        let room = vm.unless_speculating().and_then(|()| vm.check_native_stack());
        let frame = room.and_then(|()| vm.free_frame(self.function.runtime.frame_slots as usize))?;
        self.saved.restore(frame, CALLEE_SLOT..self.saved_end());
        self.state.set(State::Running);
        let stop = vm.run_from_host(
            frame,
            self.arguments,
            #[inline(always)]
            |vm| {
                if let Input::Send(value) = input {
                    return Some(self.send_into(frame, value));
                }
                let next = self.send_into(frame, Value::NULL);
                vm.machine.ip = self.ip.get();
                match input {
                    Input::Throw(reason) => vm.abrupt = Some(reason),
                    Input::Refuse { class, message } => _ = vm.throw(class, message.into()),
                    Input::Send(_) => {}
                }
                vm.unwind(next)
            },
        );
        match stop {
            Stop::Suspended if self.is_closing.get() => self.refuse_suspension(vm, frame),
            Stop::Suspended => Ok(self.suspend(vm, frame)),
            _ => {
                self.finish((stop == Stop::Returned).then(|| frame.take(0).into_dereferenced()));
                vm.poll().and(if stop == Stop::Returned { Ok(false) } else { Err(Throw(())) })
            }
        }
    }

    /// The first slot that is not saved.
    #[inline(always)]
    fn saved_end(&self) -> Slot {
        self.ip.get().number()
    }

    /// Gives the `yield` that the frame is at its result, and returns the instruction to go on with.
    #[inline(always)]
    fn send_into(&self, frame: Frame, value: Value) -> Ip {
        let ip = self.ip.get();
        if ip.kind(Field::Dest) == kind::TEMP {
            frame.put(ip.slot(Field::Dest), value);
        }
        ip.next()
    }

    fn finish(&self, result: Option<Value>) {
        self.state.set(State::Finished);
        self.held.borrow_mut().result = result;
    }

    /// Takes the frame off the stack, and returns the value and the key that are in the two slots above its temporaries.
    #[inline(always)]
    fn take_off_stack(&self, vm: &mut Vm, frame: Frame) -> (Value, Value) {
        let (ip, link) = (vm.machine.ip, frame.link());
        (vm.machine.frame, vm.machine.ip) = (link.caller, link.caller_ip);
        self.ip.set(ip);
        self.state.set(State::Suspended);
        self.saved.save(frame, ip.number());
        (frame.take(ip.number()), frame.take(ip.number() + 1))
    }

    #[cold]
    fn refuse_suspension(&self, vm: &mut Vm, frame: Frame) -> Result<bool> {
        let _yielded = self.take_off_stack(vm, frame);
        let message = match self.ip.get().opcode {
            Opcode::Yield => "Cannot yield from finally in a force-closed generator",
            _ => "Cannot use \"yield from\" in a force-closed generator",
        };
        self.run(vm, Input::Refuse { class: "Error", message })
    }

    /// Says whether a value is now current.
    #[inline(always)]
    fn suspend(&self, vm: &mut Vm, frame: Frame) -> bool {
        vm.offer_sample(|| Some(frame));
        let (value, key) = self.take_off_stack(vm, frame);
        if self.ip.get().opcode == Opcode::YieldFrom {
            return self.delegate_to(value);
        }
        let key = if key.is_undefined() { self.next_key.get().into() } else { key };
        if let Some(int) = key.as_int() {
            self.next_key.set(self.next_key.get().max(int.wrapping_add(1)));
        }
        self.set_current(key, value);
        true
    }

    #[inline(never)]
    fn delegate_to(&self, delegate: Value) -> bool {
        // A generator that is already under way has a current value, and it comes first.
        let inner = delegate.as_object().and_then(Generator::of);
        let has_current = inner.is_some_and(|inner| inner.with_leaf(|leaf| leaf.state.get() == State::Suspended));
        let mut held = self.held.borrow_mut();
        (held.delegate, held.position) = (delegate, 0);
        has_current
    }

    #[inline(always)]
    fn set_current(&self, key: Value, value: Value) {
        self.saved.frame.replace(VALUE, value);
        self.saved.frame.replace(KEY, key);
    }

    /// A slot of its frame, if that is off the stack.
    fn saved_slot(&self, slot: Slot) -> Option<Value> {
        matches!(self.state.get(), State::New | State::Suspended).then(|| self.saved.frame.get(slot))
    }

    /// The slots of the saved frame that hold values, in the order that they are freed.
    fn live_slots(&self) -> impl Iterator<Item = Slot> {
        let code = self.function.code().filter(|_| matches!(self.state.get(), State::New | State::Suspended));
        code.into_iter().flat_map(|code| {
            let next = self.function.index_of(self.ip.get()) + 1;
            let end = self.saved_end();
            let temps = (end > code.first_temp()).then(|| code.live_temps(next).iter()).into_iter().flatten();
            // The result of the `yield` is live after it, but has not been sent yet.
            let temps = temps.filter(move |&slot| slot < end);
            (FIRST_LOCAL..code.first_temp()).chain(temps).chain([CONTEXT_SLOT, CALLEE_SLOT])
        })
    }
}

impl QuickIterator for Generator {
    fn step(&self, vm: &mut Vm, _: &Object, is_first: bool) -> Result<Option<Value>> {
        vm.unless_speculating()?;
        if is_first { self.start(vm) } else { self.resume(vm, Input::Send(Value::NULL)) }?;
        Ok(self.current(vm)?.map(Value::into_dereferenced))
    }

    fn key(&self, vm: &mut Vm, _: &Object) -> Result<Value> {
        Generator::key(self, vm)
    }
}

impl Native for Generator {
    fn quick_iterator(&self) -> Option<&dyn QuickIterator> {
        Some(self)
    }

    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        let held = self.held.borrow();
        self.live_slots().chain([KEY, VALUE]).for_each(|slot| self.saved.frame.with_row(slot, 1, |row| visit(&row[0])));
        std::iter::once(&held.delegate).chain(&held.result).chain(&held.chain).for_each(visit);
    }

    fn clear(&self) {
        let _held = self.held.take();
        self.live_slots().map(|slot| self.saved.frame.take(slot)).for_each(crate::value::release::drop_in_turn);
        self.saved.frame.replace(KEY, Value::NULL);
        self.saved.frame.replace(VALUE, Value::NULL);
        self.state.set(State::Finished);
    }
}

impl Drop for Generator {
    fn drop(&mut self) {
        self.clear();
        HEAP.refund(size_of::<Generator>());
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
