//! A loop in Rust hides its callback from the JIT. So a builtin that has one may also have a twin in embedded PHP, as a
//! guarded fast path for its commonest use: an array, and a closure or the name of a function of the program's.
//!
//! Each callback gets a copy of the twin and of its helpers, so the call in it has one callee, and is inlined.

use foldhash::HashMap;

use crate::bytecode::FIRST_LOCAL;
use crate::interp::Frame;
use crate::symbols::lowercase;
use crate::unloading::Survey;
use crate::{Array, Body, Callable, ClassFlags, Function, FunctionFlags, Passing, Prototype, Str, View, Vm};

pub struct Twin {
    /// A file that declares a function with the builtin's name, and any helpers of that.
    pub text: &'static str,
    /// The positions of those two arguments.
    pub callback: u32,
    pub array: u32,
    pub most_arguments: u32,
    /// The builtin keeps elements that are references as such, which PHP code cannot.
    pub refuses_references: bool,
    /// It is so slow until it is compiled that it is used only for a callback that is hot, or this many elements.
    pub fewest_when_cold: usize,
    /// Whether the callback may take its first argument by reference.
    pub lends_element: bool,
}

impl Twin {
    /// For a builtin of an array and a callback, in that order.
    pub const fn in_file(text: &'static str) -> Twin {
        Twin {
            text,
            array: 0,
            callback: 1,
            most_arguments: 2,
            refuses_references: false,
            fewest_when_cold: 0,
            lends_element: false,
        }
    }

    pub fn takes_count(&self, arguments: u32) -> bool {
        (2..=self.most_arguments).contains(&arguments)
    }

    pub fn takes_callback(&self, callback: &Function) -> bool {
        let mut parameters = callback.prototype.parameters.iter().enumerate();
        callback.code().is_some()
            && !callback.is(FunctionFlags::INTERNAL | FunctionFlags::RETURNS_REFERENCE | FunctionFlags::WARNING)
            && parameters.all(|(position, parameter)| {
                parameter.passing == Passing::Value || (self.lends_element && position == 0 && !parameter.variadic)
            })
    }

    pub fn takes_array(&self, array: &Array) -> bool {
        let is_reference = |position| array.peek(position).as_reference().is_some();
        !(self.refuses_references && array.kind().is_boxed() && (0..array.end()).any(is_reference))
    }

    /// The callback's function, if the arguments in a frame are such as the twin takes.
    pub fn callback_in(&self, vm: &Vm, frame: Frame, arguments: u32) -> Option<&'static Function> {
        self.takes_count(arguments).then_some(())?;
        let callee = frame.get(FIRST_LOCAL + self.callback);
        let callback = match callee.view() {
            View::Object(object) if object.class().is(ClassFlags::CLOSURE) => Callable::closure(object).target(),
            View::String(name) => {
                vm.symbols.functions.get(&*lowercase(name)).copied().filter(|function| function.name == *name)
            }
            _ => None,
        };
        let callback = callback.filter(|callback| self.takes_callback(callback))?;
        let array = frame.get(FIRST_LOCAL + self.array).into_dereferenced();
        array.as_array().filter(|array| self.takes_array(array)).map(|_| callback)
    }

    /// The same, if the twin is also worth its warming up.
    pub(crate) fn hot_callback_in(&self, vm: &Vm, frame: Frame, arguments: u32) -> Option<&'static Function> {
        let length = || frame.get(FIRST_LOCAL + self.array).into_dereferenced().as_array().map_or(0, Array::len);
        let is_hot = |callback: &&Function| callback.runtime.compiled.get() != 0 || length() >= self.fewest_when_cold;
        self.callback_in(vm, frame, arguments).filter(is_hot)
    }
}

impl Prototype {
    pub fn twin(&self) -> Option<&'static Twin> {
        if let Body::Native(builtin) = self.body { builtin.twin } else { None }
    }
}

#[derive(Default)]
struct Twins {
    prototypes: HashMap<Str, &'static Prototype>,
    /// By name and callback.
    copies: HashMap<(Str, *const Function), &'static Function>,
    /// The file that each copy is from, and its callback.
    origins: HashMap<*const Function, (&'static str, &'static Function)>,
}

impl Vm {
    /// The copy of a builtin's twin for a callback.
    pub fn twin_for(&mut self, builtin: &'static Function, callback: &'static Function) -> Option<&'static Function> {
        self.copy_for(builtin.prototype.twin()?.text, &builtin.name, callback)
    }

    /// What a name means in a twin: the copy, for the same callback, of another function in its file.
    pub(crate) fn twin_helper(&mut self, caller: &'static Function, name: &Str) -> Option<&'static Function> {
        caller.is(FunctionFlags::INTERNAL).then_some(())?;
        let &(text, callback) = self.state::<Twins>().origins.get(&std::ptr::from_ref(caller))?;
        self.copy_for(text, name, callback)
    }

    fn copy_for(&mut self, text: &'static str, name: &Str, callback: &'static Function) -> Option<&'static Function> {
        let key = (name.clone(), std::ptr::from_ref(callback));
        if let Some(copy) = self.state::<Twins>().copies.get(&key) {
            return Some(copy);
        }
        let known = self.state::<Twins>().prototypes.get(name).copied();
        let prototype = known.or_else(|| self.embedded_function(name, text))?;
        let copy = Function::leased(callback.lease, prototype, None, prototype.name.clone(), prototype.modifiers);
        let twins = self.state::<Twins>();
        twins.prototypes.insert(name.clone(), prototype);
        twins.copies.insert(key, copy);
        twins.origins.insert(copy, (text, callback));
        Some(copy)
    }

    pub(crate) fn forget_twins(&mut self, survey: &Survey) {
        let twins = self.state::<Twins>();
        twins.copies.retain(|_, copy| !survey.dooms(copy));
        twins.origins.retain(|_, (_, callback)| !survey.dooms(callback));
    }
}
