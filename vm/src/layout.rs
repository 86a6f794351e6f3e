//! Where things are in memory, for compiled code.

use std::mem::offset_of;

use crate::heap::{HEAP, Heap};
use crate::interp::frame::Link;
use crate::value::array::{key_table, storage};
use crate::value::{Raw, object, reference, string};
use crate::{Class, Function, Generator, Vm};

macro_rules! offsets {
    ($($name:ident = $type:ty, $($field:ident).+;)*) => { $(pub const $name: i32 = offset_of!($type, $($field).+) as i32;)* };
}

offsets! {
    VALUE_TAG = Raw, tag;
    STRING_HASH = string::Header, hash;
    STRING_LENGTH = string::Header, length;
    STRING_CAPACITY = string::Header, capacity;
    ARRAY_KIND = storage::Header, kind;
    ARRAY_BASE = storage::Header, base;
    ARRAY_LENGTH = storage::Header, length;
    ARRAY_CAPACITY = storage::Header, capacity;
    ARRAY_DATA = storage::Header, data;
    ARRAY_KEYS = storage::Header, keys;
    ARRAY_HOLES = storage::Header, holes;
    ARRAY_FLOOR = storage::Header, floor;
    ARRAY_PINNED = storage::Header, pinned;
    KEY_TABLE_MASK = key_table::Header, mask;
    ENTRY_HASH = key_table::Entry, hash;
    OBJECT_ID = object::Header, id;
    OBJECT_SLOT_COUNT = object::Header, slot_count;
    OBJECT_CLASS = object::Header, class;
    OBJECT_EXTRA = object::Header, extra;
    REFERENCE_VALUE = reference::Header, value;
    REFERENCE_CONSTRAINTS = reference::Header, constraints;
    CLASS_NAME = Class, name;
    CLASS_ANCESTORS = Class, ancestors;
    CLASS_FLAGS = Class, flags;
    FUNCTION_COMPILED = Function, runtime.compiled;
    FUNCTION_BY_REFERENCE = Function, runtime.by_reference;
    FUNCTION_NEEDS_CARE = Function, runtime.needs_care;
    GENERATOR_STATE = Generator, state;
    GENERATOR_IP = Generator, ip;
    GENERATOR_FRAME = Generator, saved.frame;
    GENERATOR_ADVANCED = Generator, advanced;
    GENERATOR_NEXT_KEY = Generator, next_key;
    LINK_CALLER = Link, caller;
    LINK_CALLER_IP = Link, caller_ip;
    LINK_RETURN_TO = Link, return_to;
    LINK_ARGUMENTS = Link, arguments;
    VM_ERROR_LEVEL = Vm, error_level;
    VM_FRAME = Vm, machine.frame;
    VM_STACK_LIMIT = Vm, machine.stack_limit;
    VM_GLOBALS_EPOCH = Vm, machine.globals_epoch;
}

pub const VALUE_BYTES: i32 = size_of::<Raw>() as i32;
pub const STRING_BYTES: i32 = size_of::<string::Header>() as i32;
pub const TINY_STRING_BYTES: i32 = size_of::<string::TinyString>() as i32;
pub const FIRST_ENTRY: i32 = size_of::<key_table::Header>() as i32;
pub const ENTRY_BYTES: i32 = size_of::<key_table::Entry>() as i32;
pub const OBJECT_SLOTS: i32 = size_of::<object::Header>() as i32;

pub fn interrupt_flag() -> usize {
    &raw const HEAP as usize + offset_of!(Heap, interrupt)
}

/// The head of the list of free blocks of a size, if that has one. Each starts with the address of the next.
pub fn free_list(bytes: usize) -> Option<usize> {
    HEAP.free_lists.get(bytes.div_ceil(crate::heap::GRANULE)).map(|list| list.as_ptr() as usize)
}

/// The first free object id, or zero.
pub fn free_object_id() -> usize {
    object::REGISTRY.free_id.as_ptr() as usize
}

/// Points to a word for each id from one: the object's address, or the next free id, doubled and made odd.
pub fn objects_by_id() -> usize {
    object::REGISTRY.first_entry.as_ptr() as usize
}

pub fn tiny_strings() -> usize {
    &raw const string::TINY_STRINGS as usize
}
