//! Frames: rows of slots on a VM stack, which never move while they run.

use std::ptr::NonNull;

use super::Ip;
use crate::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, Code, FIRST_LOCAL, Slot};
use crate::value::Raw;
use crate::{Class, Function, Object, Tag, Value, closure_slot};

/// The first two slots. A result overwrites the first.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Link {
    pub caller: Option<Frame>,
    /// The caller's call.
    pub caller_ip: Ip,
    /// One of the `TO_` words, or an address in compiled code.
    pub return_to: usize,
    /// How many were passed. With `NAMED_ARGUMENTS`, an array of those that no parameter took follows them.
    pub arguments: u64,
}

impl Link {
    /// Whether the frame is a generator's, which the interpreter has resumed for its caller's `foreach`.
    #[inline(always)]
    pub(super) fn is_from_loop(self) -> bool {
        self.return_to == TO_INTERPRETER && matches!(self.caller_ip.opcode, crate::bytecode::Opcode::Iterate(_))
    }
}

pub const TO_INTERPRETER: usize = 0;
/// The frame was called from Rust.
pub const TO_HOST: usize = 1;
/// Compiled code has called it for an instruction that is no call, and `finish_operator` is to do the rest of that.
pub const TO_OPERATOR: usize = 2;
pub const NAMED_ARGUMENTS: u64 = 1 << 32;

/// A pointer to a frame.
///
/// Only the interpreter and the JIT have one, while the frame is on a stack. They name only slots that its function
/// has, and read only those that hold a value: the bytecode compiler sees to both.
///
/// The callee slot holds the function, or the closure; once a function has entered with more arguments than parameters,
/// it holds a list of that and of them.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Frame(NonNull<Raw>);

impl Frame {
    /// # Safety
    /// There is a frame at that address.
    pub unsafe fn from_address(address: usize) -> Frame {
        // SAFETY: as promised.
        Frame(unsafe { NonNull::new_unchecked(address as *mut Raw) })
    }

    pub(super) fn at(address: NonNull<u8>) -> Frame {
        Frame(address.cast())
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    /// The frame that starts at one of this one's slots.
    #[inline(always)]
    pub fn inner(self, slot: Slot) -> Frame {
        self.offset(slot as isize * size_of::<Raw>() as isize)
    }

    #[inline(always)]
    pub(super) fn offset(self, bytes: isize) -> Frame {
        // SAFETY: it stays on the stack.
        Frame(unsafe { self.0.byte_offset(bytes) })
    }

    #[inline(always)]
    pub(super) fn pointer(self, slot: Slot) -> *mut Raw {
        self.inner(slot).0.as_ptr()
    }

    #[inline(always)]
    pub fn link(self) -> Link {
        let link = self.0.cast::<Link>().as_ptr();
        // SAFETY: it is set when the frame is called. Volatile, or one wide load would wait for two recent stores.
        unsafe { Link { caller_ip: (&raw const (*link).caller_ip).read_volatile(), ..link.read() } }
    }

    #[inline(always)]
    pub fn set_link(self, link: Link) {
        // SAFETY: those slots hold no values.
        unsafe { self.0.cast().write(link) }
    }

    #[inline(always)]
    pub fn argument_count(self) -> u32 {
        self.link().arguments as u32
    }

    #[inline(always)]
    pub fn tag(self, slot: Slot) -> Tag {
        // SAFETY: see the type.
        unsafe { (*self.pointer(slot)).tag }
    }

    /// A copy of a slot as it is: perhaps undefined, perhaps a reference.
    #[inline(always)]
    pub fn get(self, slot: Slot) -> Value {
        // SAFETY: see the type.
        unsafe { self.pointer(slot).read().retain().into_value() }
    }

    /// Fills a slot that holds no value.
    #[inline(always)]
    pub fn put(self, slot: Slot, value: impl Into<Value>) {
        // SAFETY: see the type.
        unsafe { self.pointer(slot).write(Raw::new(value)) }
    }

    #[inline(always)]
    pub(crate) fn replace(self, slot: Slot, value: Value) -> Value {
        // SAFETY: see the type.
        unsafe { self.pointer(slot).replace(Raw::new(value)).into_value() }
    }

    /// Leaves the slot undefined, so that unwinding may free it again.
    #[inline(always)]
    pub fn take(self, slot: Slot) -> Value {
        self.replace(slot, Value::UNDEFINED)
    }

    #[inline(always)]
    pub(crate) fn modify<Outcome>(self, slot: Slot, change: impl FnOnce(&mut Value) -> Outcome) -> Outcome {
        let mut value = self.take(slot);
        let outcome = change(&mut value);
        self.put(slot, value);
        outcome
    }

    /// Lends a row of slots to code that cannot reach them otherwise, or only to read them.
    #[inline(always)]
    pub(super) fn with_row<Outcome>(
        self,
        first: Slot,
        count: u32,
        action: impl FnOnce(&[Value]) -> Outcome,
    ) -> Outcome {
        // SAFETY: see the type.
        action(unsafe { std::slice::from_raw_parts(self.pointer(first).cast(), count as usize) })
    }

    /// Moves a row of temporaries into a list.
    #[inline(always)]
    pub(super) fn take_list(self, first: Slot, count: u32) -> crate::Array {
        // SAFETY: see the type; nothing else runs meanwhile.
        crate::Array::take_from(unsafe { std::slice::from_raw_parts_mut(self.pointer(first).cast(), count as usize) })
    }

    /// The function or the closure.
    #[inline]
    pub fn callee(self) -> Value {
        let callee = self.get(CALLEE_SLOT);
        match callee.as_array() {
            Some(list) => list.value_at(0),
            None => callee,
        }
    }

    #[inline(always)]
    pub fn function(self) -> &'static Function {
        // SAFETY: see the type.
        unsafe { self.pointer(CALLEE_SLOT).read().borrow() }.as_function().unwrap_or_else(|| self.closure_function())
    }

    #[inline]
    fn closure_function(self) -> &'static Function {
        // SAFETY: see the type.
        let stored = unsafe { self.pointer(CALLEE_SLOT).read().borrow() };
        let listed = stored.as_array().map(|list| list.peek(0));
        let callee: &Value = listed.as_deref().unwrap_or(&stored);
        // SAFETY: a closure has that slot.
        let of_closure = || unsafe { &*callee.as_object()?.slot_pointer(closure_slot::FUNCTION) }.as_function();
        callee.as_function().or_else(of_closure).expect("a frame that was called has a function")
    }

    #[inline]
    pub fn this(self) -> Option<Object> {
        self.get(CONTEXT_SLOT).into_object()
    }

    #[inline]
    pub fn static_class(self) -> Option<&'static Class> {
        let context = self.get(CONTEXT_SLOT);
        context.as_object().map(Object::class).or(context.as_class())
    }

    /// The first slot that the frame does not use.
    #[inline]
    pub(super) fn end(self) -> Frame {
        let arguments = FIRST_LOCAL + self.argument_count() + 1;
        self.inner(self.function().runtime.frame_slots.max(arguments))
    }

    #[inline]
    pub fn code(self) -> Option<&'static Code> {
        self.function().code()
    }
}
