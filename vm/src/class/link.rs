//! From a declaration to a class.
//!
//! A class takes its own members first, then those of its traits, its parent and its interfaces. Comparing two types
//! may need a class that does not exist yet, and that may well extend this one. Such a comparison is put off until
//! the class is complete and can be found; only then is the other one loaded.

use std::cell::{Cell, OnceCell};

use super::variance::Obligation;
use super::{ClassDeclaration, Members};
use crate::heap::lasting;
use crate::{Attribute, Class, ClassFlags, ClassKind, Function, Initializer, Level, Modifiers, Result, Str, Vm};

pub(super) struct Linker<'vm> {
    pub vm: &'vm mut Vm,
    pub class: &'static Class,
    pub members: Members,
    /// The comparisons that were put off, and the classes that they need.
    pub obligations: Vec<Obligation>,
    pub missing_classes: Vec<Str>,
    /// Values that a class and its traits must agree on, and the error if they do not. They may mention `self`.
    pub agreements: Vec<(Initializer, Initializer, Str)>,
    /// The members with `#[Override]` for which nothing to override has been found.
    pub unmatched_methods: Vec<&'static Function>,
    pub unmatched_properties: Vec<Str>,
    /// While linking early, which may be abandoned, diagnostics wait here.
    held_diagnostics: Option<Vec<(Level, Place, Str)>>,
}

pub(super) type Place = (Str, u32);

/// `return refuse!(linker, "format", ..)` reports a fatal error at the class.
macro_rules! refuse {
    ($linker:expr, $($message:tt)+) => {{
        let (place, message) = ($linker.place(), $crate::Str::message(format_args!($($message)+)));
        $linker.fail_at(place, message)
    }};
}
pub(super) use refuse;

impl Vm {
    /// Links a class, loading whatever it needs, and gives it its name.
    pub(crate) fn link(&mut self, declaration: &'static ClassDeclaration) -> Result<&'static Class> {
        self.symbols.linking.push(declaration);
        let outcome = self.at_declaration(declaration, |vm| {
            let traits = vm.load_traits(declaration)?;
            let parent = declaration.parent.as_ref().map(|parent| vm.require_class(parent)).transpose()?;
            let load = |name: &Str| vm.require_supertype(name, "Interface");
            let interfaces = declaration.interfaces.iter().map(load).collect::<Result<Vec<_>>>()?;
            let mut linker = Linker::new(vm, declaration, parent);
            linker.gather(&traits, &interfaces)?;
            linker.finish()
        });
        self.stop_linking(declaration);
        outcome
    }

    /// Links a class that has no traits or interfaces, unless a comparison would have to be put off.
    pub(crate) fn link_early(&mut self, declaration: &'static ClassDeclaration) -> Result<bool> {
        let parent = declaration.parent.as_ref().and_then(|parent| self.find_class(parent));
        self.at_declaration(declaration, |vm| {
            let mut linker = Linker::new(vm, declaration, parent);
            linker.held_diagnostics = Some(Vec::new());
            linker.gather(&[], &[])?;
            if !linker.obligations.is_empty() {
                return Ok(false);
            }
            linker.finish().map(|_| true)
        })
    }

    fn stop_linking(&mut self, declaration: &ClassDeclaration) {
        self.symbols.linking.retain(|&other| !std::ptr::eq(other, declaration));
    }

    fn at_declaration<T>(&mut self, declaration: &ClassDeclaration, action: impl FnOnce(&mut Vm) -> T) -> T {
        if declaration.flags.contains(ClassFlags::INTERNAL) {
            return action(self);
        }
        self.at_location(&declaration.file, declaration.start_line, action)
    }

    fn require_supertype(&mut self, name: &Str, title: &str) -> Result<&'static Class> {
        match self.load_class(name)? {
            Some(class) => Ok(class),
            None => throw!(self, Error, "{title} \"{name}\" not found"),
        }
    }

    fn load_traits(&mut self, declaration: &ClassDeclaration) -> Result<Vec<&'static Class>> {
        let mut traits = Vec::new();
        for name in &declaration.traits {
            let used = self.require_supertype(name, "Trait")?;
            if used.kind != ClassKind::Trait {
                return throw!(self, Error, "{declaration} cannot use {used} - it is not a trait");
            }
            if Attribute::is_among(&used.declaration.attributes, "Deprecated") {
                let details = self.attribute_details(&used.declaration.attributes, "Deprecated", Some(used))?;
                raise!(self, USER_DEPRECATED, "Trait {used} used by {declaration} is deprecated{details}")?;
            }
            if !traits.contains(&used) {
                traits.push(used);
            }
        }
        Ok(traits)
    }
}

