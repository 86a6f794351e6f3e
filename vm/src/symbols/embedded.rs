//! Builtin classes and functions that are declared in PHP.
//!
//! [`classes!`](crate::classes) and [`functions!`](crate::functions) register those of a file by name. Each is
//! compiled when a program first names it, without the checks that user code gets, and is flagged `INTERNAL`.
//!
//! ```php
//! <?php
//!
//! #[NotCloneable]
//! final class Counter implements Countable
//! {
//!     #[Hidden] private int $count = 0;
//!
//!     // With no body, this is the builtin named `Counter::reset`.
//!     public function reset(int $to = 0): void;
//!
//!     #[Tentative]
//!     public function count(): int { return $this->count; }
//! }
//!
//! function count_twice(Countable $items): int
//! {
//!     return 2 * count($items);
//! }
//! ```
//!
//! A file holds nothing but declarations and `namespace Name;` lines. It is parsed whole, once, so keep what most
//! programs need apart from what few do.
//!
//! These marker attributes are the engine's own, and reflection does not see them:
//!
//! | Marker | On | Meaning |
//! |---|---|---|
//! | `#[Hidden]` | a property | [`Property::hidden`](crate::Property::hidden) |
//! | `#[Hidden]` | a private method | only the engine's PHP can call it, from any class; no heir may reuse its name |
//! | `#[FixedList]` | a class | [`ClassFlags::FIXED_LIST`](crate::ClassFlags::FIXED_LIST) |
//! | `#[Tentative]` | a method | an override that breaks the return type gets only a deprecation |
//! | `#[PreferReference]` | a parameter | [`Passing::PreferReference`](crate::Passing::PreferReference) |
//! | `#[NotCloneable]`, `#[NotSerializable]`, `#[NoDynamicProperties]` | a class | the [`ClassFlags`](crate::ClassFlags), which subclasses inherit |
//!
//! Some hidden methods are hooks, for what PHP's classes do through object handlers:
//!
//! | Hook | Used for |
//! |---|---|
//! | `offsetIsset($key)` | `isset($object[$key])`, in place of `offsetExists` |
//! | `offsetRemove($key)` | `unset($object[$key])`, in place of `offsetUnset` |
//! | `&offsetReference($key)` | `$object[$key][] = 1`, in place of `offsetGet` |
//! | `&currentReference()` | `foreach` by reference, in place of `current` |
//! | `newCursor()` | an `Iterator` that gives each `foreach` a position of its own |
//! | `forward($name, $arguments)` | as `__call` |
//! | `hasElementsAsProperties()` | whether `$object->missing` means `$object['missing']` |
//!
//! PHP's own attributes, such as `#[AllowDynamicProperties]` and `#[Deprecated]`, work as usual.

use spoor_syntax::ast::{self, StmtKind};
use spoor_syntax::{Bump, Start};

use super::unqualified;
use crate::builtin::Source;
use crate::compile::Unit;
use crate::{Builtin, Class, Function, Passing, Prototype, Vm};

const VALID: &str = "the engine's own PHP is valid";

impl Vm {
    pub(super) fn embedded_class(&mut self, source: &Source) -> Option<&'static Class> {
        let (namespace, StmtKind::Class(class)) = self.embedded_declaration(source.name.as_bytes(), source.text)?
        else {
            return None;
        };
        let declaration = Unit::internal(self, namespace).named_class_declaration(class).ok()?;
        self.declare_class(declaration).ok()
    }

    pub(crate) fn embedded_function(&mut self, name: &[u8], text: &'static str) -> Option<&'static Prototype> {
        let (namespace, StmtKind::Function(function)) = self.embedded_declaration(name, text)? else { return None };
        Unit::internal(self, namespace).named_function(function).ok()
    }

    pub(crate) fn hidden_function(&mut self, name: &[u8]) -> Option<&'static Function> {
        let builtin = crate::builtin::find(name).filter(|builtin| builtin.is_hidden)?;
        Some(Function::new(crate::heap::lasting(self.native_prototype(builtin, name)), None))
    }

    /// The declaration of a name in a file, and its namespace.
    fn embedded_declaration(
        &mut self,
        full_name: &[u8],
        text: &'static str,
    ) -> Option<(&'static [u8], StmtKind<'static>)> {
        let statements = *self.symbols.embedded_files.entry(text.as_ptr()).or_insert_with(|| {
            let arena = Box::leak(Box::new(Bump::new()));
            spoor_syntax::parse(arena, text.as_bytes(), Start::Html).expect(VALID).statements
        });
        let mut namespace = &b""[..];
        statements.iter().find_map(|statement| {
            match statement.kind {
                StmtKind::Namespace { name, .. } => namespace = name.unwrap_or_default(),
                StmtKind::Class(&ast::Class { name, .. }) | StmtKind::Function(&ast::Function { name, .. })
                    if name == unqualified(full_name) && full_name.starts_with(namespace) =>
                {
                    return Some((namespace, statement.kind));
                }
                _ => {}
            }
            None
        })
    }

    /// The prototype of a builtin that is written in Rust.
    pub(crate) fn native_prototype(&mut self, builtin: &'static Builtin, name: &[u8]) -> Prototype {
        let source = format!("{} function builtin{} {{}}", builtin.attributes.unwrap_or_default(), builtin.signature);
        let arena = Bump::new();
        let program = spoor_syntax::parse(&arena, source.as_bytes(), Start::Code).expect(VALID);
        let StmtKind::Function(function) = program.statements[0].kind else { unreachable!("{VALID}") };
        let mut prototype = Unit::internal(self, b"").native_function(builtin, name, function).expect(VALID);
        for parameter in &mut prototype.parameters {
            if builtin.prefers_reference && parameter.passing == Passing::Reference {
                parameter.passing = Passing::PreferReference;
            }
        }
        prototype
    }
}
