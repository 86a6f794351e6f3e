//! PHP's values: a payload and a tag, with reference counts behind `Clone` and `Drop`.
//!
//! Dropping a value never runs PHP code; see [`release`].

pub mod array;
pub mod object;
mod raw;
pub mod reference;
pub mod release;
mod resource;
pub mod short_bytes;
pub mod string;
mod tag;

use std::cell::Cell;
use std::fmt;
use std::mem::{ManuallyDrop, transmute};

pub use array::{Array, Elements, Key, KeyRef};
pub use object::{Native, Object, ObjectFlags};
pub use raw::Raw;
pub use reference::Reference;
pub use resource::Resource;
pub use string::{Bytes, Str};
pub use tag::{Tag, TagSet};

use crate::{Class, Function};

#[repr(C)]
pub struct Value {
    payload: u64,
    tag: Tag,
    single_threaded: std::marker::PhantomData<*const ()>,
}

/// A borrowed look inside a value.
#[derive(Clone, Copy)]
pub enum View<'a> {
    /// Also what an undefined variable reads as.
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(&'a Str),
    Array(&'a Array),
    Object(&'a Object),
    Resource(&'a Resource),
    /// Only in variables, elements and properties. Operands and by-value arguments are never references.
    Reference(&'a Reference),
}

impl Value {
    pub const UNDEFINED: Value = Value::scalar(Tag::Undefined, 0);
    /// An undefined property that `unset` has touched, and that therefore reaches `__get`.
    pub const UNSET: Value = Value::scalar(Tag::Undefined, 1);
    pub const NULL: Value = Value::scalar(Tag::Null, 0);
    pub const FALSE: Value = Value::scalar(Tag::Bool, 0);
    pub const TRUE: Value = Value::scalar(Tag::Bool, 1);

    #[inline(always)]
    const fn scalar(tag: Tag, payload: u64) -> Value {
        Value { payload, tag, single_threaded: std::marker::PhantomData }
    }

    /// The error level that an `@` will put back.
    pub(crate) fn silence(level: i64) -> Value {
        Value::scalar(Tag::Silence, level as u64)
    }

    /// # Safety
    /// The payload suits the tag, and a counted one brings a count with it.
    #[inline(always)]
    pub unsafe fn from_parts(tag: Tag, payload: u64) -> Value {
        Value::scalar(tag, payload)
    }

    #[inline(always)]
    pub fn tag(&self) -> Tag {
        self.tag
    }

    #[inline(always)]
    pub fn payload(&self) -> u64 {
        self.payload
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        // SAFETY: each handle is the one that the tag names.
        unsafe {
            match self.tag {
                Tag::Bool => View::Bool(self.payload != 0),
                Tag::Int => View::Int(self.payload as i64),
                Tag::Float => View::Float(f64::from_bits(self.payload)),
                Tag::String => View::String(self.handle()),
                Tag::Array => View::Array(self.handle()),
                Tag::Object => View::Object(self.handle()),
                Tag::Resource => View::Resource(self.handle()),
                Tag::Reference => View::Reference(self.handle()),
                Tag::Undefined | Tag::Null | Tag::Function | Tag::Class | Tag::Silence => View::Null,
            }
        }
    }

    /// # Safety
    /// The payload is a `Handle`.
    #[inline(always)]
    unsafe fn handle<Handle>(&self) -> &Handle {
        // SAFETY: handles are transparent pointers.
        unsafe { &*(&raw const self.payload).cast() }
    }

    #[inline(always)]
    pub fn is_undefined(&self) -> bool {
        self.tag == Tag::Undefined
    }

    #[inline]
    pub fn is_unset(&self) -> bool {
        self.tag == Tag::Undefined && self.payload == 1
    }

    /// Whether it is null or undefined.
    #[inline(always)]
    pub fn is_null(&self) -> bool {
        matches!(self.tag, Tag::Undefined | Tag::Null)
    }

    #[inline(always)]
    pub fn as_bool(&self) -> Option<bool> {
        (self.tag == Tag::Bool).then_some(self.payload != 0)
    }

    #[inline(always)]
    pub fn as_int(&self) -> Option<i64> {
        (self.tag == Tag::Int).then_some(self.payload as i64)
    }

    #[inline(always)]
    pub fn as_float(&self) -> Option<f64> {
        (self.tag == Tag::Float).then_some(f64::from_bits(self.payload))
    }

    #[inline(always)]
    pub fn as_function(&self) -> Option<&'static Function> {
        // SAFETY: the tag vouches for the payload.
        (self.tag == Tag::Function).then(|| unsafe { *self.handle() })
    }

    #[inline(always)]
    pub fn as_class(&self) -> Option<&'static Class> {
        // SAFETY: the tag vouches for the payload.
        (self.tag == Tag::Class).then(|| unsafe { *self.handle() })
    }

    /// A copy of the value, or of the one that it refers to.
    #[inline(always)]
    pub fn dereferenced(&self) -> Value {
        match self.as_reference() {
            Some(reference) => reference.get(),
            None => self.clone(),
        }
    }

    #[inline(always)]
    pub fn into_dereferenced(self) -> Value {
        if self.tag == Tag::Reference { self.dereferenced() } else { self }
    }

    /// The copy that another array should get: a reference that nothing else shares is no longer one.
    #[inline(always)]
    pub fn copied_as_element(&self) -> Value {
        match self.as_reference() {
            Some(reference) if reference.count() == 1 => reference.get(),
            _ => self.clone(),
        }
    }

    /// Turns the value into a reference in place, unless it is one, and shares that.
    #[inline]
    pub fn make_reference(&mut self) -> Reference {
        if let Some(reference) = self.as_reference() {
            return reference.clone();
        }
        let reference = Reference::new(self.take().or_null());
        *self = reference.clone().into();
        reference
    }

    #[inline(always)]
    pub fn or_null(self) -> Value {
        if self.is_undefined() { Value::NULL } else { self }
    }

    /// Moves the value out, leaving it undefined.
    #[inline(always)]
    pub fn take(&mut self) -> Value {
        std::mem::replace(self, Value::UNDEFINED)
    }

    #[inline(always)]
    pub(crate) fn counter(&self) -> Option<&Cell<u32>> {
        // SAFETY: every counted header starts with its count.
        self.tag.is_counted().then(|| unsafe { &*(self.payload as *const Cell<u32>) })
    }

    /// How many owners a counted value has.
    #[inline]
    pub fn count(&self) -> Option<u32> {
        self.counter().map(Cell::get)
    }
}

impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Value {
        if let Some(counter) = self.counter() {
            counter.set(counter.get().wrapping_add(1));
        }
        Value::scalar(self.tag, self.payload)
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(counter) = self.counter() {
            counter.set(counter.get().wrapping_sub(1));
            if counter.get() == 0 {
                // SAFETY: that was the last count.
                unsafe { release::destroy(self.payload, self.tag) }
            }
        }
    }
}

impl Default for Value {
    fn default() -> Value {
        Value::NULL
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.view() {
            View::Bool(bool) => write!(formatter, "{bool}"),
            View::Int(int) => write!(formatter, "{int}"),
            View::Float(float) => write!(formatter, "{float:?}"),
            View::String(string) => write!(formatter, "{string:?}"),
            View::Array(array) => write!(formatter, "array({})", array.len()),
            View::Object(object) => write!(formatter, "{}#{}", object.class().name, object.id()),
            View::Null | View::Resource(_) | View::Reference(_) => formatter.write_str(self.tag.name()),
        }
    }
}

/// Makes a transparent pointer to a counted header an owner of it, and a kind of value.
macro_rules! counted_handle {
    ($handle:ident, $tag:ident, $borrow:ident, $borrow_mut:ident, $unwrap:ident) => {
        impl $handle {
            #[inline(always)]
            fn counter(&self) -> &Cell<u32> {
                // SAFETY: the header starts with its count, and lives while we hold one.
                unsafe { self.0.cast().as_ref() }
            }

            /// How many owners it has.
            #[inline(always)]
            pub fn count(&self) -> u32 {
                self.counter().get()
            }

            /// Equal for two handles exactly when they share one header.
            #[inline(always)]
            pub fn address(&self) -> usize {
                self.0.as_ptr() as usize
            }
        }

        impl Clone for $handle {
            #[inline(always)]
            fn clone(&self) -> Self {
                self.counter().set(self.count().wrapping_add(1));
                Self(self.0)
            }
        }

        impl Drop for $handle {
            #[inline(always)]
            fn drop(&mut self) {
                drop(Value::scalar(Tag::$tag, self.address() as u64));
            }
        }

        impl From<$handle> for Value {
            #[inline(always)]
            fn from(handle: $handle) -> Value {
                Value::scalar(Tag::$tag, ManuallyDrop::new(handle).address() as u64)
            }
        }

        impl From<&$handle> for Value {
            #[inline(always)]
            fn from(handle: &$handle) -> Value {
                handle.clone().into()
            }
        }

        impl Value {
            #[inline(always)]
            pub fn $borrow(&self) -> Option<&$handle> {
                // SAFETY: the tag vouches for the payload.
                (self.tag == Tag::$tag).then(|| unsafe { self.handle() })
            }

            #[inline(always)]
            pub fn $borrow_mut(&mut self) -> Option<&mut $handle> {
                // SAFETY: the tag vouches for the payload, and any other such handle suits it too.
                (self.tag == Tag::$tag).then(|| unsafe { &mut *(&raw mut self.payload).cast() })
            }

            #[inline(always)]
            pub fn $unwrap(self) -> Option<$handle> {
                // SAFETY: the tag vouches for the payload, and the count moves with it.
                (self.tag == Tag::$tag).then(|| unsafe { transmute::<u64, $handle>(ManuallyDrop::new(self).payload) })
            }
        }
    };
}

counted_handle!(Str, String, as_string, as_string_mut, into_string);
counted_handle!(Array, Array, as_array, as_array_mut, into_array);
counted_handle!(Object, Object, as_object, as_object_mut, into_object);
counted_handle!(Resource, Resource, as_resource, as_resource_mut, into_resource);
counted_handle!(Reference, Reference, as_reference, as_reference_mut, into_reference);

macro_rules! value_from {
    ($($source:ty: |$input:pat_param| $value:expr,)*) => {$(
        impl From<$source> for Value {
            #[inline(always)]
            fn from($input: $source) -> Value {
                $value
            }
        }
    )*};
}

value_from! {
    (): |()| Value::NULL,
    bool: |bool| Value::scalar(Tag::Bool, bool.into()),
    i64: |int| Value::scalar(Tag::Int, int as u64),
    i32: |int| i64::from(int).into(),
    u32: |int| i64::from(int).into(),
    usize: |int| (int as i64).into(),
    f64: |float| Value::scalar(Tag::Float, float.to_bits()),
    &str: |text| Str::from(text).into(),
    String: |text| Str::from(text).into(),
    &[u8]: |bytes| Str::new(bytes).into(),
    Vec<u8>: |bytes| Str::new(&bytes).into(),
    &'static Function: |function| Value::scalar(Tag::Function, std::ptr::from_ref(function) as u64),
    &'static Class: |class| Value::scalar(Tag::Class, std::ptr::from_ref(class) as u64),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline(always)]
    fn from(option: Option<T>) -> Value {
        option.map_or(Value::NULL, Into::into)
    }
}