impl<'vm> Linker<'vm> {
    fn new(vm: &'vm mut Vm, declaration: &'static ClassDeclaration, parent: Option<&'static Class>) -> Linker<'vm> {
        let class = lasting(Class {
            name: declaration.name.clone(),
            kind: declaration.kind,
            modifiers: declaration.modifiers,
            flags: Cell::new(declaration.flags),
            parent,
            depth: parent.map_or(0, |parent| parent.depth + 1),
            ancestors: parent.map(|parent| parent.ancestors.clone()).unwrap_or_default(),
            declaration,
            members: OnceCell::new(),
            defaults: OnceCell::new(),
            cases: OnceCell::new(),
            cases_by_value: OnceCell::new(),
        });
        if let Some(own) = class.ancestors.get(class.depth) {
            own.set(std::ptr::from_ref(class) as usize);
        }
        Linker {
            vm,
            class,
            members: Members::default(),
            obligations: Vec::new(),
            missing_classes: Vec::new(),
            agreements: Vec::new(),
            unmatched_methods: Vec::new(),
            unmatched_properties: Vec::new(),
            held_diagnostics: None,
        }
    }

    /// Builtin classes are taken on trust.
    pub fn is_checked(&self) -> bool {
        !self.class.is(ClassFlags::INTERNAL)
    }

    fn gather(&mut self, traits: &[&'static Class], interfaces: &[&'static Class]) -> Result {
        self.members.traits = traits.to_vec();
        self.add_own_methods();
        self.add_enum_methods()?;
        self.add_own_constants();
        let mut properties = self.own_properties();
        let abstract_methods = self.use_traits(&mut properties)?;
        if let Some(parent) = self.class.parent {
            self.check_parent(parent)?;
        }
        self.place_properties(properties)?;
        if let Some(parent) = self.class.parent {
            self.inherit_constants(parent)?;
            self.inherit_methods(parent)?;
        }
        self.require_trait_methods(abstract_methods)?;
        self.implement(interfaces)?;
        if self.is_checked() {
            self.check_nothing_is_abstract()?;
            self.check_enum()?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<&'static Class> {
        let class = self.class;
        self.settle_magic();
        class.members.get_or_init(|| std::mem::take(&mut self.members));
        self.check_agreements()?;
        class.declaration.linked.set(Some(class));
        self.vm.name_class(class.name.lowercase(), class);
        self.vm.stop_linking(class.declaration);
        self.release_diagnostics()?;
        self.meet_obligations()?;
        self.check_overrides()?;
        Ok(class)
    }

    fn check_parent(&mut self, parent: &Class) -> Result {
        let class = self.class;
        if parent.kind != ClassKind::Class {
            return refuse!(self, "Class {class} cannot extend {} {parent}", parent.declaration.noun());
        }
        if parent.modifiers.has(Modifiers::FINAL) {
            return refuse!(self, "Class {class} cannot extend final class {parent}");
        }
        match (class.modifiers.has(Modifiers::READONLY), parent.modifiers.has(Modifiers::READONLY)) {
            (true, false) => refuse!(self, "Readonly class {class} cannot extend non-readonly class {parent}"),
            (false, true) => refuse!(self, "Non-readonly class {class} cannot extend readonly class {parent}"),
            _ => Ok(()),
        }
    }

    fn check_overrides(&mut self) -> Result {
        const CLAIM: &str = "has #[\\Override] attribute, but no matching parent";
        let class = self.class;
        if class.kind == ClassKind::Trait {
            return Ok(());
        }
        if let Some(method) = self.unmatched_methods.first() {
            let message = Str::message(format_args!("{}() {CLAIM} method exists", method.qualified_name()));
            return self.fail_at(self.place_of(method), message);
        }
        match self.unmatched_properties.first() {
            Some(name) => refuse!(self, "{class}::${name} {CLAIM} property exists"),
            None => Ok(()),
        }
    }

    pub fn place(&self) -> Place {
        (self.class.declaration.file.clone(), self.class.declaration.start_line)
    }

    pub fn place_of(&self, method: &Function) -> Place {
        if method.is(crate::FunctionFlags::INTERNAL) {
            return self.place();
        }
        (method.prototype.file.clone(), method.prototype.start_line)
    }

    pub fn fail_at<T>(&mut self, (file, line): Place, message: Str) -> Result<T> {
        self.release_diagnostics()?;
        Err(self.vm.at_location(&file, line, |vm| vm.fatal(Level::COMPILE_ERROR, message)))
    }

    pub fn raise_at(&mut self, level: Level, place: Place, message: Str) -> Result {
        if let Some(held) = &mut self.held_diagnostics {
            held.push((level, place, message));
            return Ok(());
        }
        self.vm.at_location(&place.0, place.1, |vm| vm.raise(level, message))
    }

    fn release_diagnostics(&mut self) -> Result {
        let held = self.held_diagnostics.take().unwrap_or_default();
        held.into_iter().try_for_each(|(level, place, message)| self.raise_at(level, place, message))
    }
}

/// What follows "must be" when a member is less visible than the one that it overrides.
pub(super) fn required_visibility(modifiers: Modifiers, owner: &Class, noun: &str) -> String {
    let latitude = if modifiers.has(Modifiers::PUBLIC) { "" } else { " or weaker" };
    format!("{} (as in {noun} {owner}){latitude}", modifiers.visibility_keyword())
}
