//! A class as it is compiled, before it is linked to what it inherits.

use std::cell::Cell;

use crate::{Attribute, Bytes, Class, ClassFlags, ClassKind, Initializer, Modifiers, Prototype, Str, Table, Tag, Type};

pub struct ClassDeclaration {
    pub name: Str,
    pub kind: ClassKind,
    pub modifiers: Modifiers,
    pub flags: ClassFlags,
    pub parent: Option<Str>,
    /// With those that go without saying, such as `Stringable` and `UnitEnum`.
    pub interfaces: Vec<Str>,
    pub traits: Vec<Str>,
    pub adaptations: Vec<Adaptation>,
    /// `Int` or `String`, for a backed enum.
    pub backing_type: Option<Tag>,
    pub constants: Table<ConstantDeclaration>,
    pub properties: Table<PropertyDeclaration>,
    /// By name in lower case.
    pub methods: Table<&'static Prototype>,
    pub attributes: Vec<Attribute>,
    pub doc_comment: Option<Str>,
    pub file: Str,
    pub start_line: u32,
    pub end_line: u32,
    pub(crate) linked: Cell<Option<&'static Class>>,
}

pub enum Adaptation {
    /// `from::method insteadof excluded;`
    Precedence { from: Str, method: Str, excluded: Vec<Str> },
    /// `from::method as modifiers alias;`
    Alias { from: Option<Str>, method: Str, modifiers: Modifiers, alias: Option<Str> },
}

/// See [`ClassConstant`](super::ClassConstant).
pub struct ConstantDeclaration {
    pub name: Str,
    pub modifiers: Modifiers,
    pub declared_type: Option<Type>,
    pub initializer: Option<Initializer>,
    pub is_case: bool,
    pub attributes: Vec<Attribute>,
    pub doc_comment: Option<Str>,
}

/// See [`Property`](super::Property).
#[derive(Default)]
pub struct PropertyDeclaration {
    pub name: Str,
    pub modifiers: Modifiers,
    pub declared_type: Option<Type>,
    pub default: Option<Initializer>,
    pub get_hook: Option<&'static Prototype>,
    pub set_hook: Option<&'static Prototype>,
    /// It has hooks, and none of them uses its value. It may still inherit a slot.
    pub is_virtual: bool,
    pub promoted: bool,
    pub hidden: bool,
    pub attributes: Vec<Attribute>,
    pub doc_comment: Option<Str>,
}

impl ClassDeclaration {
    pub(crate) fn new(name: Str, kind: ClassKind, file: Str, start_line: u32, end_line: u32) -> ClassDeclaration {
        ClassDeclaration {
            name,
            kind,
            modifiers: Modifiers::NONE,
            flags: ClassFlags::empty(),
            parent: None,
            interfaces: Vec::new(),
            traits: Vec::new(),
            adaptations: Vec::new(),
            backing_type: None,
            constants: Table::default(),
            properties: Table::default(),
            methods: Table::default(),
            attributes: Vec::new(),
            doc_comment: None,
            file,
            start_line,
            end_line,
            linked: Cell::new(None),
        }
    }

    /// Its kind, to start a sentence with.
    pub fn title(&self) -> &'static str {
        match self.kind {
            ClassKind::Class => "Class",
            ClassKind::Interface => "Interface",
            ClassKind::Trait => "Trait",
            ClassKind::Enum => "Enum",
        }
    }

    pub fn noun(&self) -> String {
        self.title().to_ascii_lowercase()
    }

    /// For a class with `__toString`.
    pub(crate) fn add_stringable(&mut self) {
        let is_stringable = |name: &Str| name.eq_ignore_ascii_case(b"Stringable");
        if self.kind == ClassKind::Trait || is_stringable(&self.name) || self.interfaces.iter().any(is_stringable) {
            return;
        }
        let position = if self.flags.contains(ClassFlags::INTERNAL) { 0 } else { self.interfaces.len() };
        self.interfaces.insert(position, Str::intern("Stringable"));
    }
}

impl std::fmt::Display for ClassDeclaration {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Bytes(self.name.split(|&byte| byte == 0).next().unwrap_or_default()).fmt(formatter)
    }
}
