//! A `foreach` over a generator that is at a plain `yield` runs it as a call does: on the VM stack, with no native frame.
//!
//! However the generator's frame is left, the loop's `Iterate` runs again, and its position says what has happened.

use super::{Generator, Input, State};
use crate::bytecode::{CALLEE_SLOT, Slot};
use crate::interp::frame::{Link, TO_INTERPRETER};
use crate::interp::{Field, Frame, Ip};
use crate::{Abrupt, Result, Value, Vm};

/// The positions of such a loop, after the first round's zero.
pub mod position {
    /// The generator is to be resumed.
    pub const NEXT: usize = 1;
    /// It has been, and has a current value.
    pub const YIELDED: usize = 2;
    /// One that it yields from has thrown the exception that is in the slot of the loop's key.
    pub const THREW: usize = 3;
}

impl Generator {
    /// The `yield` that resuming this generator goes on from, and the generator that is at it.
    #[inline(always)]
    pub fn resumption(&self) -> Option<(std::ptr::NonNull<Generator>, &'static crate::Function, Ip)> {
        self.with_leaf(|leaf| leaf.is_plainly_suspended().then(|| (leaf.into(), leaf.function, leaf.ip.get())))
    }

    /// Moves the VM from an `Iterate` into the generator, if that needs nothing more.
    #[inline(always)]
    pub(in crate::interp) fn enter_from_loop(&self, vm: &mut Vm, caller: Frame, ip: Ip) -> Option<Ip> {
        let frame = caller.inner(caller.function().runtime.frame_slots);
        self.with_leaf(|leaf| {
            let fits = frame.inner(leaf.function.runtime.frame_slots).address() <= vm.machine.stack_limit;
            (fits && leaf.is_plainly_suspended()).then_some(())?;
            self.advanced.set(true);
            caller.put(ip.slot(Field::A) + 1, position::YIELDED);
            leaf.state.set(State::Running);
            leaf.place(frame, caller, ip, CALLEE_SLOT..leaf.saved_end());
            vm.machine.frame = Some(frame);
            Some(leaf.send_into(frame, Value::NULL))
        })
    }

    pub fn header_and_locals(&self) -> std::ops::Range<Slot> {
        CALLEE_SLOT..self.function.code().map_or(CALLEE_SLOT, |code| code.first_temp())
    }

    /// Copies slots of the saved frame onto the stack, and links that frame to a loop.
    #[inline(always)]
    pub fn place(&self, frame: Frame, caller: Frame, caller_ip: Ip, slots: impl Iterator<Item = Slot>) {
        self.saved.restore(frame, slots);
        frame.set_link(Link { caller: Some(caller), caller_ip, return_to: TO_INTERPRETER, arguments: self.arguments });
    }

    /// The next key and value for a loop by value, which is at this position and has this in its key's slot.
    #[inline(always)]
    pub(in crate::interp) fn next_from(
        &self,
        vm: &mut Vm,
        position: usize,
        key: impl FnOnce() -> Value,
    ) -> Result<Option<(Value, Value)>> {
        match position {
            0 => self.start(vm)?,
            position::YIELDED => {}
            position::THREW => {
                let reason = key().into_object().map_or(Abrupt::Unwind, Abrupt::Exception);
                self.resume(vm, Input::Throw(reason))?
            }
            _ => self.resume(vm, Input::Send(Value::NULL))?,
        }
        self.current_pair(vm)
    }
}

/// The loop that has resumed a frame.
struct Loop {
    frame: Frame,
    ip: Ip,
}

impl Loop {
    #[inline(always)]
    fn of(link: Link) -> Loop {
        Loop { frame: link.caller.expect("a loop has a frame"), ip: link.caller_ip }
    }

    /// Passes the loop's own generator, and the one that is running for it.
    #[inline(always)]
    fn with_generators<Outcome>(&self, action: impl FnOnce(&Generator, &Generator) -> Outcome) -> Outcome {
        self.frame.with_row(self.ip.slot(Field::A), 1, |subject| {
            let subject = subject[0].as_object().and_then(Generator::of).expect("the loop is over a generator");
            subject.with_leaf(|leaf| action(subject, leaf))
        })
    }

    fn set_position(&self, position: usize) {
        self.frame.put(self.ip.slot(Field::A) + 1, position);
    }
}

impl Vm {
    /// The VM is at a `yield` or a `yield from`, in a frame that a loop has resumed.
    #[inline(never)]
    pub(in crate::interp) fn suspend_to_loop(&mut self, frame: Frame) -> Ip {
        self.offer_sample(|| Some(frame));
        let resumer = Loop::of(frame.link());
        if !resumer.with_generators(|_, leaf| leaf.suspend(self, frame)) {
            resumer.set_position(position::NEXT);
        }
        resumer.ip
    }

    /// Such a frame has returned, and been popped.
    pub(in crate::interp) fn return_to_loop(&mut self, link: Link, result: Value) -> Ip {
        let resumer = Loop::of(link);
        resumer.with_generators(|_, leaf| leaf.finish(Some(result)));
        resumer.set_position(position::NEXT);
        resumer.ip
    }

    /// Such a frame has been unwound. An exception goes on to the generator that yields from it, by way of the loop.
    pub(in crate::interp) fn unwind_to_loop(&mut self, link: Link) -> Option<Ip> {
        let resumer = Loop::of(link);
        let is_delegate = resumer.with_generators(|subject, leaf| {
            leaf.finish(None);
            !std::ptr::eq(subject, leaf)
        });
        let is_thrown = |reason: &mut Abrupt| is_delegate && matches!(reason, Abrupt::Exception(_) | Abrupt::Unwind);
        let held = match self.abrupt.take_if(is_thrown)? {
            Abrupt::Exception(exception) => exception.into(),
            _ => Value::NULL,
        };
        resumer.frame.replace(resumer.ip.slot(Field::A) + 2, held);
        resumer.set_position(position::THREW);
        Some(resumer.ip)
    }
}
