//! Classes, interfaces, traits and enums. They last as long as the process.

mod constants;
mod declaration;
mod enums;
mod interfaces;
mod link;
mod magic;
mod methods;
mod properties;
mod signature;
mod traits;
mod variance;

use std::cell::{Cell, OnceCell};

pub use declaration::{Adaptation, ClassDeclaration, ConstantDeclaration, PropertyDeclaration};
pub use spoor_syntax::ast::ClassKind;

use crate::{Array, Attribute, Function, Initializer, Modifiers, Reference, Str, Table, Type, Value};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ClassFlags: u32 {
        const INTERNAL = 1;
        const ANONYMOUS = 1 << 1;
        const HAS_DESTRUCTOR = 1 << 2;
        const THROWABLE = 1 << 3;
        const TRAVERSABLE = 1 << 4;
        const CLOSURE = 1 << 5;
        const GENERATOR = 1 << 6;
        const ALLOWS_DYNAMIC_PROPERTIES = 1 << 7;
        const FORBIDS_DYNAMIC_PROPERTIES = 1 << 8;
        const NOT_CLONEABLE = 1 << 9;
        const NOT_SERIALIZABLE = 1 << 10;
        const HAS_HOOKS = 1 << 11;
        /// Reading or assigning an int offset that the list in its first slot has is just that. No subclass inherits it.
        const FIXED_LIST = 1 << 20;
    }
}

pub const LISTED_ANCESTORS: usize = 8;

pub struct Class {
    pub name: Str,
    pub kind: ClassKind,
    pub modifiers: Modifiers,
    pub flags: Cell<ClassFlags>,
    pub parent: Option<&'static Class>,
    /// How many classes it descends from.
    pub depth: usize,
    /// The addresses of its lineage by depth, as far as they fit, so that one look tells whether a class is among them.
    pub(crate) ancestors: [Cell<usize>; LISTED_ANCESTORS],
    /// As it was written: its place, attributes, doc comment and backing type.
    pub declaration: &'static ClassDeclaration,
    /// Set by linking, which needs the class's address first.
    pub(crate) members: OnceCell<Members>,
    /// The slots of a new object, once their constant expressions have been evaluated.
    pub(crate) defaults: OnceCell<Box<[Value]>>,
    /// A backed enum's cases, by their values.
    cases: OnceCell<Array>,
    cases_by_value: OnceCell<Array>,
}

/// All that a class has, inherited or not, in the order that reflection lists it.
#[derive(Default)]
pub struct Members {
    pub interfaces: Vec<&'static Class>,
    pub traits: Vec<&'static Class>,
    pub constants: Table<&'static ClassConstant>,
    /// Static ones too. As in PHP, a parent's private property is here unless the class has its own.
    pub properties: Table<&'static Property>,
    /// The property in each slot of an object.
    pub slots: Vec<&'static Property>,
    /// By name in lower case.
    pub methods: Table<&'static Function>,
    pub magic: Magic,
    /// Its keys are the mangled names of the slots that are not hidden.
    pub(crate) stored_names: OnceCell<Array>,
}

/// The methods that the engine calls. Those of an interface are set only if the class implements it.
#[derive(Default)]
pub struct Magic {
    pub constructor: Option<&'static Function>,
    pub destructor: Option<&'static Function>,
    pub clone: Option<&'static Function>,
    pub get: Option<&'static Function>,
    pub set: Option<&'static Function>,
    pub isset: Option<&'static Function>,
    pub unset: Option<&'static Function>,
    pub call: Option<&'static Function>,
    pub call_static: Option<&'static Function>,
    pub invoke: Option<&'static Function>,
    pub to_string: Option<&'static Function>,
    pub count: Option<&'static Function>,
    pub get_iterator: Option<&'static Function>,
    pub array_access: Option<ArrayAccessMethods>,
    pub iterator: Option<IteratorMethods>,
    /// Whether an object's missing properties are its elements just now.
    pub has_elements_as_properties: Option<&'static Function>,
}

#[derive(Clone, Copy)]
pub struct ArrayAccessMethods {
    pub get: &'static Function,
    /// Stands in for `get` on the way to a write.
    pub place: &'static Function,
    pub set: &'static Function,
    pub exists: &'static Function,
    pub unset: &'static Function,
}

#[derive(Clone, Copy)]
pub struct IteratorMethods {
    pub rewind: &'static Function,
    pub valid: &'static Function,
    pub current: &'static Function,
    /// Stands in for `current` in a loop by reference. Only builtin iterators have one.
    pub current_reference: Option<&'static Function>,
    pub key: &'static Function,
    pub next: &'static Function,
    /// A program has overridden none of them.
    pub are_builtin: bool,
}

