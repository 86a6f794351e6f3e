//! VM stacks, and the native stack that builtins recurse on.

use std::ptr::NonNull;

use memmap2::{MmapMut, MmapOptions, UncheckedAdvice};

use super::{Activation, Frame, Ip};
use crate::heap::{HEAP, out_of_memory};
use crate::{FunctionFlags, Result, Vm};

/// Address space only: pages are touched, and counted against `memory_limit`, as the stack grows.
const MAIN_BYTES: usize = 2 << 30;
const FIBER_BYTES: usize = 32 << 20;
/// Past the limit there are always this many slots more, for the frames that compiled code has inlined.
pub const SPARE_SLOTS: u32 = 512;
const GROWTH: usize = 16 << 10;
const MAIN_NATIVE_BYTES: usize = 256 << 20;
/// Kept free for what runs between two checks.
const NATIVE_MARGIN: usize = if cfg!(debug_assertions) { 256 << 10 } else { 64 << 10 };

/// About what a call from a builtin takes of the native stack.
const CALLBACK_BYTES: usize = 512;
/// A recursion is looked for among this many of the innermost calls.
const LONGEST_CYCLE: usize = 64;

/// A VM stack. While it is not the running one, it also remembers where its program is.
pub struct Stack {
    memory: MmapMut,
    /// The bytes that frames may use so far.
    granted: usize,
    /// The native stack must not go below this address.
    native_limit: usize,
    native_bytes: usize,
    frame: Option<Frame>,
    ip: Ip,
}

impl Stack {
    fn with_room(bytes: usize) -> std::io::Result<Stack> {
        let memory = MmapOptions::new().len(bytes).no_reserve_swap().map_anon()?;
        HEAP.charge(GROWTH);
        Ok(Stack { memory, granted: GROWTH, native_limit: 0, native_bytes: 0, frame: None, ip: Ip::NATIVE })
    }

    pub(super) fn main() -> Stack {
        Stack::with_room(MAIN_BYTES).unwrap_or_else(|_| out_of_memory(MAIN_BYTES))
    }

    /// For a fiber, which calls `Vm::bound_native_stack` once it runs on it.
    pub fn new() -> std::io::Result<Stack> {
        Stack::with_room(FIBER_BYTES)
    }

    pub(super) fn limit(&self) -> usize {
        self.memory.as_ptr() as usize + self.granted
    }

    /// The calls in progress on a stack that is not running, innermost first. The last is the stack's first.
    pub fn frames(&self) -> impl Iterator<Item = Activation<'_>> {
        self.own(super::activation::walk(self.frame, self.ip))
    }

    /// Ends the calls where they go on to the stack that started this one.
    fn own<'vm>(&self, calls: impl Iterator<Item = Activation<'vm>>) -> impl Iterator<Item = Activation<'vm>> {
        let range = self.memory.as_ptr_range();
        calls.take_while(move |call| range.contains(&(call.frame().address() as *const u8)))
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        HEAP.refund(self.granted);
    }
}

impl Vm {
    /// Makes `other` the running stack, and leaves in it the one that was.
    pub fn swap_stack(&mut self, other: &mut Stack) {
        let machine = &mut self.machine;
        (machine.stack.frame, machine.stack.ip) = (machine.frame, machine.ip);
        std::mem::swap(&mut machine.stack, other);
        (machine.frame, machine.ip, machine.stack_limit) =
            (machine.stack.frame, machine.stack.ip, machine.stack.limit());
    }

    /// Where a frame that Rust calls goes, with room for that many slots.
    #[inline(always)]
    pub(super) fn free_frame(&mut self, slots: usize) -> Result<Frame> {
        let frame = match self.machine.frame {
            Some(frame) => frame.end(),
            None => Frame::at(NonNull::from(&mut *self.machine.stack.memory).cast()),
        };
        self.make_room(frame, slots).map(|()| frame)
    }

    #[inline]
    pub(super) fn make_room(&mut self, frame: Frame, slots: usize) -> Result {
        let end = frame.address() + slots * size_of::<crate::Value>();
        if end > self.machine.stack_limit { self.grow_stack(end - self.machine.stack_limit) } else { Ok(()) }
    }

