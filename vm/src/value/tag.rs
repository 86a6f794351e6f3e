//! What a value is, and sets of such answers.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Tag {
    Undefined,
    Null,
    Bool,
    Int,
    Float,
    /// The engine's own, as are `Class` and `Silence`: programs never see one.
    Function,
    Class,
    Silence,
    String = Tag::FIRST_COUNTED,
    Array,
    Object,
    Resource,
    Reference,
}

impl Tag {
    /// Tags from here on have a reference count, so that one comparison finds them.
    pub const FIRST_COUNTED: u8 = 8;

    const ALL: [Tag; 13] = {
        use Tag::*;
        [Undefined, Null, Bool, Int, Float, Function, Class, Silence, String, Array, Object, Resource, Reference]
    };

    pub fn from_byte(byte: u8) -> Option<Tag> {
        Tag::ALL.get(usize::from(byte)).copied()
    }

    #[inline(always)]
    pub fn is_counted(self) -> bool {
        self as u8 >= Tag::FIRST_COUNTED
    }

    /// As `gettype` says it. The string is in static memory.
    #[inline]
    pub fn old_name(self) -> crate::Str {
        use crate::literal;
        match self {
            Tag::Bool => literal!("boolean"),
            Tag::Int => literal!("integer"),
            Tag::Float => literal!("double"),
            Tag::String => literal!("string"),
            Tag::Array => literal!("array"),
            Tag::Object => literal!("object"),
            Tag::Resource => literal!("resource"),
            _ => literal!("NULL"),
        }
    }

    pub const fn name(self) -> &'static str {
        match self {
            Tag::Undefined => "undefined",
            Tag::Null => "null",
            Tag::Bool => "bool",
            Tag::Int => "int",
            Tag::Float => "float",
            Tag::Function => "function",
            Tag::Class => "class",
            Tag::Silence => "silence",
            Tag::String => "string",
            Tag::Array => "array",
            Tag::Object => "object",
            Tag::Resource => "resource",
            Tag::Reference => "reference",
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct TagSet(u16);

impl TagSet {
    pub const EMPTY: TagSet = TagSet(0);
    pub const ALL: TagSet = TagSet::of(&Tag::ALL);
    pub const NULLISH: TagSet = TagSet::of(&[Tag::Undefined, Tag::Null]);
    pub const NUMBER: TagSet = TagSet::of(&[Tag::Int, Tag::Float]);
    pub const COUNTED: TagSet = TagSet::of(&[Tag::String, Tag::Array, Tag::Object, Tag::Resource, Tag::Reference]);
    /// All that an expression can yield.
    pub const MIXED: TagSet =
        TagSet::of(&[Tag::Null, Tag::Bool, Tag::Int, Tag::Float, Tag::String, Tag::Array, Tag::Object, Tag::Resource]);

    pub const fn of(tags: &[Tag]) -> TagSet {
        match tags {
            [] => TagSet::EMPTY,
            [first, rest @ ..] => TagSet(1 << *first as u8 | TagSet::of(rest).0),
        }
    }

    #[inline(always)]
    pub fn from_bits(bits: u16) -> TagSet {
        TagSet(bits)
    }

    pub const fn bits(self) -> u16 {
        self.0
    }

    #[inline(always)]
    pub fn has(self, tag: Tag) -> bool {
        u32::from(self.0) >> tag as u8 & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn is_within(self, other: TagSet) -> bool {
        (self - other).is_empty()
    }

    pub fn overlaps(self, other: TagSet) -> bool {
        !(self & other).is_empty()
    }

    /// The tag, if there is just one.
    pub fn single(self) -> Option<Tag> {
        self.0.is_power_of_two().then(|| Tag::ALL[self.0.trailing_zeros() as usize])
    }

    pub fn iter(self) -> impl Iterator<Item = Tag> {
        Tag::ALL.into_iter().filter(move |&tag| self.has(tag))
    }
}

impl From<Tag> for TagSet {
    #[inline(always)]
    fn from(tag: Tag) -> TagSet {
        TagSet(1 << tag as u8)
    }
}

impl<Other: Into<TagSet>> BitOr<Other> for TagSet {
    type Output = TagSet;

    fn bitor(self, other: Other) -> TagSet {
        TagSet(self.0 | other.into().0)
    }
}

impl<Other: Into<TagSet>> BitOrAssign<Other> for TagSet {
    fn bitor_assign(&mut self, other: Other) {
        *self = *self | other;
    }
}

impl<Other: Into<TagSet>> BitAnd<Other> for TagSet {
    type Output = TagSet;

    fn bitand(self, other: Other) -> TagSet {
        TagSet(self.0 & other.into().0)
    }
}

impl<Other: Into<TagSet>> Sub<Other> for TagSet {
    type Output = TagSet;

    fn sub(self, other: Other) -> TagSet {
        TagSet(self.0 & !other.into().0)
    }
}

impl fmt::Debug for TagSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.iter().map(Tag::name).collect::<Vec<_>>().join("|"))
    }
}
