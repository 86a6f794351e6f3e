//! Objects: a class, an id and inline property slots.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell, UnsafeCell};
use std::cmp::Ordering;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::{Array, Str, Value};
use crate::heap::HEAP;
use crate::{Class, ClassFlags, Purpose, QuickElements, QuickIterator, Result, Vm};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct ObjectFlags: u16 {
        /// Its destructor has yet to run.
        const DESTRUCTIBLE = 1;
        /// The VM must hear of its death.
        const WEAKLY_REFERENCED = 1 << 1;
        /// `__clone` is running, so readonly properties may be set once more.
        const BEING_CLONED = 1 << 2;
        /// It is the left side of a comparison in progress.
        const BEING_COMPARED = 1 << 3;
    }
}

/// The slots follow it.
#[repr(C)]
pub struct Header {
    count: Cell<u32>,
    pub(crate) id: u32,
    pub class: &'static Class,
    pub(crate) extra: OnceCell<Box<Extra>>,
    /// With the flags and the mark, one word that compiled code stores at once.
    pub(crate) slot_count: u16,
    flags: Cell<ObjectFlags>,
    mark: Cell<u32>,
}

/// What few objects need.
#[derive(Default)]
pub struct Extra {
    /// Properties that the class does not declare. Names are string keys, numeric ones too.
    pub dynamic: RefCell<Option<Array>>,
    /// The magic methods that are running, by property name, as bits of the property module's choosing.
    pub guards: RefCell<Vec<(Str, u8)>>,
    /// Where `current` looks among the properties.
    pub cursor: Cell<usize>,
    native: OnceCell<Box<dyn Native>>,
}

/// The Rust side of an object of a builtin class.
pub trait Native: Any {
    /// Shows the cycle collector each value that it holds a count of.
    fn trace(&self, _visit: &mut dyn FnMut(&Value)) {}

    /// Drops those values, to break a dead cycle.
    fn clear(&self) {}

    /// The copy for `clone`.
    fn duplicate(&self, _vm: &mut Vm) -> Option<Box<dyn Native>> {
        None
    }

    /// What casts, dumps and encoders should see in place of `Object::stored_properties`.
    fn properties(&self, _vm: &mut Vm, _object: &Object, _purpose: Purpose) -> Result<Option<Array>> {
        Ok(None)
    }

    fn quick_elements(&self) -> Option<&dyn QuickElements> {
        None
    }

    fn quick_iterator(&self) -> Option<&dyn QuickIterator> {
        None
    }

    /// How two objects, one of them this one's, compare, if not by their properties.
    fn compare(&self, _vm: &mut Vm, _left: &Object, _right: &Object) -> Result<Option<Ordering>> {
        Ok(None)
    }
}

#[repr(transparent)]
pub struct Object(pub(super) NonNull<Header>);

/// Every object by id. The last id freed is the next one used, as in PHP.
pub(crate) struct Registry {
    /// An address, or the next free id, doubled and made odd.
    entries: UnsafeCell<Vec<usize>>,
    /// Where those are, for compiled code.
    pub(crate) first_entry: Cell<*const usize>,
    /// Zero if there is none.
    pub(crate) free_id: Cell<u32>,
    /// The population at which the collector is next told of it.
    next_notice: Cell<usize>,
}

const BETWEEN_NOTICES: usize = 1024;

// SAFETY: only the PHP thread makes values.
unsafe impl Sync for Registry {}

pub(crate) static REGISTRY: Registry = Registry {
    entries: UnsafeCell::new(Vec::new()),
    first_entry: Cell::new(std::ptr::null()),
    free_id: Cell::new(0),
    next_notice: Cell::new(BETWEEN_NOTICES),
};

impl Registry {
    #[inline(always)]
    fn with_entries<Outcome>(&self, action: impl FnOnce(&mut Vec<usize>) -> Outcome) -> Outcome {
        // SAFETY: the actions, all in this file, neither make nor free objects.
        action(unsafe { &mut *self.entries.get() })
    }

    #[inline(always)]
    fn add(&self, address: usize) -> u32 {
        self.with_entries(|entries| {
            let id = self.free_id.get();
            if let Some(entry) = entries.get_mut((id as usize).wrapping_sub(1)) {
                self.free_id.set((std::mem::replace(entry, address) >> 1) as u32);
                return id;
            }
            entries.push(address);
            self.first_entry.set(entries.as_mut_ptr());
            if entries.len() >= self.next_notice.get() {
                self.next_notice.set(entries.len() + BETWEEN_NOTICES);
                super::release::note_growth();
            }
            entries.len() as u32
        })
    }

