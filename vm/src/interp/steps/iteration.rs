//! `foreach`. Its three temporaries hold the subject, a position, and the key, unless that is still to be asked for.
//!
//! The subject is an array, a reference to one, or an object. Which of those it is says how to go on.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use super::iterator_position::{IN_NEXT, IN_VALID};
use super::{A, Dest, Step};
use crate::bytecode::{ITERATION_SLOTS, Opcode, Slot};
use crate::class::IteratorMethods;
use crate::interp::Ip;
use crate::interp::generator::{Generator, position};
use crate::{Array, ClassFlags, Object, Reference, Result, Value, View, Vm};

/// Set in the position of a loop by reference over an object.
pub const BY_REFERENCE: usize = 1 << 40;

/// The step of an `Iterate` that the VM is at, in a loop by value over a generator.
#[inline(never)]
pub fn iterate_generator(vm: &mut Vm, generator: &Generator) -> Result<Ip> {
    let (frame, ip) = (vm.machine.current_frame(), vm.machine.ip);
    let (when, first) = (matches!(ip.opcode, Opcode::Iterate(true)), ip.slot(A));
    let position = frame.replace(first + 1, position::NEXT.into()).payload() as usize;
    let next = generator.next_from(vm, position, || frame.replace(first + 2, Value::NULL))?;
    let Some((key, value)) = next else { return Ok(ip.jump_if(!when)) };
    frame.replace(first + 2, key);
    Step { vm, frame, ip }.store(value.into_dereferenced()).map(|()| ip.jump_if(when))
}

/// The same, but it may go on in the generator's frame, which compiled code does not expect of a step.
#[inline(never)]
pub fn enter_generator(vm: &mut Vm, generator: &Generator) -> Result<Ip> {
    let (frame, ip) = (vm.machine.current_frame(), vm.machine.ip);
    generator.enter_from_loop(vm, frame, ip).map_or_else(|| iterate_generator(vm, generator), Ok)
}

/// Tells the table that a loop goes through, if it may change meanwhile, that the loop starts or ends.
#[inline]
pub fn count_loop(subject: &Value, starts: bool) {
    let count = |table: &mut Array| if starts { table.start_loop() } else { table.end_loop() };
    match subject.view() {
        View::Reference(variable) => variable.modify(|value| value.as_array_mut().map(count)),
        View::Object(object) => object.extra().and_then(|extra| extra.dynamic.borrow_mut().as_mut().map(count)),
        _ => None,
    };
}

/// The positions of the loops that builtins are running, each with the address of its variable.
#[derive(Default)]
struct BuiltinLoops(Vec<(usize, Weak<Cell<usize>>)>);

