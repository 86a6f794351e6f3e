//! Fibers. Each has a VM stack and a native stack of its own.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use corosensei::stack::DefaultStack;

use super::coroutine::{Coroutine, Exit, Pause};
use crate::prelude::*;
use crate::{Abrupt, Level, Native, ObjectFlags, Stack};

classes!("fiber.php": "Fiber", "FiberError");

/// Address space only, until it is used.
const NATIVE_STACK_BYTES: usize = 8 << 20;
const MOST_SPARE_STACKS: usize = 32;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum FiberStatus {
    #[default]
    New,
    /// Itself, or through a fiber that it has resumed.
    Running,
    Suspended,
    Returned,
    Threw,
    Aborted,
}

/// The Rust side of a `Fiber`.
#[derive(Default)]
pub struct Fiber {
    status: Cell<FiberStatus>,
    is_being_destroyed: Cell<bool>,
    /// The callable and its arguments. The coroutine shares them, so that it holds no counts unknown to the collector.
    call: RefCell<Option<Rc<(Callable, Value)>>>,
    result: RefCell<Value>,
    coroutine: Cell<Option<Coroutine>>,
    exit: Exit,
    /// Its own while it is suspended, and its resumer's while it runs.
    stack: RefCell<Option<Stack>>,
    error_level: Cell<i64>,
}

#[derive(Default)]
struct Fibers {
    /// Outermost first.
    running: Vec<Object>,
    spare_stacks: Vec<(Stack, DefaultStack)>,
}

impl Native for Fiber {
    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        visit(&self.result.borrow());
        if let Some((callable, arguments)) = self.call.borrow().as_deref() {
            [&callable.callee, &callable.context, arguments].into_iter().for_each(&mut *visit);
        }
        if let Some(stack) = self.idle_stack().filter(|_| self.status() == FiberStatus::Suspended) {
            stack.frames().for_each(|frame| frame.trace(visit));
        }
    }

    fn clear(&self) {
        self.result.take();
        self.call.take();
    }
}

impl Fiber {
    pub fn of(object: &Object) -> &Fiber {
        object.native_or_default()
    }

    pub fn status(&self) -> FiberStatus {
        self.status.get()
    }

    /// Nothing once it has ended.
    pub fn callable(&self) -> Option<Callable> {
        self.call.borrow().as_ref().map(|call| call.0.clone())
    }

    /// Its own stack while it is suspended, and its resumer's while it runs.
    pub fn idle_stack(&self) -> Option<Ref<'_, Stack>> {
        Ref::filter_map(self.stack.borrow(), Option::as_ref).ok()
    }

    fn swap_context(&self, vm: &mut Vm) {
        vm.error_level = self.error_level.replace(vm.error_level);
        if let Some(stack) = &mut *self.stack.borrow_mut() {
            vm.swap_stack(stack);
        }
    }
}

impl Vm {
    /// Outermost first.
    pub fn running_fibers(&mut self) -> &[Object] {
        &self.state::<Fibers>().running
    }

