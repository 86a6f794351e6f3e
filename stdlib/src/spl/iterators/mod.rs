//! The SPL's iterators. They are written in PHP, so that a loop through several of them compiles as one.

use spoor_vm::prelude::*;

classes!("interfaces.php": "RecursiveIterator", "OuterIterator", "SeekableIterator");
classes!("wrapping.php": "IteratorIterator", "LimitIterator", "InfiniteIterator", "NoRewindIterator", "AppendIterator",
    "EmptyIterator");
classes!("filtering.php": "FilterIterator", "CallbackFilterIterator", "RecursiveFilterIterator",
    "RecursiveCallbackFilterIterator", "ParentIterator", "RegexIterator", "RecursiveRegexIterator");
classes!("caching.php": "CachingIterator", "RecursiveCachingIterator");
classes!("recursive.php": "RecursiveIteratorIterator", "RecursiveTreeIterator");
classes!("multiple.php": "MultipleIterator");

/// What `foreach` would step through.
#[builtin(name = "IteratorIterator::cursorOf", alias = "RecursiveIteratorIterator::cursorOf")]
fn cursor_of(vm: &mut Vm, traversable: &Object) -> Result<Object> {
    vm.iterator_of(traversable)
}

/// The inner iterator's method that an undefined one stands for.
#[builtin(name = "IteratorIterator::innerMethod", alias = "RecursiveIteratorIterator::innerMethod")]
fn inner_method(vm: &mut Vm, this: &Object, inner: Option<&Object>, name: &Str) -> Result<Object> {
    let has_method = |inner: &&Object| {
        inner.class().method(&name.lowercase()).is_some() || inner.class().members().magic.call.is_some()
    };
    let Some(inner) = inner.filter(has_method) else {
        return throw!(vm, Error, "Call to undefined method {}::{name}()", this.class());
    };
    let method = vm.resolve_method(inner, name, None)?;
    vm.callable_to_closure(method.callable)
}

/// Resolved where the program passed it, so that a private method will do.
#[builtin(name = "CallbackFilterIterator::closureOf")]
fn closure_of(vm: &mut Vm, callback: &Callable) -> Result<Object> {
    vm.callable_to_closure(callback.clone())
}