#[derive(Clone)]
pub struct Property {
    pub name: Str,
    /// The class that declares it.
    pub class: &'static Class,
    /// Always with a visibility.
    pub modifiers: Modifiers,
    pub declared_type: Option<Type>,
    pub default: Option<Initializer>,
    pub storage: Storage,
    pub get_hook: Option<&'static Function>,
    pub set_hook: Option<&'static Function>,
    /// The class that first declared it, which decides who may use a protected one.
    pub first_class: &'static Class,
    pub promoted: bool,
    /// A builtin class's own state: programs cannot list or reach it, and only dumps that ask show it.
    pub hidden: bool,
    pub attributes: Vec<Attribute>,
    pub doc_comment: Option<Str>,
}

#[derive(Clone)]
pub enum Storage {
    Slot(usize),
    /// Made on first use. Its value is undefined while the property is uninitialized, and a typed one constrains it.
    Static(OnceCell<std::cell::RefCell<Reference>>),
    /// Only hooks.
    Virtual,
}

#[derive(Clone)]
pub struct ClassConstant {
    pub name: Str,
    /// The class that declares it.
    pub class: &'static Class,
    pub modifiers: Modifiers,
    pub declared_type: Option<Type>,
    /// `None` for a case of an enum that is not backed.
    pub initializer: Option<Initializer>,
    pub is_case: bool,
    pub value: OnceCell<Value>,
    pub attributes: Vec<Attribute>,
    pub doc_comment: Option<Str>,
}

impl Class {
    #[inline(always)]
    pub fn members(&self) -> &Members {
        self.members.get().expect("only linked classes are used")
    }

    #[inline(always)]
    pub fn is(&self, flags: ClassFlags) -> bool {
        self.flags.get().intersects(flags)
    }

    /// The name as messages show it, which for an anonymous class ends before its null byte.
    pub fn display_name(&self) -> &[u8] {
        self.name.split(|&byte| byte == 0).next().unwrap_or_default()
    }

    /// The class, its parent, and so on.
    pub fn lineage(&self) -> impl Iterator<Item = &Class> {
        std::iter::successors(Some(self), |class| class.parent)
    }

    /// Whether its objects are instances of `other`.
    #[inline(always)]
    pub fn is_a(&self, other: &Class) -> bool {
        match self.ancestors.get(other.depth) {
            Some(ancestor) if other.kind != ClassKind::Interface => {
                ancestor.get() == std::ptr::from_ref(other) as usize
            }
            _ => self.has_among_kin(other),
        }
    }

    /// Out of line, since a search that lends out a local would cost a handler its tail call.
    #[inline(never)]
    fn has_among_kin(&self, other: &Class) -> bool {
        if other.kind == ClassKind::Interface {
            self == other || self.members().interfaces.contains(&other)
        } else {
            self.lineage().any(|class| class == other)
        }
    }

    pub fn method(&self, lowercase_name: &[u8]) -> Option<&'static Function> {
        self.members().methods.get(lowercase_name).copied()
    }

    /// Where `Members::methods` has a method that only the engine sees.
    pub(crate) fn hidden_key(lowercase_name: &[u8]) -> Str {
        Str::concatenate(&[b"\0", lowercase_name])
    }

    pub fn hidden_method(&self, lowercase_name: &[u8]) -> Option<&'static Function> {
        self.method(&Class::hidden_key(lowercase_name))
    }

    /// The methods that programs know of.
    pub fn listed_methods(&self) -> impl Iterator<Item = &'static Function> {
        self.members().methods.iter().filter(|(key, _)| key.first() != Some(&0)).map(|(_, &method)| method)
    }

    /// The slots of a new object, if one has been made and making one is no more than copying them.
    #[inline(always)]
    pub fn plain_defaults(&self) -> Option<&[Value]> {
        self.defaults.get().map(|defaults| &**defaults).filter(|_| !self.is(ClassFlags::THROWABLE))
    }
}

impl PartialEq for Class {
    #[inline(always)]
    fn eq(&self, other: &Class) -> bool {
        std::ptr::eq(self, other)
    }
}

impl std::fmt::Display for Class {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        crate::Bytes(self.display_name()).fmt(formatter)
    }
}

impl Property {
    pub fn slot(&self) -> Option<usize> {
        match self.storage {
            Storage::Slot(slot) => Some(slot),
            Storage::Static(_) | Storage::Virtual => None,
        }
    }
}
