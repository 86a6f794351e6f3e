//! `ArrayObject` and `ArrayIterator`, which share their state and most of their methods.

mod elements;
mod iteration;
mod serialization;
mod whole;

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;

use spoor_vm::prelude::*;
use spoor_vm::{Class, ClassFlags, ClassKind, Native, Purpose, QuickElements, QuickIterator};

classes!("classes.php": "ArrayObject", "ArrayIterator", "RecursiveArrayIterator");

const STANDARD_PROPERTIES: i64 = 1;
const ELEMENTS_AS_PROPERTIES: i64 = 2;
const PUBLIC_FLAGS: i64 = 0xffff;

#[derive(Clone)]
struct Wrapper {
    /// An array; another wrapper; any other object, for its properties; or null, for the wrapper's own.
    storage: RefCell<Value>,
    flags: Cell<i64>,
    iterator_class: Cell<Option<&'static Class>>,
    is_sorting: Cell<bool>,
    is_iterator: bool,
    position: Cell<usize>,
    /// The key last seen at the position, by which it is found again after the array has been rearranged.
    key: RefCell<Option<Key>>,
    /// The iterator is at whatever follows that key.
    has_moved_on: Cell<bool>,
}

/// Where the elements are, at the end of a chain of wrappers.
enum Backing<'a> {
    Array(&'a mut Array),
    Properties(&'a Object),
}

impl Native for Wrapper {
    fn quick_elements(&self) -> Option<&dyn QuickElements> {
        Some(self)
    }

    fn quick_iterator(&self) -> Option<&dyn QuickIterator> {
        Some(self)
    }

    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        visit(&self.storage.borrow());
    }

    fn clear(&self) {
        self.storage.replace(Array::new().into());
    }

    fn duplicate(&self, _: &mut Vm) -> Option<Box<dyn Native>> {
        let copy = Wrapper { is_sorting: Cell::new(false), ..self.clone() };
        copy.rewind();
        let wrapped = self.storage.borrow().as_object().filter(|_| !self.is_iterator).cloned();
        if let Some(object) = wrapped {
            let elements = if is_wrapper(&object) { elements_of(&object) } else { object.stored_properties() };
            copy.storage.replace(elements.into());
        }
        Some(Box::new(copy))
    }

    fn properties(&self, _: &mut Vm, object: &Object, purpose: Purpose) -> Result<Option<Array>> {
        let shows_elements = matches!(purpose, Purpose::Cast | Purpose::Export | Purpose::Json);
        Ok((shows_elements && self.flags.get() & STANDARD_PROPERTIES == 0).then(|| elements_of(object)))
    }

    fn compare(&self, vm: &mut Vm, left: &Object, right: &Object) -> Result<Option<Ordering>> {
        if !is_wrapper(left) || !is_wrapper(right) {
            return Ok(None);
        }
        Ok(Some(vm.compare(&elements_of(left).into(), &elements_of(right).into())?).filter(|found| found.is_ne()))
    }
}

fn descends_from(object: &Object, name: &str) -> bool {
    object.class().lineage().any(|class| class.name == *name)
}

fn is_wrapper(object: &Object) -> bool {
    object.native::<Wrapper>().is_some()
        || descends_from(object, "ArrayObject")
        || descends_from(object, "ArrayIterator")
}

/// What `this` wraps, and so on, through the other wrappers.
fn wrapped_wrappers(this: &Object) -> impl Iterator<Item = Object> {
    let inner =
        |object: &Object| Wrapper::of(object).storage.borrow().as_object().filter(|inner| is_wrapper(inner)).cloned();
    std::iter::successors(inner(this), inner)
}

/// `action` must run no PHP code.
#[inline]
fn with_backing<Outcome>(this: &Object, action: impl FnOnce(Backing<'_>) -> Outcome) -> Outcome {
    if let Some(array) = Wrapper::of(this).storage.borrow_mut().as_array_mut() {
        return action(Backing::Array(array));
    }
    if let Some(inner) = Wrapper::of(this).storage.borrow().as_object().and_then(Object::native::<Wrapper>)
        && let Some(array) = inner.storage.borrow_mut().as_array_mut()
    {
        return action(Backing::Array(array));
    }
    let last = wrapped_wrappers(this).last().unwrap_or_else(|| this.clone());
    let mut storage = Wrapper::of(&last).storage.borrow_mut();
    match storage.as_array_mut() {
        Some(array) => action(Backing::Array(array)),
        None => action(Backing::Properties(storage.as_object().unwrap_or(&last))),
    }
}

/// With an object's properties under their mangled names.
fn elements_of(this: &Object) -> Array {
    with_backing(this, |backing| match backing {
        Backing::Array(array) => array.clone(),
        Backing::Properties(object) => object.stored_properties(),
    })
}

impl Wrapper {
    #[inline]
    fn of(object: &Object) -> &Wrapper {
        object.native().unwrap_or_else(|| Wrapper::attach(object))
    }

    fn attach(object: &Object) -> &Wrapper {
        object.attach(Box::new(Wrapper {
            storage: RefCell::new(Array::new().into()),
            flags: Cell::new(0),
            iterator_class: Cell::new(None),
            is_sorting: Cell::new(false),
            is_iterator: object.class().members().magic.iterator.is_some(),
            position: Cell::new(0),
            key: RefCell::new(None),
            has_moved_on: Cell::new(false),
        }));
        object.native().expect("a wrapper has no other native data")
    }

    fn rewind(&self) {
        self.position.set(0);
        self.key.take();
        self.has_moved_on.set(false);
    }

    fn require_idle(&self, vm: &mut Vm) -> Result {
        if self.is_sorting.get() {
            return throw!(vm, Error, "Modification of ArrayObject during sorting is prohibited");
        }
        Ok(())
    }

    fn base_name(&self) -> &'static str {
        if self.is_iterator { "ArrayIterator" } else { "ArrayObject" }
    }
}

/// `source` is an array or an object.
fn wrap(vm: &mut Vm, this: &Object, source: &Value, inherits_flags: bool) -> Result {
    let (wrapper, mut source) = (Wrapper::of(this), source.clone());
    if let Some(object) = source.as_object() {
        let (class, base) = (object.class(), wrapper.base_name());
        let reason = "as it allows violating class constraints and invariants";
        builtin_deprecated!(vm, "Using an object as a backing array for {base} is deprecated, {reason}")?;
        if class.kind == ClassKind::Enum {
            return throw!(vm, InvalidArgumentException, "Enums are not compatible with {}", this.class());
        }
        if !is_wrapper(object) {
            if class.is(ClassFlags::HAS_HOOKS) || descends_from(object, "SplFixedArray") {
                let own = this.class();
                return throw!(
                    vm,
                    InvalidArgumentException,
                    "Overloaded object of type {class} is not compatible with {own}"
                );
            }
        } else if inherits_flags {
            wrapper.flags.update(|flags| flags | Wrapper::of(object).flags.get());
        }
        if object == this {
            source = Value::NULL;
        } else if is_wrapper(object) && wrapped_wrappers(object).any(|inner| inner == *this) {
            // A ring of wrappers would have no elements at all.
            source = elements_of(this).into();
        }
    }
    wrapper.storage.replace(source);
    wrapper.rewind();
    Ok(())
}
