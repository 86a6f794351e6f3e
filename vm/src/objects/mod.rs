//! What objects and classes do at run time. The interpreter's caches are shortcuts through these functions.

mod callable;
mod closure;
mod collector;
mod constant;
#[allow(unsafe_code)]
mod coroutine;
mod exception;
mod fiber;
mod garbage;
mod guard;
mod instance;
mod internal_iterator;
mod iteration;
mod listing;
mod method;
mod parent_hook;
mod place;
mod property;
mod shortcuts;
mod static_property;
mod trace;
mod trampoline;
mod visibility;
mod weak;

pub use constant::case_slot;
pub use exception::exception_slot;
pub use fiber::{Fiber, FiberStatus};
pub use instance::shallow_copy;
pub use internal_iterator::EntryFinder;
pub use listing::Purpose;
pub use method::ResolvedMethod;
pub use place::{Intent, PropertyPlace};
pub use shortcuts::{QuickElements, QuickIterator};
pub use trace::TraceOptions;
pub use visibility::PlainAccess;

classes!("interfaces.php": "stdClass", "Traversable", "IteratorAggregate", "Iterator", "Serializable", "ArrayAccess",
    "Countable", "Stringable", "UnitEnum", "BackedEnum");
classes!("attributes.php": "Attribute", "ReturnTypeWillChange", "AllowDynamicProperties", "SensitiveParameter",
    "SensitiveParameterValue", "Override", "Deprecated", "NoDiscard", "DelayedTargetValidation");