    #[inline(always)]
    fn remove(&self, id: u32) {
        self.with_entries(|entries| entries[id as usize - 1] = (self.free_id.replace(id) as usize) << 1 | 1);
    }
}

impl Object {
    pub const MOST_SLOTS: usize = u16::MAX as usize;

    /// An object with copies of these slots. `Vm::instantiate` is the way to one with its class's defaults.
    #[inline]
    pub fn new(class: &'static Class, slots: &[Value]) -> Object {
        // SAFETY: every slot is set at once.
        unsafe {
            let object = Object::uninitialized(class, slots.len());
            slots.iter().enumerate().for_each(|(slot, value)| object.slot_pointer(slot).write(value.clone()));
            object
        }
    }

    /// # Safety
    /// The caller sets every slot before anything else sees the object.
    #[inline(always)]
    pub unsafe fn uninitialized(class: &'static Class, slots: usize) -> Object {
        assert!(slots <= Object::MOST_SLOTS);
        let header = HEAP.allocate(size_of::<Header>() + slots * size_of::<Value>()).cast::<Header>();
        let destructible = class.flags.get().contains(ClassFlags::HAS_DESTRUCTOR);
        // SAFETY: the block is new, and has room for the header.
        unsafe {
            header.write(Header {
                count: Cell::new(1),
                id: REGISTRY.add(header.as_ptr() as usize),
                class,
                extra: OnceCell::new(),
                slot_count: slots as u16,
                flags: Cell::new(if destructible { ObjectFlags::DESTRUCTIBLE } else { ObjectFlags::empty() }),
                mark: Cell::new(0),
            });
        }
        Object(header)
    }

    /// The highest id ever given out.
    pub fn population() -> u32 {
        REGISTRY.with_entries(|entries| entries.len() as u32)
    }

    pub(crate) fn notice_population(population: usize) {
        REGISTRY.next_notice.set(population);
    }

    /// In order of id.
    pub fn all() -> impl Iterator<Item = Object> {
        (1..=Object::population()).filter_map(Object::by_id)
    }

    #[inline]
    pub fn by_id(id: u32) -> Option<Object> {
        let entry = REGISTRY.with_entries(|entries| entries.get((id as usize).wrapping_sub(1)).copied())?;
        let object = ManuallyDrop::new(Object(NonNull::new(entry as *mut Header).filter(|_| entry & 1 == 0)?));
        (object.count() > 0).then(|| Object::clone(&object))
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: we hold a count.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn class(&self) -> &'static Class {
        self.header().class
    }

    #[inline(always)]
    pub fn id(&self) -> u32 {
        self.header().id
    }

    #[inline]
    pub fn has_flag(&self, flag: ObjectFlags) -> bool {
        self.header().flags.get().intersects(flag)
    }

    #[inline]
    pub fn set_flag(&self, flag: ObjectFlags, on: bool) {
        let flags = &self.header().flags;
        flags.set(if on { flags.get() | flag } else { flags.get() - flag });
    }

    /// Scratch space for the cycle collector.
    #[inline]
    pub fn mark(&self) -> &Cell<u32> {
        &self.header().mark
    }

    #[inline(always)]
    pub fn slot_count(&self) -> usize {
        self.header().slot_count.into()
    }

    /// Valid to use if the slot exists.
    #[inline(always)]
    pub(crate) fn slot_pointer(&self, slot: usize) -> *mut Value {
        self.0.as_ptr().wrapping_add(1).cast::<Value>().wrapping_add(slot)
    }

    /// A copy of a slot as it is: perhaps undefined, perhaps a reference.
    #[inline(always)]
    pub fn slot(&self, slot: usize) -> Value {
        assert!(slot < self.slot_count());
        // SAFETY: the slot exists, and no borrow of one outlives a method.
        unsafe { (*self.slot_pointer(slot)).clone() }
    }

    /// The same with no count: valid until the slot changes.
    #[inline(always)]
    pub(crate) fn peek_slot(&self, slot: usize) -> ManuallyDrop<Value> {
        assert!(slot < self.slot_count());
        // SAFETY: the slot exists, and its copy is never dropped.
        ManuallyDrop::new(unsafe { self.slot_pointer(slot).read() })
    }

    /// A new object of its class, with its slots as an array would get them.
    pub(crate) fn copy_of_slots(&self) -> Object {
        // SAFETY: every slot is set at once.
        unsafe {
            let copy = Object::uninitialized(self.class(), self.slot_count());
            (0..self.slot_count()).for_each(|slot| copy.slot_pointer(slot).write(self.slot_as_element(slot)));
            copy
        }
    }

