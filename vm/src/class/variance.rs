//! Whether the types of a member suit those of the member that it overrides.

use std::collections::VecDeque;

use super::link::{Linker, refuse};
use super::signature::{Signature, resolved_name};
use super::{ClassConstant, ClassDeclaration, Storage};
use crate::types::{TypeFlags, TypeName};
use crate::{Attribute, Class, FunctionFlags, Level, Modifiers, Passing, Property, Result, Str, Tag, TagSet, Type};

#[derive(Clone, Copy)]
pub(super) enum Obligation {
    Method {
        method: Signature,
        inherited: Signature,
    },
    Property {
        property: &'static Property,
        inherited: &'static Property,
    },
    Constant {
        constant: &'static ClassConstant,
        inherited: &'static ClassConstant,
    },
    /// The parameter of a `set` hook takes whatever the property can hold.
    SetHook(&'static Property),
}

/// What has been put off by all the classes that are being declared, each of which may autoload the next.
#[derive(Default)]
struct Delayed {
    loads: VecDeque<Str>,
    obligations: Vec<(&'static Class, Vec<Obligation>)>,
}

impl Delayed {
    fn position_for(&self, class: &Class) -> Option<usize> {
        self.obligations.iter().position(|(waiting, _)| class.is_a(waiting))
    }
}

/// In this order, so that `min` is "and" and `max` is "or".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    No,
    /// Only a tentative return type is broken.
    Tolerated,
    /// It depends on a class that is not loaded.
    Unknown,
    Yes,
}

impl From<bool> for Verdict {
    fn from(holds: bool) -> Verdict {
        if holds { Verdict::Yes } else { Verdict::No }
    }
}

fn all(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    verdicts.min().unwrap_or(Verdict::Yes)
}

fn any(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    verdicts.max().unwrap_or(Verdict::No)
}

/// A type, and the class that `self` means in it.
type Scoped<'a> = (&'a Type, &'static Class);

/// The classes of a type as a union of intersections, with `iterable` spelled out.
fn class_names((declared, scope): Scoped<'_>) -> Vec<Vec<Str>> {
    let resolve = |names: &Vec<TypeName>| names.iter().map(|name| resolved_name(&name.name, scope).clone()).collect();
    let traversable = declared.flags.contains(TypeFlags::ITERABLE).then(|| vec![Str::intern("Traversable")]);
    declared.classes.iter().map(resolve).chain(traversable).collect()
}

/// Spares the common case the work of a full comparison.
fn is_same((left, left_scope): Scoped<'_>, (right, right_scope): Scoped<'_>) -> bool {
    let same_name = |(left, right): (&TypeName, &TypeName)| {
        resolved_name(&left.name, left_scope) == resolved_name(&right.name, right_scope)
    };
    (left.tags, left.flags) == (right.tags, right.flags)
        && left.classes.iter().map(Vec::len).eq(right.classes.iter().map(Vec::len))
        && left.classes.iter().flatten().zip(right.classes.iter().flatten()).all(same_name)
}

impl Property {
    /// Whether it can be read and whether it can be written, which decides how its type may vary.
    fn directions(&self) -> (bool, bool) {
        match self.storage {
            Storage::Virtual => (self.get_hook.is_some(), self.set_hook.is_some()),
            Storage::Slot(_) | Storage::Static(_) => (true, true),
        }
    }
}

impl Linker<'_> {
    /// Checks an obligation now if that is possible, or else puts it off.
    pub fn require(&mut self, obligation: Obligation) -> Result {
        if !self.is_checked() {
            return Ok(());
        }
        let already_missing = self.missing_classes.len();
        let verdict = self.judge(obligation);
        if verdict == Verdict::Unknown {
            self.obligations.push(obligation);
            return Ok(());
        }
        self.missing_classes.truncate(already_missing);
        self.report(obligation, verdict)
    }

    /// Loads the missing classes, and checks what was put off, for this class and for any ancestor that still waits.
    pub fn meet_obligations(&mut self) -> Result {
        let (class, delayed) = (self.class, self.vm.state::<Delayed>());
        if self.obligations.is_empty() && delayed.position_for(class).is_none() {
            return Ok(());
        }
        delayed.obligations.push((class, std::mem::take(&mut self.obligations)));
        delayed.loads.extend(self.missing_classes.drain(..));
        while let Some(name) = self.vm.state::<Delayed>().loads.pop_front() {
            // The class can already be in use, so it is too late for an exception to take it back.
            if let Err(throw) = self.vm.load_class(&name) {
                let exception = self.vm.catch(throw)?;
                let exception = self.vm.to_string(&exception.into())?;
                return fatal!(
                    self.vm,
                    "During inheritance of {class}, while autoloading {name}: Uncaught {exception}"
                );
            }
        }
        while let Some(position) = self.vm.state::<Delayed>().position_for(class) {
            let obligations;
            (self.class, obligations) = self.vm.state::<Delayed>().obligations.remove(position);
            for obligation in obligations {
                self.missing_classes.clear();
                let verdict = self.judge(obligation);
                self.report(obligation, verdict)?;
            }
        }
        self.class = class;
        Ok(())
    }

