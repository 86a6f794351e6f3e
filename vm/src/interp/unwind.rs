//! Taking an exception, an `exit` or a fatal error up the frames.

use super::frame::TO_HOST;
use super::{Frame, Ip};
use crate::bytecode::{FINALLY_RETHROWS, Opcode, Slot, TryRegion};
use crate::value::ObjectFlags;
use crate::{Abrupt, Code, Tag, Value, Vm};

impl Vm {
    /// Finds the `catch` or `finally` to go on with, and moves the VM to its frame. Gives nothing once it has popped a
    /// frame that Rust called.
    ///
    /// The VM is at the instruction to blame. The temporaries to free are those live before `live_at`: that one if it
    /// failed, or the next if it had finished.
    #[inline(never)]
    pub(super) fn unwind(&mut self, live_at: Ip) -> Option<Ip> {
        let (mut live_at, mut callee_slot) = (live_at, Slot::MAX);
        loop {
            let frame = self.machine.current_frame();
            let link = frame.link();
            match frame.code() {
                _ if self.must_abandon_frame() => self.abandon_frame(frame),
                None => _ = self.pop_frame(frame, super::steps::end_of_arguments(frame)),
                Some(code) => {
                    if let Some(handler) = self.unwind_frame(frame, code, live_at, callee_slot) {
                        return Some(handler);
                    }
                    self.pop_frame(frame, code.first_temp());
                }
            }
            if link.is_from_loop()
                && let Some(next) = self.unwind_to_loop(link)
            {
                return Some(next);
            }
            let caller = link.caller.filter(|_| link.return_to != TO_HOST)?;
            (live_at, callee_slot) =
                (link.caller_ip, ((frame.address() - caller.address()) / size_of::<Value>()) as Slot);
        }
    }

    /// A session needs its memory back, but a frame that found no room to be entered has no locals to free.
    fn must_abandon_frame(&self) -> bool {
        matches!(self.abrupt, Some(Abrupt::Fatal))
            && (!self.is_interactive() || self.machine.ip.opcode == Opcode::Enter)
    }

    /// After a fatal error nothing is freed, but shutdown functions still see the global variables.
    fn abandon_frame(&mut self, frame: Frame) {
        crate::heap::audit::waive();
        self.detach_script(frame);
        (self.machine.frame, self.machine.ip) = (frame.link().caller, frame.link().caller_ip);
    }

    /// Frees temporaries below `end`, down to a `try` that takes over if there is one.
    fn unwind_frame(&mut self, frame: Frame, code: &'static Code, live_at: Ip, mut end: Slot) -> Option<Ip> {
        let function = frame.function();
        let (index, live_index) = (function.index_of(self.machine.ip), function.index_of(live_at));
        // A jump or a `return` that ends a loop has already left the `try` statements inside it.
        let op = &code.ops[index as usize];
        let ended_loop = op.a.slot().filter(|_| op.opcode == Opcode::IterateEnd).unwrap_or(Slot::MAX);
        for region in code.tries.iter().filter(|region| region.first_temp < ended_loop) {
            if region.finally.contains(&index) {
                self.chain_held_exception(frame, region, op.opcode == Opcode::Rethrow);
            }
            if !(region.body.start..region.catches.end).contains(&index) {
                continue;
            }
            self.free_temps(frame, code, live_index, region.first_temp..end);
            end = end.min(region.first_temp);
            if let Some(handler) = self.enter_handler(frame, region, index) {
                return Some(function.runtime.entry.get().skip(handler));
            }
        }
        self.free_temps(frame, code, live_index, 0..end);
        None
    }

    fn chain_held_exception(&mut self, frame: Frame, region: &TryRegion, after_finally: bool) {
        if frame.get(region.first_temp).as_int() != Some(FINALLY_RETHROWS) {
            return;
        }
        match (&self.abrupt, frame.take(region.first_temp + 1).into_object()) {
            (Some(Abrupt::Exception(exception)), Some(held)) => self.chain_exception(&exception.clone(), held),
            // Once a generator that is being destroyed has run a `finally`, what an outer one held up is thrown.
            (Some(Abrupt::Unwind), Some(held)) if after_finally => self.abrupt = Some(Abrupt::Exception(held)),
            _ => {}
        }
    }

    fn enter_handler(&mut self, frame: Frame, region: &TryRegion, index: u32) -> Option<u32> {
        let catches = region.body.contains(&index) && !region.catches.is_empty();
        let held = match self.abrupt.take() {
            Some(Abrupt::Exception(exception)) if catches => {
                frame.put(region.first_temp, exception);
                return Some(region.catches.start);
            }
            Some(Abrupt::Exception(exception)) if !region.finally.is_empty() => exception.into(),
            Some(Abrupt::Unwind) if !region.finally.is_empty() => Value::NULL,
            abrupt => {
                self.abrupt = abrupt;
                return None;
            }
        };
        frame.put(region.first_temp, FINALLY_RETHROWS);
        frame.put(region.first_temp + 1, held);
        Some(region.finally.start)
    }

    fn free_temps(&mut self, frame: Frame, code: &Code, index: u32, range: std::ops::Range<Slot>) {
        for slot in code.live_temps(index).iter().filter(|slot| range.contains(slot)) {
            let value = frame.take(slot);
            if value.tag() == Tag::Silence {
                self.end_silence(value.payload() as i64);
            }
            // An object whose constructor has not finished gets no destructor.
            if let Some(object) = value.as_object().filter(|object| object.has_flag(ObjectFlags::DESTRUCTIBLE))
                && let Some(op) = code.producer(index, slot)
                && matches!(op.opcode, Opcode::New(_))
                && (op.dest.slot() == Some(slot) && index <= op.number)
            {
                object.set_flag(ObjectFlags::DESTRUCTIBLE, false);
            }
            crate::value::release::drop_in_turn(value);
        }
        // A destructor that throws only changes what is being unwound.
        _ = self.poll();
    }
}