    #[inline(always)]
    pub fn slot_tag(&self, slot: usize) -> super::Tag {
        assert!(slot < self.slot_count());
        // SAFETY: the slot exists.
        unsafe { (*self.slot_pointer(slot)).tag() }
    }

    #[inline(always)]
    pub fn replace_slot(&self, slot: usize, value: Value) -> Value {
        assert!(slot < self.slot_count());
        // SAFETY: the slot exists, and no borrow of one outlives a method.
        unsafe { self.slot_pointer(slot).replace(value) }
    }

    /// Changes a slot in place, without the copy that a second handle would force. Meanwhile it reads as null.
    #[inline]
    pub fn modify_slot<Outcome>(&self, slot: usize, change: impl FnOnce(&mut Value) -> Outcome) -> Outcome {
        let mut value = self.replace_slot(slot, Value::NULL);
        let outcome = change(&mut value);
        self.replace_slot(slot, value);
        outcome
    }

    /// Shows the cycle collector each value that the object holds a count of. `visit` must not change the object.
    #[inline]
    pub(crate) fn trace(&self, visit: &mut impl FnMut(&Value)) {
        for slot in 0..self.slot_count() {
            // SAFETY: the slot exists, and its copy is never dropped.
            visit(&ManuallyDrop::new(unsafe { self.slot_pointer(slot).read() }));
        }
        let Some(extra) = self.extra() else { return };
        let dynamic = Value::from(extra.dynamic.take());
        visit(&dynamic);
        extra.dynamic.replace(dynamic.into_array());
        if let Some(native) = extra.native.get() {
            native.trace(visit);
        }
    }

    #[inline]
    pub fn extra(&self) -> Option<&Extra> {
        self.header().extra.get().map(|extra| &**extra)
    }

    #[inline]
    pub fn extra_or_new(&self) -> &Extra {
        self.header().extra.get_or_init(Box::default)
    }

    #[inline]
    pub fn any_native(&self) -> Option<&dyn Native> {
        self.extra()?.native.get().map(|native| &**native)
    }

    #[inline]
    pub fn native<T: Native>(&self) -> Option<&T> {
        (self.any_native()? as &dyn Any).downcast_ref()
    }

    /// A generator's one slot has the address of its Rust side, for a quicker way there.
    pub(crate) fn attach_generator(&self, generator: Box<crate::Generator>) {
        let attached =
            std::ptr::from_ref::<dyn Native>(&**self.extra_or_new().native.get_or_init(|| generator)).cast::<()>();
        self.replace_slot(0, (attached as usize).into());
    }

    #[inline(always)]
    pub(crate) fn generator(&self) -> Option<&crate::Generator> {
        let is_generator = self.class().is(ClassFlags::GENERATOR) && self.slot_count() == 1;
        // SAFETY: that class is final and has no properties, so only `attach_generator` has set such a slot.
        is_generator.then(|| unsafe { &*((*self.slot_pointer(0)).payload() as *const crate::Generator) })
    }

    /// Gives the object its Rust side, unless it has one.
    pub fn attach(&self, native: Box<dyn Native>) {
        self.extra_or_new().native.get_or_init(|| native);
    }

    /// The Rust side, made on first use. All the methods of a class must agree on its type.
    #[inline]
    pub fn native_or_default<T: Native + Default>(&self) -> &T {
        let native: &dyn Any = &**self.extra_or_new().native.get_or_init(|| Box::<T>::default());
        native.downcast_ref().expect("an object has one kind of native data")
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Object) -> bool {
        self.0 == other.0
    }
}

impl Eq for Object {}

/// # Safety
/// The header is that of an object not yet freed.
#[inline(always)]
pub(super) unsafe fn needs_the_vm(header: NonNull<Header>) -> bool {
    // SAFETY: as promised.
    unsafe { header.as_ref() }.flags.get().intersects(ObjectFlags::DESTRUCTIBLE | ObjectFlags::WEAKLY_REFERENCED)
}

/// # Safety
/// The object's count has reached zero.
#[inline]
pub(super) unsafe fn free(header: NonNull<Header>) {
    // SAFETY: each part moves out once, before the block is freed.
    unsafe {
        let Header { id, class, extra, slot_count, .. } = header.read();
        for slot in 0..usize::from(slot_count) {
            let value = header.add(1).cast::<Value>().add(slot).read();
            if let Some(reference) = value.as_reference().filter(|reference| reference.is_constrained())
                && let Some(property) = class.members().slots.get(slot)
            {
                reference.remove_constraint(property);
            }
            super::release::drop_in_turn(value);
        }
        drop(extra);
        REGISTRY.remove(id);
        HEAP.free(header.cast(), size_of::<Header>() + usize::from(slot_count) * size_of::<Value>());
    }
}