    pub fn are_equivalent(&mut self, left: Option<&Type>, right: Option<&Type>) -> bool {
        let (Some(left), Some(right)) = (left, right) else { return left.is_none() && right.is_none() };
        let (left, right, already_missing) = ((left, self.class), (right, self.class), self.missing_classes.len());
        let verdict = self.is_subtype(left, right).min(self.is_subtype(right, left));
        self.missing_classes.truncate(already_missing);
        verdict == Verdict::Yes
    }

    fn judge(&mut self, obligation: Obligation) -> Verdict {
        match obligation {
            Obligation::Method { method, inherited } => self.judge_method(method, inherited),
            Obligation::Constant { constant, inherited } => match (&constant.declared_type, &inherited.declared_type) {
                (Some(own), Some(required)) => self.is_subtype((own, constant.class), (required, inherited.class)),
                (_, required) => required.is_none().into(),
            },
            Obligation::Property { property, inherited } => {
                let (Some(own), Some(required)) = (&property.declared_type, &inherited.declared_type) else {
                    return (property.declared_type.is_none() && inherited.declared_type.is_none()).into();
                };
                let (own, required) = ((own, property.class), (required, inherited.class));
                let (is_read, is_written) = inherited.directions();
                let reading = if is_read { self.is_subtype(own, required) } else { Verdict::Yes };
                reading.min(if is_written { self.is_subtype(required, own) } else { Verdict::Yes })
            }
            Obligation::SetHook(property) => {
                let taken = property.set_hook.and_then(|hook| hook.prototype.parameters[0].declared_type.as_ref());
                let (Some(held), Some(taken)) = (&property.declared_type, taken) else { return Verdict::Yes };
                self.is_subtype((held, property.class), (taken, property.class))
            }
        }
    }

    fn judge_method(&mut self, method: Signature, inherited: Signature) -> Verdict {
        let (own, required) = (method.function.prototype, inherited.function.prototype);
        if own.required_parameters > required.required_parameters
            || required.is(FunctionFlags::RETURNS_REFERENCE) && !own.is(FunctionFlags::RETURNS_REFERENCE)
            || required.variadic().is_some() && own.variadic().is_none()
        {
            return Verdict::No;
        }
        let parameters = all((0..own.parameters.len().max(required.parameters.len())).map(|position| {
            let Some(passed) = required.parameter_for(position) else { return Verdict::Yes };
            let Some(taken) = own.parameter_for(position) else { return Verdict::No };
            match (&passed.declared_type, &taken.declared_type) {
                _ if (passed.passing == Passing::Value) != (taken.passing == Passing::Value) => Verdict::No,
                (_, None) => Verdict::Yes,
                (None, Some(taken)) => (taken.tags == TagSet::MIXED).into(),
                (Some(passed), Some(taken)) => self.is_subtype((passed, inherited.scope), (taken, method.scope)),
            }
        }));
        let result = match (&own.return_type, &required.return_type) {
            (Some(own), Some(required)) => self.is_subtype((own, method.scope), (required, inherited.scope)),
            (_, required) => required.is_none().into(),
        };
        match (parameters, result) {
            (Verdict::Yes, Verdict::No) if required.is(FunctionFlags::TENTATIVE_RETURN_TYPE) => Verdict::Tolerated,
            (Verdict::Unknown, Verdict::No) if required.is(FunctionFlags::TENTATIVE_RETURN_TYPE) => Verdict::Unknown,
            _ => parameters.min(result),
        }
    }

    fn is_subtype(&mut self, narrow: Scoped<'_>, wide: Scoped<'_>) -> Verdict {
        let ((own, own_scope), (required, _)) = (narrow, wide);
        if is_same(narrow, wide) || own.flags.contains(TypeFlags::NEVER) {
            return Verdict::Yes;
        }
        if required.tags == TagSet::MIXED {
            return (!own.flags.contains(TypeFlags::VOID)).into();
        }
        let (own_classes, required_classes) = (class_names(narrow), class_names(wide));
        let mut added = own.flags - required.flags - TypeFlags::ITERABLE;
        if required.tags.has(Tag::Bool) {
            added -= TypeFlags::TRUE | TypeFlags::FALSE;
        }
        let own_class = std::slice::from_ref(&own_scope.name);
        if added.contains(TypeFlags::STATIC)
            && self.fits(own_class, own_scope, required, &required_classes) == Verdict::Yes
        {
            added -= TypeFlags::STATIC;
        }
        if !added.is_empty() || !own.tags.is_within(required.tags) {
            return Verdict::No;
        }
        let verdict = all(own_classes.iter().map(|names| self.fits(names, own_scope, required, &required_classes)));
        if verdict == Verdict::Unknown {
            for name in own_classes.into_iter().chain(required_classes).flatten() {
                if self.declaration_of(&name).is_none() {
                    self.missing_classes.push(name);
                }
            }
        }
        verdict
    }

