//! Functions, classes and their members, types and attributes.

use super::{Arguments, Block, Expr, Name, Text};

/// A function, method, closure or property hook.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Function<'a> {
    /// Empty for a closure.
    pub name: Text<'a>,
    pub parameters: &'a [Parameter<'a>],
    pub return_type: Option<&'a Type<'a>>,
    pub body: Body<'a>,
    /// As written, so a method without a visibility has none here. A closure can have `STATIC`.
    pub modifiers: Modifiers,
    pub returns_reference: bool,
    /// Whether `yield` occurs in it, outside nested functions.
    pub is_generator: bool,
    pub attributes: &'a [AttributeGroup<'a>],
    pub doc_comment: Option<Text<'a>>,
    pub start_line: u32,
    pub end_line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Body<'a> {
    /// A `;` in place of a body.
    Absent,
    Block(Block<'a>),
    /// The `=> expression` of an arrow function or a short hook.
    Expression(&'a Expr<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter<'a> {
    pub name: Text<'a>,
    pub declared_type: Option<&'a Type<'a>>,
    pub default: Option<&'a Expr<'a>>,
    pub by_reference: bool,
    pub variadic: bool,
    /// Modifiers or hooks promote the parameter to a property.
    pub modifiers: Modifiers,
    pub hooks: Option<&'a [Hook<'a>]>,
    pub attributes: &'a [AttributeGroup<'a>],
    pub doc_comment: Option<Text<'a>>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type<'a> {
    /// A class or a built-in type. The keywords `array`, `callable` and `static` are in lower case.
    Named(Name<'a>),
    /// `?Name`
    Nullable(Name<'a>),
    /// Each member is `Named` or an `Intersection`.
    Union(&'a [Type<'a>]),
    Intersection(&'a [Name<'a>]),
}

/// A class, interface, trait or enum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Class<'a> {
    pub kind: ClassKind,
    /// Empty for an anonymous class.
    pub name: Text<'a>,
    pub modifiers: Modifiers,
    pub parent: Option<Name<'a>>,
    /// What a class or enum implements, or an interface extends.
    pub interfaces: &'a [Name<'a>],
    /// The `int` of `enum Suit: int`.
    pub backing_type: Option<&'a Type<'a>>,
    pub members: &'a [Member<'a>],
    pub attributes: &'a [AttributeGroup<'a>],
    pub doc_comment: Option<Text<'a>>,
    pub start_line: u32,
    pub end_line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKind {
    Class,
    Interface,
    Trait,
    Enum,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Member<'a> {
    Method(&'a Function<'a>),
    Properties(&'a MemberGroup<'a, PropertyItem<'a>>),
    Constants(&'a MemberGroup<'a, ConstantItem<'a>>),
    Case(&'a EnumCase<'a>),
    TraitUse(&'a TraitUse<'a>),
}

/// Properties or constants declared together: `public int $a, $b;`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MemberGroup<'a, Item> {
    /// As written, except that `var` is `PUBLIC`.
    pub modifiers: Modifiers,
    pub declared_type: Option<&'a Type<'a>>,
    pub items: &'a [Item],
    pub attributes: &'a [AttributeGroup<'a>],
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PropertyItem<'a> {
    pub name: Text<'a>,
    pub default: Option<&'a Expr<'a>>,
    pub hooks: Option<&'a [Hook<'a>]>,
    pub doc_comment: Option<Text<'a>>,
    pub line: u32,
}

/// A property's `get` or `set`; the grammar allows any name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hook<'a> {
    pub function: Function<'a>,
    /// Tells `get() { .. }` from `get { .. }`.
    pub has_parameter_list: bool,
}

/// `NAME = value`, in a `const` or a `declare`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConstantItem<'a> {
    pub name: Text<'a>,
    pub value: &'a Expr<'a>,
    pub doc_comment: Option<Text<'a>>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EnumCase<'a> {
    pub name: Text<'a>,
    pub value: Option<&'a Expr<'a>>,
    pub attributes: &'a [AttributeGroup<'a>],
    pub doc_comment: Option<Text<'a>>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TraitUse<'a> {
    pub traits: &'a [Name<'a>],
    pub adaptations: &'a [TraitAdaptation<'a>],
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TraitAdaptation<'a> {
    /// `from::method insteadof excluded;`
    Precedence { from: Name<'a>, method: Text<'a>, excluded: &'a [Name<'a>] },
    /// `from::method as modifiers alias;`
    Alias { from: Option<Name<'a>>, method: Text<'a>, modifiers: Modifiers, alias: Option<Text<'a>> },
}

/// One `#[..]`.
pub type AttributeGroup<'a> = &'a [Attribute<'a>];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attribute<'a> {
    pub name: Name<'a>,
    pub arguments: Option<&'a Arguments<'a>>,
}

/// A set of modifiers. The bits are those that PHP's reflection shows for members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers(u16);

impl Modifiers {
    pub const NONE: Self = Self(0);
    pub const PUBLIC: Self = Self(1);
    pub const PROTECTED: Self = Self(1 << 1);
    pub const PRIVATE: Self = Self(1 << 2);
    pub const STATIC: Self = Self(1 << 4);
    pub const FINAL: Self = Self(1 << 5);
    pub const ABSTRACT: Self = Self(1 << 6);
    pub const READONLY: Self = Self(1 << 7);
    pub const PUBLIC_SET: Self = Self(1 << 10);
    pub const PROTECTED_SET: Self = Self(1 << 11);
    pub const PRIVATE_SET: Self = Self(1 << 12);

    pub const VISIBILITY: Self = Self(Self::PUBLIC.0 | Self::PROTECTED.0 | Self::PRIVATE.0);
    pub const SET_VISIBILITY: Self = Self(Self::PUBLIC_SET.0 | Self::PROTECTED_SET.0 | Self::PRIVATE_SET.0);

    /// Whether any of `others` is in the set.
    pub fn has(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn only(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// The visibility as a number that is greater for a narrower one.
    pub fn restriction(self) -> u16 {
        self.only(Self::VISIBILITY).0
    }

    /// The same for setting a property.
    pub fn set_restriction(self) -> u16 {
        match self.only(Self::SET_VISIBILITY) {
            Self::NONE => self.restriction(),
            visibility => visibility.0 / Self::PUBLIC_SET.0,
        }
    }

    pub fn visibility_keyword(self) -> &'static str {
        match self.only(Self::VISIBILITY) {
            Self::PRIVATE => "private",
            Self::PROTECTED => "protected",
            _ => "public",
        }
    }

    pub fn bits(self) -> u16 {
        self.0
    }
}

impl std::ops::BitOr for Modifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
