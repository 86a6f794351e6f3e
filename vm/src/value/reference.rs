//! PHP references: shared, mutable cells.
//!
//! They come from pages of their own, so that the cycle collector can walk them all.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::ptr::{NonNull, null_mut};

use super::Value;
use crate::Property;
use crate::heap::HEAP;

/// The typed properties that hold a reference.
type Constraints = Box<smallvec::SmallVec<[&'static Property; 2]>>;

#[repr(C)]
pub struct Header {
    /// Zero while it is free.
    count: Cell<u32>,
    mark: Cell<u32>,
    pub value: UnsafeCell<Value>,
    pub constraints: UnsafeCell<Option<Constraints>>,
}

#[repr(transparent)]
pub struct Reference(pub(super) NonNull<Header>);

/// Enough for the references that one instruction makes, as a rule.
const RESERVE: usize = 64;

struct Pool {
    /// Linked through the payloads.
    free: Cell<*mut Header>,
    /// Free headers that are held back, so that running out of the others need not cost a page.
    reserve: RefCell<Vec<NonNull<Header>>>,
    pages: RefCell<Vec<NonNull<[Header]>>>,
}

// SAFETY: only the PHP thread makes values.
unsafe impl Sync for Pool {}

static POOL: Pool =
    Pool { free: Cell::new(null_mut()), reserve: RefCell::new(Vec::new()), pages: RefCell::new(Vec::new()) };

impl Pool {
    #[cold]
    fn refill(&self) -> NonNull<Header> {
        let mut headers = self.reserve.take();
        if headers.is_empty() {
            let page = HEAP.page(None);
            let page = NonNull::slice_from_raw_parts(page.cast::<Header>(), page.len() / size_of::<Header>());
            self.pages.borrow_mut().push(page);
            // SAFETY: each header lies in the new page.
            headers.extend((0..page.len()).map(|index| unsafe { page.cast().add(index) }));
        }
        // SAFETY: they are new or were free.
        headers.iter().rev().for_each(|&header| unsafe { self.put_back(header) });
        super::release::note_growth();
        headers[0]
    }

    /// # Safety
    /// The header is the pool's, and owns nothing.
    unsafe fn put_back(&self, header: NonNull<Header>) {
        let next = Value::from(self.free.replace(header.as_ptr()) as usize);
        // SAFETY: as promised.
        unsafe {
            header.write(Header { count: 0.into(), mark: 0.into(), value: next.into(), constraints: None.into() })
        }
    }
}

impl Reference {
    #[inline]
    pub fn new(value: Value) -> Reference {
        debug_assert!(value.as_reference().is_none());
        let reference = Reference(NonNull::new(POOL.free.get()).unwrap_or_else(|| POOL.refill()));
        reference.header().count.set(1);
        POOL.free.set(ManuallyDrop::new(reference.replace(value)).payload() as *mut Header);
        reference
    }

    /// How many there is room for, short of the reserve.
    pub fn population() -> usize {
        POOL.pages.borrow().iter().map(|page| page.len()).sum::<usize>() - POOL.reserve.borrow().len()
    }

    pub(crate) fn fill_reserve() {
        let reserve = &mut *POOL.reserve.borrow_mut();
        while let Some(header) = NonNull::new(POOL.free.get()).filter(|_| reserve.len() < RESERVE) {
            // SAFETY: a free header is set, and has the next one for its payload.
            POOL.free.set(unsafe { &*header.as_ref().value.get() }.payload() as *mut Header);
            reserve.push(header);
        }
    }

    pub fn all() -> Vec<Reference> {
        let pages = POOL.pages.borrow();
        // SAFETY: pages are never freed, and all their headers are set.
        let headers = pages.iter().flat_map(|page| unsafe { page.as_ref() });
        let live = headers.filter(|header| header.count.get() > 0);
        live.map(|header| Reference::clone(&ManuallyDrop::new(Reference(header.into())))).collect()
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: pages are never freed.
        unsafe { self.0.as_ref() }
    }

    /// Scratch space for the cycle collector.
    pub fn mark(&self) -> &Cell<u32> {
        &self.header().mark
    }

    #[inline(always)]
    pub(crate) fn as_ptr(&self) -> *mut Value {
        self.header().value.get()
    }

    #[inline(always)]
    pub fn get(&self) -> Value {
        // SAFETY: no borrow of the value outlives a method.
        unsafe { (*self.as_ptr()).clone() }
    }

    /// Stores a value with no regard for types, unlike `Vm::assign_reference`.
    #[inline(always)]
    pub fn replace(&self, value: Value) -> Value {
        // SAFETY: no borrow of the value outlives a method.
        unsafe { self.as_ptr().replace(value) }
    }

    /// Changes the value in place, without the copy that a second handle would force. Meanwhile it reads as null.
    #[inline]
    pub fn modify<Outcome>(&self, change: impl FnOnce(&mut Value) -> Outcome) -> Outcome {
        let mut value = self.replace(Value::NULL);
        let outcome = change(&mut value);
        self.replace(value);
        outcome
    }

    #[inline(always)]
    fn with_constraints<Outcome>(&self, action: impl FnOnce(&mut Option<Constraints>) -> Outcome) -> Outcome {
        // SAFETY: the actions, all below, do not come back to the reference.
        action(unsafe { &mut *self.header().constraints.get() })
    }

    #[inline(always)]
    pub fn is_constrained(&self) -> bool {
        self.with_constraints(|constraints| constraints.is_some())
    }

    /// The typed properties that hold it, and whose types a new value must suit.
    pub fn constraints(&self) -> smallvec::SmallVec<[&'static Property; 2]> {
        self.with_constraints(|constraints| constraints.as_deref().cloned().unwrap_or_default())
    }

    pub fn add_constraint(&self, property: &'static Property) {
        self.with_constraints(|constraints| constraints.get_or_insert_default().push(property));
    }

    pub fn remove_constraint(&self, property: &Property) {
        self.with_constraints(|constraints| {
            let Some(list) = constraints else { return };
            if let Some(index) = list.iter().position(|&listed| std::ptr::eq(listed, property)) {
                list.swap_remove(index);
            }
            constraints.take_if(|list| list.is_empty());
        });
    }
}

/// # Safety
/// The reference's count has reached zero.
pub(super) unsafe fn free(header: NonNull<Header>) {
    // SAFETY: the contents move out before the header goes back.
    unsafe {
        let contents = header.read();
        POOL.put_back(header);
        drop(contents);
    }
}