impl Step<'_> {
    #[inline(never)]
    pub(super) fn start_iteration(&mut self, by_reference: bool) -> Result<Ip> {
        let source = self.read_or_share(A)?;
        let value = source.dereferenced();
        let (subject, position) = match value.view() {
            View::Array(_) if by_reference => ({ source }.make_reference().into(), 0),
            View::Array(_) => (value, 0),
            View::Object(object) => {
                (self.start_object(object, by_reference)?.into(), usize::from(by_reference) * BY_REFERENCE)
            }
            _ => {
                warning!(self.vm, "foreach() argument must be of type array|object, {} given", value.value_name())?;
                return Ok(self.ip.target());
            }
        };
        count_loop(&subject, true);
        let first = self.ip.slot(Dest);
        (first..).zip([subject, position.into(), Value::NULL]).for_each(|(slot, value)| self.frame.put(slot, value));
        Ok(self.ip.next())
    }

    fn start_object(&mut self, object: &Object, by_reference: bool) -> Result<Object> {
        if !object.class().is(ClassFlags::TRAVERSABLE) {
            return Ok(object.clone());
        }
        let iterator = self.vm.iterator_of(object)?;
        if let Some(generator) = Generator::of(&iterator) {
            generator.start_loop(self.vm, by_reference)?;
        } else if by_reference && !iterator.class().iterates_by_reference() {
            return throw!(self.vm, Error, "An iterator cannot be used with foreach by reference");
        } else if let Some(methods) = iterator.class().members().magic.iterator {
            self.vm.call_method(methods.rewind, &iterator, &[])?;
        }
        Ok(iterator)
    }

    #[inline(never)]
    pub(super) fn iterate(&mut self, when: bool) -> Result<Ip> {
        let first = self.ip.slot(A);
        let (subject, position) = (self.frame.get(first), self.frame.get(first + 1).payload() as usize);
        if let Some(generator) = subject.as_object().and_then(Generator::of).filter(|_| position < BY_REFERENCE) {
            return iterate_generator(self.vm, generator);
        }
        let next = match subject.view() {
            View::Array(array) => array.next_position(position).map(|found| (found + 1, array.value_at(found))),
            View::Reference(reference) => self.next_by_reference(first, reference, position)?,
            View::Object(object) => self.next_of_object(first, object, position)?,
            _ => None,
        };
        let Some((position, value)) = next else { return Ok(self.ip.jump_if(!when)) };
        self.frame.put(first + 1, position);
        self.store(value).map(|()| self.ip.jump_if(when))
    }

    fn next_by_reference(
        &mut self,
        first: Slot,
        variable: &Reference,
        position: usize,
    ) -> Result<Option<(usize, Value)>> {
        let next = variable.modify(|value| Some(value.as_array_mut()?.share_next(position)));
        let Some(next) = next else {
            let name = variable.get().value_name();
            return warning!(self.vm, "foreach() argument must be of type array|object, {name} given").map(|()| None);
        };
        Ok(next.map(|(position, key, element)| {
            self.frame.replace(first + 2, key);
            (position, element.into())
        }))
    }

    fn next_of_object(&mut self, first: Slot, object: &Object, position: usize) -> Result<Option<(usize, Value)>> {
        let (flag, is_first) = (position & BY_REFERENCE, position & !BY_REFERENCE == 0);
        if let Some(generator) = Generator::of(object) {
            let Some((key, value)) = generator.next_from(self.vm, position - flag, Value::default)? else {
                return Ok(None);
            };
            self.frame.replace(first + 2, key);
            return Ok(Some((flag | position::NEXT, value)));
        }
        let Some(methods) = object.class().members().magic.iterator else {
            let next = self.vm.next_property(object, position - flag, self.accessor(), flag != 0)?;
            return Ok(next.map(|(position, key, value)| {
                self.frame.replace(first + 2, key);
                (flag | position, value)
            }));
        };
        if let Some(quick) = object.quick_iterator(&methods).filter(|_| flag == 0) {
            return Ok(quick.step(self.vm, object, is_first)?.map(|value| (1, value)));
        }
        if !is_first {
            self.vm.call_method(methods.next, object, &[])?;
        }
        let is_valid = self.vm.call_method(methods.valid, object, &[])?.to_bool();
        if is_valid { self.current_of(object, methods, flag).map(Some) } else { Ok(None) }
    }

    fn current_of(&mut self, object: &Object, methods: IteratorMethods, flag: usize) -> Result<(usize, Value)> {
        let current = methods.current_reference.filter(|_| flag != 0).unwrap_or(methods.current);
        let value = self.vm.call_for_reference(&crate::Callable::method(current, object), &[])?;
        if flag != 0 && value.as_reference().is_none() {
            return throw!(self.vm, Error, "An iterator cannot be used with foreach by reference");
        }
        Ok((flag | 1, if flag != 0 { value } else { value.into_dereferenced() }))
    }

    /// Goes on with a round of a loop by value, from the result of one of the iterator's methods.
    pub(super) fn finish_iteration(&mut self, when: bool, result: Value) -> Result<Ip> {
        let first = self.ip.slot(A);
        let (subject, phase) = (self.frame.get(first), self.frame.replace(first + 1, 1.into()).payload() as usize);
        let iterator = subject.as_object().and_then(|object| Some((object, object.class().members().magic.iterator?)));
        let value = match (phase, iterator) {
            (IN_NEXT, Some((object, _))) => self.next_of_object(first, object, 0)?.map(|(_, value)| value),
            (IN_VALID, Some((object, methods))) if result.to_bool() => Some(self.current_of(object, methods, 0)?.1),
            _ => Some(result).filter(|_| phase != IN_VALID),
        };
        let Some(value) = value else { return Ok(self.ip.jump_if(!when)) };
        self.store(value).map(|()| self.ip.jump_if(when))
    }

    pub(super) fn iteration_key(&mut self) -> Result<Value> {
        let first = self.ip.slot(A);
        let subject = self.frame.get(first);
        match subject.view() {
            View::Array(array) => Ok(array.key_at(self.frame.get(first + 1).payload() as usize - 1).into()),
            View::Object(object) => match (Generator::of(object), object.class().members().magic.iterator) {
                (None, Some(methods)) => match object.quick_iterator(&methods) {
                    Some(quick) => quick.key(self.vm, object),
                    None => self.vm.call_method(methods.key, object, &[]),
                },
                _ => Ok(self.frame.replace(first + 2, Value::NULL)),
            },
            _ => Ok(self.frame.replace(first + 2, Value::NULL)),
        }
    }

    pub(super) fn end_iteration(&mut self) -> Result<Ip> {
        count_loop(&self.frame.get(self.ip.slot(A)), false);
        (0..ITERATION_SLOTS).for_each(|offset| drop(self.frame.take(self.ip.slot(A) + offset)));
        Ok(self.ip.next())
    }
}