    /// Whether an object that is of all these classes is of a type, whose classes are `options`.
    fn fits(&mut self, names: &[Str], scope: &Class, required: &Type, options: &[Vec<Str>]) -> Verdict {
        let by_class = any(options.iter().map(|option| {
            all(option.iter().map(|ancestor| any(names.iter().map(|name| self.is_subclass(name, ancestor)))))
        }));
        by_class.max(any(names.iter().map(|name| {
            if required.tags.has(Tag::Object) {
                return self.declaration_of(name).map_or(Verdict::Unknown, |_| Verdict::Yes);
            }
            let is_static = scope.modifiers.has(Modifiers::FINAL) && name.eq_ignore_ascii_case(&scope.name);
            let is_callable = name.eq_ignore_ascii_case(b"Closure");
            (is_static && required.flags.contains(TypeFlags::STATIC)
                || is_callable && required.flags.contains(TypeFlags::CALLABLE))
            .into()
        })))
    }

    fn is_subclass(&mut self, name: &Str, ancestor: &Str) -> Verdict {
        if name.eq_ignore_ascii_case(ancestor) {
            return Verdict::Yes;
        }
        let (Some(class), Some(ancestor)) = (self.declaration_of(name), self.declaration_of(ancestor)) else {
            return Verdict::Unknown;
        };
        // Classes that are still being declared know their ancestors only by name, and may form a cycle.
        let mut lineage = vec![class];
        let mut next = 0;
        while let Some(&class) = lineage.get(next) {
            next += 1;
            match (class.linked.get(), ancestor.linked.get()) {
                _ if std::ptr::eq(class, ancestor) => return Verdict::Yes,
                (Some(class), Some(ancestor)) if class.is_a(ancestor) => return Verdict::Yes,
                (Some(_), _) => continue,
                (None, _) => {}
            }
            for above in class.parent.iter().chain(&class.interfaces).filter_map(|name| self.declaration_of(name)) {
                if !lineage.iter().any(|&seen| std::ptr::eq(seen, above)) {
                    lineage.push(above);
                }
            }
        }
        Verdict::No
    }

    fn declaration_of(&mut self, name: &Str) -> Option<&'static ClassDeclaration> {
        if name.eq_ignore_ascii_case(&self.class.name) {
            Some(self.class.declaration)
        } else {
            self.vm.find_declaration(name)
        }
    }

    fn report(&mut self, obligation: Obligation, verdict: Verdict) -> Result {
        match obligation {
            _ if verdict == Verdict::Yes => Ok(()),
            Obligation::Method { method, inherited } => self.report_method(method, inherited, verdict),
            Obligation::Constant { constant: ClassConstant { class, name, .. }, inherited } => {
                let (owner, required) = (inherited.class, inherited.declared_type.clone().unwrap_or_default());
                let required = required.resolved(Some(owner), None);
                refuse!(self, "Type of {class}::{name} must be compatible with {owner}::{name} of type {required}")
            }
            Obligation::Property { property: Property { class, name, .. }, inherited } => {
                let owner = inherited.class;
                let Some(required) =
                    inherited.declared_type.as_ref().map(|required| required.resolved(Some(owner), None))
                else {
                    let requirement = "must be omitted to match the parent definition";
                    return refuse!(self, "Type of {class}::${name} {requirement} in class {owner}");
                };
                let relation = match inherited.directions() {
                    (true, false) => "subtype of ",
                    (false, true) => "supertype of ",
                    _ => "",
                };
                refuse!(self, "Type of {class}::${name} must be {relation}{required} (as in class {owner})")
            }
            Obligation::SetHook(Property { class, name, set_hook, .. }) => {
                let parameter = set_hook.map(|hook| hook.prototype.parameters[0].name.clone()).unwrap_or_default();
                let requirement = "must be compatible with property type";
                refuse!(self, "Type of parameter ${parameter} of hook {class}::${name}::set {requirement}")
            }
        }
    }

    fn report_method(&mut self, method: Signature, inherited: Signature, verdict: Verdict) -> Result {
        let place = self.place_of(method.function);
        let message = match (verdict, self.missing_classes.first()) {
            (Verdict::Tolerated, _) => {
                if Attribute::is_among(&method.function.prototype.attributes, "ReturnTypeWillChange") {
                    return Ok(());
                }
                let message = Str::message(format_args!(
                    "Return type of {method} should either be compatible with {inherited}, or the \
                     #[\\ReturnTypeWillChange] attribute should be used to temporarily suppress the notice"
                ));
                return self.raise_at(Level::DEPRECATED, place, message);
            }
            (Verdict::Unknown, Some(missing)) => Str::message(format_args!(
                "Could not check compatibility between {method} and {inherited}, because class {missing} is not available"
            )),
            _ => Str::message(format_args!("Declaration of {method} must be compatible with {inherited}")),
        };
        self.fail_at(place, message)
    }
}
