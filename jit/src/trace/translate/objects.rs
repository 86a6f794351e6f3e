//! Making objects.

use spoor_vm::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, ClassSource};
use spoor_vm::{Class, Tag, TagSet};

use super::memory::{COUNT, Cell, OBJECT_CLASS, helper};
use super::slots::Owner;
use super::values::Tagged;
use super::{Done, Translator};
use crate::ir::Aliases;

impl Translator<'_> {
    /// An object whose slots the caller sets.
    pub(super) fn allocate(&mut self, class: &'static Class, slots: usize) -> Tagged {
        let (class, one) = (self.pointer(class), self.int(1));
        let object = helper!(self, new_object(class, self.word(slots)), Aliases::NONE);
        // Storing what the helper has already set lets later loads be answered.
        self.builder.store(object, OBJECT_CLASS, class);
        self.builder.store(object, COUNT, one);
        self.tagged(Tag::Object, object)
    }

    pub(super) fn new_object(&mut self, source: ClassSource) -> Done {
        let (class, dest) = (self.site_class(self.index(), source)?, self.slot_of(self.op().dest)?);
        // The site has learnt the class once it has been allowed to call its constructor.
        self.vm.machine.recall::<bool>(self.ip(), class)?;
        let defaults = class.plain_defaults()?;
        let object = self.allocate(class, defaults.len());
        for (slot, default) in defaults.iter().enumerate() {
            let default = self.constant(default);
            self.retain(default);
            self.store_value(Cell::in_object(object.payload, slot), default, TagSet::ALL);
        }
        self.hold(dest, object, Owner::Itself);
        let constructor = class.members().magic.constructor;
        let (callee, null) = (self.constant(&constructor.into()), self.bare(Tag::Null));
        self.hold(dest + 1 + CALLEE_SLOT, callee, Owner::Constant);
        self.hold(dest + 1 + CONTEXT_SLOT, if constructor.is_some() { object } else { null }, Owner::Slot(dest));
        self.proceed()
    }
}
