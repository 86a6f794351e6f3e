//! The VM's memory in the graph's terms: its alias classes, its fields, and the helpers that write them.

use spoor_vm::layout;

use super::Translator;
use crate::ir::{Access, Alias, Aliases, NodeId, Type, Width};

pub const INTS: Alias = Alias(1);
pub const FLOATS: Alias = Alias(2);
pub const BOOLS: Alias = Alias(3);
pub const ELEMENT_PAYLOADS: Alias = Alias(4);
pub const ELEMENT_TAGS: Alias = Alias(5);
pub const KEYS: Alias = Alias(6);
pub const STRING_BYTES: Alias = Alias(7);
pub const FRAME: Alias = Alias(8);
pub const COUNTS: Alias = Alias(9);
pub const ARRAY_HEADERS: Alias = Alias(10);
pub const STRING_HEADERS: Alias = Alias(11);
pub const PROPERTIES: Alias = Alias(12);
pub const REFERENCES: Alias = Alias(13);
pub const MAILBOX: Alias = Alias(14);
/// The engine's own state, which no leaf changes: classes, functions, and the machine.
pub const ENGINE: Alias = Alias(15);
/// No two looks at the table are worth sharing.
pub const ANSWERS: Alias = Alias::VOLATILE;

/// What a helper that changes an array may write, and one that changes a string.
pub const ARRAYS: Aliases = Aliases::of(&[INTS, FLOATS, BOOLS, ELEMENT_PAYLOADS, ELEMENT_TAGS, KEYS, ARRAY_HEADERS]);
pub const STRINGS: Aliases = Aliases::of(&[STRING_BYTES, STRING_HEADERS, COUNTS]);

pub const fn field(offset: i32, width: Width, alias: Alias) -> Access {
    Access { offset, width, alias }
}

pub const COUNT: Access = field(0, Width::Word, COUNTS);
pub const STRING_LENGTH: Access = field(layout::STRING_LENGTH, Width::Int, STRING_HEADERS);
pub const STRING_CAPACITY: Access = field(layout::STRING_CAPACITY, Width::Int, STRING_HEADERS);
pub const STRING_HASH: Access = field(layout::STRING_HASH, Width::Word, STRING_HEADERS);
pub const STRING_BYTE: Access = field(layout::STRING_BYTES, Width::Byte, STRING_BYTES);
/// The kind and the base together.
pub const ARRAY_SHAPE: Access = field(layout::ARRAY_KIND, Width::Word, ARRAY_HEADERS);
pub const ARRAY_KIND: Access = field(layout::ARRAY_KIND, Width::Byte, ARRAY_HEADERS);
pub const ARRAY_BASE: Access = field(layout::ARRAY_BASE, Width::Half, ARRAY_HEADERS);
pub const ARRAY_LENGTH: Access = field(layout::ARRAY_LENGTH, Width::Word, ARRAY_HEADERS);
pub const ARRAY_CAPACITY: Access = field(layout::ARRAY_CAPACITY, Width::Word, ARRAY_HEADERS);
pub const ARRAY_DATA: Access = field(layout::ARRAY_DATA, Width::Int, ARRAY_HEADERS);
pub const ARRAY_KEYS: Access = field(layout::ARRAY_KEYS, Width::Int, ARRAY_HEADERS);
pub const ARRAY_HOLES: Access = field(layout::ARRAY_HOLES, Width::Word, ARRAY_HEADERS);
pub const ARRAY_FLOOR: Access = field(layout::ARRAY_FLOOR, Width::Int, ARRAY_HEADERS);
pub const ARRAY_PINNED: Access = field(layout::ARRAY_PINNED, Width::Byte, ARRAY_HEADERS);
pub const KEY_TABLE_MASK: Access = field(layout::KEY_TABLE_MASK, Width::Word, KEYS);
pub const ENTRY_KEY: Access = field(layout::FIRST_ENTRY, Width::Int, KEYS);
pub const ENTRY_HASH: Access = field(layout::FIRST_ENTRY + layout::ENTRY_HASH, Width::Word, KEYS);
pub const OBJECT_CLASS: Access = field(layout::OBJECT_CLASS, Width::Int, PROPERTIES);
pub const CONSTRAINTS: Access = field(layout::REFERENCE_CONSTRAINTS, Width::Int, REFERENCES);

/// A place in memory that holds a whole value.
#[derive(Clone, Copy)]
pub struct Cell {
    pub address: NodeId,
    pub offset: i32,
    /// Those of the payload and the tag.
    pub aliases: [Alias; 2],
}

impl Cell {
    pub fn payload(self, width: Width) -> Access {
        field(self.offset, width, self.aliases[0])
    }

    pub fn tag(self) -> Access {
        field(self.offset + layout::VALUE_TAG, Width::Byte, self.aliases[1])
    }

    pub fn in_reference(reference: NodeId) -> Cell {
        Cell { address: reference, offset: layout::REFERENCE_VALUE, aliases: [REFERENCES; 2] }
    }

    /// An element of a boxed array.
    pub fn in_table(address: NodeId) -> Cell {
        Cell { address, offset: 0, aliases: [ELEMENT_PAYLOADS, ELEMENT_TAGS] }
    }

    pub fn in_object(object: NodeId, slot: usize) -> Cell {
        Cell {
            address: object,
            offset: layout::OBJECT_SLOTS + slot as i32 * layout::VALUE_BYTES,
            aliases: [PROPERTIES; 2],
        }
    }
}

/// Calls a helper by name: `helper!(translator, name(arguments), writes)`.
macro_rules! helper {
    ($translator:expr, $name:ident($($argument:expr),*), $writes:expr) => {{
        let arguments = [$($argument),*];
        $translator.call_helper($crate::trace::helpers::$name as *const (), &arguments, $writes.into())
    }};
}

pub(super) use helper;

impl Translator<'_> {
    pub(super) fn call_helper(&mut self, function: *const (), arguments: &[NodeId], writes: Aliases) -> NodeId {
        self.builder.call(function as usize, arguments, Type::Int, writes)
    }

    pub(super) fn int(&mut self, int: impl Into<i64>) -> NodeId {
        self.builder.int(int.into())
    }

    pub(super) fn word(&mut self, word: usize) -> NodeId {
        self.builder.int(word as i64)
    }

    pub(super) fn pointer<Target>(&mut self, target: *const Target) -> NodeId {
        self.word(target as usize)
    }

    pub(super) fn vm_pointer(&mut self) -> NodeId {
        let vm = &raw const *self.vm;
        self.pointer(vm)
    }

    /// Where a slot's value is while it is in memory.
    pub(super) fn frame_cell(&mut self, slot: u32) -> Cell {
        match self.generator_keeping(slot) {
            Some(base) => self.saved_cell(base, slot - base),
            None => self.stack_cell(slot),
        }
    }

    pub(super) fn stack_cell(&mut self, slot: u32) -> Cell {
        Cell { address: self.builder.frame(), offset: slot as i32 * layout::VALUE_BYTES, aliases: [FRAME; 2] }
    }

    pub(super) fn frame_address(&mut self, base: u32) -> NodeId {
        let root = self.builder.frame();
        self.builder.binary_with(crate::ir::IntOp::Add, root, i64::from(base) * i64::from(layout::VALUE_BYTES))
    }

    /// The result, or with `1..`, an argument.
    pub(super) fn mailbox_cell(&mut self, index: usize) -> Cell {
        let address = self.pointer(&raw const crate::trace::helpers::MAILBOX);
        Cell { address, offset: index as i32 * layout::VALUE_BYTES, aliases: [MAILBOX; 2] }
    }
}