impl Vm {
    /// A position in a variable's array, which `move_loops` treats as that of a `foreach`.
    pub fn loop_position(&mut self, variable: &Reference) -> Rc<Cell<usize>> {
        let (position, BuiltinLoops(loops)) = (Rc::default(), self.state());
        while loops.pop_if(|(_, position)| position.strong_count() == 0).is_some() {}
        loops.push((variable.address(), Rc::downgrade(&position)));
        position
    }

    /// Keeps the loops by reference over an array at their elements, before `inserted` new ones take the place of
    /// those in `removed`, and any holes close.
    #[inline(always)]
    pub fn move_loops(&mut self, variable: &Reference, removed: std::ops::Range<usize>, inserted: usize) -> Result {
        if let Some(array) = variable.get().into_array().filter(Array::is_pinned) {
            self.unless_speculating()?;
            self.move_loops_over(&array, variable, removed, inserted);
        }
        Ok(())
    }

    #[cold]
    fn move_loops_over(
        &mut self,
        array: &Array,
        variable: &Reference,
        removed: std::ops::Range<usize>,
        inserted: usize,
    ) {
        let moved = |next: usize| {
            let passed = array.positions().take_while(|&position| position < next).count();
            if passed < removed.start { passed } else { removed.start + inserted + passed.saturating_sub(removed.end) }
        };
        let builtin_loops = self.state::<BuiltinLoops>().0.iter().filter(|(address, _)| *address == variable.address());
        builtin_loops.filter_map(|(_, position)| position.upgrade()).for_each(|position| position.update(moved));
        for (activation, code) in self.frames().filter_map(|call| Some((call, call.function().code()?))) {
            let (frame, index) = (activation.frame(), activation.index());
            let is_around = |op: &&crate::bytecode::Op| {
                op.opcode == Opcode::IterateStart { by_reference: true } && index < op.number
            };
            for first in code.ops[..index as usize].iter().filter(is_around).filter_map(|op| op.dest.slot()) {
                if code.live_temps(index).contains(first)
                    && frame.get(first).as_reference().is_some_and(|subject| subject.as_ptr() == variable.as_ptr())
                {
                    frame.put(first + 1, moved(frame.get(first + 1).payload() as usize));
                }
            }
        }
    }
}
