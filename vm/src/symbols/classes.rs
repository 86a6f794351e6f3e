//! Finding and declaring classes.

use std::cell::Cell;

use super::{lowercase, previously, unrooted};
use crate::{Bytes, Class, ClassDeclaration, ClassFlags, Level, Result, Str, Vm};

impl Vm {
    /// Without autoloading. Builtin classes are loaded on demand.
    pub fn find_class(&mut self, name: &[u8]) -> Option<&'static Class> {
        let key = lowercase(unrooted(name));
        match self.symbols.classes.get(&*key) {
            Some(class) => Some(class),
            None => self.embedded_class(crate::builtin::find_class_source(&key)?),
        }
    }

    /// With autoloading.
    pub fn load_class(&mut self, name: &[u8]) -> Result<Option<&'static Class>> {
        match self.find_class(name) {
            None if self.class_being_linked(unrooted(name)).is_none() => self.autoload(unrooted(name)),
            found => Ok(found),
        }
    }

    /// The same, or `Class "…" not found`.
    pub fn require_class(&mut self, name: &[u8]) -> Result<&'static Class> {
        match self.load_class(name)? {
            Some(class) => Ok(class),
            None => throw!(self, Error, "Class \"{}\" not found", Bytes(name)),
        }
    }

    /// A class that is known to be built in.
    pub fn builtin_class(&mut self, name: &str) -> &'static Class {
        self.find_class(name.as_bytes()).unwrap_or_else(|| panic!("{name} is not a builtin class"))
    }

    pub(crate) fn class_being_linked(&self, name: &[u8]) -> Option<&'static ClassDeclaration> {
        self.symbols.linking.iter().copied().find(|class| class.name.eq_ignore_ascii_case(name))
    }

    /// The class that has a name, even if it is still being declared.
    pub(crate) fn find_declaration(&mut self, name: &[u8]) -> Option<&'static ClassDeclaration> {
        self.class_being_linked(name).or_else(|| Some(self.find_class(name)?.declaration))
    }

    /// Links an anonymous class, the first time.
    pub fn declare_anonymous(&mut self, declaration: &'static ClassDeclaration) -> Result<&'static Class> {
        declaration.linked.get().map_or_else(|| self.link(declaration), Ok)
    }

    pub(super) fn declare_class(&mut self, declaration: &'static ClassDeclaration) -> Result<&'static Class> {
        if !declaration.flags.contains(ClassFlags::INTERNAL)
            && let Some(earlier) = self.find_declaration(&declaration.name)
        {
            let message = redeclaration(earlier, &earlier.name);
            let (file, line) = (&declaration.file, declaration.start_line);
            return Err(self.at_location(file, line, |vm| vm.fatal(Level::COMPILE_ERROR, message)));
        }
        self.link(declaration)
    }

    /// Declares a class while its file is compiled, if that needs no class that does not exist yet.
    pub(crate) fn declare_early(&mut self, declaration: &'static ClassDeclaration) -> Result<bool> {
        if !declaration.interfaces.is_empty()
            || !declaration.traits.is_empty()
            || declaration.parent.as_ref().is_some_and(|parent| self.find_class(parent).is_none())
            || self.find_declaration(&declaration.name).is_some()
        {
            return Ok(false);
        }
        self.link_early(declaration)
    }

    /// Gives a class another name. Warns and returns false if that is taken.
    pub fn alias_class(&mut self, class: &'static Class, alias: &[u8]) -> Result<bool> {
        let alias = unrooted(alias);
        if crate::compile::is_reserved_class_name(alias) {
            return fatal!(self, "Cannot use \"{}\" as a class alias as it is reserved", Bytes(&lowercase(alias)));
        }
        if alias == b"_" {
            deprecated!(self, "Using \"_\" as a class alias is deprecated since 8.4")?;
        }
        if self.find_declaration(alias).is_some() {
            return self.raise(Level::WARNING, redeclaration(class.declaration, alias)).map(|()| false);
        }
        self.name_class(Str::new(&lowercase(alias)), class);
        Ok(true)
    }

    pub(crate) fn name_class(&mut self, lowercase_name: Str, class: &'static Class) {
        self.symbols
            .awaited
            .remove(lowercase_name.as_bytes())
            .into_iter()
            .for_each(|is_declared| is_declared.set(true));
        self.symbols.classes.insert(lowercase_name, class);
    }

    /// A flag that is raised when a class gets this name, which none has now.
    pub fn await_class(&mut self, name: &[u8]) -> &'static Cell<bool> {
        self.symbols.awaited.entry(lowercase(unrooted(name))[..].into()).or_insert_with(|| Box::leak(Box::default()))
    }
}

fn redeclaration(earlier: &ClassDeclaration, name: &[u8]) -> Str {
    let place = previously(earlier.flags.contains(ClassFlags::INTERNAL), &earlier.file, earlier.start_line);
    Str::message(format_args!("Cannot redeclare {} {}{place}", earlier.noun(), Bytes(name)))
}
