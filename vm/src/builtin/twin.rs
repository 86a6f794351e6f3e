//! A loop in Rust hides its callback from the JIT. So a builtin that has one may also have a twin in embedded PHP, as a
//! guarded fast path for its commonest use: an array, and a closure of the program's that takes its arguments by value.
//!
//! Each callback gets a copy of the twin, so the call in it has one callee, and is inlined.

use foldhash::HashMap;

use crate::bytecode::FIRST_LOCAL;
use crate::interp::Frame;
use crate::unloading::Survey;
use crate::{Array, Body, Callable, Function, FunctionFlags, Prototype, Tag, Value, Vm};

pub struct Twin {
    /// A file that declares a function with the builtin's name.
    pub text: &'static str,
    /// The positions of those two arguments.
    pub callback: u32,
    pub array: u32,
    pub most_arguments: u32,
    /// The builtin keeps elements that are references as such, which PHP code cannot.
    pub refuses_references: bool,
}

impl Twin {
    pub fn takes_count(&self, arguments: u32) -> bool {
        (2..=self.most_arguments).contains(&arguments)
    }

    pub fn takes_callback(callback: &Function) -> bool {
        callback.code().is_some()
            && !callback.runtime.needs_care
            && !callback.is(FunctionFlags::INTERNAL | FunctionFlags::RETURNS_REFERENCE)
    }

    pub fn takes_array(&self, array: &Array) -> bool {
        let is_reference = |position| array.peek(position).tag() == Tag::Reference;
        !(self.refuses_references && array.kind().is_boxed() && (0..array.end()).any(is_reference))
    }

    /// The callback's function, if the arguments in a frame are such as the twin takes.
    pub fn callback_in(&self, frame: Frame, arguments: u32) -> Option<&'static Function> {
        self.takes_count(arguments).then_some(())?;
        let callee = frame.get(FIRST_LOCAL + self.callback);
        callee.as_object().filter(|object| object.class().is(crate::ClassFlags::CLOSURE))?;
        let callback = Callable { callee, context: Value::UNDEFINED }
            .target()
            .filter(|callback| Twin::takes_callback(callback))?;
        frame.get(FIRST_LOCAL + self.array).as_array().filter(|array| self.takes_array(array)).map(|_| callback)
    }
}

impl Prototype {
    pub fn twin(&self) -> Option<&'static Twin> {
        if let Body::Native(builtin) = self.body { builtin.twin } else { None }
    }
}

#[derive(Default)]
struct Twins {
    prototypes: HashMap<*const Function, &'static Prototype>,
    copies: HashMap<(*const Function, *const Function), &'static Function>,
}

impl Vm {
    /// The copy of a builtin's twin for a callback.
    pub fn twin_for(&mut self, builtin: &'static Function, callback: &'static Function) -> Option<&'static Function> {
        if let Some(copy) = self.state::<Twins>().copies.get(&(builtin, callback)) {
            return Some(copy);
        }
        let known = self.state::<Twins>().prototypes.get(&(builtin as *const _)).copied();
        let prototype = known.or_else(|| self.embedded_function(&builtin.name, builtin.prototype.twin()?.text))?;
        let copy = Function::leased(callback.lease, prototype, None, prototype.name.clone(), prototype.modifiers);
        let twins = self.state::<Twins>();
        twins.prototypes.insert(builtin, prototype);
        twins.copies.insert((builtin, callback), copy);
        Some(copy)
    }

    pub(crate) fn forget_twins(&mut self, survey: &Survey) {
        self.state::<Twins>().copies.retain(|_, copy| !survey.dooms(copy));
    }
}