    #[cold]
    fn grow_stack(&mut self, needed: usize) -> Result {
        let bytes = needed.next_multiple_of(GROWTH).max(self.machine.stack.granted / 16).next_multiple_of(GROWTH);
        self.reserve(bytes)?;
        let stack = &mut self.machine.stack;
        if stack.granted + bytes + SPARE_SLOTS as usize * size_of::<crate::Value>() > stack.memory.len() {
            let size = stack.memory.len();
            return fatal!(self, "Maximum VM stack size of {size} bytes reached. Infinite recursion?");
        }
        HEAP.charge(bytes);
        stack.granted += bytes;
        self.machine.stack_limit = stack.limit();
        Ok(())
    }

    /// Gives back what deep recursion has taken, unless code is running.
    pub(crate) fn shrink_stack(&mut self) {
        let stack = &mut self.machine.stack;
        if self.machine.frame.is_none() {
            // SAFETY: there is no frame whose contents could be lost.
            _ = unsafe { stack.memory.unchecked_advise(UncheckedAdvice::DontNeed) };
            HEAP.refund(std::mem::replace(&mut stack.granted, GROWTH) - GROWTH);
            self.machine.stack_limit = stack.limit();
        }
    }

    /// Says that the native stack has about `bytes` left below the caller.
    pub fn bound_native_stack(&mut self, bytes: usize) {
        self.machine.stack.native_limit = native_stack_pointer() - bytes + NATIVE_MARGIN;
        self.machine.stack.native_bytes = bytes;
    }

    /// Fails with PHP's error when the native stack is nearly used up. Call it in recursion that input drives.
    #[inline]
    pub fn check_native_stack(&mut self) -> Result {
        if native_stack_pointer() < self.machine.stack.native_limit { self.refuse_recursion() } else { Ok(()) }
    }

    /// A twin calls back without the native stack, but endless recursion through it must end as through its builtin.
    #[cold]
    pub(super) fn check_nested_callbacks(&mut self) -> Result {
        let stack = &self.machine.stack;
        let internal = || stack.own(self.frames()).map(|frame| frame.function().is(FunctionFlags::INTERNAL));
        let callbacks_among = |calls| {
            internal().zip(internal().skip(1)).take(calls).filter(|&(callee, caller)| caller && !callee).count()
        };
        let most = stack.native_bytes / CALLBACK_BYTES;
        let is_too_deep = callbacks_among(LONGEST_CYCLE) > 0 && callbacks_among(usize::MAX) > most;
        if is_too_deep { self.refuse_recursion() } else { Ok(()) }
    }

    #[cold]
    fn refuse_recursion(&mut self) -> Result {
        // Making the error takes stack too.
        let (limit, bytes) = (std::mem::take(&mut self.machine.stack.native_limit), self.machine.stack.native_bytes);
        let settings = "zend.max_allowed_stack_size - zend.reserved_stack_size";
        let refusal =
            throw!(self, Error, "Maximum call stack size of {bytes} bytes ({settings}) reached. Infinite recursion?");
        self.machine.stack.native_limit = limit;
        refusal
    }

    /// Runs `main` on a native stack that is large, and that `check_native_stack` knows.
    pub fn on_large_stack<T>(&mut self, main: impl FnOnce(&mut Vm) -> T) -> T {
        self.on_native_stack(MAIN_NATIVE_BYTES, main)
    }

    pub fn on_native_stack<T>(&mut self, bytes: usize, main: impl FnOnce(&mut Vm) -> T) -> T {
        let stack = corosensei::stack::DefaultStack::new(bytes).unwrap_or_else(|_| out_of_memory(bytes));
        let outer = (self.machine.stack.native_limit, self.machine.stack.native_bytes);
        let outcome = corosensei::on_stack(stack, || {
            self.bound_native_stack(bytes);
            main(self)
        });
        (self.machine.stack.native_limit, self.machine.stack.native_bytes) = outer;
        outcome
    }
}

#[inline(always)]
fn native_stack_pointer() -> usize {
    let marker = 0u8;
    &raw const marker as usize
}
