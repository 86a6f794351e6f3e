//! Freeing the code of an `eval` or an `include` once nothing can reach it.
//!
//! Prototypes, functions and instructions are handed about as `'static`, so that no call pays for a count. Those of such a
//! script are on a [`Lease`], and go together. A script that declares anything is pinned, and so stays; all that can be
//! unloaded is top-level code, closures, their constant expressions, and the twins that were copied for those closures.
//!
//! When enough leases have been granted, the end of an `eval` or an `include` starts a [`Survey`]. Whatever keeps the
//! address of leased code while PHP code runs must be of one of these kinds:
//!
//! - It is found: frames on any stack, closures, generators, and compiled code that is in use. Callables, prepared calls
//!   and most reflectors hold the closure object. No code points into another lease but by a cache, so nothing is traced.
//! - It pins the lease: the other reflectors.
//! - It is a cache that `Vm::forget_doomed` or [`Jit::let_go`](crate::interp::Jit::let_go) clears.
//!
//! A call site never remembers a closure's function. A script with static variables is pinned, since freeing them could
//! run destructors at a time that depends on the JIT.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use crate::compile::Reusable;
use crate::value::string;
use crate::{Abrupt, Body, Callable, ClassFlags, Function, Generator, Object, Prototype, Value, Vm};

/// Between two surveys, leases are granted for this much at least.
const LEAST_BYTES: usize = 4 << 20;
/// And for this much more for each frame, object or string that a survey looks at, which pays for its time.
const BYTES_PER_VISIT: usize = 16;

/// What has been made for one script.
#[derive(Default)]
pub struct Lease {
    is_pinned: Cell<bool>,
    /// Since the last survey.
    is_renewed: Cell<bool>,
    /// An estimate.
    bytes: Cell<usize>,
    prototypes: RefCell<Vec<NonNull<Prototype>>>,
    functions: RefCell<Vec<NonNull<Function>>>,
}

impl Lease {
    /// No survey sees it before `Vm::grant`.
    pub(crate) fn new(source: &[u8]) -> &'static Lease {
        // Literals take a few times the room of their text.
        Box::leak(Box::new(Lease { bytes: Cell::new(size_of::<Lease>() + 4 * source.len()), ..Lease::default() }))
    }

    pub(crate) fn hold_prototype(&self, prototype: Prototype) -> &'static Prototype {
        let ops = if let Body::Code(code) = &prototype.body { size_of_val(code.ops.as_slice()) } else { 0 };
        // Ops are there twice once they are linked.
        self.bytes.update(|bytes| bytes + size_of::<Prototype>() + size_of::<Function>() + 2 * ops);
        hold(&self.prototypes, prototype)
    }

    pub(crate) fn hold_function(&self, function: Function) -> &'static Function {
        hold(&self.functions, function)
    }

    /// Has it outlast the next survey.
    pub(crate) fn renew(&self) {
        self.is_renewed.set(true);
    }

    pub(crate) fn pin(&self) {
        self.is_pinned.set(true);
    }

    fn has_lapsed(&self) -> bool {
        !self.is_pinned.get() && !self.is_renewed.get()
    }

    /// # Safety
    /// Nothing will use the lease, or what it holds, again.
    unsafe fn end(lease: NonNull<Lease>) {
        // SAFETY: each came from a box, and is listed once.
        unsafe {
            let Lease { prototypes, functions, .. } = *Box::from_raw(lease.as_ptr());
            functions.into_inner().into_iter().for_each(|function| drop(Box::from_raw(function.as_ptr())));
            prototypes.into_inner().into_iter().for_each(|prototype| drop(Box::from_raw(prototype.as_ptr())));
        }
    }
}

fn hold<Thing>(list: &RefCell<Vec<NonNull<Thing>>>, thing: Thing) -> &'static Thing {
    let thing = NonNull::from(Box::leak(Box::new(thing)));
    list.borrow_mut().push(thing);
    // SAFETY: it lasts until nothing has its address; see the module.
    unsafe { thing.as_ref() }
}

impl Prototype {
    /// Keeps it for good, with all the code of its script.
    pub fn pin(&self) {
        self.lease.inspect(|lease| lease.pin());
    }
}

impl Function {
    pub fn may_be_unloaded(&self) -> bool {
        self.lease.is_some_and(|lease| !lease.is_pinned.get())
    }
}

