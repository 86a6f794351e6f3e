//! What objects and classes do at run time.
use crate::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlainAccess {
    Read,
    Write,
}

/// Why a property is wanted in place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// `$o->p[..] = `, `$o->p->q = `: a missing property is created silently.
    Write,
    /// `$o->p[..] += `: a missing property gets a warning first.
    ReadWrite,
    /// `unset($o->p[..])`
    Unset,
    /// `&$o->p`
    Reference,
}

pub enum PropertyPlace {
    /// The slot may be changed in place. It is undefined only if the property is typed; the caller checks the type.
    Slot(&'static Property, usize),
    /// It now exists in `extra().dynamic`, under `KeyRef::String(name)`.
    Dynamic,
    /// From `__get` or a hook, or an object in a readonly property. Perhaps a reference. Any notice has been given.
    Temporary(Value),
}

pub struct ResolvedMethod {
    pub callable: Callable,
    /// The same class, name and scope always give this function, so a site may remember it.
    pub cacheable: bool,
}

impl Class {
    /// The property, if this access is always a plain load or (type-checked) store of its slot while the slot is defined: visible, with no hook in the way, and for a write not readonly.
    pub fn plain_property(
        &'static self,
        name: &Str,
        accessor: Accessor,
        access: PlainAccess,
    ) -> Option<&'static Property> {
        unimplemented!()
    }
    /// The property, if a write is a type-checked store while the slot is undefined and not `is_unset`: readonly ones too.
    pub fn initializable_property(&'static self, name: &Str, accessor: Accessor) -> Option<&'static Property> {
        unimplemented!()
    }
}

impl Vm {
    /// Makes and throws an exception of a builtin class. Does nothing when speculating.
    pub fn throw(&mut self, class: &str, message: Str) -> Throw {
        unimplemented!()
    }
    /// Hangs `previous` at the end of `exception`'s chain.
    pub fn chain_exception(&mut self, exception: &Object, previous: Object) {
        unimplemented!()
    }
    /// The `UnhandledMatchError` for a subject.
    pub fn throw_unhandled_match(&mut self, subject: &Value) -> Throw {
        unimplemented!()
    }

    /// Refuses what is abstract, evaluates defaults, gives a throwable its trace. Runs no constructor.
    pub fn instantiate(&mut self, class: &'static Class) -> Result<Object> {
        unimplemented!()
    }
    /// The constructor, if there is one; an error if `scope` may not call it.
    pub fn constructor(
        &mut self,
        class: &'static Class,
        scope: Option<&'static Class>,
    ) -> Result<Option<&'static Function>> {
        unimplemented!()
    }
    /// `clone $value`, with any properties to set.
    pub fn clone_object(&mut self, value: &Value, with: Option<&Array>, accessor: Accessor) -> Result<Object> {
        unimplemented!()
    }
    /// Deals with an object from the release queue: runs its destructor (or `destroy_generator`), clears weak references, and clears the flags so that dropping it frees it.
    pub(crate) fn finalize(&mut self, object: Object) -> Result {
        unimplemented!()
    }
    /// Called at a safe point after the population grew; collects cycles if it is time.
    pub(crate) fn consider_collecting(&mut self) -> Result {
        unimplemented!()
    }