    /// Shows the function of each frame on any stack.
    pub fn visit_running_functions(&self, mut visit: impl FnMut(&'static crate::Function)) {
        self.frames().for_each(|call| visit(call.function()));
        for object in (1..=Object::population()).filter_map(Object::by_id) {
            if let Some(stack) = object.native::<Fiber>().and_then(Fiber::idle_stack) {
                stack.frames().for_each(|call| visit(call.function()));
            }
        }
    }

    /// Runs a fiber until it suspends or ends. `input` is what its `suspend` gives.
    fn switch_to(&mut self, object: &Object, input: Result<Value>) -> Result<Value> {
        let fiber = Fiber::of(object);
        let mut coroutine = fiber.coroutine.take().expect("a fiber that is started and not running has one");
        fiber.status.set(FiberStatus::Running);
        self.state::<Fibers>().running.push(object.clone());
        fiber.swap_context(self);
        let pause = coroutine.resume(self, input);
        fiber.swap_context(self);
        let fibers = self.state::<Fibers>();
        fibers.running.pop();
        let outcome = match pause {
            Pause::Suspended(output) => {
                fiber.coroutine.set(Some(coroutine));
                fiber.status.set(FiberStatus::Suspended);
                return output;
            }
            Pause::Finished(outcome) => outcome,
        };
        if fibers.spare_stacks.len() < MOST_SPARE_STACKS {
            fibers.spare_stacks.extend(fiber.stack.take().zip(coroutine.into_stack()));
        }
        fiber.stack.take();
        fiber.call.take();
        object.set_flag(ObjectFlags::DESTRUCTIBLE, false);
        fiber.status.set(match (&outcome, &self.abrupt) {
            (Ok(_), _) => FiberStatus::Returned,
            (_, Some(Abrupt::Fatal)) => FiberStatus::Aborted,
            _ => FiberStatus::Threw,
        });
        fiber.result.replace(outcome?);
        Ok(Value::NULL)
    }

    /// Unwinds a suspended fiber, through its `finally` blocks.
    pub(super) fn destroy_fiber(&mut self, object: &Object, fiber: &Fiber) -> Result {
        if fiber.status() != FiberStatus::Suspended {
            return Ok(());
        }
        fiber.is_being_destroyed.set(true);
        let unwind = self.abort(Abrupt::Unwind);
        let outcome = self.switch_to(object, Err(unwind));
        if self.abrupt.take_if(|abrupt| matches!(abrupt, Abrupt::Unwind)).is_some() {
            Ok(())
        } else {
            outcome.map(drop)
        }
    }
}

#[builtin(name = "FiberError::__construct")]
fn construct_error(vm: &mut Vm, this: &Object) -> Result {
    vm.refuse_reserved_class(this.class())
}

#[builtin(name = "Fiber::__construct")]
fn construct(vm: &mut Vm, this: &Object, callback: &Callable) -> Result {
    let fiber = Fiber::of(this);
    if fiber.status() != FiberStatus::New || fiber.callable().is_some() {
        return throw!(vm, FiberError, "Cannot call constructor twice");
    }
    fiber.call.replace(Some(Rc::new((callback.clone(), Value::NULL))));
    Ok(())
}

#[builtin(name = "Fiber::start")]
fn start(vm: &mut Vm, this: &Object, args: &[Value]) -> Result<Value> {
    let (fiber, arguments) = (Fiber::of(this), vm.with_named_arguments(args));
    let Some(callable) = fiber.callable().filter(|_| fiber.status() == FiberStatus::New) else {
        return throw!(vm, FiberError, "Cannot start a fiber that has already been started");
    };
    let fresh = || Ok::<_, std::io::Error>((Stack::new()?, DefaultStack::new(NATIVE_STACK_BYTES)?));
    let (stack, native_stack) = match vm.state::<Fibers>().spare_stacks.pop().map_or_else(fresh, Ok) {
        Ok(stacks) => stacks,
        Err(error) => return throw!(vm, Exception, "Fiber stack allocate failed: {error}"),
    };
    let call = Rc::new((callable, Value::from(arguments)));
    fiber.call.replace(Some(call.clone()));
    fiber.stack.replace(Some(stack));
    fiber.coroutine.set(Some(Coroutine::new(native_stack, fiber.exit.clone(), move |vm| {
        vm.bound_native_stack(NATIVE_STACK_BYTES);
        vm.call_with_array(&call.0, call.1.as_array().expect("it was made of one"))
    })));
    // An `@` around the start does not reach inside.
    fiber
        .error_level
        .set(vm.settings.get("error_reporting").map_or(Level::all().bits(), |_| vm.settings.int("error_reporting")));
    this.set_flag(ObjectFlags::DESTRUCTIBLE, true);
    vm.switch_to(this, Ok(Value::NULL))
}

fn require_suspended(vm: &mut Vm, fiber: &Object) -> Result {
    if is_suspended(fiber) { Ok(()) } else { throw!(vm, FiberError, "Cannot resume a fiber that is not suspended") }
}

#[builtin(name = "Fiber::resume")]
fn resume(vm: &mut Vm, this: &Object, value: Option<&Value>) -> Result<Value> {
    require_suspended(vm, this)?;
    vm.switch_to(this, Ok(value.cloned().into()))
}

#[builtin(name = "Fiber::throw")]
fn throw_into(vm: &mut Vm, this: &Object, #[php("Throwable")] exception: &Object) -> Result<Value> {
    require_suspended(vm, this)?;
    let throw = vm.abort(Abrupt::Exception(exception.clone()));
    vm.switch_to(this, Err(throw))
}

#[builtin(name = "Fiber::suspend")]
fn suspend(vm: &mut Vm, value: Option<&Value>) -> Result<Value> {
    // A suspended fiber must hold no count of itself.
    let exit = match vm.running_fibers().last().map(Fiber::of) {
        None => return throw!(vm, FiberError, "Cannot suspend outside of a fiber"),
        Some(fiber) if fiber.is_being_destroyed.get() => {
            return throw!(vm, FiberError, "Cannot suspend in a force-closed fiber");
        }
        Some(fiber) => fiber.exit.clone(),
    };
    exit.suspend(vm, value.cloned().into())
}

#[builtin(name = "Fiber::getCurrent")]
fn get_current(vm: &mut Vm) -> Option<Object> {
    vm.running_fibers().last().cloned()
}

#[builtin(name = "Fiber::isStarted")]
fn is_started(this: &Object) -> bool {
    Fiber::of(this).status() != FiberStatus::New
}

#[builtin(name = "Fiber::isSuspended")]
fn is_suspended(this: &Object) -> bool {
    Fiber::of(this).status() == FiberStatus::Suspended
}

#[builtin(name = "Fiber::isRunning")]
fn is_running(this: &Object) -> bool {
    Fiber::of(this).status() == FiberStatus::Running
}

#[builtin(name = "Fiber::isTerminated")]
fn is_terminated(this: &Object) -> bool {
    matches!(Fiber::of(this).status(), FiberStatus::Returned | FiberStatus::Threw | FiberStatus::Aborted)
}

#[builtin(name = "Fiber::getReturn")]
fn get_return(vm: &mut Vm, this: &Object) -> Result<Value> {
    let fiber = Fiber::of(this);
    let reason = match fiber.status() {
        FiberStatus::Returned => return Ok(fiber.result.borrow().clone()),
        FiberStatus::New => "has not been started",
        FiberStatus::Running | FiberStatus::Suspended => "has not returned",
        FiberStatus::Threw => "threw an exception",
        FiberStatus::Aborted => "exited with a fatal error",
    };
    throw!(vm, FiberError, "Cannot get fiber return value: The fiber {reason}")
}
