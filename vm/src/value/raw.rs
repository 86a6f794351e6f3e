//! A value's bits without its count, for the handlers and for compiled code.

use std::mem::ManuallyDrop;

use super::{Tag, Value};

/// Laid out as a [`Value`]. Whoever has one must know whether it owns a count.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Raw {
    pub payload: u64,
    pub tag: Tag,
}

impl Raw {
    pub const UNDEFINED: Raw = Raw { payload: 0, tag: Tag::Undefined };
    pub const NULL: Raw = Raw { payload: 0, tag: Tag::Null };

    /// Takes over the value's count.
    #[inline(always)]
    pub fn new(value: impl Into<Value>) -> Raw {
        Raw::of(&ManuallyDrop::new(value.into()))
    }

    #[inline(always)]
    pub fn of(value: &Value) -> Raw {
        Raw { payload: value.payload, tag: value.tag }
    }

    /// # Safety
    /// It owns a count, which it gives up.
    #[inline(always)]
    pub unsafe fn into_value(self) -> Value {
        Value::scalar(self.tag, self.payload)
    }

    /// # Safety
    /// Something else keeps the value alive while the result is used.
    #[inline(always)]
    pub unsafe fn borrow(self) -> ManuallyDrop<Value> {
        ManuallyDrop::new(Value::scalar(self.tag, self.payload))
    }

    /// Adds a count.
    ///
    /// # Safety
    /// The value is alive.
    #[inline(always)]
    pub unsafe fn retain(self) -> Raw {
        // SAFETY: as promised.
        Raw::new(Value::clone(&*unsafe { self.borrow() }))
    }

    /// Takes a count away, and says whether it was the last: the caller must then `destroy` the value.
    ///
    /// # Safety
    /// It owns a count.
    #[inline(always)]
    pub unsafe fn let_go(self) -> bool {
        // SAFETY: as promised.
        unsafe { self.borrow() }.counter().is_some_and(|counter| counter.replace(counter.get() - 1) == 1)
    }
}