    /// Never a reference. `fetch` is `Read` or `Quiet`.
    pub fn read_property(&mut self, object: &Object, name: &Str, accessor: Accessor, fetch: Fetch) -> Result<Value> {
        unimplemented!()
    }
    /// Returns the value as stored.
    pub fn write_property(&mut self, object: &Object, name: &Str, value: Value, accessor: Accessor) -> Result<Value> {
        unimplemented!()
    }
    pub fn has_property(&mut self, object: &Object, name: &Str, accessor: Accessor, probe: Probe) -> Result<bool> {
        unimplemented!()
    }
    pub fn unset_property(&mut self, object: &Object, name: &Str, accessor: Accessor) -> Result {
        unimplemented!()
    }
    pub fn locate_property(
        &mut self,
        object: &Object,
        name: &Str,
        accessor: Accessor,
        intent: Intent,
    ) -> Result<PropertyPlace> {
        unimplemented!()
    }
    /// `&$object->name`, constrained if the property is typed.
    pub fn property_reference(&mut self, object: &Object, name: &Str, accessor: Accessor) -> Result<Reference> {
        unimplemented!()
    }
    /// `$object->name = &reference`.
    pub fn bind_property(&mut self, object: &Object, name: &Str, reference: Reference, accessor: Accessor) -> Result {
        unimplemented!()
    }
    /// For `foreach`: the first visible property at or after a position (from zero), as the next position, the key and the value or a reference.
    pub fn next_property(
        &mut self,
        object: &Object,
        position: usize,
        accessor: Accessor,
        by_reference: bool,
    ) -> Result<Option<(usize, Value, Value)>> {
        unimplemented!()
    }
    /// As `(array)`: with mangled names.
    pub fn object_to_array(&mut self, object: &Object) -> Result<Array> {
        unimplemented!()
    }
    /// As `(object)`.
    pub fn array_to_object(&mut self, array: &Array) -> Result<Object> {
        unimplemented!()
    }
    /// What `var_dump` and `print_r` show: `__debugInfo`'s result, or the properties with mangled names.
    pub fn debug_properties(&mut self, object: &Object) -> Result<Array> {
        unimplemented!()
    }
    /// As `get_object_vars`.
    pub fn visible_properties(&mut self, object: &Object, accessor: Accessor) -> Result<Array> {
        unimplemented!()
    }
    /// `==` and `<=>` on two objects that are not the same one.
    pub fn compare_objects(&mut self, left: &Object, right: &Object) -> Result<std::cmp::Ordering> {
        unimplemented!()
    }

    /// Checks visibility (of `set` too, for a write) and initializes its storage. `None` only if `quiet`.
    pub fn static_property(
        &mut self,
        class: &'static Class,
        name: &Str,
        accessor: Accessor,
        access: PlainAccess,
        quiet: bool,
    ) -> Result<Option<&'static Property>> {
        unimplemented!()
    }
    /// The value, and whether a site may remember it (not if it is deprecated).
    pub fn class_constant(
        &mut self,
        class: &'static Class,
        name: &Str,
        scope: Option<&'static Class>,
    ) -> Result<(Value, bool)> {
        unimplemented!()
    }

    /// `$object->name(..)`, with `__call`, a closure's `__invoke`, and PHP's errors.
    pub fn resolve_method(
        &mut self,
        object: &Object,
        name: &Str,
        scope: Option<&'static Class>,
    ) -> Result<ResolvedMethod> {
        unimplemented!()
    }
    /// `Class::name(..)` from code with that scope and `$this`. The context is `$this` for a method that is not static, or else the class.
    pub fn resolve_static_method(
        &mut self,
        class: &'static Class,
        name: &Str,
        scope: Option<&'static Class>,
        this: Option<&Object>,
    ) -> Result<ResolvedMethod> {
        unimplemented!()
    }
    /// `$value(..)`, with the errors of the call syntax.
    pub fn resolve_callee(&mut self, value: &Value) -> Result<Callable> {
        unimplemented!()
    }
    /// As `is_callable` sees it from the innermost user frame. The inner error is the reason, as in "must be a valid callback, …".
    pub fn resolve_callback(&mut self, value: &Value) -> Result<std::result::Result<Callable, Str>> {
        unimplemented!()
    }
    /// `parent::$name::get(..)` or `::set(..)` on `$this`, in a hook of `scope`.
    pub fn resolve_parent_hook(
        &mut self,
        scope: &'static Class,
        name: &Str,
        is_set: bool,
        this: &Object,
    ) -> Result<Callable> {
        unimplemented!()
    }
    /// `callable(...)`. A closure of a function with static variables shares them, so it has no slots for them.
    pub fn callable_to_closure(&mut self, callable: Callable) -> Result<Object> {
        unimplemented!()
    }

    /// Follows `getIterator` until it reaches an `Iterator`.
    pub fn iterator_of(&mut self, traversable: &Object) -> Result<Object> {
        unimplemented!()
    }
    /// Visits the keys and values of an array or `Traversable` while `visit` returns true.
    pub fn iterate(
        &mut self,
        iterable: &Value,
        visit: &mut dyn FnMut(&mut Vm, Value, Value) -> Result<bool>,
    ) -> Result {
        unimplemented!()
    }
}
