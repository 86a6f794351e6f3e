//! Functions that stand for a call to `__call` or `__callStatic`, where the method's name alone would not do.

use std::collections::HashMap;

use crate::heap::lasting;
use crate::{Body, Builtin, Callable, Function, Prototype, Result, Str, Value, Vm};

/// By the magic method and the name that it gets.
#[derive(Default)]
struct Trampolines(HashMap<(*const Function, Str), &'static Function>);

static TRAMPOLINE: Builtin = Builtin::unlisted("{trampoline}", bounce);

fn bounce(vm: &mut Vm, arguments: &[Value]) -> Result<Value> {
    let trampoline = vm.running_function().expect("it has a frame");
    let context = vm.this().map_or_else(|| vm.static_class().into(), Value::from);
    let callable = Callable { callee: trampoline.overridden.get().into(), context };
    let arguments = [(&trampoline.name).into(), vm.with_named_arguments(arguments).into()];
    vm.call(&callable, &arguments)
}

pub(super) fn is_trampoline(function: &Function) -> bool {
    matches!(function.prototype.body, Body::Native(builtin) if std::ptr::eq(builtin, &TRAMPOLINE))
}

impl Vm {
    /// It calls the context's magic method, even if the context is later replaced by a subclass.
    pub(super) fn trampoline(&mut self, name: &Str, context: &Value) -> Option<&'static Function> {
        let magic = match context.as_object() {
            Some(object) => object.class().members().magic.call?,
            None => context.as_class()?.members().magic.call_static?,
        };
        if let Some(&known) = self.state::<Trampolines>().0.get(&(std::ptr::from_ref(magic), name.clone())) {
            return Some(known);
        }
        let prototype = Prototype { modifiers: magic.modifiers, ..self.native_prototype(&TRAMPOLINE, name) };
        let function = Function::new(lasting(prototype), magic.scope);
        function.overridden.set(Some(magic));
        self.state::<Trampolines>().0.insert((magic, name.clone()), function);
        Some(function)
    }
}
