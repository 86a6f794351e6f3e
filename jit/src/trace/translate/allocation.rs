//! Making objects and arrays: first sunk, and in memory where they must be.

use spoor_vm::bytecode::{CALLEE_SLOT, CONTEXT_SLOT, ClassSource, Slot};
use spoor_vm::value::array::Kind;
use spoor_vm::{Class, ClassFlags, Tag, TagSet, layout};

use super::elements::Storage;
use super::memory::{ARRAY_LENGTH, ARRAY_SHAPE, COUNT, Cell, OBJECT_CLASS, field, helper};
use super::operands::Input;
use super::slots::{Owner, RESULT};
use super::values::Tagged;
use super::{Done, Translator};
use crate::ir::{Access, Alias, Aliases, IntOp, NodeId, Width};
use crate::osr::Blueprint;

impl Translator<'_> {
    pub(super) fn new_object(&mut self, source: ClassSource) -> Done {
        let (class, dest) = (self.site_class(self.index(), source)?, self.slot_of(self.op().dest)?);
        // The site has learnt the class once it has been allowed to call its constructor.
        self.vm.machine.recall::<bool>(self.ip(), class)?;
        let defaults = class.plain_defaults()?;
        self.create(dest, Blueprint::Object(class), defaults.len(), |translator, number, field| {
            let default = translator.constant(&defaults[number]);
            translator.hold(field, default, Owner::Constant);
        });
        let constructor = class.members().magic.constructor;
        let callee = self.constant(&constructor.into());
        self.hold(dest + 1 + CALLEE_SLOT, callee, Owner::Constant);
        let context = if constructor.is_some() { self.peek_slot(dest) } else { self.bare(Tag::Null) };
        self.hold(dest + 1 + CONTEXT_SLOT, context, self.lender(dest));
        self.proceed()
    }

    pub(super) fn new_list(&mut self) -> Done {
        // Values that have always been alike are guarded to be, so that the list is unboxed.
        let (first, seen) = (self.slot_of(self.op().a).unwrap_or_default(), self.facts().result);
        let row = first..first + self.op().number;
        if let Some(tag) = seen.single().filter(|&tag| row.clone().all(|slot| self.state.slot(slot).tags().has(tag))) {
            self.lazily(|translator| row.for_each(|slot| _ = translator.read_slot(slot, tag.into())));
        }
        self.new_array(Blueprint::List)
    }

    pub(super) fn new_record(&mut self) -> Done {
        let template = self.frame().code.constant(self.op().b)?.as_array()?;
        (template.kind() == Kind::Hash && template.len() == template.end()).then_some(())?;
        self.new_array(Blueprint::Record(template))
    }

    fn new_array(&mut self, blueprint: Blueprint) -> Done {
        let (first, count) = (self.slot_of(self.op().a).unwrap_or_default(), self.op().number);
        self.gather(RESULT, blueprint, &(first..first + count).collect::<Vec<_>>());
        self.finish_held()
    }

    /// Puts a new value, whose fields are copies, in a slot that holds nothing.
    pub(super) fn create_from(&mut self, slot: Slot, blueprint: Blueprint, fields: &[Input]) {
        self.create(slot, blueprint, fields.len(), |translator, number, field| {
            translator.hold(field, fields[number].value, fields[number].lender)
        });
    }

    /// Moves the values of some slots into a new array, which goes in a slot that then holds nothing.
    pub(super) fn gather(&mut self, slot: Slot, blueprint: Blueprint, sources: &[Slot]) {
        self.create(slot, blueprint, sources.len(), |translator, number, field| {
            translator.move_slot(sources[number], field)
        });
    }

    /// A value with a count of one, which takes the counts of its fields.
    pub(super) fn allocate(&mut self, blueprint: Blueprint, fields: &[Tagged]) -> NodeId {
        let (array, kind) = match blueprint {
            Blueprint::Object(class) => return self.allocate_object(class, fields),
            Blueprint::Record(template) => {
                (helper!(self, new_record(self.word(template.address())), Aliases::NONE), Kind::Hash)
            }
            Blueprint::List => {
                let tags = fields.iter().fold(TagSet::EMPTY, |tags, value| tags | value.tags);
                let kind = tags.single().map_or(Kind::Mixed, Kind::for_tag);
                (helper!(self, new_list(self.int(kind as u8), self.word(fields.len())), Aliases::NONE), kind)
            }
        };
        let storage = Storage { array, kind, base: self.int(0) };
        // Storing what the helper has already set lets later loads be answered.
        for (access, known) in [(COUNT, 1), (ARRAY_SHAPE, kind as usize), (ARRAY_LENGTH, fields.len())] {
            let known = self.word(known);
            self.builder.store(array, access, known);
        }
        for (position, &value) in fields.iter().enumerate() {
            let position = self.word(position);
            self.store_element(storage, position, value, TagSet::ALL);
        }
        array
    }

    /// Takes a block and an id off their free lists, and sets all of the header but the count and the class.
    fn pop_object(
        &mut self,
        list: usize,
        slots: NodeId,
        otherwise: impl FnOnce(&mut Self) -> [NodeId; 1],
    ) -> [NodeId; 1] {
        const POINTER: Access = field(0, Width::Int, Alias::VOLATILE);
        const ID: Access = field(0, Width::Word, Alias::VOLATILE);
        let [list, free_id, objects] =
            [list, layout::free_object_id(), layout::objects_by_id()].map(|address| self.word(address));
        let (block, id) = (self.builder.load(list, POINTER), self.builder.load(free_id, ID));
        let take = |Translator { builder, .. }: &mut Self| {
            let (next_block, objects) = (builder.load(block, POINTER), builder.load(objects, POINTER));
            builder.store(list, POINTER, next_block);
            let offset = builder.binary_with(IntOp::Multiply, id, size_of::<usize>() as i64);
            let (entry, by_id) = (
                builder.binary(IntOp::Add, objects, offset),
                Access { offset: -(size_of::<usize>() as i32), ..POINTER },
            );
            let link = builder.load(entry, by_id);
            let (next_id, none) = (builder.binary_with(IntOp::ShiftRight, link, 1), builder.int(0));
            builder.store(free_id, ID, next_id);
            builder.store(entry, by_id, block);
            builder.store(block, Access { offset: layout::OBJECT_ID, ..ID }, id);
            builder.store(block, Access { offset: layout::OBJECT_EXTRA, ..POINTER }, none);
            builder.store(block, Access { offset: layout::OBJECT_SLOT_COUNT, ..POINTER }, slots);
            [block]
        };
        self.choose_if_all(&[&|_| block, &|_| id], take, otherwise)
    }

    fn allocate_object(&mut self, class: &'static Class, fields: &[Tagged]) -> NodeId {
        let bytes = layout::OBJECT_SLOTS as usize + fields.len() * layout::VALUE_BYTES as usize;
        let free_list = layout::free_list(bytes).filter(|_| !class.is(ClassFlags::HAS_DESTRUCTOR));
        let (class, one, slots) = (self.pointer(class), self.int(1), self.word(fields.len()));
        let call = |translator: &mut Self| [helper!(translator, new_object(class, slots), Aliases::NONE)];
        let [object] = match free_list {
            Some(list) => self.pop_object(list, slots, call),
            None => call(self),
        };
        self.builder.store(object, OBJECT_CLASS, class);
        self.builder.store(object, COUNT, one);
        for (slot, &value) in fields.iter().enumerate() {
            self.store_value(Cell::in_object(object, slot), value, TagSet::ALL);
        }
        object
    }
}