/// A search for the leases that are still needed. The others are doomed.
pub struct Survey(Vec<&'static Lease>);

impl Survey {
    pub fn keep(&self, function: &Function) {
        function.lease.inspect(|lease| lease.renew());
    }

    pub fn dooms(&self, function: &Function) -> bool {
        function.lease.is_some_and(Lease::has_lapsed)
    }

    pub(crate) fn dooms_prototype(&self, prototype: &Prototype) -> bool {
        prototype.lease.is_some_and(Lease::has_lapsed)
    }

    pub fn doomed_functions(&self) -> impl Iterator<Item = &Function> {
        let doomed = self.0.iter().filter(|lease| lease.has_lapsed());
        // SAFETY: no lease ends while the survey is borrowed.
        doomed.flat_map(|lease| lease.functions.borrow().clone()).map(|function| unsafe { function.as_ref() })
    }
}

pub(crate) struct Leases {
    granted: Vec<&'static Lease>,
    /// The next survey is due when this has been used up.
    bytes_left: usize,
    /// For tests: it is always due.
    is_eager: bool,
}

impl Default for Leases {
    fn default() -> Leases {
        let is_eager = std::env::var_os("SPOOR_UNLOAD_EAGERLY").is_some_and(|value| !value.is_empty() && value != "0");
        Leases { granted: Vec::new(), bytes_left: LEAST_BYTES, is_eager }
    }
}

impl Leases {
    /// # Safety
    /// No PHP code will run again.
    pub(crate) unsafe fn end_all(self) {
        // SAFETY: as promised.
        self.granted.into_iter().for_each(|lease| unsafe { Lease::end(lease.into()) });
    }
}

impl Vm {
    /// Call it when a script has been compiled. It must be running before any other PHP code does.
    pub(crate) fn grant(&mut self, lease: &'static Lease) {
        let leases = self.state::<Leases>();
        leases.granted.push(lease);
        if !lease.is_pinned.get() {
            leases.bytes_left = leases.bytes_left.saturating_sub(lease.bytes.get());
        }
    }

    /// Call it only where PHP code could run.
    pub(crate) fn consider_unloading(&mut self) {
        let Leases { bytes_left, is_eager, .. } = *self.state::<Leases>();
        // A session lists call sites, and a profiler's samples name functions.
        let is_watched = self.is_interactive() || self.machine.sampler.is_some();
        if (bytes_left == 0 || is_eager) && !is_watched && !matches!(self.abrupt, Some(Abrupt::Fatal)) {
            self.unload();
        }
    }

    #[cold]
    fn unload(&mut self) {
        let survey = Survey(std::mem::take(&mut self.state::<Leases>().granted));
        let mut visits = self.keep_reachable(&survey);
        if self.machine.jit.is_none_or(|jit| jit.let_go(self, &survey)) {
            self.forget_doomed(&survey);
        } else {
            survey.0.iter().for_each(|lease| lease.renew());
        }
        let (doomed, kept): (Vec<_>, Vec<_>) = survey.0.into_iter().partition(|lease| lease.has_lapsed());
        // SAFETY: nothing was found to need them, and the caches have been cleared.
        doomed.into_iter().for_each(|lease| unsafe { Lease::end(lease.into()) });
        visits += string::forget_unused_interned();

        kept.iter().for_each(|lease| lease.is_renewed.set(false));
        let kept_bytes: usize = kept.iter().map(|lease| lease.bytes.get()).sum();
        let leases = self.state::<Leases>();
        (leases.granted, leases.bytes_left) = (kept, LEAST_BYTES.max(kept_bytes + visits * BYTES_PER_VISIT));
    }

    /// Returns how many things it has looked at.
    fn keep_reachable(&self, survey: &Survey) -> usize {
        let mut visits = Object::population() as usize;
        self.visit_running_functions(|function| {
            survey.keep(function);
            visits += 1;
        });
        for object in Object::all() {
            let function = match object.class().is(ClassFlags::CLOSURE) && object.slot_count() > 0 {
                true => Callable { callee: object.into(), context: Value::UNDEFINED }.target(),
                false => object.native::<Generator>().map(|generator| generator.function),
            };
            function.inspect(|function| survey.keep(function));
        }
        visits
    }

    fn forget_doomed(&mut self, survey: &Survey) {
        self.machine.forget_sites();
        self.forget_instances(survey);
        self.forget_twins(survey);
        self.state::<Reusable>().forget(survey);
    }
}
