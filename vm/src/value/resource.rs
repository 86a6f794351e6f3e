//! Resources: numbered handles to what builtins keep, such as streams.

use crate::heap::HEAP;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::rc::Rc;

#[repr(C)]
pub(super) struct Header {
    count: Cell<u32>,
    id: u32,
    kind: &'static str,
    contents: RefCell<Option<Rc<dyn Any>>>,
}

#[repr(transparent)]
pub struct Resource(pub(super) NonNull<Header>);

thread_local! {
    static NEXT_ID: Cell<u32> = const { Cell::new(1) };
}

impl Resource {
    pub fn new(kind: &'static str, contents: Rc<dyn Any>) -> Resource {
        let id = NEXT_ID.replace(NEXT_ID.get().wrapping_add(1));
        let header = Header { count: Cell::new(1), id, kind, contents: RefCell::new(Some(contents)) };
        let block = HEAP.allocate(size_of::<Header>()).cast();
        // SAFETY: the block is new and large enough.
        unsafe { block.write(header) };
        Resource(block)
    }

    fn header(&self) -> &Header {
        // SAFETY: we hold a count.
        unsafe { self.0.as_ref() }
    }

    pub fn id(&self) -> u32 {
        self.header().id
    }

    pub fn kind(&self) -> &'static str {
        if self.is_closed() { "Unknown" } else { self.header().kind }
    }

    pub fn is_closed(&self) -> bool {
        self.header().contents.borrow().is_none()
    }

    /// The contents, if they are a `T` and the resource is open.
    pub fn contents<T: Any>(&self) -> Option<Rc<T>> {
        self.header().contents.borrow().clone()?.downcast().ok()
    }

    pub fn close(&self) {
        self.header().contents.take();
    }
}

/// # Safety
/// The resource's count has reached zero.
pub(super) unsafe fn free(header: NonNull<Header>) {
    // SAFETY: the header is dropped once, before its block is freed.
    unsafe {
        header.drop_in_place();
        HEAP.free(header.cast(), size_of::<Header>());
    }
}
